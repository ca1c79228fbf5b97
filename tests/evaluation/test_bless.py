import sys

import numpy as np
import polars as pl
import pytest
from scipy.stats import f_oneway, zscore

import dsmstore

RELATIONS = ["coord", "hyper", "mero", "random_n"]
FREQUENCIES = {"a": 1, "b": 1, "c": 1, "w1": 1, "w2": 2, "w3": 3, "w4": 4, "w5": 5, "w5b": 5}
GOLD = {
    "a": [("hyper", "w5"), ("coord", "w4"), ("hyper", "w3"), ("mero", "w2"), ("random-n", "w1"), ("attri", "w5b")],
    "b": [("hyper", "w5"), ("coord", "w5b"), ("mero", "w1"), ("random-n", "w2"), ("mero", "unknown"), ("mero", "W3")],
    "c": [("hyper", "w1"), ("coord", "w2")],
}


@pytest.fixture
def store(store_of):
    return store_of([(f"{word}-n", "l", "c", count) for word, count in FREQUENCIES.items()])


def gold(suffix="-n"):
    return [(c + suffix, "class", relation, word + suffix) for c, rows in GOLD.items() for relation, word in rows]


def test_mean_ap_by_hand(store, write):
    expected = (
        (1 / 2 + 1 / 2 + 1) / 3,  # in b, coord ties with hyper
        ((1 + 2 / 3) / 2 + 1 / 2 + 1 / 2) / 3,
        (1 / 4 + 1 / 4) / 2,  # c has no mero
        (1 / 5 + 1 / 3) / 2,
    )
    header = [("concept", "class", "relation", "relatum")]
    for rows in (gold(), gold()[::-1], gold(""), header + gold()):
        table = store.evaluate_bless(write(rows), "frequency")
        assert table.columns == ["measure", *RELATIONS]
        assert table.row(0)[1:] == pytest.approx(expected)


def test_nearest_relata_are_standardised_over_four(store, write):
    nearest = store.evaluate_bless(write(gold()), "frequency", table="nearest")
    assert nearest["concept"].to_list() == ["a-n"] * 4 + ["b-n"] * 4
    assert nearest["relatum"].to_list()[:4] == ["w4-n", "w5-n", "w2-n", "w1-n"]
    assert nearest["z"].to_numpy() == pytest.approx(zscore([[4, 5, 2, 1], [5, 5, 1, 2]], axis=1, ddof=1).ravel())


def test_plot_and_report(store, write, cli, tmp_path):
    measure = write("SELECT hypernym_total AS score FROM overlap", "<b>$x.sql")
    files = "--plot", tmp_path / "b.png", "--report", tmp_path / "b.html"
    result = cli("evaluate", "bless", store.path, write(gold()), "-m", "invcl", "-m", measure, *files)
    assert "11 of 13 pairs" in result.stderr
    assert (tmp_path / "b.png").read_bytes().startswith(b"\x89PNG")
    page = (tmp_path / "b.html").read_text()
    assert all(text in page for text in ("11 of 13 pairs", "0.38", "&lt;b&gt;$x", "data:image/svg+xml"))
    assert "http" not in page


def test_a_plot_names_its_extra_before_any_work(store, cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    result = cli("evaluate", "bless", store.path, tmp_path / "unread.txt", "--plot", tmp_path / "b.png", code=2)
    assert "pip install 'dsmstore[plots]'" in result.stderr


def test_a_file_that_is_not_bless(store, write):
    with pytest.raises(dsmstore.InputError, match="no row has the relation"):
        store.evaluate_bless(write("a\tb\tTrue\n"))


def test_the_real_tuples_give_the_independent_figures(wiki, shared, cli):
    result = cli("evaluate", "bless", wiki.path, shared / "gold/BLESS.txt")
    assert "13,727 of 14,547 pairs" in result.stderr
    assert pl.read_csv(result.stdout_bytes, separator="\t")[RELATIONS].to_numpy() == pytest.approx(
        np.array(
            [
                [0.6937, 0.2341, 0.2230, 0.3073],
                [0.5053, 0.3328, 0.2644, 0.3218],
                [0.6189, 0.2841, 0.2378, 0.3109],
                [0.5194, 0.3286, 0.2577, 0.3204],
                [0.4977, 0.3418, 0.2630, 0.3221],
                [0.2436, 0.2894, 0.3678, 0.4110],
            ]
        ),
        abs=1e-4,
    )
    assert wiki.spaces()["tuples"].item() == 4_975_038
    scores = wiki.score(("lion-n", "animal-n"), "cosine,weedsprec,cosweeds,clarkede,invcl,frequency").row(0)[2:-1]
    assert scores == pytest.approx((0.178827, 0.301651, 0.232257, 0.225576, 0.465139, 6168), abs=1e-6)


def test_tukey_on_the_real_tuples(wiki, shared):
    nearest, tukey = (
        wiki.evaluate_bless(shared / "gold/BLESS.txt", "invcl", table=table).filter(measure="invcl")
        for table in ("nearest", "tukey")
    )
    groups = {relation: nearest.filter(relation=relation)["z"].to_numpy() for relation in RELATIONS}
    assert f_oneway(*groups.values()).pvalue < 0.001
    # The half-width is q * sqrt(MSE / n), and tables give q = 3.64 for four groups and about 800 degrees of freedom.
    margin = 3.64 * np.sqrt(np.mean([group.var(ddof=1) for group in groups.values()]) / len(groups["hyper"]))
    assert len(tukey) == 6
    for _, relation, other, difference, low, _, _, significant in tukey.rows():
        assert difference == pytest.approx(groups[relation].mean() - groups[other].mean())
        assert difference - low == pytest.approx(margin, rel=0.002)
        assert significant == (abs(difference) > margin)


def test_differences_on_the_real_tuples(wiki, shared):
    found = wiki.evaluate_bless(shared / "gold/BLESS.txt", ["invcl", "cosine"], table="differences")
    row = found.filter(measure="invcl", other="cosine").row(0, named=True)
    assert row["difference"] == pytest.approx(0.3418 - 0.2341, abs=1e-3)
    assert 0 < row["low"] < row["difference"] < row["high"]
    assert row["real"]
