"""Documents in their own formats as clean UTF-8, with a paragraph on each line."""

import codecs
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from dsmstore.formats.documents.markup import html_text, markdown_text, wiki_articles
from dsmstore.formats.documents.office import pdf_text, word_text
from dsmstore.formats.documents.unwrapping import plain_letters, unwrapped
from dsmstore.formats.files.streams import COMPRESSIONS, TextStream, check_utf8, extension, reading
from dsmstore.formats.tables.reader import EXTENSIONS
from dsmstore.reporting import counted, log

DOCUMENT_FORMATS = ("html", "markdown", "wikiextractor", "pdf", "docx")
BY_EXTENSION = {".html": "html", ".htm": "html", ".xhtml": "html", ".md": "markdown", ".markdown": "markdown"}
BY_EXTENSION |= {".pdf": "pdf", ".docx": "docx"}
BY_START = {
    "wikiextractor": re.compile(rb'\s*<doc id="[^"\n]*"[^\n]* title="'),
    "html": re.compile(rb"(?i)\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)\b"),
}
# What lies beside documents in a folder, and would give only noise if it were read as text.
NOT_PROSE = """
.7z .bib .bmp .css .db .doc .eml .epub .exe .gif .heic .ico .ini .ipynb .jpeg .jpg .js .key .map .mov .mp3 .mp4 .msg
.odp .ods .odt .otf .pages .png .ppt .pptx .ps .py .pyc .rar .rtf .sh .sqlite .svg .tar .tgz .tif .tiff .toml .ttf .wav
.webp .woff .woff2 .xls .xlsx .xml .yaml .yml .zip
"""
BLOCK_BYTES = 1 << 20


def format_of(path: Path, start: bytes = b"") -> str | None:
    """One of DOCUMENT_FORMATS, by the file's name or else by how its text starts. None for anything else."""
    by_start = (format for format, opening in BY_START.items() if opening.match(start))
    return BY_EXTENSION.get(extension(path)) or next(by_start, None)


def readable(files: Sequence[Path], source: str) -> list[Path]:
    """The files of a folder that may hold prose. It says which kinds it passes over."""
    skipped = {file for file in files if _is_not_prose(file)}
    if skipped:
        kinds = Counter("Word lock" if file.name.startswith("~$") else extension(file) or "binary" for file in skipped)
        named = ", ".join(counted(count, f"{kind} file") for kind, count in sorted(kinds.items()))
        log.warning(f"Passed over {named} in {source}. To use their text, save it as PDF, .docx, HTML or plain text.")
    return [file for file in files if file not in skipped]


def _is_not_prose(file: Path) -> bool:
    """A file of no known kind is judged by its first bytes. In UTF-16, text has zero bytes too."""
    kind = extension(file)
    if kind in NOT_PROSE.split() or file.name.startswith("~$"):
        return True
    if (
        kind in (".txt", ".csv", *BY_EXTENSION, *EXTENSIONS)
        or file.suffix.lower() in COMPRESSIONS
        or not file.is_file()
    ):
        return False
    with reading(str(file)), file.open("rb") as opened:
        start = opened.read(1024)
    return b"\0\0" in start and not start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def read_document(
    path: Path, format: str, encoding: str | None = None, language: str = "en"
) -> Iterator[tuple[str | None, bytes]]:
    """The title and text of each document in a file. The title is None where the file is the document.

    A long document may come in parts, one after another. A file with no text, such as a scan, gives nothing.
    """
    if format in ("pdf", "docx"):
        text = (pdf_text if format == "pdf" else word_text)(_content(path), str(path))
        parts = unwrapped([text.encode()], language) if format == "pdf" else [plain_letters(text.encode())]
        yield from ((None, part) for part in parts if part.strip())
    else:
        stream = TextStream(path, encoding)
        stream.longest_line = sys.maxsize  # a page may be all on one line
        yield from read_markup(stream.blocks(BLOCK_BYTES), stream.name, format, encoding)


def read_markup(
    blocks: Iterator[bytes], name: str, format: str, encoding: str | None = None
) -> Iterator[tuple[str | None, bytes]]:
    """The same for HTML, Markdown or WikiExtractor's output that is already being read, as from a pipe."""
    if format == "wikiextractor":
        for title, text in wiki_articles(_checked(blocks, name)):
            yield title or None, plain_letters(text.encode())
        return
    content = b"".join(blocks)
    if format == "html" and not encoding:
        text = html_text(content)
        if "\ufffd" in text:  # the page did not declare its encoding
            check_utf8(content, name)
    else:
        check_utf8(content, name)
        text = (html_text if format == "html" else markdown_text)(content.decode())
    if text:
        yield None, plain_letters(text.encode())


def _checked(blocks: Iterator[bytes], name: str) -> Iterator[bytes]:
    lines = 0
    for block in blocks:
        check_utf8(block, name, lines)
        lines += block.count(b"\n")
        yield block


def _content(path: Path) -> bytes:
    with reading(str(path)):
        return path.read_bytes()
