"""A review sheet, as a spreadsheet saves it: hyponym, hypernym, decision, and any other columns."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from dsmstore.arguments import Sheet, is_source
from dsmstore.errors import InputError, UsageError
from dsmstore.formats.inputs.labels import FALSE, TRUE, UNDECIDED
from dsmstore.formats.inputs.pair_roles import NAMES as PAIR_NAMES
from dsmstore.formats.tables.reader import Shape, open_table
from dsmstore.formats.tables.records import numbered_rows
from dsmstore.formats.tables.roles import named_roles, names_roles
from dsmstore.formats.thesauri.concepts import one_line
from dsmstore.resources import Resources

NAMES = {
    "hyponym": PAIR_NAMES["hyponym"],
    "hypernym": PAIR_NAMES["hypernym"],
    "decision": ("decision", "approved", "accepted", "verdict"),
    "proposed": ("proposed",),
    "suggested": ("suggested",),
}
DECISIONS = dict.fromkeys(TRUE, "accept") | dict.fromkeys(FALSE, "reject") | {word: word for word in UNDECIDED}


class SheetRow(NamedTuple):
    line: int
    hyponym: str
    hypernym: str
    decision: str  # accept, reject, same, undo, or empty
    proposed: str | None  # the hypernym as the sheet was written, if it has that column


def read_sheet(
    given: Sheet, resources: Resources, encoding: str | None = None, needs_decisions: bool = True
) -> tuple[str, list[SheetRow]]:
    """Its name and its rows."""
    shape = Shape(lambda row: names_roles(row, NAMES, "hyponym", "hypernym"), (3,), "\t;,", multiline=True)
    table = open_table(_as_table(given), shape, resources, encoding=encoding)
    roles = named_roles(table.header, NAMES)
    if not table.header and table.width == 3 and any(row[2].lower() in DECISIONS for row in table.sample):
        roles = {"hyponym": 0, "hypernym": 1, "decision": 2}
    for role in ("hyponym", "hypernym", "decision")[: 2 + needs_decisions]:
        if role not in roles:
            cure = "Give a sheet with hyponym, hypernym and decision, as dsmstore taxonomy -o review.csv writes"
            raise InputError(table.name, f"there is no column named {role}", cure)
    rows = []
    for line, cells in numbered_rows(table, resources):
        row = {role: one_line(cells[column]) for role, column in roles.items()}
        decision = DECISIONS.get(row.get("decision", "").lower())
        if decision is None:
            cure = "Write accept, reject, same or undo, or leave it empty"
            raise InputError(table.name, f"{row['decision']!r} is no decision", cure, line)
        if row["hyponym"]:
            hypernym, proposed = row["hypernym"], row.get("proposed")
            if not hypernym and proposed:
                decision = decision or "reject"  # the parent was deleted
            elif not hypernym and decision and row.get("suggested"):
                hypernym = proposed = row["suggested"]
            rows.append(SheetRow(line, row["hyponym"], hypernym, decision, proposed))
        elif decision:
            raise InputError(table.name, "the decision has no hyponym", "Fill it in, or delete the row", line)
    return table.name, rows


def _as_table(given: Sheet) -> object:
    if is_source(given):
        return given
    rows: list[Any] = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(row, Sequence) and not isinstance(row, str) and len(row) == 3 for row in rows):
        raise UsageError("Give decisions as a file, a table, or a list of (hyponym, hypernym, decision).")
    texts = [["" if cell is None else str(cell) for cell in row] for row in rows]
    columns = {role: [row[at] for row in texts] for at, role in enumerate(("hyponym", "hypernym", "decision"))}
    return pa.table({role: pa.array(cells, pa.string()) for role, cells in columns.items()})
