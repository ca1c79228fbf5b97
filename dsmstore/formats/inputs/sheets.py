"""Reading a review sheet as a spreadsheet saves it, or any table with hyponym, hypernym and decision."""

import re
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from dsmstore.arguments import Sheet, is_source
from dsmstore.errors import InputError, UsageError
from dsmstore.formats.inputs.labels import FALSE, TRUE, UNDECIDED
from dsmstore.formats.inputs.pair_roles import NAMES as PAIR_NAMES
from dsmstore.formats.tables.layout import column_key
from dsmstore.formats.tables.reader import Shape, Table, open_table
from dsmstore.formats.tables.records import numbered_rows
from dsmstore.formats.tables.roles import named_roles, names_roles
from dsmstore.formats.thesauri.concepts import one_line
from dsmstore.formats.thesauri.row_keys import COLUMNS, MARK, RowKey, ascii_part
from dsmstore.resources import Resources

NAMES: dict[str, Sequence[str]] = {name: (column_key(name),) for name in COLUMNS}
NAMES |= {role: PAIR_NAMES[role] for role in ("hyponym", "hypernym")}
NAMES["decision"] = ("decision", "approved", "accepted", "verdict")
DECISIONS = dict.fromkeys(TRUE, "accept") | dict.fromkeys(FALSE, "reject") | {word: word for word in UNDECIDED}
DECISIONS |= {word: word for word in ("different", "drop", "add", "move", "rename", "define", "accept group")}

# What is typed or computed in a cell, and is no term: `?`, `-`, `#N/A`, or a decision in the wrong column.
NO_TERM = re.compile(r"[\W_]+|#(N/[AV]|[A-Z/0]+[!?])|(?i:n/a|tbd|todo|(accept|reject)(ed)?|same|undo)")
MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
DATE = re.compile(rf"\d{{4}}-\d\d-\d\d( [\d:.]+)?|\d\d?[/.]\d\d?[/.](\d\d){{1,2}}|\d\d?-{MONTH}(-\d+)?", re.IGNORECASE)
VALUE = re.compile(rf"{DATE.pattern}|{MONTH}-\d+|[-+\d.,:/% ]+(e[-+]\d+| ?[ap]m)?|true|false|#.*[!?]", re.IGNORECASE)
MOJIBAKE = re.compile("[ÃÂ][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ˜™š›œžŸ]|â€|\ufffd")
ERROR_CELL = re.compile(rb'<c r="[A-Z]+(\d+)"[^>]* t="e"')


class SheetRow(NamedTuple):
    """One row of a review sheet, with any terms that a spreadsheet mangled (`007` to `7`) restored."""

    line: int
    hyponym: str
    hypernym: str
    decision: str  # one of the values of DECISIONS
    proposed: str | None  # the hypernym that dsmstore wrote, or None in a row that a person made
    shown: str  # the decision that dsmstore wrote
    rename: str
    definition: str | None  # None unless a person typed or deleted it, now or before the sheet was written
    has_new_text: bool  # whether the name or the definition differs from what dsmstore wrote
    status: str
    group: str


class ReviewSheet(NamedTuple):
    name: str
    rows: list[SheetRow]
    has_only_decisions: bool  # whether dsmstore wrote it, and nothing else has been typed in it, such as a note


def read_sheet(given: Sheet, resources: Resources, encoding: str | None, needs_decisions: bool = True) -> ReviewSheet:
    shape = Shape(lambda row: names_roles(row, NAMES, "hyponym", "hypernym"), (3,), "\t;,", multiline=True)
    table = open_table(_as_table(given), shape, resources, encoding=encoding)
    roles, is_plain = _columns(table, needs_decisions), True
    lines: dict[int, dict[str, str]] = {}
    for line, cells in numbered_rows(table, resources):
        lines[line] = {role: one_line(cells[column]) for role, column in roles.items()}
        is_plain &= sum(map(bool, cells)) == sum(map(bool, lines[line].values()))
    reader = _RowReader(table.name, lines, _rows_with_errors(given))
    rows = [row for line in lines if (row := reader.read(line))]
    unsure = [row for row in rows if row.hypernym and not row.decision and row.proposed is None]
    if needs_decisions and unsure and "status" in roles and not roles.keys() & {"proposed", "row_key"}:
        cause = "the columns proposed and row_key are gone, so a corrected parent looks like a proposed one"
        raise InputError(table.name, cause, "Put one of them back, or delete the rows with no decision", unsure[0].line)
    is_plain &= all(key and key.other_cells == RowKey.of(lines[line]).other_cells for line, key in reader.keys.items())
    return ReviewSheet(table.name, rows, is_plain)


def _columns(table: Table, needs_decisions: bool) -> dict[str, int]:
    roles = named_roles(table.header, NAMES)
    if not table.header and table.width == 3 and any(row[2].lower() in DECISIONS for row in table.sample):
        roles = {"hyponym": 0, "hypernym": 1, "decision": 2}
    for role in ("hyponym", "hypernym", "decision")[: 2 + needs_decisions]:
        if role not in roles:
            cure = "Give a sheet with hyponym, hypernym and decision, as dsmstore taxonomy -o review.csv writes"
            raise InputError(table.name, f"there is no column named {role}", cure)
    names = [column_key(name) for name in table.header or ()]
    for role in roles.keys() & {"hyponym", "hypernym", "decision", "rename", "definition"} if names else ():
        if sum(name in (NAMES[role] if role == "decision" else [names[roles[role]]]) for name in names) > 1:
            raise InputError(table.name, f"two columns hold the {role}", "Delete or rename one of them")
    return roles


class _RowReader:
    def __init__(self, name: str, lines: dict[int, dict[str, str]], rows_with_errors: set[int]) -> None:
        self.name, self.lines, self.rows_with_errors = name, lines, rows_with_errors
        self.keys = {line: RowKey.parse(cells.get("row_key", "")) for line, cells in lines.items()}
        self.is_garbled = any(key and MARK not in lines[line]["row_key"] for line, key in self.keys.items())
        # The label that each cell stands for, so that a term which is copied from another row is known too.
        self.labels: dict[str, str] = {}
        self.intact: set[RowKey] = set()
        for line, key in self.keys.items():
            if key and self._stands_for(lines[line]["hyponym"], key.hyponym):
                self.intact.add(key)
                self.labels |= {key.hyponym: key.hyponym, key.hypernym: key.hypernym}
                self.labels.setdefault(lines[line]["hyponym"], key.hyponym)

    def read(self, line: int) -> SheetRow | None:
        cells, key = self.lines[line], self.keys[line]
        decision = DECISIONS.get(cells.get("decision", "").lower())
        if decision is None:
            cure = "Write accept, reject, same, drop or undo, or leave it empty"
            raise InputError(self.name, f"{cells['decision']!r} is no decision", cure, line)
        if not cells["hyponym"] and not (decision or cells["hypernym"] or cells.get("rename")):
            return None
        if key and not self._stands_for(cells["hyponym"], key.hyponym):
            if key not in self.intact:
                cause = f"the term was {key.hyponym!r}, and is now {cells['hyponym']!r}"
                raise InputError(self.name, cause, "Put it back. To rename it, write the new name under rename", line)
            key, cells = None, {role: cells.get(role, "") for role in ("hyponym", "hypernym", "rename")}  # a copied row
        if not cells["hyponym"] and not key:
            if not decision:
                return None
            raise InputError(self.name, "the decision has no hyponym", "Fill it in, or delete the row", line)
        hyponym = key.hyponym if key else self._typed(cells["hyponym"], "hyponym", line)
        proposed = key.hypernym if key else cells.get("proposed")
        hypernym, rename, definition = cells["hypernym"], cells.get("rename", ""), cells.get("definition") or None
        if decision == "rename" and "rename" not in cells:  # a table of three columns has these under hypernym
            rename, hypernym = hypernym, ""
        elif decision == "define" and "definition" not in cells:
            definition, hypernym = hypernym, ""
        elif key and self._is_unchanged(cells, key.hypernym):
            hypernym = key.hypernym
        elif hypernym:
            if not decision and hypernym != proposed and hypernym.lower() in DECISIONS and hypernym not in self.labels:
                raise InputError(self.name, f"{hypernym!r} is under hypernym", "Write it under decision", line)
            hypernym = self._typed(hypernym, "hypernym", line)
        elif line in self.rows_with_errors:
            raise InputError(self.name, "a cell holds an error such as #N/A", "Type the hypernym in its place", line)
        has_new_definition = key is not None and self._has_new_definition(cells, key)
        if key or decision == "define":
            definition = definition or "" if has_new_definition or decision == "define" else None
        if rename:
            rename = key.rename if key and self._stands_for(rename, key.rename) else self._typed(rename, "rename", line)
        status, shown = (key.status, key.decision) if key else (cells.get("status", ""), "")
        texts = rename, definition, has_new_definition or not key or rename != key.rename
        return SheetRow(line, hyponym, hypernym, decision, proposed, shown, *texts, status, cells.get("group", ""))

    def _stands_for(self, cell: str, label: str) -> bool:
        """Whether a spreadsheet could have turned this label into this cell, as it turns `Oct-4` into a date."""
        if cell == label or (VALUE.fullmatch(cell) and re.search(r"\d|^[-+=]|^(true|false)$", label, re.IGNORECASE)):
            return True
        return self.is_garbled and not label.isascii() and ascii_part(cell) == ascii_part(label)

    def _is_unchanged(self, cells: dict[str, str], proposed: str) -> bool:
        """Whether the cell under `hypernym` is still the `proposed` parent, perhaps as a spreadsheet has mangled it."""
        cell = cells["hypernym"]
        if not cell or cell == proposed:
            return cell == proposed
        if self.labels.get(cell, proposed) != proposed and cell != cells.get("proposed"):
            return False
        return self._stands_for(cell, proposed)

    def _has_new_definition(self, cells: dict[str, str], key: RowKey) -> bool:
        now = RowKey.of(cells)
        is_same = now.ascii_definition == key.ascii_definition if self.is_garbled else now.definition == key.definition
        return "definition" in cells and not is_same

    def _typed(self, cell: str, column: str, line: int) -> str:
        if cell in self.labels:
            return self.labels[cell]
        if column != "hyponym" and NO_TERM.fullmatch(cell):
            raise InputError(
                self.name, f"{cell!r}, under {column}, is no term", "Write a term, or put back what was there", line
            )
        if DATE.fullmatch(cell):
            cure = "Format the cell as text, and type the term again"
            raise InputError(self.name, f"a spreadsheet has made a date of the {column}: {cell!r}", cure, line)
        if MOJIBAKE.search(cell) or (self.is_garbled and "?" in cell):
            cure = "Type it again, and save the sheet as .xlsx or as CSV UTF-8"
            raise InputError(self.name, f"the {column} {cell!r} was saved in the wrong encoding", cure, line)
        return cell


def _rows_with_errors(given: Sheet) -> set[int]:
    """Find a workbook's rows with an error such as #N/A. The reader gives an empty cell, which would mean `reject`."""
    if not (isinstance(given, str | Path) and str(given).lower().endswith(".xlsx") and zipfile.is_zipfile(given)):
        return set()
    with zipfile.ZipFile(given) as workbook:
        sheets = [name for name in workbook.namelist() if name.startswith("xl/worksheets/sheet")]
        return {int(row) for name in sheets for row in ERROR_CELL.findall(workbook.read(name))}


def _as_table(given: Sheet) -> object:
    if is_source(given):
        return given
    rows: list[Any] = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(row, Sequence) and not isinstance(row, str) and len(row) == 3 for row in rows):
        raise UsageError("Give decisions as a file, a table, or a list of (hyponym, hypernym, decision).")
    texts = [["" if cell is None else str(cell) for cell in row] for row in rows]
    columns = {role: [row[at] for row in texts] for at, role in enumerate(("hyponym", "hypernym", "decision"))}
    return pa.table({role: pa.array(cells, pa.string()) for role, cells in columns.items()})
