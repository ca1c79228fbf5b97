import random
import re

import pytest

import dsmstore
from dsmstore.extraction.kept_text import concordance, sentences
from tests.extraction.samples import conllu

TEXT = """\
Lions roar at a lion's cub. A dandelion is no LION.

We saw sea lions, and a Sea  Lion. The sea. Lions again.

They run Windows and clean windows. One window has Windows on it. Café or cafe\u0301?
"""


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    (path := tmp_path_factory.mktemp("text") / "a.txt").write_text(TEXT)
    return dsmstore.extract(path.with_name("s"), path)


@pytest.mark.parametrize(
    ("word", "forms"),
    [
        *((word, ["Lions", "lion", "LION", "lions", "Lion", "Lions"]) for word in ("lion", "Lions", "lion-n")),
        *((word, ["sea lions", "Sea  Lion"]) for word in ("sea lion", "sea_lions")),
        ("window", ["windows", "window"]),
        ("Windows", ["Windows", "Windows"]),
        ("café", ["Café", "cafe\u0301"]),
        *((word, []) for word in ("emu", "", " ", "(.*", "'; --")),
    ],
)
def test_a_word_is_found_in_any_of_its_forms(store, word, forms):
    assert store.concordance(word)["word"].to_list() == forms


def test_a_line_is_its_sentence(store):
    document = str(store.path.with_name("a.txt"))
    assert store.concordance("lion", 2).rows() == [
        (document, "", "Lions", " roar at a lion's cub."),
        (document, "Lions roar at a ", "lion", "'s cub."),
    ]


def test_sql_agrees(store):
    assert store.sql("FROM concordance('sea lion')").equals(store.concordance("sea lion"))
    assert store.sql("FROM concordance(NULL)").is_empty()
    query = "SELECT w, count(*) FROM (VALUES ('window'), ('roar')) AS given(w), concordance(w) GROUP BY w ORDER BY w"
    assert store.sql(query).rows() == [("roar", 1), ("window", 2)]


def test_it_equals_a_scan_and_reads_only_the_row_groups_with_the_word(tmp_path, write, monkeypatch):
    draw = random.Random(0)
    text = "".join(f"See w{draw.randrange(2000)} and w{draw.randrange(20)}.\n" for _ in range(4000))
    monkeypatch.setattr(sentences, "GROUP_BYTES", 1000)
    monkeypatch.setattr(sentences, "FILTERS_PER_GROUP", 7)
    store, read, search = dsmstore.extract(tmp_path / "s", write(text, "a.txt")), [], concordance._lines
    monkeypatch.setattr(concordance, "_lines", lambda *arguments: read.append(1) or search(*arguments))
    for word in ("w7", "w700", "w1234", "w1999", "w5000"):
        read.clear()
        lines = ["".join(row[1:]) for row in store.concordance(word).rows()]
        assert lines == [line for line in text.splitlines() for _ in re.findall(rf"\b{word}\b", line)]
        assert len(read) <= len(lines)


def test_sql_reads_no_more_than_its_limit_needs_and_can_be_stopped(tmp_path, write, monkeypatch):
    monkeypatch.setattr(sentences, "GROUP_BYTES", 1000)
    path = dsmstore.extract(tmp_path / "s", write("".join(f"See the w{n}.\n" for n in range(3000)), "a.txt")).path
    store, read, search = dsmstore.open(path, threads=2), [], concordance._lines
    monkeypatch.setattr(concordance, "_lines", lambda *arguments: read.append(1) or search(*arguments))
    assert store.sql("FROM concordance('the')")["after"].to_list() == [f" w{n}." for n in range(3000)]
    assert len(read) > 20
    read.clear()
    assert store.sql("FROM concordance('the') LIMIT 5")["after"].to_list() == [f" w{n}." for n in range(5)]
    assert len(read) == 2
    read.clear()
    sql = store.confined()
    monkeypatch.setattr(concordance, "_lines", lambda *arguments: read.append(sql.stop()) or search(*arguments))
    with pytest.raises(dsmstore.QueryError, match="was stopped"):
        sql.page("SELECT count(*) FROM concordance('the')")
    assert len(read) == 2


def test_a_parse_gives_the_forms_of_a_lemma(tmp_path, write):
    store = dsmstore.extract(tmp_path / "s", write(conllu("Mice/mouse/NOUN/2/nsubj ran/run/VERB/0/root"), "a.conllu"))
    assert store.concordance("run-v").rows() == [(str(tmp_path / "a.conllu"), "Mice ", "ran", "")]


def test_a_variant_finds_its_term(tmp_path, write):
    text = "A horizontal-axis wind turbine (HAWT) turns. The HAWT hums. Two horizontal-axis wind turbines stand.\n"
    store = dsmstore.extract(tmp_path / "s", write(text * 3, "a.txt"), find_terms=True)
    for word in ("hawt", "horizontal-axis wind turbine"):
        assert store.concordance(word)["word"].str.to_lowercase().str.strip_suffix("s").to_list() == 3 * [
            *("horizontal-axis wind turbine", "hawt", "hawt", "horizontal-axis wind turbine")
        ]


@pytest.mark.parametrize(
    ("word", "forms"),
    [("anna", ["Anna"]), ("x-ray", ["X\u2011ray"]), ("izmir", ["İzmir"]), ("лев", ["Лев"]), ("l'or", ["L’or"])],
)
def test_a_word_is_found_however_it_is_written(tmp_path, write, word, forms):
    text = "We saw Dan\n\nNa and Joann\n\nAnna came.\n\nAn X\u2011ray of İzmir.\n\nЛев спит.\n\nL’or brille.\n"
    assert dsmstore.extract(tmp_path / "s", write(text, "a.txt")).concordance(word)["word"].to_list() == forms


def test_lines_that_cannot_fit_are_refused_with_the_limit_that_they_need(tmp_path, write):
    path = dsmstore.extract(tmp_path / "s", write(("lions" + " roar" * 99 + ".\n") * 1000, "a.txt")).path
    with pytest.raises(dsmstore.errors.UsageError, match=r"about 99,000 lines needs 200 MB"):
        dsmstore.open(path, memory_limit="100MB").concordance("roar")
    assert len(dsmstore.open(path, memory_limit="200MB").concordance("roar")) == 99_000


def test_a_store_without_text_says_so(zoo):
    with pytest.raises(dsmstore.UsageError, match="holds no text"):
        zoo.concordance("lion")
