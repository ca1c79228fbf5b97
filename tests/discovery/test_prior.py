"""Hybrid with the lexicon and the encoder, which is the default."""

import duckdb
import numpy as np
import polars as pl
import pytest

import dsmstore

WIND = """
The turbine has a tower, a rotor and three blades. Wind turns the rotor, and the generator makes electricity.
Turbines kill birds and bats. Bats and birds migrate at night, and many species nest near their habitat.
The wildlife survey counted bats, birds and other species. Each bat and bird flies past the blades of the turbine.
"""
BASEBALL = """
The pitcher throws the ball, and the batter swings the bat. A wooden bat hits the ball past the catcher.
Each player has a glove, a helmet and a bat. The umpire calls a strike when the bat misses the ball in baseball.
"""


@pytest.fixture(scope="module")
def wind(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("wind")).joinpath("wind.txt").write_text(WIND * 5)
    return dsmstore.extract(folder / "store", folder / "wind.txt")


def answers(store, term, k=3, **options):
    return store.discover(term, k=k, **options)[:, 2].to_list()


def test_a_hypernym_that_the_text_lacks_is_an_answer_unless_the_prior_is_off(wind, cli):
    found = wind.discover("tower", k=1, evidence=True).row(0, named=True)
    assert found["hypernym"] == "structure" and found["score"] > 0.5
    assert found["evidence"].startswith("The lexicon says so of the sense 'tower (structure)'.")
    assert "structure" not in answers(wind, "tower", 50, prior=False)
    assert "structure" in cli("discover", wind.path, "tower").stdout
    assert "structure" not in cli("discover", wind.path, "tower", "--no-prior").stdout


def test_the_text_chooses_the_sense(wind, tmp_path, write):
    baseball = dsmstore.extract(tmp_path / "store", write(BASEBALL * 5, "baseball.txt"))
    (animal, club), (no_animal, a_club) = (
        store.score([("bat", "mammal"), ("bat", "implement")], "hybrid")["hybrid"] for store in (wind, baseball)
    )
    assert animal > club and a_club > no_animal


def test_terms_that_the_store_has_never_seen(wind):
    assert {"instrument", "musical instrument", "stringed instrument"} & set(answers(wind, "violins"))
    assert {"cello", "musical instrument"} <= set(answers(wind, "titanium cello", 5))
    assert {"drug", "medicine", "medication"} & set(answers(wind, "sitagliptin", 5))
    assert answers(wind, "xqzzy") == [None]


def test_a_list_of_candidates_is_kept_to(wind):
    assert answers(wind, "sparrow", 1, candidates=["Machines", "Animals", "furniture"]) == ["Animals"]
    assert set(answers(wind, "sparrow", 9, candidates=["Machines", "Animals"])) <= {"Machines", "Animals"}


def test_the_lexicon_finds_hyponyms_among_the_stores_words(wind):
    assert set(answers(wind, "vertebrate", 2, hyponyms=True)) == {"bat", "bird"}


def test_score_and_other_batches_agree_with_discover(wind):
    terms = ["tower", "bat", "yaw motor", "violin", "motor"]
    found = wind.discover(terms, k=15)
    scores = wind.score(found["term", "hypernym"].rows(), "hybrid")["hybrid"]
    assert scores.to_list() == pytest.approx(found["score"].to_list(), abs=1e-6)
    assert pl.concat(wind.discover(term, k=15) for term in terms).equals(found)


def test_explain_shows_what_the_prior_adds(wind):
    rows = wind.explain("tower", "structure")
    signals, score = dict(rows.filter(section="signal")["kind", "weight"].rows()), rows["forward"][0]
    assert signals["prior"] > 1
    assert sum(signals.values()) == pytest.approx(np.log(score / (1 - score)), abs=1e-4)
    assert "prior" not in wind.explain("tower", "rotor", prior=False)["kind"]


@pytest.mark.parametrize("prior", [True, False])
def test_sql_and_exports_follow_the_option(wind, tmp_path, prior):
    expected = wind.discover("tower", k=2, prior=prior)
    assert wind.sql("FROM hypernyms('tower', k := 2)", prior=prior).equals(expected)
    wind.export(tmp_path / "wind.duckdb", "duckdb", hypernyms=2, prior=prior)
    with duckdb.connect(tmp_path / "wind.duckdb") as exported:
        assert exported.sql("SELECT hypernym FROM hypernyms('tower', k := 2)").pl().equals(expected.select("hypernym"))


def test_evaluation_leaves_the_prior_out_unless_it_is_asked_for(wind, write):
    gold = write(
        [
            ("tower", "structure", "True"),
            ("tower", "rotor", "False"),
            ("rotor", "turbine", "True"),
            ("rotor", "bird", "False"),
        ]
    )
    default, without, with_prior = (
        wind.evaluate_pairs(gold, "hybrid", samples=0, **{"prior": one} if one is not None else {})
        for one in (None, False, True)
    )
    assert default.equals(without) and not default.equals(with_prior)


@pytest.mark.parametrize("prior", [True, False])
def test_a_thesaurus_takes_the_place_of_the_lexicon(wind, write, prior):
    thesaurus = write("term,broader\ntower,support module\nsupport module,plant asset\nrotor,drive module\n", "own.csv")
    found = wind.discover("towers", k=2, background=thesaurus, prior=prior, evidence=True)
    assert set(found["hypernym"]) == {"support module", "plant asset"}
    assert found["score"].min() > 0.5
    assert found["evidence"][0].startswith("Your thesaurus says so of 'tower (support module)'.")


def test_a_thesaurus_answers_with_its_preferred_labels_as_it_spells_them(wind, write):
    thesaurus = write(
        """@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/> .
        :a a skos:Concept ; skos:prefLabel "HAWT Assembly"@en, "Baugruppe"@de ; skos:altLabel "top unit"@en .
        :b a skos:Concept ; skos:prefLabel "rotor"@en ; skos:broader :a .""",
        "own.ttl",
    )
    found = answers(wind, "rotor", 30, background=thesaurus, prior=False)
    assert found[0] == "HAWT Assembly"
    assert not {"baugruppe", "top unit"} & set(map(str.lower, found))


def test_the_prior_gives_a_function_word_no_hypernym(wind):
    assert wind.discover("the", k=5).equals(wind.discover("the", k=5, prior=False))


def test_the_lexicon_serves_in_french(tmp_path, write):
    text = write("Le cheval galope dans le manège. Le cavalier monte le cheval avec une selle.\n" * 5, "fr.txt")
    assert {"animal", "mammifère", "équidé", "équin"} & set(
        answers(dsmstore.extract(tmp_path / "store", text, language="fr"), "cheval")
    )
