"""Generates the SQL steps that depend on which measures are asked for. The fixed steps are files in sql/steps/."""

from collections.abc import Sequence

from dsmstore.engines.scripts import names_in
from dsmstore.models.spaces.measures import FEATURE_TEXTS, ROLES, Aggregate, Measure, aggregates_of, totals_in


def pair_steps(measures: Sequence[Measure]) -> dict[str, str]:
    """Return the steps that turn `pair_ids` into `scores`. All the measures share one join of the features."""
    aggregates = aggregates_of(measures)
    values = "".join(f", {_or_zero(one.name, one)} AS {one.name}" for one in aggregates)
    join = f" LEFT JOIN ({_aggregation(aggregates)}) USING (hyponym_id, hypernym_id)" if aggregates else ""
    scores = ", ".join(f"{measure.score} AS {measure.column}" for measure in measures)
    return {
        "sums": f"SELECT hyponym_id, hypernym_id{values} FROM pair_ids{join}",
        "scores": f"SELECT hyponym_id, hypernym_id, {scores} FROM overlap",
    }


def search_steps(measure: Measure, hyponyms: bool) -> dict[str, str]:
    """Return the steps that score each term in `sought` against the `candidates`, as the step `scored`."""
    term, other = roles(hyponyms)
    sums = f"SELECT sought.word_id AS {term}_id, candidates.word_id AS {other}_id FROM sought JOIN candidates ON true"
    if measure.aggregates:
        sums = _aggregation(measure.aggregates)
    if measure.sums and not measure.needs_sql:  # the kernel's rule for which pairs share something
        sums += f" HAVING {' OR '.join(f'{one.name} <> 0' for one in measure.sums)}"
    names = ", ".join(f"{role}_{column}" for role in (term, other) for column in ("id", "weight", "rank"))
    return {
        "pair_features": f"FROM term_features AS renamed({names}, feature_id)",
        "sums": sums,
        "scored": f"SELECT {term}_id AS term_id, {other}_id AS other_id, {measure.score} AS score FROM overlap",
    }


def roles(hyponyms: bool) -> tuple[str, str]:
    """Return the role of a search's term and that of its answers: ("hyponym", "hypernym"), or the reverse."""
    return ("hypernym", "hyponym") if hyponyms else ("hyponym", "hypernym")


def _aggregation(aggregates: list[Aggregate]) -> str:
    """Return a query with the aggregates of each pair. Names and totals are joined only if an aggregate reads them."""
    values = ", ".join(f"{_or_zero(one.call, one)} AS {one.name}" for one in aggregates)
    tables = "shared" if set(FEATURE_TEXTS).isdisjoint(names_in(values)) else "shared_with_names"
    for role in ROLES if totals_in(values) else ():
        totals = "".join(f", {name}::DOUBLE AS {role}_{name}" for name in totals_in(values))
        tables += f" JOIN (SELECT word_id AS {role}_id{totals} FROM dsm.words) AS {role}_totals USING ({role}_id)"
    return f"SELECT hyponym_id, hypernym_id, {values} FROM {tables} GROUP BY hyponym_id, hypernym_id"


def _or_zero(value: str, aggregate: Aggregate) -> str:
    return f"coalesce({value}, 0)::DOUBLE" if aggregate.is_additive else value
