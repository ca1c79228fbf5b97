import numpy as np
import pytest

from dsmstore.extraction.word_forms import Variants, WordForms
from dsmstore.formats.arrays import to_numpy, to_texts
from dsmstore.language.definition import load_language
from dsmstore.language.plurals import singulars_of
from dsmstore.language.tokens import NEW_LINE, split_tokens
from tests.extraction.samples import stated, tuples


def words(store):
    return {word for word, _, _ in tuples(store)}


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", "voles:vole mice:mouse leaves:leaf analyses:analysis viruses:virus physics:physics lens:lens bus:bus"),
        ("en", "lenses:lens hooves:hoof thieves:thief grooves:groove"),
        ("es", "caracteres:carácter"),
        ("de", "daten:daten"),
        ("fr", "chevaux:cheval bijoux:bijou travaux:travail françaises:française temps:temps fois:fois"),
        ("es", "leones:león luces:luz ciudades:ciudad imágenes:imagen crisis:crisis país:país"),
        ("it", "cani:cane gatti:gatto case:casa laghi:lago poeti:poeta carne:carne crisi:crisi"),
        ("de", "hunde:hund häuser:haus vögeln:vogel frauen:frau autos:auto turbine:turbine lehrer:lehrer"),
    ],
)
def test_singulars_need_not_occur(language, expected):
    plurals, singulars = zip(*(pair.split(":") for pair in expected.split()), strict=True)
    assert singulars_of(to_texts(list(plurals)), load_language(language)).to_pylist() == list(singulars)


def test_a_word_that_the_dictionary_lacks_folds_if_its_singular_is_listed_or_occurs(extract):
    text = "Zorbs such as quibs and florps roll. One florp fell.\nThey grow leeks and other root vegetables."
    assert stated(extract(text, terms=[["zorb", "root vegetable"]])) == {
        ("quibs", "zorb"),
        ("florp", "zorb"),
        ("leek", "root vegetable"),
    }


@pytest.mark.parametrize(
    ("text", "pair", "others"),
    [
        ("Mars is a planet. Scratches mar it.", ("mars", "planet"), {"mar"}),
        ("Windows is a system. Open the windows, all the windows. Shut a window.", ("windows", "system"), {"window"}),
        ("They treat diseases such as AIDS. They need aid and hearing aids.", ("aids", "disease"), {"aid"}),
        ("They use systems such as GNSS and GPS. A GP came.", ("gps", "system"), {"gp"}),
        ("We saw bands like The Cars. A car came.", ("the cars", "band"), {"car"}),
    ],
)
def test_a_name_is_not_a_plural(extract, text, pair, others):
    store = extract(text)
    assert {pair, (pair[0].removeprefix("the "), pair[1])} & stated(store)
    assert {pair[0].split()[-1], *others} <= words(store)


def test_a_capital_does_not_always_make_a_name(extract):
    text = "WIND TURBINES\nLarge Rotors\nFlowers grow. Many Americans buy CDs. The Parties are bound, as a Party is."
    assert {"turbine", "rotor", "flower", "american", "cd", "party"} <= words(extract(text))
    assert not {"turbines", "rotors", "flowers", "americans", "cds", "parties"} & words(extract(text))


def test_a_listed_name_stays_beside_a_listed_word(extract):
    terms = [["Windows", "window", "AIDS", "aid", "AIDS worker", "aid worker", "hearing aids", "dog", "dogs"]]
    text = "Windows crashed. A window broke. Dogs bark. An AIDS worker met aid workers. She has hearing aids."
    found = words(extract(text, terms=terms))
    assert {"windows", "window", "aids", "aid", "aids worker", "aid worker", "hearing aids", "dog"} <= found
    assert "dogs" not in found


def test_german_folds_nouns_only(extract):
    assert words(extract("Die Kinder spielen zwei Spiele.", language="de")) == {
        "die",
        "kind",
        "spielen",
        "zwei",
        "spiel",
    }


def test_terms_keep_their_symbols(extract):
    text = "We use frameworks such as .NET and Qt. Ions such as Na+ and K+ are small. The sum Na + K rose."
    store = extract(text, terms=[[".NET", "Na+", "K+"]], window=1, direction="right")
    assert stated(store) == {(".net", "framework"), ("qt", "framework"), ("na+", "ion"), ("k+", "ion")}
    assert {context for word, _, context in tuples(store) if word == "na+"} == {"and"}


def test_variants_count_as_their_word():
    forms, gaps, *_ = split_tokens(b"HAWTs and tumours need a tip speed ratio")
    ids, variants = to_numpy(forms.indices), ["hawt", "tumour", "tip speed ratio"]
    words = to_texts(["wind turbine", "tumor", "tip-speed ratio"])
    known = Variants(to_texts(variants), words, np.zeros(0, np.int64), to_texts([]))
    word_forms = WordForms(
        forms.dictionary, np.bincount(ids), to_texts([]), load_language("en"), True, True, None, known
    )
    entries, spans = np.array(word_forms.entries.to_pylist()), word_forms.find_terms(ids, gaps, gaps == NEW_LINE)
    assert entries[word_forms.of_form[ids[:3]]].tolist() == ["wind turbine", "and", "tumor"]
    assert entries[word_forms.of_term[spans["phrase"]]].tolist() == ["tip-speed ratio"]


def test_a_title_in_quotes_is_a_name_whatever_the_rest_of_the_text_has(extract):
    text = (
        "Cars are fast. Cars have wheels. We like cars.\n" * 3 + '"Cars" is a movie. They sang songs such as "Wheels".'
    )
    assert stated(extract(text)) == {("cars", "movie"), ("wheels", "song")}
