"""The saved taxonomy in each warehouse: the same rows as in the store, and a roll-up that counts a row once."""

import duckdb
import pytest

pytestmark = pytest.mark.slow  # these start servers

VIEWS = ("concepts", "labels", "broader", "ancestors", "decisions")
ROLL_UP = """
    SELECT ancestor, sum(amount) AS amount FROM (VALUES ('tabby', 5), ('lion', 7)) AS sales (concept, amount)
    JOIN {} USING (concept) GROUP BY ancestor ORDER BY ancestor
"""
TOTALS = [("animal", 12), ("cat", 12), ("lion", 7), ("pet", 5), ("tabby", 5)]


@pytest.fixture
def shop(zoo):
    zoo.taxonomy(extend=[("tabby", "cat"), ("tabby", "pet"), ("cat", "animal"), ("pet", "animal")], k=0, save=True)
    zoo.decide([("lion", "cat", "accept"), ("cat", "It's small; it purrs.", "define")])
    return zoo


def test_postgres(shop, database):
    shop.export(database.url, "postgres", schema="public")
    assert database.rows(ROLL_UP.format("ancestors")) == TOTALS
    shop.decide([("pet", "", "drop")])
    shop.export(database.url, "postgres", schema="public", replace=True)
    for view in VIEWS:
        assert set(database.rows(f"SELECT * FROM {view}")) == set(shop.sql(f"FROM {view}").rows())


def test_spark(shop, spark, tmp_path):
    shop.export(tmp_path / "out", "spark")
    session = spark.newSession()
    for statement in (tmp_path / "out/sql/tables.sql").read_text().split(";")[:-1]:
        session.sql(statement)
    assert list(map(tuple, session.sql(ROLL_UP.format("ancestors")).collect())) == TOTALS


def test_dbt(shop, dbt, tmp_path):
    shop.export(project := tmp_path / "out", "dbt")
    (project / "models/totals.sql").write_text(ROLL_UP.format("{{ source('taxonomy', 'ancestors') }}"))
    dbt(project, "run", "--select", "totals")
    with duckdb.connect(project / "hypernyms.duckdb") as built:
        assert built.sql("FROM totals ORDER BY 1").fetchall() == TOTALS
