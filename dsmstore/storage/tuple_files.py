"""A source's tuples as a Parquet file that any engine can read: word, link, context, weight."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from dsmstore.formats.arrays import to_arrow, to_numpy
from dsmstore.formats.inputs.tuples import TupleBatch
from dsmstore.reporting import task
from dsmstore.resources import Resources
from dsmstore.storage.manifest import File
from dsmstore.storage.parquet import write_table
from dsmstore.storage.sorting.rows import CONTEXT, LINK, as_dictionary, ids
from dsmstore.storage.sorting.sorting import WORKING_BYTES_PER_ROW, Part, SortedTuples
from dsmstore.storage.transaction import Transaction

TEXTS = ["word", "link", "context"]
SCHEMA = pa.schema(
    [pa.field(name, pa.dictionary(pa.int32(), pa.large_string()), nullable=False) for name in TEXTS]
    + [pa.field("weight", pa.float64(), nullable=False)]
)


def write_tuples(transaction: Transaction, tuples: SortedTuples, resources: Resources) -> File:
    def row_group(part: Part) -> pa.Table:
        rows = part.rows.read()
        words = tuples.words.slice(part.first_word, len(part.sizes))
        columns = [
            pa.DictionaryArray.from_arrays(to_arrow(part.words() - part.first_word), words, safe=False),
            as_dictionary(ids(rows), LINK, tuples.links),
            as_dictionary(ids(rows), CONTEXT, tuples.contexts),
            to_arrow(rows["weight"]),
        ]
        return pa.Table.from_arrays(columns, schema=SCHEMA)

    # Counts take few distinct values, which suits a dictionary. Other weights would only overflow one.
    encodings = {} if tuples.whole else {"weight": "BYTE_STREAM_SPLIT"}
    groups = resources.map(row_group, tuples.parts, Part.working_bytes)
    return write_table(transaction, "tuples", SCHEMA, groups, encodings, len(tuples))


def read_tuples(transaction: Transaction, files: list[File], resources: Resources) -> Iterator[TupleBatch]:
    with task("Reading the store", sum(file.rows for file in files)) as advance:
        for path in transaction.checked(files):
            for batch in _batches(path, resources.batch(WORKING_BYTES_PER_ROW, 1 << 20)):
                yield TupleBatch(*batch.columns[:3], weight=to_numpy(batch["weight"]))  # type: ignore[misc]
                advance(len(batch))


def _batches(path: Path, rows: int) -> Iterator[pa.RecordBatch]:
    with pq.ParquetFile(pa.OSFile(str(path)), read_dictionary=TEXTS, pre_buffer=False) as parquet:
        for group in range(parquet.num_row_groups):
            yield from parquet.iter_batches(rows, [group], use_threads=False)
