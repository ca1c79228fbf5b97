"""Fit a ranking model with LightGBM, adapt it to a user's examples, and calibrate its scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dsmstore.formats.arrays import Array
from dsmstore.models.ranking.features import Columns, Feature, as_matrix, check_names
from dsmstore.models.ranking.model import Model, Split, Tree

# LightGBM's parameters. The first five make the result the same on every run.
DEFAULTS = {
    "seed": 0,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbosity": -1,
    "num_iterations": 150,
    "learning_rate": 0.1,
    "num_leaves": 16,  # at most 64
    "max_bin": 63,
    "min_data_in_leaf": 30,
    "lambda_l2": 5.0,
    "feature_fraction": 0.7,
}
# Small trees that may learn from a handful of rows. The penalty keeps a correction small until many rows agree on it.
ADAPTING = {
    "num_iterations": 40,
    "num_leaves": 4,
    "min_data_in_leaf": 2,
    "min_data_in_bin": 1,
    "lambda_l2": 3.0,
}
DIGITS = 5  # of a leaf's value


def fit(
    features: Sequence[Feature],
    columns: Columns,
    labels: Array,
    *,
    weights: Array | None = None,
    offsets: Array | None = None,
    **parameters: Any,
) -> Model:
    """Fit trees that tell the rows whose label is 1 from those whose label is 0.

    `offsets` are log-odds that the rows have already: the trees then learn what to add to them.
    `parameters` are LightGBM's, and replace those in DEFAULTS.
    """
    import lightgbm

    names = [feature.name for feature in features]
    settings = {
        **DEFAULTS,
        "objective": "binary",
        "monotone_constraints": [feature.direction for feature in features],
        **parameters,
    }
    values, right = as_matrix(names, columns).T, np.asarray(labels, np.float32)
    rows = lightgbm.Dataset(values, right, weight=weights, init_score=offsets, params=settings)
    trees = lightgbm.train(settings, rows).dump_model()["tree_info"]
    return Model(names, [_read_tree(tree["tree_structure"], names) for tree in trees])


def adapt(
    model: Model,
    features: Sequence[Feature],
    columns: Columns,
    labels: Array,
    *,
    weights: Array | None = None,
    **parameters: Any,
) -> Model:
    """Return the model with a few more trees, which correct it on a user's examples.

    `features` are the model's own, and any that only the examples can give, such as how many share a hypernym.
    """
    names = [feature.name for feature in features]
    check_names(model.names, [name for name in names if name in model.names], "A ranking model")
    trees = model.trees
    if len(labels):
        offsets = model.log_odds({name: columns[name] for name in model.names})
        settings: dict[str, Any] = ADAPTING | parameters
        trees = trees + fit(features, columns, labels, weights=weights, offsets=offsets, **settings).trees
    return Model(names, trees, model.intercept)


def calibrate(model: Model, columns: Columns, labels: Array, weights: Array | None = None) -> Model:
    """Stretch and shift the log-odds so that, of these rows that score 0.8, about 80% are right (Platt scaling).

    Use rows that the model was not fitted on. The order of the scores does not change.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    scores, right = model.log_odds(columns), np.asarray(labels, float)

    def log_loss(line: Array) -> tuple[float, Array]:
        log_odds = line[0] * scores + line[1]
        errors = expit(log_odds) - right
        loss = np.average(np.logaddexp(0, log_odds) - right * log_odds, weights=weights)
        return float(loss), np.average([errors * scores, errors], axis=1, weights=weights)

    slope, shift = minimize(log_loss, [1.0, 0.0], jac=True, bounds=[(0.01, 100), (None, None)], tol=1e-12).x.tolist()
    trees = [Tree(tree.splits, [round(slope * leaf, DIGITS) for leaf in tree.leaves]) for tree in model.trees]
    return Model(model.names, trees, round(slope * model.intercept + shift, DIGITS))


def _read_tree(root: dict[str, Any], names: list[str]) -> Tree:
    """Convert one of the nested trees that LightGBM's `dump_model` gives."""
    tree = Tree([], [])

    def visit(node: dict[str, Any]) -> None:
        if "leaf_value" in node:
            tree.leaves.append(round(node["leaf_value"], DIGITS))
            return
        first = len(tree.leaves)
        visit(node["left_child"])
        # Where LightGBM met no missing value in fitting, it reads one as 0.
        missing_goes_left = node["default_left"] if node["missing_type"] == "NaN" else node["threshold"] >= 0
        left_leaves = 2 ** len(tree.leaves) - 2**first
        tree.splits.append(Split(names[node["split_feature"]], node["threshold"], missing_goes_left, left_leaves))
        visit(node["right_child"])

    visit(root)
    return tree
