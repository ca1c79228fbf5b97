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


def find_cues(forms, letters, classes, starts, steps, firsts, uses, bits, apposition, prefixes, cues):
    """Fill the `cues` and `prefixes` of `find_pairs`, and give the number of cues.

    `steps` has the trie's next state for each state and letter, or 0. The rows of `uses` from `firsts[state]` on have
    the traits, bit and pattern of each cue that ends there. `apposition` is the pattern that has no words, or -1.
    """
    count = 0
    for sentence in range(len(starts) - 1):
        end = starts[sentence + 1]
        for start in range(starts[sentence], end):
            if apposition >= 0 and start > starts[sentence] and is_name_after_noun(classes, start, end):
                count = add_row(cues, count, start, start, sentence, HYPERNYM_FIRST | APPOSED, 0, apposition)
            state, stop = steps[0, letters[forms[start]]], start + 1
            while state:
                prefixes[stop - 1] |= bits[state]
                for use in range(firsts[state], firsts[state + 1]):
                    count = add_row(cues, count, start, stop, sentence, uses[use, 0], uses[use, 1], uses[use, 2])
                state, stop = steps[state, letters[forms[stop]]] if stop < end else 0, stop + 1
    return count
