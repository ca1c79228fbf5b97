"""Is-a pairs from Hearst patterns, each with the sentence that says it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.corpus import grammar as g
from dsmstore.corpus.classes import guessed_classes, listed_classes, opening_names
from dsmstore.corpus.cues import Cues
from dsmstore.corpus.language import Language
from dsmstore.corpus.reader import Corpus
from dsmstore.corpus.terms import ranges
from dsmstore.corpus.tokenised import Part, Passage, Stored
from dsmstore.corpus.tokens import NEW_LINE, joined
from dsmstore.engines.native import kernel
from dsmstore.formats.arrays import Array, to_arrow, to_table
from dsmstore.resources import Resources
from dsmstore.tuples.order import group_starts, order_by

STATEMENTS = pa.schema(
    dict.fromkeys(("hyponym", "hypernym", "pattern", "sentence"), pa.large_string())
    | {"confidence": pa.float32(), "is_definition": pa.bool_(), "at": pa.int32()}  # `at` is a token of the passage
)
QUOTED_TOKENS = 30  # how much of a long sentence is kept on each side of a pair
NO_PARSE = np.zeros(0, np.int32)


class Spellings(NamedTuple):
    """For each form of a passage: as it is written, as it stands inside a phrase, and as a word of its own."""

    written: pa.Array
    inner: pa.Array
    words: pa.Array
    names: pa.Array  # the same, where it has a capital that no sentence's start explains
    cue_ids: Array
    terms: pa.Array  # by a span's `phrase`


class Patterns:
    def __init__(self, language: Language) -> None:
        self.cues, self._head_first = Cues(language), int(language.head == "first")

    def statements(
        self, passage: Passage, classes: Array, spellings: Spellings, partners: Array = NO_PARSE
    ) -> pa.Table:
        """A row for each time that a pair is stated. `classes` has each token's, and is changed."""
        starts = np.append(np.flatnonzero(passage.begins), len(classes))
        cues, prefixes = self.cues.find(spellings.cue_ids.take(passage.forms), passage.begins, starts)
        classes[passage.gaps == NEW_LINE] |= g.NEW_LINE
        terms = _noun_terms(passage.spans, classes)
        lists = np.empty((2, np.diff(starts).max(), 2), np.int32)
        found, count = np.empty((0, 4), np.int32), len(cues) + 1
        while count > len(found):
            found = np.empty((count, 4), np.int32)
            search = kernel(g.__name__, "find_pairs")
            count = search(classes, starts, partners, cues, prefixes, self._head_first, *lists, found)
        found = found[:count][order_by(found[:count, 0], found[:count, 2])]
        start, stop, head, cue = found[group_starts(found[:, 0], found[:, 2])].T  # two cues may find one pair
        hyponyms = self._named(passage, classes, spellings, terms, start, stop)
        hypernyms = self._named(passage, classes, spellings, terms, head, head + 1)
        sentence = cues[cue, 2]
        first = np.maximum(starts[sentence], np.minimum(start, head) - QUOTED_TOKENS)
        last = np.minimum(starts[sentence + 1], np.maximum(stop, head) + QUOTED_TOKENS)
        first, last = np.maximum(first, start - 3 * QUOTED_TOKENS), np.minimum(last, stop + 3 * QUOTED_TOKENS)
        places, _ = ranges(first, last)
        forms = spellings.written.take(to_arrow(passage.forms[places]))
        quoted = joined(forms, passage.gaps[places], np.append(0, np.cumsum(last - first)))
        pattern = self.cues.patterns.take(to_arrow(cues[cue, 5]))
        said = {"confidence": np.ones(len(cue), np.float32), "is_definition": cues[cue, 3] & g.SUBJECT > 0}
        table = to_table(hyponym=hyponyms, hypernym=hypernyms, pattern=pattern, sentence=quoted, **said, at=start)
        table = table.cast(STATEMENTS)
        return table.filter(pc.not_equal(hyponyms, hypernyms))

    def _named(
        self, passage: Passage, classes: Array, spellings: Spellings, terms: Array, start: Array, stop: Array
    ) -> pa.Array:
        """Each phrase as a word: the longest term at its head, unless that is only part of a name."""
        places, _ = ranges(start, stop)
        bounds, head = np.append(0, np.cumsum(stop - start)), start if self._head_first else stop - 1
        is_name = classes[head] & g.NAME > 0
        forms, as_word = to_arrow(passage.forms[places]), np.zeros(len(places), bool)
        as_word[bounds[1:] - 1] = ~is_name
        tokens = pc.if_else(to_arrow(as_word), spellings.words.take(forms), spellings.inner.take(forms))
        phrases = joined(tokens, passage.gaps[places], bounds)
        alone = spellings.names.take(to_arrow(passage.forms[head])).cast(phrases.type)
        phrases = pc.if_else(to_arrow(is_name & (stop - start == 1) & (classes[head] & g.PLURAL > 0)), alone, phrases)
        if not len(terms):
            return phrases
        heads, sizes = terms["start"] if self._head_first else terms["stop"] - 1, terms["stop"] - terms["start"]
        order = order_by(heads, -sizes)
        term = order[np.minimum(np.searchsorted(heads[order], head), len(order) - 1)]
        listed = (heads[term] == head) & ~(is_name & (sizes[term] < stop - start))
        return pc.if_else(to_arrow(listed), spellings.terms.take(to_arrow(terms["phrase"][term])), phrases)


def _noun_terms(spans: Array, classes: Array) -> Array:
    """The terms that could be noun phrases. Their tokens become nouns, so that `rock and roll` is no list."""
    first, last = classes[spans["start"]], classes[spans["stop"] - 1]
    is_kind = (first & g.KIND > 0) & (classes[spans["start"] + 1] & g.OF > 0)  # a type of drug is a drug
    opens, closes = first & (g.CONTENT | g.SYMBOL) > 0, last & (g.CONTENT | g.NUMBER | g.SYMBOL) > 0
    terms = spans[opens & closes & (last & g.PAST == 0) & ~is_kind]
    inside, _ = ranges(terms["start"], terms["stop"])
    kept = g.PLURAL | g.NAME | g.CAPITAL | g.KIND | g.NEW_LINE
    classes[inside] = classes[inside] & kept | g.CONTENT | g.NOUN | g.IN_TERM
    return np.asarray(terms)


class PlainPatterns:
    """Patterns over text that no tagger has seen. The corpus itself shows which words are nouns."""

    def __init__(self, corpus: Corpus, patterns: Patterns, resources: Resources) -> None:
        self._patterns, self._resources = patterns, resources
        lexicon, language = corpus.lexicon, corpus.language
        listed = listed_classes(lexicon.forms, lexicon.lowered, lexicon.singulars(), language)

        def count(stored: Stored) -> Array:
            uses = np.zeros((len(listed), 4), np.int64)
            kernel(g.__name__, "count_uses")(stored.forms.read(), listed, uses)
            return uses

        uses = corpus.total(count)
        self._classes, common = guessed_classes(listed, lexicon.lowered, lexicon.is_plural, uses, language)
        is_name = opening_names(self._classes, lexicon.lowered, lexicon.form_counts, uses) & (common & g.ADVERB == 0)
        is_name |= lexicon.is_name & (uses[:, g.MID_SENTENCE] == 0)
        self._first_classes = np.where(is_name, self._classes, common)
        ids = (lexicon.of_noun, lexicon.of_form, lexicon.of_term)
        words, names, terms = (lexicon.entries.take(to_arrow(some)) for some in ids)
        self._spellings = Spellings(
            lexicon.forms, lexicon.spelled, words, names, patterns.cues.ids(lexicon.lowered), terms
        )

    def statements(self, part: Part) -> Iterator[pa.Table]:
        return self._resources.map(self._in_passage, part.passages)

    def _in_passage(self, stored: Stored) -> pa.Table:
        passage = stored.read()
        classes, firsts = self._classes.take(passage.forms), np.flatnonzero(passage.begins[:-1])
        firsts = firsts[classes[firsts + 1] & g.NAME == 0]
        classes[firsts] = self._first_classes[passage.forms[firsts]]
        return self._patterns.statements(passage, classes, self._spellings)
