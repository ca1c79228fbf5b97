"""Generates the Python source that puts a measure's formula, and the sums that it reads, into the kernels."""

import itertools
from collections.abc import Callable
from functools import cache

from dsmstore.engines.duck import Session
from dsmstore.engines.native import kernel
from dsmstore.engines.scripts import names_in, scripts
from dsmstore.engines.translate import FUNCTIONS, to_python
from dsmstore.models.spaces.measures import ROLES, Measure, term_of

KERNELS = "dsmstore.models.spaces.kernels"


def reads(sums: list[str], *columns: str) -> bool:
    return any(not _columns_of(name).isdisjoint(columns) for name in sums)


@cache
def _columns_of(sum_name: str) -> set[str]:
    return set(names_in(term_of(sum_name)))


def is_ranked(sums: list[str]) -> bool:
    """Whether any of these sums reads the ranks of features, and not only their weights."""
    return reads(sums, "hyponym_rank", "hypernym_rank", "shared_rank")


def pair_kernel(session: Session, sums: list[str]) -> Callable[..., int]:
    return kernel(f"{KERNELS}.pairs", "sum_pairs", _terms(session, sums, "hyponym"))


def is_symmetric(sums: list[str]) -> bool:
    """Whether these sums stay the same if the hyponym and the hypernym change places."""
    return all(scripts("sums")[name].fields.get("symmetric") == "yes" for name in sums)


def search_kernel(
    session: Session, measure: Measure, term: str, indexed_seek: bool, streamed_seek: bool
) -> Callable[..., int]:
    """Return the search kernel for a measure whose formula is plain arithmetic.

    `term` is "hyponym" or "hypernym": the role of the words that answers are sought for. The two flags say whether
    those are the indexed words, the streamed words, or both.
    """
    formulas = []
    for sides in (("indexed", "streamed"), ("streamed", "indexed")):
        columns = {name: f"sums[{row}, i]" for row, name in enumerate(measure.sums)}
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


def _terms(session: Session, sums: list[str], indexed: str) -> str:
    columns = {"shared_rank": "shared_rank"}
    for column in ("weight", "rank"):
        columns |= {f"{role}_{column}": f"streamed_{column}" for role in ROLES}
        columns[f"{indexed}_{column}"] = f"indexed_{column}"
    terms = [to_python(session, term_of(name), columns) for name in sums]
    if None in terms:
        raise ValueError("Every overlap sum must be plain arithmetic.")
    # No term is NaN, so in lanes the plain min and max will do.
    in_lanes = (
        [] if is_ranked(sums) else [str(term).replace("least", "min").replace("greatest", "max") for term in terms]
    )
    additions = "".join(f"total + {term} if s == {s} else " for s, term in enumerate(in_lanes))
    return f"""{FUNCTIONS}
SUMS, RANKED = {len(sums)}, {is_ranked(sums)}
def terms(indexed_weight, streamed_weight, indexed_rank, streamed_rank, shared_rank):
    return ({", ".join(map(str, terms)) or "0.0"},)
def add_term(s, total, indexed_weight, streamed_weight):
    return {additions}total
"""
