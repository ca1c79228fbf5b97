"""Tell names from plurals by how a text uses capitals: `Mars` is not the plural of `mar`, nor `AIDS` of `aid`."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import Array, places_in, to_arrow, to_numpy
from dsmstore.language.definition import FUNCTION_WORDS, Language, among, matching
from dsmstore.language.lemmas import are_known, lemmas_of
from dsmstore.language.plurals import fold_plurals, singulars_of
from dsmstore.language.tokens import NEW_LINE, are_capitalised, are_words, normalised

# The uses of a capitalised form: among lower-case words, before a verb such as `is`, and before one such as `are`.
ALONE, AS_SINGULAR, AS_PLURAL = range(3)
ACRONYM = r"^\p{Lu}[\p{Lu}\d]{1,4}$"
PLURAL_ACRONYM = r"^(\p{Lu}[\p{Lu}\d-]+)s$"
RARITY = 4  # a spelling that is this many times rarer than its rival is ignored


class Capitals:
    """Counts how often each capitalised form stands inside a sentence, before `is`, and before `are`."""

    def __init__(self, forms: pa.Array, language: Language) -> None:
        lowered = normalised(forms)
        self._capital = are_capitalised(forms) & ~language.listed(lowered, *FUNCTION_WORDS)
        self._inside = are_words(forms) & ~self._capital | among(forms, ",")
        self._verbs = [language.listed(lowered, name) for name in ("singular_verbs", "plural_verbs")]

    def add(self, forms: Array, gaps: Array, counts: Array) -> None:
        """Add a passage's uses to `counts`, which has a row for each kind of use and a column for each form."""
        places = np.flatnonzero(self._capital.take(forms[:-1]))
        own, following = forms[places], forms[places + 1]
        goes_on = gaps[places + 1] != NEW_LINE
        alone = self._inside[forms[places - 1]] & (gaps[places] != NEW_LINE) & ~(self._capital[following] & goes_on)
        for use, is_so in enumerate([alone, *(verbs[following] & goes_on for verbs in self._verbs)]):
            np.add.at(counts[use], own[is_so], 1)


def are_names(
    forms: pa.Array, counts: Array, uses: Array, plurals: Array, singulars: pa.Array, language: Language
) -> Array:
    """Which apparent plurals are really names. `uses` has the counts from `Capitals`.

    `plurals` are positions in `forms`, and `singulars` are the lower-case words that they would be plurals of.
    """
    result = np.zeros(len(plurals), bool)
    some = forms.take(to_arrow(plurals))
    asked = np.flatnonzero(are_capitalised(some) & ~matching(some, PLURAL_ACRONYM))
    places, some, singulars = plurals[asked], some.take(to_arrow(asked)), singulars.take(to_arrow(asked))
    own, (alone, as_singular, as_plural) = counts[places], uses[:, places]
    lowered, is_acronym = pc.utf8_lower(some), to_numpy(pc.utf8_is_upper(some))

    def counted(texts: pa.Array, of_forms: Array) -> Array:
        return np.asarray(np.append(of_forms, 0)[places_in(texts, forms)])

    plain, lemmas = counted(lowered, counts), lemmas_of(some, language)
    is_headword = to_numpy(pc.equal(lemmas, some.cast(lemmas.type)))
    if language.capitalises_nouns:
        result[asked] = is_acronym & is_headword
        return result
    # A capital marks a name if most uses of the form are inside a sentence or before `is`. It also does if such uses
    # are not rare, compared with the word in lower case.
    shown = np.maximum(alone, as_singular)
    is_marked = (shown > as_plural) & (2 * shown > own) | (RARITY * shown > plain + RARITY * as_plural)
    is_unknown = (plain == 0) & ~are_known(lowered, language) & is_acronym
    # `Americans` and `the Parties` are plurals of words that have capitals too.
    has_singular = matching(lemmas, ".") | (RARITY * counted(pc.utf8_capitalize(singulars), uses[ALONE]) > alone)
    is_name = np.where(has_singular & ~is_acronym, is_marked & (as_singular > as_plural), is_marked | is_unknown)
    result[asked] = is_name | is_headword & (as_singular >= as_plural) & (is_marked | (RARITY * own > plain))
    return result


def look_like_names(labels: pa.Array, language: Language) -> Array:
    """Which labels of a list are short acronyms (`CAT`), or names that look like plurals (`Mars`, `Windows`).

    A capital marks a name if the dictionary has that name, or if most of the list is in lower case.
    """
    has_capital = are_capitalised(labels) & ~matching(labels, "[ _-]") & (not language.capitalises_nouns)
    is_mostly_lower = 2 * are_capitalised(labels).sum() <= len(labels)
    stands_out = to_numpy(pc.equal(lemmas_of(labels, language), labels)) | is_mostly_lower
    lowered = pc.utf8_lower(labels)
    looks_plural = to_numpy(pc.not_equal(singulars_of(lowered, language, guess=True), lowered))
    return np.asarray(matching(labels, ACRONYM) | has_capital & stands_out & looks_plural)


def listed_singulars(words: pa.Array, language: Language) -> Array:
    """For each word of a term list, the position of its singular in the list, or else its own position.

    `Dogs` goes with `Dog`, and `CDs` with `CD`. `Windows` stays apart from `window`, and `AIDS` from `aid`.
    """
    folded = fold_plurals(words, language)
    places = np.flatnonzero((folded != np.arange(len(words))) & are_capitalised(words))
    some = words.take(to_arrow(places))
    names = places[to_numpy(pc.equal(lemmas_of(some, language), some.cast(pa.large_string())))]
    folded[names] = names
    return folded
