"""A ranker that has learned from a user's examples."""

import numpy as np

from dsmstore.discovery.hybrid.knowledge import Knowledge
from dsmstore.discovery.hybrid.learning import Lesson, learn
from dsmstore.discovery.hybrid.matrices import Matrix, at, matrix
from dsmstore.discovery.hybrid.precedents import Analogies, Precedents
from dsmstore.discovery.hybrid.ranker import Answers, Ranker, pool
from dsmstore.discovery.hybrid.signals import inclusion, signals
from dsmstore.discovery.hybrid.votes import Block, Route
from dsmstore.discovery.hybrid.weights import chance, weigh
from dsmstore.formats.arrays import Array, to_arrow
from dsmstore.reporting import log, task

MOST_EXAMPLES = 3000  # terms; the regression takes the cube of this
CAUTION = 1.0  # how much the general weights count, in examples
MOST_RANKED = 800  # the weights gain nothing from more
STEPS = 30
GUESSES = 20
GIVEN = 30  # the log-odds of a pair that the user gave


class TaughtRanker(Ranker):
    """Its log-odds are hybrid's own, plus a correction that fades for a term that is like none of the examples."""

    block_terms = 1024

    def __init__(self, knowledge: Knowledge, hyponyms: Array, hypernyms: Array, capitals: Array, candidates: Array):
        super().__init__(knowledge)
        plain, self._candidates, self._hypernyms = knowledge.graph.plain, candidates, hypernyms
        self.given = matrix(plain[hyponyms], plain[hypernyms], knowledge.words.shape).sign()
        terms = hyponyms[np.unique(plain[hyponyms], return_index=True)[1]]
        if len(terms) > MOST_EXAMPLES:
            log.info(f"Learning from {MOST_EXAMPLES:,} of {len(terms):,} example terms. Every given pair still holds.")
        with task("Learning", None):
            block = Block(knowledge, np.random.default_rng(0).permutation(terms)[:MOST_EXAMPLES])
            self._neighbours, guesses = block.neighbours, self._guesses(block)
            self._precedents = Precedents(block, self.given[block.plain], guesses, capitals)
            self._latest = block, Analogies(self._precedents, block, guesses, held_out=True)
            self._learn(*self._latest)

    def rank(self, block: Block, candidates: Array, k: int) -> Answers:
        # Of the forms of one word, the answer is the one that the examples use.
        plain, used = self.knowledge.graph.plain, np.intersect1d(candidates, self._hypernyms)
        candidates = np.append(used, candidates[~np.isin(plain[candidates], plain[used])])
        rows, others = pool(block, candidates, k, self._analogies(block).promise + self.given[block.plain])
        return Answers(rows, others, chance(self.log_odds(block, rows, others))).best(k)

    def log_odds(self, block: Block, rows: Array, others: Array) -> Array:
        table = self._table(block, rows, others)
        general, taught = table[:, 0], np.einsum("ij,j->i", table, self._weights) + self._constant
        sureness = np.clip(self._analogies(block).closeness[rows] / self._usual_closeness, 0, 1) ** 2
        is_given = at(self.given, block.plain[rows], self.knowledge.graph.plain[others])
        return np.where(is_given, GIVEN, general + sureness * (taught - general))

    def known_hyponyms(self, hypernyms: Array) -> Matrix:
        """Also the given ones, and the words nearest to those."""
        given, terms = self.given.T.tocsr()[hypernyms], self._precedents.terms
        return super().known_hyponyms(hypernyms) + GIVEN * given + given[:, terms] @ self._neighbours.power(4)

    def routes(self, block: Block) -> dict[str, Route]:
        names, rows = self.knowledge.words.texts, np.arange(len(block.terms))
        examples, terms = (names.take(to_arrow(ids)) for ids in (self._precedents.terms, block.terms))
        return super().routes(block) | {
            "given": Route(matrix(rows, rows, (len(rows), len(rows))), self.given[block.plain], terms),
            "example": Route(self._analogies(block).nearest, self._precedents.labels, examples),
        }

    def _table(self, block: Block, rows: Array, others: Array) -> Array:
        """A row for each pair: hybrid's own log-odds, what the examples say, and hybrid's signals."""
        own = signals(block, rows, others) | inclusion(block, rows, others)
        analogies = self._analogies(block).signals(rows, self.knowledge.graph.plain[others])
        return np.column_stack([weigh(block, rows, own), *analogies.values(), *own.values()])

    def _analogies(self, block: Block) -> Analogies:
        if self._latest[0] is not block:
            self._latest = block, Analogies(self._precedents, block, self._guesses(block))
        return self._latest[1]

    def _guesses(self, block: Block) -> Matrix:
        rows, others, chances = Ranker(self.knowledge).rank(block, self._candidates, GUESSES)
        return matrix(rows, self.knowledge.graph.plain[others], block.leaders.shape, chances)

    def _learn(self, block: Block, analogies: Analogies) -> None:
        """Each example is ranked by what the others say of it. The weights start from those that change nothing."""
        labels, count = self._precedents.labels, min(len(block.terms), MOST_RANKED)
        rows, others = pool(block, self._candidates, 1, analogies.promise)
        rows, others = rows[rows < count], others[rows < count]
        table, right = self._table(block, rows, others), at(labels, rows, self.knowledge.graph.plain[others]) > 0
        self._usual_closeness = max(float(np.quantile(analogies.closeness, 0.1)), 1e-6)
        self._weights, self._constant = np.eye(1, table.shape[1])[0], 0.0
        if right.any() and not right.all():
            limits = np.tile([-np.inf, np.inf], (table.shape[1], 1))
            limits[: 1 + len(analogies.signals(rows[:0], others[:0])), 0] = 0
            lesson = Lesson(table, rows, right, np.diff(labels.indptr), 1 / count)
            self._weights, (self._constant,) = learn([lesson], self._weights, CAUTION / count, limits, STEPS)
