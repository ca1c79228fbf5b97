import numpy as np
import pytest
from sklearn.preprocessing import normalize

from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.language.definition import load_language
from dsmstore.resources import Resources
from dsmstore.taxonomy.network import BATCH_CHILDREN, Examples, Network, _gradients, softmax
from dsmstore.taxonomy.similarity import NEIGHBOURS, Similarity
from dsmstore.taxonomy.wording import Wording


def links(cells, labels):
    return {(labels[child], labels[parent]) for child, parent in zip(*cells.nonzero(), strict=True)}


def test_gradients_agree_with_differences():
    random = np.random.default_rng(0)
    weights = [random.normal(size=shape) for shape in ((3, 4), 4, 4)]
    examples = Examples(random.normal(size=(7, 3)), np.array([0, 3]), np.array([1, 0, 0, 0, 1, 1, 0], bool))

    def loss():
        probabilities = softmax(Network("abc", *weights).logits(examples.features), examples.starts)
        return -np.log(np.add.reduceat(probabilities * examples.is_right, examples.starts)).sum() / BATCH_CHILDREN

    for array, gradient in zip(weights, _gradients(weights, examples), strict=True):
        before = loss()
        array.flat[1] += 1e-6
        assert (loss() - before) / 1e-6 == pytest.approx(gradient.flat[1], abs=1e-5)


def test_neighbours_agree_with_a_full_sort():
    vectors = normalize(np.random.default_rng(0).normal(size=(1003, 8)))
    neighbours = Similarity(vectors, np.arange(0, 1003, 50), Resources(2, 1 << 30)).neighbours
    cosines = vectors @ vectors.T
    for child in range(0, 1003, 50):
        assert set(neighbours[[child]].indices) == set(np.argsort(-cosines[child])[1 : NEIGHBOURS + 1])


def test_heads_inner_terms_and_mentions():
    labels = ["Turtle soups", "soup", "turtle", "stew", "biochemistry", "chemistry"]
    definitions = ["Turtle soup is a stew of chemistry books", *[""] * 5]
    wording, every = Wording(list(map(Concept, labels)), definitions, load_language("en")), np.arange(6)
    assert links(wording.heads, labels) == {("Turtle soups", "soup")}
    inner, affixes = wording.inner(every)
    assert links(inner, labels) == {("Turtle soups", "soup"), ("Turtle soups", "turtle")}
    assert links(affixes, labels) == {("biochemistry", "chemistry")}
    mentions, genera = wording.mentions(every)
    assert mentions.toarray()[0].tolist() == [0, 0, 0, 1, 0, 0.5]
    assert links(genera, labels) == {("Turtle soups", "stew")}


def test_a_french_head_comes_first():
    labels = ["réseaux électriques", "réseau", "électrique", "pale de rotor", "pale", "rotor"]
    wording = Wording(list(map(Concept, labels)), [""] * 6, load_language("fr"))
    assert links(wording.heads, labels) == {("réseaux électriques", "réseau"), ("pale de rotor", "pale")}
