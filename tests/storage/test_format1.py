"""format1/store was written by the first release. Every later one must read it, and so it is never made again.

    dsmstore ingest store zoo.tsv                  # ZOO of conftest.py
    dsmstore ingest store isa.tsv                  # ISA below
    dsmstore space store weighted --weighting ppmi --top-features 2
    dsmstore vectors import store vectors.txt      # VECTORS below

format1/parsed has the tables that only `extract` makes, from PARSE below and from PARSE with a comment added.
"""

import math
import shutil
from pathlib import Path

import pytest

import dsmstore
from tests.conftest import ZOO
from tests.oracle import MEASURES, Oracle

FROZEN = Path(__file__).with_name("format1")
ISA = [("lion", "isa", "animal", 3), ("cat", "isa", "animal", 1), ("oak", "isa", "tree", 4)]
VECTORS = {"lion": [3, 4], "animal": [0, 10], "sea lion": [1, 0]}
PARSE = """\
1\tLions\tlion\tNOUN\tNNS\t_\t3\tnsubj\t_\t_
2\tare\tbe\tAUX\tVBP\t_\t3\tcop\t_\t_
3\tanimals\tanimal\tNOUN\tNNS\t_\t0\troot\t_\t_

1\tBig\tbig\tADJ\tJJ\t_\t2\tamod\t_\t_
2\tcats\tcat\tNOUN\tNNS\t_\t0\troot\t_\t_
3\tsuch\tsuch\tADJ\tJJ\t_\t5\tcase\t_\t_
4\tas\tas\tADP\tIN\t_\t3\tfixed\t_\t_
5\tlions\tlion\tNOUN\tNNS\t_\t2\tnmod\t_\t_
"""


@pytest.fixture(scope="module")
def store():
    return dsmstore.open(FROZEN / "store")


def test_its_tables(store):
    store.check()
    assert store.sql("FROM tuples ORDER BY ALL").rows() == sorted(ZOO + ISA)
    assert dict(store.sql("SELECT word, vector FROM embeddings").rows()) == VECTORS
    assert store.spaces()["space", "weighting", "top_features"].rows() == [
        ("default", "none", None),
        ("weighted", "ppmi", 2),
    ]


def test_its_answers_by_hand(store):
    expected = {
        "cosine": 28 / 117,
        "invcl": math.sqrt(4 / 19 * (1 - 4 / 13)),
        "hearst": 3,
        "spmi": math.log(3 * 8 / (3 * 4)),
        "embedding": 0.8,
        "hyperscore": 0.8 * 10 / 5,
    }
    assert store.score(("Lion", "animal"), list(expected))[list(expected)].row(0, named=True) == pytest.approx(expected)
    assert store.discover("sea_lion", "embedding")["hypernym"].to_list() == ["lion", "animal"]
    assert store.discover("oak")["hypernym"][0] == "tree"


@pytest.mark.parametrize(("space", "oracle"), [("default", Oracle(ZOO)), ("weighted", Oracle(ZOO, "ppmi", top=2))])
def test_its_spaces_by_the_definitions(store, space, oracle):
    scores = store.score(("cat", "animal"), MEASURES, space=space)[list(MEASURES)].row(0)
    assert scores == pytest.approx([oracle.score(measure, "cat-n", "animal-n") for measure in MEASURES], abs=1e-6)


def test_it_can_be_added_to(tmp_path, write):
    store = dsmstore.open(shutil.copytree(FROZEN / "store", tmp_path / "store"))
    store.ingest(write(ZOO), write([("cat-n", "sbj", "run-v", 6)]))
    oracle = Oracle([*ZOO, ("cat-n", "sbj", "run-v", 6)], "ppmi", top=2)
    score = store.score(("cat", "lion"), "cosine", space="weighted")["cosine"].item()
    assert score == pytest.approx(oracle.score("cosine", "cat-n", "lion-n"))
    assert store.sql("SELECT sum(weight) FROM tuples").item() == 48 + 8 + 6


def test_the_forms_that_it_has_are_not_counted_again(tmp_path, write):
    store = dsmstore.open(shutil.copytree(FROZEN / "parsed", tmp_path / "store"))
    big_cat = "SELECT weight FROM tuples WHERE word = 'cat-n' AND context = 'big-j'"
    assert store.sql(big_cat).item() == 1
    assert "Big cats such as lions" in store.sql("FROM sentences")["sentence"]
    assert set(store.sql("FROM sentences")["document"]) <= {"first.conllu", "second.conllu"}
    store.extract(write("# third\n" + PARSE, "third.conllu"))
    assert store.sql(big_cat).item() == 1
