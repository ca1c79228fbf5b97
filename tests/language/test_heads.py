import pytest

from dsmstore.formats.arrays import to_texts
from dsmstore.language.definition import load_language
from dsmstore.language.heads import head_words, heads_of
from dsmstore.language.plurals import singular_terms


@pytest.mark.parametrize(
    ("code", "term", "heads"),
    [
        ("en", "acute heart failure in dogs", ["acute heart failure", "heart failure", "failure"]),
        ("en", "mercury (planet)", ["mercury"]),
        ("en", "oral non-antibiotic", ["non-antibiotic"]),
        ("en", "rotor", []),
        ("fr", "réseau électrique national", ["réseau électrique", "réseau"]),
        ("fr", "ferme d'éoliennes", ["ferme"]),
        ("de", "großer offshorewindpark", ["offshorewindpark", "windpark", "park"]),
    ],
)
def test_heads_come_longest_first(code, term, heads):
    terms, language = to_texts(["x", term]), load_language(code)
    owners, found = heads_of(terms, language)
    assert (owners.tolist(), found.to_pylist()) == ([1] * len(heads), heads)
    assert head_words(terms, language).to_pylist() == ["x", [term, *heads][-1]]


@pytest.mark.parametrize(
    ("code", "plural", "singular"),
    [
        ("en", "sports cars", "sports car"),
        ("en", "losses of rights", "loss of rights"),
        ("en", "physics", "physics"),
        ("fr", "réseaux électriques", "réseau électrique"),
        ("de", "windparks", "windpark"),
    ],
)
def test_only_the_head_becomes_singular(code, plural, singular):
    assert singular_terms(to_texts([plural]), load_language(code)).to_pylist() == [singular]
