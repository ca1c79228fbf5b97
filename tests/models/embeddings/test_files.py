import gzip
import struct

import numpy as np
import polars as pl
import pytest
from gensim.models import KeyedVectors

import dsmstore
from dsmstore import InputError, UsageError
from dsmstore.formats.inputs import vectors as reading

THREE = {"null": [1, -2.5, 0.125], "café": [0, 0, 0], "007": [1e-7, 3e8, 10]}
ROWS = "null 1 -2.5 0.125\ncafé 0 0 0\n007 1e-7 3E8 +10\n"


def binary(vectors, ending=b""):
    records = (word.encode() + b" " + struct.pack("<3f", *vector) + ending for word, vector in vectors.items())
    return b"%d 3\n" % len(vectors) + b"".join(records)


def same(found, expected):
    assert found.keys() == expected.keys()
    return all(np.array_equal(found[word], np.float32(expected[word])) for word in expected)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("word2vec.txt", "3 3\n" + ROWS),
        ("glove.txt", ROWS),
        ("fasttext.vec", "3 3\n" + ROWS.replace("\n", " \n")),
        ("windows.txt", "\ufeff3 3\r\n\r\n" + ROWS.replace("\n", "\r\n").rstrip()),
        ("tabs.tsv", ROWS.replace(" ", "\t").replace("é", "e\u0301")),
        ("padded.txt", ROWS.replace(" ", "   ")),
        ("packed.bin", binary(THREE)),
        ("lines.bin", binary(THREE, b"\n")),
        ("misnamed.txt", binary(THREE)),
        ("packed.bin.gz", gzip.compress(binary(THREE))),
        ("glove.txt.gz", gzip.compress(ROWS.encode())),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 15 else "",
)
def test_every_layout_gives_the_same_vectors(tmp_path, write, vectors_of, name, content):
    assert same(vectors_of(dsmstore.import_vectors(tmp_path / "s", write(content, name))), THREE)


@pytest.mark.parametrize("kind", [pl.List(pl.Float64), pl.Array(pl.Float32, 3)])
def test_parquet_and_frames(tmp_path, vectors_of, kind):
    rows = pl.Series([list(map(float, row)) for row in THREE.values()]).cast(kind)
    frame = pl.DataFrame({"note": ["x"] * 3, "emb": rows, "Word": list(THREE)})
    frame.write_parquet(path := tmp_path / "v.parquet")
    for source in (path, frame, frame.lazy(), frame.drop("note").rename({"Word": "w"}).to_pandas()):
        assert same(vectors_of(dsmstore.import_vectors(tmp_path / "s", source)), THREE)
    with pytest.raises(InputError, match="the columns are note, Word"):
        dsmstore.import_vectors(tmp_path / "s", frame.drop("emb"))


def test_standard_input_and_other_encodings(tmp_path, write, cli, vectors_of):
    cli("vectors", "import", tmp_path / "s", "-", input=binary(THREE))
    cli("vectors", "import", tmp_path / "s", write(("3 3\n" + ROWS).encode("utf-16")), "--encoding=utf-16", "--name=b")
    latin = write(binary(THREE).replace("é".encode(), b"\xe9"))
    cli("vectors", "import", tmp_path / "s", latin, "--encoding=latin-1", "--name=c")
    assert all(same(vectors_of(dsmstore.open(tmp_path / "s"), name), THREE) for name in ("default", "b", "c"))


def test_a_word_may_hold_spaces_and_numbers(tmp_path, write, vectors_of):
    path = write("web 2.0 1 2\n. . . 3 4\nnew york 5 6\n1 7 8\n")
    expected = {"web 2.0": [1, 2], ". . .": [3, 4], "new york": [5, 6], "1": [7, 8]}
    assert same(vectors_of(dsmstore.import_vectors(tmp_path / "s", path)), expected)


def test_of_a_repeated_word_the_first_vector_is_kept(tmp_path, write, cli, vectors_of):
    assert "Left out 1 vector" in cli("vectors", "import", tmp_path / "s", write("a 1 2\nb 3 4\na 5 6\n")).stderr
    assert same(vectors_of(dsmstore.open(tmp_path / "s")), {"a": [1, 2], "b": [3, 4]})


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"bad 1", "the vector of 'bad' does not have 2 numbers"),
        (b"bad", "does not have 2 numbers"),
        (b"bad 1 x", "not a finite number"),
        (b"bad 1 \xff", "not a finite number"),
        (b"bad nan 1", "not a finite number"),
        (b"bad 1 1e99", "not a finite number"),
        (b"\xe3\x81 1 2", "is not utf-8 text"),
    ],
)
def test_a_bad_row_is_named_or_skipped(tmp_path, write, cli, vectors_of, monkeypatch, row, cause):
    monkeypatch.setattr(reading, "BLOCK_BYTES", 64)
    path = write(b"21 2\n" + b"".join(b"w%d 1 2\n" % number for number in range(19)) + b"\n" + row + b"\nlast 3 4\n")
    with pytest.raises(InputError, match=f"line 22: .*{cause}"):
        dsmstore.import_vectors(tmp_path / "s", path)
    assert not (tmp_path / "s").exists()
    assert "Skipped 1 bad row" in cli("vectors", "import", tmp_path / "s", path, "--skip-bad-rows").stderr
    found = vectors_of(dsmstore.open(tmp_path / "s"))
    assert len(found) == 20 and found["last"].tolist() == [3, 4]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("4 3\n" + ROWS, "cut short: the header promises 4 vectors, and there are 3"),
        ("2 3\n" + ROWS, "promises 2 vectors, and there are 3"),
        ("3 2\n" + ROWS, "the header says 2 dimensions, and the rows have 3"),
        (binary(THREE)[:-2], "cut short inside a vector"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", r"fastText's own binary model.*\.vec"),
        ("", "empty"),
        ("0 3\n", "holds no vectors"),
        ("just some words\n", "do not end in numbers"),
        (b"PK\x03\x04\0\0", "workbook"),
    ],
)
def test_a_broken_file_is_refused(plane, write, content, message):
    before = (plane.path / "manifest.json").read_bytes()
    with pytest.raises(InputError, match=message):
        plane.import_vectors(write(content))
    assert (plane.path / "manifest.json").read_bytes() == before


def test_real_files_read_as_gensim_reads_them(shared, tmp_path, vectors_of):
    folder, store = shared / "formats/vectors", tmp_path / "s"
    readable = {
        "crime-and-punishment.vec": {},
        "poincare_vectors.bin": {"binary": True},
        "test_glove.txt": {"no_header": True},
    }
    for name, options in readable.items():
        theirs = KeyedVectors.load_word2vec_format(folder / name, **options)
        expected = dict(zip(theirs.index_to_key, theirs.vectors, strict=True))
        assert same(vectors_of(dsmstore.import_vectors(store, folder / name)), expected)
    broken = {
        "pretrained.vec": "cut short",
        "toy-model.bin": "fastText",
        "w2v_keyedvectors_load_test.modeldata": "line 2",
    }
    for name, message in broken.items():
        with pytest.raises(InputError, match=message):
            dsmstore.import_vectors(store, folder / name)


@pytest.mark.parametrize("name", ["v.txt", "v.vec", "v.bin", "v.glove", "v.bin.gz", "v.txt.xz", "v.parquet"])
def test_an_export_is_exact_and_gensim_reads_it(tmp_path, store_with, vectors_of, monkeypatch, name):
    monkeypatch.setattr(reading, "BLOCK_BYTES", 100)
    random = np.random.default_rng(0)
    words = ["zebra", "sea lion", '"', "猫", *(f"w{number}" for number in range(30))]
    given = {word: np.float32(random.normal(size=7) * 10.0 ** random.integers(-9, 9)) for word in words}
    store_with(given).export_vectors(path := tmp_path / name)
    if name != "v.parquet":
        given = {word.replace(" ", "_"): vector for word, vector in given.items()}
        theirs = KeyedVectors.load_word2vec_format(str(path), binary=".bin" in name, no_header="glove" in name)
        assert theirs.index_to_key == list(given) and np.array_equal(theirs.vectors, list(given.values()))
    assert same(vectors_of(dsmstore.import_vectors(tmp_path / "back", path)), given)


def test_export_to_a_pipe_and_its_refusals(store_with, tmp_path, cli):
    store = store_with({"b c": [1, 0.5], "a": [0, -2], "b_c": [3, 3]})
    result = cli("vectors", "export", store.path, "-")
    assert result.stdout == "3 2\nb\u00a0c 1 0.5\na 0 -2\nb_c 3 3\n"
    refused = {store.path / "v.txt": "inside the store", tmp_path / "v.docx": "Cannot tell a format"}
    for path, message in refused.items():
        with pytest.raises(UsageError, match=message):
            store.export_vectors(path)
