import numpy as np
import pytest

from dsmstore import UsageError
from dsmstore.models.embeddings import svd


def test_with_enough_dimensions_the_cosines_are_the_spaces(zoo, cli):
    cli("vectors", "svd", zoo.path, "--dimensions", 8)
    zoo.refresh()
    words = zoo.sql("FROM words WHERE features > 0")["word"]
    scores = zoo.score([(u, v) for u in words for v in words], "cosine,embedding")
    np.testing.assert_allclose(scores["embedding"], scores["cosine"], atol=1e-6)


@pytest.mark.parametrize("solved_whole", [0, 1000])
def test_it_equals_numpys_decomposition(store_of, vectors_of, monkeypatch, solved_whole):
    monkeypatch.setattr(svd, "MOST_WORDS_SOLVED_WHOLE", solved_whole)
    random = np.random.default_rng(0)
    matrix = random.integers(1, 9, (40, 150)) * (random.random((40, 150)) < 0.06)
    store = store_of([(f"w{row:02}", "l", f"c{column}", matrix[row, column]) for row, column in np.argwhere(matrix)])
    store.svd(name="small", dimensions=5)
    directions = np.linalg.svd(matrix / np.linalg.norm(matrix, axis=1, keepdims=True))[2][:5]
    found = np.array(list(vectors_of(store, "small").values()))
    np.testing.assert_allclose(np.abs(found), np.abs(matrix @ directions.T), atol=1e-3)


def test_an_empty_space_is_refused(plane):
    with pytest.raises(UsageError, match="space default is empty"):
        plane.svd()
