"""Generates the Python source that puts a measure's formula, and the sums that it reads, into the kernels."""

import itertools
from collections.abc import Callable, Sequence

from dsmstore.engines.duck import Session
from dsmstore.engines.native import kernel
from dsmstore.engines.translate import FUNCTIONS, to_python
from dsmstore.models.spaces.measures import ROLES, Aggregate, Measure, ready_made_sums

KERNELS = "dsmstore.models.spaces.kernels"


def reads(sums: Sequence[Aggregate], *columns: str) -> bool:
    return any(column in one.call.lower() for one in sums for column in columns)


def is_ranked(sums: Sequence[Aggregate]) -> bool:
    """Whether any of these sums reads the ranks of features, and not only their weights."""
    return reads(sums, "hyponym_rank", "hypernym_rank", "shared_rank")


def is_symmetric(sums: Sequence[Aggregate]) -> bool:
    return all(one.is_symmetric for one in sums)


def pair_kernel(session: Session, sums: Sequence[Aggregate]) -> Callable[..., int]:
    return kernel(f"{KERNELS}.pairs", "sum_pairs", _terms(session, sums, "hyponym"))


def search_kernel(
    session: Session, measure: Measure, term: str, indexed_seek: bool, streamed_seek: bool
) -> Callable[..., int]:
    """Return the search kernel for a measure whose formula is plain arithmetic.

    `term` is "hyponym" or "hypernym": the role of the words that answers are sought for. The two flags say whether
    those are the indexed words, the streamed words, or both.
    """
    formulas = []
    for sides in (("indexed", "streamed"), ("streamed", "indexed")):
        columns = {one.name: f"sums[{row}, i]" for row, one in enumerate(measure.sums)}
        for role, (row, total) in itertools.product(ROLES, enumerate(measure.totals)):
            side = sides[role != term]
            columns[f"{role}_{total}"] = f"{side}_totals[{row}{', i' * (side == 'indexed')}]"
        formulas.append(to_python(session, measure.expression, columns))
    source = f"""
INDEXED_SEEK, STREAMED_SEEK = {indexed_seek}, {streamed_seek}
def formula(for_indexed, sums, indexed_totals, i, streamed_totals):
    return {formulas[0]} if for_indexed else {formulas[1]}
"""
    indexed = next(role for role in ROLES if (role == term) == indexed_seek)
    return kernel(f"{KERNELS}.search", "search", _terms(session, measure.sums, indexed) + source)


def _terms(session: Session, sums: Sequence[Aggregate], indexed: str) -> str:
    columns = {"shared_rank": "shared_rank"}
    for column in ("weight", "rank"):
        columns |= {f"{role}_{column}": f"streamed_{column}" for role in ROLES}
        columns[f"{indexed}_{column}"] = f"indexed_{column}"
    terms = [str(to_python(session, str(one.term), columns, null="0.0")) for one in sums]
    source = f"""{FUNCTIONS}
SUMS, RANKED = {len(sums)}, {is_ranked(sums)}
def terms(indexed_weight, streamed_weight, indexed_rank, streamed_rank, shared_rank):
    return ({", ".join(terms) or "0.0"},)
"""
    if any(one.name not in ready_made_sums() for one in sums):
        return source + "IN_LANES = False\n"
    # No ready-made term is NaN, so in lanes the plain min and max will do.
    in_lanes = [] if is_ranked(sums) else [term.replace("least", "min").replace("greatest", "max") for term in terms]
    additions = "".join(f"total + {term} if s == {s} else " for s, term in enumerate(in_lanes))
    return f"{source}def add_term(s, total, indexed_weight, streamed_weight):\n    return {additions}total\n"
