"""The kept text in SQL. It is not in sql/views/, because every export takes all the views there."""

from dsmstore.engines.duck import read_parquet
from dsmstore.formats.files.s3 import Location
from dsmstore.storage.locating import locate
from dsmstore.storage.manifest import Manifest


def text_query(folder: Location, manifest: Manifest) -> str:
    """Return the SQL of a row for each sentence: its document, its position from 1, its text, and its page or NULL."""
    parts = ["(SELECT '' AS document, 0 AS position, '' AS sentence, 0 AS page LIMIT 0)"]
    for has_pages, page in ((False, "NULL"), (True, "page")):
        sources = [source for source in manifest.sources if source.keeps_text and source.has_pages == has_pages]
        if paths := [locate(folder, source.files["text"]) for source in sources]:
            parts.append(f"SELECT document, position, sentence, {page} FROM {read_parquet(paths)}")
    return " UNION ALL ".join(parts)
