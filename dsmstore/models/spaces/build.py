"""Building a space: weigh the tuples, rank each word's features, and write them with their totals."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.engines.duck import Session
from dsmstore.engines.native import kernel
from dsmstore.engines.scripts import compose, formula, scripts
from dsmstore.errors import unknown_choice
from dsmstore.formats.arrays import Array, to_arrow, to_table
from dsmstore.models.spaces.feature_totals import BYTES_PER_CHOSEN, ENTROPY_UNIT, AllFeatures, entropies_of
from dsmstore.models.spaces.formulas import Formula
from dsmstore.models.spaces.marginals import KERNELS, Counts, Marginals, totals_and_entropies
from dsmstore.storage.manifest import File, Recipe, Space
from dsmstore.storage.parquet import write_table
from dsmstore.storage.sorting.order import cut, group_starts, order_by, spread
from dsmstore.storage.sorting.sorting import Part, SortedTuples
from dsmstore.storage.transaction import Transaction

ROW_GROUP_ROWS = 1 << 18
ENCODINGS = {"word_id": "PLAIN", "feature_id": "PLAIN", "weight": "PLAIN", "rank": "DELTA_BINARY_PACKED"}
UNCOMPRESSED = ("feature_id", "weight")  # a search reads all of these
COUNTS = ("observed", "total", "word_total", "link_total", "context_total", "feature_total", "word_link_total")
WORD_TOTALS = ("frequency", "total", "norm", "entropy", "feature_entropy")
TOP = 50  # the ranks whose entropies the step word_totals reads
# Where a count equals its expected value, rounding can leave ln(1) a hair above 0.
ROUNDING = 1e-13


def build_space(transaction: Transaction, session: Session, tuples: SortedTuples, recipe: Recipe) -> Space:
    if recipe.weighting not in scripts("weightings"):  # the manifest of another release, or of a stranger
        raise unknown_choice("weighting", recipe.weighting, scripts("weightings"))
    return _Builder(transaction, session, tuples, recipe).build()


class _Builder:
    def __init__(self, transaction: Transaction, session: Session, tuples: SortedTuples, recipe: Recipe) -> None:
        self.transaction, self.session, self.tuples, self.recipe = transaction, session, tuples, recipe
        self.marginals = Marginals(tuples, recipe.links, session.resources)
        self.formula = Formula(session, formula("weightings", recipe.weighting, "counts"), COUNTS)
        tops = sum(int(np.minimum(part.sizes, TOP).sum()) for part in tuples.parts)
        needs_all = "feature_total" in self.formula.reads or tops * BYTES_PER_CHOSEN > session.resources.memory // 4
        self.features = AllFeatures(self.marginals, transaction.scratch, session.resources) if needs_all else None
        self.tops: list[Array] = []  # without `features`, those whose entropies are still to be found
        # Each part fills in its own words, so threads never share an entry.
        self.words: dict[str, Array] = {name: np.zeros(len(tuples.words), np.int32) for name in ("tuples", "features")}
        self.words |= {name: np.zeros(len(tuples.words)) for name in WORD_TOTALS}
        self.link_features = np.zeros(len(tuples.links), np.int64)

    def build(self) -> Space:
        feature_type = self.marginals.feature_type
        types = {"word_id": np.int32, "feature_id": feature_type, "weight": np.float32, "rank": np.int32}
        schema = pa.schema(pa.field(name, pa.from_numpy_dtype(kind), False) for name, kind in types.items())
        groups, rows = self._row_groups(schema), len(self.tuples)
        weights = write_table(self.transaction, "weights", schema, groups, ENCODINGS, rows, UNCOMPRESSED)
        keys: dict[str, pa.Array] = {}
        with self.session.resources.meanwhile(lambda: keys.update(self._lookup_keys())):
            if self.tops:
                entropies = entropies_of(np.concatenate(self.tops), self.marginals, self.session.resources)
                self.words["feature_entropy"] = _top_medians(entropies, self.words["features"])
        links = {
            "tuples": self.marginals.link_tuples,
            "features": self.link_features,
            "frequency": self.marginals.link_total,
        }
        files = {
            "weights": weights,
            "words": self._write_names("word", self.tuples.words, keys | self.words),
            "links": self._write_names("link", self.tuples.links, links),
            "contexts": self._write_names("context", self.tuples.contexts, {}),
        }
        return Space(self.recipe, files)

    def _row_groups(self, schema: pa.Schema) -> Iterator[pa.Table]:
        """Yield the row groups of the weights file. No word is split between two, so each can be searched alone."""
        weighed = self.session.resources.map(self._weigh_part, self.tuples.parts, Part.working_bytes)
        for table, sizes, links, tops in weighed:
            self.link_features += links
            self.tops += [] if self.features else [tops]
            starts = np.append(0, np.cumsum(sizes))
            for first, last in cut(sizes, ROW_GROUP_ROWS):
                yield pa.Table.from_arrays(table[starts[first] : starts[last]].columns, schema=schema)

    def _weigh_part(self, part: Part) -> tuple[pa.Table, Array, Array, Array]:
        """Weight one part of the tuples. Return its rows, their counts by word and by link, and the top features."""
        span = slice(part.first_word, part.first_word + len(part.sizes))
        words, counts = {name: column[span] for name, column in self.words.items()}, self.marginals.counts(part)
        feature_total, feature_entropy = self.features.take(part) if self.features else (None, None)
        present = counts.sizes > 0
        starts = (np.cumsum(counts.sizes) - counts.sizes)[present]
        words["tuples"][:] = part.sizes
        words["frequency"][present], words["entropy"][present] = totals_and_entropies(counts.observed, starts)

        weight = self._weigh(counts, words["frequency"], feature_total)
        if self.recipe.min_weight is not None:
            weight[weight < np.float32(self.recipe.min_weight)] = 0
        order, rank, links = self._ranked(counts, weight, words)
        word = np.repeat(np.arange(span.start, span.stop, dtype=np.int32), words["features"])
        table = to_table(word_id=word, feature_id=counts.feature.take(order), weight=weight.take(order), rank=rank)
        tops = order[rank <= TOP]
        if feature_entropy is not None:
            words["feature_entropy"][:] = _top_medians(feature_entropy.take(tops), words["features"])
        return table, words["features"], links, counts.feature.take(tops)

    def _ranked(self, counts: Counts, weight: Array, words: dict[str, Array]) -> tuple[Array, Array, Array]:
        """Rank each word's features by falling weight, and fill in the word's totals in `words`.

        Return the indices of the rows that are kept, their ranks, and the number of kept rows of each link.
        """
        order, rank = np.empty(len(weight), np.int64), np.empty(len(weight), np.int32)
        order = order[: kernel(KERNELS, "rank_keys")(counts.sizes, weight.view(np.int32), words["features"], order)]
        order.sort()
        most, links = min(self.recipe.top_features or len(rank), len(rank)), np.zeros_like(self.link_features)
        totals = words["features"], words["total"], words["norm"], links
        kept = kernel(KERNELS, "ranks")(counts.sizes, weight, counts.link, most, order, rank, *totals)
        return order[:kept], rank[:kept], links

    def _weigh(self, counts: Counts, word_total: Array, feature_total: Array | None) -> Array:
        """Apply the weighting's formula, computing only the totals that it reads. A row to be dropped gets weight 0."""
        marginals, rows = self.marginals, len(counts.observed)

        def word_link_total() -> Array:
            starts = group_starts(np.repeat(np.arange(len(counts.sizes)), counts.sizes), counts.link)
            return spread(np.add.reduceat(counts.observed, starts), starts, rows)

        columns: dict[str, Callable[[], Any]] = {
            "observed": lambda: counts.observed,
            "total": lambda: np.broadcast_to(marginals.total, rows),
            "word_total": lambda: np.repeat(word_total, counts.sizes),
            "link_total": lambda: marginals.link_total.take(counts.link),
            "context_total": lambda: marginals.context_total.take(counts.context),
            "feature_total": lambda: feature_total,
            "word_link_total": word_link_total,
        }
        weight = counts.observed
        if self.recipe.weighting != "none":
            weight = self.formula({name: columns[name]() for name in self.formula.reads}, rows)
            weight = np.where(weight > ROUNDING * np.minimum(counts.observed, 100), weight, 0)
        single: Array = np.minimum(weight, np.finfo(np.float32).max, out=np.empty(rows, np.float32))
        return single

    def _lookup_keys(self) -> dict[str, pa.Array]:
        """Return each word's part of speech and lookup key.

        Whether `-n` is a part-of-speech suffix is decided separately for the space's words and for all other words,
        such as those that occur only in is-a pairs.
        """
        session, inside, groups = self.session.fork(), self.words["frequency"] > 0, []
        for group in (inside, ~inside):
            session.attach("asked", to_table(term=self.tuples.words.filter(to_arrow(group))))
            groups.append(session.arrow(compose("SELECT word, pos, key FROM lookup_keys", asked="")))
        keys = pa.concat_tables(groups)
        keys = keys.take(pc.sort_indices(keys["word"]))
        return {name: keys[name].combine_chunks() for name in ("pos", "key")}

    def _write_names(self, kind: str, names: pa.Array, totals: dict[str, Array]) -> File:
        table = to_table(**{f"{kind}_id": np.arange(len(names), dtype=np.int32), kind: names}, **totals)
        plain = dict.fromkeys(table.column_names, "PLAIN")
        groups = (table.slice(start, ROW_GROUP_ROWS) for start in range(0, len(table), ROW_GROUP_ROWS))
        return write_table(self.transaction, f"{kind}s", table.schema, groups, plain)


def _top_medians(entropies: Array, features: Array) -> Array:
    """Return the median entropy of each word's top features, or 0 if it has none.

    `entropies` lists those features' entropies, word after word. `features` is each word's number of features.
    """
    sizes, medians = np.minimum(features, TOP), np.zeros(len(features))
    starts, some = np.cumsum(sizes) - sizes, sizes > 0
    order = order_by(np.repeat(np.arange(len(sizes)), sizes), (entropies / ENTROPY_UNIT).astype(np.int64))
    low, high = (entropies.take(order.take((starts + middle // 2)[some])) for middle in (sizes - 1, sizes))
    medians[some] = (low + high) / 2
    return medians
