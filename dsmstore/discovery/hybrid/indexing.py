"""Write hybrid's index into a store, and read it back.

The table `joined` has a row for each word. The table `cells` has the cells of the graph's matrices, one matrix after
another and row by row. A word's column `parents_size` says how many cells its row of the matrix `parents` has.
"""

from dataclasses import fields
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from dsmstore.discovery.hybrid.building import build_index, bytes_to_build
from dsmstore.discovery.hybrid.graph import Graph
from dsmstore.discovery.hybrid.index import Index, Words
from dsmstore.discovery.hybrid.spelling import Spelling
from dsmstore.discovery.reader import Reader
from dsmstore.errors import DamagedStoreError, UsageError
from dsmstore.formats.arrays import in_one_piece, to_arrow, to_numpy, to_table
from dsmstore.models.embeddings.stored import usual_embedding
from dsmstore.models.lookup import COLUMNS
from dsmstore.models.sparse import row_sizes
from dsmstore.reporting import log
from dsmstore.storage.manifest import DEFAULT_SPACE, File, Manifest
from dsmstore.storage.tables import read_table

if TYPE_CHECKING:
    from dsmstore.engines.duck import Session
    from dsmstore.storage.transaction import Transaction

BYTES_PER_ROW = {"joined": 600, "cells": 8}  # of memory, with what a question works out from each row


def open_index(reader: Reader) -> Index:
    """Read the store's index. For any but the default space and embedding, make one in memory."""
    manifest, chosen, resources = reader.manifest, (reader.space.name, reader.embedding.name), reader.session.resources
    if manifest.hybrid.keys() == BYTES_PER_ROW.keys() and chosen == (DEFAULT_SPACE, usual_embedding(manifest)):
        needed = sum(size * manifest.hybrid[role].rows for role, size in BYTES_PER_ROW.items())
        resources.require(needed, f"Hybrid's index of {manifest.hybrid['joined'].rows:,} words")
        return _read_index(reader)
    resources.require(
        3 * bytes_to_build(manifest, *chosen) // 2, "Making hybrid's index"
    )  # a third is for the question
    return build_index(reader.session, manifest, reader.locate, *chosen)


def write_index(transaction: "Transaction", session: "Session", manifest: Manifest) -> dict[str, File]:
    """Write the index for the default space and embedding of a new commit. A store also works without it."""
    from dsmstore.storage.parquet import write_table

    chosen = DEFAULT_SPACE, usual_embedding(manifest)
    try:
        session.resources.require(bytes_to_build(manifest, *chosen), "Making hybrid's index")
    except UsageError as error:
        log.warning(f"{error} It is left out, so hybrid makes it in memory when asked. `check --rebuild` writes it.")
        return {}
    index = build_index(session, manifest, lambda file: transaction.checked([file])[0], *chosen)
    words = {name: index.table[name] for name in COLUMNS} | {"by_key": index.spelling.by_key}
    words |= {f"word_{name}": values for name, values in vars(index.words).items()}
    words |= {f"{name}_size": row_sizes(cells).astype(np.int32) for name, cells in index.graph._asdict().items()}
    columns = np.concatenate([cells.indices for cells in index.graph], dtype=np.int32)
    values = np.concatenate([cells.data for cells in index.graph], dtype=np.float32)
    return {
        role: write_table(transaction, role, table.schema, [table], dict.fromkeys(table.column_names, "PLAIN"))
        for role, table in (("joined", to_table(**words)), ("cells", to_table(column=columns, value=values)))
    }


def _read_index(reader: Reader) -> Index:
    table, cells = (read_table(reader.locate(reader.manifest.hybrid[role])) for role in BYTES_PER_ROW)
    words = Words(**{field.name: to_numpy(table[f"word_{field.name}"]) for field in fields(Words)})
    columns, values, matrices, first = to_numpy(cells["column"]), to_numpy(cells["value"]), [], 0
    for name in Graph._fields:
        starts = np.append(np.int32(0), to_numpy(table[f"{name}_size"]).cumsum(dtype=np.int32))
        its = slice(first, first := first + starts[-1])
        try:
            matrices.append(csr_array((values[its].copy(), columns[its].copy(), starts), (len(table), len(table))))
            matrices[-1].check_format()  # SciPy's own routines check no bounds
        except ValueError:
            raise DamagedStoreError(
                f"Hybrid's index in {reader.folder} is damaged. Run: dsmstore check --rebuild"
            ) from None
    keys, by_key = in_one_piece(table["key"]).cast(pa.large_string()), to_numpy(table["by_key"])
    spelling = Spelling(keys.take(to_arrow(by_key)), by_key, reader.language)
    return Index(table.select(COLUMNS), keys, words, Graph(*matrices), spelling)
