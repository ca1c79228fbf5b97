"""The Overview, Word, Pair and SQL screens, in a browser."""

from queue import Queue

from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

import dsmstore
from dsmstore.catalog.confined import ConfinedSql
from tests.catalog.test_confined import ENDLESS

MARKUP = "<img src=x onerror=alert(1)>'\"&"
# The contrast of an element's text with its background, by the formula of WCAG 2.
CONTRAST = """
    const style = getComputedStyle(arguments[0]);
    const canvas = document.createElement("canvas").getContext("2d");
    const luminance = (...colours) => {
        for (canvas.fillStyle of colours) canvas.fillRect(0, 0, 1, 1);
        const linear = [...canvas.getImageData(0, 0, 1, 1).data].map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05;
    };
    return luminance(getComputedStyle(document.body).backgroundColor, style.backgroundColor) / luminance(style.color);
"""


def part(name):
    return f"[data-part={name}]"


def answers(store, *arguments, **options):
    return store.discover(*arguments, k=8, **options)["hypernym"].to_list()


def test_from_the_overview_to_a_word_and_its_sentences(park, serve, visit):
    window = visit(server := serve(park))
    window.shows(part("contents"), "park.txt")
    assert window.driver.current_url == f"{server.origin}/"
    window.find("#search").send_keys("lio")
    window.shows("[role=option]", ["lion"])
    window.press(Keys.DOWN, Keys.ENTER)
    window.shows(f"{part('hypernyms')} .word", answers(park, "lion"))
    window.shows(".concordance mark", ["lion", "lions", "lion", "lion"])
    window.shows(".concordance", "<img src=x onerror=alert(1)>")
    assert window.run(CONTRAST, window.find("mark.hyponym")) >= 4.5
    window.settle()
    window.click(".sketch a", "hungry")
    window.shows("dialog mark", ["hungry", "lion"])
    window.driver.refresh()
    window.shows("dialog blockquote", "The hungry lion eats meat.")
    window.press(Keys.ESCAPE)
    Select(window.find("select[name=method]")).select_by_value("invcl")
    Select(window.find("select[name=space]")).select_by_value("raw")
    window.shows(f"{part('hypernyms')} pre", "--space raw")
    window.shows(f"{part('hypernyms')} .word", answers(park, "lion", "invcl", space="raw"))
    window.click(f"{part('hypernyms')} .why")
    window.shows(".claim.forward small", ["by invcl"])


def test_a_pair_is_shown_both_ways_and_a_misspelling_is_a_link(park, serve, visit):
    window = visit(serve(park), "/pair?hyponym=mouse&hypernym=animla&space=dropped")
    window.shows(".note", "no longer has the space")
    window.click(".note a", "animal")
    window.shows(".stated mark.hyponym", "mice")
    forward, backward = park.score([("mouse", "animal"), ("animal", "mouse")], "hybrid")["hybrid"]
    shown = list(map(float, window.texts(".claim strong")))
    assert abs(shown[0] - forward) < 0.006 and abs(shown[1] - backward) < 0.006
    assert len(window.texts(".inclusion circle")) == 2
    window.click("a", "Swap")
    window.shows(".claim.forward p", ["animal is a kind of mouse"])


def test_nothing_found_errors_and_a_write_from_outside(zoo, serve, visit, write):
    window = visit(server := serve(zoo), "/word?word=zebra-v&method=invcl")
    window.shows(part("reading"), "was not found")
    window.shows(part("concordance"), "holds no text")
    dsmstore.ingest(zoo.path, write([("zebra-v", "sbj", "eat-v", 1), (MARKUP, "<b>", MARKUP, 1)]))
    window.driver.refresh()
    window.shows(part("features"), "eat-v")
    window.press("/", "<img")
    window.click("[role=option]", "onerror")
    window.shows("h1", [MARKUP])
    window.shows(".sketch li a", [MARKUP])
    window.driver.get(f"{server.origin}/taxonomy")
    window.shows("[role=alert]", "--terms")
    server.close()
    window.click("#state button", "Try again")
    window.shows("[role=alert]", "does not answer")


def test_a_store_of_vectors_shows_what_it_has_on_a_phone(tmp_path, write, serve, visit):
    store = dsmstore.import_vectors(tmp_path / "dense", write("3 2\ncat 1 0\ndog 1 0.2\ncar 0 1\n", "vectors.txt"))
    window = visit(server := serve(store))
    window.resize(360, 700)
    shown = {"/": "car", "/word?word=cat": "dog 0.98", "/pair?hyponym=cat&hypernym=dog": "0.98", "/sql": "embeddings"}
    for path, text in shown.items():
        window.driver.get(server.origin + path)
        window.shows("main", text)
        window.settle()
        assert window.texts("[role=alert]") == []
        assert window.run("return document.documentElement.scrollWidth") <= 360


def run(window, query):
    window.run("document.querySelector('#text').value = arguments[0]", query)
    window.click("#run")


def test_sql_comes_in_pages_and_downloads_the_rows_shown(park, serve, visit):
    window = visit(serve(park), "/sql")
    window.click("[data-inserts=words]", "Every word")
    window.click("[data-inserts=isa]")
    assert window.value("#text") == "FROM isa"
    run(window, "SELECT range::DOUBLE AS n, '<i>' AS t FROM range(150) -- " + "long " * 5000)
    window.shows("#rows", "Rows 1 to 100 of 150")
    window.driver.back()
    window.shows("#rows", "Choose a view")
    window.driver.forward()
    window.click("#rows button", "Next")
    window.shows("tbody tr:first-child td", ["100", "<i>"])
    window.driver.refresh()
    window.shows("#rows", "Rows 101 to 150")
    window.run("document.querySelector('#text').value = 'SELECT 1'")
    assert len(window.download("[data-format=csv]").read_text().splitlines()) == 151
    run(window, "CREATE TABLE t AS SELECT 1")
    window.shows("[role=alert]", "Only a query that reads")


def test_a_long_query_holds_up_no_page_and_stops(park, serve, visit, monkeypatch):
    events, save = Queue(), ConfinedSql.save

    def endless(sql, query, path):
        events.put("began")
        try:
            return save(sql, ENDLESS, path)
        except dsmstore.QueryError as error:
            events.put(str(error))
            raise

    monkeypatch.setattr(ConfinedSql, "save", endless)
    window = visit(serve(park), "/sql?query=FROM+range(150)")
    window.shows("#rows", "Rows 1 to 100")
    window.click("[data-format=csv]")
    assert events.get(timeout=60) == "began"
    window.click("#rows button", "Next")
    window.shows("#rows", "Rows 101 to 150")
    assert events.empty() and window.texts("#saving") == ["Writing rows.csv"]
    run(window, ENDLESS)
    window.click("#stop")
    window.shows("#rows", ["Stopped."])
    assert events.get(timeout=60) == "The query was stopped."
