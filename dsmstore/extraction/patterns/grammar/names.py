"""What a sentence shows of its tokens that their forms alone do not: above all, which belong to one name."""
# mypy: ignore-errors
# ruff: noqa: F403, F405

from .flags import *
from .walking import any_of, at, is_indefinite, skip

PART_OF_NAME = CONTENT | NOUN | NAME
LONGEST_PLAIN_TITLE = 5  # in quotes, with no capital but its first


def read_in_context(f, style):
    if style & CAPITAL_NOUNS:
        tell_names_from_nouns(f)
    join_titles(f)
    join_names(f)
    if style & HEAD_FIRST:
        restore_nouns(f)
    for i in range(1, len(f) if not style else 0):
        article = i - 1 - (f[i - 1] & NUMBER > 0)
        if f[i] & VERB and at(f, article) & (ARTICLE | CAPITAL) == ARTICLE:
            f[i] = f[i] & ~VERB | CONTENT | NOUN  # a 1996 live album
        if f[i] & CONTENT and not f[i] & PAST and is_indefinite(f[i - 1]) and at(f, i + 1) & (STOP | RELATIVE):
            f[i] = f[i] & ~(PARTICIPLE | GERUND) | NOUN  # a building; a vegetable that


def restore_nouns(f):
    """Where nouns come first, a word that opens a phrase and has no noun after it is one, as in `un député`."""
    for i in range(1, len(f)):
        before, after = f[i - 1], at(f, i + 1)
        if (
            f[i] & (ADJECTIVAL | NAME) == ADJECTIVAL
            and after & (NOUN | ADJECTIVAL | NAME) == NOUN
            and not before & CONTENT
        ):
            f[i] &= ~NOUN  # una potente famiglia
        if before & PRONOUN and f[i] & (CONTENT | NAME | IN_TERM) == CONTENT:
            f[i] = VERB  # il élève
        if before & ARTICLE and f[i] & VERB and after & (COMMA | CONJUNCTION | STOP) and not at(f, i - 2) & PRONOUN:
            f[i] = CONTENT | NOUN  # le hêtre, which ends like an infinitive
        opens = before & (ARTICLE | DETERMINER) or (
            before & (PREPOSITION | VERB) and not f[i] & (ATTRIBUTE | PARTICIPLE)
        )
        if opens and f[i] & (CONTENT | MODIFIER) == CONTENT and not after & NOUN:
            f[i] = f[i] & ~(PARTICIPLE | PAST) | NOUN


def tell_names_from_nouns(f):
    """Where all nouns have capitals, a name has no article, and either is unknown or stands beside another."""
    for i in range(len(f) - 1, -1, -1):
        following = at(f, i + 1 + (at(f, i + 1) & (COMMA | CONJUNCTION) > 0 and not at(f, i + 2) & CAPITAL))
        if f[i] & CONTENT and not f[i] & (CAPITAL | IN_TERM) and not following & CONTENT:
            f[i] = VERB | f[i] & PARTICLE  # an adjective would have a noun after it
    for i in range(len(f)):
        before, after = at(f, i - 1), at(f, i + 1)
        if f[i] & NOUN and f[i] & CAPITAL and not f[i] & IN_TERM:
            is_determined = before & (ARTICLE | DETERMINER) or (before & CONTENT and not before & NOUN)
            follows_initial = before & STOP and at(f, i - 2) & LABEL
            has_neighbour = (before | after) & NOUN or follows_initial or (after & PARTICLE and not after & (OF | STOP))
            if (has_neighbour or f[i] & UNKNOWN) and (not is_determined or (before & DEFINITE and after & NOUN)):
                f[i] |= NAME


def join_titles(f):
    """Make one name of `"Born to Run"`."""
    opened = -1
    for i in range(len(f)):
        if not f[i] & QUOTE:
            continue
        if opened < 0 or (at(f, i + 1) & GLUED and not f[i] & GLUED and at(f, i + 1) & CAPITAL):
            opened = i
            continue
        last = skip(f[: i + 1], i - 1, -1, COMMA) - (f[i - 1] & STOP > 0)
        is_short = last - opened <= LONGEST_PLAIN_TITLE and not any_of(f, opened + 1, last + 1) & (VERB | STOP)
        if f[opened + 1] & CAPITAL and last - opened <= LONGEST_NAME and (at(f, last) & (CAPITAL | NUMBER) or is_short):
            for j in range(opened + 1, last + 1):
                f[j] = PART_OF_NAME | f[j] & (CAPITAL | GLUED | IN_TERM)
        opened = -1


def join_names(f):
    """Make one name of `Fall Out Boy`, of `St. Louis`, of `Ludwig van Beethoven`, of `Bank of England` and of `C++`."""
    for i in range(1, len(f)):
        before, after = f[i - 1], at(f, i + 1)
        if f[i] & SLASH:
            is_inside = before & after & ACRONYM and f[i] & after & GLUED  # AC/DC
        elif f[i] & (STOP | GLUED) == STOP | GLUED and after & GLUED:
            is_inside = before & after & NAME  # Stevens–Johnson
        elif f[i] & SIGN:
            is_inside = before & NAME and f[i] & GLUED and not (after & GLUED and after & (CONTENT | NUMBER))
        elif f[i] & CAPITAL and not f[i] & CONTENT and not before & (STOP | QUOTE):
            is_inside = before & NAME or (after & CAPITAL and not f[i] & ARTICLE) or f[i] & (DOUBT | VERB)
        elif f[i] & POSSESSIVE:
            is_inside = before & NAME and after & EPONYM  # Alzheimer's disease
            if is_inside:
                f[i + 1] |= NAME
        else:
            is_linked = after & NAME or (after & PARTICLE and at(f, i + 2) & (NAME | PARTICLE))
            is_inside = f[i] & PARTICLE and before & NAME and is_linked and not after & STOP
        if is_inside:
            f[i] = PART_OF_NAME | f[i] & CAPITAL


def opening_title(f, end):
    """Where a name starts that fills the sentence up to `end`, as `Live at Leeds` may, or -1."""
    start = skip(f, 0, 1, QUOTE)
    start += at(f, start) & DEFINITE > 0 and at(f, start + 1) & CAPITAL > 0
    no_start = ARTICLE | DETERMINER | PREPOSITION | CONJUNCTION | SUBORDINATOR | PRONOUN | ADVERB | KIND | VAGUE
    if not start < end < min(len(f), start + LONGEST_NAME) or not f[end] & (NAME | NUMBER):
        return -1
    if not f[start] & (CAPITAL | NAME) or (f[start] & no_start and not f[start] & NAME):
        return -1
    for i in range(start + 1, end):
        is_small = f[i] & (ARTICLE | PREPOSITION | CONJUNCTION | POSSESSIVE | QUOTE | SLASH)
        if not (f[i] & (CAPITAL | NAME | NUMBER) or is_small) or (f[i] & QUOTE and at(f, start - 1) & QUOTE):
            return -1
    return start
