"""Cross-validate `--examples`: answer each of the user's examples after learning from the other examples."""

from collections import Counter

import numpy as np
import polars as pl

from dsmstore.arguments import Examples, Terms
from dsmstore.discovery.hybrid.examples import with_examples
from dsmstore.discovery.hybrid.method import Hybrid, Question
from dsmstore.discovery.hybrid.ranker import Ranker
from dsmstore.discovery.inputs import as_texts, given_examples, given_list
from dsmstore.discovery.notes import note_unknown
from dsmstore.discovery.reader import Reader
from dsmstore.errors import UsageError
from dsmstore.evaluation.metrics import in_percent
from dsmstore.evaluation.semeval import DEPTH, mean_metrics
from dsmstore.formats.arrays import Array, to_numpy
from dsmstore.formats.frames import refuse_if_forked
from dsmstore.models.lookup import Lookup
from dsmstore.models.ranking.order import Candidates, Ranking
from dsmstore.reporting import counted, log

FOLDS = 10


def cross_validate(
    reader: Reader, examples: Examples, candidates: Terms | None = None, encoding: str | None = None
) -> pl.DataFrame:
    """Return SemEval's metrics in percent for three runs: with examples, without, and a most-frequent baseline."""
    refuse_if_forked()
    resources = reader.session.resources
    listed = None if candidates is None else given_list(candidates, resources, encoding)
    given = given_examples(examples, resources, encoding)
    typed, texts = as_texts(given["hyponym"]), as_texts(given["hyponym"], given["hypernym"])
    question = Question(wanted=texts, seeks_hypernyms=True)
    found = reader.evidence(Hybrid).asked(question).look_up(typed.unique(), listed)
    hybrid = found.evidence
    assert isinstance(hybrid, Hybrid)
    offered = hybrid.vocabulary.candidates()
    if found.candidates is not None:
        note_unknown(hybrid.vocabulary, found.candidates, found.candidates.ids < 0, "candidate", "so never an answer")
        offered = Candidates(np.setdiff1d(found.candidates.ids, [-1]))
    pairs, is_true = hybrid.ids(texts).reshape(2, -1), to_numpy(given["label"])
    hyponyms, hypernyms = np.unique(pairs[:, is_true & (pairs >= 0).all(axis=0)], axis=1)
    canonical, capitals = hybrid.ranker.index.words.canonical, [Lookup(typed, pairs[0])]
    _, first, row_of_pair = np.unique(canonical[hyponyms], return_index=True, return_inverse=True)
    terms = hyponyms[first]
    if len(terms) < FOLDS:
        raise UsageError(f"Cross-validation needs {FOLDS} example terms or more, and there are {len(terms)}.")
    gold = _lists(row_of_pair, hypernyms, len(terms))
    order = np.argsort(terms)
    folds = np.random.default_rng(0).permutation(len(terms)) % FOLDS
    answers = {name: [list[str]()] * len(terms) for name in ("with_examples", "without_examples", "most_frequent")}

    def answer(name: str, ranker: Ranker, rows: Array) -> None:
        ranked = Ranking.join(ranker.search(terms[rows], offered, DEPTH))
        lists = _lists(order[terms.searchsorted(ranked.terms, sorter=order)], ranked.others, len(terms))
        for row in rows:
            answers[name][row] = lists[row]

    answer("without_examples", hybrid.ranker, np.arange(len(terms)))
    for fold in range(FOLDS):
        taught, rows = folds[row_of_pair] != fold, np.flatnonzero(folds == fold)
        is_given = ~np.isin(canonical[pairs[0]], canonical[terms[rows]])
        ranker = with_examples(hybrid.ranker, pairs[:, is_given], is_true[is_given], offered, capitals)
        answer("with_examples", ranker, rows)
        commonest = Counter(map(str, hypernyms[taught].tolist())).most_common(DEPTH)
        for row in rows:
            answers["most_frequent"][row] = [word for word, _ in commonest]
    log.info(f"Cross-validated on {counted(len(terms), 'term')} in {FOLDS} folds.")
    return in_percent(**{name: mean_metrics(gold, lists) for name, lists in answers.items()})


def _lists(rows: Array, words: Array, size: int) -> list[list[str]]:
    lists: list[list[str]] = [[] for _ in range(size)]
    for row, word in zip(rows.tolist(), words.tolist(), strict=True):
        lists[row].append(str(word))
    return lists
