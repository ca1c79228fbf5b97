"""Find the hypernym on the left of a cue: the noun that a list of examples belongs to."""
# mypy: ignore-errors
# ruff: noqa: F403, F405

from .flags import *
from .phrases import phrase_after, phrase_before
from .walking import any_of, at, is_indefinite, past_asides, skip

BEFORE_PHRASE = ARTICLE | DETERMINER | QUOTE | NUMBER | ADVERB
LONGEST_CLAUSE = 8
SHORTEST_ENUMERATION = 3  # two items are as often two classes: whales are mammals and predators


def describes_plural(tokens, end):
    """Whether token `end` is in a clause that describes a plural, as `lungs` is in `things that hurt the lungs`."""
    for i in range(end, max(0, end - LONGEST_CLAUSE), -1):
        if tokens[i] & (COMMA | STOP | OPEN):
            break
        if tokens[i] & (SUBORDINATOR | GERUND) and tokens[i - 1] & PLURAL:
            return True
    return False


def is_plural(tokens, start, stop, style):
    return (
        any_of(tokens, start, stop) & PLURAL > 0
        if style & HEAD_FIRST
        else at(tokens, stop - 1) & (PLURAL | UNMARKED) > 0
    )


def hypernym_before(tokens, cue, parsed, style, traits):
    """Choose the phrase that the examples belong to: `symptoms`, not `flu`, in `symptoms of flu, such as fever`.

    Return its start and stop, whether the choice is sure, and whether the phrase follows `kinds of`.
    `parsed` is the noun that a parser chose, or -1.
    """
    end = past_asides(tokens, cue - 1, -1) + 1
    if parsed >= 0:
        end = skip(tokens[:cue], parsed + 1, 1, CONTENT) if style & HEAD_FIRST else parsed + 1
    start, stop = phrase_before(tokens, end, style)
    before = skip(tokens, start - 1, -1, BEFORE_PHRASE)
    link, determiners, apart = at(tokens, before), any_of(tokens, before + 1, start), tokens[cue] & (COMMA | OPEN)
    upper_start, upper_stop = phrase_before(tokens, max(before, 0), style)
    above = at(tokens, before - 1) | (any_of(tokens, upper_start, upper_stop) & PLURAL if style & HEAD_FIRST else 0)
    above |= at(tokens, before - 2) & PLURAL if above & PAST else 0  # foods used in cities
    above |= PLURAL * (above & UNMARKED > 0)
    kind = link & OF > 0 and above & KIND > 0
    if style & HEAD_FIRST and at(tokens, start - 1) & (ADVERB | CONJUNCTION) and stop - start == 1:
        return start, start, False, False  # joueurs passés et présents comme
    if at(tokens, start - 1) & PRONOUN and stop - start == 1:
        return start, start, False, False  # the rays they release, such as
    if parsed >= 0 or kind:
        return start, stop, True, kind
    singular, is_attached = not is_plural(tokens, start, stop, style), link & PREPOSITION and above & (NOUN | PLURAL)
    if traits & SINGLE:  # a pattern on the skin known as
        is_bare = not is_indefinite(determiners)
        is_attached = link & PREPOSITION and (singular or determiners or above & PLURAL or not link & OF)
        return start, start if is_bare and (is_attached or link & GERUND or (singular and apart)) else stop, True, False
    is_only_other = (
        not at(tokens, skip(tokens, upper_start - 1, -1, BEFORE_PHRASE) - 1) & NOUN and not tokens[cue] & OPEN
    )
    if singular and link & OF and above & (PLURAL | NAME | PAST) == PLURAL and is_only_other:
        return upper_start, upper_stop, False, False  # symptoms of flu, such as fever
    is_bare = before == start - 1 and link & (PREPOSITION | CONJUNCTION)
    if singular and (determiners & DEFINITE or (is_bare and not above & (VAGUE | VERB | PAST))):
        return start, start, False, False  # animals in the film such as a tiger
    if determiners & DEFINITE and is_attached:
        return start, start, False, False  # damage to the lungs such as scars
    if apart and describes_plural(tokens, before):
        return start, start, False, False  # things that irritate the lungs, such as dust
    if link & PREPOSITION and not (link & OF and above & (VAGUE | PLURAL) == VAGUE):
        is_counted = at(tokens, start - 1) & DETERMINER
        if above & PLURAL and not (apart or link & OF or singular):
            return start, stop, False, False  # videos for songs such as
        if (
            above & PLURAL
            or (apart and singular)
            or (tokens[cue] & COMMA and above & (NOUN | COMMA) and not is_counted)
        ):
            return start, start, False, False  # diseases of plants such as rust; fruit from vines, such as grapes
    is_one_of_two = link & CONJUNCTION and above & CONTENT  # artists and bands such as
    is_far = (
        apart and link & (PREPOSITION | OF) == PREPOSITION and not determiners & DETERMINER
    )  # found on cells, namely
    is_object = tokens[start] & GERUND and link & PLURAL  # drugs containing rings such as
    return start, stop, not (is_attached or is_one_of_two or is_far or is_object), False


def opening_hypernym(tokens, cue, style, traits):
    """The start and stop of the phrase that opens the sentence, as in `symptoms of flu include`."""
    if cue > LONGEST_ASIDE:
        return 0, 0
    start, stop = phrase_after(tokens[:cue], 0, style, False)
    rest, link = any_of(tokens, stop, cue), tokens[stop]
    if not traits & SINGLE:
        is_whole = stop == cue or (link & (PREPOSITION | PARTICIPLE) and not rest & (VERB | STOP | SUBORDINATOR))
        return start, stop if is_whole else start
    if stop - start == 1 and tokens[start] & KIND and link & OF:  # this kind of music is called
        start, stop = phrase_after(tokens[:cue], stop + 1, style, False)
        return start, stop if stop == cue else start
    # "A young dog is called" and "a person who sings is called" narrow a class. "A dog is called" gives a synonym.
    is_narrowed = (
        stop - start > 1 or tokens[0] & DETERMINER if stop == cue else link & (PREPOSITION | PARTICIPLE | SUBORDINATOR)
    )
    is_simple = not rest & (COMMA | STOP) and not tokens[cue - 1] & (SUBORDINATOR | CONJUNCTION | PRONOUN)
    has_clause = any_of(tokens, stop + 1, cue) & SUBORDINATOR or (rest & VERB and not link & SUBORDINATOR)
    return start, stop if is_narrowed and is_simple and not has_clause and not any_of(
        tokens, start, stop
    ) & NAME else start


def picks_out(tokens, cue):
    """Whether the subject picks out some members of a class, as in `the main crops are` or `the three metals are`."""
    opening = any_of(tokens, 0, min(skip(tokens, 0, 1, DEFINITE | CONTENT | COUNTED | SELECTOR | ADVERB) + 1, cue))
    return opening & SELECTOR > 0 or (tokens[0] & DEFINITE > 0 and at(tokens, 1) & COUNTED > 0)


def enumerates(tokens, cue, after, items, count):
    """Whether a list after `are` has kinds of the subject. In `Lions are cats, hunters and carnivores` it has not.

    It has if the subject picks some out, or if `the` subject has items in the singular, which cannot describe a
    plural: `The symptoms are fever, cough and pain`.
    """
    if at(tokens, after) & (ADVERB | GERUND | PAST):
        return False
    is_singular = not any_of(tokens, after, items[0, END]) & PLURAL
    return picks_out(tokens, cue) or (count >= SHORTEST_ENUMERATION and tokens[0] & DEFINITE > 0 and is_singular)


def title_before(tokens, cue, after, clause):
    """The start and stop of the noun phrase that a name follows at once, as in `the film Jaws`."""
    start, stop = phrase_before(tokens, cue, 0)
    before, following = at(tokens, skip(tokens, start - 1, -1, NUMBER)), at(tokens, after)
    is_bare = not before & (DEFINITE | DETERMINER | POSSESSIVE) or before & SUBORDINATOR
    if after - cue == 1 and tokens[cue] & (ACRONYM | LABEL):
        return start, start  # it may as well be the head: the baseline ECG
    if is_bare and not (tokens[stop - 1] & ROLE and before & (PREPOSITION | CONJUNCTION | COMMA | STOP)):
        return start, start
    if tokens[0] & PREPOSITION and not (
        tokens[cue] & QUOTE or tokens[stop - 1] & ROLE or clause & (VERB | PAST | COMMA)
    ):
        return start, start  # in the film Batman fights
    if following & (CONTENT | POSSESSIVE) and not (following & PAST and start <= 1):
        return start, start  # the debut Spanish album
    if not tokens[cue] & QUOTE and following & (VERB | DOUBT | ADVERB | NEGATION) and start > 1:
        return start, start  # the song Lennon wrote
    return start, stop


def is_preposition(tokens, cue, after, clause, end, style):
    """Whether `like` introduces examples (`pets like cats sleep`) or is the verb (`cats like fish`).

    It introduces examples only if its clause has another verb. `end` is where the examples stop.
    """
    if style:  # `comme` and `wie` also give a role, as `as` does, but not to a name or a list
        return any_of(tokens, after, end) & (NAME | DEFINITE | COMMA | CONJUNCTION) > 0 and not clause & ROLE
    if tokens[cue] & (COMMA | OPEN):
        return clause & VERB > 0
    i = cue - 1
    while i > max(0, cue - LONGEST_ASIDE) and not tokens[i] & (VERB | PAST | COMMA | CONJUNCTION | SUBORDINATOR | STOP):
        i -= 1
    opens_with_preposition = i == 0 and tokens[0] & PREPOSITION > 0 and at(tokens, end) & COMMA > 0
    is_past_tense = at(tokens, i) & PAST > 0 and at(tokens, i - 1) & (PRONOUN | NAME | VERB | ADVERB) > 0
    names_follow = tokens[end - 1] & NAME > 0 and any_of(tokens, after, end) & (COMMA | CONJUNCTION) > 0
    return (at(tokens, i) | at(tokens, end)) & VERB > 0 or is_past_tense or opens_with_preposition or names_follow
