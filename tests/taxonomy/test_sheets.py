"""What reviewers do to a sheet, besides filling in its decisions."""

import polars as pl
import pytest

from dsmstore.errors import UsageError

HEADER = "hyponym,hypernym,decision,suggested,proposed\n"


def test_a_nearer_parent_leaves_the_old_one_true(store, write):
    rows = "lynx,cat,,,animal\npear,stone fruit,,,fruit\nfox,fruit,,,animal\nbear,qq,,,animal"
    decisions = store.review(write(HEADER + rows, "a.csv"))
    assert decisions.filter(decision="reject")["hyponym"].to_list() == ["bear", "fox"]
    assert len(decisions.filter(decision="accept")) == 4


def test_a_suggested_parent_is_decided_as_it_stands(store, write):
    rows = "pear,,yes,fruit,\nplum,,no,fruit,\nmango,,,fruit,\nlion,cat,yes,animal,"
    decisions = store.review(write(HEADER + rows, "a.csv"))
    assert decisions.rows() == [("lion", "cat", "accept"), ("pear", "fruit", "accept"), ("plum", "fruit", "reject")]


def test_a_deleted_parent_is_rejected(store, write):
    assert store.review(write(HEADER + "lion,,,,cat\nqq,,,,", "a.csv")).rows() == [("lion", "cat", "reject")]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
@pytest.mark.parametrize("change", [{"decision": "accept"}, {"hypernym": "fruit"}])
def test_a_sheet_is_not_replaced_until_it_is_recorded(store, tmp_path, name, change):
    path = tmp_path / name
    store.taxonomy(["lion", "cat"], output=path)
    sheet = store.taxonomy(["lion", "cat"], output=path).with_columns(**{k: pl.lit(v) for k, v in change.items()})
    (sheet.write_csv if name == "a.csv" else sheet.write_excel)(path)
    filled = path.read_bytes()
    with pytest.raises(UsageError, match="decisions that the store lacks"):
        store.taxonomy(["lion", "cat"], output=path)
    assert path.read_bytes() == filled
    store.review(path)
    assert "accepted" in store.taxonomy(["lion", "cat"], output=path)["status"]


def test_the_command_keeps_a_sheet_with_a_slip_and_replaces_other_files(store, cli, write):
    terms = write("lion\ncat\n")
    slip = write(HEADER + "lion,cat,acept,,cat", "a.csv")
    assert "decisions that the store lacks" in cli("taxonomy", store.path, "--terms", terms, "-o", slip, code=2).stderr
    for number, text in enumerate(["", "a,b\n1,2\n", "hyponym,hypernym,score\nlion,cat,1\n"]):
        other = write(text, f"{number}.csv")
        cli("taxonomy", store.path, "--terms", terms, "-o", other)
        assert pl.read_csv(other)["hyponym"].to_list() == ["lion", "cat"]


def test_the_notes_count_only_what_is_to_be_placed(store, cli, write):
    command = "taxonomy", store.path, "--terms", write("lion\ncat\nqq\n")
    assert "Placed 3 of 3 concepts" in cli(*command, "--root", "animal").stderr
    assert cli(*command, "--suggest", 2).stderr == ""
