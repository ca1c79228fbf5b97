import pytest

import dsmstore
from dsmstore.formats.arrays import to_texts
from dsmstore.language.compounds import compound_heads
from dsmstore.language.definition import NAMES, load_language
from dsmstore.language.tokens import sentence_starts, split_tokens
from tests.extraction.samples import stated


@pytest.mark.parametrize(("name", "code"), NAMES.items())
def test_each_language_has_a_tag_and_every_list(name, code):
    language = load_language(name)
    assert language.tag == code
    assert language.words.keys() == load_language("en").words.keys()


def test_a_users_language_loads_without_its_file(write):
    path = write('extends = "es"\ntag = "gl"\n', "own.toml")
    language = load_language(path)
    path.unlink()
    assert load_language(language.name, language.source) == language
    assert (language.tag, language.head) == ("gl", "first")


def test_german_compounds_have_heads():
    words = ["offshorewindpark", "schwein", "fahrrad", "wissenschaft", "kleine waschmaschine", "volksschule", "fenster"]
    places, heads = compound_heads(to_texts(words), load_language("de"))
    assert [(words[place], head) for place, head in zip(places, heads.to_pylist(), strict=True)] == [
        ("offshorewindpark", "windpark"),
        ("offshorewindpark", "park"),
        ("fahrrad", "rad"),
        ("kleine waschmaschine", "maschine"),
        ("volksschule", "schule"),
    ]
    assert not len(compound_heads(to_texts(["windmill", "mill", "wind"]), load_language("en"))[0])


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["Tin is soft.[1][2, 3]", 'It "cries."[citation needed]', "Lee et al.[4] say so.", "It melts.[5]"]),
        ("en", ["Take vitamin D.", "Paris has sun."]),
        ("en", ["The answer is B.", "Dogs carry E. coli and S. aureus."]),
        ("en", ["He said no.", "Cats hate Symphony No. 5."]),
        ("en", ["It ended World War I.", "Germany lost."]),
        ("en", ["We met John F. Kennedy, J. S. Bach, Michael J. Fox and the poet T. Hughes."]),
        ("de", ["Er kam am 6. Juni, z. B. mit Dr. Meier.", "Das war 1990.", "Hunde bellen."]),
    ],
)
def test_sentences_end_after_letters_and_not_after_initials(language, sentences):
    text = " ".join(sentences)
    tokens = split_tokens(text.encode())
    starts = tokens.at[sentence_starts(tokens, load_language(language))]
    assert starts.tolist() == [text.index(one) for one in sentences]


@pytest.mark.parametrize(
    ("rules", "text", "term", "head"),
    [
        ('extends = "de"', "Eine Turbine dreht sich im Wind. Die Windturbine steht.", "windturbine", "turbine"),
        ('extends = "fr"', "La pompe tourne. La chaleur monte.", "pompe à chaleur", "pompe"),
        ('head = "first"', "Kapal besar datang. Air naik.", "kapal air", "kapal"),
        ('head = "last"', "Kapal besar datang. Air naik.", "kapal air", "air"),
    ],
)
def test_hybrid_takes_heads_from_the_stores_language(extract, write, rules, text, term, head):
    store = extract(text, language=(path := write(rules, "own.toml")))
    path.unlink()
    assert dsmstore.open(store.path).discover(term, k=1, prior=False)["hypernym"].to_list() == [head]


@pytest.mark.parametrize("order", [("it", "en"), ("en", "it")])
def test_each_phrase_of_a_mixed_store_has_the_head_of_its_own_language(tmp_path, write, order):
    texts = {"it": "Il pesce nuota. La spada taglia. Il cane dorme.", "en": "Snow is cold. A cat sleeps."}
    for code in order:
        store = dsmstore.extract(tmp_path / "s", write(texts[code], f"{code}.txt"), language=code)
    assert store.discover(["snow cat", "pesce spada"], k=1)["hypernym"].to_list() == ["cat", "pesce"]


@pytest.mark.parametrize(
    ("language", "text", "hyponyms"),
    [
        ("en", "We went out. The viola is an instrument. The guide is a tall man. The beats are crosses.", "viola"),
        ("en", "A lynx is a cat.[1][2] Elms are trees.", "elm lynx"),
        ("fr", "Il pleut. Le chat est un animal. Les chiens sont des animaux.", "chat chien"),
        ("es", "Hoy llueve. El gato es un animal. Los perros son animales.", "gato perro"),
        ("it", "Oggi piove. Il gatto è un animale. I cani sono animali.", "cane gatto"),
        ("de", "Es regnet. Die Katze ist ein Tier.", "katze"),
    ],
)
def test_a_sentence_that_only_classifies_counts_inside_a_paragraph(extract, language, text, hyponyms):
    found = extract(text, language=language).sql("SELECT hyponym FROM isa ORDER BY ALL")
    assert found["hyponym"].to_list() == hyponyms.split()


def test_the_error_for_text_without_spaces_names_its_cure(extract):
    with pytest.raises(dsmstore.InputError, match="It needs a parse"):
        extract("老虎是一种动物。熊猫是一种动物。")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Le lion est un animal. Il vit dans la savane avec les zèbres.", "Give --language fr"),
        ("Der Löwe ist ein Tier, und er lebt mit den Zebras in der Steppe.", "Give --language de"),
        (" ".join(f"sana{number}" for number in range(300)), "does not look like English"),
        ("老虎是一种动物，熊猫是一种动物。", "It needs a parse"),
        ("The lion is an animal. It lives near El Dorado.", None),
    ],
)
def test_text_in_another_language_is_noticed(extract, caplog, text, message):
    extract(text)
    warnings = [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]
    assert len(warnings) == bool(message)
    assert all(message in warning for warning in warnings)


def test_each_source_is_read_in_its_language(extract, write):
    store = extract("Les chevaux sont des animaux.", language="fr")
    store.extract(write("Katzen sind Tiere.", "de.txt"), language="de")
    assert stated(store) == {("cheval", "animal"), ("katze", "tier")}


def test_a_store_of_trained_vectors_keeps_its_language_file(tmp_path, write):
    path, text = write('head = "first"', "own.toml"), write("Kapal besar datang. Air naik.\n" * 9, "a.txt")
    store = dsmstore.train(tmp_path / "s", text, language=path)
    path.unlink()
    assert dsmstore.open(store.path).discover("kapal air", k=1)["hypernym"].to_list() == ["kapal"]


def test_a_taxonomy_takes_heads_from_a_language_file_with_no_tag(extract, write):
    store = extract("Kapal besar datang. Air naik.", language=write('head = "first"', "own.toml"))
    edges = store.taxonomy(["kapal", "air", "kapal air"])
    assert ("kapal air", "kapal") in edges.select("hyponym", "hypernym").rows()
