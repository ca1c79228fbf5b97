"""A ranker that has learned from a user's examples."""

from weakref import WeakKeyDictionary

import numpy as np

from dsmstore.discovery.hybrid.candidates import hypernym_pool
from dsmstore.discovery.hybrid.features import cheap_features, inclusion_features
from dsmstore.discovery.hybrid.kernel_ridge import BYTES_PER_EXAMPLE, MOST_EXAMPLES, KernelRidge, Predictions
from dsmstore.discovery.hybrid.labelled import Capitals
from dsmstore.discovery.hybrid.lessons import Lesson, Memory
from dsmstore.discovery.hybrid.ranker import Ranker
from dsmstore.discovery.hybrid.similarity import Similarity
from dsmstore.discovery.hybrid.sparse import Matrix, at, matrix, row_sizes
from dsmstore.discovery.hybrid.votes import Route, Votes
from dsmstore.discovery.hybrid.weights import weigh
from dsmstore.formats.arrays import Array, to_arrow
from dsmstore.models.ranking.order import Candidates, Ranking
from dsmstore.reporting import counted, log, task

L2_PENALTY = 1.0  # how much the general weights count, in examples
MOST_RANKED = 800  # the weights gain nothing from more
BYTES_PER_RANKED = 300_000
STEPS = 30
GUESSES = 20
TRAINING_DEPTH = 10


class SupervisedRanker(Ranker):
    """Its log-odds are hybrid's own, plus a correction that fades for a term that is like none of the examples.

    It learns from the true pairs of `hyponyms` and `hypernyms`.
    """

    block_terms = 1024

    def __init__(
        self,
        similarity: Similarity,
        known: Matrix,
        hyponyms: Array,
        hypernyms: Array,
        capitals: Capitals,
        candidates: Candidates,
        memory: Memory,
    ) -> None:
        super().__init__(similarity, known)
        canonical, self._candidates, self._hypernyms = self.index.words.canonical, candidates, np.unique(hypernyms)
        terms = hyponyms[np.unique(canonical[hyponyms], return_index=True)[1]]
        if len(terms) > MOST_EXAMPLES:
            log.info(f"Learning from {MOST_EXAMPLES:,} of {len(terms):,} example terms. Every given pair still holds.")
        terms = np.random.default_rng(0).permutation(terms)[:MOST_EXAMPLES]
        labels = matrix(canonical[hyponyms], canonical[hypernyms], known.shape).sign()[canonical[terms]]
        self._predicted: WeakKeyDictionary[Votes, Predictions] = WeakKeyDictionary()
        words, marks = [terms, labels.indices, candidates.ids], np.append(capitals.in_examples[terms], labels.indptr)
        self._lesson = memory(similarity, words, marks, lambda: self._learn(terms, labels, capitals.in_examples))
        self._ridge = KernelRidge(self.index, canonical[terms], labels, capitals.anywhere, self._lesson)

    def finalists(self, votes: Votes, candidates: Candidates, depth: int) -> Ranking:
        def as_in_examples() -> Candidates:
            """Of the forms of one word, the answer is the one that the examples use."""
            canonical, used = self.index.words.canonical, np.intersect1d(candidates.ids, self._hypernyms)
            return Candidates(np.union1d(used, candidates.ids[~np.isin(canonical[candidates.ids], canonical[used])]))

        offered = candidates.derived("as in examples", as_in_examples)
        rows, others = hypernym_pool(votes, offered, depth, self._predictions(votes).prescore + self.proposed(votes))
        return Ranking(rows, others, self._scores(votes, rows, others))

    def log_odds(self, votes: Votes, rows: Array, others: Array) -> Array:
        table = self._table(votes, rows, others)
        general, learned = table[:, 0], np.einsum("ij,j->i", table, self._lesson["weights"])
        learned += self._lesson["constant"]
        sureness = np.clip(self._predictions(votes).closeness[rows] / self._lesson["usual_closeness"], 0, 1) ** 2
        return np.asarray(general + sureness * (learned - general))

    def known_hyponyms(self, hypernyms: Array) -> Matrix:
        """Also the words nearest to the given ones."""
        given = self._ridge.labels.T.tocsr()[hypernyms]
        return super().known_hyponyms(hypernyms) + given @ self._lesson["neighbours"].power(4)

    def routes(self, votes: Votes) -> dict[str, Route]:
        examples = self.index.texts.take(to_arrow(self._ridge.terms))
        return super().routes(votes) | {
            "example": Route(self._predictions(votes).nearest, self._ridge.labels, examples)
        }

    def _table(self, votes: Votes, rows: Array, others: Array) -> Array:
        """A row for each pair: hybrid's own log-odds, what the examples say, and hybrid's features."""
        own = cheap_features(votes, rows, others) | inclusion_features(votes, rows, others)
        predicted = self._predictions(votes).features(rows, self.index.words.canonical[others])
        return np.column_stack([weigh(votes, rows, own), *predicted.values(), *own.values()])

    def _predictions(self, votes: Votes) -> Predictions:
        if votes not in self._predicted:
            self._predicted[votes] = Predictions(self._ridge, votes, self._guesses(votes))
        return self._predicted[votes]

    def _guesses(self, votes: Votes) -> Matrix:
        rows, others, scores = Ranker(self.similarity).finalists(votes, self._candidates, GUESSES).best(GUESSES)
        return matrix(rows, self.index.words.canonical[others], votes.total.shape, scores)

    def _learn(self, terms: Array, labels: Matrix, capitals: Array) -> Lesson:
        needed = BYTES_PER_EXAMPLE * len(terms) + BYTES_PER_RANKED * min(len(terms), MOST_RANKED)
        self.similarity.require(needed, f"Learning from {counted(len(terms), 'example term')}")
        with task("Learning", None):
            votes = Votes(self.similarity.without_definitions(), terms)
            ridge = KernelRidge.fit(votes, labels, guesses := self._guesses(votes), capitals)
            predictions = self._predicted[votes] = Predictions(ridge, votes, guesses, held_out=True)
            weights, constant = self._fit(votes, labels)
        usual = max(float(np.quantile(predictions.closeness, 0.1)), 1e-6)
        numbers = {"weights": weights, "constant": np.array(constant), "usual_closeness": np.array(usual)}
        return ridge.lesson | numbers | {"neighbours": votes.neighbours}

    def _fit(self, votes: Votes, labels: Matrix) -> tuple[Array, float]:
        """Each example is ranked by what the others say of it. The weights start from those that change nothing."""
        from dsmstore.discovery.hybrid.training import RankingLoss, fit

        count, predictions = min(len(votes.terms), MOST_RANKED), self._predictions(votes)
        rows, others = hypernym_pool(votes, self._candidates, TRAINING_DEPTH, predictions.prescore)
        rows, others = rows[rows < count], others[rows < count]
        table, right = self._table(votes, rows, others), at(labels, rows, self.index.words.canonical[others]) > 0
        unchanged = np.eye(1, table.shape[1])[0]
        if right.all() or not right.any():
            return unchanged, 0.0
        limits = np.tile([-np.inf, np.inf], (table.shape[1], 1))
        limits[: 1 + len(predictions.features(rows[:0], others[:0])), 0] = 0
        loss = RankingLoss(table, rows, right, row_sizes(labels), 1 / count)
        return fit(loss, unchanged, L2_PENALTY / count, limits, STEPS)
