"""Scores for pairs, and the search for a term's best hypernyms or hyponyms."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dsmstore.discovery.hybrid.matrices import Matrix, best, matrix, ranks, rows_of, weighted, with_values
from dsmstore.discovery.hybrid.signals import Block, Knowledge
from dsmstore.discovery.hybrid.weights import chance, default_weights, weigh
from dsmstore.formats.arrays import Array
from dsmstore.reporting import task

POOL = 80  # how many candidates of a term are scored, if k is small
FINALISTS = 10  # how many more than k are also compared by their features
BLOCK_TERMS = 4096
BYTES_PER_TERM = 200_000


class Answers(NamedTuple):
    terms: Array
    others: Array
    scores: Array

    def best(self, k: int) -> "Answers":
        kept = ranks(*self) < k
        return Answers(*(column[kept] for column in self))


class Ranker:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge, self.weights = knowledge, default_weights()

    def blanks(self) -> Array:
        return self.knowledge.blanks()

    def block(self, terms: Array) -> Block:
        return Block(self.knowledge, terms)

    def blocks(self, terms: Array, title: str) -> Iterator[tuple[slice, Block]]:
        size = self.knowledge.resources.batch(BYTES_PER_TERM, BLOCK_TERMS)
        with task(title, len(terms)) as advance:
            for some in (slice(start, start + size) for start in range(0, len(terms), size)):
                yield some, self.block(terms[some])
                advance(len(terms[some]))

    def pairs(self, hyponyms: Array, title: str) -> Iterator[tuple[Array, Block, Array]]:
        """Pairs by block of hyponyms: their places, the block, and their rows in it."""
        terms, rows = np.unique(hyponyms, return_inverse=True)
        for some, block in self.blocks(terms, title):
            chosen = np.flatnonzero((rows >= some.start) & (rows < some.stop))
            yield chosen, block, rows[chosen] - some.start

    def score(self, hyponyms: Array, hypernyms: Array) -> Array:
        scores = np.zeros(len(hyponyms))
        for chosen, block, rows in self.pairs(hyponyms, "Scoring"):
            pairs = rows, hypernyms[chosen]
            scores[chosen] = self._finished(block, *pairs, self._rough(block, *pairs))
        plain = self.knowledge.graph.plain
        return np.where(plain[hyponyms] == plain[hypernyms], 0, scores)

    def hypernyms(self, terms: Array, candidates: Array, k: int) -> Iterator[Answers]:
        for some, block in self.blocks(terms, "Searching"):
            rows, others, scores = self.rank(block, candidates, k)
            yield Answers(terms[some][rows], others, scores)

    def rank(self, block: Block, candidates: Array, k: int) -> Answers:
        """The top k of each row of a block."""
        rows, others = pool(block, candidates, k)
        rows, others, rough = Answers(rows, others, self._rough(block, rows, others)).best(k + max(FINALISTS, k // 2))
        return Answers(rows, others, self._finished(block, rows, others, rough)).best(k)

    def hyponyms(self, terms: Array, candidates: Array, k: int) -> Iterator[Answers]:
        """The likely hyponyms are gathered first, so that each one's votes are counted once for all the terms."""
        size, found = self.knowledge.resources.batch(BYTES_PER_TERM, BLOCK_TERMS), []
        with task("Searching", len(terms)) as advance:
            for start in range(0, len(terms), size):
                rows, others = _hyponym_pool(self.knowledge, terms[start : start + size], candidates, k)
                found.append((terms[start + rows].astype(np.int32), others.astype(np.int32)))
                advance(len(terms[start : start + size]))
        broad, narrow = map(np.concatenate, zip(*found, strict=True))
        yield Answers(broad, narrow, self.score(narrow, broad)).best(k)

    def _rough(self, block: Block, rows: Array, others: Array) -> Array:
        return weigh(self.weights, block.profiles[rows], block.signals(rows, others) | {"constant": np.ones(len(rows))})

    def _finished(self, block: Block, rows: Array, others: Array, rough: Array) -> Array:
        return chance(rough + weigh(self.weights, block.profiles[rows], block.inclusion(rows, others)))


def pool(block: Block, candidates: Array, k: int) -> tuple[Array, Array]:
    """The pairs of a row and a candidate that are worth scoring, in order of row."""
    knowledge, size = block.knowledge, max(POOL, 2 * k)
    plain, singular = knowledge.graph.plain, knowledge.words.singular
    # Of the candidates that are forms of one word, only the plainest can be an answer.
    order = candidates[
        np.argsort(2 * (singular[candidates] != candidates) + (plain[candidates] != candidates), stable=True)
    ]
    offered = np.full(len(plain), -1)
    offered[plain[order[::-1]]] = order[::-1]
    cells = best(weighted(block.promise, offered >= 0), size) + weighted(block.plainly(block.heads), offered >= 0)
    unsearched = np.diff(block.neighbours.indptr) == 0
    short = np.flatnonzero((np.diff(cells.indptr) < max(k, FINALISTS)) | unsearched)
    more = block.plainly(knowledge.closest(block.terms[short], offered[offered >= 0], size))
    rows, words = (cells + matrix(short[rows_of(more)], more.indices, cells.shape)).nonzero()
    kept = words != block.plain[rows]
    return rows[kept], offered[words[kept]]


def _hyponym_pool(knowledge: Knowledge, terms: Array, candidates: Array, k: int) -> tuple[Array, Array]:
    graph, size = knowledge.graph, max(POOL, 3 * k)
    allowed, plain = np.zeros(len(graph.plain), bool), graph.plain[terms]
    allowed[candidates] = True
    allowed &= ~(allowed[graph.plain] & (graph.plain != np.arange(len(allowed))))
    below: Matrix = (graph.strengths + graph.strengths @ graph.heads + 0.7 * knowledge.words.heads).T.tocsr()
    direct = below[plain]
    votes = direct + 0.3 * best(with_values(direct, direct.data.clip(0, 1)), size) @ graph.step.T.tocsr()
    near = knowledge.closest(knowledge.words.as_term(terms), np.flatnonzero(allowed), size // 2, hyponyms=True)
    rows, words = (best(weighted(votes, allowed), size) + near).nonzero()
    kept = graph.plain[words] != plain[rows]
    return rows[kept], words[kept]
