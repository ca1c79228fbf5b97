import shutil

import pytest

import dsmstore

KINDS = {
    "cat": ["lion", "tiger", "lynx"],
    "animal": ["cat", "wolf", "bear", "fox", "lion"],
    "fruit": ["apple", "pear", "plum", "mango"],
    "organism": ["animal"],
}


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    """A store of a few stated pairs. Tests only read it."""
    rows = [(member, "isa", kind, 4) for kind, members in KINDS.items() for member in members]
    rows += [(word, "near", f"only {word}", 1) for word in {row[side] for row in rows for side in (0, 2)}]
    columns = dict(zip(("word", "link", "context", "weight"), zip(*rows, strict=True), strict=True))
    return dsmstore.ingest(tmp_path_factory.mktemp("world") / "store", columns)


@pytest.fixture
def store(world, tmp_path):
    """A copy to record decisions in."""
    return dsmstore.open(shutil.copytree(world.path, tmp_path / "store"))
