"""From a tokenised text to its ranked terms, the phrases that become words of the store, and their variants."""

from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
from polars import col

from dsmstore.extraction.terms.abbreviations import resolve_abbreviations
from dsmstore.extraction.terms.candidates import count_spellings, expected_bytes, least_count
from dsmstore.extraction.terms.examples import read_examples
from dsmstore.extraction.terms.features import FIELD, TEXT
from dsmstore.extraction.terms.field import measure_field
from dsmstore.extraction.terms.measures import measure_candidates
from dsmstore.extraction.terms.naming import list_variants, name_terms, with_other_spellings, written_spellings
from dsmstore.extraction.terms.ranking import MOST_TERMS, likeliest_first, rank_terms, shipped_rankers, shortlist_size
from dsmstore.extraction.terms.units import are_units
from dsmstore.extraction.terms.usage import count_usage
from dsmstore.extraction.terms.words import describe_words, texts_of
from dsmstore.extraction.tokenised import Tokenised
from dsmstore.extraction.word_forms import Variants
from dsmstore.formats.frames import refuse_if_forked
from dsmstore.models.prior.encoder import encode
from dsmstore.reporting import task
from dsmstore.resources import one_blas_thread

LEAST_SCORE_TO_POOL = 0.15  # a phrase with several spellings becomes a word at this score, so that they count together
LIKELY_CONCEPT = 0.5  # a phrase that occurs twice becomes a word at this probability of being a concept


class Terminology(NamedTuple):
    # Best first: term, score, count, documents, variants, sentence, word, language, concept, is_chosen, features.
    terms: pl.DataFrame
    units: pa.Array  # the phrases to treat as one word each
    pooled: Variants  # the spellings in the text that count as another word
    variants: pl.DataFrame  # each `variant` that finds a `word`


class Analysis(NamedTuple):
    words: pl.DataFrame  # a row for each form of the text
    spellings: pl.DataFrame  # a row for each lower-case spelling of each candidate
    candidates: pl.DataFrame  # a row for each candidate, with its measures, its label and its word


def analyse(text: Tokenised, listed: pl.Series, lower: bool = True) -> Analysis:
    """Find, measure and name the candidates. This gives each meaning of an abbreviation its own form in `text`."""
    tokens, language = int(text.counts.sum()), text.language
    text.require_memory(expected_bytes(tokens))
    least = least_count(tokens)
    words, long_forms = resolve_abbreviations(text, describe_words(text, least), least)
    counted = count_spellings(text, words)
    usage = count_usage(text, words, counted["key"].unique().sort().to_numpy())
    spellings = written_spellings(counted, long_forms, words, language)
    candidates = measure_candidates(usage, counted, words, language)
    names = name_terms(spellings, listed, language, lower)
    return Analysis(words, spellings, candidates.join(names, "key", maintain_order="left"))


def find_terms(text: Tokenised, listed_terms: pa.Array, lower: bool = True) -> Terminology:
    """A listed term keeps its spelling, and is never made a variant of another."""
    refuse_if_forked()
    listed, language, rankers = pl.Series(listed_terms), text.language, shipped_rankers()
    with task("Finding terms", None):
        words, spellings, candidates = analyse(text, listed, lower)
        candidates = likeliest_first(candidates, rankers.first)
        size = shortlist_size(int(text.counts.sum()))
        labels = candidates["word"][:size].to_list()
        vectors = encode(labels, text.resources) if labels and language.tag.partition("-")[0] == "en" else None
        with one_blas_thread():  # with more threads, the last digits would vary
            shortlist = measure_field(candidates[:size], words, language, vectors)
        ranked = rank_terms(shortlist, candidates[size:MOST_TERMS], rankers)

        concepts = ranked.filter(col("concept") >= LIKELY_CONCEPT, col("count") > 1)["key"]
        is_pooled = (col("fewest_tokens") == 1) | col("is_varied") & (col("score") >= LEAST_SCORE_TO_POOL)
        is_wanted = col("key").is_in(concepts.implode()) | col("word").is_in(listed.implode())
        stored = candidates.filter(is_pooled | is_wanted | are_units(candidates, words, language))
        variants = list_variants(spellings, stored, listed, lower)
        return Terminology(
            terms=_table(ranked, text),
            units=texts_of(stored.filter(col("tokens") > 1)["word"].unique().sort()),
            pooled=_pooled(variants, words, stored, listed),
            variants=with_other_spellings(variants, stored["word"], language),
        )


def _table(ranked: pl.DataFrame, text: Tokenised) -> pl.DataFrame:
    return ranked.select(
        *("term", "score", "count", "documents", "variants"),
        sentence=pl.Series(read_examples(text, ranked["example"].to_numpy())),
        word="word",
        language=pl.lit(text.language.tag),
        concept="concept",
        is_chosen="is_chosen",
        # Kept so that the ranker can learn from the terms that a user drops.
        features=pl.struct(col(name for name, _, _ in TEXT + FIELD).cast(pl.Float32)),
    )


def _pooled(variants: pl.DataFrame, words: pl.DataFrame, stored: pl.DataFrame, listed: pl.Series) -> Variants:
    is_unlisted = ~col("singular").is_in(listed.str.to_lowercase().implode())
    abbreviations = words.with_row_index().filter("is_abbreviation", is_unlisted).join(stored["key", "word"], "key")
    pooled = variants.filter("is_pooled")
    forms = abbreviations["index"].to_numpy().astype(np.int64)
    return Variants(texts_of(pooled["variant"]), texts_of(pooled["word"]), forms, texts_of(abbreviations["word"]))
