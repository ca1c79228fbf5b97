"""Each format gives the text that a reader sees: no note marks, headers or hidden text, and lists with their marks."""

import io
import zipfile

import pytest

from dsmstore.errors import InputError
from dsmstore.formats.documents.corpora import CorpusInput, Reading
from dsmstore.resources import Resources

TEXT = ["Instruments such as oboes and bassoons need 2 m² of Ca²⁺.", "Symptoms include:", "- fever", "- cough"]
HTML = """<p>Instruments such as <del>flutes</del>oboes<a href="#n"><sup>1</sup></a> and bassoons<sup>2,3</sup> need
2 m<sup>2</sup> of Ca<sup>2+</sup>.<center>Symptoms include:</center><ul><li><p>fever</p><li>cough</ul>"""
MARKDOWN = """---\n# generated\ntitle: Reeds\n---\n!!! note ""\n
    Instruments such as ~~flutes~~ oboes[^1] and bassoons<sup>2</sup> need 2 m<sup>2</sup> of Ca<sup>2+</sup>.\n
Symptoms include:\n\n1. fever\n2. cough\n\nOboe\n: An instrument.\n\n[^1]: See the notes.\n"""
PIECES = [
    "Instruments such as oboes",
    "12",
    " and bassoons need 2 m",
    "2",
    " of Ca",
    "2+",
    ".",
]  # every other is raised


@pytest.fixture
def pages(write):
    def pages(content, name, **options):
        blocks = CorpusInput(write(content, name), Resources(1, 1 << 30), Reading(**options)).blocks()
        return {block.documents[0].page: block.content.decode().splitlines() for block in blocks}

    return pages


def archive(parts):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as file:
        for name, text in parts.items():
            file.writestr(name, text)
    return content.getvalue()


def sentence(plain, raised):
    return "".join((raised if at % 2 else plain).format(piece) for at, piece in enumerate(PIECES))


def pdf(*pages):
    """Each page is a list of (x, y, text). A text is PDF's own operators, where it has brackets."""
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for lines in pages:
        shown = ((x, y, text if "(" in text else f"({text})Tj") for x, y, text in lines)
        stream = "".join(f"BT/F 10 Tf {x} {y} Td {text} ET\n" for x, y, text in shown)
        page = f"/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F{font}>>>>/Contents {len(objects) + 2} 0 R"
        objects += [f"<</Type/Page{page}>>", f"<</Length {len(stream)}>>stream\n{stream}endstream"]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode("cp1252")


RAISED = "/F 7 Tf 4 Ts({})Tj/F 10 Tf 0 Ts"


def test_html_and_markdown(pages):
    assert pages(HTML, "a.html")[None] == TEXT
    assert pages(MARKDOWN, "a.md")[None] == [*TEXT, "Oboe: An instrument.", "See the notes."]


@pytest.mark.parametrize(
    "source",
    [
        '=== "Reeds"\n\n    Oboes squeak.\n',
        "Reeds\n:::note\nOboes squeak.\n:::\n",
        "Reeds\r\n\r\n```{note}\r\nOboes squeak.\r\n```\r\n",
        "# Reeds {#reeds}\n> [!NOTE]\n> Oboes^12^ squeak.[^elsewhere]\n",
        "\n---\npage title: A\n---\nReeds\n{% note %}\nOboes squeak.\n{% endnote %}\n",
    ],
)
def test_other_dialects_of_markdown(pages, source):
    assert pages(source, "a.md")[None] == ["Reeds", "Oboes squeak."]


def test_styles_links_and_dialogs_on_a_page(pages):
    page = """<article><p><a href="/c">Ca<sup>2+</sup> channels</a><a href="#fn1">1</a> are<sup>iv</sup>
    <span style="display: none">not</span> <span style="text-decoration: line-through">holes</span>
    proteins<span style="vertical-align: super">3</span>.<span class="sr-only">Opens a window</span></article>
    <div id="comments"><p>Nice post.</div><dialog open><p>We use cookies.</dialog>"""
    assert pages(page, "a.html")[None] == ["Ca²⁺ channels are proteins."]


def test_word_takes_settings_from_the_paragraph_and_from_base_styles(pages):
    styles = """<styles><style styleId="Hidden"><basedOn val="Hint"/><rPr><vanish/></rPr></style>
    <style styleId="Hint"><basedOn val="Hidden"/></style></styles>"""
    body = '<p><pPr><pStyle val="Hint"/></pPr><r><t>Delete this.</t></r></p><p><r><t>Oboes squeak.</t></r></p>'
    content = archive({"word/document.xml": f"<document>{body}</document>", "word/styles.xml": styles})
    assert pages(content, "a.docx")[None] == ["Oboes squeak."]


def test_slides_give_their_diagrams_but_no_hidden_slide(pages):
    parts = {"ppt/presentation.xml": "<a/>", "ppt/slides/slide1.xml": '<sld show="0"><a><p><t>Old</t></p></a></sld>'}
    parts["ppt/diagrams/data1.xml"] = "<model><pt><t><p><r><t>Oboes</t></r></p></t></pt></model>"
    assert pages(archive(parts), "a.pptx")[None] == ["Oboes"]


def test_a_saved_page_gives_its_article(pages):
    page = f"""<?xml version="1.0"?><html><head><title/></head><body><div class="has-sidebar"><header>Sign in</header>
    <div class="cookie-banner"><p>We use cookies.</p></div><div><div hidden="until-found">{HTML}</div>
    <div class="highlight"><pre>import os</pre></div></div><aside>Related posts</aside><h1></h1></div>"""
    assert pages(page, "a.xhtml")[None] == TEXT
    page = f"<div>{'<a href=/>Home</a>' * 3}<p>We use cookies.</div><div><h1>Reeds</h1>{HTML}</div>"
    assert pages(page, "a.html")[None] == ["Reeds", *TEXT]


def test_word(pages):
    run = "<r><rPr>{}</rPr><t>{}</t></r>".format
    item = '<p><pPr><pStyle val="List"/></pPr><r><t>{}</t></r></p>'.format
    body = f"""<p>{sentence(run("", "{}"), run('<rStyle val="Up"/>', "{}"))}{run("<vanish/>", "CHECK")}
    <r><br type="page"/></r>{run('<vanish val="0"/>', "Symptoms ")}<pPr><rPr><del/></rPr></pPr></p>
    <p><del>{run("", "are")}</del>{run("<strike/>", "were")}<ins>{run("", "include:")}</ins></p>
    {item("fever")}{item("cough")}<sdt><sdtPr><showingPlcHdr/></sdtPr><p>{run("", "Click here.")}</p></sdt>"""
    styles = """<styles><style styleId="Up"><rPr><vertAlign val="superscript"/></rPr></style>
    <style styleId="List"><pPr><numPr><numId val="1"/></numPr></pPr></style></styles>"""
    strict = f'<document xmlns="http://purl.oclc.org/ooxml/wordprocessingml/main"><body>{body}</body></document>'
    assert pages(archive({"word/document.xml": strict, "word/styles.xml": styles}), "a.docx")[None] == TEXT


def test_slides_open_document_and_epub(pages):
    shape = "<sp><ph {}/><txBody>{}</txBody></sp>".format
    line = "<p><r><t>{}</t></r></p>".format
    first = shape(
        'type="title"', "<p>" + sentence("<r><t>{}</t></r>", '<r><rPr baseline="30000"/><t>{}</t></r>') + "</p>"
    )
    second = shape('type="title"', line(TEXT[1])) + shape('idx="1"', line("fever") + line("cough"))
    slides = {"ppt/slides/slide10.xml": f"<sld>{second}{shape('''type='ftr' ''', line('Acme'))}</sld>"}
    slides |= {"ppt/slides/slide2.xml": f"<sld>{first}</sld>", "ppt/presentation.xml": "<a/>"}
    assert pages(archive(slides), "a.pptx")[None] == TEXT

    note = "<note><note-citation>1</note-citation><note-body><p>See<s/>there.</p></note-body></note>"
    content = f"""<a><style name="Up"><text-properties text-position="super 58%"/></style><body>
    <p>{note}{sentence("{}", '<span style-name="Up">{}</span>')}</p><h>{TEXT[1]}</h>
    <list><list-item><p>fever</p></list-item><list-item><p>cough</p></list-item></list></body></a>"""
    assert pages(archive({"content.xml": content}), "a.odt")[None] == [*TEXT, "See there."]

    package = (
        '<a><item id="x" href="b%20c.html"/><item id="y" href="z.html"/><itemref idref="y"/><itemref idref="x"/></a>'
    )
    book = {"META-INF/container.xml": '<a><rootfile full-path="o/a.opf"/></a>', "o/a.opf": package}
    assert pages(archive(book | {"o/b c.html": "<p>End", "o/z.html": HTML}), "a.epub")[None] == [*TEXT, "End"]


def test_a_pdf_loses_its_note_marks_and_margin_numbers(pages):
    texts = [sentence("({})Tj", RAISED), TEXT[1], "• fever", "• cough", "[(The caf\xb4)444(e is open.)]TJ"]
    lines = [line for at, text in enumerate(texts) for line in ((50, 700 - 12 * at, at + 8), (72, 700 - 12 * at, text))]
    lines = [(x, y - 20 * (y < 660) - 20 * (y < 700), str(text)) for x, y, text in lines]
    assert pages(pdf(lines), "a.pdf") == {1: [*TEXT, "The café is open."]}


def test_a_sentence_runs_past_notes_and_headers_and_keeps_its_first_page(pages):
    first = [(72, 700, "Reeds are cut from cane that grows in"), (72, 688, "France, and they are sold to shops in")]
    first += [(72, 100, RAISED.format(1) + "( See the notes.)Tj"), (320, 700, "Paris. We also sell some small instru-")]
    second = [(72, 700, "ments such as oboes. They are dear.")]
    document = [[(72, 40, f"Acme, page {at}"), *lines, (72, 770, "Report")] for at, lines in enumerate([first, second])]
    assert pages(pdf(*document), "a.pdf") == {
        1: [
            "Reeds are cut from cane that grows in France, and they are sold to shops in Paris. "
            "We also sell some small instruments such as oboes.",
            "See the notes.",
        ],
        2: ["They are dear."],
    }


ITALIAN = "Il caffè è “buono”, perché la qualità dei chicchi è più alta."
POLISH = "Żubr jest ssakiem, który żyje w puszczy. Sosna i świerk są drzewami iglastymi."
RUSSIAN = "Кошка является домашним животным. Берёза и дуб растут в лесу."


@pytest.mark.parametrize("given", [None, "cp1252"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html"])
def test_each_file_is_read_in_its_own_encoding(pages, name, encoding, given):
    assert pages(ITALIAN.encode(encoding), name, encoding=given) == {None: [ITALIAN]}


@pytest.mark.parametrize(
    ("text", "encoding"), [(POLISH, "cp1250"), (POLISH, "iso8859-2"), (RUSSIAN, "cp1251"), (RUSSIAN, "koi8-r")]
)
def test_central_european_and_cyrillic_encodings_are_recognised(pages, text, encoding):
    assert pages(text.encode(encoding), "a.txt") == {None: [text]}


@pytest.mark.parametrize("text", ["A piñata is a toy.", "It’s a “naïve” tool – £5.", "Müsli is a food."])
def test_a_short_text_is_not_read_in_a_rare_encoding(pages, text):
    assert pages(text.encode("cp1252"), "a.txt") == {None: [text]}


def test_a_stray_byte_does_not_garble_a_file_of_utf8(pages):
    with pytest.raises(InputError, match="line 2: the text is UTF-8, but this line is not"):
        pages(f"{ITALIAN}\n".encode() + b"caf\xe9\n", "a.txt")


def test_another_encoding_is_declared_or_given(pages):
    page = '<?xml version="1.0" encoding="KOI8-R"?><html><p>Кошка'.encode("koi8-r")
    assert pages(page, "a.xhtml") == pages("Кошка".encode("cp1251"), "a.txt", encoding="cp1251") == {None: ["Кошка"]}
