"""A user's aggregates over `shared`: the kernels, the SQL and the naive oracle agree."""

import itertools
import math
import random

import duckdb
import polars as pl
import pytest

import dsmstore
from dsmstore.engines.duck import Session
from dsmstore.models.spaces.measures import Measure
from dsmstore.models.spaces.own_measures import load_measure
from tests.models.spaces.test_agreement import WORDS, build_store, check_scores, check_top, using
from tests.own_measures import COMPILED, OWN, OwnOracle, query

ROOT = OWN["root"][0]


def test_sums_of_arithmetic_are_compiled_and_nothing_else():
    session = Session()
    assert [name for name in OWN if not load_measure(session, query(name)).needs_sql] == list(COMPILED)
    assert len(load_measure(session, ROOT).sums) == 1
    (only,) = load_measure(session, "SUM(LEAST(hyponym_weight, hypernym_weight)) / hyponym_total").sums
    assert only.name == "shared_min"


@pytest.mark.parametrize("seed", range(3))
def test_kernels_and_sql_agree_with_the_oracle(tmp_path_factory, seed):
    draw = random.Random(seed)
    choices = WORDS, ["of", "obj", "obj-1"], "pqrst", [-1, 1, 1, 2, 3, 0.125, 450.5]
    rows, k = [tuple(map(draw.choice, choices)) for _ in range(20 + 25 * seed)], draw.randint(2, 7)
    store, oracle = build_store(tmp_path_factory, rows, "none"), OwnOracle(rows)
    pairs = list(itertools.product([*WORDS, "unknown"], repeat=2))
    for by_sql in (False, True):
        with pytest.MonkeyPatch.context() as patch:
            if by_sql:
                patch.setattr(Measure, "needs_sql", True)
            names = list(COMPILED if by_sql else OWN)
            check_scores(store.score(pairs, [*map(query, names)]), oracle, names)
            for name in names:
                hyponyms = name in ("negative", "objects")
                with using("terms"):
                    found = store.discover(None, query(name), k, hyponyms=hyponyms)
                check_top(found, oracle, name, oracle.space, k, hyponyms=hyponyms)


@pytest.mark.parametrize(("name", "way"), [*itertools.product(COMPILED, ["terms", "pairs"]), ("mixed", "candidates")])
def test_a_search_through_dense_rows(crowded, name, way):
    store, oracle = crowded
    terms, hyponyms = [f"w{n}" for n in range(90)], name == "negative"
    with using(way):
        check_top(
            store.discover(terms, query(name), 70, hyponyms=hyponyms), oracle, name, terms[::9], 70, None, hyponyms
        )


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    draw = random.Random(11)
    rows = [
        (f"w{word}", f"l{draw.randrange(2)}", f"c{int(60 ** draw.random())}", draw.randint(1, 6))
        for word in range(140)
        for _ in range(draw.randint(1, 20))
    ]
    return build_store(tmp_path_factory, rows, "none"), OwnOracle(rows)


def test_a_file_works_wherever_a_built_in_measure_does(zoo, write, tmp_path):
    # lion: roar 12, run 4, eat 3. animal: eat 8, feed 4, run 1.
    path, expected = write(f"-- The sum of geometric means.\n{ROOT};", "root.sql"), pytest.approx(2 + math.sqrt(24))
    assert zoo.score([("lion", "animal"), ("lion", "stone"), ("lion", "yeti")], path)["root"].to_list() == [
        expected,
        0,
        None,
    ]
    assert zoo.explain("lion", "animal", path)["forward"][0] == expected
    assert zoo.sql("SELECT root('lion', 'animal')", measures=path).item() == expected
    search = "SELECT hypernym, score FROM hypernyms('lion', k := 1, measure := 'root')"
    assert zoo.sql(search, measures=path).rows() == [("animal-n", expected)]
    for _ in range(2):
        zoo.export(tmp_path / "zoo.duckdb", "duckdb", measures=[path, query("best_link")], replace=True)
    with duckdb.connect(tmp_path / "zoo.duckdb", read_only=True) as database:
        assert database.sql("SELECT root('lion', 'animal')").fetchall() == [(expected,)]
        assert database.sql(search).fetchall() == [("animal-n", expected)]


def test_a_string_is_named_after_its_column(zoo):
    scores = zoo.score(("lion", "animal"), ["max(hyponym_weight)", "SELECT count(*) AS Size FROM shared", "invcl"])
    assert scores.select("score", "size").row(0) == (4, 2)
    assert zoo.score(("lion", "animal"), "shared_min / hyponym_total")["score"].item() == pytest.approx(4 / 19)
    assert zoo.score(("lion", "animal"), "shared_min/hyponym_total")["score"].item() == pytest.approx(4 / 19)
    with pytest.raises(dsmstore.UsageError, match="with its own -m"):
        zoo.score(("lion", "animal"), "invcl,max(hyponym_weight)")
    with pytest.raises(dsmstore.UsageError, match="same name, score"):
        zoo.score(("lion", "animal"), ["max(hyponym_weight)", "min(hyponym_weight)"])


@pytest.mark.parametrize(
    ("formula", "overlapping", "disjoint"),
    [
        ("count(DISTINCT context)", 2, 0),
        ("avg(hyponym_weight)", 3.5, None),
        ("coalesce(min(hyponym_weight), -1)", 3, -1),
        ("sum(nullif(hyponym_weight, 4))", 3, 0),
        ("sum(hyponym_weight) FILTER (link = 'none such')", 0, 0),
        ("sum(hyponym_weight) / sum(hypernym_weight)", 7 / 9, None),
        ("sum(DISTINCT 5)", 5, 0),
        ("sum(hyponym_weight > 3)", 1, 0),
        ("sum(hyponym_weight) / any_value(hyponym_total)", 7 / 19, None),
        ("(SELECT sum(hyponym_weight) FROM shared) / hyponym_total AS score FROM overlap", 7 / 19, 0),
        ("sum(s.hyponym_weight) AS score FROM shared AS s", 7, 0),
        ("clarkede * count(*) AS score FROM (FROM shared LIMIT 1)", 4 / 19, 0),
        ("percentile_cont(0.5) WITHIN GROUP (ORDER BY hypernym_weight)", 4.5, None),
        ("geomean(hyponym_weight)", math.sqrt(12), None),
        ("CAST(bool_or(context LIKE 'eat%') AS INTEGER)", 1, None),
    ],
)
def test_aggregates_by_hand(zoo, formula, overlapping, disjoint):
    scores = zoo.score([("lion", "animal"), ("lion", "stone")], "SELECT " * ("AS score" in formula) + formula)
    assert scores["score"].to_list() == [pytest.approx(overlapping), disjoint]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("-- Mine.\nSELECT\n  sum(hyponym_wieght)\n  AS score FROM shared", 3, "hyponym_wieght.*hyponym_weight"),
        ("-- Mine.\n\nSELECT 1 +\n  total(hyponym_weight) AS score FROM shared", 4, "total does not exist"),
        ("/* Two\nlines. */ SELECT sum(hyponym_weight))\nAS score FROM shared", 2, "syntax error"),
        ("SELECT count(*) *\nhypernym_rank AS score FROM shared", 2, "hypernym_rank.*inside an aggregate"),
        ("SELECT sum(hyponym_weight) AS score FROM overlap", 1, "hyponym_weight.*over shared"),
        ("SELECT invcl AS score FROM shared\nWHERE link = 'obj'", 2, "no aggregate"),
        ("-- Mine.\nSELECT max(link) AS score FROM shared", 2, "no numeric column"),
        ("SELECT sum(max(hyponym_weight)) AS score FROM shared", 1, "nested"),
        ("SELECT 1 AS score FROM shared; SELECT 2", 1, "exactly one query"),
    ],
)
def test_an_error_names_the_file_and_the_line(zoo, write, text, line, cause):
    with pytest.raises(dsmstore.InputError, match=f"broken.sql, line {line}: .*{cause}"):
        zoo.score(("lion", "animal"), write(text, "broken.sql"))


def test_an_error_in_the_values_names_the_measure(zoo):
    with pytest.raises(dsmstore.QueryError, match=r"The measure odd failed: .*convert"):
        zoo.discover("lion", "SELECT sum(context::INTEGER) AS odd FROM shared")


def test_an_export_refuses_what_it_cannot_hold(zoo, write, tmp_path):
    for name in ("hypernyms", "two words", "score"):
        with pytest.raises(dsmstore.UsageError, match=f"named '{name}'. Rename"):
            zoo.export(tmp_path / "zoo.duckdb", "duckdb", measures=write(ROOT, f"{name}.sql"))
    with pytest.raises(dsmstore.UsageError, match="--to spark"):
        zoo.export(tmp_path / "tables", "parquet", measures=query("root"))


@pytest.mark.parametrize("name", ["least", "max", "hearst", "tag", "product"])
def test_a_macro_cannot_hide_a_function_that_is_in_use(zoo, tmp_path, name):
    measure = f"SELECT product(hyponym_weight) AS {name} FROM shared"
    assert zoo.score(("lion", "animal"), measure)[name].item() == 12
    with pytest.raises(dsmstore.UsageError, match=f"function named '{name}'"):
        zoo.sql("SELECT 1", measures=measure)
    with pytest.raises(dsmstore.UsageError, match=f"function named '{name}'"):
        zoo.export(tmp_path / "zoo.duckdb", "duckdb", measures=measure)


def test_a_macro_follows_its_file(zoo, write):
    for aggregate, expected in (("max", 4), ("min", 3)):  # DuckDB has a jaccard of its own, which nothing here calls
        path = write(f"SELECT {aggregate}(hyponym_weight) AS score FROM shared", "jaccard.sql")
        assert zoo.sql("SELECT jaccard('lion', 'animal')", measures=path).item() == expected


def test_an_aggregate_reads_the_chosen_space(store_of):
    store = store_of([(word, link, "c", weight) for word in "ab" for link, weight in (("of", 5), ("obj", 2))])
    store.space("objects", links="obj")
    for space, expected in (("default", 5), ("objects", 2), ("default", 5)):
        assert store.score(("a", "b"), "max(hyponym_weight)", space=space)["score"].item() == expected
        assert store.discover("a", "max(hyponym_weight)", space=space)["score"].item() == expected


def test_an_exported_duckdb_file_agrees_with_the_oracle(crowded, tmp_path):
    store, oracle = crowded
    store.export(tmp_path / "all.duckdb", "duckdb", measures=[*map(query, OWN)])
    pairs = [(f"w{u}", f"w{v}") for u in range(6) for v in range(6)]
    calls = ", ".join(f"{name}(hyponym, hypernym) AS {name}" for name in OWN)
    with duckdb.connect(tmp_path / "all.duckdb", read_only=True) as database:
        database.register("given", pl.DataFrame(pairs, ["hyponym", "hypernym"], orient="row"))
        check_scores(database.sql(f"SELECT *, {calls} FROM given").pl(), oracle, OWN)
        for name in OWN:
            found = database.sql(f"FROM hyponyms('w3', k := 9, measure := '{name}')").pl()
            check_top(found, oracle, name, ["w3"], 9, hyponyms=True)
