import polars as pl
import pytest

import dsmstore


def values(frame):
    return dict(frame.rows())


def test_a_list_is_scored_in_lower_case_with_each_term_once(cli, write):
    gold = write("rotor\tSpecific_Term\nrotors\tSpecific_Term\nwind farm\tCommon_Term\nl'aube\tCommon_Term\nEU\tName\n")
    predicted = write("term,score\nRotor,0.9\nrotor,0.8\nL’aube,0.7\neu,0.6\nbanana,0.5\n", "terms.csv")
    expected = {"precision": 75, "recall": 60, "f1": pytest.approx(200 / 3)}
    assert values(dsmstore.evaluate_terms(gold, predicted)) == expected
    assert "precision,75" in cli("evaluate", "terms", gold, predicted, "--format", "csv").stdout


def test_lists_and_frames_are_scored_too():
    assert values(dsmstore.evaluate_terms(["a", "b"], pl.DataFrame({"term": ["b"]})))["recall"] == 50
    assert values(dsmstore.evaluate_terms(["a"], [])) == {"precision": 0, "recall": 0, "f1": 0}
