"""A thesaurus as a table: a row for each term and parent, a list of edges, or a plain list of terms."""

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
    numbered = list(numbered_rows(table, resources))
    lines, rows = [line for line, _ in numbered], [row for _, row in numbered]
    roles = column_roles(header)
    columns = {name: [row[roles[name]] for row in rows] if name in roles else [""] * len(rows) for name in COLUMNS}
    source = Source(table.name, "table", header=header, rows=rows)
    return Thesaurus(_concepts(table.name, lines, columns), None, source)


def _concepts(name: str, lines: list[int], columns: dict[str, list[str]]) -> list[Concept]:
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
                raise InputError(name, "the row has no term", "Fill it in, or delete the row", line)
            continue
        key = id or id_of.get(label, label)
        parents = [id_of.get(text, text) for text in ([broader] if broader in listed else _split(broader))]
        others, definition = _split(synonyms), one_line(definition)
        if known := found.get(key):
            if known.label != label:
                cause = f"{label!r} has the id {key!r}, and so has {known.label!r}"
                cure = "Give each term its own id, and put synonyms in a column named synonyms"
                raise InputError(name, cause, cure, line)
            parents, others = [*known.broader, *parents], [*known.synonyms, *others]
            definition = known.definition or definition
        distinct = tuple(dict.fromkeys(text for text in others if text != label)) if others else ()
        found[key] = Concept(label, distinct, definition or None, key, tuple(dict.fromkeys(parents)))
    for key in [key for concept in found.values() for key in concept.broader if key not in found]:
        found[key] = Concept(key, id=key)
    by_key = {concept.id: concept for concept in linked_by_label(found.values())}
    return [by_key[key] if key in given_ids else by_key[key]._replace(id=None) for key in found]


def _split(cell: str) -> list[str]:
    return [one_line(text) for text in cell.split(SEPARATOR) if text.strip()] if cell else []
