"""Learn from the terms that a user dropped, and move others of their kind down the list."""

from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from polars import col

from dsmstore.formats.arrays import Array
from dsmstore.formats.frames import refuse_if_forked
from dsmstore.models.prior.encoder import encode
from dsmstore.models.ranking.features import Feature
from dsmstore.models.ranking.fitting import ADAPTING, fit

MOST_REVIEWED = 2000  # the best terms, which the user is taken to have seen and kept
LEAST_DROPPED = 3  # fewer show no pattern
WEIGHT_OF_A_DROP = 10  # a user drops only some of the bad terms, so each stands for several
SETTINGS: dict[str, Any] = ADAPTING | {
    "extra_trees": True,
    "min_data_in_leaf": 8,
    "lambda_l2": 30.0,
    "feature_fraction": 1.0,
}
SIMILARITY = [
    Feature(
        "shared_words", "For its most suspect word, the share of the other terms with that word that were dropped.", 1
    ),
    Feature("similarity", "The mean cosine of its topic vector and those of the two nearest other dropped terms.", 1),
]


def without_dropped(table: pa.Table, is_dropped: Array) -> pa.Table:
    """Return the ranked terms that were not dropped. Those that resemble the dropped ones score lower."""
    refuse_if_forked()
    terms = pl.DataFrame(table).with_columns(is_dropped=is_dropped, kept=1.0)
    is_reviewed = (pl.row_index() < MOST_REVIEWED) | col("is_dropped")
    if is_dropped.sum() >= LEAST_DROPPED:
        reviewed = terms.filter(is_reviewed)
        terms = pl.concat([reviewed.with_columns(kept=_keep_probabilities(reviewed)), terms.filter(~is_reviewed)])
    least = col("score").filter("is_chosen").min()
    terms = terms.with_columns(
        (col("score", "concept") * col("kept")).round(4),
        is_chosen=col("is_chosen") & ((col("score") * col("kept") >= least) | (col("kept") > 0.5)),
    )
    terms = terms.filter(~col("is_dropped")).sort("is_chosen", "score", descending=True, maintain_order=True)
    return terms.select(table.column_names).to_arrow().cast(table.schema)


def _keep_probabilities(terms: pl.DataFrame) -> Array:
    """Fit a few small trees that tell the dropped terms from the others. A term that is like none of them gets 1."""
    is_dropped, own = terms["is_dropped"].to_numpy(), terms["features"].struct.unnest()
    columns = {column.name: column.to_numpy() for column in own}
    columns |= {"shared_words": _shared_words(terms), "similarity": _similarity(terms)}
    weights = np.where(is_dropped, WEIGHT_OF_A_DROP, 1.0)
    usual = np.full(len(terms), np.log(weights[is_dropped].sum() / max(1, (~is_dropped).sum())))
    features = [Feature(name, "") for name in own.columns] + SIMILARITY
    model = fit(features, columns, is_dropped, weights=weights, offsets=usual, **SETTINGS)
    return np.asarray(((1 + np.exp(usual)) / (1 + np.exp(usual + model.log_odds(columns)))).clip(max=1))


def _shared_words(terms: pl.DataFrame) -> Array:
    words = terms.select("is_dropped", row=pl.row_index(), word=col("word").str.extract_all("[^ _-]+")).explode("word")
    share = (col("is_dropped").sum().over("word") - col("is_dropped")) / (pl.len().over("word") + 1)
    return words.with_columns(share=share).group_by("row").agg(col("share").max()).sort("row")["share"].to_numpy()


def _similarity(terms: pl.DataFrame) -> Array:
    dropped, topics = np.flatnonzero(terms["is_dropped"]), encode(terms["word"].to_list()).topic
    cosines = topics @ topics[dropped].T
    cosines[dropped, np.arange(len(dropped))] = -1
    return np.asarray(np.sort(cosines)[:, -2:].mean(axis=1))
