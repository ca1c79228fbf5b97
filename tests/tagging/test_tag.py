import itertools
import re
import shutil

import duckdb
import polars as pl
import pyarrow as pa
import pytest

import dsmstore
from dsmstore.errors import InputError, StoreError
from dsmstore.language.keys import folded_words
from dsmstore.language.spellings import without_hyphens
from dsmstore.language.tokens import split_tokens
from dsmstore.tagging import matcher

TREE = """\
Electronics > Input Devices > Mice & Trackballs
Electronics > Mouse Pads
Electronics > CAT
Electronics > HDMI
Electronics > E-readers
Electronics > Colour Printers
Machines > Gearbox
Machines > Wind Turbines > Horizontal Axis Wind Turbines
Space > Planets > Mercury (planet)
Space > Planets > Venus
Chemistry > Metals > Mercury (element)
Food > Crème brûlée
Food > Salt & Pepper
Machines > Coffee Makers & Espresso Machines
Machines > Lawn Mower & Tractor Parts
Machines > Gearbox Oil
Chemistry > Metals > In
Chemistry > Bose-Einstein Condensates
"""
TEXT = "A horizontal axis wind turbine (HAWT) has a gearbox. The HAWT is tall. Each HAWT needs mouse pads.\n"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagging")
    (folder / "tree.txt").write_text(TREE, encoding="utf-8")
    (folder / "a.txt").write_text(TEXT)
    store = dsmstore.build(folder / "store", folder / "a.txt")
    store.taxonomy(extend=folder / "tree.txt", k=0, save=True)
    return store


CASES = {
    "Two wireless mice": [("Mice & Trackballs", "mice")],
    "a MOUSE PAD, Mouse-pads": [("Mouse Pads", "MOUSE PAD"), ("Mouse Pads", "Mouse-pads")],
    "mouse\r\n  pad": [("Mouse Pads", "mouse\r\n  pad")],
    "mouse\n\npad": [("Mice & Trackballs", "mouse")],
    "mouse, pad": [("Mice & Trackballs", "mouse")],
    "dormouse mousetrap": [],
    "a cat, two CATs, hdmi": [("CAT", "CATs"), ("HDMI", "hdmi")],
    "ereader gear-box": [("E-readers", "ereader"), ("Gearbox", "gear-box")],
    "color printer": [("Colour Printers", "color printer")],
    "😀 İ cre\u0300me bru\u0302le\u0301e": [("Crème brûlée", "cre\u0300me bru\u0302le\u0301e")],
    "salt, or salt and pepper": [("Salt & Pepper", "salt and pepper")],
    "a coffee maker, a lawn mower": [("Coffee Makers & Espresso Machines", "coffee maker")],
    "one HAWT": [("Horizontal Axis Wind Turbines", "HAWT")],
    "Mercury is near Venus": [("Mercury (planet)", "Mercury"), ("Venus", "Venus")],
    "mercury is a metal": [("Mercury (element)", "mercury"), ("Metals", "metal")],
    "e reader, gear-box oils": [("E-readers", "e reader"), ("Gearbox Oil", "gear-box oils")],
    "Bose–Einstein condensate": [("Bose-Einstein Condensates", "Bose–Einstein condensate")],
    "mouse\r\rpad": [("Mice & Trackballs", "mouse")],
    "❤️mouse pad❤️": [("Mouse Pads", "mouse pad")],
    "In short, it is in Venus. In it": [("Venus", "Venus")],
    "doped with In": [("In", "In")],
    "In": [("In", "In")],
    "": [],
}


def test_cases_in_python_and_sql(store):
    texts = [*CASES, None]
    tags = store.tag(pl.DataFrame({"id": range(len(texts)), "text": texts}))
    for at, (text, expected) in enumerate(CASES.items()):
        own = tags.filter(row_id=str(at))
        assert own["concept", "text"].rows() == expected, text
        assert [text[start:end] for start, end in own["start", "end"].rows()] == own["text"].to_list()
    assert not tags["uncertain"].any()
    lists = store.sql("SELECT tag(text) AS found FROM given", given=pl.DataFrame({"text": texts}))["found"].to_list()
    assert lists == [list(dict.fromkeys(concept for concept, _ in found)) for found in [*CASES.values(), []]]


def test_an_ambiguous_label_gives_both_whatever_the_next_row_says(store):
    tags = store.tag(pl.DataFrame({"text": ["about mercury", "planet"]})).filter(row_id="1")
    assert sorted(tags["concept", "uncertain"].rows()) == [("Mercury (element)", True), ("Mercury (planet)", True)]


def test_the_stores_own_text_and_the_view(store):
    tags = store.tag()
    sentences = dict(store.sql("SELECT position, sentence FROM text").rows())
    assert all(sentences[row["position"]][row["start"] : row["end"]] == row["text"] for row in tags.to_dicts())
    counts = sorted(tags.group_by("document", "concept").len().rows())
    assert [row[1:] for row in counts] == [("Gearbox", 1), ("Horizontal Axis Wind Turbines", 4), ("Mouse Pads", 1)]
    assert sorted(store.sql("FROM tags").rows()) == counts


def test_the_command_reads_files_and_an_empty_day(store, cli, tmp_path):
    (tmp_path / "a.txt").write_bytes("é\r\n\r\nVenus".encode())
    assert cli("tag", store.path, tmp_path / "a.txt").stdout.splitlines()[1].split("\t")[1:4] == ["Venus", "5", "10"]
    (tmp_path / "none.csv").write_text("id,text\n")
    assert "Found 0 tags" in cli("tag", store.path, tmp_path / "none.csv").stderr


def test_a_match_ends_with_its_paragraph_and_a_file_is_tagged_once(store, write):
    page = write("<p>A <b>mouse</b>\npad for a mouse</p><p>Pads are soft.</p>", "a.html")
    assert store.tag(page, page)["text"].to_list() == ["mouse pad", "mouse"]
    assert store.tag(page, input_format="TEXT")["start", "end"].row(0) == (8, 13)


def test_a_parse_is_tagged_by_its_words(store, write):
    words = enumerate(["mouse", "pads", "mice"], 1)
    lines = "".join(f"{at}\t{word}\tmouse\tNOUN\t_\t_\t0\troot\t_\t_\n" for at, word in words)
    parse = write(f"# text = mouse pads mice\n{lines}\n1\tpad\tpad\tNOUN\t_\t_\t0\troot\t_\t_\n\n", "a.conllu")
    assert store.tag(parse)["text", "start"].rows() == [("mouse pads", 0), ("mice", 11)]


def test_no_phrase_is_cut_where_a_long_file_is_read_in_pieces(store, write):
    sentence = "pad is needed everywhere. Thé mouse\n"
    tags = store.tag(write("A mouse\n" + sentence * 200_000 + "pad", "long.txt"))
    assert set(tags["concept"]) == {"Mouse Pads"}
    assert tags["start"].to_list() == [2 + len(sentence) * number for number in range(200_001)]


def test_forgetting_tokens_changes_nothing(store, monkeypatch):
    rows = pl.DataFrame({"text": list(CASES)})
    expected = store.tag(rows)
    monkeypatch.setattr(matcher, "MOST_FORMS", 1)
    assert store.tag(rows).equals(expected)


def test_decisions_apply_at_once(store, tmp_path):
    copy = dsmstore.open(shutil.copytree(store.path, tmp_path / "copy"))
    copy.decide([("Gearbox", "Transmission", "rename"), ("Venus", "", "drop")])
    assert copy.sql("SELECT tag('Venus, gearboxes')").item().to_list() == ["Transmission"]


def test_no_taxonomy(zoo):
    with pytest.raises(StoreError, match="no saved taxonomy"):
        zoo.tag(pl.DataFrame({"text": ["cat"]}))
    assert zoo.sql("FROM tags").is_empty()


def test_writing_to_the_database_that_is_read(store, cli, tmp_path):
    def run(*statements):
        with duckdb.connect(file) as database:
            return [database.execute(statement).fetchall() for statement in statements][-1]

    file, query = tmp_path / "shop.duckdb", "SELECT row_id, concept FROM row_tags ORDER BY ALL"
    run("CREATE TABLE day AS FROM (VALUES (7, 'mice'), (8, 'Venus'), (9, 'gearbox')) t(sku, name)")
    command = ["tag", store.path, file, "--table", "day", "--id-column", "sku", "--text-column", "name", "--into", file]
    for _ in range(2):
        cli(*command)
        assert run(query) == [("7", "Mice & Trackballs"), ("8", "Venus"), ("9", "Gearbox")]
    run("DELETE FROM day", "INSERT INTO day VALUES (7, 'mouse pad'), (8, 'nothing')")
    cli(*command)
    assert run(query) == [("7", "Mouse Pads"), ("9", "Gearbox")]
    assert "did not write it" in cli(*command, "--into-table", "day", code=2).stderr
    assert run("SELECT count(*) FROM day") == [(2,)]


def test_a_document_that_is_emptied_loses_its_tags(store, write, tmp_path):
    for text, count in (("mice", 1), ("", 0)):
        store.write_tags(write(text, "a.txt"), into=tmp_path / "tags.duckdb")
        with duckdb.connect(tmp_path / "tags.duckdb") as database:
            assert database.sql("SELECT count(*) FROM row_tags").fetchall() == [(count,)]


def test_rows_without_ids_are_not_written_to_a_database(store, tmp_path):
    with pytest.raises(InputError, match="no column named 'id'"):
        store.write_tags(pl.DataFrame({"text": ["mice"]}), into=tmp_path / "tags.duckdb")


def test_real_text_against_a_naive_search(shared, store, tmp_path):
    """The oracle tries every span of tokens, longest first, against a dictionary. No label is an acronym."""
    lines = pa.input_stream(shared / "corpus/medical.txt.zst").read(400_000).decode(errors="ignore").splitlines()
    paths = (shared / "thesauri/shop.txt").read_text(encoding="utf-8").splitlines()
    pairs = re.findall(r"(?<= )(?=([a-z]{4,}(?: [a-z]{4,}){1,2}) )", " ".join(lines))[::40]
    labels = [*(line.rsplit("> ")[-1] for line in paths if re.search("> [A-Z][a-z][A-Za-z ]+$", line)), *pairs]
    language = store._reader().language
    known = dict(zip(folded_words(pa.array(labels), language).to_pylist(), labels, strict=True))
    names = list(known.values())
    found = matcher.Matcher(names, [(name, at) for at, name in enumerate(names)], [], str, language)
    tags = found.tag(pa.table({"document": range(len(lines)), "text": lines}))
    split = [split_tokens(line.encode()) for line in lines]
    forms = list({form for tokens in split for form in tokens.forms.to_pylist()})
    spellings = [
        folded_words(some, language).to_pylist() for some in (pa.array(forms), without_hyphens(pa.array(forms)))
    ]
    folded = {form: dict.fromkeys(both) for form, *both in zip(forms, *spellings, strict=True)}
    expected = []
    for row, tokens in enumerate(split):
        words, at, raw = [folded[form] for form in tokens.forms.to_pylist()], 0, lines[row].encode()
        while at < len(words):
            stops = range(min(len(words), at + 8), at, -1)
            phrases = ((stop, " ".join(some)) for stop in stops for some in itertools.product(*words[at:stop]))
            stop, phrase = next((one for one in phrases if one[1] in known), (at + 1, None))
            if phrase:
                span = [len(raw[:byte].decode()) for byte in (tokens.at[at], tokens.ends[stop - 1])]
                expected.append((row, known[phrase], *span))
            at = stop
    assert len(expected) > 1000
    assert pl.from_arrow(tags)["document", "concept", "start", "end"].rows() == expected


def test_messages_give_only_advice_that_applies(store, tmp_path, caplog):
    (folder := tmp_path / "documents").mkdir()
    for name in ("a.txt", "broken.docx", "~$a.docx"):
        (folder / name).write_text("Venus")
    with caplog.at_level("INFO", "dsmstore"):
        assert len(store.tag(folder)) == 1
        store.export(tmp_path / "out", to="parquet")
    assert f"Passed over 1 Word lock file in {folder}." in caplog.messages
    assert "Could not read 1 file:" in caplog.text
    assert ", the saved taxonomy and the space" in caplog.text
