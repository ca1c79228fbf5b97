"""Measure how well each likely term fits the corpus's subject, using the other terms, the lexicon and the encoder."""

import numpy as np
import polars as pl
from polars import col

from dsmstore.extraction.terms.measures import content_words
from dsmstore.formats.arrays import Array
from dsmstore.language.definition import Language
from dsmstore.models.prior.encoder import TermVectors
from dsmstore.models.prior.lexicon import FIELD_TERMS, wordnet

USUAL_SCORE = 0.15  # what a word's other candidates are taken to score, if it has none
NEIGHBOURS, MOST_COMPARED = 15, 3000  # `density` takes the 15 nearest of the 3,000 likeliest candidates
RIDGE_PENALTY = 3.0
ROWS_AT_ONCE = 256


def measure_field(
    shortlist: pl.DataFrame, words: pl.DataFrame, language: Language, vectors: TermVectors | None
) -> pl.DataFrame:
    """Add the features of the field to candidates that have a first `score`. The likeliest must come first.

    A feature that needs the lexicon or the encoder is null in a language that has none.
    """
    prominence = col("score") * col("frequency").log1p() * (col("title_case") < 0.5)
    central = shortlist.select("word", row=pl.row_index(), weight=prominence)
    central = central.sort("weight", descending=True, maintain_order=True)[:FIELD_TERMS]
    inside = content_words(shortlist, words, language).join(shortlist["key", "score"], "key", maintain_order="left")
    others = col("score").sum().over("word_key") - col("score")
    families = inside.with_columns(family_size=others, family_score=(others + USUAL_SCORE) / pl.len().over("word_key"))
    family = col("family_size", "family_score").round(4)
    of_words = families.group_by("key").agg(
        family.min().name.prefix("least_"), family.max().name.prefix("most_"), head=col("form").first()
    )
    measured = shortlist.join(of_words, "key", maintain_order="left")
    heads = _in_lexicon(words["singular"].gather(measured["head"]), central["word"], language)
    measured = measured.with_columns(*_in_lexicon(measured["word"], central["word"], language))
    measured = measured.with_columns(head_lexicon_fit=heads["lexicon_fit"])
    if vectors is None:
        return measured.with_columns(termhood=None, centrality=None, density=None, predicted_score=None)
    topics = vectors.topic - vectors.topic.mean(axis=0)
    centre = central["weight"].to_numpy() @ topics[central["row"].to_numpy()]
    lengths = np.linalg.norm(topics, axis=1) * np.linalg.norm(centre)
    return measured.with_columns(
        termhood=vectors.termhood,
        centrality=topics @ centre / lengths.clip(1e-9),
        density=_density(vectors.topic),
        predicted_score=_predicted_by_the_others(vectors.vectors, shortlist["score"].to_numpy()),
    )


def _in_lexicon(terms: pl.Series, field: pl.Series, language: Language) -> pl.DataFrame:
    """Return each term's features from WordNet, such as its depth, averaged over its senses by their probability."""
    measures = {"lexicon_name": "is_name", "lexicon_depth": "depth", "lexicon_fit": "fit"}
    rows = pl.DataFrame({"term": np.arange(len(terms))})
    if (lexicon := wordnet(language.tag.partition("-")[0])) is None:
        return rows.with_columns(**dict.fromkeys(measures)).drop("term")
    senses = lexicon.senses(terms, field).join(lexicon.synsets, "synset", maintain_order="left")
    means = senses.group_by("term").agg(
        **{name: col(of).cast(float).dot("probability") for name, of in measures.items()}
    )
    return rows.join(means, "term", "left", maintain_order="left").drop("term")


def _density(topics: Array) -> Array:
    def nearest(rows: Array) -> Array:
        return np.asarray(np.sort(rows @ topics[:MOST_COMPARED].T)[:, -NEIGHBOURS:].mean(axis=1))

    return np.concatenate(
        [nearest(topics[start : start + ROWS_AT_ONCE]) for start in range(0, len(topics), ROWS_AT_ONCE)]
    )


def _predicted_by_the_others(vectors: Array, scores: Array) -> Array:
    """Predict each term's score from its vector, by ridge regression on the other terms, to learn the subject."""
    inputs, log_odds = vectors - vectors.mean(axis=0), np.log(scores / (1 - scores)).astype(np.float32)
    targets = log_odds - log_odds.mean()
    weights = inputs @ np.linalg.inv(inputs.T @ inputs + RIDGE_PENALTY * np.eye(inputs.shape[1], dtype=inputs.dtype))
    leverage = (weights * inputs).sum(axis=1)
    return np.asarray((weights @ (inputs.T @ targets) - leverage * targets) / (1 - leverage))
