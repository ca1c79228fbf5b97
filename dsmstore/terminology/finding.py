"""From a tokenised corpus to its terms, the phrases that become words, and their variants."""

from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from dsmstore.corpus.tokenised import Tokenised
from dsmstore.formats.arrays import Array
from dsmstore.reporting import task
from dsmstore.terminology.abbreviations import find_abbreviations
from dsmstore.terminology.candidates import Candidates, count_candidates
from dsmstore.terminology.examples import find_examples
from dsmstore.terminology.features import Features
from dsmstore.terminology.naming import distinct_spellings, lookup_variants, name_terms, pooled_variants
from dsmstore.terminology.network import Network, fitted_network
from dsmstore.terminology.pooling import pool_candidates, spelling_table
from dsmstore.terminology.units import are_units
from dsmstore.terminology.words import Words

MOST_TERMS = 20_000  # that are ranked and kept
LIKELY = 0.35  # above this probability, a term is ranked by its prominence too
NAME_WEIGHT = 0.5  # of a name's prominence
FRAGMENT_WEIGHT = 0.25  # the annotations mark many nested phrases, which a list for people is better without
LEAST_SCORE_TO_POOL = 0.15  # for a phrase that would be no word if it had one spelling
UNFINDABLE = 1.3  # a gold list is so much longer than the terms among the candidates: it has variants and long names


class Terminology(NamedTuple):
    terms: pl.DataFrame  # best first: term, score, count, documents, variants, sentence, word, is_name, is_chosen
    units: pl.Series  # phrases to treat as listed terms
    pooled: pl.DataFrame  # variant, word: the spellings of the text that count as another word
    variants: pl.DataFrame  # variant, word: all that find a word


def find_terms(text: Tokenised, listed: pa.Array, lower: bool = True, network: Network | None = None) -> Terminology:
    """A `listed` term keeps its spelling, and is never made a variant of another."""
    with task("Finding terms", None):
        words, given = Words(text), pl.Series(listed, dtype=pl.String)
        pa.default_memory_pool().release_unused()  # NumPy and polars, which work from here on, cannot reuse it
        candidates = count_candidates(text, words)
        abbreviations = find_abbreviations(text, words, candidates)
        term_of = pool_candidates(candidates, words, abbreviations)
        judged = _judged(Features(candidates, words), network or fitted_network(), term_of)
        distinct = distinct_spellings(spelling_table(candidates, words, abbreviations, term_of))
        named = name_terms(distinct, given, text.language, lower).join(judged, on="id")

        is_word = pl.col("is_unit") | (pl.col("tokens") == 1) | pl.col("word").is_in(given.implode())
        stored = named.filter(is_word | pl.col("is_varied") & (pl.col("probability") >= LEAST_SCORE_TO_POOL))
        pooled = pooled_variants(distinct, stored, given, lower)
        return Terminology(
            terms=_ranked(named, text, words, candidates, term_of),
            units=stored.filter(pl.col("tokens") > 1)["word"].sort(),
            pooled=pooled,
            variants=lookup_variants(pooled, distinct, stored, text.language),
        )


def _judged(features: Features, network: Network, term_of: Array) -> pl.DataFrame:
    """For each term's `id`: the `probability` of its likeliest candidate, `is_unit` and `is_name`."""
    probabilities = (
        network.scores(features) * ~features.are_initials() * np.where(features.are_fragments(), FRAGMENT_WEIGHT, 1)
    )
    is_pooled = term_of != np.arange(len(term_of))  # what has an abbreviation or a closed form is one word
    is_unit = are_units(features, probabilities) | is_pooled
    rows = pl.DataFrame(
        {"id": term_of, "probability": probabilities, "is_unit": is_unit, "is_name": features.are_names()}
    )
    return rows.group_by("id").agg(pl.col("probability", "is_unit").max(), pl.col("is_name").min())


def _ranked(named: pl.DataFrame, text: Tokenised, words: Words, candidates: Candidates, term_of: Array) -> pl.DataFrame:
    ranked = named.with_columns(score=_score()).sort("score", "count", "term", descending=[True, True, False])
    ranked, rank_of = ranked.head(MOST_TERMS), np.full(len(term_of), -1)
    rank_of[ranked["id"].to_numpy()] = np.arange(len(ranked))
    documents, sentences = find_examples(text, words, candidates.numbering, rank_of[term_of], len(ranked))
    is_chosen = np.arange(len(ranked)) < best_cutoff(ranked["probability"].to_numpy())
    ranked = ranked.with_columns(documents=documents, sentence=pl.Series(sentences), is_chosen=is_chosen)
    return ranked.select("term", "score", "count", "documents", "variants", "sentence", "word", "is_name", "is_chosen")


def _score() -> pl.Expr:
    """The probability, up to LIKELY. Of likely terms, the central ones come before rare ones and names."""
    probability, uses = pl.col("probability"), pl.col("count").log1p()
    is_likely, weight = probability > LIKELY, pl.when("is_name").then(NAME_WEIGHT).otherwise(1)
    prominence = weight * (uses / uses.filter(is_likely).max()).sqrt()
    return pl.when(is_likely).then(LIKELY + (probability - LIKELY) * prominence).otherwise(probability).round(4)


def best_cutoff(scores: Array) -> int:
    """How many of these ranked candidates' probabilities to take for the greatest expected F1."""
    if not len(scores):
        return 0
    found = np.cumsum(scores)
    return 1 + int(np.argmax(found / (np.arange(1, len(scores) + 1) + UNFINDABLE * found[-1])))
