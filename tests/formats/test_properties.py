"""Any word survives the whole way, and how rows are ordered or split never changes a score."""

import itertools
import json
import unicodedata

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

import dsmstore

SYNTAX = st.sampled_from("\"'`\\,;|#%_*?[]{}<>&$=+-@/. 0eé\u0301\u0085\u2028\u202e\ufeff\x1b")
ANY = st.characters(exclude_characters="\t\n\r\0", exclude_categories=["Cs", "Cn"])
WORD = st.text(SYNTAX | ANY, min_size=1, max_size=8).map(lambda text: unicodedata.normalize("NFC", text))
WORDS = st.sets(WORD.filter(lambda word: word == word.strip().lstrip("\ufeff")), min_size=12, max_size=30)
ROWS = st.lists(
    st.tuples(*map(st.sampled_from, ("abcde", "lm", "vwxyz")), st.sampled_from([0.1, 0.7, 1, 3, 1e6, -0.2])), min_size=8
)


@settings(max_examples=8)
@given(words=WORDS, kind=st.sampled_from(["tsv", "csv", "jsonl", "parquet"]))
def test_any_word_survives_ingest_sql_and_every_exact_format(tmp_path_factory, cli, words, kind):
    folder, rows = tmp_path_factory.mktemp("words"), [(word, word, word, 2.0) for word in sorted(words)]
    frame, path = pl.DataFrame(rows, ["word", "link", "context", "weight"], orient="row"), folder / f"in.{kind}"
    {
        "tsv": lambda path: frame.write_csv(path, separator="\t", quote_style="never"),
        "csv": frame.write_csv,
        "jsonl": frame.write_ndjson,
        "parquet": frame.write_parquet,
    }[kind](path)
    store = dsmstore.ingest(folder / "store", path)
    assert store.sql("FROM features ORDER BY word").rows() == rows
    assert store.score([(word, word) for word in words])["cosine"].to_list() == [1] * len(words)
    assert store.sql("SELECT cosine($word, $word)", {"word": max(words)}).item() == 1

    def printed(format):
        return cli("sql", store.path, "FROM tuples ORDER BY word", "--format", format).stdout_bytes

    assert [line.decode().split("\t") for line in printed("tsv").splitlines()[1:]] == [[*map(str, row)] for row in rows]
    assert [tuple(json.loads(line).values()) for line in printed("jsonl").splitlines()] == rows
    assert pl.read_parquet(printed("parquet")).rows() == rows


@settings(max_examples=6)
@given(rows=ROWS, data=st.data(), weighting=st.sampled_from(["none", "lmi", "ppmi"]))
def test_the_order_of_rows_and_their_split_into_files_never_change_a_score(tmp_path_factory, rows, data, weighting):
    folder, shuffled = tmp_path_factory.mktemp("order"), data.draw(st.permutations(rows))
    cuts = [0, *sorted(data.draw(st.sets(st.integers(1, len(rows) - 1), min_size=1, max_size=3))), len(rows)]

    def file(name, rows):
        """The title keeps two files with the same rows from being one source."""
        lines = [[name], ["word", "link", "context", "weight"], *rows]
        (folder / name).write_text("".join("\t".join(map(str, line)) + "\n" for line in lines))
        return folder / name

    whole = dsmstore.ingest(folder / "whole", file("all", rows), weighting=weighting)
    first, *others = (file(f"part{start}", shuffled[start:stop]) for start, stop in itertools.pairwise(cuts))
    split = dsmstore.ingest(folder / "split", first, weighting=weighting)
    split.ingest(*others, weighting=weighting)
    pairs, measures = list(itertools.product("abcde", repeat=2)), ["invcl", "cosine", "balapinc", "apsyn", "slqs"]
    assert split.score(pairs, measures).equals(whole.score(pairs, measures))
    assert split.discover(k=3).equals(whole.discover(k=3))
