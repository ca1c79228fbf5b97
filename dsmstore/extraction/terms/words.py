"""A table of the distinct tokens of a text, with what their spelling says about them.

Each word has a 64-bit `key`. Forms that differ only in case, number, hyphens or regional spelling have the same key.
A phrase's key is a polynomial of its words' keys: key("a b") = key("a") * SHIFT + key("b"). A hyphenated form shifts
the key once for each of its parts, so `tip-speed ratio` and `tip speed ratio` have the same key.
"""

from enum import IntEnum

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.extraction.tokenised import Tokenised
from dsmstore.extraction.word_forms import WordForms
from dsmstore.formats.arrays import Array, to_arrow, to_texts
from dsmstore.formats.documents.frequencies import zipf_frequencies
from dsmstore.formats.hashing import hashes_of
from dsmstore.language.definition import FUNCTION_WORDS, Language, among, matching
from dsmstore.language.spellings import MEANINGFUL_HYPHEN, respelled
from dsmstore.language.tokens import are_capitalised

SHIFT = np.uint64(0xD6E8FEB86659FD93)
LONGEST_WORD = 40  # letters. Anything longer is an address or a line of data
# Zipf frequencies (log10 of the uses in a billion words of general text): of an unlisted, a rare and an everyday word.
UNKNOWN_ZIPF, RARE_ZIPF, EVERYDAY_ZIPF = 0.8, 2.0, 3.5
LEAST_HYPHENATED = 0.02  # `gearbox` is `gear box` if the text has `gear-box` at least this often for each `gearbox`


class Role(IntEnum):
    """Where a token may stand in a term."""

    NOWHERE = 0
    CONTENT = 1  # it may stand anywhere in a term
    LINK = 2  # between two content words, as `of` does
    LINKED_ARTICLE = 3  # after a link, as `la` does in `vitesse de la pale`


class Kind(IntEnum):
    """The class of a token that stands next to a phrase. A NAME or a WORD there may mean that the phrase goes on."""

    STOP = 0  # punctuation, a conjunction, or the edge of the sentence
    SYMBOL = 1
    DETERMINER = 2
    OF = 3
    PREPOSITION = 4
    PRONOUN = 5  # or an auxiliary: a verb follows either
    ADVERB = 6
    VERB = 7
    NAME = 8
    WORD = 9


WORD_LISTS = {
    Kind.VERB: ("verbs", "hedges"),
    Kind.ADVERB: ("adverbs", "negations"),
    Kind.PRONOUN: ("auxiliaries", "modals", "pronouns", "subordinators", "conditions"),
    Kind.STOP: ("conjunctions", "alternatives"),
    Kind.PREPOSITION: ("prepositions",),
    Kind.OF: ("of",),
    Kind.DETERMINER: ("determiners", "articles"),
}
PUNCTUATION = ". , ; : ! ? … — – - • ( ) [ ] \" “ ” « » ‘ ’ '"


def describe_words(text: Tokenised, least_count: int) -> pl.DataFrame:
    """Return a row for each of `text.forms`, in order. A word that is rarer than `least_count` counts as unknown."""
    language = text.language
    word_forms = WordForms(text.forms, text.counts, to_texts([]), language, True, True, text.capitals)
    lowered = word_forms.lowered
    singulars, nouns = (
        pc.utf8_lower(word_forms.entries.take(to_arrow(ids))) for ids in (word_forms.of_form, word_forms.of_noun)
    )
    roles = _roles(text.forms, lowered, language)
    words = pl.DataFrame(
        {
            "form": text.forms,
            "lowered": lowered,
            "singular": singulars,
            "count": text.counts,
            "form_key": hashed(text.forms),
            "role": roles,
            "kind": _kinds(text.forms, lowered, roles, language),
            "is_function": language.listed(lowered, *FUNCTION_WORDS),
            "is_capitalised": are_capitalised(text.forms),
        }
    )
    words = words.hstack(_keys(words, pl.Series(nouns), language, least_count))
    words = _join_closed_compounds(words, language)
    return words.with_columns(
        word_count=pl.col("count").sum().over("key"),
        is_plural=pl.col("lowered") != pl.col("singular"),
        is_symbol=(pl.col("kind") == Kind.SYMBOL) | (pl.col("role") == Role.CONTENT) & (pl.col("zipf") < RARE_ZIPF),
        is_abbreviation=False,
    )


def phrase_keys(words: pl.DataFrame, forms: Array, is_included: Array) -> Array:
    """Return the key of each row of `forms`, a matrix of rows of `words`, from the cells that are included."""
    keys, shifts, result = words["key"].to_numpy(), words["shift"].to_numpy(), np.zeros(len(forms), np.uint64)
    for column, included in zip(forms.T, is_included.T, strict=True):
        result = np.where(included, result * shifts[column] + keys[column], result)
    return result


def texts_of(column: pl.Series) -> pa.Array:
    return column.rechunk().to_arrow().cast(pa.large_string())


def hashed(texts: pa.Array) -> Array:
    return mixed(hashes_of(texts))


def mixed(keys: Array) -> Array:
    """Return keys in which every bit depends on all the bits of the given key."""
    keys = (keys ^ keys >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray(keys ^ keys >> np.uint64(29))


def _keys(words: pl.DataFrame, nouns: pl.Series, language: Language, least_count: int) -> pl.DataFrame:
    """Return each form's `key`, `shift`, number of `parts` between hyphens, and `zipf` frequency in general text."""
    parts = words.select("count", part=pl.col("singular").str.split("-"), row=pl.row_index())
    parts = parts.with_columns(parts=pl.col("part").list.len()).explode("part")
    # The parts of `wind-turbines` become singular too, even where the text also has `Turbines` as a name.
    singulars = pl.DataFrame({"part": words["lowered"], "noun": nouns}).filter(pl.col("part") != pl.col("noun"))
    parts = parts.join(singulars.group_by("part").min(), "part", "left", maintain_order="left")
    texts = texts_of(parts.select(pl.when(pl.col("parts") > 1).then("noun").fill_null(pl.col("part"))).to_series())
    starts = np.flatnonzero(parts["row"].is_first_distinct())
    sizes = np.diff(starts, append=len(parts))
    later_parts = (np.repeat(starts + sizes, sizes) - 1 - np.arange(len(parts))).astype(np.uint64)
    uses = parts.with_columns(text=pl.Series(texts)).select(
        "text", is_needed=pl.col("count").sum().over("text") >= least_count
    )
    needed = uses.filter("is_needed")["text"].unique()  # looking a word up is slow, and most words are rare
    general = uses["text"].replace_strict(
        needed, zipf_frequencies(texts_of(needed), language.tag), default=0, return_dtype=pl.Float32
    )
    zipf = np.minimum.reduceat(np.maximum(general.to_numpy(), UNKNOWN_ZIPF), starts)
    return pl.DataFrame(
        {
            "key": np.add.reduceat(hashed(respelled(texts, language)) * SHIFT**later_parts, starts),
            "shift": SHIFT ** sizes.astype(np.uint64),
            "parts": sizes.astype(np.int32),
            "zipf": (zipf - (sizes > 1)).astype(np.float32),  # a compound is rarer than its rarest part
        }
    )


def _join_closed_compounds(words: pl.DataFrame, language: Language) -> pl.DataFrame:
    """Give `gearbox` the key of `gear-box`, which is also the key of `gear box`."""
    hyphenated = words.filter(pl.col("parts") > 1, ~pl.col("lowered").str.contains(MEANINGFUL_HYPHEN + r"|\d-|-\d"))
    closed = hashed(respelled(texts_of(hyphenated["singular"].str.replace_all("-", "")), language))
    joined = (
        hyphenated.with_columns(closed=closed)
        .group_by("closed", "key", "shift")
        .agg(pl.col("count").sum())
        .join(words.group_by(closed="key").agg(pl.col("count").sum()), "closed", suffix="_closed")
        .filter(pl.col("count") >= LEAST_HYPHENATED * pl.col("count_closed"))
        .sort("count", "key")
        .unique("closed", keep="last")
    )
    return words.with_columns(closed="key").update(joined["closed", "key", "shift"], "closed").drop("closed")


def _roles(forms: pa.Array, lowered: pa.Array, language: Language) -> Array:
    is_word = matching(lowered, rf"^\d*-?\pL.{{0,{LONGEST_WORD - 1}}}$") & matching(lowered, "..")
    is_word &= ~matching(lowered, r"^www\.|['_]$|^\d+(st|nd|rd|th|s|e|er|ème)$")
    is_word |= matching(forms, r"^\p{Lu}$")  # as in `T cell` and `vitamin D`
    roles = np.where(is_word & ~language.listed(lowered, *FUNCTION_WORDS), Role.CONTENT, Role.NOWHERE).astype(np.uint8)
    is_link = among(lowered, language.terms["links"]) | matching(lowered, "^[1-9]$")  # as in `type 2 diabetes`
    roles[is_link] = np.where(language.listed(lowered, "articles"), Role.LINKED_ARTICLE, Role.LINK)[is_link]
    return roles


def _kinds(forms: pa.Array, lowered: pa.Array, roles: Array, language: Language) -> Array:
    is_word = (roles == Role.CONTENT) & matching(lowered, "..")
    kinds = np.where(is_word, Kind.WORD, Kind.SYMBOL).astype(np.uint8)
    kinds[is_word & (language.ends_as(lowered, "participle") | language.ends_as(lowered, "gerund"))] = Kind.VERB
    kinds[is_word & language.ends_as(lowered, "adverb")] = Kind.ADVERB
    kinds[is_word & are_capitalised(forms)] = Kind.WORD if language.capitalises_nouns else Kind.NAME
    for kind, lists in WORD_LISTS.items():
        kinds[language.listed(lowered, *lists)] = kind
    kinds[among(lowered, PUNCTUATION)] = Kind.STOP
    return kinds
