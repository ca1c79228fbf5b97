"""Which tuples go into a space, and their totals for each link and context."""

import fnmatch
import re
from typing import NamedTuple

import numpy as np

from dsmstore.engines.native import kernel
from dsmstore.formats.arrays import Array
from dsmstore.reporting import task
from dsmstore.resources import Resources
from dsmstore.storage.sorting.order import spread
from dsmstore.storage.sorting.rows import ids, weights
from dsmstore.storage.sorting.sorting import Part, SortedTuples

KERNELS = "dsmstore.models.spaces.build_kernels"
PATTERN_LINK = "isa"  # evidence of another kind, which no space counts as a feature


class Counts(NamedTuple):
    """The rows of one part of the sorted tuples that go into the space, as columns."""

    sizes: Array  # how many each word has
    link: Array
    context: Array
    feature: Array
    observed: Array


class Marginals:
    def __init__(self, tuples: SortedTuples, link_globs: list[str], resources: Resources) -> None:
        self.parts, self._contexts = tuples.parts, len(tuples.contexts)
        self.feature_type = np.int32 if len(tuples.links) * self._contexts < 2**31 else np.int64
        self._kept_links = _kept_links(tuples.links.to_pylist(), link_globs).view(np.uint8)
        self.link_tuples = np.zeros(len(tuples.links), np.int64)
        self.link_total, self.context_total = np.zeros(len(tuples.links)), np.zeros(self._contexts)
        sums = self.link_tuples, self.link_total, self.context_total
        with task("Counting", len(tuples)) as advance:
            for rows in (part.rows.read() for part in self.parts):
                kernel(KERNELS, "survey")(ids(rows), weights(rows), self._kept_links, *sums)
                advance(len(rows))
        self.total = float(self.link_total.sum())

    def counts(self, part: Part) -> Counts:
        rows, sizes = part.rows.read(), part.sizes.copy()
        columns = [np.empty(len(rows), kind) for kind in (np.int32, np.int32, self.feature_type, np.float64)]
        kept = kernel(KERNELS, "select")(ids(rows), weights(rows), self._kept_links, self._contexts, sizes, *columns)
        return Counts(sizes, *(column[:kept] for column in columns))


def totals_and_entropies(observed: Array, starts: Array) -> tuple[Array, Array]:
    """For each group of positive values, their sum and the entropy of their shares in bits."""
    totals = np.add.reduceat(observed, starts)
    shares = observed / spread(totals, starts, len(observed))
    shares *= np.log2(shares)
    return totals, 0.0 - np.add.reduceat(shares, starts)


def links_matching(links: list[str], glob: str) -> Array:
    """Return a mask of the links that match a glob. A link always matches its own name, even with brackets in it."""
    pattern = re.compile(f"{re.escape(glob)}$|{fnmatch.translate(glob)}")
    return np.array(list(map(bool, map(pattern.match, links))), bool)


def _kept_links(links: list[str], globs: list[str]) -> Array:
    """Return a mask of the links that the globs of `--links` keep. A glob that starts with ! excludes links."""
    wanted = [links_matching(links, glob) for glob in globs if not glob.startswith("!")]
    unwanted = [links_matching(links, glob[1:]) for glob in [*globs, f"!{PATTERN_LINK}"] if glob.startswith("!")]
    kept: Array = (np.any(wanted, axis=0) if wanted else True) & ~np.any(unwanted, axis=0)
    return kept
