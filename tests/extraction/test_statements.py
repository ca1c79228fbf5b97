"""Statements that depend on the layout of lines, on plurals, or on a list of terms."""

import random
import re

import pytest

from dsmstore.extraction.patterns import plain
from tests.extraction.samples import stated
from tests.extraction.test_patterns import CASES, pairs_in

LISTS = {
    "The alloy contains metals such as:\n\n- copper\n- zinc\n- nickel": "copper, zinc, nickel < metal",
    "Common symptoms include:\n* Fever\n* Dry cough (at night)\n* Headaches.": "fever, dry cough, headache < symptom",
    "Oh. Pack these tools:\n1. hammer\n2) awl: it cuts\nTents are shelters.": "hammer, awl < tool; tent < shelter",
    "There are two types of pump:\n• piston pumps\n• fans": "piston pump, fan < pump",
    "The crops are:\n- wheat\n- oats and barley": "wheat, oat, barley < crop",
    "Risks include the following:\n- fire\n- Cables are cut.\n- floods": "fire, flood < risk",
    "Pets are nice.\n- A dog is an animal.\n- cats": "dog < animal",
    "Follow these steps:\n- Open the door\n- Remove the lid": "",
    "- high fever\n- cough": "",
}
GLOSSARIES = {
    "Nacelle: The housing at the top of a tower.": "nacelle < housing",
    "Anemometer: Instrument that measures the wind.": "anemometer < instrument",
    "- Yaw drive (YD) – a motor used to make the rotor turn": "yaw drive < motor",
    "oboe: a woodwind instrument": "oboe < instrument",
    "Note: a copy of the file.": "",
    "Timeout: The default is a minute.": "",
    "Colour: red": "",
    "He said this: a man with a hat.": "",
}
OTHER_LANGUAGES = [
    ("fr", "Des arbres tels que le chêne, le hêtre et le bouleau poussent ici.", "chêne, hêtre, bouleau < arbre"),
    ("fr", "Il vend des fruits tels que :\n- pommes\n- poires", "pomme, poire < fruit"),
    ("fr", "Nacelle : une cabine qui abrite le générateur.", "nacelle < cabine"),
    ("de", "Wir suchen Handwerker wie Elektriker, Dachdecker und Maler.", "elektriker, dachdecker, maler < handwerker"),
    ("de", "Wir suchen Fachkräfte wie Lehrer*innen und Ärzt:innen.", "lehrer*in, ärzt:in < fachkraft"),
    ("de", "Wir kaufen Metalle wie:\n- Eisen\n- Kupfer", "eisen, kupfer < metall"),
]


@pytest.mark.parametrize(
    ("language", "text", "pairs"), [*(("en", *case) for case in (LISTS | GLOSSARIES).items()), *OTHER_LANGUAGES]
)
def test_a_text_gives_its_pairs_and_no_others(extract, language, text, pairs):
    assert stated(extract(f"{text}\n", language=language)) == pairs_in(pairs)


def test_an_item_is_quoted_with_its_introduction_and_has_its_terms(extract):
    text = "Heart diseases include:\n- rock and roll fever\n- angina\n"
    store = extract(text, contexts="none", terms=[["heart disease", "rock and roll fever"]])
    assert store.sql("SELECT hyponym, hypernym, sentence FROM sentences ORDER BY ALL").rows() == [
        ("angina", "heart disease", "Heart diseases include: angina"),
        ("rock and roll fever", "heart disease", "Heart diseases include: rock and roll fever"),
    ]


def test_a_vague_noun_only_lowers_the_confidence(extract):
    store = extract("Rust is a fungus.\nRust is a problem.\nRust is a sign of age.\n", contexts="none")
    ranked = store.sql("SELECT hypernym FROM sentences ORDER BY confidence DESC")["hypernym"]
    assert ranked.to_list() == ["fungus", "problem", "sign"]


def test_a_listed_letter_is_found_in_a_list(extract):
    text = "They use languages such as Java, C and R.\n"
    assert stated(extract(text, terms=[["C", "R"]], contexts="none")) == pairs_in("java, c, r < language")
    assert stated(extract(text, contexts="none")) == pairs_in("java < language")


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("", "diagnosis, axis, phalanx, mitochondrion, pupa, base, rotor-blade"),
        ("An axe is on its basis.", "diagnosis, axe, phalanx, mitochondrion, pupa, basis, rotor-blade"),
    ],
)
def test_a_plural_takes_the_singular_that_the_text_has(extract, more, expected):
    text = f"See nouns such as diagnoses, axes, phalanges, mitochondria, pupae, bases and rotor-blades. {more}\n"
    assert stated(extract(text, contexts="none")) == pairs_in(f"{expected} < noun")


@pytest.mark.parametrize("language", ["en", "fr", "de"])
def test_the_compiled_grammar_agrees_with_plain_python_on_spliced_sentences(extract, monkeypatch, language):
    """Python also checks every index, which the compiled code does not."""
    chance, sentences = random.Random(1), [*CASES[language], *LISTS, *GLOSSARIES]
    tokens = [re.findall(r"\s*(?:\w+|\S)", sentence) for sentence in sentences]

    def piece():
        some = chance.choice(tokens)
        return " " + "".join(some[chance.randrange(len(some)) :][: chance.randint(1, 9)])

    spliced = ("".join(piece() for _ in range(chance.randint(1, 4))) for _ in range(3000))
    text = "\n\n".join([*sentences, *spliced])
    query = "SELECT * EXCLUDE (document) FROM sentences ORDER BY ALL"
    expected = extract(text, contexts="none", language=language).sql(query)
    monkeypatch.setattr(plain, "MOST_UNCOMPILED_TOKENS", 0)
    assert len(expected) > 30 and extract(text, contexts="none", language=language).sql(query).equals(expected)
