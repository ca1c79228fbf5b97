"""How much each signal counts. benchmarks/fit_hybrid.py writes the table."""

from functools import cache
from pathlib import Path

import numpy as np

from dsmstore.formats.arrays import Array

TABLE = Path(__file__).with_name("weights.tsv")
# A signal means more where stronger ones are missing, so there is a column for what else a term has.
PROFILES = ("neither", "patterns", "vectors", "both")


@cache
def default_weights() -> dict[str, Array]:
    rows = (line.split("\t") for line in TABLE.read_text(encoding="utf-8").splitlines()[1:])
    return {name: np.array(values, float) for name, *values in rows}


def weigh(profiles: Array, signals: dict[str, Array]) -> Array:
    """The signals' part of each pair's log-odds."""
    weights = default_weights()
    total: Array = sum((weights[name][profiles] * x for name, x in signals.items()), np.zeros(len(profiles)))
    return total


def chance(log_odds: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-log_odds.clip(-30, 30))))
