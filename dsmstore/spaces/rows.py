"""A space's weights as arrays for the kernels: compressed sparse rows, a row for each word."""

import threading
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dsmstore.errors import DamagedStoreError
from dsmstore.formats.arrays import Array, to_numpy
from dsmstore.formats.files.s3 import S3Path, for_arrow
from dsmstore.spaces.measures import TOTALS
from dsmstore.spaces.space import OpenSpace
from dsmstore.storage.tables import read_table
from dsmstore.tuples.order import cut
from dsmstore.words.ranking import pair_keys, places_in_groups

BYTES_PER_ROW = 12
SMALL_SPACE, MANY_WORDS = 16 << 20, 1000  # one question about many words may read a space many times over


class WordRows(NamedTuple):
    """`spans` has the start and stop of each word's features, which are in order of rank."""

    ids: Array
    spans: Array
    features: Array
    weights: Array

    @property
    def sizes(self) -> Array:
        return self.spans[:, 1] - self.spans[:, 0]


class RowReader:
    """If it `keeps` them, row groups stay in memory once they are read. `totals` is words by TOTALS."""

    def __init__(self, space: OpenSpace) -> None:
        self._path, self._resources = space.path("weights"), space.session.resources
        self._metadata = pq.read_metadata(for_arrow(self._path))
        self._files = threading.local()
        words = read_table(space.path("words"), ["word_id", *TOTALS])  # on S3, each read fetches anew
        ids, sizes = to_numpy(words["word_id"]), to_numpy(words["features"])
        self.sizes, self.totals = sizes.astype(np.int64), np.empty((len(ids), len(TOTALS)))
        for column, name in enumerate(TOTALS):
            self.totals[:, column] = to_numpy(words[name])
        edges = np.append(0, np.cumsum(self.sizes))
        groups = range(self._metadata.num_row_groups)
        self._group_starts = np.cumsum([0, *(self._metadata.row_group(group).num_rows for group in groups)])
        # The kernels check no bounds, so a word's id must be its row, and its features lie inside one row group.
        if (
            not np.array_equal(ids, np.arange(len(ids)))
            or not ((self.sizes >= 0) & (self.sizes < 2**31)).all()
            or edges[-1] != self._group_starts[-1]
            or (edges[edges.searchsorted(self._group_starts)] != self._group_starts).any()
        ):
            raise DamagedStoreError(f"{self._path} does not match its words. Run: dsmstore check {space.folder}")
        self._first_words = edges[:-1].searchsorted(self._group_starts)
        self.longest, self.most_rows = int(self.sizes.max(initial=0)), self._resources.memory // (2 * BYTES_PER_ROW)
        self._can_keep = edges[-1] <= self.most_rows and (space.lasting or edges[-1] <= SMALL_SPACE)
        self.keeps = self._can_keep and (space.lasting or isinstance(self._path, S3Path))  # so nothing is fetched twice
        feature_type = np.int32 if self._metadata.schema.column(1).physical_type == "INT32" else np.int64
        room = edges[-1] if self._can_keep else 0  # memory that is never written costs nothing
        spans = np.column_stack([edges[:-1], edges[1:]])
        self._all = WordRows(np.arange(len(spans)), spans, np.empty(room, feature_type), np.empty(room, np.float32))
        self._is_held = np.zeros(len(groups), bool)

    def expect(self, words: int) -> None:
        """Say how many words a job has."""
        self.keeps |= self._can_keep and words >= MANY_WORDS

    def groups(self, ids: Array) -> list[tuple[int, Array]]:
        """Rising word ids, split by the row group that holds them."""
        edges = ids.searchsorted(self._first_words)
        return [(n, ids[edges[n] : edges[n + 1]]) for n in (edges[1:] > edges[:-1]).nonzero()[0].tolist()]

    def read_group(self, group: int, ids: Array) -> WordRows:
        if not self.keeps:
            return WordRows(ids, self._all.spans[ids] - self._group_starts[group], *self._decode(group))
        if not self._is_held[group]:  # two threads may both get here, and write the same
            inside = slice(*self._group_starts[group : group + 2])
            self._all.features[inside], self._all.weights[inside] = self._decode(group)
            self._is_held[group] = True
        return WordRows(ids, self._all.spans[ids], self._all.features, self._all.weights)

    def hold(self, ids: Array) -> WordRows:
        """Where it `keeps` them: every word's rows, of which those of these words are filled in."""
        groups = self._first_words[:-1].searchsorted(ids, "right") - 1
        if not self._is_held[groups].all():
            list(self._resources.map(lambda group: self.read_group(group, ids[:0]), np.unique(groups).tolist()))
        return self._all

    def read_nothing(self, _: int, ids: Array) -> WordRows:
        """The words without their features, for a measure that reads only their totals."""
        return WordRows(ids, np.zeros((len(ids), 2), np.int64), self._all.features[:0], self._all.weights[:0])

    def read(self, ids: Array) -> WordRows:
        """The rows of rising word ids, packed together."""
        sizes = self.sizes.take(ids)
        spans, rows = np.column_stack([np.cumsum(sizes) - sizes, np.cumsum(sizes)]), sizes.sum()
        packed = WordRows(ids, spans, np.empty(rows, self._all.features.dtype), np.empty(rows, np.float32))

        def copy(group: tuple[int, Array]) -> None:
            rows = self.read_group(*group)
            its = spans[np.searchsorted(ids, rows.ids)]
            into = slice(its[0, 0], its[-1, 1])
            wanted = np.repeat(rows.spans[:, 0] - its[:, 0], rows.sizes) + np.arange(into.start, into.stop)
            packed.features[into], packed.weights[into] = rows.features.take(wanted), rows.weights.take(wanted)

        list(self._resources.map(copy, self.groups(ids)))
        return packed

    def shared(self, hyponyms: Array, hypernyms: Array, top: int) -> tuple[Array, Array]:
        """Those of each hyponym's top features that its hypernym has: the pair's place and the feature, by rank."""
        found = [(np.zeros(0, np.int64), self._all.features[:0])]
        order = np.argsort(hypernyms)
        for start, stop in cut(self.sizes[hypernyms[order]] + self.sizes[hyponyms[order]], self.most_rows // 8):
            pairs = order[start:stop]
            narrow, broad = self.read(np.unique(hyponyms[pairs])), self.read(np.unique(hypernyms[pairs]))
            first, last = narrow.spans[narrow.ids.searchsorted(hyponyms[pairs])].T
            places = np.repeat(np.arange(len(pairs)), np.minimum(last - first, top))
            features = narrow.features[first[places] + places_in_groups(places)]
            tried, theirs = np.unique(features), np.isin(broad.features, features)
            held = pair_keys(np.repeat(broad.ids, broad.sizes)[theirs], tried.searchsorted(broad.features[theirs]))
            has = np.isin(pair_keys(hypernyms[pairs[places]], tried.searchsorted(features)), held)
            found.append((pairs[places[has]], features[has]))
        places, features = map(np.concatenate, zip(*found, strict=True))
        return places, features

    def _decode(self, group: int) -> tuple[Array, Array]:
        if not hasattr(self._files, "parquet"):
            self._files.parquet = pq.ParquetFile(for_arrow(self._path), metadata=self._metadata, pre_buffer=False)
        try:
            table = self._files.parquet.read_row_group(group, ["feature_id", "weight"], use_threads=False)
            if len(table) != self._group_starts[group + 1] - self._group_starts[group]:
                raise pa.ArrowInvalid("a row group is not as long as it says")
        except (OSError, pa.ArrowException) as error:
            raise DamagedStoreError(f"{self._path} cannot be read ({error}). Run: dsmstore check") from None
        return to_numpy(table.column(0)), to_numpy(table.column(1))
