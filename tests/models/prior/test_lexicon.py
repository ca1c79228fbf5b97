import polars as pl
import pytest

import dsmstore
from dsmstore.discovery.subject import subject_of
from dsmstore.models.prior import wordnet_languages
from dsmstore.models.prior.lexicon import Lexicon, label_keys, wordnet


def hypernyms(lexicon, term, subject=()):
    """The hypernyms that are more likely than not."""
    found = lexicon.hypernyms(lexicon.senses([term], subject))
    return set(found.filter(pl.col("probability") > 0.5)["hypernym"])


def test_a_thesaurus_gives_each_ancestor_at_its_shortest_distance_despite_a_cycle():
    labels = pl.DataFrame({"synset": [0, 1, 1, 2, 3], "label": ["oak", "tree", "arbor", "plant", "flora"]})
    edges = pl.DataFrame({"synset": [0, 1, 0, 2, 3], "parent": [1, 2, 2, 3, 2]})
    lexicon = Lexicon.from_edges(labels, edges)
    found = lexicon.hypernyms(lexicon.senses(["unknown", "Oaks"]))
    assert found.select("term", "hypernym", "is_preferred", "distance", "probability").rows() == [
        (1, "arbor", False, 1, 1.0),
        (1, "tree", True, 1, 1.0),
        (1, "plant", True, 1, 1.0),
        (1, "flora", True, 2, 1.0),
    ]


@pytest.mark.parametrize(
    ("term", "subject", "meant", "not_meant"),
    [
        ("crane", ["heron", "stork", "wetland", "nest", "plumage", "egret"], "bird", "device"),
        ("crane", ["hoist", "winch", "scaffold", "forklift", "pulley", "girder"], "device", "bird"),
        ("organ", ["piano", "harpsichord", "choir", "fugue", "violin", "chord"], "musical instrument", "body part"),
        ("organ", ["liver", "surgery", "artery", "tissue", "gland", "kidney"], "body part", "musical instrument"),
    ],
)
def test_the_subject_chooses_the_sense(term, subject, meant, not_meant):
    found = hypernyms(wordnet("en"), term, subject)
    assert meant in found
    assert not_meant not in found


def test_a_terms_senses_do_not_depend_on_the_other_terms():
    lexicon, subject = wordnet("en"), ["heron", "stork", "wetland"]
    alone = lexicon.senses(["crane"], subject)
    together = lexicon.senses(["mole", "crane", "seal"], subject).filter(term=1)
    assert alone["synset"].to_list() == together["synset"].to_list()
    assert alone["probability"].to_list() == pytest.approx(together["probability"].to_list())
    assert alone["probability"].sum() == pytest.approx(1)


def test_the_exact_spelling_wins():
    assert "disease" in hypernyms(wordnet("en"), "shingles")
    assert "disease" not in hypernyms(wordnet("en"), "shingle")
    assert "country" in hypernyms(wordnet("en"), "Turkey")


@pytest.mark.parametrize(
    ("language", "term", "hypernym"),
    [
        ("fr", "moineaux", "oiseau"),
        ("de", "Eiche", "Baum"),
        ("es", "violín", "instrumento"),
        ("it", "aquila", "uccello"),
    ],
)
def test_other_languages(language, term, hypernym):
    assert any(hypernym in label for label in hypernyms(wordnet(language), term))


@pytest.mark.parametrize("language", wordnet_languages())
def test_the_stored_keys_are_those_that_terms_get_today(language):
    """If this fails after a change to plurals or spellings, run: python -m training lexicon"""
    lexicon = wordnet(language)
    labels = lexicon.labels.gather_every(20)
    assert label_keys(labels["label"], lexicon.language).to_list() == labels["key"].to_list()


def test_a_language_without_labels_has_no_lexicon():
    assert wordnet("nl") is None


def test_a_language_file_that_extends_french_has_the_french_lexicon(write, tmp_path):
    assert wordnet("fr-CA") is wordnet("fr")
    language = write('extends = "fr"\ntag = "fr-CA"\n', "quebec.toml")
    store = dsmstore.extract(tmp_path / "store", write("Le chien est un animal.", "text.txt"), language=language)
    assert not store.sql("FROM lexicon WHERE word = 'chien'").is_empty()


def test_sql_reads_the_lexicon(zoo):
    query = "SELECT synset, synonyms, hypernyms, ancestors[-1] FROM lexicon WHERE word = 'lion' AND sense = 1"
    assert zoo.sql(query).rows() == [("02129165-n", ["Panthera leo", "king of beasts"], ["big cat"], "entity")]


@pytest.mark.slow
def test_a_words_own_contexts_choose_its_sense(shared, tmp_path):
    store = dsmstore.build(tmp_path / "wind", shared / "documents/en-wind", shared / "documents/en-wind-more")
    subject = subject_of(store._reader())
    assert "animal" in hypernyms(wordnet("en"), "bat", subject)
    assert "structure" in hypernyms(wordnet("en"), "tower", subject)
