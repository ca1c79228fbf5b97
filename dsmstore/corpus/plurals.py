"""Folding plurals onto their singulars, by a language's endings and the corpus's own counts."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.corpus.language import FUNCTION_WORDS, Language, among, matching
from dsmstore.formats.arrays import Array, to_arrow, to_numpy


def possible_singulars(words: pa.Array, language: Language) -> Iterator[tuple[Array, pa.Array]]:
    """For each plural ending, the places of the words that have it, and what they are without it."""
    endings = language.plurals["endings"]
    if not endings:
        return
    lowered = pc.utf8_lower(words)
    plural = matching(words, "(?:" + "|".join(ending for ending, _ in endings) + ")$")
    places = np.flatnonzero(
        plural & ~language.listed(lowered, *FUNCTION_WORDS) & ~among(lowered, language.plurals["exceptions"])
    )
    some = words.take(to_arrow(places))
    for ending, singular in endings:
        has = matching(some, f"(?:{ending})$")
        yield places[has], pc.replace_substring_regex(some.filter(to_arrow(has)), f"(?:{ending})$", singular)


def fold_plurals(words: pa.Array, counts: Array, language: Language) -> tuple[Array, Array]:
    """The place of each word's singular, or its own; and whether it looks like a plural.

    A singular has to occur, and not so rarely that it is likely a slip: `diabete` does not take `diabetes`.
    The commonest wins.
    """
    folded, best, looks_plural = (
        np.arange(len(words), dtype=np.int32),
        np.zeros_like(counts),
        np.zeros(len(words), bool),
    )
    found = list(possible_singulars(words, language))
    if not found:
        return folded, looks_plural
    plurals = np.concatenate([places for places, _ in found])
    looks_plural[plurals] = True
    singulars = places_in(pa.concat_arrays([texts for _, texts in found]), words)
    takes = (
        ~language.listed(pc.utf8_lower(words), *FUNCTION_WORDS) & (to_numpy(pc.utf8_length(words)) > 1) & (counts > 0)
    )
    fit = (singulars >= 0) & takes[singulars]
    fit &= counts[singulars] >= language.plurals["least_share"] * counts[plurals]
    plurals, singulars = plurals[fit], singulars[fit]
    np.maximum.at(best, plurals, counts[singulars])
    commonest = counts[singulars] == best[plurals]
    folded[plurals[commonest][::-1]] = singulars[commonest][::-1]  # of equals, the first ending's
    return folded[folded], looks_plural


def places_in(texts: pa.Array, known: pa.Array) -> Array:
    """Where each text is among the known ones, or -1."""
    places = pc.index_in(texts.cast(known.type), known)
    return to_numpy(pc.coalesce(places, to_arrow(np.full(1, -1, np.int32))[0]))
