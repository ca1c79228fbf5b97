"""Find the hypernym on the left of a cue: the noun that a list of examples belongs to."""
# mypy: ignore-errors
# ruff: noqa: F403, F405

from .flags import *
from .phrases import phrase_after, phrase_before
from .walking import any_of, at, is_indefinite, past_asides, skip

BEFORE_PHRASE = ARTICLE | DETERMINER | QUOTE | NUMBER | ADVERB
LONGEST_CLAUSE = 8
SHORTEST_ENUMERATION = 3  # two items are as often two hypernyms: "whales are mammals and predators"


def describes_plural(tokens, end):
    """Whether token `end` is in a clause that describes a plural, as `lungs` is in "things that hurt the lungs"."""
    for i in range(end, max(0, end - LONGEST_CLAUSE), -1):
        if tokens[i] & (COMMA | STOP | OPEN):
            break
        if tokens[i] & (SUBORDINATOR | GERUND) and tokens[i - 1] & PLURAL:
            return True
    return False


def is_plural(tokens, start, stop, style):
    if style & HEAD_FIRST:
        return any_of(tokens, start, stop) & PLURAL > 0
    return at(tokens, stop - 1) & (PLURAL | UNMARKED) > 0


def hypernym_before(tokens, cue, parsed, style, traits):
    """Choose the phrase that the examples belong to: `symptoms`, not `flu`, in "symptoms of flu, such as fever".

    There are two to choose from: the near one (`flu`), and the far one (`symptoms`) before the word that links them.
    `parsed` is the noun that a parser chose, or -1. Return the phrase's start and stop, whether the choice is sure,
    and whether the phrase follows `kinds of`. The phrase is empty if the examples could well belong to another noun.
    """
    end = past_asides(tokens, cue - 1, -1) + 1
    if parsed >= 0:
        end = skip(tokens[:cue], parsed + 1, 1, CONTENT) if style & HEAD_FIRST else parsed + 1
    start, stop = phrase_before(tokens, end, style)
    link_at = skip(tokens, start - 1, -1, BEFORE_PHRASE)
    link, determiners = at(tokens, link_at), any_of(tokens, link_at + 1, start)
    is_set_off = tokens[cue] & (COMMA | OPEN)
    far_start, far_stop = phrase_before(tokens, max(link_at, 0), style)
    far = at(tokens, link_at - 1) | (any_of(tokens, far_start, far_stop) & PLURAL if style & HEAD_FIRST else 0)
    far |= at(tokens, link_at - 2) & PLURAL if far & PAST else 0  # "foods used in cities": look past `used`
    far |= PLURAL * (far & UNMARKED > 0)
    follows_kind = link & OF > 0 and far & KIND > 0
    if style & HEAD_FIRST and at(tokens, start - 1) & (ADVERB | CONJUNCTION) and stop - start == 1:
        return start, start, False, False  # "joueurs passés et présents comme": `présents` is an adjective
    if at(tokens, start - 1) & PRONOUN and stop - start == 1:
        return start, start, False, False  # "the rays they release, such as": `release` is a verb
    if parsed >= 0 or follows_kind:
        return start, stop, True, follows_kind
    singular = not is_plural(tokens, start, stop, style)
    if traits & SINGLE:  # "a pattern on the skin known as X": X is no skin
        is_attached = link & PREPOSITION and (singular or determiners or far & PLURAL or not link & OF)
        is_unclear = not is_indefinite(determiners) and (is_attached or link & GERUND or (singular and is_set_off))
        return start, start if is_unclear else stop, True, False
    has_third_noun = at(tokens, skip(tokens, far_start - 1, -1, BEFORE_PHRASE) - 1) & NOUN
    is_far_plural = link & OF and far & (PLURAL | NAME | PAST) == PLURAL
    if singular and is_far_plural and not has_third_noun and not tokens[cue] & OPEN:
        return far_start, far_stop, False, False  # "symptoms of flu, such as fever": examples follow a plural
    is_attached = link & PREPOSITION and far & (NOUN | PLURAL)
    is_bare = link_at == start - 1 and link & (PREPOSITION | CONJUNCTION)
    if singular and (determiners & DEFINITE or (is_bare and not far & (VAGUE | VERB | PAST))):
        return start, start, False, False  # "animals in the film such as a tiger": a tiger is no film
    if determiners & DEFINITE and is_attached:
        return start, start, False, False  # "damage to the lungs such as scars": scars are no lungs
    if is_set_off and describes_plural(tokens, link_at):
        return start, start, False, False  # "things that irritate the lungs, such as dust": dust is no lung
    if link & PREPOSITION and not (link & OF and far & (VAGUE | PLURAL) == VAGUE):
        if far & PLURAL and not (is_set_off or link & OF or singular):
            return start, stop, False, False  # "videos for songs such as X": X is probably a song
        may_skip_back = tokens[cue] & COMMA and far & (NOUN | COMMA) and not at(tokens, start - 1) & DETERMINER
        if far & PLURAL or (is_set_off and singular) or may_skip_back:
            return start, start, False, False  # "diseases of plants such as rust": either noun may be meant
    # The nearer phrase is taken as the hypernym, but in these cases the choice is marked as unsure.
    is_one_of_two = link & CONJUNCTION and far & CONTENT  # "artists and bands such as"
    is_place = is_set_off and link & (PREPOSITION | OF) == PREPOSITION and not determiners & DETERMINER  # "on cells,"
    is_object = tokens[start] & GERUND and link & PLURAL  # "drugs containing rings such as"
    return start, stop, not (is_attached or is_one_of_two or is_place or is_object), False


def opening_hypernym(tokens, cue, style, traits):
    """The start and stop of the phrase that opens the sentence: `symptoms` in "Symptoms of flu include"."""
    if cue > LONGEST_ASIDE:
        return 0, 0
    start, stop = phrase_after(tokens[:cue], 0, style, False)
    rest, link = any_of(tokens, stop, cue), tokens[stop]
    if not traits & SINGLE:
        is_whole = stop == cue or (link & (PREPOSITION | PARTICIPLE) and not rest & (VERB | STOP | SUBORDINATOR))
        return start, stop if is_whole else start
    if stop - start == 1 and tokens[start] & KIND and link & OF:  # "This kind of music is called": take `music`
        start, stop = phrase_after(tokens[:cue], stop + 1, style, False)
        return start, stop if stop == cue else start
    # "A young dog is called" and "A person who sings is called" narrow a class. "A dog is called" gives a synonym.
    has_modifier = stop - start > 1 or tokens[0] & DETERMINER
    is_narrowed = has_modifier if stop == cue else link & (PREPOSITION | PARTICIPLE | SUBORDINATOR)
    is_simple = not rest & (COMMA | STOP) and not tokens[cue - 1] & (SUBORDINATOR | CONJUNCTION | PRONOUN)
    has_clause = any_of(tokens, stop + 1, cue) & SUBORDINATOR or (rest & VERB and not link & SUBORDINATOR)
    is_class = is_narrowed and is_simple and not has_clause and not any_of(tokens, start, stop) & NAME
    return start, stop if is_class else start


def picks_out(tokens, cue):
    """Whether the subject picks out some members of a class, as in "The main crops are" or "The three metals are"."""
    opening = any_of(tokens, 0, min(skip(tokens, 0, 1, DEFINITE | CONTENT | NUMERAL | SELECTOR | ADVERB) + 1, cue))
    return opening & SELECTOR > 0 or (tokens[0] & DEFINITE > 0 and at(tokens, 1) & NUMERAL > 0)


def enumerates(tokens, cue, after, items, count):
    """Whether the list after `are` names kinds of the subject. In "Lions are cats and hunters" it does not.

    It does if the subject selects members ("The main crops are"). It also does if the subject starts with `the` and the
    items are singular, since those cannot describe a plural: "The symptoms are fever, cough and pain".
    """
    if at(tokens, after) & (ADVERB | GERUND | PAST):
        return False
    is_singular = not any_of(tokens, after, items[0, END]) & PLURAL
    return picks_out(tokens, cue) or (count >= SHORTEST_ENUMERATION and tokens[0] & DEFINITE > 0 and is_singular)


def noun_before_name(tokens, cue, after, clause):
    """The start and stop of `film` in "the film Jaws". The name runs from `cue` to `after`."""
    start, stop = phrase_before(tokens, cue, ENGLISH)
    before, following = at(tokens, skip(tokens, start - 1, -1, NUMBER)), at(tokens, after)
    is_bare = not before & (DEFINITE | DETERMINER | POSSESSIVE) or before & SUBORDINATOR
    is_role, is_quoted = tokens[stop - 1] & ROLE, tokens[cue] & QUOTE
    if after - cue == 1 and tokens[cue] & (ACRONYM | LABEL):
        return start, start  # "the baseline ECG": the acronym is the head
    if is_bare and not (is_role and before & (PREPOSITION | CONJUNCTION | COMMA | STOP)):
        return start, start  # only a role needs no article: "by poet John Keats"
    if tokens[0] & PREPOSITION and not (is_quoted or is_role or clause & (VERB | PAST | COMMA)):
        return start, start  # "In the film Batman fights": the name is the sentence's subject
    if following & (CONTENT | POSSESSIVE) and not (following & PAST and start <= 1):
        return start, start  # "the debut Spanish album": the name modifies the next noun
    if not is_quoted and following & (VERB | MODAL | ADVERB | NEGATION) and start > 1:
        return start, start  # "the song Lennon wrote": the name starts a clause
    return start, stop


def is_preposition(tokens, cue, after, clause, end, style):
    """Whether `like` introduces examples ("pets like cats sleep") or is the verb ("cats like fish").

    It introduces examples only if its clause has another verb. `end` is where the examples stop.
    """
    if style != ENGLISH:  # `comme` and `wie` may also mean "in the role of", but not before a name or a list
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
