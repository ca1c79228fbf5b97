"""The base class for each kind of evidence, such as contexts or vectors: it looks up words, scores and searches."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa

from dsmstore.discovery.reader import Reader
from dsmstore.engines.scripts import Script, scripts
from dsmstore.formats.arrays import Array, to_numpy
from dsmstore.models.lookup import COLUMNS, Lookup, Vocabulary
from dsmstore.models.ranking.order import Candidates, Ranking
from dsmstore.models.spaces.formulas import Formula
from dsmstore.models.spaces.measures import Measure, built_in
from dsmstore.storage.tables import read_table


class Method(NamedTuple):
    evidence: type["Evidence"]
    measure: Measure

    @property
    def name(self) -> str:
        return self.measure.name


class Found(NamedTuple):
    """The result of looking up a question's terms and candidates: their ids, and the `Evidence` that owns the ids."""

    evidence: "Evidence"
    terms: Lookup
    candidates: Lookup | None = None
    guessed: Array | None = None  # true for each term that the store lacks, but that is answered all the same


class Answers(NamedTuple):
    """The result of a search: `table` has term, rank, answer and score. An unknown term has NULLs, and ids of -1."""

    table: pa.Table
    evidence: "Evidence"
    terms: pa.Array
    term_ids: Array
    other_ids: Array
    is_listed: bool  # whether answers are spelled as a list of candidates spells them


class Evidence(ABC):
    """An instance never changes, so threads can share it. To answer for words that it lacks, `look_up` makes a copy."""

    keeps_unanswered = False  # whether a known term with no answer gets a row of NULLs

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self._formulas: dict[Measure, Formula] = {}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return self._read_vocabulary()

    @staticmethod
    @abstractmethod
    def methods() -> dict[str, Script]:
        """Return the methods that use this evidence, such as `invcl`, each with the header that describes it."""

    @staticmethod
    @abstractmethod
    def is_in(reader: Reader) -> bool:
        """Whether the store has evidence of this kind."""

    def look_up(self, terms: pa.Array, candidates: pa.Array | None = None) -> Found:
        """Find the ids of some terms and candidates. Neither list may have repeats."""
        find = self.vocabulary.find
        return Found(self, find(terms), None if candidates is None else find(candidates))

    @abstractmethod
    def score(self, hyponyms: Array, hypernyms: Array, measures: Sequence[Measure]) -> list[Array]:
        """For pairs of ids, a column of scores for each measure. NaN stands for NULL."""

    @abstractmethod
    def search(
        self, terms: Array, candidates: Candidates, k: int, measure: Measure, hyponyms: bool
    ) -> Iterator[Ranking]:
        """Yield scored answers for sorted ids. All of a term's answers, its best k among them, come in one part."""

    @abstractmethod
    def _read_vocabulary(self) -> Vocabulary: ...

    def _formula(self, measure: Measure, columns: list[str]) -> Formula:
        if measure not in self._formulas:
            self._formulas[measure] = Formula(self.reader.session, measure.expression, columns)
        return self._formulas[measure]


class Features(Evidence):
    """The evidence of a space: each word's weighted features, which the SQL measures such as invCL compare."""

    def _read_vocabulary(self) -> Vocabulary:
        reader = self.reader
        words = read_table(reader.space.path("words"), [*COLUMNS, "features"])
        return Vocabulary(reader.session, words, reader.guesses, reader.lasting, to_numpy(words["features"]) > 0)

    @staticmethod
    def methods() -> dict[str, Script]:
        return {name: scripts("measures")[name] for name in built_in()}

    @staticmethod
    def is_in(reader: Reader) -> bool:
        return reader.space.files["weights"].rows > 0

    def score(self, hyponyms: Array, hypernyms: Array, measures: Sequence[Measure]) -> list[Array]:
        return self.reader.space.scorer.score(hyponyms, hypernyms, measures)

    def search(
        self, terms: Array, candidates: Candidates, k: int, measure: Measure, hyponyms: bool
    ) -> Iterator[Ranking]:
        return self.reader.space.scorer.search(terms, candidates, k, measure, hyponyms)
