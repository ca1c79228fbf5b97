"""Counting dependencies and is-a statements. They are written to scratch files, and DuckDB counts them there."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dsmstore.engines.duck import LEAST_MEMORY, Session, querying, read_parquet
from dsmstore.engines.scripts import scripts
from dsmstore.extraction.contexts.dependencies import INVERSE
from dsmstore.formats.arrays import to_numpy, to_texts
from dsmstore.formats.inputs.tuples import TupleBatch
from dsmstore.storage.manifest import File
from dsmstore.storage.parquet import write_table
from dsmstore.storage.sorting.sorting import WORKING_BYTES_PER_ROW
from dsmstore.storage.transaction import Transaction

SENTENCE_GROUP_ROWS = 1 << 14
WORKING_BYTES_PER_BYTE = 5  # of statements, in the query that chooses their sentences


class ScratchTable:
    """Appends rows to a scratch Parquet file."""

    def __init__(self, transaction: Transaction, schema: pa.Schema) -> None:
        self.path, self.rows, self.bytes = transaction.scratch().absolute(), 0, 0
        encoded = [field.name for field in schema if pa.types.is_dictionary(field.type)]
        self._writer = pq.ParquetWriter(
            str(self.path),
            schema,
            compression="lz4",
            use_dictionary=encoded,
            write_statistics=False,
            store_schema=False,
        )
        transaction.open_files.callback(self._writer.close)

    def close(self) -> None:
        self._writer.close()

    def add(self, rows: pa.Table | None) -> None:
        if rows is not None and len(rows):
            self._writer.write_table(rows, row_group_size=1 << 17)
            self.rows, self.bytes = self.rows + len(rows), self.bytes + rows.nbytes


def dependency_tuples(session: Session, occurrences: ScratchTable, by_type: bool) -> Iterator[TupleBatch]:
    script = "type_counts" if by_type else "token_counts"
    return _with_inverses(_tuples(session, script, [occurrences.path])) if occurrences.rows else iter(())


def shared_forms(session: Session, forms: list[Path]) -> Iterator[TupleBatch]:
    """Yield negative counts for the forms that several sources have, so that each form counts once in the sum."""
    return _with_inverses(_tuples(session, "shared_forms", forms))


def isa_tuples(session: Session, statements: ScratchTable) -> Iterator[TupleBatch]:
    return _tuples(session, "isa_counts", [statements.path]) if statements.rows else iter(())


def write_sentences(transaction: Transaction, session: Session, statements: ScratchTable, most: int) -> File:
    """Write the best `most` sentences of each is-a pair.

    DuckDB may run out of memory on long texts in a window function, so it gets one range of hyponyms at a time.
    """
    ranges, bounds = 1 + WORKING_BYTES_PER_BYTE * statements.bytes // _memory(session), ["", None]
    if ranges > 1:
        shares = [step / ranges for step in range(1, ranges)]
        query = f"SELECT DISTINCT unnest(quantile_disc(hyponym, {shares})) FROM {read_parquet([statements.path])}"
        bounds[1:1] = sorted(bound for (bound,) in session.fork().fetch(query))
    readers = (
        _run(session, "sentences", [statements.path], SENTENCE_GROUP_ROWS, most=min(most, 2**31), low=low, high=high)
        for low, high in itertools.pairwise(bounds)
    )
    with querying():
        first = next(readers)
        groups = (pa.Table.from_batches([batch]) for reader in itertools.chain([first], readers) for batch in reader)
        return write_table(transaction, "sentences", first.schema, groups, {"sentence": "PLAIN"})


def _memory(session: Session) -> int:
    """Return DuckDB's share of the memory limit. The vocabulary and the sort need the rest."""
    return max(LEAST_MEMORY, session.resources.memory // 4)


def _run(session: Session, script: str, paths: list[Path], rows: int, **parameters: object) -> pa.RecordBatchReader:
    found = f"SELECT *, file_index AS source FROM {read_parquet(paths)}"  # by index: equal sources share a file
    query = f"WITH found AS ({found})\n{scripts('tallies')[script].body}"
    session.run(f"SET memory_limit = '{_memory(session):d}B'")
    kept = f"'{session.resources.memory // 100:d}B'"  # of freed memory. By default DuckDB holds on to much more
    session.run(f"SET allocator_flush_threshold = {kept}; SET allocator_bulk_deallocation_flush_threshold = {kept}")
    with querying():
        return session.fork().connection.sql(query, params=parameters).to_arrow_reader(rows)


def _tuples(session: Session, script: str, paths: list[Path]) -> Iterator[TupleBatch]:
    def encoded(batch: pa.RecordBatch) -> TupleBatch:
        word, link, context = (column.dictionary_encode() for column in batch.columns[:3])
        return TupleBatch(word, link, context, to_numpy(batch["weight"]).astype(np.float64))

    with querying():
        rows = session.resources.batch(WORKING_BYTES_PER_ROW, 1 << 19)
        yield from session.resources.map(encoded, _run(session, script, paths, rows))


def _with_inverses(batches: Iterator[TupleBatch]) -> Iterator[TupleBatch]:
    """After each batch, yield its inverse: (lion, obj-1, feed) for (feed, obj, lion)."""
    suffix, nothing = to_texts([INVERSE, ""])
    for batch in batches:
        links = pc.binary_join_element_wise(batch.link.dictionary.cast(pa.large_string()), suffix, nothing)
        yield batch
        yield TupleBatch(
            batch.context, pa.DictionaryArray.from_arrays(batch.link.indices, links), batch.word, batch.weight
        )
