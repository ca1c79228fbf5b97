"""The is-a pairs of the text and the heads of terms, as sparse matrices over the store's words."""

from typing import NamedTuple

import numpy as np

from dsmstore.formats.arrays import Array
from dsmstore.models.sparse import Matrix, at, normalize_rows, row_ids, scale_columns, top_k, with_values

ONE_STATEMENT = 0.7  # about the strength of a pair that is stated once
DEFINITION_BONUS = 0.7  # a statement that defines its hyponym counts this much more
MOST_HYPERNYMS, MOST_MEMBERS, MOST_RELATED = 12, 40, 20  # how many cells are kept in a row


class Graph(NamedTuple):
    """Each matrix has a row and a column for each word. What is said of `Apple` or `apples` is kept under `apple`."""

    heads: Matrix  # 1 where the column is a head of the row: `snow leopard` has `leopard`
    inner: Matrix  # 1 where the column is one of the words of the row: `snow` and `leopard`
    counts: Matrix  # how often the text says that the row is a kind of the column
    strengths: Matrix  # the logarithm of their summed confidence, reduced if the text also says the reverse
    parents: Matrix  # the probability that one step up from the row, by a statement or a head, leads to the column
    members: Matrix  # the most typical hyponyms of the row, as shares
    compounds: Matrix  # the phrases that the row heads, as shares by how many hyponyms each has
    overlaps: Matrix  # what else the hyponyms of the row are said to be: `singer` has `songwriter`


def build_graph(heads: Matrix, inner: Matrix, counts: Matrix, confidences: Matrix, definitions: Matrix) -> Graph:
    """Derive all the matrices of a `Graph`. `confidences` has the summed confidence of each pair's statements."""
    weights = confidences + DEFINITION_BONUS * definitions
    reverse = at(weights, weights.indices, row_ids(weights))
    strengths = with_values(weights, np.log1p(weights.data) * weights.data / (weights.data + reverse))
    hyponyms, stated = strengths.sum(axis=0), normalize_rows(strengths, ONE_STATEMENT)
    by_head = scale_columns(normalize_rows(heads), head_trust(hyponyms + hyponyms @ heads))
    step = normalize_rows(strengths + by_head, ONE_STATEMENT)
    return Graph(
        heads,
        inner,
        counts,
        strengths,
        parents=top_k(step + 0.5 * step @ heads, MOST_HYPERNYMS),
        members=normalize_rows(top_k((stated + stated @ heads + 0.2 * heads).T.tocsr(), MOST_MEMBERS), 0.5),
        compounds=top_k(normalize_rows(scale_columns(heads.T.tocsr(), hyponyms + 0.1), 1), MOST_RELATED),
        overlaps=top_k(normalize_rows(strengths.T.tocsr(), 1) @ top_k(stated, MOST_HYPERNYMS), MOST_RELATED),
    )


def head_trust(hyponyms: Array) -> Array:
    """How far a word is believed as a head, from 0 to 1, given the strength of its stated hyponyms.

    Nothing is said to be a kind of `Ellington`, so `Duke Ellington` is probably no kind of it either.
    """
    return np.asarray((hyponyms + 0.3) / (hyponyms + 3))
