"""`hybrid` as a kind of evidence."""

import copy
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Self

import numpy as np
import pyarrow as pa

from dsmstore.discovery.dense import Dense
from dsmstore.discovery.evidence import Evidence, Features, Found
from dsmstore.discovery.hybrid.labelled import Capitals, Labelled
from dsmstore.discovery.hybrid.new_words import numbered, without_blanks
from dsmstore.discovery.inputs import as_texts
from dsmstore.discovery.isa import IsA
from dsmstore.discovery.notes import note_unknown
from dsmstore.discovery.reader import Reader
from dsmstore.engines.scripts import Script
from dsmstore.errors import UsageError
from dsmstore.formats.arrays import Array, to_arrow, to_numpy
from dsmstore.models.lookup import NOUN, Lookup, Vocabulary, places_in
from dsmstore.models.ranking.order import Candidates, Ranking
from dsmstore.models.spaces.measures import Measure

if TYPE_CHECKING:
    from dsmstore.discovery.hybrid.background import Background
    from dsmstore.discovery.hybrid.index import Index
    from dsmstore.discovery.hybrid.ranker import Ranker
    from dsmstore.discovery.hybrid.similarity import Similarity

Direction = Literal["hypernyms", "hyponyms"]

HEADER = """
-- Hybrid: patterns and their chains, heads, neighbours' hypernyms, inclusion and generality, weighed together.
-- formula: the logistic function of a small network over features
-- range: 0 to 1
-- source: dsmstore; see docs/reference/discovery.md
"""


class Hybrid(Evidence):
    """All the other kinds at once. A noun that none of them has gets an id too, and is judged by its spelling."""

    keeps_unanswered = True

    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self._examples: pa.Table | None = None
        self._definitions: pa.Table | None = None
        self._background: tuple[Hybrid, Direction | None] | None = None
        self._leaning: Background | None = None  # the background, once the question's words are looked up
        self.labelled: Labelled | None = None  # the examples, once they are looked up
        self._decided: Labelled | None = None  # the store's decisions, likewise
        self.listed: Candidates | None = None  # the question's candidates, if it has a list
        self._taught_candidates = Candidates(np.zeros(0, np.int32))  # without a list, and without a background's words
        self._capitals: Capitals | None = None

    @staticmethod
    def methods() -> dict[str, Script]:
        return {"hybrid": Script.parse("hybrid", HEADER.strip())}

    @staticmethod
    def is_in(reader: Reader) -> bool:
        return any(kind.is_in(reader) for kind in (Features, Dense, IsA))

    @cached_property
    def similarity(self) -> "Similarity":
        """Every question needs the contexts too, so they are read on another core while this one imports SciPy."""
        with ThreadPoolExecutor(1) as aside:
            if self.reader.session.resources.threads > 1:
                aside.submit(self._read_contexts)  # whatever fails there fails again where it is needed
            from dsmstore.discovery.hybrid.encoded import open_encoded
            from dsmstore.discovery.hybrid.indexing import open_index
            from dsmstore.discovery.hybrid.similarity import Similarity

            index = open_index(self.reader)
        return Similarity(self.reader, index, open_encoded(self.reader, index))

    @property
    def index(self) -> "Index":
        return self.similarity.index

    @cached_property
    def ranker(self) -> "Ranker":
        return self.ranker_for(self.labelled, keep=True)

    def with_examples(self, examples: pa.Table) -> Self:
        """A copy that obeys and learns from a table of hyponym, hypernym and label."""
        taught = self._copy()
        taught._examples = examples
        return taught

    def with_definitions(self, definitions: pa.Table) -> Self:
        """A copy that reads a table of distinct terms and their definitions, for those terms that it is asked about."""
        informed = self._copy()
        informed._definitions = definitions
        return informed

    def with_background(self, background: Reader, direction: Direction | None = None) -> Self:
        """A copy that leans on another store. For a search in some `direction`, that also proposes answers."""
        leaning = self._copy()
        leaning._background = background.evidence(Hybrid), direction
        return leaning

    def ranker_for(self, labelled: Labelled | None, keep: bool = False) -> "Ranker":
        """With `keep`, what is learned is kept for a later question."""
        from dsmstore.discovery.hybrid.ranker import Ranker

        # A decision outweighs an example.
        signs = [pairs.signs(self.index) for pairs in (labelled, self._decided) if pairs is not None]
        known = (signs[0] + 2 * signs[-1]).sign() if signs else None
        ranker = Ranker(self.similarity, known)
        if labelled is not None and (capitals := self._capitals) is not None:
            from dsmstore.discovery.hybrid.lessons import afresh, recalled
            from dsmstore.discovery.hybrid.rejections import Rejections
            from dsmstore.discovery.hybrid.supervised import SupervisedRanker

            memory = recalled if keep else afresh
            if len((true := labelled.take(labelled.is_true)).hyponyms):
                candidates = self.listed or self._taught_candidates
                ranker = SupervisedRanker(self.similarity, known, *true[:2], capitals, candidates, memory)
            if not labelled.is_true.all():
                ranker.adjustments.append(Rejections(self.similarity, signs[0], capitals, memory))
        if self._leaning is not None:
            ranker.adjustments.insert(0, self._leaning)
        return ranker

    def look_up(self, terms: pa.Array, candidates: pa.Array | None = None) -> Found:
        self.reader.embedding.warn_if_stale()
        examples, proposed = self._examples, self._proposals(terms, candidates)
        in_examples = None if examples is None else as_texts(examples["hyponym"], examples["hypernym"]).unique()
        in_background = None if proposed is None else as_texts(proposed["answer"]).unique()
        hybrid, (asked, listed, named, lent) = self._with_new_words([terms, candidates, in_examples, in_background])
        assert asked is not None
        if any(each is not None for each in (examples, listed, proposed, self._definitions)):
            hybrid = hybrid._copy()
        spared = np.zeros(0, np.int32) if hybrid._decided is None else np.append(*hybrid._decided[:2])
        if examples is not None and named is not None:
            spared = np.append(spared, hybrid._take_examples(examples, named, asked))
            hybrid._taught_candidates = hybrid.vocabulary.candidates()
        if self._definitions is not None:
            spared = np.append(spared, hybrid._take_definitions(self._definitions, asked))
        if proposed is not None and lent is not None:
            spared = np.append(spared, hybrid._take_background(proposed, asked, listed, lent))
        asked, listed = (None if one is None else without_blanks(hybrid.index, one, spared) for one in (asked, listed))
        if listed is not None:
            hybrid.listed = Candidates(np.unique(listed.ids[listed.ids >= 0]))
        assert asked is not None
        guessed = None if hybrid is self else (asked.ids >= self.index.stored) & ~np.isin(asked.ids, spared)
        return Found(hybrid, asked, listed, guessed)

    def find(self, terms: pa.Array) -> tuple[Self, Lookup]:
        """As `look_up`, but every noun gets an id, however little is known of it."""
        hybrid, (lookup,) = self._with_new_words([terms])
        assert lookup is not None
        return hybrid, lookup

    def score(self, hyponyms: Array, hypernyms: Array, measures: Sequence[Measure] = ()) -> list[Array]:
        return [self.ranker.score(hyponyms, hypernyms)]

    def search(
        self, terms: Array, candidates: Candidates, k: int, measure: Measure, hyponyms: bool
    ) -> Iterator[Ranking]:
        return self.answers(terms, candidates, k, hyponyms)

    def answers(self, terms: Array, candidates: Candidates, k: int, hyponyms: bool) -> Iterator[Ranking]:
        if hyponyms:
            return self.ranker.hyponyms(terms, candidates, k, is_open=self.listed is None)
        return self.ranker.hypernyms(terms, candidates, k)

    def _read_contexts(self) -> None:
        if Features.is_in(self.reader):
            _ = self.reader.space.rows
        if Dense.is_in(self.reader):
            self.reader.embedding.vectors.preload()
        pa.default_memory_pool().release_unused()

    def _read_vocabulary(self) -> Vocabulary:
        """Patterns and most vectors have no suffixes, and their words count as nouns."""
        reader = self.reader
        return Vocabulary(reader.session, self.index.table, reader.guesses, reader.lasting, untagged=NOUN)

    def _copy(self) -> Self:
        _ = self.vocabulary  # so that the copy shares it
        other = copy.copy(self)
        vars(other).pop("ranker", None)
        return other

    def _with_new_words(self, lists: list[pa.Array | None]) -> tuple[Self, list[Lookup | None]]:
        """Look up lists of terms. Nouns that the store lacks get ids after its own, in a copy that obeys decisions."""
        lookups = [None if terms is None else self.vocabulary.find(terms) for terms in lists]
        if not self.reader.decisions:
            return self._extended(lookups)
        if self._is_plain and all(one is None or (one.ids >= 0).all() for one in lookups):
            return self._obedient, lookups
        return self._obeying(lookups)

    @property
    def _is_plain(self) -> bool:
        return self._examples is None and self._definitions is None and self._background is None

    @cached_property
    def _obedient(self) -> Self:
        """Most questions bring no new word, and share this."""
        return self._obeying([])[0]

    def _obeying(self, lookups: list[Lookup | None]) -> tuple[Self, list[Lookup | None]]:
        pairs = self.reader.decisions.labelled_pairs()
        texts = as_texts(pairs["hyponym"], pairs["hypernym"])
        hybrid, (*lookups, named) = self._extended([*lookups, self.vocabulary.find(texts.unique())])
        assert named is not None
        hybrid, ids, is_true = hybrid._copy(), named.ids[places_in(texts, named.terms)], to_numpy(pairs["label"])
        narrow, broad = ids.reshape(2, -1)
        hybrid._decided = Labelled(narrow, broad, is_true).take((narrow >= 0) & (broad >= 0))
        hybrid._offer(ids, texts, np.tile(is_true, 2))
        return hybrid, lookups

    def _offer(self, ids: Array, texts: pa.Array, is_true: Array) -> None:
        """A word that only true pairs have is a candidate, and is spelled as they first spell it."""
        rows = np.flatnonzero(is_true & (ids >= self.index.stored))
        new, first = np.unique(ids[rows], return_index=True)
        if len(new):
            self.vocabulary = self.vocabulary.offering(new, texts.take(to_arrow(rows[first])))

    def _extended(self, lookups: list[Lookup | None]) -> tuple[Self, list[Lookup | None]]:
        keys, lookups = numbered(lookups, self.index.stored)
        if not len(keys):
            return self, lookups
        hybrid = self._copy()
        hybrid.similarity = self.similarity.over(self.index.extended(keys))
        hybrid.vocabulary = self.vocabulary.extended(keys)
        return hybrid, lookups

    def _proposals(self, terms: pa.Array, candidates: pa.Array | None) -> pa.Table | None:
        if self._background is None:
            return None
        from dsmstore.discovery.hybrid.background import proposals

        background, direction = self._background
        return proposals(background, terms if direction else terms[:0], candidates, direction == "hyponyms")

    def _take_background(self, proposed: pa.Table, asked: Lookup, listed: Lookup | None, lent: Lookup) -> Array:
        """Fill in a copy from the background's answers. Gives the ids of the words that it can speak for."""
        from dsmstore.discovery.hybrid.background import Background

        assert self._background is not None
        (background, direction), answers = self._background, as_texts(proposed["answer"])
        ids = asked.ids[places_in(as_texts(proposed["term"]), asked.terms)], lent.ids[places_in(answers, lent.terms)]
        narrow, broad = ids[::-1] if direction == "hyponyms" else ids
        pairs = Labelled(narrow, broad, np.ones(len(answers), bool))
        self._leaning = Background(background, pairs.take(np.minimum(*ids) >= 0).signs(self.index))
        if len(answers):
            self._offer(ids[1], answers, ~np.isin(ids[1], self.vocabulary.candidates().ids))
        known = [one.ids[background.vocabulary.find(one.terms).ids >= 0] for one in (asked, listed) if one is not None]
        return np.concatenate([ids[0], *known])

    def _take_definitions(self, definitions: pa.Table, asked: Lookup) -> Array:
        """Fill in a copy from the terms' definitions. Gives the ids of the terms whose definitions say something."""
        from dsmstore.discovery.hybrid.definitions import read_definitions

        ids = np.append(asked.ids, -1)[places_in(as_texts(definitions["term"]), asked.terms)]
        terms, first = np.unique(ids, return_index=True)
        texts, terms = as_texts(definitions["definition"]).take(to_arrow(first[terms >= 0])), terms[terms >= 0]
        given = read_definitions(self.index, self.reader.language, terms, texts)
        self.similarity = self.similarity.over(replace(self.index, definitions=given))
        return np.asarray(terms[np.diff(given.mentions.indptr)[terms] > 0])

    def _take_examples(self, examples: pa.Table, named: Lookup, asked: Lookup) -> Array:
        """Fill in a copy from the examples' words. Gives the ids of those."""
        note_unknown(self.vocabulary, named, named.ids < 0, "example word", "so left out")
        texts = [as_texts(examples[role]) for role in ("hyponym", "hypernym")]
        narrow, broad = (named.ids[places_in(some, named.terms)] for some in texts)
        if not (usable := (narrow >= 0) & (broad >= 0)).any():
            raise UsageError("Every example has a word that is ambiguous, or is an unknown verb or adjective.")
        self.labelled = Labelled(narrow, broad, to_numpy(examples["label"])).take(usable)
        self._capitals = Capitals.of(Lookup(texts[0], narrow), asked, self.index.size)
        self._offer(broad, texts[1], usable & to_numpy(examples["label"]))
        return np.append(narrow[usable], broad[usable])
