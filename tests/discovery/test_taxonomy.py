import itertools
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdflib import RDF, SKOS, Graph

from dsmstore.discovery.taxonomy import arrange
from dsmstore.errors import UsageError
from dsmstore.formats.outputs.hierarchy import Edge, Hierarchy, drawn

TERMS = ["Lion", "cat", "Animals", "organism", "pear", "fruit", "animal", "qq"]
EDGES = [("Lion", "cat"), ("cat", "Animals"), ("Animals", "organism"), ("pear", "fruit")]


def reachable(edges, start):
    """Everything above a term, the naive way."""
    found = {parent for child, parent in edges if child == start}
    while more := {parent for child, parent in edges if child in found} - found:
        found |= more
    return found


def test_a_cycle_loses_its_weakest_edge():
    assert arrange([(0, 1, 0.9), (1, 2, 0.8), (2, 0, 0.7)], 1) == [(1, 2, 0.8), (0, 1, 0.9)]


def test_the_narrowest_parent_wins():
    assert set(arrange([(0, 2, 0.9), (0, 1, 0.7), (1, 2, 0.8)], 2)) == {(0, 1, 0.7), (1, 2, 0.8)}


def test_a_doubtful_parent_does_not_displace_a_sure_one(world):
    edges = world.taxonomy(["wolf", "cat", "animal"], min_score=0)
    assert edges["hyponym", "hypernym"].rows() == [("wolf", "animal"), ("cat", "animal")]


@given(
    st.dictionaries(st.tuples(st.integers(0, 6), st.integers(0, 6)), st.floats(0.4, 1), min_size=12), st.integers(1, 3)
)
def test_there_are_no_cycles_and_no_redundant_edges(scores, parents):
    kept = arrange([(*pair, score) for pair, score in scores.items()], parents)
    edges = {(child, parent) for child, parent, _ in kept}
    assert kept
    for child, parent, score in kept:
        assert score == scores[child, parent]
        assert child not in reachable(edges, child)
        assert parent not in reachable(edges - {(child, parent)}, child)
        assert sum(other == child for other, _ in edges) <= parents


def test_edges_have_the_lists_spellings_and_hybrids_scores(world):
    edges = world.taxonomy(TERMS)
    assert edges["hyponym", "hypernym"].rows() == EDGES
    assert edges["score"].to_list() == pytest.approx(world.score(EDGES, "hybrid")["hybrid"].to_list(), abs=1e-6)
    assert world.taxonomy(TERMS, min_score=1).is_empty()
    assert world.taxonomy(["qq"], evidence=True).is_empty()


def test_the_tree_shows_every_term(world, cli, write):
    result = cli("taxonomy", world.path, "--terms", write("\n".join(["term", *TERMS]), "a.csv"), "--format", "tree")
    tree = "fruit\n└── pear\norganism\n└── Animals\n    └── cat\n        └── Lion\nqq\n"
    assert re.sub(r"  \d\.\d\d", "", result.stdout) == tree
    assert "'qq'" in result.stderr


def test_skos_has_the_concepts_the_edges_and_their_evidence(world, cli, write, tmp_path):
    options = ["--evidence", "--base-iri", "https://example.org/t/", "-o", tmp_path / "a.ttl"]
    cli("taxonomy", world.path, "--terms", write("\n".join(TERMS), "a.txt"), *options)
    graph = Graph().parse(tmp_path / "a.ttl")
    label = {concept: str(text) for concept, text in graph.subject_objects(SKOS.prefLabel)}
    assert {(label[child], label[parent]) for child, parent in graph.subject_objects(SKOS.broader)} == set(EDGES)
    assert {label[top] for top in graph.objects(None, SKOS.hasTopConcept)} == {"organism", "fruit", "qq"}
    assert [(label[concept], str(text)) for concept, text in graph.subject_objects(SKOS.altLabel)] == [
        ("Animals", "animal")
    ]
    notes = {
        label[graph.value(link, RDF.subject)]: str(note) for link, note in graph.subject_objects(SKOS.editorialNote)
    }
    assert notes["pear"].startswith("stated 3 times")
    world.taxonomy(TERMS, evidence=True, base_iri="https://example.org/t/", output=tmp_path / "b.ttl")
    assert (tmp_path / "a.ttl").read_text() == (tmp_path / "b.ttl").read_text()


def test_words_stay_text():
    words = ['say "hi"', "back\\", "a b", "a_b", "a%20b", "<b> . #", "..", "猫", "&lt;", "bell\x07"]
    edges = [Edge(*pair, 0.5, pair[0], "two\nlines") for pair in itertools.pairwise(words)]
    hierarchy = Hierarchy({word: [] for word in words}, edges, "en")
    graph = Graph().parse(data="".join(drawn(hierarchy, "skos")))
    assert sorted(map(str, graph.objects(None, SKOS.prefLabel))) == sorted(words)
    assert len(set(graph.subjects(RDF.type, SKOS.Concept))) == len(words)
    dot = "".join(drawn(hierarchy, "dot"))
    assert all(f"[label={text}];" in dot for text in (r'"say \"hi\""', r'"back\\"', '"&amp;lt;"'))
    assert '    n0 -> n1 [label="0.50"' in dot
    assert "\x07" not in "".join(drawn(hierarchy, "tree"))


def test_a_second_parent_does_not_repeat_the_branch():
    edges = [Edge("c", "a", 0.9), Edge("c", "b", 0.8), Edge("d", "c", 0.7)]
    tree = "".join(drawn(Hierarchy(dict.fromkeys("abcd", ()), edges), "tree"))
    assert tree == "a\n└── c  0.90\n    └── d  0.70\nb\n└── c  0.80  (see under a)\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_score": 2}, "from 0 to 1"),
        ({"parents": 0}, "1 or more"),
        ({"output": "a.ttl", "base_iri": "a b>"}, "takes an IRI"),
        ({"output": "a.csv"}, "write the frame"),
        ({"output": "a", "format": "owl"}, "skos"),
    ],
)
def test_bad_options(world, options, message):
    with pytest.raises(UsageError, match=message):
        world.taxonomy(TERMS, **options)
