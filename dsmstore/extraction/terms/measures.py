"""Compute the features of each candidate term. None depends on a particular word, so they suit any field."""

import numpy as np
import polars as pl
from polars import col

from dsmstore.extraction.terms.candidates import LONGEST, least_count
from dsmstore.extraction.terms.usage import SIDES
from dsmstore.extraction.terms.words import Kind, Role, phrase_keys, texts_of
from dsmstore.formats.arrays import Array
from dsmstore.language.definition import Language
from dsmstore.language.lemmas import are_known

STEM_LETTERS, SHORT_TEXT = 5, 20_000
# The measures of use that are also taken of the words inside a phrase.
OF_ITS_WORDS = ("title_case", "right_stop", "right_word", "as_verb")


def measure_candidates(
    usage: pl.DataFrame, spellings: pl.DataFrame, words: pl.DataFrame, language: Language
) -> pl.DataFrame:
    """Add to the table `usage` each candidate's commonest `forms`, its text features, and the columns for units.py."""
    tokens = int(words["count"].sum())
    spellings = _describe_spellings(spellings, words, language)
    usual = spellings.sort("key", "is_abbreviated", -col("uses"), "tie").unique("key", keep="first")
    described = usual["key", "forms", "size", "has_of"].join(_shares_of_spellings(spellings), "key")
    candidates = usage.join(described, "key", maintain_order="left")
    free = pl.min_horizontal(col("count") - col(f"{side}_name") - col(f"{side}_word") for side in SIDES)
    candidates = candidates.with_columns(
        (col(f"{side}_{kind.name.lower()}" for side in SIDES for kind in Kind) / col("count")).cast(pl.Float32),
        frequency=col("count") / least_count(tokens),
        text_size=min(tokens, SHORT_TEXT),
        burstiness=col("count") / col("sections"),
        freedom=free / col("count"),
        free_uses=free / least_count(tokens),
        nested=_nested_shares(candidates, words),
        right_repeats=(col("count").clip(0, 64) + 1) / (col("right_variety") + 1),
    ).with_columns(
        opens_phrase=pl.sum_horizontal("left_determiner", "left_of", "left_preposition"),
        closes_phrase=pl.sum_horizontal("right_stop", "right_pronoun", "right_of", "right_preposition"),
        as_verb=col("left_pronoun") + col("right_determiner"),
    )
    return candidates.join(_measure_words(candidates, words, language), "key", maintain_order="left").with_columns(
        pmi=(col("count") / tokens).log(2) - col("log_expected"),
        share_of_rarest=col("count") / col("least_count"),
        share_of_commonest=col("count") / col("most_count"),
        links=col("size") - col("words"),
    )


def content_words(candidates: pl.DataFrame, words: pl.DataFrame, language: Language) -> pl.DataFrame:
    """Return a row for each content word of each candidate, with the head first: `key`, `form` and `word_key`."""
    rows, columns = np.nonzero(_are_content(candidates, words))
    rows, columns = (rows, columns) if language.head == "first" else (rows[::-1], columns[::-1])
    forms = candidates["forms"].to_numpy()[rows, columns]
    return pl.DataFrame({"key": candidates["key"].gather(rows), "form": forms, "word_key": words["key"].gather(forms)})


def _are_content(candidates: pl.DataFrame, words: pl.DataFrame) -> Array:
    is_inside = np.arange(LONGEST) < candidates["size"].to_numpy()[:, None]
    return np.asarray(is_inside & (words["role"].to_numpy()[candidates["forms"].to_numpy()] == Role.CONTENT))


def _describe_spellings(spellings: pl.DataFrame, words: pl.DataFrame, language: Language) -> pl.DataFrame:
    forms, is_phrase = spellings["forms"].to_numpy(), spellings["size"].to_numpy() > 1

    def of_forms(column: str) -> Array:
        return np.asarray(words[column].to_numpy()[forms])

    capitals = of_forms("is_capitalised")
    if language.capitalises_nouns:  # only a capital on the word before the noun can mark a name
        capitals &= capitals[:, :1] & is_phrase[:, None]
    return spellings.with_columns(
        tie=of_forms("form_key").sum(axis=1),
        is_abbreviated=np.asarray(of_forms("is_abbreviation").any(axis=1)),
        is_title=(capitals | (of_forms("role") != Role.CONTENT)).all(axis=1),
        opens_with_capital=capitals[:, 0],
        has_later_capital=capitals[:, 1:].any(axis=1) & is_phrase,
        opens_with_plural=of_forms("is_plural")[:, 0],
        has_of=(of_forms("kind") == Kind.OF).any(axis=1),
    )


def _shares_of_spellings(spellings: pl.DataFrame) -> pl.DataFrame:
    """Return the shares of each candidate's uses that are capitalised, abbreviated or start with a plural."""
    uses, inside = col("uses"), col("uses") - col("openings")
    informative = pl.when(col("size") > 1).then(uses).otherwise(inside)  # a sentence's first word is always capital
    mixed = ~col("is_title") * pl.when("has_later_capital").then(uses).otherwise(col("opens_with_capital") * inside)
    titles = (col("is_title") * informative).sum() + (col("is_title") * uses).sum() / uses.sum() / 5
    spellings = spellings.with_columns(abbreviated=((col("is_abbreviated") * uses).sum() / uses.sum()).over("key"))
    spelled_out = spellings.filter(~col("is_abbreviated") | col("is_abbreviated").all().over("key"))
    return spelled_out.group_by("key").agg(
        col("abbreviated").first(),
        title_case=titles / (informative.sum() + 0.5),
        mixed_case=mixed.sum() / uses.sum(),
        opens_with_plural=(col("opens_with_plural") * uses).sum() / uses.sum(),
    )


def _nested_shares(candidates: pl.DataFrame, words: pl.DataFrame) -> pl.Series:
    """Return the share of each candidate's uses that lie inside its commonest one-word extension."""
    is_content, place = _are_content(candidates, words), np.arange(LONGEST)
    last = candidates["size"].to_numpy()[:, None].astype(int) - 1
    second = np.where(is_content & (place > 0), place, LONGEST).min(axis=1, keepdims=True)
    last_but_one = np.where(is_content & (place < last), place, -1).max(axis=1, keepdims=True)
    shortened = pl.concat(
        candidates.select(key=phrase_keys(words, candidates["forms"].to_numpy(), is_kept), longer="count")
        for is_kept in ((place >= second) & (place <= last), place <= last_but_one)
    )
    counts = candidates["key", "count"].join(shortened.group_by("key").max(), "key", "left", maintain_order="left")
    return (counts["longer"].fill_null(1) - 1) / counts["count"]


def _measure_words(candidates: pl.DataFrame, words: pl.DataFrame, language: Language) -> pl.DataFrame:
    """Measures of each candidate's head, of its outermost modifier, and the least or most over all its words."""
    inside, tokens = content_words(candidates, words, language), int(words["count"].sum())
    used = words[(forms := inside["form"].unique().sort())]
    lowered, singulars = texts_of(used["lowered"]), texts_of(used["singular"])
    expected, stem = tokens * 10 ** (col("zipf").cast(pl.Float64) - 9), col("singular").str.head(STEM_LETTERS)
    expected_of_stem = (expected * col("count") / col("word_count")).fill_nan(0).sum().over(stem)
    described = used.select(
        "zipf",
        word_key="key",
        form=forms,
        count="word_count",
        keyness=col("word_count") / expected,
        stem_keyness=(col("count").sum().over(stem) / (expected_of_stem + least_count(tokens))).round(3),
        in_dictionary=are_known(lowered, language)
        | are_known(texts_of(used["form"]), language) & language.capitalises_nouns,
        letters=col("lowered").str.count_matches("[a-zß-ÿœ]"),
        is_identifier=col("lowered").str.contains("[_/]"),
        is_participle=language.ends_as(lowered, "participle"),
        is_general=language.listed(singulars, "modifiers"),
        is_verb=language.listed(singulars, "verbs", "hedges") | language.ends_as(lowered, "adverb"),
    ).join(candidates.select(*OF_ITS_WORDS, "right_determiner", word_key="key"), "word_key", "left")
    measured = (
        inside.drop("word_key")
        .join(described, "form", maintain_order="left")
        .group_by("key")
        .agg(
            col(*OF_ITS_WORDS, "zipf", "is_identifier", "in_dictionary", "is_participle").first().name.prefix("head_"),
            col("right_word", "right_determiner", "is_general", "is_participle").last().name.prefix("modifier_"),
            col("zipf", "keyness", "count", "letters", "in_dictionary").min().name.prefix("least_"),
            col("stem_keyness", "as_verb", "is_verb", "count").max().name.prefix("most_"),
            words=pl.len(),
            log_expected=(col("count") / tokens).log(2).sum(),
        )
    )
    return measured.with_columns(pl.when(col("words") > 1).then(col("^modifier_.*$")))
