"""A reviewer's decisions, applied to hybrid's answers: an accepted pair scores 1, and a rejected one is never given."""

from collections import defaultdict

import numpy as np
import pyarrow as pa

from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.reader import Reader
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_texts
from dsmstore.models.ranking.order import pair_keys


class Decided:
    """The decisions, indexed for the method `hybrid`. Each concept gets a number, which all its spellings share."""

    def __init__(self, reader: Reader) -> None:
        self._decisions, self._hybrid = reader.decisions, reader.evidence(Hybrid)
        keys = self._decisions.keys(self._decisions.terms)
        self._numbers = {key: number for number, key in enumerate(dict.fromkeys(keys.values()))}
        numbers = {label: self._numbers[key] for label, key in keys.items()}
        words = self._stored_words(to_texts(list(numbers))).tolist()
        self._of_word = {word: number for word, number in zip(words, numbers.values(), strict=True) if word >= 0}
        self._accepted, self._rejected = (
            np.array([[numbers[hyponym], numbers[hypernym]] for hyponym, hypernym in pairs], np.int64).reshape(-1, 2).T
            for pairs in (self._decisions.accepted, self._decisions.rejected)
        )
        self._dropped = [numbers[label] for label in self._decisions.dropped]
        names = {numbers[label]: label for pair in self._decisions.accepted for label in pair}
        names |= {self._numbers[key]: name for key, name in self._decisions.names.items()}
        self._names = to_texts(list(names.values()))

    def labels(self, hyponyms: pa.Array, hypernyms: pa.Array) -> Array:
        """For each pair: 1 if it is accepted, -1 if it is rejected or the two were merged, and otherwise 0."""
        narrow, labels = self._concepts(hyponyms), np.zeros(len(hyponyms), np.int8)
        some = np.flatnonzero(narrow >= 0)
        narrow, broad = narrow[some], self._concepts(hypernyms.take(to_arrow(some)))
        is_accepted, is_rejected = (
            np.isin(pair_keys(narrow, broad), pair_keys(*pairs)) for pairs in (self._accepted, self._rejected)
        )
        labels[some] = np.where(is_rejected | (narrow == broad), -1, is_accepted)
        return labels

    def are_dropped(self, texts: pa.Array) -> Array:
        return np.isin(self._concepts(texts), self._dropped) if self._dropped else np.zeros(len(texts), bool)

    def accepted(self, terms: pa.Array, candidates: pa.Array | None, hyponyms: bool) -> tuple[Array, pa.Array]:
        """The accepted hypernyms or hyponyms of some terms, as two columns: the term's position, and the answer."""
        answers, theirs = self._names if candidates is None else candidates, defaultdict[int, list[int]](list)
        rows = {concept: row for row, concept in reversed(list(enumerate(self._concepts(answers).tolist())))}
        for term, answer in self._accepted[:: -1 if hyponyms else 1].T.tolist():
            theirs[term] += [rows[answer]] if answer in rows else []
        found = [(place, row) for place, term in enumerate(self._concepts(terms).tolist()) for row in theirs[term]]
        positions, chosen = np.array(found, np.int64).reshape(-1, 2).T
        return positions, answers.take(to_arrow(chosen))

    def own_terms(self) -> pa.Array:
        """Return the labels in decisions that are no stored word, or that were told apart from the stored word."""
        labels = self._names.to_pylist() + [label for pair in self._decisions.different for label in pair]
        texts, vocabulary = to_texts(sorted(set(labels))), self._hybrid.vocabulary
        ids = vocabulary.find(texts).ids
        is_own = ids < 0
        is_own[ids >= 0] = self._concepts(vocabulary.spell(ids[ids >= 0])) != self._concepts(texts)[ids >= 0]
        return texts.filter(to_arrow(is_own))

    def _concepts(self, texts: pa.Array) -> Array:
        """The number of each text's concept, or -1. The store knows more variants than decisions do, such as `HAWT`."""
        encoded = texts.dictionary_encode()
        keys = self._decisions.keys(labels := encoded.dictionary.to_pylist())
        by_word = [self._of_word.get(word, -1) for word in self._stored_words(encoded.dictionary).tolist()]
        numbers = [self._numbers.get(keys[label], other) for label, other in zip(labels, by_word, strict=True)]
        return np.asarray(np.array(numbers, np.int64)[to_numpy(encoded.indices)])

    def _stored_words(self, texts: pa.Array) -> Array:
        canonical = np.append(self._hybrid.similarity.index.words.canonical, -1)
        return np.asarray(canonical[self._hybrid.vocabulary.find(texts).ids])


def decided_in(reader: Reader) -> Decided | None:
    return reader.shared("decided", lambda: Decided(reader)) if reader.decisions else None
