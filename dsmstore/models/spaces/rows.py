"""A space's weights as arrays for the kernels: compressed sparse rows, a row for each word."""

import itertools
from typing import NamedTuple

import numpy as np

from dsmstore.engines.native import kernel
from dsmstore.errors import DamagedStoreError
from dsmstore.formats.arrays import Array, to_numpy
from dsmstore.formats.files.s3 import Location, S3Path
from dsmstore.models.ranking.order import pair_keys, places_in_groups
from dsmstore.models.spaces.weights_file import WeightsFile
from dsmstore.resources import Resources
from dsmstore.storage.sorting.order import cut
from dsmstore.storage.tables import read_table

KERNELS = "dsmstore.models.spaces.kernels.rows"
BYTES_PER_ROW = 12
SMALL_SPACE, MANY_WORDS = 16 << 20, 1000  # one question about many words may read a space many times over


class WordRows(NamedTuple):
    """The features of some words. Word i has `features[spans[i, 0] : spans[i, 1]]`, heaviest first."""

    ids: Array
    spans: Array
    features: Array
    weights: Array

    @property
    def sizes(self) -> Array:
        return self.spans[:, 1] - self.spans[:, 0]


class RowReader:
    """Reads the features and weights of words from a space.

    If `keeps` is set, it caches the row groups that it reads.
    """

    def __init__(self, path: Location, words_path: Location, resources: Resources, lasting: bool) -> None:
        """`path` is the space's file of weights. It is `lasting` if more questions are to come."""
        self._file, self._words_path, self._resources = WeightsFile(path), words_path, resources
        ids, sizes = map(to_numpy, read_table(self._words_path, ["word_id", "features"]).columns)
        self.sizes, self._totals = sizes.astype(np.int64), dict[str, Array]()
        edges = np.append(0, np.cumsum(self.sizes))
        self._group_starts = self._file.group_starts
        # The kernels check no bounds, so a word's id must be its row, and its features lie inside one row group.
        if (
            not np.array_equal(ids, np.arange(len(ids)))
            or not ((self.sizes >= 0) & (self.sizes < 2**31)).all()
            or edges[-1] != self._group_starts[-1]
            or (edges[edges.searchsorted(self._group_starts)] != self._group_starts).any()
        ):
            raise DamagedStoreError(f"{path} does not match its words. Run: dsmstore check")
        self._first_words = edges[:-1].searchsorted(self._group_starts)
        self.longest = int(self.sizes.max(initial=0))
        self.most_rows = self._resources.memory // (2 * BYTES_PER_ROW)
        self._can_keep = edges[-1] <= self.most_rows and (lasting or edges[-1] <= SMALL_SPACE)
        self.keeps = self._can_keep and (lasting or isinstance(path, S3Path))  # so nothing is fetched twice
        room = edges[-1] if self._can_keep else 0  # memory that is never written costs nothing
        spans = np.column_stack([edges[:-1], edges[1:]])
        self._all = WordRows(np.arange(len(spans)), spans, *self._empty(room))
        self._is_held, self._holds_all = np.zeros(len(self._group_starts) - 1, bool), False
        self._group_of = (self._first_words[:-1].searchsorted(ids, "right") - 1).astype(np.int32)

    def total(self, name: str) -> Array:
        """Return one of the totals in `measures.TOTALS`, such as the norm, for every word."""
        if name not in self._totals:
            self._totals[name] = to_numpy(read_table(self._words_path, [name])[name]).astype(np.float64, copy=False)
        return self._totals[name]

    def expect(self, words: int) -> None:
        """Announce how many words a job will read. With many, row groups are cached if they fit in memory."""
        self.keeps |= self._can_keep and words >= MANY_WORDS

    def runs(self, ids: Array, groups: int = 1) -> list[Array]:
        """Split sorted word ids into runs, each of which lies within `groups` consecutive row groups."""
        if len(ids) < 2:
            return [ids] * len(ids)
        edges = [*ids.searchsorted(self._first_words[:-1:groups]).tolist(), len(ids)]
        return [ids[start:stop] for start, stop in itertools.pairwise(edges) if start < stop]

    def view(self, ids: Array) -> WordRows:
        """Return the rows of sorted word ids. They are not copied if they are cached."""
        if self.keeps:
            return WordRows(ids, self._all.spans[ids], *self.hold(ids)[2:])
        first, last = self._group_of[ids[0]], self._group_of[ids[-1]]
        if first < last:
            return self.read(ids)
        spans = self._all.spans[ids]
        rows = WordRows(ids, spans - spans[0, 0], *self._empty(spans[-1, 1] - spans[0, 0]))
        self._file.read(first, spans[0, 0], rows.features, rows.weights)
        return rows

    def hold(self, ids: Array) -> WordRows:
        """Read these words' row groups into the cache, and return the whole cache. Only use it if `keeps` is set."""

        def fill(group: int) -> None:  # two threads may both get here, and write the same
            inside = slice(*self._group_starts[group : group + 2])
            self._file.read(group, inside.start, self._all.features[inside], self._all.weights[inside])
            self._is_held[group] = True

        if not self._holds_all:
            groups = self._group_of[ids]
            self._resources.each(fill, list(set(groups[~self._is_held[groups]].tolist())))
            self._holds_all = bool(self._is_held.all())
        return self._all

    def read_nothing(self, ids: Array) -> WordRows:
        """Return the words with no features, for a measure that only reads their totals."""
        return WordRows(ids, np.zeros((len(ids), 2), np.int64), self._all.features[:0], self._all.weights[:0])

    def read(self, ids: Array) -> WordRows:
        """Return a copy of the rows of some words, in the order of `ids`."""
        sizes, order = self.sizes.take(ids), ids.argsort()
        spans, rows = np.column_stack([np.cumsum(sizes) - sizes, np.cumsum(sizes)]), sizes.sum()
        rising, starts, copy_rows = ids[order], spans[order, 0], kernel(KERNELS, "copy_rows")
        packed = WordRows(ids, spans, *self._empty(rows))

        def copy(run: Array) -> None:
            copy_rows(*self.view(run)[1:], starts[rising.searchsorted(run[0]) :], *packed[2:])

        self._resources.each(copy, self.runs(rising))
        return packed

    def shared(self, hyponyms: Array, hypernyms: Array, top: int) -> tuple[Array, Array]:
        """Find which of each hyponym's `top` features its hypernym also has.

        Return the pair's index and the feature.
        """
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

    def _empty(self, rows: int) -> tuple[Array, Array]:
        return np.empty(rows, self._file.feature_type), np.empty(rows, np.float32)
