"""Votes for the hypernyms of some terms, from patterns, spelling and neighbours."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dsmstore.discovery.hybrid.knowledge import Knowledge
from dsmstore.discovery.hybrid.matrices import (
    Matrix,
    at,
    best,
    matrix,
    ranks,
    rows_of,
    scaled,
    shares,
    used_columns,
    weighted,
    with_values,
)
from dsmstore.formats.arrays import Array, to_arrow

LEADERS = 20
# The first round's weights. They only pick the leading answers, which the second round then builds on.
VOTES = {
    "stated": 1,
    "stated_head": 0.5,
    "head": 1,
    "tail": 0.3,
    "chain": 0.4,
    "form": 0.5,
    "neighbours": 2,
    "near": 0.1,
}
FORM_DOUBT = 30  # about the weight of one rare form


class Route(NamedTuple):
    """Votes that come by way of something else: terms by voters, voters by hypernyms, and the voters' names."""

    voters: Matrix
    votes: Matrix
    names: pa.Array


class Block:
    """Some terms. Every matrix has a row for each of them, and a column for each word."""

    def __init__(self, knowledge: Knowledge, terms: Array) -> None:
        words, graph = knowledge.words, knowledge.graph
        self.knowledge, self.asked, self.terms = knowledge, terms, words.as_term(terms)
        self.plain = graph.plain[self.terms]
        self.neighbours = knowledge.neighbours(self.terms)
        self.heads = graph.plainly(words.heads[self.terms]).sign()
        # Which column of weights each term takes.
        self.profiles: Array = knowledge.reach_patterns(self.terms) + 2 * knowledge.vectors.covers[self.terms]
        stated, heads = graph.stated[self.plain], weighted(self.heads, words.is_stored * graph.trust)
        tails = weighted(words.tails(self.plain), graph.trust)
        near = graph.plainly(self.neighbours)
        self.voters = _say(weighted(near, np.diff(graph.up.indptr) > 0), near)
        self.links = stated + shares(heads, 0.5) + 0.3 * tails
        self.forms = self._forms()
        self.votes = {
            "stated": stated,
            "stated_head": stated @ graph.heads,
            "head": heads,
            "tail": tails,
            "chain": self.links @ graph.up,
            "form": self.forms.voters @ self.forms.votes,
            "neighbours": self.voters @ graph.up,
            "near": _say(near, near),
        }
        self.total: Matrix = sum(weight * self.votes[name] for name, weight in VOTES.items())
        self.leaders = best(self.total, LEADERS)
        self.top = shares(best(self.leaders, LEADERS // 2))
        leaders, columns = used_columns(self.leaders)
        above = self.leaders @ graph.up
        self.votes |= {
            "above": above,
            "far_above": best(above, LEADERS) @ graph.up,
            "narrower": leaders @ best(graph.narrower[columns], 2 * LEADERS),
            "kin": leaders @ graph.kin(columns),
        }

    @cached_property
    def promise(self) -> Matrix:
        """A cheap stand-in for the score, which picks the candidates that are worth scoring."""
        return self.total + self.votes["narrower"] + 0.5 * self.votes["above"] + 0.3 * self.votes["kin"]

    @cached_property
    def vectors(self) -> Array:
        return self.knowledge.vectors.of(self.terms)

    def _forms(self) -> Route:
        """Each ending and inner word of a term votes for the hypernyms of the other words that have it."""
        graph = self.knowledge.graph
        forms, members, names = self.knowledge.words.forms(self.plain, graph.voters)
        rows, ids = rows_of(forms), forms.indices
        own, cells = at(members, ids, self.plain[rows]), np.arange(len(rows))
        others = members.sum(axis=1)[ids] - own
        votes = best(members @ graph.up, LEADERS)[ids] - scaled(graph.up[self.plain[rows]], own)
        votes = scaled(with_values(votes, votes.data * (votes.data > 1e-4)), 1 / (others + 2))
        rarity = np.log1p(len(graph.voters) / np.maximum(others, 1)) ** 2 * (others > 0)
        voters = shares(matrix(rows, cells, (len(self.plain), len(cells)), rarity), FORM_DOUBT)
        return Route(voters, votes, names.take(to_arrow(ids)))


def _say(neighbours: Matrix, among: Matrix) -> Matrix:
    """Each neighbour's say falls with its rank, and with how much further away it is than the nearest of all."""
    rows, nearest = rows_of(neighbours), np.zeros(among.shape[0], np.float32)
    np.maximum.at(nearest, rows_of(among), among.data)
    places = ranks(rows, neighbours.indices, neighbours.data)
    return with_values(neighbours, (neighbours.data / nearest[rows]) ** 2 / (2 * places + 6))
