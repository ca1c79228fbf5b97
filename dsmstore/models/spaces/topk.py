"""Finds each term's best candidates by a measure, with the search kernel.

One side of the search, the terms or the candidates, is put in an inverted index, a block at a time. The words of the
other side are streamed past it from the Parquet file. So memory depends on the size of a block, and not of the store.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from dsmstore.engines.duck import Session
from dsmstore.engines.widths import LANES
from dsmstore.formats.arrays import Array, aligned_zeros
from dsmstore.models.ranking.order import Candidates, Ranking
from dsmstore.models.spaces.binding import is_ranked, is_symmetric, reads, search_kernel
from dsmstore.models.spaces.layout import LINE
from dsmstore.models.spaces.measures import Measure
from dsmstore.models.spaces.postings import BYTES_PER_ROW, Postings, post
from dsmstore.models.spaces.rows import RowReader
from dsmstore.models.spaces.scratch import Scratch
from dsmstore.models.spaces.shortlists import BYTES_PER_ANSWER, Shortlists
from dsmstore.storage.sorting.order import cut

BLOCK_WORDS = 1 << 15  # their sums stay in the second-level cache
BLOCK_ROWS = 12 << 20
KEPT_ROWS = 32 << 20  # a larger space would take too long to index before the first answer
BATCH_BYTES = 1 << 19  # the sums of the streamed words that go through a small index together
INDEX_SHARES, GROUP_BYTES = 12, 1 << 19  # for a large one, those sums take this share of its size
BLOCK_RESULTS = 4 << 20
FEW_TERMS = 8
FEATURES_AT_ONCE = 8192  # those of a streamed word that are looked up together


class Indexed(NamedTuple):
    postings: Postings  # measures share them
    totals: Array  # those that this measure reads, by words


class TopK:
    def __init__(self, session: Session, rows: RowReader, measure: Measure, hyponyms: bool) -> None:
        self._sums, self._hyponyms, self._resources = measure.sums, hyponyms, session.resources
        self._kernel = cache(partial(search_kernel, session, measure, "hypernym" if hyponyms else "hyponym"))
        self._reader, self._is_ranked, self._scratch = rows, is_ranked(measure.sums), Scratch()
        self._total_names, self._totals = measure.totals, np.empty((len(measure.totals), len(rows.sizes)))
        for row, name in enumerate(measure.totals):
            self._totals[row] = rows.total(name)
        # That column counts in the hyponym's order of rank, which is the order of a streamed word's features.
        self._streams_hyponyms = reads(measure.sums, "shared_rank")
        self._can_keep = self._reader.sizes.sum() <= min(KEPT_ROWS, self._resources.memory // (2 * BYTES_PER_ROW))

    def pays(self, terms: Array, candidates: Candidates) -> bool:
        """Whether this indexed search is quicker than scoring every pair.

        It is not if all the candidates would have to be indexed for the sake of a few terms.
        """
        must_index = self._streams_hyponyms and not self._hyponyms
        return not must_index or len(terms) > FEW_TERMS or self._keeps_index(terms, candidates)

    def __call__(self, terms: Array, candidates: Candidates, k: int) -> Iterator[Ranking]:
        """Yield the k best candidates of each term. `terms` must be sorted."""
        ids, k, words = candidates.ids, min(k, len(candidates.ids)), len(self._reader.sizes)
        self._reader.expect(len(terms))
        most_terms = max(1, self._resources.batch(BYTES_PER_ANSWER, BLOCK_RESULTS) // k)
        streams_terms = not self._hyponyms if self._streams_hyponyms else self._keeps_index(terms, candidates)
        for some in (terms[start : start + most_terms] for start in range(0, len(terms), most_terms)):
            if streams_terms:
                shortlists = Shortlists(some, words, k)
                for indexed in self._index(terms, candidates):
                    self._search(self._kernel(False, True), indexed, some, shortlists)
            else:
                mutual, blocks = is_symmetric(self._sums) and np.array_equal(some, ids), list(self._blocks(some))
                shortlists = Shortlists(np.concatenate(blocks), words, k)
                for block in blocks:
                    streamed = ids[ids >= block.min()] if mutual else ids
                    self._search(self._kernel(True, mutual), self._index_block(block), streamed, shortlists)
            yield shortlists.best(self._resources)

    def _keeps_index(self, terms: Array, candidates: Candidates) -> bool:
        return bool(candidates.lasting and self._can_keep and len(terms) <= FEW_TERMS)

    def _index(self, terms: Array, candidates: Candidates) -> Iterable[Indexed]:
        blocks, name = partial(self._blocks, candidates.ids), ("postings", bool(self._sums), self._is_ranked)
        if not self._keeps_index(terms, candidates):
            return map(self._index_block, blocks())
        postings = candidates.derived(name, lambda: list(self._resources.map(self._post, blocks())))
        totals = candidates.derived(("totals", *self._total_names), lambda: list(map(self._padded_totals, blocks())))
        return map(Indexed, postings, totals)

    def _index_block(self, ids: Array) -> Indexed:
        return Indexed(self._post(ids), self._padded_totals(ids))

    def _post(self, ids: Array) -> Postings:
        rows = self._reader.read(ids) if self._sums else self._reader.read_nothing(ids)
        return post(rows, self._is_ranked, self._resources)

    def _padded_totals(self, ids: Array) -> Array:
        padded = aligned_zeros((len(self._totals), -(-len(ids) // LANES) * LANES), np.float64)
        padded[:, : len(ids)] = self._totals[:, ids]
        return padded

    def _blocks(self, ids: Array) -> Iterator[Array]:
        """Split sorted word ids into blocks that fit in memory. In a block, words with more features come first."""
        most_rows = min(BLOCK_ROWS, self._resources.memory // (2 * BYTES_PER_ROW))
        for start, stop in cut(self._reader.sizes.take(ids), most_rows):
            for block in np.array_split(ids[start:stop], -((start - stop) // BLOCK_WORDS)):
                yield block[np.argsort(-self._reader.sizes.take(block), stable=True)]

    def _search(self, search: Callable[..., int], indexed: Indexed, streamed: Array, shortlists: Shortlists) -> None:
        """Stream words past one block of the index, and add the good pairs to `shortlists`.

        A larger index gets more words at a time, so that each part of it is used more before it leaves the CPU's cache.
        """
        reader, share = self._reader, indexed.postings.bytes // INDEX_SHARES
        read = reader.view if self._sums else reader.read_nothing
        shape = max(1, len(self._sums) + self._is_ranked), indexed.totals.shape[1] + LINE  # see `fill_piece`
        most_words, runs = max(1, max(BATCH_BYTES, share) // (8 * shape[0] * shape[1])), reader.runs(streamed)
        if (groups := min(share // GROUP_BYTES, len(runs) // (4 * self._resources.threads))) > 1:
            runs = reader.runs(streamed, groups)

        def stream(run: Array) -> None:
            rows, batch = read(run), min(most_words, len(run))
            largest = np.sort(rows.sizes)[-batch:]
            scratch = self._scratch(
                positions=((FEATURES_AT_ONCE,), np.uint32),
                found=((FEATURES_AT_ONCE,), np.uint32),
                rows=((2 * largest.sum() + 2,), np.uint32),
                ends=((batch, 2), np.int64),
                widths=((batch,), np.int64),
                sums=((batch, *shape), np.float64),
                flags=(shape[1:], np.uint8),
            )
            found = shortlists.row_of, shortlists.k, *shortlists.own()
            search(*rows, self._totals, indexed.totals, *indexed.postings, *scratch, *found)

        self._resources.each(stream, runs)
