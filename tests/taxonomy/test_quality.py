"""The headline figures on taxonomies in docs/quality.md, each with a margin for refitting."""

import pytest

import dsmstore
from benchmarks.taxonomy import category_accuracy, edge_f1

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def wind(shared, tmp_path_factory):
    return dsmstore.build(tmp_path_factory.mktemp("wind") / "store", shared / "documents/en-wind")


@pytest.mark.parametrize(("gold", "least"), [("science_eurovoc", 53), ("electronics", 20), ("home", 12)])
def test_edges_of_a_list(wind, shared, gold, least):
    assert edge_f1(wind, shared / f"gold/taxonomies/{gold}.tsv") >= least


@pytest.mark.parametrize(("examples", "least"), [(0, 33), (5, 42)])
def test_products_in_departments(wind, shared, examples, least):
    assert category_accuracy(wind, shared / "gold/categories/shop.tsv", examples) >= least


def test_the_default_tree_has_a_top_level_and_few_loose_terms(wind):
    hierarchy = wind.hierarchy()
    assert 8 <= len(hierarchy.top_level) <= 20
    assert {"component", "physical quantity"} <= {*hierarchy.top_level}
    assert sum(not edges for edges in hierarchy.above.values()) <= 60
    assert sum(edge.origin != "spelling" for edge in hierarchy.edges) >= 150
    children = [edge.hypernym for edge in hierarchy.edges]
    assert all(children.count(concept.label) >= 2 for concept in hierarchy.concepts if concept.is_added)
