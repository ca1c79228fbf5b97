"""What is measured of each candidate. None of it names a word, so it carries over from one field to another."""

import numpy as np
import pyarrow.compute as pc

from dsmstore.extraction.terms.candidates import Candidates
from dsmstore.extraction.terms.keys import Numbering, hashed, span_keys
from dsmstore.extraction.terms.sentences import LONGEST
from dsmstore.extraction.terms.words import TRAITS, Kind, Role, Words
from dsmstore.formats.arrays import Array, to_arrow, to_numpy
from dsmstore.formats.documents.frequencies import zipf_frequencies
from dsmstore.language.definition import matching
from dsmstore.language.lemmas import lemmas_of

Columns = dict[str, Array]

SIDES = ("left", "right")
TYPICAL_TOKENS = 60_000  # a rate is a count in a corpus of this size
STEM_LETTERS = 5
NAME_SHARE = 0.7
FRAGMENT_COUNT, FRAGMENT_FREEDOM = 8, 0.05
# The measures of use that are also taken of a phrase's head, and of its outermost modifier.
OF_ITS_WORDS = (
    "rate",
    "burstiness",
    "near_keyness",
    "near_function",
    "near_symbol",
    "title_case",
    "plural",
    "both_numbers",
)
RANGES = ("zipf", "rate", "keyness", "damped_keyness", "stem_keyness", "near_keyness", "burstiness", "length")


class Features:
    """`use` has a row for each candidate, and `word` has one for each form that is in any."""

    def __init__(self, candidates: Candidates, words: Words) -> None:
        self.candidates, self.words = candidates, words
        self.forms, self.sizes = (
            candidates.spellings.forms[candidates.usual],
            candidates.spellings.sizes[candidates.usual],
        )
        self.counts, self.tokens = candidates.counts.astype(np.float32), float(words.counts.sum())
        self.is_content = (np.arange(LONGEST) < self.sizes[:, None]) & (words.roles[self.forms] == Role.CONTENT)
        self.head, self.modifier = (0, -1) if words.language.head == "first" else (-1, 0)  # columns of `forms`
        use = self._frequency() | self._writing() | self._neighbours() | self._nesting()
        self.use = {name: values.astype(np.float32) for name, values in use.items()}
        self.rows = candidates.numbering.find(words.keys)
        forms = np.flatnonzero((self.rows >= 0) & (words.roles == Role.CONTENT))
        self.word = {name: values.astype(np.float32) for name, values in self._words(forms).items()}
        self.place = np.zeros(len(words.forms), np.int32)  # of each form in `word`
        self.place[forms] = np.arange(len(forms))

    def of(self, rows: Array) -> Columns:
        """All the features of some candidates."""
        forms, is_content, counts = self.forms[rows], self.is_content[rows], self.counts[rows]
        places, length, is_phrase = self.place[forms], is_content.sum(axis=1), self.sizes[rows] > 1
        roles = self.words.roles[forms]
        columns = {name: values[rows] for name, values in self.use.items()}
        columns |= {"words": length, "one_word": length == 1, "two_words": length == 2, "three_words": length == 3}
        columns |= {"links": (roles == Role.LINK).sum(axis=1), "has_link": (roles == Role.LINK).any(axis=1)}
        columns["has_article"] = (roles == Role.LINKED_ARTICLE).any(axis=1)
        columns["has_of"] = (self.words.kinds[forms] == Kind.OF).any(axis=1)
        columns["has_symbol"] = (self.words.kinds[forms] == Kind.SYMBOL).any(axis=1)
        columns["head_first"] = np.full(len(rows), self.head == 0)
        heads, modifiers = places[:, self.head].copy(), places[:, self.modifier].copy()
        for name, values in self.word.items():
            columns[f"head_{name}"], columns[f"modifier_{name}"] = values[heads], values[modifiers] * is_phrase
        # A link's column repeats the first word, which changes no least or greatest value.
        content = np.where(is_content, places, places[:, :1]).T.copy()
        for name in RANGES:
            values = self.word[name][content]
            columns[f"least_{name}"], columns[f"most_{name}"] = values.min(axis=0), values.max(axis=0)
        is_inner = (is_content & (np.arange(1, LONGEST + 1) < self.sizes[rows, None])).T[1:]
        for name in ("participle", "verb", "adverb", "modifier", "plural"):
            columns[f"inner_{name}"] = (self.word[name][content[1:]] * is_inner).max(axis=0)
        of_words = self.counts[self.rows[forms]]
        columns["dice"] = np.log(counts * length / np.where(is_content, of_words, 0).sum(axis=1))
        columns["share_of_rarest"] = np.log(counts / np.where(is_content, of_words, np.inf).min(axis=1))
        return columns

    def are_names(self) -> Array:
        """Which candidates keep their capitals inside a sentence."""
        return np.asarray(self.use["title_case"] > NAME_SHARE)

    def freedom(self) -> Array:
        """The share of each candidate's uses in which the phrase does not go on, on the side where it most does."""
        return np.asarray(self.candidates.neighbours[:, :, : Kind.NAME].sum(axis=2).min(axis=1) / self.counts)

    def are_fragments(self) -> Array:
        """Common phrases that hardly ever stand alone, as `axis wind turbine` does not."""
        return np.asarray((self.sizes > 1) & (self.counts >= FRAGMENT_COUNT) & (self.freedom() < FRAGMENT_FREEDOM))

    def are_initials(self) -> Array:
        """Which candidates are a letter alone, or a name that is cut at an initial, as `John F` is."""
        is_cut = self.are_names() & (self.candidates.neighbours[:, 1, Kind.STOP] > NAME_SHARE * self.counts)
        return np.asarray((self.words.kinds[self.forms[:, -1]] == Kind.SYMBOL) & (is_cut | (self.sizes == 1)))

    def _frequency(self) -> Columns:
        candidates, counts = self.candidates, self.counts
        columns = {"count": np.log(counts / candidates.least), "once": counts == 1}
        columns["rate"] = np.log1p(counts * TYPICAL_TOKENS / self.tokens)
        columns["sections"] = np.log(candidates.sections / candidates.least)
        columns["burstiness"] = np.log(counts / candidates.sections)
        means = self.words.counts @ self.words.traits / self.tokens + 1
        for trait, sums, mean in zip(TRAITS, candidates.surroundings.T, means, strict=True):
            columns[f"near_{trait}"] = (sums + mean / 2) / (counts + 0.5) / (mean if trait == "keyness" else 100)
        return columns

    def _writing(self) -> Columns:
        """The shares of its uses that have capitals, hyphens or plurals."""
        words, spellings = self.words, self.candidates.spellings

        def uses(counts: Array) -> Array:
            return np.bincount(spellings.candidates, counts, len(self.counts))

        def share(has: Array | np.bool) -> Array:
            return np.asarray(uses(has * spellings.counts) / self.counts)

        capitals = words.is_capitalised[spellings.forms]
        if words.language.capitalises_nouns:  # only the capital of what stands before the noun can mark a name
            capitals &= capitals[:, :1] & (spellings.sizes > 1)[:, None]
        is_title = (capitals | (words.roles[spellings.forms] != Role.CONTENT)).all(axis=1)
        inside, is_phrase = spellings.counts - spellings.openings, spellings.sizes > 1
        telling = np.where(is_phrase, spellings.counts, inside)  # a capital that opens a sentence says little
        later = capitals[:, 1:].any(axis=1)
        plural = share(words.is_plural[spellings.forms[:, self.head]])
        return {
            "title_case": (uses(is_title * telling) + share(is_title) / 5) / (uses(telling) + 0.5),
            "lower_case": share(~capitals.any(axis=1)),
            "mixed_case": uses(~is_title * np.where(later, spellings.counts, capitals[:, 0] * inside)) / self.counts,
            "upper_case": share(to_numpy(pc.utf8_is_upper(words.forms))[spellings.forms].all(axis=1)),
            "hyphenated": share((words.parts > 1)[spellings.forms].any(axis=1)),
            "plural": plural,
            "both_numbers": (plural > 0) & (plural < 1),
            "plural_modifier": share(words.is_plural[spellings.forms[:, self.modifier]] & is_phrase),
        }

    def _neighbours(self) -> Columns:
        """A term is a noun phrase, so it follows determiners and prepositions, and its neighbours vary."""
        columns: Columns = {}
        for side, name in enumerate(SIDES):
            kinds = self.candidates.neighbours[:, side]
            columns |= {f"{name}_{kind.name.lower()}": kinds[:, kind] / (self.counts + 0.5) for kind in Kind}
            distinct = np.bitwise_count(self.candidates.seen[:, side]).astype(np.float32)
            columns[f"{name}_variety"] = np.log1p(distinct)
            columns[f"{name}_repeats"] = np.log((np.minimum(self.counts, 64) + 1) / (distinct + 1))
            columns[f"{name}_free"] = np.log1p(kinds[:, : Kind.VERB].sum(axis=1) / self.candidates.least)
        return columns

    def _nesting(self) -> Columns:
        """How it stands to the candidates that are a word longer, or a word shorter, on each side."""
        phrases, counts = np.flatnonzero(self.sizes > 1), self.counts
        columns: Columns = {}
        sizes, is_content, place = self.sizes[phrases], self.is_content[phrases], np.arange(LONGEST)
        second = np.where(is_content & (place > 0), place, LONGEST).min(axis=1)
        last_but_one = np.where(is_content & (place < sizes[:, None] - 1), place, 0).max(axis=1)
        for side, start, size in (("left", second, sizes - second), ("right", 0, last_but_one + 1)):
            keys = span_keys(
                self.forms.reshape(-1), phrases * LONGEST + start, size, self.words.keys, self.words.shifts
            )
            shorter = self.candidates.numbering.find(keys)
            commonest, of_shorter = np.zeros_like(counts), np.zeros_like(counts)
            longer, shorter = phrases[shorter >= 0], shorter[shorter >= 0]
            np.maximum.at(commonest, shorter, counts[longer])
            of_shorter[longer] = np.log(counts[longer] / counts[shorter])
            columns[f"{side}_nested"] = (commonest - 1).clip(0) / counts
            columns[f"{side}_longer"] = np.log1p(np.bincount(shorter, minlength=len(counts)))
            columns[f"{side}_share_of_shorter"] = of_shorter
        return columns

    def _words(self, forms: Array) -> Columns:
        """What is known of some forms, as words."""
        words, language, rows = self.words, self.words.language, self.rows[forms]
        written, lowered, singulars = (
            texts.take(to_arrow(forms)) for texts in (words.forms, words.lowered, words.singulars)
        )
        counts, zipf, lengths = self.counts[rows], words.zipf[forms], to_numpy(pc.utf8_length(lowered))
        expected = self.tokens * 10 ** (zipf.astype(np.float64) - 9)
        stem = Numbering().add(hashed(pc.utf8_slice_codeunits(singulars, 0, STEM_LETTERS)))
        of_stem = np.bincount(stem, words.counts[forms]), np.bincount(stem, expected * words.counts[forms] / counts)
        columns = {name: self.use[name][rows] for name in OF_ITS_WORDS}
        for side in SIDES:
            columns |= {f"{side}_{kind.name.lower()}": self.use[f"{side}_{kind.name.lower()}"][rows] for kind in Kind}
            columns[f"{side}_productivity"] = self.use[f"{side}_longer"][rows] - np.log1p(
                counts / self.candidates.least
            )
        columns |= {kind: language.ends_as(lowered, kind) for kind in ("adjective", "participle", "gerund", "adverb")}
        lemmas, as_names = lemmas_of(lowered, language), lemmas_of(pc.utf8_capitalize(lowered), language)
        is_known, is_name = (to_numpy(pc.utf8_length(texts)) > 0 for texts in (lemmas, as_names))
        is_inflected = to_numpy(pc.not_equal(lemmas, singulars)) & to_numpy(pc.not_equal(lemmas, lowered))
        in_english = zipf if language.tag.startswith("en") else zipf_frequencies(singulars, "en")
        return columns | {
            "in_dictionary": is_known | is_name & language.capitalises_nouns,
            "known_name": is_name & (not language.capitalises_nouns),
            "inflected": is_known & is_inflected,
            "english": np.clip(in_english - zipf, 0, 2),
            "zipf": zipf,
            "unknown": zipf < 1,
            "keyness": np.log10(counts / expected),
            "damped_keyness": np.log10(counts / (expected + self.candidates.least)),
            "stem_keyness": np.log10(of_stem[0] / (of_stem[1] + self.candidates.least))[stem],
            "verb": language.listed(singulars, "verbs", "hedges"),
            "modifier": language.listed(singulars, "modifiers"),
            "vague": language.listed(singulars, "vague", "relational", "kinds"),
            "length": np.log(lengths),
            "short": lengths <= 3,
            "digit": matching(lowered, r"[\d.]"),
            "foreign_letter": matching(lowered, "[^a-zß-ÿœ'-]"),
            "no_vowel": ~matching(lowered, "[aeiouyà-ÿ]"),
            "acronym": matching(written, r"^\p{Lu}.{0,5}\p{Lu}s?$"),
            "camel_case": matching(written, r"^\p{Lu}\p{Lu}+\p{Ll}\p{Ll}|\p{Ll}\p{Lu}"),
        }
