"""Measures held against labelled or graded pairs."""

from collections.abc import Iterator
from functools import partial
from typing import Any, get_args

import numpy as np
import polars as pl

from dsmstore.arguments import Methods, PairsTable, Source
from dsmstore.discovery.reader import Reader
from dsmstore.errors import InputError, check_range, unknown_choice
from dsmstore.evaluation.bootstrap import Bootstrap, Statistic
from dsmstore.evaluation.metrics import Ranking, comparable, spearman
from dsmstore.evaluation.scored import Scored, score_gold, with_baseline
from dsmstore.formats.arrays import Array
from dsmstore.formats.frames import refuse_if_forked
from dsmstore.formats.inputs.pairs import read_gold
from dsmstore.reporting import log

DEPTH = 100


def evaluate_pairs(
    reader: Reader,
    source: Source,
    measures: Methods | None = None,
    table: PairsTable = "metrics",
    samples: int = 2000,
    seed: int = 0,
    encoding: str | None = None,
) -> pl.DataFrame:
    """`metrics` has measure, metric, value. `differences` compares every two measures by the bootstrap."""
    refuse_if_forked()
    if table not in get_args(PairsTable):
        raise unknown_choice("table", table, get_args(PairsTable))
    check_range("--samples", samples, int(table == "differences"), 1_000_000)
    check_range("--seed", seed, 0, 2**63)
    chosen = with_baseline(reader, measures)
    name, gold = read_gold(source, reader.session.resources, encoding)
    scored = score_gold(reader, name, pl.DataFrame(gold), chosen)
    log.info(f"Coverage: {scored.coverage}.")
    labelled = "label" in scored.gold.columns
    if labelled and not scored.gold["label"].any():
        raise InputError(name, "none of the pairs that the store covers is positive", "Check the labels")

    headline = "ap" if labelled else "spearman"
    statistics = {scores.name: _statistic(scores.to_numpy(), scored.gold) for scores in scored.scores}
    bootstrap = Bootstrap(statistics, len(scored.gold), samples, seed, reader.session.resources)
    if samples:
        log.info(bootstrap.verdict(headline))
    if table == "differences":
        return bootstrap.differences().select(pl.lit(headline).alias("metric"), pl.all())

    swapped = scored.gold.rename({"hyponym": "hypernym", "hypernym": "hyponym"})
    backward = score_gold(reader, name, swapped.filter("label"), chosen).scores if labelled else None
    rows = []
    for measure in scored.scores.columns:
        rows.append((measure, headline, bootstrap.observed[measure]))
        if samples:
            rows += [(measure, f"{headline}_{end}", value) for end, value in bootstrap.interval(measure).items()]
        rows += [(measure, metric, float(value)) for metric, value in _metrics(scored, measure, backward)]
    return pl.DataFrame(rows, ["measure", "metric", "value"], orient="row").fill_nan(None)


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
