"""A language's patterns, as the fixed words that the automaton looks for."""

import itertools
import re

import numpy as np
import pyarrow as pa

from dsmstore.corpus import grammar as g
from dsmstore.corpus.language import Language
from dsmstore.corpus.plurals import places_in
from dsmstore.corpus.terms import Matcher, ranges
from dsmstore.errors import InputError
from dsmstore.formats.arrays import Array, to_texts

PATTERN = re.compile(r"(.*?)\b(HYPERNYMS?|HYPONYMS|SUBJECT) (.+) (HYPERNYMS?|HYPONYMS)")
MOST_PREFIXED = 31  # each has a bit


class Cues:
    def __init__(self, language: Language) -> None:
        self.patterns = to_texts(language.patterns)
        uses: dict[tuple[str, ...], list[tuple[int, int, int]]] = {}  # for each wording: traits, bit, pattern
        bits: dict[tuple[str, ...], int] = {}
        prefixed = 0
        for number, pattern in enumerate(language.patterns):
            prefix, cue, traits = _parse(pattern, language)
            for wording in _wordings(cue):
                uses.setdefault(wording, []).append((traits, prefixed, number))
            if prefix and prefixed == MOST_PREFIXED:
                raise InputError(language.name, f"over {MOST_PREFIXED} patterns begin with words", "Join some with |")
            for wording in _wordings(prefix):
                uses.setdefault(wording, [])
                bits[wording] = bits.get(wording, 0) | 1 << prefixed
            prefixed += bool(prefix)
        tokens = to_texts([token for wording in uses for token in wording])
        self._tokens = tokens.unique()
        self._matcher = Matcher(self.ids(tokens), np.cumsum([0, *map(len, uses)]), least=1)
        self._bits = np.array([bits.get(wording, 0) for wording in uses], np.int32)
        self._uses = np.array([use for some in uses.values() for use in some], np.int32).reshape(-1, 3)
        self._firsts = np.cumsum([0, *map(len, uses.values())])

    def ids(self, lowered: pa.Array) -> Array:
        """A number for each word, which is 0 for those that are in no pattern."""
        return places_in(lowered, self._tokens) + 1

    def find(self, ids: Array, begins: Array, starts: Array) -> tuple[Array, Array]:
        """The `cues` and `prefixes` of `grammar.find_pairs`. A cue's last column is its pattern."""
        spans = self._matcher.find(ids, begins)
        prefixes = np.zeros(len(ids), np.int32)
        np.bitwise_or.at(prefixes, spans["stop"] - 1, self._bits[spans["phrase"]])
        uses, owners = ranges(self._firsts[spans["phrase"]], self._firsts[spans["phrase"] + 1])
        spans = spans[owners]
        sentences = np.searchsorted(starts, spans["start"], "right") - 1
        return np.column_stack([spans["start"], spans["stop"], sentences, self._uses[uses]]).astype(np.int32), prefixes


def _parse(pattern: str, language: Language) -> tuple[str, str, int]:
    match = PATTERN.fullmatch(" ".join(pattern.split()))
    prefix, left, cue, right = match.groups() if match else ("", "", "", "")
    first = left.startswith("HYPERNYM")
    if first == right.startswith("HYPERNYM") or (prefix and not first) or re.search("HYP|SUBJECT", cue):
        cure = "Put words between HYPERNYM or HYPERNYMS on one side, and HYPONYMS or SUBJECT on the other"
        raise InputError(language.name, f"the pattern {pattern!r} cannot be read", cure)
    traits = {
        g.HYPERNYM_FIRST: first,
        g.WANTS_PLURAL: "HYPERNYMS" in (left, right),
        g.SUBJECT: left == "SUBJECT",
        g.MAY_BE_VERB: "?" in cue,
        g.PREFIXED: prefix not in ("", "^"),
        g.OPENS: prefix == "^",
    }
    return prefix.removeprefix("^"), cue.replace("?", ""), sum(trait for trait, holds in traits.items() if holds)


def _wordings(text: str) -> list[tuple[str, ...]]:
    """`[,] and|or` is `and`, `or`, `, and` and `, or`."""
    choices = [[*part[1:-1].split("|"), ""] if part[0] == "[" else part.split("|") for part in text.lower().split()]
    return [wording for chosen in itertools.product(*choices) if (wording := tuple(filter(None, chosen)))]
