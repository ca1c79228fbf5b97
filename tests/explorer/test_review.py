from pathlib import Path

import rdflib
from playwright.sync_api import expect

from dsmstore.formats.pages.tree import tree_page
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy


def recorded(store):
    store.refresh()
    return store.review().rows()


def take_up(page, term):
    expect(page.locator("#concept .hyponym").first).to_be_visible()
    page.keyboard.press("f")
    page.keyboard.type(term)
    page.keyboard.press("Enter")
    expect(page.locator(".statement .hyponym")).to_have_text(term)


def press(page, key, outcome):
    page.keyboard.press(key)
    expect(page.locator("#outcome")).to_contain_text(outcome)


def choose(page, key, text, outcome):
    page.keyboard.press(key)
    expect(page.locator("#picked")).to_be_focused()
    page.keyboard.type(text)
    press(page, "Enter", outcome)


def test_a_review_by_keyboard_survives_a_restart(park, terms, serve, visit):
    page = visit(server := serve(park, terms=terms), "/taxonomy")
    take_up(page, "fire truck")
    press(page, "a", "Saved: fire truck is a kind of truck")
    assert recorded(park) == [("fire truck", "truck", "accept")]
    take_up(page, "sea lion")
    press(page, "r", "Saved: sea lion is not a kind of lion")
    press(page, "u", "Undone")
    expect(page.locator(".statement p")).to_have_text("sea lion is a kind of lion")
    assert len(recorded(park)) == 1
    choose(page, "p", "anim", "Saved: sea lion is a kind of animal")
    take_up(page, "lorry")
    choose(page, "Shift+S", "truck", "Saved: lorry is the same as truck")
    assert set(recorded(park)) == {
        ("fire truck", "truck", "accept"),
        ("sea lion", "animal", "accept"),
        ("sea lion", "lion", "reject"),
        ("lorry", "truck", "same"),
    }

    server.close()
    page = visit(serve(park, terms=terms), "/taxonomy?term=sea+lion")
    expect(page.locator(".statement")).to_have_text("sea lion is a kind of animalaccepted")
    expect(page.get_by_role("treeitem")).to_have_count(8)
    with page.expect_download() as saved:
        page.get_by_role("button", name="SKOS").click()
    graph = rdflib.Graph().parse(data=Path(saved.value.path()).read_text(), format="turtle")
    assert {str(label) for label in graph.objects(None, rdflib.SKOS.altLabel)} & {"lorry", "truck"}
    page.get_by_role("button", name="sea lion is a kind of animal").click()
    expect(page.locator("#outcome")).to_contain_text("Undone")
    assert ("sea lion", "animal", "accept") not in recorded(park)


def test_two_tabs_decide_at_once(park, terms, serve, visit):
    server = serve(park, terms=terms)
    first, second = (visit(server, f"/taxonomy?term={term}") for term in ("fire+truck", "sea+lion"))
    for page in (first, second):
        expect(page.locator("#accept")).to_be_enabled()
        expect(page.locator(".statement")).to_be_visible()
    first.keyboard.press("a")
    second.keyboard.press("r")
    for page in (first, second):
        expect(page.locator("#outcome")).to_contain_text("Saved")
    assert recorded(park) == [("fire truck", "truck", "accept"), ("sea lion", "lion", "reject")]
    press(first, "u", "Undone")
    assert recorded(park) == [("sea lion", "lion", "reject")]
    take_up(first, "sea lion")
    expect(first.locator("#more")).to_contain_text("sea lion is not a kind of lion")


def test_a_nearer_parent_does_not_reject_the_one_above_it(park, write, serve, visit):
    listed = write("term,broader\ntruck,\nlorry,truck\nfire truck,\n", "listed.csv")
    page = visit(serve(park, terms=listed), "/taxonomy?term=fire+truck")
    expect(page.locator(".statement p")).to_have_text("fire truck is a kind of truck")
    choose(page, "p", "lorry", "Saved: fire truck is a kind of lorry")
    assert recorded(park) == [("fire truck", "lorry", "accept")]
    take_up(page, "fire truck")
    press(page, "s", "Saved: fire truck is the same as lorry")
    expect(page.locator("#concept")).to_contain_text("Also called fire truck")
    press(page, "u", "Undone")
    assert recorded(park) == [("fire truck", "lorry", "accept")]


def test_a_thesaurus_is_fixed_and_a_cycle_is_refused(park, write, serve, visit):
    thesaurus = write("term,broader\nvehicle,\nboat,vehicle\n", "thesaurus.csv")
    park.review([("fire truck", "truck", "accept")])
    page = visit(serve(park, terms=write("truck\nfire truck\n", "new.txt"), extend=thesaurus), "/taxonomy?term=boat")
    expect(page.locator(".statement")).to_contain_text("given")
    expect(page.locator("#reject")).to_be_disabled()
    take_up(page, "truck")
    choose(page, "p", "fire truck", "cycle")
    assert recorded(park) == [("fire truck", "truck", "accept")]
    choose(page, "p", "wagon", "Saved: truck is a kind of wagon")  # which is neither proposed nor listed
    expect(page.locator(".label")).to_have_text(["wagon", "truck", "fire truck"])


def test_a_saved_page_needs_nothing_else(park, write, tmp_path, tabs, cli):
    labels = write("truck\nfire truck\n</script><script>alert(1)</script>\n", "labels.txt")
    cli("taxonomy", park.path, "--terms", labels, "-o", tmp_path / "tree.html")
    page = tabs.new_page()
    page.goto((tmp_path / "tree.html").as_uri())
    expect(page.locator(".label")).to_have_text(["truck", "fire truck", "</script><script>alert(1)</script>"])
    page.get_by_role("tree").press("ArrowDown")
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_role("treeitem")).to_have_count(2)
    for _ in range(2):
        page.keyboard.press("ArrowRight")
    expect(page.locator(".statement p")).to_have_text("fire truck is a kind of truck")


def test_a_notebook_shows_the_tree(park, terms, tabs):
    page = tabs.new_page()
    page.set_content(park.taxonomy(terms)._repr_html_())
    expect(page.frame_locator("iframe").get_by_role("treeitem")).to_have_count(9)


def test_a_tree_of_50000_draws_only_what_is_in_sight(tabs, tmp_path):
    edges = [Edge(f"c{number}", f"c{(number - 1) // 8}", 0.5) for number in range(1, 50_000)]
    edges += [Edge("c0", "c49999", 0.5), Edge("c9", "c2", 0.5)]  # a cycle, and a second parent
    hierarchy = Hierarchy([Concept(f"c{number}") for number in range(50_000)], edges)
    (tmp_path / "large.html").write_text(tree_page(hierarchy), encoding="utf-8")
    page = tabs.new_page()
    page.goto((tmp_path / "large.html").as_uri())
    page.get_by_role("button", name="Unfold").click()
    page.get_by_role("tree").press("End")
    expect(page.locator("[aria-selected=true]")).to_have_attribute("data-place", "50001")
    assert page.get_by_role("treeitem").count() < 60
    page.get_by_role("searchbox").fill("c49998")
    expect(page.locator(".label")).to_have_text(["c0", "c1", "c12", "c97", "c781", "c6249", "c49998"])
