import subprocess
import sys

import duckdb
import pytest
from typer.testing import CliRunner

import dsmstore
from dsmstore.cli.app import program
from tests.warehouses import services
from tests.warehouses.samples import awkward_tuples, many_tuples, table, tuples_of
from tests.warehouses.services import HOST, PASSWORD

pytestmark = pytest.mark.slow  # these start servers

ROWS = sorted(awkward_tuples())
HOSTILE = 'odd "name"; DROP TABLE tuples; --.x'


class DuckFile:
    def __init__(self, path):
        self.url = str(path)

    def run(self, *statements):
        with duckdb.connect(self.url) as connection:
            connection.execute("; ".join(statements))

    def rows(self, query):
        with duckdb.connect(self.url) as connection:
            return connection.execute(query).fetchall()

    def put(self, name, rows):
        with duckdb.connect(self.url) as connection:
            connection.execute(f"CREATE OR REPLACE TABLE {name} AS FROM rows")


@pytest.fixture(params=["duckdb", "postgres"])
def source(request, tmp_path):
    source = DuckFile(tmp_path / "it's.duckdb") if request.param == "duckdb" else request.getfixturevalue("database")
    source.put("tuples", table(ROWS))
    return source


def test_a_table_a_view_and_a_query_give_the_same_tuples(source, tmp_path):
    quoted = '"' + HOSTILE.replace('"', '""') + '"'
    source.run(
        "CREATE SCHEMA other",
        "CREATE TABLE other.base AS SELECT * FROM tuples",
        "CREATE TABLE other.tuples AS SELECT * FROM other.base LIMIT 1",
        f"CREATE VIEW other.{quoted} AS SELECT weight::numeric(9, 2) AS count, context, link, word FROM other.base",
    )
    ways = [{}, {"table": "TUPLES"}, {"table": HOSTILE}, {"table": f"other.{quoted}"}]
    for number, way in enumerate([*ways, {"query": "SELECT * FROM tuples -- all of them\n;"}]):
        assert tuples_of(dsmstore.ingest(tmp_path / f"s{number}", source.url, **way)) == ROWS
    assert len(tuples_of(dsmstore.ingest(tmp_path / "one", source.url, table="other.tuples"))) == 1


def test_enums_and_extra_columns(source, tmp_path):
    source.run(
        "CREATE TYPE role AS ENUM ('sbj', 'obj')",
        "CREATE TABLE t (noun varchar(9), rel role, verb text, f smallint, seen timestamptz, id uuid, tags int[])",
        "INSERT INTO t VALUES ('cat', 'obj', 'feed', 2, now(), gen_random_uuid(), ARRAY[1])",
    )
    store = dsmstore.ingest(tmp_path / "s", source.url, table="t", columns="noun,rel,verb,f")
    assert tuples_of(store) == [("cat", "obj", "feed", 2)]


def test_a_table_that_is_read_again_replaces_its_earlier_rows(source, tmp_path, cli, contents):
    cli("ingest", tmp_path / "s", source.url)
    before = contents(tmp_path / "s")
    assert "nothing to add" in cli("ingest", tmp_path / "s", source.url, "--table", "tuples").stderr
    assert contents(tmp_path / "s") == before
    source.run("INSERT INTO tuples VALUES ('new', 'obj', 'row', 1)")
    assert "Replaced" in cli("ingest", tmp_path / "s", source.url).stderr
    assert tuples_of(dsmstore.open(tmp_path / "s")) == sorted([*ROWS, ("new", "obj", "row", 1)])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--table", "tupels"], "there is no table named 'tupels'. Give --table with one of: "),
        (["--table", "tuples; DROP TABLE tuples"], "there is no table named"),
        (["--query", "SELECT * FROM nowhere"], "nowhere"),
        (["--query", "DELETE FROM tuples RETURNING *"], "read"),
        (["--query", "SELECT * FROM tuples; COMMIT; DROP TABLE tuples"], "Error: "),
        (["--query", "SELECT * FROM tuples WHERE false"], "it holds no tuples"),
        (["--query", "SELECT NULL::text AS word, link, context, weight FROM tuples"], "line 1: the word is empty"),
        (["--query", "SELECT 1", "--table", "tuples"], "either --table or --query"),
    ],
)
def test_a_fault_changes_nothing_at_either_end(source, zoo, contents, options, message):
    before = contents(zoo.path)
    result = CliRunner().invoke(program(), ["ingest", str(zoo.path), source.url, *options], catch_exceptions=False)
    assert result.exit_code and message in result.stderr and PASSWORD not in result.stderr
    assert contents(zoo.path) == before
    assert source.rows("SELECT count(*) FROM tuples") == [(len(ROWS),)]


def test_a_file_that_is_no_database(tmp_path, write, cli):
    assert "not a valid DuckDB" in cli("ingest", tmp_path / "s", write("a\tb\tc\n" * 3000, "x.duckdb"), code=3).stderr
    assert "no such file" in cli("ingest", tmp_path / "s", tmp_path / "absent.duckdb", code=3).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["x.duckdb"]


def test_no_credential_reaches_the_store_or_the_log(database, tmp_path, cli, contents, monkeypatch):
    database.put("tuples", table(ROWS))
    bare = f"{HOST}:{database.port}/{database.name}"
    urls = [database.url, f"postgres://{bare}?user=tester&password={PASSWORD}", f"postgresql+psycopg://tester@{bare}"]
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    said = "".join(cli("ingest", tmp_path / "s", url).output for url in urls)
    said += cli("ingest", tmp_path / "s", urls[0], "--query", f"SELECT 'a', 'b', 'c' WHERE '{PASSWORD}' > ''").output
    assert said.count(f"already has postgresql://{bare}#public.tuples") == 2
    assert PASSWORD not in said and not any(PASSWORD.encode() in data for data in contents(tmp_path / "s").values())


@pytest.mark.parametrize(
    ("url", "code", "message"),
    [
        ("postgresql://tester:s3cr3t@{closed}/db", 1, "Connection refused"),
        ("postgresql://tester:s3cr3t@{server}/db", 1, "password authentication failed"),
        ("postgresql://tester:s3cr3t%zz@{closed}/db", 1, "percent-encoded"),
        ("postgresql://tester:a/s3cr3t@{closed}/db", 2, "as %2F"),
        ("postgresql://tester:a@s3cr3t@{closed}/db", 2, "as %40"),
        ("postgresql://{closed}/db?password=s3cr3t&colour=red", 1, "colour"),
        ("mysql://tester:s3cr3t@{closed}/db", 2, "mysql://"),
        ("port=1 password=s3cr3t", 3, "no such file"),
    ],
)
def test_a_bad_connection_is_explained_without_the_password(database, tmp_path, cli, url, code, message):
    with services.reserved_port() as closed:
        url = url.format(closed=f"{HOST}:{closed}", server=f"{HOST}:{database.port}")
        said = cli("ingest", tmp_path / "s", url, code=code).stderr
    assert message in said and "s3cr3t" not in said and not (tmp_path / "s").exists()


def test_a_url_is_never_taken_for_a_store(write, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    said = cli("ingest", f"postgresql://u:s3cr3t@{HOST}/db", write(ROWS, "a.tsv"), code=2).stderr
    assert "s3cr3t" not in said and [path.name for path in tmp_path.iterdir()] == ["a.tsv"]


@pytest.mark.parametrize("limit", [500_000, 7_000_000])
def test_a_broken_transfer_adds_nothing(database, relay, zoo, cli, contents, limit):
    database.put("tuples", many_tuples(250, 1000))
    before = contents(zoo.path)
    said = cli("ingest", zoo.path, database.through(relay(database.port, limit)), code=1).stderr
    assert "closed the connection" in said and contents(zoo.path) == before


def test_a_missing_driver_is_named(tmp_path):
    script = "import sys; sys.modules['adbc_driver_postgresql'] = None; from dsmstore.cli.app import main; main()"
    with services.reserved_port() as port:
        command = [sys.executable, "-c", script, "ingest", tmp_path / "s", f"postgresql://{HOST}:{port}/db"]
        done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2 and "pip install 'dsmstore[postgres]'" in done.stderr


def test_a_table_of_text_is_remembered_without_its_password(source, tmp_path, cli, monkeypatch):
    source.run("CREATE TABLE notes (n INT, a TEXT, b TEXT)", "INSERT INTO notes VALUES (1, 'Cats', 'A cat is a pet.')")
    columns = ["--id-column", "n", "--text-column", "a", "--text-column", "b"]
    cli("build", store := tmp_path / "s", source.url, "--table", "notes", *columns)
    assert PASSWORD not in (store / "manifest.json").read_text()
    source.run("INSERT INTO notes VALUES (2, NULL, 'An emu is a bird.')")
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    cli("build", store)
    assert "nothing to add" in cli("build", store, source.url).stderr
    documents = dsmstore.open(store).sql("SELECT document FROM text ORDER BY ALL")["document"]
    assert [name.rpartition("#")[2] for name in documents] == ["1", "1", "2"]
