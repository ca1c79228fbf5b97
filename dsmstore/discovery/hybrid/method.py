"""`hybrid` as a kind of evidence: it looks up a question's words, and sets up the ranker for them."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.discovery.backgrounds import Background
from dsmstore.discovery.dense import Dense
from dsmstore.discovery.evidence import Evidence, Features, Found
from dsmstore.discovery.inputs import as_texts
from dsmstore.discovery.isa import IsA
from dsmstore.discovery.notes import note_unknown
from dsmstore.discovery.reader import Reader
from dsmstore.engines.scripts import Script
from dsmstore.errors import UsageError
from dsmstore.formats.arrays import Array, places_in, to_arrow, to_numpy, to_texts
from dsmstore.models.lookup import NOUN, Lookup, Vocabulary
from dsmstore.models.ranking.order import Candidates, Ranking
from dsmstore.models.spaces.measures import Measure

if TYPE_CHECKING:  # these import SciPy, which the other methods do not need
    from dsmstore.discovery.hybrid.index import Index
    from dsmstore.discovery.hybrid.prior import Prior
    from dsmstore.discovery.hybrid.ranker import Ranker
    from dsmstore.discovery.hybrid.similarity import Similarity

HEADER = """
-- Hybrid: statements, spelling, similar words, the lexicon and the model of terms, weighed together.
-- formula: the logistic function of a sum of decision trees
-- range: 0 to 1
-- source: dsmstore; see docs/how-it-works/discovery.md
"""


@dataclass(frozen=True)
class Question:
    """What a question brings besides its terms and candidates."""

    examples: pa.Table | None = None  # hyponym, hypernym and label
    definitions: pa.Table | None = None  # term and definition
    background: "Background | None" = None
    background_answers: pa.Table | None = None  # hyponym and hypernym: the best answers of a background store
    wanted: pa.Array | None = None  # more words that must get an id, however little is known about them
    seeks_hypernyms: bool = False  # if so, the prior may answer with words that the store lacks


class Hybrid(Evidence):
    """All the other kinds of evidence at once. `look_up` returns a copy that has a `ranker` for those words."""

    keeps_unanswered = True
    question = Question()
    ranker: "Ranker"

    @staticmethod
    def methods() -> dict[str, Script]:
        return {"hybrid": Script.parse("hybrid", HEADER.strip())}

    @staticmethod
    def is_in(reader: Reader) -> bool:
        return any(kind.is_in(reader) for kind in (Features, Dense, IsA))

    @property
    def similarity(self) -> "Similarity":
        from dsmstore.discovery.hybrid.indexing import open_index
        from dsmstore.discovery.hybrid.similarity import Similarity

        return self.reader.shared("hybrid", lambda: Similarity(self.reader, open_index(self.reader)))

    def asked(self, question: Question) -> Self:
        """Return a copy whose `look_up` uses what a question brings."""
        _ = self.vocabulary  # so that the copy shares it
        other = copy.copy(self)
        other.question = question
        return other

    def look_up(self, terms: pa.Array, candidates: pa.Array | None = None) -> Found:
        """A noun that the store lacks gets an id too, unless nothing at all is known about it."""
        self.reader.embedding.warn_if_stale()
        question, prior, stored = self.question, self._prior(), self.similarity.index
        tables = [table for table in (question.examples, question.background_answers) if table is not None]
        given = [as_texts(table["hypernym"], table["hyponym"]) for table in tables] + [question.wanted or to_texts([])]
        wanted, asked = self.vocabulary.find(pa.concat_arrays(given).unique()), self.vocabulary.find(terms)
        listed = None if candidates is None else self.vocabulary.find(candidates)
        lookups = [wanted, asked] if listed is None else [wanted, asked, listed]
        found = list(map(_new_keys, lookups))
        if prior is not None and question.seeks_hypernyms and listed is None:
            labels = prior.labels(
                pa.concat_arrays([_keys(one, stored) for one in (asked, wanted)]).drop_null().unique()
            )
            found.append(labels.filter(to_arrow(~stored.spelling.has_variant(labels))))
        new_keys = pa.concat_arrays(found).drop_null().unique().sort()
        index, hybrid = stored.extended(new_keys), self.asked(question)
        as_wanted = wanted.terms.take(pc.index_in(new_keys, _new_keys(wanted)))
        as_labelled = new_keys if prior is None or not question.seeks_hypernyms else prior.lexical.spellings(new_keys)
        hybrid.vocabulary = self.vocabulary.extended(pc.coalesce(as_wanted, as_labelled))
        wanted, asked, *others = (_with_new_ids(one, index) for one in lookups)
        hybrid.ranker = self._ranker(index, prior, wanted, asked, None if listed is None else others[0])

        def unless_blank(lookup: Lookup) -> Lookup:
            new = np.setdiff1d(lookup.ids[lookup.ids >= index.stored], wanted.ids)
            blank = new[hybrid.ranker.are_blank(new)]
            if isinstance(question.background, Reader):
                theirs = question.background.evidence(Hybrid).vocabulary
                blank = blank[theirs.find(index.keys.take(to_arrow(blank))).ids < 0]
            blank = blank if prior is None or not len(blank) else blank[~prior.knows(index.keys.take(to_arrow(blank)))]
            return lookup._replace(ids=np.where(np.isin(lookup.ids, blank), -1, lookup.ids))

        if listed is not None:  # from a long list, the prior proposes no blank word, so it need not be asked about each
            listed = unless_blank(others[0]) if prior is None or len(listed.ids) <= prior.longest_list else others[0]
        asked = unless_blank(asked)
        return Found(hybrid, asked, listed, (asked.ids >= index.stored) & ~np.isin(asked.ids, wanted.ids))

    def ids(self, texts: pa.Array) -> Array:
        """After `look_up`, the id of each of the question's words, or -1."""
        return _with_new_ids(self.vocabulary.find(texts), self.ranker.index).ids

    def score(self, hyponyms: Array, hypernyms: Array, measures: Sequence[Measure] = ()) -> list[Array]:
        return [self.ranker.score(hyponyms, hypernyms)]

    def search(
        self, terms: Array, candidates: Candidates, k: int, measure: Measure, hyponyms: bool
    ) -> Iterator[Ranking]:
        return self.ranker.search(terms, candidates, k, hyponyms)

    def _read_vocabulary(self) -> Vocabulary:
        """Is-a pairs and most vectors have no suffixes, and their words count as nouns."""
        reader, table = self.reader, self.similarity.index.table
        return reader.shared(
            "words", lambda: Vocabulary(reader.session, table, reader.guesses, reader.lasting, untagged=NOUN)
        )

    def _prior(self) -> "Prior | None":
        """A thesaurus that is given as the background takes the place of the lexicon."""
        thesaurus = None if isinstance(self.question.background, Reader) else self.question.background
        if thesaurus is None and not self.reader.uses_prior:
            return None
        from dsmstore.discovery.hybrid.prior import open_prior
        from dsmstore.formats.frames import refuse_if_forked

        refuse_if_forked()  # the lexicon is read with polars
        make = partial(open_prior, self.reader, thesaurus)
        return make() if thesaurus is not None else self.reader.shared("prior", make)

    def _ranker(
        self, index: "Index", prior: "Prior | None", wanted: Lookup, asked: Lookup, listed: Lookup | None
    ) -> "Ranker":
        from dsmstore.discovery.hybrid.background import BackgroundStore
        from dsmstore.discovery.hybrid.definitions import read_definitions
        from dsmstore.discovery.hybrid.examples import with_examples
        from dsmstore.discovery.hybrid.ranker import Ranker, Stage

        def pairs(table: pa.Table | None) -> Array:
            """The ids of a table's hyponyms and hypernyms, in two rows."""
            texts = to_texts([]) if table is None else as_texts(table["hyponym"], table["hypernym"])
            return np.asarray(wanted.ids[places_in(texts, wanted.terms)].reshape(2, -1))

        question, stages = self.question, list[Stage]([] if prior is None else [prior])
        if isinstance(question.background, Reader):
            hybrid = question.background.with_prior(False).evidence(Hybrid)
            stages.append(BackgroundStore(hybrid, index.pair_matrix(*pairs(question.background_answers))))
        ranker = Ranker(index, self.similarity, index.pair_matrix(*pairs(None)), stages, is_listed=listed is not None)
        if (examples := question.examples) is not None:
            note_unknown(self.vocabulary, wanted, wanted.ids < 0, "example word", "so left out")
            if (ids := pairs(examples)).min(axis=0).max() < 0:
                raise UsageError("Every example has a word that is ambiguous, or is an unknown verb or adjective.")
            offered = self.vocabulary.candidates() if listed is None else Candidates(np.setdiff1d(listed.ids, [-1]))
            typed = [Lookup(as_texts(examples["hyponym"]), ids[0]), asked]
            ranker = with_examples(ranker, ids, to_numpy(examples["label"]), offered, typed)
        if (defined := question.definitions) is not None:
            ids = np.append(asked.ids, -1)[places_in(as_texts(defined["term"]), asked.terms)]
            ranker = replace(ranker, definitions=read_definitions(index, ids, as_texts(defined["definition"])))
        return ranker


def _new_keys(lookup: Lookup) -> pa.Array:
    """For each term, its key if it is a noun that the store lacks, and otherwise NULL."""
    stems, is_clear = lookup.detail("stem").cast(pa.large_string()), pc.is_null(lookup.detail("choices"))
    return pc.if_else(pc.and_(is_clear, to_arrow(lookup.ids < 0)), stems, pa.nulls(len(stems), stems.type))


def _keys(lookup: Lookup, index: "Index") -> pa.Array:
    """For each term, the key of its word, whether that is stored or new."""
    ids = to_arrow(lookup.ids)
    return pc.coalesce(
        index.keys.take(pc.if_else(to_arrow(lookup.ids < 0), pa.nulls(len(ids), ids.type), ids)), _new_keys(lookup)
    )


def _with_new_ids(lookup: Lookup, index: "Index") -> Lookup:
    places = places_in(_new_keys(lookup), index.keys[index.stored :])
    return lookup._replace(ids=np.where(places < 0, lookup.ids, index.stored + places))
