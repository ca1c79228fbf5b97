"""What term finding knows of each written form, before it looks at how the form is used."""

from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.extraction.terms.keys import SHIFT, Numbering, hashed, span_keys
from dsmstore.extraction.tokenised import Tokenised
from dsmstore.extraction.word_forms import Lexicon
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_texts
from dsmstore.formats.documents.frequencies import zipf_frequencies
from dsmstore.language.definition import FUNCTION_WORDS, among, matching
from dsmstore.language.spellings import respelled
from dsmstore.language.tokens import are_capitalised
from dsmstore.models.lookup import places_in

LONGEST_WORD = 40  # letters. Beyond that it is an address or a line of data.
UNKNOWN_ZIPF = 0.8  # just below the rarest words of the reference
EVERYDAY_ZIPF = 3.5
RARE_ZIPF = 2.0  # a word below this is as likely a symbol or a slip as a word of the field
# By these a sentence is of the field, prose, a formula or a title.
TRAITS = ("keyness", "function", "symbol", "capital")


class Role(IntEnum):
    """Where a form may stand in a term."""

    OTHER = 0
    CONTENT = 1
    LINK = 2  # `of`, between content words
    LINKED_ARTICLE = 3  # `la`, after a link


class Kind(IntEnum):
    """What a form is, as the neighbour of a term. Those from NAME on could go on with the phrase."""

    STOP = 0  # punctuation, a conjunction, or the sentence's edge
    SYMBOL = 1
    DETERMINER = 2
    OF = 3
    PREPOSITION = 4
    PRONOUN = 5  # or an auxiliary: a verb comes after either
    ADVERB = 6
    VERB = 7
    NAME = 8
    WORD = 9


LISTS = {
    Kind.VERB: ("verbs", "hedges"),
    Kind.ADVERB: ("adverbs", "negations"),
    Kind.PRONOUN: ("auxiliaries", "modals", "pronouns", "subordinators", "conditions"),
    Kind.STOP: ("conjunctions", "alternatives"),
    Kind.PREPOSITION: ("prepositions",),
    Kind.OF: ("of",),
    Kind.DETERMINER: ("determiners", "articles"),
}
PUNCTUATION = ". , ; : ! ? … — – - • ( ) [ ] \" “ ” « » ‘ ’ '"


class Words:
    """Arrays with an entry for each form. Forms that differ in case, number or spelling alone have one key."""

    def __init__(self, text: Tokenised) -> None:
        language = self.language = text.language
        self.forms, self.counts = text.forms, text.counts
        lexicon = Lexicon(text.forms, text.counts, to_texts([]), language, True, True, text.capitals)
        self.lowered: pa.Array = lexicon.lowered
        self.singulars: pa.Array = pc.utf8_lower(lexicon.entries.take(to_arrow(lexicon.of_form)))
        self.is_plural = to_numpy(pc.not_equal(self.lowered, self.singulars))
        self.is_capitalised = are_capitalised(self.forms)
        self.is_function = language.listed(self.lowered, *FUNCTION_WORDS)
        self.roles = self._roles()
        self.kinds = self._kinds()
        self.form_keys = hashed(self.forms)

        texts, parts, starts = self._parts(pc.utf8_lower(lexicon.entries.take(to_arrow(lexicon.of_noun))))
        self.parts = np.diff(starts, append=len(parts))  # how many, between hyphens
        self.keys = span_keys(parts, starts, self.parts, hashed(respelled(texts, language)), np.full(len(texts), SHIFT))
        self.shifts = SHIFT ** self.parts.astype(np.uint64)
        general = np.maximum(zipf_frequencies(texts, language.tag), UNKNOWN_ZIPF)
        self.zipf = np.minimum.reduceat(general[parts], starts) - (self.parts > 1)  # a compound is rarer than its parts
        self.traits = self._traits()

    def _parts(self, nouns: pa.Array) -> tuple[pa.Array, Array, Array]:
        """The texts that lie between hyphens; the places there of all forms' parts; and where each form's begin."""
        pieces = pc.split_pattern(self.singulars, "-")
        offsets, parts = to_numpy(pieces.offsets), pieces.values.dictionary_encode()
        is_compound = np.repeat(np.diff(offsets) > 1, np.diff(offsets))
        # The parts of `wind-turbines` are folded as `nouns` are. A whole word already is, unless it is a name.
        inner = parts.take(to_arrow(np.flatnonzero(is_compound))).dictionary_decode()
        known = places_in(inner, self.lowered)
        folded = pc.if_else(to_arrow(known >= 0), nouns.take(to_arrow(np.maximum(known, 0))), inner)
        places = to_numpy(parts.indices).copy()
        places[is_compound] = len(parts.dictionary) + np.arange(len(folded))
        return pa.concat_arrays([parts.dictionary, folded]), places, offsets[:-1]

    def _roles(self) -> Array:
        language, lowered, lengths = self.language, self.lowered, to_numpy(pc.utf8_length(self.lowered))
        is_word = matching(lowered, r"^\d*-?\pL") & (lengths > 1) & (lengths <= LONGEST_WORD)
        is_word &= ~matching(lowered, r"_|^www\.|'$|^\d+(st|nd|rd|th|s|e|er|ème)$")
        is_word |= matching(self.forms, r"^\p{Lu}$")  # as in `T cell` and `vitamin D`
        roles = np.where(is_word & ~self.is_function, Role.CONTENT, Role.OTHER).astype(np.uint8)
        is_link = among(lowered, language.terms["links"]) | matching(lowered, "^[1-9]$")  # as in `type 2 diabetes`
        roles[is_link] = np.where(language.listed(lowered, "articles"), Role.LINKED_ARTICLE, Role.LINK)[is_link]
        return roles

    def _kinds(self) -> Array:
        language, lowered = self.language, self.lowered
        is_content = (self.roles == Role.CONTENT) & (to_numpy(pc.utf8_length(lowered)) > 1)
        kinds = np.where(is_content, Kind.WORD, Kind.SYMBOL).astype(np.uint8)
        kinds[is_content & (language.ends_as(lowered, "participle") | language.ends_as(lowered, "gerund"))] = Kind.VERB
        kinds[is_content & language.ends_as(lowered, "adverb")] = Kind.ADVERB
        kinds[is_content & self.is_capitalised] = Kind.WORD if language.capitalises_nouns else Kind.NAME
        for kind, lists in LISTS.items():
            kinds[language.listed(lowered, *lists)] = kind
        kinds[among(lowered, PUNCTUATION)] = Kind.STOP
        return kinds

    def _traits(self) -> Array:
        """Forms by TRAITS, in hundredths: whole numbers add up to the same in any order."""
        word = Numbering().add(self.keys)
        own_zipf = 9 + np.log10(np.bincount(word, self.counts)[word].clip(1) / self.counts.sum())
        is_content = self.roles == Role.CONTENT
        is_rare = is_content & (self.zipf < RARE_ZIPF)
        keyness = np.clip(own_zipf - self.zipf, 0, 3) * (is_content & ~is_rare)
        is_capitalised = self.is_capitalised & (not self.language.capitalises_nouns)
        traits = keyness, self.is_function, (self.kinds == Kind.SYMBOL) | is_rare, is_capitalised
        return (100 * np.column_stack(traits)).astype(np.int32)
