"""Find the fixed words of the patterns in a passage, with a trie."""
# mypy: ignore-errors
# ruff: noqa: F403, F405

from .flags import *
from .walking import add_row


def is_name_after_noun(classes, i, stop):
    """Whether a name starts at i, straight after a noun, as in `the film Jaws`."""
    first = i + (classes[i] & (QUOTE | GLUED) == QUOTE)
    is_noun = classes[i - 1] & (HEAD | ROLE) and not classes[i - 1] & (CAPITAL | VAGUE)
    return first < stop and classes[first] & CAPITAL > 0 and is_noun > 0


def find_cues(forms, cue_ids, classes, starts, steps, ending_starts, endings, prefix_bits, apposition, prefixes, cues):
    """Fill the `cues` and `prefixes` of `find_pairs`, and return the number of cues.

    `cue_ids` numbers the forms that occur in patterns. `steps[state, cue_id]` is the trie's next state, or 0 if no cue
    goes on that way. The cues that end in a state are the rows of `endings` from `ending_starts[state]` on, each with
    its traits, prefix bit and pattern. `apposition` is the number of the pattern that has no words, or -1.
    """
    count = 0
    for sentence in range(len(starts) - 1):
        end = starts[sentence + 1]
        for start in range(starts[sentence], end):
            if apposition >= 0 and start > starts[sentence] and is_name_after_noun(classes, start, end):
                count = add_row(cues, count, start, start, sentence, HYPERNYM_FIRST | APPOSED, 0, apposition)
            state, stop = steps[0, cue_ids[forms[start]]], start + 1
            while state:
                prefixes[stop - 1] |= prefix_bits[state]
                for row in range(ending_starts[state], ending_starts[state + 1]):
                    traits, bit, pattern = endings[row, 0], endings[row, 1], endings[row, 2]
                    count = add_row(cues, count, start, stop, sentence, traits, bit, pattern)
                state, stop = steps[state, cue_ids[forms[stop]]] if stop < end else 0, stop + 1
    return count
