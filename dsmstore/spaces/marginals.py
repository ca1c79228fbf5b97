"""The sums over the tuples that weightings and entropies need, in bounded memory."""

import fnmatch
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dsmstore.formats.arrays import Array
from dsmstore.reporting import task
from dsmstore.resources import Resources
from dsmstore.tuples.order import group_starts, order_by, spread
from dsmstore.tuples.sorting import Part, SortedTuples
from dsmstore.tuples.spill import Spilled

PATTERN_LINK = "isa"  # evidence of another kind, which no space counts as a feature
ENTROPY_UNIT = 2.0**-25  # of a bit, so that an entropy fits where its feature's id was
SAMPLE_EVERY = 256


class Counts(NamedTuple):
    """The rows of a part that go into the space."""

    word: Array
    link: Array
    context: Array
    feature: Array
    observed: Array


class _ByFeature(NamedTuple):
    cells: Spilled  # sorted by feature; (feature, observed) is later overwritten by (entropy, total)
    order: Spilled
    sample: Array


class Marginals:
    """Totals for links and contexts are kept in memory. Features are too many, so theirs are on disk."""

    def __init__(
        self, tuples: SortedTuples, link_globs: list[str], scratch: Callable[[], Path], resources: Resources
    ) -> None:
        self._contexts = len(tuples.contexts)
        self.feature_type = np.int32 if len(tuples.links) * self._contexts < 2**31 else np.int64
        self._cell = np.dtype([("feature", self.feature_type), ("observed", np.float64)])
        self._kept_links = _kept_links(tuples.links.to_pylist(), link_globs)
        self.link_tuples = np.zeros(len(tuples.links), np.int64)
        self.link_total, self.context_total = np.zeros(len(tuples.links)), np.zeros(self._contexts)
        self._by_feature: dict[int, _ByFeature] = {}

        def survey(part: Part) -> tuple[Part, Array, Array, Array, _ByFeature]:
            rows = part.rows.read()
            counts = self.counts(part, rows)
            order = order_by(counts.feature)
            cells = np.empty(len(order), self._cell)
            cells["feature"], cells["observed"] = counts.feature.take(order), counts.observed.take(order)
            sample = cells["feature"][::SAMPLE_EVERY].copy()
            return (
                part,
                np.bincount(rows["link"]),
                np.bincount(counts.link, counts.observed),
                np.bincount(counts.context, counts.observed),
                _ByFeature(Spilled.create(scratch(), cells), Spilled.create(scratch(), order.astype(np.int32)), sample),
            )

        with task("Counting", 2 * len(tuples)) as advance:
            for part, link_tuples, links, contexts, by_feature in resources.map(survey, tuples.parts):
                self.link_tuples[: len(link_tuples)] += link_tuples
                self.link_total[: len(links)] += links
                self.context_total[: len(contexts)] += contexts
                self._by_feature[part.first_word] = by_feature
                advance(len(part.rows))
            for done in resources.map(_sum_features, self._feature_ranges(resources)):
                advance(done)
        self.total = float(self.link_total.sum())

    def counts(self, part: Part, rows: Array) -> Counts:
        words, kept = part.words(), self._kept_links.take(rows["link"]) & (rows["weight"] > 0)
        if not kept.all():
            words, rows = words[kept], rows[kept]
        link, context = rows["link"].astype(np.int64), rows["context"].astype(np.int64)
        return Counts(words, link, context, link * self._contexts + context, rows["weight"].copy())

    def take_features(self, part: Part) -> tuple[Array, Array]:
        """The total and the entropy of the feature of each row of `counts(part)`. They can be taken once."""
        cells, order, _ = self._by_feature.pop(part.first_word)
        results = np.empty(len(cells), self._cell)
        _put(results, order.read(), cells.read())
        cells.delete()
        order.delete()
        return results["observed"], results["feature"] * ENTROPY_UNIT

    def _feature_ranges(self, resources: Resources) -> Iterator[Spilled]:
        """The cells of all parts, in ranges of features that have about as many rows as a part."""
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


def totals_and_entropies(observed: Array, starts: Array) -> tuple[Array, Array]:
    """For each group of positive values, their sum and the entropy of their shares in bits."""
    totals = np.add.reduceat(observed, starts)
    shares = observed / spread(totals, starts, len(observed))
    shares *= np.log2(shares)
    return totals, 0.0 - np.add.reduceat(shares, starts)


def links_matching(links: list[str], glob: str) -> Array:
    """A link's own name always matches it, even one with brackets in it."""
    pattern = re.compile(f"{re.escape(glob)}$|{fnmatch.translate(glob)}")
    return np.array(list(map(bool, map(pattern.match, links))), bool)


def _kept_links(links: list[str], globs: list[str]) -> Array:
    """A glob that starts with ! leaves links out."""
    wanted = [links_matching(links, glob) for glob in globs if not glob.startswith("!")]
    unwanted = [links_matching(links, glob[1:]) for glob in [*globs, f"!{PATTERN_LINK}"] if glob.startswith("!")]
    kept: Array = (np.any(wanted, axis=0) if wanted else True) & ~np.any(unwanted, axis=0)
    return kept
