"""Making hybrid's index from a store's tables."""

from collections.abc import Callable, Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.discovery.hybrid.graph import build_graph
from dsmstore.discovery.hybrid.index import Index, Words, heads_and_inner, representatives, vector_parts
from dsmstore.discovery.hybrid.sparse import Matrix, matrix
from dsmstore.discovery.hybrid.spelling import Forms, Spelling
from dsmstore.discovery.reader import language_of
from dsmstore.engines.duck import Session
from dsmstore.engines.scripts import compose, scripts
from dsmstore.formats.arrays import Array, in_one_piece, to_arrow, to_numpy, to_table, to_texts
from dsmstore.formats.files.s3 import Location
from dsmstore.models.lookup import COLUMNS, NO_WORDS, NOUN, SUFFIXES, places_in
from dsmstore.storage.manifest import File, Manifest
from dsmstore.storage.tables import read_table

Locate = Callable[[File], Location]

SOURCES = ("space", "vector", "isa")
TOTALS = ("frequency", "entropy", "feature_entropy")
# At the peak. Most words of the is-a pairs have about seven forms.
BYTES_PER_WORD, BYTES_PER_PAIR = {"space": 250, "vector": 250, "isa": 1000}, 300


def bytes_to_build(manifest: Manifest, space: str, embedding: str) -> int:
    words = sum(BYTES_PER_WORD[name] * file.rows for name, file in _word_files(manifest, space, embedding).items())
    return words + BYTES_PER_PAIR * (manifest.derived["isa"].rows if "isa" in manifest.derived else 0)


def build_index(
    session: Session, manifest: Manifest, locate: Locate, space: str, embedding: str, sources: Collection[str] = SOURCES
) -> Index:
    """Evidence that is not among `sources` is passed over."""
    files = {name: file for name, file in _word_files(manifest, space, embedding).items() if name in sources}
    table, of_space = _joined_words(session, {name: locate(file) for name, file in files.items()})
    texts, keys = (in_one_piece(table[name]) for name in ("word", "key"))
    ids, size = {f"{name}_id": to_numpy(table[f"{name}_id"]) for name in SOURCES}, len(table)
    pa.default_memory_pool().release_unused()

    pos = np.maximum(places_in(table["pos"].combine_chunks(), to_texts(SUFFIXES)), NOUN).astype(np.int8)
    preference = (2 * (pos != NOUN) + ~to_numpy(table["is_lower"])).astype(np.int8)
    order = to_table(key=keys, preference=preference)
    by_key = to_numpy(pc.sort_indices(order, [(name, "ascending") for name in order.column_names])).astype(np.int32)
    spelling, every = Spelling(keys, by_key, pos == NOUN, language_of(manifest)), np.arange(size, dtype=np.int32)
    singular = spelling.singulars(keys, every)
    singular = np.where(pos == NOUN, singular[singular], every)
    heads, inner = heads_and_inner(spelling.pieces(keys), singular, size)
    pa.default_memory_pool().release_unused()

    of_isa = representatives(preference, ids["isa_id"], every)
    has_pairs = (ids["isa_id"] >= 0) & (pos == NOUN)
    has_pairs[of_isa] = True
    canonical = singular.copy()
    canonical[has_pairs] = singular[of_isa[ids["isa_id"][has_pairs]]]
    pairs = [matrix(every[:0], every[:0], (size, size))] * 3
    if "isa" in files:
        pairs = _stated_pairs(read_table(locate(manifest.derived["isa"])), canonical[of_isa], size)
    graph, of_graph = build_graph(pairs[0], pairs[1], pairs[2], heads)

    own, vectors = np.flatnonzero(ids["vector_id"] >= 0), files["vector"].rows if "vector" in files else 0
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
        **of_space,
        **{name: values.astype(np.float32) for name, values in of_graph.items()},
    )
    pa.default_memory_pool().release_unused()
    forms = Forms.of(keys.take(to_arrow(voters)), voters, size)
    return Index(table.select(COLUMNS), texts, keys, words, spelling, heads, inner, parts, graph, forms)


def _word_files(manifest: Manifest, space: str, embedding: str) -> dict[str, File]:
    files = {
        "space": manifest.space(space).files["words"],
        "vector": manifest.embeddings[embedding].files["vectors"] if embedding in manifest.embeddings else None,
        "isa": manifest.derived.get("isa_words"),
    }
    return {name: file for name, file in files.items() if file}


def _joined_words(session: Session, paths: dict[str, Location]) -> tuple[pa.Table, dict[str, Array]]:
    """The words of all sources, and their totals in the space. A word of the space counts only if it has features."""
    vocabularies = dict.fromkeys(SOURCES, NO_WORDS.add_column(0, "word_id", pa.nulls(0, pa.int32())))
    vocabularies |= {name: read_table(path, ["word_id", *COLUMNS]) for name, path in paths.items()}
    totals = dict.fromkeys(("features", *TOTALS), np.zeros(0))
    if "space" in paths:
        totals = {name: to_numpy(read_table(paths["space"], [name])[name]) for name in totals}
        vocabularies["space"] = vocabularies["space"].filter(to_arrow(totals["features"] > 0))
    table = _joined(session, vocabularies)
    return table, _centred(totals, to_numpy(table["space_id"]))


def _joined(session: Session, vocabularies: dict[str, pa.Table]) -> pa.Table:
    """From each source's word_id, word, pos and key: word, pos, key and an id in each source, or -1. It is sorted."""
    tables = {f"{name}_words": vocabularies[name] for name in SOURCES}
    stored = session.query(scripts("hybrid")["stored_words"].body, **tables)
    # Nearly every key has one spelling, which needs no lookup.
    shared = "SELECT key FROM stored_words GROUP BY key HAVING count(*) > 1"
    contested = session.query(f"SELECT word AS term FROM stored_words WHERE key IN ({shared})", stored_words=stored)
    lookups = {
        f"{name}_lookup": session.query(
            compose("FROM lookup", asked="", vocabulary=""), asked=contested, vocabulary=words
        )
        for name, words in vocabularies.items()
    }
    joined = session.query(scripts("hybrid")["joined_words"].body, stored_words=stored, contested=contested, **lookups)
    texts = {name: joined[name].cast(pa.large_string()) for name in ("word", "key")}
    return to_table(**dict(zip(joined.column_names, joined.columns, strict=True)) | texts).combine_chunks()


def _stated_pairs(pairs: pa.Table, canonical: Array, size: int) -> list[Matrix]:
    """Their counts, weights and definitions. `canonical` has the word for each id of the is-a tables."""
    narrow, broad = (canonical[to_numpy(pairs[f"{role}_id"])] for role in ("hyponym", "hypernym"))
    columns = {name: to_numpy(pairs[name]) for name in ("count", "weight", "definitions")}

    def cells(values: Array) -> Matrix:
        kept = (narrow != broad) & (values > 1e-30)
        return matrix(narrow[kept], broad[kept], (size, size), np.minimum(values[kept], 1e30))

    return [cells(values) for values in columns.values()]


def _centred(totals: dict[str, Array], space_id: Array) -> dict[str, Array]:
    centred, known, has_features = {}, space_id >= 0, totals["features"] > 0
    for name in TOTALS:
        values = np.log(np.where(has_features, totals[name], 1)) if name == "frequency" else totals[name]
        centred[name] = np.zeros(len(space_id), np.float32)
        if known.any():
            centred[name][known] = values[space_id[known]] - np.median(values[has_features])
    return centred
