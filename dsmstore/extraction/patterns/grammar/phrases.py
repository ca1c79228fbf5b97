"""Noun phrases, and the parts of them that name a hyponym or a hypernym."""
# mypy: ignore-errors
# ruff: noqa: F403, F405

from .flags import *
from .walking import any_of, at, is_indefinite, skip

ENDS_ITEM = COMMA | CONJUNCTION | STOP | OPEN | CLOSE


def phrase_after(tokens, i, style, is_predicate):
    """The start and stop of the noun phrase that begins at i, without its determiners."""
    start = skip(tokens, i, 1, ARTICLE | DETERMINER | ADVERB | QUOTE | NUMBER)
    if style & HEAD_FIRST:
        if start == i and at(tokens, i) & OF and not is_predicate:
            start = skip(tokens, i + 1, 1, ARTICLE | DETERMINER | QUOTE)  # tels que des pommes
        return start, end_of_head_first(tokens, start)
    # What "is a" begins has to end in a singular, so a plural is no end of it: a sports film.
    is_singular = is_predicate and any_of(tokens, i - 1, start) & (ARTICLE | DEFINITE) == ARTICLE
    stop = start
    while True:
        this, last, following = at(tokens, stop), at(tokens, stop - 1) if stop > start else 0, at(tokens, stop + 1)
        is_closed = last & PLURAL and not (this & last & (NAME | IN_TERM)) and not (is_singular and this & NOUN)
        is_adjective = last and (not last & (NOUN | NAME) or (is_singular and this & COMMA and last & ATTRIBUTE))
        goes_on = this & (COMMA | CONJUNCTION | ADVERB) and following & (CONTENT | ADVERB)
        if this & POSSESSIVE and last:
            start = stop = skip(tokens, stop + 1, 1, QUOTE | NUMBER)
        elif this & QUOTE and last & NOUN and not last & NAME and following & NAME and not is_predicate:
            start = stop = stop + 1  # the film "Jaws"
        elif is_adjective and goes_on:
            start = stop = skip(tokens, stop + 1, 1, ADVERB)  # a large, flightless bird
        elif (
            not this & (CONTENT | NUMBER)
            or is_closed
            or (style & CAPITAL_NOUNS and last & NOUN and not this & (NAME | IN_TERM))
        ):
            break
        elif this & GERUND and last & NOUN and following & ENDS_ITEM:
            tokens[stop] |= NOUN  # magnetic resonance imaging
            stop += 1
        elif this & PARTICIPLE and last & NOUN and not (last & NAME and following & NOUN and is_predicate):
            if following & CONTENT and not following & NAME:
                return start, start  # a drug lowering pressure, or a pressure lowering drug
            break  # a band formed in Leeds
        else:
            stop += 1
    if stop - start > 1 and at(tokens, stop) & ARTICLE and not tokens[stop - 1] & NAME and not style:
        return start, start  # its last word may be a verb
    follows_adjective = at(tokens, stop) & (PREPOSITION | OF) == PREPOSITION
    ends_in_adjective = stop - start > 1 and tokens[stop - 1] & (CONTENT | NOUN | NAME) == CONTENT
    if ends_in_adjective and (
        tokens[stop - 2] & PLURAL or (tokens[stop - 2] & (NOUN | NAME) == NOUN and follows_adjective)
    ):
        stop -= 1  # a plant native to Peru
    return start, stop


def end_of_head_first(tokens, start):
    """The stop of a phrase such as `petite guitare électrique`: any adjectives, a noun, then adjectives or a name."""
    stop = start
    while at(tokens, stop) & (CONTENT | NOUN | PARTICIPLE) == CONTENT:
        stop += 1
    if not at(tokens, stop) & NOUN:
        return start
    stop += 1
    while at(tokens, stop) & CONTENT or (at(tokens, stop) & NUMBER and tokens[stop - 1] & (NAME | IN_TERM)):
        if not tokens[stop] & tokens[stop - 1] & IN_TERM and (
            tokens[stop] & PARTICIPLE or (tokens[stop - 1] & ~tokens[stop] & NAME and tokens[stop] & CONTENT)
        ):
            break
        stop += 1
    return stop


def phrase_before(tokens, stop, style):
    """The start and stop of the noun phrase that ends at `stop`, without its determiners."""
    start = stop
    while at(tokens, start - 1) & CONTENT or (
        at(tokens, start - 1) & NUMBER and at(tokens, start - 2) & (NAME | IN_TERM | KIND)
    ):
        inside = start < stop and not tokens[start - 1] & tokens[start] & (NAME | IN_TERM) and not style & HEAD_FIRST
        if inside and tokens[start - 1] & PLURAL and not tokens[start - 1] & NAME:
            break  # a plural ends a phrase, and so does a verb that looks like one
        if inside and tokens[start - 1] & PAST and at(tokens, start - 2) & (NOUN | PRONOUN):
            break  # the agency approved aspirin
        if inside and style & CAPITAL_NOUNS and tokens[start - 1] & NOUN and not tokens[start] & NAME:
            break
        start -= 1
    return start, stop


def with_complement(tokens, start, stop, style):
    """Extend a phrase over a short `of` complement, from `loss` to `loss of appetite`. Return its new stop."""
    if stop == start or not at(tokens, stop) & OF or tokens[stop - 1] & (NAME | KIND) or style & CAPITAL_NOUNS:
        return stop
    end = skip(tokens, stop + 1, 1, CONTENT)
    complement = any_of(tokens, stop + 1, end)
    is_plain = 1 < end - stop <= 3 and tokens[end - 1] & NOUN and not complement & (NAME | PARTICIPLE)
    return end if is_plain and at(tokens, end) & ENDS_ITEM else stop


def as_hypernym(tokens, start, stop, style, plural):
    """Trim a phrase to the hypernym that is stored: its head noun, or two nouns if the head is vague."""
    head = stop - 1
    if style & HEAD_FIRST:
        head, may_be_verb = start, not at(tokens, start - 1) & (ARTICLE | DETERMINER | PREPOSITION)
        while head < stop - 1 and (not tokens[head] & NOUN or (plural and not tokens[head] & PLURAL and may_be_verb)):
            head += 1  # suona strumenti
    if not start <= head < stop or not tokens[head] & NOUN or (plural and not tokens[head] & (PLURAL | UNMARKED)):
        return start, start
    if tokens[head] & NAME and not (
        tokens[head] & ACRONYM and is_indefinite(at(tokens, skip(tokens, start - 1, -1, NUMBER)))
    ):
        return start, start
    if style & CAPITAL_NOUNS and (at(tokens, start - 1) & NUMBER or at(tokens, stop) & CONTENT):
        return start, start  # ein 90 Meter hoher Turm
    if tokens[head] & VAGUE and not tokens[head] & IN_TERM:
        is_narrowed = not style and head > start and tokens[head - 1] & (NOUN | NAME | PLURAL | VAGUE) == NOUN
        if is_narrowed and not tokens[head] & KIND:
            return head - 1, stop  # risk factor
    if tokens[head] & (KIND | VAGUE | IN_TERM) == KIND | VAGUE and at(tokens, stop) & OF:
        return start, start  # "a type of the" names no class
    return head, head + 1


def without_verb(tokens, start, stop, style):
    """Drop a verb that reading backwards took for a modifier, as `carry` in `ducts carry bile`. Return the start."""
    before = at(tokens, start - 1)
    is_relative = before & SUBORDINATOR and at(tokens, start - 2) & NOUN
    is_verb = (
        before & (PLURAL | DOUBT | PRONOUN)
        or is_relative
        or (before & (SUBORDINATOR | VERB) and at(tokens, start) & PAST)
    )
    return start + 1 if stop - start > 1 and is_verb and not (style or tokens[start] & (NAME | IN_TERM)) else start


def as_hyponym(tokens, start, stop, style):
    """Trim a phrase to the hyponym that is stored: a name, or a noun with the modifiers that narrow it."""
    while stop - start > 1 and tokens[start] & MODIFIER and not tokens[start] & (NAME | IN_TERM):
        start += 1
    if stop <= start or (at(tokens, stop) & OF and not (style & CAPITAL_NOUNS and tokens[stop - 1] & NAME)):
        return start, start  # "loss of a limb" is no loss
    if tokens[start] & NAME and tokens[stop - 1] & (NAME | NUMBER):
        is_defined = start == 0 and at(tokens, stop) & VERB and is_indefinite(at(tokens, stop + 1))  # C is a language
        if stop - start == 1 and tokens[start] & (LABEL | IN_TERM) == LABEL and not is_defined:
            return start, start
        if skip(tokens, start, 1, NAME | NUMBER) >= stop:
            return (start, stop) if stop - start <= LONGEST_NAME else (start, start)
    if tokens[stop - 1] & LABEL and stop - start > 1 and not tokens[stop - 2] & NAME:
        return start, stop  # vitamin D
    if tokens[stop - 1] & NAME:
        return max(start, skip(tokens, stop - 1, -1, NAME | NUMBER) + 1), stop  # the drummer Ringo Starr
    if stop - start > LONGEST_PHRASE or at(tokens, start - 1) & (NUMBER | COUNTED):
        return start, start  # including 31 sites
    if (
        stop - start > 1
        and tokens[start] & GERUND
        and tokens[start] & PARTICIPLE
        and not is_indefinite(at(tokens, start - 1))
    ):
        return start, start  # opening jars
    for i in range(start + 1, stop - 1 if not style else 0):
        if tokens[i] & (NAME | ACRONYM | LABEL) == NAME and tokens[i - 1] & (NOUN | NAME) == NOUN:
            return start, start  # two items of a list that has lost its line ends
    head = start if style & HEAD_FIRST else stop - 1
    if not tokens[head] & NOUN or (tokens[head] & KIND and stop - start == 1):
        return start, start
    if stop - start == 1 and not tokens[start] & PLURAL and not style:
        before, after = at(tokens, start - 1), at(tokens, stop)
        if after & ARTICLE or (before & ARTICLE and not before & CAPITAL and after & (PREPOSITION | SUBORDINATOR)):
            return start, start  # a decrease in weight
    return start, stop
