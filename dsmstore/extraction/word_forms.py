"""Decide which stored word each written form counts as: `Dogs` counts as `dog`, and `gear-box` perhaps as `gearbox`."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.extraction.phrases import Matcher, Phrases, in_order
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_texts
from dsmstore.language.definition import Language, matching
from dsmstore.language.names import PLURAL_ACRONYM, are_names
from dsmstore.language.plurals import find_plurals
from dsmstore.language.tokens import GLUED, are_capitalised, are_words, normalised
from dsmstore.storage.sorting.vocabulary import Vocabulary


class Variants(NamedTuple):
    """Spelling variants, each beside the word that it counts as. Either may be a phrase."""

    spellings: pa.Array
    words: pa.Array
    abbreviations: Array  # ids of forms. Two may be spelled alike, since `HR` has a form for each of its meanings
    long_forms: pa.Array  # the word that each of those counts as


class WordForms:
    """Maps a corpus's forms (its distinct tokens, as written) to `entries`: normalised words, punctuation and terms.

    An array named `of_X` gives the position in `entries` of each X. So if form 7 is `Dogs`, `entries[of_form[7]]` is
    `dog`. `lower` and `fold` say whether to lower the case and to put plurals in the singular. `capitals` has the
    counts from `Capitals`.
    """

    def __init__(
        self,
        forms: pa.Array,
        counts: Array,
        terms: pa.Array,
        language: Language,
        lower: bool,
        fold: bool,
        capitals: Array | None = None,
        variants: Variants | None = None,
    ) -> None:
        self.forms, self.form_counts, self.lowered = forms, counts, normalised(forms)
        self.spelled = self.lowered if lower else normalised(forms, lower=False)
        variants = variants or Variants(to_texts([]), to_texts([]), np.zeros(0, np.int64), to_texts([]))
        spellings, words = variants.spellings.cast(terms.type), variants.words.cast(terms.type)
        phrases, vocabulary = Phrases.split(pa.concat_arrays([terms, spellings])), Vocabulary()
        tokens = phrases.tokens.dictionary
        of_form, of_token, of_term, of_spelling, of_word, of_long_form = vocabulary.add(
            [self.spelled, tokens, terms, spellings, words, variants.long_forms.cast(terms.type)]
        )
        totals = np.bincount(of_form, counts, len(vocabulary.texts)).astype(np.int64)
        is_listed = _marked(len(totals), of_term, of_word, of_spelling)
        singular, looks_plural = _singulars(vocabulary, totals, language, is_listed)
        acronyms = np.flatnonzero(matching(forms, PLURAL_ACRONYM))
        of_acronym = vocabulary.add([pc.utf8_slice_codeunits(self.spelled.take(to_arrow(acronyms)), 0, -1)])[0]
        self.entries: pa.Array = vocabulary.texts
        self.is_word = are_words(self.entries)  # of each entry

        self.is_plural: Array = looks_plural[of_form]  # of each form
        self._singular_of_form = singular[of_form]
        self.is_plural[acronyms], self._singular_of_form[acronyms] = True, of_acronym
        if language.capitalises_nouns:
            self._singular_of_form = np.where(are_capitalised(forms), self._singular_of_form, of_form)
        self.is_name = self._names(of_form, capitals, language)  # of each form: a name that only looks plural
        # A listed plural stays as it is, so that it can be found. But if the text also has it as a name (`Windows`),
        # the name is what was listed, and the common noun (`windows`) becomes a singular as usual.
        size = len(self.entries)
        stays = _marked(size, of_term, of_word, of_spelling) & ~_marked(size, of_form[self.is_name])
        pooled = np.arange(size, dtype=np.int32)  # the word that each entry counts as, which differs for a variant
        pooled[of_spelling] = of_word
        # Each form's entry when it is used as a name (`windows`), as a common noun (`window`), and by default.
        self.of_name: Array = pooled[of_form]
        self.of_noun: Array = pooled[np.where(stays[of_form] | (not fold), of_form, self._singular_of_form)]
        self.of_name[variants.abbreviations] = self.of_noun[variants.abbreviations] = of_long_form
        self.of_form: Array = np.where(self.is_name, self.of_name, self.of_noun)

        of_token = of_token[to_numpy(phrases.tokens.indices)]
        self._index_terms(phrases, pooled[np.append(of_term, of_spelling)], of_token, of_form, totals, language)

    def singulars(self) -> pa.Array:
        """Each form in lower case, and in the singular."""
        return pc.utf8_lower(self.entries.take(to_arrow(self._singular_of_form)))

    def find_terms(self, forms: Array, gaps: Array, begins: Array) -> Array:
        """Find the terms in a passage, as SPANs. A symbol at a term's edge has to touch it: `Na + K` has no `Na+`."""
        spans = self.matcher.find(self.key_of_form.take(forms), begins)
        opens, closes = self._symbols[:, spans["phrase"]]
        loose = opens & (gaps[spans["start"] + 1] != GLUED) | closes & (gaps[spans["stop"] - 1] != GLUED)
        return in_order(spans[~loose]) if loose.any() else spans

    def _names(self, of_form: Array, capitals: Array | None, language: Language) -> Array:
        plurals, is_name = np.flatnonzero(self._singular_of_form != of_form), np.zeros(len(of_form), bool)
        singulars = pc.utf8_lower(self.entries.take(to_arrow(self._singular_of_form[plurals])))
        uses = np.zeros((3, len(of_form)), np.int64) if capitals is None else capitals
        is_name[plurals] = are_names(self.forms, self.form_counts, uses, plurals, singulars, language)
        return is_name

    def _index_terms(
        self, phrases: Phrases, of_phrase: Array, of_token: Array, of_form: Array, totals: Array, language: Language
    ) -> None:
        """Prepare the search for terms. It compares token keys, which ignore case and plural endings.

        A name inside a term keeps a key of its own, so `AIDS worker` does not match `aid worker`.
        """
        own = singular = np.arange(len(self.entries), dtype=np.int32)
        if len(of_token):
            lowered = Vocabulary()
            own = lowered.add([pc.utf8_lower(self.entries)])[0]
            counts = np.bincount(own[: len(totals)], totals, len(lowered.texts)).astype(np.int64)
            singular = _singulars(lowered, counts, language, _marked(len(counts), own[of_token]))[0][own]
        size = int(max(own.max(), singular.max())) + 1
        is_apart = _marked(size, own[of_form[self.is_name]]) & _marked(size, own[of_token])
        self.key_of_form: Array = np.where(self.is_name & is_apart[own[of_form]], own[of_form], singular[of_form])

        # A term that holds such a name is searched for twice: with the name's key, and with the plain singular's.
        sizes, named = np.diff(phrases.starts), is_apart[own[of_token]]
        twice = np.diff(np.append(0, np.cumsum(named))[phrases.starts]) > 0
        keys = np.append(
            np.where(named, own[of_token], singular[of_token]), singular[of_token[np.repeat(twice, sizes)]]
        )
        starts = np.append(0, np.cumsum(np.append(sizes, sizes[twice])))
        self.matcher = Matcher(np.where(_marked(size, self.key_of_form)[keys], keys, -1), starts)
        self.of_term: Array = np.append(of_phrase, of_phrase[twice])
        symbols = phrases.edge_symbols()
        self._symbols = np.hstack([symbols, symbols[:, twice]])


def _singulars(vocabulary: Vocabulary, counts: Array, language: Language, is_listed: Array) -> tuple[Array, Array]:
    """For each word, the position of its singular (or its own), and whether it looks plural. Adds new singulars."""
    plurals = find_plurals(vocabulary.texts, counts, language, is_listed)
    places = vocabulary.add([plurals.singulars])[0]
    singular = np.arange(len(vocabulary.texts), dtype=np.int32)
    singular[plurals.places] = places
    return singular[singular], plurals.looks_plural


def _marked(size: int, *places: Array) -> Array:
    """An array of flags that is true at the given positions."""
    marks = np.zeros(size, bool)
    marks[np.concatenate(places)] = True
    return marks
