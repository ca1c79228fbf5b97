"""The scorer of SemEval-2018 Task 9. Its rules are not the textbook's; docs/reference/evaluation.md gives them."""

import numpy as np
import polars as pl

from dsmstore.arguments import Lists
from dsmstore.errors import InputError
from dsmstore.evaluation.metrics import in_percent
from dsmstore.formats.inputs.semeval import read_lists
from dsmstore.reporting import counted, log

DEPTH = 15
CUTOFFS = (1, 3, 5, 15)


def evaluate_semeval(gold: Lists, predictions: Lists, encoding: str | None = None) -> pl.DataFrame:
    """Return SemEval's metrics in percent. Each input is a file, or a list of hypernyms for each term."""
    (gold_name, right), (name, given) = read_lists(gold, encoding), read_lists(predictions, encoding)
    while right and not right[-1]:  # blank lines after the last term, with any that the predictions have to match
        right.pop()
        if len(given) > len(right) and not given[-1]:
            given.pop()
    if not right or [] in right:
        line = right.index([]) + 1 if right else None
        raise InputError(gold_name, "there is no hypernym", "Give at least one for each term", line)
    if len(given) != len(right):
        cause = f"has {counted(len(given), 'line')}, and {gold_name} has {len(right):,}"
        raise InputError(name, cause, "Give a line for each term, and a blank one where there is no answer")
    log.info(f"{sum(map(bool, given)):,} of {counted(len(right), 'term')} have an answer.")
    if capitals := sum(word != word.lower() for line in right for word in line):
        log.warning(f"As in the official scorer, {counted(capitals, 'gold hypernym')} with capitals can match nothing.")
    return in_percent(value=mean_metrics(right, given))


def mean_metrics(gold: list[list[str]], predictions: list[list[str]]) -> dict[str, float]:
    """Each metric's mean over the terms, from 0 to 1."""
    hits, sizes = np.zeros((len(gold), DEPTH), bool), np.zeros((len(gold), 1))
    for row, (right, given) in enumerate(zip(gold, predictions, strict=True)):
        wanted, ranked = set(right), dict.fromkeys(map(str.lower, given[:DEPTH]))
        sizes[row] = len(right)
        hits[row, : len(ranked)] = [answer in wanted for answer in ranked]
    ranks = np.arange(1, DEPTH + 1)
    hits &= ranks <= sizes
    precisions = hits.cumsum(axis=1) / np.minimum(ranks, sizes)
    headline = {"MAP": precisions.mean(), "MRR": (hits / ranks).max(axis=1).mean()}
    return headline | {f"P@{k}": precisions[:, k - 1].mean() for k in CUTOFFS}
