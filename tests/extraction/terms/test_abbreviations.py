import pytest

from dsmstore.extraction.terms.abbreviations import long_form_start


@pytest.mark.parametrize(
    ("abbreviation", "before", "long_form"),
    [
        ("HAWT", "a large horizontal-axis wind turbine", "horizontal-axis wind turbine"),
        ("HAWTs", "horizontal axis wind turbines", "horizontal axis wind turbines"),
        ("AAA", "the American Automobile Association", "American Automobile Association"),
        ("DOE", "the federal Department of Energy", "Department of Energy"),
        ("RSPB", "Royal Society for the Protection of Birds", "Royal Society for the Protection of Birds"),
        ("ECG", "a resting electrocardiogram", "electrocardiogram"),
        ("NYC", "a turbine in the city", None),
        ("ACME", "a crane made by some clever engineers", None),
        ("EU", "Europe is far away", None),
    ],
)
def test_the_words_that_an_abbreviation_stands_for(abbreviation, before, long_form):
    tokens = before.split()
    start = long_form_start(
        abbreviation, tokens, [token not in ("a", "the", "of", "for", "in", "by") for token in tokens]
    )
    assert (None if start is None else " ".join(tokens[start:])) == long_form


def variants(store):
    return {term: set(others.split("|")) for term, others in store.terms(10_000).select("term", "variants").rows()}


def test_either_order_and_a_long_form_of_any_words(found):
    store = found("The PMG (permanent magnet generator) hums. A PMG is light. Ask Research and Testing (RT), or RT.")
    assert variants(store)["PMG"] == {"permanent magnet generator"}
    assert variants(store)["RT"] == {"Research and Testing"}


@pytest.mark.parametrize(
    "text",
    [
        "A power curve (PC) is drawn on a personal computer (PC). The PC is good.",
        "A power control (PC) is fitted. We count each pc as a pc, and a pc is a piece.",
    ],
)
def test_an_abbreviation_with_two_meanings_is_not_pooled(found, text):
    assert {term.lower(): others for term, others in variants(found(text)).items()}["pc"] == {""}


def test_a_variant_does_not_take_a_commoner_word_with_it(found):
    party = "The Active Load Plan (ALP) is new. The ALP and the other ALPs are long. An ALP is a plan. "
    store = found(party + "We walked in the Alps, and the Alps is what he drew. He loves the Alps. " * 2)
    stored = set(store.sql("FROM words")["word"])
    assert {"alps", "active load plan"} <= stored and "alp" not in stored
