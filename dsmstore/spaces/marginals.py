"""Which tuples go into a space, and their totals for each link and context."""

import fnmatch
import re
from typing import NamedTuple

import numpy as np

from dsmstore.formats.arrays import Array
from dsmstore.reporting import task
from dsmstore.resources import Resources
from dsmstore.tuples.order import spread
from dsmstore.tuples.sorting import Part, SortedTuples

PATTERN_LINK = "isa"  # evidence of another kind, which no space counts as a feature


class Counts(NamedTuple):
    """The rows of a part that go into the space."""

    word: Array
    link: Array
    context: Array
    feature: Array
    observed: Array


class Marginals:
    def __init__(self, tuples: SortedTuples, link_globs: list[str], resources: Resources) -> None:
        self.parts, self._contexts = tuples.parts, len(tuples.contexts)
        self.feature_type = np.int32 if len(tuples.links) * self._contexts < 2**31 else np.int64
        self._kept_links = _kept_links(tuples.links.to_pylist(), link_globs)
        self.link_tuples = np.zeros(len(tuples.links), np.int64)
        self.link_total, self.context_total = np.zeros(len(tuples.links)), np.zeros(self._contexts)

        def survey(part: Part) -> tuple[Array, Array, Array]:
            rows = part.rows.read()
            observed = rows["weight"] * self._kept(rows)
            return (
                np.bincount(rows["link"]),
                np.bincount(rows["link"], observed),
                np.bincount(rows["context"], observed),
            )

        with task("Counting", len(tuples)) as advance:
            for link_tuples, links, contexts in resources.map(survey, tuples.parts):
                self.link_tuples[: len(link_tuples)] += link_tuples
                self.link_total[: len(links)] += links
                self.context_total[: len(contexts)] += contexts
                advance(int(link_tuples.sum()))
        self.total = float(self.link_total.sum())

    def counts(self, part: Part) -> Counts:
        words, rows = part.words(), part.rows.read()
        if not (kept := self._kept(rows)).all():
            words, rows = words[kept], rows[kept]
        link, context = rows["link"].astype(np.int64), rows["context"].astype(np.int64)
        return Counts(words, link, context, link * self._contexts + context, rows["weight"].copy())

    def _kept(self, rows: Array) -> Array:
        kept: Array = rows["weight"] > 0
        return kept if self._kept_links.all() else kept & self._kept_links.take(rows["link"])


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
