"""A store may come from anyone. Opening it runs nothing of theirs, and stays inside its folder."""

import functools
import operator
import random
from dataclasses import asdict

import polars as pl
import pytest

import dsmstore
from dsmstore.storage.checksums import checksum
from dsmstore.storage.manifest import File, read_manifest


def places(value, path=()):
    """The path to each value of a JSON document."""
    inside = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [found for key, one in inside for found in [(*path, key), *places(one, (*path, key))]]


def test_any_value_in_a_manifest_gives_an_answer_or_one_of_our_errors(folder, forge, tmp_path, thorough):
    trap = f"1); COPY (SELECT 1) TO '{tmp_path / 'ran'}'; --"
    values = [trap, f"'{trap}", "../../x", None, -1, 10**30, 1.5, True, [], {}, [{}]]
    cases = [(place, value) for place in places(asdict(read_manifest(folder))) for value in values]
    opened = 0
    for (*parents, key), value in cases if thorough else random.Random(0).sample(cases, 60):
        forge(lambda fields: functools.reduce(operator.getitem, parents, fields).__setitem__(key, value))  # noqa: B023
        try:
            with dsmstore.open(folder, threads=1) as store:
                opened += 1
                store.info()
                store.sql("FROM tuples, features, embeddings, isa LIMIT 1")
                if "recipe" in parents or "retired" in parents:
                    store.check(rebuild=True)
        except dsmstore.DsmError:
            pass
    assert opened
    assert [path.name for path in tmp_path.iterdir()] == ["store"]


@pytest.mark.parametrize("path", ["../out.parquet", "/tmp/out.parquet", "tables/*.parquet", "tables/../../out.parquet"])
def test_a_path_must_name_a_table(folder, forge, path):
    forge(lambda fields: fields["sources"][0]["files"]["tuples"].update(path=path))
    with pytest.raises(dsmstore.DamagedStoreError, match="inside the store"):
        dsmstore.open(folder)


@pytest.mark.parametrize("name", ["manifest.json", "tables", "tables/tuples-*"])
def test_no_link_is_followed_out_of_the_store(folder, tmp_path, cli, name):
    inside = next(folder.glob(name))
    inside.symlink_to(inside.rename(tmp_path / "outside"))
    before = set(tmp_path.glob("outside/*"))
    for command in (["sql", "FROM tuples"], ["check"], ["space", "other"]):
        assert "link" in cli(command[0], folder, *command[1:], code=4).stderr
    cli("vacuum", folder, "--keep-hours", 0, code=0 if "*" in name else 4)
    assert set(tmp_path.glob("outside/*")) == before


def test_no_write_follows_a_link(folder, write, cli):
    mine = write("mine", "outside/file")
    (folder / ".dsmstore-scratch").symlink_to(mine.parent)
    cli("space", folder, "other")
    (folder / ".dsmstore-lock").unlink()
    (folder / ".dsmstore-lock").symlink_to(mine)
    cli("space", folder, "other", code=1)
    assert [path.read_text() for path in mine.parent.iterdir()] == ["mine"]


def test_a_link_to_a_whole_store_is_followed(folder, tmp_path, cli):
    (tmp_path / "link").symlink_to(folder)
    cli("space", tmp_path / "link", "other")
    cli("check", tmp_path / "link")


@pytest.mark.parametrize("change", [pl.col("word_id") // 2, -pl.col("word_id"), pl.col("features") * 1000])
def test_forged_ids_never_reach_a_kernel(folder, forge, change):
    words = pl.read_parquet(folder / read_manifest(folder).space("default").files["words"].path).with_columns(change)
    words.write_parquet(path := folder / "tables/words-0123456789abcdef.parquet")
    file = File(f"tables/{path.name}", len(words), path.stat().st_size, checksum(path))
    forge(lambda fields: fields["spaces"]["default"]["files"].update(words=asdict(file)))
    with pytest.raises(dsmstore.DamagedStoreError, match="does not match its words"):
        dsmstore.open(folder).discover(method="invcl")


def test_sql_cannot_change_a_store_through_its_views(folder, cli):
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    for view in ("tuples", "features", "embeddings", "dsm.words"):
        for statement in ("DELETE FROM {0}", "UPDATE {0} SET word = 'x'", "INSERT INTO {0} FROM {0}"):
            cli("sql", folder, f"FROM features, {view} LIMIT 0; {statement.format(view)}", code=1)
    cli("sql", folder, "DROP VIEW tuples; CREATE TABLE tuples AS SELECT 1; CHECKPOINT")
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize("name", ["../up", "a/b", "..", "", "it's", "a\n", "x" * 65])
def test_names_cannot_become_paths(folder, inputs, name):
    store = dsmstore.open(folder)
    with pytest.raises(dsmstore.UsageError, match="cannot name a space"):
        store.space(name)
    with pytest.raises(dsmstore.UsageError, match="cannot name an embedding"):
        store.import_vectors(inputs / "first.vec", name=name)
