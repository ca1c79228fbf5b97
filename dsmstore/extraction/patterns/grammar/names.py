"""Correct each token's word classes, such as noun or verb, from its neighbours, and join the tokens of each name."""
# mypy: ignore-errors
# ruff: noqa: F403, F405

from .flags import *
from .walking import any_of, at, is_indefinite, skip

PART_OF_NAME = CONTENT | NOUN | NAME
LONGEST_PLAIN_TITLE = 5  # tokens, for a title in quotation marks that has no capital but its first


def read_in_context(tokens, style):
    """Apply every correction in this module to one sentence, in place."""
    if style & CAPITAL_NOUNS:
        tell_names_from_nouns(tokens)
    join_titles(tokens)
    join_names(tokens)
    if style & HEAD_FIRST:
        restore_nouns(tokens)
    if style == ENGLISH:
        find_nouns_after_articles(tokens)


def find_nouns_after_articles(tokens):
    """In English, mark a word that looks like a verb or an adjective as a noun, if its article shows that it is one."""
    for i in range(1, len(tokens)):
        before, after = tokens[i - 1], at(tokens, i + 1)
        article = at(tokens, i - 2) if before & NUMBER else before
        if tokens[i] & VERB and article & (ARTICLE | CAPITAL) == ARTICLE:
            tokens[i] = tokens[i] & ~VERB | CONTENT | NOUN  # `live` in "a 1996 live album"
        if tokens[i] & (CONTENT | PAST) == CONTENT and is_indefinite(before) and after & (STOP | RELATIVE):
            tokens[i] = tokens[i] & ~(PARTICIPLE | GERUND) | NOUN  # "a building." or "a vegetable that"
        if tokens[i] & GERUND and before & ARTICLE and after & (PREPOSITION | RELATIVE):
            tokens[i] = tokens[i] & ~(PARTICIPLE | GERUND) | NOUN  # "the housing of"


def restore_nouns(tokens):
    """In a language like French, mark a word as a noun if it opens a phrase that has no other noun: `un député`."""
    for i in range(1, len(tokens)):
        before, after = tokens[i - 1], at(tokens, i + 1)
        noun_follows = after & (NOUN | ADJECTIVAL | NAME) == NOUN
        if tokens[i] & (ADJECTIVAL | NAME) == ADJECTIVAL and noun_follows and not before & CONTENT:
            tokens[i] &= ~NOUN  # "una potente famiglia": `potente` is an adjective
        if before & PRONOUN and tokens[i] & (CONTENT | NAME | IN_TERM) == CONTENT:
            tokens[i] = VERB  # "il élève": after a pronoun, it is a verb
        ends_item = after & (COMMA | CONJUNCTION | STOP)
        if before & ARTICLE and tokens[i] & VERB and ends_item and not at(tokens, i - 2) & PRONOUN:
            tokens[i] = CONTENT | NOUN  # "le hêtre," only ends like an infinitive
        may_open = before & (PREPOSITION | VERB) and not tokens[i] & (ATTRIBUTE | PARTICIPLE)
        opens = before & (ARTICLE | DETERMINER) or may_open
        if opens and tokens[i] & (CONTENT | MODIFIER) == CONTENT and not after & NOUN:
            tokens[i] = tokens[i] & ~(PARTICIPLE | PAST) | NOUN


def tell_names_from_nouns(tokens):
    """In German, mark a noun as a name if it has no article, and is either unknown or next to another noun."""
    for i in range(len(tokens) - 1, -1, -1):
        joins_adjectives = at(tokens, i + 1) & (COMMA | CONJUNCTION) > 0 and not at(tokens, i + 2) & CAPITAL
        following = at(tokens, i + 1 + joins_adjectives)
        if tokens[i] & CONTENT and not tokens[i] & (CAPITAL | IN_TERM) and not following & CONTENT:
            tokens[i] = VERB | tokens[i] & PARTICLE  # an adjective would have a noun after it
    for i in range(len(tokens)):
        before, after = at(tokens, i - 1), at(tokens, i + 1)
        if tokens[i] & NOUN and tokens[i] & CAPITAL and not tokens[i] & IN_TERM:
            is_determined = before & (ARTICLE | DETERMINER) or (before & CONTENT and not before & NOUN)
            follows_initial = before & STOP and at(tokens, i - 2) & LABEL
            has_neighbour = (before | after) & NOUN or follows_initial or (after & PARTICLE and not after & (OF | STOP))
            if (has_neighbour or tokens[i] & UNKNOWN) and (not is_determined or (before & DEFINITE and after & NOUN)):
                tokens[i] |= NAME


def join_titles(tokens):
    """Mark a title in quotation marks, such as `"Born to Run"`, as one name."""
    opened = -1  # the position of the quotation mark that is open
    for i in range(len(tokens)):
        if not tokens[i] & QUOTE:
            continue
        if opened < 0 or (at(tokens, i + 1) & GLUED and not tokens[i] & GLUED and at(tokens, i + 1) & CAPITAL):
            opened = i
            continue
        last = skip(tokens[: i + 1], i - 1, -1, COMMA) - (tokens[i - 1] & STOP > 0)
        is_short = last - opened <= LONGEST_PLAIN_TITLE and not any_of(tokens, opened + 1, last + 1) & (VERB | STOP)
        ends_like_title = at(tokens, last) & (CAPITAL | NUMBER) or is_short
        if tokens[opened + 1] & CAPITAL and last - opened <= LONGEST_NAME and ends_like_title:
            for j in range(opened + 1, last + 1):
                tokens[j] = PART_OF_NAME | tokens[j] & (CAPITAL | GLUED | IN_TERM)
        opened = -1


def join_names(tokens):
    """Make one name of `Fall Out Boy`, of `St. Louis`, of `Ludwig van Beethoven`, of `Bank of England` and of `C++`."""
    for i in range(1, len(tokens)):
        before, after = tokens[i - 1], at(tokens, i + 1)
        if tokens[i] & SLASH:
            is_inside = before & after & ACRONYM and tokens[i] & after & GLUED  # AC/DC
        elif tokens[i] & (STOP | GLUED) == STOP | GLUED and after & GLUED:
            is_inside = before & after & NAME  # Stevens–Johnson
        elif tokens[i] & SIGN:
            is_inside = before & NAME and tokens[i] & GLUED and not (after & GLUED and after & (CONTENT | NUMBER))
        elif tokens[i] & CAPITAL and not tokens[i] & CONTENT and not before & (STOP | QUOTE):
            is_inside = before & NAME or (after & CAPITAL and not tokens[i] & ARTICLE) or tokens[i] & (MODAL | VERB)
        elif tokens[i] & POSSESSIVE:
            is_inside = before & NAME and after & EPONYM  # Alzheimer's disease
            if is_inside:
                tokens[i + 1] |= NAME
        else:
            is_linked = after & NAME or (after & PARTICLE and at(tokens, i + 2) & (NAME | PARTICLE))
            is_inside = tokens[i] & PARTICLE and before & NAME and is_linked and not after & STOP
        if is_inside:
            tokens[i] = PART_OF_NAME | tokens[i] & CAPITAL


def opening_title(tokens, end):
    """If a title such as `Live at Leeds` fills the sentence up to token `end`, return its start. Otherwise -1."""
    start = skip(tokens, 0, 1, QUOTE)
    start += at(tokens, start) & DEFINITE > 0 and at(tokens, start + 1) & CAPITAL > 0
    no_start = ARTICLE | DETERMINER | PREPOSITION | CONJUNCTION | SUBORDINATOR | PRONOUN | ADVERB | KIND | VAGUE
    if not start < end < min(len(tokens), start + LONGEST_NAME) or not tokens[end] & (NAME | NUMBER):
        return -1
    if not tokens[start] & (CAPITAL | NAME) or (tokens[start] & no_start and not tokens[start] & NAME):
        return -1
    for i in range(start + 1, end):
        is_small = tokens[i] & (ARTICLE | PREPOSITION | CONJUNCTION | POSSESSIVE | QUOTE | SLASH)
        closes_title = tokens[i] & QUOTE and at(tokens, start - 1) & QUOTE
        if closes_title or not (tokens[i] & (CAPITAL | NAME | NUMBER) or is_small):
            return -1
    return start
