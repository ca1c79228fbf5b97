"""Tables of word pairs: plain, labelled, graded, or laid out as BLESS is."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.errors import InputError
from dsmstore.formats.arrays import to_arrow, to_numpy
from dsmstore.formats.inputs.labels import ANY_RELATION, HYPERNYMY, read_labels, read_relations
from dsmstore.formats.inputs.pair_roles import NAMES, WORDS, gold_roles, is_header, is_named, word_roles
from dsmstore.formats.tables import cells
from dsmstore.formats.tables.chunks import Chunk, as_text
from dsmstore.formats.tables.reader import Shape, Table, open_table
from dsmstore.formats.tables.roles import filled_columns, holds_numbers, named_roles
from dsmstore.reporting import counted, log
from dsmstore.resources import Resources

SHAPE = Shape(is_header, (2, 4, 3), multiline=True)
BYTES_PER_PAIR = 180  # for its words, their ids and a few scores
NO_SCORE = r"(?i)^\s*(|na|n/a|null|none|[-+]?(nan|inf|infinity))\s*$"


def read_pairs(source: object, resources: Resources, encoding: str | None = None) -> pa.Table:
    """Read a table of pairs. Return the columns hyponym and hypernym, followed by its other columns unchanged."""
    table = open_table(source, SHAPE, resources, encoding=encoding)
    roles = word_roles(table)
    words = [roles["hyponym"], roles["hypernym"]]
    header = table.header or [""] * table.width
    filled = filled_columns(table.sample, table.width)
    others = [column for column in range(table.width) if column not in words and (header[column] or column in filled)]
    names = ["hyponym", "hypernym", *(header[column] or f"column{column + 1}" for column in others)]

    def convert(chunk: Chunk) -> pa.Table:
        columns = [*_words(chunk, roles).values(), *map(chunk.table.column, others)]
        return pa.Table.from_arrays(list(map(chunk.kept, columns)), names)

    pairs = _whole(table, convert, resources)
    if not is_named(table, roles):
        table.tell({role: roles[role] for role in WORDS})
    return pairs


def read_scores(source: object, resources: Resources, encoding: str | None = None) -> tuple[str, pa.Table]:
    """Return the table's name, and its hyponym, hypernym and every column of scores. A blank, NA or NaN is NULL."""
    table = open_table(source, SHAPE, resources, encoding=encoding)
    roles, header = word_roles(table), table.header or [""] * table.width
    sample = [["0" if re.match(NO_SCORE, cell) and cell else cell for cell in row] for row in table.sample]
    others = {roles.get(role) for role in (*WORDS, "label")}
    # A column before the words numbers the rows, as pandas writes it.
    scores = [at for at in range(table.width) if at not in others and (header[at] or at > roles["hyponym"])]
    scores = [at for at in scores if header[at].lower() not in ("rank", "id", "index") and holds_numbers(sample, at)]
    if not scores:
        raise InputError(
            table.name, "there is no column of scores", "Give a hyponym, a hypernym and a number in each row"
        )
    names = [header[at] or ("scores" if len(scores) == 1 else f"column{at + 1}") for at in scores]

    def numbers(chunk: Chunk, column: int) -> pa.Array:
        texts = as_text(chunk.table.column(column)).fill_null("")
        is_blank = pc.match_substring_regex(texts, NO_SCORE)
        chunk.table = chunk.table.set_column(column, str(column), pc.if_else(is_blank, "0", texts))
        values = cells.numbers(chunk, column, "score", [row[column] for row in sample])
        return pa.array(values, mask=to_numpy(is_blank))

    def convert(chunk: Chunk) -> pa.Table:
        values = [numbers(chunk, at) for at in scores]
        chunk.drop(np.all([to_numpy(one.is_null()) for one in values], axis=0))  # as `discover` gives an unknown term
        columns = [*_words(chunk, roles).values(), *values]
        return pa.Table.from_arrays(list(map(chunk.kept, columns)), [*WORDS, *names])

    return table.name, _whole(table, convert, resources)


def read_gold(
    source: object, resources: Resources, encoding: str | None = None, labelled: bool = True
) -> tuple[str, pa.Table]:
    """Return the file's name, and its hyponym, hypernym, and whichever of label, relation and grade it has.

    If there is no label, it is derived from the relation. With `labelled` False, the pairs need no labels, and a row
    with a blank label is left out.
    """
    table = open_table(source, SHAPE, resources, encoding=encoding)
    roles = gold_roles(table, labelled)
    if len(roles) == 2 and labelled:
        cure = "Add a column of True and False, of relations such as hyper, or of graded scores"
        raise InputError(table.name, "the pairs have no labels", cure)

    def convert(chunk: Chunk) -> pa.Table:
        columns = _words(chunk, roles)
        if "relation" in roles:
            columns["relation"] = relations = read_relations(chunk, roles["relation"])
            if labelled:
                chunk.reject(to_numpy(pc.utf8_length(relations)) == 0, 0, "the relation is empty", "Correct the row")
            if "grade" not in roles or not labelled:
                columns["label"] = pc.match_substring_regex(relations, HYPERNYMY)
        if "label" in roles:
            name = table.header[roles["label"]] if table.header else ""
            columns["label"] = read_labels(chunk, roles["label"], name, may_be_undecided=not labelled)
        if "grade" in roles and labelled:
            first_cells = [row[roles["grade"]] for row in table.sample]
            columns["grade"] = to_arrow(cells.numbers(chunk, roles["grade"], "score", first_cells))
        return pa.Table.from_arrays(list(map(chunk.kept, columns.values())), list(columns))

    pairs = _whole(table, convert, resources)
    if not labelled:
        roles.pop("grade", None)
    if not labelled and "relation" in roles and _holds_notes(table, pairs["relation"]):
        pairs = pairs.drop_columns(["relation"] if "label" in roles else ["relation", "label"])
        del roles["relation"]
    if not is_named(table, roles):
        table.tell(roles)
    if "label" in roles and (undecided := pairs["label"].null_count):
        log.info(f"Left out {counted(undecided, 'row')} of {table.name} with neither a yes nor a no.")
        pairs = pairs.filter(pc.is_valid(pairs["label"]))
    return table.name, pairs


def _holds_notes(table: Table, column: pa.ChunkedArray) -> bool:
    """Whether the column that was taken for relations is only free text: neither its cells nor its header name one."""
    is_named = "relation" in named_roles(table.header, {"relation": NAMES["relation"][:2]})
    return not is_named and not pc.any(pc.match_substring_regex(column, ANY_RELATION)).as_py()


def _words(chunk: Chunk, roles: dict[str, int]) -> dict[str, pa.Array]:
    return {role: cells.words(chunk, roles[role], role).cast(pa.string()) for role in WORDS}


def _whole(table: Table, convert: Callable[[Chunk], pa.Table], resources: Resources) -> pa.Table:
    """Convert and join all the chunks. If they pass the memory limit, raise an error that names the limit needed."""
    parts, needed = [], 0
    for part in table.map(convert):
        needed += part.nbytes + BYTES_PER_PAIR * len(part)
        if needed <= resources.memory:
            parts.append(part)
    resources.require(needed, f"Scoring the pairs of {table.name}")
    if not parts:
        blank = pa.schema((str(column), pa.string()) for column in range(table.width)).empty_table()
        return convert(Chunk(blank, 0))
    return pa.concat_tables(parts)
