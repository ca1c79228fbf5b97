"""Choosing the sense of a word that a corpus means.

A sense is likely if it is common, if it is near the subject of the corpus's best terms, and if it is near the words
that the corpus uses beside it. Each synset has a topic vector, made from its definition, so this works in every
language that has labels.
"""

import numpy as np
import polars as pl

from dsmstore.formats.arrays import Array

# A sense's fit is its mean cosine with the field's nearest terms: this share of them, and at least this many.
# With fewer, a side topic decides: a chapter on noise would make `pitch` a sound, in a corpus on turbines.
NEAREST_SHARE, LEAST_NEAREST = 0.15, 12
NEAREST_CONTEXTS = 15  # its context fit is the same with this many of the words that its term is used beside
FIT_WEIGHT, CONTEXT_WEIGHT = 20.0, 30.0  # a fit that is 0.1 higher makes a sense seven times as likely
# A vague definition is near every word, so this share of a sense's usual cosine, its hubness, is taken off its fit.
HUBNESS_SHARE = 0.6
FREQUENCY_POWER = 0.7  # below 1, since a field uses rare senses more often than everyday text does
BLOCK_SENSES = 1 << 11


class Field:
    """What a corpus is about: a topic vector for each of its best terms that the lexicon has.

    `matches`, here and below, has a row for each sense of each of some terms: term, key, synset, weight and hubness.
    """

    def __init__(self, matches: pl.DataFrame, topics: Array) -> None:
        matches = matches.filter(pl.col("term") == pl.col("term").min().over("key"))
        self._topics, self._keys = topics, matches["key"].unique(maintain_order=True)
        # A first round by frequency alone shows the subject. The second chooses the senses that suit it.
        self._vectors = self._term_vectors(matches)
        self._vectors = self._term_vectors(matches.with_columns(fit=self._fit(matches)))

    def with_fit(self, matches: pl.DataFrame, contexts: pl.DataFrame, context_matches: pl.DataFrame) -> pl.DataFrame:
        """Add `fit` and `context_fit`. `contexts` has term and word, and `context_matches` the senses of each word."""
        words = context_matches.select(word="term", word_key="key").unique(maintain_order=True).with_row_index("row")
        vectors = self._term_vectors(context_matches)
        senses = matches.with_row_index("sense")
        pairs = senses.join(contexts.join(words, on="word"), on="term").filter(pl.col("key") != pl.col("word_key"))
        cosines = np.zeros(len(pairs))
        for start in range(0, len(pairs), BLOCK_SENSES):
            block = pairs[start : start + BLOCK_SENSES]
            sides = self._unit_rows(block["synset"]), vectors[block["row"].to_numpy()]
            cosines[start : start + len(block)] = np.einsum("ij,ij->i", *sides)
        nearest = pl.col("cosine").top_k(NEAREST_CONTEXTS).sort().sum() / NEAREST_CONTEXTS
        fits = pairs.with_columns(cosine=cosines - HUBNESS_SHARE * pairs["hubness"].to_numpy())
        fits = fits.group_by("sense").agg(context_fit=nearest)
        senses = senses.with_columns(fit=self._fit(matches)).join(fits, on="sense", how="left", maintain_order="left")
        return senses.with_columns(pl.col("context_fit").fill_null(0))

    def _fit(self, matches: pl.DataFrame) -> Array:
        """Return how near each sense is to the topics of the field's terms, apart from the sense's own term."""
        rows = range(len(self._keys))
        own = matches["key"].replace_strict(self._keys, rows, default=-1, return_dtype=pl.Int64).to_numpy()
        fits, nearest = np.zeros(len(matches)), max(LEAST_NEAREST, round(NEAREST_SHARE * len(rows)))
        for start in range(0, len(matches), BLOCK_SENSES):
            block = slice(start, start + BLOCK_SENSES)
            cosines = self._unit_rows(matches["synset"][block]) @ self._vectors.T
            cosines[own[block, None] == np.array(rows)] = 0
            fits[block] = np.sort(cosines, axis=1)[:, -nearest:].sum(axis=1) / nearest
        return np.asarray(fits - HUBNESS_SHARE * matches["hubness"].to_numpy())

    def _term_vectors(self, matches: pl.DataFrame) -> Array:
        """For each term, the mean of its senses' vectors. It is short, and so counts less, if the sense is unclear."""
        senses = sense_probabilities(matches)
        weighted = self._unit_rows(senses["synset"]) * senses["probability"].to_numpy()[:, None]
        return np.add.reduceat(weighted, senses["term"].is_first_distinct().arg_true().to_numpy().astype(int))

    def _unit_rows(self, synsets: pl.Series) -> Array:
        rows = self._topics[synsets.to_numpy()].astype(np.float64)
        unit: Array = rows / np.linalg.norm(rows, axis=1, keepdims=True)
        return unit


def sense_probabilities(matches: pl.DataFrame) -> pl.DataFrame:
    """Return the probability of each sense of each term, in the columns term, synset, probability and fit.

    `fit` is how near the sense's definition is to the store's subject.
    """
    matches = matches.with_columns(pl.lit(0.0).alias(name) for name in ("fit", "context_fit") if name not in matches)
    log_odds = FIT_WEIGHT * pl.col("fit") + CONTEXT_WEIGHT * pl.col("context_fit")
    odds = pl.col("weight") ** FREQUENCY_POWER * log_odds.exp()
    senses = matches.select("term", "synset", probability=odds / odds.sum().over("term"), fit="fit")
    return senses.sort("term", "probability", "synset", descending=[False, True, False])
