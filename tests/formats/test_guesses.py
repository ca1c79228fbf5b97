"""Where a layout is a guess, one line says how the file was read. Where it reads two ways, the command stops."""

import logging
import subprocess
import sys

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import dsmstore
from dsmstore.errors import InputError, UsageError
from dsmstore.formats.inputs.examples import read_labelled_examples
from dsmstore.formats.inputs.pairs import read_pairs
from dsmstore.formats.inputs.terms import read_defined_terms, read_terms
from dsmstore.formats.inputs.tuples import TupleReader
from dsmstore.resources import Resources

RESOURCES = Resources(1, 1 << 30)
TABLE = pa.table({"word": ["lion"], "link": ["obj"], "context": ["feed"], "weight": [7]})


@pytest.fixture
def notes(caplog):
    caplog.set_level(logging.INFO, "dsmstore")
    return lambda: [message.partition(" with ")[2] for message in caplog.messages if message.startswith("Read ")]


def tuples(source, **options):
    (batch,) = TupleReader(source, RESOURCES, **options).batches()
    return list(zip(*(column.to_pylist() for column in batch[:3]), batch.weight, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "hyponym,hypernym,score,approved\nbat,bird,0.6,no\nrye,cereal crop,0.9,yes\n",
        "hyponym,hypernym,score,Looks right?\nbat,bird,0.6,N\nrye,cereal crop,0.9,Y\noat,tree,0.1,\n",
        "hyponym,hypernym,score,wrong\nbat,bird,0.6,TRUE\nrye,cereal crop,0.9,FALSE\n",
        "hyponym,hypernym,score,True/False\nbat,bird,0.6,FALSE\nrye,cereal crop,0.9,TRUE\n",
        "hyponym,hypernym,score,Accept or reject?\nbat,bird,0.6,reject\nrye,cereal crop,0.9,accept\n",
        "hyponym,hypernym,score,Reject?\nbat,bird,0.6,reject\nrye,cereal crop,0.9,ok\n",
        "hyponym,hypernym,score,checked (0 = wrong)\nbat,bird,0.6,0\nrye,cereal crop,0.9,1\n",
        "hyponym,hypernym,score,no errors\nbat,bird,0.6,no\nrye,cereal crop,0.9,yes\n",
        "hyponym,hypernym,score,is_not_correct\nbat,bird,0.6,yes\nrye,cereal crop,0.9,no\n",
        "hyponym,hypernym,score,false positive\nbat,bird,0.6,yes\nrye,cereal crop,0.9,no\n",
        'hyponym,hypernym,decision,comment\nbat,bird,reject,"it is\n\na mammal"\nrye,cereal crop,accept,\na,b,same,\n',
        "term,rank,hypernym,score,checked\nbat,1,bird,0.6,0\nrye,1,cereal crop,0.9,1\n",
        "bat\tbird\tno\nrye\tcereal crop\tyes\nbat\tbird\tyes\n",
        "bat\tbird\t0.00\nrye\tcereal crop\t1.00\n",
        "bat\tbird\t0E+00\nrye\tcereal crop\t１\n",
        "hyponym;hypernym;label\nbat;bird;0,0\nrye;cereal crop;1,0\n",
        "hyponym,hypernym,score\nbat,bird,0\nrye,cereal crop,1\n",
        "Pairs,Checked,\nhyponym,hypernym,label\nbat,bird,0\nrye,cereal crop,1\n",
        "bat,bird,cohyp\nrye,cereal crop,hyper\n",
    ],
)
def test_examples_keep_their_negatives(write, text):
    assert read_labelled_examples(write(text, "a.csv"), RESOURCES) == ({"rye": ["cereal crop"]}, {"bat": ["bird"]})


@pytest.mark.parametrize(
    "header", ["category,term", "Broader term,Narrower term", "Parent name,Child name", "BT,NT", "hypernym,example"]
)
def test_a_header_may_put_the_broader_word_first(write, header):
    path = write(f"{header}\ncereal crop,rye\ncereal crop,oat\n", "a.csv")
    assert read_labelled_examples(path, RESOURCES) == ({"rye": ["cereal crop"], "oat": ["cereal crop"]}, {})


@pytest.mark.parametrize("label", ["True", "1"])
def test_a_first_row_with_a_label_is_a_pair_whatever_its_words(write, label):
    path = write(f"noun\tterm\t{label}\nrye\tcrop\t{label}\n")
    assert read_labelled_examples(path, RESOURCES) == ({"noun": ["term"], "rye": ["crop"]}, {})


@pytest.mark.parametrize("header", ["hyponym,hypernym,source\n", "hyponym,hypernym,type\n", ""])
def test_notes_beside_pairs_are_not_relations(write, header):
    path = write(f"{header}rye,crop,a book\noat,crop,\n", "a.csv")
    assert read_labelled_examples(path, RESOURCES) == ({"rye": ["crop"], "oat": ["crop"]}, {})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("bat,bird,-1\nrye,crop,1\n", "line 1: the label '-1' is neither"),
        ("hyponym,hypernym,label\nbat,bird,0.1\nrye,crop,0.9\n", "line 2: the label '0.1' is neither"),
        ("hyponym,hypernym,score,checked\nbat,bird,0.6,0\nrye,crop,0.9,1\noat,crop,0.9,11\n", "line 4: the label '11'"),
        ("category,plant\ncrop,rye\n", "a header with the broader word first"),
        ("hyponym,hypernym,score,ann,bob\nbat,bird,0.6,no,yes\n", "'ann' and 'bob' could each say"),
        ('hyponym,hypernym,note\nrye,crop,"a\nb"\n"sea\nlion",animal,\n', "line 4: the hyponym .* a line break"),
    ],
)
def test_pairs_that_read_two_ways_are_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        read_labelled_examples(write(text, "a.csv"), RESOURCES)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("hyponym\thypernym\nrye\tcrop\n", []),
        ("u v\nrye crop\n", ["line 1 as its header and spaces"]),
        ("child\tparent\nrye\tcrop\n", ["line 1 as its header and tabs"]),
        ("rye,crop\n", ["no header and commas"]),
        ("      4 rye crop\n", ["no header and spaces"]),
    ],
)
def test_one_line_says_how_pairs_were_read(write, notes, text, said):
    assert read_pairs(write(text), RESOURCES).select([0, 1]).to_pylist() == [{"hyponym": "rye", "hypernym": "crop"}]
    assert notes() == [f"{how} between fields. Its first row is hyponym 'rye', hypernym 'crop'." for how in said]


def test_one_line_says_how_tuples_were_read(write, notes):
    told = set()
    tuples(write("word\tcontext\tcount\nlion\tfeed\t2\n"))
    tuples(write("lion\tfeed\t2\n"), columns=["1", "2", "3"])
    assert notes() == []
    for word in ("lion", "cat"):
        tuples(write(f"{word}\tfeed\t2\n"), told=told)
    assert notes() == ["no header and tabs between fields. Its first row is word 'lion', context 'feed', weight '2'."]


@pytest.mark.parametrize(
    ("text", "link"),
    [
        ("     12 lion feed\n      3 cat feed\n", "with"),
        ("  12 lion\tfeed\n   3 cat\tfeed\n", "with"),
        ("     12 lion\tobj\tfeed\r\n      3 cat\tobj\tfeed\r\n", "obj"),
        ("     12 lion,obj,feed\n      3 cat,obj,feed\n", "obj"),
    ],
)
def test_the_counts_of_uniq_come_first(write, text, link):
    assert tuples(write(text)) == [("lion", link, "feed", 12), ("cat", link, "feed", 3)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("12\tlion\tfeed\n3\tcat\tfeed\n", "--columns 2,3,1 if it is a count"),
        ("0,lion,feed,5\n1,cat,feed,9\n2,dog,feed,2\n", "2,3,4 if it is an id"),
        ("word;context;weight\nlion;feed;1.200\ncat;feed;3.512\n", "line 2: .* reads two ways"),
        ("word\tcontext\tcount\nlion\tfeed\t900\ncat\tfeed\t3.512\n", "line 3: .* reads two ways"),
    ],
)
def test_tuples_that_read_two_ways_are_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        tuples(write(text))


def test_a_sorted_file_may_start_with_the_words_that_are_numbers(write):
    rows = [(word, "mod", "year", 1) for word in [*map(str, range(1700, 2000)), *(f"w{n}" for n in range(400))]]
    assert tuples(write("".join(f"{row[0]}\tmod\tyear\n" for row in rows))) == rows


@pytest.mark.parametrize("text", ["lion\tfeed\t1.200\ncat\tfeed\t3.512\n", "lion;feed;1.200\ncat;feed;3.5120\n"])
def test_three_decimals_are_otherwise_a_fraction(write, text):
    assert [row[3] for row in tuples(write(text))] == [1.2, 3.512]


@pytest.mark.parametrize(
    "above",
    ["Our glossary\nterm\n", "Glossary\n\nName\n", "sep=;\nterm\n", "Terms, May 2024\nTerm\n", "# mine\nword\n"],
)
def test_a_title_above_one_column_is_no_term(write, above):
    assert read_terms(write(f"{above}lion\nsea lion\n", "a.csv"), RESOURCES).to_pylist() == ["lion", "sea lion"]


@pytest.mark.parametrize(
    "header", ["id,skos:prefLabel,scopeNote", "iri,label,description", "id,term,definition", "hypernym,name,gloss"]
)
def test_every_command_knows_the_columns_of_a_table_of_terms(write, header):
    found = read_defined_terms(write(f"{header}\nz1,lion,a big cat\n", "a.csv"), RESOURCES)
    assert found.to_pylist() == [{"term": "lion", "definition": "a big cat"}]


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize(
    "text",
    [
        "```\nlion\nsea lion\n```",
        "\r\n~~~ text\r\nlion\r\nsea lion\r\n~~~\r\n",
        "```csv\nid,term\n1,lion\n2,sea lion\n```\n",
    ],
)
def test_a_markdown_fence_is_no_term(write, text, name):
    assert read_terms(write(text, name), RESOURCES).to_pylist() == ["lion", "sea lion"]


def test_a_fence_is_no_row_of_any_table_and_keeps_the_lines_numbers(write):
    assert read_pairs(write("```\nlion\tanimal\n```\n"), RESOURCES).num_rows == 1
    with pytest.raises(InputError, match="line 4"):
        read_pairs(write("```\nlion\tanimal\ncat\tanimal\ndog\n```\n"), RESOURCES)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ('term,count\nlion,3\n"cat, wild",2\n', ["lion", "cat, wild"]),
        ("id;prefLabel\nz1;lion\nz2;cat, wild\n", ["lion", "cat, wild"]),
        ("lion, sea\ncat, wild\n", ["lion, sea", "cat, wild"]),
        ("name, given\nlion\ncat, wild\ndog\n", ["name, given", "lion", "cat, wild", "dog"]),
    ],
)
def test_on_standard_input_commas_part_terms_only_under_a_header(zoo, cli, text, terms):
    tree = cli("taxonomy", zoo.path, "--terms", "-", "--format", "terms", "--no-prior", input=text).stdout
    assert {line.split("\t")[tree.split("\n")[0].split("\t").index("term")] for line in tree.splitlines()[1:]} == set(
        terms
    )


def test_a_term_list_says_what_it_took_for_its_first_term(write, notes):
    for terms in (["contract", "term", "clause"], ["sea lion", "name"]):
        assert read_terms(write("\n".join(terms), "a.csv"), RESOURCES).to_pylist() == terms
    for text in ("     12 sea lion\n      3 cat\n      1 dog\n", "7\tsea lion\n9\tcat\n12\tdog\n"):
        assert read_terms(write(text, "a.txt"), RESOURCES).to_pylist() == ["sea lion", "cat", "dog"]
    assert read_terms(write("lion\n", "a.txt"), RESOURCES).to_pylist() == ["lion"]
    assert [note.split("term ")[-1] for note in notes()] == ["'contract'.", *["'sea lion'."] * 3]


@pytest.mark.parametrize(
    ("marker", "kind"),
    [("_delta_log/0.json", "Delta"), ("metadata/v1.metadata.json", "Iceberg"), (".hoodie/x", "Hudi")],
)
def test_a_table_that_keeps_deleted_rows_is_refused_by_name(tmp_path, write, marker, kind):
    write("{}", f"t/{marker}")
    pq.write_table(TABLE, file := write("", "t/day=1/part.parquet"))
    for given in (tmp_path / "t", tmp_path / "t/*/*.parquet", file.parent, file):
        with pytest.raises(InputError, match=kind):
            dsmstore.ingest(tmp_path / "store", given)
    with pytest.raises(InputError, match=kind):
        read_terms(file, RESOURCES)


def test_an_arrow_file_may_be_a_stream(tmp_path):
    with pa.ipc.new_stream(path := tmp_path / "data.arrow", TABLE.schema) as stream:
        stream.write(TABLE)
    assert tuples(path) == [("lion", "obj", "feed", 7)]


def test_a_long_zstd_window_is_not_called_damage(write):
    row = b"lion\tobj\tfeed\t7\n"
    frame = b"\x28\xb5\x2f\xfd\x00" + bytes([21 << 3]) + (len(row) << 3 | 1).to_bytes(3, "little") + row
    with pytest.raises(InputError, match="zstd -d --long=31"):
        tuples(write(frame, "a.tsv.zst"))


@pytest.mark.parametrize("name", ["memory", "System", "temp", "main"])
def test_a_duckdb_file_may_have_any_name(tmp_path, name):
    with duckdb.connect(tmp_path / "made.duckdb") as made:
        made.sql("CREATE TABLE tuples AS SELECT 'lion' AS word, 'feed' AS context, 7 AS weight")
    path = (tmp_path / "made.duckdb").rename(tmp_path / f"{name}.duckdb")
    assert dsmstore.ingest(tmp_path / "store", path).sql("FROM tuples").rows() == [("lion", "with", "feed", 7)]


@pytest.mark.parametrize("end", [b"", b"\n"])
def test_binary_vectors_may_look_like_text(tmp_path, write, end):
    path = write(b"2 2\nlion fff?333?" + end + b"cat 333?fff?" + end, "v.bin")
    vectors = dsmstore.import_vectors(tmp_path / "store", path).sql("FROM embeddings ORDER BY word")["vector"]
    assert vectors.to_numpy() == pytest.approx(np.array([[0.7, 0.9], [0.9, 0.7]]))


def test_vectors_in_a_frame_are_known_by_their_numbers(tmp_path):
    def digest(name, matrix):
        dsmstore.import_vectors(tmp_path / name, pl.DataFrame({"word": ["a", "b"], "vector": matrix}))
        return (tmp_path / name / "manifest.json").read_text().split('"digest"')[1][:70]

    assert digest("a", np.eye(2)) == digest("b", np.eye(2)) != digest("c", np.tri(2))


def test_output_to_an_open_file_is_appended(zoo, write):
    with (log := write("earlier\n")).open("a") as appending:
        command = [sys.executable, "-m", "dsmstore", "sql", zoo.path, "SELECT 1 AS n", "-o", "/dev/stdout"]
        subprocess.run(command, stdout=appending, check=True)
    assert log.read_text() == "earlier\nn\n1\n"


def test_a_profile_whose_role_would_be_ignored_is_refused(write, monkeypatch):
    config = write("[profile work]\nrole_arn = arn:aws:iam::123456789012:role/reader\nsource_profile = default\n")
    settings = {"PROFILE": "work", "CONFIG_FILE": config, "SHARED_CREDENTIALS_FILE": write(""), "ACCESS_KEY_ID": ""}
    for name, value in (settings | {"EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(f"AWS_{name}", str(value))
    for name in ("S3FileSystem", "resolve_s3_region"):
        monkeypatch.setattr(f"pyarrow.fs.{name}", lambda *_, **__: pytest.fail("no client may be made"))
    with pytest.raises(UsageError, match=r"role_arn.*export-credentials --profile work"):
        tuples("s3://bucket/tuples.tsv")


@pytest.mark.parametrize(
    "text",
    [
        'id,text\n1,"Tin is a metal, they say.\n\nThe ""oboe"" is an instrument."\n',
        'Our documents\n\nid,Text\n1,"Tin is a metal, they say."\n2,"The ""oboe"" is an instrument."',
        'sep=;\r\nid;text\r\n1;Tin is a metal, they say.\r\n2;"The ""oboe"" is an instrument."\r\n',
        'Our documents\ntext\n"Tin is a metal, they say."\n"The ""oboe"" is an instrument."\n',
        'sep=,\nprose\n"Tin is a metal, they say."\n"The ""oboe"" is an instrument."\n',
        'id\ttext\n1\t"Tin is a metal, they say.\n\nThe ""oboe"" is an instrument."\n',
    ],
)
def test_a_csv_corpus_may_have_a_title(tmp_path, write, text):
    store = dsmstore.extract(tmp_path / "store", write(text, "corpus.csv"))
    assert store.sql("FROM text")["sentence"].to_list() == ["Tin is a metal, they say.", 'The "oboe" is an instrument.']


@pytest.mark.parametrize("name", [r"a\b[1]", r"a\b/c[1]", r"a[1]/b\c", r"a\*", r"a\b"])
def test_a_stores_path_may_hold_a_backslash_and_a_glob(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    assert dsmstore.ingest(tmp_path / name, TABLE).sql("FROM tuples").rows() == [("lion", "obj", "feed", 7)]
