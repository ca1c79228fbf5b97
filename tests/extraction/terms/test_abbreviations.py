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
    assert variants(store)["permanent magnet generator"] == {"PMG"}
    assert variants(store)["Research and Testing"] == {"RT"}


def counts(store):
    return dict(store.terms(10_000).select("term", "count").rows())


def contexts(store, word):
    return set(store.sql("SELECT context FROM tuples WHERE word = $word", {"word": word})["context"])


def test_one_document_with_two_meanings_resolves_neither(found):
    store = found("A power curve (PC) is drawn on a personal computer (PC). The PC is good.")
    assert variants(store)["PC"] == {""}


def test_an_abbreviation_means_what_its_own_document_says(found):
    pulse = "The heart rate (HR) rose. Exercise raises HR quickly. We measured HR."
    odds = "The hazard ratio (HR) fell. Statisticians adjust HR."
    store = found(pulse, odds, "Ask HR about holidays.")
    assert [counts(store)[term] for term in ("heart rate", "hazard ratio", "HR")] == [4, 3, 1]
    assert "exercise" in contexts(store, "heart rate") - contexts(store, "hazard ratio")
    assert "adjust" in contexts(store, "hazard ratio") - contexts(store, "heart rate")
    assert "holiday" in contexts(store, "hr")


def test_other_documents_follow_a_meaning_that_is_not_disputed(found):
    store = found("In heart failure (HF) the pump is weak. We treat chronic heart failure.", "Most HF is chronic HF.")
    assert counts(store)["heart failure"] == 5
    assert variants(store)["chronic heart failure"] == {"chronic HF"} and counts(store)["chronic heart failure"] == 2


def test_a_unit_or_a_longer_name_is_not_the_abbreviation(found):
    store = found("In mitral stenosis (MS) a valve narrows. MS is rare. The pause lasted 160 ms. We used LC-MS.")
    assert counts(store)["mitral stenosis"] == 3
    assert not {"pause", "lasted", "used"} & contexts(store, "mitral stenosis")


def test_a_variant_does_not_take_a_commoner_word_with_it(found):
    party = "The Active Load Plan (ALP) is new. The ALP and the other ALPs are long. An ALP is a plan. "
    store = found(party + "We walked in the Alps, and the Alps is what he drew. He loves the Alps. " * 2)
    stored = set(store.sql("FROM words")["word"])
    assert {"alps", "active load plan"} <= stored and "alp" not in stored
