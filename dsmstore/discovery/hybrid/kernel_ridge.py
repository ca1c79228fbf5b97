"""What labelled terms say of other terms: ridge regression over how alike they are, and which labels go together."""

import numpy as np
from scipy.sparse import csr_array

from dsmstore.discovery.hybrid.index import Index
from dsmstore.discovery.hybrid.lessons import Lesson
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

MOST_EXAMPLES = 3000  # terms; the regression takes the cube of this
BYTES_PER_EXAMPLE = 110_000  # while it is learned from
ENCODED = 1.4  # the length of an encoder's vector among the other parts
GAMMA = 3  # how narrow the kernel is
ALPHA = 0.5  # the ridge penalty
NEAREST = 30
PROPOSED = 60


def _top_features(votes: Votes) -> tuple[Array, Array, Array]:
    """Of the terms that have no vector."""
    rows = np.flatnonzero(~votes.index.has_vector(votes.terms))
    places, features, weights = votes.similarity.top_features(votes.terms[rows])
    return rows[places], features, weights


def _feature_vectors(votes: Votes, capitals: Array, known_features: Array) -> tuple[Array, Matrix, Matrix, Array]:
    """Each term's vectors, leading answers and contexts, which count the same, and its length with its spelling."""
    case = np.eye(2, dtype=np.float32)[capitals[votes.terms].astype(int)]
    encoded = [] if votes.similarity.encoded is None else [ENCODED * votes.encoded_vectors]
    dense = np.hstack([votes.vectors, votes.top_centroids, *encoded, case])
    rows, features, weights = _top_features(votes)
    # Features that no example has still count towards a term's length.
    known = np.isin(features, known_features)
    values = np.sqrt(weights / np.bincount(rows, weights)[rows])[known]
    columns = np.searchsorted(known_features, features[known])
    contexts = matrix(rows[known], columns, (len(dense), len(known_features)), values)
    leading = normalize_rows(votes.first_pass_top).sqrt()
    parts = (dense**2).sum(axis=1) + (np.diff(leading.indptr) > 0) + np.isin(np.arange(len(dense)), rows) + 1
    return dense, leading, contexts, np.sqrt(parts)


class KernelRidge:
    """`labels` is the example `terms` by words. `capitals` says which words were typed with one, as names are."""

    def __init__(self, index: Index, terms: Array, labels: Matrix, capitals: Array, lesson: Lesson) -> None:
        self.terms, self.labels, self._capitals, self.lesson, count = terms, labels, capitals, lesson, len(terms)
        self.guesses: Matrix = lesson["guesses"]
        self.counts, self.expected = labels.sum(axis=0), self.guesses.sum(axis=0)
        cells = lesson["context_weights"], lesson["contexts"], lesson["context_starts"]
        self._contexts = csr_array(cells, (count, len(lesson["features"])))
        self._forms = Forms.of(index.keys.take(to_arrow(terms)), np.arange(count), count)
        self._rarity = np.log1p(count / self._forms.members.sum(axis=1))
        self._own_forms = self._form_vectors(index, terms).T.tocsr()

    @classmethod
    def fit(cls, votes: Votes, labels: Matrix, guesses: Matrix, capitals: Array) -> "KernelRidge":
        """For the terms of some votes. `guesses` has the scores that hybrid gave alone."""
        features = np.unique(_top_features(votes)[1])
        dense, leading, contexts, lengths = _feature_vectors(votes, capitals, features)
        lesson = {"guesses": guesses, "features": features, "dense": dense, "leading": leading, "lengths": lengths}
        lesson |= {"context_weights": contexts.data, "contexts": contexts.indices, "context_starts": contexts.indptr}
        ridge = cls(votes.index, votes.canonical, labels, capitals, lesson)
        lesson["inverse"] = np.linalg.inv(ridge.similarity(votes) + ALPHA * np.eye(len(dense))).astype(np.float32)
        return ridge

    def similarity(self, votes: Votes) -> Array:
        """Terms by examples, from 0 to 1: by vectors, leading answers, spelling and capitals."""
        own = self.lesson
        dense, leading, contexts, lengths = _feature_vectors(votes, self._capitals, own["features"])
        spelling = self._form_vectors(votes.index, votes.canonical) @ self._own_forms
        sparse = leading @ own["leading"].T + contexts @ self._contexts.T + spelling
        products = dense.astype(float) @ own["dense"].T + sparse.toarray()
        return np.asarray(np.exp(GAMMA * (products / np.outer(lengths, own["lengths"]) - 1)), np.float32)

    def mix(self, similarity: Array) -> Array:
        """Terms by examples: how much each one's labels count in the regression."""
        return np.asarray(similarity.astype(float) @ self.lesson["inverse"], np.float32)

    @staticmethod
    def regressed(mix: Array, targets: Matrix, rows: Array, words: Array) -> Array:
        """`(mix @ targets)[rows, words]`."""
        distinct, places = np.unique(words, return_inverse=True)
        columns = targets[:, distinct].T.tocsr()
        used = np.flatnonzero(np.diff(columns.indptr))
        table = np.vstack([columns[used] @ mix.T, np.zeros(len(mix), np.float32)])
        place = np.full(len(distinct), len(used))
        place[used] = np.arange(len(used))
        return np.asarray(table[place[places], rows])

    def _form_vectors(self, index: Index, terms: Array) -> Matrix:
        """Terms by the examples' forms, where rare ones weigh more. With its other forms, a row has the length 1."""
        forms, others = self._forms.in_terms(index.keys.take(to_arrow(terms)))
        forms = scale_columns(forms, self._rarity)
        return scale_rows(forms, (forms.power(2).sum(axis=1) + others * np.log1p(len(self.terms)) ** 2 + 1e-12) ** -0.5)


class Predictions:
    """What the examples say of some terms. If `held_out`, those are the examples: none sees its labels."""

    def __init__(self, ridge: KernelRidge, votes: Votes, guesses: Matrix, held_out: bool = False) -> None:
        self._ridge, self._held_out, labels = ridge, held_out, ridge.labels
        similarity = ridge.similarity(votes)
        if held_out:  # leaving one out of a ridge regression has a closed form
            self._mix = -ridge.lesson["inverse"] / ridge.lesson["inverse"].diagonal()[:, None]
            np.fill_diagonal(self._mix, 0)
            np.fill_diagonal(similarity, 0)
        else:
            self._mix = ridge.mix(similarity)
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
        regression = known.regressed(self._mix, known.labels, rows, words)
        return {
            "regression": regression,
            "correction": regression - known.regressed(self._mix, known.guesses, rows, words),
            "surprise": np.log(
                (known.counts[words] - own + 0.5) / (np.maximum(known.expected[words] - own_guess, 0) + 0.5)
            ),
            "local_surprise": np.log(
                (at(self._local, rows, words) + 0.02) / (at(self._local_guesses, rows, words) + 0.02)
            ),
            "with_top": np.sqrt(at(self._with_top, rows, words)),
            "with_answers": np.sqrt(at(self._with_answers, rows, words)),
        }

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
