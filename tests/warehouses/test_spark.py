import subprocess
import sys

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from polars.testing import assert_frame_equal

import dsmstore
from dsmstore.warehouses import spark_sql
from dsmstore.warehouses.plans import Writer
from dsmstore.warehouses.spark_inputs import read_parquet
from dsmstore.warehouses.spark_sql import Size, grid
from tests.conftest import ZOO
from tests.discovery.conftest import world, worlds  # noqa: F401
from tests.warehouses import services
from tests.warehouses.samples import table

MAIN = "from dsmstore.cli.app import main; main()"


def test_two_executor_processes_do_the_work(spark):
    spark.range(2).count()
    assert len(spark.sparkContext._jsc.sc().statusTracker().getExecutorInfos()) == 3  # with the driver


def test_weighted_tuples_go_back_into_a_store(spark, cli, tmp_path, store_of):
    pq.write_table(table(ZOO).rename_columns(["lemma", "dep", "feature", "count"]), tmp_path / "raw.parquet")
    for weighting in ("none", "ppmi"):  # the second result takes the place of the first
        cli("space", tmp_path / "raw.parquet", "--engine", "spark", "--weighting", weighting, "-o", tmp_path / "out")
    ours = dsmstore.ingest(tmp_path / "s", tmp_path / "out").sql("FROM features ORDER BY ALL")
    assert_frame_equal(ours, store_of(ZOO, weighting="ppmi").sql("FROM features ORDER BY ALL"))


def test_parquet_pairs_keep_their_order_and_their_other_columns(spark, zoo, cli, write, tmp_path):
    pairs = pl.DataFrame(
        {"cosine": [1, 2, 3, 4], "hypernym": ["cat", "animal", "emu", "cat"], "hyponym": ["lion", "cat", "cat", "lion"]}
    )
    (tmp_path / "p[1]").mkdir()
    pairs[:1].write_parquet(tmp_path / "p[1]/a.parquet")
    pairs[1:].write_parquet(tmp_path / "p[1]/b.parquet")
    own = write("SELECT log(shared_min) + log2(hyponym_total) / (shared_count - 2) AS score FROM overlap", "my.own.sql")
    options = ["-m", "cosine", "-m", own, "--engine", "spark", "-o", tmp_path / "scores.parquet"]
    said = cli("score", zoo.path, "--pairs", tmp_path / "p[1]", *options).stderr
    assert "1 word not found, so scores are NULL: 'emu'" in said
    assert_frame_equal(pl.read_parquet(tmp_path / "scores.parquet/part-*"), zoo.score(pairs, ["cosine", own]))


def test_hyponyms_of_every_word_among_candidates_on_a_grid_of_several_rows(spark, zoo, monkeypatch):
    monkeypatch.setattr(spark_sql, "MOST_TERMS", 2)
    options = {"method": "invcl", "k": 2, "hyponyms": True}
    listed = ["Lion", "lion-n", "CAT", "cat", "hungry", "emu"]
    cluster = dsmstore.spark(zoo.path)
    frame = spark.createDataFrame(pa.table({"term": listed}))
    found = pl.from_arrow(cluster.discover(candidates=frame, **options).toArrow())
    assert_frame_equal(found, zoo.discover(candidates=listed, **options), check_dtypes=False)


def test_hybrid_is_the_default_and_gives_the_stores_answers(spark, world, cli, tmp_path):  # noqa: F811
    terms = ["pear", "sea lion", "Lions", "xqzzy", "colitis", "pear", "lynx"]
    pl.DataFrame({"term": terms}).write_parquet(tmp_path / "terms.parquet")
    options = ["--terms", tmp_path / "terms.parquet", "-k", 3, "--engine", "spark", "-o", tmp_path / "out.parquet"]
    assert "'xqzzy'" in cli("discover", world.path, *options).stderr
    assert_frame_equal(pl.read_parquet(tmp_path / "out.parquet/part-*"), world.discover(terms, k=3))
    cluster, options = dsmstore.spark(world.path), {"k": 2, "hyponyms": True, "candidates": ["Lions", "gout", "fox"]}
    assert_frame_equal(pl.from_arrow(cluster.discover(**options).toArrow()), world.discover(**options))
    pairs, methods = [(term, "animal") for term in terms], ["hybrid", "embedding"]
    assert_frame_equal(pl.from_arrow(cluster.score(pairs, methods).toArrow()), world.score(pairs, methods))


def test_a_delta_table_is_refused(spark, cli, tmp_path, write):
    write("{}", "delta/_delta_log/0.json")
    pq.write_table(table(ZOO), tmp_path / "delta" / "part-0.parquet")
    assert "a Delta" in cli("space", tmp_path / "delta", "--engine", "spark", "-o", tmp_path / "out", code=3).stderr
    with pytest.raises(dsmstore.InputError, match="a Delta"):  # as any URL that only Hadoop can read
        read_parquet(spark, f"file://{tmp_path}/delta")


def test_a_feature_that_every_word_has_is_spread_over_the_tasks(spark):
    session = dsmstore.spark(spark.range(1)).spark
    session.sql("SELECT id AS word_id, 0 AS feature_id, 1 AS weight, 1 AS rank FROM range(400)").createTempView("w")
    writer = Writer("spark", {"dsm.weights": "w"} | grid(Size(400, 400), Size(400, 400), cores=4))
    joined = session.sql(writer.write("FROM term_features", {"sought": "FROM w", "candidates": "FROM w"}))
    shares = [row[1] for row in joined.selectExpr("spark_partition_id() AS task").groupBy("task").count().collect()]
    assert sum(shares) == 400 * 400 and max(shares) < sum(shares) / 4


@pytest.mark.parametrize("size", [Size(1, 10), Size(1000, 10**7), Size(10**6, 10**10)])
def test_a_cell_of_the_grid_stays_small_at_ten_billion_tuples(size):
    rows, columns, _ = map(int, grid(size, Size(10**6, 10**10), cores=400).values())
    assert rows * columns >= 1600 and size.words / rows * 10**6 / columns <= 4e6
    assert max(size.rows / rows, 10**10 / columns) <= 16e6


@pytest.mark.parametrize(
    ("row", "message"),
    [(("a", "l", None, 1.0), "a word, link or context is empty"), (("a", "l", "c", float("nan")), "not a finite")],
)
def test_bad_rows_are_refused(spark, cli, tmp_path, row, message):
    pq.write_table(table([*ZOO, row]), tmp_path / "raw.parquet")
    assert message in cli("space", tmp_path / "raw.parquet", "--engine", "spark", "-o", tmp_path / "out", code=3).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["raw.parquet"]


def test_a_failure_of_spark_is_one_line(spark, cli, write, tmp_path):
    broken = write(b"PAR1 and no more", "raw.parquet")
    said = cli("discover", broken, "lion", "--engine", "spark", "-o", tmp_path / "out", code=1).stderr
    assert said.startswith("Error: Spark: ") and "raw.parquet" in said and len(said.splitlines()) == 1
    assert not (tmp_path / "out").exists()


def test_what_is_refused_before_spark_starts(zoo, cli, tmp_path, write):
    spark = ["--engine", "spark"]
    pq.write_table(table(ZOO), raw := tmp_path / "raw.parquet")
    assert "no measure for Spark named 'hybrid'" in cli("discover", raw, "x", "-m", "hybrid", *spark, code=2).stderr
    assert "needs --engine spark" in cli("score", zoo.path, "a", "b", "--master", "local", code=2).stderr
    assert "Give -o FOLDER" in cli("space", zoo.path, *spark, code=2).stderr
    assert "an input" in cli("space", zoo.path, *spark, "-o", zoo.path / "x", code=2).stderr
    assert "other things" in cli("space", zoo.path, *spark, "-o", write("mine", "old/a").parent, code=2).stderr
    assert "no such store" in cli("score", tmp_path / "absent", "a", "b", *spark, code=3).stderr


def test_a_missing_extra_and_a_refused_connection(spark, zoo):
    with services.reserved_port() as port:
        arguments = ["score", zoo.path, "a", "b", "--engine", "spark", "--master", f"spark://{services.HOST}:{port}"]
        for script, message in {
            f"import sys; sys.modules['pyspark'] = None; {MAIN}": "pip install 'dsmstore[spark]'",
            MAIN: "Connection refused",
        }.items():
            done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
            assert done.returncode and message in done.stderr and len(done.stderr.splitlines()) == 1
