"""Input past a limit is refused once a bounded part of it is read, so neither time nor memory grows with it."""

import io
import sys
from types import SimpleNamespace

import pytest

import dsmstore

TOKEN = b"1\tcat\tcat\tNOUN\tNN\t_\t0\troot\t_\t_\n"


class Endless(io.RawIOBase):
    """`start`, and then `piece` for ever. Reading more than 100 MB of it fails the test."""

    def __init__(self, start, piece):
        self.pending, self.piece, self.given = start, piece * (1 + (1 << 20) // len(piece)), 0

    def readable(self):
        return True

    def readinto(self, buffer):
        self.pending = self.pending or self.piece
        size = min(len(buffer), len(self.pending))
        buffer[:size], self.pending, self.given = self.pending[:size], self.pending[size:], self.given + size
        assert self.given < 100e6
        return size


@pytest.mark.parametrize(
    ("read", "start", "piece", "message"),
    [
        (dsmstore.ingest, b"a\tb\tc\t1\n", b"x", "line 2: the line is longer than 1,048,576 bytes"),
        (dsmstore.ingest, b"", b"x" * 1001 + b"\tb\tc\t1\n", "line 1: .* longer than 1,000 characters"),
        (dsmstore.ingest, b"", b"x\t" * 10_000 + b"x\n", "10,001 fields"),
        (dsmstore.ingest, b"", b"\n", "bytes are blank"),
        (dsmstore.import_vectors, b"", b"x" + b" 1" * 100_001 + b"\n", "100,001 numbers"),
        (dsmstore.import_vectors, b"a 1 2\n", b"b 3", "line 2: the line is longer"),
        (dsmstore.import_vectors, b"9 99999\n", b"x 1\n", "line 2: .* does not have 99999 numbers"),
        (dsmstore.import_vectors, b"9 2\na \0\0\0\0\0\0\0\0", b"x", "not followed by a vector"),
        (dsmstore.extract, b"", TOKEN, "line 1: the sentence is longer"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_endless_input_is_refused(tmp_path, monkeypatch, read, start, piece, message):
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BufferedReader(Endless(start, piece))))
    monkeypatch.setattr("dsmstore.formats.documents.corpora.LONGEST_DOCUMENT", 1 << 20)
    with pytest.raises(dsmstore.InputError, match=message):
        read(tmp_path / "store", "-", memory_limit="100MB", threads=1)
    assert not list(tmp_path.iterdir())


def test_input_at_the_limits_is_read(store_of, write):
    word = "é" * 1000
    store = store_of([(word, "l", "c", 1, "x" * 1_000_000), ("b", "l", "c", 1, "")], columns="1,2,3,4")
    assert store.discover("b", "cosine", k=1_000_000)["hypernym"].to_list() == [word]
    store.import_vectors(write(f"a{' 1' * 100_000}\nb{' 2' * 100_000}\n"))
    assert store.score(("a", "b"), "embedding")["embedding"].item() == pytest.approx(1)


@pytest.mark.parametrize(
    "command",
    [
        "discover STORE lion -k",
        "discover STORE lion --threads",
        "evaluate pairs STORE FILE --samples",
        "extract STORE FILE --window",
        "extract STORE FILE --min-count",
        "train STORE FILE --dimensions",
        "train STORE FILE --epochs",
        "vectors svd STORE --dimensions",
    ],
)
def test_a_number_past_its_limit_is_bad_usage(zoo, write, cli, command):
    paths = {"STORE": zoo.path, "FILE": write("lion\tanimal\tTrue\n")}
    for number in (-1, 10**30):
        messages = cli(*(paths.get(word, word) for word in command.split()), number, code=2).stderr
        assert f"{command.split()[-1]} must be from" in messages
