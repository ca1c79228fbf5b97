"""How well `--examples` does on a user's own examples, each answered by what the others teach."""

from collections import Counter

import numpy as np
import polars as pl

from dsmstore.arguments import Examples, Terms
from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.hybrid.ranker import Ranker
from dsmstore.discovery.inputs import given_examples, given_list
from dsmstore.discovery.notes import note_unknown
from dsmstore.discovery.reader import Reader
from dsmstore.errors import UsageError
from dsmstore.evaluation.metrics import in_percent
from dsmstore.evaluation.semeval import DEPTH, mean_metrics
from dsmstore.formats.arrays import Array, to_texts
from dsmstore.formats.frames import refuse_if_forked
from dsmstore.models.ranking.order import Ranking
from dsmstore.reporting import counted, log

FOLDS = 10


def cross_validate(
    reader: Reader, examples: Examples, candidates: Terms | None = None, encoding: str | None = None
) -> pl.DataFrame:
    """SemEval's metrics in percent: with the examples, without them, and for the commonest hypernyms of the others."""
    refuse_if_forked()
    resources = reader.session.resources
    listed = None if candidates is None else given_list(candidates, resources, encoding)
    found = (
        reader.without_decisions.evidence(Hybrid)
        .with_examples(given_examples(examples, resources, encoding))
        .look_up(to_texts([]), listed)
    )
    hybrid = found.evidence
    assert isinstance(hybrid, Hybrid) and hybrid.labelled is not None
    if found.candidates is not None:
        note_unknown(hybrid.vocabulary, found.candidates, found.candidates.ids < 0, "candidate", "so never an answer")
    true, offered = hybrid.labelled.take(hybrid.labelled.is_true), hybrid.listed or hybrid.vocabulary.candidates()
    true = true.take(np.unique(np.stack(true[:2]), axis=1, return_index=True)[1])
    (hyponyms, hypernyms, _), canonical = true, hybrid.index.words.canonical
    _, first, row_of_pair = np.unique(canonical[hyponyms], return_index=True, return_inverse=True)
    terms = hyponyms[first]
    if len(terms) < FOLDS:
        raise UsageError(f"Cross-validation needs {FOLDS} example terms or more, and there are {len(terms)}.")
    gold = _lists(row_of_pair, hypernyms, len(terms))
    order = np.argsort(terms)
    folds = np.random.default_rng(0).permutation(len(terms)) % FOLDS
    answers = {name: [list[str]()] * len(terms) for name in ("with_examples", "without_examples", "most_frequent")}

    def answer(name: str, ranker: Ranker, rows: Array) -> None:
        ranked = Ranking.join(ranker.hypernyms(terms[rows], offered, DEPTH))
        lists = _lists(order[terms.searchsorted(ranked.terms, sorter=order)], ranked.others, len(terms))
        for row in rows:
            answers[name][row] = lists[row]

    answer("without_examples", hybrid.ranker_for(None), np.arange(len(terms)))
    for fold in range(FOLDS):
        taught, rows = folds[row_of_pair] != fold, np.flatnonzero(folds == fold)
        is_asked = np.isin(canonical[hybrid.labelled.hyponyms], canonical[terms[rows]])
        answer("with_examples", hybrid.ranker_for(hybrid.labelled.take(~is_asked)), rows)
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
