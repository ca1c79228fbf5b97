import json
import shutil
import subprocess
import sys
from contextlib import nullcontext

import duckdb
import numpy as np
import polars as pl
import pytest

import dsmstore
from dsmstore.warehouses import files
from tests.conftest import ZOO
from tests.warehouses import services
from tests.warehouses.samples import many_tuples
from tests.warehouses.services import HOST, PASSWORD

ON_DISK = ["parquet", "duckdb", "spark", "dbt"]
SCHEMA = 'it\'s "50%"; DROP'
QUOTED = '"it\'s ""50%""; DROP"'
BY_INVCL = "hyponyms('cat', measure := 'invcl')"


@pytest.fixture
def full(store_of):
    """Two sources, two spaces, is-a pairs and vectors."""
    store = store_of(ZOO)
    store.ingest(
        pl.DataFrame([("lion-n", "isa", "animal-n", 2), ZOO[0]], ["word", "link", "context", "n"], orient="row")
    )
    store.import_vectors(pl.DataFrame({"word": ["lion", "cat"], "vector": np.array([[3, 4], [0, 2]], np.float32)}))
    store.space("top", top_features=1)
    return store


def test_parquet_tables_are_the_views(full, tmp_path):
    full.export(tmp_path / "out", "parquet", space="top")
    tables = {path.stem: pl.read_parquet(path) for path in (tmp_path / "out").glob("*.parquet")}
    assert tables.keys() == {"tuples", "features", "words", "links", "isa", "embeddings"}
    for name, rows in tables.items():
        assert sorted(rows.rows()) == sorted(full.sql(f"FROM {name}", space="top").rows())


def test_a_duckdb_file_needs_neither_the_store_nor_dsmstore(full, tmp_path):
    query = """SELECT invcl('lion', 'animal'), hearst('lion', 'animal'), embedding('lion', 'cat'),
        (SELECT count(*) FROM shared_features('lion', 'animal')), (SELECT sum(weight) FROM tuples)"""
    expected = full.sql(query).row(0)
    full.export(tmp_path / "out.duckdb", "duckdb")
    shutil.rmtree(full.path)
    moved = (tmp_path / "out.duckdb").rename(tmp_path / "moved.db")
    script = "import duckdb, sys; print(list(duckdb.connect(sys.argv[1], True).execute(sys.argv[2]).fetchone()))"
    done = subprocess.run([sys.executable, "-c", script, moved, query], capture_output=True, check=True)
    assert json.loads(done.stdout) == pytest.approx(list(expected)) and expected[1:] == (2, 0.8, 2, 53)


@pytest.mark.parametrize("kind", ON_DISK)
def test_only_an_earlier_export_is_replaced_and_only_if_asked(full, zoo, kind, cli, contents, tmp_path, write):
    out = tmp_path / "exports" / "out"
    out.parent.mkdir()
    cli("export", full.path, out, "--to", kind)
    mine = write("mine", "exports/out/mine.sql") if out.is_dir() else write("mine", "exports/mine.sql")
    before = contents(out.parent)
    assert "--replace" in cli("export", zoo.path, out, "--to", kind, code=2).stderr
    for taken in (mine, out.parent, zoo.path, zoo.path / "inside", "s3://bucket/x"):
        cli("export", zoo.path, taken, "--to", kind, "--replace", code=2)
    assert contents(out.parent) == before
    cli("export", zoo.path, out, "--to", kind, "--replace")
    assert mine.read_text() == "mine" and contents(out.parent) != before and not list(out.parent.rglob("isa.parquet"))


def test_a_database_of_the_users_own_is_not_replaced(zoo, cli, tmp_path):
    duckdb.connect(tmp_path / "own.duckdb").execute("CREATE TABLE mine AS SELECT 1").close()
    said = cli("export", zoo.path, tmp_path / "own.duckdb", "--to", "duckdb", "--replace", code=2).stderr
    assert "not an earlier export" in said


@pytest.mark.parametrize("kind", ["parquet", "duckdb"])
def test_an_interrupted_export_leaves_the_earlier_one(zoo, kind, cli, contents, tmp_path, monkeypatch):
    cli("export", zoo.path, tmp_path / "out", "--to", kind)
    before = contents(tmp_path)

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(files, "task", lambda *_: nullcontext(interrupt))
    for name in ("out", "new"):
        cli("export", zoo.path, tmp_path / name, "--to", kind, "--replace", code=130)
    assert contents(tmp_path) == before and not (tmp_path / "new").exists()


def test_damage_is_not_exported(zoo, cli, tmp_path):
    (path,) = zoo.path.glob("tables/tuples-*")
    path.write_bytes(path.read_bytes().replace(b"lion", b"lyon"))
    assert "damaged" in cli("export", zoo.path, tmp_path / "out", "--to", "parquet", code=4).stderr


def test_postgres_has_every_view_and_macro_under_any_schema(full, database):
    full.export(database.url, "postgres", schema=SCHEMA)
    database.run("CREATE TABLE \"My Pairs\" AS SELECT 'Lion' AS hyponym, 'cat' AS hypernym")
    assert database.rows(f"SELECT cosine FROM {QUOTED}.score_pairs('\"My Pairs\"')") == [
        pytest.approx((full.score(("lion", "cat"))["cosine"].item(),))
    ]
    for name in ["tuples", "words", "links", "isa", "embeddings", "shared_features('lions', 'cat')", BY_INVCL]:
        assert sorted(database.rows(f"SELECT * FROM {QUOTED}.{name}")) == sorted(full.sql(f"FROM {name}").rows())
    with pytest.raises(Exception, match="There is no measure named nope"):
        database.rows(f"SELECT * FROM {QUOTED}.hypernyms('cat', measure => 'nope')")


def test_postgres_takes_the_longest_words_and_the_smallest_weights(store_of, database):
    long = "".join(map(chr, np.random.default_rng(0).integers(0x20000, 0x2A000, 1000)))
    store = store_of([(long, "l", "a", 1e-30), (long, "l", "b", 1e30), ("v", "l", "a", 1e-30), ("v", "l", "c", 1e30)])
    store.export(database.url, "postgres")
    assert database.rows("SELECT hypernym FROM dsmstore.hypernyms('v', 1, 'cosine')") == [(long,)]


def test_postgres_takes_arrays_with_nulls(zoo, database):
    arrays = [[1.5, None, -2.0], None, [], [None], [0.25]]
    query = f"SELECT unnest({str(arrays).replace('None', 'NULL')}::FLOAT[][]) AS numbers"
    zoo.export(database.url, "postgres", query=query, table="lists")
    assert database.rows("SELECT * FROM dsmstore.lists") == [(one,) for one in arrays]


def test_postgres_has_all_the_tuples_of_long_words_from_several_sources(store_of, database):
    store = store_of(many_tuples(30, 350))
    store.ingest(pl.DataFrame({"word": ["w0001", "new"], "link": "l", "context": "c", "weight": 7}))
    store.export(database.url, "postgres")
    for view in ("tuples", "features"):
        assert sorted(database.rows(f"SELECT * FROM dsmstore.{view}")) == sorted(store.sql(f"FROM {view}").rows())


def test_postgres_finds_a_word_by_index(store_of, database):
    store_of(many_tuples(2000, 20)).export(database.url, "postgres")
    with database.connect() as connection, connection.cursor() as cursor:
        cursor.executescript("BEGIN")
        cursor.execute("SELECT dsmstore.invcl('w0001', 'w0002'), count(*) FROM dsmstore.features WHERE word = 'w0003'")
        assert cursor.fetchall()[0][1] == 20
        scans = "SELECT seq_scan, idx_scan > 0 FROM pg_stat_xact_user_tables WHERE relname = 'dsm_weights'"
        assert cursor.execute(scans).fetchall() == [(0, True)]


def test_postgres_replaces_only_its_own_and_only_if_asked(full, zoo, database, cli):
    database.run("CREATE TABLE words AS SELECT 'mine' AS word")
    export = ["export", zoo.path, database.url, "--to", "postgres"]
    assert "has words, which dsmstore did not make" in cli(*export, "--schema", "public", "--replace", code=2).stderr
    full.export(database.url, "postgres")
    database.run("CREATE VIEW dsmstore.mine AS SELECT count(*), dsmstore.hearst('lion', 'animal') FROM dsmstore.tuples")
    assert "--replace" in cli(*export, code=2).stderr
    assert database.rows("SELECT * FROM dsmstore.mine") == [(11, 2)]
    assert PASSWORD not in cli(*export, "--replace").stderr
    assert database.rows("SELECT * FROM dsmstore.mine, words") == [(10, None, "mine")]


def test_a_broken_or_refused_load_changes_nothing(zoo, store_of, database, relay, cli):
    large = store_of(many_tuples(100, 1000))
    zoo.export(database.url, "postgres")
    for schema, limit in [("dsmstore", 1_000_000), ("dsmstore", 4_000_000), ("fresh", 1_000_000)]:
        url = database.through(relay(database.port, limit))
        said = cli("export", large.path, url, "--to", "postgres", "--schema", schema, "--replace", code=1).stderr
        assert "Nothing was changed" in said and PASSWORD not in said and len(said.splitlines()) == 1
    assert database.rows("SELECT count(*), to_regnamespace('fresh') IS NULL FROM dsmstore.tuples") == [(10, True)]
    with services.reserved_port() as port, pytest.raises(dsmstore.ServiceError, match="Connection refused"):
        zoo.export(f"postgresql://{HOST}:{port}/db", "postgres")


def test_a_query_is_published_whole_or_not_at_all(zoo, database):
    def publish(query, table='my "scores"', **options):
        zoo.export(database.url, "postgres", query=query, table=table, **options)

    scores = "SELECT word, weedsprec(word, 'animal') AS score, current_date AS day FROM words WHERE word = '{}'"
    publish(scores.format("lion-n"))
    database.run('CREATE VIEW mine AS SELECT word, score FROM dsmstore."my ""scores"""', "CREATE TABLE dsmstore.own ()")
    with pytest.raises(dsmstore.UsageError, match="--replace"):
        publish(scores.format("cat-n"))
    with pytest.raises(dsmstore.UsageError, match="not an earlier result"):
        publish(scores.format("cat-n"), "own", replace=True)
    with pytest.raises(dsmstore.DsmError, match="midway"):
        failing = (
            "SELECT CASE WHEN i < 3e5 THEN 'x' ELSE error('midway') END AS word, 0e0 AS score, current_date AS day"
        )
        publish(f"{failing} FROM range(400000) AS t(i)", replace=True)
    assert database.rows("SELECT * FROM mine") == [("lion-n", pytest.approx(7 / 19))]
    publish(scores.format("cat-n"), replace=True)
    assert database.rows("SELECT * FROM mine") == [("cat-n", 1)]


@pytest.mark.parametrize("own", ["TABLE mine AS SELECT 1", "VIEW terms AS FROM words", "MACRO twice(x) AS 2 * x"])
def test_what_the_user_added_to_an_exported_file_is_never_lost(zoo, cli, tmp_path, own):
    zoo.export(path := tmp_path / "out.duckdb", "duckdb")
    duckdb.connect(path).execute(f"CREATE {own}").close()
    before = path.read_bytes()
    said = cli("export", zoo.path, path, "--to", "duckdb", "--replace", code=2).stderr
    kind, name = own.lower().split()[:2]
    assert f"also holds the {kind} {name.split('(')[0]}, which" in said and path.read_bytes() == before


@pytest.fixture(scope="module")
def documents(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")
    lines = [f"The {place} holds animals such as sea lions and tigers." for place in ("zoo", "park", "ark", "circus")]
    (folder / "notes.txt").write_text("\n".join([*lines, "The safe opens with a marmalade key."]))
    dsmstore.extract(folder / "store", folder / "notes.txt", find_terms=True)
    return dsmstore.open(folder / "store")


@pytest.mark.parametrize("kind", ON_DISK)
def test_the_text_is_exported_only_if_asked(documents, zoo, kind, cli, tmp_path):
    def quoting():
        if kind != "duckdb":
            tables = {path.stem: pl.read_parquet(path).rows() for path in out.rglob("*.parquet")}
        else:
            with duckdb.connect(out, read_only=True) as database:
                names = database.sql("SELECT schema, name FROM (SHOW ALL TABLES)").fetchall()
                tables = {name: database.sql(f"FROM {schema}.{name}").fetchall() for schema, name in names}
        return {name for name, rows in tables.items() if "opens with a" in str(rows) or name == "terms"}

    cli("export", documents.path, out := tmp_path / "out", "--to", kind, "--text")
    assert quoting() == {"text", "terms"}
    cli("export", documents.path, out, "--to", kind, "--replace")
    assert not quoting()
    assert "holds no text" in cli("export", zoo.path, out, "--to", kind, "--text", "--replace", code=2).stderr


def test_postgres_can_find_variants_and_stored_answers_by_index(documents, database):
    documents.export(database.url, "postgres", hypernyms=1)
    with database.connect() as connection, connection.cursor() as cursor:
        cursor.executescript("BEGIN; SET enable_seqscan = off")  # the tables are tiny
        assert cursor.execute("SELECT hypernym FROM dsmstore.hypernyms('Tigers')").fetchall() == [("animal",)]
        scanned = "SELECT relname::text FROM pg_stat_xact_user_tables WHERE seq_scan > 0"
        assert cursor.execute(scanned).fetchall() == [("dsm_depths",)]


def test_postgres_holds_the_text_only_while_asked(documents, database):
    documents.export(database.url, "postgres")
    assert database.rows("SELECT to_regclass('dsmstore.text') IS NULL") == [(True,)]
    documents.export(database.url, "postgres", text=True, replace=True)
    assert database.rows("SELECT sentence FROM dsmstore.text WHERE position = 5") == [
        ("The safe opens with a marmalade key.",)
    ]
    assert database.rows("SELECT * FROM dsmstore.terms") == documents.terms().rows()
    documents.export(database.url, "postgres", replace=True)
    assert database.rows("SELECT sentence FROM dsmstore.text UNION ALL SELECT sentence FROM dsmstore.terms") == []
