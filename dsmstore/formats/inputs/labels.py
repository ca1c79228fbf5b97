"""Reads the column that says whether each pair is true or false, or that names the pair's relation."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import to_arrow, to_numpy, to_texts
from dsmstore.formats.tables.chunks import Chunk, as_text
from dsmstore.formats.tables.roles import holds_numbers

YES, NO = ("true", "1", "yes", "y"), ("false", "0", "no", "n")  # answers to the column's name
TRUE = (*YES, "accept", "accepted", "approved", "correct", "ok")
FALSE = (*NO, "reject", "rejected", "incorrect", "wrong")
UNDECIDED = ("", "undo", "same")  # a review sheet has these too, and they say nothing about hypernymy
FORMATTED_DIGIT = r"^\+?(-?[01])(?:[.,]0*)?(?:e[+-]?0+)?$"  # as a spreadsheet writes one: 1.00, 1,0 or 1E+00
# What a column's name may say.
FAULT = re.compile("reject|wrong|incorrect|invalid|exclude|delete|remove|drop|error|negative|false|bad")
APPROVAL = re.compile("(?<![a-z])(accept|approve|right|correct|valid|include|keep|positive|true|good|ok)")
NEGATION = re.compile("(is[ _])?(not?|false)[ _]")

BLESS_RELATIONS = ("coord", "hyper", "mero", "attri", "event", "random_n", "random_j", "random_v")
ONLY_RELATIONS = ("hyper", "coord", "mero", "attri", "isa", "is_a")  # `event` is a word too
RELATIONS = (*BLESS_RELATIONS, *ONLY_RELATIONS, "random", "attrib", "synonym", "antonym")
HYPERNYMY = r"^(hyper|hypernym|hypernymy|isa|is_a|hyp_\d|subclass_?of|kind_of|type_of)$"
ANY_RELATION = f"{HYPERNYMY}|^({'|'.join(RELATIONS)}|(co_?)?hypo?|.*nymy?|part_?of|has_?(a|part))$"


def holds_labels(sample: list[list[str]], column: int) -> bool:
    decided = _decided(sample, column)
    others = [[cell] for cell in decided if cell not in TRUE + FALSE]
    return 2 * len(others) < len(decided) and not holds_numbers(others, 0)


def marks_false_pairs(sample: list[list[str]], column: int) -> bool:
    """Whether a column looks like labels of 1 and 0 (or -1). If it were ignored, pairs marked 0 would count as true."""
    decided = _decided(sample, column)
    false = decided.count("0") + decided.count("-1")
    return false > 0 and 2 * (false + decided.count("1")) > len(decided)


def _decided(sample: list[list[str]], column: int) -> list[str]:
    cells = _normalised(to_texts([row[column] for row in sample])).to_pylist()
    return [cell for cell in cells if cell not in UNDECIDED]


def _normalised(cells: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    plain = pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_normalize(cells, "NFKC")))
    return pc.replace_substring_regex(plain, FORMATTED_DIGIT, r"\1")


def read_labels(chunk: Chunk, column: int, name: str, may_be_undecided: bool) -> pa.Array:
    """Return True or False for each row, or null where it is undecided. `name` is the column's header."""
    texts = _normalised(_texts(chunk, column))
    true, false, undecided, answers = (
        to_numpy(pc.is_in(texts, to_texts(list(one)).cast(pa.string()))) for one in (TRUE, FALSE, UNDECIDED, YES + NO)
    )
    unclear = ~(true | false | (undecided & may_be_undecided))
    chunk.reject(unclear, column, "the label {} is neither true nor false", "Write True, False, 1 or 0")
    labels = to_arrow(true ^ (answers & _marks_the_false(name)))
    return pc.if_else(to_arrow(undecided), pa.nulls(len(labels), pa.bool_()), labels)


def _marks_the_false(name: str) -> bool:
    """Whether "yes" under this header means a false pair. It does under `wrong` or `not ok`, but not `no errors`."""
    name = name.lower().partition("(")[0]
    if negation := NEGATION.match(name):
        return not FAULT.search(name, negation.end())
    return bool(FAULT.search(name)) and not APPROVAL.search(name)


def read_relations(chunk: Chunk, column: int) -> pa.ChunkedArray:
    return pc.replace_substring_regex(pc.utf8_lower(pc.utf8_trim_whitespace(_texts(chunk, column))), "[- ]", "_")


def _texts(chunk: Chunk, column: int) -> pa.ChunkedArray:
    texts = as_text(chunk.table.column(column))
    return texts.fill_null("") if texts.null_count else texts
