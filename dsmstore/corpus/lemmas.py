"""Lemmas from simplemma's dictionaries, which are installed with it."""

from collections.abc import Mapping
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.corpus.language import Language
from dsmstore.formats.arrays import to_texts

SHORTEST_PART = 4  # of a compound


def dictionary(language: Language) -> Mapping[str, str]:
    """Each known form with its lemma, both in their usual case. A language that simplemma lacks has none."""
    return _dictionary(language.tag.split("-")[0].lower())


def lemmas_of(forms: pa.Array, language: Language) -> pa.Array:
    """The lemma of each form, exactly as it is written, or an empty text. No lemma is guessed."""
    known = dictionary(language) if len(forms) else {}
    return to_texts([known.get(form, "") for form in forms.to_pylist()])


def usual_lemmas(words: pa.Array, language: Language) -> pa.Array:
    """The lower-case lemmas of lower-case words, each looked up as a noun is written, and then otherwise."""
    lemma = (dictionary(language) if len(words) else {}).get

    def by_head(word: str) -> str:
        """A compound is inflected as its head is."""
        for cut in range(SHORTEST_PART, len(word) - SHORTEST_PART) if language.closes_compounds else ():
            if head := lemma(word[cut:].capitalize()):
                return word[:cut] + head
        return ""

    def usual(word: str) -> str:
        if language.capitalises_nouns:
            return lemma(word.capitalize()) or lemma(word) or by_head(word)
        found = lemma(word, word)  # the dictionary has `americans` as a headword, and `Americans` as a plural
        return found if found != word else lemma(word.capitalize()) or lemma(word) or ""

    return pc.utf8_lower(to_texts(list(map(usual, words.to_pylist()))))


@cache
def _dictionary(code: str) -> Mapping[str, str]:
    from simplemma.strategies import DEFAULT_DICTIONARY_FACTORY

    try:
        return DEFAULT_DICTIONARY_FACTORY.get_dictionary(code)
    except ValueError:
        return {}
