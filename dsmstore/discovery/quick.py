"""Answers for a program that asks about one pair or term at a time, many times over.

A call costs a dozen queries. Once the calls have cost about as much as it takes to look up every word and stem, that
is done, and the rows that are read stay in memory. From then on a measure over known words needs no query: its SQL
runs as translated for the search kernel. Each method gives None for any other call, which takes the usual way.
"""

import math
from collections import Counter
from collections.abc import Callable
from functools import cache, lru_cache
from types import CodeType
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from dsmstore.discovery.evidence import Features, Method, Reader
from dsmstore.discovery.methods import DEFAULT, Name, Names, choose
from dsmstore.engines.scripts import compose
from dsmstore.engines.translate import FUNCTIONS, to_python
from dsmstore.spaces.measures import Measure, columns, load_measure
from dsmstore.spaces.queries import roles

if TYPE_CHECKING:
    from dsmstore.formats.arrays import Array

MOST_ROWS = 100
PATIENCE = 4  # calls of one kind, and one more for each so many words:
WORDS_PER_CALL = 20_000
KEPT_INDEXES = 4  # of candidates, one for each measure, direction and part of speech


class Quick:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._calls: Counter[object] = Counter()
        self._ids: dict[str, int] = {}
        self._words: dict[int, tuple[str, str | None]] = {}
        self._formula, self._search = cache(self._translate), lru_cache(KEPT_INDEXES)(self._index)

    def score(self, pairs: Any, names: Names) -> pl.DataFrame | None:
        if not isinstance(pairs, tuple | list) or not 0 < len(pairs) <= MOST_ROWS:
            return None
        pairs = [pairs] if isinstance(pairs[0], str) else pairs
        if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
            return None
        ids = self._look_up([word for pair in pairs for word in pair], "score")
        if not ids or not (measures := self._measures(choose(self._reader, names))):
            return None
        scores = self._scores(measures, np.array(ids[0::2], np.int32), np.array(ids[1::2], np.int32))
        kinds = {"hyponym": str, "hypernym": str} | {measure.name: float for measure in measures} | {"missing": str}
        return pl.DataFrame([(*pair, *its, None) for pair, its in zip(pairs, scores, strict=True)], kinds, orient="row")

    def discover(self, terms: Any, name: Name | None, k: int, hyponyms: bool, any_pos: bool) -> pl.DataFrame | None:
        from dsmstore.spaces.postings import BYTES_PER_ROW

        term = terms[0] if isinstance(terms, tuple | list) and len(terms) == 1 else terms
        space, methods = self._reader.space, choose(self._reader, name or DEFAULT)
        if not isinstance(term, str) or not 1 <= k <= MOST_ROWS or [one.evidence for one in methods] != [Features]:
            return None
        if 2 * BYTES_PER_ROW * space.files["weights"].rows > space.session.resources.memory:
            return None
        if not (ids := self._look_up([term], (methods[0], hyponyms))) or not (measures := self._measures(methods)):
            return None
        others = self._search(measures[0], hyponyms, None if any_pos else self._words[ids[0]][1])(ids[0], k)
        scores = self._scores(measures, *(np.full_like(others, ids[0]), others)[:: -1 if hyponyms else 1])
        rows = [(term, at + 1, self._words[other][0], *scores[at]) for at, other in enumerate(others.tolist())]
        return pl.DataFrame(rows, {"term": str, "rank": int, roles(hyponyms)[1]: str, "score": float}, orient="row")

    def _look_up(self, terms: list[Any], kind: object) -> list[int]:
        self._calls[kind] += 1
        if self._calls[kind] <= PATIENCE + self._reader.space.files["words"].rows // WORDS_PER_CALL:
            return []
        if not self._words:
            session, asked = self._reader.session.fork(), "SELECT unnest([word, key]) AS term FROM vocabulary"
            self._words = {row[0]: row[1:3] for row in session.fetch(Features.vocabulary)}
            self._ids = dict(session.fetch(compose("SELECT term, word_id FROM lookup WHERE word_id >= 0", asked=asked)))
        known = all(isinstance(term, str) and term in self._ids for term in terms)
        return [self._ids[term] for term in terms] if known else []

    def _measures(self, methods: list[Method]) -> list[Measure]:
        measures = [load_measure(self._reader.session, one.given) for one in methods if one.evidence is Features]
        return measures if len(measures) == len(methods) and all(map(self._formula, measures)) else []

    def _scores(self, measures: list[Measure], hyponyms: "Array", hypernyms: "Array") -> list[list[float | None]]:
        names = _functions() | {"overlap": self._reader.space.pair_sums.again(hyponyms, hypernyms)}
        formulas = [formula for formula in map(self._formula, measures) if formula]
        with np.errstate(all="ignore"):
            rows = [[float(eval(one, names, {"pair": pair})) for one in formulas] for pair in range(len(hyponyms))]
        return [[score if math.isfinite(score) else None for score in row] for row in rows]

    def _translate(self, measure: Measure) -> CodeType | None:
        reads = {column: f"overlap[{column!r}][pair]" for column in columns()}
        source = to_python(self._reader.session.fork(), measure.expression, reads)
        return compile(source, measure.name, "eval") if source else None

    def _index(self, measure: Measure, hyponyms: bool, pos: str | None) -> Callable[[int, int], "Array"]:
        from dsmstore.spaces.topk import TopK

        candidates = sorted(word_id for word_id, (_, its) in self._words.items() if pos in (None, its))
        return TopK(self._reader.space, measure, hyponyms).one_at_a_time(np.array(candidates, np.int32))


@cache
def _functions() -> dict[str, Any]:
    names = {"np": np}
    exec(FUNCTIONS, names)
    return names
