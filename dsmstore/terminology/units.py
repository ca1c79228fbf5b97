"""Which phrases become words of a store: the field's terms, and the names and set phrases of any text."""

import numpy as np

from dsmstore.formats.arrays import Array
from dsmstore.terminology.features import Features
from dsmstore.terminology.words import Kind

LEAST_COUNT_OF_A_TERM, LEAST_COUNT_OF_A_SET_PHRASE = 2, 4
LEAST_SCORE = 0.3
LEAST_FREEDOM = 0.35  # on each side, the share of its uses in which the phrase does not go on
MOST_NESTED = 0.7  # the share of its uses that one longer phrase may take
LEAST_AS_NOUN = 0.2  # the share of its uses that follow a determiner or a preposition
MOST_AS_VERB = 0.2  # the share of its head's uses that look like a verb's
LEAST_PMI = 5.0  # bits, between its words
LEAST_SHARE = 0.04  # of the uses of its rarest word
# `American actor` is no set phrase: `actor` goes with many names, and `American` with many nouns.
MOST_PROPER_MODIFIERS, MOST_HEADS = 3, 60


def are_units(features: Features, scores: Array) -> Array:
    """Of each candidate. A general corpus has no field, so its phrases are judged by how they hold together."""
    use, counts, neighbours = features.use, features.counts, features.candidates.neighbours
    heads, modifiers = (features.place[features.forms[:, column]] for column in (features.head, features.modifier))

    def head(*names: str) -> Array:
        return np.asarray(np.sum([features.word[name] for name in names], axis=0)[heads])

    def modifier(*names: str) -> Array:
        return np.asarray(np.sum([features.word[name] for name in names], axis=0)[modifiers])

    def partners(column: int) -> Array:
        """In how many phrases of a name and a common noun each candidate's word has this place."""
        rows = features.rows[features.forms[:, column]]
        return np.bincount(rows, is_proper)[rows]

    is_proper = use["mixed_case"] > 0.5
    freedom = neighbours[:, :, : Kind.NAME].sum(axis=2).min(axis=1) / counts
    is_whole = (features.sizes > 1) & (np.maximum(use["left_nested"], use["right_nested"]) <= MOST_NESTED)
    is_whole &= ~features.are_initials()
    is_term = (scores >= LEAST_SCORE) & (counts >= LEAST_COUNT_OF_A_TERM) & (freedom > 0)

    of_words = np.where(features.is_content, counts[features.rows[features.forms]], np.nan)
    length = features.is_content.sum(axis=1)
    pmi = np.log2(counts / features.tokens) - np.nansum(np.log2(of_words / features.tokens), axis=1)
    holds = (pmi >= LEAST_PMI * (length - 1)) & (counts >= LEAST_SHARE * np.nanmin(of_words, axis=1))
    holds &= counts >= LEAST_COUNT_OF_A_SET_PHRASE

    in_names = neighbours[:, :, Kind.NAME].max(axis=1) / counts
    is_name = features.are_names() & (in_names < 1 - LEAST_FREEDOM)
    is_noun = use["left_determiner"] + use["left_preposition"] + use["left_of"] >= LEAST_AS_NOUN
    is_noun &= (head("left_pronoun", "right_determiner") < MOST_AS_VERB) & (head("verb", "adverb", "vague") == 0)
    is_noun &= (modifier("verb", "adverb", "modifier") == 0) & (modifier("right_determiner") < MOST_AS_VERB / 2)
    if features.head == -1:
        has_of = (features.words.kinds[features.forms] == Kind.OF).any(axis=1)
        is_noun &= (head("participle") == 0) & ~has_of & (use["plural_modifier"] < 0.9)
    is_plain = ~is_proper | (partners(features.head) <= MOST_PROPER_MODIFIERS) & (
        partners(features.modifier) <= MOST_HEADS
    )
    is_set_phrase = is_noun & is_plain & (freedom >= LEAST_FREEDOM)
    return np.asarray(is_whole & (is_term & is_plain | holds & (is_name | is_set_phrase)))
