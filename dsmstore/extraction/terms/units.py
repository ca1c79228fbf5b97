"""Decide which phrases become words of a store: the field's terms, and the names and set phrases of any text."""

import polars as pl
from polars import col

from dsmstore.extraction.terms.words import EVERYDAY_ZIPF, Kind
from dsmstore.language.definition import Language

LEAST_COUNT_OF_A_TERM, LEAST_COUNT_OF_A_SET_PHRASE = 2, 4
LEAST_SCORE, SURE_SCORE = 0.3, 0.5  # a sure term is a word even if it is mostly inside a longer one
NAME_SHARE = 0.7  # a name has capitals in more than this share of its uses
LEAST_FREEDOM = 0.35  # on each side, the share of its uses that are not part of a longer phrase
MOST_NESTED = 0.7  # the share of its uses that one longer phrase may take
LEAST_AS_NOUN = 0.2  # the share of its uses that follow a determiner or a preposition
MOST_AS_VERB = 0.2  # the share of its head's uses that look like a verb's
LEAST_PMI = 5.0  # bits of pointwise mutual information, for each word after the first
LEAST_SHARE = 0.04  # of the uses of its rarest word
ENOUGH_USES = 25  # with this many uses, LEAST_SHARE is not needed: `hot dog` has two common words
# `American actor` is no set phrase, because `actor` goes with many names, and `American` with many nouns.
MOST_NAMES, MOST_NOUNS = 3, 60


def are_units(candidates: pl.DataFrame, words: pl.DataFrame, language: Language) -> pl.Series:
    """Say which candidate phrases become single words of the store: likely terms, names and set phrases."""
    edge_words = words["key", "lowered", "form", "kind", "zipf", "is_capitalised"]
    ends = (
        edge_words[candidates["forms"].arr.get(place)].select(pl.all().name.prefix(prefix))
        for place, prefix in ((0, "first_"), (-1, "last_"))
    )
    is_name = col("title_case") > NAME_SHARE
    is_sure = (col("score") >= SURE_SCORE) & ~is_name
    is_whole = is_sure | (col("nested") <= MOST_NESTED)
    ends_in_initial = (col("last_kind") == Kind.SYMBOL) & (col("right_stop") > NAME_SHARE)  # John F
    is_cut_name = is_name & (ends_in_initial | (pl.max_horizontal("left_name", "right_name") > 1 - LEAST_FREEDOM))
    is_whole &= (col("size") > 1) & ~is_cut_name & ~col("last_lowered").is_in(language.words["particles"].split())
    is_term = (col("score") >= LEAST_SCORE) & (col("count") >= LEAST_COUNT_OF_A_TERM) & (col("freedom") > 0)
    is_set_phrase = (is_name | _is_noun_phrase(language) & (col("freedom") >= LEAST_FREEDOM)) & _holds_together()
    is_unit = is_whole & ~_is_formula(is_sure) & (is_term | is_set_phrase)
    return pl.concat([candidates, *ends], how="horizontal").select(is_unit.fill_null(False)).to_series()


def _holds_together() -> pl.Expr:
    least = (LEAST_SHARE * col("least_count")).clip(LEAST_COUNT_OF_A_SET_PHRASE, ENOUGH_USES)
    return (col("pmi") >= LEAST_PMI * (col("words") - 1)) & (col("count") >= least)


def _is_noun_phrase(language: Language) -> pl.Expr:
    is_noun = (col("opens_phrase") >= LEAST_AS_NOUN) & (col("head_as_verb") < MOST_AS_VERB)
    is_noun &= col("modifier_right_determiner") < MOST_AS_VERB / 2
    is_noun &= ~col("most_is_verb") & ~col("modifier_is_general")
    if language.head == "last":
        is_noun &= ~col("head_is_participle") & ~col("has_of") & (col("opens_with_plural") < 0.9)
    return is_noun


def _is_formula(is_sure: pl.Expr) -> pl.Expr:
    """Find a name with a common noun that is a free combination and no term: `American actor`, `river Seine`."""
    is_mixed = (col("mixed_case") > 0.5) & (col("first_kind") != Kind.SYMBOL) & (col("last_kind") != Kind.SYMBOL)
    opens_with_name = col("first_is_capitalised")
    name = pl.when(opens_with_name).then("first_key").otherwise("last_key")
    noun = pl.when(opens_with_name).then("last_key").otherwise("first_key")
    is_open = (is_mixed.sum().over(noun) > MOST_NAMES) | (is_mixed.sum().over(name) > MOST_NOUNS)
    # But `Savonius rotor` and `CO2 emission` are terms of a field.
    is_technical = (col("first_zipf") < EVERYDAY_ZIPF) | (col("first_form") == col("first_form").str.to_uppercase())
    return is_mixed & is_open & ~(is_sure & is_technical & opens_with_name)
