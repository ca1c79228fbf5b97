"""Tags a table on Spark. Tasks are sent the matcher, so they need dsmstore but not the store."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any

import pyarrow as pa

from dsmstore.engines.spark import running
from dsmstore.errors import InputError
from dsmstore.formats.documents.rows import TEXT_COLUMNS
from dsmstore.formats.documents.texts import cells
from dsmstore.formats.tables.chunks import as_text
from dsmstore.formats.tables.layout import column_key
from dsmstore.tagging.labels import matcher_of, require_taxonomy
from dsmstore.tagging.matcher import Matcher
from dsmstore.warehouses import spark_inputs as inputs
from dsmstore.warehouses.spark_library import Batches, Library

COLUMNS = """
    document string, concept string, start bigint, end bigint, text string, uncertain boolean,
    row_id string, column string, page int
"""


def tag_rows(
    spark: Callable[[], Any],
    library: Library,
    rows: Any,
    id_column: str | None,
    text_column: str | Sequence[str] | None,
) -> Any:
    with closing(library.open()) as reader:
        require_taxonomy(reader)
        matcher = matcher_of(reader)
    name, session = "the table" if inputs.is_frame(rows) else str(rows), spark()
    with running():
        frame = rows if inputs.is_frame(rows) else inputs.read_parquet(session, inputs.place_of(rows))
        columns = {column_key(column): column for column in frame.columns}
        usual = [column for column in TEXT_COLUMNS if column in columns][:1] or ["text"]
        wanted = [id_column or "id", *([text_column] if isinstance(text_column, str) else text_column or usual)]
        if absent := [column for column in wanted if column_key(column) not in columns]:
            cure = f"Give --id-column and --text-column from: {', '.join(frame.columns[:20])}"
            raise InputError(name, f"it has no column named {absent[0]!r}", cure)
        names = [columns[column_key(column)] for column in wanted]
        chosen = frame.select([inputs.column(one).alias(f"c{at}") for at, one in enumerate(names)])
        if not chosen.where("c0 IS NULL OR CAST(c0 AS string) = ''").isEmpty():
            raise InputError(name, f"a row has no {names[0]}", "On Spark, give every row an id")
        return chosen.mapInArrow(partial(_tagged, matcher, name, names[1:]), COLUMNS)


def _tagged(matcher: Matcher, name: str, columns: list[str], batches: Batches) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        # Spark's own cast would write some ids differently from `tag`, such as 1.0 for 1.
        ids, *texts = map(as_text, pa.Table.from_batches([batch]).columns)
        yield from matcher.tag(cells(name, ids.combine_chunks(), pa.Table.from_arrays(texts, columns))).to_batches()
