"""A store's terms, for `terms` and for the view of that name."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from dsmstore.errors import StoreError
from dsmstore.formats.arrays import to_arrow
from dsmstore.formats.files.s3 import Location
from dsmstore.reporting import log
from dsmstore.resources import Resources
from dsmstore.storage.locating import locate
from dsmstore.storage.manifest import Manifest
from dsmstore.storage.tables import read_table

if TYPE_CHECKING:
    from dsmstore.catalog.batches import Batches
    from dsmstore.discovery.reader import Reader
    from dsmstore.engines.duck import Session

COLUMNS = {
    "term": "VARCHAR",
    "score": "DOUBLE",
    "count": "BIGINT",
    "documents": "BIGINT",
    "variants": "VARCHAR",
    "sentence": "VARCHAR",
}


def stored_terms(folder: Location, manifest: Manifest, resources: Resources) -> pa.Table:
    """All that were ranked, best first: COLUMNS, and the store's `word` for it, `is_name` and `is_chosen`."""
    if "terms" in manifest.terms:
        return read_table(locate(folder, manifest.terms["terms"]))
    if not any(source.keeps_text for source in manifest.sources):
        raise StoreError(f"{folder} holds no text to find terms in. Make a store from documents with `dsmstore build`.")
    from dsmstore.ingestion.found_terms import terms_of_text

    log.info("These terms are not yet words of the store. `extract --find-terms` makes them so.")
    return terms_of_text(folder, manifest, resources)


def best_terms(terms: pa.Table, k: int | None = None) -> pa.Table:
    return terms.slice(0, k or sum(terms["is_chosen"].to_pylist())).select(list(COLUMNS))


def terms_view(reader: Reader, session: Session, batches: Batches) -> str:
    """Its rows are fetched only when it is read, since a store may have to find them first."""

    def lists(asked: pa.Table) -> pa.Array:
        terms = best_terms(stored_terms(reader.folder, reader.manifest, reader.session.resources))
        rows = pa.StructArray.from_arrays([column.combine_chunks() for column in terms.columns], terms.column_names)
        whole = pa.ListArray.from_arrays(to_arrow(np.array([0, len(rows)], np.int32)), rows)
        return whole.take(to_arrow(np.zeros(len(asked), np.int32)))

    batches.work["dsm.terms"] = lists
    gives = f"STRUCT({', '.join(f'{name} {kind}' for name, kind in COLUMNS.items())})[]"
    return f"CREATE VIEW terms AS SELECT unnest({batches.call(session, 'dsm.terms', gives, 'NULL')}, recursive := true)"
