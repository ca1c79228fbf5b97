"""Make hybrid's index from a store's tables."""

from collections.abc import Callable, Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.discovery.hybrid.graph import ONE_STATEMENT, Graph, build_graph
from dsmstore.discovery.hybrid.index import Index, Words
from dsmstore.discovery.hybrid.spelling import Spelling
from dsmstore.discovery.reader import language_of
from dsmstore.engines.duck import Session
from dsmstore.engines.scripts import compose, scripts
from dsmstore.formats.arrays import Array, in_one_piece, places_in, to_arrow, to_numpy, to_table, to_texts
from dsmstore.formats.files.s3 import Location
from dsmstore.language.definition import FUNCTION_WORDS
from dsmstore.language.plurals import fold_plurals
from dsmstore.models.lookup import COLUMNS, NO_WORDS, NOUN, SUFFIXES
from dsmstore.models.sparse import Matrix, matrix, normalize_rows, row_ids, with_columns, with_values
from dsmstore.storage.manifest import File, Manifest
from dsmstore.storage.tables import read_table

Locate = Callable[[File], Location]

SOURCES = ("space", "vector", "isa")
BYTES_PER_WORD, BYTES_PER_PAIR = 400, 500  # of memory, at the peak


def bytes_to_build(manifest: Manifest, space: str, embedding: str) -> int:
    words = sum(file.rows for file in _word_files(manifest, space, embedding).values())
    return BYTES_PER_WORD * words + BYTES_PER_PAIR * (manifest.derived["isa"].rows if "isa" in manifest.derived else 0)


def build_index(
    session: Session, manifest: Manifest, locate: Locate, space: str, embedding: str, sources: Collection[str] = SOURCES
) -> Index:
    """Training leaves out some `sources`, so that the model also meets stores that lack them."""
    paths = {name: locate(file) for name, file in _word_files(manifest, space, embedding).items() if name in sources}
    table, language = _joined_words(session, paths), language_of(manifest)
    keys, ids = in_one_piece(table["key"]), {f"{name}_id": to_numpy(table[f"{name}_id"]) for name in SOURCES}
    tags = places_in(in_one_piece(table["pos"]), to_texts(SUFFIXES))
    pos = np.maximum(tags, NOUN).astype(np.int8)
    # Of the words that have the same key, a noun in lower case comes first, and stands for the others.
    order = to_table(key=keys, is_no_noun=pos != NOUN, has_capitals=~to_numpy(table["is_lower"]))
    by_key = to_numpy(pc.sort_indices(order, [(name, "ascending") for name in order.column_names])).astype(np.int32)
    spelling = Spelling(keys.take(to_arrow(by_key)), by_key, language)

    # Words from text are in the singular already, as are words with a suffix. Other tables may hold plurals.
    is_from_text = any("language_name" in source.options for source in manifest.sources)
    is_singular = (tags >= 0) | (is_from_text & (np.maximum(ids["space_id"], ids["isa_id"]) >= 0))
    canonical = np.where(pos == NOUN, spelling.find(keys), np.arange(len(keys))).astype(np.int32)
    if not is_singular.all():
        nouns = np.unique(canonical[pos == NOUN])
        singular = np.arange(len(keys), dtype=np.int32)
        singular[nouns] = np.where(is_singular[nouns], nouns, nouns[fold_plurals(keys.take(to_arrow(nouns)), language)])
        canonical = singular[canonical]

    heads = spelling.heads(keys)
    heads = with_columns(heads, canonical[heads.indices], len(keys))
    heads = with_values(heads, heads.indices != canonical[row_ids(heads)])
    pairs = read_table(locate(manifest.derived["isa"])) if "isa" in paths else None
    counts, confidences, definitions = _stated_pairs(pairs, ids["isa_id"], canonical, by_key)
    graph = build_graph(heads, spelling.inner_words(keys), counts, confidences, definitions)
    words = Words(
        **ids,
        pos=pos,
        canonical=canonical,
        ending=spelling.endings(keys),
        is_function_word=language.listed(keys, *FUNCTION_WORDS),
        **_space_totals(paths.get("space"), ids["space_id"]),
        **_graph_totals(graph),
        defined_hyponyms=definitions.sign().sum(axis=0),
    )
    return Index(table.select(COLUMNS), keys, words, graph, spelling)


def _word_files(manifest: Manifest, space: str, embedding: str) -> dict[str, File]:
    files = {
        "space": manifest.space(space).files["words"],
        "vector": manifest.embeddings[embedding].files["vectors"] if embedding in manifest.embeddings else None,
        "isa": manifest.derived.get("isa_words"),
    }
    return {name: file for name, file in files.items() if file}


def _joined_words(session: Session, paths: dict[str, Location]) -> pa.Table:
    """The words of all sources, sorted: word, pos, key, is_lower, and its id in each source or -1."""
    sources = dict.fromkeys(SOURCES, NO_WORDS.add_column(0, "word_id", pa.nulls(0, pa.int32())))
    sources |= {name: read_table(path, ["word_id", *COLUMNS]) for name, path in paths.items()}
    if "space" in paths:
        has_contexts = to_numpy(read_table(paths["space"], ["features"])["features"]) > 0
        sources["space"] = sources["space"].filter(to_arrow(has_contexts))
    stored = session.query(
        scripts("hybrid")["stored_words"].body, **{f"{name}_words": sources[name] for name in SOURCES}
    )
    # Only a key that has several spellings needs the rule of lookup, to tell which of them are one word.
    shared = "SELECT key FROM stored_words GROUP BY key HAVING count(*) > 1"
    contested = session.query(f"SELECT word AS term FROM stored_words WHERE key IN ({shared})", stored_words=stored)
    lookup = compose("FROM lookup", asked="", vocabulary="")
    found = {f"{name}_lookup": session.query(lookup, asked=contested, vocabulary=sources[name]) for name in SOURCES}
    joined = session.query(scripts("hybrid")["joined_words"].body, stored_words=stored, contested=contested, **found)
    texts = {name: joined[name].cast(pa.large_string()) for name in ("word", "key")}
    return to_table(**dict(zip(joined.column_names, joined.columns, strict=True)) | texts).combine_chunks()


def _stated_pairs(pairs: pa.Table | None, isa_ids: Array, canonical: Array, by_key: Array) -> list[Matrix]:
    """Return each is-a pair's count, summed confidence and count of definitions, as hyponym by hypernym matrices."""
    shape, stated = (len(canonical), len(canonical)), by_key[isa_ids[by_key] >= 0]
    if pairs is None:
        return [matrix(stated, stated, shape)] * 3
    words = canonical[stated[np.unique(isa_ids[stated], return_index=True)[1]]]  # for each id of the is-a tables
    hyponyms, hypernyms = (words[to_numpy(pairs[f"{role}_id"])] for role in ("hyponym", "hypernym"))

    def cells(values: Array) -> Matrix:
        kept = (hyponyms != hypernyms) & (values > 1e-30)  # single precision cannot hold every weight
        return matrix(hyponyms[kept], hypernyms[kept], shape, np.minimum(values[kept], 1e30))

    return [cells(to_numpy(pairs[name])) for name in ("count", "weight", "definitions")]


def _space_totals(path: Location | None, space_ids: Array) -> dict[str, Array]:
    totals, known = (
        {name: np.full(len(space_ids), np.nan, np.float32) for name in ("frequency", "entropy")},
        space_ids >= 0,
    )
    if path is not None and known.any():
        frequency, entropy = (to_numpy(column)[space_ids[known]] for column in read_table(path, list(totals)).columns)
        for name, values in zip(totals, (np.log(frequency), entropy), strict=True):
            totals[name][known] = values - np.median(values)
    return totals


def _graph_totals(graph: Graph) -> dict[str, Array]:
    hyponyms, stated = graph.strengths.sum(axis=0), normalize_rows(graph.strengths, ONE_STATEMENT)
    by_head = hyponyms + hyponyms @ graph.heads
    return {
        "hyponyms": hyponyms,
        "hyponyms_by_head": by_head,
        "generality": np.log1p(by_head) - np.log1p(by_head.max(initial=0)),
        "sole_hyponyms": stated.power(2).sum(axis=0),
        "general_hyponyms": np.log1p(hyponyms) @ stated,
        "compounds": graph.heads.sum(axis=0),
        "hypernyms": graph.strengths.sum(axis=1),
    }
