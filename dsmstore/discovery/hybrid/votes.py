"""Votes for the hypernyms of some terms, from patterns, spelling and neighbours."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from dsmstore.discovery.hybrid.graph import trust
from dsmstore.discovery.hybrid.similarity import Similarity
from dsmstore.discovery.hybrid.sparse import (
    Matrix,
    at,
    matrix,
    normalize_rows,
    row_ids,
    row_maxima,
    row_sizes,
    scale_rows,
    top_k,
    used_columns,
    weighted_sum,
    with_values,
)
from dsmstore.formats.arrays import Array, to_arrow
from dsmstore.models.lookup import search_sorted
from dsmstore.models.ranking.order import Ranking

# The first pass's weights. They only pick the leading answers, which the second pass then builds on.
FIRST_PASS = {
    "stated": 1,
    "stated_head": 0.5,
    "genus": 1.5,
    "head": 1,
    "tail": 0.3,
    "chain": 0.4,
    "form": 0.5,
    "neighbours": 2,
    "near": 0.1,
}
SECOND_PASS = {"narrower": 1, "above": 0.5, "far_above": 0.3, "kin": 0.3, "mentioned": 0.2}
FIRST_PASS_TOP = 20
KIN = 30
AGREEING_WORDS, TELLING_SHARE = 3, 0.1  # of the words with a form
FORM_SMOOTHING = 30  # about the weight of one rare form


class Route(NamedTuple):
    """Votes that come by way of something else: terms by voters, voters by hypernyms, and the voters' names."""

    voters: Matrix
    votes: Matrix
    names: pa.Array


class Votes:
    """Every matrix has a row for each of the `terms`, and a column for each word. `by_kind` has the votes."""

    def __init__(self, similarity: Similarity, terms: Array) -> None:
        self.similarity, self.index, self.terms = similarity, similarity.index, terms
        index, graph = self.index, self.index.graph
        self.canonical = index.words.canonical[terms]
        self.neighbours = similarity.neighbours(terms)  # how alike each is
        self.heads = index.to_canonical(index.heads[terms]).sign()
        stated, nothing = graph.stated[self.canonical], csr_array(self.heads.shape, dtype=np.float32)
        mentioned, genus = (cells[terms] for cells in index.definitions) if index.definitions else (nothing, nothing)
        heads, tails = self._trusted(self.heads), self._trusted(index.tails(self.canonical))
        near, self.voters = self._weighed(self.neighbours)
        self.voters_by_source, by_encoder = {"voters": self.voters}, {}
        if (encoded := similarity.encoded) is not None:
            self.encoded_vectors = encoded.vectors(index, terms, are_terms=True)
            self.encoded_neighbours = encoded.neighbours(index, terms, self.encoded_vectors)
            also_near, voters = self._weighed(self.encoded_neighbours)
            self.voters_by_source["encoded_voters"], by_encoder["encoded_neighbours"] = voters, voters @ graph.up
            near, self.voters = (near + also_near) / 2, (self.voters + voters) / 2
        self.links = stated + genus + normalize_rows(heads, 0.5) + 0.3 * tails  # the first step of a chain
        self.forms = self._forms()
        self.by_kind = by_encoder | {
            "stated": stated,
            "stated_head": stated @ graph.heads,
            "mentioned": mentioned,
            "genus": genus,
            "head": heads,
            "tail": tails,
            "chain": self.links @ graph.up,
            "form": self.forms.voters @ self.forms.votes,
            "neighbours": self.voters @ graph.up,
            "near": near,
        }
        self.total = self._sum(FIRST_PASS)
        self.first_pass_top = top_k(self.total, FIRST_PASS_TOP)
        self.top = normalize_rows(top_k(self.first_pass_top, FIRST_PASS_TOP // 2))  # the better half, as shares
        leading, columns = used_columns(self.first_pass_top)
        above = self.first_pass_top @ graph.up
        self.by_kind |= {
            "above": above,
            "far_above": top_k(above, FIRST_PASS_TOP) @ graph.up,
            "narrower": leading @ top_k(graph.narrower[columns], 2 * FIRST_PASS_TOP),
            "kin": leading @ top_k(graph.below[columns] @ graph.stated, KIN),  # what else their hyponyms are
        }

    @cached_property
    def prescore(self) -> Matrix:
        """A cheap stand-in for the score, which picks the candidates that are worth scoring."""
        return self._sum(FIRST_PASS | SECOND_PASS)

    @cached_property
    def neighbours_top(self) -> Matrix:
        """What the neighbours most are, as shares. Threads may share it, so SciPy must find nothing to sort."""
        return normalize_rows(top_k(self.by_kind["neighbours"], FIRST_PASS_TOP // 2)).sorted_indices()

    @cached_property
    def vectors(self) -> Array:
        return self.similarity.vectors(self.terms)

    @cached_property
    def top_centroids(self) -> Array:
        return self.similarity.centroids(self.top)

    def telling_forms(self) -> Route:
        """The votes of forms that a person would find telling: several words agree, and the term has no head."""
        index, (voters, votes, names) = self.index, self.forms
        members, words = used_columns(index.forms.members[search_sorted(index.forms.names, names)].sign())
        agreeing = at(members @ index.graph.up[words].sign(), row_ids(votes), votes.indices)
        is_telling = (agreeing >= AGREEING_WORDS) & (votes.data >= TELLING_SHARE)
        has_head = row_sizes(self.heads) > 0
        voters = with_values(voters, voters.data * ~has_head[row_ids(voters)])
        return Route(voters, with_values(votes, votes.data * is_telling), names)

    def _sum(self, weights: dict[str, float]) -> Matrix:
        return weighted_sum([self.by_kind[name] for name in weights], list(weights.values()))

    def _weighed(self, neighbours: Matrix) -> tuple[Matrix, Matrix]:
        """The weights of all the neighbours, and of those that have hypernyms to vote for."""
        near, starts = self.index.to_canonical(neighbours), self.index.graph.up.indptr
        voters = with_values(near, near.data * (starts[near.indices + 1] > starts[near.indices]))
        return _neighbour_weights(near, near), _neighbour_weights(voters, near)

    def _trusted(self, cells: Matrix) -> Matrix:
        is_stored = cells.indices < self.index.stored
        return with_values(cells, cells.data * (is_stored * trust(self.index.words.hyponyms_by_head[cells.indices])))

    def _forms(self) -> Route:
        """Each ending and inner word of a term votes for the hypernyms of the other words that have it."""
        index, up = self.index, self.index.graph.up
        forms, used = used_columns(index.forms.in_terms(index.keys.take(to_arrow(self.canonical)))[0])
        members, rows, ids = index.forms.members[used], row_ids(forms), forms.indices
        own = at(members, ids, self.canonical[rows])
        others = members.sum(axis=1)[ids] - own
        votes = top_k(members @ up, FIRST_PASS_TOP)[ids] - scale_rows(up[self.canonical[rows]], own)
        votes = scale_rows(with_values(votes, votes.data * (votes.data > 1e-4)), 1 / (others + 2))
        rarity = np.log1p(index.voters / np.maximum(others, 1)) ** 2 * (others > 0)
        voters = matrix(rows, np.arange(len(rows)), (len(self.terms), len(rows)), rarity)
        return Route(normalize_rows(voters, FORM_SMOOTHING), votes, index.forms.names.take(to_arrow(used[ids])))


def _neighbour_weights(neighbours: Matrix, among: Matrix) -> Matrix:
    """A neighbour's weight falls with its rank, and with how much further away it is than the nearest of all."""
    rows, nearest = row_ids(neighbours), row_maxima(among)
    ranks = Ranking(rows, neighbours.indices, neighbours.data).ranks()
    return with_values(neighbours, (neighbours.data / nearest[rows]) ** 2 / (2 * ranks + 6))
