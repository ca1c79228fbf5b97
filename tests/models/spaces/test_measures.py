import math

import pytest

import dsmstore
from dsmstore.engines.scripts import compose
from dsmstore.models.spaces.measures import built_in_measure
from dsmstore.models.spaces.steps import pair_steps
from tests.oracle import MEASURES

JACCARD = (
    "-- Weighted Jaccard.\nSELECT shared_min / (hyponym_total + hypernym_total - shared_min) AS score FROM overlap;"
)


def test_every_measure_by_hand(zoo):
    # lion: roar 12, run 4, eat 3. animal: eat 8, feed 4, run 1. Their lengths are 13 and 9.
    cosine, weeds, clarke, lin = 28 / 117, 7 / 19, 4 / 19, 16 / 32
    apinc = (1 / 2 * (1 - 3 / 4) + 2 / 3 * (1 - 1 / 4)) / 3

    def bits(*counts):
        return -sum(n / sum(counts) * math.log2(n / sum(counts)) for n in counts)

    run, feed = bits(4, 1), bits(4, 2)  # the median features of lion and of animal
    expected = {
        "cosine": cosine,
        "weedsprec": weeds,
        "cosweeds": math.sqrt(weeds * cosine),
        "clarkede": clarke,
        "invcl": math.sqrt(clarke * (1 - 4 / 13)),
        "frequency": 13,
        "lin": lin,
        "apinc": apinc,
        "balapinc": math.sqrt(lin * apinc),
        "apsyn": 2 / (2 + 3) + 2 / (3 + 1),
        "slqs": 1 - run / feed,
        "slqs_sub": feed - run,
        "slqs_row": 1 - bits(12, 4, 3) / bits(8, 4, 1),
    }
    assert zoo.score(("lion", "animal"), MEASURES)[list(expected)].row(0, named=True) == pytest.approx(expected)


def test_no_overlap_is_zero_and_no_entropy_is_null(zoo):
    row = zoo.score(("lion", "stone"), MEASURES).row(0, named=True)
    assert [name for name in MEASURES if row[name] is None] == ["slqs", "slqs_row"]
    assert [name for name in MEASURES if row[name]] == ["frequency", "slqs_sub"]
    assert row["missing"] is None


def test_measures_are_listed_from_their_headers():
    listed = dsmstore.measures()
    assert set(MEASURES) <= set(listed["measure"])
    assert listed.filter(measure="invcl")["source"].item() == "Lenci & Benotto (2012), equation 4"
    assert {"shared_min", "hypernym_total"} <= set(dsmstore.measures(columns=True)["column"])


def test_cheap_measures_stay_cheap(zoo):
    session = zoo._reader(None).session

    def plan(measure):
        steps = pair_steps([built_in_measure(measure)])
        query = compose("FROM scores", pair_ids="SELECT 0 AS hyponym_id, 1 AS hypernym_id", **steps)
        return session.fetch(f"EXPLAIN (FORMAT json) {query}")[0][1]

    assert "ROW_NUMBER" in plan("apinc").upper()
    assert "ROW_NUMBER" not in plan("invcl").upper()
    assert "feature_id" in plan("invcl")
    assert "feature_id" not in plan("slqs")


@pytest.mark.parametrize(
    "text",
    [
        JACCARD,
        "select CLARKEDE * hyponym_total / (hyponym_total + hypernym_total - shared_min) as score from overlap",
        "SELECT CASE WHEN shared_min > 0 THEN pow((hyponym_total + hypernym_total) / shared_min - 1, -1) ELSE 0 END"
        " AS score FROM overlap",
        "SELECT round(shared_min / (hyponym_total + hypernym_total - shared_min), 9) AS score FROM overlap",
        "WITH parts AS (SELECT clarkede * hyponym_total AS common, hyponym_total + hypernym_total AS whole\n"
        "FROM overlap) SELECT common / (whole - common) AS score FROM parts -- a comment",
    ],
)
def test_a_measure_of_ones_own_runs_everywhere(zoo, write, text):
    path = write(text, "jaccard.sql")
    assert zoo.score(("lion", "animal"), [path])["jaccard"].item() == pytest.approx(4 / 28)
    assert zoo.sql("SELECT jaccard('cat', 'animal')", measures=path).item() == pytest.approx(4 / 13)
    assert zoo.explain("lion", "animal", path)["forward"][0] == pytest.approx(4 / 28)
    gold = write([("cat", "animal", True), ("lion", "cat", False)])
    assert zoo.evaluate_pairs(gold, path, samples=0).filter(measure="jaccard", metric="ap")["value"].item() == 1
    found = zoo.discover(["lion", "cat"], path)
    assert found["hypernym"].to_list() == ["animal-n", "cat-n", "animal-n", "lion-n"]
    assert found["score"].to_list() == pytest.approx([4 / 28, 2 / 21, 4 / 13, 2 / 21])


def test_a_formula_never_gives_nan_or_infinity(zoo, write):
    path = write("SELECT ln(shared_count - 1) AS score FROM overlap", "odd.sql")
    assert zoo.score([("lion", "stone"), ("lion", "cat"), ("lion", "animal")], path)["odd"].to_list() == [None, None, 0]
    assert zoo.discover(["lion", "stone"], path).rows() == [("lion", 1, "animal-n", 0)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("SELECT shared_mni AS score FROM overlap", "shared_mni"),
        ("SELEC 1 AS score FROM overlap", "syntax error"),
        ("SELECT shared_min FROM overlap", "no numeric column named score"),
        ("SELECT 'high' AS score FROM overlap", "no numeric column named score"),
        ("SELECT 1 AS score FROM elsewhere", "elsewhere"),
        ("SELECT shared_min / max(shared_min) OVER () AS score FROM overlap", "one pair"),
        ("SELECT sum(shared_min) AS score FROM overlap", "one pair"),
        ("", "exactly one query"),
    ],
)
def test_a_broken_measure_names_its_file_and_cause(zoo, write, text, cause):
    with pytest.raises(dsmstore.InputError, match=f"broken.sql.*{cause}"):
        zoo.score(("lion", "animal"), write(text, "broken.sql"))


def test_names(zoo, write):
    assert zoo.score(("lion", "cat"), ["InvCL,cosine", "invcl"]).columns[2:-1] == ["invcl", "cosine"]
    with pytest.raises(dsmstore.UsageError, match=r"no measure named 'invlc'.*invcl"):
        zoo.score(("lion", "cat"), "invlc")
    with pytest.raises(dsmstore.UsageError, match="is taken"):
        zoo.score(("lion", "cat"), write(JACCARD, "cosine.sql"))
