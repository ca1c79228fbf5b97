"""Scores for pairs, and the search for a term's best hypernyms or hyponyms."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dsmstore.discovery.hybrid.knowledge import Knowledge
from dsmstore.discovery.hybrid.matrices import Matrix, best, matrix, ranks, rows_of, weighted, with_values
from dsmstore.discovery.hybrid.signals import inclusion, signals
from dsmstore.discovery.hybrid.votes import Block, Route
from dsmstore.discovery.hybrid.weights import chance, weigh
from dsmstore.formats.arrays import Array
from dsmstore.reporting import task

POOL = 80  # how many candidates of a term are scored, if k is small
FINALISTS = 10  # how many more than k are also compared by their features
BYTES_PER_TERM = 200_000


class Answers(NamedTuple):
    terms: Array
    others: Array
    scores: Array

    def best(self, k: int) -> "Answers":
        return self._take(ranks(*self) < k)

    def in_order(self) -> "Answers":
        return self._take(np.lexsort((ranks(*self), self.terms)))

    def _take(self, places: Array) -> "Answers":
        return Answers(*(column[places] for column in self))


class Ranker:
    block_terms = 4096

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge

    def blocks(self, terms: Array, title: str) -> Iterator[tuple[slice, Block]]:
        size = self.knowledge.resources.batch(BYTES_PER_TERM, self.block_terms)
        with task(title, len(terms)) as advance:
            for some in (slice(start, start + size) for start in range(0, len(terms), size)):
                yield some, Block(self.knowledge, terms[some])
                advance(len(terms[some]))

    def pairs(self, hyponyms: Array, title: str) -> Iterator[tuple[Array, Block, Array]]:
        """Pairs by block of hyponyms: their places, the block, and their rows in it."""
        terms, rows = np.unique(hyponyms, return_inverse=True)
        for some, block in self.blocks(terms, title):
            chosen = np.flatnonzero((rows >= some.start) & (rows < some.stop))
            yield chosen, block, rows[chosen] - some.start

    def score(self, hyponyms: Array, hypernyms: Array) -> Array:
        scores, plain = np.zeros(len(hyponyms)), self.knowledge.graph.plain
        for chosen, block, rows in self.pairs(hyponyms, "Scoring"):
            scores[chosen] = chance(self.log_odds(block, rows, hypernyms[chosen]))
        return np.where(plain[hyponyms] == plain[hypernyms], 0, scores)

    def log_odds(self, block: Block, rows: Array, others: Array) -> Array:
        return weigh(block, rows, signals(block, rows, others) | inclusion(block, rows, others))

    def hypernyms(self, terms: Array, candidates: Array, k: int) -> Iterator[Answers]:
        for some, block in self.blocks(terms, "Searching"):
            rows, others, scores = self.rank(block, candidates, k)
            yield Answers(terms[some][rows], others, scores)

    def rank(self, block: Block, candidates: Array, k: int) -> Answers:
        """The top k of each row of a block. Only the finalists are compared by their features."""
        rows, others = pool(block, candidates, k)
        rough = weigh(block, rows, signals(block, rows, others))
        # Where features are all that a term has, nothing else can say which candidates are the finalists.
        kept = (ranks(rows, others, rough) < k + FINALISTS) | (block.profiles[rows] == 0)
        rows, others = rows[kept], others[kept]
        return Answers(rows, others, chance(rough[kept] + weigh(block, rows, inclusion(block, rows, others)))).best(k)

    def hyponyms(self, terms: Array, candidates: Array, k: int) -> Iterator[Answers]:
        """The likely hyponyms are gathered first, so that each one's votes are counted once for all the terms."""
        size, found = self.knowledge.resources.batch(BYTES_PER_TERM, self.block_terms), []
        with task("Searching", len(terms)) as advance:
            for some in (terms[start : start + size] for start in range(0, len(terms), size)):
                known = self.known_hyponyms(self.knowledge.graph.plain[some])
                rows, others = _hyponym_pool(self.knowledge, some, known, candidates, k)
                found.append((some[rows].astype(np.int32), others.astype(np.int32)))
                advance(len(some))
        broad, narrow = map(np.concatenate, zip(*found, strict=True))
        yield Answers(broad, narrow, self.score(narrow, broad)).best(k)

    def known_hyponyms(self, hypernyms: Array) -> Matrix:
        graph = self.knowledge.graph
        return (graph.strengths + graph.strengths @ graph.heads + 0.7 * self.knowledge.words.heads).T.tocsr()[hypernyms]

    def routes(self, block: Block) -> dict[str, Route]:
        """The ways in which votes reach a term's candidates, for showing as evidence."""
        graph, names = self.knowledge.graph, self.knowledge.words.texts
        return {
            "chain": Route(block.links, graph.up, names),
            "neighbour": Route(block.voters, graph.up, names),
            "form": block.forms,
            "answer": Route(block.leaders, graph.narrower, names),
        }


def pool(block: Block, candidates: Array, k: int, proposed: Matrix = None) -> tuple[Array, Array]:
    """The pairs of a row and a candidate that are worth scoring, in order of row. Those `proposed` are among them."""
    knowledge, size = block.knowledge, max(POOL, 2 * k)
    plain, singular = knowledge.graph.plain, knowledge.words.singular
    # Of the candidates that are forms of one word, only the plainest can be an answer.
    oddness = 2 * (singular[candidates] != candidates) + (plain[candidates] != candidates)
    order, offered = candidates[np.argsort(oddness, stable=True)][::-1], np.full(len(plain), -1)
    offered[plain[order]] = order
    cells = best(weighted(block.promise, offered >= 0), size) + weighted(block.heads, offered >= 0)
    unsearched = np.diff(block.neighbours.indptr) == 0
    short = np.flatnonzero((np.diff(cells.indptr) < max(k, FINALISTS)) | unsearched)
    more = knowledge.graph.plainly(knowledge.closest(block.terms[short], offered[offered >= 0], size))
    cells += matrix(short[rows_of(more)], more.indices, cells.shape)
    rows, words = (cells if proposed is None else cells + weighted(proposed, offered >= 0)).nonzero()
    kept = words != block.plain[rows]
    return rows[kept], offered[words[kept]]


def _hyponym_pool(knowledge: Knowledge, terms: Array, direct: Matrix, candidates: Array, k: int) -> tuple[Array, Array]:
    graph, size = knowledge.graph, max(POOL, 3 * k)
    allowed, plain = np.zeros(len(graph.plain), bool), graph.plain[terms]
    allowed[candidates] = True
    allowed &= ~(allowed[graph.plain] & (graph.plain != np.arange(len(allowed))))
    votes = direct + 0.3 * best(with_values(direct, direct.data.clip(0, 1)), size) @ graph.step.T.tocsr()
    near = knowledge.closest(knowledge.words.as_term(terms), np.flatnonzero(allowed), size // 2, hyponyms=True)
    rows, words = (best(weighted(votes, allowed), size) + near).nonzero()
    kept = graph.plain[words] != plain[rows]
    return rows[kept], words[kept]
