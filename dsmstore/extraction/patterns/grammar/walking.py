"""Small steps along the tokens of a sentence."""
# mypy: ignore-errors
# ruff: noqa: F403, F405

from .flags import *


def at(tokens, i):
    """The classes of token i. Beyond either end of the sentence they are STOP."""
    return tokens[i] if 0 <= i < len(tokens) else STOP


def skip(tokens, i, step, classes):
    """Move from i by `step` while the tokens have any of these classes, and return where that ends."""
    while at(tokens, i) & classes:
        i += step
    return i


def past_asides(tokens, i, step):
    """Move from i by `step` past any quotation marks and remarks in brackets, and return where that ends."""
    opens, closes = (OPEN, CLOSE) if step > 0 else (CLOSE, OPEN)
    i = skip(tokens, i, step, QUOTE)
    j, depth = i, 0
    while 0 <= j < len(tokens) and (depth or tokens[j] & opens) and abs(j - i) < LONGEST_ASIDE:
        depth += (tokens[j] & opens > 0) - (tokens[j] & closes > 0)
        j += step
        if depth == 0:
            i = j = skip(tokens, j, step, QUOTE)
    return i


def end_of_remark(tokens, i):
    """The position of the next comma, stop or closing bracket from i on."""
    last = i + LONGEST_ASIDE
    while i < last and not at(tokens, i) & (COMMA | STOP | CLOSE):
        i += 1
    return i


def any_of(tokens, start, stop):
    """Return the union of the class flags of the tokens from `start` to `stop`."""
    classes = 0
    for i in range(max(start, 0), min(stop, len(tokens))):
        classes |= tokens[i]
    return classes


def is_indefinite(token):
    return token & (ARTICLE | DEFINITE) == ARTICLE


def add_row(rows, count, a, b, c, d, e, f):
    """Write a row if there is room, and count it either way, so that the caller can try again with more room."""
    if count < len(rows):
        row = rows[count]
        row[0], row[1], row[2], row[3], row[4], row[5] = a, b, c, d, e, f
    return count + 1


def count_uses(forms, classes, uses):
    """Count the neighbours that show a word's class: `the X of` (noun), `the X dog` (modifier), `they X` (verb)."""
    for i in range(1, len(forms) - 1):
        before, after = classes[forms[i - 1]], classes[forms[i + 1]]
        uses[forms[i], MID_SENTENCE] += before & (ARTICLE | PREPOSITION | CONJUNCTION | SUBORDINATOR | VERB | COMMA) > 0
        uses[forms[i], BEFORE_NOUN] += after & (CONTENT | NAME | PARTICIPLE) == CONTENT
        uses[forms[i], AFTER_NOUN] += before & (CONTENT | MODIFIER | PARTICIPLE) == CONTENT
        if before & (ARTICLE | OF):
            uses[forms[i], AS_MODIFIER if after & CONTENT else AS_NOUN] += not after & (CONJUNCTION | COMMA | QUOTE)
        elif after & ARTICLE or before & (PRONOUN | MODAL):
            uses[forms[i], AS_VERB] += 1
    return 0
