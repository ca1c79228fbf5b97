"""Documents in their own formats as clean UTF-8, with a paragraph on each line."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from dsmstore.formats.documents.markup import html_text, markdown_text, wiki_articles
from dsmstore.formats.documents.office import pdf_text, word_text
from dsmstore.formats.documents.unwrapping import plain_letters, unwrapped
from dsmstore.formats.files.streams import COMPRESSIONS, check_utf8, checked_utf8, extension, reading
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


def format_of(path: Path, start: bytes = b"") -> str | None:
    """One of DOCUMENT_FORMATS, by the file's name or else by how its text starts. None for anything else."""
    by_start = (format for format, opening in BY_START.items() if opening.match(start))
    return BY_EXTENSION.get(extension(path)) or next(by_start, None)


def readable(files: Sequence[Path], source: str) -> list[Path]:
    """The files of a folder that may hold prose. It says which kinds it passes over."""
    skipped = {file for file in files if is_not_prose(file)}
    if skipped:
        kinds = Counter("Word lock" if file.name.startswith("~$") else extension(file) or "binary" for file in skipped)
        named = ", ".join(counted(count, f"{kind} file") for kind, count in sorted(kinds.items()))
        log.warning(f"Passed over {named} in {source}. To use their text, save it as PDF, .docx, HTML or plain text.")
    return [file for file in files if file not in skipped]


def outside_stores(files: Sequence[Path]) -> list[Path]:
    """A store may lie in the folder of its documents, and its own tables have sentences too."""
    stores = [file.parent for file in files if file.name == "manifest.json" and b'"dsmstore_format"' in _start(file)]
    for store in stores:
        log.info(f"Passed over the store {store}.")
    own = {store / name for store in stores for name in ("manifest.json", "tables")}
    return [file for file in files if file not in own and file.parent not in own]


def is_not_prose(file: Path) -> bool:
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
    start = _start(file)
    return b"\0\0" in start and not start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def _start(file: Path) -> bytes:
    with reading(str(file)), file.open("rb") as opened:
        return opened.read(1024)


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
