"""The total and the entropy of features, over all the words that have them.

A space can have nearly as many features as tuples, so summing them all takes a sort on disk. Most weightings need no
totals, and only each word's top features need an entropy: those are few enough to sum in memory.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dsmstore.engines.native import kernel
from dsmstore.formats.arrays import Array
from dsmstore.models.spaces.marginals import KERNELS, Marginals, totals_and_entropies
from dsmstore.reporting import task
from dsmstore.resources import Resources
from dsmstore.storage.sorting.order import group_starts, order_by, spread
from dsmstore.storage.sorting.sorting import Part
from dsmstore.storage.sorting.spill import Spilled

ENTROPY_UNIT = 2.0**-25  # of a bit, so that an entropy fits where its feature's id was
SAMPLE_EVERY = 256
BYTES_PER_CHOSEN = 80


def entropies_of(features: Array, marginals: Marginals, resources: Resources) -> Array:
    """The entropy of each of these features, as log(T) − Σ o·log(o) / T for the values o with the total T."""
    table = np.full((1 << (4 * len(features) // 3 + 1).bit_length(), 2), -1, features.dtype)
    numbers = np.empty_like(features)
    sums = np.zeros((kernel(KERNELS, "insert")(features, table, numbers), 2))

    def matches(part: Part) -> tuple[Array, Array, Array]:
        counts = marginals.counts(part)
        found = np.empty_like(counts.feature)
        observed = counts.observed[: kernel(KERNELS, "find")(counts.feature, table, counts.observed, found)]
        return found, observed, np.log2(observed)

    with task("Finding entropies", len(marginals.parts)) as advance:
        for matched in resources.map(matches, marginals.parts, Part.working_bytes):
            kernel(KERNELS, "accumulate")(*matched, sums)
            advance(1)
    totals, logs = sums.T
    entropies: Array = np.abs(np.rint((np.log2(totals) - logs / totals) / ENTROPY_UNIT)) * ENTROPY_UNIT
    return entropies.take(numbers)


class _ByFeature(NamedTuple):
    cells: Spilled  # sorted by feature; (feature, observed) is later overwritten by (entropy, total)
    order: Spilled
    sample: Array


class AllFeatures:
    """The total and the entropy of every feature, found by sorting the tuples by feature on disk."""

    def __init__(self, marginals: Marginals, scratch: Callable[[], Path], resources: Resources) -> None:
        self._cell = np.dtype([("feature", marginals.feature_type), ("observed", np.float64)])

        def sort(part: Part) -> _ByFeature:
            counts = marginals.counts(part)
            order = order_by(counts.feature)
            cells = np.empty(len(order), self._cell)
            cells["feature"], cells["observed"] = counts.feature.take(order), counts.observed.take(order)
            sample = cells["feature"][::SAMPLE_EVERY].copy()
            return _ByFeature(
                Spilled.create(scratch(), cells), Spilled.create(scratch(), order.astype(np.int32)), sample
            )

        self._by_feature: dict[int, _ByFeature] = {}
        with task("Summing features", 2 * sum(len(part.rows) for part in marginals.parts)) as advance:
            sorted_parts = resources.map(sort, marginals.parts, Part.working_bytes)
            for part, by_feature in zip(marginals.parts, sorted_parts, strict=True):
                self._by_feature[part.first_word] = by_feature
                advance(len(part.rows))
            for done in resources.map(_sum_features, self._feature_ranges(resources)):
                advance(done)

    def take(self, part: Part) -> tuple[Array, Array]:
        """Return the total and the entropy of each row's feature, for one part of the tuples. Call it once a part."""
        cells, order, _ = self._by_feature.pop(part.first_word)
        results = np.empty(len(cells), self._cell)
        _put(results, order.read(), cells.read())
        cells.delete()
        order.delete()
        return results["observed"], results["feature"] * ENTROPY_UNIT

    def _feature_ranges(self, resources: Resources) -> Iterator[Spilled]:
        """Regroup the rows of all parts into ranges of features. Each range has about as many rows as a part."""
        runs = list(self._by_feature.values())
        if not runs:
            return
        sample = np.sort(np.concatenate([run.sample for run in runs]))
        step = max(1, len(sample) // len(runs))
        bounds = np.unique(sample[step::step])

        def split(run: _ByFeature) -> list[int]:
            return [0, *np.searchsorted(run.cells.read()["feature"], bounds).tolist(), len(run.cells)]

        edges = list(resources.map(split, runs))
        for n in range(len(bounds) + 1):
            pieces = (run.cells.slice(at[n], at[n + 1]) for run, at in zip(runs, edges, strict=True))
            yield Spilled.join(self._cell, pieces)


def _sum_features(spilled: Spilled) -> int:
    cells = spilled.read()
    order = order_by(cells["feature"])
    starts = group_starts(cells["feature"].take(order))
    totals, entropies = totals_and_entropies(cells["observed"].take(order), starts)
    results = np.empty(len(starts), cells.dtype)
    results["observed"], results["feature"] = totals, np.rint(entropies / ENTROPY_UNIT)
    _put(cells, order, spread(results, starts, len(cells)))
    spilled.overwrite(cells)
    return len(cells)


def _put(records: Array, order: Array, values: Array) -> None:
    """`records[order] = values`, which NumPy does many times as fast for plain bytes as for fields."""
    plain = np.dtype((np.void, records.itemsize))
    records.view(plain).put(order, values.view(plain))
