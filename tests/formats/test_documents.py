import gzip
import io
import sys
from pathlib import Path

import pyarrow as pa
import pytest

import dsmstore
from dsmstore.errors import InputError, UsageError
from dsmstore.formats.documents.corpora import CorpusInput, Reading
from dsmstore.formats.documents.folders import readable
from dsmstore.resources import Resources
from tests.formats.documents import pdf, word


@pytest.fixture
def read(write):
    def read(content, name, **options):
        blocks = CorpusInput(write(content, name), Resources(1, 1 << 30), Reading(**options)).blocks()
        documents = [one for block in blocks for one in zip(block.documents, block.texts(), strict=True)]
        return [(one.name.partition("#")[2] or None, text.decode().splitlines()) for one, text in documents]

    return read


PAGE = """<!DOCTYPE html><html><head><title>Site</title><style>p {color: red}</style></head><body>
<nav><ul><li>Home<li><script>x()</script>About</ul></nav><h1>Reeds</h1><p>The <b>ob</b>oe is an
  instrument<sup><a href="#1">[1]</a></sup>, as is the&nbsp;cor anglais &amp; the ﬁfe.<br>So it goes.
<ul><li>cane<li>brass</ul><table><tr><td>left<td>right</table><pre>one\ntwo</pre><footer>Cookies</footer></body></html>"""
PAGE_TEXT = ["Reeds", "The oboe is an instrument, as is the cor anglais & the fife.", "So it goes."]
PAGE_TEXT += ["- cane", "- brass", "left", "right", "one", "two"]


def test_a_web_page_gives_its_prose(read):
    assert read(PAGE, "a.html") == read(PAGE, "saved") == [(None, PAGE_TEXT)]
    assert read(gzip.compress(PAGE.encode()), "a.HTM.gz") == [(None, PAGE_TEXT)]


def test_a_page_is_decoded_as_it_says_or_as_the_option_does(read):
    declared, bare = '<meta charset="windows-1252"><p>café'.encode("cp1252"), "<p>café".encode("cp1252")
    assert read(declared, "a.html") == read(declared, "a.html", encoding="cp1252") == [(None, ["café"])]
    assert read(bare, "b.html") == [(None, ["café"])]
    assert read(declared.decode("cp1252").encode(), "saved-again.html") == [(None, ["café"])]


def test_a_page_that_was_saved_under_a_dialog_keeps_its_text(read):
    page = '<div aria-hidden="true"><p>Reeds<i aria-hidden="true">star</i></div><div role="dialog">Agree</div>'
    assert read(page, "a.html") == [(None, ["Reeds"])]


def test_a_tag_that_markdown_mentions_takes_nothing_with_it(read):
    assert read("Add a <script> tag.<br>Save.\n\nDone.\n", "a.md") == [(None, ["Add a tag.", "Save.", "Done."])]


@pytest.mark.parametrize(
    "text",
    [
        'id,text\n1,"Tin\tis soft.\nSo is lead."\n2,Zinc\tis hard.\n',
        'id,text\r\n1,"Tin\tis soft.\rSo is lead."\r\n2,Zinc\tis hard.\r\n',
        'id;text\r1;"Tin\tis soft.\nSo is lead."\r2;Zinc\tis hard.\r',
    ],
)
def test_the_documents_of_a_csv_file_may_hold_tabs_and_any_line_end(read, text):
    assert read(text.encode(), "a.csv") == [("1", ["Tin\tis soft.", "So is lead."]), ("2", ["Zinc\tis hard."])]


def test_markdown_loses_its_marks_and_code(read):
    source = (
        "---\ntitle: Reeds\n---\n# Reeds\n\nInstruments such as *oboes*\nand [bassoons](b.html) squeak.\n\n"
        "- cane\n- brass\n\n```\nimport reeds\n```\n\n| a | b |\n|---|---|\n| left | right |\n"
    )
    text = ["Reeds", "Instruments such as oboes and bassoons squeak.", "- cane", "- brass"]
    text += ["a", "b", "left", "right"]
    assert read(source, "a.md") == [(None, text)]


def test_wikiextractor_gives_an_article_for_each_doc(read):
    source = (
        '<doc id="7" url="?curid=7" title="Salt &amp; pepper">\nSalt (; ) is a spice.<br>So is&nbsp;mace.\n'
        '&lt;templatestyles src="a.css" /&gt;\n</doc>\n<doc id="8" revid="2" url="?curid=8" title="Lead">\n'
        'It is &lt;a href="Soft"&gt;soft&lt;/a&gt;,&amp;nbsp;and 1 &lt; 2 but 3 &gt; 2.\n</doc>\n'
    )
    assert read(source, "wiki_07") == [
        ("Salt & pepper", ["Salt is a spice.", "So is mace."]),
        ("Lead", ["It is soft, and 1 < 2 but 3 > 2."]),
    ]


def test_a_pdf_is_unwrapped_across_pages_without_its_furniture(read):
    bodies = [
        [
            "Reeds",
            "In the band we played many instru-",
            "ments such as oboes and the well-",
            "known bassoon, and we kept them in",
        ],
        ["a shed behind the old chapel until", "the roof fell in."],
        ["Nobody was hurt."],
    ]
    pages = [[f"Band report, page {number}", *body, str(number)] for number, body in enumerate(bodies, 1)]
    sentence = (
        "In the band we played many instruments such as oboes and the well-known bassoon, and we kept them in a shed "
        "behind the old chapel until the roof fell in."
    )
    assert read(pdf(*pages), "a.pdf") == [(None, ["Reeds", sentence]), (None, ["Nobody was hurt."])]


def test_a_word_file_gives_its_paragraphs_and_tables(read):
    content = word("Reeds", "", "An oboe is an\tinstrument.", cells=["left", "right"])
    assert read(content, "a.docx") == [(None, ["Reeds", "An oboe is an instrument.", "left", "right"])]


def test_pdf_and_word_may_be_compressed_or_piped(read, monkeypatch):
    assert read(gzip.compress(pdf(["Reeds"])), "a.pdf.gz") == [(None, ["Reeds"])]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(word("Reeds"))))
    piped = CorpusInput(Path("-"), Resources(1, 1 << 30), Reading("docx"))
    assert [block.content for block in piped.blocks()] == [b"Reeds\n"]


def test_a_word_file_that_is_damaged_inside_is_named(read):
    content = word("Reeds")
    start = content.index(b"word/document.xml") + len("word/document.xml")
    with pytest.raises(InputError, match="damaged"):
        read(content[:start] + b"\xff" * 8 + content[start + 8 :], "a.docx")


def test_a_file_with_no_text_gives_no_document(read):
    assert read(pdf([], []), "scan.pdf") == read(word(), "a.docx") == read("<img src=a.png>", "a.html") == []


@pytest.mark.parametrize(("name", "make"), [("a.pdf", lambda: pdf(["Reeds"])), ("a.docx", lambda: word("Reeds"))])
def test_a_damaged_file_is_named(read, name, make):
    with pytest.raises(InputError, match=f"{name}: .*damaged"):
        read(make()[:200], name)


def test_a_missing_extra_is_named(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(UsageError, match=r"dsmstore\[documents\]"):
        read(pdf(["Reeds"]), "a.pdf")


def test_a_store_and_data_beside_the_documents_are_no_corpus(tmp_path, write):
    write("Tin is a metal.\n", "a.txt")
    write("Measurements 2020\ntime,speed\n1,2\n2,3\n", "data.csv")
    store = tmp_path / "store"
    for corpora in ([tmp_path], [tmp_path], [tmp_path / "a.txt", store], [tmp_path / "**"]):
        assert dsmstore.extract(store, *corpora).sql("FROM text")["sentence"].to_list() == ["Tin is a metal."]
    with pytest.raises(InputError, match="is a store"):
        dsmstore.extract(tmp_path / "other", store)


def test_a_broken_link_in_a_folder_is_named(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/gone.txt").symlink_to("nowhere")
    with pytest.raises(InputError, match=r"gone\.txt: cannot be opened"):
        dsmstore.extract(tmp_path / "store", tmp_path / "docs")


def test_each_kind_that_is_passed_over_is_named(caplog):
    files = list(map(Path, ["a.txt", "b.PNG", "c.png", "d.ppt", "~$e.docx", "e.docx", "wiki_00"]))
    assert [file.name for file in readable(files, "docs")] == ["a.txt", "e.docx", "wiki_00"]
    assert "2 .png files, 1 .ppt file, 1 Word lock file in docs" in caplog.text


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        (
            "SHED NOTES\n\nBehind the shed we kept some tools such\nas rakes and hoes. A hoe is a kind of\ntool too.\n",
            {("rake", "tool"), ("hoe", "tool")},
        ),
        ("It is not true that a\nbat is a bird. Birds such as\nwrens nest here.\n", {("wren", "bird")}),
        (
            '<doc id="1" url="?curid=1" title="Tuba">\nTuba\n\nThe tuba () is an instrument.<br>Gases such as '
            '<a href="Neon">neon</a> and&nbsp;argon are rare.\n</doc>\n',
            {("tuba", "instrument"), ("neon", "gas"), ("argon", "gas")},
        ),
        (
            "We saw ﬁne ﬂow\xaders such as tu-\nlips and forget-\nme-nots.\n",
            {("tulip", "flower"), ("forget-me-not", "flower")},
        ),
    ],
)
def test_the_pairs_of_laid_out_text(tmp_path, write, text, pairs):
    store = dsmstore.extract(tmp_path / "store", write(text, "notes"))
    assert set(store.sql("SELECT hyponym, hypernym FROM isa").rows()) == pairs
    assert not {"href", "nbsp", "curid"} & set(store.sql("FROM words")["word"])


@pytest.mark.parametrize("name", ["a.txt", "a.html", "a.md"])
def test_a_zero_width_space_splits_no_word_of_a_text_or_a_term_list(tmp_path, write, name):
    text, terms = write("Ani\u200bmals such as sea li\u200bons swim.", name), write("sea l\u200bion\n", "terms.txt")
    store = dsmstore.extract(tmp_path / "store", text, terms=terms)
    assert ("sea lion", "animal") in store.sql("SELECT hyponym, hypernym FROM isa").rows()
    assert store.concordance("s\u200bea lion")["word"].to_list() == ["sea lions"]


def test_an_editors_backup_does_not_count_its_document_twice(write, caplog):
    files = [write("Lions roar.", name) for name in ("a.txt", "a.txt~", "a.txt.bak")]
    assert readable(files, "docs") == files[:1]
    assert "2 backup files" in caplog.text


def test_a_row_keeps_a_long_id_that_pandas_made_a_float_and_a_missing_list_is_no_text():
    rows = pa.table({"id": [123456789012.0, 7.0], "text": [["oboe"], None]})
    ((ids, texts),) = CorpusInput(rows, Resources(1, 1 << 30)).rows()
    assert (ids.to_pylist(), texts["text"].to_pylist()) == (["123456789012", "7"], ["['oboe']", None])
