"""Which columns of a table of pairs hold the two words, and the label, relation or grade."""

from collections.abc import Sequence

from dsmstore.errors import InputError
from dsmstore.formats.inputs.labels import BLESS_RELATIONS, ONLY_RELATIONS, RELATIONS, holds_labels, marks_false_pairs
from dsmstore.formats.tables.layout import column_key, is_number
from dsmstore.formats.tables.reader import Table
from dsmstore.formats.tables.roles import counts_rows, filled_columns, holds_numbers, named_roles, names_roles

NOUNS = ("term", "terms", "concept", "word", "name", "label", "class", "category")
# Names that no pair would have as a word, such as `Broader term`.
NARROWER = (
    "hyponym",
    "hypo",
    "hyponyms",
    *(first + noun for first in ("narrower", "child", "sub", "hyponym") for noun in NOUNS),
)
BROADER = (
    "hypernym",
    "hyper",
    "hypernyms",
    *(first + noun for first in ("broader", "parent", "super", "hypernym") for noun in NOUNS),
)
EITHER = ("category", "class")  # above a `term`, and below a `parent`
NAMES = {
    "hyponym": (*NARROWER, "word1", "w1", "u", "concept", "term", "word", "child", "narrower", "nt", "item", *EITHER),
    "hypernym": (*BROADER, "word2", "w2", "v", "relatum", "candidate", "parent", "broader", "bt", "group", *EITHER),
    "label": ("label", "gold", "ishypernym", "ishyper", "positive", "decision", "approved", "accepted", "correct"),
    "relation": ("relation", "rel", "type"),
    "grade": ("score", "avgscore", "rating", "grade"),
}
ONLY_NAMES = {*NARROWER, *BROADER, "word1", "word2", "w1", "w2", "relatum", "narrower", "broader"}
WORDS = ("hyponym", "hypernym")
FOLDS = ("train", "val", "dev", "test")


def is_header(row: Sequence[str]) -> bool:
    """Whether a row is a header. `child, parent, False` is not: it has a label, so it is a pair of words."""
    names_one = sum(map(bool, row)) == 2 and not set(map(column_key, row)).isdisjoint({*NARROWER, *BROADER})
    return (names_roles(row, NAMES, *WORDS) or (names_one and not any(map(is_number, row)))) and not _is_labelled(row)


def _is_labelled(row: Sequence[str]) -> bool:
    cells = {cell.lower() for cell in row}
    return bool(cells & {"true", "false", "yes", "no"} or (cells & set(BLESS_RELATIONS) and "hypo" not in cells))


def is_named(table: Table, roles: dict[str, int]) -> bool:
    """Whether the header names all of these roles, and is certainly a header and not a first pair of words."""
    keys = set(map(column_key, table.header or ()))
    is_sure = not table.is_text or not keys.isdisjoint(ONLY_NAMES) or len(named_roles(table.header, NAMES)) > 2
    return is_sure and roles.items() <= named_roles(table.header, NAMES).items()


def word_roles(table: Table) -> dict[str, int]:
    """Return the columns of the hyponym and the hypernym, and of any other role that the header names."""
    roles = named_roles(table.header, NAMES)
    free = [column for column in filled_columns(table.sample, table.width) if column not in roles.values()]
    if not roles and len(free) >= 4 and _mostly(table, free[2], BLESS_RELATIONS) and _holds_relata(table, free[3]):
        return {"hyponym": free[0], "relation": free[2], "hypernym": free[3]}
    wanted = [role for role in WORDS if role not in roles]
    words = [column for column in free if not _describes_pairs(table, column)][: len(wanted)]
    if len(words) < len(wanted) or any(holds_numbers(table.sample, column) for column in words):
        words = free
    roles |= zip(wanted, words, strict=False)
    if not set(WORDS) <= roles.keys():
        raise InputError(table.name, "there are not two columns of words", "Give a hyponym and a hypernym in each row")
    if table.header is None and table.sample and not (_is_labelled(row := table.sample[0]) or any(map(is_number, row))):
        _refuse_unknown_header(table, *(row[roles[role]] for role in WORDS))
    return roles


def gold_roles(table: Table, labelled: bool) -> dict[str, int]:
    """Like `word_roles`, but also find the label, relation and grade, from their cells if no header names them.

    With `labelled` False, the table may be a plain list of true pairs.
    """
    roles = word_roles(table)
    if "label" in roles and any(row[roles["label"]] for row in table.sample):
        column = roles["label"]
        if holds_numbers(table.sample, column) and not holds_labels(table.sample, column):
            if labelled:  # or else the grades would be passed over, and every pair be true
                roles["grade"] = roles.pop("label")
        # Beside a column of relations, text that is not True or False is a faulty label.
        elif (
            not holds_labels(table.sample, column)
            and "relation" not in roles
            and _is_called(table, column, "label", "gold")
        ):
            roles["relation"] = roles.pop("label")
    free = [
        column
        for column in filled_columns(table.sample, table.width)
        if column not in roles.values() and not (column < roles["hyponym"] and counts_rows(table.sample, column))
    ]
    if table.header and len(roles) > 2:
        return roles if labelled or "label" in roles else roles | _verdict(table, free, roles.get("grade"))
    for column in free:
        if holds_labels(table.sample, column) or (not labelled and marks_false_pairs(table.sample, column)):
            roles.setdefault("label", column)
        else:
            roles.setdefault("grade" if holds_numbers(table.sample, column) else "relation", column)
    return roles


def _verdict(table: Table, free: list[int], grade: int | None) -> dict[str, int]:
    """Find a column of yes and no, whatever its name. Reviewers often add one to a list of scored pairs."""
    found = [at for at in free if holds_labels(table.sample, at) and {row[at] for row in table.sample} != {"1"}]
    found = found or [at for at in free if marks_false_pairs(table.sample, at)]
    if not found and grade is not None and holds_labels(table.sample, grade):
        found = [grade]
    if len(found) > 1:
        names = " and ".join(repr((table.header or [])[at]) for at in found)
        raise InputError(table.name, f"the columns {names} could each say which pairs are true", "Name that one label")
    return {"label": found[0]} if found else {}


def _refuse_unknown_header(table: Table, first: str, second: str) -> None:
    """Refuse a first row such as `category, crop`: it may be a header that puts the broader word first."""
    if column_key(first) in {*BROADER, "broader", "category"} or column_key(second) in {*NARROWER, "narrower", "term"}:
        cause = f"its first row, {first!r} and {second!r}, could be a pair, or a header with the broader word first"
        raise InputError(table.name, cause, "Give it a header that names the columns hyponym and hypernym")


def _is_called(table: Table, column: int, *names: str) -> bool:
    return column_key((table.header or [])[column]) in names


def _holds_relata(table: Table, column: int) -> bool:
    return not (
        holds_labels(table.sample, column) or holds_numbers(table.sample, column) or _mostly(table, column, FOLDS)
    )


def _describes_pairs(table: Table, column: int) -> bool:
    """Whether a column holds labels, relations or numbers, and so is not one of the two columns of words."""
    cells = {row[column].lower().replace("-", "_") for row in table.sample}
    relations = cells <= set(RELATIONS) and not cells.isdisjoint(ONLY_RELATIONS)
    numbers = all(map(is_number, cells)) and (len(table.sample) > 2 or table.counts_first)
    return relations or numbers or cells <= {"true", "false", "0", "1"}


def _mostly(table: Table, column: int, values: tuple[str, ...]) -> bool:
    return 2 * sum(row[column].lower().replace("-", "_") in values for row in table.sample) > len(table.sample)
