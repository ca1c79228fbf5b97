"""Noun phrases, and the parts of them that name a hyponym or a hypernym."""
# mypy: ignore-errors
# ruff: noqa: F403, F405

from .flags import *
from .walking import any_of, at, is_indefinite, skip

ENDS_ITEM = COMMA | CONJUNCTION | STOP | OPEN | CLOSE


def phrase_after(tokens, i, style, is_predicate):
    """The start and stop of the noun phrase that begins at i, without its determiners.

    `is_predicate` says that it follows `is`, and so names a hypernym.
    """
    start = skip(tokens, i, 1, ARTICLE | DETERMINER | ADVERB | QUOTE | NUMBER)
    if style & HEAD_FIRST:
        if start == i and at(tokens, i) & OF and not is_predicate:
            start = skip(tokens, i + 1, 1, ARTICLE | DETERMINER | QUOTE)  # "tels que des pommes": `des` is an article
        return start, end_of_head_first(tokens, start)
    # A plural usually ends its phrase. But after "is a" the head is singular, so "a sports film" goes on past `sports`.
    is_singular = is_predicate and is_indefinite(any_of(tokens, i - 1, start))
    stop = start
    while True:
        this, last, following = at(tokens, stop), at(tokens, stop - 1) if stop > start else 0, at(tokens, stop + 1)
        after_plural = last & PLURAL and not (this & last & (NAME | IN_TERM)) and not (is_singular and this & NOUN)
        after_german_noun = style & CAPITAL_NOUNS and last & NOUN and not this & (NAME | IN_TERM)
        after_adjective = last and (not last & (NOUN | NAME) or (is_singular and this & COMMA and last & ATTRIBUTE))
        goes_on = this & (COMMA | CONJUNCTION | ADVERB) and following & (CONTENT | ADVERB)
        if this & POSSESSIVE and last:
            start = stop = skip(tokens, stop + 1, 1, QUOTE | NUMBER)  # "the world's cities": start again at `cities`
        elif this & QUOTE and last & NOUN and not last & NAME and following & NAME and not is_predicate:
            start = stop = stop + 1  # 'the film "Jaws"': start again at the title
        elif after_adjective and goes_on:
            start = stop = skip(tokens, stop + 1, 1, ADVERB)  # "a large, flightless bird": start again after the comma
        elif not this & (CONTENT | NUMBER) or after_plural or after_german_noun:
            break
        elif this & GERUND and last & NOUN and following & ENDS_ITEM:
            tokens[stop] |= NOUN  # "magnetic resonance imaging,": the gerund is the head
            stop += 1
        elif this & PARTICIPLE and last & NOUN and not (last & NAME and following & NOUN and is_predicate):
            if following & CONTENT and not following & NAME:
                return start, start  # "a drug lowering pressure" and "a pressure lowering drug" look alike
            break  # "a band formed in Leeds" ends before `formed`
        else:
            stop += 1
    if stop - start > 1 and at(tokens, stop) & ARTICLE and not tokens[stop - 1] & NAME and style == ENGLISH:
        return start, start  # an article follows, so the last word may be a verb
    if stop - start > 1 and tokens[stop - 1] & (CONTENT | NOUN | NAME) == CONTENT:
        has_preposition = at(tokens, stop) & (PREPOSITION | OF) == PREPOSITION
        if tokens[stop - 2] & PLURAL or (tokens[stop - 2] & (NOUN | NAME) == NOUN and has_preposition):
            stop -= 1  # "a plant native to Peru": leave out the adjective after the noun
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
        this, last = tokens[stop], tokens[stop - 1]
        name_has_ended = last & NAME and this & (CONTENT | NAME) == CONTENT
        if (this & PARTICIPLE or name_has_ended) and not this & last & IN_TERM:
            break
        stop += 1
    return stop


def phrase_before(tokens, stop, style):
    """The start and stop of the noun phrase that ends at `stop`, without its determiners."""
    start = stop
    while True:
        this, earlier = at(tokens, start - 1), at(tokens, start - 2)
        if not (this & CONTENT or (this & NUMBER and earlier & (NAME | IN_TERM | KIND))):
            break
        if start < stop and not this & tokens[start] & (NAME | IN_TERM) and not style & HEAD_FIRST:
            if this & (PLURAL | NAME) == PLURAL:
                break  # a plural ends the phrase before this one, and so does a verb that looks like a plural
            if this & PAST and earlier & (NOUN | PRONOUN):
                break  # "the agency approved aspirin": `approved` is the verb
            if style & CAPITAL_NOUNS and this & NOUN and not tokens[start] & NAME:
                break  # in German, two nouns in a row are two phrases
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
            head += 1  # "suona strumenti": pass over a verb that was taken for a noun
    if not start <= head < stop or not tokens[head] & NOUN or (plural and not tokens[head] & (PLURAL | UNMARKED)):
        return start, start
    is_class_acronym = tokens[head] & ACRONYM and is_indefinite(at(tokens, skip(tokens, start - 1, -1, NUMBER)))
    if tokens[head] & NAME and not is_class_acronym:
        return start, start  # a name is no hypernym, but "an NGO" is
    if style & CAPITAL_NOUNS and (at(tokens, start - 1) & NUMBER or at(tokens, stop) & CONTENT):
        return start, start  # "ein 90 Meter hoher Turm" is no Meter
    if tokens[head] & VAGUE and not tokens[head] & IN_TERM:
        is_narrowed = style == ENGLISH and head > start and tokens[head - 1] & (NOUN | NAME | PLURAL | VAGUE) == NOUN
        if is_narrowed and not tokens[head] & KIND:
            return head - 1, stop  # `risk factor`, since `factor` says too little
    if tokens[head] & (KIND | VAGUE | IN_TERM) == KIND | VAGUE and at(tokens, stop) & OF:
        return start, start  # "a type of the" names no class
    return head, head + 1


def without_verb(tokens, start, stop, style):
    """Drop a verb that reading backwards took for a modifier, as `carry` in `ducts carry bile`. Return the start."""
    before = at(tokens, start - 1)
    is_relative = before & SUBORDINATOR and at(tokens, start - 2) & NOUN
    is_past_tense = before & (SUBORDINATOR | VERB) and at(tokens, start) & PAST
    is_verb = style == ENGLISH and (before & (PLURAL | MODAL | PRONOUN) or is_relative or is_past_tense)
    return start + 1 if stop - start > 1 and is_verb and not tokens[start] & (NAME | IN_TERM) else start


def as_hyponym(tokens, start, stop, style):
    """Trim a phrase to the hyponym that is stored: a name, or a noun with the modifiers that narrow it."""
    while stop - start > 1 and tokens[start] & MODIFIER and not tokens[start] & (NAME | IN_TERM):
        start += 1
    if stop <= start or (at(tokens, stop) & OF and not (style & CAPITAL_NOUNS and tokens[stop - 1] & NAME)):
        return start, start  # "loss of a limb" is no loss
    if tokens[start] & NAME and tokens[stop - 1] & (NAME | NUMBER):
        is_defined = start == 0 and at(tokens, stop) & VERB and is_indefinite(at(tokens, stop + 1))
        if stop - start == 1 and tokens[start] & (LABEL | IN_TERM) == LABEL and not is_defined:
            return start, start  # a single letter counts only in a sentence such as "C is a language"
        if skip(tokens, start, 1, NAME | NUMBER) >= stop:
            return (start, stop) if stop - start <= LONGEST_NAME else (start, start)
    if tokens[stop - 1] & LABEL and stop - start > 1 and not tokens[stop - 2] & NAME:
        return start, stop  # `vitamin D` stays whole
    if tokens[stop - 1] & NAME:
        return max(start, skip(tokens, stop - 1, -1, NAME | NUMBER) + 1), stop  # of "the drummer Ringo Starr", the name
    if stop - start > LONGEST_PHRASE or at(tokens, start - 1) & (NUMBER | NUMERAL):
        return start, start  # "including 31 sites" counts things, and names no kind
    starts_with_gerund = tokens[start] & GERUND and tokens[start] & PARTICIPLE
    if stop - start > 1 and starts_with_gerund and not is_indefinite(at(tokens, start - 1)):
        return start, start  # "opening jars" is an action, and no kind of jar
    for i in range(start + 1, stop - 1 if style == ENGLISH else 0):
        if tokens[i] & (NAME | ACRONYM | LABEL) == NAME and tokens[i - 1] & (NOUN | NAME) == NOUN:
            return start, start  # two items of a list that has lost its line ends
    head = start if style & HEAD_FIRST else stop - 1
    if not tokens[head] & NOUN or (tokens[head] & KIND and stop - start == 1):
        return start, start
    if stop - start == 1 and not tokens[start] & PLURAL and style == ENGLISH:
        before, after = at(tokens, start - 1), at(tokens, stop)
        if after & ARTICLE or (before & ARTICLE and not before & CAPITAL and after & (PREPOSITION | SUBORDINATOR)):
            return start, start  # "a decrease in weight": the noun alone says too little
    return start, stop
