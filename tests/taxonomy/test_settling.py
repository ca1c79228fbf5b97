"""The last step, on proposals whose scores are written by hand."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsmstore.decisions.log import Entry
from dsmstore.decisions.standing import Decisions
from dsmstore.formats.thesauri.concepts import Concept, Thesaurus
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy, Synonym
from dsmstore.language.definition import load_language
from dsmstore.storage.saved_taxonomy import SavedTaxonomy
from dsmstore.taxonomy.saved import with_decisions
from dsmstore.taxonomy.settling import Proposal, settle, without_edits

RANKED = [
    ("sensor", "device", 0.9),
    ("sensor", "part", 0.6),
    ("wind sensor", "sensor", 0.95),
    ("anemometer", "sensor", 0.8),
    ("anemometer", "device", 0.7),
    ("vane", "anemometer", 0.6),
    ("vane", "part", 0.3),
]


def proposal(ranked=RANKED, added=("device",), min_score=0.5, parents=1, **fields):
    labels, ranking = dict.fromkeys(label for edge in ranked for label in edge[:2]), {}
    for edge in ranked:
        ranking.setdefault(edge[0], []).append(Edge(*edge, origin="model"))
    old = {concept.label for concept in fields.get("existing", Thesaurus()).concepts}
    concepts = [Concept(label, is_added=label in added) for label in labels if label not in old]
    return Proposal(
        Hierarchy(concepts, fields.pop("edges", []), ranking=ranking, **fields), min_score, min_score, parents
    )


def settled(*entries, of=None):
    return settle(of or proposal(), Decisions([Entry(*entry) for entry in entries], load_language("en")))


def parents(hierarchy):
    return {edge.hyponym: edge.hypernym for edge in hierarchy.edges}


def above(edges, start):
    """Everything above a term, the naive way."""
    found = {parent for child, parent in edges if child == start}
    while more := {parent for child, parent in edges if child in found} - found:
        found |= more
    return found


def test_a_cycle_gives_its_weakest_child_the_next_best_parent():
    ranked = [("a", "b", 0.9), ("b", "c", 0.8), ("c", "a", 0.7), ("c", "d", 0.1)]
    assert parents(settled(of=proposal(ranked, min_score=0))) == {"a": "b", "b": "c", "c": "d"}


@given(st.dictionaries(st.tuples(*[st.sampled_from("abcdefg")] * 2), st.floats(0, 1), min_size=12), st.integers(1, 3))
def test_no_edge_is_in_a_cycle_or_implied(scores, most):
    ranked = [(*pair, score) for pair, score in scores.items() if pair[0] != pair[1]]
    edges = {edge[:2] for edge in settled(of=proposal(ranked, min_score=0, parents=most)).edges}
    assert edges
    for child, parent in edges:
        assert child not in above(edges, child)
        assert parent not in above(edges - {(child, parent)}, child)
        assert sum(other == child for other, _ in edges) <= most


def test_a_long_chain_is_kept():
    ranked = [(f"t{number}", f"t{number + 1}", 0.9) for number in range(10_000)] + [("t10000", "t0", 0.6)]
    assert len(settled(of=proposal(ranked)).edges) == 10_000


def test_a_rejected_parent_gives_way_and_an_empty_group_goes():
    hierarchy = settled(("Sensors", "device", "reject"))
    assert parents(hierarchy)["sensor"] == "part"
    assert "device" not in hierarchy.by_label
    assert "device" in settled(("sensor", "device", "reject"), ("device", "", "add")).by_label


def test_an_accepted_parent_joins_the_list():
    hierarchy = settled(("vane", "fin", "accept"), ("fin", "part", "accept"))
    assert hierarchy.above["vane"] == [Edge("vane", "fin", 1.0, "accepted")]
    assert (parents(hierarchy)["fin"], hierarchy.by_label["fin"].is_added) == ("part", True)


def test_merged_concepts_share_their_children():
    of = proposal(synonyms=[Synonym("anemometer", "wind sensor", 0.7)])
    hierarchy = settled(("anemometer", "wind sensor", "same"), of=of)
    assert hierarchy.by_label["wind sensor"].labels == ("wind sensor", "anemometer")
    assert parents(hierarchy) == {"sensor": "device", "wind sensor": "sensor", "vane": "wind sensor"}
    assert not hierarchy.synonyms
    assert not settled(("anemometer", "wind sensor", "different"), of=of).synonyms


def test_the_children_of_a_dropped_term_take_their_next_parents():
    assert parents(settled(("sensor", "", "drop"))) == {"anemometer": "device", "vane": "anemometer"}


def test_a_concept_is_renamed_and_defined():
    hierarchy = settled(
        ("device", "apparatus", "rename"), ("apparatus", "A tool.", "define"), of=proposal(top_level=["device"])
    )
    assert (parents(hierarchy)["sensor"], hierarchy.top_level) == ("apparatus", ["apparatus"])
    assert hierarchy.by_label["apparatus"].definition == "A tool."


def test_a_new_term_becomes_a_synonym_in_the_thesaurus():
    hierarchy = settled(("anemometer", "part", "same"), of=proposal(existing=Thesaurus([Concept("part")])))
    assert (hierarchy.new_synonyms, parents(hierarchy)["vane"]) == ({"part": ["anemometer"]}, "part")
    assert "anemometer" not in hierarchy.by_label


def test_an_accepted_edge_yields_to_a_given_one(caplog):
    hierarchy = settled(("part", "vane", "accept"), of=proposal(edges=[Edge("vane", "part", 1.0, "given")]))
    assert (parents(hierarchy)["vane"], hierarchy.above["part"]) == ("part", [])
    assert "would make a cycle: part → vane → part" in caplog.text


def test_only_what_was_reviewed():
    reviewed = settled(("vane", "part", "accept")).accepted_only()
    assert ([concept.label for concept in reviewed.concepts], parents(reviewed)) == (["part", "vane"], {"vane": "part"})


def test_no_other_parent_scores_more_than_the_chosen_one():
    hierarchy = settled(of=proposal([("a", "b", 0.7), ("a", "c", 0.1), ("a", "d", 0.9)]))
    assert [edge[1:3] for edge in hierarchy.next_best("a")] == [("d", 0.7), ("c", 0.1)]


@pytest.mark.parametrize(("score", "doubtful"), [(0.9, ["sensor", "vane"]), (0.6, ["sensor", "wind sensor", "vane"])])
def test_the_queue_puts_what_needs_judgement_first(score, doubtful):
    edges = [
        Edge("vane", "part", 0.8, origin="lexicon"),
        Edge("wind sensor", "sensor", score, origin="spelling"),
        Edge("sensor", "part", 0.9, origin="model"),
    ]
    queue = Hierarchy(
        list(map(Concept, ["vane", "wind sensor", "sensor", "part", "qq"])), edges, top_level=["part"]
    ).queue()
    assert [edge.hyponym for edge in queue.doubtful] == doubtful
    assert (queue.unplaced, list(queue.obvious)) == (["qq"], ["sensor"] * (score == 0.9))


def test_a_merged_concept_is_dropped_whole():
    hierarchy = settled(("anemometer", "wind sensor", "same"), ("anemometers", "", "drop"))
    assert sorted(hierarchy.by_label) == ["device", "part", "sensor", "vane"]


def test_a_decision_leaves_a_concept_alone_that_is_only_spelled_alike():
    of = proposal([("aid", "help", 0.9), ("AIDS", "disease", 0.9)])
    hierarchy = settled(("AIDS", "immune deficiency", "rename"), ("immune deficiency", "An illness.", "define"), of=of)
    assert parents(hierarchy) == {"aid": "help", "immune deficiency": "disease"}
    assert [one.label for one in hierarchy.concepts if one.definition] == ["immune deficiency"]


def test_a_concept_is_not_placed_under_its_own_saved_descendant():
    old = Thesaurus([Concept("b", broader=("a",)), Concept("c", broader=("b",)), Concept("d")])
    assert parents(settled(of=proposal([("a", "c", 0.9), ("a", "d", 0.6)], existing=old))) == {"a": "d"}


def test_a_decision_about_an_abbreviation_holds_after_a_save():
    decisions = Decisions([Entry("WS", "part", "accept")], load_language("en"))
    of = replace(proposal(), aliases={"WS": "wind sensor"}, are_listed=True)
    saved = SavedTaxonomy(without_edits(settle(of, decisions), of, decisions), decisions.version)
    assert parents(with_decisions(saved, decisions).result())["wind sensor"] == "part"


def test_a_renamed_concept_is_still_marked_as_added():
    assert settled(("device", "apparatus", "rename")).by_label["apparatus"].is_added


def test_a_given_edge_stays_beside_a_nearer_one():
    hierarchy = settled(("vane", "sensor", "accept"), of=proposal(edges=[Edge("vane", "device", 1.0, "given")]))
    assert [(edge.hypernym, edge.status) for edge in hierarchy.above["vane"]] == [
        ("device", "given"),
        ("sensor", "accepted"),
    ]


LABELS = st.sampled_from(["sensor", "device", "part", "wind sensor", "anemometer", "vane", "fin", "gauge"])
KINDS = st.sampled_from(["accept", "reject", "same", "rename", "define", "drop", "add"])


@given(st.lists(st.tuples(LABELS, LABELS, KINDS), max_size=5), st.integers(1, 2))
def test_what_is_saved_reads_back_as_it_was_shown(rows, most):
    entries = [Entry(term, "" if kind in ("drop", "add") else other, kind) for term, other, kind in rows]
    decisions = Decisions(entries, load_language("en"))
    of = proposal(parents=most, edges=[Edge("vane", "part", 1.0, "given")])
    shown = settle(of, decisions, quiet=True)
    saved = SavedTaxonomy(without_edits(shown, of, decisions), decisions.version)
    again = with_decisions(saved, decisions).result()
    assert (again.concepts, sorted(again.edges)) == (shown.concepts, sorted(shown.edges))
    assert {edge.status for label in again.above for edge in again.next_best(label)} <= {"proposed"}


@pytest.mark.parametrize(
    "entries",
    [
        [("anemometer", "wind sensor", "same")],
        [("wind sensor", "anemometer", "same")],
        [("wind sensor", "sensor", "same")],
        [("vane", "anemometer", "reject")],
        [("vane", "anemometer", "accept")],
        [("vane", "part", "accept"), ("vane", "anemometer", "reject")],
    ],
)
def test_an_undo_after_a_save_gives_the_earlier_parents(entries):
    of, log = proposal(), [Entry(*entry) for entry in entries]
    decisions = Decisions(log, load_language("en"))
    saved = SavedTaxonomy(without_edits(settle(of, decisions), of, decisions), len(log))
    undone = Decisions([*log, Entry("", "", "undo", undoes=range(len(log)))], decisions.language)
    assert sorted(with_decisions(saved, undone).result().edges) == sorted(settled().edges)


@pytest.mark.parametrize("later", [("anemometer", "sensor", "reject"), ("sensor", "", "drop")])
def test_a_parent_that_came_back_is_not_replaced_by_the_next_best(later):
    of, log = proposal(), [Entry("anemometer", "wind sensor", "same")]
    decisions = Decisions(log, load_language("en"))
    saved = SavedTaxonomy(without_edits(settle(of, decisions), of, decisions), len(log))
    now = Decisions([*log, Entry("", "", "undo", undoes=range(1)), Entry(*later)], decisions.language)
    assert with_decisions(saved, now).result().above["anemometer"] == []
