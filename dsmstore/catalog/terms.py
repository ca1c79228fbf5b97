"""A store's terms, for `terms` and for the view of that name."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from dsmstore.formats.arrays import to_arrow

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


def best_terms(terms: pa.Table, k: int | None = None) -> pa.Table:
    return terms.slice(0, k or sum(terms["is_chosen"].to_pylist())).select(list(COLUMNS))


def terms_view(reader: Reader, session: Session, batches: Batches) -> str:
    """Return the SQL of the view `terms`. Its rows are fetched when it is read, since finding terms may be slow."""

    def lists(asked: pa.Table) -> pa.Array:
        from dsmstore.taxonomy.term_table import ranked_terms

        terms = best_terms(ranked_terms(reader))
        rows = pa.StructArray.from_arrays([column.combine_chunks() for column in terms.columns], terms.column_names)
        whole = pa.ListArray.from_arrays(to_arrow(np.array([0, len(rows)], np.int32)), rows)
        return whole.take(to_arrow(np.zeros(len(asked), np.int32)))

    batches.work["dsm.terms"] = lists
    gives = f"STRUCT({', '.join(f'{name} {kind}' for name, kind in COLUMNS.items())})[]"
    return f"CREATE VIEW terms AS SELECT unnest({batches.call(session, 'dsm.terms', gives, 'NULL')}, recursive := true)"
