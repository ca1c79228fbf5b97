"""The store's evidence about a list of concepts. This is the only way in which taxonomies use the method `hybrid`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from dsmstore.discovery.hybrid.method import Hybrid, Question
from dsmstore.discovery.reader import Reader
from dsmstore.discovery.reasons import summarise
from dsmstore.formats.arrays import Array, to_numpy, to_table, to_texts
from dsmstore.models.lookup import NOUN
from dsmstore.models.ranking.order import Candidates, Ranking
from dsmstore.models.sparse import Matrix, matrix, row_ids


class TermList:
    """Evidence about a list of concepts. Each is given as its labels, and the first that the store has is used.

    Concepts are numbered by their position. The store's decisions play no part here.
    """

    def __init__(
        self,
        reader: Reader,
        labels: Sequence[Sequence[str]],
        *,
        prior: bool = False,
        examples: pa.Table | None = None,
    ) -> None:
        texts = to_texts([one for some in labels for one in some]).dictionary_encode()
        question = Question(examples, seeks_hypernyms=True)
        hybrid = reader.with_prior(prior).evidence(Hybrid).asked(question)
        found = hybrid.look_up(texts.dictionary, None if examples is None else texts.dictionary)
        assert isinstance(found.evidence, Hybrid)
        self._hybrid, self._index = found.evidence, (index := found.evidence.ranker.index)
        ids, owners = found.terms.ids[to_numpy(texts.indices)], np.repeat(range(len(labels)), list(map(len, labels)))
        order = np.lexsort((ids >= index.stored, ids < 0, owners))
        self._ids = ids[order[owners.searchsorted(range(len(labels)))]]
        known = np.flatnonzero(self._ids >= 0)
        self._words = matrix(known, self._ids[known], (len(labels), index.size))  # concepts by words
        self.is_stored: Array = (self._ids >= 0) & (self._ids < index.stored)

    def frequencies(self) -> Array:
        """How often each concept occurs, as a multiple of the store's rarest word. It is 0 if it has no contexts."""
        frequency = self._index.words.frequency
        least = np.nanmin(frequency, initial=0)
        return np.asarray(np.nan_to_num(np.exp(np.append(frequency, np.nan)[self._ids] - least)))

    def vectors(self) -> Array | None:
        """Return the embedding's vector for each concept, as a row of length 1, or of zeros if it is unknown."""
        if (embedding := self._hybrid.similarity.embeddings.get("trained")) is None:
            return None
        return np.asarray(embedding.of(self._index, self._ids.clip(0)) * (self._ids >= 0)[:, None])

    def statements(self) -> Matrix:
        """Return a square matrix: how often the text says that the row's concept is a kind of the column's."""
        canonical = self._index.to_canonical(self._words)
        return canonical @ self._index.graph.counts @ canonical.T

    def hypernyms(self, concepts: Array, k: int) -> Matrix:
        """Return a square matrix with the scores of the k best hypernyms, within the list, of each given concept."""
        return self._search(concepts, Candidates(np.unique(self._words.indices)), k, is_listed=True) @ self._words.T

    def unlisted_hypernyms(self, concepts: Array, k: int) -> pa.Table:
        """Return those of each concept's k best hypernyms that are not in the list, as concept, hypernym and score."""
        found, canonical = (
            self._search(concepts, self._hybrid.vocabulary.candidates(NOUN), k),
            self._index.words.canonical,
        )
        kept = ~np.isin(canonical[found.indices], canonical[self._words.indices])
        spelled = self._hybrid.vocabulary.spell(found.indices[kept])
        return to_table(concept=row_ids(found)[kept], hypernym=spelled, score=found.data[kept])

    def evidence(self, children: Array, parents: Array) -> pa.Table:
        """evidence, sentence and document for each pair of concepts, as `discover --evidence` gives them."""
        return summarise(self._hybrid, self._ids[children], self._ids[parents])

    def _search(self, concepts: Array, candidates: Candidates, k: int, is_listed: bool = False) -> Matrix:
        """Return a matrix of concepts by words, with the scores of each given concept's k best candidates."""
        terms, size = np.setdiff1d(self._ids[concepts], [-1]), self._words.shape[1]
        ranker = replace(self._hybrid.ranker, is_listed=is_listed)
        found = Ranking.join(ranker.search(terms, candidates, k) if len(candidates.ids) else [])
        found = found.take(found.terms != found.others).best(k)
        asked = matrix(concepts, concepts, (len(self._ids), len(self._ids))).sign()
        return asked @ self._words @ matrix(found.terms, found.others, (size, size), found.scores)
