"""The kept text in SQL. It is no file of sql/views/, since exports take all of those."""

from dsmstore.engines.duck import read_parquet
from dsmstore.formats.files.s3 import Location
from dsmstore.storage.locating import locate
from dsmstore.storage.manifest import Manifest


def text_query(folder: Location, manifest: Manifest) -> str:
    """A row for each sentence: its document, its position there from 1, and itself as it was written."""
    paths = [locate(folder, source.files["text"]) for source in manifest.sources if source.keeps_text]
    if not paths:
        return "SELECT '' AS document, 0 AS position, '' AS sentence LIMIT 0"
    return f"SELECT document, position, sentence FROM {read_parquet(paths)}"
