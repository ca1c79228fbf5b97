"""The kernels, bound to the sums and the formula that the SQL files define."""

from collections.abc import Callable

from dsmstore.engines.duck import Session
from dsmstore.engines.native import kernel
from dsmstore.engines.scripts import names_in
from dsmstore.engines.translate import FUNCTIONS, to_python
from dsmstore.spaces.measures import TOTALS, Measure, term_of

KERNELS = "dsmstore.spaces.kernels"


def reads(sums: list[str], *columns: str) -> bool:
    return any(column in names_in(term_of(name)) for name in sums for column in columns)


def is_ranked(sums: list[str]) -> bool:
    return reads(sums, "hyponym_rank", "hypernym_rank", "shared_rank")


def pair_kernel(session: Session, sums: list[str]) -> Callable[..., int]:
    return kernel(KERNELS, "sum_pairs", _terms(session, sums, "hyponym"))


def search_kernel(session: Session, measure: Measure, indexed: str, indexes_terms: bool) -> Callable[..., int] | None:
    """`indexed` is the role of the words in the posting lists. None if the formula cannot be translated."""
    columns = {name: f"sums[{row}, i]" for row, name in enumerate(measure.sums)}
    for row, total in enumerate(TOTALS):
        columns |= {f"{role}_{total}": f"streamed_totals[{row}]" for role in ("hyponym", "hypernym")}
        columns[f"{indexed}_{total}"] = f"indexed_totals[{row}, i]"
    formula = to_python(session, measure.expression, columns)
    if formula is None:
        return None
    source = (
        f"INDEXES_TERMS = {indexes_terms}\ndef formula(sums, indexed_totals, i, streamed_totals):\n    return {formula}"
    )
    return kernel(KERNELS, "search", _terms(session, measure.sums, indexed) + source)


def _terms(session: Session, sums: list[str], indexed: str) -> str:
    columns = {"shared_rank": "shared_rank"}
    for column in ("weight", "rank"):
        columns |= {f"{role}_{column}": f"streamed_{column}" for role in ("hyponym", "hypernym")}
        columns[f"{indexed}_{column}"] = f"indexed_{column}"
    terms = [to_python(session, term_of(name), columns) for name in sums]
    assert None not in terms, "every overlap sum must be plain arithmetic"
    return f"""{FUNCTIONS}
SUMS, RANKED = {len(sums)}, {is_ranked(sums)}
def terms(indexed_weight, streamed_weight, indexed_rank, streamed_rank, shared_rank):
    return ({", ".join(map(str, terms)) or "0.0"},)
"""
