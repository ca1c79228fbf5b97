"""What is weighed for a pair of a term and a candidate. docs/discovery.md describes each feature."""

import numpy as np

from dsmstore.discovery.hybrid.similarity import unit
from dsmstore.discovery.hybrid.sparse import (
    at,
    normalize_rows,
    row_ids,
    row_products,
    top_k,
    used_columns,
    with_values,
)
from dsmstore.discovery.hybrid.votes import Votes
from dsmstore.embeddings.search import dot_products
from dsmstore.formats.arrays import Array

Features = dict[str, Array]

SMALL_VOTE = 0.02
COMPARED_ANSWERS = 3


def cheap_features(votes: Votes, rows: Array, others: Array) -> Features:
    """For each pair of a term's row and a word. None of them depends on which other pairs are asked for."""
    kinds = _votes, _spelling, _generality, _vectors
    return {name: values for kind in kinds for name, values in kind(votes, rows, others).items()}


def inclusion_features(votes: Votes, rows: Array, others: Array) -> Features:
    """Those that compare two words' contexts, and so cost far more than the rest."""
    index, others, leading = votes.index, votes.index.words.singular[others], votes.first_pass_top
    # Where a term has no vector, contexts also say how alike a candidate and the leading answers are.
    compared = (index.words.space_id[leading.indices] >= 0) & ~index.has_vector(votes.terms)[row_ids(leading)]
    leading = normalize_rows(top_k(with_values(leading, leading.data * compared), COMPARED_ANSWERS))[rows]
    pairs = row_ids(leading)
    cosine, invcl = np.sqrt(votes.similarity.measures(votes.terms[rows], others, ["cosine", "invcl"]))
    (lin,) = np.sqrt(votes.similarity.measures(leading.indices, others[pairs], ["lin"]))
    weights = leading.data * (leading.indices != others[pairs])
    alike, total = (np.bincount(pairs, each, len(rows)) for each in (weights * lin, weights))
    return {"cosine": cosine, "invcl": invcl, "top_lin": alike / np.maximum(total, 1e-9)}


def _votes(votes: Votes, rows: Array, others: Array) -> Features:
    graph, words = votes.index.graph, votes.index.words
    u, v = votes.canonical[rows], words.canonical[others]
    distinct, places = np.unique(v, return_inverse=True)
    stated, voters = votes.by_kind["stated"], votes.voters.sign()
    own_kinds = normalize_rows(with_values(stated, stated.data * (1 / (words.hyponyms[stated.indices] + 3))))
    kinds = {name: cells for name, cells in votes.by_kind.items() if name != "stated_head"}
    kinds["wide_neighbours"] = normalize_rows(voters, 5) @ graph.up
    used, columns = used_columns(voters)
    return {name: np.log1p(at(cells, rows, v) / SMALL_VOTE) for name, cells in kinds.items()} | {
        "count": np.log1p(at(graph.counts, u, v)),
        "reversed": np.log1p(at(graph.counts, v, u)),
        "voters": np.log1p(at(used @ graph.lifted[columns].sign(), rows, v)),
        "kin_reversed": np.sqrt(row_products(votes.top, rows, graph.below[distinct] @ graph.step, places)),
        "sibling": np.sqrt(row_products(own_kinds, rows, graph.stated, v)),
        "support": np.log(votes.total.sum(axis=1) + 0.1)[rows],
        "constant": np.ones(len(rows)),
    }


def _spelling(votes: Votes, rows: Array, others: Array) -> Features:
    index = votes.index
    u, v = votes.canonical[rows], index.words.canonical[others]
    (distinct, places), is_head = np.unique(v, return_inverse=True), at(votes.heads, rows, v)
    inner, heads = index.inner[distinct], index.heads[distinct]
    return {
        "is_head": is_head,
        "is_modifier": at(index.inner, u, v).clip(0, 1) * (1 - is_head),
        "is_narrower": at(heads, places, u),
        "is_phrase": index.words.is_phrase[v],
        "modifier_frequency": (normalize_rows(inner - inner.multiply(heads)) @ index.words.frequency)[places] / 3,
    }


def _generality(votes: Votes, rows: Array, others: Array) -> Features:
    words, terms = votes.index.words, votes.terms[rows]
    v, others = words.canonical[others], words.singular[others]

    def relative(name: str, ids: Array) -> Array:
        """Logarithms that are 0 for the highest count, so that a small store's words look like a large one's."""
        return np.asarray(np.log1p(getattr(words, name)[ids]) - np.log1p(votes.index.greatest[name]))

    return {
        "frequency": words.frequency[others],
        "entropy": words.entropy[others],
        "feature_entropy": words.feature_entropy[others],
        "generality": relative("hyponyms_by_head", v),
        "headed": relative("headed", v),
        "hypernyms": np.log1p(words.hypernyms[v]),
        "term_generality": relative("hyponyms_by_head", votes.canonical[rows]),
        "term_frequency": words.frequency[terms],
        "term_entropy": words.entropy[terms],
        "commoner": np.tanh(words.frequency[others] - words.frequency[terms]),
        "entropy_gap": np.tanh(words.entropy[others] - words.entropy[terms]),
    }


def _vectors(votes: Votes, rows: Array, others: Array) -> Features:
    words, graph, similarity = votes.index.words, votes.index.graph, votes.similarity
    each, places = np.unique(words.singular[others], return_inverse=True)
    top, columns = used_columns(votes.top)
    own, kinds = (
        similarity.vectors(each),
        similarity.centroids(graph.members[np.append(words.canonical[each], columns)]),
    )

    def cosines(of_terms: Array, of_candidates: Array) -> Array:
        return dot_products(of_terms, rows, of_candidates, places, np.float32)

    embedding = cosines(votes.vectors, own)
    return {
        "embedding": embedding,
        "head_embedding": embedding * at(votes.heads, rows, words.canonical[others]),
        "like_top": cosines(votes.top_centroids, own),
        "like_compounds": cosines(votes.vectors, similarity.centroids(graph.compounds[words.canonical[each]])),
        "like_top_hyponyms": cosines(unit(top @ kinds[len(each) :]), kinds),
        "has_vector": words.vector_id[each][places] >= 0,
    }
