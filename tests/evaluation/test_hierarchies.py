import pytest

import dsmstore
from dsmstore.errors import InputError

GOLD = [("lion", "cat"), ("cat", "animal"), ("dog", "animal")]


def test_edges_and_ancestors_by_hand():
    """Ancestors: the gold has 4 pairs and the prediction 3, of which lion, animal and cat, animal are shared."""
    values = dsmstore.evaluate_taxonomy(
        GOLD, [("Lion", "animal"), ("cat", "animal"), ("cat", "animal"), ("dog", "pet")]
    )
    assert dict(values.rows()) == pytest.approx(
        {
            **{"edge_precision": 100 / 3, "edge_recall": 100 / 3, "edge_f1": 100 / 3},
            **{"ancestor_precision": 200 / 3, "ancestor_recall": 50, "ancestor_f1": 400 / 7},
        }
    )


def test_a_cycle_ends_and_no_edges_score_nothing():
    values = dict(dsmstore.evaluate_taxonomy(GOLD, [("lion", "cat"), ("cat", "lion")]).rows())
    assert (values["ancestor_precision"], values["ancestor_recall"]) == (50, 25)
    assert set(dsmstore.evaluate_taxonomy(GOLD, [])["value"]) == {0}
    with pytest.raises(InputError, match="no edge"):
        dsmstore.evaluate_taxonomy([], GOLD)


def test_placement_by_hand(cli, write):
    """lion is right at rank 2, cat at rank 1, and dog has no suggestion."""
    rows = "lion\t2\tcat\t0.1\nlion\t1\tanimal\t0.2\ncat\t1\tAnimal\t0.9\ndog\t\t\t\nfox\t1\tdog\t1\n"
    for header in ("", "hyponym\trank\thypernym\tscore\n"):
        values = dsmstore.evaluate_placement(GOLD, write(header + rows))
        assert dict(values.rows()) == pytest.approx({"accuracy": 100 / 3, "mrr": 50, "hit@5": 200 / 3})
    assert "mrr\t100" in cli("evaluate", "placement", write(GOLD), write(GOLD)).stdout


def test_a_sheet_and_a_thesaurus_are_taxonomies_too(cli, write):
    sheet = write("hyponym,hypernym,score,decision\nlion,cat,1,\nanimal,,,\n", "a.csv")
    obo = write("[Term]\nid: a\nname: lion\nis_a: b\n\n[Term]\nid: b\nname: cat\n", "a.obo")
    assert "edge_f1\t100" in cli("evaluate", "taxonomy", obo, sheet).stdout
