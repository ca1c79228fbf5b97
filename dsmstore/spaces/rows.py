"""A space's weights as arrays for the kernels: compressed sparse rows, a row for each word."""

import threading
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dsmstore.errors import DamagedStoreError
from dsmstore.formats.arrays import Array, to_numpy
from dsmstore.formats.files.s3 import for_arrow
from dsmstore.spaces.measures import TOTALS
from dsmstore.spaces.space import OpenSpace

BYTES_PER_ROW = 12


class WordRows(NamedTuple):
    """`spans` has the start and stop of each word's features, which are in order of rank."""

    ids: Array
    spans: Array
    features: Array
    weights: Array

    @property
    def sizes(self) -> Array:
        return np.diff(self.spans).ravel()


class RowReader:
    def __init__(self, space: OpenSpace) -> None:
        self._path, self._resources = space.path("weights"), space.session.resources
        self._metadata = pq.read_metadata(for_arrow(self._path))
        self._files = threading.local()
        totals = space.session.fork().arrow(f"SELECT word_id, {', '.join(TOTALS)} FROM dsm.words")
        self.totals = np.column_stack([to_numpy(column) for column in totals.columns[1:]])
        self.sizes = to_numpy(totals["features"]).astype(np.int64)
        self._starts = np.cumsum(self.sizes) - self.sizes
        groups = range(self._metadata.num_row_groups)
        self._group_starts = np.cumsum([0, *(self._metadata.row_group(group).num_rows for group in groups)])
        # The kernels check no bounds, so a word's id must be its row, and its features lie inside one row group.
        edges = np.append(self._starts, self.sizes.sum())
        if (
            not np.array_equal(to_numpy(totals["word_id"]), np.arange(len(totals)))
            or not ((self.sizes >= 0) & (self.sizes < 2**31)).all()
            or edges[-1] != self._group_starts[-1]
            or not np.isin(self._group_starts, edges).all()
        ):
            raise DamagedStoreError(f"{self._path} does not match its words. Run: dsmstore check {space.folder}")
        self._feature_type = np.int32 if self._metadata.schema.column(1).physical_type == "INT32" else np.int64
        self.longest, self.most_rows = int(self.sizes.max(initial=0)), self._resources.memory // (2 * BYTES_PER_ROW)
        self.fits = edges[-1] <= self.most_rows
        self._holding, self._is_held = threading.Lock(), np.zeros(len(groups), bool)

    def groups(self, ids: Array) -> Iterator[tuple[int, Array]]:
        """Rising word ids, split by the row group that holds them."""
        edges = np.searchsorted(self._starts.take(ids), self._group_starts).tolist()
        return ((n, ids[edges[n] : edges[n + 1]]) for n in range(len(edges) - 1) if edges[n] < edges[n + 1])

    def read_group(self, group: int, ids: Array) -> WordRows:
        if self._is_held[group]:
            inside, start = slice(*self._group_starts[group : group + 2]), self._group_starts[group]
            return WordRows(ids, self._held.spans[ids] - start, self._held.features[inside], self._held.weights[inside])
        if not hasattr(self._files, "parquet"):
            self._files.parquet = pq.ParquetFile(for_arrow(self._path), metadata=self._metadata, pre_buffer=False)
        try:
            table = self._files.parquet.read_row_group(group, ["feature_id", "weight"], use_threads=False)
            if len(table) != self._group_starts[group + 1] - self._group_starts[group]:
                raise pa.ArrowInvalid("a row group is not as long as it says")
        except (OSError, pa.ArrowException) as error:
            raise DamagedStoreError(f"{self._path} cannot be read ({error}). Run: dsmstore check") from None
        starts = self._starts.take(ids) - self._group_starts[group]
        return WordRows(ids, np.column_stack([starts, starts + self.sizes.take(ids)]), *map(to_numpy, table.columns))

    def hold(self, ids: Array) -> WordRows:
        """Every word's rows, of which those of these words are filled in. They stay for later calls."""
        groups = np.searchsorted(self._group_starts[:-1], self._starts.take(ids), "right") - 1

        def load(group: int) -> None:
            rows, into = self.read_group(group, ids[:0]), slice(*self._group_starts[group : group + 2])
            held.features[into], held.weights[into], self._is_held[group] = rows.features, rows.weights, True

        with self._holding:
            held = self._held
            list(self._resources.map(load, np.unique(groups[~self._is_held.take(groups)]).tolist()))
        return held

    @cached_property
    def _held(self) -> WordRows:
        """Memory that is never written costs nothing."""
        spans = np.column_stack([self._starts, self._starts + self.sizes])
        features, weights = (np.empty(self._group_starts[-1], kind) for kind in (self._feature_type, np.float32))
        return WordRows(np.arange(len(spans)), spans, features, weights)

    def read_nothing(self, _: int, ids: Array) -> WordRows:
        """The words without their features, for a measure that reads only their totals."""
        return WordRows(
            ids, np.zeros((len(ids), 2), np.int64), np.zeros(0, self._feature_type), np.zeros(0, np.float32)
        )

    def read(self, ids: Array) -> WordRows:
        """The rows of rising word ids, packed together."""
        stops = np.cumsum(self.sizes.take(ids))
        spans = np.column_stack([stops - self.sizes.take(ids), stops])
        packed = WordRows(ids, spans, np.empty(stops[-1], self._feature_type), np.empty(stops[-1], np.float32))

        def copy(group: tuple[int, Array]) -> None:
            rows = self.read_group(*group)
            its = spans[np.searchsorted(ids, rows.ids)]
            into = slice(its[0, 0], its[-1, 1])
            wanted = np.repeat(rows.spans[:, 0] - its[:, 0], rows.sizes) + np.arange(into.start, into.stop)
            packed.features[into], packed.weights[into] = rows.features.take(wanted), rows.weights.take(wanted)

        list(self._resources.map(copy, self.groups(ids)))
        return packed
