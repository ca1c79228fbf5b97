"""The layouts in which people keep a hierarchy in a table or a text file, and how to tell them apart."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from dsmstore.errors import InputError
from dsmstore.formats.tables.layout import MOST_TITLE_LINES
from dsmstore.formats.tables.roles import holds_numbers
from dsmstore.formats.thesauri.codes import are_nested_codes
from dsmstore.formats.thesauri.columns import (
    NO_PARENT,
    ROLE_NAMES,
    Columns,
    are_codes,
    are_numbers,
    is_header,
    level_columns,
    named_like,
    rank_columns,
    roles_by_name,
    unresolved_links,
)
from dsmstore.formats.thesauri.outlines import depth_of, indent_of

PATH_SEPARATORS = (r"\s*(?:-?>+|[→»›]|::)\s*", r"\s*/\s*", r"\s*\\\s*", r"\s*\|\s*")
RARE_SEPARATORS = (r",(?! )", r"\s*:\s*", " - ", r"\.")  # these count only if each ancestor has a row of its own
PATH_ID = re.compile(r"^(\d+(?= - )|\S*\d\S*(?= +: )|\S+/\S+(?= +: ))( +[-:] )")  # as in "632 - Hardware > Tools"
LEVEL_NUMBER = re.compile(r"(?i)(?:l|level|tier)? ?(\d+)(\.0*)?")
ONE_TERM = re.compile(r"[^|\[][^|]*")  # not a list, as `a|b` or JSON's `["a", "b"]`
NO_TERM = ("", "-", "NULL", "N/A", "n/a", "\\N")  # how a level column is padded below the end of a short branch
MOST_ORPHANS = 0.1  # the share of parents that may be missing from the column of ids that they name
NAME_THE_COLUMNS = "Name its columns in the first row: term and broader; id, term and parent_id; or level 1, level 2"

Rows = list[list[str]]


@dataclass(frozen=True)
class Layout:
    kind: Literal["parents", "paths", "level columns", "level numbers", "an indented list"]
    roles: dict[str, int]  # the column of the term, id, broader, level, path, synonyms and definition
    levels: list[int] = field(default_factory=list)  # the level columns, from the top down
    pattern: str = ""  # of what stands between the steps of a path, or before a term of an indented list

    def paths(self, rows: Rows) -> Iterator[tuple[str, ...]]:
        """Yield each row's terms from the top down to its own. The layout `parents` has no paths."""
        above: list[tuple[int, str]] = []  # the depth and term of each step of the previous row's path
        for row in rows:
            steps = self._steps(row)
            if steps:  # what a row leaves blank at its start is as in the row before
                above = [step for step in above if step[0] < steps[0][0]] + steps
            yield tuple(" ".join(term.split()) for _, term in above) if steps else ()

    def _steps(self, row: list[str]) -> list[tuple[int, str]]:
        term = row[self.roles["term"]] if "term" in self.roles else ""
        if self.kind == "an indented list":
            indent = indent_of(term, self.pattern)
            return [(depth_of(indent), term.removeprefix(indent).removesuffix(":"))] if term != indent else []
        if self.kind == "level numbers":
            return [(int(LEVEL_NUMBER.sub(r"\1", row[self.roles["level"]])), term)] if term else []
        if self.kind == "paths":
            path = PATH_ID.sub("", row[self.roles["path"]])
            cells = [] if path.startswith("# ") else list(filter(None, re.split(self.pattern, path)))
        else:
            cells = [row[column] for column in self.levels]
        steps = [(depth, cell) for depth, cell in enumerate([*cells, term]) if cell not in NO_TERM]
        # A short branch is often padded by repeating its last term.
        return [step for at, step in enumerate(steps) if not at or step[1] != steps[at - 1][1]]


def find_layout(name: str, header: list[str], rows: Rows, first: int, are_edges: bool) -> Layout:
    """Work out a table's layout. `first` is its first column of words, and `are_edges` says that parents are wanted."""
    columns = [[row[at] for row in rows] for at in range(len(header))]
    if not any(header):
        return _layout_of_cells(name, rows, columns, first, are_edges)
    roles, levels = roles_by_name(header), level_columns(header, columns)
    if levels and ("broader" not in roles or named_like(header, "grand(parent|child)")):
        return Layout("level columns", {role: at for role, at in roles.items() if at not in levels}, levels)
    ranks = [at for at in rank_columns(header) if at not in roles.values() and not are_numbers(columns[at])]
    if paths := _named_paths(name, roles, [*ranks, roles.get("term", first)], columns):
        return paths
    roles |= _links(header, columns, roles)
    if roles.get("term") in (None, roles.get("id")):
        roles["term"] = _term_column(name, rows, roles, ranks, len(header))
    elif are_edges and ranks and "level" not in roles:
        roles.setdefault("broader", ranks[0])
    if "broader" in roles:
        return Layout("parents", roles)
    if "narrower" in roles and are_edges:
        if len(header) > 2 or not all(map(ONE_TERM.fullmatch, columns[roles["narrower"]])):
            raise _unclear(name, f"which terms the column {header[roles['narrower']]!r} puts under which")
        return Layout("parents", {"term": roles["narrower"], "broader": roles["term"]})
    faulty = [row for row in rows if "level" not in roles or not LEVEL_NUMBER.fullmatch(row[roles["level"]])]
    if 2 * len(faulty) >= len(rows):
        return Layout("parents", roles)
    if faulty:
        cause = f"the level of {faulty[0][roles['term']]!r} is {faulty[0][roles['level']]!r}"
        raise InputError(name, cause, "Give each row a whole number")
    return Layout("level numbers", roles)


def _unclear(name: str, what: str) -> InputError:
    return InputError(name, f"it is unclear {what}", NAME_THE_COLUMNS)


def _named_paths(name: str, roles: dict[str, int], choices: list[int], columns: Columns) -> Layout | None:
    """Find a column of paths: the one that is named so, a column of parents with arrows, or one of `choices`."""
    if "broader" in roles:
        terms = set(columns[roles.get("term", 0)])
        choices = [roles["broader"]] * any(" > " in cell and cell not in terms for cell in columns[roles["broader"]])
    elif "path" in roles:
        choices = [roles["path"]]
    for at in choices:
        if separator := _path_separator(columns[at], at in (roles.get("path"), roles.get("broader"))):
            if "term" in roles and are_codes([step for cell in columns[at] for step in re.split(separator, cell)]):
                raise _unclear(name, "which terms the ids in its paths stand for")
            others = {role: column for role, column in roles.items() if column != at}
            return Layout("paths", others | {"path": at}, pattern=separator)
    return None


def _links(header: list[str], columns: Columns, roles: dict[str, int]) -> dict[str, int]:
    """Find the column of parents and, if parents are given by id, the column of ids. The cells' values decide."""
    named = [roles["broader"], *named_like(header, ROLE_NAMES["broader"])] if "broader" in roles else []
    keys = [roles[role] for role in ("id", "term") if role in roles]
    free = [at for at in range(len(header)) if at not in roles.values() and at not in named]
    keys += [at for at in free if named and all(columns[at]) and len(set(columns[at])) == len(columns[at])]
    links = named or [at for at in free if _has_tops(columns[at])]
    for link, key in itertools.product(links, keys) if len(header) > 2 else ():
        if unresolved_links(columns[key], columns[link]) <= (MOST_ORPHANS if named and link == named[-1] else 0):
            is_term = key == roles.get("term") and not all(map(str.isdecimal, columns[key]))
            return {"broader": link} | ({} if is_term else {"id": key})
    # Some parents have no row, so only a column of their names can say what they are.
    return next(({"broader": link} for link in named if any(columns[link]) and not are_codes(columns[link])), {})


def _has_tops(parents: Sequence[str]) -> bool:
    """Whether some rows have no parent. That tells a column of parent ids from one of small counts."""
    return any(cell.lower() in NO_PARENT for cell in parents)


def _term_column(name: str, rows: Rows, roles: dict[str, int], ranks: list[int], width: int) -> int:
    """Return the column of terms where no name says so: the only column of words, or else that of descriptions."""
    free = [at for at in range(width) if at not in roles.values() and not holds_numbers(rows, at)]
    if ranks or len(free) == 1:
        return [*ranks, *free][0]
    if "term" in roles:
        return roles["term"]
    if free or not {"id", "definition"} <= roles.keys():
        raise _unclear(name, "which column holds the terms")
    return roles.pop("definition")


def _layout_of_cells(name: str, rows: Rows, columns: Columns, first: int, are_edges: bool) -> Layout:
    """Work out the layout of a table that has no header."""
    for row in rows[1:MOST_TITLE_LINES]:
        cells = re.split("[,;]", row[0]) if len(row) == 1 else row
        if len(cells) > 1 and is_header(cells):
            raise _unclear(name, f"whether {', '.join(cells)!r} is its header")
    if len(columns) > 2 and (are_codes(columns[0]) or holds_numbers(rows, 0)):
        words = [at for at in range(1, len(columns)) if any(columns[at]) and not holds_numbers(rows, at)]
        for at in filter(lambda at: _has_tops(columns[at]), range(1, len(columns))):
            if unresolved_links(columns[0], columns[at]) <= MOST_ORPHANS and {*words} - {at}:
                return Layout("parents", {"id": 0, "term": min({*words} - {at}), "broader": at})
        if are_edges and not first and words and any(holds_numbers(rows, at) for at in range(1, len(columns))):
            raise _unclear(name, "which columns hold ids")
    ids = {"id": 0} if first else {}
    levels = list(range(first, len(columns)))
    if are_edges and not any(holds_numbers(rows, at) for at in levels) and _are_levels(name, columns[first:]):
        return Layout("level columns", ids, levels)
    if separator := _path_separator(columns[first], False):
        return Layout("paths", ids | {"path": first}, pattern=separator)
    if not are_edges:
        return Layout("parents", {"term": first})
    if first + 1 == len(columns):
        if first and _are_depths(columns[0]):
            return Layout("level numbers", {"level": 0, "term": first})
        return Layout("parents", {"term": first} | (ids if first and are_codes(columns[0]) else {}))
    if not first and are_nested_codes(columns[0]) and {*columns[0]}.isdisjoint(columns[1]):
        return Layout("parents", {"id": 0, "term": 1})
    children, parents = len(set(columns[first])), len(set(columns[first + 1]))  # parents repeat more than children do
    if 2 * children < parents - 1 or children < parents == len(rows):
        raise _unclear(name, "whether the parents are in its first column")
    return Layout("parents", {"term": first, "broader": first + 1})


def _are_levels(name: str, columns: Columns) -> bool:
    """Whether columns with no header are levels: each row fills one cell, or the first column has the fewest terms."""
    rows = list(zip(*columns, strict=True))
    if len(columns) > 1 and any(columns[1]) and all(sum(map(bool, row)) == 1 for row in rows):
        return True
    top, below = set(columns[0]) - {""}, {cell for cells in columns[1:] for cell in cells}
    if len(columns) < 3 or not top.isdisjoint(below) or len(top) >= len(set(columns[1]) - {""}):
        return False
    if all(rows[0]) and len(rows) > 1 and rows[1][0] and rows[0][0] not in columns[0][1:]:
        raise _unclear(name, f"whether {', '.join(rows[0])!r} is its header")
    return True


def _are_depths(cells: Sequence[str]) -> bool:
    """Whether numbers are the levels of an outline: they start at the top, repeat, and go down one step at a time."""
    numbers = [int(cell) for cell in cells if cell.isdecimal()]
    is_stepwise = all(numbers[0] <= after <= before + 1 for before, after in itertools.pairwise(numbers))
    return len(cells) == len(numbers) > len(set(numbers)) > 1 and numbers[0] <= 1 and is_stepwise


def _path_separator(cells: Sequence[str], is_named: bool) -> str | None:
    """Find what divides the steps of paths. Terms such as `TCP/IP` are no paths, since they share no first step."""
    text = "\t".join(cells)
    for separator in filter(lambda one: re.search(one, text), (*PATH_SEPARATORS, *RARE_SEPARATORS)):
        paths = {tuple(re.split(separator, PATH_ID.sub("", cell).lstrip("/"))) for cell in cells if cell}
        long = [path for path in paths if len(path) > 1]
        if separator in RARE_SEPARATORS and not all(path[:-1] in paths for path in long):
            continue
        shares_tops = 3 * len({path[0] for path in paths}) <= 2 * len(paths) and 2 * len(long) >= len(paths)
        has_arrows = separator == PATH_SEPARATORS[0] and 4 * sum(" > " in cell for cell in cells) >= len(cells)
        if long and (is_named or shares_tops or has_arrows):
            return separator
    return None
