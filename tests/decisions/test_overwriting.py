"""No command overwrites what a person has edited."""

import shutil
import subprocess
import sys

import polars as pl
import pytest

from dsmstore import UsageError
from dsmstore.formats.files.written import is_own_output

TERMS = ["lion", "cat"]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.ttl", "a.html", "a.parquet"])
def test_a_file_is_replaced_only_while_it_is_as_written(store, tmp_path, name):
    for _ in range(2):
        store.taxonomy(TERMS, output=(path := tmp_path / name))
    path.write_bytes(edited := path.read_bytes() + b"# mine\n")
    with pytest.raises(UsageError, match="has been edited since dsmstore wrote it"):
        store.taxonomy(TERMS, output=path)
    assert path.read_bytes() == edited


@pytest.mark.parametrize("command", [["review"], ["sql", "SELECT 1"], ["discover", "lion"]])
def test_someone_elses_file_is_kept_and_an_empty_one_is_not(store, cli, write, command):
    path = write("hyponym,hypernym,decision\nlion,cat,accept\n", "r.csv")
    assert "was not written by dsmstore" in cli(command[0], store.path, *command[1:], "-o", path, code=2).stderr
    assert "lion,cat,accept" in path.read_text()
    cli(command[0], store.path, *command[1:], "-o", write("", "empty.csv"))


@pytest.mark.parametrize(
    ("change", "is_free"),
    [({"decision": "accept"}, True), ({"rename": "x"}, False), ({"note": "ask"}, False), ({"evidence": "ask"}, False)],
)
def test_a_recorded_sheet_is_replaced_if_the_store_has_all_that_was_typed(store, tmp_path, change, is_free):
    sheet = store.taxonomy(TERMS, output=(path := tmp_path / "a.csv"))
    sheet.with_columns(**{name: pl.lit(cell) for name, cell in change.items()}).write_csv(path)
    if "rename" not in change:
        store.review(path)
    if is_free:
        assert "accept" in store.taxonomy(TERMS, output=path)["decision"]
    else:
        with pytest.raises(UsageError, match="has been edited"):
            store.taxonomy(TERMS, output=path)


def test_an_edited_file_of_an_export_is_kept(store, tmp_path):
    for replace in (False, True):
        store.export(tmp_path / "project", "dbt", replace=replace)
    model = tmp_path / "project/models/scores.sql"
    model.write_text("SELECT 1")
    with pytest.raises(UsageError, match=r"scores\.sql has been edited"):
        store.export(tmp_path / "project", "dbt", replace=True)
    assert model.read_text() == "SELECT 1"


def test_outputs_are_known_after_the_project_is_copied(store, write, tmp_path):
    notes = write("Mine.", "project/notes.txt")
    store.taxonomy(TERMS, output=notes.with_name("review.csv"))
    store.taxonomy(TERMS, output=notes.with_name("t.ttl"))
    for path in (notes, notes.with_name("piped.tsv")):  # what is appended to a person's file does not make it an output
        with path.open("ab") as file:
            subprocess.run([sys.executable, "-m", "dsmstore", "sql", store.path, "SELECT 1"], stdout=file, check=True)
    notes.with_name("review.csv").write_text("edited")
    notes.with_name("t.ttl").rename(notes.with_name("final.ttl"))
    copy = shutil.copytree(notes.parent, tmp_path / "copy")
    assert [path.name for path in copy.iterdir() if not is_own_output(path)] == ["notes.txt"]
