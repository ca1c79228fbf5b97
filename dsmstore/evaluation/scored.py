"""Scoring the pairs of a gold file, which is the first step of every evaluation."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from dsmstore.arguments import Methods, Source
from dsmstore.discovery.evidence import Features
from dsmstore.discovery.inputs import as_texts
from dsmstore.discovery.methods import choose
from dsmstore.discovery.reader import Reader
from dsmstore.discovery.score import free_names, score
from dsmstore.errors import InputError
from dsmstore.formats.frames import refuse_if_forked
from dsmstore.formats.inputs.pairs import read_scores
from dsmstore.models.spaces.measures import BASELINE, ROLES
from dsmstore.reporting import counted, log

# A pair of a file of scores matches a gold pair with or without the suffix of nouns.
KEYS = pl.col(*ROLES).str.strip_suffix("-n")


@dataclass(frozen=True)
class Scored:
    """`gold` and `scores` have a row for each pair whose words the store has; `total` counts all pairs."""

    gold: pl.DataFrame
    scores: pl.DataFrame
    total: int

    @property
    def coverage(self) -> str:
        return f"{len(self.gold):,} of {self.total:,} pairs ({len(self.gold) / self.total:.1%})"


class Comparison:
    """The methods that one evaluation compares: each measure and the baseline in each space, and any outside scores."""

    def __init__(
        self, readers: Sequence[Reader], measures: Methods | None, scores: Source | None, encoding: str | None
    ) -> None:
        refuse_if_forked()
        self.readers, self.resources, self.encoding = readers, readers[0].session.resources, encoding
        chosen = choose(readers[0], measures, None if scores is None else [])
        self._methods = list(dict.fromkeys([*chosen, *choose(readers[0], BASELINE)]))
        self._given: pl.DataFrame | None
        self._given_name, self._given = ("", None) if scores is None else self._read(scores)
        self.given_columns = [] if self._given is None else self._given.columns[2:]

    def score(self, name: str, gold: pl.DataFrame, cased: bool = False) -> Scored:
        """Score the pairs of the gold file `name`. A pair with a word that any space lacks is dropped for all methods.

        With `cased`, capitals mark a word of its own: a store that has only `pole` lacks `Pole`.
        """
        known, scores = pl.repeat(True, len(gold), eager=True), self.scores(gold)
        for reader in self.readers:
            is_known = scores[self._named("missing", reader)].is_null()
            known &= is_known & ~_differ_in_case(reader, gold) if cased else is_known
        if not known.any():
            spaces = " and ".join(f"the space {reader.space.name}" for reader in self.readers)
            cure = "Check that the file and the store are in the same language"
            raise InputError(name, f"none of its pairs has both words in {spaces}", cure)
        scores = scores.filter(known).drop(self._named("missing", reader) for reader in self.readers)
        for column in self.given_columns:
            if (lacking := scores[column].null_count()) == len(scores):
                cure = "Spell the words as the gold does, with the hyponym first"
                raise InputError(self._given_name, f"it has no {column} for any pair of {name}", cure)
            if lacking:
                log.warning(f"{self._given_name} has no {column} for {counted(lacking, 'pair')}, which rank last.")
        return Scored(gold.filter(known), scores, len(gold))

    def scores(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Return a column for each thing that is compared, and the column `missing` of each space."""
        pairs, columns = pairs.select(ROLES), []
        if self._given is not None:
            columns += (
                pairs.select(KEYS).join(self._given, ROLES, "left", maintain_order="left").drop(ROLES).get_columns()
            )
        for reader in self.readers:
            scores = pl.DataFrame(score(reader.without_decisions, pairs.to_arrow(), self._methods, quiet=True))
            columns += [column.alias(self._named(column.name, reader)) for column in scores.drop(ROLES)]
        return pl.DataFrame(columns)

    def _named(self, column: str, reader: Reader) -> str:
        return column if len(self.readers) == 1 else f"{column}@{reader.space.name}"

    def _read(self, source: Source) -> tuple[str, pl.DataFrame]:
        name, table = read_scores(source, self.resources, self.encoding)
        ours = [self._named(method.name, reader) for method in self._methods for reader in self.readers]
        given = pl.DataFrame(table.rename_columns([*ROLES, *free_names(table.column_names[2:], ours)]))
        given = given.with_columns(KEYS).unique(maintain_order=True)
        if len(repeated := given.filter(given.select(ROLES).is_duplicated())):
            raise InputError(name, f"the pair {repeated.row(0)[:2]} has two different scores", "Keep one of its rows")
        return name, given


def _differ_in_case(reader: Reader, gold: pl.DataFrame) -> pl.Series:
    """Mark the pairs with a word in capitals that the space has only in lower case."""
    vocabulary = reader.evidence(Features).vocabulary
    terms, ids, _ = vocabulary.find(as_texts(*gold.select(ROLES).to_arrow().columns).unique())
    found = pl.DataFrame({"term": terms, "id": ids}).filter(pl.col("id") >= 0)
    words, given = pl.Series(vocabulary.spell(found["id"].to_numpy())), found["term"]
    lacking = given.filter((words == words.str.to_lowercase()) & (given != given.str.to_lowercase())).to_list()
    return gold["hyponym"].is_in(lacking) | gold["hypernym"].is_in(lacking)
