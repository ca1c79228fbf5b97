"""The top level: the user's own, and the one that is proposed."""

import numpy as np
import pytest

import dsmstore
from dsmstore.errors import UsageError
from dsmstore.taxonomy.additions import choose_top_level, general_categories

DISEASES, DRUGS = ["asthma", "measles", "lung cancer", "tuberculosis"], ["codeine", "amoxicillin", "paracetamol"]
QUANTITIES = ["torque", "wind speed", "rotor speed", "tip speed", "velocity"]


def parents(frame):
    return dict(frame["hyponym", "hypernym"].rows())


def test_terms_are_sorted_into_the_given_categories(world):
    edges = world.taxonomy(DISEASES + DRUGS, categories=["Diseases", "Drugs"])
    gold = [(term, "Diseases") for term in DISEASES] + [(term, "Drugs") for term in DRUGS]
    assert dsmstore.evaluate_categories(gold, edges).rows() == [("accuracy", 100), ("placed", 100)]
    assert edges.columns == ["hyponym", "hypernym", "score"]


@pytest.mark.parametrize("way", ["broader", "definition", "decision", "examples"])
def test_examples_teach_what_a_label_does_not_say(store, way):
    known = [("malaria", "qq"), ("arthritis", "qq"), ("morphine", "zz"), ("penicillin", "zz")]
    categories = {
        "broader": {"term": ["qq", "zz", *dict(known)], "broader": [None, None, *dict(known).values()]},
        "definition": {"term": ["qq", "zz"], "definition": ["Malaria and arthritis.", "Morphine, penicillin"]},
    }
    if way == "decision":
        store.review([(*pair, "accept") for pair in known])
    edges = store.taxonomy(
        DISEASES + DRUGS, categories=categories.get(way, ["qq", "zz"]), examples=known if way == "examples" else None
    )
    gold = [(term, "qq") for term in DISEASES] + [(term, "zz") for term in DRUGS]
    assert dsmstore.evaluate_categories(gold, edges)["value"][0] == 100


def test_categories_go_under_a_root(world):
    placed = parents(world.taxonomy(DRUGS, categories=["disease", "drug"], root="medicine"))
    assert placed.items() >= {"disease": "medicine", "drug": "medicine", "codeine": "drug"}.items()


@pytest.mark.parametrize(
    ("options", "message"), [({"extend": [("a", "b")]}, "own top level"), ({"categories": []}, "no category")]
)
def test_bad_categories(world, options, message):
    with pytest.raises(UsageError, match=message):
        world.taxonomy(DRUGS, **{"categories": ["drug"]} | options)


def test_a_top_level_and_middle_concepts_are_added_and_marked(world, tmp_path):
    terms = DISEASES + DRUGS + QUANTITIES
    hierarchy = world.hierarchy(terms)
    assert sorted(hierarchy.top_level) == ["disease", "drug", "physical quantity"]
    assert {concept.label for concept in hierarchy.concepts if concept.is_added} == {*hierarchy.top_level, "speed"}
    edges = world.taxonomy(terms, output=tmp_path / "a.txt", format="tree")
    assert parents(edges).items() >= {"tip speed": "speed", "torque": "physical quantity", "codeine": "drug"}.items()
    assert set(edges.filter("hypernym_added")["hypernym"]) == {*hierarchy.top_level, "speed"}
    assert "disease  (added)\n├── asthma" in (tmp_path / "a.txt").read_text()


def test_a_listed_term_serves_as_its_category(world):
    hierarchy = world.hierarchy([*DISEASES, "Diseases"])
    assert hierarchy.top_level == ["Diseases"]
    assert not any(concept.is_added for concept in hierarchy.concepts)


def test_a_french_top_level_is_french(world):
    terms = ["asthme", "rougeole", "tuberculose", "cancer du poumon", "vitesse du vent", "température", "pression"]
    assert sorted(world.hierarchy(terms, language="fr").top_level) == ["grandeur physique", "maladie"]


def test_a_review_changes_the_top_level(store):
    store.decide([("drug", "", "drop"), ("disease", "illness", "rename"), ("asthma", "illness", "accept")])
    hierarchy = store.hierarchy(DISEASES + DRUGS)
    assert "drug" not in hierarchy.by_label
    assert {edge.hypernym for term in DISEASES for edge in hierarchy.above[term]} == {"illness"}
    assert "illness" in hierarchy.top_level


def test_without_the_prior_only_the_text_adds_concepts(world):
    assert world.taxonomy(DISEASES + DRUGS, prior=False).is_empty()
    assert parents(world.taxonomy(["apple", "pear", "plum"], prior=False)) == dict.fromkeys(
        ["apple", "pear", "plum"], "fruit"
    )


def test_of_two_categories_for_the_same_terms_one_is_chosen():
    scores = np.array([[0.9, 0.8, 0], [0.8, 0.9, 0], [0.9, 0.7, 0], [0, 0, 0.7], [0, 0.1, 0.7]])
    assert choose_top_level(scores) == [0, 2]
    assert choose_top_level(scores, [1]) == [1, 2]


@pytest.mark.parametrize("tag", ["en", "fr", "de", "es", "it"])
def test_the_general_categories_have_distinct_labels(tag):
    labels = [category.concept.label for category in general_categories(tag)]
    assert len(set(labels)) == len(labels) > 40


def test_accuracy_follows_a_term_up_to_its_category():
    gold = [("a", "X"), ("b", "X"), ("c", "Y"), ("d", "Y")]
    predicted = [("a", "b"), ("b", "x"), ("c", "b"), ("x", "root")]
    assert dsmstore.evaluate_categories(gold, predicted).rows() == [("accuracy", 50), ("placed", 75)]


def test_an_added_concept_with_no_parent_is_part_of_the_top_level(world):
    hierarchy = world.hierarchy(
        ["red glorp", "blue glorp", "green glorp", "rotor speed", "wind speed", "tip speed"], prior=False
    )
    assert "speed" in hierarchy.top_level
    assert not any(hierarchy.by_label[label].is_added for label in hierarchy.queue().unplaced)
