"""A store's terms, for `terms` and for the view of that name."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.parquet as pq

from dsmstore.engines.duck import Session
from dsmstore.errors import StoreError
from dsmstore.formats.files.s3 import Location, for_arrow
from dsmstore.reporting import log
from dsmstore.storage.manifest import Manifest, locate

COLUMNS = ("term", "score", "count", "documents", "variants", "sentence")


def stored_terms(folder: Location, manifest: Manifest, session: Callable[[], Session]) -> pa.Table:
    """All that were ranked, best first: COLUMNS, and the store's `word` for it, `is_name` and `is_chosen`."""
    if "terms" in manifest.terms:
        with pq.ParquetFile(for_arrow(locate(folder, manifest.terms["terms"]))) as file:
            return file.read()
    if not any(source.keeps_text for source in manifest.sources):
        raise StoreError(f"{folder} holds no text to find terms in. Make a store from documents with `dsmstore build`.")
    from dsmstore.updates.found_terms import terms_of_text

    log.info("These terms are not yet words of the store. `extract --find-terms` makes them so.")
    return terms_of_text(folder, manifest, session().resources)


def best_terms(terms: pa.Table, k: int | None = None) -> pa.Table:
    return terms.slice(0, k or sum(terms["is_chosen"].to_pylist())).select(COLUMNS)
