"""Ranking metrics. Scores are compared as FLOAT, so that no thread count changes a tie."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from dsmstore.formats.arrays import Array
from dsmstore.models.ranking.order import LARGEST


def in_percent(**columns: Mapping[str, float]) -> pl.DataFrame:
    """Return a table of percentages with a row for each metric. Each keyword is a column, given as shares of 1."""
    metrics = list(next(iter(columns.values())))
    values = {name: [100.0 * shares[metric] for metric in metrics] for name, shares in columns.items()}
    return pl.DataFrame({"metric": metrics} | values)


def comparable(scores: Array) -> Array:
    """Prepare scores for ranking: round them to single precision, and put NULL (NaN) below all others."""
    rounded: Array = np.where(np.isnan(scores), -np.inf, np.clip(scores, -LARGEST, LARGEST)).astype(np.float32)
    return rounded


class Ranking:
    """Items sorted once by score. Tied items share one threshold, so their order never matters."""

    def __init__(self, scores: Array) -> None:
        scores = comparable(scores)
        self._order = np.argsort(-scores)
        ordered = scores[self._order]
        self._ends = np.flatnonzero(np.append(ordered[1:] != ordered[:-1], True))[: len(scores)]

    def average_precision(self, positive: Array, counts: Array | None = None, depth: int | None = None) -> Array:
        """scikit-learn's AP, or NaN with no positive.

        Each row of `counts` is a sample, and says how often it holds each item. With `depth`, AP is that
        of the top items alone, and of all that tie with the last of them.
        """
        counts = np.ones(len(positive)) if counts is None else counts.take(self._order, axis=-1)
        ends = self._ends if depth is None else self._ends[: np.searchsorted(self._ends, depth - 1) + 1]
        seen = np.cumsum(counts, axis=-1).take(ends, axis=-1)
        hits = np.cumsum(counts * positive[self._order], axis=-1).take(ends, axis=-1)
        gained = np.diff(hits, prepend=0)
        area, found = (gained * hits / np.maximum(seen, 1)).sum(axis=-1), gained.sum(axis=-1)
        none = 0.0 if depth is not None and positive.any() else np.nan
        return np.where(found > 0, area / np.maximum(found, 1), none)


def spearman(scores: Array, grades: Array, counts: Array | None = None) -> Array:
    """Return Spearman's rho, or NaN if either side is constant. `counts` gives samples, as in `average_precision`."""
    counts = np.ones(len(scores)) if counts is None else counts
    x, y = (_ranks_in_samples(values, counts) for values in (comparable(scores), grades))
    with np.errstate(invalid="ignore"):
        spread = np.sqrt((counts * x * x).sum(axis=-1) * (counts * y * y).sum(axis=-1))
        rho: Array = (counts * x * y).sum(axis=-1) / spread
    return rho


def _ranks_in_samples(values: Array, counts: Array) -> Array:
    """Each item's mean rank in each sample, less the mean of all ranks."""
    order = np.argsort(values)
    _, starts, group = np.unique(values[order], return_index=True, return_inverse=True)
    sizes = np.add.reduceat(counts.take(order, axis=-1), starts, axis=-1)
    middles = np.cumsum(sizes, axis=-1) - sizes / 2 - sizes.sum(axis=-1, keepdims=True) / 2
    centred: Array = middles.take(group[np.argsort(order)], axis=-1)
    return centred
