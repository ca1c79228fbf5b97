"""Parse a language's patterns, and search for their cues. A cue is a pattern's fixed words, such as `and other`."""

import itertools
import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa

from dsmstore.engines.native import kernel
from dsmstore.errors import InputError
from dsmstore.extraction.patterns.grammar import flags as g
from dsmstore.formats.arrays import Array, places_in, to_texts
from dsmstore.language.definition import Language

GRAMMAR = "dsmstore.extraction.patterns.grammar"
PATTERN = re.compile(r"(.*?)\b(HYPERNYMS?|HYPONYMS?|SUBJECT|ENTRY) (.+) (HYPERNYMS?|HYPONYMS?|LIST)")
APPOSITION = "HYPERNYM NAME"  # the one pattern with no words
USUAL_CONFIDENCE = 0.8
MOST_PREFIXED = 31  # patterns with a prefix. Each takes one bit of an int32


class Cues:
    """A language's patterns, as the trie that `grammar/cues.py` walks.

    A pattern has a *wording* for each way to take its choices. A state of the trie is the start of a wording.
    A *prefix* is the words before a pattern's first phrase, as `such` is in `such HYPERNYMS as HYPONYMS`.
    """

    def __init__(self, language: Language) -> None:
        given = [*language.definitions, *language.patterns]
        rated = [(USUAL_CONFIDENCE, one) if isinstance(one, str) else one for one in given]
        texts = [pattern for _, pattern in rated]
        self.patterns, self.confidences = to_texts(texts), np.array([confidence for confidence, _ in rated])
        endings: dict[tuple[str, ...], list[tuple[int, int, int]]] = {}  # by wording: traits, bit, pattern
        prefix_bits: dict[tuple[str, ...], int] = {}
        prefixed = 0
        for number, pattern in enumerate(texts):
            prefix, cue, traits = ("", "", 0) if pattern == APPOSITION else _parse(pattern, language)
            traits |= g.DEFINES * (number < len(language.definitions))
            for wording in _wordings(cue):
                endings.setdefault(wording, []).append((traits, prefixed, number))
            if prefix and prefixed == MOST_PREFIXED:
                raise InputError(language.name, f"over {MOST_PREFIXED} patterns begin with words", "Join some with |")
            for wording in _wordings(prefix):
                endings.setdefault(wording, [])
                prefix_bits[wording] = prefix_bits.get(wording, 0) | 1 << prefixed
            prefixed += bool(prefix)
        tokens = list(dict.fromkeys(token for wording in endings for token in wording))
        beginnings = (wording[: size + 1] for wording in endings for size in range(len(wording)))
        states = list(dict.fromkeys([(), *beginnings]))
        state_of, cue_id_of = ({key: at for at, key in enumerate(keys)} for keys in (states, ["", *tokens]))
        self._tokens, steps = to_texts(tokens), np.zeros((len(states), len(tokens) + 1), np.int32)
        for state in states[1:]:
            steps[state_of[state[:-1]], cue_id_of[state[-1]]] = state_of[state]
        self._trie = (
            steps,
            np.cumsum([0, *(len(endings.get(state, ())) for state in states)]),
            np.array([ending for state in states for ending in endings.get(state, ())], np.int64).reshape(-1, 3),
            np.array([prefix_bits.get(state, 0) for state in states], np.int32),
            texts.index(APPOSITION) if APPOSITION in texts else -1,
        )

    def ids(self, lowered: pa.Array) -> Array:
        """Number the words that occur in patterns from 1, and give 0 to every other word."""
        return places_in(lowered, self._tokens) + 1

    def find(self, forms: Array, ids: Array, classes: Array, starts: Array) -> tuple[Array, Array]:
        """Find the patterns' fixed words in a passage. Return the arrays `cues` and `prefixes` of `find_pairs`."""
        prefixes, search = np.zeros(len(forms), np.int32), kernel(GRAMMAR + ".cues", "find_cues")
        fill = partial(search, forms, ids, classes, starts, *self._trie, prefixes)
        return kernel_rows(len(forms) // 8, fill), prefixes


def kernel_rows(room: int, fill: Callable[[Array], int]) -> Array:
    """Call a kernel that writes rows of six numbers, and return those rows. If they do not fit, call it again."""
    rows = np.empty((room, 6), np.int64)
    count = fill(rows)
    return rows[:count] if count <= room else kernel_rows(count, fill)


def _parse(pattern: str, language: Language) -> tuple[str, str, int]:
    """Split a pattern into the words before its first phrase, its cue, and its trait flags."""
    match = PATTERN.fullmatch(" ".join(pattern.split()))
    prefix, left, cue, right = match.groups() if match else ("", "", "", "")
    first = left.startswith("HYPERNYM")
    if first == right.startswith("HYPERNYM") or (prefix and not first) or re.search("HYP|SUBJECT", cue):
        cure = "Put words between HYPERNYM or HYPERNYMS on one side, and HYPONYMS or SUBJECT on the other"
        raise InputError(language.name, f"the pattern {pattern!r} cannot be read", cure)
    traits = {
        g.HYPERNYM_FIRST: first,
        g.WANTS_PLURAL: "HYPERNYMS" in (left, right),
        g.SUBJECT: left in ("SUBJECT", "ENTRY"),
        g.GLOSSARY: left == "ENTRY",
        g.SINGLE: "HYPONYM" in (left, right),
        g.WHOLE_LIST: right == "LIST",
        g.MAY_BE_VERB: "?" in cue,
        g.PREFIXED: prefix not in ("", "^"),
        g.OPENS: prefix == "^",
    }
    return prefix.removeprefix("^"), cue.replace("?", ""), sum(trait for trait, holds in traits.items() if holds)


def _wordings(text: str) -> list[tuple[str, ...]]:
    """Expand a pattern's choices: `[,] and|or` gives `and`, `or`, `, and` and `, or`."""
    choices = [[*part[1:-1].split("|"), ""] if part[0] == "[" else part.split("|") for part in text.lower().split()]
    return [wording for chosen in itertools.product(*choices) if (wording := tuple(filter(None, chosen)))]
