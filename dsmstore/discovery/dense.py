"""Dense vectors as evidence."""

import copy
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from dsmstore.discovery.evidence import Evidence, Found
from dsmstore.discovery.reader import Reader
from dsmstore.engines.scripts import Script, compose, scripts
from dsmstore.formats.arrays import Array, places_in, to_arrow, to_numpy, to_table
from dsmstore.models.embeddings.search import dot_products, nearest
from dsmstore.models.embeddings.table import norms
from dsmstore.models.lookup import COLUMNS, Lookup, Vocabulary
from dsmstore.models.ranking.order import Candidates, Ranking
from dsmstore.models.spaces.measures import Measure
from dsmstore.storage.tables import read_table

PRODUCTS = ["product", "hyponym_norm", "hypernym_norm"]  # the columns of the SQL step `products`
# Each formula is the dot product over these powers of the hyponym's and the hypernym's length.
POWERS = {"embedding": (1, 1), "adapt": (1, 1), "hyperscore": (2, 0)}


class Dense(Evidence):
    """The chosen embedding. A multiword term that it lacks becomes a *phrase*: the average of its known words.

    Phrases have the ids after those of the stored words. An encoder that made the embedding encodes new terms instead.
    """

    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self._phrases = np.zeros((0, reader.embedding.require().dimensions))  # phrases by dimensions
        self._is_complete = np.zeros(0, bool)  # a phrase can be an answer only if all its words have vectors

    @staticmethod
    def methods() -> dict[str, Script]:
        return {name: scripts("similarities")[name] for name in ("embedding", "hyperscore")}

    @staticmethod
    def is_in(reader: Reader) -> bool:
        return reader.embedding.exists

    def _read_vocabulary(self) -> Vocabulary:
        reader = self.reader
        return Vocabulary(reader.session, read_table(reader.embedding.path, COLUMNS), reader.guesses, reader.lasting)

    def look_up(self, terms: pa.Array, candidates: pa.Array | None = None) -> Found:
        self.reader.embedding.warn_if_stale()
        found = super().look_up(terms, candidates)
        lookups = [lookup for lookup in (found.terms, found.candidates) if lookup is not None]
        wanted = pa.concat_arrays([one.terms.filter(to_arrow(self._needs_phrase(one))) for one in lookups])
        if not len(wanted):
            return found
        extended, spellings, ids = self._with_new_terms(wanted)

        def with_ids(lookup: Lookup) -> Lookup:
            of_phrases = np.append(ids, np.int32(-1))[places_in(lookup.terms, spellings)]
            return lookup._replace(ids=np.where(self._needs_phrase(lookup), of_phrases, lookup.ids))

        return Found(extended, *map(with_ids, lookups))  # type: ignore[arg-type]

    def vectors(self, ids: Array) -> tuple[Array, Array]:
        """Return the vectors of some sorted, distinct ids, and their lengths."""
        first = ids.searchsorted(self.vocabulary.stored)
        stored = self.reader.embedding.vectors.read(ids[:first])
        if first == len(ids):
            return stored
        phrases = self._phrases[ids[first:] - self.vocabulary.stored]
        return np.concatenate([stored[0], phrases]), np.append(stored[1], norms(phrases))

    def score(self, hyponyms: Array, hypernyms: Array, measures: Sequence[Measure]) -> list[Array]:
        ids, places = np.unique(np.append(hyponyms, hypernyms), return_inverse=True)
        (matrix, lengths), (narrow, broad) = self.vectors(ids), np.split(places, 2)
        values = dot_products(matrix, narrow, matrix, broad), lengths[narrow], lengths[broad]
        columns = dict(zip(PRODUCTS, values, strict=True))
        return [self._formula(measure, PRODUCTS)(columns, len(hyponyms)) for measure in measures]

    def search(
        self, terms: Array, candidates: Candidates, k: int, measure: Measure, hyponyms: bool
    ) -> Iterator[Ranking]:
        resources, offered = self.reader.session.resources, candidates.ids[self._can_answer[candidates.ids]]
        first, second = POWERS[measure.name][:: -1 if hyponyms else 1]
        step = resources.batch(8 * self._phrases.shape[1], 1 << 14)
        for block in (terms[start : start + step] for start in range(0, len(terms), step)):
            # One more than k, since a term finds itself.
            for rows, others, _ in nearest(
                self.vectors(block)[0], offered, self.vectors, k + 1, (first, second), resources
            ):
                (scores,) = self.score(*((others, block[rows]) if hyponyms else (block[rows], others)), [measure])
                yield Ranking(block[rows], others, scores)

    @property
    def _can_answer(self) -> Array:
        return np.append(np.ones(self.vocabulary.stored, bool), self._is_complete)

    def _needs_phrase(self, lookup: Lookup) -> Array:
        return lookup.ids < 0

    def _with_new_terms(self, terms: pa.Array) -> tuple["Dense", pa.Array, Array]:
        """Make vectors for terms that lack one. Returns a copy that has them, the terms that got one, and their ids."""
        encoder, session = self.reader.embedding.encoder, self.reader.session
        if encoder is None:
            return self._with_phrases(terms)
        query = compose("SELECT term, stem FROM spellings WHERE stem <> '' ORDER BY stem", asked="")
        spelled = session.query(query, asked=to_table(term=terms))
        texts = spelled["stem"].combine_chunks().dictionary_encode()
        matrix = encoder.encode(texts.dictionary.to_pylist(), session.resources)
        extended = self._extended(texts.dictionary, matrix, np.ones(len(matrix), bool))
        return extended, spelled["term"].combine_chunks(), to_numpy(texts.indices) + np.int32(self.vocabulary.stored)

    def _extended(self, words: pa.Array, matrix: Array, is_complete: Array) -> "Dense":
        extended = copy.copy(self)
        extended.vocabulary = self.vocabulary.extended(words)
        extended._phrases, extended._is_complete = matrix, is_complete
        return extended

    def _with_phrases(self, terms: pa.Array) -> tuple["Dense", pa.Array, Array]:
        """Like `_with_new_terms`, by averaging the vectors of each term's known words."""
        pieces = compose("SELECT term, piece, size FROM pieces WHERE NOT whole ORDER BY term", vector_terms="")
        words = self.reader.session.query(pieces, vector_terms=to_table(term=terms))
        encoded = words["piece"].combine_chunks().cast(pa.large_string()).dictionary_encode()
        part_ids = self.vocabulary.find(encoded.dictionary).ids[to_numpy(encoded.indices)]
        parts = words.append_column("part_id", to_arrow(part_ids)).filter(to_arrow(part_ids >= 0))
        phrases = self.reader.session.query(scripts("steps")["phrases"].body, parts=parts).combine_chunks()
        ids = to_numpy(phrases["phrase_id"])
        each = phrases.take(to_arrow(np.unique(ids, return_index=True)[1]))
        lists = each["parts"].combine_chunks()
        starts, (matrix, rows) = to_numpy(lists.offsets), self.reader.embedding.vectors.rows(to_numpy(lists.flatten()))
        sizes, totals = np.diff(starts), np.zeros((len(each), matrix.shape[1]))
        for place in range(sizes.max(initial=0)):
            totals[sizes > place] += matrix[rows[starts[:-1][sizes > place] + place]]
        is_complete = sizes == to_numpy(each["size"])
        extended = self._extended(each["word"].combine_chunks(), totals / sizes[:, None], is_complete)
        return extended, phrases["term"].combine_chunks(), ids + np.int32(self.vocabulary.stored)


class Adapt(Dense):
    """The method `adapt`: the embedding used as in the ADAPT system, which knew only single words."""

    @staticmethod
    def methods() -> dict[str, Script]:
        return {"adapt": scripts("similarities")["adapt"]}

    @property
    def _can_answer(self) -> Array:
        return np.append(~self._is_multiword, np.zeros(len(self._phrases), bool))

    @cached_property
    def _is_multiword(self) -> Array:
        return _has_several_words(self.vocabulary.table["key"])

    def _needs_phrase(self, lookup: Lookup) -> Array:
        return _has_several_words(lookup.terms)

    def _with_new_terms(self, terms: pa.Array) -> tuple[Dense, pa.Array, Array]:
        return self._with_phrases(terms)


def _has_several_words(texts: pa.Array) -> Array:
    import pyarrow.compute as pc

    return to_numpy(pc.match_substring_regex(texts, r"[^\s\pZ_][\s\pZ_]+[^\s\pZ_]"))
