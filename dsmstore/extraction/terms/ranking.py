"""Score the candidates, in two rounds, and decide where the list of terms stops.

A first ranker reads only the text, and makes a shortlist. Two more then give each shortlisted candidate its
probability of being a term, which may be an adjective or a name, and of being a concept, which is a noun of the field.
training/terms/fit.py fits all three.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from polars import col

from dsmstore.extraction.terms.features import FIELD, TEXT
from dsmstore.formats.arrays import Array
from dsmstore.models.ranking.features import Columns, Feature
from dsmstore.models.ranking.model import Model

MODELS = Path(__file__).with_name("models")
MOST_TERMS = 20_000  # the most terms that are ranked and kept
SHORTLIST, TOKENS_FOR_ONE_MORE, LONGEST_SHORTLIST = 3500, 1000, 6000  # the shortlist grows with the text
LIKELY = 0.35  # above this probability, central terms come before rare ones
# A full list of terms is this much longer than the candidates allow, since it also has plurals and long names.
UNFINDABLE = 1.3


class Rankers(NamedTuple):
    first: Model
    terms: Model
    concepts: Model


@cache
def shipped_rankers() -> Rankers:
    features = TEXT, TEXT + FIELD, TEXT + FIELD
    return Rankers(
        *(Model.load(MODELS / f"{name}.json", own) for name, own in zip(Rankers._fields, features, strict=True))
    )


def columns_of(candidates: pl.DataFrame, features: Sequence[Feature]) -> Columns:
    return {name: candidates[name].cast(pl.Float32).to_numpy() for name, _, _ in features}


def likeliest_first(candidates: pl.DataFrame, first: Model) -> pl.DataFrame:
    """Add the first ranker's `score`, and sort by it. Of equally likely candidates, the commoner come first."""
    scored = candidates.with_columns(score=first.probabilities(columns_of(candidates, TEXT)))
    return scored.sort(col("score") * col("frequency").log1p().sqrt(), "key", descending=True)


def shortlist_size(tokens: int) -> int:
    return min(SHORTLIST + tokens // TOKENS_FOR_ONE_MORE, LONGEST_SHORTLIST)


def rank_terms(shortlist: pl.DataFrame, rest: pl.DataFrame, rankers: Rankers) -> pl.DataFrame:
    """Return the candidates best first, with `probability`, `concept`, `score` and `is_chosen`.

    The `rest` were not shortlisted. They keep their first score, and are no concepts.
    """
    columns = columns_of(shortlist, TEXT + FIELD)
    judged = shortlist.with_columns(
        probability=rankers.terms.probabilities(columns), concept=rankers.concepts.probabilities(columns)
    )
    unjudged = rest.with_columns(probability=col("score").clip(0, LIKELY / 2), concept=0.0)
    uses = col("count").log1p()
    prominence = (uses / uses.filter(col("probability") > LIKELY).max()).sqrt() * (1 + 3 * col("concept")) / 4
    score = pl.when(col("probability") > LIKELY).then(LIKELY + (col("probability") - LIKELY) * prominence)
    ranked = pl.concat([judged, unjudged], how="diagonal_relaxed")
    ranked = ranked.with_columns(score=score.otherwise("probability").round(4), concept=col("concept").round(4))
    ranked = ranked.sort("score", "count", "term", "key", descending=[True, True, False, False])
    return ranked.with_columns(is_chosen=pl.row_index() < best_cutoff(ranked["probability"].to_numpy()))


def best_cutoff(probabilities: Array) -> int:
    """Return how many of these ranked candidates to take for the greatest expected F1."""
    if not len(probabilities):
        return 0
    found = np.cumsum(probabilities)
    return 1 + int(np.argmax(found / (np.arange(1, len(found) + 1) + UNFINDABLE * found[-1])))
