"""Finding the singulars of plurals. A language's endings propose them, and these choose, in this order:

1. a listed term, 2. an ending that spells a whole word, 3. the commonest that the dictionary of lemmas allows.

Whether a word with a capital is a plural at all, or a name, is for `names.py`.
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
LEMMA_WEIGHT = 10  # how many times commoner than the dictionary's singular another has to be


class Plurals(NamedTuple):
    looks_plural: Array  # of each word, whether or not it has a singular
    places: Array  # of the words that have one
    singulars: pa.Array  # for each of those


def possible_singulars(words: pa.Array, language: Language) -> Iterator[tuple[Array, pa.Array]]:
    """For each plural ending, the places of the words that have it, and what they are without it."""
    endings = language.plural_endings
    if not endings:
        return
    places = np.flatnonzero(matching(words, "(?:" + "|".join(ending for ending, _ in endings) + ")$"))
    lowered = pc.utf8_lower(words.take(to_arrow(places)))
    places = places[~language.listed(lowered, *FUNCTION_WORDS) & ~among(lowered, language.plurals["exceptions"])]
    some = words.take(to_arrow(places))
    for ending, singular in endings:
        has = matching(some, f"(?:{ending})$")
        yield places[has], pc.replace_substring_regex(some.filter(to_arrow(has)), f"(?:{ending})$", singular)


def find_plurals(
    words: pa.Array, counts: Array, language: Language, is_listed: Array | None = None, guess: bool = False
) -> Plurals:
    """The singulars of some distinct words.

    The dictionary's singular need not occur: `gerbils` is `gerbil`. Its own headwords, such as `physics`, are no
    plurals. For a word that it lacks, a singular has to be listed, or occur too often to be a slip.
    """
    looks_plural, found = np.zeros(len(words), bool), list(possible_singulars(words, language))
    if not found:
        return Plurals(looks_plural, np.zeros(0, np.int64), to_texts([]))
    places = np.concatenate([places for places, _ in found])
    guesses = pa.concat_arrays([texts for _, texts in found]).cast(pa.large_string())
    rules = np.repeat(np.arange(len(found)), [len(places) for places, _ in found])
    is_irregular = np.array([ending.startswith("^") for ending, _ in language.plural_endings])[rules]
    is_usual = rules < len(language.plurals["endings"])

    distinct, of_guess = np.unique(places, return_inverse=True)
    lowered, lowered_guesses = pc.utf8_lower(words.take(to_arrow(distinct))), pc.utf8_lower(guesses)
    lemmas = usual_lemmas(lowered, language, by_ending=guess)
    is_headword, is_known = _equal(lemmas, lowered)[of_guess] & ~is_irregular, matching(lemmas, ".")[of_guess]
    lemmas = lemmas.take(to_arrow(of_guess))
    is_lemma = _equal(lemmas, lowered_guesses)
    looks_plural[places[~is_headword & (is_usual | is_lemma)]] = True

    at = places_in(guesses, words)
    seen = np.where(at >= 0, counts[at], 0)
    wanted = (at >= 0) & (False if is_listed is None else is_listed[at])
    occurs = wanted | (seen > 0) & (seen >= language.plurals["least_share"] * counts[places])
    # The dictionary may know a word by another lemma: `françaises` by `français`, as it knows `française`.
    other = np.flatnonzero(is_known & ~is_lemma & ~is_headword)
    some, own = lowered_guesses.take(to_arrow(other)), lowered.take(to_arrow(of_guess[other]))
    their_lemmas = usual_lemmas(some, language)
    is_akin = _equal(their_lemmas, lemmas.take(to_arrow(other)))
    is_stem = _equal(some, pc.utf8_slice_codeunits(own, 0, -1)) | _equal(some, pc.utf8_slice_codeunits(own, 0, -2))
    is_base = is_lemma.copy()
    is_base[other] = _equal(their_lemmas, some)
    is_stem &= is_akin | is_base[other]
    occurs[other] = is_stem | is_akin & occurs[other] | (seen[other] > counts[places[other]])
    if guess:
        occurs |= ~is_known & matching(lowered, GUESSABLE)[of_guess]
    fit = (occurs & is_usual | is_lemma | is_irregular) & ~is_headword
    fit &= ~language.listed(lowered_guesses, *FUNCTION_WORDS) & ((lengths := to_numpy(pc.utf8_length(guesses))) > 1)

    support = (seen + 1) * np.where(is_lemma, LEMMA_WEIGHT, 1)
    is_in_text = (seen > 0) & (is_lemma | is_irregular | (lengths >= to_numpy(pc.utf8_length(lowered))[of_guess]))
    order = np.lexsort(
        (~is_base, -support, ~is_irregular, ~is_in_text, ~wanted, places)
    )  # of equals, the first ending's
    order = order[fit[order]]
    best = order[np.diff(places[order], prepend=-1) > 0]
    return Plurals(looks_plural, places[best], guesses.take(to_arrow(best)))


def fold_plurals(words: pa.Array, language: Language) -> Array:
    """The place of each word's singular among the words, or its own."""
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
    plurals = find_plurals(words, np.zeros(len(words), np.int64), language, guess=guess)
    is_plural = np.zeros(len(words), bool)
    is_plural[plurals.places] = True
    return pc.replace_with_mask(words, to_arrow(is_plural), plurals.singulars.cast(words.type))


def _equal(texts: pa.Array, others: pa.Array) -> Array:
    return to_numpy(pc.equal(texts, others.cast(texts.type)))
