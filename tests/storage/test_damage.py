"""Damage is found, named and, where the store still has the means, mended."""

import itertools
import json
import os
import random
import shutil
import time
from collections import Counter
from functools import partial

import pytest

import dsmstore
from dsmstore.storage import locating, verified
from dsmstore.storage.checksums import checksum
from dsmstore.storage.locating import locate
from dsmstore.storage.manifest import read_manifest


def questions(store):
    """Between them, these read every table that a query can."""
    views = (
        "tuples",
        "features",
        "isa",
        "sentences",
        "text",
        "embeddings",
        "terms",
        "decisions",
        "concordance('lion')",
    )
    yield from (partial(store.sql, f"FROM {view} ORDER BY ALL") for view in views)
    yield partial(store.score, ("lion", "animal"), ["invcl", "spmi", "embedding", "hybrid"])
    yield from (partial(store.discover, ["lion", "cat"], method) for method in ("invcl", "embedding", "hybrid"))


def answers(folder):
    with dsmstore.open(folder) as store:
        return [ask().rows() for ask in questions(store)]


def flip(path, at=30, bit=0):
    """In place, and with the file's times put back."""
    content, status = bytearray(path.read_bytes()), path.stat()
    content[at] ^= 1 << bit
    path.write_bytes(content)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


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


@pytest.fixture
def remembering(monkeypatch, tmp_path):
    """Every file counts as large, and so is remembered once it has been verified."""
    monkeypatch.setattr(verified, "ALWAYS_CHECKED", 0)
    monkeypatch.setattr(verified, "cache_folder", lambda: tmp_path / "cache")


def test_a_flipped_bit_gives_the_right_answer_or_exit_4(folder, inputs, remembering, thorough, record_property):
    (store := dsmstore.open(folder)).extract(inputs / "more.txt", terms=inputs / "terms.txt", find_terms=True)
    store.review([("lion", "cat", "accept")])
    right, tables = answers(folder), sorted(set(read_manifest(folder).files()), key=lambda file: file.path)
    draw, outcomes = random.Random(0), Counter()
    for file in itertools.islice(itertools.cycle(tables), 300 if thorough else len(tables)):
        time.sleep(verified.TICK / 1e9)
        locate(folder, file)  # so that it is remembered as sound
        flip(folder / file.path, *(place := (draw.randrange(file.bytes), draw.randrange(8))))
        try:
            assert answers(folder) == right
            outcomes["right"] += 1
        except dsmstore.DamagedStoreError as error:
            assert file.path in str(error)
            outcomes["exit 4"] += 1
        flip(folder / file.path, *place)
    record_property("outcomes", dict(outcomes))
    assert outcomes["exit 4"] > 0.8 * outcomes.total()


def test_an_open_store_notices_a_flip(folder):
    store = dsmstore.open(folder)
    right = store.sql("FROM embeddings")
    flip(vectors := files(folder, read_manifest(folder).embedding("default"))[0])
    with pytest.raises(dsmstore.DamagedStoreError, match=vectors.name):
        store.sql("FROM embeddings")
    flip(vectors)
    assert store.sql("FROM embeddings").equals(right)


def test_a_large_file_is_read_whole_only_once(tmp_path, inputs, remembering, monkeypatch):
    read = []
    monkeypatch.setattr(locating, "checksum", lambda path: read.append(path.parents[1].name) or checksum(path))
    written = dsmstore.ingest(tmp_path / "written", inputs / "zoo.tsv").path
    copied = shutil.copytree(written, tmp_path / "copied")
    time.sleep(verified.TICK / 1e9)
    read.clear()
    for folder in (written, copied) * 3:
        locate(folder, read_manifest(folder).space("default").files["weights"])
    assert read == ["copied"]


def test_no_flipped_bit_in_the_manifest_changes_what_it_says(folder, thorough):
    path, sound = folder / "manifest.json", read_manifest(folder)
    for at in range(0, len(content := path.read_bytes()), 1 if thorough else 29):
        flip(path, at, at % 8)
        try:
            assert read_manifest(folder) == sound
        except dsmstore.StoreError as error:
            assert "manifest.json is damaged" in str(error)
        path.write_bytes(content)


@pytest.mark.parametrize("digit", "01269")
def test_a_changed_format_number_is_damage(folder, cli, digit):
    path = folder / "manifest.json"
    path.write_text(path.read_text().replace('"dsmstore_format": 3', f'"dsmstore_format": {digit}'))
    assert "manifest.json is damaged" in cli("check", folder, code=4).stderr


def test_a_lost_manifest_is_damage_and_its_tables_are_never_written_over(folder, inputs, tmp_path, cli):
    tables, tuples = sorted(folder.glob("tables/*")), dsmstore.open(folder).sql("FROM tuples ORDER BY ALL")
    (folder / "manifest.json").unlink()
    for command in (["check"], ["vacuum"], ["ingest", inputs / "zoo.tsv"]):
        assert "manifest.json is damaged" in cli(command[0], folder, *command[1:], code=4).stderr
    assert sorted(folder.glob("tables/*")) == tables
    saved = dsmstore.ingest(tmp_path / "saved", folder / "tables/tuples-*.parquet")
    assert saved.sql("FROM tuples ORDER BY ALL").equals(tuples)


def test_a_newer_format_is_refused(folder, inputs, cli):
    (folder / "manifest.json").write_text(json.dumps({"dsmstore_format": 4, "laid out": "otherwise"}))
    for command in (["info"], ["vacuum"], ["check", "--rebuild"], ["ingest", inputs / "zoo.tsv"]):
        assert "has format 4, and this release reads up to 3" in cli(command[0], folder, *command[1:], code=1).stderr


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


def test_terms_and_decisions_are_mended_as_check_says(folder, inputs, cli):
    (store := dsmstore.open(folder)).extract(terms=inputs / "terms.txt", find_terms=True)
    store.review(inputs / "sheet.csv")
    before, held = answers(folder), read_manifest(folder)
    cli("remove", folder, "decisions", code=2)
    for file in (*held.terms.values(), held.decisions):
        flip(folder / file.path)
    said = cli("check", folder, code=4).stderr
    assert all(cure in said for cure in ("--terms FILE --replace", "--rebuild", f"remove {folder} decisions"))
    cli("remove", folder, "decisions")
    cli("extract", folder, "--terms", inputs / "terms.txt", "--replace")
    cli("check", folder, "--rebuild")
    cli("review", folder, inputs / "sheet.csv")
    assert answers(folder) == before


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
