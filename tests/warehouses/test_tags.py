import duckdb
import polars as pl
import pytest

import dsmstore

ROWS = {
    "sku": [1.0, 2.0, 3.0],
    "name": ["Two mice", None, "é mercury"],
    "more text": ["a mouse pad", "nothing", "Mouse"],
}
COLUMNS = {"id_column": "sku", "text_column": ["name", "more text"]}


@pytest.fixture
def store(tmp_path, write):
    store = dsmstore.build(tmp_path / "store", write("A mouse needs a mouse pad. Mice are cheap.\n", "a.txt"))
    tree = "Devices > Mouse\nDevices > Mouse Pad\nPlanets > Mercury\nMetals > Mercury\n"
    store.taxonomy(extend=write(tree, "tree.txt"), k=0, save=True)
    return store


def test_spark_gives_the_same_rows(store, spark, cli, tmp_path):
    pl.DataFrame(ROWS).write_parquet(rows := tmp_path / "rows.parquet")
    options = ["--id-column", "sku", "--text-column", "name", "--text-column", "more text"]
    cli("tag", store.path, rows, *options, "--engine", "spark", "-o", tmp_path / "tags.parquet")
    expected = store.tag(rows, **COLUMNS)
    assert expected["uncertain"].to_list() == [False, False, True, True, False]
    assert sorted(pl.read_parquet(tmp_path / "tags.parquet/*.parquet").rows()) == sorted(expected.rows())
    pl.DataFrame(ROWS | {"sku": [1, None, 3]}).write_parquet(rows)
    said = cli("tag", store.path, rows, *options, "--engine", "spark", "-o", tmp_path / "other.parquet", code=3).stderr
    assert "a row has no sku" in said


def test_postgres_replaces_the_tags_of_the_rows_that_were_read(store, database):
    query = "SELECT row_id, count(*) FROM shop.tags GROUP BY 1 ORDER BY 1"
    for _ in range(2):
        store.write_tags(pl.DataFrame(ROWS), into=database.url, into_table="shop.tags", **COLUMNS)
        assert database.rows(query) == [("1", 2), ("3", 3)]
    store.write_tags(pl.DataFrame({"id": [1], "text": ["sold out"]}), into=database.url, into_table="shop.tags")
    assert database.rows(query) == [("3", 3)]


def test_an_export_with_text_has_the_tags(store, database, tmp_path):
    query, expected = "SELECT concept, count FROM {} ORDER BY 1", [("Mouse", 2), ("Mouse Pad", 1)]
    store.export(database.url, "postgres", text=True)
    assert database.rows(query.format("dsmstore.tags")) == expected
    for _ in range(2):
        store.export(tmp_path / "out.duckdb", "duckdb", text=True, replace=True)
    with duckdb.connect(tmp_path / "out.duckdb") as file:
        assert file.sql(query.format("tags")).fetchall() == expected
