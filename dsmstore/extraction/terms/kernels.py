"""Loops over tokens and keys. `engines.native` compiles them, and nothing imports them."""
# mypy: ignore-errors

import numpy as np

OTHER, CONTENT, LINK, LINKED_ARTICLE = range(4)  # as in `words.Role`

u64 = np.uint64


def list_spans(forms, begins, roles, keys, shifts, longest, starts, sizes, span_keys):
    """Every run of up to `longest` tokens of a sentence that has content words at its ends, and links between.

    A span's key is a polynomial hash of its words' keys. A hyphenated form shifts it once for each of its parts, so
    `tip-speed ratio` and `tip speed ratio` have one key.
    """
    count = 0
    for start in range(len(forms)):
        if roles[forms[start]] != CONTENT:
            continue
        key, before = u64(0), OTHER
        for at in range(start, min(start + longest, len(forms))):
            form = forms[at]
            role = roles[form]
            if role == OTHER or (at > start and begins[at]):
                break
            if (role == LINK and before != CONTENT) or (role == LINKED_ARTICLE and before != LINK):
                break
            key, before = key * shifts[form] + keys[form], role
            if role == CONTENT:
                starts[count], sizes[count], span_keys[count] = start, at + 1 - start, key
                count += 1
    return count


def hash_spans(forms, starts, sizes, keys, shifts, span_keys):
    """The key that `list_spans` gives each span, were these its words' keys."""
    for i in range(len(starts)):
        key = u64(0)
        for at in range(starts[i], starts[i] + sizes[i]):
            key = key * shifts[forms[at]] + keys[forms[at]]
        span_keys[i] = key
    return 0


def number_keys(keys, table, used, adding, numbers):
    """Look keys up in an open-addressed table of (key, number + 1). New ones are numbered from `used`, or get -1."""
    mask = u64(len(table) - 1)
    for i in range(len(keys)):
        key = keys[i]
        slot = (key * u64(0x9E3779B97F4A7C15) >> u64(32)) & mask
        while table[slot, 1] and table[slot, 0] != key:
            slot = (slot + u64(1)) & mask
        if adding and not table[slot, 1]:
            used += 1
            table[slot, 0], table[slot, 1] = key, u64(used)
        numbers[i] = np.int64(table[slot, 1]) - 1
    return used


def tally_neighbours(rows, starts, sizes, forms, begins, kinds, marks, tallies, seen):
    """Count the kind of token on each side of each span, and set each neighbour's bit among those `seen`."""
    for i in range(len(rows)):
        row, start, stop = rows[i], starts[i], starts[i] + sizes[i]
        if start == 0 or begins[start]:
            tallies[row, 0, 0] += 1
        else:
            tallies[row, 0, kinds[forms[start - 1]]] += 1
            seen[row, 0] |= marks[forms[start - 1]]
        if stop == len(forms) or begins[stop]:
            tallies[row, 1, 0] += 1
        else:
            tallies[row, 1, kinds[forms[stop]]] += 1
            seen[row, 1] |= marks[forms[stop]]
    return 0


def count_changes(rows, values, changes):
    """Count each row's distinct values, given that equal ones come together. `changes` has the count and the last."""
    for i in range(len(rows)):
        row = rows[i]
        if changes[row, 0] == 0 or changes[row, 1] != values[i]:
            changes[row, 0] += 1
            changes[row, 1] = values[i]
    return 0


def tally_surroundings(rows, starts, sizes, forms, sentences, edges, traits, sums, tallies):
    """Add the mean of each trait over the other tokens of each span's sentence. A very short one counts for less."""
    for i in range(len(rows)):
        sentence = sentences[i]
        others = edges[sentence + 1] - edges[sentence] - sizes[i]
        for trait in range(traits.shape[1]):
            rest = sums[sentence, trait]
            for at in range(starts[i], starts[i] + sizes[i]):
                rest -= traits[forms[at], trait]
            tallies[rows[i], trait] += np.int64(rest / (others + 2))
    return 0
