import bz2
import gzip
import json
import lzma

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dsmstore
from dsmstore.formats.tables import delimited
from dsmstore.formats.tables import table as tables
from dsmstore.formats.tables.layout import Layout
from dsmstore.formats.tables.regular import split_regular

ROWS = [("cat", "obj", "feed", 1.5), ("dog", "sbj", "bark", 2.0), ("émeu", "sbj", "run", 30.0)]
TSV = "cat\tobj\tfeed\t1.5\ndog\tsbj\tbark\t2\némeu\tsbj\trun\t30\n"
NAMES = ["word", "link", "context", "weight"]
FRAME = pl.DataFrame(ROWS, NAMES, orient="row")
AWKWARD = [
    '"',
    "'",
    "\\",
    "#tag",
    "null",
    "NA",
    "nan",
    "true",
    "007",
    "1e5",
    "sea lion",
    "x-ray-n",
    "café",
    "猫",
    '"a',
    "a,b",
]
ZSTD = pa.compress(TSV.encode(), "zstd", asbytes=True)


def tuples(store):
    return store.sql("FROM tuples ORDER BY ALL").rows()


SAME = {
    "plain.tsv": TSV,
    "no-extension": TSV,
    "g[1].tsv": TSV,
    "word=x/it's.tsv": TSV,
    "tabs.csv": TSV,
    "commas.csv": TSV.replace("\t", ","),
    "comma-space.csv": TSV.replace("\t", ", "),
    "quoted.csv": '"cat","obj","feed","1.5"\n"dog", "sbj",bark,2\n"émeu","sbj","run",30\n',
    "quoted.tsv": '"cat"\t"obj"\t"feed"\t1.5\n"dog"\t"sbj"\t"bark"\t2\n"émeu"\t"sbj"\t"run"\t30\n',
    "semicolons.csv": TSV.replace("\t", ";").replace(".", ","),
    "spaces.txt": TSV.replace("\t", " "),
    "aligned.txt": " " + TSV.replace("\t", "   ").replace("\n", " \n "),
    "bom-crlf.tsv": "\ufeff" + TSV.replace("\n", "\r\n"),
    "mixed-ends.tsv": TSV.replace("\n", "\r\n", 1).replace("2\n", "2\r"),
    "blank-rows.tsv": "\n" + TSV.replace("\n", "\n\n \n\t\t\t\n"),
    "padded.tsv": TSV.replace("\t", " \t\u00a0"),
    "no-final-newline.tsv": TSV.rstrip(),
    "empty-column.csv": TSV.replace("\t", ",").replace("\n", ",\n"),
    "decomposed.tsv": TSV.replace("é", "e\u0301"),
    "header.tsv": "Word\tLink\tContext\tWeight\n" + TSV,
    "title.csv": "Counts, spring\n\nword,link,context,weight\n" + TSV.replace("\t", ","),
    "reordered.csv": FRAME[NAMES[::-1]].write_csv(),
    "lines.jsonl": FRAME.write_ndjson(),
    "blank-lines.json": "\n\n".join(json.dumps(row) for row in FRAME.to_dicts()),
    "packed.tsv.gz": gzip.compress(TSV[:9].encode()) + gzip.compress(TSV[9:].encode()),
    "packed.tsv.bz2": bz2.compress(TSV.encode()),
    "packed.tsv.xz": lzma.compress(TSV.encode()),
    "packed.tsv.zst": ZSTD,
}


@pytest.mark.parametrize("name", SAME)
def test_files_as_people_save_them(store_of, write, name):
    write("wrong\tfile\tread\t1\n", "g1.tsv")
    assert tuples(store_of(SAME[name], name)) == ROWS


def test_the_command_reads_them_too(tmp_path, write, cli):
    cli("ingest", tmp_path / "s", *(write(content, name) for name, content in SAME.items()))
    store = dsmstore.open(tmp_path / "s")
    sources = len(store.info().filter(kind="source"))
    assert sources == len({content for content in SAME.values() if isinstance(content, str)})
    assert tuples(store) == [(*row[:3], row[3] * sources) for row in ROWS]


def test_tables(store_of, tmp_path):
    FRAME.write_parquet(tmp_path / "t.parquet")
    FRAME.write_ipc(tmp_path / "t.arrow")
    categories = FRAME.with_columns(pl.col("link").cast(pl.Categorical))
    frames = [FRAME, categories, FRAME.to_arrow(), pd.DataFrame(ROWS, index=[7, 8, 9])]
    for source in [tmp_path / "t.parquet", tmp_path / "t.arrow", *frames]:
        assert tuples(store_of(source)) == ROWS


def test_folders_globs_and_standard_input(tmp_path, write, cli):
    for number, row in enumerate(ROWS):
        write([row], f"parts/{number}.tsv")
    write("", "parts/_SUCCESS")
    for number, source in enumerate([tmp_path / "parts", tmp_path / "parts/*.tsv", "-"]):
        cli("ingest", tmp_path / f"s{number}", source, input=TSV)
        assert tuples(dsmstore.open(tmp_path / f"s{number}")) == ROWS


def test_empty_parts_of_a_folder_are_passed_over(tmp_path, write, cli):
    empty = write("", "parts/0.csv")
    write("word,link,context,weight\n", "parts/1.csv")
    assert "the file is empty" in cli("ingest", tmp_path / "s", empty.parent, code=3).stderr
    full = write(TSV, "parts/2.csv")
    cli("ingest", tmp_path / "s", empty, full, code=3)
    assert "Passed over 2 empty files" in cli("ingest", tmp_path / "s", empty.parent).stderr
    assert tuples(dsmstore.open(tmp_path / "s")) == ROWS


def test_a_store_in_an_awkward_folder(tmp_path, write):
    dsmstore.ingest(tmp_path / "word=x/g1", write("wrong\tstore\tread\t1\n"))
    store = dsmstore.ingest(tmp_path / "word=x/g[1]", write(TSV))
    moved = store.path.rename(tmp_path / "word=x/it's g[1]?")
    assert tuples(dsmstore.open(moved)) == ROWS
    assert dsmstore.open(moved).score(("cat", "cat"))["cosine"].item() == 1


def test_three_columns(store_of):
    assert tuples(store_of("car red 5\ncar blue 1\n")) == [("car", "with", "blue", 1), ("car", "with", "red", 5)]
    assert tuples(store_of("a\tb\tc\na\tb\tc\n")) == [("a", "b", "c", 2)]


def test_other_columns(store_of):
    text = "noun\trel\tverb\tf\tmode\nnan\tobj\tsee\t2\twritten\nnan\tobj\tsee\t3\tspoken\n"
    with pytest.raises(dsmstore.InputError, match=r"noun, rel, verb, f, mode.*--columns"):
        store_of(text)
    assert tuples(store_of(text, columns="noun,rel,verb,f")) == [("nan", "obj", "see", 5)]
    assert tuples(store_of("7\tc\tw\tl\n", columns=[3, 4, 2, 1])) == [("w", "l", "c", 7)]
    with pytest.raises(dsmstore.InputError, match="--columns"):
        store_of("word\tcontext\tstrength\na\tb\t2\n")


def test_words_are_literal(store_of):
    rows = sorted((word, word, word, 1) for word in AWKWARD)
    store = store_of(rows)
    assert tuples(store) == rows
    assert store.score([(word, word) for word in AWKWARD])["cosine"].to_list() == [1] * len(AWKWARD)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a\tb\tc", "3 fields, not 4"),
        ("a\tb\tc\t1\t2", "5 fields, not 4"),
        (" \tb\tc\t1", "word is empty"),
        ("a\t\tc\t1", "link is empty"),
        ("a\tb\tc\t", "weight '' is not a finite number"),
        *((f"a\tb\tc\t{weight}", f"'{weight}' is not a finite number") for weight in ("abc", "nan", "inf", "1e999")),
        ("a\tb\tc\t1,234", "reads two ways"),
        ("a\tb\tc\t1e40", "outside"),
        ("a" * 1001 + "\tb\tc\t1", "longer than 1,000"),
        ("a\tb\tc\t" + "1" * 2**20, "line is longer"),
    ],
    ids=lambda value: value[:25],
)
def test_a_bad_row_gives_file_line_and_cause(zoo, write, monkeypatch, row, cause):
    monkeypatch.setattr(tables, "BLOCK_BYTES", 1)  # the row lies in a later block
    before = {path: path.read_bytes() for path in zoo.path.rglob("*") if path.is_file()}
    path = write("word\tlink\tcontext\tweight\n\n" + TSV * 2000 + row + "\n" + TSV, "bad.tsv")
    with pytest.raises(dsmstore.InputError, match=rf"bad.tsv, line 6003: .*{cause}"):
        zoo.ingest(path)
    assert {path: path.read_bytes() for path in zoo.path.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", 'a,b,c,1\n"x,b,c,1\nd,e,f,1\ny",b,c,1\n', "line 2: a quote is not closed"),
        ("t.csv", 'a,b,c,1\nd,e,f,"1\n', "line 2: a quote is not closed"),
        ("t.csv", 'a,b,c,1\nd,e,f,1\n"a\tb",b,c,1\n', "line 3: .*holds a tab"),
        ("t.csv", "a;b;c;1,5\nd;e;f;1.234\n", "line 2: .*reads two ways"),
        ("t.jsonl", FRAME.write_ndjson() + "{broken\n", "line 4: .*not a JSON object"),
        ("t.tsv", TSV.encode("latin-1"), "line 3: .*not UTF-8.*--encoding"),
        ("t.tsv", TSV.encode("utf-16"), "--encoding"),
        ("t.tsv", "", "empty"),
        ("t.tsv", "word\tlink\tcontext\tweight\n", "no tuples"),
        ("t.xlsx", b"PK\x03\x04\x14\0\0\0", "workbook"),
        ("t.tsv.zst", ZSTD[:-5], "cut short"),
        ("t.tsv.gz", gzip.compress(TSV.encode())[:-8] + bytes(8), "damaged"),
        ("t.tsv.xz", lzma.compress(TSV.encode())[:-9], "cut short"),
        ("t.parquet", b"PAR1 and no more", "damaged"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_leave_nothing_behind(store_of, cli, tmp_path, name, content, message):
    with pytest.raises(dsmstore.InputError, match=message) as error:
        store_of(content, name)
    assert cli("ingest", tmp_path / "s", tmp_path / name, code=3).stderr == f"Error: {error.value}\n"
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_encodings(store_of, encoding):
    assert tuples(store_of(TSV.encode(encoding), encoding=encoding)) == ROWS


def test_commas_are_read_by_the_rest_of_the_file(store_of):
    assert [row[3] for row in tuples(store_of("a;b;c;1,234\nd;e;f;0,5\ng;h;i;1.000,5\n"))] == [1.234, 0.5, 1000.5]
    assert [row[3] for row in tuples(store_of("a\tb\tc\t1,234\nd\te\tf\t1,000.5\n"))] == [1234, 1000.5]


def test_skipped_rows_are_counted_and_saved(tmp_path, write, cli):
    result = cli("ingest", tmp_path / "s", write(TSV + "short\nx\ty\tz\tabc\n"), "--skip-bad-rows")
    assert "Skipped 2 bad rows" in result.stderr
    (saved,) = (tmp_path / "s").rglob("skipped-*")
    assert str(saved) in result.stderr
    assert [line.split("\t")[0] for line in saved.read_text().splitlines()] == ["line", "4", "5"]
    assert tuples(dsmstore.open(tmp_path / "s")) == ROWS


CELLS = st.text("ab é1", max_size=20)
ENDINGS = st.sampled_from([None] * 20 + ["\n", "\r\n", "\r", "\n\n", "\t\n"])


@settings(max_examples=200)
@given(st.lists(st.tuples(CELLS, CELLS, CELLS, ENDINGS), max_size=12), st.sampled_from(["\n", "\r\n"]))
def test_the_short_cut_gives_arrows_cells_or_declines(lines, ending):
    lines = [(*line[:3], line[3] or ending) for line in lines]
    layout = Layout("\t", False, 3, None, 0, [["a", "b", "1"]])
    block = (f"first\tfull\tline{ending}" + "".join("\t".join(line[:3]) + line[3] for line in lines)).encode()
    fast, arrow = split_regular(block, layout), delimited.split_block(block, layout)
    if fast is None:
        assert any(line[3] != ending or len("".join(line)) < 9 for line in lines)
    else:
        assert (fast.to_pylist(), len(fast)) == (arrow.table.to_pylist(), arrow.lines)


def test_the_short_cut_with_more_words_than_its_table_holds(store_of, monkeypatch):
    monkeypatch.setattr(delimited, "WORTH_A_KERNEL", 0)
    monkeypatch.setattr("dsmstore.formats.tables.regular.EXPECTED_WORDS", 16)
    rows = [(f"a long word {n % 50}", "link", f"c{n % 7}", 1) for n in range(700)]
    assert tuples(store_of(rows)) == sorted({(*row[:3], 2) for row in rows})
    with pytest.raises(dsmstore.InputError, match="line 701: the link is empty"):
        store_of([*rows, ("word", " ", "context", 1)])


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("has_last_ending", [True, False])
def test_the_short_cut_with_quotes_and_the_longest_words(store_of, tmp_path, monkeypatch, ending, has_last_ending):
    monkeypatch.setattr(delimited, "WORTH_A_KERNEL", 0)
    words = ['5" disk', 'a"', *("x" * n + last for n in (7, 8, 15, 16, 23, 24, 63, 64, 999) for last in "abé")]
    rows = [(word, "link", other, 1.5) for word in words for other in words]
    text = ending.join("\t".join(map(str, row)) for row in rows) + ending * has_last_ending
    (tmp_path / "long.tsv").write_bytes(text.encode())
    assert tuples(store_of(tmp_path / "long.tsv")) == sorted(rows)


def test_other_tools_files(shared, store_of):
    bnc = store_of(shared / "formats/bnc-verb-noun.tsv.gz", columns="noun,rel,verb,f")
    assert bnc.sql("SELECT count(*), bool_or(word = 'nan') FROM tuples").row(0) == (237_400, True)
    for name in ("dissect.sm", "jobimtext-dependencies.csv", "jobimtext-word-feature.csv"):
        lines = (shared / "formats" / name).read_text().splitlines()
        total = store_of(shared / "formats" / name).sql("SELECT sum(weight) FROM tuples").item()
        assert total == sum(float(line.split()[-1]) for line in lines)
