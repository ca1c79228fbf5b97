"""Scores that were computed elsewhere, several spaces, and the AP of each concept."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.metrics import average_precision_score

import dsmstore
from tests.evaluation.test_bless import FREQUENCIES, RELATIONS, gold

PAIRS = [("a", "w1", True), ("a", "w2", False), ("a", "w3", True), ("b", "w4", False), ("b", "w5", True)]


@pytest.fixture
def store(store_of):
    rows = [(f"{word}-n", "l", "c", count) for word, count in FREQUENCIES.items()]
    store = store_of(rows + [(f"{word}-n", "m", "c", 6 - count) for word, count in FREQUENCIES.items() if word != "w2"])
    store.space("only_l", links="l")
    store.space("only_m", links="m")
    return store


def values(table, metric):
    return dict(table.filter(metric=metric)["measure", "value"].rows())


def test_the_output_of_score_evaluates_as_the_measures_do(store, write, cli, tmp_path):
    bless = write(gold())
    cli("score", store.path, "--pairs", bless, "-m", "invcl,cosine", "-o", tmp_path / "scores.tsv")
    for table in ("ap", "concepts", "differences", "nearest"):
        expected = store.evaluate_bless(bless, "invcl,cosine", table=table)
        assert_frame_equal(store.evaluate_bless(bless, scores=tmp_path / "scores.tsv", table=table), expected)
    printed = cli("evaluate", "bless", store.path, bless, "--scores", tmp_path / "scores.tsv", "-m", "invcl").stdout
    assert [line.split()[0] for line in printed.splitlines()[1:]] == ["invcl_input", "cosine", "invcl", "frequency"]


def test_a_pair_with_no_score_ranks_last(store, write, caplog):
    rows = [("a-n", "w1-n", -0.5), ("a", "w2", 0.25), ("a", "w3", "NA"), ("b", "w5", 3), ("b", "w5", 3), ("x", "y", 9)]
    frame = pl.DataFrame([(u, v, None if x == "NA" else x) for u, v, x in rows], ["u", "v", "scores"], orient="row")
    for scores in (write(rows), frame):
        table = store.evaluate_pairs(write(PAIRS), scores=scores, samples=20)
        assert values(table, "ap")["scores"] == pytest.approx((1 + 2 / 3 + 3 / 5) / 3)
        assert values(table, "direction")["scores"] is None
    assert "has no scores for 2 pairs, which rank last" in caplog.text


def test_direction_is_measured_if_the_file_has_both_ways(store, write):
    rows = [("a", "w1", 2), ("w1", "a", 1), ("a", "w3", 2), ("w3", "a", 2), ("b", "w5", 2), ("w5", "b", 1)]
    table = store.evaluate_pairs(write(PAIRS), scores=write(rows), samples=0)
    assert values(table, "direction")["scores"] == pytest.approx(2.5 / 3)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("a", "w1", 1), ("a", "w2", 2), ("a", "w3", "high")], "line 3: the score 'high'"),
        ([("a", "w1", 1), ("a-n", "w1", 2)], "two different scores"),
        ([("w1", "a", 1), ("w2", "a", 2)], "no scores for any pair.*hyponym first"),
        ([("a", "w1"), ("a", "w2")], "no column of scores"),
    ],
)
def test_a_faulty_file_of_scores(store, write, rows, message):
    with pytest.raises(dsmstore.InputError, match=f"mine.tsv.*{message}"):
        store.evaluate_pairs(write(PAIRS), scores=write(rows, "mine.tsv"))


def test_the_row_of_an_unknown_term_is_passed_over(store, write):
    rows = [("term", "rank", "hypernym", "score"), *((pair[0], 1, pair[1], n / 10) for n, pair in enumerate(PAIRS[1:]))]
    plain, with_unknown = (
        store.evaluate_pairs(write(PAIRS), scores=write(rows + more), samples=0) for more in ([], [("qq", "", "", "")])
    )
    assert with_unknown.equals(plain)


def test_spaces_are_compared_on_the_pairs_that_all_of_them_have(store, write, cli):
    table = store.evaluate_pairs(write(PAIRS), "frequency", space=["only_l", "only_m"], samples=50)
    labels = [True, True, False, True]  # only_m lacks w2
    assert values(table, "ap") == pytest.approx(
        {
            "frequency@only_l": average_precision_score(labels, [1, 3, 4, 5]),
            "frequency@only_m": average_precision_score(labels, [5, 3, 2, 1]),
        }
    )
    assert set(values(table, "coverage").values()) == {4 / 5}
    options = "-m", "frequency", "--space", "only_l", "--space", "only_m", "--table", "differences"
    for kind, path in (("pairs", write(PAIRS)), ("bless", write(gold()))):
        (row,) = pl.read_csv(cli("evaluate", kind, store.path, path, *options).stdout_bytes, separator="\t").to_dicts()
        assert {row["measure"], row["other"]} == {"frequency@only_l", "frequency@only_m"}
        assert row["low"] <= row["difference"] <= row["high"]
    assert (
        "no space named 'other'"
        in cli("evaluate", "pairs", store.path, path, *options, "--space", "other", code=2).stderr
    )


def test_the_ap_of_each_concept(store, write):
    concepts = store.evaluate_bless(write(gold()), "frequency", table="concepts", space="only_l")
    assert concepts.columns == ["measure", "concept", *RELATIONS]
    assert dict(concepts["concept", "hyper"].rows()) == pytest.approx({"a-n": (1 + 2 / 3) / 2, "b-n": 0.5, "c-n": 0.5})
    assert concepts["mero"].to_list() == [1 / 4, 1 / 4, None]
    concepts = store.evaluate_pairs(write(PAIRS), "frequency", table="concepts", space="only_l")
    assert concepts.rows() == [("frequency", "a", pytest.approx((1 + 2 / 3) / 2)), ("frequency", "b", 1)]
