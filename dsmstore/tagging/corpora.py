"""Tags a store's own text or any corpus. The tags go to a temporary file, so memory does not grow with their number."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from dsmstore.discovery.reader import Reader
from dsmstore.engines.duck import Rows, querying
from dsmstore.errors import UsageError
from dsmstore.extraction.kept_text.views import text_query
from dsmstore.formats.documents.corpora import Reading
from dsmstore.formats.documents.texts import SCHEMA, read_texts
from dsmstore.reporting import counted, log, task
from dsmstore.tagging.labels import matcher_of, require_taxonomy

SENTENCES_AT_ONCE = 20_000


class Spool:
    """A table in a temporary file, which DuckDB can read any number of times. The file goes when this object does."""

    def __init__(self, schema: pa.Schema) -> None:
        self._folder, self.rows = tempfile.TemporaryDirectory(prefix="dsmstore-"), 0
        self._path = str(Path(self._folder.name, "rows.arrow"))
        self._writer = pa.ipc.new_stream(self._path, schema)
        # The schema is only written with the first batch.
        self._writer.write_batch(pa.RecordBatch.from_arrays([pa.nulls(0, one.type) for one in schema], schema=schema))

    def add(self, table: pa.Table) -> None:
        self._writer.write_table(table)
        self.rows += len(table)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pa.ipc.open_stream(pa.OSFile(self._path)).__arrow_c_stream__()


def tag_corpora(reader: Reader, corpora: Sequence[Any], reading: Reading, with_documents: bool = False) -> Rows:
    """Return the tags. With `with_documents`, their connection also has a table of all `documents` that were read."""
    require_taxonomy(reader)
    session, matcher = reader.session.sibling(), matcher_of(reader)
    if corpora:
        schema, texts = SCHEMA, read_texts(corpora, session.resources, reading, needs_ids=with_documents)
    else:
        schema, texts = _own_text(reader, reading)
    nothing = pa.Table.from_batches([], schema)
    tags, count = Spool(matcher.tag(nothing).schema), 0
    documents = Spool(nothing.select(["document", "row_id"]).schema) if with_documents else None
    with task("Tagging", None):
        for some, found in session.resources.map(lambda some: (some, matcher.tag(some)), texts):
            tags.add(found)
            count += len(some)
            if documents:
                documents.add(some.select(["document", "row_id"]))
    log.info(f"Found {counted(tags.rows, 'tag')} in {counted(count, 'text' if corpora else 'sentence')}.")
    session.run("SET threads = 1")  # with more, DuckDB holds many rows in memory to keep them in order
    session.attach("tags", tags)
    if documents:
        session.attach("documents", documents)
    return session.rows("FROM tags")


def _own_text(reader: Reader, reading: Reading) -> tuple[pa.Schema, Iterator[pa.Table]]:
    if reading != Reading(language=reading.language):
        raise UsageError("Options such as --table and --text-column say how to read a CORPUS. Name one.")
    if not any(source.keeps_text for source in reader.manifest.sources):
        raise UsageError(f"{reader.folder} holds no text. Name the documents or the table to tag.")
    sentences = text_query(reader.folder, reader.manifest)
    query = f"SELECT document, sentence AS text, position, page FROM ({sentences})"
    with querying():
        batches = reader.session.fork().connection.sql(query).to_arrow_reader(SENTENCES_AT_ONCE)
    return batches.schema, (pa.Table.from_batches([batch]) for batch in batches)
