import itertools

import numpy as np
import pyarrow as pa
import pytest

import dsmstore

# Small enough to work out by hand: lengths 5, 10, 1, 1, 0 and 13.
PLANE = {"lion": [3, 4], "animal": [8, 6], "sea": [0, 1], "stone": [-1, 0], "void": [0, 0], "sea_lion": [5, 12]}


@pytest.fixture
def store_with(tmp_path):
    """Make a new store from a mapping of words to vectors."""
    numbers = itertools.count()

    def store_with(vectors, **options):
        table = pa.table({"word": list(vectors), "vector": [list(map(float, row)) for row in vectors.values()]})
        return dsmstore.import_vectors(tmp_path / f"vectors{next(numbers)}", table, **options)

    return store_with


@pytest.fixture
def plane(store_with):
    return store_with(PLANE)


@pytest.fixture(scope="session")
def vectors_of():
    def vectors_of(store, name=None):
        frame = store.sql("SELECT word, vector FROM embeddings", embedding=name)
        return dict(zip(frame["word"], frame["vector"].to_numpy(), strict=True))

    return vectors_of


@pytest.fixture(scope="session")
def topics(tmp_path_factory):
    """A corpus of 8 topics. Each has the words t0w0 to t0w11, which never meet another topic's."""
    random = np.random.default_rng(0)
    lines = [
        " ".join(f"t{topic}w{word}" for word in random.integers(12, size=9)) for topic in random.integers(8, size=3000)
    ]
    path = tmp_path_factory.mktemp("corpus") / "topics.txt"
    path.write_text(".\n".join(lines) + ".\n")
    return path
