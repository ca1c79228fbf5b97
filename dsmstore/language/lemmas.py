"""Lemmas (dictionary forms, such as `mouse` for `mice`) from simplemma. A language that it lacks has none."""

import importlib.metadata
import threading
from contextlib import suppress
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dsmstore.formats.arrays import Array, in_one_piece, search_sorted, to_arrow, to_numpy, to_table, to_texts
from dsmstore.language.definition import Language, matching
from dsmstore.resources import cache_folder

SHORTEST_PART, LONGEST_HEAD = 4, 40  # of a compound
_loading = threading.Lock()


def lemmas_of(forms: pa.Array, language: Language) -> pa.Array:
    """The lemma of each form, looked up with the capitals that it has. An unknown form gets an empty text."""
    if not len(forms):
        return to_texts([])
    known, lemmas = _dictionary(language)
    return lemmas.take(to_arrow(np.maximum(search_sorted(known, forms), 0)))


def are_known(forms: pa.Array, language: Language) -> Array:
    return _are_given(lemmas_of(forms, language))


def has_dictionary(language: Language) -> bool:
    return len(_dictionary(language)[0]) > 1


def usual_lemmas(words: pa.Array, language: Language, by_ending: bool = False) -> pa.Array:
    """The lemmas of lower-case words, in lower case. Each word is looked up both with and without a capital.

    With `by_ending`, and always for German compounds, an unknown word is inflected like the longest word that ends it.
    """
    plain, capitalised = lemmas_of(words, language), lemmas_of(pc.utf8_capitalize(words), language)
    prefers_capital = _are_given(capitalised)
    if not language.capitalises_nouns:  # the dictionary has `americans` as a headword, and `Americans` as a plural
        prefers_capital &= ~_are_given(plain) | to_numpy(pc.equal(plain, words.cast(plain.type)))
    lemmas = pc.if_else(to_arrow(prefers_capital), capitalised, plain)
    has_hyphen = matching(words, "-")  # tested first, since the next pattern takes milliseconds to compile
    hyphenated = to_arrow(~_are_given(lemmas) & (matching(words, r"\pL-\pL+$") if has_hyphen.any() else has_hyphen))
    some = words.filter(hyphenated).cast(lemmas.type)
    if len(some) and language.head == "last":  # `rotor-blades` is inflected as `blades` is
        last_parts = usual_lemmas(pc.replace_substring_regex(some, "(?s)^.*-", ""), language)
        lemmas = _completed(lemmas, hyphenated, pc.replace_substring_regex(some, "[^-]+$", ""), last_parts)
    if by_ending or (language.capitalises_nouns and language.closes_compounds):
        lemmas = _by_heads(words.cast(lemmas.type), lemmas, language)
    return pc.utf8_lower(lemmas)


def _by_heads(words: pa.Array, lemmas: pa.Array, language: Language) -> pa.Array:
    """Fill in the missing lemmas: `minigearboxes` ends in `boxes`, so its lemma is `minigearbox`."""
    lengths = to_numpy(pc.utf8_length(words)) * ~_are_given(lemmas)
    for size in range(min(lengths.max(initial=0) - SHORTEST_PART, LONGEST_HEAD), SHORTEST_PART, -1):
        asked = to_arrow(~_are_given(lemmas) & (lengths - size >= SHORTEST_PART))
        some = words.filter(asked)
        ends = pc.utf8_slice_codeunits(some, -size)
        heads = lemmas_of(pc.utf8_capitalize(ends) if language.capitalises_nouns else ends, language)
        lemmas = _completed(lemmas, asked, pc.utf8_slice_codeunits(some, 0, -size), heads)
    return lemmas


def _completed(lemmas: pa.Array, asked: pa.Array, beginnings: pa.Array, ends: pa.Array) -> pa.Array:
    """Replace each lemma that `asked` marks by its beginning joined to its end, or by "" if the end is unknown."""
    wholes = pc.binary_join_element_wise(beginnings, ends, to_texts([""])[0])
    return pc.replace_with_mask(lemmas, asked, pc.if_else(to_arrow(_are_given(ends)), wholes, ends))


def _are_given(lemmas: pa.Array) -> Array:
    return np.asarray(to_numpy(pc.binary_length(lemmas)) > 0)


def _dictionary(language: Language) -> tuple[pa.Array, pa.Array]:
    with _loading:
        return _load(language.tag.partition("-")[0].lower())


@cache
def _load(code: str) -> tuple[pa.Array, pa.Array]:
    """The sorted forms and their lemmas. Unpacking German takes seconds, so the result is kept in the cache folder."""
    path = cache_folder() / "words" / f"simplemma-{importlib.metadata.version('simplemma')}-{code}.parquet"
    try:
        table = pq.ParquetFile(path, page_checksum_verification=True).read(use_threads=False)
    except (OSError, ValueError):  # missing, damaged, or being written
        table = _unpack(code)
        with suppress(OSError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            pq.write_table(table, path, use_dictionary=False, write_page_checksum=True)
    return in_one_piece(table["form"]), in_one_piece(table["lemma"])


def _unpack(code: str) -> pa.Table:
    """Read simplemma's dictionary for a language. The first row is empty, and stands for every unknown form."""
    from simplemma.strategies import DefaultDictionaryFactory

    try:
        lemmas = DefaultDictionaryFactory(cache_max_size=0).get_dictionary(code)
    except ValueError:
        lemmas = {}
    return to_table(form=to_texts(["", *lemmas]), lemma=to_texts(["", *lemmas.values()])).sort_by("form")
