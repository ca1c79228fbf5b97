"""Each term's likely nearest parents, in two rounds: the second sees the hierarchy that the first drafted."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from dsmstore.discovery.hybrid.sparse import Matrix, at, matrix, row_ids
from dsmstore.formats.arrays import Array
from dsmstore.taxonomy.network import Examples, Network, softmax
from dsmstore.taxonomy.precedents import precedents, telling_edges, trust_in_heads
from dsmstore.taxonomy.signals import NO_PARENT, Candidates, Comparison
from dsmstore.taxonomy.sparse import ranks, strongest

WEIGHTS = Path(__file__).with_name("weights.npz")
MOST_EXAMPLES = 1000  # of the known edges' children, to learn from
EPOCHS, RATE, PULL = 10, 0.005, 3.0  # of that learning
FULL_RATE_EXAMPLES = 200  # Adam would take as long a step on one decision as on a whole thesaurus
LEAST_DRAFTED = 0.05  # the probability that an edge needs to be part of the draft
SUPPORT_POWER, UNSUPPORTED_POWER = 2, 4
LEAST_SUPPORT, LIKELY = 0.001, 0.5
LEAST_KNOWN_CHILDREN = 2
RIVAL_SHARE, IMPLIED_SHARE = 0.6, 0.1  # a narrower parent with this share of the support leaves that of the merit
BLOCK_CHILDREN = 500
BYTES_PER_CHILD = 500_000  # several times what its signals take, since most of the memory is in use by now

Result = TypeVar("Result")


@dataclass(frozen=True)
class Problem:
    """Concepts are numbered. `known` and `rejected` are edges, as matrices of children by parents."""

    new: Array  # the concepts that need parents
    known: Matrix
    rejected: Matrix
    tops: Array
    is_complete: bool  # whether each term's parent is expected to be among the concepts

    @cached_property
    def examples(self) -> Array:
        """The children to learn from. Those under review come first, and then leaves, as new terms mostly are."""
        taught = np.flatnonzero(self.known.sum(axis=1) + self.rejected.sum(axis=1))
        taught = np.random.default_rng(0).permutation(taught)
        order = np.lexsort((self.known.sum(axis=0)[taught] > 0, ~np.isin(taught, self.new)))
        return np.sort(taught[order[:MOST_EXAMPLES]])

    @cached_property
    def chosen(self) -> Array:
        """The parents that have been given to several new concepts, most often first."""
        counts = self.known[self.new].sum(axis=0)
        return np.argsort(-counts, stable=True)[: np.count_nonzero(counts >= LEAST_KNOWN_CHILDREN)]

    @property
    def children(self) -> Array:
        return np.union1d(self.new, self.examples)

    def candidates(self, comparison: Comparison, children: Array, edges: Matrix) -> Candidates:
        context = {"is_complete": float(self.is_complete), "known_share": float(np.mean(self.known.sum(axis=1) > 0))}
        return comparison.candidates(children, edges, self.tops, self.chosen, context)

    def in_blocks(
        self, work: Callable[[Candidates], Result], comparison: Comparison, children: Array, edges: Matrix
    ) -> Iterator[Result]:
        """Work on the candidates of some children, a block of those at a time."""
        step = comparison.resources.batch(BYTES_PER_CHILD, BLOCK_CHILDREN)
        blocks = np.split(children, range(step, len(children), step))
        return comparison.resources.map(lambda some: work(self.candidates(comparison, some, edges)), blocks)


class Ranking(NamedTuple):
    """In order of child. A child's probabilities add up to 1 with that of NO_PARENT."""

    children: Array
    parents: Array
    probabilities: Array


def rank_parents(problem: Problem, comparison: Comparison, network: Network | None = None) -> Ranking:
    network = network or shipped_network()
    # Beside a larger hierarchy that is known, a draft adds only its mistakes.
    edges = drafted(problem, comparison, network) if len(problem.new) > problem.known.nnz / 2 else problem.known
    if len(problem.examples):
        blocks = problem.in_blocks(partial(examples_of, network, problem), comparison, problem.examples, edges)
        examples = Examples.joined(blocks)
        rate = RATE * min(1, len(examples.starts) / FULL_RATE_EXAMPLES) ** 0.5
        network = network.fitted(examples, EPOCHS, rate, PULL) if len(examples.starts) else network
    return _ranked(problem, comparison, network, edges)


def supported(ranking: Ranking, comparison: Comparison, problem: Problem, is_small: bool) -> Ranking:
    """For a list in which many terms have no parent, where the nearest term is often merely a related one.

    A term's best parent is the one that is both near and supported, and scores its support. The others score less.
    `is_small` describes the corpus.
    """
    children, parents, probabilities = (column[ranking.parents != NO_PARENT] for column in ranking)
    trust = trust_in_heads(comparison, problem.known, problem.rejected, children, parents)
    support = np.maximum(comparison.support(children, parents) * trust, LEAST_SUPPORT)
    # The parent's known children give support too: by what the network has learned, and by being like the child.
    is_taught = telling_edges(comparison, problem.known).sum(axis=0)[parents] >= LEAST_KNOWN_CHILDREN
    is_taught &= ~comparison.is_modifier(children, parents)
    precedent = precedents(comparison, problem.known, children, parents, is_small) * is_taught
    support = np.max([support, probabilities**UNSUPPORTED_POWER * is_taught * trust, precedent], axis=0)
    merits = np.maximum(probabilities, precedent) * support**SUPPORT_POWER
    merits[_support_of_narrower(children, parents, support, comparison.size) >= RIVAL_SHARE * support] *= IMPLIED_SHARE
    best = np.flatnonzero(ranks(children, merits) == 0)
    scale = support[best] / np.maximum(merits[best], 1e-300)
    return Ranking(children, parents, merits * scale[np.searchsorted(children[best], children)])


def _support_of_narrower(children: Array, parents: Array, support: Array, size: int) -> Array:
    """For each pair, the best support of another parent of the child that is itself likely a kind of this one."""
    cells = matrix(children, parents, (size, size), support)
    is_likely = (support >= LIKELY) & (support > at(cells, parents, children))
    narrow, middle, own = children[is_likely], parents[is_likely], support[is_likely]
    steps = matrix(narrow, middle, cells.shape)[middle]
    links = row_ids(steps)
    return at(strongest(narrow[links], steps.indices, cells.shape, own[links]), children, parents)


def drafted(problem: Problem, comparison: Comparison, network: Network) -> Matrix:
    """The known edges, and the likely ones of each concept that has none."""
    children, parents, probabilities = _ranked(problem, comparison, network, problem.known)
    kept = (parents != NO_PARENT) & (probabilities >= LEAST_DRAFTED) & (problem.known.sum(axis=1)[children] == 0)
    return problem.known + matrix(children[kept], parents[kept], problem.known.shape, probabilities[kept])


def examples_of(network: Network, problem: Problem, candidates: Candidates) -> tuple[Array, Array, Array]:
    """Where a child has a known parent, that is right. Where it has only rejected ones, anything else is."""
    children, parents, signals = candidates
    is_known, is_rejected = (_holds(edges, children, parents) for edges in (problem.known, problem.rejected))
    is_right = np.where(problem.known.sum(axis=1)[children] > 0, is_known, ~is_rejected)
    kept = np.isin(children, children[is_known | is_rejected]) & np.isin(children, children[is_right])
    return network.features(signals)[kept], parents[kept] == NO_PARENT, is_right[kept]


@cache
def shipped_network() -> Network:
    """benchmarks/fit_taxonomy.py makes it."""
    with np.load(WEIGHTS) as arrays:
        return Network(arrays["names"].tolist(), arrays["hidden"], arrays["biases"], arrays["output"])


def _ranked(problem: Problem, comparison: Comparison, network: Network, edges: Matrix) -> Ranking:
    def rank(candidates: Candidates) -> tuple[Array, Array, Array]:
        children, parents, signals = candidates
        logits = network.logits(network.features(signals)).astype(np.float64)
        logits[_holds(problem.rejected, children, parents)] = -np.inf
        return children, parents, softmax(logits, np.flatnonzero(parents == NO_PARENT))

    return Ranking(*map(np.concatenate, zip(*problem.in_blocks(rank, comparison, problem.new, edges), strict=True)))


def _holds(edges: Matrix, children: Array, parents: Array) -> Array:
    return np.asarray((at(edges, children, parents.clip(0)) > 0) & (parents != NO_PARENT))
