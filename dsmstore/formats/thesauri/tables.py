"""A thesaurus as a table: a row for each term and parent, a list of edges, or a plain list of terms."""

from collections import defaultdict
from dataclasses import replace

from dsmstore.errors import InputError
from dsmstore.formats.inputs.term_roles import column_roles, first_words, open_terms
from dsmstore.formats.tables.records import numbered_rows
from dsmstore.formats.thesauri.concepts import Concept, Source, Thesaurus, linked_by_label, one_line
from dsmstore.resources import Resources

COLUMNS = ["id", "term", "broader", "synonyms", "definition"]
SEPARATOR = "|"


def read_table(given: object, resources: Resources, encoding: str | None, are_edges: bool) -> Thesaurus:
    """Without a header, the first column holds terms and, if `are_edges`, the second their parents."""
    table = open_terms(given, resources, encoding, widths=(2, 1, 3) if are_edges else (1, 2))
    header = list(table.header or [""] * table.width)
    if "term" not in column_roles(header):
        for name, column in zip(COLUMNS[1 : 2 + are_edges], range(first_words(table), table.width), strict=False):
            header[column] = name
    roles, rows = column_roles(header), list(numbered_rows(table))
    concepts = _concepts(table.name, [(line, {role: row[at] for role, at in roles.items()}) for line, row in rows])
    return Thesaurus(concepts, None, Source(table.name, "table", header=header, rows=[row for _, row in rows]))


def _concepts(name: str, rows: list[tuple[int, dict[str, str]]]) -> list[Concept]:
    """Rows with one id, or with one term and no id, are one concept. A parent is named by its term or its id."""
    id_of = {one_line(row["term"]): row["id"] for _, row in reversed(rows) if row.get("id")}
    ids, terms = {row.get("id") for _, row in rows}, {one_line(row["term"]) for _, row in rows} - {""}
    found: dict[str, Concept] = {}  # by id, or else by term
    parents: dict[str, list[str]] = defaultdict(list)
    for line, row in rows:
        label = one_line(row["term"])
        if not label:
            if any(row.values()):
                raise InputError(name, "the row has no term", "Fill it in, or delete the row", line)
            continue
        key = row.get("id") or id_of.get(label, label)
        known = found.get(key, Concept(label, id=key))
        if known.label != label:
            cause = f"{label!r} has the id {key!r}, and so has {known.label!r}"
            raise InputError(
                name, cause, "Give each term its own id, and put synonyms in a column named synonyms", line
            )
        synonyms = dict.fromkeys([*known.synonyms, *_split(row.get("synonyms", ""))])
        definition = known.definition or one_line(row.get("definition", "")) or None
        found[key] = replace(known, synonyms=tuple(text for text in synonyms if text != label), definition=definition)
        broader = one_line(row.get("broader", ""))
        parents[key] += [id_of.get(text, text) for text in ([broader] if broader in terms else _split(broader))]
    for key in [key for own in parents.values() for key in own]:
        found.setdefault(key, Concept(key, id=key))
    linked = linked_by_label(replace(found[key], broader=tuple(dict.fromkeys(parents[key]))) for key in found)
    by_key = {concept.id: concept for concept in linked}
    return [by_key[key] if key in ids else replace(by_key[key], id=None) for key in found]


def _split(cell: str) -> list[str]:
    return [one_line(text) for text in cell.split(SEPARATOR) if text.strip()]
