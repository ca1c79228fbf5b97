"""Steps along a sentence."""
# mypy: ignore-errors
# ruff: noqa: F403, F405

from .flags import *


def at(f, i):
    return f[i] if 0 <= i < len(f) else STOP


def skip(f, i, step, classes):
    while at(f, i) & classes:
        i += step
    return i


def past_asides(f, i, step):
    """Past any closing quotes and any remarks in brackets at i."""
    opens, closes = (OPEN, CLOSE) if step > 0 else (CLOSE, OPEN)
    i = skip(f, i, step, QUOTE)
    j, depth = i, 0
    while 0 <= j < len(f) and (depth or f[j] & opens) and abs(j - i) < LONGEST_ASIDE:
        depth += (f[j] & opens > 0) - (f[j] & closes > 0)
        j += step
        if depth == 0:
            i = j = skip(f, j, step, QUOTE)
    return i


def end_of_remark(f, i):
    last = i + LONGEST_ASIDE
    while i < last and not at(f, i) & (COMMA | STOP | CLOSE):
        i += 1
    return i


def any_of(f, start, stop):
    """The classes that any token of a stretch has."""
    classes = 0
    for i in range(max(start, 0), min(stop, len(f))):
        classes |= f[i]
    return classes


def is_indefinite(token):
    return token & (ARTICLE | DEFINITE) == ARTICLE


def add_row(rows, count, a, b, c, d, e, f):
    """Rows that lack room are still counted."""
    if count < len(rows):
        row = rows[count]
        row[0], row[1], row[2], row[3], row[4], row[5] = a, b, c, d, e, f
    return count + 1


def count_uses(forms, classes, uses):
    """Tell nouns, adjectives and verbs apart by their neighbours: `the X of`, `the X dog` and `they X the`."""
    for i in range(1, len(forms) - 1):
        before, after = classes[forms[i - 1]], classes[forms[i + 1]]
        uses[forms[i], MID_SENTENCE] += before & (ARTICLE | PREPOSITION | CONJUNCTION | SUBORDINATOR | VERB | COMMA) > 0
        uses[forms[i], BEFORE_NOUN] += after & (CONTENT | NAME | PARTICIPLE) == CONTENT
        uses[forms[i], AFTER_NOUN] += before & (CONTENT | MODIFIER | PARTICIPLE) == CONTENT
        if before & (ARTICLE | OF):
            uses[forms[i], AS_MODIFIER if after & CONTENT else AS_NOUN] += not after & (CONJUNCTION | COMMA | QUOTE)
        elif after & ARTICLE or before & (PRONOUN | DOUBT):
            uses[forms[i], AS_VERB] += 1
    return 0
