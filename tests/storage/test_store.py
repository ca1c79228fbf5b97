import gzip

import polars as pl
import pytest

import dsmstore
from tests.conftest import ZOO


def features(store, space=None):
    return store.sql("FROM features ORDER BY ALL", space=space).rows()


def test_appending_equals_ingesting_at_once_and_rebuilds_every_space(store_of, write):
    more = [*ZOO[6:], ZOO[0]]
    store, whole = store_of(ZOO[:6], weighting="lmi"), store_of([*ZOO[:6], *more], weighting="lmi")
    store.space("other", weighting="ppmi", top_features=2)
    store.ingest(write(more))
    whole.space("other", weighting="ppmi", top_features=2)
    assert (features(store), features(store, "other")) == (features(whole), features(whole, "other"))
    assert store.sql("FROM tuples ORDER BY ALL").equals(whole.sql("FROM tuples"))
    assert store.info()["tuples"][0] == len(ZOO)


def test_a_source_is_known_by_its_content(zoo, tmp_path, write, cli):
    before = (zoo.path / "manifest.json").read_text()
    packed = write(gzip.compress((tmp_path / "zoo.tsv").read_bytes()), "copy.tsv.gz")
    assert cli("ingest", zoo.path, tmp_path / "zoo.tsv", packed).stderr.count("already has") == 2
    assert (zoo.path / "manifest.json").read_text() == before


def test_a_table_is_known_by_its_values(store_of):
    frame = pl.DataFrame(ZOO, orient="row")
    store = store_of(frame)
    store.ingest(pl.concat([frame[:3], frame[3:]], rechunk=False))
    assert store.info()["kind"].to_list() == ["store", "source", "space"]


def test_other_options_replace_a_source(zoo, tmp_path):
    zoo.ingest(tmp_path / "zoo.tsv", columns="3,2,1,4")
    assert zoo.sql("SELECT sum(weight), min(word) FROM tuples").row(0) == (48, "eat-v")
    zoo.ingest(tmp_path / "zoo.tsv", weighting="ppmi")
    assert zoo.sql("SELECT sum(weight), min(word) FROM tuples").row(0) == (48, "animal-n")
    assert zoo.spaces()["weighting"].item() == "ppmi"


def test_remove(zoo, write):
    before = features(zoo)
    zoo.ingest(write([("emu-n", "sbj", "run-v", 2)], "a/day.tsv"), second := write([ZOO[0]], "b/day.tsv"))
    with pytest.raises(dsmstore.UsageError, match="Several sources"):
        zoo.remove("day.tsv")
    zoo.remove(second)
    zoo.remove("day.tsv")
    assert features(zoo) == before
    with pytest.raises(dsmstore.UsageError, match=r"no source named.*zoo.tsv"):
        zoo.remove("day.tsv")
    zoo.remove("zoo.tsv")
    assert zoo.sql("FROM tuples").is_empty()
    assert zoo.score(("lion", "cat"))["missing"].item() == "lion, cat"


@pytest.mark.parametrize(
    ("first", "weighting", "second", "asked"),
    [
        ("a\tl\tc\t1.5\n", None, "b\tl\tc\t2\n", "lmi"),
        ("a\tl\tc\t1\n", "lmi", "b\tl\tc\t2\n", "none"),
        ("a\tl\tc\t1\n", "lmi", "b\tl\tc\t2.5\n", None),
        ("a\tl\tc\t1.5\n", None, "b\tl\tc\n", None),
    ],
)
def test_counts_are_never_added_to_weights(store_of, write, first, weighting, second, asked):
    store = store_of(first, weighting=weighting)
    with pytest.raises(dsmstore.StoreError, match="cannot be added"):
        store.ingest(write(second), weighting=asked)
    assert len(dsmstore.open(store.path).sql("FROM tuples")) == 1


def test_a_folder_of_other_things_is_refused(tmp_path, write):
    with pytest.raises(dsmstore.StoreError, match="holds other things"):
        dsmstore.ingest(tmp_path, write(ZOO, "zoo.tsv"))
    assert [path.name for path in tmp_path.iterdir()] == ["zoo.tsv"]
    with pytest.raises(dsmstore.StoreError, match="is not a store"):
        dsmstore.open(tmp_path)


def test_a_trained_default_is_never_lost_for_want_of_a_name(tmp_path, inputs):
    store = dsmstore.train(tmp_path / "s", inputs / "text.txt", dimensions=16, epochs=1)
    store.train(inputs / "text.txt", dimensions=16, epochs=2)
    trained = store.sql("FROM embeddings")
    store.import_vectors(inputs / "first.vec")
    store.import_vectors(inputs / "second.vec", replace=True)
    assert store.info().filter(kind="embedding")["name"].to_list() == ["default", "default.1"]
    assert store.sql("FROM embeddings", embedding="default.1").equals(trained)
