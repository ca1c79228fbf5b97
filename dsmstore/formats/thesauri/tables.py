"""Reading a thesaurus from a table or a list, in any of the layouts that `layouts.py` knows."""

import csv
import re
import unicodedata
from dataclasses import replace

from dsmstore.errors import InputError
from dsmstore.formats.tables.layout import is_number
from dsmstore.formats.tables.reader import Table
from dsmstore.formats.tables.records import numbered_rows
from dsmstore.formats.tables.term_roles import column_roles, first_words, open_terms
from dsmstore.formats.tables.text import TextTable
from dsmstore.formats.thesauri.codes import are_nested_codes, code_parents, dotted_parents
from dsmstore.formats.thesauri.columns import NO_PARENT, is_header, level_columns, plain_id
from dsmstore.formats.thesauri.concepts import Concept, Source, Thesaurus, one_line, thesaurus_of
from dsmstore.formats.thesauri.layouts import PATH_ID, Layout, Rows, find_layout
from dsmstore.formats.thesauri.outlines import indent_pattern
from dsmstore.reporting import counted, log
from dsmstore.resources import Resources

COLUMNS = ["id", "term", "broader", "synonyms", "definition"]
SEPARATOR = "|"
RELATION = re.compile(r"(BT|NT|RT|UF|USE|SN)\d?:?\s")  # the tags of ISO 25964


def read_table(given: object, resources: Resources, encoding: str | None, are_edges: bool) -> Thesaurus:
    """Read a thesaurus from a table. By default column 1 holds terms and, if `are_edges`, column 2 their parents."""
    table = open_terms(given, resources, encoding, widths=(2, 1, 3) if are_edges else (1, 2), also_header=is_header)
    header, numbered, layout = _read_rows(table, resources, are_edges)
    rows = list(numbered.values())
    columns = {name: [row[layout.roles[name]] if name in layout.roles else "" for row in rows] for name in COLUMNS}
    columns["broader"] = _parent_cells(table.name, layout, columns, are_edges)
    source = Source(table.name, "table", header=header, rows=rows, layout=layout)
    if layout.kind == "parents":
        thesaurus = _with_parents(source, list(numbered), columns)
    else:
        thesaurus = Thesaurus(_concepts_on_paths(layout, rows, columns), None, source)
    count, tops = len(thesaurus.concepts), sum(not concept.broader for concept in thesaurus.concepts)
    if are_edges and len(header) == 1:
        _refuse_marked_terms(table.name, [concept.name for concept in thesaurus.concepts], is_flat=tops == count)
    # Nothing was guessed if the columns have the standard names, and the parents are named by their terms.
    has_parent_ids = not ({*columns["id"]} - {""}).isdisjoint(columns["broader"])
    is_plain = "broader" in layout.roles and layout.roles == column_roles(header) and not has_parent_ids
    if not is_plain and (tops < count or are_edges):
        how = _described(layout, header, has_parent_ids) if tops < count else "as a flat list, with no parents"
        log.info(f"Read {table.name} {how}: {counted(count, 'concept')}, {tops:,} at the top.")
    return thesaurus


def _read_rows(table: Table, resources: Resources, are_edges: bool) -> tuple[list[str], dict[int, list[str]], Layout]:
    """Return a table's header, its rows by their line, and its layout."""
    header = list(table.header or [""] * table.width)
    if isinstance(table, TextTable) and (table.width == 1 or not table.header) and not table.counts_first:
        lines = table.first_lines[table.skip :]
        is_table = table.delimiter != "\t" and table.width > 1 and all(table.delimiter in one for one in lines if one)
        if not is_table and (pattern := indent_pattern(lines, are_edges)):
            rows = {line: [unicodedata.normalize("NFC", text)] for line, text in table.numbered_lines()}
            return header[:1], rows, Layout("an indented list", {"term": 0}, pattern=pattern)
    if isinstance(table, TextTable) and level_columns(header) and table.has_short_rows():  # a row may stop early
        split = ((line, next(csv.reader([text], delimiter=table.delimiter))) for line, text in table.numbered_lines())
        indented = {line: [*row, *[""] * (table.width - len(row))] for line, row in split}
    else:
        indented = dict(numbered_rows(table, resources, keep_indents=True))
    rows = {line: list(map(str.strip, row)) for line, row in indented.items()}
    if not table.header and are_edges and _starts_with_header(list(rows.values())):
        header = rows.pop(min(rows))
    layout = find_layout(table.name, header, list(rows.values()), first_words(table), are_edges)
    if layout.kind == "parents" and "broader" not in layout.roles:
        at = layout.roles["term"]
        if pattern := indent_pattern([indented[line][at] for line in rows], are_edges):
            rows = {line: [*row[:at], indented[line][at], *row[at + 1 :]] for line, row in rows.items()}
            return header, rows, Layout("an indented list", layout.roles, pattern=pattern)
    return header, rows, layout


def _refuse_marked_terms(name: str, lines: list[str], is_flat: bool) -> None:
    """Refuse a list whose lines start with a relation or an undotted code, which would be read as part of the term."""
    if 3 * sum(bool(RELATION.match(line)) for line in lines) > len(lines):
        cure = "Export it as SKOS, or as a table with the columns term and broader"
        raise InputError(name, "it is a printed thesaurus, with lines such as BT and NT, which is not read", cure)
    codes = [line.partition(" ")[0] for line in lines]
    if is_flat and all(" " in line for line in lines) and are_nested_codes(codes):
        cure = "Save it as a table with the columns code and term"
        raise InputError(name, f"it is unclear whether its lines start with codes, as in {lines[0]!r}", cure)


def _starts_with_header(rows: Rows) -> bool:
    """Whether the first row has only words, above a column that has only numbers. Its names need not be known."""
    has_words = len(rows) > 2 and all(rows[0]) and not any(map(is_number, rows[0]))
    return has_words and any(all(map(is_number, cells)) for cells in zip(*rows[1:], strict=True))


def _described(layout: Layout, header: list[str], has_parent_ids: bool) -> str:
    names = [repr(name) if name else f"column {at + 1}" for at, name in enumerate(header)]
    if layout.kind != "parents":
        return f"as {layout.kind}" + (f" ({' > '.join(names[at] for at in layout.levels)})" if layout.levels else "")
    roles = {role: names[at] for role, at in layout.roles.items()}
    if "broader" not in roles:
        return f"as nested codes in {roles['id']}, with terms in {roles['term']}"
    if has_parent_ids:
        return f"as ids in {roles['id']} and parent ids in {roles['broader']}, with terms in {roles['term']}"
    return f"with terms in {roles['term']} and parents in {roles['broader']}"


def _parent_cells(name: str, layout: Layout, columns: dict[str, list[str]], are_edges: bool) -> list[str]:
    """Return each row's parent. One such as 0 or NULL means none, and then a row with the id 1.2 goes under 1."""
    if are_edges and layout.kind == "parents" and "broader" not in layout.roles:
        if (by_code := code_parents(columns["id"])) is None:
            cure = "Add a column named parent_id, and leave it empty in the rows that have no parent"
            raise InputError(name, "it is unclear whether an id such as 12 is a child of the id 1", cure)
        return by_code
    known = {plain_id(id): id for id in columns["id"] if id} | {key: key for key in columns["term"] + columns["id"]}
    parents = [
        known.get(cell) or known.get(plain_id(cell), cell * (cell.lower() not in NO_PARENT))
        for cell in columns["broader"]
    ]
    return [parent or code for parent, code in zip(parents, dotted_parents(columns["id"]), strict=True)]


def _concepts_on_paths(layout: Layout, rows: Rows, columns: dict[str, list[str]]) -> list[Concept]:
    """Make a concept for each distinct path. `Men > Shoes` and `Women > Shoes` are two; the second is named by path."""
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
    """Make concepts from rows that name a parent by term or id. Rows with one id (or else term) are one concept."""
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
        parents = [id_of.get(text, text) for text in _parents_in(broader, listed, given_ids)]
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


def _parents_in(cell: str, terms: set[str], ids: set[str]) -> list[str]:
    """Split a cell of parents. A comma or a semicolon only divides parents that all have rows of their own."""
    if cell in terms:
        return [cell]
    parts = re.split(" ?; ?" if ";" in cell else " ?, ?", cell)
    return parts if all(part and (part in terms or part in ids) for part in parts) else _split(cell)


def _split(cell: str) -> list[str]:
    return [one_line(text) for text in cell.split(SEPARATOR) if text.strip()] if cell else []
