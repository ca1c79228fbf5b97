"""What a table says about its pairs: true or false, or the name of a relation."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import to_arrow, to_numpy, to_texts
from dsmstore.formats.tables.chunks import Chunk, as_text
from dsmstore.formats.tables.roles import holds_numbers

TRUE = ("true", "1", "1.0", "yes", "y", "accept", "accepted", "approved", "correct", "ok")
FALSE = ("false", "0", "0.0", "no", "n", "reject", "rejected", "incorrect", "wrong")
UNDECIDED = ("", "undo", "same")  # a review sheet has these too, and they say nothing about hypernymy
# In a column with such a name, yes marks the pairs that are false.
MARKS_THE_FALSE = re.compile(
    "reject|wrong|incorrect|invalid|exclude|delete|remove|drop|error|negative|false|bad|^not?[ _]"
)

BLESS_RELATIONS = ("coord", "hyper", "mero", "attri", "event", "random_n", "random_j", "random_v")
ONLY_RELATIONS = ("hyper", "coord", "mero", "attri", "isa", "is_a")  # `event` is a word too
RELATIONS = (*BLESS_RELATIONS, *ONLY_RELATIONS, "random", "attrib", "synonym", "antonym")
HYPERNYMY = r"^(hyper|hypernym|hypernymy|isa|is_a|hyp_\d|subclass_?of|kind_of|type_of)$"
ANY_RELATION = f"{HYPERNYMY}|^({'|'.join(RELATIONS)}|(co_?)?hypo?|.*nymy?|part_?of|has_?(a|part))$"


def holds_labels(sample: list[list[str]], column: int) -> bool:
    decided = [row for row in sample if row[column].lower() not in UNDECIDED]
    others = [row for row in decided if row[column].lower() not in TRUE + FALSE]
    return 2 * len(others) < len(decided) and not holds_numbers(others, column)


def read_labels(chunk: Chunk, column: int, name: str, may_be_undecided: bool) -> pa.Array:
    """True, false, or null for no decision. `name` is the column's."""
    texts = pc.utf8_lower(pc.utf8_trim_whitespace(_texts(chunk, column)))
    true, false, undecided = (
        to_numpy(pc.is_in(texts, to_texts(list(one)).cast(pa.string()))) for one in (TRUE, FALSE, UNDECIDED)
    )
    unclear = ~(true | false | (undecided & may_be_undecided))
    chunk.reject(unclear, column, "the label {} is neither true nor false", "Write True, False, 1 or 0")
    labels = to_arrow(false if MARKS_THE_FALSE.search(name.lower()) else true)
    return pc.if_else(to_arrow(undecided), pa.nulls(len(labels), pa.bool_()), labels)


def read_relations(chunk: Chunk, column: int) -> pa.ChunkedArray:
    return pc.replace_substring_regex(pc.utf8_lower(pc.utf8_trim_whitespace(_texts(chunk, column))), "[- ]", "_")


def _texts(chunk: Chunk, column: int) -> pa.ChunkedArray:
    texts = as_text(chunk.table.column(column))
    return texts.fill_null("") if texts.null_count else texts
