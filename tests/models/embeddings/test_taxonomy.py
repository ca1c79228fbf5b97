"""HyperVec, retrofitting and walks. Each is held against pairs that it was not given."""

import numpy as np
import pytest

import dsmstore
from dsmstore import InputError
from dsmstore.models.embeddings.sentences import END
from dsmstore.models.embeddings.taxonomy import random_walks

QUICK = {"dimensions": 24, "epochs": 3, "sample": 0, "threads": 1}
# In each topic, word 0 is the hypernym of the others. The text itself does not show it.
KNOWN = [(f"t{topic}w{word}", f"t{topic}w0") for topic in range(8) for word in range(1, 9)]
HELD_OUT = [(f"t{topic}w{word}", f"t{topic}w0") for topic in range(8) for word in range(9, 12)]


def right_way_round(store, name):
    forward, backward = (
        store.score(pairs, "hyperscore", embedding=name)["hyperscore"]
        for pairs in (HELD_OUT, [p[::-1] for p in HELD_OUT])
    )
    return (forward > backward).mean()


@pytest.mark.parametrize("init", [None, "default"])
def test_hypervec_gives_direction_to_pairs_that_it_has_not_seen(tmp_path, topics, write, init):
    store = dsmstore.train(tmp_path / "s", topics, **QUICK)
    store.train(topics, method="hypervec", taxonomy=write(KNOWN), init=init, name="hyper", **QUICK)
    assert right_way_round(store, "default") < 0.8
    assert right_way_round(store, "hyper") > 0.95
    best = store.discover([pair[0] for pair in HELD_OUT], "hyperscore", 1, embedding="hyper")
    assert best.select("term", "hypernym").rows() == HELD_OUT


def test_the_stores_own_isa_tuples_serve_as_the_taxonomy(store_of, topics, write, vectors_of, cli):
    noise = [
        ("t0w0", "isa", "t0w1", 1),
        ("t1w1", "isa", "t2w1", 1),
        ("t2w1", "isa", "t1w1", 1),
        ("t3w1", "of", "t4w1", 9),
    ]
    store = store_of([(u, "isa", v, 2) for u, v in KNOWN] + noise)
    store.train(topics, method="hypervec", name="own", **QUICK)
    store.train(topics, method="hypervec", taxonomy=write(KNOWN), name="given", **QUICK)
    np.testing.assert_array_equal(*(list(vectors_of(store, name).values()) for name in ("own", "given")))
    assert "64 of 64 known pairs" in cli("vectors", "retrofit", store.path, "--taxonomy", "isa").stderr


def test_retrofitting_by_hand(store_with, write, vectors_of):
    store = store_with({"lion": [4, 0], "animal": [0, 40], "stone": [3, 4]})
    gold = [("Lion-n", "animal", True), ("animal", "lion", True), ("lion", "stone", False), ("yeti", "animal", True)]
    store.retrofit(write(gold))
    # Each sweep takes a word to the middle of its first vector and its neighbour: 1/2, 3/4, 5/8 ... towards 2/3.
    near = 2 / 3 + 1 / 3 / 2**10
    fitted = vectors_of(store, "retrofit")
    np.testing.assert_allclose([*fitted.values()], [[1 - near, near], [near, 1 - near], [0.6, 0.8]], rtol=1e-6)
    assert vectors_of(store)["lion"].tolist() == [4, 0]


def test_retrofitting_equals_a_plain_loop_and_brings_unseen_pairs_together(store_with, write, vectors_of):
    random = np.random.default_rng(0)
    first = {f"w{number}": random.normal(size=40) for number in range(84)}
    pairs = [(f"w{child}", f"w{child // 4 - 1}") for child in range(4, 84)]
    store = store_with(first)
    store.retrofit(write(pairs), name="fitted")
    first = {word: vector / np.linalg.norm(vector) for word, vector in first.items()}
    moved, near = first, {w: [b if a == w else a for a, b in pairs if w in (a, b)] for w in first}
    for _ in range(10):
        moved = {w: (len(near[w]) * first[w] + sum(moved[n] for n in near[w])) / (2 * len(near[w])) for w in first}
    for word, vector in vectors_of(store, "fitted").items():
        np.testing.assert_allclose(vector, moved[word], atol=1e-6)
    grandparents = [(u, w) for u, v in pairs for middle, w in pairs if middle == v]
    before, after = (store.score(grandparents, embedding=name)["embedding"].mean() for name in ("default", "fitted"))
    assert after > before + 0.1


def test_walks_follow_edges_and_go_on_with_probability_085():
    pairs = np.array([[1, 0], [2, 0], [3, 0], [3, 0], [5, 3]])
    tokens = np.concatenate(list(random_walks(pairs, 8000, seed=0)))
    steps = np.column_stack([tokens[:-1], tokens[1:]])
    moves = steps[(steps != END).all(axis=1)]
    assert set(map(tuple, moves.tolist())) == {*map(tuple, pairs.tolist()), *map(tuple, pairs[:, ::-1].tolist())}
    assert np.bincount([tokens[0], *steps[steps[:, 0] == END, 1]]).tolist() == [8000] * 4 + [0, 8000]
    assert len(moves) / (tokens != END).sum() == pytest.approx(0.85, abs=0.005)
    np.testing.assert_allclose(np.bincount(moves[moves[:, 0] == 0, 1])[1:] / (moves[:, 0] == 0).sum(), 1 / 3, atol=0.01)


def test_walks_need_no_corpus_and_find_unseen_grandparents(tmp_path, write, cli):
    middle = [(f"kind {root}.{kind}", f"root{root}") for root in range(6) for kind in range(3)]
    leaves = [(f"{kind}.{leaf}", kind, root) for kind, root in middle for leaf in range(4)]
    cli("train", tmp_path / "s", "--method", "walks", "--taxonomy", write(middle + [leaf[:2] for leaf in leaves]))
    found = dsmstore.open(tmp_path / "s").discover(
        [leaf[0] for leaf in leaves], "embedding", 1, candidates=[m[1] for m in middle]
    )
    assert found["hypernym"].to_list() == [leaf[2] for leaf in leaves]


def test_walks_beside_a_corpus_place_a_word_that_it_lacks(tmp_path, topics, write):
    pairs = write([(f"T3W{word}", "Newcomer") for word in range(4)])
    store = dsmstore.train(tmp_path / "s", topics, method="walks", taxonomy=pairs, walks=10, **QUICK)
    assert len(store.sql("FROM embeddings")) == 97
    unseen = [f"t{topic}w11" for topic in range(8)]
    assert store.discover("newcomer", "embedding", 1, candidates=unseen)["hypernym"].item() == "t3w11"


@pytest.mark.parametrize(
    ("rows", "message"),
    [([("x", "y")], "none of its 1 pair has vectors"), ([("lion", "animal", False)], "no pair is a hyponym")],
)
def test_a_useless_taxonomy_is_refused(plane, write, rows, message):
    with pytest.raises(InputError, match=message):
        plane.retrofit(write(rows))
