"""Tables of word pairs: plain, labelled, graded, or laid out as BLESS is."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.errors import InputError
from dsmstore.formats.arrays import to_arrow, to_numpy
from dsmstore.formats.tables import cells
from dsmstore.formats.tables.chunks import Chunk, as_text
from dsmstore.formats.tables.reader import Shape, Table, open_table
from dsmstore.formats.tables.roles import filled_columns, holds_numbers, named_roles, names_roles
from dsmstore.resources import Resources

NAMES = {
    "hyponym": ("hyponym", "hypo", "word1", "w1", "u", "concept", "term", "word", "child", "narrower"),
    "hypernym": ("hypernym", "hyper", "word2", "w2", "v", "relatum", "candidate", "parent", "broader"),
    "label": ("label", "gold", "ishypernym", "ishyper", "positive"),
    "relation": ("relation", "rel", "type"),
    "grade": ("score", "avgscore", "rating", "grade"),
}
WIDTHS = (2, 4, 3)
TRUE, FALSE = ("true", "1", "1.0", "yes"), ("false", "0", "0.0", "no")
BLESS_RELATIONS = ("coord", "hyper", "mero", "attri", "event", "random_n", "random_j", "random_v")
ONLY_RELATIONS = ("hyper", "coord", "mero", "attri", "isa", "is_a")  # `event` is a word too
RELATIONS = (*BLESS_RELATIONS, *ONLY_RELATIONS, "random", "attrib", "synonym", "antonym")
FOLDS = ("train", "val", "dev", "test")
HYPERNYMY = r"^(hyper|hypernym|hypernymy|isa|is_a|hyp_\d)$"


def read_pairs(source: Any, resources: Resources, encoding: str | None = None) -> pa.Table:
    """hyponym, hypernym, and the other columns as they came."""
    table = open_table(source, Shape(_is_header, WIDTHS), resources, encoding=encoding)
    roles = _word_roles(table)
    words = [roles["hyponym"], roles["hypernym"]]
    header = table.header or [""] * table.width
    filled = filled_columns(table.sample, table.width)
    others = [column for column in range(table.width) if column not in words and (header[column] or column in filled)]
    names = ["hyponym", "hypernym", *(header[column] or f"column{column + 1}" for column in others)]

    def convert(chunk: Chunk) -> pa.Table:
        columns = [*_words(chunk, roles).values(), *map(chunk.table.column, others)]
        return pa.Table.from_arrays(list(map(chunk.kept, columns)), names)

    return _whole(table, convert)


def read_gold(
    source: Any, resources: Resources, encoding: str | None = None, labelled: bool = True
) -> tuple[str, pa.Table]:
    """The file's name, and hyponym, hypernym, and whichever of label, relation and grade it has.

    Without a label, the relation says which pairs are positive.
    """
    table = open_table(source, Shape(_is_header, WIDTHS), resources, encoding=encoding)
    roles = _gold_roles(table)
    if len(roles) == 2 and labelled:
        cure = "Add a column of True and False, of relations such as hyper, or of graded scores"
        raise InputError(table.name, "the pairs have no labels", cure)

    def convert(chunk: Chunk) -> pa.Table:
        columns = _words(chunk, roles)
        if "relation" in roles:
            relation = pc.utf8_lower(cells.words(chunk, roles["relation"], "relation").cast(pa.string()))
            columns["relation"] = pc.replace_substring_regex(relation, "[- ]", "_")
            if "grade" not in roles:
                columns["label"] = pc.match_substring_regex(columns["relation"], HYPERNYMY)
        if "label" in roles:
            columns["label"] = _labels(chunk, roles["label"])
        if "grade" in roles:
            first_cells = [row[roles["grade"]] for row in table.sample]
            columns["grade"] = to_arrow(cells.numbers(chunk, roles["grade"], "score", first_cells))
        return pa.Table.from_arrays(list(map(chunk.kept, columns.values())), list(columns))

    return table.name, _whole(table, convert)


def _is_header(row: Sequence[str]) -> bool:
    """`child, parent, False` and `concept, idea, hyper` are pairs, though their words could name columns."""
    cells = {cell.lower() for cell in row}
    labelled = cells & {*TRUE, *FALSE} or (cells & set(BLESS_RELATIONS) and "hypo" not in cells)
    return names_roles(row, NAMES, "hyponym", "hypernym") and not labelled


def _word_roles(table: Table) -> dict[str, int]:
    roles = named_roles(table.header, NAMES)
    free = [column for column in filled_columns(table.sample, table.width) if column not in roles.values()]
    if not roles and len(free) >= 4 and _mostly(table, free[2], BLESS_RELATIONS) and _holds_relata(table, free[3]):
        return {"hyponym": free[0], "relation": free[2], "hypernym": free[3]}
    wanted = [role for role in ("hyponym", "hypernym") if role not in roles]
    words = [column for column in free if not _describes_pairs(table, column)][: len(wanted)]
    if len(words) < len(wanted) or any(holds_numbers(table.sample, column) for column in words):
        words = free
    roles |= zip(wanted, words, strict=False)
    if not {"hyponym", "hypernym"} <= roles.keys():
        raise InputError(table.name, "there are not two columns of words", "Give a hyponym and a hypernym in each row")
    return roles


def _gold_roles(table: Table) -> dict[str, int]:
    """Columns that no header names are known by what they hold."""
    roles = _word_roles(table)
    if "label" in roles and table.sample and not _holds_labels(table, roles["label"]):
        column = roles.pop("label")
        # Beside a column of relations, text that is not True or False is a faulty label.
        roles["grade" if holds_numbers(table.sample, column) else "label" if "relation" in roles else "relation"] = (
            column
        )
    named = bool(table.header) and len(roles) > 2
    for column in filled_columns(table.sample, table.width):
        if column in roles.values() or named or (column < roles["hyponym"] and _counts_rows(table, column)):
            continue
        if _holds_labels(table, column):
            roles.setdefault("label", column)
        else:
            roles.setdefault("grade" if holds_numbers(table.sample, column) else "relation", column)
    return roles


def _holds_relata(table: Table, column: int) -> bool:
    return not (_holds_labels(table, column) or holds_numbers(table.sample, column) or _mostly(table, column, FOLDS))


def _describes_pairs(table: Table, column: int) -> bool:
    """Whether it has labels, relations or row numbers, which some files put before or between their words."""
    cells = [row[column].lower().replace("-", "_") for row in table.sample]
    relations = set(cells) <= set(RELATIONS) and not set(cells).isdisjoint(ONLY_RELATIONS)
    return relations or set(cells) <= {"true", "false", "0", "1"} or _counts_rows(table, column)


def _counts_rows(table: Table, column: int) -> bool:
    cells = [row[column] for row in table.sample]
    return len(cells) > 2 and any(cells == [str(first + at) for at in range(len(cells))] for first in (0, 1))


def _mostly(table: Table, column: int, values: tuple[str, ...]) -> bool:
    return 2 * sum(row[column].lower().replace("-", "_") in values for row in table.sample) > len(table.sample)


def _holds_labels(table: Table, column: int) -> bool:
    others = [row for row in table.sample if row[column].lower() not in TRUE + FALSE]
    return _mostly(table, column, TRUE + FALSE) and not holds_numbers(others, column)


def _words(chunk: Chunk, roles: dict[str, int]) -> dict[str, pa.Array]:
    return {role: cells.words(chunk, roles[role], role).cast(pa.string()) for role in ("hyponym", "hypernym")}


def _labels(chunk: Chunk, column: int) -> pa.Array:
    texts = pc.utf8_lower(pc.utf8_trim_whitespace(as_text(chunk.table.column(column))))
    true, false = (pc.is_in(texts, pa.array(values)) for values in (TRUE, FALSE))
    unclear = np.logical_not(to_numpy(true) | to_numpy(false))
    chunk.reject(unclear, column, "the label {} is neither true nor false", "Write True, False, 1 or 0")
    return true


def _whole(table: Table, convert: Callable[[Chunk], pa.Table]) -> pa.Table:
    parts = list(table.map(convert))
    if not parts:
        blank = pa.schema((str(column), pa.string()) for column in range(table.width)).empty_table()
        return convert(Chunk(blank, 0))
    return pa.concat_tables(parts)
