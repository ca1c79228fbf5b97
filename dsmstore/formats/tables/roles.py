"""Helpers to guess a column's role, such as word or weight, from its name or from a sample of its cells."""

from collections.abc import Mapping, Sequence

from dsmstore.formats.tables.layout import column_key, is_number

Names = Mapping[str, Sequence[str]]  # for each role, the names that its column may have, best first


def named_roles(header: Sequence[str] | None, names: Names) -> dict[str, int]:
    """Map each role that the header names to the index of its column."""
    keys = [column_key(cell) for cell in header or ()]
    roles: dict[str, int] = {}
    for role, choices in names.items():
        free = [keys.index(name) for name in choices if name in keys]
        if free := [position for position in free if position not in roles.values()]:
            roles[role] = free[0]
    return roles


def names_roles(row: Sequence[str], names: Names, *required: str) -> bool:
    """Whether a row is a header: it names the required roles, and holds no number."""
    return set(required) <= named_roles(row, names).keys() and not any(map(is_number, row))


def filled_columns(sample: list[list[str]], width: int) -> list[int]:
    """Return the indices of the columns, without the empty ones that a spreadsheet leaves at either side."""
    filled = [column for column in range(width) if any(row[column] for row in sample)]
    return list(range(filled[0], filled[-1] + 1)) if filled else list(range(width))


def counts_rows(sample: list[list[str]], column: int) -> bool:
    """Whether a column numbers the rows: 0, 1, 2 and so on, or 1, 2, 3."""
    cells = [row[column] for row in sample]
    return len(cells) > 2 and any(cells == [str(first + at) for at in range(len(cells))] for first in (0, 1))


def holds_numbers(sample: list[list[str]], column: int) -> bool:
    cells = [row[column] for row in sample if row[column]]
    return bool(cells) and 2 * sum(map(is_number, cells)) >= len(cells)
