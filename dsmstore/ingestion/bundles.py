"""Many tuple files as one source. Its `rows` table records each file's rows, so that one file can be removed."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from dsmstore.formats.arrays import Array, to_arrow, to_numpy
from dsmstore.formats.documents import blocks
from dsmstore.formats.inputs.tuples import TupleBatch
from dsmstore.ingestion.revision import Revision
from dsmstore.storage.manifest import File, Source
from dsmstore.storage.parquet import TableWriter, row_groups
from dsmstore.storage.sorting.sorting import WORKING_BYTES_PER_ROW, SortedTuples
from dsmstore.storage.tuple_files import TEXTS, write_tuples

SCHEMA = pa.schema({"file": pa.int32()} | dict.fromkeys(TEXTS, pa.string()) | {"weight": pa.float64()})
MOST_PIECES = 1000  # the most batches in a row group. Each takes some memory, however few rows it has


def bundle(revision: Revision, batches: Iterable[tuple[int, TupleBatch]]) -> tuple[File, SortedTuples]:
    """Store many tuple files as one source: write the `rows` table, and sort the tuples. Batches have file numbers."""
    most = revision.session.resources.batch(WORKING_BYTES_PER_ROW, 1 << 19)

    def table(number: int, batch: TupleBatch) -> pa.Table:
        numbers, texts = np.full(len(batch.weight), number, np.int32), [one.cast(pa.string()) for one in batch[:3]]
        return pa.Table.from_arrays([to_arrow(numbers), *texts, to_arrow(batch.weight)], schema=SCHEMA)

    groups = blocks.batches(itertools.starmap(table, batches), lambda rows: max(len(rows), most // MOST_PIECES), most)
    return _written_and_sorted(revision, map(pa.concat_tables, groups))


def bundle_without(revision: Revision, source: Source, goes: Callable[[pa.Table], Array]) -> Source:
    """Return the source without some rows. `goes` takes a batch of rows, and returns a mask of those to remove."""
    (path,) = revision.transaction.checked([source.files["rows"]])
    rows, tuples = _written_and_sorted(revision, (group.filter(to_arrow(~goes(group))) for group in row_groups(path)))
    files = {"rows": rows, "tuples": write_tuples(revision.transaction, tuples, revision.session.resources)}
    return replace(source, rows=rows.rows, files=source.files | files)


def _written_and_sorted(revision: Revision, groups: Iterable[pa.Table]) -> tuple[File, SortedTuples]:
    writer = TableWriter(revision.transaction, "rows", SCHEMA, {}, zstd=1)

    def batches() -> Iterator[TupleBatch]:
        for group in filter(len, groups):
            writer.add(group := group.combine_chunks())
            word, link, context = (group[name].chunk(0).dictionary_encode() for name in TEXTS)
            yield TupleBatch(word, link, context, to_numpy(group["weight"]))

    tuples = revision.sort(batches())
    return writer.seal(), tuples
