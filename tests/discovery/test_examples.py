import pytest

from dsmstore.errors import InputError, UsageError
from dsmstore.evaluation import cross_validation

pytestmark = pytest.mark.usefixtures("without_prior")

# The store has none of these labels.
LABELS = {
    "Zoo Exhibit": ["lion", "tiger", "wolf", "bear", "fox"],
    "produce": ["apple", "pear", "plum", "mango", "cherry"],
    "clinical finding": ["gastritis", "arthritis", "bronchitis", "asthma", "malaria"],
}
PAIRS = [(term, label) for label, terms in LABELS.items() for term in terms]


@pytest.mark.parametrize("kinds", [("patterns", "features", "vectors"), ("vectors",), ("features",)], ids="+".join)
def test_new_terms_get_the_labels_of_examples_like_them(worlds, kinds):
    found = worlds(*kinds).discover(["lynx", "quince", "gout"], k=1, examples=PAIRS)
    assert found["hypernym"].to_list() == ["Zoo Exhibit", "produce", "clinical finding"]


def test_every_form_of_examples_teaches_the_same(world, cli, write):
    terms, gold = write([(term, "Concept") for term, _ in PAIRS], "terms.txt"), write([pair[1:] for pair in PAIRS])
    table = write([("child", "parent", "label"), *((*pair, True) for pair in PAIRS)])
    ways = ["--examples", terms, gold], ["--example-pairs", table]
    first, second = (cli("discover", world.path, "lynx", "--evidence", *way).stdout for way in ways)
    assert first == second
    assert "Your examples say so of" in first.splitlines()[1]


def test_a_given_pair_holds_everywhere(world):
    known = [("quince", "disease"), ("qq", "zz")]
    found = world.discover(["quince", "qq"], k=1, examples=known, evidence=True)
    assert found["term", "hypernym"].rows() == known
    assert found["score"].to_list() == [1, 1]
    assert found["evidence"].str.starts_with("It is one of your examples.").all()
    assert world.discover("disease", k=1, hyponyms=True, examples=known)["hyponym"].item() == "quince"
    assert world.taxonomy(["qq", "zz"], examples=known)["hyponym", "hypernym"].rows() == known[1:]


def test_a_pair_that_is_called_false_is_never_an_answer(world):
    assert world.discover("lion", k=1)["hypernym"].item() == "animal"
    for known in ([("lion", "animal", False)], [("lion", "animal", False), ("tiger", "animal", True)]):
        assert "animal" not in world.discover("lion", k=100, examples=known)["hypernym"]
        assert "lion" not in world.discover("animal", k=100, hyponyms=True, examples=known)["hyponym"]


def test_examples_of_one_kind_leave_the_others_alone(world):
    assert world.discover(["quince", "gout"], k=1, examples=PAIRS[:5])["hypernym"].to_list() == ["fruit", "disease"]


def test_cross_validation_never_sees_the_held_out_labels(world, monkeypatch):
    monkeypatch.setattr(cross_validation, "FOLDS", 3)
    metric, taught, alone, baseline = world.cross_validate(PAIRS).row(0)
    assert (metric, alone) == ("MAP", 0)
    assert taught > 75 > 34 > baseline
    unique = [(term, f"label {number}") for number, (term, _) in enumerate(PAIRS[:10])]
    assert world.cross_validate(unique)["with_examples"].max() == 0


def test_bad_examples(world, write, cli):
    with pytest.raises(InputError, match="1 line for 2 terms"):
        world.discover("lion", examples=(["a", "b"], write("x\n")))
    with pytest.raises(InputError, match="no term has a hypernym"):
        world.discover("lion", examples=[])
    with pytest.raises(UsageError, match="Only hybrid"):
        world.discover("lion", "invcl", examples=PAIRS)
    with pytest.raises(UsageError, match="10 example terms"):
        world.cross_validate(PAIRS[:3])
    assert "needs --examples" in cli("discover", world.path, "--cross-validate", code=2).stderr
