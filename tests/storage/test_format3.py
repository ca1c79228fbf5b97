"""format3/ is a small store of that format. Every later release must read it.

`python -m tests.storage.test_format3` makes it, and must not be run again once format 3 has been released.
"""

import contextlib
import shutil
import tempfile
from pathlib import Path

import pytest

import dsmstore
from dsmstore.storage.manifest import read_manifest
from tests.formats.documents import pdf

FROZEN = Path(__file__).with_name("format3")
INPUTS = {
    "docs/a.txt": "A sea lion is a mammal. Sea lions hunt fish.\n",
    "docs/gone.txt": "A zorblat is a weapon.\n",
    "shop.csv": "sku,about\n7,A trackball is a device.\n",
    "fr/a.txt": "Le chêne est un arbre.\n",
    "counts.tsv": "oak\tisa\ttree\t3\n",
}


def write_inputs():
    for name, text in INPUTS.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
    Path("docs/b.pdf").write_bytes(pdf(["The wind blows at sea."], ["A turbine is a machine."]))


def make():
    """It works in a folder whose name says nothing, since a store records its files' paths."""
    shutil.rmtree(FROZEN, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, contextlib.chdir(folder):
        write_inputs()
        store = dsmstore.extract("store", "docs")
        store.extract("shop.csv", id_column="sku", text_column="about")
        store.extract("fr", language="fr")
        store.ingest("counts.tsv")
        store.train(dimensions=4, min_count=1)
        store.remove("docs/gone.txt")
        store.build()
        store.review([("trackball", "machine", "accept")])
        store.vacuum(0)
        shutil.copytree("store", FROZEN, ignore=shutil.ignore_patterns(".*"))


@pytest.fixture(scope="module")
def store():
    return dsmstore.open(FROZEN)


def counts(store):
    return dict(store.sql("SELECT hyponym, count FROM isa").rows())


def test_its_tables(store):
    store.check()
    assert read_manifest(FROZEN).format == 3
    assert counts(store) == {"sea lion": 1, "turbine": 1, "trackball": 1, "chêne": 1, "oak": 3}
    assert store.score(("trackball", "machine"), "hybrid")["hybrid"].item() == 1


def test_its_pages(store):
    assert store.sql("SELECT page FROM text WHERE document = 'docs/b.pdf' ORDER BY position")["page"].to_list() == [
        1,
        2,
    ]
    assert dict(store.sql("SELECT hyponym, page FROM sentences").rows()).items() >= {("turbine", 2), ("chêne", None)}
    assert store.concordance("turbine").select("document", "page").rows() == [("docs/b.pdf", 2)]
    assert "docs/b.pdf, page 2" in store.explain("turbine", "machine")["document"]


def test_it_remembers_its_sources_in_a_new_place(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_inputs()
    Path("fr/b.txt").write_text("Le hêtre est un arbre.\n", encoding="utf-8")
    Path("shop.csv").write_text(INPUTS["shop.csv"] + "8,A stylus is a device.\n")
    store = dsmstore.build(shutil.copytree(FROZEN, "store"), replace=True)
    assert counts(store) == {"sea lion": 1, "turbine": 1, "trackball": 1, "stylus": 1, "chêne": 1, "hêtre": 1, "oak": 3}
    assert read_manifest(Path("store")).embeddings["default"].dimensions == 4
    assert store.sql("SELECT page FROM sentences WHERE hyponym = 'turbine'").item() == 2


if __name__ == "__main__":
    make()
