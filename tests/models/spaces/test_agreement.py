"""`score`, `discover`, the macros and the kernels all agree with the naive oracle."""

import itertools
import random
from contextlib import contextmanager

import duckdb
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import dsmstore
from dsmstore.models.spaces import build, postings, shortlists, topk
from dsmstore.storage.sorting import sorting
from tests.oracle import MEASURES, THOROUGH_MEASURES, WEIGHTINGS, Oracle

WORDS = ["ant", "bee", "cow", "doe", "élan", "null", "sea lion"]
ROWS = st.lists(
    st.tuples(
        st.sampled_from(WORDS),
        st.sampled_from(["of", "obj", "obj-1", "isa"]),
        st.sampled_from("pqrst"),
        st.integers(-2, 9) | st.integers(1, 4000).map(lambda n: n / 8),
    ),
    min_size=1,
    max_size=60,
)


def close(value):
    return None if value is None else pytest.approx(value, rel=1e-6, abs=1e-6)


@contextmanager
def using(way):
    """A search indexes its terms or its candidates, or else scores every pair."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(topk, "FEW_TERMS", 10**9 if way == "candidates" else 0)
        if way == "pairs":
            patch.setattr(topk.TopK, "pays", lambda *_: False)
        yield


def exported(store, query, **tables):
    """By the feature join, in plain SQL."""
    store.export(path := store.path.with_suffix(".duckdb"), "duckdb", replace=True)
    with duckdb.connect(path, read_only=True) as database:
        for name, table in tables.items():
            database.register(name, table)
        return database.sql(query).pl()


def build_store(factory, rows, weighting):
    frame = pl.DataFrame(rows, {"word": str, "link": str, "context": str, "weight": float}, orient="row")
    return dsmstore.ingest(factory.mktemp("store"), frame, weighting=weighting)


def check_scores(frame, oracle, measures):
    assert len(frame)
    for row in frame.iter_rows(named=True):
        for measure in measures:
            assert row[measure] == close(oracle.score(measure, row["hyponym"], row["hypernym"])), (measure, row)


def check_top(frame, oracle, measure, terms, k, candidates=None, hyponyms=False):
    found = frame.drop_nulls().partition_by("term", as_dict=True)
    for term in terms:
        expected = oracle.top(measure, term, k, candidates, hyponyms)
        rows = found[term,].rows() if (term,) in found else []
        assert [row[3] for row in rows] == [close(score) for _, score in expected], (measure, term)
        assert [row[1] for row in rows] == list(range(1, len(rows) + 1))
        assert len({row[2] for row in rows} - {term}) == len(rows)
        for _, _, other, score in rows:
            assert score == close(oracle.score(measure, *((other, term) if hyponyms else (term, other))))


@pytest.mark.parametrize("weighting", WEIGHTINGS)
@settings(max_examples=8)
@given(rows=ROWS)
def test_weights_and_scores(tmp_path_factory, weighting, rows):
    store, oracle = build_store(tmp_path_factory, rows, weighting), Oracle(rows, weighting)
    weights = {(word, *feature): close(w) for word, features in oracle.space.items() for feature, w in features.items()}
    assert {row[:3]: row[3] for row in store.sql("FROM features").rows()} == weights
    pairs = list(itertools.product([*WORDS, "unknown"], repeat=2))
    check_scores(store.score(pairs, MEASURES), oracle, MEASURES)
    table = pl.DataFrame(pairs, ["hyponym", "hypernym"], orient="row")
    check_scores(store.sql("FROM score_pairs('pairs')", pairs=table), oracle, MEASURES[:5])


@pytest.mark.parametrize(
    ("measure", "hyponyms"),
    [
        *((measure, False) for measure in MEASURES),
        *(pytest.param(one, True, marks=[pytest.mark.thorough] * (one in THOROUGH_MEASURES)) for one in MEASURES),
    ],
)
@settings(max_examples=2)
@given(rows=ROWS.filter(lambda rows: len(rows) > 20), k=st.integers(1, 7))
def test_searches_and_macros(tmp_path_factory, measure, hyponyms, rows, k):
    for weighting in WEIGHTINGS:
        store, oracle = build_store(tmp_path_factory, rows, weighting), Oracle(rows, weighting)
        answers = []
        for way in ("terms", "candidates", "pairs"):
            with using(way):
                answers.append(store.discover(None, measure, k, hyponyms=hyponyms))
            check_top(answers[-1], oracle, measure, oracle.space, k, hyponyms=hyponyms)
            assert answers[0].drop("score").equals(answers[-1].drop("score"))
    singly = [store.discover(term, measure, k, hyponyms=hyponyms) for term in sorted(oracle.space)]
    assert_frame_equal(pl.concat([answers[0].clear(), *singly]), answers[0])
    pairs = pl.DataFrame(list(itertools.product(WORDS, repeat=2)), ["hyponym", "hypernym"], orient="row")
    scores = store.sql(f"SELECT *, {measure}(hyponym, hypernym) AS {measure} FROM pairs", pairs=pairs)
    check_scores(scores, oracle, [measure])
    for term in list(oracle.space)[:1]:
        top = store.sql(f"FROM {'hyponyms' if hyponyms else 'hypernyms'}(?, k := {k}, measure := '{measure}')", [term])
        check_top(top, oracle, measure, [term], k, hyponyms=hyponyms)


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """Enough words and features for dense rows, ranks past 100, and many parts and row groups."""
    draw = random.Random(7)
    rows = [
        (f"w{word}", f"l{draw.randrange(3)}", f"c{int(150 ** draw.random())}", draw.randint(1, 30))
        for word in range(140)
        for _ in range(400 if word % 35 == 0 else draw.randint(1, 25))
    ]
    rows += [(f"w{word}", "every", "word", 50) for word in range(140)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sorting, "PART_ROWS", 300)
        patch.setattr(build, "ROW_GROUP_ROWS", 200)
        return build_store(tmp_path_factory, rows, "plmi"), Oracle(rows, "plmi")


def test_both_ways_to_entropies_agree(crowded, tmp_path_factory, monkeypatch):
    rows = crowded[0].sql("FROM tuples").rows()
    monkeypatch.setattr(sorting, "PART_ROWS", 300)
    in_memory = build_store(tmp_path_factory, rows, "lmi")
    monkeypatch.setattr(build, "BYTES_PER_CHOSEN", 10**15)
    monkeypatch.setattr(sorting, "MOST_HELD_BYTES", 0)
    assert_frame_equal(in_memory.sql("FROM words"), build_store(tmp_path_factory, rows, "lmi").sql("FROM words"))
    pairs = [(f"w{n}", "w35") for n in range(140)]
    check_scores(in_memory.score(pairs, ["slqs"]), Oracle(rows, "lmi"), ["slqs"])


def test_scores_over_many_row_groups(crowded, monkeypatch):
    monkeypatch.setattr("dsmstore.models.spaces.pair_sums.BLOCK_ROWS", 200)
    store, oracle = crowded
    pairs = list(itertools.product([f"w{n}" for n in range(0, 140, 7)], repeat=2))
    check_scores(store.score(pairs, MEASURES), oracle, MEASURES)
    table, scores = (
        pl.DataFrame(pairs, ["hyponym", "hypernym"], orient="row"),
        map("{0}(hyponym, hypernym) {0}".format, MEASURES),
    )
    check_scores(exported(store, f"SELECT *, {', '.join(scores)} FROM given", given=table), oracle, MEASURES)
    monkeypatch.setattr("dsmstore.models.spaces.rows.BYTES_PER_ROW", 10**8)  # so that no row group is kept
    check_scores(dsmstore.open(store.path).score(pairs, MEASURES), oracle, MEASURES)


@pytest.mark.parametrize("macro", ["hypernyms", pytest.param("hyponyms", marks=pytest.mark.thorough)])
def test_an_export_searches_by_every_measure(crowded, macro):
    store, oracle = crowded
    for measure in MEASURES:
        found = exported(store, f"FROM {macro}('w35', k := 4, measure := '{measure}')")
        check_top(found, oracle, measure, ["w35"], 4, hyponyms=macro == "hyponyms")


@pytest.mark.parametrize("measure", ["cosine", "invcl", "cosweeds", "balapinc", "apsyn"])
@pytest.mark.parametrize("block_words", [1000, 65])
def test_searches_over_many_blocks(crowded, monkeypatch, measure, block_words):
    monkeypatch.setattr(topk, "BLOCK_WORDS", block_words)
    store, oracle = crowded
    some = [f"w{n}" for n in range(0, 140, 5)]
    with using("pairs"):
        expected = store.discover(None, measure, 5)
    with using("terms"):
        found = store.discover(None, measure, 5)
        check_top(found, oracle, measure, some, 5)
        assert found.drop("score").equals(expected.drop("score"))
        monkeypatch.setattr(topk, "BLOCK_RESULTS", 200)
        check_top(store.discover(some, measure, 50, candidates=some[3:]), oracle, measure, some, 50, some[3:])
    with using("candidates"):
        check_top(store.discover(some, measure, 50), oracle, measure, some, 50)


@pytest.mark.parametrize("way", ["terms", "candidates"])
def test_a_search_equals_a_dense_product_where_keys_share_marks_and_rows_span_tiles(store_of, monkeypatch, way):
    draw = np.random.default_rng(3)
    chances = np.outer(draw.permutation(np.arange(1, 401)) ** -0.8, 60 * np.arange(1, 3001) ** -0.7)
    matrix = (draw.random(chances.shape) < chances) * draw.integers(1, 4, chances.shape)
    rows = [(f"w{u:03}", "l", f"c{c}", matrix[u, c]) for u, c in np.argwhere(matrix)]
    for module, name, value in [
        (build, "ROW_GROUP_ROWS", 500),
        (postings, "LEAST_MARKS", 32),
        (postings, "MARKS_PER_ENTRY", 1),
        (topk, "FEATURES_AT_ONCE", 100),
        (topk, "GROUP_BYTES", 1),
        (shortlists, "MERGED_TOGETHER", 100),
    ]:
        monkeypatch.setattr(module, name, value)
    monkeypatch.setattr("dsmstore.models.spaces.rows.BYTES_PER_ROW", 10**8)  # so that runs are packed
    with using(way):
        found = store_of(rows).discover([f"w{u:03}" for u in range(1, 400)], "cosine", 30)
    unit = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    cosines = unit @ unit.T - 2 * np.eye(400)
    best = np.argsort(-cosines.astype(np.float32), stable=True)[1:, :30]
    assert found["hypernym"].to_list() == [f"w{v:03}" for v in best.ravel()]
    np.testing.assert_allclose(found["score"], np.take_along_axis(cosines[1:], best, 1).ravel(), atol=1e-9)


@pytest.mark.parametrize("way", ["terms", "candidates"])
@settings(max_examples=6)
@given(
    seed=st.integers(0, 2**32),
    weights=st.sampled_from([[1], [1, 2], [2e-30, 3e-30], [9e29, 7e29], [2e-30, 1e-9, 1, 1e9, 9e29], [1] * 50 + [1e6]]),
)
def test_a_search_is_exact_for_tied_skewed_tiny_and_huge_weights(tmp_path_factory, way, seed, weights):
    """Features range from dense rows, through lists of several pieces, to single postings."""
    draw = np.random.default_rng(seed)
    chances = np.outer(np.linspace(1, 0.3, 200), np.arange(1, 301) ** -0.9)
    chances[:, 0] = 1  # so that every pair has a score
    matrix = (draw.random(chances.shape) < chances) * draw.choice(np.float32(weights), chances.shape).astype(float)
    rows = [(f"w{u:03}", "l", f"c{c}", matrix[u, c]) for u, c in np.argwhere(matrix)]
    store, totals = build_store(tmp_path_factory, rows, "none"), matrix.sum(axis=1)
    unit = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    included = np.minimum(matrix[:, None], matrix[None]).sum(axis=2) / totals[:, None]
    for measure, scores in {"cosine": unit @ unit.T, "clarkede": included}.items():
        np.fill_diagonal(scores, -1)
        with using(way):
            found = store.discover([f"w{u:03}" for u in range(1, 200)], measure, 10)
        best = np.argsort(-scores.astype(np.float32), stable=True)[1:, :10]
        assert found["hypernym"].to_list() == [f"w{v:03}" for v in best.ravel()]
        np.testing.assert_allclose(found["score"], np.take_along_axis(scores[1:], best, 1).ravel(), rtol=1e-12)


def test_ties_go_to_the_first_words_on_any_number_of_threads(store_of, monkeypatch):
    monkeypatch.setattr(build, "ROW_GROUP_ROWS", 3)
    path = store_of([(f"w{n:02}", "l", "c", 1) for n in range(40)]).path
    for threads, way in itertools.product((1, 4), ("terms", "candidates", "pairs")):
        with using(way):
            found = dsmstore.open(path, threads=threads).discover(None, "cosine", 3)
        assert found.filter(term="w01")["hypernym"].to_list() == ["w00", "w02", "w03"]
        assert found.filter(term="w39")["hypernym"].to_list() == ["w00", "w01", "w02"]


def test_feature_ids_past_32_bits(store_of):
    rows = [("wide", f"l{n}", f"c{n}", 1 + n % 5) for n in range(47_000)]
    rows += [("a", "l9999", "c9999", 2), ("a", "l1", "c1", 1), ("b", "l9999", "c9999", 3)]
    store, oracle = store_of(rows), Oracle(rows)
    with using("terms"):
        check_top(store.discover(["a", "b"], "invcl"), oracle, "invcl", ["a", "b"], 10)
        check_scores(store.score([("a", "wide"), ("b", "a")]), oracle, MEASURES[:5])
    assert store.sql("FROM features WHERE word = 'b'").rows() == [("b", "l9999", "c9999", 3)]
