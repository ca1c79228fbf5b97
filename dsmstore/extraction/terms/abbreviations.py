"""Abbreviations that a text spells out: `horizontal-axis wind turbine (HAWT)`, or the other way round.

A long form has the abbreviation's letters as its initials, or failing that by the rule of Schwartz & Hearst (2003).
"""

from collections import Counter
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from dsmstore.extraction.terms.candidates import Candidates
from dsmstore.extraction.terms.grouping import groups, sums
from dsmstore.extraction.terms.keys import span_keys
from dsmstore.extraction.terms.sentences import Sentences, read_sentences
from dsmstore.extraction.terms.words import Role, Words
from dsmstore.extraction.tokenised import Tokenised
from dsmstore.formats.arrays import Array, to_arrow
from dsmstore.language.definition import among, matching
from dsmstore.storage.sorting.order import group_starts

LONGEST_DEFINITION = 9  # tokens
SHAPE = r"^\p{Ll}?\p{Lu}[\pL\d.-]{0,6}\p{Lu}[\d.]?s?$"
MAJORITY = 0.7  # of an abbreviation's definitions must agree, and of its word's uses must be in capitals
# In a large corpus, one definition does not speak for any number of uses. These fall as the least count rises.
USES_FOR_EACH_LONG_FORM = 400
USES_FOR_EACH_DEFINITION = 200  # for two letters, which stand for many things


class Abbreviation(NamedTuple):
    short: int  # its candidate
    long: int  # the long form's candidate, or -1 where it is none
    forms: tuple[int, ...]  # of the long form, as it is most often written in definitions
    definitions: int


def find_abbreviations(text: Tokenised, words: Words, candidates: Candidates) -> list[Abbreviation]:
    """Those that have one meaning in the corpus."""
    rows = candidates.numbering.find(words.keys)
    is_short = matching(words.forms, SHAPE) & (words.roles == Role.CONTENT) & (rows >= 0)
    in_capitals = np.bincount(rows[is_short], words.counts[is_short], len(candidates.counts))
    is_short[is_short] = (in_capitals >= MAJORITY * candidates.counts)[rows[is_short]]
    finder = _Definitions(words, is_short)
    seen = Counter(found for sentences in read_sentences(text) for found in finder.windows(sentences))
    definitions = list(finder.spelled_out(seen))
    forms = np.array([form for _, long, _ in definitions for form in long], np.int32)
    sizes = np.array([len(long) for _, long, _ in definitions], np.int32)
    keys, spellings = (
        span_keys(forms, np.cumsum(sizes) - sizes, sizes, of_forms, words.shifts)
        for of_forms in (words.keys, words.form_keys)
    )
    shorts, longs = rows[[short for short, _, _ in definitions]], candidates.numbering.find(keys)
    counts = np.array([count for _, _, count in definitions], np.int64)
    alike, spelled = (sums(groups(shorts, np.unique(own, return_inverse=True)[1]), counts) for own in (keys, spellings))
    order = np.lexsort((~spellings, -spelled, shorts))
    order = order[(alike >= MAJORITY * sums(shorts, counts))[order]]
    found = []
    for place in order[group_starts(shorts[order])].tolist():
        short, long, agreeing = int(shorts[place]), int(longs[place]), int(alike[place])
        short_form, long_form, _ = definitions[place]
        if len(words.forms[short_form].as_py().removesuffix("s")) <= 2:
            most_uses = USES_FOR_EACH_DEFINITION * agreeing
        else:
            most_uses = USES_FOR_EACH_LONG_FORM * (candidates.counts[long] if long >= 0 else agreeing)
        if long != short and candidates.counts[short] * candidates.least <= most_uses:
            found.append(Abbreviation(short, long, long_form, agreeing))
    return found


class _Definitions:
    def __init__(self, words: Words, is_short: Array) -> None:
        self.words, self.is_short = words, is_short
        self.opens, self.closes = among(words.forms, "( ["), among(words.forms, ") ] ; ,")
        self.is_word = ((words.roles != Role.OTHER) | words.is_function) & ~is_short

    def windows(self, sentences: Sentences) -> Iterator[tuple[int, ...]]:
        """Each abbreviation at a bracket: its form, whether the words are all in the brackets, and their forms."""
        forms, reach = sentences.forms, np.arange(1, LONGEST_DEFINITION + 1)
        brackets = np.flatnonzero(self.opens.take(forms[1:-2])) + 1
        inside = brackets[self.is_short[forms[brackets + 1]] & self.closes[forms[brackets + 2]]]
        before = (inside[:, None] - reach).clip(0)
        is_run = self.is_word[forms[before]] & ~sentences.begins[before + 1] & (inside[:, None] >= reach)
        sizes = np.logical_and.accumulate(is_run, axis=1).sum(axis=1)
        for at, size in zip(inside.tolist(), sizes.tolist(), strict=True):
            yield int(forms[at + 1]), False, *forms[at - size : at].tolist()
        outside = brackets[self.is_short[forms[brackets - 1]]]
        after = (outside[:, None] + reach).clip(max=len(forms) - 1)
        sizes = np.logical_and.accumulate(self.is_word[forms[after]] & ~sentences.begins[after], axis=1).sum(axis=1)
        is_closed = self.closes[forms[(outside + sizes + 1).clip(max=len(forms) - 1)]]
        for at, size in zip(outside[is_closed].tolist(), sizes[is_closed].tolist(), strict=True):
            yield int(forms[at - 1]), True, *forms[at + 1 : at + 1 + size].tolist()

    def spelled_out(self, windows: Counter[tuple[int, ...]]) -> Iterator[tuple[int, tuple[int, ...], int]]:
        """The abbreviation's form, its long form's, and the count, for each window that is a definition."""
        used = np.array(sorted({form for short, _, *forms in windows for form in (short, *forms)}), np.int64)
        texts = dict(zip(used.tolist(), self.words.forms.take(to_arrow(used)).to_pylist(), strict=True))
        is_content = dict(zip(used.tolist(), (self.words.roles[used] == Role.CONTENT).tolist(), strict=True))
        for (short, is_whole, *forms), count in windows.items():
            start = long_form_start(texts[short], [texts[form] for form in forms], [is_content[form] for form in forms])
            if start is not None and not (is_whole and start):
                yield short, tuple(forms[start:]), count


def long_form_start(abbreviation: str, tokens: list[str], is_content: list[bool]) -> int | None:
    """Where the words begin that an abbreviation stands for, given that they end with the last token."""
    letters = "".join(filter(str.isalnum, abbreviation.removesuffix("s"))).lower()
    tokens = [token.lower() for token in tokens]
    starts = [at for at in reversed(range(len(tokens))) if is_content[at] and tokens[at].startswith(letters[0])]
    if not starts or not is_content[-1]:
        return None
    initials = ["".join(part[:1] for part in token.split("-")) for token in tokens]
    for start in starts:
        if letters in ("".join(compress(initials[start:], is_content[start:])), "".join(initials[start:])):
            return start
    for start in starts:
        phrase = iter(" ".join(tokens[start:]))
        if all(letter in phrase for letter in letters):
            # Any long phrase has the letters. So its last word must give one, and all the others but one.
            gives = [token[0] in letters for token in compress(tokens[start:], is_content[start:])]
            is_tight = gives[-1] and gives.count(False) <= 1 and len(gives) <= len(letters) + 1
            return start if is_tight and len("".join(tokens[start:])) > 2 * len(letters) else None
    return None
