"""Damage is found, named and, where the store still has the means, mended."""

import json
import random

import pytest

import dsmstore
from dsmstore.storage import verified
from dsmstore.storage.manifest import read_manifest


def answers(folder):
    """Between them, these read every table."""
    with dsmstore.open(folder) as store:
        views = [store.sql(f"FROM {view} ORDER BY ALL").rows() for view in ("tuples", "features", "isa", "sentences")]
        scores = store.score(("lion", "animal"), ["invcl", "spmi", "embedding"]).rows()
        return views, scores, store.discover(["lion", "cat"], "invcl").rows(), store.discover("cat", "embedding").rows()


def flip(path, at=30, bit=0):
    content = bytearray(path.read_bytes())
    content[at] ^= 1 << bit
    path.write_bytes(content)


def files(folder, part):
    return [folder / file.path for file in part.files.values()]


def test_check_names_each_damaged_file_and_its_cure(folder, cli):
    held = read_manifest(folder)
    flipped, cut, gone = (
        files(folder, part)[0] for part in (held.sources[0], held.space("default"), held.embedding("default"))
    )
    flip(flipped)
    cut.write_bytes(cut.read_bytes()[:-1])
    gone.unlink()
    for options in ([], ["--rebuild"]):
        lines = cli("check", folder, *options, code=4).stderr.splitlines()[-7:]
        assert lines[1].endswith("zoo.tsv. Add it again, or remove it")
        assert lines[2:] == [
            f"  tables/{flipped.name} does not match its checksum",
            "The embedding default. Make it again, or drop it",
            f"  tables/{gone.name} is missing",
            f"The space default. Rebuild it with: dsmstore check {folder} --rebuild",
            f"  tables/{cut.name} is cut short: it has {cut.stat().st_size:,} bytes, not {cut.stat().st_size + 1:,}",
        ]


def test_no_flipped_bit_in_a_small_table_gives_an_answer(folder):
    held = read_manifest(folder)
    for file in set(held.files()) - {*held.sources[1].files.values(), held.text["inflections"]}:
        flip(folder / file.path, at := random.Random(file.path[:12]).randrange(file.bytes))
        with pytest.raises(dsmstore.DamagedStoreError, match=file.path):
            answers(folder)
        flip(folder / file.path, at)


def test_a_large_table_that_cannot_be_read_is_named(folder, monkeypatch, thorough, cli):
    """Large files are read unchecked, so a flip may give a wrong answer, but never a crash or another error."""
    monkeypatch.setattr(verified, "ALWAYS_CHECKED", 0)
    draw, tables = random.Random(0), list(read_manifest(folder).files())
    for _ in range(600 if thorough else 8):
        file = draw.choice(tables)
        flip(folder / file.path, *(place := (draw.randrange(file.bytes), draw.randrange(8))))
        try:
            answers(folder)
        except dsmstore.DamagedStoreError as error:
            assert file.path in str(error)
        flip(folder / file.path, *place)
    flip(weights := files(folder, read_manifest(folder).space("default"))[0], -1)
    assert weights.name in cli("sql", folder, "FROM features", code=4).stderr


def test_no_flipped_bit_in_the_manifest_changes_what_it_says(folder, thorough):
    path, sound = folder / "manifest.json", read_manifest(folder)
    for at in range(0, len(content := path.read_bytes()), 1 if thorough else 29):
        flip(path, at, at % 8)
        try:
            assert read_manifest(folder) == sound
        except dsmstore.StoreError as error:
            assert "manifest.json is damaged" in str(error) or "Upgrade" in str(error)
        path.write_bytes(content)


def test_a_lost_manifest_is_damage_and_its_tables_are_never_written_over(folder, inputs, tmp_path, cli):
    tables, tuples = sorted(folder.glob("tables/*")), dsmstore.open(folder).sql("FROM tuples ORDER BY ALL")
    (folder / "manifest.json").unlink()
    for command in (["check"], ["vacuum"], ["ingest", inputs / "zoo.tsv"]):
        assert "manifest.json is damaged" in cli(command[0], folder, *command[1:], code=4).stderr
    assert sorted(folder.glob("tables/*")) == tables
    saved = dsmstore.ingest(tmp_path / "saved", folder / "tables/tuples-*.parquet")
    assert saved.sql("FROM tuples ORDER BY ALL").equals(tuples)


def test_a_newer_format_is_refused(folder, inputs, cli):
    (folder / "manifest.json").write_text(json.dumps({"dsmstore_format": 3, "laid out": "otherwise"}))
    for command in (["info"], ["vacuum"], ["check", "--rebuild"], ["ingest", inputs / "zoo.tsv"]):
        assert "has format 3, and this release reads up to 2" in cli(command[0], folder, *command[1:], code=1).stderr


def test_what_is_derived_is_rebuilt(folder):
    (store := dsmstore.open(folder)).space("other", weighting="ppmi", top_features=2)
    before, held = answers(folder), read_manifest(folder)
    for path in {*folder.glob("tables/*")} - {
        *(path for part in (*held.sources, *held.embeddings.values()) for path in files(folder, part))
    }:
        path.unlink()
    store.check(rebuild=True)
    assert (answers(folder), read_manifest(folder).spaces) == (before, held.spaces)


def test_damaged_sources_are_mended_by_adding_them_again_or_can_be_removed(folder, inputs, cli):
    before, (zoo, text) = answers(folder), (files(folder, source)[0] for source in read_manifest(folder).sources)
    flip(zoo)
    cli("space", folder, "default", code=4)
    cli("ingest", folder, inputs / "zoo.tsv")
    text.unlink()
    cli("extract", folder, inputs / "text.txt", "--contexts", "none")
    assert answers(folder) == before
    flip(zoo)
    flip(text)
    cli("remove", folder, "zoo.tsv", "text.txt")
    cli("check", folder)


def test_the_only_source_is_mended_too(zoo, tmp_path):
    flip(next(zoo.path.glob("tables/tuples-*")))
    zoo.ingest(tmp_path / "zoo.tsv")
    zoo.check()


@pytest.mark.parametrize(("role", "command"), [("weights", "svd"), ("vectors", "retrofit"), ("tuples", "retrofit")])
def test_damage_never_spreads_to_what_is_built(folder, cli, monkeypatch, role, command):
    monkeypatch.setattr(verified, "ALWAYS_CHECKED", 0)
    for path in folder.glob(f"tables/{role}-*"):
        flip(path)
    assert "does not match its checksum" in cli("vectors", command, folder, code=4).stderr
