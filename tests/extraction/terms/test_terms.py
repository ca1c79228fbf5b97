import random
import re

import polars as pl
import pytest

import dsmstore
from dsmstore.errors import StoreError, UsageError
from dsmstore.extraction.terms import candidates
from dsmstore.extraction.terms.ranking import best_cutoff
from dsmstore.taxonomy.term_table import ranked_terms
from tests.extraction.terms.conftest import MILL, YARD
from tests.formats.documents import pdf, word


def rows(store):
    return {row["term"]: row for row in store.terms(10_000).to_dicts()}


def words(store):
    return set(store.sql("SELECT word FROM tuples WHERE link = 'near'")["word"])


def stored_words(store):
    return ranked_terms(store._reader())["word"].to_pylist()


def test_a_term_has_its_count_documents_variants_and_sentence(wind):
    terms = rows(wind)
    assert {name: terms["wind turbine"][name] for name in ("count", "documents", "variants", "sentence")} == {
        "count": 6,
        "documents": 2,
        "variants": "Wind turbines",
        "sentence": "A wind turbine is a machine.",
    }
    pooled = {
        "horizontal-axis wind turbine": (4, 1, {"HAWTs", "HAWT"}),
        "tip-speed ratio": (3, 1, {"tip speed ratio", "tip-speed ratios"}),
        "gear box": (3, 2, {"gear-box", "gearbox"}),
        "glass fiber": (3, 1, {"glass fibre"}),
    }
    for term, expected in pooled.items():
        assert (terms[term]["count"], terms[term]["documents"], set(terms[term]["variants"].split("|"))) == expected


def test_the_fields_terms_come_first(wind):
    chosen = wind.terms()["term"].to_list()
    assert {"wind turbine", "nacelle", "rotor", "wind farm", "horizontal-axis wind turbine"} <= set(chosen)
    assert not {"good day", "said", "usually made", "stand"} & set(chosen)
    assert wind.terms(10_000)["score"].is_sorted(descending=True)


def test_k_gives_so_many(wind):
    assert wind.terms(3).equals(wind.terms(30)[:3]) and len(wind.terms(30)) == 30
    with pytest.raises(UsageError, match="-k"):
        wind.terms(0)


def test_phrases_are_words_and_may_be_hypernyms(wind):
    pairs = set(wind.sql("SELECT hyponym, hypernym FROM isa").rows())
    assert {("wind farm", "power plant"), ("wind turbine", "machine")} <= pairs
    assert not words(wind) & {"hawt", "gearbox", "gear-box", "fibre", "tip speed ratio", "good day"}


def test_listed_terms_keep_their_spelling_and_stay_apart(found):
    store = found(MILL, YARD, terms=[["glass fibre", "HAWT", "horizontal-axis wind turbine"]])
    assert {"glass fibre", "hawt", "horizontal-axis wind turbine"} <= words(store)
    assert "glass fiber" not in words(store)


def test_how_a_corpus_arrives_does_not_matter(found, write):
    whole, parts = found(MILL, YARD), found(YARD)
    parts.extract(write(MILL, "later.txt"))
    assert parts.terms(10_000).equals(whole.terms(10_000))
    assert parts.sql("FROM tuples ORDER BY ALL").equals(whole.sql("FROM tuples ORDER BY ALL"))
    parts.remove("later.txt")
    assert parts.terms(10_000).equals(found(YARD).terms(10_000))


def test_a_store_that_was_not_asked_has_the_same_terms(found, write, tmp_path):
    plain = dsmstore.extract(tmp_path / "plain", write(MILL, "a.txt"), write(YARD, "b.txt"))
    assert "wind farm" not in words(plain)
    before = plain.terms()
    plain.extract(find_terms=True)
    assert before.equals(plain.terms()) and "wind farm" in words(plain)


def test_a_store_that_was_not_asked_heeds_its_listed_terms(found, write, tmp_path):
    listed = [["hawt", "gearbox"]]
    plain = dsmstore.extract(tmp_path / "plain", write(MILL, "a.txt"), write(YARD, "b.txt"), terms=listed)
    words = stored_words(plain)
    assert {"hawt", "gearbox"} <= set(words)
    assert words == stored_words(found(MILL, YARD, terms=listed))


def test_terms_need_the_text(found, zoo, write):
    with pytest.raises(StoreError, match="build"):
        zoo.terms()
    with pytest.raises(UsageError, match="--no-keep-text"):
        found(MILL, keep_text=False)
    with pytest.raises(UsageError, match="--no-keep-text"):
        found(MILL).extract(write(YARD, "b.txt"), keep_text=False)


@pytest.mark.parametrize("text", ["It is so.", "Rotor blades", "1 2 3", "( a ) HAWT (", "猫 は 動物"])
@pytest.mark.parametrize("language", ["en", "de"])
def test_next_to_no_text(tmp_path, write, text, language):
    store = dsmstore.build(tmp_path / "store", write(text, "a.txt"), language=language)
    assert store.terms(5).columns == ["term", "score", "count", "documents", "variants", "sentence"]


def test_case_and_plurals_can_be_kept(found):
    kept = words(found(MILL, YARD, keep_case=True, keep_plurals=True))
    assert {"wind farm", "Wind", "turbines"} <= kept and "HAWT" not in kept


def test_french_terms_have_links_and_plurals_inside(found):
    text = "La vitesse du vent varie. Les vitesses du vent changent. L'angle d'attaque suit la vitesse du vent."
    terms = rows(found(text, language="fr"))
    assert (terms["vitesse du vent"]["count"], terms["vitesse du vent"]["variants"]) == (3, "vitesses du vent")
    assert "angle d'attaque" in terms


def test_counts_equal_a_naive_search_when_rare_phrases_are_pruned(found, monkeypatch):
    monkeypatch.setattr(candidates, "SMALL_CORPUS", 200)
    draw, nouns = random.Random(1), ["rotor", "blade", "tower", "hub", "shaft"]
    texts = ["".join(" ".join(draw.choices([*nouns, "the", "is"], k=8)) + ".\n" for _ in range(50)) for _ in range(3)]
    least = 3  # the root of 1,350 tokens over 200, rounded up
    phrases = {
        " ".join(run[start : start + size])
        for run in map(str.split, re.split(r"the|is|\.", "".join(texts)))
        for size in range(1, 6)
        for start in range(len(run) - size + 1)
    }
    counts = {phrase: [len(re.findall(rf"(?=\b{phrase}\b)", text)) for text in texts] for phrase in phrases}
    expected = {phrase: (sum(each), sum(map(bool, each))) for phrase, each in counts.items() if sum(each) >= least}
    assert {term: (row["count"], row["documents"]) for term, row in rows(found(*texts)).items()} == expected


def test_the_list_stops_where_the_expected_f1_is_greatest():
    assert best_cutoff(pl.Series([0.9, 0.9, 0.8, 0.1, 0.1]).to_numpy()) == 3


def test_from_a_folder_of_mixed_documents_to_a_term_list(cli, write, tmp_path):
    write(f"<html><body><p>{MILL}", "docs/mill.html")
    write(word(*YARD.splitlines()), "docs/deeper/yard.docx")
    write(pdf(["Devices such as anemo-", "meters stand on the nacelle."]), "docs/mast.pdf")
    write(pdf([]), "docs/scan.pdf")
    write(b"\x89PNG\r\n\0", "docs/logo.png")
    write(b"\x01\0\0\0\x02", "docs/readings.dat")
    write("speed,power\n3,14\n", "docs/curve.csv")
    write('{\n "theme": "dark"\n}\n', "docs/settings.json")
    write("id,text\n1,A vane is a sensor.\n", "docs/notes.csv")
    said = cli("build", tmp_path / "s", tmp_path / "docs").stderr
    assert all(name in said for name in ("scan.pdf", "1 .png file", "1 .dat file", "curve.csv", "settings.json"))
    cli("terms", tmp_path / "s", "-k", 12, "-o", tmp_path / "terms.csv")
    pairs = cli("sql", tmp_path / "s", "FROM isa").stdout
    assert "anemometer\tdevice" in pairs and "vane\tsensor" in pairs
    cli("extract", tmp_path / "listed", tmp_path / "docs", "--terms", tmp_path / "terms.csv")
    assert "wind turbine" in words(dsmstore.open(tmp_path / "listed"))
    assert "Training" in said and "Training" not in cli("build", tmp_path / "s", tmp_path / "docs").stderr


@pytest.mark.slow
@pytest.mark.parametrize(("name", "least"), [("en-equi", 50), ("fr-wind", 40)])
def test_real_documents(shared, tmp_path, name, least):
    """The rankers were fitted on these, so this guards against drift, and is no measure of quality."""
    store = dsmstore.extract(tmp_path / "s", shared / "documents" / name, find_terms=True, language=name[:2])
    assert dsmstore.evaluate_terms(shared / f"gold/terms/{name}.tsv", store.terms())["value"][2] > least


def test_letters_and_digits_may_be_in_a_term_but_an_initial_ends_none(found):
    lines = [
        "The T cell is small.",
        "She lives with type 2 diabetes.",
        "It was John F. Kennedy.",
        "They lack vitamin D now.",
    ]
    filler = " ".join(f"word{number} and" for number in range(400))
    stored = words(found("\n".join([*lines * 5, "A risk of type 2 diabetes, a lack of vitamin D, a T cell.", filler])))
    assert {"t cell", "type 2 diabetes"} <= stored and "john f" not in stored


@pytest.mark.parametrize("method", ["invcl", "embedding", "hybrid"])
@pytest.mark.parametrize(
    "spellings",
    [
        ("horizontal-axis wind turbine", "HAWT", "HAWTs", "horizontal axis wind turbines"),
        ("glass fiber", "glass fibre", "glass-fibres"),
        ("gear box", "gearbox", "gearboxes"),
    ],
)
def test_any_variant_finds_the_term(wind, method, spellings):
    scores = wind.score([(spelling, "wind turbine") for spelling in spellings], method)[method].to_list()
    assert scores[0] is not None and scores == scores[:1] * len(scores)


def test_a_spelling_that_the_text_lacks_finds_it_too(found):
    store = found("The tumor was near the center. A tumor has a color.")
    assert (
        store.score([("tumour", "colour")], "cosine").row(0)[2]
        == store.score([("tumor", "color")], "cosine").row(0)[2]
        > 0
    )


def test_sql_has_the_same_terms(wind, zoo, write, tmp_path):
    for store in (wind, dsmstore.extract(tmp_path / "plain", write(MILL, "a.txt"))):
        assert store.sql("FROM terms").equals(store.terms())
    assert "terms" in zoo.sql("SHOW TABLES")["name"]
    assert zoo.sql("FROM terms", terms=pl.DataFrame({"own": [1]})).rows() == [(1,)]
    with pytest.raises(dsmstore.DsmError, match="no text"):
        zoo.sql("FROM terms")


@pytest.mark.slow
def test_the_best_terms_of_real_documents_are_words(shared, tmp_path):
    store = dsmstore.extract(tmp_path / "s", shared / "documents/en-wind", find_terms=True)
    best = store.terms(100)["term"].to_list()
    scores = store.score([(term, "turbine") for term in best], "cosine")
    assert scores["cosine"].null_count() <= 3


def test_a_name_does_not_keep_a_compounds_plural_from_folding(found):
    text = "We met Blades, and Blades is kind. Ask Blades. A rotor blade has blades. The rotor-blades turn."
    assert rows(found(text))["rotor blade"]["variants"] == "rotor-blades"


def test_identifiers_are_whole_terms(found):
    text = "Run pg_dump to save a database. The output of pg_dump is a script. A trigger may be written in PL/pgSQL."
    assert {"pg_dump", "PL/pgSQL"} <= rows(found(text)).keys()


def test_an_excluded_term_is_gone_for_good_under_every_spelling(cli, found, write):
    store = found(MILL, YARD)
    cli("terms", store.path, "--exclude", write("HAWT\nNacelles\n", "junk.txt"))
    store.refresh()
    store.extract(write("The nacelle of a HAWT is heavy.", "more.txt"))
    assert not {"nacelle", "horizontal-axis wind turbine"} & rows(store).keys()
    assert store.sql("FROM terms").equals(store.terms()) and "rotor" in store.terms()["term"]
    store.decide([("nacelle", "", "undo")])
    assert "nacelle" in rows(store)


def test_dropping_some_terms_moves_others_of_their_kind_down(found):
    parts = ["rotor", "blade", "gearbox", "nacelle", "tower", "hub", "shaft", "generator", "brake", "bearing", "mast"]
    lines = [f"The {part} report is filed. We read the {part} report, and the {part} bolt is tight." for part in parts]
    store = found(MILL, YARD, "\n".join(lines))
    before = rows(store)
    after = {
        row["term"]: row for row in store.terms(10_000, exclude=[[f"{part} report" for part in parts[:6]]]).to_dicts()
    }
    for part in parts[6:]:
        kept = [after[term]["score"] / before[term]["score"] for term in (f"{part} report", f"{part} bolt")]
        assert kept[0] < 0.7 and kept[1] > kept[0] + 0.2


def test_a_numbered_kind_is_a_term_and_has_a_hypernym(found):
    store = found("Type 2 diabetes is a disease. Obesity can cause type 2 diabetes, and diet helps in type 2 diabetes.")
    assert "type 2 diabetes" in store.terms()["term"]
    assert ("type 2 diabetes", "disease") in store.sql("SELECT hyponym, hypernym FROM isa").rows()
