"""The Taxonomy screen, in a browser."""

import csv
import random
import threading
from functools import partial
from zipfile import ZipFile

import pytest
import rdflib
from selenium.webdriver import Keys

from dsmstore import Store
from dsmstore.errors import UsageError
from dsmstore.explorer.review import Review
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy, Synonym
from dsmstore.taxonomy.settling import Proposal
from tests.explorer.browsers import until

# The concepts and edges that the tree's rows show, read from their indentation.
TREE = """
    const [above, pairs] = [[], []];
    for (const row of document.querySelectorAll("[role=treeitem]")) {
        const [depth, label] = [row.ariaLevel - 1, row.querySelector(".label").textContent];
        above[depth] = label;
        pairs.push([label, above[depth - 1] ?? "", row.querySelector(".state.accepted") !== null]);
    }
    return pairs;
"""
FETCH = """
    const [path, done] = arguments;
    fetch(path, { headers: { Authorization: `Bearer ${localStorage.token}` } }).then((one) => one.text()).then(done);
"""
# Where the card is two frames from now, when the browser has done all its scrolling.
TOP_OF_CARD = """
    const frame = () => new Promise(requestAnimationFrame);
    return frame().then(frame).then(() => document.querySelector(".statement").getBoundingClientRect().top);
"""
LISTED = "term,broader\nanimal,\nlion,animal\nvehicle,\ntruck,vehicle\nlorry,truck\nfire truck,\ndump truck,\n"


def recorded(store):
    store.refresh()
    return sorted(entry[:3] for entry in store.decisions().holding.values())


def open_review(visit, server, term=""):
    window = visit(server, f"/taxonomy?term={term}")
    window.find(".statement")
    return window


def take_up(window, term):
    window.press("f", term, Keys.ENTER)
    window.shows(".statement .hyponym", [term])


def press(window, keys, outcome):
    window.press(keys.replace("\n", Keys.ENTER))
    window.shows("#outcome", outcome)


@pytest.fixture
def listed(write):
    return write(LISTED, "listed.csv")


def test_every_edit_is_what_was_typed_and_survives_a_restart(park, listed, serve, visit):
    window = open_review(visit, server := serve(park, terms=listed), "Fire-Trucks")
    window.shows(".statement p", ["fire truck is a kind of truck"])
    window.shows("#concept", "From the spelling. Its name says")
    press(window, "pLorries\n", "Saved: fire truck is a kind of lorry")
    assert recorded(park) == [("fire truck", "lorry", "accept")]  # truck lies above lorry, so it is not rejected
    take_up(window, "truck")
    press(window, "pfire truck\n", "cycle")
    take_up(window, "lion")
    press(window, "ptru\n", "Saved: lion is a kind of tru. “tru” is a new concept.")  # and not of truck
    take_up(window, "tru")
    press(window, "panimal\n", "Saved: tru is a kind of animal")
    press(window, "ntruck\n", "There is already a concept 'truck'")
    press(window, "nbig  cat\n", "Saved: tru is now called big cat")
    press(window, "eA large cat.\n", "Saved: the definition of big cat")
    take_up(window, "dump truck")
    press(window, "d", "Saved: dump truck is dropped")
    take_up(window, "lion")
    press(window, "nDump trucks\n", "is a dropped term")
    press(window, "pdump truck\n", "is no longer dropped")
    press(window, "u", "Undone: lion")
    window.press("c ", Keys.ENTER)  # a blank answer is none
    window.find("#picker[open]")
    window.press(Keys.ESCAPE)
    press(window, "ca  b\n", "Saved: a b is a concept")
    window.find(".label", "a b")
    press(window, "u", "Undone: a b")
    expected = ["animal", "big cat", "lion", "vehicle", "truck", "lorry", "fire truck"]
    assert sorted(window.texts(".label")) == sorted(expected)

    server.close()
    window = open_review(visit, serve(park, terms=listed, base_iri="https://example.org/"), "big cat")
    window.shows("#concept", "A large cat.")
    assert sorted(window.texts(".label")) == sorted(expected)
    graph = rdflib.Graph().parse(window.download("[data-format=ttl]"))
    assert {str(label) for label in graph.objects(None, rdflib.SKOS.prefLabel)} == {"Taxonomy", *expected}
    assert "A large cat." in map(str, graph.objects(None, rdflib.SKOS.definition))
    assert all(iri.startswith("https://example.org/") for iri in graph.subjects(rdflib.SKOS.prefLabel))


def test_groups_branches_dragging_and_saving(park, listed, serve, visit):
    window = open_review(visit, serve(park, terms=listed))
    window.find("#queue button", "2 terms → truck").send_keys(Keys.ENTER)
    window.shows(".statement", "These 2 terms are kinds of truck")
    assert window.run("return document.activeElement.ariaCurrent") == "true"
    both = [("dump truck", "truck", "accept"), ("fire truck", "truck", "accept")]
    press(window, "a", "accepted 2 edges")
    assert recorded(park) == both
    press(window, "u", "Undone")
    assert recorded(park) == []
    take_up(window, "vehicle")
    press(window, "b", "accepted 2 edges under vehicle")
    assert recorded(park) == both
    window.press("f", Keys.BACKSPACE)
    window.actions().drag_and_drop(window.find(".node", "lorry"), window.find(".node", "vehicle")).perform()
    window.shows("#outcome", "Saved: lorry is a kind of vehicle")
    window.click("#save")
    window.shows("#outcome", "saved in the store")
    park.refresh()
    assert set(park.sql("SELECT concept, parent FROM broader").rows()) == {(u, v) for u, v, _ in window.run(TREE) if v}
    take_up(window, "vehicle")
    window.click("#documents summary")
    window.shows(".tagged li", "park.txt 7")  # 2 trucks, 2 lorries and 3 vehicles


def test_the_queue_is_worked_through_from_the_top_level_to_the_last_group(park, serve, visit, monkeypatch):
    labels = ["vehicle", "truck", "lorry", "fire truck", "engine", "steam engine", "pump", "heat pump", "qux"]
    edges = [Edge("truck", "vehicle", 0.6, origin="text"), Edge("lorry", "vehicle", 0.7, origin="lexicon")]
    edges += [Edge(label, label.split()[1], 0.9, origin="spelling") for label in labels if " " in label]
    proposed = Hierarchy(
        [Concept(label) for label in labels],
        [],
        ranking={edge.hyponym: [edge] for edge in edges},
        synonyms=[Synonym("lorry", "truck", 0.8), Synonym("pump", "engine", 0.5)],
        top_level=["vehicle", "engine", "pump"],
    )
    monkeypatch.setattr(Store, "proposal", lambda *given, **options: Proposal(proposed, 0.5, 0.9, are_listed=True))
    window = open_review(visit, serve(park))
    window.shows("#sections button", ["3 top concepts", "2 edges", "2 synonyms", "1 unplaced term", "1 obvious group"])
    for shown, keys in [
        ("vehicle is at the top level", "a"),
        ("engine is at the top level", "a"),
        ("pump is at the top level", "a"),
        ("truck is a kind of vehicle0.60From the text", "a"),
        ("lorry is a kind of vehicle0.70From the prior’s lexicon", "a"),
        ("one concept, called “truck”", "a"),
        ("pump is the same as engine", "sr"),  # S has no meaning for a synonym
        ("qux has no parent", "d"),
    ]:
        window.shows("#concept", shown)
        window.press(keys)
    window.click("#concept button", "heat pump → pump")
    window.press("d")
    window.shows("#concept button", ["fire truck → truck", "steam engine → engine"])
    press(window, "a", "Saved: accepted 2 edges.")
    window.shows("#queue", ["Nothing is left to review."])
    assert recorded(park) == [
        ("engine", "", "add"),
        ("fire truck", "truck", "accept"),
        ("heat pump", "", "drop"),
        ("lorry", "truck", "same"),
        ("lorry", "vehicle", "accept"),
        ("pump", "", "add"),
        ("pump", "engine", "different"),
        ("qux", "", "drop"),
        ("steam engine", "engine", "accept"),
        ("vehicle", "", "add"),
    ]
    press(window, "u", "Undone: accepted 2 edges.")
    window.shows("#progress", "1 to go")


def test_a_group_comes_back_after_one_of_its_terms_is_decided(park, write, serve, visit):
    labels = [f"{kind} {head}" for kind in ("fire", "steam", "water") for head in ("truck", "pump")]
    window = open_review(visit, serve(park, terms=write("\n".join(["truck", "pump", *labels]))))
    window.click("#sections button", "2 obvious groups")
    (parent,) = window.texts(".statement .hypernym")
    window.click("#concept button", "fire")
    press(window, "d", "is dropped")  # the other group is now larger, so it comes first in the queue
    window.shows(".statement p", [f"These 2 terms are kinds of {parent}"])


def test_a_decision_names_what_was_seen(park, listed, serve, visit, monkeypatch):
    window = open_review(visit, serve(park, terms=listed), "fire truck")
    park.decide([("fire truck", "truck", "reject")])
    press(window, "a", "changed elsewhere")
    assert recorded(park) == [("fire truck", "truck", "reject")]
    window.click("#more button", "fire truck is not a kind of truck")
    window.shows("#outcome", "Undone")

    answer, decide = threading.Event(), Review.decide
    monkeypatch.setattr(Review, "decide", lambda *arguments: answer.wait(60) and decide(*arguments))
    window.press("aaplion")  # while the first decision is being saved
    answer.set()
    window.shows("#picker-title", "is a kind of…")
    assert window.value("#picked") == "lion"
    assert recorded(park) == [("fire truck", "truck", "accept")]
    window.press(Keys.ESCAPE)
    park.decide([("fire truck", "truck", "reject")])
    press(window, "u", "changed elsewhere")
    press(window, "u", "A later decision had replaced that one")
    assert recorded(park) == [("fire truck", "truck", "reject")]

    window.click("#queue button")
    window.actions().double_click(window.find("#accept")).perform()
    window.shows("#outcome", "Saved")
    assert len(recorded(park)) == 2


def test_an_answer_typed_while_the_page_looks_for_changes_is_kept(park, listed, serve, visit, monkeypatch):
    window = open_review(visit, serve(park, terms=listed), "fire truck")
    answer, changes = threading.Event(), Review.changes
    monkeypatch.setattr(Review, "changes", lambda *arguments: answer.wait(60) and changes(*arguments))
    window.run("onfocus()")
    window.press("n", Keys.ESCAPE)  # a cancelled question does not take the next one's answer
    window.press("plorry", Keys.ENTER, "a")  # nor does a key after Enter join it
    answer.set()
    window.shows("#outcome", "Saved: fire truck is a kind of lorry")
    assert recorded(park) == [("fire truck", "lorry", "accept")]


def test_an_answer_typed_for_the_next_card_is_not_given_to_one_whose_decision_failed(
    park, listed, serve, visit, monkeypatch
):
    window, answer = open_review(visit, serve(park, terms=listed), "fire truck"), threading.Event()

    def refuse(*_):
        answer.wait(60)
        raise UsageError("The store is busy.")

    monkeypatch.setattr(Review, "decide", refuse)
    window.press("aplorry", Keys.ENTER)
    answer.set()
    window.shows("#picker[open] h2", "fire truck is a kind of…")
    window.shows("#outcome", "The store is busy")


def test_a_held_enter_presses_no_button_and_answers_no_question(park, listed, serve, visit):
    window = open_review(visit, serve(park, terms=listed), "fire truck")
    goes_through = """
        const [id, repeat] = arguments;
        const event = new KeyboardEvent("keydown", { key: "Enter", repeat, bubbles: true, cancelable: true });
        return document.getElementById(id).dispatchEvent(event);
    """
    for id in ("accept", "picked"):
        assert [window.run(goes_through, id, repeat) for repeat in (False, True)] == [True, False]


def test_on_a_phone_the_buttons_stay_put_and_a_long_card_shows_its_start(park, write, serve, visit):
    labels = ["truck", *(f"very heavy model{number} truck" for number in range(30))]
    window = open_review(visit, serve(park, terms=write("\n".join(labels))), "truck")
    window.resize(360, 640)
    place = "return accept.getBoundingClientRect().top + scrollY"
    before = window.run(place)
    window.click("#sections button", "obvious group")
    window.shows(".statement", "terms are kinds of truck")
    assert 0 <= window.run(TOP_OF_CARD) < 600
    assert window.run(place) == pytest.approx(before, abs=1)


def test_an_unknown_term_and_a_thesaurus_cannot_be_decided(park, write, serve, visit):
    thesaurus = write("term,broader,note\nvehicle,,\nboat,vehicle,floats\n", "thesaurus.csv")
    window = open_review(visit, serve(park, terms=write("truck\n", "new.txt"), extend=thesaurus), "vehicel")
    window.shows(".statement", "was not found")
    assert not window.find("#accept").is_enabled()
    window.click("#concept a", "vehicle")
    window.shows(".statement .hyponym", ["vehicle"])
    take_up(window, "boat")
    assert not window.find("#reject").is_enabled()
    with ZipFile(window.download("[data-format=xlsx]")) as workbook:
        assert any(b">decision<" in workbook.read(name) for name in workbook.namelist())
    window.resize(360, 640)
    take_up(window, "vehicle")
    assert 0 <= window.run(TOP_OF_CARD) < 600
    window.press("f", Keys.BACKSPACE)
    window.click(".node", "truck")
    assert 0 <= window.run(TOP_OF_CARD) < 600
    assert window.run("return document.documentElement.scrollWidth") <= 360


def test_a_random_walk_in_two_windows(park, terms, serve, visit):
    """After each step, both screens, the download and the store's decisions agree. Halfway, the taxonomy is saved."""
    server, choose = serve(park, terms=terms), random.Random(1).choice
    windows = [open_review(visit, server) for _ in range(2)]
    typed = ["animal", "Lions", "truck", "beast", "a  b", "<b>", "vehicle"]
    steps = [*"aaarrbdsuu1", *(key + text + Keys.ENTER for key in "ppnSce" for text in typed[::3]), "reload"]
    for number in range(30):
        window, step = choose(windows), choose(steps)
        step = step[0] + choose(typed) + Keys.ENTER if step.endswith(Keys.ENTER) else step
        if number == 18:
            window.click("#save")
            window.shows("#outcome", "saved in the store")
        elif step == "reload":
            window.driver.refresh()
            window.find(".statement")
        else:
            window.click(
                choose(["#queue button", f"#row-{choose(range(len(window.texts('.node'))))} .label"])
                if window.texts("#queue button")
                else ".label"
            )
            window.find("#more .links")
            window.press(step)
            until(partial(window.texts, "#picker[open] h2"), lambda titles: titles != ["…"])
            window.press(Keys.ESCAPE)
        window.settle()
        version = window.find("#review").get_attribute("data-version")
        trees = []
        for one in windows:
            one.find(f"#review[data-version='{version}']")
            one.run("unfold.click()")
            trees.append(sorted(map(tuple, one.run(TREE))))
        assert trees[0] == trees[1]
        shown = {(child, parent) for child, parent, _ in trees[0] if parent}
        accepted = {(child, parent) for child, parent, is_accepted in trees[0] if is_accepted}

        turtle = window.driver.execute_async_script(FETCH, f"/api/taxonomy.ttl?version={version}")
        assert "prefix" in turtle.lower(), (number, step, turtle)
        graph = rdflib.Graph().parse(data=turtle, format="turtle")
        label = {iri: str(text) for iri, text in graph.subject_objects(rdflib.SKOS.prefLabel)}
        assert {(label[u], label[v]) for u, v in graph.subject_objects(rdflib.SKOS.broader)} == shown

        park.refresh()
        decisions = park.decisions()
        keys = decisions.keys([*decisions.terms, *(child for child, _, _ in trees[0])])
        present = {keys[child] for child, _, _ in trees[0]}

        def keyed(pairs, keys=keys):
            return {(keys[u], keys[v]) for u, v in pairs}

        assert keyed(accepted) == {pair for pair in keyed(decisions.accepted) if pair[0] in present}
        assert not keyed(shown) & keyed(decisions.rejected)
        assert not present & {keys[term] for term in decisions.dropped}
        if number >= 18:
            assert set(park.sql("SELECT concept, parent FROM broader").rows()) == shown
    assert len({entry.decision for entry in decisions.log}) >= 5

    window.click("#accepted")
    with window.download("[data-format=csv]").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["hypernym"] and row["score"]]
    assert {(row["hyponym"], row["hypernym"]) for row in rows} == accepted
