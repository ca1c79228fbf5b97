import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from pytest import approx

import dsmstore
from dsmstore import DamagedStoreError, UsageError
from dsmstore.models.embeddings import search, table

ALL = ["embedding", "hyperscore", "adapt"]


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        (("lion", "animal"), (0.96, 1.92, 0.96)),
        (("Animal-n", "lion"), (0.96, 0.48, 0.96)),
        (("lion", "stone"), (-0.6, -0.12, -0.6)),
        (("void", "lion"), (0, 0, 0)),
        (("lion", "void"), (0, 0, 0)),
        # sea lion has its own vector, which adapt passes over for the average (1.5, 2.5).
        (("sea lion", "sea"), (12 / 13, 12 / 169, 2.5 / 8.5**0.5)),
        (("stone lion", "sea"), (2 / 5**0.5, 2 / 5, 2 / 5**0.5)),
        (("purple lion", "animal"), (0.96, 1.92, 0.96)),
        (("purple yeti", "animal"), (None, None, None)),
        (("lion", "'; DROP VIEW embeddings; --"), (None, None, None)),
    ],
)
def test_scores_by_hand(plane, pair, expected):
    row = plane.score(pair, ALL).row(0, named=True)
    assert tuple(row[name] for name in ALL) == approx(expected)
    assert (row["missing"] is None) == (expected[0] is not None)
    assert plane.sql("SELECT embedding($1, $2), hyperscore($1, $2)", pair).row(0) == approx(expected[:2])


def test_the_view_and_macros_work_with_array_functions(plane):
    query = "SELECT word, array_cosine_similarity(vector, embedding('Lion')) AS c FROM embeddings WHERE norm > 0"
    assert plane.sql(f"{query} ORDER BY c DESC LIMIT 2").rows() == [("lion", approx(1)), ("sea_lion", approx(63 / 65))]
    terms = pl.DataFrame({"term": ["stone lion", "yeti", "sea lion", None], "word": ["sea"] * 4})
    found = plane.sql("SELECT embedding(term), hyperscore(term, word) FROM t ORDER BY term", t=terms).rows()
    assert found == [([5, 12], approx(12 / 169)), ([1, 2], approx(0.4)), (None, None), (None, None)]
    assert plane.connection.sql("SELECT typeof(embedding('lion'))").fetchall() == [("FLOAT[2]",)]


def test_embedding_takes_multiword_candidates_and_adapt_does_not(plane):
    listed = ["Sea Lion", "stone lion", "purple lion", "ANIMAL", "lion", "yeti"]
    assert plane.discover("lion", "embedding", candidates=listed)["hypernym"].to_list() == [
        "stone lion",
        "Sea Lion",
        "ANIMAL",
    ]
    assert plane.discover("lion", "adapt", candidates=listed)["hypernym"].to_list() == ["ANIMAL"]
    assert "stone lion" not in plane.discover("Stone_Lion", "embedding", candidates=listed)["hypernym"]
    assert plane.discover("sea lion", "adapt")["hypernym"].to_list() == ["lion", "animal", "sea", "void", "stone"]
    assert plane.discover(["lion", "stone lion"], "embedding")["hypernym"].n_unique() == 6
    assert plane.discover("yeti", "adapt").rows() == [("yeti", None, None, None)]
    assert plane.discover("lion", "adapt", candidates=["yeti"]).is_empty()


@pytest.mark.parametrize("hyponyms", [False, True])
@pytest.mark.parametrize("method", ALL)
@pytest.mark.parametrize(("k", "threads"), [(1, 1), (7, 3), (500, 2)])
def test_search_equals_a_sort_of_all_scores(store_with, monkeypatch, method, hyponyms, k, threads):
    monkeypatch.setattr(table, "MOST_GROUP_ROWS", 16)
    monkeypatch.setattr(search, "BLOCK_TERMS", 25)
    random = np.random.default_rng(k)
    # Few distinct values give many ties, zero vectors among them.
    matrix = np.float32(random.integers(-1, 2, (90, 3)) * 2.0 ** random.integers(-3, 3, (90, 1)))
    matrix[45:] += np.float32(random.normal(0, 1e-3, (45, 3)))
    vectors = {f"w{number}": row.astype(float) for number, row in enumerate(matrix)}
    store = dsmstore.open(store_with(vectors).path, threads=threads)
    terms = [*list(vectors)[::2], "w50 w51", "w60 w61 w62"]

    def score(term, other):
        u, v = (np.mean([vectors[word] for word in text.split()], axis=0) for text in (term, other))
        u, v = (v, u) if hyponyms else (u, v)
        lengths = np.linalg.norm(u), np.linalg.norm(v)
        return (
            u @ v / np.prod(lengths) * (lengths[1] / lengths[0] if method == "hyperscore" else 1) if all(lengths) else 0
        )

    found = store.discover(terms, method, k, hyponyms=hyponyms)
    for term in terms:
        ranked = sorted((-np.float32(score(term, other)), other) for other in vectors if other != term)[:k]
        ours = found.filter(term=term)
        assert ours["score"].to_list() == approx([-value for value, _ in ranked], rel=1e-6, abs=1e-6)
        assert " " in term or ours[:, 2].to_list() == [other for _, other in ranked]
    pairs = found.select(pl.nth(2, 0) if hyponyms else pl.nth(0, 2)).rows()
    assert store.score(pairs, method)[method].to_list() == approx(found["score"].to_list(), rel=1e-6, abs=1e-6)


def test_a_suffixed_vocabulary_keeps_to_the_terms_part_of_speech(store_with):
    store = store_with({"lion-n": [1, 0], "roar-v": [1, 0.1], "animal-n": [1, 1]})
    assert store.discover("lion", prior=False)["hypernym"].to_list() == ["animal-n"]
    assert set(store.discover("lion", any_pos=True, prior=False)["hypernym"]) == {"roar-v", "animal-n"}


def test_named_sets_live_beside_tuples(zoo, write, cli):
    assert zoo.sql("SELECT count(*), embedding('lion') FROM embeddings").row(0) == (0, None)
    with pytest.raises(UsageError, match="no vectors"):
        zoo.discover("lion", "adapt")
    zoo.import_vectors(write("lion 1 0\nanimal 1 0\n"), name="first")
    zoo.import_vectors(write("lion 1 0 0\nanimal 0 1 0\nyeti 1 1 1\n"), name="second")
    zoo.ingest(write([("cat-n", "sbj", "run-v", 1)]))
    assert zoo.score(("lion-n", "animal-n"), "embedding,cosine").row(0)[2:4] == (1, approx(28 / 13 / 9))
    assert (
        cli("score", zoo.path, "lion", "animal", "--embedding", "second").stdout.splitlines()[1]
        == "lion\tanimal\t0.0\t0.0\t"
    )
    assert "yeti" in cli("discover", zoo.path, "lion", "--embedding", "second", "--no-prior").stdout
    assert "yeti" not in cli("discover", zoo.path, "lion", "--no-prior").stdout
    assert "FLOAT[3]" in cli("sql", zoo.path, "DESCRIBE embeddings", "--embedding", "second").stdout
    assert "Choose from: first, second" in cli("score", zoo.path, "a", "b", "--embedding", "x", code=2).stderr
    cli("vectors", "drop", zoo.path, "first")
    zoo.vacuum(0)
    zoo.check()
    assert zoo.score(("lion", "animal"), "embedding")["embedding"].item() == 0
    assert len(list((zoo.path / "tables").glob("vectors-*"))) == 1


def test_a_search_does_not_import_pandas(plane, write):
    command = [sys.executable, "-X", "importtime", "-c", "from dsmstore.cli.app import main; main()", "discover"]
    done = subprocess.run([*command, plane.path, "--terms", write("lion\n"), "-m", "embedding"], capture_output=True)
    assert b"animal" in done.stdout and b"pandas" not in done.stderr


def test_a_damaged_file_is_reported(plane):
    path = next((plane.path / "tables").glob("vectors-*"))
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(DamagedStoreError, match="cut short"):
        plane.discover("lion")
