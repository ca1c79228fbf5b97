"""What each written form of a corpus counts as."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.corpus.language import Language
from dsmstore.corpus.plurals import fold_plurals
from dsmstore.corpus.terms import Matcher, Phrases
from dsmstore.corpus.tokens import are_words, normalised
from dsmstore.formats.arrays import Array, to_arrow, to_numpy
from dsmstore.tuples.vocabulary import Vocabulary


class Lexicon:
    """Forms as written map to `entries`: normalised words, punctuation and terms."""

    def __init__(
        self, forms: pa.Array, counts: Array, terms: pa.Array, language: Language, lower: bool, fold: bool
    ) -> None:
        self.forms, self.form_counts, self.lowered = forms, counts, normalised(forms)
        phrases, vocabulary = Phrases.split(terms), Vocabulary()
        self.spelled = self.lowered if lower else normalised(forms, lower=False)
        of_form, of_token, self.of_term = vocabulary.add([self.spelled, phrases.tokens.dictionary, terms])
        self.entries: pa.Array = vocabulary.texts
        totals = np.bincount(of_form, counts, len(self.entries)).astype(np.int64)
        folded, plural = fold_plurals(self.entries, totals, language)
        self._singular_of_form = folded[of_form]
        folded[self.of_term] = self.of_term  # a listed word has to stay findable
        self.is_plural: Array = plural[of_form]  # of each form
        self.is_word = are_words(self.entries)  # of each entry
        self.of_form: Array = folded[of_form] if fold else of_form
        # Terms match on keys, in which neither case nor number tells tokens apart.
        key = self._keys(totals, language) if len(terms) else folded
        self.key_of_form: Array = key[of_form]
        occurs = np.zeros(len(key), bool)
        occurs[self.key_of_form] = True
        tokens = key[of_token][to_numpy(phrases.tokens.indices)]
        self.matcher = Matcher(np.where(occurs[tokens], tokens, -1), phrases.starts)

    def singulars(self) -> pa.Array:
        """Each form in lower case, and in the singular."""
        return pc.utf8_lower(self.entries.take(to_arrow(self._singular_of_form)))

    def _keys(self, totals: Array, language: Language) -> Array:
        lowered = pc.utf8_lower(self.entries).dictionary_encode()
        of_entry = to_numpy(lowered.indices)
        # The terms' own tokens count as seen, so a term that only occurs in the plural is found.
        counts = np.bincount(of_entry, totals + 1).astype(np.int64)
        return fold_plurals(lowered.dictionary, counts, language.lenient())[0][of_entry]
