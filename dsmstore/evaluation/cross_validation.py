"""How well `--examples` does on a user's own examples, each answered by what the others teach."""

from collections import Counter
from typing import Any

import numpy as np
import polars as pl

from dsmstore.discovery.discover import prepare
from dsmstore.discovery.evidence import Reader
from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.hybrid.ranker import Ranker
from dsmstore.errors import UsageError
from dsmstore.evaluation.semeval import DEPTH, term_metrics
from dsmstore.formats.arrays import Array
from dsmstore.reporting import counted, log

FOLDS = 10


def cross_validate(reader: Reader, examples: Any, candidates: Any = None, encoding: str | None = None) -> pl.DataFrame:
    """SemEval's metrics in percent: with the examples, without them, and for the commonest hypernyms of the others."""
    hybrid = Hybrid(reader, reader.session.fork())
    hybrid.read_examples(examples, encoding)
    prepare(hybrid, [], candidates, encoding)
    hyponyms, hypernyms = hybrid.example_pairs()
    plain, offered = hybrid.knowledge.graph.plain, hybrid.ids("candidates")
    _, first, row_of_pair = np.unique(plain[hyponyms], return_index=True, return_inverse=True)
    terms = hyponyms[first]
    if len(terms) < FOLDS:
        raise UsageError(f"Cross-validation needs {FOLDS} example terms or more, and there are {len(terms)}.")
    gold = _lists(row_of_pair, hypernyms, len(terms))
    folds = np.random.default_rng(0).permutation(len(terms)) % FOLDS
    answers = {name: [list[str]()] * len(terms) for name in ("with_examples", "without_examples", "most_frequent")}

    def answer(name: str, ranker: Ranker, rows: Array) -> None:
        for some, block in ranker.blocks(terms[rows], "Cross-validating"):
            found = ranker.rank(block, offered, DEPTH).in_order()
            for row, words in zip(rows[some], _lists(found.terms, found.others, len(block.terms)), strict=True):
                answers[name][row] = words

    answer("without_examples", Ranker(hybrid.knowledge), np.arange(len(terms)))
    for fold in range(FOLDS):
        taught, rows = folds[row_of_pair] != fold, np.flatnonzero(folds == fold)
        answer("with_examples", hybrid.taught(hyponyms[taught], hypernyms[taught], offered), rows)
        commonest = Counter(map(str, hypernyms[taught].tolist())).most_common(DEPTH)
        for row in rows:
            answers["most_frequent"][row] = [word for word, _ in commonest]
    log.info(f"Cross-validated on {counted(len(terms), 'term')} in {FOLDS} folds.")
    values = {name: term_metrics(gold, lists) for name, lists in answers.items()}
    means = {name: [100 * float(each.mean()) for each in metrics.values()] for name, metrics in values.items()}
    return pl.DataFrame({"metric": list(values["most_frequent"])} | means)


def _lists(rows: Array, words: Array, size: int) -> list[list[str]]:
    lists: list[list[str]] = [[] for _ in range(size)]
    for row, word in zip(rows.tolist(), words.tolist(), strict=True):
        lists[row].append(str(word))
    return lists
