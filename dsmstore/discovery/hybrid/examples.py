"""Learn from a user's examples: a term probably has the hypernyms of the example terms that are like it.

A kernel ridge regression predicts each term's labels from the examples. The model in examples.json then weighs those
predictions against the score that the pair has without examples.
"""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array, hstack

from dsmstore.discovery.hybrid.ranker import FIRST_DEPTH, Ranker
from dsmstore.discovery.hybrid.votes import Votes
from dsmstore.formats.arrays import Array
from dsmstore.language.definition import matching
from dsmstore.models.lookup import Lookup
from dsmstore.models.ranking.features import Columns, Feature
from dsmstore.models.ranking.model import Model
from dsmstore.models.ranking.order import Candidates
from dsmstore.models.sparse import Matrix, at, matrix, normalize_rows, row_ids, row_sizes, top_k, with_values
from dsmstore.reporting import counted, log, task

MODEL_FILE = Path(__file__).with_name("examples.json")
FEATURES = [
    Feature("without", "The pair's log-odds without examples."),
    Feature("count", "How often the text states the pair."),
    Feature("is_head", "Whether the candidate is a head of the term."),
    Feature("regression", "The regression's prediction that the candidate is a label of the term.", 1),
    Feature("regression_gap", "The same, less the prediction for the term's likeliest label.", 1),
    Feature("correction", "Its prediction of how much hybrid underrates the candidate for such terms.", 1),
    Feature("rejection", "Its prediction that the user would call the pair false.", -1),
    Feature("nearby", "The share of the nearest examples that have the candidate as a label.", 1),
    Feature("nearby_expected", "The share that hybrid expects to have it.", -1),
    Feature("nearby_rejected", "The share for which the user called it false.", -1),
    Feature("share", "The share of all examples that have it."),
    Feature("surprise", "The logarithm of how many have it, less that of how many hybrid expects to.", 1),
    Feature("companions", "How often it is a label together with the answers that hybrid gives the term.", 1),
    Feature("closeness", "How alike the term and its nearest example are."),
    Feature("relative_closeness", "The same, as a multiple of how alike an example and its nearest other one are."),
    Feature("examples", "The number of example terms."),
    Feature("labels_each", "The mean number of labels that an example has."),
]
MOST_EXAMPLES = 3000  # terms. The time that the regression takes grows with the cube of this
BYTES_PER_EXAMPLE = 110_000  # of memory
ALPHA = 0.5  # the ridge penalty
# Examples that are much alike say little about other terms, so they get a narrower kernel: within these limits, the one
# in which an example and its nearest neighbour usually have this similarity.
GAMMAS, USUAL_CLOSENESS = (3, 9), 0.25
NEAREST, PROPOSED = 30, 40  # examples, and labels
ENDINGS, FORMS = (3, 4, 6), 1 << 18  # a term's words, and its endings of so many letters, are hashed to so many columns


@cache
def examples_model() -> Model:
    return Model.load(MODEL_FILE, FEATURES)


def with_examples(
    base: Ranker, pairs: Array, is_true: Array, candidates: Candidates, typed: Sequence[Lookup]
) -> Ranker:
    """Return a ranker that obeys and learns from some pairs of ids, which are given as two rows.

    `typed` has terms as the user wrote them. Their capital letters tell names from other terms.
    """
    # A pair that is called both true and false is false.
    labels = base.index.pair_matrix(pairs[0], pairs[1], np.where(is_true, 1, -len(is_true))).sign()
    has_capital = np.zeros((len(typed), base.index.size + 1), bool)
    for flags, lookup in zip(has_capital, typed, strict=True):
        flags[lookup.ids[matching(lookup.terms, r"^\p{Lu}")]] = True
    if not labels.nnz:
        return base
    return replace(base, known=labels, stages=[*base.stages, Examples(base, labels, candidates, has_capital)])


class Examples:
    """Corrects the scores of the ranker `base` by what the user's example pairs teach.

    `labels` has hyponyms as rows and hypernyms as columns: 1 for a true pair, and -1 for a false one.
    `has_capital` has a row for the examples, and one for the terms that are asked about.
    """

    name = "examples"

    def __init__(self, base: Ranker, labels: Matrix, candidates: Candidates, has_capital: Array) -> None:
        self._base, self._candidates, self._has_capital = base, candidates, has_capital.max(axis=0)
        terms = np.flatnonzero(row_sizes(labels))
        if len(terms) > MOST_EXAMPLES:
            log.info(f"Learning from {MOST_EXAMPLES:,} of {len(terms):,} example terms. Every given pair still holds.")
            terms = np.sort(np.random.default_rng(0).choice(terms, MOST_EXAMPLES, replace=False))
        resources = base.similarity.reader.session.resources
        resources.require(BYTES_PER_EXAMPLE * len(terms), f"Learning from {counted(len(terms), 'example term')}")
        with task("Learning", None):
            votes = base.votes(terms)
            self._expected = self._answers(votes)  # this and the next two are examples by words
            self._description = self._describe(votes, self._expected, has_capital[0])
            distances, identity = self._distances(*self._description), np.eye(len(terms))
            usual = np.median((distances + identity).min(axis=1))  # from an example to its nearest neighbour
            self._gamma = float(np.clip(-np.log(USUAL_CLOSENESS) / max(usual, 1e-6), *GAMMAS))
            self._inverse = np.linalg.inv(np.exp(-self._gamma * distances) + ALPHA * identity)
            self._usual_closeness = np.exp(-self._gamma * usual) if len(terms) > 1 else np.nan
        labels = labels[terms]
        self.terms, self.true, self._false = (
            terms,
            with_values(labels, labels.data > 0),
            with_values(labels, labels.data < 0),
        )
        self._compared: WeakKeyDictionary[Votes, tuple[Array, Matrix]] = WeakKeyDictionary()

    def nearest(self, votes: Votes) -> Matrix:
        """Terms by examples: the weights of each term's nearest examples, which sum to 1."""
        return normalize_rows(top_k(csr_array(self._compare(votes)[0] ** 2), NEAREST))

    def propose(self, votes: Votes, candidates: Candidates, is_listed: bool) -> Matrix:
        return top_k(self.nearest(votes) @ self.true + 0.3 * self._companions(votes), PROPOSED)

    def propose_hyponyms(self, votes: Votes, candidates: Candidates) -> Matrix:
        """The words that are most like the examples which have each term as a label."""
        examples = self._base.votes(self.terms)
        similar = examples.as_matrix(examples.similar(candidates, NEAREST, "lin", np.arange(len(self.terms))))
        return self.true.T.tocsr()[votes.canonical] @ similar.power(4)

    def adjust(self, votes: Votes, rows: Array, others: Array, log_odds: Array, text: Columns) -> Array:
        return np.asarray(log_odds + examples_model().log_odds(self.features(votes, rows, others, log_odds, text)))

    def features(self, votes: Votes, rows: Array, others: Array, log_odds: Array, text: Columns) -> dict[str, Array]:
        words, places = np.unique(votes.index.words.canonical[others], return_inverse=True)
        similarities, nearest = self._compare(votes)[0], self.nearest(votes)
        weights = (similarities @ self._inverse).astype(np.float32)  # terms by examples, as the regression has them
        true, false, expected = (cells[:, words] for cells in (self.true, self._false, self._expected))
        best = (weights @ self.true[:, np.unique(self.true.indices)]).max(axis=1, initial=0)
        regression, counts = (weights @ true)[rows, places], true.sum(axis=0)[places]
        return {
            "without": log_odds,
            "count": text["count"],
            "is_head": text["is_head"],
            "regression": regression,
            "regression_gap": regression - best[rows],
            "correction": regression - (weights @ expected)[rows, places],
            "rejection": (weights @ false)[rows, places],
            "nearby": at(nearest @ true, rows, places),
            "nearby_expected": at(nearest @ expected, rows, places),
            "nearby_rejected": at(nearest @ false, rows, places),
            "share": counts / len(self.terms),
            "surprise": np.log((counts + 0.5) / (expected.sum(axis=0)[places] + 0.5)),
            "companions": at(self._companions(votes), rows, words[places]),
            "closeness": similarities.max(axis=1)[rows],
            "relative_closeness": similarities.max(axis=1)[rows] / self._usual_closeness,
            "examples": np.full(len(rows), len(self.terms)),
            "labels_each": np.full(len(rows), self.true.nnz / len(self.terms)),
        }

    def _compare(self, votes: Votes) -> tuple[Array, Matrix]:
        """Terms by examples: how alike they are. And terms by words: their answers without examples."""
        if votes not in self._compared:
            answers = self._answers(votes)
            distances = self._distances(*self._describe(votes, answers, self._has_capital))
            self._compared[votes] = np.exp(-self._gamma * distances), answers
        return self._compared[votes]

    def _companions(self, votes: Votes) -> Matrix:
        """Terms by words: the labels of the examples that have the term's likely answers among their labels."""
        likely = normalize_rows(self._compare(votes)[1].power(2))
        return likely @ normalize_rows(self.true.T.tocsr(), 0.5) @ self.true

    def _answers(self, votes: Votes) -> Matrix:
        rows, others, scores = self._base.hypernyms(votes, self._candidates, FIRST_DEPTH).best(FIRST_DEPTH)
        return matrix(rows, votes.index.words.canonical[others], votes.shape, scores)

    def _describe(self, votes: Votes, answers: Matrix, has_capital: Array) -> tuple[Array, Matrix]:
        """Describe each term by a vector of length 1, in a dense and a sparse part. Each ingredient counts the same."""
        dense = [np.eye(2, dtype=np.float32)[has_capital[votes.terms].astype(int)], *votes.vectors.values()]
        dense += [embedding.centroids(answers) for embedding in votes.similarity.embeddings.values()]
        dense += [stage.describe(votes) for stage in self._base.stages if hasattr(stage, "describe")]
        forms = [[*key.split(), *(f"-{key[-letters:]}" for letters in ENDINGS)] for key in votes.keys.to_pylist()]
        columns = np.array([zlib.crc32(form.encode()) % FORMS for own in forms for form in own])
        spelled = matrix(np.repeat(range(len(forms)), list(map(len, forms))), columns, (len(forms), FORMS))
        vectors, sparse = np.hstack(dense), hstack([normalize_rows(part).sqrt() for part in (answers, spelled)], "csr")
        scales = ((vectors**2).sum(axis=1) + sparse.power(2).sum(axis=1)) ** -0.5
        return vectors * scales[:, None], with_values(sparse, sparse.data * scales[row_ids(sparse)])

    def _distances(self, dense: Array, sparse: Matrix) -> Array:
        """The cosine distances of some terms to the examples: 0 for the same term, and near 1 for an unrelated one."""
        cosines = dense @ self._description[0].T + (sparse @ self._description[1].T).toarray()
        return np.asarray(1 - cosines)
