"""Candidates that are one term, and the texts of their spellings."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.extraction.phrases import ranges
from dsmstore.extraction.terms.abbreviations import Abbreviation
from dsmstore.extraction.terms.candidates import Candidates
from dsmstore.extraction.terms.keys import SHIFT, hashed, span_keys
from dsmstore.extraction.terms.sentences import LONGEST
from dsmstore.extraction.terms.words import Words
from dsmstore.formats.arrays import Array, to_arrow, to_texts
from dsmstore.language.definition import matching
from dsmstore.language.spellings import MEANINGFUL_HYPHEN, respelled
from dsmstore.language.tokens import normalised

# `gear-box` makes `gear box` and `gearbox` one, if it has this share of the rarer's uses. Else `green house` would go.
LEAST_HYPHENATED = 0.15


class Writings(NamedTuple):
    """A row for each way of writing a term."""

    id: Array  # the candidate that stands for the term
    written: pa.Array
    lowered: pa.Array
    singular: pa.Array  # with each word in the singular and in lower case
    tokens: Array
    uses: Array
    inside: Array  # the uses that begin no sentence
    is_plural: Array
    is_short: Array  # an abbreviation
    zipf: Array  # of its head

    def take(self, rows: Array) -> "Writings":
        return Writings(*(column.take(rows if isinstance(column, np.ndarray) else to_arrow(rows)) for column in self))


def pool_candidates(candidates: Candidates, words: Words, abbreviations: list[Abbreviation]) -> Array:
    """The candidate that stands for each: a closed compound's open form, or an abbreviation's long form."""
    spellings, counts, term_of = candidates.spellings, candidates.counts, np.arange(len(candidates.counts))
    compounds = np.flatnonzero(words.parts > 1)
    compounds = compounds[~matching(words.lowered.take(to_arrow(compounds)), MEANINGFUL_HYPHEN + r"|\d-|-\d")]
    keys, shifts = words.keys.copy(), words.shifts.copy()
    closed = pc.replace_substring(words.singulars.take(to_arrow(compounds)), "-", "")
    keys[compounds], shifts[compounds] = hashed(respelled(closed, words.language)), SHIFT
    starts = np.arange(len(spellings.sizes)) * LONGEST
    rows = candidates.numbering.find(span_keys(spellings.forms.reshape(-1), starts, spellings.sizes, keys, shifts))
    some = np.flatnonzero((rows >= 0) & (rows != spellings.candidates))
    opened, rows = spellings.candidates[some], rows[some]
    hyphenated = np.bincount(rows, spellings.counts[some], len(counts))[rows]
    is_bridged = hyphenated >= LEAST_HYPHENATED * np.minimum(counts[opened], counts[rows])
    term_of[rows[is_bridged]] = opened[is_bridged]
    for short, long, _, _ in abbreviations:
        term_of[short] = short if long < 0 else long
    term_of = term_of[term_of]
    return term_of[term_of]


def writings_of(candidates: Candidates, words: Words, abbreviations: list[Abbreviation], term_of: Array) -> Writings:
    spellings, unlisted = candidates.spellings, [found for found in abbreviations if found.long < 0]
    places, _ = ranges(first := np.arange(len(spellings.sizes)) * LONGEST, first + spellings.sizes)
    long_forms = np.array([form for found in unlisted for form in found.forms], np.int32)
    forms = np.append(spellings.forms.reshape(-1)[places], long_forms)
    more = np.array([(found.short, len(found.forms), found.definitions) for found in unlisted], np.int64).reshape(-1, 3)
    owners, sizes, counts = map(np.append, (spellings.candidates, spellings.sizes, spellings.counts), more.T)
    edges = np.append(0, np.cumsum(sizes))
    is_short = np.isin(owners, [found.short for found in abbreviations]) & (np.arange(len(owners)) < len(first))
    heads = forms[edges[:-1] if words.language.head == "first" else edges[1:] - 1]
    written = normalised(_phrases(words.forms, forms, edges), lower=False)
    return Writings(
        id=term_of[owners],
        written=written,
        lowered=pc.utf8_lower(written),
        singular=_phrases(words.singulars, forms, edges),
        tokens=sizes,
        uses=counts,
        inside=counts - np.append(spellings.openings, 0 * more[:, 0]),
        is_plural=words.is_plural[heads],
        is_short=is_short,
        zipf=words.zipf[heads],
    )


def _phrases(texts: pa.Array, forms: Array, edges: Array) -> pa.Array:
    tokens = pa.LargeListArray.from_arrays(to_arrow(edges), texts.cast(pa.large_string()).take(to_arrow(forms)))
    return pc.replace_substring_regex(pc.binary_join(tokens, to_texts([" "])[0]), " ?['’] ?", "'")
