"""Rows to fit a model on, kept on disk, and the fitting that all three models share."""

import pickle
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from dsmstore.models.ranking.fitting import fit
from training.folders import work_folder


class Sample(NamedTuple):
    """The features and labels of some pairs. `gold` names the source of the labels, or is "" if that sets the scale."""

    gold: str
    columns: dict
    labels: np.ndarray
    weights: np.ndarray
    terms: np.ndarray


def cached(name, make, *arguments):
    """A list of samples, made only if no earlier run has kept it. `python -m training --fresh` deletes what is kept."""
    path = work_folder("hybrid") / f"{name}.pickle"
    if not path.exists():
        print(f"Collecting {name}", flush=True)
        path.write_bytes(pickle.dumps(list(make(*arguments))))
    return pickle.loads(path.read_bytes())


def sample(gold, pairs, columns, weight, is_easy=None, kept_share=0.2):
    """Only a share of the wrong pairs that are easy to tell is kept, with more weight, since fitting is slow."""
    is_thinned = np.zeros(len(pairs.rows), bool) if is_easy is None else is_easy & (pairs.labels < 0.02)
    kept = ~is_thinned | (np.random.default_rng(0).random(len(is_thinned)) < kept_share)
    weights = weight * np.where(is_thinned, 1 / kept_share, 1)
    columns = {name: values[kept].astype(np.float32) for name, values in columns.items()}
    return Sample(gold, columns, pairs.labels[kept], weights[kept], pairs.rows[kept])


def fit_samples(features, samples, base=None, **parameters):
    """Fit one model on all samples. If `base` names a feature, the model learns what to add to it.

    Some golds list far fewer of the true answers than others. So each gets an offset of its own, which a first, small
    model measures. Only the samples without the name of a gold then decide how high the scores are.
    """

    def fitted(some, offsets, **settings):
        columns = {one.name: np.concatenate([part.columns[one.name] for part in some]) for one in features}
        labels, weights = (np.concatenate([getattr(part, name) for part in some]) for name in ("labels", "weights"))
        shifts = np.concatenate([np.full(len(part.labels), offsets.get(part.gold, 0.0)) for part in some])
        shifts = shifts + (columns[base] if base else 0) if offsets or base else None
        return fit(features, columns, labels, weights=weights, offsets=shifts, objective="cross_entropy", **settings)

    first = fitted(
        [part for part in samples if not part.gold], {}, num_iterations=25, learning_rate=0.35, max_delta_step=3
    )
    offsets = {}
    for gold in {part.gold for part in samples} - {""}:
        parts = [part for part in samples if part.gold == gold]
        scores = [
            first.log_odds({name: part.columns[name] for name in first.names}) + part.columns.get(base, 0)
            for part in parts
        ]

        def excess(shift, parts=parts, scores=scores):
            return sum(
                part.weights @ (expit(own + shift) - part.labels) for part, own in zip(parts, scores, strict=True)
            )

        offsets[gold] = brentq(excess, -10, 10)
    print("Offsets:", {gold: round(offset, 1) for gold, offset in sorted(offsets.items())}, flush=True)
    return fitted(samples, offsets, **parameters)
