"""Hybrid's index as tables of the store."""

from dataclasses import fields
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.sparse import csr_array

from dsmstore.discovery.hybrid.graph import Graph
from dsmstore.discovery.hybrid.index import Index, Words
from dsmstore.discovery.hybrid.sparse import Matrix, row_ids
from dsmstore.discovery.hybrid.spelling import Forms, Spelling
from dsmstore.discovery.reader import Reader
from dsmstore.errors import DamagedStoreError, UsageError
from dsmstore.formats.arrays import in_one_piece, to_numpy, to_table
from dsmstore.formats.files.s3 import for_arrow
from dsmstore.models.embeddings.stored import usual_embedding
from dsmstore.models.lookup import COLUMNS, NOUN
from dsmstore.reporting import log
from dsmstore.storage.manifest import DEFAULT_SPACE, File, Manifest
from dsmstore.storage.sorting.order import group_starts
from dsmstore.storage.tables import read_table

if TYPE_CHECKING:
    from dsmstore.engines.duck import Session
    from dsmstore.storage.transaction import Transaction

MATRICES = [*Graph._fields, "inner", "parts", "forms"]  # a cell's `matrix` is a place in this list
# For a row of each table, the memory that a question takes: the row itself, and what is worked out from it.
BYTES_PER_ROW = {"joined": 600, "endings": 25, "cells": 8}


def open_index(reader: Reader) -> Index:
    """The store's own, if it has one for the chosen space and embedding, with all that is weighed now."""
    manifest, chosen, resources = reader.manifest, (reader.space.name, reader.embedding.name), reader.session.resources
    if manifest.hybrid and chosen == (DEFAULT_SPACE, usual_embedding(manifest)):
        written = pq.read_schema(for_arrow(reader.locate(manifest.hybrid["joined"]))).names
        if all(_column(field.name) in written for field in fields(Words)):
            needed = sum(size * manifest.hybrid[role].rows for role, size in BYTES_PER_ROW.items())
            resources.require(needed, f"Hybrid's index of {manifest.hybrid['joined'].rows:,} words")
            return _read_index(reader)
    from dsmstore.discovery.hybrid.building import build_index, bytes_to_build

    # Half as much again is for the question itself.
    resources.require(3 * bytes_to_build(manifest, *chosen) // 2, "Making hybrid's index")
    return build_index(reader.session, manifest, reader.locate, *chosen)


def write_index(transaction: "Transaction", session: "Session", manifest: Manifest) -> dict[str, File]:
    """For the default space and embedding of a commit that is being made. A store is whole without it."""
    from dsmstore.discovery.hybrid.building import build_index, bytes_to_build
    from dsmstore.storage.parquet import write_table

    chosen = DEFAULT_SPACE, usual_embedding(manifest)
    try:
        session.resources.require(bytes_to_build(manifest, *chosen), "Making hybrid's index")
    except UsageError as error:
        log.warning(f"{error} It is left out, so hybrid makes it in memory when asked. `check --rebuild` writes it.")
        return {}
    index = build_index(session, manifest, lambda file: transaction.checked([file])[0], *chosen)
    columns = {name: index.table[name] for name in COLUMNS} | {"by_key": index.spelling.by_key}
    words = to_table(**columns, **{_column(name): values for name, values in vars(index.words).items()})
    matrices = [*index.graph, index.inner, index.parts, index.forms.members]
    files = {}
    for role, groups in (
        ("joined", iter([words])),
        ("endings", iter([to_table(form=index.forms.names)])),
        ("cells", map(_cells, range(len(matrices)), matrices)),
    ):
        first = next(groups)
        encodings = {name: "PLAIN" for name in first.column_names if name != "matrix"}  # the quickest to read
        files[role] = write_table(transaction, role, first.schema, chain([first], groups), encodings)
    return files


def _cells(number: int, cells: Matrix) -> pa.Table:
    places = {"row": row_ids(cells), "column": cells.indices.astype(np.int32, copy=False)}
    return to_table(matrix=np.full(cells.nnz, number, np.int8), **places, value=cells.data)


def _read_index(reader: Reader) -> Index:
    paths = {role: reader.locate(file) for role, file in reader.manifest.hybrid.items()}
    table, names = read_table(paths["joined"]), in_one_piece(read_table(paths["endings"])["form"])
    words = Words(**{field.name: to_numpy(table[_column(field.name)]) for field in fields(Words)})
    texts, keys = (in_one_piece(table[name]).cast(pa.large_string()) for name in ("word", "key"))
    keys, by_key = texts if keys.equals(texts) else keys, to_numpy(table["by_key"])
    table = to_table(word=texts, pos=table["pos"], key=keys)
    pa.default_memory_pool().release_unused()
    size, vectors = len(table), reader.embedding.size if reader.embedding.exists else 0
    shapes = dict.fromkeys(MATRICES, (size, size)) | {"parts": (size, vectors), "forms": (len(names), size)}
    metadata = pq.read_metadata(for_arrow(paths["cells"]))

    def read_matrix(group: int) -> tuple[str, Matrix]:
        with pq.ParquetFile(for_arrow(paths["cells"]), metadata=metadata, pre_buffer=False) as file:
            rows, columns, values = map(to_numpy, file.read_row_group(group, ["row", "column", "value"], False).columns)
        name = MATRICES[metadata.row_group(group).column(0).statistics.min]
        # Neither SciPy nor the kernels check any bounds.
        if min(rows.min(), columns.min()) < 0 or rows.max() >= shapes[name][0] or columns.max() >= shapes[name][1]:
            raise DamagedStoreError(f"{paths['cells']} does not match its words. Run: dsmstore check --rebuild")
        starts = np.zeros(shapes[name][0] + 1, np.int32)
        firsts = group_starts(rows)
        starts[rows[firsts] + 1] = np.diff(firsts, append=len(rows))
        np.cumsum(starts, out=starts)
        return name, csr_array((values, columns, starts), shapes[name])

    found = dict(map(read_matrix, range(metadata.num_row_groups)))
    *of_graph, inner, parts, members = (found.get(name, csr_array(shapes[name], dtype=np.float32)) for name in MATRICES)
    graph, language = Graph(*of_graph), reader.language
    spelling = Spelling(keys, by_key, words.pos == NOUN, language)
    pa.default_memory_pool().release_unused()
    forms = Forms(names.cast(pa.large_string()), members)
    return Index(table, texts, keys, words, spelling, graph.heads, inner, parts, graph, forms)


def _column(field: str) -> str:
    return "pos_id" if field == "pos" else field
