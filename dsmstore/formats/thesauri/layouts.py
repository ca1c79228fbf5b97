"""The layouts in which people keep a hierarchy in a table or a text file, and how to tell them apart."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from dsmstore.errors import InputError
from dsmstore.formats.tables.layout import MOST_TITLE_LINES
from dsmstore.formats.tables.roles import holds_numbers
from dsmstore.formats.thesauri.columns import is_header, level_columns, linked_columns, rank_columns, roles_by_name

PATH_SEPARATORS = (r"\s*(?:-?>+|[→»›]|::)\s*", r"\s*/\s*", r"\s*\\\s*", r"\s*\|\s*")
PATH_ID = re.compile(r"^(\d+) - ")  # as in "632 - Hardware > Tools"
# What stands before a term in an outline: indentation, the lines of a drawn tree, bullets, or numbers such as 1.2.
INDENT = re.compile(r"[\s│├└─|`]*(?:(?:[-–—*+•◦]+|#+|\d+(?:\.\d+)*[.)]|\d+(?:\.\d+)+)\s+)*")
NAME_THE_COLUMNS = "Name its columns in the first row: term and broader; id, term and parent_id; or level 1, level 2"

Rows = list[list[str]]


@dataclass(frozen=True)
class Layout:
    kind: Literal["parents", "paths", "level columns", "level numbers", "an indented list"]
    roles: dict[str, int]  # the column of the term, id, broader, level, path, synonyms and definition
    levels: list[int] = field(default_factory=list)  # the level columns, from the top down
    separator: str = ""  # the pattern between the steps of a path

    def paths(self, rows: Rows) -> Iterator[tuple[str, ...]]:
        """Yield each row's terms from the top down to its own. The layout `parents` has no paths."""
        above: list[tuple[float, str]] = []  # the depth and term of each step of the previous row's path
        for row in rows:
            steps = self._steps(row)
            if steps:  # what a row leaves blank at its start is as in the row before
                above = [step for step in above if step[0] < steps[0][0]] + steps
            yield tuple(" ".join(term.split()) for _, term in above) if steps else ()

    def _steps(self, row: list[str]) -> list[tuple[float, str]]:
        term = row[self.roles["term"]] if "term" in self.roles else ""
        if self.kind == "an indented list":
            indent = indent_of(term)
            return [(depth_of(indent), term.removeprefix(indent))]
        if self.kind == "level numbers":
            return [(float(row[self.roles["level"]]), term)] if term else []
        if self.kind == "paths":
            path = PATH_ID.sub("", row[self.roles["path"]])
            cells = [] if path.startswith("# ") else list(filter(None, re.split(self.separator, path)))
        else:
            cells = [row[column] for column in self.levels]
        steps: list[tuple[float, str]] = [(depth, cell) for depth, cell in enumerate(cells) if cell]
        steps += [(len(cells), term)] if term else []
        # A short branch is often padded by repeating its last term.
        return [step for at, step in enumerate(steps) if not at or step[1] != steps[at - 1][1]]


def indent_of(line: str) -> str:
    return (INDENT.match(line) or [""])[0]


def depth_of(indent: str) -> int:
    """Return a number that grows with the depth. Markdown headings lie above all list items."""
    if "#" in indent:
        return indent.count("#") - 10
    return len(re.sub(r"[\d.]+[.)]?", lambda number: "  " * len(re.findall(r"\d+", number[0])), indent).expandtabs(4))


def is_outline(lines: Sequence[str]) -> bool:
    """Whether lines are an indented or bulleted list. A stray space before a term does not make one."""
    indents = {line: indent_of(line) for line in lines if line.strip()}
    has_columns = any("\t" in line.removeprefix(indent).strip() for line, indent in indents.items())
    marked = [indent for indent in indents.values() if indent not in ("", " ")]
    return not has_columns and 3 * len(marked) >= len(indents) > 0


def find_layout(name: str, header: list[str], rows: Rows, first: int, are_edges: bool) -> Layout:
    """Work out a table's layout. Without a header, `first` is its first column of words."""
    for row in [] if any(header) else rows[1:MOST_TITLE_LINES]:
        cells = re.split("[,;]", row[0]) if len(row) == 1 else row
        if len(cells) > 1 and is_header(cells):
            raise InputError(name, f"it is unclear whether {', '.join(cells)!r} is its header", NAME_THE_COLUMNS)
    roles, columns = roles_by_name(header), [[row[at] for row in rows] for at in range(len(header))]
    if "broader" not in roles and (levels := level_columns(header) or _unnamed_levels(header, columns, are_edges)):
        return Layout("level columns", {role: at for role, at in roles.items() if at not in levels}, levels)
    ranks = [at for at in rank_columns(header) if at not in roles.values()]
    for at in [] if "broader" in roles else [roles["path"]] if "path" in roles else [*ranks, roles.get("term", first)]:
        if separator := _path_separator(columns[at], "path" in roles):
            ids = {"id": 0} if first and not any(header) else {}
            others = {role: column for role, column in roles.items() if column != at}
            return Layout("paths", ids | others | {"path": at}, separator=separator)
    if "broader" not in roles and len(header) > 2:
        keys = [roles[role] for role in ("id", "term") if role in roles] if any(header) else [0] * first
        if (linked := linked_columns(columns, keys)) and linked[1] != roles.get("level"):
            roles |= {"broader": linked[1]} | ({} if any(header) else {"id": linked[0]})
    if "term" not in roles:
        free = [at for at in range(first, len(header)) if at not in roles.values() and not holds_numbers(rows, at)]
        if any(header) and not ranks and len(free) != 1:
            raise InputError(name, "it is unclear which column holds the terms", NAME_THE_COLUMNS)
        roles["term"] = [*ranks, *free, first][0]
    elif are_edges and ranks and "level" not in roles:
        roles.setdefault("broader", ranks[0])
    if "broader" not in roles and "level" in roles and holds_numbers(rows, roles["level"]):
        for row in (row for row in rows if not re.fullmatch(r"\d+(\.0*)?", row[roles["level"]])):
            cause = f"the level of {row[roles['term']]!r} is {row[roles['level']]!r}"
            raise InputError(name, cause, "Give each row a whole number")
        return Layout("level numbers", roles)
    if are_edges and not any(header) and "broader" not in roles and first + 1 < len(header):
        roles["broader"] = first + 1
        if 2 * len(set(columns[first])) < len(set(columns[first + 1])) - 1:  # parents repeat more than children do
            raise InputError(name, "it is unclear whether the parents are in its first column", NAME_THE_COLUMNS)
    return Layout("parents", roles)


def _unnamed_levels(header: list[str], columns: Rows, are_edges: bool) -> list[int]:
    """With no header, three or more columns of words are levels if the first holds fewer terms than the others."""
    if any(header) or not are_edges or len(columns) < 3:
        return []
    has_numbers = any(re.fullmatch(r"[\d.,]+", cell) for cells in columns for cell in cells)
    top, below = set(columns[0]) - {""}, {cell for cells in columns[1:] for cell in cells} - {""}
    is_tree = top.isdisjoint(below) and len(top) < len(set(columns[1]) - {""}) and len(top) < len(columns[0])
    return list(range(len(columns))) if is_tree and not has_numbers else []


def _path_separator(cells: list[str], is_named: bool) -> str | None:
    """Find what divides the steps of paths. Terms such as `TCP/IP` are no paths, since they share no first step."""
    for separator in PATH_SEPARATORS:
        paths = [re.split(separator, PATH_ID.sub("", cell).lstrip("/")) for cell in set(cells) if cell]
        long = sum(len(path) > 1 for path in paths)
        shares_tops = 3 * len({path[0] for path in paths}) <= 2 * len(paths) and 2 * long >= len(paths)
        has_arrows = separator == PATH_SEPARATORS[0] and 4 * sum(" > " in cell for cell in cells) >= len(cells)
        if long and (is_named or shares_tops or has_arrows):
            return separator
    return None
