"""A hierarchy as tables: its edges, each term's best parents, and the sheet for review."""

from collections.abc import Sequence

import pyarrow as pa

from dsmstore.formats.thesauri import row_keys
from dsmstore.formats.thesauri.concepts import without_local_path
from dsmstore.formats.thesauri.hierarchy import NEXT_BEST, Edge, Hierarchy
from dsmstore.formats.thesauri.tables import SEPARATOR
from dsmstore.reporting import listed

TYPES = {"score": pa.float64(), "rank": pa.int64(), "hypernym_added": pa.bool_()}
EVIDENCE = ["evidence", "sentence", "document"]
SCORE_DIGITS = 4  # in a sheet

Row = dict[str, object]


def edge_table(hierarchy: Hierarchy, evidence: bool) -> pa.Table:
    return _edge_rows(hierarchy, ["hyponym", "hypernym"], [_cells(edge) for edge in hierarchy.edges], evidence)


def ranking_table(hierarchy: Hierarchy, k: int, evidence: bool) -> pa.Table:
    """Return a table of each term's k best parents. A term with no possible parent still gets one row."""
    rows: list[Row] = []
    for label in hierarchy.above:
        edges = (hierarchy.above[label] + hierarchy.next_best(label))[:k]
        own: list[Row] = [_cells(edge) | {"rank": rank} for rank, edge in enumerate(edges, 1)]
        rows += own or [{"hyponym": label}] * (label not in hierarchy.top_level)
    return _edge_rows(hierarchy, ["hyponym", "rank", "hypernym"], rows, evidence)


def _edge_rows(hierarchy: Hierarchy, names: list[str], rows: list[Row], evidence: bool) -> pa.Table:
    """Return a hierarchy's edges as a table. If concepts were added, a last column marks those hypernyms."""
    added = {concept.label for concept in hierarchy.concepts if concept.is_added}
    rows = [row | {"hypernym_added": row.get("hypernym") in added} for row in rows]
    return _table([*names, "score", *EVIDENCE * evidence, *["hypernym_added"] * bool(added)], rows)


def sheet(hierarchy: Hierarchy, decided: Sequence[Row] = ()) -> pa.Table:
    """Return the review sheet: first the rows that need judgement, then obvious edges in groups, then settled rows."""

    def about(label: str, edge: Edge | None = None, **cells: object) -> Row:
        concept, others = hierarchy.by_label[label], hierarchy.next_best(label)[:NEXT_BEST]
        row: Row = {
            "hyponym": label,
            "next_best": f" {SEPARATOR} ".join(other.hypernym for other in others) or None,
            "added": "yes" if concept.is_added else None,
            "synonyms": SEPARATOR.join(concept.synonyms) or None,
            "definition": concept.definition,
            "source": concept.citation,
            "id": concept.id,
        }
        return row | (_cells(edge) if edge else {}) | cells

    queue, tops = hierarchy.queue(), [label for label, edges in hierarchy.above.items() if not edges]
    unplaced = set(queue.unplaced) - {hierarchy.root}
    rows = [
        about(label, status="root" if label == hierarchy.root else "top", evidence=_contents(hierarchy, label))
        for label in tops
        if label not in unplaced
    ]
    rows += [about(edge.hyponym, edge) for edge in queue.doubtful]
    for term, synonym, score, evidence in queue.synonyms:
        rows.append({"hyponym": term, "hypernym": synonym, "score": score, "evidence": evidence, "status": "synonym"})
    rows += [about(label, status="unplaced") for label in queue.unplaced if label in unplaced]
    rows += [about(edge.hyponym, edge, group=parent) for parent, edges in queue.obvious.items() for edge in edges]
    for edge in (edge for edge in hierarchy.edges if edge.status != "proposed"):
        rows.append(about(edge.hyponym, edge, decision="accept" if edge.status == "accepted" else None))
    for term, label in hierarchy.present.items():
        rows.append({"hyponym": term, "status": "present", "evidence": f"The thesaurus already has it, as {label!r}."})
    rows += [row | {"status": "decided"} for row in decided]
    for row in rows:
        row["proposed"] = row.get("hypernym")
        if isinstance(exact := row.get("score"), float):
            row["score"] = round(exact, SCORE_DIGITS)
        row["row_key"] = row_keys.RowKey.of(row).cell()
    return _table(row_keys.COLUMNS, rows)


def _contents(hierarchy: Hierarchy, label: str) -> str | None:
    """Name some children of a top concept, so that a reviewer can judge it without searching the sheet."""
    children = [f"'{edge.hyponym}'" for edge in hierarchy.edges if edge.hypernym == label]
    return f"Directly below it: {listed(children)}." if children else None


def _cells(edge: Edge) -> Row:
    return edge._asdict() | {"document": edge.document and without_local_path(edge.document)}


def _table(names: list[str], rows: list[Row]) -> pa.Table:
    return pa.Table.from_pylist(rows, pa.schema((name, TYPES.get(name, pa.string())) for name in names))
