"""Documents in their own formats as clean UTF-8, with a paragraph on each line."""

import re
from collections.abc import Iterator
from pathlib import Path

from dsmstore.formats.documents.letters import plain_letters
from dsmstore.formats.documents.markup import html_text, markdown_text, wiki_articles
from dsmstore.formats.documents.office import pdf_text, word_text
from dsmstore.formats.documents.unwrapping import unwrapped
from dsmstore.formats.files.streams import check_utf8, checked_utf8, extension

DOCUMENT_FORMATS = ("html", "markdown", "wikiextractor", "pdf", "docx")
BY_EXTENSION = {".html": "html", ".htm": "html", ".xhtml": "html", ".md": "markdown", ".markdown": "markdown"}
BY_EXTENSION |= {".pdf": "pdf", ".docx": "docx"}
BY_START = {
    "wikiextractor": re.compile(rb'\s*<doc id="[^"\n]*"[^\n]* title="'),
    "html": re.compile(rb"(?i)\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)\b"),
}


def format_of(path: Path, start: bytes = b"") -> str | None:
    """One of DOCUMENT_FORMATS, by the file's name or else by how its text starts. None for anything else."""
    by_start = (format for format, opening in BY_START.items() if opening.match(start))
    return BY_EXTENSION.get(extension(path)) or next(by_start, None)


def read_office(content: bytes, name: str, format: str, language: str) -> Iterator[bytes]:
    """The text of a PDF or Word file, in parts if it is long. A file with no text, such as a scan, gives nothing."""
    text = (pdf_text if format == "pdf" else word_text)(content, name).encode()
    return filter(bytes.strip, unwrapped([text], language) if format == "pdf" else [plain_letters(text)])


def read_markup(blocks: Iterator[bytes], name: str, format: str) -> Iterator[tuple[str | None, bytes]]:
    """The title and text of each document in HTML, Markdown or WikiExtractor's output. Only articles have titles."""
    if format == "wikiextractor":
        for title, text in wiki_articles(checked_utf8(blocks, name)):
            yield title, plain_letters(text.encode())
    elif format == "markdown":
        yield None, plain_letters(markdown_text(b"".join(checked_utf8(blocks, name)).decode()).encode())
    else:
        yield None, plain_letters(_page_text(b"".join(blocks), name).encode())


def _page_text(content: bytes, name: str) -> str:
    """UTF-8 comes first, since a page that was saved again keeps the `charset` that it once had."""
    try:
        return html_text(content.decode())
    except UnicodeDecodeError:
        text = html_text(content)
    if "\ufffd" in text:  # the page did not declare its encoding
        check_utf8(content, name)
    return text
