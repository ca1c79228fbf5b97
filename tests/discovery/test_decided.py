"""A reviewer's decisions hold in hybrid's answers, under every label and spelling."""

import duckdb
import pytest

import dsmstore

TEXT = """
A rotor blade is a component. Rotor-blades turn in the wind. A rotor blade is an airfoil. A turkey is a bird.
A car is a vehicle. An automobile is a machine. A shingle is a tile. Shingles is a disease.
"""


@pytest.fixture
def store(tmp_path, write):
    return dsmstore.extract(tmp_path / "store", write(TEXT * 3, "a.txt"), terms=write("rotor blade\n", "terms.txt"))


def answers(store, term, k=50, **options):
    return dict(store.discover(term, k=k, **options)[:, 2:4].rows())


@pytest.mark.parametrize("prior", [True, False])
def test_a_rejected_pair_is_never_proposed(store, prior):
    assert "component" in answers(store, "rotor blade", prior=prior)
    store.decide([("rotor blade", "Components", "reject")])
    for term in ("rotor blade", "rotor blades", "Rotor-blades", "ROTOR_BLADE"):
        assert "component" not in answers(store, term, prior=prior)
        assert store.score((term, "component"), "hybrid", prior=prior)["hybrid"].item() == 0
    assert "rotor blade" not in answers(store, "component", hyponyms=True, prior=prior)


def test_a_rejection_holds_for_a_merged_term_and_leaves_k_answers(store):
    store.decide([("automobile", "car", "same"), ("automobile", "vehicle", "reject"), ("machine", "", "drop")])
    found = answers(store, "car", 3)
    assert len(found) == 3 and not {"vehicle", "automobile", "machine"} & set(answers(store, "car"))


def test_terms_that_a_person_told_apart_have_their_own_decisions(store):
    store.decide([("Turkey", "country", "accept"), ("turkey", "country", "reject")])
    found = store.discover(["Turkey", "turkey"], k=50, evidence=True).filter(hypernym="country")
    assert found["term", "rank", "score"].rows() == [("Turkey", 1, 1)]
    assert found["evidence"].item().startswith("A person accepted it.")


def test_an_accepted_edge_of_a_term_that_the_store_lacks_is_exported(store, tmp_path):
    store.decide([("zorp", "Qux Device", "accept")])
    assert answers(store, "zorps", 1) == {"Qux Device": 1}
    assert answers(store, "qux device", 1, hyponyms=True) == {"zorp": 1}
    assert answers(store, "zorp", 1, candidates=["tile", "qux devices"]) == {"qux devices": 1}
    assert store.score(("zorp", "qux device"), "hybrid")["hybrid"].item() == 1
    store.export(tmp_path / "out.duckdb", "duckdb", hypernyms=1, prior=False)
    with duckdb.connect(tmp_path / "out.duckdb") as exported:
        assert exported.sql("FROM hypernyms('zorp', k := 1)").fetchall() == [("zorp", 1, "Qux Device", 1)]


def test_a_stored_word_is_no_plural_of_another(store):
    assert list(answers(store, "shingle", 1, prior=False)) == ["tile"]
    assert answers(store, "shingle", prior=False).get("disease", 0) < 0.3
