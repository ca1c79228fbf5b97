"""How much each feature counts. benchmarks/fit_hybrid.py writes the table."""

from functools import cache
from pathlib import Path

import numpy as np

from dsmstore.discovery.hybrid.votes import Votes
from dsmstore.formats.arrays import Array

TABLE = Path(__file__).with_name("weights.tsv")
# A feature means more where stronger ones are missing, so there is a column for what else a term has.
PROFILES = ("neither", "patterns", "vectors", "both")
# The table is fitted on large stores. In a small one, generality and neighbours are mostly noise, so the
# score moves towards these weights, which were set by reasoning and not fitted.
DIRECT = {
    "constant": -4.0,
    "stated": 0.8,
    "count": 1.2,
    "reversed": -1.5,
    "is_head": 5.0,
    "is_narrower": -2.0,
    "tail": 1.0,
    "chain": 0.6,
    "form": 0.5,
    "neighbours": 0.4,
    "invcl": 2.0,
    "embedding": 1.0,
}
HALFWAY = 200  # words with evidence


@cache
def fitted_weights() -> dict[str, Array]:
    rows = (line.split("\t") for line in TABLE.read_text(encoding="utf-8").splitlines()[1:])
    return {name: np.array(values, float) for name, *values in rows}


def weigh(votes: Votes, rows: Array, features: dict[str, Array]) -> Array:
    """The features' part of each pair's log-odds."""
    sizes = np.tile([votes.index.stored, votes.index.voters], 2)
    share, profiles, total = sizes**2 / (sizes**2 + HALFWAY**2), votes.profiles[rows], np.zeros(len(rows))
    for name, values in features.items():
        total += (share * fitted_weights().get(name, 0) + (1 - share) * DIRECT.get(name, 0))[profiles] * values
    return total


def probability(log_odds: Array) -> Array:
    """Never quite 0 or 1, which are kept for pairs that are known. Importing scipy.special outlasts a search."""
    return np.asarray(1 / (1 + np.exp(-log_odds.clip(-30, 30))))
