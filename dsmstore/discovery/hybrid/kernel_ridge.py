"""What labelled terms say of other terms: ridge regression over how alike they are, and which labels go together."""

import numpy as np
from scipy.sparse import csr_array, hstack

from dsmstore.discovery.hybrid.sparse import (
    Matrix,
    at,
    matrix,
    normalize_rows,
    row_ids,
    scale_columns,
    scale_rows,
    top_k,
    with_values,
)
from dsmstore.discovery.hybrid.spelling import Forms
from dsmstore.discovery.hybrid.votes import Votes
from dsmstore.formats.arrays import Array, to_arrow

GAMMA = 3  # how narrow the kernel is
ALPHA = 0.5  # the ridge penalty
NEAREST = 30
PROPOSED = 60


def _top_features(votes: Votes) -> tuple[Array, Array, Array]:
    """Of the terms that have no vector."""
    rows = np.flatnonzero(~votes.index.has_vector(votes.terms))
    places, features, weights = votes.similarity.top_features(votes.terms[rows])
    return rows[places], features, weights


class KernelRidge:
    """`labels` and `guesses` are example terms by words: the right answers, and the scores that hybrid gave alone.

    `capitals` says which words were typed with a capital, which tells names from other terms.
    """

    def __init__(self, votes: Votes, labels: Matrix, guesses: Matrix, capitals: Array) -> None:
        self.terms, self.labels, self.guesses, self._capitals = votes.canonical, labels, guesses, capitals
        self.counts, self.expected, count = labels.sum(axis=0), guesses.sum(axis=0), len(self.terms)
        self._features = np.unique(_top_features(votes)[1])
        self._dense, self._sparse, self._lengths = self._feature_vectors(votes)
        self._forms = Forms.of(votes.index.keys.take(to_arrow(self.terms)), np.arange(count), count)
        self._rarity = np.log1p(count / self._forms.members.sum(axis=1))
        self._own_forms = self._form_vectors(votes).T.tocsr()
        self.gram = self.similarity(votes)
        self.inverse = np.linalg.inv(self.gram + ALPHA * np.eye(count)).astype(np.float32)

    def similarity(self, votes: Votes) -> Array:
        """Terms by examples, from 0 to 1: by vectors, leading answers, spelling and capitals."""
        (dense, sparse, lengths), spelling = self._feature_vectors(votes), self._form_vectors(votes) @ self._own_forms
        products = dense.astype(float) @ self._dense.T + (sparse @ self._sparse.T + spelling).toarray()
        return np.asarray(np.exp(GAMMA * (products / np.outer(lengths, self._lengths) - 1)), np.float32)

    def _feature_vectors(self, votes: Votes) -> tuple[Array, Matrix, Array]:
        """The dense and the sparse parts of each term, which count the same, and its length with its spelling."""
        case = np.eye(2, dtype=np.float32)[self._capitals[votes.terms].astype(int)]
        dense = np.hstack([votes.vectors, votes.top_centroids, case])
        rows, features, weights = _top_features(votes)
        # Features that no example has still count towards a term's length.
        known, others = np.isin(features, self._features), len(self._features)
        values = np.sqrt(weights / np.bincount(rows, weights)[rows])[known]
        columns = np.searchsorted(self._features, features[known])
        contexts = matrix(rows[known], columns, (len(dense), others), values)
        leading = normalize_rows(votes.first_pass_top).sqrt()
        parts = (dense**2).sum(axis=1) + (np.diff(leading.indptr) > 0) + np.isin(np.arange(len(dense)), rows) + 1
        return dense, hstack([leading, contexts], "csr"), np.sqrt(parts)

    def _form_vectors(self, votes: Votes) -> Matrix:
        """Terms by the examples' forms, where rare ones weigh more. With its other forms, a row has the length 1."""
        forms, others = self._forms.in_terms(votes.index.keys.take(to_arrow(votes.canonical)))
        forms = scale_columns(forms, self._rarity)
        return scale_rows(forms, (forms.power(2).sum(axis=1) + others * np.log1p(len(self.terms)) ** 2 + 1e-12) ** -0.5)


class Predictions:
    """What the examples say of some terms. If `held_out`, those are the examples: none sees its labels."""

    def __init__(self, ridge: KernelRidge, votes: Votes, guesses: Matrix, held_out: bool = False) -> None:
        self._ridge, self._held_out, labels = ridge, held_out, ridge.labels
        similarity = ridge.gram.copy() if held_out else ridge.similarity(votes)
        if held_out:  # leaving one out of a ridge regression has a closed form
            self._mix = -ridge.inverse / ridge.inverse.diagonal()[:, None]
            np.fill_diagonal(self._mix, 0)
            np.fill_diagonal(similarity, 0)
        else:
            self._mix = (similarity.astype(float) @ ridge.inverse).astype(np.float32)
        self.closeness: Array = similarity.max(axis=1)
        self.nearest = normalize_rows(top_k(csr_array(similarity**2), NEAREST))
        self._local, self._local_guesses = self.nearest @ labels, self.nearest @ ridge.guesses
        self._with_top = self._companions(votes.top, 1, True)
        self._with_answers = self._companions(normalize_rows(guesses.power(2)), 0.5, False)
        self.prescore = top_k(self._local + 0.3 * self._with_top, PROPOSED)

    def features(self, rows: Array, words: Array) -> dict[str, Array]:
        known = self._ridge
        own, own_guess = (
            self._held_out * at(cells, rows * self._held_out, words) for cells in (known.labels, known.guesses)
        )
        regression = self._regressed(known.labels, rows, words)
        return {
            "regression": regression,
            "correction": regression - self._regressed(known.guesses, rows, words),
            "surprise": np.log(
                (known.counts[words] - own + 0.5) / (np.maximum(known.expected[words] - own_guess, 0) + 0.5)
            ),
            "local_surprise": np.log(
                (at(self._local, rows, words) + 0.02) / (at(self._local_guesses, rows, words) + 0.02)
            ),
            "with_top": np.sqrt(at(self._with_top, rows, words)),
            "with_answers": np.sqrt(at(self._with_answers, rows, words)),
        }

    def _regressed(self, targets: Matrix, rows: Array, words: Array) -> Array:
        distinct, places = np.unique(words, return_inverse=True)
        columns = targets[:, distinct].T.tocsr()
        used = np.flatnonzero(np.diff(columns.indptr))
        table = np.vstack([columns[used] @ self._mix.T, np.zeros(len(self._mix), np.float32)])
        place = np.full(len(distinct), len(used))
        place[used] = np.arange(len(used))
        return np.asarray(table[place[places], rows])

    def _companions(self, answers: Matrix, smoothing: float, itself: bool) -> Matrix:
        """The other labels of the examples that have a term's likely answers among theirs."""
        labels, rows = self._ridge.labels, row_ids(answers)
        counts = self._ridge.counts[answers.indices] - self._held_out * at(
            labels, rows * self._held_out, answers.indices
        )
        each = with_values(answers, answers.data / (counts + smoothing))
        examples = each @ labels.T
        if self._held_out:
            examples = with_values(examples, examples.data * (examples.indices != row_ids(examples)))
        shared = examples @ labels
        if not itself:
            shared -= with_values(answers, answers.data * counts / (counts + smoothing))
        return with_values(shared, shared.data * (shared.data > 1e-6))
