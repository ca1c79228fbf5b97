"""Weights from pairs with known answers: they should rank the right ones first, and give honest probabilities."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from dsmstore.extraction.phrases import ranges
from dsmstore.formats.arrays import Array

DEPTH = 15
SHARPNESS = 3  # a lead of 1 in log-odds puts a candidate all but surely ahead
CALIBRATION = 0.05
LEAST_SPREAD = 0.15  # or a rare feature could take any weight at no cost


class RankingLoss:
    """Candidates of some terms, in order of `rows`. `sizes` has the number of right answers to each term."""

    def __init__(
        self,
        features: Array,
        rows: Array,
        right: Array,
        sizes: Array,
        weight: float,
        calibration: float = CALIBRATION,
    ):
        self.features, self.right, self.weight = features, right, weight
        hits, edges = np.flatnonzero(right), np.searchsorted(rows, np.arange(len(sizes) + 1))
        rivals, hit = ranges(edges[rows[hits]], edges[rows[hits] + 1])
        distinct = rivals != hits[hit]
        self._rivals, self._hit, self._own = rivals[distinct], hit[distinct], hits[hit[distinct]]
        answers = sizes[rows[hits]]
        self._worth = (1 / np.minimum(np.arange(1, DEPTH + 1), answers[:, None])).mean(axis=1)
        self._patience = 0.6 * np.minimum(answers, 12) + 0.6
        self._each = calibration * (self._worth.mean() if len(hits) else 1)

    def loss(self, log_odds: Array) -> tuple[float, Array]:
        """The log loss less a smooth MAP, and its slope for each candidate.

        A right answer adds to MAP by its rank alone. The rank is the number of rivals ahead, counted softly.
        """
        ahead = expit(SHARPNESS * (log_odds[self._rivals] - log_odds[self._own]))
        delay = 1 + np.bincount(self._hit, ahead, len(self._worth)) / self._patience
        pull = (2 * SHARPNESS * self._worth / (delay**3 * self._patience))[self._hit] * ahead * (1 - ahead)
        slope = np.bincount(self._rivals, pull, len(log_odds)) - np.bincount(self._own, pull, len(log_odds))
        log_loss = np.logaddexp(0, np.where(self.right, -log_odds, log_odds)).sum(dtype=float)
        loss = self._each * log_loss - (self._worth / delay**2).sum()
        return self.weight * loss, self.weight * (slope + self._each * (expit(log_odds) - self.right))


def fit(ranking: RankingLoss, prior: Array, l2_penalty: float, limits: Array, steps: int) -> tuple[Array, float]:
    """Weights that stay near `prior` and within `limits`, and a constant."""
    mean, spread = ranking.features.mean(axis=0, dtype=float), ranking.features.std(axis=0, dtype=float)
    scale = np.maximum(spread, LEAST_SPREAD)
    table = ((ranking.features - mean) / scale).astype(np.float32)

    def objective(values: Array) -> tuple[float, Array]:
        moved = values[:-1] - prior * scale
        loss, slope = ranking.loss(table @ values[:-1].astype(np.float32) + np.float32(values[-1]))
        slopes = np.append(l2_penalty * moved + slope.astype(np.float32) @ table, slope.sum())
        return loss + l2_penalty * moved @ moved / 2, slopes

    bounds = [*map(tuple, limits * scale[:, None]), (None, None)]
    start = np.append(prior * scale, mean @ prior)
    found = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": steps}).x
    weights = found[:-1] / scale
    return weights, float(found[-1] - mean @ weights)
