import shutil

import numpy as np
import polars as pl
import pytest

import dsmstore
from dsmstore.discovery.hybrid import building, examples, indexing, ranker
from dsmstore.discovery.hybrid.spelling import ending_codes, shared_ending
from dsmstore.errors import UsageError
from dsmstore.formats.arrays import to_texts
from dsmstore.models.ranking.order import Ranking
from tests.models.embeddings.models import write_model

pytestmark = pytest.mark.usefixtures("without_prior")

EVERYTHING = ("patterns", "features", "vectors")
UNSTATED = {"lynx": "animal", "quince": "fruit", "gout": "disease"}


def firsts(store, terms, **options):
    return dict(store.discover(terms, k=1, **options)["term", "hypernym"].rows())


def test_a_function_word_is_an_answer_only_if_it_has_kinds(store_of):
    rows = [(word, "near", f"c{n}", 1) for word, count in [("horse", 3), ("and", 9), ("mine", 9)] for n in range(count)]
    store = store_of([*rows, ("pit", "isa", "mine", 2)])
    assert store.discover("horse", "invcl")["hypernym"].to_list() == ["and", "mine"]
    assert store.discover("horse")["hypernym"].to_list() == ["mine"]


@pytest.mark.parametrize("kinds", [EVERYTHING, ("patterns", "features"), ("patterns", "vectors"), ("features",)])
def test_a_term_that_no_pattern_names_gets_its_kind(worlds, kinds):
    assert firsts(worlds(*kinds), list(UNSTATED)) == UNSTATED


@pytest.mark.parametrize("kinds", [EVERYTHING, ("patterns",), ("features",), ("vectors",)], ids="+".join)
def test_score_agrees_with_discover_both_ways(worlds, kinds):
    store = worlds(*kinds)
    up, down = store.discover(k=3).drop_nulls(), store.discover(k=3, hyponyms=True).drop_nulls()
    pairs = up["term", "hypernym"].rows() + down["hyponym", "term"].rows()
    scores = store.score(pairs, "hybrid")["hybrid"].to_list()
    assert scores == pytest.approx([*up["score"], *down["score"]], abs=1e-6)
    assert min(len(up), len(down)) > 10
    assert min(scores) > 0 and max(scores) < 1


def test_the_search_finds_what_scoring_every_pair_would(world):
    words = world.sql("SELECT word FROM embeddings UNION SELECT 'cat' UNION SELECT 'organism'")["word"]
    scores = world.score([("lion", word) for word in words], "hybrid").sort("hybrid", descending=True)
    assert world.discover("lion", k=3)["hypernym"].to_list() == scores["hypernym"].head(3).to_list()


def test_a_score_depends_on_neither_the_batch_nor_the_threads(world, monkeypatch):
    together = world.discover(["sea lion", "lion", "old sea lion", "colitis"], k=2)
    monkeypatch.setattr(ranker, "BLOCK_TERMS", 1)
    alone = dsmstore.open(world.path, threads=1).discover(["old sea lion", "colitis"], k=2)
    assert together.filter(pl.col("term").is_in(alone["term"].to_list())).equals(alone)


def test_hyponyms_are_the_same_when_few_terms_fit_at_a_time(world, monkeypatch):
    together = world.discover(["animal", "fruit", "disease"], k=3, hyponyms=True)
    monkeypatch.setattr(ranker, "BLOCK_TERMS", 1)
    assert world.discover(["animal", "fruit", "disease"], k=3, hyponyms=True).equals(together)


def test_patterns_chain_and_plurals_fold(worlds):
    store = worlds("patterns")
    answers = store.discover("lion")["hypernym"].to_list()
    assert answers[0] == "animal"
    assert {"cat", "organism"} <= set(answers)
    assert not {"cats", "animals"} & set(answers)
    forward, backward, same = store.score([("animal", "organism"), ("organism", "animal"), ("cats", "cat")], "hybrid")[
        "hybrid"
    ]
    assert forward > backward > same == 0


def test_spelling_speaks_for_an_unknown_term_and_says_so(world, cli):
    result = cli("discover", world.path, "Juicy Pears", "colitis", "gout of the toe", "pineapple", "qq", "-k", 2)
    answers = pl.read_csv(result.stdout.encode(), separator="\t").group_by("term").agg("hypernym")
    answers = {term: set(words) for term, words in answers.rows()}
    assert answers["Juicy Pears"] == {"pear", "fruit"}
    assert answers["gout of the toe"] == {"gout", "disease"}
    assert answers["pineapple"] == {"apple", "fruit"}
    assert "disease" in answers["colitis"]
    assert answers["qq"] == {None}
    assert "1 term not found, so there is no answer: 'qq'" in result.stderr
    assert "4 terms not found, so judged without the text" in result.stderr
    assert world.score(("qq", "fruit"), "hybrid")["hybrid", "missing"].row(0) == (None, "qq")


def test_a_term_without_an_answer_keeps_its_row(worlds, caplog):
    assert worlds("features").discover("lion", candidates=["pear"]).rows() == [("lion", None, None, None)]
    assert "Nothing speaks for any candidate of 1 term: 'lion'" in caplog.text


def test_the_head_comes_first_in_italian(tmp_path, write):
    text = write("Il cane è un animale. La caccia è uno sport.\n" * 5, "it.txt")
    store = dsmstore.extract(tmp_path / "store", text, language="it")
    assert set(store.discover("cane da caccia", k=2)["hypernym"]) == {"cane", "animale"}


def test_candidates_give_the_spelling_and_need_not_be_stored(world):
    found = world.discover("old sea lion", candidates=["Sea Lion", "Animals", "qq"])
    assert set(found["hypernym"]) == {"Sea Lion", "Animals"}


def test_suffixed_features_and_plain_patterns_count_for_one_word(zoo):
    zoo.ingest({"word": ["lion", "cat"], "link": ["isa"] * 2, "context": ["animal", "pet"], "weight": [2, 1]})
    assert sorted(zoo.discover("lion")["hypernym"]) == ["animal-n", "cat-n", "pet"]
    assert zoo.discover("lion-n", k=1, evidence=True)["evidence"].item().startswith("The text says so 2 times.")
    assert "hungry-j" in zoo.discover("lion", any_pos=True)["hypernym"]


def test_hyponyms(world):
    found = world.discover("fruit", k=6, hyponyms=True)
    assert set(found["hyponym"]) == {"apple", "pear", "plum", "mango", "cherry", "quince"}


def test_evidence_names_what_voted(world):
    found = world.discover(["lynx", "sea lion", "colitis", "qq"], k=2, evidence=True)
    evidence = {(term, answer): text for term, answer, text in found["term", "hypernym", "evidence"].rows()}
    like, shares = evidence["lynx", "animal"].split(". ")
    neighbours = like.removeprefix("The text uses it like these, which are of that kind: ").split(", ")
    assert set(neighbours) < {"'lion'", "'tiger'", "'wolf'", "'bear'", "'fox'"}
    assert shares == "The text uses both near 'animal0', 'animal1', 'animal10'."
    assert evidence["sea lion", "lion"].startswith("By its spelling, its main word is 'lion'.")
    assert evidence["sea lion", "animal"].startswith("Statements or spelling lead there through 'lion'.")
    assert evidence["colitis", "disease"].startswith("By its spelling, it ends like these, which are of that kind: ")
    assert "'gastritis'" in evidence["colitis", "disease"]
    assert evidence["qq", None] is None
    with pytest.raises(UsageError, match="no place"):
        world.discover("lion", evidence=True, semeval=True)


def test_evidence_quotes_a_sentence_for_any_method(tmp_path, write):
    store = dsmstore.extract(
        tmp_path / "store", write("We saw an animal and a lion. Animals such as lions sleep.", "a.txt")
    )
    for options in (
        {"terms": "lion", "method": "hearst"},
        {"terms": "animal", "hyponyms": True, "candidates": ["lion"]},
    ):
        assert store.discover(k=1, evidence=True, **options)["sentence"].item() == "Animals such as lions sleep."


def test_explain_shows_the_votes(world):
    rows = world.explain("tiger", "organism")
    assert (
        rows.filter(measure="hybrid")["forward"].item() == world.score(("tiger", "organism"), "hybrid")["hybrid"].item()
    )
    assert rows.filter(section="vote", kind="chain")["detail"].to_list() == ["animal"]


def test_ranks_are_those_of_a_plain_sort():
    random = np.random.default_rng(0)
    rows, columns, values = random.integers(0, 5, 200), random.permutation(200), random.integers(-3, 4, 200) / 2
    cells = list(zip(rows, -values, columns, strict=True))
    expected = [sum(other[0] == cell[0] and other < cell for other in cells) for cell in cells]
    assert Ranking(rows, columns, values).ranks().tolist() == expected


def test_shared_endings_are_counted_in_bytes_up_to_eight():
    codes = ending_codes(to_texts(["colitis", "gastritis", "acute colitis", "ulcerative colitis", "ox", "café"]))
    assert shared_ending(codes[[0, 2, 0, 5]], codes[[1, 3, 4, 5]]).tolist() == [4, 8, 0, 8]


def test_what_a_small_text_states_comes_first(tmp_path, write):
    text = "A dog is an animal. Animals such as dogs and cats eat. Oaks and other trees grow. A tree is a plant."
    store = dsmstore.extract(tmp_path / "store", write(text, "a.txt"))
    assert store.discover("oaks", k=2)["hypernym"].to_list() == ["tree", "plant"]


def test_it_beats_invcl_on_real_tuples(wiki, shared):
    hyper = dict(wiki.evaluate_bless(shared / "gold/BLESS.txt", ["invcl", "hybrid"])["measure", "hyper"].rows())
    assert hyper["hybrid"] > 1.1 * hyper["invcl"]


def test_evidence_leaves_out_what_tells_nothing(tmp_path):
    rows = [(word, "near", context, 5) for word in ("yaw system", "system") for context in ("the", "3", "rotor")]
    rows += [(word, "isa", "system", 1) for word in ("stem", "brainstem", "bluestem", "mandolin")]
    columns = dict(zip(("word", "link", "context", "weight"), zip(*rows, strict=True), strict=True))
    store = dsmstore.ingest(tmp_path / "store", columns, weighting="none")
    found = store.discover(["yaw system", "violin", "midstem"], candidates=["system"], evidence=True)
    head, nothing, ending = found["evidence"]
    assert head == "By its spelling, its main word is 'system'. The text uses both near 'rotor'."
    assert nothing == "It is a guess: no statement or other clear sign supports it."
    assert "ends like these" in ending and "'brainstem'" in ending


def test_a_limit_that_the_index_exceeds_is_refused_with_the_least_that_will_do(world, monkeypatch):
    monkeypatch.setitem(indexing.BYTES_PER_ROW, "joined", 220_000_000 // world._manifest.hybrid["joined"].rows)
    with pytest.raises(UsageError, match="Give --memory-limit 250MB or more"):
        dsmstore.open(world.path, memory_limit="200MB").discover("lynx")
    assert dsmstore.open(world.path, memory_limit="250MB").discover("lynx").equals(world.discover("lynx"))


def test_many_terms_and_examples_need_more_memory_than_one_term(world, monkeypatch):
    store = dsmstore.open(world.path, memory_limit="200MB")
    monkeypatch.setattr(examples, "BYTES_PER_EXAMPLE", 210_000_000)
    with pytest.raises(UsageError, match="Learning from 1 example term needs 250 MB"):
        store.discover("lynx", examples=[("quince", "organism")])
    monkeypatch.setattr(ranker, "BYTES_PER_WORD", 10_000_000)
    assert firsts(store, ["lynx"]) == {"lynx": "animal"}
    with pytest.raises(UsageError, match="for a question of this size, needs"):
        store.discover()


def test_a_write_leaves_out_an_index_that_does_not_fit(world, tmp_path, monkeypatch, cli):
    path = shutil.copytree(world.path, tmp_path / "store")
    monkeypatch.setattr(building, "BYTES_PER_PAIR", 10_000_000)
    assert "It is left out" in cli("check", path, "--rebuild", "--memory-limit", "100MB").stderr
    assert not dsmstore.open(path)._manifest.hybrid
    with pytest.raises(UsageError, match="Making hybrid's index needs"):
        dsmstore.open(path, memory_limit="100MB").discover("lynx")
    assert dsmstore.open(path, memory_limit="1GB").discover("lynx").equals(world.discover("lynx"))
    cli("check", path, "--rebuild", "--memory-limit", "1GB")
    assert dsmstore.open(path)._manifest.hybrid == world._manifest.hybrid


def test_a_new_term_heads_stored_words_whether_it_comes_alone_or_among_many(store_of):
    store = store_of([(word, "isa", "thing", 1) for word in ("big c++ tool", "old c++ tool", "hammer")])
    alone = store.discover("c++ tool", k=2, hyponyms=True)
    assert set(alone["hyponym"]) == {"big c++ tool", "old c++ tool"}
    many = store.discover(["c++ tool", *(f"hammer number {n}" for n in range(50))], k=2, hyponyms=True)
    assert many.head(2).equals(alone)


def test_an_encoder_is_weighed_beside_the_trained_vectors(world, tmp_path):
    store = dsmstore.open(shutil.copytree(world.path, tmp_path / "store"))
    store.encode(model=write_model(tmp_path / "model"))
    found = store.discover(["lion", "sea lion"], k=2)
    scores = store.score(found["term", "hypernym"].rows(), "hybrid")["hybrid"]
    assert scores.to_list() == pytest.approx(found["score"].to_list(), abs=1e-6)
    for term in ("lion", "sea lion"):
        assert {"vectors", "encoder"} <= set(store.explain(term, "animal").filter(section="signal")["kind"])
