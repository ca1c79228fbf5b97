"""What reviewers and their spreadsheets do to a sheet."""

import csv
import datetime

import polars as pl
import pytest
import xlsxwriter

import dsmstore
from dsmstore import InputError, UsageError
from dsmstore.formats.outputs.sheets import sheet
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy, Synonym

HEADER = "hyponym,hypernym,decision,proposed\n"
ANIMALS = [("lion", "cat"), ("cat", "animal"), ("pear", "fruit")]
FRAGILE = [
    ("Oct-4", "protein"),
    ("Oct-4 variant", "Oct-4"),
    ("agent", "007"),
    ("1:2", "ratio"),
    ("parc", "éolien à pale"),
]


def rows_for(edges, changes=None, **fields):
    """The rows that dsmstore writes for these edges, with `changes` by hyponym."""
    edges = [edge if isinstance(edge, Edge) else Edge(*edge, 0.6, origin="text") for edge in edges]
    labels = dict.fromkeys(label for edge in edges for label in edge[:2])
    table = sheet(Hierarchy([Concept(label, definition=f"Une idée de {label}.") for label in labels], edges, **fields))
    return [row | (changes or {}).get(row["hyponym"], {}) for row in table.to_pylist()]


@pytest.fixture
def saved(tmp_path):
    def saved(rows, without=(), **options):
        with (tmp_path / "a.csv").open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.DictWriter(
                file, [name for name in rows[0] if name not in without], extrasaction="ignore", **options
            )
            writer.writeheader()
            writer.writerows(rows)
        return tmp_path / "a.csv"

    return saved


def workbook(path, rows):
    with xlsxwriter.Workbook(path, {"default_date_format": "d-mmm"}) as book:
        page = book.add_worksheet()
        for number, cells in enumerate([list(rows[0]), *(row.values() for row in rows)]):
            for column, cell in enumerate(cells):
                page.write_formula(number, column, "=NA()", None, cell) if cell == "#N/A" else page.write(
                    number, column, cell
                )
    return path


@pytest.mark.parametrize("saving", [{}, {"delimiter": ";"}, {"quoting": csv.QUOTE_ALL}])
def test_a_saved_sheet_is_recorded(store, saved, saving):
    changes = {
        "lion": {"decision": " Yes"},
        "pear": {"decision": "REJECT"},
        "=x": {"hyponym": "'=x", "hypernym": "fruit"},
    }
    rows = [row | {"note": "two\nlines"} for row in rows_for([*ANIMALS, ("y", "=x")], changes)]
    expected = [("=x", "fruit", "accept"), ("lion", "cat", "accept"), ("pear", "fruit", "reject")]
    assert store.review(saved(rows, **saving)).rows() == expected


def test_an_untouched_sheet_decides_nothing(store, cli, tmp_path, caplog):
    for name in ("a.xlsx", "a.csv"):
        store.taxonomy(["lion", "cat", "Oct-4", "-é", "007"], output=tmp_path / name)
        assert "no new decision" in cli("review", store.path, tmp_path / name).stderr
    assert not [record for record in caplog.records if record.name.startswith("fastexcel")]


def test_drop_rename_and_definition(store, saved):
    changes = {"pear": {"decision": "drop"}, "cat": {"rename": "feline"}, "lion": {"definition": "A big cat."}}
    changes["fruit"] = {"definition": ""}
    assert store.review(saved(rows_for(ANIMALS, changes))).rows() == [
        ("cat", None, "rename", "feline", None),
        ("fruit", None, "define", None, None),
        ("lion", None, "define", None, "A big cat."),
        ("pear", None, "drop", None, None),
    ]


def test_the_order_the_groups_and_the_synonyms(store, saved):
    obvious = [Edge(f"{kind} blade", "blade", 0.9, origin="spelling") for kind in ("rotor", "fan", "grass")]
    synonyms = [Synonym("vane", "blade", 0.7), Synonym("lion", "cat", 0.6)]
    rows = rows_for([*obvious, ("vane", "part"), ("lion", "part")], synonyms=synonyms, top_level=["part"])
    assert [row["status"] for row in rows] == [
        "top",
        *["proposed"] * 2,
        *["synonym"] * 2,
        "unplaced",
        *["proposed"] * 3,
    ]
    assert [row["group"] for row in rows[5:]] == [None, "blade", "blade", "blade"]
    for number, decision in {0: "yes", 3: "yes", 4: "no", 6: "accept group", 8: "reject"}.items():
        rows[number]["decision"] = decision
    assert store.review(saved(rows)).rows() == [
        ("fan blade", "blade", "accept"),
        ("grass blade", "blade", "reject"),
        ("lion", "cat", "different"),
        ("part", None, "add"),
        ("rotor blade", "blade", "accept"),
        ("vane", "blade", "same"),
    ]


def test_a_nearer_parent_leaves_the_old_one_true(store, write):
    rows = "lynx,cat,,animal\npear,stone fruit,,fruit\nfox,fruit,,animal\nbear,qq,,animal"
    decisions = store.review(write(HEADER + rows, "a.csv"))
    assert decisions.filter(decision="reject")["hyponym"].to_list() == ["bear", "fox"]
    assert len(decisions.filter(decision="accept")) == 4


def test_a_deleted_parent_is_rejected(store, write):
    assert store.review(write(HEADER + "lion,,,cat\nqq,,,", "a.csv")).rows() == [("lion", "cat", "reject")]


@pytest.mark.parametrize("term", ["pear", "fruit"])
def test_a_second_correction_replaces_the_first(store, saved, term):
    for parent in ("machien", "machine"):
        store.review(saved(rows_for(ANIMALS, {term: {"hypernym": parent}})))
    assert store.decisions().accepted == [(term, "machine")]


def test_a_correction_in_the_next_sheet_replaces_the_first(store, saved):
    store.review([("qq", "Machiens", "accept")])
    rows = rows_for([Edge("qq", "machien", 1, "accepted")], {"qq": {"hypernym": "machine"}})
    assert store.review(saved(rows)).rows() == [("qq", "machien", "reject"), ("qq", "machine", "accept")]


def test_a_copied_row_gives_a_second_parent_or_another_term(store, saved):
    rows = rows_for(ANIMALS, {"lion": {"decision": "accept"}})
    lion = next(row for row in rows if row["hyponym"] == "lion")
    store.review(saved([*rows, lion | {"hypernym": "predator"}, lion | {"hyponym": "puma"}]))
    assert store.review().rows() == [
        ("lion", "cat", "accept"),
        ("lion", "predator", "accept"),
        ("puma", "cat", "accept"),
    ]
    with pytest.raises(InputError, match="the term was 'lion', and is now 'leo'"):
        store.review(saved(rows_for(ANIMALS, {"lion": {"hyponym": "leo"}})))


def test_an_edge_against_a_given_one_is_refused(store, saved):
    rows = rows_for([Edge("turbine", "machine", 1, "given")], {"machine": {"hypernym": "turbine"}})
    with pytest.raises(InputError, match="cycle: machine → turbine → machine"):
        store.review(saved(rows))


@pytest.mark.parametrize("cell", ["#N/A", "?", "-", "reject", "no", "2027-10-04 00:00:00", "Ã©olienne"])
def test_what_is_no_parent_is_refused(store, saved, tmp_path, cell):
    rows = rows_for(ANIMALS, {"cat": {"hypernym": cell}})
    for path in (saved(rows), workbook(tmp_path / "a.xlsx", rows)):
        with pytest.raises(InputError, match="line 2"):
            store.review(path)


def test_dates_and_numbers_are_known_by_what_was_written(store, tmp_path):
    values = {"Oct-4": datetime.date(2027, 10, 4), "007": 7, "1:2": datetime.time(1, 2)}
    rows = rows_for(FRAGILE, {child: {"decision": "accept"} for child, _ in FRAGILE} | {"ratio": {"hypernym": "007"}})
    rows = [{name: values.get(cell, cell) for name, cell in row.items()} for row in rows]
    store.review(workbook(tmp_path / "a.xlsx", rows))
    assert store.review().rows() == sorted((*edge, "accept") for edge in [*FRAGILE, ("ratio", "007")])


@pytest.mark.parametrize(
    "garble",
    [
        lambda content: content.decode("cp1252", "replace").encode(),
        lambda content: content.decode("cp1251", "replace").encode(),
        lambda content: content.decode().encode("ascii", "replace"),
    ],
)
def test_a_sheet_in_the_wrong_encoding_is_known_by_what_was_written(store, saved, garble):
    path = saved(rows_for(FRAGILE, {"parc": {"decision": "accept"}, "éolien à pale": {"hypernym": "machine"}}))
    path.write_bytes(garble(path.read_bytes().removeprefix(b"\xef\xbb\xbf")))
    assert store.review(path).rows() == [("parc", "éolien à pale", "accept"), ("éolien à pale", "machine", "accept")]


def test_a_correction_is_recorded_or_refused_when_columns_are_gone(store, saved):
    rows = rows_for(ANIMALS, {"pear": {"hypernym": "qq"}})
    with pytest.raises(InputError, match="proposed and row_key are gone"):
        store.review(saved(rows, without=["proposed", "row_key"]))
    assert store.review(saved(rows, without=["proposed"])).rows() == [
        ("pear", "fruit", "reject"),
        ("pear", "qq", "accept"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hyponym,hypernym,decision,Decision\na,b,,accept\n", "two columns hold the decision"),
        ("hyponym,hypernym,score\na,b,1\n", "no column named decision"),
    ],
)
def test_a_sheet_needs_one_column_of_decisions(store, write, text, message):
    with pytest.raises(InputError, match=message):
        store.review(write(text, "a.csv"))


def test_a_sheet_shows_the_decisions_and_overrules_no_later_one(store, other, tmp_path):
    store.decide([("lion", "cat", "accept"), ("pear", "cat", "reject"), ("puss", "cat", "same"), ("qq", "", "drop")])
    store.decide([("pear", "A fruit.", "define"), ("plum", "prune", "rename")])
    shown = store.taxonomy(["lion", "cat", "pear"], output=tmp_path / "a.xlsx")
    assert other.review(tmp_path / "a.xlsx").equals(store.review())
    store.decide([("lion", "cat", "undo"), ("pear", "cat", "accept"), ("qq", "", "undo"), ("pear", "Sweet.", "define")])
    later = store.review()
    assert store.review(tmp_path / "a.xlsx").equals(later)
    undone = shown.filter(pl.col("decision").is_not_null()).with_columns(decision=pl.lit("undo"))
    assert other.review(undone).is_empty()


def test_a_sheet_that_does_not_fit_is_refused(store):
    tight = dsmstore.open(store.path, memory_limit="100MB")
    with pytest.raises(UsageError, match="Give --memory-limit 150MB"):
        tight.review(pl.DataFrame({"hyponym": ["a"] * 90_000, "hypernym": "b", "decision": "accept"}))
