import numpy as np
from sklearn.preprocessing import normalize

from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.language.definition import load_language
from dsmstore.resources import Resources
from dsmstore.taxonomy.similarity import NEIGHBOURS, Similarity
from dsmstore.taxonomy.wording import Wording


def links(cells, labels):
    return {(labels[child], labels[parent]) for child, parent in zip(*cells.nonzero(), strict=True)}


def test_neighbours_agree_with_a_full_sort():
    vectors = normalize(np.random.default_rng(0).normal(size=(1003, 8)))
    neighbours = Similarity(vectors, np.arange(0, 1003, 50), Resources(2, 1 << 30)).neighbours
    cosines = vectors @ vectors.T
    for child in range(0, 1003, 50):
        assert set(neighbours[[child]].indices) == set(np.argsort(-cosines[child])[1 : NEIGHBOURS + 1])


def test_heads_inner_terms_and_mentions():
    labels = ["Turtle soups", "soup", "turtle", "stew", "biochemistry", "chemistry"]
    concepts = [Concept(labels[0], definition="Turtle soup is a stew of chemistry books"), *map(Concept, labels[1:])]
    wording, every = Wording(concepts, load_language("en")), np.arange(6)
    assert links(wording.heads(), labels) == {("Turtle soups", "soup")}
    inner, endings = wording.inner_labels(every)
    assert links(inner, labels) == {("Turtle soups", "soup"), ("Turtle soups", "turtle")}
    assert links(endings, labels) == {("biochemistry", "chemistry")}
    mentions, genera = wording.mentions(every)
    assert mentions.toarray()[0, 3:].tolist() == [1, 0, 0.5]
    assert links(genera, labels) == {("Turtle soups", "stew")}


def test_a_qualifier_is_no_head():
    labels = ["Cranes (birds)", "sandhill crane", "Birds", "sea birds"]
    heads = Wording(list(map(Concept, labels)), load_language("en")).heads()
    assert links(heads, labels) == {("sandhill crane", "Cranes (birds)"), ("sea birds", "Birds")}


def test_a_definition_says_what_kind_of_thing_a_single_word_is():
    definitions = {"zap": "zap is a small utility for backups.", "zip": "A file format, old.", "zap tool": "A toy."}
    wording = Wording([Concept(label, definition=text) for label, text in definitions.items()], load_language("en"))
    assert list(map(wording.kind_word, range(3))) == ["utility", "format", "tool"]


def test_a_french_head_comes_first():
    labels = ["réseaux électriques", "réseau", "électrique", "pale de rotor", "pale", "rotor"]
    wording = Wording(list(map(Concept, labels)), load_language("fr"))
    assert links(wording.heads(), labels) == {("réseaux électriques", "réseau"), ("pale de rotor", "pale")}
