"""Building a space: weigh the tuples, rank each word's features, and write them with their totals."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.engines.duck import Session
from dsmstore.engines.scripts import compose, formula, names_in, scripts
from dsmstore.errors import unknown_choice
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_table
from dsmstore.spaces.feature_totals import BYTES_PER_CHOSEN, AllFeatures, entropies_of
from dsmstore.spaces.marginals import Counts, Marginals, totals_and_entropies
from dsmstore.storage.manifest import File, Recipe, Space
from dsmstore.storage.parquet import write_table
from dsmstore.storage.transaction import Transaction
from dsmstore.tuples.order import cut, group_starts, order_by, spread
from dsmstore.tuples.sorting import Part, SortedTuples

ROW_GROUP_ROWS = 1 << 18
ENCODINGS = {"feature_id": "BYTE_STREAM_SPLIT", "weight": "BYTE_STREAM_SPLIT", "rank": "DELTA_BINARY_PACKED"}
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
        self.formula = formula("weightings", recipe.weighting, "counts")
        tops = sum(int(np.minimum(part.sizes, TOP).sum()) for part in tuples.parts)
        needs_all = "feature_total" in names_in(self.formula) or tops * BYTES_PER_CHOSEN > session.resources.memory // 4
        self.features = AllFeatures(self.marginals, transaction.scratch, session.resources) if needs_all else None
        self.tops: list[pa.Table] = []  # without `features`, the rows whose entropies are still to be found
        self.feature_type = self.marginals.feature_type
        # Each part fills in its own words, so threads never share an entry.
        self.words: dict[str, Array] = {name: np.zeros(len(tuples.words), np.int32) for name in ("tuples", "features")}
        self.words |= {name: np.zeros(len(tuples.words)) for name in WORD_TOTALS}
        self.link_features = np.zeros(len(tuples.links), np.int64)

    def build(self) -> Space:
        types = {"word_id": np.int32, "feature_id": self.feature_type, "weight": np.float32, "rank": np.int32}
        schema = pa.schema(pa.field(name, pa.from_numpy_dtype(kind), False) for name, kind in types.items())
        weights = write_table(
            self.transaction, "weights", schema, self._row_groups(schema), ENCODINGS, len(self.tuples)
        )
        if any(self.tops):
            top = pa.concat_tables(self.tops)
            entropies = entropies_of(to_numpy(top["feature_id"]), self.marginals, self.session.resources)
            self._keep_totals(self.session.fork(), top, to_arrow(entropies), "feature_entropy")
        links = {
            "tuples": self.marginals.link_tuples,
            "features": self.link_features,
            "frequency": self.marginals.link_total,
        }
        files = {
            "weights": weights,
            "words": self._write_names("word", self.tuples.words, self._lookup_keys() | self.words),
            "links": self._write_names("link", self.tuples.links, links),
            "contexts": self._write_names("context", self.tuples.contexts, {}),
        }
        return Space(self.recipe, files)

    def _row_groups(self, schema: pa.Schema) -> Iterator[pa.Table]:
        """A row group holds whole words, so that it can be searched by itself."""
        for table, sizes, links in self.session.resources.map(self._weigh_part, self.tuples.parts):
            self.link_features[: len(links)] += links
            starts = np.append(0, np.cumsum(sizes))
            for first, last in cut(sizes, ROW_GROUP_ROWS):
                yield pa.Table.from_arrays(table[starts[first] : starts[last]].columns, schema=schema)

    def _weigh_part(self, part: Part) -> tuple[pa.Table, Array, Array]:
        session, recipe = self.session.fork(), self.recipe
        span = slice(part.first_word, part.first_word + len(part.sizes))
        counts = self.marginals.counts(part)
        feature_total, feature_entropy = self.features.take(part) if self.features else (None, None)
        starts = group_starts(counts.word)
        present = counts.word.take(starts)
        self.words["tuples"][span] = part.sizes
        self.words["frequency"][present], self.words["entropy"][present] = totals_and_entropies(counts.observed, starts)

        weight = self._weigh(session, counts, feature_total)
        kept = weight > 0
        if recipe.min_weight is not None:
            kept &= weight >= np.float32(recipe.min_weight)
        # Positive floats order as their bits do, and the rows already run by link and context for the ties.
        order = order_by(counts.word, -weight.view(np.int32))
        if not kept.all():
            order = order[kept.take(order)]
        word = counts.word.take(order)
        starts = group_starts(word)
        rank = np.arange(1, len(word) + 1, dtype=np.int32) - spread(starts.astype(np.int32), starts, len(word))
        if recipe.top_features is not None:
            top = rank <= min(recipe.top_features, 2**31 - 1)
            order, word, rank = order[top], word[top], rank[top]
        feature = counts.feature.take(order).astype(self.feature_type)
        table = to_table(word_id=word, feature_id=feature, weight=weight.take(order), rank=rank)

        if feature_entropy is None:
            self._keep_totals(session, table, pa.nulls(len(table), pa.float64()), "features, total, norm")
            self.tops.append(table.filter(to_arrow(rank <= TOP)))
        else:
            self._keep_totals(session, table, to_arrow(feature_entropy.take(order)), "* EXCLUDE (word_id)")
        return table, self.words["features"][span], np.bincount(counts.link.take(order))

    def _keep_totals(self, session: Session, rows: pa.Table, entropies: pa.Array, columns: str) -> None:
        session.attach("ranked", rows.append_column("feature_entropy", entropies))
        totals = session.arrow(compose(f"SELECT word_id, {columns} FROM word_totals"))
        for name in totals.column_names[1:]:
            self.words[name][to_numpy(totals["word_id"])] = to_numpy(totals[name])

    def _weigh(self, session: Session, counts: Counts, feature_total: Array | None) -> Array:
        """The weighting's SQL over `counts`, with only the columns that it reads. Dropped rows get 0."""
        marginals, rows = self.marginals, len(counts.word)

        def word_link_total() -> Array:
            starts = group_starts(counts.word, counts.link)
            return spread(np.add.reduceat(counts.observed, starts), starts, rows)

        columns: dict[str, Callable[[], Any]] = {
            "observed": lambda: counts.observed,
            "total": lambda: np.full(rows, marginals.total),
            "word_total": lambda: self.words["frequency"].take(counts.word),
            "link_total": lambda: marginals.link_total.take(counts.link),
            "context_total": lambda: marginals.context_total.take(counts.context),
            "feature_total": lambda: feature_total,
            "word_link_total": word_link_total,
        }
        if self.formula in columns:
            weight = columns[self.formula]()
        else:
            read = {name: columns[name]() for name in names_in(self.formula) if name in columns}
            session.attach("counts", to_table(**read))
            weight = to_numpy(session.arrow(f"SELECT {self.formula} FROM counts").column(0))
            weight = np.where(weight > ROUNDING * np.minimum(counts.observed, 100), weight, 0)
        single: Array = np.minimum(weight, np.finfo(np.float32).max).astype(np.float32)
        return single

    def _lookup_keys(self) -> dict[str, pa.Array]:
        """Words that are outside the space, as those of is-a pairs are, have no say in whether it is suffixed."""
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
