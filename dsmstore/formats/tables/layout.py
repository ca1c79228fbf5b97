"""Guesses the layout of a text table from its first lines: its delimiter, quoting, header and number of columns."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from dsmstore.formats.files.streams import LONGEST_LINE

IsHeader = Callable[[Sequence[str]], bool]

DELIMITERS = {"tsv": "\t", "csv": ";,|", "space": " "}
MOST_TITLE_LINES = 10
NUMBER = re.compile(r"[+\u2212-]?(\d([\d.,]|[\s'’](?=\d{3}))*+|[.,]\d+)([eE][+-]?\d+)?")
NAMES_THE_SEPARATOR = re.compile("sep=.?")  # a first line for Excel
UNIQ_COUNT = re.compile(
    r"(?: {6}\d| {5}\d\d| {4}\d{3}| {3}\d{1,4}| {2}\d{2,5}| \d{6}|\d{7,}) (?=\S)"
)  # GNU's and BSD's
SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars", " ": "spaces"}


@dataclass(frozen=True)
class Layout:
    delimiter: str
    quoted: bool
    width: int
    header: list[str] | None
    skip: int  # lines before the first row
    sample: list[list[str]]  # the first rows that have the right width
    counts_first: bool = False  # each line starts with a padded count and a space, as `uniq -c` writes
    longest_line: int = LONGEST_LINE

    @property
    def is_open_ended(self) -> bool:
        return _is_open_ended(self.header, self.delimiter)


def column_key(name: str) -> str:
    """Normalise a column's name for matching: `Word 1`, `word_1` and `#word1` all give `word1`."""
    return re.sub(r"[\s_#-]+", "", name).lower()


def is_number(text: str) -> bool:
    return NUMBER.fullmatch(text) is not None


def find_layout(
    lines: list[str], delimiters: str, is_header: IsHeader, widths: Sequence[int], headed: str = ""
) -> Layout:
    """Try each delimiter, and return the layout that fits the most lines.

    `widths` are the expected numbers of columns, likeliest first. The delimiters in `headed` are only accepted if they
    give a header, and most lines below it have the same number of columns.
    """
    lines = ["" if re.fullmatch(",+|;+", line) else line for line in lines]  # a spreadsheet's empty rows
    filled = [line for line in lines if line.strip()]
    if counts_first := all(map(UNIQ_COUNT.match, filled)) and any(line[0] == " " for line in filled):
        widths = [width + 1 for width in widths]
        layouts = [_layout([split_count(line, one) for line in lines], one, is_header, widths) for one in delimiters]
    else:
        layouts = [_layout(lines, delimiter, is_header, widths) for delimiter in delimiters]
    others = (_layout(lines, delimiter, is_header, widths) for delimiter in headed)
    layouts += [one for one in others if one.header and one.width > 1 and 2 * len(one.sample) > len(filled) - one.skip]
    # Words hold commas and spaces but never tabs, so tabs on most lines settle it. Prose under a header may hold any.
    if "\t" in delimiters and 2 * sum("\t" in line.strip() for line in filled) >= len(filled):
        layouts = [one for one in layouts if one.delimiter == "\t" or _has_csv_header(one, lines)]

    def fit(layout: Layout) -> tuple[int, ...]:
        wide = layout.width >= min(widths)
        most = 2 * len(layout.sample) >= len(filled) - layout.skip
        marked = wide and layout.delimiter != " "
        return bool(layout.header), wide and most, marked, wide * len(layout.sample), layout.width

    return replace(max(layouts, key=fit), counts_first=counts_first)


def _has_csv_header(layout: Layout, lines: list[str]) -> bool:
    return layout.delimiter != " " and bool(layout.header) and "\t" not in "".join(lines[: layout.skip])


def split_count(text: str, delimiter: str) -> str:
    """Put the delimiter after the count that starts each line of the output of `uniq -c`."""
    return re.sub(r"(?m)^ *(\d+) ", rf"\1{delimiter}", text)


def _layout(lines: list[str], delimiter: str, is_header: IsHeader, widths: Sequence[int]) -> Layout:
    quoted = delimiter in DELIMITERS["csv"] or _quotes_all_text(lines, delimiter)
    rows = [_cells(line, delimiter, quoted) for line in lines]
    return lay_out(rows, is_header, widths, delimiter, quoted)


def lay_out(
    rows: list[list[str]], is_header: IsHeader, widths: Sequence[int], delimiter: str = "", quoted: bool = False
) -> Layout:
    """The layout of rows that are already split into cells."""
    at = _header_line(rows, delimiter, is_header, widths)
    header = None if at is None else rows[at]
    skip = int(bool(rows and NAMES_THE_SEPARATOR.fullmatch(delimiter.join(rows[0])))) if at is None else at + 1
    rows = [row for row in rows[skip:] if any(row)]
    if header and _is_open_ended(header, delimiter):
        rows = [row[: len(header)] for row in rows]
    counts = Counter(map(len, rows))
    usual = max([*widths, *counts], key=lambda width: counts[width])
    width = len(header) if header else usual
    return Layout(delimiter, quoted, width, header, skip, [row for row in rows if len(row) == width])


def _header_line(rows: list[list[str]], delimiter: str, is_header: IsHeader, widths: Sequence[int]) -> int | None:
    """Return the index of the header row, or None.

    Lines above it are dropped as a title, so none may look like data.
    """
    above: set[int] = set()  # how many cells each of those lines fills
    for number, row in enumerate(rows[:MOST_TITLE_LINES]):
        filled = sum(map(bool, row))
        if delimiter == " " and re.search("[,;|]", "".join(row)) and is_header(row):
            break  # `Broader term,Narrower term` has two names, not three
        if filled == 1 and above == {1} and is_header(row) and _is_title(rows[:number], row):
            return number
        if filled and filled not in above and is_header(row):
            below = [sum(map(bool, other)) for other in rows[number + 1 :]]
            if not above or sum(count in above for count in below) <= len(below) // 2:
                return number
        if delimiter != " " and filled >= max(2, min(widths)) and not _groups_columns(row, rows[number + 1 :]):
            break
        if delimiter == " " and row and is_number(row[-1]) and len(row) in widths:
            break
        above |= {filled} - {0}
    return None


def _groups_columns(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row could be the top row of a two-row header, in which merged cells leave gaps."""
    return bool(below) and sum(map(bool, row)) < sum(map(bool, below[0])) and not any(map(is_number, row))


def _is_title(above: list[list[str]], header: list[str]) -> bool:
    """Whether the lines above a one-column header are a title. Only their wording, or a blank line, can show that."""
    text = " ".join(cell for row in above for cell in row).strip()
    is_set_apart = not any(above[-1]) or bool(re.search(r"[:#]|^sep=|\b\d{4}\b", text))
    # A first line `word` or `name` may be a real entry of the list, but `term` is almost always a header.
    is_worded = column_key("".join(header)) in ("term", "terms", "text") and (" " in text or not text.islower())
    return sum(map(any, above)) <= 3 and (is_set_apart or is_worded)


def _is_open_ended(header: list[str] | None, delimiter: str) -> bool:
    """Whether the last column runs to the end of the line, as HyperLex's `SCORES..` does. Only one field is read."""
    return header is not None and delimiter == " " and header[-1].endswith("..")


def _cells(line: str, delimiter: str, quoted: bool) -> list[str]:
    if delimiter == " ":
        line = re.sub(" +", " ", line.strip(" "))
    if quoted and '"' in line and len(line) < csv.field_size_limit():
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    else:
        cells = line.split(delimiter)
    return [cell.strip() for cell in cells]


def _quotes_all_text(lines: list[str], delimiter: str) -> bool:
    """Whether every word is in quotes, as R writes them. In any other such file, a quote is part of a word."""
    one = r'(?:"(?:[^"]|"")+"|[-+\d.,eE]*|TRUE|FALSE)'
    quoted_line = re.compile(f"{one}(?:{delimiter}{one})*")
    filled = [line for line in lines if line.strip()]
    return all(quoted_line.fullmatch(line) for line in filled) and any('"' in line for line in filled)
