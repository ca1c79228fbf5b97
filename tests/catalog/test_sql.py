import gc
import json
import weakref

import polars as pl
import pytest

import dsmstore
from dsmstore.models.spaces import build


def test_views_show_words(zoo):
    assert zoo.sql("FROM tuples").columns == zoo.sql("FROM features").columns == ["word", "link", "context", "weight"]
    assert zoo.sql("FROM links").rows() == [("obj", 3, 3, 13), ("sbj", 7, 7, 35)]
    assert zoo.sql("SELECT pos, features, total, norm FROM words WHERE word = ?", ["lion-n"]).row(0) == ("n", 3, 19, 13)
    assert {"tuples", "features", "words", "links"} <= set(zoo.sql("SHOW TABLES")["name"])


def test_macros(zoo):
    assert zoo.sql("SELECT clarkede('lion', 'animal'), invcl('lion', 'emu'), invcl(NULL, 'cat')").row(0) == (
        pytest.approx(4 / 19),
        None,
        None,
    )
    assert zoo.sql("FROM shared_features('lion', 'animal')").rows() == [
        ("sbj", "eat-v", 3, 8, 3, 1),
        ("sbj", "run-v", 4, 1, 2, 3),
    ]
    assert zoo.sql("FROM hypernyms('lion')").equals(zoo.discover("lion"))
    with pytest.raises(dsmstore.QueryError, match="no measure named 'nope'"):
        zoo.sql("FROM hypernyms('lion', measure := 'nope')")


def test_a_macro_takes_any_expression(zoo):
    words = "unnest(['cat', 'lion', 'stone']) AS t(word)"
    assert zoo.sql("SELECT frequency('cat', unnest(['cat', 'lion', 'stone']))").to_series().to_list() == [4, 19, 7]
    before = zoo.sql(f"SELECT frequency('cat', lag(word) OVER (ORDER BY word)) FROM {words} ORDER BY word")
    assert before.to_series().to_list() == [None, 4, 19]
    counts = zoo.sql("SELECT n, count(*) FROM (VALUES (0), (NULL), (2)) t(n), hypernyms('lion', k := n) GROUP BY n")
    assert counts.rows() == [(2, 2)]


def test_what_a_query_takes_and_gives(zoo):
    assert zoo.sql("SELECT 1 a, 2 a, 3 a_1").columns == ["a", "a_1", "a_1_1"]
    assert zoo.sql("SELECT sum(n) FROM given", given={"n": [1, 2]}).item() == 3
    with pytest.raises(dsmstore.QueryError, match="Cast that column"):
        zoo.sql("SELECT INTERVAL 1 DAY")


def test_macros_take_columns_whatever_their_names(zoo):
    scores = zoo.sql("SELECT word, frequency('cat', word) = frequency FROM words")
    assert scores.to_series(1).to_list() == [True] * 5
    query = "WITH weights AS (SELECT 'animal' hyponym, 'cat' hypernym) SELECT clarkede(hypernym, hyponym) FROM weights"
    assert zoo.sql(query).item() == 1
    best = zoo.sql("SELECT word, hypernym FROM words, hypernyms(word, k := 1) ORDER BY word")
    assert best.rows() == zoo.discover(k=1)["term", "hypernym"].rows()


@pytest.mark.parametrize("name", ["my_pairs", "pairs", "scores", "overlap", "lookup", "asked"])
def test_score_pairs_reads_the_callers_table(zoo, name):
    pairs = [("lion", "animal"), ("emu", "cat"), ("lion", "animal")]
    zoo.connection.register(name, pl.DataFrame(pairs, ["hyponym", "hypernym"], orient="row"))
    assert zoo.connection.sql(f"FROM score_pairs('{name}')").pl().equals(zoo.score(pairs))


def test_queries_see_no_python_variable_and_fetch_no_extension(zoo):
    secret = pl.DataFrame({"a": [1]})
    with pytest.raises(dsmstore.QueryError, match="secret"):
        zoo.sql("FROM secret")
    assert zoo.sql("FROM secret", secret=secret).item() == 1
    assert zoo.sql("SELECT current_setting('autoinstall_known_extensions')").item() is False
    assert zoo.sql("SELECT current_setting('temp_directory')").item() != ".tmp"


def test_a_relative_store_survives_a_change_of_folder(zoo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store = dsmstore.open(zoo.path.name)
    monkeypatch.chdir("/")
    assert len(store.sql("FROM features")) == 10


@pytest.mark.parametrize("view", ["features", "tuples"])
def test_a_filter_on_word_reads_only_its_row_groups(store_of, monkeypatch, view):
    monkeypatch.setattr(build, "ROW_GROUP_ROWS", 2000)
    monkeypatch.setattr("dsmstore.storage.sorting.sorting.PART_ROWS", 2000)
    store = store_of([(f"w{word}", "l", f"c{context}", 1) for word in range(40) for context in range(1000)])
    plan = store.sql(f"EXPLAIN (ANALYZE, FORMAT json) FROM {view} WHERE word = 'w17'").row(0)[1]
    nodes = []
    json.loads(plan, object_hook=nodes.append)
    assert (1, 20) in [(node.get("row_groups_scanned"), node.get("total_row_groups_to_scan")) for node in nodes]


@pytest.mark.parametrize("column", ["term", "word", "key", "word_id", "hyponym", "hypernym_id", "u", "v", "cosine"])
def test_a_macro_takes_columns_of_any_name(zoo, column):
    table = f"(VALUES ('lion', 'animal'), ('lion', 'griffin'), (NULL, 'lion')) AS t({column}, other)"
    scores = zoo.sql(f"SELECT weedsprec({column}, other), weedsprec(other, {column}) FROM {table} ORDER BY other")
    assert scores.rows() == [pytest.approx((7 / 19, 9 / 13)), (None, None), (None, None)]


def test_macros_stream_a_space_that_does_not_fit_in_memory(zoo, monkeypatch):
    monkeypatch.setattr("dsmstore.models.spaces.rows.BYTES_PER_ROW", 10**15)
    scores = zoo.sql("SELECT weedsprec(word, 'animal') FROM words ORDER BY word").to_series()
    assert scores.to_list() == pytest.approx([1, 1, 1, 7 / 19, 0])


def test_a_store_whose_macros_ran_is_freed(zoo):
    store = dsmstore.open(zoo.path)
    store.sql("SELECT invcl('lion', 'animal')")
    held = weakref.ref(store._reader(None).space.scorer)
    del store
    gc.collect()  # the database lets go of its functions,
    gc.collect()  # and those of what was read
    assert held() is None


def test_a_dict_of_columns_is_a_table(zoo):
    assert zoo.sql("FROM mine", mine={"a": ["lion", "cat"], "b": range(2)}).rows() == [("lion", 0), ("cat", 1)]
    with pytest.raises(dsmstore.InputError, match="the table mine: has one text as its column 'a'"):
        zoo.sql("FROM mine", mine={"a": "lion"})
    with pytest.raises(dsmstore.InputError, match="the table mine: cannot be read"):
        zoo.sql("FROM mine", mine={"a": ["lion", 1]})
    with pytest.raises(dsmstore.UsageError, match="mine must be a frame or a dict"):
        zoo.sql("FROM mine", mine=[("lion", "cat")])
