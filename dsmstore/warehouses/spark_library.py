"""Runs the methods that cannot be written in SQL, such as hybrid, on Spark. Each task opens the store itself."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.discovery.discover import Search, discover, every_term
from dsmstore.discovery.evidence import Method
from dsmstore.discovery.inputs import as_texts
from dsmstore.discovery.methods import built_in_methods
from dsmstore.discovery.reader import Reader
from dsmstore.discovery.score import score
from dsmstore.engines.duck import Session
from dsmstore.engines.spark import checkpoint, cores
from dsmstore.formats.arrays import to_table, to_texts
from dsmstore.models.spaces.steps import roles
from dsmstore.storage.manifest import Manifest
from dsmstore.warehouses.plans import Scorer, every_scorer

Batches = Iterator[pa.RecordBatch]
BLOCK_ROWS = 500_000  # the most rows of a result that a task holds at once
TASK_MEMORY = "2GB"


@dataclass(frozen=True)
class Library:
    """Runs dsmstore's own code in Spark's tasks. They all read the same commit of the store as the driver."""

    folder: Path
    manifest: Manifest
    space: str
    prior: bool = True

    def score(self, pairs: Any, names: list[str]) -> Any:
        """Score each distinct pair. Return a Spark frame of the pair, a column for each method, and `missing`."""
        distinct = pairs.select("hyponym", "hypernym").distinct()
        columns = f"hyponym string, hypernym string, {', '.join(f'{name} double' for name in names)}, missing string"
        shares = distinct.repartition(cores(pairs.sparkSession), "hyponym")  # one task gets all of a hyponym's pairs
        return checkpoint(shares.mapInArrow(partial(self._scores, names), columns))

    def discover(self, terms: Any, search: Search) -> Any:
        """Run `discover` for a Spark frame of position and term. The result also has each term's first position."""
        from pyspark.sql import functions

        first = terms.groupBy("term").agg(functions.min("position").alias("first"))
        # In Parquet, a position is a file and a row.
        distinct = first.orderBy("first").select("term", functions.monotonically_increasing_id().alias("position"))
        columns = f"position bigint, term string, rank bigint, {roles(search.hyponyms)[1]} string, score double"
        shares = distinct.repartition(cores(terms.sparkSession))
        return checkpoint(shares.mapInArrow(partial(self._answers, search), columns))

    def check(self, search: Search) -> None:
        """Try the search on the driver with no terms, so that errors and warnings are shown once, not by every task."""
        with closing(self.open()) as reader:
            discover(reader, to_texts([]), search)

    def words(self, method: Method) -> pa.Table:
        """Return the terms that `discover --all` would answer for."""
        with closing(self.open()) as reader:
            return to_table(term=every_term(reader.evidence(method.evidence)))

    def _scores(self, names: list[str], batches: Batches) -> Batches:
        methods = [built_in_methods()[name] for name in names]
        return self._each(batches, BLOCK_ROWS, lambda reader, pairs: score(reader, pairs, methods, quiet=True))

    def _answers(self, search: Search, batches: Batches) -> Batches:
        def answer(reader: Reader, block: pa.Table) -> pa.Table:
            terms = as_texts(block["term"])
            found = discover(reader, terms, search, quiet=True).table
            return found.add_column(0, "position", block["position"].take(pc.index_in(found["term"], terms)))

        return self._each(batches, max(1, BLOCK_ROWS // search.k), answer)

    def _each(self, batches: Batches, rows: int, work: Callable[[Reader, pa.Table], pa.Table]) -> Batches:
        """Apply `work` to one task's rows, `rows` at a time. A task uses one thread, and holds its input in memory."""
        if not (given := list(batches)):
            return
        share = pa.Table.from_batches(given)
        with closing(self.open(threads=1)) as reader:
            for start in range(0, len(share), rows):
                result = work(reader, share.slice(start, rows).combine_chunks())
                types = [pa.string() if kind == pa.large_string() else kind for kind in result.schema.types]
                yield from result.cast(pa.schema(zip(result.schema.names, types, strict=True))).to_batches()

    def open(self, threads: int | None = None) -> Reader:
        reader = Reader(self.folder, self.manifest, Session(threads, TASK_MEMORY), self.space, lasting=True)
        return reader.with_prior(self.prior)


def needs_library(scorer: Scorer) -> bool:
    return isinstance(scorer, str) and scorer not in every_scorer()
