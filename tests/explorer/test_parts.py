"""What the screens hold, read from the server's HTML without a browser."""

import csv
import json
import shlex
from urllib.parse import quote
from zipfile import ZipFile

import pytest
from selectolax.lexbor import LexborHTMLParser

import dsmstore
from dsmstore.extraction.kept_text.concordance import Concordance
from tests.explorer.test_guard import request


def fetch(server, path, body=None):
    response = request(server.address, f"/api/{path}", body, Authorization=f"Bearer {server.token}")
    assert response.status == 200, response.text
    return response.text


def texts(html, selector):
    return [node.text().strip() for node in LexborHTMLParser(html).css(selector)]


@pytest.fixture
def rows_of(park, cli, monkeypatch):
    """Run the SQL, command or Python that a part shows."""
    monkeypatch.chdir(park.path.parent)

    def rows_of(html):
        (kind,), (code,) = texts(html, "summary"), texts(html, "pre")
        if kind == "Python":
            return eval(code, {"store": park}).to_dicts()
        words = shlex.split(code)[1:] if code.startswith("dsmstore ") else ["sql", "park", code]
        return list(csv.DictReader(cli(*words, "--format", "tsv").stdout.splitlines(), delimiter="\t", quoting=3))

    return rows_of


def test_the_code_under_each_part_gives_its_rows(park, serve, rows_of):
    park.taxonomy(["animal", "lion", "sea lion"], save=True)
    server = serve(park)
    shown = [
        ("terms?terms=5", ".ranked a", "term"),
        ("hypernyms?word=lions", ".word", "hypernym"),
        ("hyponyms?word=animal&method=invcl&space=raw", ".word", "hyponym"),
        ("features?word=lions&links=1&features=4", ".sketch a", "context"),
        ("features?word=lion&space=raw", ".sketch a", "context"),
        ("concordance?word=lion&lines=3", "mark", "word"),
        ("feature-sentences?word=lion&link=near&context=hungry", "blockquote mark.hypernym", "context"),
        ("together?hyponym=mouse&hypernym=animal", "mark.hyponym", "word"),
    ]
    for path, selector, column in shown:
        html = fetch(server, f"parts/{path}")
        assert [row[column] for row in rows_of(html)] == texts(html, selector) != [], path
    html = fetch(server, "parts/neighbours?word=lion&space=raw")
    assert [row["hypernym"] for row in rows_of(html)] == [one.rsplit(" ", 1)[0] for one in texts(html, ".chip")]
    html = fetch(server, "parts/contents")
    assert [row["kind"] for row in rows_of(html)][1:] == texts(html, ".holdings dt")
    html = fetch(server, "parts/explanation?hyponym=lion&hypernym=animal&space=raw")
    assert [row["measure"] for row in rows_of(html) if row["measure"]] == texts(html, ".measures dt")
    html = fetch(server, "parts/documents?term=lion")
    assert [row["mentions"] for row in rows_of(html)] == texts(html, ".number") == ["4"]


def test_the_code_under_the_taxonomy_gives_its_edges(park, terms, serve, rows_of):
    server = serve(park, terms=terms, base_iri="https://example.org/")
    state = json.loads(fetch(server, "taxonomy"))
    edges = {(one["label"], edge["hypernym"]) for one in state["concepts"] for edge in one.get("edges", ())}
    assert state["isFresh"] and not state["isSaved"]
    assert {(row["hyponym"], row["hypernym"]) for row in rows_of(fetch(server, "parts/arrangement"))} == edges
    queued = {label for item in state["queue"] for label, _ in item.get("members", [(item["term"], None)])}
    assert queued == {one["label"] for one in state["concepts"]}  # with or without a parent
    for label, _ in edges:
        scores = [edge["score"] for edge in json.loads(fetch(server, f"concept?term={quote(label)}"))["others"]]
        assert scores == sorted(scores, reverse=True)
    assert "Its name says" in fetch(server, f"taxonomy.ttl?version={state['version']}")  # the evidence for an edge
    assert json.loads(fetch(server, f"save?version={state['version']}", "{}"))["isSaved"]
    assert {(row["concept"], row["parent"]) for row in rows_of(fetch(server, "parts/saved"))} == edges


def test_saving_keeps_all_that_is_known_of_a_concept_that_was_decided(park, serve, write):
    listed = write("term,synonyms,definition\ntruck,lorry,It carries loads.\nfire truck,,It is red.\n", "listed.csv")
    park.decide([("Fire trucks", "truck", "accept")])
    server = serve(park, terms=listed)
    before = json.loads(fetch(server, "taxonomy"))
    assert "It carries loads." in str(before["concepts"])
    fetch(server, f"save?version={before['version']}", "{}")
    after = json.loads(fetch(server, "taxonomy"))
    assert {one["label"]: one for one in after["concepts"]} == {one["label"]: one for one in before["concepts"]}


def test_the_pages_of_a_query_with_ties_show_each_row_once(zoo, serve):
    server, query = serve(zoo), "SELECT range AS n FROM range(559) ORDER BY hash(n) % 3, random()"
    pages = [fetch(server, f"sql{page}", query) for page in ("", *(f"?page={number}" for number in range(2, 7)))]
    assert sorted(int(cell) for page in pages for cell in texts(page, "td")) == list(range(559))


def test_a_word_says_how_it_was_read(store_of, serve, cli):
    words = {"guitar-n": 9, "guite-n": 1, "lion-n": 1, "play-n": 1, "play-v": 1}
    store = store_of([(word, "obj", "see-v", count) for word, count in words.items()])
    server = serve(store)
    assert texts(fetch(server, "parts/reading?word=lions"), "b") == ["lion-n"]
    assert texts(fetch(server, "parts/reading?word=play"), "b, a") == ["play-n", "play-v"]
    assert texts(fetch(server, "parts/reading?word=guiter"), "a") == ["guitar-n"]
    assert not texts(fetch(server, "parts/hypernyms?word=guiter"), ".word")
    assert json.loads(fetch(server, "completions?prefix=lions")) == [["lion-n", ""]]
    assert json.loads(fetch(server, "completions?prefix=guiter")) == [["guitar-n", "did you mean this?"]]
    assert "(try 'guitar-n')" in cli("explain", store.path, "lion", "guiter").stderr


def test_errors_speak_of_the_users_own_sql(zoo, cli):
    for query, suggestion in {
        "FROM word": '"words"',
        "SELECT cosin('a', 'b')": '"cosine"',
        "FROM attrdef": "exist!",
    }.items():
        with pytest.raises(dsmstore.QueryError, match=suggestion) as raised:
            zoo.confined().page(query)
        assert "pg_" not in str(raised.value)
    with pytest.raises(dsmstore.QueryError, match="Could not convert") as raised:
        zoo.confined().page("SELECT word::INT FROM words")
    assert "SELECT" not in str(raised.value)


def test_any_column_can_be_downloaded(zoo, tmp_path):
    query = "SELECT {'a': 1} AS result, [1.5, 2.5] AS \"it's\""
    zoo.confined().save(query, tmp_path / "rows.jsonl")
    assert json.loads((tmp_path / "rows.jsonl").read_text()) == {"result": {"a": 1}, "it's": [1.5, 2.5]}
    zoo.confined().save(query, tmp_path / "rows.xlsx")
    with ZipFile(tmp_path / "rows.xlsx") as workbook:
        assert b">[1.5, 2.5]<" in workbook.read("xl/worksheets/sheet1.xml")


def test_a_concordance_over_a_column_stops_at_the_next_word(park, monkeypatch):
    sql, parts, asked = park.confined(), Concordance.parts, []
    monkeypatch.setattr(Concordance, "parts", lambda *given: (asked.append(given), sql.stop(), parts(*given))[-1])
    with pytest.raises(dsmstore.QueryError, match="was stopped"):
        sql.page("FROM words AS w, concordance(w.word)")
    assert len(asked) == 1


def test_a_phrase_is_found_in_capitals(tmp_path, write):
    text = "A horizontal-axis wind turbine (HAWT) turns. The HAWT blades bend. A HAWT is tall. One HAWT blade broke.\n"
    store = dsmstore.extract(tmp_path / "wind", write(text, "wind.txt"), find_terms=True)
    assert store.concordance("hawt blade")["word"].to_list() == ["HAWT blades", "HAWT blade"]


def test_one_mislabelled_token_is_not_a_form(tmp_path, write):
    def sentence(form, lemma):
        return f"1\t{form}\t{lemma}\tVERB\t_\t_\t0\troot\t_\t_\n2\tcats\tcat\tNOUN\t_\t_\t1\tobj\t_\t_\n\n"

    parse = sentence("of", "of") * 60 + sentence("of", "have") + sentence("had", "have")
    store = dsmstore.extract(tmp_path / "parsed", write(parse, "a.conllu"))
    assert store.concordance("have-v")["word"].to_list() == ["had"]
