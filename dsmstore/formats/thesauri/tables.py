"""Reading a thesaurus from a table or a list, in any of the layouts that `layouts.py` knows."""

import csv
import re
import unicodedata
from dataclasses import replace

from dsmstore.errors import InputError
from dsmstore.formats.tables.reader import Table
from dsmstore.formats.tables.records import numbered_rows
from dsmstore.formats.tables.term_roles import column_roles, first_words, open_terms
from dsmstore.formats.tables.text import TextTable
from dsmstore.formats.thesauri.columns import NO_PARENT, is_header, level_columns
from dsmstore.formats.thesauri.concepts import Concept, Source, Thesaurus, one_line, thesaurus_of
from dsmstore.formats.thesauri.layouts import PATH_ID, Layout, Rows, find_layout, is_outline
from dsmstore.reporting import counted, log
from dsmstore.resources import Resources

COLUMNS = ["id", "term", "broader", "synonyms", "definition"]
SEPARATOR = "|"


def read_table(given: object, resources: Resources, encoding: str | None, are_edges: bool) -> Thesaurus:
    """If no layout is recognised, the first column holds terms and, if `are_edges`, the second their parents."""
    table = open_terms(given, resources, encoding, widths=(2, 1, 3) if are_edges else (1, 2), also_header=is_header)
    header = list(table.header or [""] * table.width)
    is_list = (table.width == 1 or not table.header) and not table.counts_first
    if isinstance(table, TextTable) and is_list and is_outline(table.first_lines[table.skip :]):
        numbered = {line: [unicodedata.normalize("NFC", text)] for line, text in table.numbered_lines()}
        header, layout = header[:1], Layout("an indented list", {"term": 0})
    else:
        numbered = _numbered_rows(table, resources)
        layout = find_layout(table.name, header, list(numbered.values()), first_words(table), are_edges)
    rows = list(numbered.values())
    columns = {name: [row[layout.roles[name]] if name in layout.roles else "" for row in rows] for name in COLUMNS}
    source = Source(table.name, "table", header=header, rows=rows, layout=layout)
    if layout.kind == "parents":
        thesaurus = _with_parents(source, list(numbered), _with_parent_ids(columns))
    else:
        thesaurus = Thesaurus(_concepts_on_paths(layout, rows, columns), None, source)
    concepts = thesaurus.concepts
    has_standard_names = layout.kind == "parents" and layout.roles == column_roles(header)
    if table.is_text and (any(concept.broader for concept in concepts) and not has_standard_names):
        tops = sum(not concept.broader for concept in concepts)
        log.info(
            f"Read {table.name} {_described(layout, header)}: {counted(len(concepts), 'concept')}, {tops:,} at the top."
        )
    return thesaurus


def _numbered_rows(table: Table, resources: Resources) -> dict[int, list[str]]:
    """Return the rows by their line. Under level columns, a row may stop after its last level."""
    if not (isinstance(table, TextTable) and level_columns(table.header or []) and table.has_short_rows()):
        return dict(numbered_rows(table, resources))
    rows = ((line, next(csv.reader([text], delimiter=table.delimiter))) for line, text in table.numbered_lines())
    return {line: [*map(str.strip, row), *[""] * (table.width - len(row))] for line, row in rows}


def _described(layout: Layout, header: list[str]) -> str:
    names = [repr(name) if name else f"column {at + 1}" for at, name in enumerate(header)]
    if layout.kind == "parents":
        return f"with terms in {names[layout.roles['term']]} and parents in {names[layout.roles.get('broader', 0)]}"
    return f"as {layout.kind}" + (f" ({' > '.join(names[at] for at in layout.levels)})" if layout.levels else "")


def _with_parent_ids(columns: dict[str, list[str]]) -> dict[str, list[str]]:
    """In a table with ids, a parent such as 0 or NULL means none. With none given, the id 1.2 goes under 1."""
    ids = {*columns["id"]} - {""}
    if not ids:
        return columns
    parents = [cell if cell in ids or cell.lower() not in NO_PARENT else "" for cell in columns["broader"]]
    # pandas writes a column of numbers that has gaps as 7.0.
    parents = [cell[:-2] if cell.endswith(".0") and cell not in ids and cell[:-2] in ids else cell for cell in parents]
    shorter = [id.rpartition(".")[0] for id in columns["id"]]
    return columns | {"broader": [cell or code * (code in ids) for cell, code in zip(parents, shorter, strict=True)]}


def _concepts_on_paths(layout: Layout, rows: Rows, columns: dict[str, list[str]]) -> list[Concept]:
    """Each distinct path is a concept, so `Men > Shoes` and `Women > Shoes` are two. The second's id is its path."""
    found: dict[tuple[str, ...], Concept] = {}
    for at, path in enumerate(layout.paths(rows)):
        for depth in range(1, len(path) + 1):
            found.setdefault(path[:depth], Concept(path[depth - 1]))
        if path:
            concept, numbered = found[path], PATH_ID.match(rows[at][layout.roles.get("path", 0)])
            found[path] = concept._replace(
                id=concept.id or columns["id"][at] or (numbered[1] if numbered and layout.kind == "paths" else None),
                synonyms=(*concept.synonyms, *_split(columns["synonyms"][at])),
                definition=concept.definition or one_line(columns["definition"][at]) or None,
            )
    labels: set[str] = set()
    for path, concept in found.items():
        if concept.label in labels:
            id = concept.id or " > ".join(path)
            concept = concept._replace(label=f"{concept.label} [{id}]", synonyms=concept.labels, id=id)
        labels.add(concept.label)
        found[path] = concept._replace(broader=(found[path[:-1]].label,) if path[:-1] else ())
    return list(found.values())


def _with_parents(source: Source, lines: list[int], columns: dict[str, list[str]]) -> Thesaurus:
    """Rows with one id, or with one term and no id, are one concept. A parent is named by its term or its id."""
    ids, terms = columns["id"], list(map(one_line, columns["term"]))
    id_of = {term: id for term, id in zip(reversed(terms), reversed(ids), strict=True) if id}
    listed, given_ids = {*terms} - {""}, {*ids}
    found: dict[str, Concept] = {}  # by id, or else by term
    for line, id, label, broader, synonyms, definition in zip(
        lines, ids, terms, map(one_line, columns["broader"]), columns["synonyms"], columns["definition"], strict=True
    ):
        if not label:
            if id or broader or synonyms or definition:
                raise InputError(source.name, "the row has no term", "Fill it in, or delete the row", line)
            continue
        key = id or id_of.get(label, label)
        parents = [id_of.get(text, text) for text in ([broader] if broader in listed else _split(broader))]
        others, definition = _split(synonyms), one_line(definition)
        if known := found.get(key):
            if known.label != label:
                cause = f"{label!r} has the id {key!r}, and so has {known.label!r}"
                cure = "Give each term its own id, and put synonyms in a column named synonyms"
                raise InputError(source.name, cause, cure, line)
            parents, others = [*known.broader, *parents], [*known.synonyms, *others]
            definition = known.definition or definition
        distinct = tuple(dict.fromkeys(text for text in others if text != label)) if others else ()
        found[key] = Concept(label, distinct, definition or None, key, tuple(dict.fromkeys(parents)))
    # A parent with no row of its own is a concept too, unless it is plainly an id.
    for key in [key for concept in found.values() for key in concept.broader if key not in found]:
        if not (any(given_ids) and re.fullmatch(r"\S*\d\S*", key)):
            found[key] = Concept(key, id=key)
    thesaurus = thesaurus_of(list(found.values()), None, source)
    by_key = {concept.id: concept for concept in thesaurus.concepts}
    return replace(
        thesaurus, concepts=[by_key[key] if key in given_ids else by_key[key]._replace(id=None) for key in found]
    )


def _split(cell: str) -> list[str]:
    return [one_line(text) for text in cell.split(SEPARATOR) if text.strip()] if cell else []
