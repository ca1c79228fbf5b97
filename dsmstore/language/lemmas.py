"""Lemmas from simplemma's dictionaries, which are installed with it. A language that it lacks has none."""

import itertools
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_texts
from dsmstore.formats.documents.word_tables import WordTable, word_table
from dsmstore.language.definition import Language

SHORTEST_PART, LONGEST_HEAD = 4, 40  # of a compound
WORDS_AT_ONCE = 1 << 16


def lemmas_of(forms: pa.Array, language: Language) -> pa.Array:
    """The lemma of each form, exactly as it is written, or an empty text. No lemma is guessed."""
    return _dictionary(language).look_up(forms) if len(forms) else to_texts([])


def are_known(forms: pa.Array, language: Language) -> Array:
    return _are_given(lemmas_of(forms, language))


def has_dictionary(language: Language) -> bool:
    return len(_dictionary(language)) > 0


def usual_lemmas(words: pa.Array, language: Language, by_ending: bool = False) -> pa.Array:
    """The lower-case lemmas of lower-case words, each looked up as a noun is written, and then otherwise."""
    plain, capitalised = lemmas_of(words, language), lemmas_of(pc.utf8_capitalize(words), language)
    prefers_capital = _are_given(capitalised)
    if not language.capitalises_nouns:  # the dictionary has `americans` as a headword, and `Americans` as a plural
        prefers_capital &= ~_are_given(plain) | to_numpy(pc.equal(plain, words.cast(plain.type)))
    lemmas = pc.if_else(to_arrow(prefers_capital), capitalised, plain)
    if by_ending or (language.capitalises_nouns and language.closes_compounds):
        lemmas = _by_heads(words.cast(lemmas.type), lemmas, language)
    return pc.utf8_lower(lemmas)


def _by_heads(words: pa.Array, lemmas: pa.Array, language: Language) -> pa.Array:
    """A compound that has no lemma is inflected as its longest head is."""
    lengths, nothing = to_numpy(pc.utf8_length(words)), to_texts([""])[0]
    for size in range(min(lengths.max(initial=0) - SHORTEST_PART, LONGEST_HEAD), SHORTEST_PART, -1):
        asked = to_arrow(~_are_given(lemmas) & (lengths - size >= SHORTEST_PART))
        some = words.filter(asked)
        ends = pc.utf8_slice_codeunits(some, -size)
        heads = lemmas_of(pc.utf8_capitalize(ends) if language.capitalises_nouns else ends, language)
        wholes = pc.binary_join_element_wise(pc.utf8_slice_codeunits(some, 0, -size), heads, nothing)
        lemmas = pc.replace_with_mask(lemmas, asked, pc.if_else(to_arrow(_are_given(heads)), wholes, heads))
    return lemmas


def _are_given(lemmas: pa.Array) -> Array:
    return np.asarray(to_numpy(pc.binary_length(lemmas)) > 0)


def _dictionary(language: Language) -> WordTable:
    return word_table("simplemma", language.tag, _unpack)


def _unpack(code: str) -> tuple[pa.Array, pa.Array]:
    from simplemma.strategies import DefaultDictionaryFactory

    try:
        lemmas = DefaultDictionaryFactory(cache_max_size=0).get_dictionary(code)
    except ValueError:
        lemmas = {}
    return _texts(lemmas), _texts(itertools.chain(lemmas.values(), [""]))


def _texts(words: Iterable[str]) -> pa.Array:
    rest = iter(words)
    batches = iter(lambda: list(itertools.islice(rest, WORDS_AT_ONCE)), [])
    return pa.concat_arrays([to_texts([]), *map(to_texts, batches)])
