"""Choosing the sense of a word that a field means: one that is common, and whose subject is near the field's terms.

Each synset has a topic vector, made from its definition. So this works in every language that has labels.
"""

import numpy as np
import polars as pl

from dsmstore.formats.arrays import Array

NEAREST_TERMS = 12  # a sense fits a field as well as it matches this many of the field's terms, on average
FIT_WEIGHT = 20.0  # a fit that is 0.1 higher makes a sense seven times as likely
BLOCK_SENSES = 1 << 13


class Field:
    """What a corpus is about: a topic vector for each of its best terms that the lexicon has.

    `matches` has the columns term, key, synset and weight. The vector of a term with several senses is their mean.
    It is worked out twice, since the first round tells which senses the field's own terms have.
    """

    def __init__(self, matches: pl.DataFrame, topics: Array) -> None:
        matches = matches.filter(pl.col("term") == pl.col("term").min().over("key"))
        self._topics, self._keys = topics, matches["key"].unique(maintain_order=True)
        self._vectors = self._means(sense_probabilities(matches, None))
        self._vectors = self._means(sense_probabilities(matches, self))

    def fit(self, synsets: Array, keys: pl.Series) -> Array:
        """How near each synset is to the field's terms. `keys` are the words asked about, which have no say."""
        own = keys.replace_strict(self._keys, range(len(self._keys)), default=-1, return_dtype=pl.Int64).to_numpy()
        fits = np.zeros(len(synsets))
        for start in range(0, len(synsets), BLOCK_SENSES):
            block = slice(start, start + BLOCK_SENSES)
            cosines = _unit_rows(self._topics, synsets[block]) @ self._vectors.T
            cosines[own[block, None] == np.arange(len(self._keys))] = 0
            fits[block] = np.sort(cosines, axis=1)[:, -NEAREST_TERMS:].sum(axis=1) / NEAREST_TERMS
        return fits

    def _means(self, senses: pl.DataFrame) -> Array:
        weighted = _unit_rows(self._topics, senses["synset"].to_numpy()) * senses["probability"].to_numpy()[:, None]
        means = np.zeros((len(self._keys), self._topics.shape[1]))
        np.add.at(means, senses["term"].rle_id().to_numpy(), weighted)
        return means


def sense_probabilities(matches: pl.DataFrame, field: Field | None) -> pl.DataFrame:
    """From term, key, synset and weight to term, synset, probability and fit. A term's probabilities sum to 1."""
    fits = np.zeros(len(matches)) if field is None else field.fit(matches["synset"].to_numpy(), matches["key"])
    odds = pl.col("weight").cast(pl.Float64) * (FIT_WEIGHT * pl.col("fit")).exp()
    senses = matches.with_columns(fit=fits).with_columns(probability=odds / odds.sum().over("term"))
    senses = senses.select("term", "synset", "probability", "fit")
    return senses.sort("term", "probability", "synset", descending=[False, True, False])


def _unit_rows(topics: Array, synsets: Array) -> Array:
    rows = topics[synsets].astype(np.float64)
    unit: Array = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return unit
