"""Each file counts once, however it is named, and nothing goes unasked."""

import json
import shutil
from pathlib import Path

import duckdb
import polars as pl
import pytest

import dsmstore
from dsmstore.errors import InputError
from dsmstore.ingestion import corpus_files, sources
from tests.storage.test_format1 import FROZEN

COMMANDS = {
    "extract": ("txt", "A {} is an animal.\n"),
    "ingest": ("tsv", "{}\tisa\tanimal\t1\n"),
}


class Folder:
    """Files that each say one thing is an animal, for either command."""

    def __init__(self, command, cli, write):
        self.command, self.cli, self._write = command, cli, write
        self.extension, self._text = COMMANDS[command]

    def write(self, name, animal):
        self._write(self._text.format(animal), f"docs/{name}.{self.extension}")
        return f"docs/{name}.{self.extension}"

    def add(self, *arguments, code=0):
        return self.cli(self.command, "s", *arguments, code=code).stderr

    def counts(self):
        return dict(dsmstore.open("s").sql("SELECT hyponym, count FROM isa").rows())


@pytest.fixture(params=[(command, most) for command in COMMANDS for most in (32, 1)], ids=str)
def docs(request, cli, write, tmp_path, monkeypatch):
    """With lion and cat. Where more than one file is many, they become one source."""
    monkeypatch.chdir(tmp_path)
    for module in (corpus_files, sources):
        monkeypatch.setattr(module, "MOST_APART", request.param[1])
    folder = Folder(request.param[0], cli, write)
    folder.files = [folder.write("a", "lion"), folder.write("b", "cat")]
    return folder


def test_a_file_counts_once_however_it_is_named(docs, tmp_path):
    docs.add(f"docs/*.{docs.extension}")
    third = docs.write("c", "dog")
    docs.add(f"docs/*.{docs.extension}")
    (tmp_path / "link").symlink_to("docs")
    tables = set((tmp_path / "s" / "tables").iterdir())
    assert "nothing to add" in docs.add("docs", *docs.files, tmp_path / third, "link")
    assert docs.counts() == {"lion": 1, "cat": 1, "dog": 1}
    assert set((tmp_path / "s" / "tables").iterdir()) == tables


def test_a_changed_file_is_refused_with_both_cures(docs, tmp_path):
    docs.add(*docs.files)
    changed = docs.write("a", "loin")
    for name in (changed, tmp_path / changed, "docs"):
        said = docs.add(name, code=3)
        assert all(part in said for part in (f"a.{docs.extension}", "--replace", "--append"))
    docs.add("docs", "--replace", "--append", code=2)
    assert docs.counts() == {"lion": 1, "cat": 1}
    docs.add(changed, "--replace")
    assert docs.counts() == {"loin": 1, "cat": 1}
    docs.write("b", "dog")
    for options in (["--append"], ["--append"], []):
        docs.add("docs", *options)
    assert docs.counts() == {"loin": 1, "cat": 1, "dog": 1}
    docs.add("docs", "--replace")
    assert docs.counts() == {"loin": 1, "dog": 1}


def test_equal_bytes_count_again_only_with_append(docs):
    docs.add("docs")
    copy = docs.write("c", "lion")
    assert "--append" in docs.add(copy)
    assert docs.counts() == {"lion": 1, "cat": 1}
    docs.add(copy, "--append")
    assert docs.counts() == {"lion": 2, "cat": 1}
    docs.cli("remove", "s", copy)
    assert docs.counts() == {"lion": 1, "cat": 1}


def test_a_copy_takes_over_when_its_original_is_replaced(docs):
    docs.write("c", "lion")
    docs.add("docs")
    docs.write("a", "dog")
    docs.add("docs", "--replace")
    assert docs.counts() == {"lion": 1, "cat": 1, "dog": 1}


def test_a_file_is_still_known_when_its_project_has_moved(docs, tmp_path, monkeypatch):
    docs.add("docs")
    (moved := tmp_path / "moved").mkdir()
    for name in ("s", "docs"):
        (tmp_path / name).rename(moved / name)
    monkeypatch.chdir(moved)
    first = Path(docs.files[0])
    first.write_text(first.read_text().replace("lion", "loin"))
    assert "--replace" in docs.add("docs", code=3)
    docs.add("docs", "--replace")
    assert docs.counts() == {"loin": 1, "cat": 1}
    docs.cli("remove", "s", moved / docs.files[1])
    assert docs.counts() == {"loin": 1}


def test_a_file_that_is_renamed_and_edited_stops_the_command(docs):
    docs.add("docs")
    Path(docs.files[0]).rename(f"docs/c.{docs.extension}")
    docs.add("docs")
    assert docs.counts() == {"lion": 1, "cat": 1}
    docs.write("c", "loin")
    for options in ([], ["--replace"]):
        said = docs.add("docs", *options, code=3)
        assert all(part in said for part in ("docs/a.", "docs/c.", "--sync", "--append"))
    docs.add("docs", "--sync")
    assert docs.counts() == {"loin": 1, "cat": 1}


def test_an_inbox_keeps_what_is_gone_and_asks_only_once(docs):
    docs.add("docs")
    Path(docs.files[0]).unlink()
    assert "--sync" in docs.add("docs")
    docs.write("c", "dog")
    docs.add("docs", code=3)
    docs.add("docs", "--append")
    docs.write("d", "emu")
    docs.add("docs")
    assert docs.counts() == {"lion": 1, "cat": 1, "dog": 1, "emu": 1}
    docs.add("docs", "--sync")
    assert docs.counts() == {"cat": 1, "dog": 1, "emu": 1}


def test_append_keeps_the_other_columns_of_a_file(tmp_path, write):
    file = write("word\tlink\tcontext\tother\nlion\tisa\tanimal\tcat\n", "a.tsv")
    store = dsmstore.ingest(tmp_path / "s", file, columns="word,link,context")
    for _ in range(2):
        store.ingest(file, columns="word,link,other", append=True)
    assert sorted(store.sql("FROM isa").rows()) == [("lion", "animal", 1), ("lion", "cat", 1)]


def test_an_empty_name_removes_nothing(docs, monkeypatch):
    monkeypatch.chdir("docs")
    docs.cli(docs.command, "../s", ".")
    docs.cli("remove", "../s", "", code=2)


def test_one_file_or_a_whole_folder_is_removed(docs):
    docs.write("c", "dog")
    docs.add("docs")
    docs.cli("remove", "s", f"b.{docs.extension}")
    assert docs.counts() == {"lion": 1, "dog": 1}
    docs.add(f"docs/b.{docs.extension}")
    assert docs.counts() == {"lion": 1, "cat": 1, "dog": 1}
    docs.cli("remove", "s", "docs")
    assert docs.counts() == {}


@pytest.mark.parametrize("command", COMMANDS)
def test_many_files_leave_the_manifest_small(command, cli, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    docs = Folder(command, cli, write)
    docs.add(*(docs.write(number, f"lion{number}") for number in range(300)))
    assert len(docs.counts()) == 300
    assert dsmstore.open("s").info().filter(kind="source")["name"].to_list() == ["docs"]
    assert (tmp_path / "s" / "manifest.json").stat().st_size < 10_000


def test_a_parquet_folder_and_its_files_count_once(tmp_path):
    (folder := tmp_path / "parts").mkdir()
    for word in ("lion", "cat"):
        pl.DataFrame({"word": word, "link": "isa", "context": "animal"}).write_parquet(folder / f"{word}.parquet")
    for number, names in enumerate(([folder, folder / "*.parquet"], [folder / "*.parquet", folder])):
        for name in names:
            store = dsmstore.ingest(tmp_path / str(number), name)
        assert store.sql("SELECT list(count) FROM isa").item().to_list() == [1, 1]


def test_a_table_loses_no_row_unasked(tmp_path):
    def ingest(*words, **options):
        pl.DataFrame({"word": words, "link": "isa", "context": "animal"}).write_parquet(folder / "part.parquet")
        return dict(dsmstore.ingest(tmp_path / "s", folder, **options).sql("SELECT hyponym, count FROM isa").rows())

    (folder := tmp_path / "table").mkdir()
    ingest("lion", "cat", "dog")
    assert ingest("lion", "lion", "cat", "dog", "emu") == {"lion": 2, "cat": 1, "dog": 1, "emu": 1}
    for fewer in (["lion", "lion", "cat", "dog", "ant"], ["lion", "cat", "dog", "emu"]):
        with pytest.raises(dsmstore.InputError, match=r"lost or lowered 1 tuple .*--replace.*--append"):
            ingest(*fewer)
    assert ingest("lion", "ant", append=True) == {"lion": 3, "cat": 1, "dog": 1, "emu": 1, "ant": 1}
    assert ingest("bee", replace=True) == {"bee": 1}


def test_a_table_of_ready_made_weights_may_be_weighed_anew(tmp_path):
    (folder := tmp_path / "table").mkdir()
    for weight in (2.5, 0.5):
        pl.DataFrame({"word": ["cat"], "context": "purr", "weight": weight}).write_parquet(folder / "part.parquet")
        assert dsmstore.ingest(tmp_path / "s", folder).sql("SELECT weight FROM tuples").item() == weight


@pytest.mark.parametrize(("old", "new"), [("a.tsv", "b.tsv"), ("a/1.tsv", "b/1.tsv")])
def test_tuples_that_are_renamed_and_edited_count_once(tmp_path, write, old, new):
    before, after = (tmp_path / name.partition("/")[0] for name in (old, new))
    write("lion\tisa\tanimal\t1\n", old)
    store = dsmstore.ingest(tmp_path / "s", before)
    before.rename(after)
    write("lion\tisa\tanimal\t2\n", new)
    with pytest.raises(InputError, match=r"give --append.*give --sync"):
        store.ingest(after)
    store.ingest(after, sync=True)
    assert store.sql("SELECT count FROM isa").item() == 2


def test_each_days_counts_may_be_deleted_once_they_are_appended(tmp_path, write):
    for day in (1, 2, 2):
        store = dsmstore.ingest(tmp_path / "s", path := write(f"lion\tisa\tanimal\t{day}\n", f"{day}.tsv"), append=True)
        path.unlink()
    assert store.sql("SELECT count FROM isa").item() == 3


def test_a_database_file_is_still_known_when_its_project_has_moved(tmp_path, monkeypatch):
    def ingest(folder, word=None, **options):
        monkeypatch.chdir(next(tmp_path.glob("project*")).rename(tmp_path / folder))
        with duckdb.connect("a.duckdb") as database:
            database.execute("CREATE TABLE IF NOT EXISTS tuples (word TEXT, link TEXT, context TEXT)")
            if word:
                database.execute("INSERT INTO tuples VALUES (?, 'isa', 'animal')", [word])
        return dict(dsmstore.ingest("s", "a.duckdb", **options).sql("SELECT hyponym, count FROM isa").rows())

    (tmp_path / "project").mkdir()
    ingest("project1", "lion")
    assert ingest("project2") == {"lion": 1}
    assert ingest("project2", "cat") == {"lion": 1, "cat": 1}
    assert ingest("project3", "dog") == {"lion": 1, "cat": 1, "dog": 1}


def test_what_the_store_cannot_make_again_goes_only_with_replace(tmp_path, write):
    corpus = write("A lion is an animal.\n", "a.txt")
    store = dsmstore.extract(tmp_path / "s", corpus, keep_text=False)
    with pytest.raises(dsmstore.InputError, match="--replace"):
        store.extract(corpus, contexts="none", keep_text=False)
    store.extract(corpus, keep_text=True, replace=True)
    with pytest.raises(dsmstore.InputError, match="--replace"):
        store.extract(corpus, keep_text=False)
    windows = store.sql("FROM tuples")
    store.extract(corpus, contexts="none")
    corpus.unlink()
    store.extract(contexts="window")
    assert store.sql("FROM tuples").equals(windows)


def test_training_spares_imported_vectors(folder, inputs):
    store = dsmstore.open(folder)
    imported = store.sql("FROM embeddings")
    for _ in range(2):
        store.train(dimensions=4, epochs=1)
    assert store.info().filter(kind="embedding")["name"].to_list() == ["default", "default.1"]
    assert store.sql("FROM embeddings", embedding="default.1").equals(imported)


def test_training_spares_walks_over_an_outside_taxonomy(folder):
    store = dsmstore.open(folder)
    pairs = {"hyponym": ["oak", "elm"], "hypernym": ["tree", "tree"]}
    store.train(name="mine", method="walks", taxonomy=pairs, dimensions=4, epochs=1)
    store.train(name="mine", dimensions=4, epochs=1)
    assert sorted(store.sql("SELECT word FROM embeddings", embedding="mine.1")["word"]) == ["elm", "oak", "tree"]


def test_format_1_knows_its_files_by_their_names(tmp_path, write, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store = dsmstore.open(shutil.copytree(FROZEN / "store", "s"))
    before = json.loads((tmp_path / "s" / "manifest.json").read_text())["sources"]
    changed = write("lion\tisa\tcat\t1\n", "isa.tsv")
    with pytest.raises(dsmstore.InputError, match="--replace"):
        store.ingest(changed)
    store.ingest(changed, replace=True)
    assert store.sql("FROM isa").rows() == [("lion", "cat", 1)]
    after = json.loads((tmp_path / "s" / "manifest.json").read_text())
    assert (
        after["dsmstore_format"] == 3
        and after["sources"][0]["files"]["tuples"].items() > before[0]["files"]["tuples"].items()
    )
