import gzip
import shutil

import numpy as np
import polars as pl
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
from polars.testing import assert_frame_equal

import dsmstore
from dsmstore.models.spaces import build
from tests.storage.test_format1 import FROZEN
from tests.warehouses import services
from tests.warehouses.samples import awkward_tuples, many_tuples, table, tuples_of
from tests.warehouses.services import HOST, S3_KEY, S3_SECRET

ROWS = sorted(awkward_tuples())


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """60 row groups of weights. DuckDB would fetch a file under 2 MB whole."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(build, "ROW_GROUP_ROWS", 10_000)
        return dsmstore.ingest(tmp_path_factory.mktemp("large") / "s", many_tuples(600, 1000))


def test_single_files_of_every_kind(bucket, tmp_path, write, contents):
    pq.write_table(table(ROWS), tmp_path / "t.parquet")
    pyarrow.feather.write_feather(table(ROWS), tmp_path / "t.arrow")
    write(gzip.compress(write(ROWS).read_bytes()), "t.tsv.gz")
    for name in ("t.parquet", "t.arrow", "t.tsv.gz"):
        store = dsmstore.ingest(tmp_path / f"{name}-store", bucket.upload(tmp_path / name, name))
        assert tuples_of(store) == ROWS
        assert not any(key.encode() in data for data in contents(store.path).values() for key in (S3_KEY, S3_SECRET))


def test_a_store_answers_as_it_does_on_disk(bucket, store_of):
    local = store_of(ROWS, weighting="plmi")
    local.import_vectors(pl.DataFrame({"word": ["w0", "w1", "w2"], "vector": np.tri(3, dtype=np.float32)}))
    remote = dsmstore.open(bucket.upload(local.path, "word=x/g[1] #?"))
    for ask in (
        lambda store: store.score([("w0", "w1"), ("猫", "007"), ("w0", "emu")]),
        lambda store: store.discover(["w0", "猫"], "invcl"),
        lambda store: store.discover(["w0", "猫"], "spmi"),
        lambda store: store.discover("w0", "embedding"),
        lambda store: store.discover("w0"),
        lambda store: store.confined().page("FROM tuples ORDER BY ALL"),
        lambda store: store.sql("SELECT *, lin(word, 'w1') FROM tuples WHERE word = 'w2' ORDER BY ALL"),
    ):
        assert_frame_equal(ask(remote), ask(local))
    remote.check()


@pytest.mark.parametrize(
    "command",
    [
        ["score", "w0100", "w0103"],
        ["score", "--pairs", "-"],
        ["sql", "SELECT max(weight) FROM features WHERE word = 'w0100'"],
    ],
)
def test_only_the_needed_row_groups_are_fetched(bucket, large, relay, cli, monkeypatch, command):
    url, counter = bucket.upload(large.path, "s"), relay(bucket.port)
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{HOST}:{counter.port}")
    pairs = "".join(f"w{n:04d}\tw{599 - n:04d}\nw{599 - n:04d}\tw{n:04d}\n" for n in range(20))
    remote, local = (cli(command[0], store, *command[1:], input=pairs).stdout for store in (url, large.path))
    assert_frame_equal(*(pl.read_csv(text.encode(), separator="\t") for text in (remote, local)))
    (weights,) = large.path.glob("tables/weights-*")
    assert 0 < counter.bytes < weights.stat().st_size / 4


@pytest.mark.parametrize("command", [["discover", "w0100", "-m", "invcl"], ["sql", "SELECT sum(weight) FROM features"]])
def test_each_part_is_verified_as_it_is_fetched(bucket, large, cli, tmp_path, command):
    (weights,) = shutil.copytree(large.path, tmp_path / "s").glob("tables/weights-*")
    content = bytearray(weights.read_bytes())
    content[len(content) // 2] ^= 1
    weights.write_bytes(content)
    said = cli(command[0], bucket.upload(tmp_path / "s", "s"), *command[1:], code=4).stderr
    assert f"{weights.name} does not match its checksum" in said


def test_a_store_of_format_1_is_verified_whole(bucket, cli, tmp_path):
    folder = shutil.copytree(FROZEN / "store", tmp_path / "s")
    assert "lion" in cli("sql", bucket.upload(folder, "sound"), "FROM embeddings").stdout
    (vectors,) = folder.glob("tables/vectors-*")
    vectors.write_bytes(vectors.read_bytes().replace(b"lion", b"lIon"))
    cli("sql", bucket.upload(folder, "damaged"), "FROM embeddings", code=4)


def test_nothing_writes_to_it(bucket, zoo, write, cli, tmp_path, monkeypatch):
    url, tuples = bucket.upload(zoo.path, "zoo"), write(ROWS)
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    before = bucket.contents()
    for command in (["ingest", url, tuples], ["space", url, "new"], ["vacuum", url], ["remove", url, "zoo.tsv"]):
        assert f"{url} is on S3, where a store is read-only" in cli(*command, code=1).stderr
    cli("sql", url, f"COPY words TO '{url}/words.csv'", code=1)
    assert bucket.contents() == before and not list((tmp_path / "empty").iterdir())
    assert f"store\t{url}\t10" in cli("info", url).stdout


def test_what_is_not_there(bucket, zoo, cli, tmp_path):
    url = bucket.upload(zoo.path, "zoo")
    assert f"{url}s is not a store" in cli("info", f"{url}s", code=1).stderr
    assert "no such object or folder" in cli("ingest", tmp_path / "s", f"{url}s", code=3).stderr
    assert "s3://no-bucket/x" in cli("ingest", tmp_path / "s", "s3://no-bucket/x", code=3).stderr
    bucket.files.delete_file(next(path for path, _ in bucket.contents() if "weights-" in path))
    assert "is missing" in cli("score", url, "lion", "cat", code=4).stderr


def test_a_refused_connection_and_a_key_in_the_url(cli, monkeypatch):
    with services.reserved_port() as port:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{HOST}:{port}")
        said = cli("info", "s3://bucket/zoo", code=1).stderr
        said += cli("info", f"s3://{S3_KEY}:{S3_SECRET}@bucket/zoo", code=2).stderr
    assert "Cannot read s3://bucket/zoo/manifest.json: NETWORK_CONNECTION" in said and "s3://BUCKET/PATH" in said
    assert S3_KEY not in said and S3_SECRET not in said


def test_a_broken_transfer(bucket, large, zoo, relay, cli, contents, monkeypatch):
    url, before = bucket.upload(large.path, "s"), contents(zoo.path)
    (tuples,) = large.path.glob("tables/tuples-*")
    for command in (["ingest", zoo.path, f"{url}/tables/{tuples.name}"], ["discover", url, "w0100"]):
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{HOST}:{relay(bucket.port, 200_000).port}")
        said = cli(*command, code=1).stderr
        assert f"Cannot read {url}/tables/" in said and len(said.splitlines()) == 1
    assert contents(zoo.path) == before
