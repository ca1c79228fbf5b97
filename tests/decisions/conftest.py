import shutil

import pytest

import dsmstore

KINDS = {
    "cat": ["lion", "tiger", "lynx"],
    "animal": ["cat", "wolf", "bear", "fox", "lion"],
    "fruit": ["apple", "pear", "plum", "mango"],
}


@pytest.fixture(scope="session")
def stated(tmp_path_factory):
    """A store of a few stated pairs. Tests only read it."""
    rows = [(member, "isa", kind, 4) for kind, members in KINDS.items() for member in members]
    rows += [(word, "near", f"only {word}", 1) for word in {row[side] for row in rows for side in (0, 2)}]
    columns = dict(zip(("word", "link", "context", "weight"), zip(*rows, strict=True), strict=True))
    return dsmstore.ingest(tmp_path_factory.mktemp("stated") / "store", columns)


@pytest.fixture
def store(stated, tmp_path):
    return dsmstore.open(shutil.copytree(stated.path, tmp_path / "store"))


@pytest.fixture
def other(stated, tmp_path):
    return dsmstore.open(shutil.copytree(stated.path, tmp_path / "other"))
