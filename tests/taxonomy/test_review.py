import csv

import polars as pl

from training.taxonomy.lists import fields

TERMS = ["lion", "cat", "animal", "pear", "fruit", "qq"]
WIDGETS = [f"{start} widget" for start in ("red", "blue", "old", "tiny", "odd", "flat")]
# Families with more members than the reviewer has placed, which are everyone's candidates already.
CROWD = [
    f"{start}{head}{head}x"
    for head in "abcdefghijklmnopqrstuvwxy"
    for start in ("", *(f"{n}q " for n in "bcdfghjklmnprstvw"))
]


def parents(store, terms=TERMS, **options):
    return dict(store.taxonomy(terms, **options)["hyponym", "hypernym"].rows())


def edited(store, path, changes, terms=TERMS, **saving):
    """A sheet in which some cells are changed, saved as a spreadsheet does."""
    store.taxonomy(terms, output=path, prior=False)
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [row | {"note": "two\nlines"} | changes.get(row["hyponym"], {}) for row in csv.DictReader(file)]
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **saving)
        writer.writeheader()
        writer.writerows(rows)
    return path


def test_the_sheet_has_a_row_for_every_term(store, cli, write, tmp_path):
    cli("taxonomy", store.path, "--terms", write("\n".join(TERMS)), "-o", tmp_path / "a.csv")
    sheet = pl.read_csv(tmp_path / "a.csv")
    assert sorted(sheet["hyponym"]) == sorted(TERMS)
    assert sheet["decision"].null_count() == len(TERMS)
    lion, qq = (sheet.row(by_predicate=pl.col("hyponym") == term, named=True) for term in ("lion", "qq"))
    assert (lion["hypernym"], qq["hypernym"], qq["status"]) == ("cat", None, "unplaced")
    assert "The text says so 4 times." in lion["evidence"]
    assert lion["next_best"].startswith("animal")


def test_a_top_concepts_row_names_its_children_and_scores_are_short(store):
    sheet = store.taxonomy(["lion", "qq"], root="cat", format="sheet")
    assert sheet.filter(hyponym="cat")["evidence"].item() == "Directly below it: 'lion', 'qq'."
    assert all(score == round(score, 4) for score in sheet["score"].drop_nulls())


def test_a_workbook_and_a_frame(store, cli, tmp_path):
    sheet = store.taxonomy(TERMS, output=tmp_path / "a.xlsx")
    assert "no new decision" in cli("review", store.path, tmp_path / "a.xlsx").stderr
    sheet.with_columns(decision=pl.lit("accept")).write_excel(tmp_path / "b.xlsx")
    assert len(store.review(tmp_path / "b.xlsx")) == len(sheet.filter(pl.col("status") != "unplaced")) >= 3
    assert store.review(sheet.with_columns(decision=pl.lit("undo"))).is_empty()


def test_a_correction_rejects_the_old_parent_unless_it_is_still_above(store, tmp_path):
    terms = [*TERMS, "wolf"]
    changes = {"pear": {"hypernym": "tree"}, "wolf": {"hypernym": "cat", "decision": "accept"}}
    decisions = store.review(edited(store, tmp_path / "a.csv", changes, terms))
    assert decisions.rows() == [("pear", "fruit", "reject"), ("pear", "tree", "accept"), ("wolf", "cat", "accept")]
    assert parents(store, terms).items() >= {"pear": "tree", "wolf": "cat"}.items()


def test_decisions_bind_everywhere_whatever_comes_later(store, write):
    plain = store.score([("pear", "fruit")], "hearst").rows()
    store.review([("Pears", "fruit", "no"), ("qq", "cat", "yes"), ("wolf", "fruit", "accept")])
    assert store.score([("pear", "fruit")], "hearst").rows() == plain
    store.ingest(write([("pear", "isa", "fruit", 50)]))
    assert store.taxonomy(TERMS, min_score=1).rows() == [("qq", "cat", 1)]
    for options in ({"min_score": 0}, {"root": "fruit"}, {"suggest": 9}):
        assert ("pear", "fruit") not in store.taxonomy(TERMS, **options)["hyponym", "hypernym"].rows()
    assert store.score([("wolf", "fruit"), ("qq", "cat"), ("pear", "fruit")], "hybrid")["hybrid"].to_list() == [1, 1, 0]
    assert store.discover("wolf", k=1).rows() == [("wolf", 1, "fruit", 1)]
    assert store.discover("qq", k=1).rows() == [("qq", 1, "cat", 1)]
    assert store.discover("cat", k=1, hyponyms=True).rows() == [("cat", 1, "qq", 1)]
    assert "fruit" not in store.discover("pear", k=50, examples=[("pear", "fruit")])["hypernym"]
    assert "pear" not in store.discover("fruit", k=50, hyponyms=True)["hyponym"]
    assert store.sql("SELECT hybrid('wolf', 'fruit'), (SELECT count(*) FROM decisions)").rows() == [(1, 3)]


def test_decisions_leave_an_extended_thesaurus_as_it_is(store, caplog):
    store.review([("tiger", "cat", "reject"), ("lion", "cat", "reject")])
    sheet = store.taxonomy(["lion", "tigers"], extend=[("tiger", "cat"), ("cat", "animal")], format="sheet")
    assert sheet.filter(pl.col("status") != "decided")["hyponym", "status"].rows() == [
        ("lion", "proposed"),
        ("tigers", "present"),
    ]
    assert sheet["hypernym"][0] != "cat"
    assert "differs from 1 decision, and stays as it is: tiger → cat" in caplog.text


def test_evaluation_ignores_decisions(store, write):
    gold = write([("pear", "fruit", True), ("lion", "cat", True), ("wolf", "fruit", False), ("cat", "pear", False)])
    before = store.evaluate_pairs(gold, "hybrid", samples=0)
    store.review([("pear", "fruit", "reject"), ("wolf", "fruit", "accept")])
    assert store.evaluate_pairs(gold, "hybrid", samples=0).equals(before)


def test_decisions_teach_the_ranker(store):
    first, *others = WIDGETS

    def score():
        ranking = store.taxonomy([first, *others, "widget", "gadget"], root="thing", suggest=9)
        return ranking.filter(hyponym=first, hypernym="gadget")["score"].sum()

    before = score()
    store.review([(kind, *decision) for kind in others for decision in (("gadget", "accept"), ("widget", "reject"))])
    assert score() > 1.5 * before


def test_accepted_siblings_place_a_term_without_a_root(store):
    first, *others = WIDGETS
    terms = [*CROWD, *WIDGETS, "gadget", "red rag"]
    assert parents(store, terms).get(first) != "gadget"
    store.review([(kind, "gadget", "accept") for kind in others])
    placed = store.taxonomy(terms).filter(hypernym="gadget")
    assert sorted(placed["hyponym"]) == sorted(WIDGETS)
    assert placed["score"][0] >= 5 / 9 - 1e-6


def test_a_review_makes_the_other_proposals_no_worse(store):
    field = next(one for one in fields() if one.name == "employment")
    right = {one.label: [*one.broader, *sorted(field.categories[one.label])] for one in field.concepts}

    def wrong(edges):
        edges = [edge[:2] for edge in edges if edge.hyponym in right and edge.status == "proposed"]
        return {(term, parent) for term, parent in edges if parent not in (*right[term], *field.ancestors[term])}

    first = store.hierarchy(list(right))
    doubtful, _, unplaced, _ = first.queue()
    rejected = wrong(doubtful[:30])
    accepted = [edge[:2] for edge in doubtful[:30] if edge.hyponym in right and edge[:2] not in rejected]
    accepted += [(term, right[term][0]) for term in sorted({*dict(rejected), *unplaced[:5]} & right.keys())]
    decided = [(*pair, "accept") for pair in accepted if pair[0] != pair[1]]
    store.review(decided + [(*pair, "reject") for pair in sorted(rejected)])
    assert len(wrong(store.hierarchy(list(right)).edges)) <= 1.3 * len(wrong(first.edges) - rejected)


def test_a_parent_that_the_reviewer_chose_is_weighed_for_every_term(store):
    terms = [*CROWD, *WIDGETS, "gadget", "qq"]
    store.review([(kind, "gadget", "accept") for kind in WIDGETS[1:]])
    assert ("qq", "gadget") in store.taxonomy(terms, suggest=99)["hyponym", "hypernym"].rows()


def test_a_head_that_is_rejected_again_and_again_gives_way(store):
    first, *others = WIDGETS
    terms = [*WIDGETS, "widget", "gadget"]
    assert parents(store, terms)[first] == "widget"
    store.review([(kind, *decision) for kind in others for decision in (("gadget", "accept"), ("widget", "reject"))])
    assert parents(store, terms)[first] == "gadget"


def test_terms_under_their_own_head_are_no_precedent(store):
    kinds = [widget.replace(" ", " wind ") for widget in WIDGETS]
    store.review([(kind, "wind widget", "accept") for kind in kinds])
    assert parents(store, [*kinds, "wind widget", "gas widget"]).get("gas widget") != "wind widget"


def test_synonyms_become_one_concept_until_that_is_undone(store):
    store.review([("lion", "cat", "same")])
    assert store.hierarchy(TERMS).concepts[0].labels == ("cat", "lion")
    assert store.review([("cat", "lion", "undo")]).is_empty()
    assert parents(store)["lion"] == "cat"


def test_only_what_is_new_or_changed(store, tmp_path):
    sheet = edited(store, tmp_path / "a.csv", {"cat": {"decision": "accept"}, "pear": {"decision": "reject"}})
    store.review(sheet)
    terms = [*TERMS, "plum"]
    assert sorted(store.taxonomy(terms, since=sheet, format="sheet", prior=False)["hyponym"]) == ["pear", "plum"]
    assert set(store.taxonomy(terms, undecided=True, format="sheet", prior=False)["hyponym"]) == {*terms} - {"cat"}


def test_the_roots_accepted_parent_is_not_put_under_it(store):
    store.review([("cat", "animal", "accept"), ("animal", "organism", "accept")])
    assert store.taxonomy(["cat"], root="animal")["hyponym", "hypernym"].rows() == [("cat", "animal")]
