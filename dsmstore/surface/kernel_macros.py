"""The macros for pairs, with the kernel standing in for the feature join.

The join holds a row for each feature of each pair, which a macro cannot cut into batches: a million pairs would spill
gigabytes. Lookup and the formulas are still SQL.
"""

from functools import partial
from typing import Any

from dsmstore.engines.scripts import compose
from dsmstore.spaces.measures import Measure, columns
from dsmstore.spaces.space import OpenSpace

# Like the step `overlap`, with the ids that `pair_ids` holds.
OVERLAP = "SELECT unnest(dsm.overlap(hyponym_id, hypernym_id)) FROM pair_ids"


def define_kernel_macros(space: OpenSpace) -> None:
    lookup = compose("SELECT word_id FROM lookup", asked="FROM (SELECT u::VARCHAR) AS given(term)")
    space.session.define("dsm.word_id", lambda: f"CREATE MACRO dsm.word_id(u) AS ({lookup})")
    space.session.define("dsm.overlap", partial(_define_overlap, space))


def measure_macro(measure: Measure) -> str:
    """Each word is looked up in a subquery of its own, which the engine runs once for each distinct word."""
    overlap = "SELECT unnest(dsm_pair) FROM (SELECT dsm.overlap(dsm.word_id(u), dsm.word_id(v)) AS dsm_pair)"
    score = f"SELECT CASE WHEN hyponym_id IS NOT NULL THEN {measure.score} END FROM ({overlap})"
    return f"CREATE OR REPLACE MACRO {measure.column}(u, v) AS ({score})"


def _define_overlap(space: OpenSpace) -> str:
    from dsmstore.formats.arrays import to_numpy, to_table

    fields = {"hyponym_id": "INTEGER", "hypernym_id": "INTEGER"} | dict.fromkeys(columns(), "DOUBLE")
    sums = space.pair_sums

    def overlap(hyponyms: Any, hypernyms: Any) -> Any:
        return to_table(**sums.again(to_numpy(hyponyms), to_numpy(hypernyms))).to_struct_array()

    space.session.add_function("dsm_overlap", overlap, ["INTEGER", "INTEGER"], fields)
    return "CREATE MACRO dsm.overlap(u, v) AS dsm_overlap(u, v)"
