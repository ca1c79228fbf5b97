"""The views `text` and `tags`, and the macros `concordance` and `tag`. Unlike sql/views/, not every export has them."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING

from dsmstore.discovery.reader import Reader
from dsmstore.engines.duck import Session
from dsmstore.extraction.kept_text.views import text_query

if TYPE_CHECKING:
    import pyarrow as pa


LINES = 'STRUCT(document VARCHAR, "before" VARCHAR, word VARCHAR, "after" VARCHAR, page INTEGER)[]'
VECTOR_SIZE = 2048  # the rows that DuckDB works on at once


def define_text(reader: Reader, session: Session, check_stop: Callable[[], None] = lambda: None) -> None:
    """Register the view `text` and the macro `concordance`. `check_stop` raises an error if the query was stopped."""
    session.define("text", partial(_text, reader))
    session.define("concordance", partial(_concordance, reader, session, check_stop))


def define_tags(reader: Reader, session: Session) -> None:
    """`tag()` gives each concept of a text once, and the view `tags` counts every mention."""

    def function(name: str, distinct: bool) -> str:
        session.add_function(name, lambda texts: _concepts_in(reader, texts, distinct), ["VARCHAR"], "VARCHAR[]")
        return name

    def view() -> str:
        text = text_query(reader.folder, reader.manifest)
        mentions = f"SELECT document, unnest({function('dsm_mentions', False)}(sentence)) AS concept FROM ({text})"
        return f"CREATE VIEW tags AS SELECT document, concept, count(*) AS count FROM ({mentions}) GROUP BY ALL"

    session.define("tag", lambda: f"CREATE MACRO tag(u) AS {function('dsm_tag', True)}(u::VARCHAR)")
    session.define("tags", view)


def _concepts_in(reader: Reader, texts: "pa.ChunkedArray", distinct: bool) -> "pa.Array":
    from dsmstore.tagging.labels import matcher_of

    return matcher_of(reader).concepts_in(texts, distinct)


def _columns(reader: Reader) -> str:
    """Return the SELECT list for the text. It includes the column `page` only if the store has a PDF."""
    return "*" if reader.manifest.has_pages else "* EXCLUDE (page)"


def _text(reader: Reader) -> str:
    return f"CREATE VIEW text AS SELECT {_columns(reader)} FROM ({text_query(reader.folder, reader.manifest)})"


def _concordance(reader: Reader, session: Session, check_stop: Callable[[], None]) -> str:
    """The macro reads the text a part at a time, so that a query with a LIMIT ends early."""
    import numpy as np
    import pyarrow as pa

    from dsmstore.extraction.kept_text.concordance import SCHEMA, Concordance
    from dsmstore.formats.arrays import to_arrow

    concordance = cache(partial(Concordance, reader.folder, reader.manifest, reader.session.resources))

    @lru_cache(VECTOR_SIZE)
    def parts_of(word: str | None) -> list[Callable[[], pa.Table]]:
        check_stop()
        return concordance().parts(word or "")

    def count(words: pa.ChunkedArray) -> pa.Array:
        return to_arrow(np.array([len(parts_of(word)) for word in words.to_pylist()], np.int64))

    def read(words: pa.ChunkedArray, parts: pa.ChunkedArray) -> pa.Array:
        check_stop()
        found = [parts_of(word)[part]() for word, part in zip(words.to_pylist(), parts.to_pylist(), strict=True)]
        batches = [batch.to_struct_array() for lines in found for batch in lines.to_batches()]
        offsets = to_arrow(np.cumsum([0, *map(len, found)]))
        return pa.LargeListArray.from_arrays(offsets, pa.concat_arrays([pa.nulls(0, pa.struct(SCHEMA)), *batches]))

    session.add_function("dsm_count_parts", count, ["VARCHAR"], "BIGINT")
    session.add_function("dsm_read_part", read, ["VARCHAR", "BIGINT"], LINES)
    parts = "SELECT u::VARCHAR AS dsm_word, unnest(range(dsm_count_parts(u::VARCHAR))) AS dsm_part"
    # DuckDB calls a function for a whole vector of rows at once, so each part is padded to fill a vector.
    padded = f"SELECT *, unnest(range({VECTOR_SIZE})) AS dsm_row FROM ({parts})"
    rows = (
        f"SELECT unnest(CASE WHEN dsm_row = 0 THEN dsm_read_part(dsm_word, dsm_part) END) AS dsm_line FROM ({padded})"
    )
    lines = f"SELECT unnest(dsm_line) FROM ({rows})"
    return f"CREATE MACRO concordance(u) AS TABLE SELECT {_columns(reader)} FROM ({lines})"
