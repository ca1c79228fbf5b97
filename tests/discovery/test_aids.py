"""What a question can bring besides its terms: definitions, a background store, and examples."""

import shutil

import numpy as np
import pytest
from polars.testing import assert_frame_equal

import dsmstore
from dsmstore.discovery.hybrid.examples import Examples
from dsmstore.errors import DsmError, UsageError
from tests.discovery.conftest import KINDS
from tests.models.embeddings.models import write_model

pytestmark = pytest.mark.usefixtures("without_prior")

EXAMPLES = [("lion", "Zoo Exhibit"), ("tiger", "Zoo Exhibit"), ("sea wolf", "Zoo Exhibit"), ("apple", "produce")]


@pytest.fixture
def small(tmp_path):
    rows = {"word": ["lynx", "rotor"], "link": ["isa"] * 2, "context": ["mascot", "part"], "weight": [9, 3]}
    return dsmstore.ingest(tmp_path / "small", rows)


@pytest.mark.parametrize(
    ("definition", "genus"),
    [
        ("a shy animal that eats fruit", "animal"),
        ("A zorp is a kind of fruit (not an animal), eaten against disease.", "fruit"),
        ("fruit preserved in animal fat", "fruit"),
        ("any of the animal diseases of the tropics", "disease"),
    ],
)
def test_a_definition_names_the_genus(world, definition, genus):
    found = world.discover({"term": ["zorp", "lion"], "definition": [definition, None]}, k=1, evidence=True)
    assert found["hypernym"].to_list() == [genus, "animal"]
    assert found["evidence"][0].startswith(f"Your definition calls it a kind of '{genus}'.")
    assert found["score"][1] == pytest.approx(world.discover("lion")["score"][0])


def test_a_definition_comes_from_a_file_and_leads_on(world, write, cli):
    table = write('Term,Definition\nzorp,"a wild,\nspotted cat"\nqq,\nzz,of the\n', "terms.csv")
    rows = [line.split("\t") for line in cli("discover", world.path, "--terms", table, "-k", 2).stdout.splitlines()[1:]]
    assert [(row[0], row[2]) for row in rows] == [("zorp", "cat"), ("zorp", "animal"), ("qq", ""), ("zz", "")]


def test_a_background_adds_answers_and_takes_none_away(small, world):
    found = small.discover(["lynx", "apple", "rotor"], k=2, background=world.path, evidence=True)
    answers = {(term, word): text for term, word, text in found["term", "hypernym", "evidence"].rows()}
    assert answers["lynx", "mascot"] == "The text says so 9 times."
    assert answers["apple", "fruit"].startswith("From the background store: The text says so 3 times.")
    assert {("lynx", "animal"), ("rotor", "part")} <= set(answers)
    pairs = found["term", "hypernym"].rows()
    assert small.score(pairs, background=world.path)["hybrid"].to_list() == pytest.approx(found["score"].to_list())
    assert "apple" in small.discover("fruit", hyponyms=True, background=world.path)["hyponym"]
    assert small.discover("apple", candidates=["Fruits", "qq"], background=world.path)["hypernym"].item() == "Fruits"
    assert small.discover("apple")["hypernym"].item() is None


def test_a_background_on_the_command_line(small, world, cli):
    assert "\tfruit\t" in cli("discover", small.path, "apple", "--background", world.path).stdout
    assert "hybrid" in cli("score", small.path, "apple", "fruit", "--background", world.path).stdout
    assert "background" in cli("explain", small.path, "apple", "fruit", "--background", world.path).stdout
    with pytest.raises(UsageError, match="Only hybrid uses"):
        small.discover("lynx", "hearst", background=world.path)
    with pytest.raises(DsmError, match="nowhere"):
        small.discover("lynx", background="nowhere")


@pytest.mark.parametrize("pair", [("lynx", "animal"), ("sea lion", "lion"), ("apple", "disease")])
def test_the_signals_sum_to_the_log_odds(small, world, pair):
    for rows in (world.explain(*pair), small.explain(*pair, background=world.path)):
        score = rows.filter(measure="hybrid")["forward"].item()
        assert rows.filter(section="signal")["weight"].sum() == pytest.approx(np.log(score / (1 - score)), abs=1e-4)


def test_false_examples_teach_about_the_terms_like_them(world):
    def scores(**options):
        found = world.discover(["lynx", "quince"], k=30, **options)
        return {(term, word): score for term, word, score in found["term", "hypernym", "score"].rows()}

    before = scores()
    after = scores(examples=[(term, "animal", False) for term in ("lion", "tiger", "wolf", "bear", "fox")])
    assert after["lynx", "animal"] < before["lynx", "animal"] / 3
    assert after["quince", "fruit"] == pytest.approx(before["quince", "fruit"], abs=0.1)


def test_what_examples_teach_does_not_depend_on_the_ids_of_new_words(world):
    examples = [*((*pair, True) for pair in EXAMPLES), ("pear", "Zoo Exhibit", False)]
    first, again = (
        world.discover(terms, examples=examples).filter(term="lynx") for terms in (["lynx"], ["a bear", "lynx"])
    )
    assert_frame_equal(again, first)


@pytest.mark.parametrize("label", [True, False])
@pytest.mark.parametrize(("other", "definition"), [("Lion", None), ("lion", "a fruit")])
def test_what_is_learned_owes_nothing_to_the_other_terms(world, label, other, definition):
    def scores(terms):
        examples = [("lion", "animal", label), ("tiger", "animal", label), ("apple", "produce", True)]
        return world.discover(terms, examples=examples).filter(term="lynx")["score"].to_list()

    together = scores({"term": ["lynx", other], "definition": [None, definition]})
    assert together == pytest.approx(scores(["lynx"]))


def test_cross_validation_learns_from_false_examples(world, monkeypatch):
    false, learn = [], Examples.__init__
    monkeypatch.setattr(
        Examples, "__init__", lambda self, *given: false.append(given[1].min() < 0) or learn(self, *given)
    )
    true = [(member, kind, True) for kind, members in KINDS.items() for member in members]
    world.cross_validate([*true, ("lion", "fruit", False)])
    assert sum(false) == 9  # in every fold but the lion's own


def test_a_backgrounds_nouns_say_nothing_of_verbs(store_of, world):
    verbs = store_of([("fox-v", "obj", "foe-n", 3), ("animal-v", "obj", "foe-n", 3), ("eat-v", "obj", "pear-n", 3)])
    pair = "fox-v", "animal-v"
    assert verbs.score(pair, background=world.path).equals(verbs.score(pair, "hybrid"))


def test_a_background_is_read_as_it_is_now(small, tmp_path):
    for hypernym in ("wheel", "blade"):
        shutil.rmtree(tmp_path / "big", ignore_errors=True)
        dsmstore.ingest(tmp_path / "big", {"word": ["vane"], "link": ["isa"], "context": [hypernym], "weight": [9]})
        assert small.discover("vane", background=tmp_path / "big")["hypernym"].to_list() == [hypernym]


@pytest.fixture
def encoded(world, tmp_path):
    store = dsmstore.open(shutil.copytree(world.path, tmp_path / "encoded"))
    store.encode(model=write_model(tmp_path / "model"))
    return store


def test_weighing_the_encoded_vectors_leaves_the_chosen_ones_chosen(encoded, world, tmp_path):
    encoded.discover("sea lion")
    encoded.export_vectors(tmp_path / "after.txt")
    world.export_vectors(tmp_path / "before.txt")
    assert (tmp_path / "after.txt").read_text() == (tmp_path / "before.txt").read_text()


def test_asking_about_a_head_that_the_store_lacks_moves_no_other_score(tmp_path):
    rows = {"word": ["red zorp", "lion"], "link": ["isa"] * 2, "context": ["big zorp", "animal"], "weight": [2, 3]}
    store = dsmstore.ingest(tmp_path / "toys", rows)
    alone, beside = (
        store.discover(terms, candidates=["big zorp"]).filter(term="red zorp")["score"].item()
        for terms in (["red zorp"], ["red zorp", "zorp"])
    )
    assert beside == pytest.approx(alone, rel=1e-5)
