import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score

import dsmstore
from dsmstore.evaluation.metrics import Ranking, spearman

ITEMS = st.lists(st.tuples(st.integers(0, 5), st.booleans(), st.integers(1, 3)), min_size=2, max_size=30)
GOLD = [
    ("w1", "w5", True, "hyper"),
    ("w1", "w4", False, "coord"),
    ("w4", "w3", True, "mero"),  # the label decides
    ("w1", "w2", False, "mero"),
    ("w1", "w1", True, "hyper"),
    ("w1", "unknown", True, "hyper"),
]


@pytest.fixture
def store(store_of):
    return store_of([(f"w{n}", "l", "c", n) for n in range(1, 301)])


def metrics(store, path, measure="frequency", **options):
    table = store.evaluate_pairs(path, measure, **options).filter(measure=measure)
    return dict(table["metric", "value"].rows())


@given(ITEMS.filter(lambda items: len({item[1] for item in items}) == len({item[0] > 2 for item in items}) == 2))
def test_metrics_equal_their_oracles_with_ties_and_repeats(items):
    scores, labels, counts = map(np.array, zip(*items, strict=True))
    ranking = Ranking(scores.astype(float))
    assert ranking.average_precision(labels) == pytest.approx(average_precision_score(labels, scores))
    sample = np.repeat(labels, counts), np.repeat(scores, counts)
    assert ranking.average_precision(labels, counts[None])[0] == pytest.approx(average_precision_score(*sample))
    assert spearman(scores.astype(float), labels, counts) == pytest.approx(spearmanr(*sample).statistic)


def test_nulls_rank_last():
    assert Ranking(np.array([np.nan, -5.0])).average_precision(np.array([True, False])) == 0.5


def test_by_hand_in_every_layout(store, write):
    ap = (1 + 2 / 3 + 3 / 5) / 3
    expected = {
        "ap": ap,
        "ap_at_100": ap,
        "ap_vs_coord": (1 + 2 / 3 + 3 / 4) / 3,
        "ap_vs_mero": (1 + 1 + 3 / 4) / 3,
        "direction": (1 + 0 + 0.5) / 3,
        "coverage": 5 / 6,
    }
    header = [("word1", "word2", "label", "relation", "fold")]
    for rows in (GOLD, [(u, v, r, int(b)) for u, v, b, r in GOLD], header + [(*row, "val") for row in GOLD]):
        assert metrics(store, write(rows), samples=0) == pytest.approx(expected)


def test_ap_at_100_sees_only_the_top(store, write):
    found = metrics(store, write([("w1", f"w{n}", n in (299, 2)) for n in range(1, 301)]), samples=0)
    assert (found["ap_at_100"], found["ap"]) == pytest.approx((1 / 2, (1 / 2 + 2 / 299) / 2))


def test_graded_gold(store, write):
    found = metrics(store, write([("w1", "w2", 0), ("w1", "w3", 7.5), ("w1", "w4", 1), ("w1", "w5", 9)]))
    assert found["spearman"] == pytest.approx(0.8)
    assert "ap" not in found


def test_the_bootstrap_tells_real_differences_and_repeats_exactly(store, write):
    draw = random.Random(1)
    gold = write([("w1", f"w{n}", n + draw.gauss(0, 60) > 150) for n in range(1, 301)])
    twin = write("SELECT ln(hypernym_total) AS score FROM overlap", "twin.sql")
    table = store.evaluate_pairs(gold, ["cosine", twin], table="differences")
    assert {(a, b): real for a, b, real in table["measure", "other", "real"].rows()} == {
        ("twin", "frequency"): False,
        ("twin", "cosine"): True,
        ("frequency", "cosine"): True,
    }
    first, again = metrics(store, gold), metrics(dsmstore.open(store.path, threads=1), gold)
    assert first == again != metrics(store, gold, seed=1)
    assert first["ap_low"] < first["ap"] < first["ap_high"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("w1", "w2")], "no labels"),
        ([*GOLD, ("w1", "w2", "maybe", "hyper")], "line 7: the label 'maybe'"),
        ([("x", "y", True)], "none of its pairs"),
        ([("w1", "w2", False)], "is positive"),
    ],
)
def test_bad_gold(store, write, rows, message):
    with pytest.raises(dsmstore.InputError, match=message):
        store.evaluate_pairs(write(rows))


@pytest.mark.parametrize("name", ["evalution-val.tsv", "weeds-val.tsv"])
def test_real_gold_against_scikit_learn(wiki, shared, name):
    scores = wiki.score(shared / "gold" / name, "invcl").drop_nulls("invcl")
    expected = average_precision_score(scores["column3"] == "True", scores["invcl"].to_numpy().astype(np.float32))
    assert metrics(wiki, shared / "gold" / name, "invcl")["ap"] == pytest.approx(expected)
