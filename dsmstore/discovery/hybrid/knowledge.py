"""All that is worked out once for a store."""

import numpy as np

from dsmstore.corpus.language import load_language
from dsmstore.discovery.evidence import Reader
from dsmstore.discovery.hybrid.graph import Graph
from dsmstore.discovery.hybrid.likeness import Contexts, Vectors
from dsmstore.discovery.hybrid.matrices import (
    Matrix,
    matrix,
    rows_of,
    with_values,
)
from dsmstore.discovery.hybrid.words import Words, recorded_language
from dsmstore.engines.duck import Session
from dsmstore.formats.arrays import Array

NEIGHBOURS = 80


class Knowledge:
    def __init__(self, reader: Reader, session: Session, stored: int) -> None:
        self.words = words = Words(session, load_language(recorded_language(reader) or "en"), stored)
        self.graph = Graph(words)
        self.vectors, self.contexts = Vectors(reader, words), Contexts(reader, words)
        self.resources = reader.session.resources

    def blanks(self) -> Array:
        """The words of which nothing is known: no inner word, no singular, and no ending that a pattern's word has."""
        words = self.words
        new = np.arange(words.stored, words.size)
        new = new[(words.singular[new] == new) & (np.diff((words.heads + words.inner)[new].indptr) == 0)]
        new = new[~words.end_alike(new, self.graph.voters)]
        return np.asarray(new[np.diff(words.tails(new).indptr) == 0])

    def reach_patterns(self, terms: Array) -> Array:
        """Whether is-a pairs can say anything of each term. Those of nouns say nothing of a verb."""
        return (self.words.is_noun[terms] | self.graph.has_pairs[terms]) & bool(len(self.graph.voters))

    def neighbours(self, terms: Array) -> Matrix:
        """By vectors where a term has one. Features add nothing to those, and are slower to search."""
        words, result = self.words, self.vectors.nearest(terms, np.arange(self.words.stored), NEIGHBOURS + 1)
        # Without patterns, a neighbour by features has next to nothing to vote for.
        rest = ~self.vectors.covers[terms] & self.reach_patterns(terms)
        for pos in np.unique(words.pos[terms[rest]]):
            rows = np.flatnonzero(rest & (words.pos[terms] == pos))
            found = self.contexts.nearest(terms[rows], np.flatnonzero(words.pos == pos), NEIGHBOURS)
            result += matrix(rows[rows_of(found)], found.indices, result.shape, found.data)
        rows, plain = rows_of(result), self.graph.plain
        return with_values(result, result.data * (plain[result.indices] != plain[terms[rows]]))

    def closest(self, terms: Array, among: Array, k: int, hyponyms: bool = False) -> Matrix:
        """Candidates for terms that have too few votes: the nearest by vectors, or else the best by invCL."""
        result, rows = self.vectors.nearest(terms, among, k + 1), np.flatnonzero(~self.vectors.covers[terms])
        found = self.contexts.nearest(terms[rows], among, k, "invcl", hyponyms)
        return result + matrix(rows[rows_of(found)], found.indices, result.shape, found.data)
