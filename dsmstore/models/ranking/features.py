"""The features that a ranking model reads. Each has a name and a description."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from dsmstore.errors import ModelError
from dsmstore.formats.arrays import Array

Columns = Mapping[str, Array]  # each feature's values, one for each row. NaN means that the evidence is missing


class Feature(NamedTuple):
    """One input of a ranker. With `direction` 1 a higher value never lowers the score, and with -1 never raises it."""

    name: str
    description: str
    direction: Literal[-1, 0, 1] = 0


def check_names(expected: Sequence[str], given: Sequence[str], subject: str) -> None:
    """Refuse two lists of feature names that differ, so that a renamed feature is never read as missing."""
    if different := sorted(set(expected) ^ set(given)):
        raise ModelError(
            f"{subject} and the program disagree about these features: {', '.join(different)}. "
            "Install dsmstore again, or in a checkout refit the models with: python -m training"
        )


def as_matrix(names: Sequence[str], columns: Columns) -> Array:
    """Return a matrix with a row for each feature, in the order of `names`, and a column for each scored row."""
    check_names(names, list(columns), "A ranking model")
    return np.stack([columns[name] for name in names], dtype=np.float32, casting="unsafe")
