import csv
import io
import json

import polars as pl
import pytest

from tests.manual import on_a_terminal

WORDS = sorted(['"', "=1+1", "-ish", "@home", "a,b", "007", "[red]x", "\\n", "猫"])
QUERY = "SELECT word, -weight AS weight, NULL::DOUBLE AS nothing FROM tuples ORDER BY word"


@pytest.fixture
def store(store_of):
    return store_of([(word, "l", "c", 0.1) for word in WORDS]).path


def test_exact_formats(store, cli, tmp_path):
    assert cli("sql", store, QUERY).stdout == "word\tweight\tnothing\n" + "".join(f"{w}\t-0.1\t\n" for w in WORDS)
    expected = [{"word": word, "weight": -0.1, "nothing": None} for word in WORDS]
    assert list(map(json.loads, cli("sql", store, QUERY, "--format", "jsonl").stdout.splitlines())) == expected
    assert pl.read_parquet(cli("sql", store, QUERY, "--format", "parquet").stdout_bytes).to_dicts() == expected
    cli("sql", store, QUERY, "-o", tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet").to_dicts() == expected


def test_csv_keeps_formulas_as_text(store, cli):
    rows = list(csv.reader(io.StringIO(cli("sql", store, QUERY, "--format", "csv").stdout)))
    assert rows[1:] == [["'" * (word[0] in "=-@") + word, "-0.1", ""] for word in WORDS]


def test_a_table_aligns_and_shows_control_characters(store, cli):
    query = "FROM (VALUES ('猫', 0.5::DOUBLE), (chr(27) || '[2J', NULL)) AS t(word, score)"
    assert cli("sql", store, query, "--format", "table").stdout.splitlines() == [
        "word      score",
        "───────  ──────",
        "猫       0.5000",
        "\\x1b[2J    NULL",
    ]


def test_output_never_destroys_anything(store, cli, write):
    pairs = write("007\t猫\n")
    assert "is an input" in cli("score", store, "--pairs", pairs, "-o", pairs, code=2).stderr
    cli("sql", store, "SELECT 1 AS one", "-o", own := pairs.with_name("own.csv"))
    assert "is an input" in cli("sql", store, f"FROM '{own}'", "-o", own, code=2).stderr
    assert "not written by dsmstore" in cli("sql", store, "SELECT 1", "-o", pairs, code=2).stderr
    assert "inside the store" in cli("info", store, "-o", store / "manifest.json", "--format", "tsv", code=2).stderr
    cli("sql", store, "SELECT if(range < 99999, 1, error('late')) FROM range(100000)", "-o", own, code=1)
    assert (pairs.read_text(), own.read_text()) == ("007\t猫\n", "one\n1\n")
    assert [path.name for path in pairs.parent.glob(".*")] == [".dsmstore-written"]


def test_no_command_lets_a_word_reach_the_terminal_or_the_engine_as_code(store_of, cli, tmp_path):
    words = ["\x1b]0;title\x07", f"'); COPY words TO '{tmp_path}/ran'; --", "[/red]{0}%s$u", "\u202eevil"]
    rows = [(word, link, other, 2) for word in words for other in words for link in (word, "isa")]
    store = store_of(rows, "\x1b[2J.tsv").path
    for command in (["discover", "--all"], ["explain", *words[:2]], ["score", words[1], words[0] + "x"], ["info"]):
        shown = cli(command[0], store, *command[1:], "--format", "table").output
        assert "\\x1b" in shown and not {"\x1b", "\x07", "\u202e"} & set(shown)
    assert not (tmp_path / "ran").exists()


def test_a_terminal_gets_lines_that_fit_unless_only_the_last_text_is_long(zoo, tmp_path):
    def lines(columns, options=""):
        command = f'COLUMNS=50 dsmstore sql {zoo.path} "SELECT {columns}" {options}'
        return on_a_terminal(command, tmp_path)[2].splitlines()

    wide = "repeat('猫', 40) AS a, 12345 AS n, repeat('b', 80) AS b"
    assert lines(wide)[2] == f"{'猫' * 9} …  12345  {'b' * 19}…"
    assert lines(wide, "--format table")[2] == f"{'猫' * 40}  12345  {'b' * 80}"
    assert lines("12345 AS n, repeat('b', 80) AS b")[2] == f"12345  {'b' * 80}"
