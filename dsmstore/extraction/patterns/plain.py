"""Is-a statements in text that has no part-of-speech tags. How the corpus uses each word shows which are nouns."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from dsmstore.engines.native import kernel
from dsmstore.extraction.patterns import layout
from dsmstore.extraction.patterns.classes import guessed_classes, listed_classes, opening_names, with_participles
from dsmstore.extraction.patterns.cues import GRAMMAR
from dsmstore.extraction.patterns.grammar import flags as g
from dsmstore.extraction.patterns.matching import Patterns, Spellings
from dsmstore.extraction.reader import Corpus
from dsmstore.extraction.tokenised import Part, Passage, Stored
from dsmstore.formats.arrays import Array, to_arrow, to_numpy
from dsmstore.language.definition import among, matching
from dsmstore.language.lemmas import are_known
from dsmstore.resources import Resources

# Compiling the grammar takes seconds on a first run. Plain Python reads this many tokens in under half a second.
MOST_UNCOMPILED_TOKENS = 300_000


class PlainPatterns:
    """Guesses from the whole corpus which forms are nouns, names and so on, then reads its is-a statements.

    A form gets three guesses, since a capital means less in some places: inside a sentence, as a sentence's
    first word, and as the first word of a glossary's definition.
    """

    def __init__(self, corpus: Corpus, patterns: Patterns, resources: Resources) -> None:
        is_large = bool(corpus.text.counts.sum() > MOST_UNCOMPILED_TOKENS)
        self._read, self._resources = partial(patterns.statements, compiled=is_large), resources
        word_forms, language = corpus.word_forms, corpus.language
        listed = listed_classes(word_forms.forms, word_forms.lowered, word_forms.singulars(), language)
        listed = with_participles(listed, word_forms.lowered, language)

        count = kernel(GRAMMAR + ".walking", "count_uses")
        uses = corpus.text.total((len(listed), g.USES), lambda stored, uses: count(stored.forms.read(), listed, uses))
        self._classes, common = guessed_classes(listed, word_forms, uses, language)
        is_name = opening_names(self._classes, word_forms.lowered, word_forms.form_counts, uses) & (
            common & g.ADVERB == 0
        )
        is_name |= word_forms.is_name & (uses[:, g.MID_SENTENCE] == 0)
        self._first_classes = np.where(is_name & (not language.capitalises_nouns), self._classes, common)
        is_term = np.isin(word_forms.of_name, word_forms.of_term)
        is_listed_letter = (listed & g.LABEL > 0) & (listed & g.CONTENT > 0) & is_term
        self._classes[is_listed_letter] |= g.IN_TERM  # a letter that is a listed term, as the language `C` may be
        is_ordinary = are_known(word_forms.lowered, language) & (not language.capitalises_nouns)
        self._definition_classes = np.where(is_ordinary, common, self._classes)
        self._is_separator = among(word_forms.forms, ": - – —")
        self._marks = [
            matching(word_forms.forms, mark) for mark in (layout.BULLET, layout.ITEM_NUMBER, layout.AFTER_NUMBER)
        ]
        ids = (word_forms.of_noun, word_forms.of_name, word_forms.of_form, word_forms.of_term)
        words, names, plurals, terms = (word_forms.entries.take(to_arrow(some)) for some in ids)
        self._spellings = Spellings(
            word_forms.forms, word_forms.spelled, words, names, plurals, patterns.cues.ids(word_forms.lowered), terms
        )

    def statements(self, part: Part) -> Iterator[pa.Table]:
        return self._resources.map(self._in_passage, part.passages)

    def _in_passage(self, stored: Stored) -> pa.Table:
        passage = stored.read()
        items = layout.find_items(passage, *self._marks)
        passage = layout.without_marks(passage, items) if len(items.starts) else passage
        found = self._read(passage, self._token_classes(passage), self._spellings)
        if not items.list_starts.any():
            return found
        listed, origins, introduction_ends = layout.introduced_items(passage, items)
        classes = self._token_classes(listed, introduction_ends + 1)
        classes[introduction_ends] |= g.INTRODUCES
        more = self._read(listed, classes, self._spellings, only_items=True)
        at = to_arrow(origins[to_numpy(more["at"])].astype(np.int32))
        return pa.concat_tables([found, more.set_column(more.column_names.index("at"), "at", at)]).sort_by("at")

    def _token_classes(self, passage: Passage, item_starts: Array | None = None) -> Array:
        """Each token's word classes. A capital need not mark a name at the start of a sentence, item or definition."""
        forms, firsts = passage.forms, np.flatnonzero(passage.begins)
        classes = self._classes.take(forms)

        def uncapitalise(places: Array, of_form: Array) -> None:
            following, common = classes.take(places + 1, mode="clip"), of_form[forms[places]]
            goes_on = (following & g.NAME > 0) & ~passage.begins.take(places + 1, mode="clip")
            classes[places] = np.where(goes_on & (common & g.ADVERB == 0), classes[places], common)

        uncapitalise(firsts if item_starts is None else np.append(firsts, item_starts), self._first_classes)
        if item_starts is None:
            definitions = np.flatnonzero(self._is_separator.take(forms[:-2])) + 1  # after "Nacelle:"
            is_described = classes[definitions + 1] & (g.CONTENT | g.PREPOSITION | g.RELATIVE) > 0
            uncapitalise(definitions[is_described & (classes[definitions] & g.NAME > 0)], self._definition_classes)
        return classes
