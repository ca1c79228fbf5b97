"""Find every phrase that could be a term, and count the ways in which it is written."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from dsmstore.extraction.terms.words import SHIFT, Role, mixed
from dsmstore.extraction.tokenised import Passage, Stored, Tokenised
from dsmstore.formats.arrays import Array

LONGEST = 5  # tokens in a term
SMALL_CORPUS = 200_000  # up to this many tokens, a phrase that occurs only once is a candidate
BYTES_PER_FORM, BYTES_PER_SPELLING = 200, 600  # the most that each takes until the terms are ranked
# MAY_FOLLOW[a, b] says whether a token with role b may follow one with role a inside a term.
MAY_FOLLOW = np.zeros((len(Role), len(Role)), bool)
MAY_FOLLOW[Role.CONTENT :, Role.CONTENT] = MAY_FOLLOW[Role.CONTENT, Role.LINK] = True
MAY_FOLLOW[Role.LINK, Role.LINKED_ARTICLE] = True


class Phrases(NamedTuple):
    """The places in a passage where a term could be, shortest first."""

    starts: Array
    sizes: Array
    keys: Array

    def where(self, wanted: Array) -> "Phrases":
        rows = np.flatnonzero(wanted)
        return Phrases(*(column.take(rows) for column in self))


def least_count(tokens: int) -> int:
    """Return how often a phrase must occur to be a candidate. It grows as the square root of the text's size."""
    return math.ceil(math.sqrt(tokens / SMALL_CORPUS))


def expected_bytes(tokens: int) -> int:
    """Estimate the memory for the candidates. Prose has about 50 spellings times the square root of its size."""
    return 50 * BYTES_PER_SPELLING * math.isqrt(tokens)


def find_phrases(passage: Passage, words: pl.DataFrame) -> Phrases:
    """Return each run of up to LONGEST tokens that has content words at its ends, and only those or links between."""
    roles, word_keys, shifts = (words[name].to_numpy() for name in ("role", "key", "shift"))
    roles = roles.take(passage.forms)
    goes_on = np.append(MAY_FOLLOW.take(roles[:-1] * len(Role) + roles[1:]) & ~passage.begins[1:], False)
    ends = np.flatnonzero(roles == Role.CONTENT)
    keys = word_keys.take(passage.forms.take(ends))
    found = [Phrases(ends, np.ones(len(ends), np.uint8), keys)]
    for size in range(2, LONGEST + 1):
        longer = np.flatnonzero(goes_on.take(ends))
        ends = ends.take(longer) + 1
        forms = passage.forms.take(ends)
        keys = keys.take(longer) * shifts.take(forms) + word_keys.take(forms)
        runs = Phrases(ends + 1 - size, np.full(len(ends), size, np.uint8), keys)
        found.append(runs.where(roles.take(ends) == Role.CONTENT))
    return Phrases(*map(np.concatenate, zip(*found, strict=True)))


def count_spellings(text: Tokenised, words: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each way of writing a candidate: its `key`, `size`, `forms`, `uses` and `openings`.

    `openings` are the uses that begin a sentence. `forms` has LONGEST columns: the last form fills any that are spare.
    """
    least, parts = least_count(int(text.counts.sum())), list[pl.DataFrame]()
    for part in _spellings_by_passage(text, words, least):
        parts.append(part)
        # Merge only when the waiting parts are as large as the total so far, which keeps the work linear.
        if sum(map(len, parts[1:])) >= len(parts[0]):
            parts = [_summed(pl.concat(parts))]
        needed = len(words) * BYTES_PER_FORM + len(parts[0]) * BYTES_PER_SPELLING
        text.resources.require(needed, f"Finding terms among {len(parts[0]):,} phrases and more")
    return _summed(pl.concat(parts)).filter(pl.col("uses").sum().over("key") >= least).drop("spelling")


def _spellings_by_passage(text: Tokenised, words: pl.DataFrame, least: int) -> Iterator[pl.DataFrame]:
    """Yield each passage's counts of spellings. A first pass over a hash table filters out most rare phrases."""
    bits = min(int(text.counts.sum()), text.resources.memory // 32).bit_length() if least > 1 else 1

    def slots(phrases: Phrases) -> Array:
        return (phrases.keys * SHIFT >> np.uint64(64 - bits)).view(np.int64)

    sketch = np.full(1 << bits, least == 1, np.uint32)
    for stored in text.stored() if least > 1 else ():
        np.add.at(sketch, slots(find_phrases(stored.read(), words)), np.uint32(1))
    is_common = sketch >= least

    def count(stored: Stored) -> pl.DataFrame:
        phrases = find_phrases(passage := stored.read(), words)
        return _spellings(passage, phrases.where(is_common.take(slots(phrases))))

    return text.resources.map(count, text.stored())


def _spellings(passage: Passage, phrases: Phrases) -> pl.DataFrame:
    starts, sizes, keys = phrases
    spelling = keys.copy()
    for offset in range(LONGEST):
        rows = slice(np.searchsorted(sizes, offset + 1), None)
        spelling[rows] = mixed(spelling[rows] + passage.forms.take(starts[rows] + offset).astype(np.uint64))
    uses = pl.DataFrame({"spelling": spelling, "openings": passage.begins.take(starts)}).with_row_index()
    found = uses.group_by("spelling").agg(
        pl.first("index"), pl.sum("openings").cast(pl.Int64), uses=pl.len().cast(pl.Int64)
    )
    starts, sizes, keys = (column.take(found["index"].to_numpy()) for column in phrases)
    forms = passage.forms[starts[:, None] + np.minimum(np.arange(LONGEST), sizes[:, None] - 1)]
    return found.select("spelling", "uses", "openings", key=keys, size=sizes, forms=pl.Series(forms))


def _summed(spellings: pl.DataFrame) -> pl.DataFrame:
    return spellings.group_by("spelling").agg(pl.sum("uses", "openings"), pl.first("key", "size", "forms"))
