"""The text of PDF and Word files, which needs the `documents` extra."""

import io
import re
import threading
import zipfile
import zlib
from collections import Counter

from dsmstore.errors import InputError, missing_extra
from dsmstore.formats.documents.markup import paragraph_lines

MARGIN_LINES = 2  # how many lines at the top and at the foot of a page may be its furniture
LEAST_PAGES = 3  # on which a line must recur to be a running header
_pdfium = threading.Lock()  # the library is not thread-safe


def pdf_text(content: bytes, name: str) -> str:
    """The lines as they are on the pages, without running headers and page numbers. A scan has none."""
    try:
        import pypdfium2
    except ImportError:
        raise missing_extra(f"Reading {name}", "documents") from None
    try:
        with _pdfium, pypdfium2.PdfDocument(content) as document:
            pages = [page.get_textpage().get_text_range() for page in document]
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise InputError(name, "it needs a password", "Save a copy without one") from None
        raise InputError(name, "is not a PDF, or is cut short or damaged", "Get a whole copy of the file") from None
    # pdfium joins a line that ends in a hyphen to the next, and marks the place.
    lines = [re.sub("[\x02\ufffe]", "-\n", page).strip().splitlines() for page in pages]
    return "".join(f"{line}\n" for page in _without_furniture(lines) for line in page)


def _without_furniture(pages: list[list[str]]) -> list[list[str]]:
    def shape(line: str) -> str:
        return re.sub(r"\d+", "0", line.strip())

    seen = Counter(line for page in pages for line in set(map(shape, page[:MARGIN_LINES] + page[-MARGIN_LINES:])))
    furniture = {line for line, count in seen.items() if count >= LEAST_PAGES} | {"0"}
    kept = []
    for page in pages:
        body = range(MARGIN_LINES, len(page) - MARGIN_LINES)
        kept.append([line for place, line in enumerate(page) if place in body or shape(line) not in furniture])
    return kept if any(kept) else pages


def word_text(content: bytes, name: str) -> str:
    """The paragraphs of the body, with those in its tables and text boxes, and with tracked changes accepted."""
    try:
        import docx
    except ImportError:
        raise missing_extra(f"Reading {name}", "documents") from None
    try:
        body = docx.Document(io.BytesIO(content)).element.body
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, KeyError, ValueError, SyntaxError):
        cure = "Save it from Word as .docx, without a password"
        raise InputError(name, "is not a Word file, or is cut short or damaged", cure) from None
    # A text box is written twice, the second time as a fallback for old programs.
    runs = body.xpath(".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::*[local-name() = 'Fallback'])]")
    paragraphs: dict[object, list[str]] = {}
    for run in runs:
        paragraphs.setdefault(next(run.iterancestors("{*}p"), None), []).append(run.text)
    return paragraph_lines(line for texts in paragraphs.values() for line in "".join(texts).split("\n"))
