"""One question has one answer: through every interface, on any call, thread or process."""

import io
import multiprocessing
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import duckdb
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from threadpoolctl import threadpool_info, threadpool_limits

import dsmstore
from dsmstore.discovery.hybrid import ranker
from tests.discovery.conftest import KINDS
from tests.oracle import THOROUGH_MEASURES

METHODS = dsmstore.measures()["measure"].to_list()
WORDS = [*KINDS, *(word for members in KINDS.values() for word in members), "organism", "cats"]
TERMS = st.sampled_from(WORDS) | st.sampled_from(["Lions", "PEAR", "gout-n", "sea lion", "colitis", "qq", "it's"])

SEARCHES = [
    pytest.param(method, hyponyms, marks=[pytest.mark.thorough] * (method in THOROUGH_MEASURES))
    for method in METHODS
    for hyponyms in (False, True)
]
OUTSIDE = ("sea lion", "colitis")  # hybrid answers these by their spelling, which an export cannot


@pytest.fixture(scope="module")
def exported(worlds, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "world.duckdb"
    worlds("patterns", "features", "vectors").export(path, "duckdb", hypernyms=20, hyponyms=20)
    with duckdb.connect(path, read_only=True) as connection:
        yield connection


def printed(cli, like, *arguments):
    return pl.read_ndjson(io.BytesIO(cli(*arguments, "--format", "jsonl").stdout.encode()), schema=like.schema)


@pytest.mark.parametrize(("method", "hyponyms"), SEARCHES)
@settings(max_examples=3)
@given(term=TERMS, k=st.integers(1, 20))
def test_every_interface_finds_the_same(world, exported, cli, method, hyponyms, term, k):
    store = dsmstore.open(world.path)
    first = store.discover(term, method, k, hyponyms=hyponyms)
    for other in (WORDS * 3)[: 48 if method != "hybrid" else 8]:
        store.discover(other, method, k, hyponyms=hyponyms)
    assert store.discover(term, method, k, hyponyms=hyponyms).equals(first)
    assert_frame_equal(store.discover([term, *WORDS], method, k, hyponyms=hyponyms).filter(term=term), first)
    macro = f"FROM {'hyponyms' if hyponyms else 'hypernyms'}($term, k := {k}, measure := '{method}')"
    assert store.sql(macro, {"term": term}).equals(first)
    if method != "hybrid" or term not in OUTSIDE:
        rows = exported.execute(macro, {"term": term}).fetchall()
        assert_frame_equal(pl.DataFrame(rows, first.schema, orient="row"), first, abs_tol=1e-6)
    options = ["-m", method, "-k", k, *["--hyponyms"] * hyponyms]
    assert_frame_equal(printed(cli, first, "discover", store.path, term, *options), first)


@settings(max_examples=6)
@given(pairs=st.lists(st.tuples(TERMS, TERMS), min_size=1, max_size=20))
def test_every_interface_scores_the_same(world, exported, cli, write, pairs):
    together = dsmstore.open(world.path).score(pairs, METHODS)
    assert_frame_equal(pl.concat(world.score(pair, METHODS) for pair in pairs), together)
    macros = ", ".join(f"{name}(hyponym, hypernym) AS {name}" for name in METHODS)
    table = together.select("hyponym", "hypernym").with_row_index()
    by_macros = world.sql(f"SELECT hyponym, hypernym, {macros} FROM given ORDER BY index", given=table)
    assert_frame_equal(by_macros, together.drop("missing"))
    exported.register("given", table)
    plain = macros.replace(", hybrid(hyponym, hypernym) AS hybrid", "")
    by_export = pl.from_arrow(
        exported.sql(f"SELECT hyponym, hypernym, {plain} FROM given ORDER BY index").to_arrow_table()
    )
    assert_frame_equal(by_export, by_macros.drop("hybrid"), abs_tol=1e-6)
    options = ["--pairs", write([("hyponym", "hypernym"), *pairs]), "-m", ",".join(METHODS)]
    assert_frame_equal(printed(cli, together, "score", world.path, *options), together)


def test_the_macros_default_to_the_method_of_discover(world):
    assert world.sql("FROM hypernyms('lynx')").equals(world.discover("lynx"))
    assert world.sql("FROM hyponyms('fruit')").equals(world.discover("fruit", hyponyms=True))


def test_a_macro_scores_all_the_rows_of_a_query_at_once(world, monkeypatch):
    batches, score = [], ranker.Ranker.score
    monkeypatch.setattr(ranker.Ranker, "score", lambda self, u, v: batches.append(len(u)) or score(self, u, v))
    pairs = pl.DataFrame({"a": [f"{number} lion" for number in range(5000)], "b": "animal"})
    assert world.sql("SELECT count(*) FROM pairs WHERE hybrid(a, b) > 0", pairs=pairs).item() == 5000
    assert batches == [5000]


@pytest.mark.parametrize("hyponyms", [False, True])
def test_a_short_list_is_the_start_of_a_long_one(store_of, hyponyms):
    stated = [(f"w{u}", "isa", f"w{v}", 1 + u * v % 7) for u in range(300) for v in range(u % 3, 300, 3 + u % 5)]
    store = store_of(stated + [(f"w{u}", "near", f"c{u * n % 41}", n) for u in range(300) for n in range(1, 9)])
    longest = store.discover(["w5", "big w9"], k=200, hyponyms=hyponyms)
    assert len(longest.filter(term="w5")) > 100
    assert longest.filter(term="w5")["score"].cast(pl.Float32).is_sorted(descending=True)
    for k in (1, 5, 16, 61):
        short = store.discover(["w5", "big w9"], k=k, hyponyms=hyponyms)
        assert short.equals(longest.filter(pl.col("rank").fill_null(0) <= k))


@pytest.mark.parametrize("method", METHODS)
def test_a_plural_finds_its_singular_by_every_method(world, method):
    found = world.discover("Lions", method)
    assert found.drop("term").equals(world.discover("lion", method).drop("term"))
    assert found["rank"][0] == 1


def test_a_guess_is_told_and_an_acronym_is_no_plural(world, cli):
    assert cli("score", world.path, "Lions", "animal").stderr == "Read 'Lions' as 'lion'.\n"
    assert world.score([("PEARS", "fruit"), ("pears-n", "fruit")])["missing"].to_list() == ["PEARS", "pears-n"]


@pytest.mark.parametrize("method", ["hybrid", "invcl"])
@pytest.mark.parametrize("hyponyms", [False, True])
def test_an_unknown_term_has_a_row_of_nulls_with_evidence_too(world, method, hyponyms):
    assert world.discover("xqzzy", method, hyponyms=hyponyms, evidence=True).rows() == [("xqzzy", *[None] * 6)]


def test_the_tables_that_are_written_for_hybrid_are_what_it_would_work_out(world, tmp_path):
    store = dsmstore.open(shutil.copytree(world.path, tmp_path / "store"))
    store.space("same")
    terms = [*WORDS, "sea lion", "colitis"]
    assert store._manifest.hybrid
    assert store.discover(terms, evidence=True).equals(store.discover(terms, evidence=True, space="same"))


def test_threads_share_a_store(world):
    questions = [
        lambda store: store.sql("SELECT word, hybrid(word, 'animal'), invcl(word, 'fruit') FROM words ORDER BY word"),
        lambda store: store.sql("FROM score_pairs('p')", p=pl.DataFrame({"hyponym": WORDS, "hypernym": "animal"})),
        lambda store: store.discover(k=3, evidence=True),
        lambda store: store.discover("sea lion", "embedding"),
        lambda store: store.discover("lion", "balapinc"),
        lambda store: store.explain("lion", "animal"),
    ]
    expected, shared = [ask(world) for ask in questions], dsmstore.open(world.path)
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(4) as pool:
        before = threadpool_info()
        for found, right in zip(pool.map(lambda ask: ask(shared), questions * 6), expected * 6, strict=True):
            assert_frame_equal(found, right)
        assert threadpool_info() == before


def answers_of(store):
    store = store if isinstance(store, dsmstore.Store) else dsmstore.open(store)
    return (
        store.score(("lion", "animal")).rows(),
        store.discover("lynx", prior=False).rows(),
        store.sql("FROM links").rows(),
    )


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_gets_answers(world):
    expected = answers_of(world)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map_async(answers_of, [world.path, world]).get(60) == [expected] * 2
        with pytest.raises(dsmstore.UsageError, match="spawn"):
            pool.apply_async(world.evaluate_pairs, ["gold.tsv"]).get(60)
        with pytest.raises(dsmstore.UsageError, match="spawn"):
            pool.apply_async(world.discover, ["lynx"]).get(60)


def test_a_store_pickles_as_its_path_and_commit(zoo):
    before = zoo.score(("lion", "animal"))
    pickled = pickle.dumps(zoo)
    zoo.ingest({"word": ["lion-n"], "link": ["obj"], "context": ["feed-v"], "weight": [9]})
    assert pickle.loads(pickled).score(("lion", "animal")).equals(before)
    assert not zoo.score(("lion", "animal")).equals(before)
