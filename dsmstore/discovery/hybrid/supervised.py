"""A ranker that has learned from a user's examples."""

from weakref import WeakKeyDictionary

import numpy as np

from dsmstore.discovery.hybrid.candidates import hypernym_pool
from dsmstore.discovery.hybrid.features import cheap_features, inclusion_features
from dsmstore.discovery.hybrid.kernel_ridge import KernelRidge, Predictions
from dsmstore.discovery.hybrid.ranker import Ranker
from dsmstore.discovery.hybrid.similarity import Similarity
from dsmstore.discovery.hybrid.sparse import Matrix, at, matrix, row_sizes
from dsmstore.discovery.hybrid.training import RankingLoss, fit
from dsmstore.discovery.hybrid.votes import Route, Votes
from dsmstore.discovery.hybrid.weights import weigh
from dsmstore.formats.arrays import Array, to_arrow
from dsmstore.reporting import log, task
from dsmstore.words.ranking import Candidates, Ranking

MOST_EXAMPLES = 3000  # terms; the regression takes the cube of this
L2_PENALTY = 1.0  # how much the general weights count, in examples
MOST_RANKED = 800  # the weights gain nothing from more
STEPS = 30
GUESSES = 20
TRAINING_DEPTH = 10


class SupervisedRanker(Ranker):
    """Its log-odds are hybrid's own, plus a correction that fades for a term that is like none of the examples.

    It learns from the true pairs of `hyponyms` and `hypernyms`. `capitals` says which words were typed with one.
    """

    block_terms = 1024

    def __init__(
        self,
        similarity: Similarity,
        known: Matrix,
        hyponyms: Array,
        hypernyms: Array,
        capitals: Array,
        candidates: Candidates,
    ) -> None:
        super().__init__(similarity, known)
        canonical, self._candidates, self._hypernyms = self.index.words.canonical, candidates, np.unique(hypernyms)
        labels = matrix(canonical[hyponyms], canonical[hypernyms], known.shape).sign()
        terms = hyponyms[np.unique(canonical[hyponyms], return_index=True)[1]]
        if len(terms) > MOST_EXAMPLES:
            log.info(f"Learning from {MOST_EXAMPLES:,} of {len(terms):,} example terms. Every given pair still holds.")
        with task("Learning", None):
            votes = Votes(similarity, np.random.default_rng(0).permutation(terms)[:MOST_EXAMPLES])
            self._neighbours, guesses = votes.neighbours, self._guesses(votes)
            self._ridge = KernelRidge(votes, labels[votes.canonical], guesses, capitals)
            self._predicted = WeakKeyDictionary({votes: Predictions(self._ridge, votes, guesses, held_out=True)})
            self._fit(votes)

    def finalists(self, votes: Votes, candidates: Candidates, depth: int) -> Ranking:
        def as_in_examples() -> Candidates:
            """Of the forms of one word, the answer is the one that the examples use."""
            canonical, used = self.index.words.canonical, np.intersect1d(candidates.ids, self._hypernyms)
            return Candidates(np.union1d(used, candidates.ids[~np.isin(canonical[candidates.ids], canonical[used])]))

        offered = candidates.derived("as in examples", as_in_examples)
        rows, others = hypernym_pool(votes, offered, depth, self._predictions(votes).prescore + self.given(votes))
        return Ranking(rows, others, self._scores(votes, rows, others))

    def log_odds(self, votes: Votes, rows: Array, others: Array) -> Array:
        table = self._table(votes, rows, others)
        general, learned = table[:, 0], np.einsum("ij,j->i", table, self._weights) + self._constant
        sureness = np.clip(self._predictions(votes).closeness[rows] / self._usual_closeness, 0, 1) ** 2
        return np.asarray(general + sureness * (learned - general))

    def known_hyponyms(self, hypernyms: Array) -> Matrix:
        """Also the words nearest to the given ones."""
        return super().known_hyponyms(hypernyms) + self._ridge.labels.T.tocsr()[hypernyms] @ self._neighbours.power(4)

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

    def _fit(self, votes: Votes) -> None:
        """Each example is ranked by what the others say of it. The weights start from those that change nothing."""
        labels, count, predictions = self._ridge.labels, min(len(votes.terms), MOST_RANKED), self._predictions(votes)
        rows, others = hypernym_pool(votes, self._candidates, TRAINING_DEPTH, predictions.prescore)
        rows, others = rows[rows < count], others[rows < count]
        table, right = self._table(votes, rows, others), at(labels, rows, self.index.words.canonical[others]) > 0
        self._usual_closeness = max(float(np.quantile(predictions.closeness, 0.1)), 1e-6)
        self._weights, self._constant = np.eye(1, table.shape[1])[0], 0.0
        if right.any() and not right.all():
            limits = np.tile([-np.inf, np.inf], (table.shape[1], 1))
            limits[: 1 + len(predictions.features(rows[:0], others[:0])), 0] = 0
            loss = RankingLoss(table, rows, right, row_sizes(labels), 1 / count)
            self._weights, self._constant = fit(loss, self._weights, L2_PENALTY / count, limits, STEPS)
