"""The loops behind `matcher`. Callers import only the constants.

A phrase is known by a 64-bit polynomial hash of its folded words. The hash of `mouse pad` can be computed from those
of `mouse` and `pad`, and equals that of the single token `mouse-pad`. A hash table holds every label and every start
of one, so the search at each token is a walk down a trie, whose time does not depend on the number of labels.
"""
# mypy: ignore-errors

import numpy as np

# The columns of `forms`, which has a row for each distinct token. CLOSED is the hash of `gearbox` for `gear-box`.
FORM_COLUMNS = (FOLDED, POWER, CLOSED, CLOSED_POWER, LOWER, EXACT) = range(6)
# The columns of `senses`, which has a row for each pair of a label and a concept. One SLOT's rows are adjacent.
# NEEDS_CASE is set for a label such as `IT`, and NOT_AT_START for one such as `In`, which also begins many sentences.
SENSE_COLUMNS = (SLOT, CONCEPT, LOWER_SUM, EXACT_SUM, NEEDS_CASE, NOT_AT_START) = range(6)
# The rows of `tags`, which has a column for each tag. START and END count characters.
TAG_ROWS = (TEXT, TAGGED, START, END, START_BYTE, END_BYTE, UNCERTAIN) = range(7)
KEY, FIRST_SENSE = range(2)  # the columns of a hash table. An empty slot has 0 and -1
BASE, MIXER = 0x100000001B3, 0x2545F4914F6CDD1D
CONTEXT_TOKENS = 30  # on each side of an ambiguous label
CLUE_POINTS = 4  # more than the 3 that the same capitals and letters give
ACRONYM_POINTS = CLUE_POINTS * (2 * CONTEXT_TOKENS + 1)  # more than all the clues
NEWLINE, RETURN, SPACE = b"\n\r "
PARAGRAPH_END = int.from_bytes("\u2029".encode())
STOPS = tuple(b".!?")

u64 = np.uint64


def hash_words(content, offsets, hashes, powers):
    """Hash each text with a space after it. Then hash(a + b) = hash(a) × power(b) + hash(b)."""
    for row in range(len(hashes)):
        value, power = 0, BASE
        for at in range(offsets[row], offsets[row + 1]):
            value, power = value * BASE + content[at], power * BASE
        hashes[row], powers[row] = value * BASE + SPACE, power
    return 0


def slot_of(table, key):
    """Return the position of a key in the hash table, or else the empty position where it would be inserted."""
    slot = (key * MIXER >> 32) & (len(table) - 1)
    while table[u64(slot), KEY] != key and table[u64(slot), KEY] != 0:
        slot = (slot + 1) & (len(table) - 1)
    return slot


def add_labels(ids, starts, forms, table, senses):
    """Put each label, and each start of one, in the table. Label i has the tokens `ids[starts[i]:starts[i + 1]]`."""
    for label in range(len(senses)):
        key = 0
        for form in ids[starts[label] : starts[label + 1]]:
            key = key * forms[form, POWER] + forms[form, FOLDED]
            senses[label, SLOT] = slot_of(table, key)
            table[senses[label, SLOT], KEY] = key
            senses[label, LOWER_SUM] += forms[form, LOWER]
            senses[label, EXACT_SUM] += forms[form, EXACT]
    return 0


def clue_key(concept, word):
    return word + (concept + 1) * MIXER


def add_clues(concepts, words, clues):
    for at in range(len(words)):
        key = clue_key(concepts[at], words[at])
        clues[slot_of(clues, key), KEY] = key
    return 0


def ends_paragraph(text, start, stop):
    """Whether the space between two tokens has an empty line, or Unicode's paragraph separator."""
    lines, last_three = 0, 0
    for at in range(start, stop):
        last_three = (last_three << 8 | text[at]) & 0xFFFFFF
        lines += text[at] == NEWLINE or (text[at] == RETURN and text[at + 1] != NEWLINE)
        lines += 2 * (last_three == PARAGRAPH_END)
    return lines > 1


def longest_label(text, ids, at, ends, forms, table, token, last):
    """Find the longest label that starts at a token. Return its first sense or -1, and the token after it."""
    sense, stop, key = -1, token + 1, 0
    for other in range(token, last):
        form = u64(ids[u64(other)])
        slot = u64(slot_of(table, key * forms[form, POWER] + forms[form, FOLDED]))
        found = table[slot, FIRST_SENSE]
        if found < 0 and forms[form, CLOSED] != forms[form, FOLDED]:  # try `gear-box` as `gearbox`
            closed = u64(slot_of(table, key * forms[form, CLOSED_POWER] + forms[form, CLOSED]))
            found, slot = table[closed, FIRST_SENSE], slot if table[slot, KEY] else closed
        key = table[slot, KEY]
        if key == 0 or (other > token and ends_paragraph(text, ends[other - 1], at[other])):
            break
        if found >= 0:
            sense, stop = found, other + 1
    return sense, stop


def score_senses(ids, forms, senses, clues, sense, token, stop, first, last, begins_sentence, scores):
    """Score each concept that the label from `token` to `stop` may name, and return how many there are.

    An acronym in capitals counts most, then each clue word nearby, then the same capitals, then the same letters.
    A concept that is ruled out scores -1. If several of a concept's labels match, all but one score -1.
    """
    lower, exact, count = 0, 0, 1
    for other in range(token, stop):
        lower, exact = lower + forms[ids[other], LOWER], exact + forms[ids[other], EXACT]
    while sense + count < len(senses) and senses[sense + count, SLOT] == senses[sense, SLOT]:
        count += 1
    for choice in range(count):
        row = sense + choice
        is_exact = senses[row, EXACT_SUM] == exact
        score = (senses[row, LOWER_SUM] == lower) + 2 * (is_exact and not begins_sentence)
        if senses[row, NEEDS_CASE]:
            is_ordinary_word = senses[row, NOT_AT_START] and begins_sentence and last - first > 1
            score = score + ACRONYM_POINTS if is_exact and not is_ordinary_word else -1
        if choice and senses[row, CONCEPT] == senses[row - 1, CONCEPT]:
            score, scores[choice - 1] = max(score, scores[choice - 1]), -1
        scores[choice] = score
    possible = 0
    for choice in range(count):
        possible += scores[choice] >= 0
    for choice in range(count if possible > 1 else 0):
        for other in range(max(first, token - CONTEXT_TOKENS), min(last, stop + CONTEXT_TOKENS)):
            if scores[choice] >= 0 and not token <= other < stop:
                key = clue_key(senses[sense + choice, CONCEPT], forms[ids[other], FOLDED])
                scores[choice] += CLUE_POINTS * (clues[slot_of(clues, key), KEY] != 0)
    return count


def characters(text, start, stop):
    count = 0
    for at in range(start, stop):
        count += text[u64(at)] & 0xC0 != 0x80
    return count


def find_tags(text, offsets, ids, at, ends, starts, forms, table, senses, clues, scores, tags):
    """Tag each text from left to right. Return the number of tags, even if `tags` has no room for them all."""
    found = 0
    for row in range(len(starts) - 1):
        first, last = starts[row], starts[row + 1]
        token, byte, character = first, offsets[row], 0
        while token < last:
            sense, stop = longest_label(text, ids, at, ends, forms, table, token, last)
            if sense >= 0:
                begins = (
                    token == first or text[at[token - 1]] in STOPS or ends_paragraph(text, ends[token - 1], at[token])
                )
                count = score_senses(ids, forms, senses, clues, sense, token, stop, first, last, begins, scores)
                best, ties = 0, 0
                for score in scores[:count]:
                    best, ties = max(best, score), 1 if score > best else ties + (score == best)
                character, byte = character + characters(text, byte, at[token]), at[token]
                for choice in range(count):
                    if scores[choice] == best and found < tags.shape[1]:
                        tags[TEXT, found], tags[TAGGED, found] = row, senses[sense + choice, CONCEPT]
                        tags[START, found], tags[START_BYTE, found] = character, byte
                        tags[END, found] = character + characters(text, byte, ends[stop - 1])
                        tags[END_BYTE, found], tags[UNCERTAIN, found] = ends[stop - 1], ties > 1
                    found += scores[choice] == best
            token = stop
    return found
