import numpy as np
import pytest

import dsmstore

TEXT = "A dog is an animal.\nDogs are animals that bark.\nA dog is a pet.\nA cat is an animal.\nA rose is a flower.\n"


@pytest.fixture
def pets(tmp_path, write):
    return dsmstore.extract(tmp_path / "pets", write(TEXT, "pets.txt"))


def test_hearst_counts_and_unknown_is_not_zero(pets):
    scores = pets.score([("Dog", "animal"), ("dog-n", "pet"), ("rose", "animal"), ("bark", "animal")], "hearst")
    assert scores["hearst"].to_list() == [2, 1, 0, None]
    assert scores["missing"].to_list() == [None, None, None, "bark"]


def test_spmi_of_a_small_store_is_its_ppmi(pets):
    scores = pets.score([("dog", "animal"), ("dog", "pet"), ("cat", "pet"), ("flower", "rose")], "spmi")["spmi"]
    assert scores.to_list() == pytest.approx([np.log(2 * 5 / (3 * 3)), np.log(5 / 3), 0, 0])


def test_discover_both_ways(pets):
    assert pets.discover("dog", "hearst")["hypernym", "score"].rows() == [("animal", 2), ("pet", 1)]
    assert pets.discover("animal", "hearst", hyponyms=True)["hyponym"].to_list() == ["dog", "cat"]
    assert pets.discover("dog", "spmi")["hypernym"].to_list() == ["pet", "animal"]
    assert pets.discover("dog", "spmi", candidates=["Animal"])["hypernym"].to_list() == ["Animal"]


def test_evaluate(pets, write):
    gold = write([("dog", "animal", True), ("cat", "animal", True), ("cat", "pet", True), ("rose", "animal", False)])
    metrics = pets.evaluate_pairs(gold, ["hearst", "spmi"], samples=20).filter(metric="ap")
    # Two true pairs come first, and the third ties with the false one.
    assert metrics["value"][:2].to_list() == pytest.approx([2 / 3 + 1 / 3 * 3 / 4] * 2)


def test_macros(pets):
    row = pets.sql("SELECT hearst('dog', 'animal'), spmi('dog', 'pet'), hearst('emu', 'pet')").row(0)
    assert row == (2, pytest.approx(np.log(5 / 3)), None)
    for measure in ("hearst", "spmi"):
        assert pets.sql(f"FROM hypernyms('dog', measure := '{measure}')").equals(pets.discover("dog", measure))
        found = pets.sql(f"FROM hyponyms('animal', k := 1, measure := '{measure}')")
        assert found.equals(pets.discover("animal", measure, 1, hyponyms=True))


def test_explain_shows_the_sentences(pets, cli):
    rows = pets.explain("Dog", "animal")
    assert rows.filter(section="sentence")["sentence"].to_list() == TEXT.splitlines()[:2]
    assert rows.filter(measure="hearst")["forward", "backward"].row(0) == (2, 0)
    assert pets.explain("dog", "animal", "hearst").filter(section="shared").equals(rows.filter(section="shared"))
    assert "A dog is a pet." in cli("explain", pets.path, "dog", "pet", "--format", "table").stdout


def test_explain_needs_no_features(tmp_path, write):
    store = dsmstore.extract(tmp_path / "store", write(TEXT, "pets.txt"), contexts="none")
    assert store.explain("rose", "flower", prior=False)["section"].unique(maintain_order=True).to_list() == [
        "score",
        "signal",
        "sentence",
    ]


def test_a_store_without_pairs_gives_null(zoo):
    assert zoo.score(("lion", "animal"), ["hearst", "spmi"]).row(0)[2:4] == (None, None)
    assert zoo.sql("FROM isa").is_empty()


@pytest.mark.parametrize("hypernyms", [120, 600], ids=["dense", "sparse"])
def test_spmi_equals_a_full_svd_cut_to_rank_50(store_of, hypernyms):
    draw = np.random.default_rng(0)
    counts = draw.poisson(0.02, (300, hypernyms)) * draw.integers(1, 9, (300, hypernyms))
    counts[np.arange(600) % 300, np.arange(600) % hypernyms] += 1
    store = store_of([(f"u{u}", "isa", f"v{v}", counts[u, v]) for u, v in np.argwhere(counts)])
    ppmi = np.log(np.maximum(1, counts * counts.sum() / np.outer(counts.sum(1), counts.sum(0))))
    left, values, right = np.linalg.svd(ppmi, full_matrices=False)
    expected = left[:, :50] * values[:50] @ right[:50]
    scores = store.score([(f"u{u}", f"v{v}") for u in range(5) for v in range(hypernyms)], "spmi")["spmi"]
    assert scores.to_numpy() == pytest.approx(expected[:5].ravel(), abs=1e-5)
    assert store.discover("u0", "spmi", 5)["hypernym"].to_list() == [f"v{v}" for v in np.argsort(-expected[0])[:5]]
