"""A paired bootstrap: every measure is evaluated on the same resamples of the pairs."""

import itertools
from collections.abc import Callable, Mapping

import numpy as np
import polars as pl

from dsmstore.formats.arrays import Array
from dsmstore.reporting import task
from dsmstore.resources import Resources

Statistic = Callable[[Array], Array]  # from how often each sample holds each pair, to a value for each sample

ALPHA = 0.05
BATCH_CELLS = 1 << 17


class Bootstrap:
    def __init__(
        self, statistics: Mapping[str, Statistic], pairs: int, samples: int, seed: int, resources: Resources
    ) -> None:
        self.observed = {name: float(statistic(np.ones(pairs))) for name, statistic in statistics.items()}
        batch = max(1, BATCH_CELLS // pairs)

        def resample(first: int) -> Array:
            # A generator for each batch makes the result the same on any number of threads.
            drawn = np.random.default_rng([seed, first]).integers(pairs, size=(min(batch, samples - first), pairs))
            counts = np.array([np.bincount(sample, minlength=pairs) for sample in drawn], float)
            return np.array([statistic(counts) for statistic in statistics.values()])

        batches = [np.zeros((len(statistics), 0))]
        with task("Resampling", samples) as advance:
            for values in resources.map(resample, range(0, samples, batch)):
                batches.append(values)
                advance(values.shape[1])
        self._resampled = dict(zip(statistics, np.hstack(batches), strict=True))

    def interval(self, name: str) -> dict[str, float]:
        return dict(zip(("low", "high"), _interval(self._resampled[name]), strict=True))

    def differences(self) -> pl.DataFrame:
        """Compare every two measures, the better first. A difference is `real` if its two-sided p is under 0.05."""
        rows = []
        for better, worse in itertools.combinations(self._ranked(), 2):
            gaps = self._resampled[better] - self._resampled[worse]
            gaps = gaps[~np.isnan(gaps)]
            low, high = _interval(gaps)
            p = min(1.0, 2 * (1 + min((gaps <= 0).sum(), (gaps >= 0).sum())) / (1 + len(gaps)))
            rows.append((better, worse, self.observed[better] - self.observed[worse], low, high, p, p < ALPHA))
        schema = {"measure": pl.String, "other": pl.String} | dict.fromkeys(
            ("difference", "low", "high", "p"), pl.Float64
        )
        return pl.DataFrame(rows, schema | {"real": pl.Boolean}, orient="row").fill_nan(None)

    def verdict(self, metric: str) -> str:
        best = self._ranked()[0]
        others = self.differences().filter(measure=best)
        parts = [f"Best {metric}: {best}."]
        for real, text in ((True, "Its lead is real over"), (False, "It cannot be told from")):
            if names := others.filter(real=real)["other"].to_list():
                parts.append(f"{text} {', '.join(names)}.")
        return " ".join(parts)

    def _ranked(self) -> list[str]:
        return sorted(self.observed, key=lambda name: -np.nan_to_num(self.observed[name], nan=-np.inf))


def _interval(values: Array) -> list[float]:
    values = values[~np.isnan(values)]
    return np.quantile(values, [ALPHA / 2, 1 - ALPHA / 2]).tolist() if len(values) else [np.nan, np.nan]
