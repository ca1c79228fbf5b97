"""An embedding that was derived from what has since changed says so, in `info` and at each use."""

import shutil

import pytest

import dsmstore
from tests.storage.test_format1 import FROZEN

MAKERS = {
    "svd": "vectors svd STORE --dimensions 2 --name mine",
    "retrofit": "vectors retrofit STORE --name mine",
    "train": "train STORE --dimensions 4 --epochs 1 --name mine",
}


def is_stale(folder, name):
    return "out of date" in dsmstore.open(folder).info().filter(kind="embedding", name=name)["details"].item()


@pytest.mark.parametrize("maker", MAKERS)
def test_it_is_out_of_date_until_it_is_made_again(folder, inputs, cli, maker):
    make = [folder if word == "STORE" else word for word in MAKERS[maker].split()]
    uses = (
        ["score", folder, "lion", "cat", "-m", "embedding"],
        ["discover", folder, "lion", "-m", "embedding"],
        ["sql", folder, "SELECT count(*) FROM embeddings"],
    )
    cli(*make)
    assert not is_stale(folder, "mine")
    said = cli("extract", folder, inputs / "more.txt").stderr
    assert "The embedding mine is out of date" in said and "STORE" not in said
    assert is_stale(folder, "mine") and not is_stale(folder, "default")
    for use in uses:
        assert cli(*use, "--embedding", "mine").stderr.count("out of date") == 1
        assert "out of date" not in cli(*use).stderr
    assert "out of date" not in cli("score", folder, "lion", "cat", "-m", "invcl", "--embedding", "mine").stderr
    cli("remove", folder, "more.txt")
    assert not is_stale(folder, "mine")
    cli("extract", folder, inputs / "more.txt")
    cli(*make)
    assert not is_stale(folder, "mine")


def test_what_was_refined_from_it_is_out_of_date_too(folder, inputs):
    store = dsmstore.open(folder)
    store.space("other", weighting="ppmi")
    store.svd(space="other", dimensions=2)
    store.retrofit({"hyponym": ["lion-n"], "hypernym": ["animal-n"]}, init="svd")
    store.drop_space("other")
    assert not is_stale(folder, "retrofit")
    store.ingest(inputs / "more.tsv", skip_bad_rows=True)
    assert is_stale(folder, "svd") and is_stale(folder, "retrofit")


def test_a_word_that_is_spelled_anew_outdates_it(tmp_path, write):
    rows = "cat\tobj\tfeed\t2\ncat\tobj\tsee\t1\ndog\tobj\tfeed\t1\n{}\tobj\tsee\t3\n"
    store = dsmstore.ingest(tmp_path / "s", write(rows.format("loin"), "a.tsv"))
    store.svd(dimensions=2)
    store.ingest(write(rows.format("lion"), "a.tsv"), replace=True)
    assert is_stale(store.path, "svd")


def test_a_space_that_is_only_written_anew_outdates_nothing(tmp_path):
    store = dsmstore.open(shutil.copytree(FROZEN / "store", tmp_path / "s"))
    store.svd(dimensions=2)
    store.retrofit({"hyponym": ["lion"], "hypernym": ["animal"]}, init="svd")
    store.check(rebuild=True)
    assert not is_stale(store.path, "svd") and not is_stale(store.path, "retrofit")
    store.space("default", weighting="ppmi", top_features=1)
    store.check(rebuild=True)
    assert is_stale(store.path, "svd") and is_stale(store.path, "retrofit")
