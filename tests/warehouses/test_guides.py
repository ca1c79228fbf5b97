"""The commands of docs/guides/warehouses/, against the real services. `my-store` is a small one."""

import os
import shlex

import polars as pl
import pytest

import dsmstore
from tests import manual
from tests.conftest import ZOO
from tests.warehouses import services
from tests.warehouses.samples import table

GUIDES = manual.ROOT / "docs" / "guides" / "warehouses"


@pytest.fixture
def run(tmp_path):
    dsmstore.ingest(tmp_path / "my-store", table(ZOO))
    return lambda name: manual.run_page(GUIDES / name, tmp_path)


@pytest.fixture
def server(database, monkeypatch):
    monkeypatch.setenv("PATH", str(services.postgres_programs()) + os.pathsep + os.environ["PATH"])
    for name, value in database.environment.items():
        monkeypatch.setenv(name, value)
    return database


def test_files(run):
    run("parquet.md")
    run("duckdb.md")


def test_postgres(run, server):
    run("postgres.md")


def test_s3(run, bucket):
    bucket.files.create_dir("my-bucket")
    run("s3.md")


def test_dbt(run, dbt, server, tmp_path, contents):
    run("dbt.md")
    assert server.rows("SELECT count(*) > 0 FROM dsmstore_dbt.scores") == [(True,)]
    assert not any(services.PASSWORD.encode() in data for data in contents(tmp_path).values())


def test_spark(run, spark, cli, tmp_path, monkeypatch):
    """Only the first command starts a Spark of its own. The rest share the tests' cluster, which is quicker."""
    in_a_shell = manual.on_a_terminal

    def shared(command, folder):
        if "--engine spark" not in command or not (folder / "weighted.parquet").exists():
            return in_a_shell(command, folder)
        result = cli(*shlex.split(command)[1:])
        return 0, result.stderr, result.stdout

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPARK_SUBMIT_OPTS", services.QUICK_JVM)
    monkeypatch.setattr(manual, "on_a_terminal", shared)
    run("spark.md")


def test_the_daily_job(run, server, tmp_path, write):
    write(ZOO[:6], "counts-2027-01-01.tsv")
    write(ZOO[6:], "counts-2027-01-02.tsv")
    pairs = pl.DataFrame({"hyponym": ["cat", "griffin"], "hypernym": "animal", "batch": 7})
    pairs.write_parquet(tmp_path / "pairs.parquet")
    run("../daily.md")
    expected = dsmstore.ingest(tmp_path / "whole", table(ZOO), weighting="plmi").score(pairs).rows()
    assert server.rows("SELECT * FROM dsmstore.scores ORDER BY hyponym") == [pytest.approx(row) for row in expected]


def test_the_catalogue(server, dbt, shared, tmp_path, contents):
    def state():
        tables = ("products", "department_sales", "dsmstore.row_tags", "dsmstore.concepts", "dsmstore.ancestors")
        rows = [sorted(server.rows(f"SELECT * FROM {name}"), key=str) for name in tables]
        return rows, contents(tmp_path / "store"), [path.read_bytes() for path in sorted(tmp_path.glob("review-*"))]

    (tmp_path / "shop.txt").symlink_to(shared / "thesauri/shop.txt")
    manual.run_page(GUIDES / "../catalogue.md", tmp_path)
    assert "ring light" in pl.read_csv(tmp_path / "review-2027-01-03.csv")["hyponym"]
    before = state()
    code, messages, _ = manual.on_a_terminal("bash daily.sh 2027-01-03", tmp_path)
    assert code == 0, messages
    assert state() == before
    (tmp_path / "2027-01-04.csv").write_text("sku,name,description,sales\n")
    code, messages, _ = manual.on_a_terminal("bash daily.sh 2027-01-04", tmp_path)
    assert code == 0, messages
    assert state()[0] == before[0]
