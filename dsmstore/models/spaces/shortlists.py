"""The best candidates so far of each term of a search. Each thread has its own, until they are merged."""

import threading
from typing import NamedTuple

import numpy as np

from dsmstore.engines.native import kernel
from dsmstore.engines.widths import LANES
from dsmstore.formats.arrays import Array
from dsmstore.models.ranking.order import Ranking
from dsmstore.resources import Resources

BYTES_PER_ANSWER = 200
MERGED_TOGETHER = 1 << 17  # answers
_merge = kernel("dsmstore.models.spaces.kernels.shortlists", "merge")


class Lists(NamedTuple):
    """One thread's best candidates so far, with a row for each term."""

    scores: Array
    words: Array
    counts: Array
    floors: Array  # the score to beat for each term. It is too high to beat in padding rows


class Shortlists:
    def __init__(self, terms: Array, words: int, k: int) -> None:
        self.k, self._terms, self.row_of = k, terms, np.zeros(words, np.int32)
        self.row_of[terms] = np.arange(len(terms))
        self._of_thread: dict[int, Lists] = {}

    def own(self) -> Lists:
        if threading.get_ident() not in self._of_thread:
            terms = len(self._terms)
            shape, floors = (terms, 2 * self.k), np.full(terms + LANES, np.inf)
            floors[:terms] = -np.inf
            lists = Lists(np.empty(shape), np.empty(shape, np.int32), np.zeros(terms, np.int32), floors)
            self._of_thread[threading.get_ident()] = lists
        return self._of_thread[threading.get_ident()]

    def best(self, resources: Resources) -> Ranking:
        """Merge the threads' lists, and return the k best candidates of each term, unsorted."""
        lists, *others = self._of_thread.values()
        terms, step = len(self._terms), -(-MERGED_TOGETHER // self.k)

        def merge(first: int) -> None:
            for other in others or [lists._replace(counts=np.zeros_like(lists.counts))]:
                _merge(first, min(first + step, terms), self.k, *lists, *other[:3])

        resources.each(merge, range(0, terms, step))
        filled = np.arange(self.k) < lists.counts[:, None]
        words, scores = (column[:, : self.k][filled] for column in (lists.words, lists.scores))
        return Ranking(np.repeat(self._terms, lists.counts), words, scores)
