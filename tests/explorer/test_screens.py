import shlex
from pathlib import Path
from queue import Queue

from playwright.sync_api import expect

import dsmstore
from dsmstore.catalog.confined import ConfinedSql
from tests.catalog.test_confined import ENDLESS

MARKUP = "<img src=x onerror=alert(1)>'\"&"


def part(page, name):
    return page.locator(f"[data-part={name}]")


def settle(page):
    expect(page.locator(".waiting, [aria-busy]")).to_have_count(0)


def answers(store, *arguments, **options):
    return store.discover(*arguments, k=8, **options)["hypernym"].to_list()


def test_the_overview_leads_to_a_word_by_keyboard(park, serve, visit):
    page = visit(server := serve(park))
    expect(part(page, "contents")).to_contain_text("park.txt")
    expect(part(page, "terms").locator("li a")).to_have_text(park.terms(40)["term"].to_list())
    assert page.url == f"{server.origin}/"
    page.keyboard.type("tig")
    expect(page.get_by_role("option")).to_contain_text(["tiger"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"{server.origin}/word?word=tiger")
    expect(part(page, "hypernyms").locator(".word")).to_have_text(answers(park, "tiger"))


def test_a_word_has_its_sentences_and_its_switches(park, serve, visit, cli, monkeypatch):
    page = visit(serve(park), "/word?word=lion")
    expect(part(page, "concordance").locator("mark")).to_have_text(["lion", "lions", "lion", "lion"])
    expect(part(page, "concordance")).to_contain_text("<img src=x onerror=alert(1)>")
    part(page, "features").get_by_role("link", name="hungry").click()
    expect(page.locator("dialog mark")).to_have_text(["hungry", "lion"])
    page.reload()
    expect(page.locator("dialog blockquote")).to_contain_text("The hungry lion eats meat.")
    page.keyboard.press("Escape")
    page.locator("select[name=method]").select_option("invcl")
    page.locator("select[name=space]").select_option("raw")
    expected = answers(park, "lion", "invcl", space="raw")
    expect(part(page, "hypernyms").locator("pre")).to_contain_text("--space raw")
    expect(part(page, "hypernyms").locator(".word")).to_have_text(expected)

    monkeypatch.chdir(park.path.parent)
    printed = cli(*shlex.split(part(page, "hypernyms").locator("pre").text_content())[1:]).stdout
    assert [line.split("\t")[2] for line in printed.splitlines()[1:]] == expected
    part(page, "hypernyms").get_by_role("link", name="More").click()
    expect(part(page, "hypernyms").locator(".word").nth(8)).to_be_visible()
    part(page, "concordance").get_by_text("SQL", exact=True).click()
    part(page, "concordance").get_by_role("link", name="Open in SQL").click()
    expect(page.locator("tbody tr")).to_have_count(4)


def test_a_pair_is_shown_both_ways(park, serve, visit):
    page = visit(serve(park), "/pair?hyponym=mouse&hypernym=animal")
    forward, backward = park.score([("mouse", "animal"), ("animal", "mouse")], "hybrid")["hybrid"]
    settle(page)
    shown = [float(text) for text in page.locator(".claim strong").all_text_contents()]
    assert abs(shown[0] - forward) < 0.006 and abs(shown[1] - backward) < 0.006
    assert "mice" in page.locator(".stated mark.hyponym").all_text_contents()
    expect(page.locator(".inclusion circle")).to_have_count(2)
    page.get_by_role("link", name="Swap").click()
    expect(page.locator(".claim.forward p")).to_have_text("animal is a kind of mouse")


def test_nothing_found_errors_and_a_write_from_outside(zoo, serve, visit, write):
    page = visit(server := serve(zoo), "/word?word=zebra-v&method=invcl")
    expect(part(page, "hypernyms")).to_contain_text("No hypernym was found")
    expect(part(page, "concordance")).to_contain_text("holds no text")
    dsmstore.ingest(zoo.path, write([("zebra-v", "sbj", "eat-v", 1), (MARKUP, "<b>", MARKUP, 1)]))
    page.reload()
    expect(part(page, "features")).to_contain_text("eat-v")
    page.keyboard.press("/")
    page.keyboard.type("<img")
    page.get_by_role("option").filter(has_text="onerror").click()
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(part(page, "features").locator("li a")).to_have_text([MARKUP])
    page.goto(f"{server.origin}/taxonomy")
    expect(page.get_by_role("alert")).to_contain_text("--terms")
    page.goto(f"{server.origin}/pair?hyponym=nothing-v&hypernym=lion")
    expect(page.get_by_role("alert")).to_contain_text("nothing to explain")
    server.close()
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("alert").first).to_contain_text("does not answer")


def test_a_store_of_vectors_shows_what_it_has_on_a_phone(tmp_path, write, serve, visit):
    store = dsmstore.import_vectors(tmp_path / "dense", write("3 2\ncat 1 0\ndog 1 0.2\ncar 0 1\n", "vectors.txt"))
    page = visit(server := serve(store))
    page.set_viewport_size({"width": 360, "height": 700})
    shown = {"/": "car", "/word?word=cat": "dog 0.98", "/pair?hyponym=cat&hypernym=dog": "0.98", "/sql": "embeddings"}
    for path, text in shown.items():
        page.goto(server.origin + path)
        expect(page.locator("main")).to_contain_text(text)
        settle(page)
        expect(page.get_by_role("alert")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def run(page, query):
    page.get_by_label("The query").fill(query)
    page.keyboard.press("Control+Enter")


def test_sql_comes_in_pages_and_downloads_whole(park, serve, visit):
    page = visit(serve(park), "/sql")
    page.locator("[data-inserts=isa]").click()
    expect(page.get_by_label("The query")).to_have_value("FROM isa")
    run(page, "SELECT range::DOUBLE AS n, '<i>' AS t FROM range(150)")
    expect(page.locator("tbody tr")).to_have_count(100)
    page.get_by_role("button", name="Next").click()
    expect(page.locator("tbody tr").first.locator("td")).to_have_text(["100", "<i>"])
    page.reload()
    expect(page.locator("tbody tr")).to_have_count(50)
    with page.expect_download() as saved:
        page.get_by_role("button", name="CSV").click()
    assert len(Path(saved.value.path()).read_text().splitlines()) == 151
    run(page, "CREATE TABLE t AS SELECT 1")
    expect(page.get_by_role("alert")).to_contain_text("Only a query that reads")


def test_a_long_query_holds_up_no_page_and_stops(park, serve, visit, monkeypatch):
    events, page_of = Queue(), ConfinedSql.page

    def watched(*arguments):
        events.put("began")
        try:
            return page_of(*arguments)
        except dsmstore.QueryError as error:
            events.put(str(error))
            raise

    monkeypatch.setattr(ConfinedSql, "page", watched)
    page = visit(server := serve(park), "/sql")
    run(page, ENDLESS)
    assert events.get(timeout=60) == "began"
    expect(part(visit(server, "/word?word=lion"), "features")).to_contain_text("hungry")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#rows")).to_have_text("Stopped.")
    assert events.get(timeout=60) == "The query was stopped."
