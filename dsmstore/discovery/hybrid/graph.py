"""The is-a pairs and the heads of terms, as one graph of steps from a word to its hypernyms."""

import numpy as np

from dsmstore.discovery.hybrid.matrices import Matrix, at, best, matrix, rows_of, shares, weighted, with_values
from dsmstore.discovery.hybrid.words import Words
from dsmstore.formats.arrays import Array, to_numpy

DOUBT = 0.7  # about the strength of a pair that is stated once
KIN = 30


class Graph:
    """Every matrix has hyponyms as rows and hypernyms as columns."""

    def __init__(self, words: Words) -> None:
        self.words, owners = words, words.owners(words.isa_id)
        # A pattern's hypernym is often a plural, and `Apple` has the patterns of `apple`.
        self.has_pairs = (words.isa_id >= 0) & words.is_noun
        self.has_pairs[owners] = True
        plain = np.arange(words.size)
        plain[self.has_pairs] = owners[words.isa_id[self.has_pairs]]
        self.plain: Array = words.singular[plain]
        self.counts = self._counts(self.plain[owners])
        rows, count = rows_of(self.counts), self.counts.data
        against = at(self.counts, self.counts.indices, rows)
        self.strengths = with_values(self.counts, np.log1p(count) * count / (count + against))
        heads = weighted(words.heads, words.is_stored)
        self.heads = with_values(heads, heads.data * words.is_stored[rows_of(heads)])
        self.hyponyms: Array = self.strengths.sum(axis=0)
        self.hyponyms_by_head: Array = self.hyponyms + self.hyponyms @ self.heads
        # A head such as the `Ellington` of `Duke Ellington` is nobody's hypernym.
        self.trust: Array = (self.hyponyms_by_head + 0.3) / (self.hyponyms_by_head + 3)
        self.stated = shares(self.strengths, DOUBT)
        self.lifted = self.stated + self.stated @ self.heads
        self.step = shares(self.strengths + weighted(shares(self.heads), self.trust), DOUBT)
        self.up = self.step + 0.5 * self.step @ self.heads
        self.members = (self.lifted + 0.2 * self.heads).T.tocsr()
        self.voters = np.flatnonzero(np.diff(self.stated.indptr))
        self.below = shares(self.strengths.T.tocsr(), 1)
        self.narrower = shares(weighted(self.heads.T.tocsr(), self.hyponyms + 0.1), 1)

    def plainly(self, cells: Matrix) -> Matrix:
        """The same cells, with each column moved to its word's plain form."""
        return matrix(rows_of(cells), self.plain[cells.indices], cells.shape, cells.data)

    def kin(self, hypernyms: Array) -> Matrix:
        """What else the hyponyms of each hypernym are said to be."""
        return best(self.below[hypernyms] @ self.stated, KIN)

    def _counts(self, of_id: Array) -> Matrix:
        query = "SELECT hyponym_id, hypernym_id, least(count, 1e30) FROM dsm.isa" + " LIMIT 0" * (not len(of_id))
        narrow, broad, counts = map(to_numpy, self.words.session.arrow(query).columns)
        narrow, broad = of_id[narrow], of_id[broad]
        kept = (narrow != broad) & (counts > 1e-30)
        return matrix(narrow[kept], broad[kept], self.words.shape, counts[kept])
