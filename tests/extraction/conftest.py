import itertools
from pathlib import Path

import pytest

import dsmstore


@pytest.fixture
def extract(tmp_path, write):
    """Make a new store from a path, or from text or bytes that are first written to a file."""
    numbers = itertools.count()

    def extract(corpus, name="corpus.txt", **options):
        folder = tmp_path / f"store{next(numbers)}"
        source = corpus if isinstance(corpus, Path) else write(corpus, f"{folder.name}-{name}")
        return dsmstore.extract(folder, source, **options)

    return extract
