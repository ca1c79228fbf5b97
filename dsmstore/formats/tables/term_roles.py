"""Which columns of a table of terms hold the terms, and their parents, ids, definitions and synonyms."""

import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from dsmstore.formats.files.streams import extension
from dsmstore.formats.tables.layout import IsHeader, column_key, is_number
from dsmstore.formats.tables.reader import Shape, Table, open_table
from dsmstore.formats.tables.roles import Names, filled_columns, holds_numbers, named_roles, names_roles
from dsmstore.resources import Resources

PREFERRED = ("term", "terms", "preflabel", "preferredlabel", "preferredterm")
WORDS = ("word", "words", "candidate", "candidates")
NAMES = {
    "term": (*PREFERRED, "hyponym", "child", "narrower", *WORDS, "name", "label", "concept"),
    "broader": ("broader", "broaderterm", "hypernym", "parent", "bt", "isa", "subclassof", "broaderid", "parentid"),
    "id": ("id", "iri", "uri", "identifier", "conceptid", "termid", "notation"),
    "definition": ("definition", "def", "description", "gloss", "scopenote"),
    "synonyms": ("synonyms", "synonym", "altlabel", "altlabels", "variants", "uf", "usedfor"),
}
# A plain list may be one of hypernyms, and may well start with `child` or `concept`.
LISTED = {"term": (*PREFERRED, *WORDS, "hyponym", "hypernym", "name"), "definition": NAMES["definition"]}
TABULAR = (".csv", ".tsv", ".xlsx")  # in which one column may have a header
SEMEVAL_KINDS = (["Concept"], ["Entity"])
# The published files have rows with a field before the kind, or a tab after it.
SEMEVAL_STRAY = re.compile(rb"\t[^\r\n]*(?=\t(?:Concept|Entity)\b)|(?:(?<=\tConcept)|(?<=\tEntity))\t[^\r\n]*")


def open_terms(
    source: object,
    resources: Resources,
    encoding: str | None,
    names: Names = NAMES,
    widths: Sequence[int] = (1, 2),
    also_header: IsHeader = lambda row: False,
) -> Table:
    """Open a list or table of terms. A comma separates columns only in a .csv file or under a header with commas."""
    suffix = _suffix(source)

    def is_header(row: Sequence[str]) -> bool:
        if list(row[1:]) in SEMEVAL_KINDS or not (suffix in TABULAR or len(row) > 1):
            return False
        roles = column_roles(row)
        return names_roles(_unprefixed(row), names, "term") or ("term" in roles and len(roles) > 1) or also_header(row)

    delimiters, headed = (",;\t", "") if suffix == ".csv" else ("\t", ",;")
    shape = Shape(is_header, widths, delimiters, multiline=True, headed_delimiters=headed)
    table = open_table(source, shape, resources, encoding=encoding)
    if table.width == 2 and not table.header and not table.counts_first:
        table.stray = SEMEVAL_STRAY
    return table


def column_roles(header: Sequence[str], names: Names = NAMES) -> dict[str, int]:
    return named_roles(_unprefixed(header), names)


def first_words(table: Table) -> int:
    """Return the first column that has words, passing over a leading column of ids or counts."""
    first, *others = filled_columns(table.sample, table.width)
    is_numbered = (len(table.sample) > 2 or table.counts_first) and all(is_number(row[first]) for row in table.sample)
    if is_numbered and others and not _is_semeval(table) and not holds_numbers(table.sample, others[0]):
        return others[0]
    return first


def is_a_guess(table: Table, column: int, source: object) -> bool:
    """Whether the user should be told how the table was read, since the column or the header is uncertain."""
    if table.header is None:
        return not _is_semeval(table) and (table.width > 1 or _suffix(source) in TABULAR)
    if table.width > 1:
        return column_key(table.header[column]) not in LISTED["term"]
    return table.is_text and (table.skip > 1 or column_key(table.header[0]) not in PREFERRED)


def _is_semeval(table: Table) -> bool:
    return all(row[1:] in SEMEVAL_KINDS for row in table.sample)


def _suffix(source: object) -> str:
    return extension(Path(source)) if isinstance(source, str | PathLike) else ""


def _unprefixed(header: Sequence[str]) -> list[str]:
    return [re.sub("^(skos|rdfs):", "", name) for name in header]
