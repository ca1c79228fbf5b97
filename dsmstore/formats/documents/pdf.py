"""The paragraphs of a PDF, by page. This needs the `documents` extra.

Lines are joined where the layout shows that they were wrapped. A sentence goes on across columns and pages, and past
the headers, footnotes and captions that lie between its halves.
"""

import itertools
import re
import statistics
import threading
from collections import Counter, defaultdict
from dataclasses import dataclass

import pypdfium2

from dsmstore.errors import InputError
from dsmstore.formats.documents.letters import RAISED_END, RAISED_START, paragraph_lines, plain_letters
from dsmstore.formats.documents.pdf_lines import Line, PageText
from dsmstore.formats.documents.unwrapping import BROKEN, whole_words

EDGE_LINES = 3  # how many lines at the top and at the foot of a page may be its header and footer
MARGIN = 0.09  # of the page's height
LEAST_PAGES = 3  # on which a line must recur to be a header, if the file has as many
PAGE_NUMBER = re.compile(r"(?i)\W*((page|p\.|seite|p[aá]gina) )?\d+( ?(of|/|sur|von|de|di) ?\d+)?[\s\]–—-]*")
BULLET = re.compile(r"^(?:[•◦▪‣●■□➢✓\x88\ue000-\uf8ff]\s*|[·–*-]\s+)")
NUMBERED_ITEM = re.compile(r"\(?(\d{1,2}|[a-z])[.)] ")
ASIDE = re.compile(rf"{RAISED_START}|(Figure|Fig\.|Table|Tableau|Tabelle|Abbildung|Figura|Tabla|Tabella) \d[\d.]*[.:] ")
FINISHED = re.compile(rf"[.!?:…][\"”’»)]*({RAISED_START}.{{1,20}}{RAISED_END})?$")
# The end of a sentence, though not the stop of an initial or of `Dr.` or `e.g.`
SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\b[A-Z][a-z])(?<!\.[a-z])[.!?][\"”’»)]* (?=[\"“‘«(]?[A-ZÀ-Þ])")
PAGE_BREAK = "\ufdd2"  # no text has this character
_pdfium = threading.Lock()  # the library is not thread-safe


@dataclass
class Paragraph:
    page: int  # on which it starts
    text: str
    last: Line
    last_page: int
    room: float  # what is left of its last line


def pdf_pages(content: bytes, name: str, language: str) -> list[tuple[int, str]]:
    """Return each page's number and text, with a paragraph on each line. A sentence is on the page where it starts."""
    try:
        with _pdfium, pypdfium2.PdfDocument(content) as document:
            pages = [PageText(page.get_textpage()).lines() for page in document]
            height = document.get_page_size(0)[1]
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise InputError(name, "it needs a password", "Save a copy without one") from None
        raise InputError(name, "is not a PDF, or is cut short or damaged", "Get a whole copy of the file") from None
    paragraphs = _paragraphs(_without_headers(pages, height))
    texts = [_valid(paragraph.text) for paragraph in paragraphs]
    texts = whole_words("\n".join(texts), language).split("\n")  # a word is mended as the whole document spells it
    by_page = defaultdict(list)
    for paragraph, text in zip(paragraphs, texts, strict=False):
        page, rest = paragraph.page, paragraph_lines([text])
        while PAGE_BREAK in rest and (end := SENTENCE_END.search(rest, rest.index(PAGE_BREAK))):
            by_page[page].append(rest[: end.end()])
            page, rest = page + rest.count(PAGE_BREAK, 0, end.end()), rest[end.end() :]
        by_page[page].append(rest)
    return [(page, paragraph_lines(text.replace(PAGE_BREAK, "") for text in by_page[page])) for page in sorted(by_page)]


def _valid(text: str) -> str:
    """Return text in plain letters. PDFium may give a rare character as the two halves of its UTF-16 form."""
    return plain_letters(text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore").encode()).decode()


def _without_headers(pages: list[list[Line]], height: float) -> list[list[Line]]:
    """Drop lines that are only a number, and those near the top or foot that recur at the same height."""
    pages = [[line for line in lines if not PAGE_NUMBER.fullmatch(line.text)] for lines in pages]

    def key(line: Line) -> tuple[int, str]:
        return round(line.y), re.sub(r"\d+", "0", line.text)

    def candidates(lines: list[Line]) -> set[tuple[int, str]]:
        """Pick lines that may be page headers or footers: no notes, and no whole sentences outside the margin."""
        lines = sorted(lines, key=lambda line: line.y)
        return {
            key(line)
            for line in lines[:EDGE_LINES] + lines[-EDGE_LINES:]
            if not (ASIDE.match(line.text) or (FINISHED.search(line.text) and MARGIN < line.y / height < 1 - MARGIN))
        }

    counts = Counter(one for lines in pages for one in candidates(lines))
    recurring = {one for one, count in counts.items() if count >= max(2, min(LEAST_PAGES, len(pages)))}
    # Where most pages have a header, the others have one too, such as the title of a short chapter.
    heights = Counter(y for y, text in counts.elements() if (y, text) in recurring)
    kept = [
        [line for line in lines if key(line) not in recurring and 2 * heights[round(line.y)] <= len(pages)]
        for lines in pages
    ]
    return kept if any(kept) else pages


def _paragraphs(pages: list[list[Line]]) -> list[Paragraph]:
    steps = Counter(round((one.y - two.y) / one.size, 1) for lines in pages for one, two in itertools.pairwise(lines))
    counts = {step: count for step, count in steps.items() if step > 0.8}
    usual_steps = (step for step in counts if 2 * counts[step] > max(counts.values()))
    spacing = min(usual_steps, default=1.2)  # between the lines of a paragraph, in font sizes
    paragraphs: list[Paragraph] = []
    interrupted: dict[int, Paragraph] = {}  # the latest paragraph of each font size, other than notes and captions
    previous = None
    for page, lines in enumerate(pages, 1):
        right_edges = _right_edges(lines)
        for line in lines:
            text, room = BULLET.sub("- ", line.text), right_edges[line.left // 20] - line.right
            is_below = (
                previous and previous.last_page == page and 0 < previous.last.y - line.y < 1.2 * spacing * line.size
            )
            is_below = bool(is_below and previous and abs(previous.last.size - line.size) < 0.5)
            paragraph = previous if is_below else interrupted.get(round(line.size))
            if paragraph and _goes_on(paragraph, line._replace(text=text), page, is_below):
                paragraph.text = _joined(paragraph.text, text, PAGE_BREAK * (page - paragraph.last_page))
                paragraph.last, paragraph.last_page, paragraph.room = line, page, room
            else:
                paragraphs.append(paragraph := Paragraph(page, text, line, page, room))
                if not ASIDE.match(text):
                    interrupted[round(line.size)] = paragraph
            previous = paragraph
    return paragraphs


def _right_edges(lines: list[Line]) -> dict[float, float]:
    """Estimate the right margin of each column of text. Lines are grouped by where they start, in 20-point steps."""
    edges = {}
    for column in {line.left // 20 for line in lines}:
        rights = [line.right for line in lines if abs(line.left // 20 - column) <= 1]
        least = max(rights) - 0.15 * abs(max(rights) - 20 * column)
        edges[column] = statistics.median(right for right in rights if right >= least)
    return edges


def _goes_on(paragraph: Paragraph, line: Line, page: int, is_below: bool) -> bool:
    """Whether a line continues a paragraph. It does if its first word had no room on the paragraph's last line."""
    last, is_finished = paragraph.last, FINISHED.search(paragraph.text[-30:])
    starts_item = line.text.startswith("- ") or ASIDE.match(line.text) or NUMBERED_ITEM.match(line.text)
    if starts_item and (is_finished or not line.text[0].isdigit() or NUMBERED_ITEM.match(paragraph.text)):
        return False
    if (
        line.text[0].islower()
        and not is_finished
        and (paragraph.room < last.right - last.left or last.text[-1] == BROKEN)
    ):
        return page - paragraph.last_page <= 2
    word = (line.right - line.left) * len(line.text.partition(" ")[0]) / len(line.text)
    is_full = paragraph.room < 1.15 * word + last.size and last.right - last.left > 8 * last.size
    is_in_next_column = page == paragraph.last_page + 1 or (page == paragraph.last_page and line.y > last.y)
    return is_full and (is_below or (is_in_next_column and not is_finished))


def _joined(text: str, line: str, page_breaks: str) -> str:
    if re.search(f"\\w[-‐\xad{BROKEN}]$", text[-2:]):
        word, space, rest = line.partition(" ")
        return text[:-1] + BROKEN + word + page_breaks + space + rest
    return f"{text} {page_breaks}{line}"
