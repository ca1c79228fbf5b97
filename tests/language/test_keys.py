import pytest

from dsmstore.formats.arrays import to_texts
from dsmstore.language.definition import load_language
from dsmstore.language.keys import same_terms, spelling_keys, term_keys
from dsmstore.language.spellings import respelled

OTHERS = ["oboe", "reed", "brass band"]


def groups(labels, language="en"):
    return same_terms(to_texts([*labels, *OTHERS]), load_language(language)).tolist()[: len(labels)]


@pytest.mark.parametrize(
    "labels",
    [
        ["brain tumour", "brain tumor", "Brain Tumours", "tumours of the brain"],
        ["tip-speed ratio", "tip speed ratio", "tipspeed ratio", "tip_speed  ratios"],
        ["cancer of prostate", "prostate cancer"],
        ["gear box", "gearbox", "gear-box"],
        ["mice", "mouse", "Mouse"],
        ["CDs", "CD"],
        ["Dogs", "Dog"],
    ],
)
def test_variants_are_one_term(labels):
    assert groups(labels * 2) == [0] * 2 * len(labels)


@pytest.mark.parametrize(
    "labels",
    [
        ["Windows", "window"],
        ["AIDS", "aid"],
        ["Mars", "mar"],
        ["green house", "greenhouse"],
        ["re-cover", "recover"],
        ["physics", "physic"],
        ["four", "for"],
        ["prise", "prize"],
        ["C", "C++", "C#"],
        ["race horse", "horse race"],
    ],
)
def test_other_words_stay_apart(labels):
    assert groups(labels) == list(range(len(labels)))


def test_french_folds_every_word_and_turns_none():
    labels = ["réseau électrique", "réseaux électriques", "vitesse du vent", "vent vitesse"]
    assert groups(labels, "fr") == [0, 0, 2, 3]


def test_no_labels():
    assert not len(same_terms(to_texts([]), load_language("en")))


def test_spellings_go_both_ways():
    british = "colourful centre organisation analyse travelling defence catalogue anaemia haemoglobin oedema sulphur"
    american = "colorful center organization analyze traveling defense catalog anemia hemoglobin edema sulfur"
    english = load_language("en")
    assert respelled(to_texts(british.split()), english).to_pylist() == american.split()
    assert respelled(to_texts(american.split()), english, backwards=True).to_pylist() == british.split()


LABELS = {
    "Rotor-blades": "rotor blade",
    "rotor_blade": "rotor blade",
    "glass  of wine": "wine glass",
    "Turkey": "turkey",
    "AIDS": "aids",
    "aid": "aid",
    "SARS": "sars",
    "HAWTs": "hawt",
    "hawts": "hawt",
    "Glass fibres": "glass fiber",
    "minigearboxes": "minigearbox",
    "cardiomyocytes": "cardiomyocyte",
    "mice": "mouse",
    "Cl-": "cl-",
    "": "",
}


def test_a_key_is_the_same_alone_and_in_a_batch():
    english = load_language("en")
    assert term_keys(to_texts(list(LABELS)), english).to_pylist() == list(LABELS.values())
    assert {label: term_keys(to_texts([label]), english)[0].as_py() for label in LABELS} == LABELS


def test_a_spelling_key_keeps_what_a_reader_can_see():
    labels = ["Turkey", " wine\u00a0 glass", "e\u0301olien", "Crohn’s disease"]
    assert spelling_keys(to_texts(labels)).to_pylist() == ["Turkey", "wine glass", "éolien", "Crohn's disease"]
