"""Kernels that split text into tokens, and CoNLL-U into fields. Callers import only the constants."""
# mypy: ignore-errors

import numpy as np

SPACE, LINE_END, MARK, LETTER, DIGIT, JOINER, COMMA, APOSTROPHE, DIVIDER = range(9)  # the kinds of character
GLUED, SPACED, NEW_LINE = range(3)  # what comes before a token
CONLLU_FIELDS = 10
CONLLU_ROWS = (LINE, FIELDS, ID, HEAD, BEGINS, GLUES, RANGE_END) = range(7)
TAB, NEWLINE, HASH, DASH, DOT, ZERO, NINE, UNDERSCORE = b"\t\n#-.09_"
NO_SPACE = tuple(b"SpaceAfter=No")
CLITICS = tuple(map(int.from_bytes, (b"", b"s", b"t", b"d", b"m", b"ll", b"re", b"ve")))
SLASH, STAR, COLON = b"/*:"
VOWELS = tuple(b"aeiouy")
GENDER_ENDINGS = tuple(map(int.from_bytes, (b"in", b"innen", b"e", b"en", b"n", b"r")))

u64 = np.uint64


def character(text, at, kinds):
    """The kind and the length in bytes of the character at `at`. The text is valid UTF-8."""
    first = np.int64(text[u64(at)])
    if first < 0x80:
        return kinds[u64(first)], 1
    size = 2 if first < 0xE0 else 3 if first < 0xF0 else 4
    code = first & (0xFF >> (size + 1))
    for i in range(1, size):
        code = code << 6 | (text[at + i] & 0x3F)
    return kinds[min(code, len(kinds) - 1)], size


def in_word(kind):
    return LETTER <= kind <= DIGIT


def short_word(text, at, kinds):
    """The first five letters of the word at `at`, in lower case and packed in one number. It is -1 if not ASCII."""
    letters = 0
    for i in range(5):
        if not in_word(character(text, at + i, kinds)[0]):
            break
        if text[at + i] >= 0x80:
            return -1
        letters = letters << 8 | text[at + i] | 0x20
    return letters


def mark_length(text, at):
    return 2 if text[at] == SLASH and text[at + 1] == DASH else 1


def joins(text, start, at, kinds):
    """Whether the `/`, `*` or `:` at `at` is inside the word that began at `start`."""
    if at - start > 2 and short_word(text, at + mark_length(text, at), kinds) in GENDER_ENDINGS:
        return True  # Lehrer*innen, Lehrer/-in, jede:r
    if text[at] != SLASH or at - start > 3 or character(text, at + 1, kinds)[0] != LETTER:
        return False
    for i in range(start, at):
        if text[i] >= 0x80 or kinds[text[i]] != LETTER or (at - start == 3 and text[i] | 0x20 in VOWELS):
            return False
    return True  # PL/pgSQL, TCP/IP


def split_tokens(text, kinds, bounds, gaps):
    """Put each token's start and stop in `bounds`, and what comes before it in `gaps`.

    `tokens.py` gives the rules. The text ends with a line end, so looking ahead needs no test of the length.
    """
    at, count, gap, before = 0, 0, NEW_LINE, SPACE
    while at < len(text):
        kind, size = character(text, at, kinds)
        start = at
        at += size
        if kind <= LINE_END:
            gap, before = max(gap, SPACED + kind), SPACE
            continue
        clitic = kind == APOSTROPHE and in_word(before) and in_word(character(text, at, kinds)[0])
        before = kind
        while clitic or in_word(before):
            kind, size = character(text, at, kinds)
            if in_word(kind):
                at, before, clitic = at + size, kind, False
                continue
            if kind < JOINER:
                break
            if kind == DIVIDER and joins(text, start, at, kinds):
                at += mark_length(text, at)
                continue
            after = character(text, at + size, kinds)[0]
            if (kind == JOINER and in_word(after)) or (kind == COMMA and before == DIGIT and after == DIGIT):
                at += size
                continue
            if kind == APOSTROPHE and short_word(text, at + size, kinds) not in CLITICS:
                at, before = at + size, kind
            break
        bounds[u64(count), 0], bounds[u64(count), 1], gaps[u64(count)] = start, at, gap
        count, gap = count + 1, GLUED
    return count


def mark_longest(starts, stops, longest):
    """Choose spans that do not overlap, preferring the leftmost and then the longest. They come in that order."""
    reached = 0
    for i in range(len(starts)):
        longest[i] = starts[i] >= reached
        if longest[i]:
            reached = stops[i]
    return 0


def number(text, start, stop):
    """The whole number that the bytes from `start` to `stop` spell, or -1."""
    value = 0
    for i in range(start, stop):
        if not ZERO <= text[i] <= NINE:
            return -1
        value = value * 10 + text[i] - ZERO
    return value if 0 < stop - start < 10 else -1


def copy_field(text, start, stop, content, offsets, row):
    used = offsets[row]
    for i in range(start, stop):
        content[u64(used + i - start)] = text[u64(i)]
    offsets[row + 1] = used + stop - start


def says_no_space(text, start, stop):
    """Whether a MISC field has `SpaceAfter=No`."""
    for at in range(start, stop - len(NO_SPACE) + 1):
        same = 0
        while same < len(NO_SPACE) and text[at + same] == NO_SPACE[same]:
            same += 1
        if same == len(NO_SPACE):
            return True
    return False


def split_conllu(text, words, word_offsets, labels, label_offsets, rows, tabs):
    """Copy each token's FORM to FEATS to `words` and its DEPREL to `labels`, and fill a column of `rows`.

    Its rows are: the line, the number of fields, ID, HEAD, whether a sentence begins, whether no space follows, and
    for a range such as `3-4` its last ID, or else -1. A HEAD of `_` is -2, and an ID or HEAD that is no number is -1.
    Comments and empty nodes are passed over. The text ends with a line end.
    """
    at, line, count, begins = 0, 0, 0, 1
    word_offsets[0] = label_offsets[0] = 0
    while at < len(text):
        start, fields = at, 0
        while text[u64(at)] != NEWLINE:
            tabs[u64(min(fields, CONLLU_FIELDS))] = at
            fields += text[u64(at)] == TAB
            at += 1
        tabs[min(fields, CONLLU_FIELDS)] = at
        at, line, fields = at + 1, line + 1, fields + 1
        filled = start
        while filled < at and text[filled] <= 32:
            filled += 1
        if filled == at:
            begins = 1
        if filled == at or text[start] == HASH:
            continue
        position, split, last = number(text, start, tabs[0]), start, -1
        while position < 0 and ZERO <= text[split] <= NINE:
            split += 1
        if split > start and (text[split] == DASH or text[split] == DOT) and number(text, split + 1, tabs[0]) >= 0:
            if text[split] == DOT or fields != CONLLU_FIELDS:
                continue
            position, last = number(text, start, split), number(text, split + 1, tabs[0])
        rows[LINE, count], rows[FIELDS, count], rows[ID, count], rows[BEGINS, count] = line, fields, position, begins
        rows[RANGE_END, count] = last
        if fields != CONLLU_FIELDS:
            return count + 1
        is_blank = tabs[6] == tabs[5] + 2 and text[tabs[5] + 1] == UNDERSCORE
        rows[HEAD, count] = -2 if is_blank else number(text, tabs[5] + 1, tabs[6])
        rows[GLUES, count] = says_no_space(text, tabs[8] + 1, tabs[9])
        copy_field(text, tabs[0] + 1, tabs[5], words, word_offsets, count)
        copy_field(text, tabs[6] + 1, tabs[7], labels, label_offsets, count)
        count, begins = count + 1, begins * (last >= 0)
    return count
