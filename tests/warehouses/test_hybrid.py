"""Hybrid's answers in exports, and the methods of vectors in a DuckDB file."""
# ruff: noqa: F811

import os
import subprocess

import duckdb
import polars as pl
import pytest

from tests.discovery.conftest import world, worlds  # noqa: F401
from tests.warehouses import services

pytestmark = pytest.mark.slow  # these start servers

TERMS = ["lion", "Lions", "PEAR", "gout-n", "cats", "animal", "organism", "xqzzy", ""]


@pytest.fixture(params=["duckdb", "postgres"])
def exported(request, tmp_path):
    """Exports a store in the place of the last one, and gives a function that runs a query there."""
    database = request.getfixturevalue("database") if request.param == "postgres" else None

    def in_file(query, *parameters):
        with duckdb.connect(tmp_path / "out.duckdb", read_only=True) as connection:
            return connection.execute(query, parameters).fetchall()

    def exported(store, **options):
        if database is None:
            store.export(tmp_path / "out.duckdb", "duckdb", replace=True, **options)
            return in_file
        store.export(database.url, "postgres", schema="public", replace=True, **options)
        return database.rows

    return exported


def test_the_functions_give_the_rows_of_discover(world, exported):
    rows = exported(world, hypernyms=3, hyponyms=2)
    for term in TERMS:
        assert rows("SELECT * FROM hypernyms($1)", term) == world.discover([term], k=3).rows()
        assert rows("SELECT * FROM hyponyms($1, k => 1)", term) == world.discover([term], k=1, hyponyms=True).rows()
    every = world.discover(k=3, evidence=True).drop_nulls("rank")
    assert rows("SELECT * FROM hypernyms ORDER BY term, rank") == every.rows() and len(every) > 50
    assert len(rows("SELECT * FROM hypernyms('lion', measure => 'invcl')")) == len(world.discover("lion", "invcl")) > 3
    each = "SELECT found.* FROM (VALUES ('lion'), ('pear')) AS t(word), hypernyms(word, k => 2) AS found ORDER BY 1, 2"
    assert rows(each) == world.discover(["lion", "pear"], k=2).rows()
    for absent in ("sea lion", "it's"):  # an export has answers only for the store's own words
        assert rows("SELECT * FROM hypernyms($1)", absent) == [(absent, None, None, None)]
    with pytest.raises(Exception, match="only the best 3 hypernyms"):
        rows("SELECT * FROM hypernyms('lion', k => 4)")
    with pytest.raises(Exception, match="no measure named nope"):
        rows("SELECT * FROM hypernyms('lion', measure => 'nope')")


def test_a_refresh_without_the_option_leaves_no_old_answers(world, zoo, exported, caplog):
    exported(world, hypernyms=3)
    with caplog.at_level("INFO", "dsmstore"):
        rows = exported(zoo)
    assert "hypernyms() ranks by invcl" in caplog.text
    assert rows("SELECT * FROM hypernyms('lion')") == list(map(pytest.approx, zoo.discover("lion", "invcl").rows()))
    if rows("SELECT 1 FROM information_schema.tables WHERE table_name = 'hypernyms'"):
        assert rows("SELECT * FROM hypernyms") == []
    with pytest.raises(Exception, match="Export again with --hypernyms K"):
        rows("SELECT * FROM hypernyms('lion', measure => 'hybrid')")


def test_postgres_says_what_it_ranks_by_and_what_it_lacks(zoo, database):
    zoo.export(database.url, "postgres", hypernyms=1)
    path = {"PATH": f"{services.postgres_programs()}{os.pathsep}{os.environ['PATH']}"}
    calls = ["hyponyms('cat')", "hypernyms('Cats')", "hypernyms('sea cat')"]
    psql = ["psql", *(f"--command=SELECT * FROM dsmstore.{call}" for call in calls)]
    said = subprocess.run(psql, env=os.environ | path | database.environment, capture_output=True, text=True).stderr
    assert "NOTICE:  hyponyms() ranks by invcl" in said
    assert "NOTICE:  The store lacks sea cat." in said and "Cats" not in said


@pytest.mark.parametrize("kind", ["parquet", "spark", "dbt"])
def test_a_folder_gets_the_table(world, kind, cli, tmp_path):
    cli("export", world.path, tmp_path / "out", "--to", kind, "--hypernyms", 2)
    (path,) = (tmp_path / "out").rglob("hypernyms.parquet")
    assert pl.read_parquet(path).rows() == world.discover(k=2, evidence=True).drop_nulls("rank").rows()
    cli("export", world.path, tmp_path / "out", "--to", kind, "--replace")
    assert not path.exists()
    assert "--hypernyms" in cli("export", world.path, tmp_path / "new", "--to", kind, "--hypernyms", 0, code=2).stderr


@pytest.mark.parametrize("method", ["embedding", "hyperscore", "adapt"])
def test_a_duckdb_file_searches_vectors_with_phrases(zoo, tmp_path, method):
    words = ["lion", "sea", "sea_lion", "cat", "big cat"]
    zoo.import_vectors({"word": words, "vector": [[3.0, 4.0], [0.0, 2.0], [1.0, -1.0], [5.0, 1.0], [-2.0, 1.0]]})
    zoo.export(tmp_path / "out.duckdb", "duckdb")
    with duckdb.connect(tmp_path / "out.duckdb") as database:
        for term in ["Lions", "sea lion", "sea cat", "odd cat", "odd one"]:
            found = database.execute(f"FROM hyponyms($1, measure := '{method}')", [term]).fetchall()
            assert found == list(map(pytest.approx, zoo.discover(term, method, hyponyms=True).rows()))
