"""The heads of multiword terms and of compounds, and the words inside them."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.extraction.phrases import ranges
from dsmstore.formats.arrays import Array, from_offsets, to_arrow, to_numpy
from dsmstore.language.compounds import compound_heads
from dsmstore.language.definition import Language
from dsmstore.language.identification import likeliest_languages

LONGEST_HEAD = 80  # bytes
BATCH_PHRASES = 1 << 13  # each of their bytes takes several numbers
UNMAKING = "anti|ex|non|post|pre|pseudo"  # Latin and Greek prefixes, which many languages share


def pieces_of(keys: pa.Array, language: Language) -> tuple[Array, pa.Array, Array]:
    """For each piece: the place of its term, its text, and whether it is a head or else a single word.

    The heads of `acute heart failure in dogs` are `acute heart failure`, `heart failure` and `failure`.
    """
    languages, parts = (language, *language.others), []
    likeliest = likeliest_languages(keys, languages) if language.others else np.zeros(len(keys), np.int8)
    for number, one in enumerate(languages):
        places = np.flatnonzero(likeliest == number)
        some = keys.take(to_arrow(places)).cast(pa.large_string())
        compounds, heads = compound_heads(some, one)
        parts.append((places[compounds], heads, np.ones(len(heads), bool)))
        phrases = np.flatnonzero(to_numpy(pc.or_(pc.match_substring(some, " "), pc.match_substring(some, "-"))))
        for batch in np.split(phrases, range(BATCH_PHRASES, len(phrases), BATCH_PHRASES)):
            owners, texts, is_head = _pieces_of_phrases(some.take(to_arrow(batch)), one)
            parts.append((places[batch[owners]], texts, is_head))
    all_owners, all_texts, are_heads = zip(*parts, strict=True)
    return np.concatenate(all_owners), pa.concat_arrays(all_texts), np.concatenate(are_heads)


def _pieces_of_phrases(terms: pa.Array, language: Language) -> tuple[Array, pa.Array, Array]:
    bounds = np.append(0, np.cumsum(to_numpy(pc.binary_length(terms))))
    text = np.frombuffer(terms.buffers()[2] or b"", np.uint8, bounds[-1])

    prepositions = "|".join(map(re.escape, f"{language.words['of']} {language.words['prepositions']}".split()))
    aside = to_numpy(pc.find_substring_regex(terms, rf", | \(| (?:{prepositions}) "))
    first, last = bounds[:-1], np.where(aside < 0, bounds[1:], bounds[:-1] + aside)
    is_gap = (text == ord(" ")) | (text == ord("-"))
    gaps = np.flatnonzero(is_gap)
    term = np.searchsorted(bounds, gaps, "right") - 1
    start, stop = (first[term], gaps) if language.head == "first" else (gaps + 1, last[term])
    # A `non-antibiotic` is no antibiotic.
    prefixed = to_numpy(pc.find_substring_regex(terms, f"(^| )({UNMAKING})-"))[term]
    is_unmade = (prefixed >= 0) & (text[gaps] == ord("-")) & (gaps >= first[term] + prefixed)
    heads, cut = (gaps < last[term]) & (stop - start <= LONGEST_HEAD) & ~is_unmade, np.flatnonzero(aside > 0)

    in_word = ~(is_gap | np.isin(text, list(b",()")))
    joined = np.append(False, in_word) & np.append(in_word, False)
    joined[bounds] = False
    begins, ends = np.flatnonzero(in_word & ~joined[:-1]), np.flatnonzero(in_word & ~joined[1:]) + 1

    starts, stops = np.concatenate([start[heads], first[cut], begins]), np.concatenate([stop[heads], last[cut], ends])
    owners = np.concatenate([term[heads], cut, np.searchsorted(bounds, begins, "right") - 1])
    texts = from_offsets(np.append(0, np.cumsum(stops - starts)), text[ranges(starts, stops)[0]])
    return owners, texts, np.arange(len(owners)) < len(owners) - len(begins)
