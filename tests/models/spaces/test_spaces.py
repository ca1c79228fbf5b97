import math

import pytest

import dsmstore
from tests.conftest import ZOO
from tests.oracle import Oracle


def weights(store, space=None):
    return {row[:3]: row[3] for row in store.sql("FROM features", space=space).rows()}


@pytest.mark.parametrize(
    ("weighting", "expected"),
    [
        # N = 48, lion = 19, sbj = 35, run = 5, (sbj, run) = 5, (lion, sbj) = 19, and O = 4.
        ("none", 4),
        ("lmi", 4 * math.log(4 / (19 * 35 * 5 / 48**2))),
        ("plmi", 4 * math.log(4 / (19 * 5 / 48))),
        ("ppmi", math.log(4 / (19 * 5 / 48))),
        ("logdice", 14 + math.log2(8 / (19 + 5))),
    ],
)
def test_weightings_by_hand(store_of, weighting, expected):
    assert weights(store_of(ZOO, weighting=weighting))["lion-n", "sbj", "run-v"] == pytest.approx(expected)


def test_a_space_drops_what_tuples_keeps(store_of):
    rows = [("a", "l", "x", 5), ("a", "l", "x", -2), ("a", "l", "y", -1), ("a", "isa", "z", 4), ("b", "l", "x", 0)]
    store = store_of(rows)
    assert weights(store) == {("a", "l", "x"): 3}
    assert len(store.sql("FROM tuples")) == 4
    assert store.sql("SELECT word, tuples, features, frequency FROM words").rows() == [("a", 3, 1, 3), ("b", 1, 0, 0)]
    assert store.score(("a", "b"))["missing"].item() == "b"


@pytest.mark.parametrize("weighting", ["lmi", "plmi", "ppmi"])
def test_independent_counts_leave_no_rounding_noise(store_of, weighting):
    rows = [(f"w{a}", "l", f"c{b}", a * 0.1 * b * 0.7) for a in (1, 3, 7) for b in (1, 3, 11)]
    store = store_of(rows, weighting=weighting)
    assert weights(store) == {}
    assert store.discover("w1").rows() == [("w1", None, None, None)]
    assert store.discover().is_empty()


def test_filters_apply_in_order(zoo):
    zoo.space("verbs", weighting="plmi", links=["s*"], min_weight=0.5, top_features=1)
    oracle = Oracle(ZOO, "plmi", lambda link: link == "sbj", 0.5, 1)
    expected = {(word, *feature): w for word, features in oracle.space.items() for feature, w in features.items()}
    assert weights(zoo, "verbs") == pytest.approx(expected)
    zoo.space("objects", links="!sbj")
    assert {link for _, link, _ in weights(zoo, "objects")} == {"obj"}
    assert zoo.score(("cat", "animal"), "cosine", space="objects")["cosine"].item() == 1


def test_ties_in_rank_go_by_link_then_context_bytewise(store_of):
    store = store_of([("a", link, context, 1) for link in ("b", "B") for context in ("é", "z", "Z")])
    store.space("default", top_features=2)
    assert set(weights(store)) == {("a", "B", "Z"), ("a", "B", "z")}


def test_list_replace_and_drop(zoo):
    zoo.space("other", weighting="ppmi")
    zoo.space("other", top_features=1)
    assert zoo.spaces().drop("tuples").rows() == [
        ("default", "none", None, None, None),
        ("other", "ppmi", None, None, 1),
    ]
    zoo.drop_space("other")
    with pytest.raises(dsmstore.UsageError, match=r"no space named 'other'.*default"):
        zoo.score(("lion", "cat"), space="other")
    with pytest.raises(dsmstore.UsageError, match="always exists"):
        zoo.drop_space("default")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("../up", {}, "cannot name a space"),
        ("s", {"links": ["subj*"]}, "matches no link.*sbj, obj"),
        ("s", {"weighting": "tfidf"}, "no weighting named"),
        ("s", {"top_features": 0}, "1 or more"),
        ("s", {"min_weight": math.nan}, "finite"),
    ],
)
def test_bad_options(zoo, name, options, message):
    with pytest.raises(dsmstore.UsageError, match=message):
        zoo.space(name, **options)
    assert len(zoo.spaces()) == 1


@pytest.mark.parametrize(
    ("row", "options", "lines"),
    [
        (("cat", "obj", "feed", 3), (), 1),
        (("cat", "obj", "feed"), (), 1),
        (("cat", "obj", "feed", 2.5), (), 0),
        (("cat", "isa", "animal", 3), (), 0),
        (("cat", "obj", "feed", 3), ("--weighting", "none"), 0),
        (("cat", "obj", "feed", 3), ("--weighting", "lmi"), 0),
    ],
)
def test_raw_counts_with_no_weighting_get_one_line(cli, write, tmp_path, row, options, lines):
    path = write([row])
    said = cli("ingest", tmp_path / "store", path, *options).stderr.splitlines()
    assert sum("raw counts" in line and "--weighting" in line for line in said) == lines
    assert "raw counts" not in cli("ingest", tmp_path / "store", path).stderr  # nothing is added
