"""The is-a pairs and the heads of terms, as one graph of steps from a word to its hypernyms."""

from typing import NamedTuple

import numpy as np

from dsmstore.discovery.hybrid.sparse import Matrix, normalize_rows, row_ids, scale_columns, with_values
from dsmstore.formats.arrays import Array

SMOOTHING = 0.7  # about the strength of a pair that is stated once
DEFINITION = 0.7  # what a statement gains by being a definition


class Graph(NamedTuple):
    """Each matrix is words by words. Those of patterns hold only canonical words."""

    # Hyponyms by hypernyms:
    heads: Matrix  # 1 where the column is a head of the row
    counts: Matrix  # how often patterns state the pair
    definitions: Matrix  # how many of those statements define the hyponym
    strengths: Matrix  # the log of their summed confidence, times its share of the statements either way round
    stated: Matrix  # the strengths, as shares of the hyponym's
    lifted: Matrix  # those, and the same for the heads of the stated hypernyms
    step: Matrix  # the chance of one step up, by a pattern or a head
    up: Matrix  # a step, and half a further one to a head
    # Hypernyms by hyponyms:
    below: Matrix  # the strengths, as shares of the hypernym's
    members: Matrix  # how far each word stands for the hypernym's kind
    compounds: Matrix  # 1 where the row is a head of the column
    narrower: Matrix  # the compounds, as shares by how many hyponyms each has


def build_graph(counts: Matrix, weights: Matrix, definitions: Matrix, heads: Matrix) -> tuple[Graph, dict[str, Array]]:
    """The graph, and its totals for each word. `weights` has the summed confidence of each pair's statements."""
    weights = weights + DEFINITION * definitions
    against = weights.T.tocsr()[row_ids(weights), weights.indices] if weights.nnz else 0
    strengths = with_values(weights, np.log1p(weights.data) * weights.data / (weights.data + against))
    hyponyms = strengths.sum(axis=0)
    hyponyms_by_head = hyponyms + hyponyms @ heads
    stated, compounds = normalize_rows(strengths, SMOOTHING), heads.T.tocsr()
    lifted = stated + stated @ heads
    step = normalize_rows(strengths + scale_columns(normalize_rows(heads), trust(hyponyms_by_head)), SMOOTHING)
    graph = Graph(
        heads=heads,
        counts=counts,
        definitions=definitions,
        strengths=strengths,
        stated=stated,
        lifted=lifted,
        step=step,
        up=step + 0.5 * step @ heads,
        below=normalize_rows(strengths.T.tocsr(), 1),
        members=(lifted + 0.2 * heads).T.tocsr(),
        compounds=compounds,
        narrower=normalize_rows(scale_columns(compounds, hyponyms + 0.1), 1),
    )
    return graph, {
        "hyponyms": hyponyms,
        "hyponyms_by_head": hyponyms_by_head,
        "defined_hyponyms": definitions.sign().sum(axis=0),
        "settled_hyponyms": stated.power(2).sum(axis=0),
        "general_hyponyms": np.log1p(hyponyms) @ stated,
        "headed": heads.sum(axis=0),
        "hypernyms": strengths.sum(axis=1),
    }


def trust(hyponyms_by_head: Array) -> Array:
    """A head such as the `Ellington` of `Duke Ellington` is nobody's hypernym."""
    return np.asarray((hyponyms_by_head + 0.3) / (hyponyms_by_head + 3))
