from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import dsmstore

FIVE = ["cosine", "weedsprec", "cosweeds", "clarkede", "invcl"]


def test_score_keeps_rows_order_and_other_columns(zoo, write):
    text = "id,Hypernym,Hyponym,cosine\n007,animal,lion,old\n2,cat,emu,\n3,animal,lion,x\n"
    scores = zoo.score(write(text, "pairs.csv"))
    assert scores.columns == ["hyponym", "hypernym", *FIVE, "missing", "id", "cosine_input"]
    assert scores["id"].to_list() == ["007", "2", "3"]
    assert scores["clarkede"].to_list() == [pytest.approx(4 / 19), None, pytest.approx(4 / 19)]


def test_pairs_come_in_any_kind_of_table(zoo, write):
    pairs = [("lion", "animal"), ("cat", "emu")]
    frame, expected = pl.DataFrame(pairs, ["a", "b"], orient="row"), zoo.score(pairs)
    for source in (frame, frame.to_arrow(), pd.DataFrame(pairs), write(pairs), str(write(pairs)), iter(pairs)):
        assert zoo.score(source).equals(expected)
    assert zoo.score(frame.with_columns(n=7))["n"].to_list() == [7, 7]
    assert zoo.score([]).schema == zoo.score(frame[:0]).schema == expected.schema


def test_a_first_pair_is_not_taken_for_a_header(zoo, write):
    for row in (("child", "parent", "False"), ("concept", "idea", "hyper")):
        assert zoo.score(write([row]))["hyponym"].to_list() == [row[0]]


def test_unknown_words_get_one_summary(zoo, write, cli):
    result = cli("score", zoo.path, "--pairs", write("lionn\tcat\nemu\tcat\nemu\tlion\n"))
    assert result.stderr.split("\n", 1)[1] == "2 words not found, so scores are NULL: 'emu', 'lionn' (try 'lion-n').\n"
    assert len(result.stdout.splitlines()) == 4


class TestDiscover:
    def test_terms_keep_their_order_and_spelling(self, zoo):
        found = zoo.discover(["Lion", "emu", "stone", "cat", "Lion", "hungry"], "invcl")
        assert found.drop("score").rows() == [
            ("Lion", 1, "animal-n"),
            ("Lion", 2, "cat-n"),
            ("emu", None, None),
            ("cat", 1, "animal-n"),
            ("cat", 2, "lion-n"),
        ]
        assert found["score"][0] == zoo.score(("lion", "animal"))["invcl"].item()

    def test_any_part_of_speech(self, zoo):
        assert zoo.discover(["hungry", "stone"], "invcl", k=1, any_pos=True)["hypernym"].to_list() == ["animal-n"]

    def test_candidates_give_the_spelling_and_appear_once(self, zoo):
        found = zoo.discover(["lion", "stone"], "invcl", candidates=["Hungry", "hungry", "lion", "emu", "cat", "cat-n"])
        assert found["hypernym"].to_list() == ["Hungry", "cat-n"]
        assert zoo.discover(["lion", "cat"], "invcl", candidates=["emu"]).is_empty()

    def test_hyponyms(self, zoo):
        found = zoo.discover(["animal", "stone"], "clarkede", hyponyms=True, k=10**6)
        assert found["hyponym", "score"].rows() == [("cat-n", 1), ("lion-n", pytest.approx(4 / 19))]


@pytest.mark.parametrize(
    ("name", "text", "terms"),
    [
        ("list.txt", "term\nsea lion\n\nrock, paper\n", ["term", "sea lion", "rock, paper"]),
        ("ragged.txt", "a\tConcept\nb\tgloss\tConcept\nc\tEntity\t\nd\tEntity\ne\tEntity\n", list("abcde")),
        ("semeval.txt", "word\tConcept\nNew York\tEntity\n", ["word", "New York"]),
        ("sheet.csv", 'id,Term\r\n1,"rock, paper"\r\n2,cat\r\n', ["rock, paper"]),
        ("one.csv", 'term\n"a, b"\nc, d\nword\n', ["a, b", "c, d", "word"]),
    ],
)
def test_term_lists(zoo, write, name, text, terms):
    assert zoo.discover(write(text, name), "invcl").filter(pl.col("rank").is_null())["term"].to_list() == terms


def test_explain(zoo):
    rows = zoo.explain("lion", "animal", "clarkede")
    assert rows["section"].to_list() == ["score", "shared", "shared", "hyponym_only", "hypernym_only"]
    assert rows["forward", "backward"].row(0) == pytest.approx((4 / 19, 4 / 13))
    assert rows["context"].to_list()[1:] == ["eat-v", "run-v", "roar-v", "feed-v"]
    assert rows["share"].to_list()[1:] == pytest.approx([3 / 19, 1 / 19, 12 / 19, 4 / 13])
    assert len(zoo.explain("lion", "animal", "clarkede", top=1)) == 4
    with pytest.raises(dsmstore.UsageError, match="emu"):
        zoo.explain("lion", "emu", prior=False)
    with pytest.raises(dsmstore.UsageError, match="xqzzy"):
        zoo.explain("lion", "xqzzy")


def test_one_store_serves_many_threads(zoo):
    words = ["lion", "cat", "animal", "stone"] * 4
    with ThreadPoolExecutor(4) as pool:
        scores = pool.map(lambda word: zoo.score(("cat", word), "frequency")["frequency"].item(), words)
        assert list(scores) == [19, 4, 13, 7] * 4


@pytest.mark.parametrize("measures", [None, ["slqs", "apinc", "frequency"]])
def test_many_small_calls_answer_as_the_first_did(zoo, measures):
    calls = [
        ("lion", "animal-n"),
        ["cat", "stone"],
        [("lion-n", "cat-n"), ["hungry", "animal"], ("cat-n", "cat-n")],
        [("LION", "animal"), ("lion", "griffin")],
        [],
    ]
    first = [zoo.score(pairs, measures) for pairs in calls]
    for _ in range(3):
        for pairs, expected in zip(calls, first, strict=True):
            assert_frame_equal(zoo.score(pairs, measures), expected)
    with pytest.raises(dsmstore.UsageError):
        zoo.score([("lion", "cat", "animal")])


def test_many_searches_answer_as_the_first_did(zoo):
    first = zoo.discover("lion", "invcl")
    assert first["hypernym"].to_list() == ["animal-n", "cat-n"]
    for _ in range(12):
        assert_frame_equal(zoo.discover("lion", "invcl"), first)
