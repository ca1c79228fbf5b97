"""Making hybrid's index from a store's tables, and keeping it as tables of its own."""

from collections.abc import Callable, Collection
from dataclasses import fields

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy.sparse import csr_array

from dsmstore.discovery.hybrid.graph import Graph, build_graph
from dsmstore.discovery.hybrid.index import Index, Words, heads_and_inner, representatives, vector_parts
from dsmstore.discovery.hybrid.joining import SOURCES, join_vocabularies
from dsmstore.discovery.hybrid.sparse import Matrix, matrix, row_ids
from dsmstore.discovery.hybrid.spelling import Forms, Spelling
from dsmstore.discovery.reader import Reader, language_of
from dsmstore.embeddings.stored import usual_embedding
from dsmstore.engines.duck import Session
from dsmstore.errors import DamagedStoreError
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_table, to_texts
from dsmstore.formats.files.s3 import Location, for_arrow
from dsmstore.storage.manifest import DEFAULT_SPACE, File, Manifest
from dsmstore.storage.parquet import write_table
from dsmstore.storage.tables import read_table
from dsmstore.storage.transaction import Transaction
from dsmstore.words.vocabulary import COLUMNS, NO_WORDS, NOUN, SUFFIXES, places_in

Locate = Callable[[File], Location]

MATRICES = [*Graph._fields, "inner", "parts", "forms"]  # a cell's `matrix` is a place in this list


def open_index(reader: Reader) -> Index:
    """The store's own, if it has one for the chosen space and embedding, with all that is weighed now."""
    manifest, space, embedding = reader.manifest, reader.space.name, reader.embedding.name
    if manifest.hybrid and (space, embedding) == (DEFAULT_SPACE, usual_embedding(manifest)):
        written = pq.read_schema(for_arrow(reader.locate(manifest.hybrid["joined"]))).names
        if all(_column(field.name) in written for field in fields(Words)):
            return _read_index(reader)
    return build_index(reader.session, manifest, reader.locate, space, embedding)[0]


def write_index(transaction: Transaction, session: Session, manifest: Manifest) -> dict[str, File]:
    """For the default space and embedding of a commit that is being made."""
    index, by_key = build_index(
        session, manifest, lambda file: transaction.checked([file])[0], DEFAULT_SPACE, usual_embedding(manifest)
    )
    columns = {name: index.table[name] for name in COLUMNS} | {"by_key": by_key}
    matrices = [*index.graph, index.inner, index.parts, index.forms.members]
    cells = [
        to_table(
            matrix=np.full(one.nnz, number, np.int8),
            row=row_ids(one),
            column=one.indices.astype(np.int32),
            value=one.data,
        )
        for number, one in enumerate(matrices)
    ]
    words = to_table(**columns, **{_column(name): values for name, values in vars(index.words).items()})
    tables = {"joined": [words], "endings": [to_table(form=index.forms.names)], "cells": cells}
    return {
        role: write_table(transaction, role, groups[0].schema, groups, _encodings(groups[0].schema))
        for role, groups in tables.items()
    }


def build_index(
    session: Session, manifest: Manifest, locate: Locate, space: str, embedding: str, sources: Collection[str] = SOURCES
) -> tuple[Index, Array]:
    """The index, and its words in order of key. Evidence that is not among `sources` is passed over."""
    files = {
        "space": manifest.space(space).files["words"],
        "vector": manifest.embeddings[embedding].files["vectors"] if embedding in manifest.embeddings else None,
        "isa": manifest.derived.get("isa_words"),
    }
    held = {name: file for name, file in files.items() if file and name in sources}
    vocabularies = dict.fromkeys(SOURCES, NO_WORDS.add_column(0, "word_id", pa.nulls(0, pa.int32())))
    vocabularies |= {name: read_table(locate(file), ["word_id", *COLUMNS]) for name, file in held.items()}
    totals = read_table(
        locate(manifest.space(space).files["words"]), ["features", "frequency", "entropy", "feature_entropy"]
    )
    has_features = to_numpy(totals["features"]) > 0
    if "space" in held:
        vocabularies["space"] = vocabularies["space"].filter(to_arrow(has_features))
    table = join_vocabularies(session, vocabularies)
    texts, keys = (table[name].combine_chunks().cast(pa.large_string()) for name in ("word", "key"))
    ids, size = {f"{name}_id": to_numpy(table[f"{name}_id"]) for name in SOURCES}, len(table)

    pos = np.maximum(places_in(table["pos"].combine_chunks(), to_texts(SUFFIXES)), NOUN).astype(np.int8)
    preference = (2 * (pos != NOUN) + ~to_numpy(table["is_lower"])).astype(np.int8)
    order = to_table(key=keys, preference=preference)
    by_key = to_numpy(pc.sort_indices(order, [(name, "ascending") for name in order.column_names])).astype(np.int32)
    spelling, every = Spelling(keys, by_key, pos == NOUN, language_of(manifest)), np.arange(size, dtype=np.int32)
    singular = spelling.singulars(keys, every)
    singular = np.where(pos == NOUN, singular[singular], every)
    heads, inner = heads_and_inner(spelling.pieces(keys), singular, size)

    of_isa = representatives(preference, ids["isa_id"], every)
    has_pairs = (ids["isa_id"] >= 0) & (pos == NOUN)
    has_pairs[of_isa] = True
    canonical = singular.copy()
    canonical[has_pairs] = singular[of_isa[ids["isa_id"][has_pairs]]]
    pairs = [matrix(every[:0], every[:0], (size, size))] * 3
    if "isa" in held:
        pairs = _stated_pairs(read_table(locate(manifest.derived["isa"])), canonical[of_isa], size)
    graph, of_graph = build_graph(pairs[0], pairs[1], pairs[2], heads)

    own, vectors = np.flatnonzero(ids["vector_id"] >= 0), len(vocabularies["vector"])
    parts = matrix(own, ids["vector_id"][own], (size, vectors)) + vector_parts(inner + heads, ids["vector_id"], vectors)
    voters = np.flatnonzero(of_graph["hypernyms"])
    words = Words(
        **ids,
        pos=pos,
        preference=preference,
        singular=singular,
        canonical=canonical,
        has_pairs=has_pairs,
        is_phrase=to_numpy(pc.match_substring(keys, " ")),
        modified=inner.sum(axis=0).astype(np.float32),
        **_centred(totals, has_features, ids["space_id"]),
        **{name: values.astype(np.float32) for name, values in of_graph.items()},
    )
    forms = Forms.of(keys.take(to_arrow(voters)), voters, size)
    return Index(table.select(COLUMNS), texts, keys, words, spelling, heads, inner, parts, graph, forms), by_key


def _stated_pairs(pairs: pa.Table, canonical: Array, size: int) -> list[Matrix]:
    """Their counts, weights and definitions. `canonical` has the word for each id of the is-a tables."""
    narrow, broad = (canonical[to_numpy(pairs[f"{role}_id"])] for role in ("hyponym", "hypernym"))
    counts = to_numpy(pairs["count"])
    columns = {"count": counts, "weight": counts, "definitions": 0 * counts}  # format 1 has only the first
    columns |= {name: to_numpy(pairs[name]) for name in columns if name in pairs.schema.names}

    def cells(values: Array) -> Matrix:
        kept = (narrow != broad) & (values > 1e-30)
        return matrix(narrow[kept], broad[kept], (size, size), np.minimum(values[kept], 1e30))

    return [cells(values) for values in columns.values()]


def _centred(totals: pa.Table, has_features: Array, space_id: Array) -> dict[str, Array]:
    centred, known = {}, space_id >= 0
    for name in ("frequency", "entropy", "feature_entropy"):
        values = to_numpy(totals[name])
        values = np.log(np.where(has_features, values, 1)) if name == "frequency" else values
        centred[name] = np.zeros(len(space_id), np.float32)
        if known.any():
            centred[name][known] = values[space_id[known]] - np.median(values[has_features])
    return centred


def _read_index(reader: Reader) -> Index:
    paths = {role: reader.locate(file) for role, file in reader.manifest.hybrid.items()}
    table, names = read_table(paths["joined"]), read_table(paths["endings"])["form"].combine_chunks()
    words = Words(**{field.name: to_numpy(table[_column(field.name)]) for field in fields(Words)})
    texts, keys = (table[name].combine_chunks().cast(pa.large_string()) for name in ("word", "key"))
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
        np.cumsum(np.bincount(rows, minlength=shapes[name][0]), out=starts[1:])
        return name, csr_array((values, columns, starts), shapes[name])

    found = dict(map(read_matrix, range(metadata.num_row_groups)))
    *of_graph, inner, parts, members = (found.get(name, csr_array(shapes[name], dtype=np.float32)) for name in MATRICES)
    graph, language = Graph(*of_graph), reader.language
    spelling = Spelling(keys, to_numpy(table["by_key"]), words.pos == NOUN, language)
    pa.default_memory_pool().release_unused()
    forms = Forms(names.cast(pa.large_string()), members)
    return Index(table.select(COLUMNS), texts, keys, words, spelling, graph.heads, inner, parts, graph, forms)


def _column(field: str) -> str:
    return "pos_id" if field == "pos" else field


def _encodings(schema: pa.Schema) -> dict[str, str]:
    """Those that are quickest to read."""
    return {name: "PLAIN" for name in schema.names if name != "matrix"}
