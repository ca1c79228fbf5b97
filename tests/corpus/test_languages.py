import json

import pytest

from dsmstore.corpus.compounds import compound_heads
from dsmstore.corpus.language import NAMES, Language, load_language
from dsmstore.formats.arrays import to_texts


@pytest.mark.parametrize(("name", "code"), NAMES.items())
def test_a_language_is_the_same_when_a_store_has_kept_it(name, code):
    language = load_language(name)
    assert language.tag == code
    assert language.words.keys() == load_language("en").words.keys()
    assert Language.from_rules(code, json.loads(json.dumps(language.rules))) == language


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
