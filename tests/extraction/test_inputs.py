import bz2
import gzip
import json
import lzma
import subprocess
import sys

import polars as pl
import pyarrow as pa
import pytest

import dsmstore
from tests.extraction.samples import conllu, forward, tuples

LINES = ["A café is a shop.", "Dogs are animals. A dog barks."]
TEXT = "\n".join(LINES) + "\n"
JSON = "".join(json.dumps({"id": 1, "text": line}) + "\n" for line in LINES)


def everything(store):
    return tuples(store, "true")


def test_every_container_gives_the_same_tuples(extract, write, tmp_path):
    expected, content = everything(extract(TEXT)), TEXT.encode()
    assert expected["café", "isa", "shop"] == expected["dog", "near", "bark"] == 1
    frame = pl.DataFrame({"title": "x", "story": [*LINES, None]})
    frame.write_parquet(tmp_path / "a.parquet")
    write(LINES[0], "folder/a.txt")
    write(gzip.compress(LINES[1].encode()), "folder/deep/b.txt.gz")
    write(LINES[0], "folder/copy-of-a.txt")
    stores = {
        "bz2": extract(bz2.compress(content), "a.txt.bz2"),
        "xz": extract(lzma.compress(content), "a.txt.xz"),
        "zst": extract(pa.compress(content, "zstd", asbytes=True), "a.txt.zst"),
        "utf-16": extract(TEXT.encode("utf-16"), encoding="utf-16"),
        "folder": extract(tmp_path / "folder"),
        "jsonl": extract(JSON, "a.jsonl"),
        "parquet": extract(tmp_path / "a.parquet", text_column="story"),
        "frame": dsmstore.extract(tmp_path / "frame", frame, text_column="story"),
    }
    assert [name for name, store in stores.items() if everything(store) != expected] == []


@pytest.mark.parametrize("text", [TEXT, conllu("Dogs/dog/NOUN/2/nsubj bark//VERB/0/root")], ids=["text", "conllu"])
def test_standard_input(extract, tmp_path, text):
    command = [sys.executable, "-m", "dsmstore", "extract", tmp_path / "piped", "-"]
    subprocess.run(command, input=text.encode(), check=True, capture_output=True)
    assert everything(dsmstore.open(tmp_path / "piped")) == everything(extract(text))


def test_a_source_is_known_by_its_content_and_options(extract, write):
    store, again = extract(TEXT), write(gzip.compress(TEXT.encode()), "again.txt.gz")
    once = everything(store)
    store.extract(again)
    assert everything(store) == once
    store.extract(again, window=1)
    assert everything(store) == everything(extract(TEXT, window=1)) != once
    store.extract(more := write("A café is a shop too.", "more.txt"))
    assert store.sql("SELECT count FROM isa WHERE hyponym = 'café'").item() == 2
    store.remove(more)
    assert store.sql("SELECT sentence FROM sentences WHERE hyponym = 'café'").item() == LINES[0]


def test_counts_never_join_ready_made_weights_but_patterns_do(zoo, write):
    corpus = write("A lion is an animal.", "a.txt")
    with pytest.raises(dsmstore.StoreError, match="cannot be added"):
        zoo.extract(corpus)
    zoo.extract(corpus, contexts="none")
    assert zoo.score(("lion-n", "animal-n"), ["hearst", "clarkede"]).row(0)[2:4] == pytest.approx((1, 4 / 19))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"", "no text|empty"),
        ("a.txt", b" \n\t\n", "no text|empty"),
        ("a.txt", b"... !\n", "no tuples"),
        pytest.param("a.txt", b"fine\ncaf\xe9 noir\n" * 400_000, "line 2.*--encoding", id="large, not UTF-8"),
        ("a.txt.gz", gzip.compress(TEXT.encode() * 99)[:-20], "cut"),
        ("a.xlsx", b"PK\x03\x04\x00\x00binary", "workbook|binary"),
        ("a.txt", JSON.encode(), "--text-column"),
        ("a.jsonl", b'{"a": "x", "b": "y"}\n', "--text-column: a, b"),
        ("a.jsonl", JSON.encode() + b"{broken\n", "line 3"),
    ],
)
def test_bad_input_gets_its_cure_and_makes_no_store(cli, write, tmp_path, name, content, message):
    with pytest.raises(dsmstore.InputError, match=message):
        dsmstore.extract(tmp_path / "store", write(content, name))
    assert name in cli("extract", tmp_path / "store", tmp_path / name, code=3).stderr
    assert not (tmp_path / "store").exists()


def test_missing_spacy_is_named_with_its_cure(extract, monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(dsmstore.UsageError, match=r"pip install 'dsmstore\[spacy\]'"):
        extract(TEXT, spacy="en_core_web_sm")


def test_a_missing_model_is_named_with_its_cure(extract):
    pytest.importorskip("spacy")
    with pytest.raises(dsmstore.UsageError, match="python -m spacy download no_such_model"):
        extract(TEXT, spacy="no_such_model")


def test_spacy_parses_plain_text(extract):
    pytest.importorskip("en_core_web_sm")
    store = extract("Hungry lions eat meat.\n\nWe saw animals such as dogs.", spacy="en_core_web_sm")
    assert {"hungry-j nmod lion-n", "lion-n sbj_tr eat-v", "lion-n eat meat-n"} <= set(forward(store))
    assert store.sql("FROM isa").rows() == [("dog", "animal", 1)]


def test_rows_that_share_a_block_stay_apart(tmp_path):
    texts = ["lions chase", " ", None, "zebras graze " * 90_000, "an off-\nshore wind", "gnus run"]
    store = dsmstore.extract(tmp_path / "s", pl.DataFrame({"text": texts}))
    assert store.sql("SELECT document, min(sentence[:16]) FROM text GROUP BY 1 ORDER BY 1").rows() == [
        ("the table#1", "lions chase"),
        ("the table#4", "zebras graze zeb"),
        ("the table#5", "an offshore wind"),
        ("the table#6", "gnus run"),
    ]
