"""The saved page of a taxonomy, in a browser."""

from selenium.webdriver import Keys

from dsmstore.formats.pages.tree import tree_page
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy

SCRIPT = "</script><script>alert(1)</script>"
LABELS = "term,broader\nturbine,\ngas turbine,turbine\nHAWT,turbine\n"
LABELS += f"tip-speed ratio,\nénergética,\nmouse,\ncolour,\n{SCRIPT},\n"


def test_a_saved_page_needs_nothing_else_and_searches_as_the_store_does(park, write, tmp_path, visit, cli):
    cli("taxonomy", park.path, "--terms", write(LABELS, "labels.csv"), "--no-prior", "-o", tmp_path / "tree.html")
    window = visit(tmp_path / "tree.html")
    window.shows(".label", SCRIPT)
    window.shows("header", "Taxonomy of park")
    window.shows("header", "A score from 0 to 1")
    found = {"tip speed": "tip-speed ratio", "energetica": "énergética", "mice": "mouse", "colors": "colour"}
    for typed, label in (found | {"Turbines": "turbine"}).items():
        window.run("filter.select()")
        window.press(typed, Keys.ENTER)
        window.shows(".statement .hyponym", [label])
    window.shows(".label", "HAWT")  # a child of the match
    window.run("filter.select()")
    window.press("gas turbnie")
    window.click("#tree a", "gas turbine")
    window.run("fold.click(); filter.select()")
    window.press(Keys.ENTER)
    window.run("filter.select()")
    window.press(Keys.BACKSPACE)
    window.shows("[aria-selected=true] .label", ["gas turbine"])


def test_a_notebook_shows_the_tree(park, terms, write, visit):
    window = visit(write(park.taxonomy(terms)._repr_html_(), "cell.html"))
    window.driver.switch_to.frame(window.find("iframe"))
    window.shows(".label", "sea lion")


def test_a_tree_of_50000_draws_only_what_is_in_sight(visit, write):
    edges = [Edge(f"c{number}", f"c{(number - 1) // 8}", 0.5) for number in range(1, 50_000)]
    edges += [Edge("c0", "c49999", 0.5), Edge("c9", "c2", 0.5)]  # a cycle, and a second parent
    window = visit(
        write(tree_page(Hierarchy([Concept(f"c{number}") for number in range(50_000)], edges)), "large.html")
    )
    window.click("#unfold")
    window.find("#tree").send_keys(Keys.END)
    window.find("[aria-selected=true][data-place='50001']")
    assert len(window.texts(".node")) < 60
    window.find("#filter").send_keys("c49998")
    window.shows(".label", ["c0", "c1", "c12", "c97", "c781", "c6249", "c49998"])
