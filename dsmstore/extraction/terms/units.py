"""Which phrases become words of a store: the field's terms, and the names and set phrases of any text."""

import numpy as np
import pyarrow.compute as pc

from dsmstore.extraction.terms.features import Features
from dsmstore.extraction.terms.words import EVERYDAY_ZIPF, Kind
from dsmstore.formats.arrays import Array, to_numpy

LEAST_COUNT_OF_A_TERM, LEAST_COUNT_OF_A_SET_PHRASE = 2, 4
LEAST_SCORE, SURE_SCORE = 0.3, 0.5  # a sure term is a word even if it is mostly inside a longer one
LEAST_FREEDOM = 0.35  # on each side, the share of its uses in which the phrase does not go on
MOST_NESTED = 0.7  # the share of its uses that one longer phrase may take
LEAST_AS_NOUN = 0.2  # the share of its uses that follow a determiner or a preposition
MOST_AS_VERB = 0.2  # the share of its head's uses that look like a verb's
LEAST_PMI = 5.0  # bits, between its words
LEAST_SHARE = 0.04  # of the uses of its rarest word
ENOUGH_USES = 25  # whatever share that is: `hot dog` needs contexts of its own, though both its words are common
# `American actor` is no set phrase: `actor` goes with many names, and `American` with many nouns.
MOST_NAMES, MOST_NOUNS = 3, 60


def are_units(features: Features, scores: Array) -> Array:
    """Of each candidate. A general corpus has no field, so its phrases are judged by how they hold together."""
    use, counts, neighbours = features.use, features.counts, features.candidates.neighbours
    freedom = features.freedom()
    in_longer_names = neighbours[:, :, Kind.NAME].max(axis=1) / counts > 1 - LEAST_FREEDOM
    ends_in_particle = features.words.language.listed(features.words.lowered, "particles")[features.forms[:, -1]]
    is_sure = (scores >= SURE_SCORE) & ~features.are_names()
    is_whole = (features.sizes > 1) & (is_sure | (np.maximum(use["left_nested"], use["right_nested"]) <= MOST_NESTED))
    is_whole &= ~(features.are_initials() | ends_in_particle | features.are_names() & in_longer_names)
    is_term = (scores >= LEAST_SCORE) & (counts >= LEAST_COUNT_OF_A_TERM) & (freedom > 0)
    is_set_phrase = features.are_names() | _are_noun_phrases(features) & (freedom >= LEAST_FREEDOM)
    return np.asarray(
        is_whole & ~_are_formulas(features, is_sure) & (is_term | is_set_phrase & _hold_together(features))
    )


def _hold_together(features: Features) -> Array:
    counts, tokens = features.counts, features.tokens
    of_words = np.where(features.is_content, counts[features.rows[features.forms]], np.nan)
    pmi = np.log2(counts / tokens) - np.nansum(np.log2(of_words / tokens), axis=1)
    is_bound = pmi >= LEAST_PMI * (features.is_content.sum(axis=1) - 1)
    least = np.clip(LEAST_SHARE * np.nanmin(of_words, axis=1), LEAST_COUNT_OF_A_SET_PHRASE, ENOUGH_USES)
    return np.asarray(is_bound & (counts >= least))


def _are_noun_phrases(features: Features) -> Array:
    def of_word(column: int, *names: str) -> Array:
        sums = np.sum([features.word[name] for name in names], axis=0)
        return np.asarray(sums[features.place[features.forms[:, column]]])

    use, head, modifier = features.use, features.head, features.modifier
    is_noun = use["left_determiner"] + use["left_preposition"] + use["left_of"] >= LEAST_AS_NOUN
    is_noun &= of_word(head, "left_pronoun", "right_determiner") < MOST_AS_VERB
    is_noun &= of_word(modifier, "right_determiner") < MOST_AS_VERB / 2
    is_noun &= of_word(head, "verb", "adverb", "vague") + of_word(modifier, "verb", "adverb", "modifier") == 0
    if features.words.language.head == "last":
        has_of = (features.words.kinds[features.forms] == Kind.OF).any(axis=1)
        is_noun &= (of_word(head, "participle") == 0) & ~has_of & (use["plural_modifier"] < 0.9)
    return np.asarray(is_noun)


def _are_formulas(features: Features, is_sure: Array) -> Array:
    """Phrases of a name and a common noun in which others could stand for either: `American actor`, `river Seine`."""
    words, first, last = features.words, features.forms[:, 0], features.forms[:, -1]
    is_mixed = (
        (features.use["mixed_case"] > 0.5) & (words.kinds[first] != Kind.SYMBOL) & (words.kinds[last] != Kind.SYMBOL)
    )
    names, nouns = np.where(words.is_capitalised[first], (first, last), (last, first))
    of_name, of_noun = (np.bincount(rows, is_mixed)[rows] for rows in (features.rows[names], features.rows[nouns]))
    # But `Savonius rotor` and `CO2 emission` are terms of a field.
    is_technical = (words.zipf[names] < EVERYDAY_ZIPF) | to_numpy(pc.utf8_is_upper(words.forms))[names]
    is_kind = is_sure & is_technical & words.is_capitalised[first]
    return np.asarray(is_mixed & ~is_kind & ((of_noun > MOST_NAMES) | (of_name > MOST_NOUNS)))
