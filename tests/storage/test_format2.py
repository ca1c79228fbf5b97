"""format2/ was written by the first release of that format. Every later one must read it.

`python -m tests.storage.test_format2` made it, and must not be run again once that format has been released.
"""

import contextlib
import math
import shutil
import tempfile
from pathlib import Path

import pytest

import dsmstore
from dsmstore.ingestion import inventory
from dsmstore.storage.manifest import read_manifest
from tests.storage.test_format1 import PARSE, VECTORS

FROZEN = Path(__file__).with_name("format2")
INPUTS = {
    "docs/a.txt": "A sea lion is a mammal. Sea lions hunt fish.\n",
    "docs/b.txt": "A wind turbine (WT) is a machine.\n",
    "parse.conllu": PARSE,
    "it.txt": "Il cane è un animale.\n",
    "bare.txt": "An emu is a bird.\n",
    "terms.txt": "sea lion\n",
    "vectors.txt": "".join(f"{word.replace(' ', '_')} {x} {y}\n" for word, (x, y) in VECTORS.items()),
    **{f"counts/{day}.tsv": f"oak\tisa\ttree\t{day + 1}\n" for day in range(33)},
}


def make():
    """In a folder whose name says nothing, since a store records its files' paths."""
    assert len([name for name in INPUTS if name.startswith("counts")]) > inventory.MOST_APART
    shutil.rmtree(FROZEN, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, contextlib.chdir(folder):
        for name, text in INPUTS.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text)
        store = dsmstore.extract(FROZEN, "bare.txt", keep_text=False)
        store.extract("docs", "parse.conllu", terms="terms.txt", find_terms=True)
        store.extract("it.txt", language="it")
        store.ingest("counts")
        store.import_vectors("vectors.txt")
        store.train(name="trained", dimensions=4, min_count=1)
        store.review([("cat", "mammal", "accept")])
        store.vacuum(0)
    (FROZEN / ".dsmstore-lock").unlink()


@pytest.fixture(scope="module")
def store():
    return dsmstore.open(FROZEN)


def counts(store):
    return {(hyponym, hypernym): count for hyponym, hypernym, count in store.sql("FROM isa").rows()}


def test_its_tables(store):
    store.check()
    assert read_manifest(FROZEN).format == 2
    assert store.sql("FROM text WHERE document = 'docs/a.txt'").rows() == [
        ("docs/a.txt", 1, "A sea lion is a mammal."),
        ("docs/a.txt", 2, "Sea lions hunt fish."),
    ]
    stated = {("sea lion", "mammal"): 1, ("cane", "animale"): 1, ("emu", "bird"): 1, ("oak", "tree"): 33 * 34 / 2}
    assert counts(store).items() >= stated.items()
    assert store.sql("SELECT document FROM sentences WHERE hyponym = 'emu'").item() == "bare.txt"
    assert store.review().select("hyponym", "hypernym", "decision").rows() == [("cat", "mammal", "accept")]
    assert "wind turbine" in store.terms(100)["term"]


def test_its_answers_by_hand(store):
    assert store.concordance("sea lion")["word"].to_list() == ["sea lion", "Sea lions"]
    assert store.concordance("WT")["word"].to_list() == ["wind turbine", "WT"]
    assert store.score(("lion", "animal"), "embedding")["embedding"].item() == pytest.approx(0.8)
    assert store.score(("cat", "mammal"), "hybrid")["hybrid"].item() == 1
    assert store.discover("oak")["hypernym"][0] == "tree"
    assert math.isfinite(store.score(("fish", "mammal"), "embedding", embedding="trained")["embedding"].item())


def test_it_can_be_changed(tmp_path, write):
    store = dsmstore.open(shutil.copytree(FROZEN, tmp_path / "store"))
    store.extract(write(INPUTS["docs/a.txt"], "copy.txt"), write("Sea lions are mammals.\n", "new.txt"))
    store.remove("counts/32.tsv", "docs/b.txt")
    expected = {("sea lion", "mammal"): 2, ("cane", "animale"): 1, ("lion", "animal"): 1, ("oak", "tree"): 32 * 33 / 2}
    assert counts(store).items() >= expected.items() and store.concordance("turbine").is_empty()


def test_its_derived_tables_are_not_trusted_until_they_are_rebuilt(tmp_path):
    old = read_manifest(folder := shutil.copytree(FROZEN, tmp_path / "store"))
    assert old.needs_rebuild and old.finds_terms and not old.hybrid and "terms" not in old.terms
    dsmstore.open(folder).review([("emu", "bird", "accept")])
    assert (read_manifest(folder).format, read_manifest(folder).needs_rebuild) == (3, True)
    store = dsmstore.build(folder)  # its folders are gone, so this only rebuilds
    new = read_manifest(folder)
    assert not new.needs_rebuild and new.hybrid and "terms" in new.terms
    assert new.embeddings["trained"].dimensions == 4
    assert counts(store).items() >= {("sea lion", "mammal"): 1, ("emu", "bird"): 1}.items()
    assert store.score([("cat", "mammal"), ("emu", "bird")], "hybrid")["hybrid"].to_list() == [1, 1]


if __name__ == "__main__":
    make()
