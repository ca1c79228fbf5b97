"""The saved taxonomy, its views, and what later runs and decisions do to it."""

import duckdb
import polars as pl
import pytest

import dsmstore
from dsmstore import InputError

SHOP = "id,term,broader,synonyms\n1,animal,,\n2,cat,1,feline\n3,pet,1,\n4,tabby,2,\n4,tabby,3,\n5,fruit,,\n6,apple,5,\n"
VIEWS = ("concepts", "labels", "broader", "ancestors", "decisions")


@pytest.fixture
def shop(store, write):
    store.taxonomy(extend=write(SHOP, "shop.csv"), k=0, save=True)
    return store


def ids(store):
    return dict(store.sql("SELECT concept, id FROM concepts").rows())


def parents(store, concept):
    return store.sql("SELECT parent, status FROM broader WHERE concept = ? ORDER BY 1", [concept]).rows()


def test_the_views_are_empty_until_a_taxonomy_is_saved(store):
    store.taxonomy(["lion", "cat"])
    assert [len(store.sql(f"FROM {view}")) for view in VIEWS] == [0] * 5


def test_the_views_of_a_file_that_is_only_read(shop):
    assert ids(shop) == {"animal": "1", "cat": "2", "pet": "3", "tabby": "4", "fruit": "5", "apple": "6"}
    assert shop.sql("FROM labels WHERE concept = 'cat' ORDER BY 2").rows() == [
        ("cat", "cat", True),
        ("cat", "feline", False),
    ]
    assert parents(shop, "tabby") == [("cat", "given"), ("pet", "given")]
    above = shop.sql("SELECT ancestor, distance FROM ancestors WHERE concept = 'tabby' ORDER BY 2, 1")
    assert above.rows() == [("tabby", 0), ("cat", 1), ("pet", 1), ("animal", 2)]  # two ways up, and one row


def test_decisions_apply_at_once_and_ids_stay(shop):
    change = shop.decide(
        [
            *[("feline", "Felidae", "rename"), ("pet", "animal", "same"), ("apples", "", "drop")],
            *[("lion", "cats", "accept"), ("tabby", "fruit", "move"), ("fruit", "Grows on plants.", "define")],
        ]
    )
    assert ids(shop) == {"animal": "1", "Felidae": "2", "tabby": "4", "fruit": "5", "lion": "urn:taxonomy:lion"}
    assert (parents(shop, "lion"), parents(shop, "tabby")) == ([("Felidae", "accepted")], [("fruit", "accepted")])
    assert shop.sql("SELECT definition FROM concepts WHERE id = '5'").item() == "Grows on plants."
    assert {"cat", "feline"} <= set(shop.sql("SELECT label FROM labels WHERE concept = 'Felidae'")["label"])
    shop.taxonomy(save=True)
    shop.undo(change.action)
    assert ids(shop).items() >= {"cat": "2", "pet": "3", "apple": "6"}.items()
    assert parents(shop, "tabby") == [("cat", "given"), ("pet", "given")]


def test_edits_made_before_the_first_save_can_be_undone(store):
    terms = {"term": ["animal", "cat", "feline", "wild cat", "wild feline"], "broader": [None, "animal", *[None] * 3]}
    edits = [("feline", "cat", "same"), ("animal", "beast", "rename"), ("cat", "A pet.", "define")]
    change = store.decide(edits)
    store.taxonomy(terms, prior=False, save=True)
    assert ids(store) == {one: f"urn:taxonomy:{one.replace(' ', '_')}" for one in ("beast", "cat", *terms["term"][3:])}
    assert parents(store, "wild feline") == [("cat", "proposed")]
    store.undo(change.action)
    assert sorted(ids(store)) == terms["term"]
    assert ids(store)["animal"] == "urn:taxonomy:beast"
    assert (parents(store, "wild feline"), parents(store, "cat")) == ([("feline", "proposed")], [("animal", "given")])
    assert store.sql("SELECT count(definition) FROM concepts").item() == 0


def test_both_concepts_of_an_undone_merge_have_their_parents_through_later_saves(store):
    change = store.decide([("wild cat", "big dog", "same")])
    store.taxonomy(["cat", "dog", "wild cat", "big dog"], prior=False, min_score=0.3, save=True)
    store.undo(change.action)
    for terms in (None, ["lion"], None):
        assert parents(store, "wild cat") + parents(store, "big dog") == [("cat", "proposed"), ("dog", "proposed")]
        store.taxonomy(terms, prior=False, min_score=1, save=True)


def test_a_concept_that_was_accepted_and_renamed_is_first_saved_under_its_new_name(store):
    store.decide([("cat", "animal", "accept"), ("animal", "beast", "rename"), ("cat", "feline", "rename")])
    store.taxonomy(["cat", "animal"], prior=False, save=True)
    assert ids(store) == {"beast": "urn:taxonomy:beast", "feline": "urn:taxonomy:feline"}


def test_a_tree_of_saved_edges_shows_their_evidence_only_if_asked(shop, tmp_path):
    shop.taxonomy(["lion"], save=True, format="tree", output=tmp_path / "plain.txt")
    shop.taxonomy(evidence=True, format="tree", output=tmp_path / "full.txt")
    assert "The text says so" not in (tmp_path / "plain.txt").read_text(encoding="utf-8")
    assert "The text says so" in (tmp_path / "full.txt").read_text(encoding="utf-8")


def test_accepted_only_counts_the_saved_concepts_and_calls_none_dropped(shop, caplog):
    shop.taxonomy(["lion", "pear"], save=True)
    shop.review([("lion", "cat", "accept")])
    with caplog.at_level("INFO", "dsmstore"):
        shop.taxonomy(accepted_only=True)
    assert "Kept the 7 of 8 concepts" in caplog.text
    assert "dropped" not in caplog.text


def test_an_earlier_edge_against_a_saved_file_is_named_by_each_run(store, write, caplog):
    store.review([("animal", "cat", "accept")])
    store.taxonomy(extend=write(SHOP, "shop.csv"), k=0, save=True)
    store.taxonomy()
    assert parents(store, "animal") == []
    assert "would make a cycle: animal → cat → animal" in caplog.text


def test_a_merged_concept_is_dropped_whole_and_a_later_merge_brings_a_term_back(shop):
    shop.decide([("pet", "cat", "same"), ("pet", "", "drop"), ("apple", "", "drop")])
    shop.decide([("apple", "fruit", "same")])
    assert sorted(ids(shop)) == ["animal", "fruit", "tabby"]


def test_an_edge_against_a_saved_one_is_refused(shop):
    with pytest.raises(InputError, match="cycle: animal → tabby → cat → animal"):
        shop.review([("animal", "tabby", "accept")])
    shop.review([("cat", "animal", "reject"), ("animal", "cat", "accept")])
    assert parents(shop, "animal") == [("cat", "accepted")]


def test_later_runs_extend_it_and_say_what_changed(shop, cli, write):
    command = "taxonomy", shop.path, "--terms", write("wild cat\npear\n"), "--save"
    assert "2 concepts new: pear, wild cat" in cli(*command, "--base-iri", "https://example.org/").stderr
    manifest = (shop.path / "manifest.json").read_bytes()
    assert "Nothing has changed since the saved version" in cli(*command).stderr
    assert (shop.path / "manifest.json").read_bytes() == manifest
    shop.refresh()
    assert parents(shop, "wild cat") == [("cat", "proposed")]
    assert shop.taxonomy(format="sheet").filter(status="proposed")["hyponym"].sort().to_list() == ["pear", "wild cat"]
    shop.decide(
        [("wild cat", "pet", "move"), ("pear", "poire", "rename"), ("tabby", "cat", "same"), ("apple", "", "drop")]
    )
    report = cli(*command).stderr
    for line in ("moved: ", "wild cat to pet", "renamed: pear to poire", "merged: tabby into cat", "dropped: apple"):
        assert line in report
    assert ids(dsmstore.open(shop.path))["poire"] == "https://example.org/pear"


def test_a_rejected_parent_gives_way_only_to_one_that_a_run_shows(store):
    store.taxonomy(["wild cat", "cat", "animal"], root="animal", save=True)
    store.review([("wild cat", "cat", "reject")])
    assert parents(store, "wild cat") == []
    assert ("wild cat", "animal") in store.taxonomy(save=True)["hyponym", "hypernym"].rows()
    assert parents(store, "wild cat") == [("animal", "proposed")]


def test_only_what_was_reviewed_is_saved_if_that_is_asked(shop, write):
    shop.taxonomy(["lion", "pear", "wolf"], save=True)
    shop.review([("lion", "cat", "accept"), ("apple", "fruit", "reject")])
    shown = shop.taxonomy(["plum"], accepted_only=True, save=True)
    assert sorted(ids(shop)) == ["animal", "apple", "cat", "fruit", "lion", "pet", "tabby"]
    assert sorted(shown.rows()) == sorted(shop.sql("SELECT concept, parent, score FROM broader").rows())


def test_a_new_version_of_the_file_keeps_what_was_added(shop, write):
    shop.taxonomy(["wild cat"], save=True)
    shop.taxonomy(extend=write(SHOP.replace("6,apple,5,\n", "").replace("2,cat", "2,Cats"), "new.csv"), k=0, save=True)
    assert sorted(ids(shop)) == ["Cats", "animal", "fruit", "pet", "tabby", "wild cat"]
    assert parents(shop, "wild cat") == [("Cats", "proposed")]
    shop.remove("taxonomy")
    assert ids(shop) == {}


def test_a_file_without_ids_keeps_its_concepts_ids(store, write):
    tree = write("Animals > Cats\nFruit > Apples\n", "tree.txt")
    store.taxonomy(["lion"], extend=tree, save=True, base_iri="https://example.org/")
    before = ids(store)
    store.decide([("Cats", "Felines", "rename")])
    store.taxonomy(["lion"], extend=tree, save=True, base_iri="https://example.com/")
    assert sorted(ids(store).values()) == sorted(before.values())


@pytest.mark.parametrize("to", ["parquet", "spark", "dbt", "duckdb"])
def test_exports_carry_the_views(shop, tmp_path, to):
    shop.decide([("lion", "cat", "accept"), ("cat", "chat", "rename")])
    for replace in (False, True):
        shop.export(tmp_path / "out", to, replace=replace)
    for view in VIEWS:
        if to == "duckdb":
            with duckdb.connect(tmp_path / "out", read_only=True) as exported:
                rows = exported.sql(f"FROM {view}").fetchall()
        else:
            rows = pl.read_parquet(tmp_path / "out" / ("data" if to == "dbt" else "") / f"{view}.parquet").rows()
        assert rows == shop.sql(f"FROM {view}").rows() != []


def test_a_removed_documents_terms_are_named_and_can_be_erased(write, tmp_path, cli):
    write("A zorblat is a machine. Zorblats are secret machines. " * 3, "docs/secret.txt")
    write("A pump is a machine. Pumps move water. " * 3, "docs/open.txt")
    store = dsmstore.build(tmp_path / "built", tmp_path / "docs")
    store.taxonomy(["zorblat", "pump", "machine"], root="machine", evidence=True, save=True)
    store.review([("Zorblats", "machine", "accept"), ("pump", "machine", "accept")])
    message = cli("remove", store.path, tmp_path / "docs/secret.txt").stderr
    assert "1 decision: Zorblats → machine (accept)" in message
    assert message.endswith("--erase=Zorblats --erase=zorblat\n")
    assert not any("secret" in str(record) for record in [dsmstore.open(store.path)._reader().saved])
    cli("review", store.path, "--erase", "zorblat")
    cli("vacuum", store.path)
    assert dsmstore.open(store.path).review().rows() == [("pump", "machine", "accept")]
    for path in (store.path / "tables").glob("*.parquet"):
        assert "zorblat" not in str(pl.read_parquet(path).rows()).lower()


def test_quotations_follow_the_text_when_it_is_synced(write, tmp_path):
    filler = "Pumps and fans are machines. Water flows. " * 3
    write("A pump is a machine that moves secret fluids. " + filler, "docs/a.txt")
    fans = write("A fan is a machine that moves air. " + filler, "docs/b.txt")
    store = dsmstore.build(tmp_path / "built", tmp_path / "docs")
    store.taxonomy(["pump", "fan", "machine"], root="machine", save=True)
    assert "secret" in store.sql("SELECT definition FROM concepts WHERE concept = 'pump'").item()
    assert store.hierarchy().above["fan"][0].sentence
    write(filler + "Nothing more.", "docs/a.txt")
    fans.rename(fans.with_name("c.txt"))
    store.build(sync=True)
    assert "secret" not in str(store._reader().saved)
    fan = store.hierarchy().by_label["fan"]
    assert (fan.definition, fan.document[-5:]) == ("A fan is a machine that moves air.", "c.txt")
    assert store.hierarchy().above["fan"][0].document.endswith(("a.txt", "c.txt"))
