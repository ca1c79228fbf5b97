"""What the known edges of like terms say of a pair, where the text and the labels may say nothing."""

import numpy as np

from dsmstore.discovery.hybrid.sparse import Matrix, at, row_ids, with_values
from dsmstore.formats.arrays import Array
from dsmstore.taxonomy.signals import Comparison
from dsmstore.taxonomy.similarity import row_products
from dsmstore.taxonomy.sparse import ranks

SMOOTHING = 2  # as many like terms that lie elsewhere
# As many more, where a few terms often agree by chance: those with one head, and neighbours in a small corpus.
DOUBT = 2
HALVING_RANK = 5  # a neighbour of this rank counts half as much as the nearest


def telling_edges(comparison: Comparison, known: Matrix) -> Matrix:
    """All but those to a term's own head: that `rotor blade` is a `blade` says nothing of `rotor hub`."""
    words, rows = comparison.wording.head_words.indices, row_ids(known)
    is_by_head = (at(comparison.wording.heads, rows, known.indices) > 0) | (words[rows] == words[known.indices])
    return with_values(known, ~is_by_head)


def precedents(comparison: Comparison, known: Matrix, children: Array, parents: Array, is_small: bool) -> Array:
    """Of the placed terms that are like each child, the share that lie under the parent.

    Like terms have its head word, or are among its nearest.
    """
    words, telling = comparison.wording.head_words, telling_edges(comparison, known)
    is_placed = (known.sum(axis=1) > 0).astype(np.float32)

    def share(like: Matrix, votes: Matrix, voters: Array, doubt: float) -> Array:
        agreeing = row_products(like, children, votes.T.tocsr(), parents)
        return np.asarray(agreeing / ((like @ voters)[children] + SMOOTHING + doubt))

    shares = [share(words, words.T.tocsr() @ telling, words.T @ is_placed, DOUBT)]
    for name, doubt in (("usage", DOUBT * is_small), ("meaning", 0)):
        if name in comparison.views:
            near = comparison.views[name].neighbours
            weights = with_values(near, HALVING_RANK / (HALVING_RANK + ranks(row_ids(near), near.data)))
            shares.append(share(weights, telling, is_placed, doubt))
    return np.asarray(np.max(shares, axis=0))


def trust_in_heads(comparison: Comparison, known: Matrix, rejected: Matrix, children: Array, parents: Array) -> Array:
    """1, unless the parent is the child's head, and has been rejected for other terms that it heads."""
    heads = comparison.wording.heads.sign()
    kept, refused = (edges.multiply(heads).sum(axis=0)[parents] for edges in (known, rejected))
    return np.asarray(1 - at(heads, children, parents) * refused / (kept + refused + SMOOTHING))
