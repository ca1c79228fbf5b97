"""Writers and readers of one store at the same time."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import dsmstore
from dsmstore.storage.manifest import read_manifest
from dsmstore.storage.transaction import writing
from tests.conftest import ZOO


def features(store):
    return store.sql("FROM features ORDER BY ALL").rows()


def test_processes_that_make_one_store_at_once_lose_nothing(tmp_path, write):
    command = [sys.executable, "-m", "dsmstore", "ingest", tmp_path / "s"]
    writers = [subprocess.Popen([*command, write(rows)], stderr=subprocess.DEVNULL) for rows in ("", ZOO[:1], ZOO[1:3])]
    assert [writer.wait(60) for writer in writers] == [3, 0, 0]
    assert len(features(dsmstore.open(tmp_path / "s"))) == 3


def test_writers_of_every_kind_wait_their_turn_and_lose_nothing(folder, inputs, caplog):
    changes = [
        lambda store: store.ingest(inputs / "more.tsv", skip_bad_rows=True),
        lambda store: store.space("other", weighting="ppmi"),
        lambda store: store.import_vectors(inputs / "second.vec", name="second"),
        lambda store: store.remove("text.txt"),
        lambda store: store.vacuum(0),
    ]
    with ThreadPoolExecutor(len(changes)) as pool:
        with writing(folder):  # so that all have read the same manifest before any of them writes
            running = [pool.submit(change, dsmstore.open(folder)) for change in changes]
            while caplog.text.count("Waiting for another writer") < len(changes):
                with pytest.raises(TimeoutError):
                    running[0].result(0.01)
        assert [one.result() for one in running] == [None] * len(changes)
    (store := dsmstore.open(folder)).check()
    names = [name.rpartition("/")[2] for name in store.info()["name"]]
    assert names == ["store", "zoo.tsv", "more.tsv", "default", "other", "default", "second"]
    assert store.sql("FROM words WHERE word = 'emu-n'", space="other")["tuples"].item() == 1


def test_a_reader_sees_only_whole_commits(store_of, write):
    """Each commit adds 1 to every weight."""
    rows = [(word, "l", "c", 1) for word in "abc"]
    store, query = (
        store_of(rows),
        "SELECT weight FROM tuples UNION SELECT weight FROM features UNION SELECT total FROM words",
    )

    def keep_writing():
        for blanks in range(1, 5):
            store.ingest(write(rows + [()] * blanks))
            store.vacuum()

    first, seen = dsmstore.open(store.path), []
    with ThreadPoolExecutor() as pool:
        writer = pool.submit(keep_writing)
        while not writer.done():
            seen.append(dsmstore.open(store.path).sql(query).item())
        writer.result()
    assert seen == sorted(seen)
    assert (first.sql(query).item(), store.sql(query).item()) == (1, 5)


@pytest.mark.parametrize("has_read", [False, True])
def test_a_reader_whose_files_were_vacuumed_on_request_is_told_to_refresh(zoo, write, has_read):
    reader = dsmstore.open(zoo.path)
    if has_read:
        features(reader)
    zoo.ingest(write([("emu-n", "sbj", "run-v", 2)]))
    zoo.vacuum(keep_hours=0)
    with pytest.raises(dsmstore.StoreError, match="has changed since it was opened") as error:
        features(reader)
    assert not isinstance(error.value, dsmstore.DamagedStoreError)
    reader.refresh()
    assert features(reader) == features(zoo)


def test_vacuum_removes_only_what_dsmstore_wrote_and_no_longer_needs(folder, write):
    mine = {
        write("mine", f"store/{name}")
        for name in ("notes.txt", "tables/mine.parquet", "tables/old/tuples-0123456789abcdef.parquet")
    }
    orphan, before = write("of a killed commit", "store/tables/words-0123456789abcdef.parquet"), set(folder.rglob("*"))
    dsmstore.open(folder).vacuum()
    assert set(folder.rglob("*")) == before - {orphan}
    dsmstore.open(folder).vacuum(0)
    kept = {
        folder / name
        for name in ("manifest.json", ".dsmstore-lock", *(file.path for file in read_manifest(folder).files()))
    }
    assert {path for path in folder.rglob("*") if path.is_file()} == kept | mine < before - {orphan}
