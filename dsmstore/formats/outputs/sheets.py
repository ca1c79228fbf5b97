"""A hierarchy as tables: its edges, each term's best parents, the sheet for review, and a table of terms."""

from collections import Counter
from collections.abc import Sequence

import pyarrow as pa

from dsmstore.formats.inputs.term_roles import column_roles
from dsmstore.formats.thesauri.hierarchy import NEXT_BEST, Hierarchy
from dsmstore.formats.thesauri.identifiers import iris
from dsmstore.formats.thesauri.tables import COLUMNS, SEPARATOR

TYPES = {"score": pa.float64(), "rank": pa.int64()}
EVIDENCE = ["evidence", "sentence", "document"]
SHEET = [
    *("hyponym", "hypernym", "score", "decision", *EVIDENCE, "next_best", "suggested"),
    *("status", "synonyms", "definition", "id", "proposed"),
]

Row = dict[str, object]


def edge_table(hierarchy: Hierarchy, evidence: bool) -> pa.Table:
    return _table(["hyponym", "hypernym", "score", *EVIDENCE * evidence], [edge._asdict() for edge in hierarchy.edges])


def ranking_table(hierarchy: Hierarchy, k: int, evidence: bool) -> pa.Table:
    """A term with no possible parent keeps a row."""
    rows: list[Row] = []
    for label in hierarchy.above:
        edges = (hierarchy.above[label] + hierarchy.next_best(label))[:k]
        edges.sort(key=lambda edge: -edge.score)
        own: list[Row] = [edge._asdict() | {"rank": rank} for rank, edge in enumerate(edges, 1)]
        rows += own or [{"hyponym": label}] * (label != hierarchy.root)
    return _table(["hyponym", "rank", "hypernym", "score", *EVIDENCE * evidence], rows)


def sheet(hierarchy: Hierarchy) -> pa.Table:
    """`proposed` repeats the hypernym, so that `review` can tell that a reviewer has changed it."""
    suggested = {edge.hyponym: edge.hypernym for edge in hierarchy.suggestions}
    rows: list[Row] = []
    for concept in hierarchy.concepts:
        others = hierarchy.next_best(concept.label)[:NEXT_BEST]
        row: Row = {
            "hyponym": concept.label,
            "next_best": f" {SEPARATOR} ".join(edge.hypernym for edge in others) or None,
            "suggested": suggested.get(concept.label),
            "status": "root" if concept.label == hierarchy.root else "unplaced",
            "synonyms": SEPARATOR.join(concept.synonyms) or None,
            "definition": concept.definition,
            "id": concept.id,
        }
        rows += [row | edge._asdict() | {"proposed": edge.hypernym} for edge in hierarchy.above[concept.label]] or [row]
    for term, label in hierarchy.present.items():
        rows.append({"hyponym": term, "status": "present", "evidence": f"already in the thesaurus, as {label}"})
    return _table(SHEET, rows)


def term_table(hierarchy: Hierarchy, base_iri: str, additions: bool) -> pa.Table:
    """A row for each term and parent. A table that is extended keeps its rows and columns."""
    source = hierarchy.existing.source
    is_table = source is not None and source.vocabulary == "table"
    header, old = (list(source.header), source.rows) if source and is_table else ([], [])
    header += [name for name in COLUMNS if name not in column_roles(header)]
    places = column_roles(header)
    old = [[*row, *[""] * (len(header) - len(row))] for row in old]
    rows = [] if additions else list(old)
    ids = {label: concept.id for label, concept in hierarchy.by_label.items() if concept.id}
    if any(concept.id for concept in hierarchy.existing.concepts):
        given = iris(hierarchy, base_iri)
        ids = {concept.label: given[concept.label] for concept in hierarchy.concepts} | ids
    # A parent is named by its id where the table does so, and where its name is another's too.
    links_by_id = not {row[places["broader"]] for row in old}.isdisjoint(ids.values())
    names = Counter(concept.name for concept in hierarchy.by_label.values())

    def add(label: str, synonyms: Sequence[str], definition: str | None, parent: str | None) -> None:
        name = hierarchy.by_label[label].name
        if parent in ids and (links_by_id or names[hierarchy.by_label[parent].name] > 1):
            parent = ids[parent]
        cells = ids.get(label), name, parent, SEPARATOR.join(text for text in synonyms if text != name), definition
        filled = {places[role]: cell for role, cell in zip(COLUMNS, cells, strict=True)}
        rows.append([str(filled.get(place) or "") for place in range(len(header))])

    for label, synonyms in hierarchy.new_synonyms.items():
        add(label, synonyms, None, None)
    for concept in hierarchy.concepts:
        for parent in [edge.hypernym for edge in hierarchy.above[concept.label]] or [""]:
            add(concept.label, concept.synonyms, concept.definition, parent)
    columns = [pa.array([row[place] or None for row in rows], pa.string()) for place in range(len(header))]
    return pa.table(columns, [name or f"column{place + 1}" for place, name in enumerate(header)])


def _table(names: list[str], rows: list[Row]) -> pa.Table:
    return pa.Table.from_pylist(rows, pa.schema((name, TYPES.get(name, pa.string())) for name in names))
