"""What is weighed for a pair of a term and a candidate. docs/discovery.md describes each signal."""

import numpy as np

from dsmstore.discovery.hybrid.likeness import dots, unit
from dsmstore.discovery.hybrid.matrices import at, best, row_products, rows_of, scaled, shares, used_columns, weighted
from dsmstore.discovery.hybrid.votes import Block
from dsmstore.formats.arrays import Array

Signals = dict[str, Array]

SMALL_VOTE = 0.02
COMPARED_LEADERS = 3


def signals(block: Block, rows: Array, others: Array) -> Signals:
    """For each pair of a term's row and a word. None of them depends on which other pairs are asked for."""
    kinds = _votes, _spelling, _generality, _vectors
    return {name: values for kind in kinds for name, values in kind(block, rows, others).items()}


def inclusion(block: Block, rows: Array, others: Array) -> Signals:
    """The signals that compare two words' features, and so cost far more than the rest."""
    knowledge, others = block.knowledge, block.knowledge.words.singular[others]
    # Where a term has no vector, features also say how alike a candidate and the leading answers are.
    leaders = best(weighted(block.leaders, knowledge.contexts.covers), COMPARED_LEADERS)
    leaders = scaled(shares(leaders), ~knowledge.vectors.covers[block.terms])[rows]
    pairs = rows_of(leaders)
    narrow, broad = np.append(block.terms[rows], leaders.indices), np.append(others, others[pairs])
    measures = {name: np.sqrt(values) for name, values in knowledge.contexts.measures(narrow, broad).items()}
    say = leaders.data * (leaders.indices != others[pairs])
    alike, total = (np.bincount(pairs, each, len(rows)) for each in (say * measures["lin"][len(rows) :], say))
    own = {name: measures[name][: len(rows)] for name in ("cosine", "invcl")}
    return own | {"leaders_lin": alike / np.maximum(total, 1e-9)}


def _votes(block: Block, rows: Array, others: Array) -> Signals:
    graph = block.knowledge.graph
    u, v = block.plain[rows], graph.plain[others]
    distinct, places = np.unique(v, return_inverse=True)
    own_kinds = shares(weighted(graph.stated[block.plain], 1 / (graph.hyponyms + 3)))
    votes = {name: cells for name, cells in block.votes.items() if name != "stated_head"}
    votes["wide_neighbours"] = shares(block.voters.sign(), 5) @ graph.up
    return {name: np.log1p(at(cells, rows, v) / SMALL_VOTE) for name, cells in votes.items()} | {
        "count": np.log1p(at(graph.counts, u, v)),
        "reversed": np.log1p(at(graph.counts, v, u)),
        "voters": np.log1p(at(block.voters.sign() @ graph.lifted.sign(), rows, v)),
        "kin_reversed": np.sqrt(row_products(block.top, rows, graph.below[distinct] @ graph.step, places)),
        "sibling": np.sqrt(row_products(own_kinds, rows, graph.stated, v)),
        "support": np.log(block.total.sum(axis=1) + 0.1)[rows],
        "constant": np.ones(len(rows)),
    }


def _spelling(block: Block, rows: Array, others: Array) -> Signals:
    words, contexts = block.knowledge.words, block.knowledge.contexts
    u, v = block.plain[rows], block.knowledge.graph.plain[others]
    (distinct, places), is_head = np.unique(v, return_inverse=True), at(block.heads, rows, v)
    inner, heads = words.inner[distinct], words.heads[distinct]
    return {
        "is_head": is_head,
        "is_modifier": at(words.inner, u, v).clip(0, 1) * (1 - is_head),
        "is_narrower": at(words.heads, v, u),
        "is_phrase": words.is_phrase[v],
        "modifier_frequency": (shares(inner - inner.multiply(heads)) @ contexts.totals["frequency"])[places] / 3,
    }


def _generality(block: Block, rows: Array, others: Array) -> Signals:
    graph, totals = block.knowledge.graph, block.knowledge.contexts.totals
    terms, v, others = block.terms[rows], graph.plain[others], block.knowledge.words.singular[others]
    generality = _relative(graph.hyponyms_by_head)
    return {name: values[others] for name, values in totals.items()} | {
        "generality": generality[v],
        "headed": _relative(graph.heads.sum(axis=0))[v],
        "hypernyms": np.log1p(graph.strengths.sum(axis=1)[v]),
        "term_generality": generality[block.plain[rows]],
        "term_frequency": totals["frequency"][terms],
        "term_entropy": totals["entropy"][terms],
        "commoner": np.tanh(totals["frequency"][others] - totals["frequency"][terms]),
        "entropy_gap": np.tanh(totals["entropy"][others] - totals["entropy"][terms]),
    }


def _vectors(block: Block, rows: Array, others: Array) -> Signals:
    words, graph, vectors = block.knowledge.words, block.knowledge.graph, block.knowledge.vectors
    each, place = np.unique(words.singular[others], return_inverse=True)
    leaders, columns = used_columns(block.top)
    own, kinds = vectors.of(each), vectors.means(graph.members[np.append(graph.plain[each], columns)])
    embedding = dots(block.vectors, rows, own, place)
    return {
        "embedding": embedding,
        "head_embedding": embedding * at(block.heads, rows, graph.plain[others]),
        "like_leaders": dots(vectors.means(block.top), rows, own, place),
        "like_compounds": dots(block.vectors, rows, vectors.means(graph.heads.T.tocsr()[graph.plain[each]]), place),
        "like_leaders_hyponyms": dots(unit(leaders @ kinds[len(each) :]), rows, kinds, place),
        "has_vector": words.vector_id[each][place] >= 0,
    }


def _relative(counts: Array) -> Array:
    """Logarithms that are 0 for the store's highest count, so that a small store's words look like a large one's."""
    return np.asarray(np.log1p(counts) - np.log1p(counts.max(initial=0)))
