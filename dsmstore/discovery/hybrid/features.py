"""What is weighed for a pair of a term and a candidate. docs/reference/discovery.md describes each kind of feature."""

from collections.abc import Callable

import numpy as np
import pyarrow.compute as pc

from dsmstore.discovery.hybrid.index import Index
from dsmstore.discovery.hybrid.similarity import unit
from dsmstore.discovery.hybrid.sparse import (
    Matrix,
    at,
    normalize_rows,
    row_ids,
    row_maxima,
    row_products,
    row_sizes,
    top_k,
    used_columns,
    with_values,
)
from dsmstore.discovery.hybrid.votes import Votes
from dsmstore.formats.arrays import Array, to_arrow, to_numpy
from dsmstore.models.embeddings.search import dot_products

Features = dict[str, Array]

SMALL_VOTE = 0.02
COMPARED_ANSWERS, COMPARED_HYPONYMS = 3, 30
KINDS_OF_VOTES = (
    dict.fromkeys(("stated", "stated_head"), "statements")
    | dict.fromkeys(("mentioned", "genus"), "definition")
    | dict.fromkeys(("head", "tail", "form"), "spelling")
    | dict.fromkeys(("neighbours", "encoded_neighbours", "neighbours_of_best", "near"), "neighbours")
)
SHAPES = {"is_hyphenated": r"^[^ ]*-[^ ]*$", "has_digit": r"\pN", "is_long_phrase": " .* "}


def cheap_features(votes: Votes, rows: Array, others: Array) -> Features:
    """For each pair of a term's row and a word. None of them depends on which other pairs are asked for."""
    return {name: values for kind in features_by_kind(votes, rows, others).values() for name, values in kind.items()}


def features_by_kind(votes: Votes, rows: Array, others: Array) -> dict[str, Features]:
    """The cheap features, by the kind of evidence that they speak for."""
    kinds = {
        "generality": _generality(votes, rows, others),
        "statements": _statements(votes, rows, others),
        "definition": {},
        "spelling": _spelling(votes, rows, others),
        "neighbours": _neighbours(votes, rows, others),
        "chains": _chains(votes, rows, others),
        "vectors": _trained(votes, rows, others),
        "encoder": _encoded(votes, rows, others),
        "term": {name: values[rows] for name, values in _of_terms(votes).items()},
    }
    for name, values in _votes(votes, rows, others).items():
        kinds[KINDS_OF_VOTES.get(name, "chains")][name] = values
    for kind in ("vectors", "encoder"):
        kinds["term"] |= {name: kinds[kind].pop(name) for name in list(kinds[kind]) if "term_" in name}
    return kinds


def inclusion_features(votes: Votes, rows: Array, others: Array) -> Features:
    """Those that compare two words' contexts, and so cost far more than the rest."""
    index, others, leading = votes.index, votes.index.words.singular[others], votes.first_pass_top
    # Where a term has no vector, contexts also say how alike a candidate and the leading answers are.
    compared = (index.words.space_id[leading.indices] >= 0) & ~index.has_vector(votes.terms)[row_ids(leading)]
    leading = normalize_rows(top_k(with_values(leading, leading.data * compared), COMPARED_ANSWERS))[rows]
    pairs, names = row_ids(leading), ["cosine", "invcl", "weedsprec", "clarkede"]
    measures = np.sqrt(votes.similarity.measures(votes.terms[rows], others, names))
    # Lin is symmetric, and a pair costs as much as its first word has features.
    both = np.stack([leading.indices, others[pairs]])
    both = np.where(np.less(*index.words.frequency[both]), both, both[::-1])
    (lin,) = np.sqrt(votes.similarity.measures(both[0], both[1], ["lin"]))
    weights = leading.data * (leading.indices != others[pairs])
    alike, total = (np.bincount(pairs, each, len(rows)) for each in (weights * lin, weights))
    features = dict(zip(names, measures, strict=True))
    return features | {"top_lin": alike / np.maximum(total, 1e-9), "compared": np.ones(len(rows))}


def _votes(votes: Votes, rows: Array, others: Array) -> Features:
    kinds, v = votes.by_kind | {"total": votes.total}, votes.index.words.canonical[others]
    shares = {name: at(cells, rows, v) for name, cells in kinds.items()}
    features = {name: np.log1p(values / SMALL_VOTE) for name, values in shares.items()}
    for name in ("total", "neighbours", "above"):
        features[f"{name}_of_best"] = np.sqrt(shares[name] / (row_maxima(kinds[name])[rows] + 1e-6))
    return features


def _neighbours(votes: Votes, rows: Array, others: Array) -> Features:
    graph, v = votes.index.graph, votes.index.words.canonical[others]
    features = {
        "wide_neighbours": np.log1p(at(normalize_rows(votes.voters.sign(), 5) @ graph.up, rows, v) / SMALL_VOTE),
        # The neighbours of a hot dog are not what a dog is.
        "neighbours_agree": np.sqrt(row_products(votes.neighbours_top, rows, graph.up, v)),
    }
    for name, voters in votes.voters_by_source.items():
        used, columns = used_columns(voters.sign())
        features[name] = np.log1p(at(used @ graph.lifted[columns].sign(), rows, v))
    return features


def _statements(votes: Votes, rows: Array, others: Array) -> Features:
    graph, u, v = votes.index.graph, votes.canonical[rows], votes.index.words.canonical[others]
    return {
        "count": np.log1p(at(graph.counts, u, v)),
        "strength": at(graph.strengths, u, v),
        "reversed": np.log1p(at(graph.counts, v, u)),
        "definitions": np.log1p(at(graph.definitions, u, v)),
        "reversed_definitions": np.log1p(at(graph.definitions, v, u)),
    }


def _chains(votes: Votes, rows: Array, others: Array) -> Features:
    """How the two stand to each other by way of other words."""
    graph, words = votes.index.graph, votes.index.words
    u, v = votes.canonical[rows], words.canonical[others]
    (distinct, places), stated = np.unique(v, return_inverse=True), votes.by_kind["stated"]
    own_kinds = normalize_rows(with_values(stated, stated.data * (1 / (words.hyponyms[stated.indices] + 3))))
    own_members = normalize_rows(top_k(graph.below[votes.canonical], COMPARED_HYPONYMS))
    return {
        "kin_reversed": np.sqrt(row_products(votes.top, rows, graph.below[distinct] @ graph.step, places)),
        "leads_to_top": np.sqrt(row_products(votes.top, rows, graph.up, v)),
        "sibling": np.sqrt(row_products(own_kinds, rows, graph.stated, v)),
        "shared_hyponyms": np.sqrt(row_products(own_members, rows, graph.below, v)),
        "above_hyponyms": np.sqrt(at(own_members @ graph.stated, rows, v)),
        "below_term": np.sqrt(at(graph.stated, v, u) + at(own_members @ graph.below, rows, v)),
    }


def _spelling(votes: Votes, rows: Array, others: Array) -> Features:
    index = votes.index
    u, v = votes.canonical[rows], index.words.canonical[others]
    (distinct, places), is_head = np.unique(v, return_inverse=True), at(votes.heads, rows, v)
    inner, heads = index.inner[distinct], index.heads[distinct]
    stored_heads = with_values(heads, heads.data * (heads.indices < index.stored))  # the rest vary with the batch
    return {
        "is_head": is_head,
        "is_modifier": at(index.inner, u, v).clip(0, 1) * (1 - is_head),
        "is_narrower": at(heads, places, u),
        "same_head": row_products(votes.heads, rows, stored_heads, places).clip(0, 1),
        "head_votes": np.log1p(row_products(heads, places, votes.total, rows) / SMALL_VOTE),
        "modifier_frequency": (normalize_rows(inner - inner.multiply(heads)) @ index.words.frequency)[places] / 3,
    }


def _generality(votes: Votes, rows: Array, others: Array) -> Features:
    """What the candidate is like by itself, and beside the term."""
    distinct, places = np.unique(others, return_inverse=True)
    words, own = votes.index.words, votes.index.words.singular[votes.terms]
    of_terms = {"frequency": words.frequency[own], "entropy": words.entropy[own]}
    of_terms["hyponyms"] = np.log1p(words.hyponyms[votes.canonical])
    other = {name: values[places] for name, values in _of_words(votes.index, distinct).items()}
    gaps = {f"{name}_gap": np.tanh(other[name] - values[rows]) for name, values in of_terms.items()}
    return other | gaps


def _of_words(index: Index, ids: Array) -> Features:
    words, graph = index.words, index.graph
    canonical, singular = words.canonical[ids], words.singular[ids]
    keys = index.keys.take(to_arrow(canonical))

    def relative(name: str) -> Array:
        """Logarithms that are 0 for the highest count, so that a small store's words look like a large one's."""
        return np.asarray(np.log1p(getattr(words, name)[canonical]) - np.log1p(index.greatest[name]))

    return {name: to_numpy(pc.match_substring_regex(keys, shape)) for name, shape in SHAPES.items()} | {
        "is_phrase": words.is_phrase[canonical],
        "letters": np.log(to_numpy(pc.utf8_length(keys)).clip(1, 30)),
        "has_features": words.space_id[singular] >= 0,
        "has_vector": words.vector_id[singular] >= 0,
        "frequency": words.frequency[singular],
        "entropy": words.entropy[singular],
        "feature_entropy": words.feature_entropy[singular],
        "generality": relative("hyponyms_by_head"),
        "headed": relative("headed"),
        "modified": np.log1p(words.modified[canonical]),
        "hyponyms": np.log1p(words.hyponyms[canonical]),
        "distinct_hyponyms": np.log1p(graph.below.indptr[canonical + 1] - graph.below.indptr[canonical]),
        "defined_hyponyms": np.log1p(words.defined_hyponyms[canonical]),
        "settled_hyponyms": np.log1p(words.settled_hyponyms[canonical]),
        "general_hyponyms": np.log1p(words.general_hyponyms[canonical]),
        "hypernyms": np.log1p(words.hypernyms[canonical]),
    }


def _of_terms(votes: Votes) -> Features:
    """How much is known of the term, and what kind of store this is."""
    index, ones = votes.index, np.ones(len(votes.terms))
    by_heads = normalize_rows(votes.heads @ index.graph.up).sqrt()
    return {f"term_{name}": values for name, values in _of_words(index, votes.terms).items()} | {
        "neighbours_like_head": by_heads.multiply(votes.neighbours_top.sqrt()).sum(axis=1),
        "statements_like_head": (by_heads + votes.heads).multiply(votes.by_kind["stated"].sqrt()).sum(axis=1),
        "support": np.log(votes.total.sum(axis=1) + 0.1),
        "best_total": np.log(row_maxima(votes.total) + SMALL_VOTE),
        "best_neighbours": np.log(row_maxima(votes.by_kind["neighbours"]) + SMALL_VOTE / 4),
        "nearest": row_maxima(votes.neighbours),
        "voting_neighbours": row_sizes(votes.voters_by_source["voters"]) / (row_sizes(votes.neighbours) + 1),
        "has_definition": row_sizes(votes.by_kind["mentioned"]) > 0,
        "is_defined": row_sizes(index.graph.definitions[votes.canonical]) > 0,
        "reaches_patterns": index.reach_patterns(votes.terms),
        "reaches_vectors": index.has_vector(votes.terms),
        "store_patterns": np.log1p(index.voters) * ones,
        "store_has_definitions": (index.graph.definitions.nnz > 0) * ones,
        "constant": ones,
    }


def _trained(votes: Votes, rows: Array, others: Array) -> Features:
    similarity = votes.similarity
    features = _vectors(votes, rows, others, votes.vectors, similarity.vectors, similarity.centroids)
    is_head = at(votes.heads, rows, votes.index.words.canonical[others])
    return features | {"head_embedding": features["embedding"] * is_head}


def _encoded(votes: Votes, rows: Array, others: Array) -> Features:
    if (encoded := votes.similarity.encoded) is None:
        return {}
    terms, vectors = votes.encoded_vectors, lambda words: encoded.vectors(votes.index, words)
    features = _vectors(votes, rows, others, terms, vectors, encoded.centroids)
    features |= {
        "term_is_known": np.abs(terms).sum(axis=1)[rows] > 0,
        "term_nearest": row_maxima(votes.encoded_neighbours)[rows],
    }
    return {f"encoded_{name}": values for name, values in features.items()}


def _vectors(
    votes: Votes,
    rows: Array,
    others: Array,
    terms: Array,
    vectors: Callable[[Array], Array],
    centroids: Callable[[Matrix], Array],
) -> Features:
    """Cosines in one embedding, of which `terms` has the terms' vectors."""
    index, words, graph = votes.index, votes.index.words, votes.index.graph
    each, places = np.unique(words.singular[others], return_inverse=True)
    top, columns = used_columns(votes.top)
    own, kinds = vectors(each), centroids(graph.members[np.append(words.canonical[each], columns)])
    (general,) = centroids(index.general_words)

    def cosines(of_terms: Array, of_candidates: Array) -> Array:
        return dot_products(of_terms, rows, of_candidates, places)

    return {
        "embedding": cosines(terms, own),
        "like_top": cosines(centroids(votes.top), own),
        "like_hyponyms": cosines(terms, kinds),
        "like_compounds": cosines(terms, centroids(graph.compounds[words.canonical[each]])),
        "like_top_hyponyms": cosines(unit(top @ kinds[len(each) :]), kinds),
        "term_like_heads": np.einsum("ij,ij->i", terms, centroids(votes.heads))[rows],
        "like_own_hyponyms": np.einsum("ij,ij->i", own, kinds[: len(each)])[places],
        "like_general": np.einsum("ij,j->i", own, general)[places],
        "term_like_general": np.einsum("ij,j->i", terms, general)[rows],
    }
