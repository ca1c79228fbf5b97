import pytest
from pytest import approx

import dsmstore
from dsmstore import InputError


def metrics(gold, predictions):
    return dict(dsmstore.evaluate_semeval(gold, predictions).rows())


@pytest.mark.parametrize(
    ("gold", "given", "mrr", "ap"),
    [
        ("a", "x a", 0, 0),
        ("a b", "a x b", 1, 8 / 15),
        ("a b", "x x A", 0.5, 7 / 15),
        ("a b", "x " * 15 + "a", 0, 0),
        ("A b", "b a", 1, 8 / 15),
        ("a a", "x a", 0.5, 7 / 15),
        ("a", "", 0, 0),
    ],
)
def test_the_official_rules(gold, given, mrr, ap):
    found = metrics([gold.split()], [given.split()])
    assert (found["MRR"], found["MAP"]) == approx((100 * mrr, 100 * ap))


@pytest.mark.parametrize(
    ("task", "expected"),
    [("2A.medical", [21.297, 44.630, 40, 20, 15.333, 20.071]), ("2B.music", [24.796, 26.259, 20, 20, 21.333, 32.615])],
)
def test_the_official_scorers_values(shared, task, expected):
    found = metrics(*(shared / f"gold/semeval/{task}.{part}.txt" for part in ("trial.gold", "sample.output")))
    assert list(found) == ["MAP", "MRR", "P@1", "P@3", "P@5", "P@15"]
    assert list(found.values()) == approx(expected, abs=5e-4)


def test_a_blank_line_is_an_empty_prediction(write, cli):
    gold = write("a\nbig cat\tb\r\nc\nd")
    assert "P@1\t25.0" in cli("evaluate", "semeval", gold, "-", input="\nBig Cat\n\n\n").stdout
    with pytest.raises(InputError, match=r"has 3 lines, and .* has 4"):
        metrics(gold, write("\nbig cat\n\n"))
    with pytest.raises(InputError, match="line 2: there is no hypernym"):
        metrics(write("a\n\nb\n"), [[], [], []])


def test_a_submission_has_a_line_for_each_term(plane, write, tmp_path, cli):
    terms = write("yeti\tConcept\nlion\tConcept\nstone\tEntity\nlion\tConcept\nyeti\tConcept\n", "data.txt")
    cli(
        "discover",
        plane.path,
        "--terms",
        terms,
        "-membedding",
        "-k2",
        "--format=semeval",
        "-o",
        answers := tmp_path / "a.txt",
    )
    assert answers.read_text() == "\nsea lion\tanimal\nsea\tvoid\nsea lion\tanimal\n\n"
    gold = [["x"], ["sea lion"], ["void", "x"], ["animal"], ["x"]]
    assert metrics(gold, answers)["MRR"] == approx(30)
    assert metrics(gold, plane.discover(terms, "embedding", 2, semeval=True)["answers"]) == metrics(gold, answers)


def test_a_submission_drops_suffixes_unless_the_candidates_have_them(zoo, write, cli):
    asked = ("discover", zoo.path, "lion", "stone", "-m", "cosine", "--format", "semeval")
    assert cli(*asked).stdout == "animal\tcat\n\n"
    assert cli(*asked, "--candidates", write("Cat-n\n", "listed.txt")).stdout == "Cat-n\n\n"
