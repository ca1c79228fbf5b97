"""What a store says about terms: hybrid's scores, counts, vectors and defining sentences."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.hybrid.sparse import Matrix, matrix
from dsmstore.discovery.hybrid.support import summarise
from dsmstore.formats.arrays import Array, to_arrow, to_texts
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.formats.thesauri.hierarchy import Edge
from dsmstore.models.lookup import NOUN, places_in
from dsmstore.models.ranking.order import Candidates, Ranking
from dsmstore.storage.tables import read_table
from dsmstore.taxonomy.signals import Usage

HYPERNYMS = 15  # of each term, among the listed ones
LEAST_HYBRID = 0.005
ENCODED_LETTERS = 200  # of a definition
LEAST_BROAD_SCORE, LEAST_BROAD_TERMS = 0.3, 2  # what a term that is not listed needs to be suggested


class Support(NamedTuple):
    evidence: str | None
    sentence: str | None
    document: str | None


class Words:
    """Some concepts as words of a store. `ids` has each one's, or -1."""

    def __init__(self, hybrid: Hybrid, concepts: Sequence[Concept], ids: Array) -> None:
        self.reader, self.hybrid, self.concepts, self.ids = hybrid.reader, hybrid, concepts, ids
        known = np.flatnonzero(self.ids >= 0)
        # Concepts by words, with at most one cell in a row.
        self._words = matrix(known, self.ids[known], (len(concepts), self.hybrid.index.size))
        self._canonical = matrix(known, self.hybrid.index.words.canonical[self.ids[known]], self._words.shape)

    def usage(self, scores: Matrix, root: str | None, sentences: Mapping[str, str]) -> Usage:
        """`scores` are from `hybrid_scores`. `sentences` define some of the concepts, by label."""
        index, known = self.hybrid.index, self.ids >= 0
        words = np.where(known, index.words.singular[self.ids], 0)
        has_features = known & (index.words.space_id[words] >= 0)
        frequencies = np.exp(index.words.frequency[words] - index.words.frequency.min(initial=0)) * has_features
        definitions = [concept.definition or sentences.get(concept.label, "") for concept in self.concepts]
        vectors = self.hybrid.similarity.vectors(words) * known[:, None] if self.reader.embedding.exists else None
        stated = self._canonical @ index.graph.counts @ self._canonical.T
        return Usage(scores, stated, frequencies, definitions, vectors, *self._encoded(definitions, root))

    def support(self, children: Array, parents: Array) -> list[Support]:
        """Hybrid's evidence for each pair of concepts, and a sentence that states it."""
        table = summarise(self.hybrid.ranker, self.ids[children], self.ids[parents])
        return [Support(**row) for row in table.select(Support._fields).to_pylist()]

    def broad_terms(self, tops: Array, min_score: float) -> list[Edge]:
        """For concepts with no parent, a word that the list lacks and that is a likely hypernym of several."""
        found = self._search(tops, self.hybrid.vocabulary.candidates(NOUN), 3)
        is_listed = np.isin(self.hybrid.index.words.canonical[found.others], self._canonical.indices)
        found = found.take((found.scores >= max(LEAST_BROAD_SCORE, min_score)) & ~is_listed)
        shared = np.bincount(found.others)[found.others]
        best = found._replace(scores=found.scores * np.log1p(shared)).ranks() == 0
        found = found.take(best)
        found = found.take(np.bincount(found.others)[found.others] >= LEAST_BROAD_TERMS)
        names = self.hybrid.vocabulary.spell(found.others).to_pylist()
        above = dict(zip(found.terms.tolist(), zip(names, found.scores.tolist(), strict=True), strict=True))
        return [Edge(self.concepts[top].label, *above[self.ids[top]]) for top in tops if self.ids[top] in above]

    def hybrid_scores(self, children: Array) -> Matrix:
        """Concepts by concepts: the best hypernyms of some of them."""
        found = self._search(children, Candidates(np.unique(self._words.indices)), HYPERNYMS)
        found = found.take(found.scores >= LEAST_HYBRID)
        size = self._words.shape[1]
        return self._words @ matrix(found.terms, found.others, (size, size), found.scores) @ self._words.T

    def _search(self, concepts: Array, candidates: Candidates, k: int) -> Ranking:
        terms = np.setdiff1d(self.ids[concepts], [-1])
        if not len(terms) or not len(candidates.ids):
            return Ranking.join([])
        found = Ranking.join(self.hybrid.ranker.hypernyms(terms, candidates, k))
        return found.take(found.terms != found.others).best(k)

    def _encoded(self, definitions: Sequence[str], root: str | None) -> tuple[Array | None, Array | None]:
        """The root tells the encoder which sense of a word is meant, where no definition does."""
        encoded = self.reader.embedding.encoded
        if encoded is None or (encoder := encoded.encoder) is None:
            return None, None
        labels, resources = [concept.label for concept in self.concepts], self.reader.session.resources
        glosses = [
            text[:ENCODED_LETTERS] or (root and label != root and f"a kind of {root}")
            for label, text in zip(labels, definitions, strict=True)
        ]
        glossed = [place for place, gloss in enumerate(glosses) if gloss]
        keys = pc.utf8_lower(to_texts(labels))
        ids = places_in(keys, read_table(encoded.path, ["key"])["key"].combine_chunks().cast(keys.type))
        vectors = np.empty((len(labels), encoder.dimensions), np.float32)
        held, rows = encoded.vectors.rows(ids[ids >= 0])
        vectors[ids >= 0] = held[rows]
        vectors[ids < 0] = encoder.encode(keys.filter(to_arrow(ids < 0)).to_pylist(), resources)
        meanings = vectors.copy()
        meanings[glossed] = encoder.encode([f"{labels[place]}: {glosses[place]}" for place in glossed], resources)
        return vectors, meanings


def look_up(hybrid: Hybrid, concepts: Sequence[Concept], examples: pa.Table | None = None) -> Words:
    """A concept is the word of its first label that the store has."""
    labels = to_texts([label for concept in concepts for label in concept.labels]).dictionary_encode()
    if examples is None:
        found = hybrid.look_up(labels.dictionary)
    else:  # hybrid learns to choose among the candidates
        found = hybrid.with_examples(examples).look_up(labels.dictionary, labels.dictionary)
    assert isinstance(found.evidence, Hybrid)
    ids = found.terms.ids[labels.indices.to_numpy()]
    owners = np.repeat(np.arange(len(concepts)), [len(concept.labels) for concept in concepts])
    order = np.lexsort((ids >= hybrid.index.stored, ids < 0, owners))
    return Words(found.evidence, concepts, ids[order[np.searchsorted(owners, np.arange(len(concepts)))]])
