import pytest

from dsmstore.language.tokens import split_tokens


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Run pg_dump, PL/pgSQL or pl/python.", "Run pg_dump , PL/pgSQL or pl/python ."),
        ("Ca²⁺ per m²", "Ca²⁺ per m²"),
        ("TCP/IP at 5 km/h", "TCP/IP at 5 km/h"),
        ("actin/myosin and/or 1/2 a/ b", "actin / myosin and / or 1 / 2 a / b"),
        ("Lehrer*innen, Ärzt:innen, Maler/-innen, jede*r", "Lehrer*innen , Ärzt:innen , Maler/-innen , jede*r"),
        ("Lehrer*innenzimmer Kund_in étudiant·e·s", "Lehrer*innenzimmer Kund_in étudiant·e·s"),
        ("Note:inside 2*n width*height x:", "Note : inside 2 * n width * height x :"),
        ("The dog's, we'll, l'or, d'été", "The dog 's , we 'll , l' or , d' été"),
        ("x-ray U.S. 3.5 1,000 a,b", "x-ray U.S . 3.5 1,000 a , b"),
    ],
)
def test_identifiers_and_inclusive_endings_are_whole(text, tokens):
    assert split_tokens(text.encode()).forms.to_pylist() == tokens.split()
