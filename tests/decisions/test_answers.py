"""Decisions hold in every answer, under every spelling."""

import duckdb
import pytest

import dsmstore


@pytest.fixture
def built(write, tmp_path):
    text = "A rotor blade is a component. Rotor-blades are components. Shingles is a disease. A shingle is a tile. "
    return dsmstore.build(tmp_path / "built", write(text * 3, "docs/a.txt").parent)


def test_a_rejected_pair_is_not_proposed_under_another_spelling(built):
    assert "component" in built.discover("rotor blades")["hypernym"]
    built.review([("rotor blade", "component", "reject")])
    for term in ("rotor blade", "rotor blades", "Rotor-blades"):
        assert not {"component", "components"} & set(built.discover(term, k=50)["hypernym"])


def test_a_word_that_ends_in_s_does_not_lend_its_answers_to_another(built):
    assert built.discover("shingle", k=1, prior=False)["hypernym"].to_list() == ["tile"]
    for prior in (False, True):
        assert built.score([("shingle", "disease")], "hybrid", prior=prior)["hybrid"].item() < 0.5


def test_an_export_has_the_accepted_edge_of_a_term_that_the_store_lacks(store, tmp_path):
    store.review([("snow leopard", "cat", "accept")])
    store.export(tmp_path / "a.duckdb", "duckdb", hypernyms=3)
    with duckdb.connect(tmp_path / "a.duckdb", read_only=True) as exported:
        assert exported.sql("FROM hypernyms('snow leopard', k := 1)").fetchall() == [("snow leopard", 1, "cat", 1)]
