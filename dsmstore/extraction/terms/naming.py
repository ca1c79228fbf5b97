"""From the spellings of each term to what it is shown as, what it is stored as, and what else finds it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.extraction.terms.grouping import codes, firsts, groups, ranks, sums
from dsmstore.extraction.terms.pooling import Writings
from dsmstore.extraction.terms.words import EVERYDAY_ZIPF
from dsmstore.extraction.word_forms import Variants
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_texts
from dsmstore.formats.documents.frequencies import zipf_frequencies
from dsmstore.language.definition import Language, matching
from dsmstore.language.spellings import respelled
from dsmstore.models.lookup import places_in
from dsmstore.storage.sorting.order import group_starts, order_by

EVERYDAY_SHARE = 0.9  # an everyday abbreviation with this share of its term's uses is itself the word, as `DNA` is
PLURALS_FOR_EACH_SINGULAR = 20  # a phrase with so many, as `human rights` has, stays plural
NAMES_FOR_EACH_SINGULAR = 4  # and so does a name, as `United Nations` is
WORD_CHARACTER = r"\pL\pM\p{Nd}\p{Pc}"
HEADING = rf"^(\p{{Lu}}|[^{WORD_CHARACTER}]){{9,}}$"
APART = "\x1f"  # no term has it


class Names(NamedTuple):
    """A row for each term, in order of `id`."""

    id: Array
    term: pa.Array
    variants: pa.Array
    uses: Array
    is_varied: Array  # beyond number
    word: pa.Array
    tokens: Array  # in the word


def distinct_writings(writings: Writings) -> Writings:
    """A row for each spelling in lower case, `written` as it most often is inside a sentence: the commonest first."""
    lowered, written = ranks(writings.lowered), writings.written
    alike = groups(writings.id, lowered)
    rows = firsts(alike, matching(written, HEADING), -writings.inside, -writings.uses, -ranks(written))
    uses = sums(alike, writings.uses)
    rows = rows[order_by(writings.id[rows], -uses[rows], writings.is_plural[rows], lowered[rows])]
    return writings._replace(uses=uses).take(rows)


def name_terms(distinct: Writings, listed: pa.Array, language: Language, lower: bool) -> Names:
    """A term's word is a listed spelling, or else the commonest that is singular and not abbreviated."""
    ids, uses, is_plural, is_phrase = distinct.id, distinct.uses, distinct.is_plural, distinct.tokens > 1
    starts, lemma = group_starts(ids), groups(ids, ranks(distinct.singular))
    of_lemma, as_singular, of_term = sums(lemma, uses), sums(lemma, uses * ~is_plural), sums(ids, uses)
    is_name = matching(distinct.written, r" \p{Lu}\S*$") & (not language.capitalises_nouns)
    least = np.where(is_name, NAMES_FOR_EACH_SINGULAR * as_singular, PLURALS_FOR_EACH_SINGULAR * (as_singular + 1))
    is_fixed = is_phrase & (uses >= least)

    written = distinct.lowered if lower else distinct.written
    folds = to_arrow(is_plural & ~(_are_in(written, listed) | is_fixed | is_phrase & (language.head == "first")))
    singulars = _in_singular(written.filter(folds), distinct.singular.filter(folds), lower)
    words = pc.replace_with_mask(written, folds, singulars)
    is_everyday = (distinct.zipf >= EVERYDAY_ZIPF) & (of_lemma >= EVERYDAY_SHARE * of_term)
    faults = ~_are_in(words, listed), distinct.is_short & ~is_everyday, -of_lemma, lemma, is_plural & ~is_fixed
    best = firsts(ids, *faults)

    spellings = pa.LargeListArray.from_arrays(to_arrow(np.append(starts, len(ids))), distinct.written)
    return Names(
        id=ids[starts],
        term=distinct.written.take(to_arrow(starts)),
        variants=pc.binary_join(pc.list_slice(spellings, 1), to_texts(["|"])[0]),
        uses=of_term[starts],
        is_varied=(of_lemma < of_term)[starts],
        word=words.take(to_arrow(best)),
        tokens=distinct.tokens[best],
    )


def _in_singular(plurals: pa.Array, singulars: pa.Array, lower: bool) -> pa.Array:
    """Each phrase with the last word of its singular."""
    last, own = (pc.replace_substring_regex(texts, "^.* ", "") for texts in (singulars, plurals))
    if not lower:
        last = to_texts(list(map(_cased, last.to_pylist(), own.to_pylist())))
    return pc.binary_join_element_wise(pc.replace_substring_regex(plurals, "[^ ]+$", ""), last, to_texts([""])[0])


def _cased(singular: str, plural: str) -> str:
    """The singular, with the capitals of the plural that it came from."""
    stem = plural[: len(singular)]
    return stem if stem.lower() == singular else plural[0] + singular[1:]


def pooled_variants(distinct: Writings, words: pa.Array, is_stored: Array, listed: pa.Array, lower: bool) -> Variants:
    """The spellings that differ from their words by more than case and number. `distinct` has these in its rows."""
    lemma, word = groups(distinct.id, codes(distinct.singular)), pc.utf8_lower(words)
    is_the_word = to_numpy(pc.or_(pc.equal(distinct.lowered, word), pc.equal(distinct.singular, word)))
    is_own = sums(lemma, is_the_word | _are_in(distinct.lowered, pc.utf8_lower(listed))) > 0
    others = np.flatnonzero(is_stored & ~is_own)
    columns = [distinct.lowered, distinct.singular] if lower else [distinct.written]
    spellings, rows = _stacked(columns, others)
    # The store has no case: `ALPs` may be a variant, but `alps` is mostly something else.
    rivals = np.flatnonzero(_are_in(distinct.lowered, lowered := pc.utf8_lower(spellings)))
    rivals = rivals[order_by(-distinct.uses[rivals], -distinct.id[rivals])]
    owners = np.append(distinct.id[rivals], -1)[places_in(lowered, distinct.lowered.take(to_arrow(rivals)))]
    kept = (owners < 0) | (owners == distinct.id[rows])
    return one_word_each(Variants(spellings, words.take(to_arrow(rows))).where(kept))


def lookup_variants(
    pooled: Variants, distinct: Writings, words: pa.Array, is_stored: Array, language: Language
) -> Variants:
    """Those that were pooled, and the spellings without hyphens or by other rules."""
    own = pc.unique(words.filter(to_arrow(is_stored)))
    phrases, rows = _stacked([distinct.lowered, distinct.singular], np.flatnonzero(is_stored & (distinct.tokens > 1)))
    seen = one_word_each(pooled, Variants(own, own), Variants(phrases, words.take(to_arrow(rows))))
    twins = list(_respelt(seen, language))
    hyphen = f"([{WORD_CHARACTER}])-([{WORD_CHARACTER}])"
    joined = [some.where(to_numpy(pc.match_substring(some.spellings, "-"))) for some in (seen, *twins)]
    spaced = [Variants(pc.replace_substring_regex(some.spellings, hyphen, r"\1 \2"), some.words) for some in joined]
    guessed = one_word_each(*twins, *spaced)
    guessed = guessed.where(~_are_in(guessed.spellings, seen.spellings))
    return one_word_each(seen.where(~_are_in(seen.spellings, own)), guessed)


def _respelt(pairs: Variants, language: Language) -> Iterator[Variants]:
    """The twins that are made of real words, by the rules in each direction."""
    marked = pc.replace_substring(
        pc.replace_substring(pairs.spellings, " ", f"{APART} {APART}"), "-", f"{APART}-{APART}"
    )
    parts = pc.split_pattern(marked, APART)
    encoded, owners = parts.values.dictionary_encode(), to_numpy(pc.list_parent_indices(parts))
    for backwards in (False, True):
        twins = respelled(encoded.dictionary, language, backwards)
        changes = to_numpy(pc.not_equal(twins, encoded.dictionary)) & (zipf_frequencies(twins, language.tag) > 0)
        changed = pc.if_else(to_arrow(changes), twins, encoded.dictionary).take(encoded.indices)
        spellings = pc.binary_join(pa.ListArray.from_arrays(parts.offsets, changed), to_texts([""])[0])
        is_twin = np.bincount(owners, changes[to_numpy(encoded.indices)], len(parts)) > 0
        yield Variants(spellings, pairs.words).where(is_twin)


def one_word_each(*lists: Variants) -> Variants:
    """Each spelling once and in order, with the first of its words."""
    spellings, words = (pa.concat_arrays(columns) for columns in zip(*lists, strict=True))
    rows = to_arrow(firsts(ranks(spellings), ranks(words)))
    return Variants(spellings.take(rows), words.take(rows))


def _stacked(columns: list[pa.Array], rows: Array) -> tuple[pa.Array, Array]:
    """Some rows of each column in turn, and the row of each."""
    return pa.concat_arrays([column.take(to_arrow(rows)) for column in columns]), np.tile(rows, len(columns))


def _are_in(texts: pa.Array, known: pa.Array) -> Array:
    return to_numpy(pc.is_in(texts, known))
