"""A ranking model: a sum of small decision trees, which gives each row its log-odds of being right.

LightGBM fits the trees (see fitting.py). They are evaluated here, since importing LightGBM can take longer than a
whole command. The method is QuickScorer (Lucchese et al. 2015), which suits NumPy.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dsmstore.formats.arrays import Array
from dsmstore.models.ranking.features import Columns, Feature, as_matrix, check_names

CELLS_AT_ONCE = 1 << 17  # rows times trees: this many stay in the processor's cache
LARGEST_LOG_ODDS = 15  # so a probability is never quite 0 or 1, even in single precision


class Split(NamedTuple):
    """A node of a decision tree. A row goes left if its feature is at most the threshold."""

    feature: str
    threshold: float
    missing_goes_left: bool
    left_leaves: int  # a bit for each leaf under the left branch. The tree's leftmost leaf is the lowest bit


class Tree(NamedTuple):
    splits: list[Split]
    leaves: list[float]  # what each adds to the log-odds, from left to right


@dataclass(frozen=True)
class Model:
    """A fitted ranker. It must be given exactly the features in `names`."""

    names: list[str]
    trees: list[Tree]
    intercept: float = 0.0

    def log_odds(self, columns: Columns) -> Array:
        """Score each row. A row's score does not depend on which other rows are scored with it."""
        values = as_matrix(self.names, columns)
        scores = np.full(values.shape[1], self.intercept)
        if not self.trees:
            return scores
        step = max(1, CELLS_AT_ONCE // len(self.trees))
        intervals = [(table, edges.searchsorted(values[feature])) for feature, edges, table in self._tables]
        leaf_values, first_leaves = self._leaves
        for start in range(0, len(scores), step):
            rows = slice(start, start + step)
            reachable = ~np.zeros((len(scores[rows]), len(self.trees)), self._bits)
            for table, interval in intervals:
                reachable &= table.take(interval[rows], axis=0)
            # A row ends in the leftmost leaf that it can still reach, which is the lowest bit that is set.
            leaves = np.bitwise_count(~reachable & (reachable - 1))
            scores[rows] += leaf_values.take(first_leaves + leaves).sum(axis=1)
        return scores

    def probabilities(self, columns: Columns) -> Array:
        return probability(self.log_odds(columns))

    def to_json(self) -> str:
        """Return the text of the model's file, which has a line for each tree."""
        trees = ",\n".join(json.dumps(tree, separators=(",", ":")) for tree in self.trees)
        return f'{{"features": {json.dumps(self.names)},\n"intercept": {self.intercept},\n"trees": [\n{trees}\n]}}\n'

    @classmethod
    def from_json(cls, text: str, features: Sequence[Feature], subject: str = "A ranking model") -> "Model":
        """Read a model, and refuse it unless it was fitted on exactly these features."""
        saved = json.loads(text)
        check_names([feature.name for feature in features], saved["features"], subject)
        trees = [Tree([Split(*split) for split in splits], leaves) for splits, leaves in saved["trees"]]
        return cls(saved["features"], trees, saved["intercept"])

    def save(self, path: Path) -> None:
        path.write_text(self.to_json(), encoding="utf-8")

    @classmethod
    def load(cls, path: Path, features: Sequence[Feature]) -> "Model":
        return cls.from_json(path.read_text(encoding="utf-8"), features, f"The model {path}")

    @cached_property
    def _bits(self) -> np.dtype[np.unsignedinteger]:
        """The smallest integer type that has a bit for each leaf of a tree."""
        return np.min_scalar_type(2 ** max(len(tree.leaves) for tree in self.trees) - 1)

    @cached_property
    def _leaves(self) -> tuple[Array, Array]:
        """The leaves of all trees in one array, and the position of each tree's first."""
        sizes = np.array([len(tree.leaves) for tree in self.trees])
        return np.concatenate([tree.leaves for tree in self.trees]), sizes.cumsum() - sizes

    @cached_property
    def _tables(self) -> list[tuple[int, Array, Array]]:
        """For each feature that the trees use: its position, its thresholds in order, and a table.

        The table has a row for each interval between thresholds, a last row for NaN, and a column for each tree.
        A cell has a bit set for each leaf of that tree which such a value does not rule out.
        """
        by_feature: dict[str, list[tuple[int, float, bool, int]]] = {}
        for number, tree in enumerate(self.trees):
            for split in tree.splits:
                by_feature.setdefault(split.feature, []).append((number, *split[1:]))
        tables = []
        for name, splits in by_feature.items():
            trees, thresholds, missing_goes_left, left_leaves = zip(*splits, strict=True)
            edges, bits = np.append(np.unique(thresholds), np.inf), np.array(left_leaves, self._bits)
            ruled_out = np.zeros((len(edges) + 1, len(self.trees)), self._bits)
            np.bitwise_or.at(ruled_out, (edges.searchsorted(thresholds) + 1, trees), bits)
            ruled_out[:-1] = np.bitwise_or.accumulate(ruled_out[:-1])
            np.bitwise_or.at(ruled_out[-1], np.array(trees), bits * ~np.array(missing_goes_left))
            tables.append((self.names.index(name), edges, ~ruled_out))
        return tables


def probability(log_odds: Array) -> Array:
    """The logistic function. It never gives 0 or 1, which are kept for what a person has decided."""
    return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -LARGEST_LOG_ODDS, LARGEST_LOG_ODDS))))
