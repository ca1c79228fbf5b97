"""Every file that is named here is one that the test made."""

import threading
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

import dsmstore
from dsmstore.catalog import confined
from dsmstore.engines.duck import Session
from tests.conftest import ZOO

ENDLESS = "SELECT count(*) FROM range(1000000) AS a, range(100000000) AS b WHERE hash(a.range, b.range) = 1"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_it_gives_what_sql_gives(zoo):
    for query in (
        "FROM features ORDER BY ALL",
        "SELECT invcl('lion', 'animal') AS s; -- a note",
        "FROM hypernyms('lion')",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) FROM n UNION ALL VALUES (0)",
        "DESCRIBE words",
    ):
        assert zoo.confined().page(query).rows() == zoo.sql(query).rows()


def test_pages_cover_the_rows(zoo):
    pages = [zoo.confined().page("FROM range(7)", offset, 3)["range"].to_list() for offset in (0, 3, 6, 9)]
    assert pages == [[0, 1, 2], [3, 4, 5], [6], []]


def test_cells_of_any_type_can_be_shown(zoo):
    query = "SELECT [1, 2] AS a, INTERVAL 1 DAY AS a, repeat('x', 5000), sum(2), NULL::DATE"
    assert zoo.confined().page(query).row(0) == ("[1, 2]", "1 day", "x" * 2000 + "…", 2, None)


def test_it_saves_every_row_or_none(zoo, tmp_path, monkeypatch):
    zoo.confined().save("SELECT '=1' AS a, range AS b FROM range(2)", tmp_path / "rows.csv")
    assert (tmp_path / "rows.csv").read_text() == "a,b\n'=1,0\n'=1,1\n"
    zoo.confined().save("FROM words", tmp_path / "rows.xlsx")
    monkeypatch.setattr(confined, "MOST_ROWS", 5)
    with pytest.raises(dsmstore.UsageError, match="over 5 rows"):
        zoo.confined().save("FROM range(6)", tmp_path / "more.csv")
    assert not (tmp_path / "more.csv").exists()


def test_it_lists_views_and_macros(zoo):
    rows = zoo.confined().listing()
    assert not rows.filter(description="")["name"].to_list()
    listing = {name: (kind, columns) for name, kind, columns, _ in rows.rows()}
    assert listing["features"] == ("view", ["word", "link", "context", "weight"])
    assert listing["invcl"] == ("macro", ["u", "v"])
    assert listing["hypernyms"][0] == "table macro"


REFUSED = [
    "FROM '{secret}'",
    "FROM '{inside}'",
    "FROM read_text('{secret}')",
    "FROM glob('{folder}/*')",
    "FROM histogram('{secret}', a)",
    "FROM score_pairs('{secret}')",
    "COPY (SELECT 1) TO '{new}'",
    "COPY (SELECT 1) TO '{own}' (USE_TMP_FILE false)",
    "EXPLAIN ANALYZE COPY (SELECT 1) TO '{own}' (USE_TMP_FILE false)",
    "SELECT 1; COPY (SELECT 1) TO '{own}' (USE_TMP_FILE false)",
    "WITH c AS (COPY (SELECT 1) TO '{own}' (USE_TMP_FILE false)) SELECT 1",
    "FROM score_pairs('(WITH c AS (COPY (SELECT 1) TO ''{own}'' (USE_TMP_FILE false)) SELECT 1 hyponym, 1 hypernym)')",
    "FROM histogram('(WITH c AS (COPY (SELECT 1) TO ''{own}'' (USE_TMP_FILE false)) SELECT 1 AS a)', a)",
    "SUMMARIZE WITH c AS (COPY (SELECT 1) TO '{own}' (USE_TMP_FILE false)) SELECT 1",
    "SELECT json_serialize_plan('EXPORT DATABASE ''{new}''')",
    "ATTACH '{new}'",
    "EXPORT DATABASE '{new}'",
    "IMPORT DATABASE '{folder}'",
    "INSTALL '{secret}'",
    "LOAD '{secret}'",
    "SET enable_external_access = true",
    "PRAGMA profiling_output = '{own}'",
    "CREATE TABLE t AS SELECT 1",
    "CALL enable_logging(storage_path = '{own}')",
    "SELECT (FROM system.main.\"Enable_Logging\"(storage_path = '{own}'))",
    "FROM query('FROM enable_logging(storage_path = ''{own}'')')",
    "",
]


def test_nothing_else_is_read_and_nothing_is_written(zoo, tmp_path, write):
    secret = write("a,hyponym,hypernym\nhush,hush,hush\n", "secret.csv")
    (inside := zoo.path / "notes.csv").write_text("a\nhush\n")
    write("SELECT 'hush';", "schema.sql"), write("", "load.sql")
    own = next(zoo.path.rglob("weights-*.parquet"))
    before = contents(tmp_path)
    for query in REFUSED:
        query = query.format(secret=secret, inside=inside, folder=tmp_path, new=tmp_path / "new", own=own)
        with pytest.raises(dsmstore.QueryError) as refusal:
            zoo.confined().page(query)
        assert "hush" not in str(refusal.value)
    assert contents(tmp_path) == before


def test_the_engine_refuses_other_files_by_itself(zoo, tmp_path, write):
    session = Session()
    confined._confine(session, zoo._reader())
    secret = write("hush", "secret.txt")
    for query in (f"FROM read_text('{secret}')", f"COPY (SELECT 1) TO '{tmp_path}/new'", "RESET allowed_paths"):
        with pytest.raises(duckdb.Error):
            session.connection.execute(query).fetchall()


def test_a_store_may_have_any_path(tmp_path, write):
    store = dsmstore.ingest(tmp_path / "it's [1]*", write(ZOO))
    assert store.confined().page("SELECT count(*) FROM tuples").item() == len(ZOO)


def test_a_long_query_holds_up_no_other_and_can_be_stopped(zoo):
    slow = zoo.confined()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(slow.page, ENDLESS)
        try:
            assert zoo.confined().page("SELECT 1").item() == 1
            assert not running.done()
        finally:
            slow.stop()
        with pytest.raises(dsmstore.QueryError, match="was stopped"):
            running.result(30)


def test_a_macro_is_stopped_between_batches(monkeypatch):
    import pyarrow as pa

    monkeypatch.setattr(confined, "BATCH_ROWS", 2)
    stopped, seen = threading.Event(), []

    def work(rows):
        seen.append(len(rows))
        stopped.set()
        return rows["u"].combine_chunks()

    with pytest.raises(dsmstore.QueryError, match="was stopped"):
        confined._in_steps(work, stopped, pa.table({"u": [1, 2, 3]}))
    assert seen == [2]
