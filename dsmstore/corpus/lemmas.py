"""Lemmas from simplemma's dictionaries, which are installed with it."""

from collections.abc import Mapping
from functools import cache

import pyarrow as pa

from dsmstore.corpus.language import Language
from dsmstore.formats.arrays import to_texts


def dictionary(language: Language) -> Mapping[str, str]:
    """Each known form with its lemma, both in their usual case. A language that simplemma lacks has none."""
    return _dictionary(language.tag.split("-")[0].lower())


def lemmas_of(forms: pa.Array, language: Language) -> pa.Array:
    """The lemma of each form, exactly as it is written, or an empty text. No lemma is guessed."""
    known = dictionary(language) if len(forms) else {}
    return to_texts([known.get(form, "") for form in forms.to_pylist()])


@cache
def _dictionary(code: str) -> Mapping[str, str]:
    from simplemma.strategies import DEFAULT_DICTIONARY_FACTORY

    try:
        return DEFAULT_DICTIONARY_FACTORY.get_dictionary(code)
    except ValueError:
        return {}
