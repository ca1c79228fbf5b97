import lightgbm
import numpy as np
import pytest

from dsmstore.errors import ModelError
from dsmstore.models.ranking.features import Feature
from dsmstore.models.ranking.fitting import DEFAULTS, adapt, calibrate, fit
from dsmstore.models.ranking.model import Model, Split, Tree

FEATURES = [Feature("count", "How often.", 1), Feature("cosine", "How similar."), Feature("is_head", "A flag.")]


def sample(size, seed, missing=("cosine",)):
    random = np.random.default_rng(seed)
    columns = {"count": random.poisson(2, size) * 1.0, "cosine": random.normal(size=size)}
    columns["is_head"] = random.random(size) < 0.2
    log_odds = columns["count"] - 3 + np.where(columns["is_head"], 2, columns["cosine"])
    for name in missing:
        columns[name][random.random(size) < 0.2] = np.nan
    return columns, random.random(size) < 1 / (1 + np.exp(-log_odds))


def matrix(columns):
    return np.column_stack(list(columns.values())).astype(np.float32)


def test_a_tree_worked_by_hand():
    tree = Tree([Split("a", 1.0, False, 0b001), Split("b", 0.0, True, 0b010)], [-1.0, 2.0, 3.0])
    columns = {"a": np.array([1, 2, 2, np.nan, np.inf]), "b": np.array([9, 0, 1, np.nan, 1])}
    assert Model(["a", "b"], [tree], 0.5).log_odds(columns).tolist() == [-0.5, 2.5, 3.5, 2.5, 3.5]


@pytest.mark.parametrize("leaves", [2, 16, 64])
def test_scores_are_those_of_lightgbm(leaves):
    columns, labels = sample(4000, 0)
    settings = DEFAULTS | {"num_iterations": 30, "num_leaves": leaves, "min_data_in_leaf": 5}
    model = Model.from_json(fit(FEATURES, columns, labels, **settings).to_json(), FEATURES)
    settings |= {"objective": "binary", "monotone_constraints": [1, 0, 0]}
    oracle = lightgbm.train(settings, lightgbm.Dataset(matrix(columns), labels * 1.0))
    unseen, _ = sample(9000, 1, missing=("count", "cosine"))
    assert model.log_odds(unseen) == pytest.approx(oracle.predict(matrix(unseen), raw_score=True), abs=2e-4)


def test_a_model_that_does_not_match_its_features_is_refused():
    columns, labels = sample(200, 0)
    model = fit(FEATURES, columns, labels, num_iterations=2)
    with pytest.raises(ModelError, match="count, frequency"):
        Model.from_json(model.to_json(), [Feature("frequency", "Renamed."), *FEATURES[1:]])
    with pytest.raises(ModelError, match="cosine"):
        model.log_odds({"count": columns["count"], "is_head": columns["is_head"]})
    with pytest.raises(ModelError, match="extra"):
        model.log_odds(columns | {"extra": columns["count"]})


def test_calibration_mends_the_scores_of_a_model_that_was_fitted_with_too_many_true_rows():
    columns, labels = sample(4000, 0)
    model = fit(FEATURES, columns, labels, weights=1 + 4 * labels, num_iterations=30)
    model = calibrate(model, *sample(4000, 1))
    columns, labels = sample(8000, 2)
    scores = model.probabilities(columns)
    for low in (0, 0.25, 0.5, 0.75):
        band = (scores >= low) & (scores < low + 0.25)
        assert labels[band].mean() == pytest.approx(scores[band].mean(), abs=0.05)


@pytest.mark.parametrize("size", [0, 1, 3, 12])
def test_a_few_examples_move_the_scores_their_way(size):
    model = fit(FEATURES, *sample(1000, 0), num_iterations=20)
    columns, _ = sample(size, 3)
    labels = np.arange(size) % 2 == 0
    adapted = adapt(model, [*FEATURES, Feature("votes", "New.", 1)], columns | {"votes": labels}, labels)
    change = adapted.log_odds(columns | {"votes": labels}) - model.log_odds(columns)
    assert (np.abs(change) < 3).all()
    if size == 12:
        assert (change[labels] > 0.3).all() and (change[~labels] < 0).all()
