"""What labelled terms say of other terms: ridge regression over how alike they are, and which labels go together."""

import numpy as np
from scipy.sparse import csr_array, hstack

from dsmstore.discovery.hybrid.matrices import Matrix, at, best, matrix, rows_of, scaled, shares, weighted, with_values
from dsmstore.discovery.hybrid.votes import Block
from dsmstore.formats.arrays import Array

NARROWNESS = 3
RIDGE = 0.5
NEAREST = 30
PROPOSED = 60


def _top_features(block: Block) -> tuple[Array, Array, Array]:
    """Of the terms that have no vector."""
    rows = np.flatnonzero(~block.knowledge.vectors.covers[block.terms])
    places, features, weights = block.knowledge.contexts.top_features(block.terms[rows])
    return rows[places], features, weights


class Precedents:
    """`labels` has the right answers to the block's terms, and `guesses` the chances that hybrid gave alone.

    `capitals` says which words were typed with a capital, which tells names from other terms.
    """

    def __init__(self, block: Block, labels: Matrix, guesses: Matrix, capitals: Array) -> None:
        self.terms, self.labels, self.guesses, self._capitals = block.plain, labels, guesses, capitals
        self.counts, self.expected = labels.sum(axis=0), guesses.sum(axis=0)
        self._features = np.unique(_top_features(block)[1])
        self._dense, self._sparse, self._lengths = self._portraits(block)
        self._form_lengths = self._forms(block)[2]
        self.own_likeness = self.likeness(block)
        self.inverse = np.linalg.inv(self.own_likeness + RIDGE * np.eye(len(self.terms))).astype(np.float32)

    def likeness(self, block: Block) -> Array:
        """From 0 to 1, for each term and each example: by vectors, leading answers, spelling and capitals."""
        (dense, sparse, lengths), (forms, members, form_lengths) = self._portraits(block), self._forms(block)
        spelling = scaled(forms, 1 / form_lengths) @ weighted(members, 1 / self._form_lengths)
        products = dense.astype(float) @ self._dense.T + (sparse @ self._sparse.T + spelling).toarray()
        return np.asarray(np.exp(NARROWNESS * (products / np.outer(lengths, self._lengths) - 1)), np.float32)

    def _portraits(self, block: Block) -> tuple[Array, Matrix, Array]:
        """The dense and the sparse parts of each term, which count the same, and its length with its spelling."""
        case = np.eye(2, dtype=np.float32)[self._capitals[block.asked].astype(int)]
        dense = np.hstack([block.vectors, block.knowledge.vectors.means(block.top), case])
        rows, features, weights = _top_features(block)
        # Features that no example has still count towards a term's length.
        known, others = np.isin(features, self._features), len(self._features)
        values = np.sqrt(weights / np.bincount(rows, weights)[rows])[known]
        columns = np.searchsorted(self._features, features[known])
        contexts = matrix(rows[known], columns, (len(dense), others), values)
        leaders = shares(block.leaders).sqrt()
        parts = (dense**2).sum(axis=1) + (np.diff(leaders.indptr) > 0) + np.isin(np.arange(len(dense)), rows) + 1
        return dense, hstack([leaders, contexts], "csr"), np.sqrt(parts)

    def _forms(self, block: Block) -> tuple[Matrix, Matrix, Array]:
        """Terms by forms and forms by examples, where rare forms weigh more, and the length of each term's row."""
        forms, members, _ = block.knowledge.words.forms(block.plain, self.terms)
        members = members[:, self.terms]
        rarity = np.log1p(len(self.terms) / np.maximum(members.sum(axis=1), 1))
        forms = weighted(forms, rarity)
        return forms, scaled(members, rarity), np.sqrt(forms.power(2).sum(axis=1) + 1e-12)


class Analogies:
    """What the examples say of a block's terms. If `held_out`, those are the examples: none sees its labels."""

    def __init__(self, precedents: Precedents, block: Block, guesses: Matrix, held_out: bool = False) -> None:
        self._precedents, self._held_out, labels = precedents, held_out, precedents.labels
        likeness = precedents.own_likeness.copy() if held_out else precedents.likeness(block)
        if held_out:  # leaving one out of a ridge regression has a closed form
            self._mix = -precedents.inverse / precedents.inverse.diagonal()[:, None]
            np.fill_diagonal(self._mix, 0)
            np.fill_diagonal(likeness, 0)
        else:
            self._mix = (likeness.astype(float) @ precedents.inverse).astype(np.float32)
        self.closeness: Array = likeness.max(axis=1)
        self.nearest = shares(best(csr_array(likeness**2), NEAREST))
        self._local, self._local_guesses = self.nearest @ labels, self.nearest @ precedents.guesses
        self._with_leaders = self._companions(block.top, 1, True)
        self._with_answers = self._companions(shares(guesses.power(2)), 0.5, False)
        self.promise = best(self._local + 0.3 * self._with_leaders, PROPOSED)

    def signals(self, rows: Array, words: Array) -> dict[str, Array]:
        known = self._precedents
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
            "with_leaders": np.sqrt(at(self._with_leaders, rows, words)),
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

    def _companions(self, answers: Matrix, doubt: float, itself: bool) -> Matrix:
        """The other labels of the examples that have a term's likely answers among theirs."""
        labels, rows = self._precedents.labels, rows_of(answers)
        counts = self._precedents.counts[answers.indices] - self._held_out * at(
            labels, rows * self._held_out, answers.indices
        )
        each = with_values(answers, answers.data / (counts + doubt))
        examples = each @ labels.T
        if self._held_out:
            examples = with_values(examples, examples.data * (examples.indices != rows_of(examples)))
        votes = examples @ labels
        if not itself:
            votes -= with_values(answers, answers.data * counts / (counts + doubt))
        return with_values(votes, votes.data * (votes.data > 1e-6))
