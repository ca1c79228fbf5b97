"""Write one text in many formats with real tools: Pandoc, pdfLaTeX, LibreOffice, Sphinx and MkDocs.

    python benchmarks/document_files.py DATA FOLDER [FIRST_PARAGRAPH]

The text has paragraphs from Wikipedia in English and French, and headings, notes, lists and a glossary.
`documents.py` then measures how much of `plain.txt` each file gives.
"""

import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pyarrow as pa

PARAGRAPHS = 120
LISTS = {
    "Common symptoms include:": ["fever", "cough", "headache"],
    "We stock the following tools:": ["hammers", "chisels", "saws"],
}
GLOSSARY = {"Oboe": "An instrument with a double reed.", "Comté": "A cheese that is made in the Jura."}
STATEMENTS = [
    "Instruments such as oboes^ and bassoons have two reeds.",
    "Doctors prescribe drugs such as metformin^ and gliclazide to most adults.",
    "The café serves pastries such as éclairs and crêpes,^ and its naïve owner is from São Paulo.",
    "Insulin is a hormone.^ Glucagon is a hormone that raises blood sugar.",
]
HEADER = r"\usepackage{fancyhdr}\pagestyle{fancy}\lhead{A field report}\rhead{\leftmark}\cfoot{Page \thepage}"
LATEX = {
    "tex": (r"\documentclass{article}", HEADER),  # the old font encoding, in which an accent is a glyph of its own
    "tex-columns": (r"\documentclass[twocolumn]{article}\usepackage[T1]{fontenc}\usepackage{lmodern}", HEADER),
    "tex-numbered": (
        r"\documentclass[12pt]{article}\usepackage{times}",
        r"\usepackage{lineno}\linenumbers\linespread{1.6}",
    ),
}
SECTIONS = {
    "writer": "",
    "writer-columns": '<w:cols w:num="2" w:space="500"/>',
    "writer-numbered": '<w:lnNumType w:countBy="1" w:restart="continuous"/>',
}
SAVED_PAGE = """<!doctype html><html><head><title>News</title></head><body><div id="page">
<div class="top"><a href="/">Daily Reed</a> <a href="/in">Sign in</a> <a href="/shop">Shop</a></div>
<div class="{0}"><p>We use cookies and similar technologies to improve your experience. By using this site you agree
to our privacy policy.</p></div><div class="row"><div class="{1}">BODY</div><div class="{2}"><h3>Most read</h3><ul>
<li><a href="/1">Ten things to do this weekend</a><li><a href="/2">What our readers think of the budget</a></ul>
<p>Subscribe to our newsletter for offers such as discounts and vouchers.</p></div></div>
<div class="{3}"><p>Copyright Daily Reed Limited. All rights reserved.</p></div></div></body></html>"""


def paragraphs_of(data: Path, first: int) -> list[str]:
    def lines(name: str) -> list[str]:
        text = pa.input_stream(data / "corpus" / name).read(4 << 20).decode(errors="ignore")
        return [line for line in text.split("\n") if re.fullmatch(r"[A-Z][A-Za-zà-ïñ-öù-ü0-9 ,.;()-]{120,}\.", line)]

    english, french = lines("simplewiki.txt.zst")[first:], lines("wiki-fr.txt.zst")[first:]
    french = [re.sub(r" ([,.;)])|(\() ", r"\1\2", line) for line in french]
    return [(french if at % 10 == 9 else english)[at] for at in range(PARAGRAPHS)]


def texts_of(paragraphs: list[str]) -> tuple[str, str]:
    """Return the text as plain text and as Pandoc's Markdown."""
    plain, markdown, notes = ["A field report"], ["# A field report"], []
    for at, paragraph in enumerate(paragraphs):
        if at % 12 == 0:
            plain.append(heading := f"Notes from site {'ABCDEFGHIJ'[at // 12]}")
            markdown.append(f"## {heading}")
        if at % 8 == 3:
            paragraph += " " + STATEMENTS[len(notes) % len(STATEMENTS)]
            notes.append(f"See the records of the workshop for {1950 + at}.")
        plain.append(paragraph.replace("^", ""))
        markdown.append(paragraph.replace("^", f"[^{len(notes)}]"))
        if at % 30 == 20:
            introduction, items = list(LISTS.items())[at // 30 % 2]
            for text in (plain, markdown):
                text += [introduction, "\n".join(f"- {item}" for item in items)]
    plain += ["Glossary", *(f"{term}: {meaning}" for term, meaning in GLOSSARY.items()), *notes]
    markdown += ["## Glossary", *(f"{term}\n:   {meaning}" for term, meaning in GLOSSARY.items())]
    markdown += [f"[^{number}]: {note}" for number, note in enumerate(notes, 1)]
    return "\n\n".join(plain) + "\n", "\n\n".join(markdown) + "\n"


def main(data: Path, folder: Path, first: int) -> None:
    (work := folder / "work").mkdir(parents=True, exist_ok=True)
    plain, markdown = texts_of(paragraphs_of(data, first))
    (folder / "plain.txt").write_text(plain)
    (folder / "markdown.md").write_text(markdown)

    def run(*command: str) -> str:
        return subprocess.run(command, cwd=work, check=True, capture_output=True, text=True, errors="replace").stdout

    def pandoc(*options: str) -> str:
        return run("pandoc", "-f", "markdown-smart", "../markdown.md", "-M", "pagetitle=Report", *options)

    for extension in ("html", "docx", "odt", "epub", "pptx"):
        pandoc("-s", "-o", f"../pandoc.{extension}")
    (folder / "wrapped.txt").write_text(run("fold", "-s", "-w", "72", "../plain.txt"))
    for name, classes in {"saved": ("cookie-notice", "story", "sidebar", "footer"), "saved-unnamed": "abcd"}.items():
        (folder / f"{name}.html").write_text(SAVED_PAGE.format(*classes).replace("BODY", pandoc("-t", "html")))
    body = pandoc("-t", "latex")
    for name, (start, packages) in LATEX.items():
        macros = r"\def\tightlist{}\def\hypertarget#1#2{#2}\setcounter{secnumdepth}{0}"
        (work / f"{name}.tex").write_text(rf"{start}{packages}{macros}\begin{{document}}{body}\end{{document}}")
        run("pdflatex", "-interaction=batchmode", f"{name}.tex")
        shutil.copy(work / f"{name}.pdf", folder)
    for name, section in SECTIONS.items():
        with zipfile.ZipFile(folder / "pandoc.docx") as old, zipfile.ZipFile(work / f"{name}.docx", "w") as new:
            for part in old.namelist():
                new.writestr(
                    part, re.sub(rb"<w:sectPr ?/>", f"<w:sectPr>{section}</w:sectPr>".encode(), old.read(part))
                )
    run("soffice", "--headless", "--convert-to", "pdf", "--outdir", "..", *(f"{name}.docx" for name in SECTIONS))
    run("soffice", "--headless", "--convert-to", "odt", "--outdir", "..", "writer.docx")
    (work / "docs").mkdir(exist_ok=True)
    (work / "docs/index.md").write_text(markdown)
    pandoc("-o", "docs/index.rst")
    run("sphinx-build", "-C", "docs", "sphinx")
    shutil.copy(work / "sphinx/index.html", folder / "sphinx.html")
    for theme in ("mkdocs", "material"):
        (work / "mkdocs.yml").write_text(f"site_name: Site\ntheme: {theme}\nmarkdown_extensions: [footnotes, def_list]")
        run("mkdocs", "build")
        shutil.copy(work / "site/index.html", folder / f"{theme}.html")
    shutil.rmtree(work)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]).absolute(), int(sys.argv[3]) if sys.argv[3:] else 0)
