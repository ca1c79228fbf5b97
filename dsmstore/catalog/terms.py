"""The views `terms` and `synonyms`, which have the rows of the commands of those names."""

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
SYNONYM_COLUMNS = {"term": "VARCHAR", "synonym": "VARCHAR", "score": "DOUBLE"}


def best_terms(terms: pa.Table, k: int | None = None) -> pa.Table:
    return terms.slice(0, k or sum(terms["is_chosen"].to_pylist())).select(list(COLUMNS))


def terms_view(name: str, reader: Reader, session: Session, batches: Batches) -> str:
    """Return the SQL of the view `terms` or `synonyms`. Its rows are slow to find, so they wait until it is read."""

    def lists(asked: pa.Table) -> pa.Array:
        if name == "terms":
            from dsmstore.taxonomy.term_table import ranked_terms

            table = best_terms(ranked_terms(reader))
        else:
            from dsmstore.taxonomy.synonyms import list_synonyms

            table = list_synonyms(reader, None, None, reader.uses_prior, None)
        rows = pa.StructArray.from_arrays([column.combine_chunks() for column in table.columns], table.column_names)
        whole = pa.ListArray.from_arrays(to_arrow(np.array([0, len(rows)], np.int32)), rows)
        return whole.take(to_arrow(np.zeros(len(asked), np.int32)))

    batches.work[f"dsm.{name}"] = lists
    columns = COLUMNS if name == "terms" else SYNONYM_COLUMNS
    gives = f"STRUCT({', '.join(map(' '.join, columns.items()))})[]"
    rows = batches.call(session, f"dsm.{name}", gives, "NULL")
    return f"CREATE VIEW {name} AS SELECT unnest({rows}, recursive := true)"
