"""Documents in their own formats as clean UTF-8, with a paragraph on each line."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from dsmstore.errors import InputError, missing_extra
from dsmstore.formats.documents.letters import plain_letters
from dsmstore.formats.documents.markup import html_text, markdown_text, wiki_articles
from dsmstore.formats.files.streams import checked_utf8, extension

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns that it cannot decode an empty file

BINARY_FORMATS = ("pdf", "docx", "pptx", "odt", "epub")
DOCUMENT_FORMATS = ("html", "markdown", "wikiextractor", *BINARY_FORMATS)
BY_EXTENSION = {".html": "html", ".htm": "html", ".xhtml": "html", ".md": "markdown", ".markdown": "markdown"}
BY_EXTENSION |= {f".{format}": format for format in BINARY_FORMATS}
BY_START = {
    "wikiextractor": re.compile(rb'\s*<doc id="[^"\n]*"[^\n]* title="'),
    "html": re.compile(rb"(?i)\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)\b"),
}
ASCII = bytes(range(128))
FEW_ACCENTS = 10  # a text with fewer bytes outside ASCII fits rare encodings by chance, so only common ones are tried
COMMON_ENCODINGS = ("cp1252", "cp1250", "iso8859-2", "cp1251")


def format_of(path: Path, start: bytes = b"") -> str | None:
    """Return one of DOCUMENT_FORMATS, by the file's name or else by how its text starts. Anything else gives None."""
    by_start = (format for format, opening in BY_START.items() if opening.match(start))
    return BY_EXTENSION.get(extension(path)) or next(by_start, None)


def encoding_of(content: bytes, given: str | None, name: str) -> str:
    """Return the first encoding that fits: a byte order mark's, UTF-8, the given or declared one, or a guess."""
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(content, user_encodings=["utf-8", given or "utf-8"], is_html=True)
    found = decoded.original_encoding or "utf-8"
    if given or found.lower().startswith("utf"):
        return found
    _refuse_damaged_utf8(content, name)
    if decoded.declared_html_encoding or len(content.translate(None, ASCII)) >= FEW_ACCENTS:
        return found
    import chardet

    return chardet.detect(content, include_encodings=COMMON_ENCODINGS)["encoding"] or found


def _refuse_damaged_utf8(content: bytes, name: str) -> None:
    """Refuse a UTF-8 file with a few invalid bytes. Reading it in a legacy encoding would garble all its accents."""
    text = content.decode(errors="replace")
    if 0 < 2 * text.count("\ufffd") < len(text) - len(text.encode("ascii", "ignore")):
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        raise InputError(name, "the text is UTF-8, but this line is not", "Correct the line, or delete it", line)


def read_document(content: bytes, name: str, format: str, language: str) -> list[tuple[int | None, bytes]]:
    """Return the text of a file in one of BINARY_FORMATS: for a PDF, each page's with its number. A scan has none."""
    if format != "pdf":
        from dsmstore.formats.documents.office import office_text

        return [(None, plain_letters(office_text(content, name, format).encode()))]
    try:
        import pypdfium2  # noqa: F401
    except ImportError:
        raise missing_extra(f"Reading {name}", "documents") from None
    from dsmstore.formats.documents.pdf import pdf_pages

    return [(page, text.encode()) for page, text in pdf_pages(content, name, language)]


def read_markup(blocks: Iterator[bytes], name: str, format: str) -> Iterator[tuple[str | None, bytes]]:
    """Yield the title and text of each document in HTML, Markdown or WikiExtractor's output. Only articles have one."""
    if format == "wikiextractor":
        for title, text in wiki_articles(checked_utf8(blocks, name)):
            yield title, plain_letters(text.encode())
    else:
        source = b"".join(checked_utf8(blocks, name)).decode()
        text = markdown_text(source) if format == "markdown" else html_text(source, is_web_page=True)
        yield None, plain_letters(text.encode())
