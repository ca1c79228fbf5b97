"""A store remembers its folders, tables and settings, and `build` brings it up to date."""

import shutil
from pathlib import Path

import duckdb
import polars as pl
import pytest

import dsmstore
from dsmstore.formats.documents.corpora import Reading
from dsmstore.formats.documents.texts import read_texts
from dsmstore.resources import Resources
from dsmstore.storage.manifest import read_manifest
from tests.extraction.kept_text.test_kept import anywhere_in
from tests.models.embeddings.models import write_model
from tests.storage.old_formats import as_format_1, as_format_2

PRODUCTS = {
    "sku": [7, 8],
    "title": ["Mouse", "Mouse"],
    "about": ["A mouse is a device.", "A trackball is a device."],
}


@pytest.fixture(autouse=True)
def docs(tmp_path, write, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    put("docs/a.txt", "A lion is an animal.")
    put("docs/b.txt", "A zorblat is an animal.")


def put(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())


def counts(store="s"):
    return dict(dsmstore.open(store).sql("SELECT hyponym, count FROM isa").rows())


def documents():
    return sorted(set(dsmstore.open("s").sql("FROM text")["document"]))


def test_the_language_is_kept_from_any_working_folder(cli, monkeypatch):
    put("fr/a.txt", "Le chêne est un arbre.")
    cli("build", "s", "fr", "--language", "fr")
    put("fr/b.txt", "Le hêtre est un arbre.")
    cli("build", "s", "fr")
    put("fr/c.txt", "Le bouleau est un arbre.")
    monkeypatch.chdir("docs")
    cli("build", "../s")
    monkeypatch.chdir("..")
    put("more.txt", "Le pin est un arbre.")
    cli("build", "s", "more.txt")
    assert counts() == {"chêne": 1, "hêtre": 1, "bouleau": 1, "pin": 1}
    assert documents() == ["fr/a.txt", "fr/b.txt", "fr/c.txt", "more.txt"]


def test_windows_and_embeddings_keep_their_settings():
    store = dsmstore.extract("s", "docs", window=5, keep_case=True)
    store.train(dimensions=6, min_count=1)
    store.train(name="wide", window=9, min_count=1)
    store.train(name="wide", dimensions=4)
    store.svd(dimensions=2)
    put("docs/c.txt", "An Emu is a bird.")
    store.build()
    manifest = read_manifest(Path("s"))
    assert {(one.options["size"], one.options["lower_case"]) for one in manifest.sources} == {(5, False)}
    assert [manifest.embeddings[name].dimensions for name in ("default", "wide", "svd")] == [6, 4, 2]
    assert manifest.embeddings["wide"].recipe["window"] == 9
    assert not store.info()["details"].str.contains("out of date").any()
    assert all("bird" in store.sql("FROM embeddings", embedding=name)["word"] for name in ("default", "wide", "svd"))


def test_the_default_embedding_keeps_its_method():
    store = dsmstore.build("s", "docs")
    store.train(method="hypervec", min_count=1, dimensions=4)
    put("docs/c.txt", "An emu is a bird.")
    store.build()
    default = read_manifest(Path("s")).embeddings["default"]
    assert (default.recipe["method"], default.dimensions) == ("hypervec", 4)
    assert "emu" in store.sql("FROM embeddings")["word"]


def test_encoded_vectors_keep_the_given_terms_and_lose_removed_words(tmp_path):
    def encoded():
        return set(store.sql("FROM embeddings", embedding="encoded")["word"])

    store = dsmstore.build("s", "docs")
    store.encode(model=write_model(tmp_path / "model"), terms=[["quokka"]])
    store.svd(dimensions=2)
    put("docs/b.txt", "A snark is an animal.")
    store.build(replace=True, encode=True)
    assert encoded() & {"quokka", "snark", "zorblat"} == {"quokka", "snark"}
    store.remove("docs/b.txt")
    store.vacuum()
    assert "quokka" in encoded() and not any(anywhere_in(store.path, word) for word in ("zorblat", "snark"))


def test_an_encoding_for_one_file_leaves_the_others_alone(cli):
    put("docs/c.txt", "A comté is a cheese.")
    cli("build", "s", "docs")
    put("docs/d.txt", "A gruyère is a cheese.".encode("cp1252"))
    cli("build", "s", "docs", "--encoding", "cp1252")
    put("docs/e.csv", "text\nA pélardon is a cheese.\n")
    for options in ([], ["--sync"]):
        cli("build", "s", *options)
        assert counts().keys() >= {"comté", "gruyère", "pélardon"}


@pytest.mark.parametrize("is_old", [False, True])
def test_a_copied_project_counts_an_edited_file_once(cli, is_old, monkeypatch):
    dsmstore.build("s", "docs")
    if is_old:
        as_format_2(Path("s"))
    monkeypatch.chdir(shutil.copytree(".", "../copy"))
    put("docs/a.txt", "A lion is an animal. It roars.")
    assert "Replaced docs/a.txt." in cli("build", "s", "--replace").stderr
    assert counts() == {"lion": 1, "zorblat": 1}
    assert len(dsmstore.open("s").concordance("roars")) == 1


def test_a_copied_project_whose_files_are_all_renamed_stops_the_build(cli, monkeypatch):
    cli("build", "s", "docs/a.txt")
    monkeypatch.chdir(shutil.copytree(".", "../copy"))
    Path("docs/a.txt").rename("docs/lions.txt").write_text("A lion is an animal. It roars.")
    assert "--sync" in cli("build", "s", "docs/lions.txt", code=3).stderr
    cli("build", "s", "docs/lions.txt", "--sync")
    assert counts() == {"lion": 1}


def test_a_copied_project_whose_tuples_are_renamed_and_edited_counts_them_once(cli, monkeypatch):
    put("a.tsv", "lion\tisa\tanimal\t1\n")
    cli("ingest", "s", "a.tsv")
    monkeypatch.chdir(shutil.copytree(".", "../copy"))
    Path("a.tsv").rename("b.tsv").write_text("lion\tisa\tanimal\t2\n")
    assert "--sync" in cli("ingest", "s", "b.tsv", code=3).stderr
    cli("ingest", "s", "b.tsv", "--sync")
    assert counts() == {"lion": 2}


def test_a_list_of_terms_moves_with_its_project(monkeypatch):
    put("docs/c.txt", "A sea lion is no sea cow.")
    put("terms.txt", "sea lion\n")
    dsmstore.extract("s", "docs", terms="terms.txt")
    listed = read_manifest(Path("s")).terms["listed"]
    for place in ("../moved", "../again"):
        monkeypatch.chdir(Path.cwd().rename(place))
        dsmstore.extract("s", "docs", terms="terms.txt")
        assert read_manifest(Path("s")).terms["listed"] == listed
    put("terms.txt", "sea cow\n")
    words = dsmstore.extract("s", terms="terms.txt", replace=True).sql("FROM words")["word"]
    assert "sea cow" in words and "sea lion" not in words


@pytest.mark.parametrize("corpus", ["docs", "."])
def test_a_store_that_moves_alone_still_finds_its_folder(corpus):
    dsmstore.build("s", corpus)
    Path("../far/away").mkdir(parents=True)
    put("docs/c.txt", "An emu is an animal.")
    dsmstore.build(moved := Path("s").rename("../far/away/s"))
    assert counts(moved) == {"lion": 1, "zorblat": 1, "emu": 1}


def test_a_folder_that_is_renamed_and_edited_stops_the_build(cli):
    cli("build", "s", "docs")
    Path("docs").rename("papers")
    put("papers/a.txt", "A lion is an animal. It roars.")
    assert "--sync" in cli("build", "s", "papers", code=3).stderr
    cli("build", "s", "papers", "--sync")
    assert documents() == ["papers/a.txt", "papers/b.txt"]
    assert [origin.name for origin in read_manifest(Path("s")).origins] == ["papers"]


def test_a_missing_folder_empties_no_store(cli):
    cli("build", "s", "docs")
    shutil.rmtree("docs")
    assert "docs/a.txt" in cli("build", "s").stderr
    cli("build", "s", "--sync", code=1)
    assert counts() == {"lion": 1, "zorblat": 1}


def test_a_removed_folder_goes_whole_after_a_move(monkeypatch):
    dsmstore.extract("s", "docs")
    put("docs/new.txt", "An emu is an animal.")
    dsmstore.extract("s", "docs/new.txt")
    monkeypatch.chdir(Path.cwd().rename("../moved"))
    dsmstore.open("s").remove("docs/")
    assert documents() == [] and read_manifest(Path("s")).origins == []


@pytest.mark.parametrize(("name", "file"), [("docs/b.txt", "docs/b.txt"), ("docs/sub", "docs/sub/b.txt")])
def test_what_was_removed_stays_out_until_it_is_named(cli, name, file):
    Path("docs/sub").mkdir()
    Path("docs/b.txt").rename(file)
    cli("build", "s", "docs")
    cli("remove", "s", name)
    for arguments in (["docs"], ["--sync"]):
        assert file in cli("build", "s", *arguments).stderr
        assert counts() == {"lion": 1}
    cli("build", "s", name)
    assert counts() == {"lion": 1, "zorblat": 1}


def test_no_version_of_a_removed_document_is_left():
    store = dsmstore.build("s", "docs")
    store.svd(dimensions=2)
    put("docs/b.txt", "A snark is an animal.")
    store.extract("docs", replace=True)
    put("docs/b.txt", "A boojum is an animal.")
    store.extract("docs/b.txt", append=True)
    store.remove("docs/b.txt")
    store.vacuum()
    assert not any(anywhere_in(store.path, word) for word in ("zorblat", "snark", "boojum", "b.txt"))


def test_remove_names_the_decided_terms_of_an_earlier_version(cli):
    dsmstore.extract("s", "docs").decide([("zorblat", "animal", "accept"), ("gnu", "animal", "accept")])
    put("docs/b.txt", "A snark is an animal.")
    cli("extract", "s", "docs", "--replace")
    assert cli("remove", "s", "docs/b.txt").stderr.split()[-2:] == ["s", "--erase=zorblat"]


def test_a_removed_row_without_an_id_is_known_by_its_text(cli):
    def sync(*kinds):
        put("rows.csv", "text\n" + "".join(f"A {kind} is a device. It is new.\n" for kind in kinds))
        cli("extract", "s", "rows.csv", "--sync")
        return sorted(counts())

    sync("mouse", "zorblat", "stylus")
    cli("remove", "s", "rows.csv#2")
    assert sync("mouse", "stylus") == ["mouse", "stylus"]
    assert sync("pad", "mouse", "zorblat") == ["mouse", "pad"]
    cli("extract", "s", "rows.csv#2")
    assert sorted(counts()) == ["mouse", "pad", "zorblat"]


@pytest.mark.parametrize("is_changed", [False, True])
def test_build_on_format_1_counts_nothing_twice(cli, monkeypatch, is_changed):
    dsmstore.extract("s", "docs", keep_text=False, patterns=False)
    as_format_1(Path("s"))
    monkeypatch.chdir("..")
    if is_changed:
        put("project/docs/c.txt", "Emus run.")
        assert "--replace" in cli("build", "project/s", "project/docs", code=3).stderr
        assert "all of docs" in cli("build", "project/s", "project/docs/c.txt", "--replace", code=3).stderr
    cli("build", "project/s", "project/docs", *["--replace"] * is_changed)
    (source,) = read_manifest(Path("project/s")).sources
    assert source.keeps_text and source.documents == 2 + is_changed


def test_the_programs_own_outputs_are_never_its_corpus(cli):
    cli("build", "s", ".")
    for command, output in (("terms", "terms.csv"), ("taxonomy", "t.ttl"), ("taxonomy", "t.html")):
        cli(command, "s", "-o", output)
    cli("sql", "s", "FROM text", "-o", "docs/text.csv")
    cli("export", "s", "out", "--to", "parquet", "--text")
    cli("export", "s", "models", "--to", "dbt")
    put("terms.csv", Path("terms.csv").read_text() + "edited\n")
    for corpora in (["."], ["--sync"], ["s", "docs", "t.ttl", "terms.csv"]):
        cli("build", "s", *corpora)
        assert documents() == ["docs/a.txt", "docs/b.txt"]


def test_bad_files_are_all_named_and_tried_again(cli):
    put("docs/x.pdf", b"%PDF-1.4 cut short")
    put("docs/y.docx", b"PK\x03\x04 cut short")
    put("docs/z.conllu", "1\tLions\tlion\n2\troar\n")
    for _ in range(2):
        said = cli("build", "s", "docs").stderr
        assert all(name in said for name in ("x.pdf", "y.docx", "z.conllu"))
        assert documents() == ["docs/a.txt", "docs/b.txt"]
    put("docs/z.conllu", "1\tRoar\troar\tVERB\t_\t_\t0\troot\t_\t_\n\n")
    cli("build", "s")
    assert "docs/z.conllu" in documents()
    cli("build", "other", "docs/x.pdf", code=3)


@pytest.mark.parametrize("option", ["--replace", "--sync"])
def test_a_file_that_has_gone_bad_keeps_its_earlier_version(cli, option):
    put("docs/c.jsonl", '{"text": "An emu is an animal."}\n')
    cli("extract", "s", "docs")
    put("docs/c.jsonl", '{"text": "An emu is an animal."}\n{"text": "A cat is\n')
    assert "c.jsonl" in cli("extract", "s", "docs", option).stderr
    assert counts() == {"lion": 1, "zorblat": 1, "emu": 1}


def save(name, rows):
    frame = pl.DataFrame(rows, {"sku": pl.Int64, "title": pl.String, "about": pl.String})
    if name.endswith(".duckdb"):
        with duckdb.connect(name) as database:
            database.execute("CREATE OR REPLACE TABLE products AS FROM frame; CREATE OR REPLACE TABLE sales (n INT)")
    else:
        {".csv": frame.write_csv, ".parquet": frame.write_parquet, ".jsonl": frame.write_ndjson}[Path(name).suffix](
            name
        )


@pytest.mark.parametrize("name", ["shop.duckdb", "shop.csv", "shop.parquet", "shop.jsonl"])
def test_a_table_is_followed_row_by_row(cli, name):
    def rows(**about):
        save(
            name, {"sku": [int(sku[1:]) for sku in about], "title": ["Mouse"] * len(about), "about": [*about.values()]}
        )

    mouse, ball, pen = (f"A {kind} is a device." for kind in ("mouse", "trackball", "stylus"))
    rows(n7=mouse, n8=ball)
    table = ["--table", "products"] * name.endswith(".duckdb")
    cli("build", "s", name, *table, "--id-column", "sku", "--text-column", "title", "--text-column", "about")
    assert dsmstore.open("s").sql("FROM text LIMIT 2").rows() == [(f"{name}#7", 1, "Mouse"), (f"{name}#7", 2, mouse)]
    rows(n7=mouse, n8=ball, n9=pen)
    cli("build", "s")
    manifest = Path("s/manifest.json").read_bytes()
    assert "nothing to add" in cli("build", "s", name).stderr
    rows()
    assert "nothing to add" in cli("build", "s").stderr
    rows(n7=f"{mouse} It clicks.", n8=ball, n9=pen)
    assert f"{name}#7" in cli("build", "s", code=3).stderr
    rows(n8=ball, n9=pen, n10="A pad is a device.")
    assert "--sync" in cli("build", "s", code=3).stderr
    assert Path("s/manifest.json").read_bytes() == manifest
    for _ in range(2):
        cli("build", "s", "--append")
    assert counts() == {"mouse": 1, "trackball": 1, "stylus": 1, "pad": 1}
    cli("remove", "s", f"{name}#8")
    cli("build", "s", "--sync")
    assert documents() == [f"{name}#10", f"{name}#9"]
    cli("build", "s", f"{name}#8")
    assert counts() == {"trackball": 1, "stylus": 1, "pad": 1}


def test_the_next_days_table_is_read_by_the_same_columns(cli):
    save("1.csv", PRODUCTS)
    cli("extract", "s", "1.csv", "--id-column", "sku", "--text-column", "about")
    save("2.csv", {"sku": [9], "title": ["Pen"], "about": ["A stylus is a device."]})
    put("3.csv", "")
    cli("extract", "s", "2.csv")
    assert "nothing to add" in cli("extract", "s", "3.csv").stderr
    assert documents() == ["1.csv#7", "1.csv#8", "2.csv#9"]


def test_two_rows_with_one_title_are_two_documents():
    save("shop.csv", PRODUCTS)
    dsmstore.extract("s", "shop.csv", text_column="about")
    assert documents() == ["shop.csv#Mouse", "shop.csv#Mouse (2)"]


def test_a_table_that_cannot_be_read_gives_the_true_cause(cli):
    for name, rows in (("shop.duckdb", PRODUCTS), ("shop.parquet", PRODUCTS), ("empty.parquet", {})):
        save(name, rows)
    causes = {
        "shop.duckdb": "it has 2 tables, and none was chosen. Give --table with one of: main.products, main.sales.",
        "shop.parquet": "it has no column named 'text'. Choose one with --text-column: sku, title, about.",
        "empty.parquet": "it has no rows",
    }
    for name, cause in causes.items():
        assert f"{name}: {cause}" in " ".join(cli("build", "s", name, code=3).stderr.split())


def test_texts_are_streamed_as_they_were_given():
    save("shop.duckdb", PRODUCTS)
    put("docs/a.txt", "A li-\r\non  roars.\r\n")
    reading = Reading(text_columns=("title", "about"), id_column="sku", table="products")
    (cells,) = read_texts(["shop.duckdb"], Resources(1, 1 << 30), reading)
    assert pl.DataFrame(cells).select("document", "row_id", "column", "text").rows()[1:3] == [
        ("shop.duckdb#7", "7", "about", "A mouse is a device."),
        ("shop.duckdb#8", "8", "title", "Mouse"),
    ]
    (pieces,) = read_texts(["docs"], Resources(1, 1 << 30))
    assert pl.DataFrame(pieces).row(0) == ("docs/a.txt", None, None, None, 0, "A li-\r\non  roars.\r\n")
