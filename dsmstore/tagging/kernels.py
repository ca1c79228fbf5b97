"""The loops behind `matcher`. Callers import only the constants.

A phrase is known by a 64-bit polynomial hash of its folded words. The hash of `mouse pad` can be computed from those
of `mouse` and `pad`, and equals that of the single token `mouse-pad`. A hash table holds every label and every start
of one, so the search at each token is a walk down a trie, whose time does not depend on the number of labels.
"""
# mypy: ignore-errors

import numpy as np

# The columns of `forms`, which has a row for each distinct token. CLOSED is the hash of `gearbox` for `gear-box`.
FORM_COLUMNS = (FOLDED, POWER, CLOSED, LOWER, EXACT) = range(5)
# The columns of `senses`, which has a row for each pair of a label and a concept. One SLOT's rows are adjacent.
SENSE_COLUMNS = (SLOT, CONCEPT, LOWER_SUM, EXACT_SUM, NEEDS_CASE) = range(5)
# The rows of `tags`, which has a column for each tag. START and END count characters.
TAG_ROWS = (TEXT, TAGGED, START, END, START_BYTE, END_BYTE, UNCERTAIN) = range(7)
KEY, FIRST_SENSE = range(2)  # the columns of a hash table. An empty slot has 0 and -1
BASE, MIXER = 0x100000001B3, 0x2545F4914F6CDD1D
CONTEXT_TOKENS = 30  # on each side of an ambiguous label
NEWLINE, SPACE = b"\n "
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
    """The slot that holds a key, or else the empty one where it belongs."""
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


def has_blank_line(text, start, stop):
    lines = 0
    for at in range(start, stop):
        lines += text[at] == NEWLINE
    return lines > 1


def longest_label(text, ids, at, ends, forms, table, token, last):
    """Find the longest label that starts at a token. Return its first sense or -1, and the token after it."""
    sense, stop, key = -1, token + 1, 0
    for other in range(token, last):
        form = u64(ids[u64(other)])
        key = key * forms[form, POWER] + forms[form, FOLDED]
        slot = u64(slot_of(table, key))
        if table[slot, KEY] == 0 or (other > token and has_blank_line(text, ends[other - 1], at[other])):
            break
        if table[slot, FIRST_SENSE] >= 0:
            sense, stop = table[slot, FIRST_SENSE], other + 1
    form = u64(ids[u64(token)])
    if sense < 0 and forms[form, CLOSED] != forms[form, FOLDED]:
        sense = table[slot_of(table, forms[form, CLOSED]), FIRST_SENSE]
    return sense, stop


def score_senses(ids, forms, senses, clues, sense, token, stop, first, last, begins_sentence, scores):
    """Score each concept that the label from `token` to `stop` may name, and return how many there are.

    An acronym in capitals counts most, then each clue word nearby, then the same capitals, then the same letters.
    A concept that is ruled out, or that another of its labels stands for, scores -1.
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
            score = score + 8 * CONTEXT_TOKENS + 4 if is_exact else -1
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
                scores[choice] += 4 * (clues[slot_of(clues, key), KEY] != 0)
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
                begins = token == first or text[at[token - 1]] in STOPS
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
