"""What holds after a series of decisions."""

import subprocess
import sys

import pytest

import dsmstore
from dsmstore import InputError, OutdatedError, UsageError


def test_other_labels_never_erase_a_decision(store):
    store.review([("AIDS", "disease", "accept"), ("aids", "disease", "reject")])
    decisions = store.review([(name, "disease", "accept") for name in ("COPD", "ALS", "SARS", "ADHD", "PTSD")])
    assert len(decisions) == 7
    assert {("AIDS", "disease", "accept"), ("aids", "disease", "reject")} <= set(decisions.rows())


@pytest.mark.parametrize(
    ("one", "other"), [("Turkey", "turkey"), ("wine glass", "glass of wine"), ("shingles", "shingle")]
)
def test_opposite_decisions_tell_two_spellings_apart(store, caplog, one, other):
    caplog.set_level("INFO")
    store.review([(one, "thing", "accept")])
    assert set(store.review([(other, "thing", "reject")]).rows()) == {
        (one, "thing", "accept"),
        (other, "thing", "reject"),
    }
    assert "are now two terms" in caplog.text
    store.review([(other, "thing", "accept")])
    assert len(set(store.decisions().keys([one, other]).values())) == 2
    store.review([(one, other, "same")])
    assert len(store.decisions().accepted) == 1


def test_a_hyphen_tells_nothing_apart(store):
    store.review([("rotor blade", "part", "accept")])
    assert store.review([("rotor-blade", "part", "reject")]).rows() == [("rotor-blade", "part", "reject")]


def test_a_merge_and_the_rejection_of_its_reverse_both_hold(store):
    rows = [("automobile", "car", "same"), ("car", "automobile", "reject")]
    assert store.review(rows).rows() == rows


def test_the_later_decision_wins_under_any_label_until_the_merge_is_undone(store):
    store.review([("wind generator", "generator", "accept")])
    store.review([("wind generator", "wind turbine", "same")])
    store.review([("wind turbine", "generator", "reject")])
    assert store.decisions().accepted == []
    assert store.score([("wind generator", "generator")], "hybrid")["hybrid"].to_list() == [0]
    store.review([("wind turbine", "wind generator", "undo")])
    assert store.decisions().accepted == [("wind generator", "generator")]


def test_the_log_keeps_each_decision_as_written(store):
    store.review([("Lions", "cat", "yes")])
    store.review([("Lions", "cat", "no")])
    first, second = dsmstore.open(store.path).decisions().log
    assert [first[:4], second[:4]] == [("Lions", "cat", "accept", 1), ("Lions", "cat", "reject", 2)]
    assert first.time <= second.time
    store.review([("Lions", "cat", "no")])
    assert store.decisions().version == 2


def test_one_undo_takes_back_a_whole_action_and_can_be_undone(store):
    store.decide([("lion", "animal", "accept")])
    change = store.decide([("lion", "cat", "move"), ("tiger", "cat", "accept"), ("foo", "", "drop")])
    assert [entry[:3] for entry in change.lost] == [("lion", "animal", "accept")]
    assert change.after.accepted == [("lion", "cat"), ("tiger", "cat")]
    undone = store.undo(change.action)
    assert store.review().rows() == [("lion", "animal", "accept")]
    assert store.undo(undone.action).after.dropped == ["foo"]
    with pytest.raises(UsageError, match="no action 99"):
        store.undo(99)


def test_a_stale_decision_is_refused(store):
    seen, second_window = store.decisions().version, dsmstore.open(store.path)
    store.decide([("lion", "cat", "accept")], version=seen)
    with pytest.raises(OutdatedError):
        second_window.decide([("lion", "cat", "reject")], version=seen)
    assert second_window.decide([("lion", "cat", "reject")], version=1).version == 2


def test_names_and_definitions_follow_the_concept(store, other):
    store.decide([("wal", "write-ahed log", "rename"), ("wal", "A log of changes.", "define"), ("xlog", "wal", "same")])
    store.decide([("write-ahed log", "write-ahead log", "rename")])
    other.review(store.review())
    for decisions in (store.decisions(), other.decisions()):
        key = decisions.keys(["XLOG"])["XLOG"]
        assert decisions.labels[key][0] == "write-ahead log"
        assert set(decisions.labels[key]) == {"write-ahead log", "wal", "xlog"}
        assert decisions.definitions == {key: "A log of changes."}


def test_a_dropped_term_loses_its_edges_until_it_is_used_again(store):
    store.review([("foo", "", "drop"), ("foo", "cat", "accept"), ("lion", "foo", "accept")])
    assert store.review().rows() == [("foo", None, "drop")]
    assert store.decisions().are_dropped(["Foo", "cat"]) == [True, False]
    assert len(store.review([("foo", "", "undo")])) == 2


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("cat,animal,accept,\nanimals,lion,accept,", "line 3: .* cycle: animal → lion → cat → animal"),
        ("cat,lion,accept,", "cycle: cat → lion → cat"),
        ("cat,animal,accept,\nanimal,lion,same,", "cycle"),
        ("a,b,accept,\na,b,reject,", "line 3: a → b has another decision on line 2"),
        ("a,b,same,\na,p,accept,\nb,p,reject,", "line 4: a → p has another decision on line 3"),
        ("a,b,same,\nb,c,same,\na,c,accept,", "line 4: a → c has another decision on line 3"),
        ("a,b,accept,\na,c,maybe,", "line 3: 'maybe' is no decision"),
        ("a,c,reject,b", "changed from 'b' to 'c', and is rejected"),
    ],
)
def test_a_bad_sheet_records_nothing(store, write, rows, message):
    before = store.review([("lion", "cat", "accept")])
    with pytest.raises(InputError, match=message):
        store.review(write("hyponym,hypernym,decision,proposed\n" + rows, "a.csv"))
    assert dsmstore.open(store.path).review().equals(before)


def test_false_rejects_as_true_accepts(store):
    decisions = store.review([("lion", "cat", True), ("wolf", "cat", False), ("fox", "cat", None)])
    assert decisions.rows() == [("lion", "cat", "accept"), ("wolf", "cat", "reject")]


def test_a_later_decision_replaces_an_earlier_and_nothing_is_rebuilt(store):
    store.review([("lion", "cat", "accept")])
    before = {path.name for path in (store.path / "tables").iterdir()}
    assert store.review([("Lion", "cats", "reject")]).rows() == [("Lion", "cats", "reject")]
    (new,) = {path.name for path in (store.path / "tables").iterdir()} - before
    assert new.startswith("decisions-")


@pytest.mark.parametrize("format", ["tsv", "csv"])
def test_another_store_reads_the_decisions(store, other, cli, format):
    store.decide([("lion", "cat", "accept"), ('-"a", b', "cat", "reject"), ("puss", "cat", "same"), ("x", "", "drop")])
    store.decide([("CAT", "cat", "different"), ("lion", "Big, and loud.", "define"), ("007", "agent", "accept")])
    cli("review", other.path, "-", input=cli("review", store.path, "--format", format).stdout)
    assert dsmstore.open(other.path).review().equals(store.review())


def test_two_writers_are_both_kept(store, write):
    sheets = [write([(term, "cat", "accept")]) for term in ("lion", "lynx")]
    writers = [subprocess.Popen([sys.executable, "-m", "dsmstore", "review", store.path, sheet]) for sheet in sheets]
    assert [writer.wait() for writer in writers] == [0, 0]
    # This object still reads the commit from before both.
    assert store.review([("tiger", "cat", "accept")])["hyponym"].to_list() == ["lion", "lynx", "tiger"]
