"""Noun phrases, and the parts of them that name a hyponym or a hypernym."""
# mypy: ignore-errors
# ruff: noqa: F403, F405

from .flags import *
from .walking import any_of, at, is_indefinite, skip

ENDS_ITEM = COMMA | CONJUNCTION | STOP | OPEN | CLOSE


def phrase_after(f, i, style, is_predicate):
    """The start and stop of the noun phrase that begins at i, without its determiners."""
    start = skip(f, i, 1, ARTICLE | DETERMINER | ADVERB | QUOTE | NUMBER)
    if style & HEAD_FIRST:
        if start == i and at(f, i) & OF and not is_predicate:
            start = skip(f, i + 1, 1, ARTICLE | DETERMINER | QUOTE)  # tels que des pommes
        return start, end_of_head_first(f, start)
    # What "is a" begins has to end in a singular, so a plural is no end of it: a sports film.
    is_singular = is_predicate and any_of(f, i - 1, start) & (ARTICLE | DEFINITE) == ARTICLE
    stop = start
    while True:
        this, last, following = at(f, stop), at(f, stop - 1) if stop > start else 0, at(f, stop + 1)
        is_closed = last & PLURAL and not (this & last & (NAME | IN_TERM)) and not (is_singular and this & NOUN)
        is_adjective = last and (not last & (NOUN | NAME) or (is_singular and this & COMMA and last & ATTRIBUTE))
        goes_on = this & (COMMA | CONJUNCTION | ADVERB) and following & (CONTENT | ADVERB)
        if this & POSSESSIVE and last:
            start = stop = skip(f, stop + 1, 1, QUOTE | NUMBER)
        elif this & QUOTE and last & NOUN and not last & NAME and following & NAME and not is_predicate:
            start = stop = stop + 1  # the film "Jaws"
        elif is_adjective and goes_on:
            start = stop = skip(f, stop + 1, 1, ADVERB)  # a large, flightless bird
        elif (
            not this & (CONTENT | NUMBER)
            or is_closed
            or (style & CAPITAL_NOUNS and last & NOUN and not this & (NAME | IN_TERM))
        ):
            break
        elif this & GERUND and last & NOUN and following & ENDS_ITEM:
            f[stop] |= NOUN  # magnetic resonance imaging
            stop += 1
        elif this & PARTICIPLE and last & NOUN and not (last & NAME and following & NOUN and is_predicate):
            if following & CONTENT and not following & NAME:
                return start, start  # a drug lowering pressure, or a pressure lowering drug
            break  # a band formed in Leeds
        else:
            stop += 1
    if stop - start > 1 and at(f, stop) & ARTICLE and not f[stop - 1] & NAME and not style:
        return start, start  # its last word may be a verb
    follows_adjective = at(f, stop) & (PREPOSITION | OF) == PREPOSITION
    ends_in_adjective = stop - start > 1 and f[stop - 1] & (CONTENT | NOUN | NAME) == CONTENT
    if ends_in_adjective and (f[stop - 2] & PLURAL or (f[stop - 2] & (NOUN | NAME) == NOUN and follows_adjective)):
        stop -= 1  # a plant native to Peru
    return start, stop


def end_of_head_first(f, start):
    """A noun has a few adjectives before it, and any after it. A name that follows a noun goes with it."""
    stop = start
    while at(f, stop) & (CONTENT | NOUN | PARTICIPLE) == CONTENT:
        stop += 1
    if not at(f, stop) & NOUN:
        return start
    stop += 1
    while at(f, stop) & CONTENT or (at(f, stop) & NUMBER and f[stop - 1] & (NAME | IN_TERM)):
        if not f[stop] & f[stop - 1] & IN_TERM and (
            f[stop] & PARTICIPLE or (f[stop - 1] & ~f[stop] & NAME and f[stop] & CONTENT)
        ):
            break
        stop += 1
    return stop


def phrase_before(f, stop, style):
    start = stop
    while at(f, start - 1) & CONTENT or (at(f, start - 1) & NUMBER and at(f, start - 2) & (NAME | IN_TERM)):
        inside = start < stop and not f[start - 1] & f[start] & (NAME | IN_TERM) and not style & HEAD_FIRST
        if inside and f[start - 1] & PLURAL and not f[start - 1] & NAME:
            break  # a plural ends a phrase, and so does a verb that looks like one
        if inside and f[start - 1] & PAST and at(f, start - 2) & (NOUN | PRONOUN):
            break  # the agency approved aspirin
        if inside and style & CAPITAL_NOUNS and f[start - 1] & NOUN and not f[start] & NAME:
            break
        start -= 1
    return start, stop


def with_complement(f, start, stop, style):
    """The stop of `loss of appetite` or of `pomme de terre`, given that of its first noun."""
    if stop == start or not at(f, stop) & OF or f[stop - 1] & (NAME | KIND) or style & CAPITAL_NOUNS:
        return stop
    end = skip(f, stop + 1, 1, CONTENT)
    complement = any_of(f, stop + 1, end)
    is_plain = 1 < end - stop <= 3 and f[end - 1] & NOUN and not complement & (NAME | PARTICIPLE)
    return end if is_plain and at(f, end) & ENDS_ITEM else stop


def as_hypernym(f, start, stop, style, plural):
    """The start and stop of what names a class: a phrase's head, or two nouns if that is vague. Or no tokens."""
    head = stop - 1
    if style & HEAD_FIRST:
        head, may_be_verb = start, not at(f, start - 1) & (ARTICLE | DETERMINER | PREPOSITION)
        while head < stop - 1 and (not f[head] & NOUN or (plural and not f[head] & PLURAL and may_be_verb)):
            head += 1  # suona strumenti
    if not start <= head < stop or not f[head] & NOUN or (plural and not f[head] & PLURAL):
        return start, start
    if f[head] & NAME and not (f[head] & ACRONYM and is_indefinite(at(f, skip(f, start - 1, -1, NUMBER)))):
        return start, start
    if style & CAPITAL_NOUNS and (at(f, start - 1) & NUMBER or at(f, stop) & CONTENT):
        return start, start  # ein 90 Meter hoher Turm
    if f[head] & VAGUE and not f[head] & IN_TERM:
        is_narrowed = not style and head > start and f[head - 1] & (NOUN | NAME | PLURAL | VAGUE) == NOUN
        if is_narrowed and not f[head] & KIND:
            return head - 1, stop  # risk factor
    if f[head] & (KIND | VAGUE | IN_TERM) == KIND | VAGUE and at(f, stop) & OF:
        return start, start  # "a type of the" names no class
    return head, head + 1


def without_verb(f, start, stop, style):
    """The start of a phrase that was read backwards, and so may have taken in a verb: `ducts carry bile`."""
    before = at(f, start - 1)
    is_relative = before & SUBORDINATOR and at(f, start - 2) & NOUN
    is_verb = (
        before & (PLURAL | DOUBT | PRONOUN) or is_relative or (before & (SUBORDINATOR | VERB) and at(f, start) & PAST)
    )
    return start + 1 if stop - start > 1 and is_verb and not (style or f[start] & (NAME | IN_TERM)) else start


def as_hyponym(f, start, stop, style):
    """The part of a phrase that names a thing: a name, or a noun with the words that narrow it. Or no tokens."""
    while stop - start > 1 and f[start] & MODIFIER and not f[start] & (NAME | IN_TERM):
        start += 1
    if stop <= start or (at(f, stop) & OF and not (style & CAPITAL_NOUNS and f[stop - 1] & NAME)):
        return start, start  # "loss of a limb" is no loss
    if f[start] & NAME and f[stop - 1] & (NAME | NUMBER):
        is_defined = start == 0 and at(f, stop) & VERB and is_indefinite(at(f, stop + 1))  # C is a language
        if stop - start == 1 and f[start] & (LABEL | IN_TERM) == LABEL and not is_defined:
            return start, start
        if skip(f, start, 1, NAME | NUMBER) >= stop:
            return (start, stop) if stop - start <= LONGEST_NAME else (start, start)
    if f[stop - 1] & LABEL and stop - start > 1 and not f[stop - 2] & NAME:
        return start, stop  # vitamin D
    if f[stop - 1] & NAME:
        return max(start, skip(f, stop - 1, -1, NAME | NUMBER) + 1), stop  # the drummer Ringo Starr
    if stop - start > LONGEST_PHRASE or at(f, start - 1) & (NUMBER | COUNTED):
        return start, start  # including 31 sites
    if stop - start > 1 and f[start] & GERUND and f[start] & PARTICIPLE and not is_indefinite(at(f, start - 1)):
        return start, start  # opening jars
    for i in range(start + 1, stop - 1 if not style else 0):
        if f[i] & (NAME | ACRONYM | LABEL) == NAME and f[i - 1] & (NOUN | NAME) == NOUN:
            return start, start  # two items of a list that has lost its line ends
    head = start if style & HEAD_FIRST else stop - 1
    if not f[head] & NOUN or (f[head] & KIND and stop - start == 1):
        return start, start
    if stop - start == 1 and not f[start] & PLURAL and not style:
        before, after = at(f, start - 1), at(f, stop)
        if after & ARTICLE or (before & ARTICLE and not before & CAPITAL and after & (PREPOSITION | SUBORDINATOR)):
            return start, start  # a decrease in weight
    return start, stop
