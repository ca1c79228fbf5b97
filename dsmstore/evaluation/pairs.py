"""Evaluating measures against gold pairs that have true/false labels or grades."""

from collections.abc import Iterator
from functools import partial
from typing import Any, get_args

import numpy as np
import polars as pl

from dsmstore.arguments import PairsTable, Source
from dsmstore.errors import InputError, check_range, unknown_choice
from dsmstore.evaluation.bootstrap import Bootstrap, Statistic
from dsmstore.evaluation.metrics import Ranking, comparable, spearman
from dsmstore.evaluation.scored import Comparison, Scored
from dsmstore.formats.arrays import Array
from dsmstore.formats.inputs.pairs import read_gold
from dsmstore.reporting import log

DEPTH = 100


def evaluate_pairs(comparison: Comparison, source: Source, table: PairsTable, samples: int, seed: int) -> pl.DataFrame:
    """Return the table `metrics` (measure, metric, value) or `differences` (a bootstrap test of every two measures)."""
    if table not in get_args(PairsTable):
        raise unknown_choice("table", table, get_args(PairsTable))
    check_range("--samples", samples, int(table == "differences"), 1_000_000)
    check_range("--seed", seed, 0, 2**63)
    name, gold = read_gold(source, comparison.resources, comparison.encoding)
    scored = comparison.score(name, pl.DataFrame(gold))
    log.info(f"Coverage: {scored.coverage}.")
    labelled = "label" in scored.gold.columns
    if labelled and not scored.gold["label"].any():
        raise InputError(name, "none of the pairs that the store covers is positive", "Check the labels")
    if table == "concepts":
        if not labelled:
            raise InputError(name, "its pairs are graded, and AP needs labels", "Leave out --table concepts")
        return _ap_by_concept(scored)

    headline = "ap" if labelled else "spearman"
    statistics = {scores.name: _statistic(scores.to_numpy(), scored.gold) for scores in scored.scores}
    bootstrap = Bootstrap(statistics, len(scored.gold), samples, seed, comparison.resources)
    if samples:
        log.info(bootstrap.verdict(headline))
    if table == "differences":
        return bootstrap.differences().select(pl.lit(headline).alias("metric"), pl.all())

    swapped = scored.gold.rename({"hyponym": "hypernym", "hypernym": "hyponym"})
    backward = comparison.scores(swapped.filter("label")) if labelled else None
    rows = []
    for measure in scored.scores.columns:
        rows.append((measure, headline, bootstrap.observed[measure]))
        if samples:
            rows += [(measure, f"{headline}_{end}", value) for end, value in bootstrap.interval(measure).items()]
        metrics = dict(_metrics(scored, measure, backward))
        if backward is not None and measure in comparison.given_columns and backward[measure].has_nulls():
            metrics["direction"] = np.nan  # the file does not score the pairs the other way round
        rows += [(measure, metric, float(value)) for metric, value in metrics.items()]
    return pl.DataFrame(rows, ["measure", "metric", "value"], orient="row").fill_nan(None)


def _ap_by_concept(scored: Scored) -> pl.DataFrame:
    """The AP of each hyponym's own pairs. It is NULL for a hyponym with no true pair."""
    labels, scores = scored.gold["label"].to_numpy(), scored.scores.to_numpy()
    groups = scored.gold.with_row_index().group_by("hyponym").agg("index").sort("hyponym")
    rows = [
        (measure, concept, float(Ranking(column).average_precision(labels[places])))
        for concept, places in groups.iter_rows()
        for measure, column in zip(scored.scores.columns, scores[places].T, strict=True)
    ]
    return pl.DataFrame(rows, ["measure", "concept", "ap"], orient="row").fill_nan(None)


def _statistic(scores: Array, gold: pl.DataFrame) -> Statistic:
    if "label" in gold.columns:
        return partial(Ranking(scores).average_precision, gold["label"].to_numpy())
    return partial(spearman, scores, gold["grade"].to_numpy())


def _metrics(scored: Scored, measure: str, backward: pl.DataFrame | None) -> Iterator[tuple[str, Any]]:
    gold, scores = scored.gold, scored.scores[measure].to_numpy()
    if backward is not None:
        ranking, positive = Ranking(scores), gold["label"].to_numpy()
        yield f"ap_at_{DEPTH}", ranking.average_precision(positive, depth=DEPTH)
        for relation in gold.filter(~pl.col("label"))["relation"].unique().sort() if "relation" in gold.columns else ():
            included = positive | (gold["relation"] == relation).to_numpy()
            yield f"ap_vs_{relation}", ranking.average_precision(positive, included.astype(float))
        yield "direction", _direction(scores[positive], backward[measure].to_numpy())
        if "grade" in gold.columns:
            yield "spearman", spearman(scores, gold["grade"].to_numpy())
    yield "coverage", len(gold) / scored.total


def _direction(forward: Array, backward: Array) -> float:
    """The share of true pairs that score higher the right way round. A tie is half right; a NULL is wrong."""
    answered = ~np.isnan(forward)
    forward, backward = comparable(forward), comparable(backward)
    return float(np.mean(answered * ((forward > backward) + 0.5 * (forward == backward))))
