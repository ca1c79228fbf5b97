"""The singulars of plurals.

A language's endings propose candidates: `axes` may be `axe`, `ax` or `axis`. The winner is the first of:

1. a term that the user listed,
2. a word that the text has,
3. the result of an irregular ending, which is one that starts with `^`,
4. the commonest candidate, where the dictionary's own choice counts tenfold.

`names.py` decides whether a word with a capital, such as `Mars`, is a plural at all.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import Array, places_in, to_arrow, to_numpy, to_texts
from dsmstore.language.definition import FUNCTION_WORDS, Language, among, matching
from dsmstore.language.heads import main_phrases
from dsmstore.language.lemmas import has_dictionary, usual_lemmas

GUESSABLE = r"^\pL[\pL-]{4}"  # a shorter word may well be an acronym, such as `sars`
LEMMA_WEIGHT = 10  # another candidate has to be this many times commoner than the dictionary's singular


class Plurals(NamedTuple):
    looks_plural: Array  # for each word, whether it looks like a plural, even if no singular was found
    places: Array  # the positions of the words that have a singular
    singulars: pa.Array  # their singulars


def possible_singulars(words: pa.Array, language: Language) -> Iterator[tuple[Array, pa.Array]]:
    """For each plural ending, yield the positions of the words that have it, and the singulars that it proposes."""
    endings = language.plural_endings
    if not endings:
        return
    places = np.flatnonzero(matching(words, "(?:" + "|".join(ending for ending, _ in endings) + ")$"))
    lowered = pc.utf8_lower(words.take(to_arrow(places)))
    places = places[~language.listed(lowered, *FUNCTION_WORDS) & ~among(lowered, language.plurals["exceptions"])]
    some = words.take(to_arrow(places))
    for ending, singular in endings if len(some) else ():
        has = matching(some, f"(?:{ending})$")
        plurals = some.filter(to_arrow(has)) if has.any() else some[:0]
        yield places[has], pc.replace_substring_regex(plurals, f"(?:{ending})$", singular) if has.any() else plurals


def find_plurals(
    words: pa.Array, counts: Array, language: Language, is_listed: Array | None = None, guess: bool = False
) -> Plurals:
    """Find the plurals among a text's distinct words, and their singulars. `counts` says how often each word occurs.

    The dictionary's singular need not occur: `gerbils` is `gerbil`. Its headwords, such as `physics`, are no plurals.
    For a word that it lacks, the singular has to be listed or to occur, unless `guess` is set.
    """
    looks_plural, found = np.zeros(len(words), bool), list(possible_singulars(words, language))
    if not found:
        return Plurals(looks_plural, np.zeros(0, np.int64), to_texts([]))
    # From here on, each array has a row for each candidate: a word, with a singular that one ending proposes.
    places = np.concatenate([places for places, _ in found])
    candidates = pa.concat_arrays([texts for _, texts in found]).cast(pa.large_string())
    endings = np.repeat(np.arange(len(found)), [len(places) for places, _ in found])
    is_irregular = np.array([ending.startswith("^") for ending, _ in language.plural_endings])[endings]
    is_usual = endings < len(language.plurals["endings"])

    distinct, rows = np.unique(places, return_inverse=True)
    lowered = pc.utf8_lower(words.take(to_arrow(distinct)))
    plurals, lemmas = (texts.take(to_arrow(rows)) for texts in (lowered, usual_lemmas(lowered, language, guess)))
    singulars = pc.utf8_lower(candidates)
    is_headword, is_lemma = _equal(lemmas, plurals) & ~is_irregular, _equal(lemmas, singulars)
    is_known = to_numpy(pc.binary_length(lemmas)) > 0
    looks_plural[places[~is_headword & (is_usual | is_lemma)]] = True

    at = places_in(candidates, words)
    seen = np.where(at >= 0, counts[at], 0)
    is_wanted = (at >= 0) & (False if is_listed is None else is_listed[at])
    is_likely = is_wanted | (seen > 0) & (seen >= language.plurals["least_share"] * counts[places])
    if guess:
        is_likely |= ~is_known & matching(plurals, GUESSABLE)
    # The dictionary may give a lemma that is no candidate: `français` for `françaises`, whose singular is `française`.
    other, is_base = np.flatnonzero(is_known & ~is_lemma & ~is_headword), is_lemma.copy()
    plural, singular, lemma = (texts.take(to_arrow(other)) for texts in (plurals, singulars, lemmas))
    own_lemma = usual_lemmas(singular, language)
    shares_lemma, is_base[other] = _equal(own_lemma, lemma), _equal(own_lemma, singular)
    is_stem = np.any([_equal(singular, pc.utf8_slice_codeunits(plural, 0, end)) for end in (-1, -2)], axis=0)
    is_commoner = seen[other] > counts[places[other]]
    is_likely[other] = is_stem & (shares_lemma | is_base[other]) | shares_lemma & is_likely[other] | is_commoner

    # If the text has `basis`, then `bases` is its plural. But a shorter word proves nothing: `cases` is not from `CAS`.
    lengths = to_numpy(pc.utf8_length(singulars))
    is_in_text = (seen > 0) & (is_lemma | is_irregular | is_base & (lengths == to_numpy(pc.utf8_length(plurals))))
    fits = (is_usual & (is_likely | is_in_text) | is_lemma | is_irregular) & ~is_headword
    fits &= ~language.listed(singulars, *FUNCTION_WORDS) & (lengths > 1)
    support = (seen + 1) * np.where(is_lemma, LEMMA_WEIGHT, 1)
    order = np.lexsort((~is_base, -support, ~is_irregular, ~is_in_text, ~is_wanted, places))
    order = order[fits[order]]
    best = order[np.diff(places[order], prepend=-1) > 0]
    return Plurals(looks_plural, places[best], candidates.take(to_arrow(best)))


def fold_plurals(words: pa.Array, language: Language) -> Array:
    """For each word, the position of its singular in the same list. If that is missing, the word's own position."""
    plurals = find_plurals(words, np.ones(len(words), np.int64), language)
    folded = np.arange(len(words), dtype=np.int32)
    singulars = places_in(plurals.singulars, words)
    folded[plurals.places] = np.where(singulars < 0, plurals.places, singulars)
    return folded[folded]


def singular_terms(terms: pa.Array, language: Language) -> pa.Array:
    """Put lower-case terms in the singular: `sports cars` becomes `sports car`, and `losses of power`, `loss of power`.

    Where heads come first, adjectives agree with them: `réseaux électriques` becomes `réseau électrique`.
    """
    phrases = main_phrases(terms := terms.cast(pa.large_string()), language)
    rests = [term[len(phrase) :] for term, phrase in zip(terms.to_pylist(), phrases.to_pylist(), strict=True)]
    if language.head == "first":
        parts = [each_word(lambda words: singulars_of(words, language), phrases)]
    else:
        last_words = pc.replace_substring_regex(phrases, "(?s)^.*[ -]", "")
        parts = [pc.replace_substring_regex(phrases, "[^ -]+$", ""), singulars_of(last_words, language)]
    return pc.binary_join_element_wise(*parts, to_texts(rests), to_texts([""])[0])


def each_word(change: Callable[[pa.Array], pa.Array], texts: pa.Array) -> pa.Array:
    """Apply a function to the distinct words of some texts, and put the texts together again."""
    lists = pc.split_pattern(texts, " ")
    words = lists.flatten().dictionary_encode()
    changed = change(words.dictionary).take(words.indices)
    return pc.binary_join(pa.ListArray.from_arrays(lists.offsets, changed), to_texts([" "]).cast(changed.type)[0])


def singulars_of(words: pa.Array, language: Language, guess: bool = False) -> pa.Array:
    """Put single words in the singular, by the dictionary alone. The result for a word never depends on the others.

    With `guess`, a word that the dictionary lacks loses its plural ending too: `nanorotors` becomes `nanorotor`.
    """
    guess = guess or not has_dictionary(language)
    return language.remembering(f"singular {guess}", lambda some: _singulars(some, language, guess), words)


def _singulars(words: pa.Array, language: Language, guess: bool) -> pa.Array:
    plurals = find_plurals(words, np.zeros(len(words), np.int64), language, guess=guess)
    is_plural = np.zeros(len(words), bool)
    is_plural[plurals.places] = True
    return pc.replace_with_mask(words, to_arrow(is_plural), plurals.singulars.cast(words.type))


def _equal(texts: pa.Array, others: pa.Array) -> Array:
    return to_numpy(pc.equal(texts, others.cast(texts.type)))
