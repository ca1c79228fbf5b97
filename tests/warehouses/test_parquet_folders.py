import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import dsmstore
from tests.warehouses.samples import awkward_tuples, table, tuples_of

pytestmark = pytest.mark.slow  # these start servers

ROWS = sorted(awkward_tuples())


@pytest.fixture(params=["disk", "s3"])
def publish(request):
    """Gives the name by which `ingest` finds a local folder's files."""
    if request.param == "disk":
        return str
    bucket = request.getfixturevalue("bucket")
    return lambda path: bucket.upload(path, f"word=x/g[1] #?/{path.name}")


def put(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(rows, path)


def test_partitions_are_columns_and_stay_text(tmp_path, publish):
    rows, folder = table(ROWS), tmp_path / "link=outside" / "by-link"
    pq.write_to_dataset(rows, folder, ["link"])
    (folder / "_SUCCESS").touch()
    put(folder / "_temporary" / "part.parquet", rows)
    store = dsmstore.ingest(tmp_path / "s", publish(folder))
    assert tuples_of(store) == ROWS
    assert store.info()["kind"].to_list().count("source") == 1


def test_partitions_as_duckdb_writes_them_through_a_glob(tmp_path):
    rows = table([row for row in ROWS if row[0].lower() != "null"])
    duckdb.from_arrow(rows).write_parquet(str(tmp_path / "t"), partition_by=["word", "link"])
    store = dsmstore.ingest(tmp_path / "s", tmp_path / "t" / "**" / "*.parquet")
    assert tuples_of(store) == [tuple(row.values()) for row in rows.to_pylist()]


def test_equal_empty_and_differently_typed_parts_all_count(tmp_path, publish):
    part = pa.table({"word": ["cat"], "context": ["feed"], "weight": [2]})
    for name, rows in {
        "link=a/0.parquet": part.slice(0, 0),
        "link=a/1.parquet": part,
        "link=b/1.parquet": part,
        "link=b/2.parquet": pa.table({"weight": [0.5], "context": ["feed"], "word": ["cat"]}),
    }.items():
        put(tmp_path / "t" / name, rows)
    store = dsmstore.ingest(tmp_path / "s", publish(tmp_path / "t"))
    assert tuples_of(store) == [("cat", "a", "feed", 2), ("cat", "b", "feed", 2.5)]


def test_a_folder_that_grows_is_counted_once(tmp_path, publish, cli):
    put(tmp_path / "t/day=1/part.parquet", table(ROWS[:100]))
    cli("ingest", tmp_path / "s", publish(tmp_path / "t"))
    assert "nothing to add" in cli("ingest", tmp_path / "s", publish(tmp_path / "t")).stderr
    put(tmp_path / "t/day=2/part.parquet", table(ROWS[100:]))
    cli("ingest", tmp_path / "s", publish(tmp_path / "t"))
    assert tuples_of(dsmstore.open(tmp_path / "s")) == ROWS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("link=__HIVE_DEFAULT_PARTITION__/b.parquet", None, "b.parquet, line 1: the link is empty"),
        ("other=1/b.parquet", None, "b.parquet: its columns are word, context, weight, other"),
        ("link=b/b.parquet", b"PAR1 and no more", "b.parquet: is cut short or damaged"),
        ("notes.txt", b"a b c", "notes.txt: it is inside a partitioned Parquet table"),
    ],
)
def test_a_fault_names_its_file(tmp_path, publish, write, cli, name, content, message):
    part = table(ROWS[:5]).drop_columns("link")
    put(tmp_path / "t/link=A/a.parquet", part)
    write(content, f"t/{name}") if content else put(tmp_path / "t" / name, part)
    assert message in cli("ingest", tmp_path / "s", publish(tmp_path / "t"), code=3).stderr
    assert not (tmp_path / "s").exists()
