"""Measures: formulas over aggregates of the features that two words share, and over each word's totals."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from dsmstore.engines.quoting import identifier
from dsmstore.engines.scripts import formula, names_in, scripts

LENCI_BENOTTO = ("cosine", "weedsprec", "cosweeds", "clarkede", "invcl")
BASELINE = "frequency"
ROLES = ("hyponym", "hypernym")
TOTALS = {
    "features": "The number of the {}'s features.",
    "total": "The sum of the {}'s weights.",
    "norm": "The Euclidean length of the {}'s weights.",
    "frequency": "The {}'s total before weighting.",
    "entropy": "The entropy of the {}'s unweighted row, in bits.",
    "feature_entropy": "The median entropy of the {}'s top 50 features, in bits.",
}
# The columns of `shared`, which has a row for each feature that both words of a pair have.
FEATURE_COLUMNS = {
    "hyponym_weight": "In an aggregate: the feature's weight for the hyponym.",
    "hypernym_weight": "In an aggregate: its weight for the hypernym.",
    "hyponym_rank": "In an aggregate: its rank among the hyponym's features, from 1.",
    "hypernym_rank": "In an aggregate: its rank among the hypernym's features, from 1.",
    "shared_rank": "In an aggregate: its rank among the shared features, in the hyponym's order.",
    "link": "In an aggregate: its link, as text.",
    "context": "In an aggregate: its context, as text.",
}
FEATURE_TEXTS = ("link", "context")
RESERVED = ("hyponym", "hypernym", "missing", "position", "hyponym_id", "hypernym_id")


class Aggregate(NamedTuple):
    """One aggregate over `shared`, from a file of sql/sums/ or from a user's measure."""

    name: str  # its column in `overlap`
    call: str  # the SQL, such as sum(least(hyponym_weight, hypernym_weight))
    is_additive: bool  # a sum or a count, which is 0 if no feature is shared. Any other aggregate is then NULL
    term: str | None = None  # what each feature adds, if this is a sum of arithmetic, which a kernel can compute
    is_symmetric: bool = False  # whether it stays the same if the hyponym and the hypernym change places


@dataclass(frozen=True)
class Measure:
    name: str
    expression: str  # over the columns of `overlap`, and the names of `own_aggregates`
    summary: str = ""
    own_aggregates: tuple[Aggregate, ...] = ()

    @cached_property
    def aggregates(self) -> list[Aggregate]:
        """The aggregates that it needs. No others are computed."""
        named = [one for name, one in ready_made_sums().items() if name in names_in(self.expression)]
        return list(dict.fromkeys([*named, *self.own_aggregates]))

    @cached_property
    def sums(self) -> list[Aggregate]:
        """Those of its aggregates that a kernel can compute."""
        return [one for one in self.aggregates if one.term]

    @property
    def needs_sql(self) -> bool:
        return len(self.sums) < len(self.aggregates)

    @cached_property
    def totals(self) -> list[str]:
        """The totals that it reads, of either word."""
        return totals_in(self.expression)

    @property
    def score(self) -> str:
        """SQL for the score, which is NULL where the formula is not a finite number."""
        return f"CASE WHEN isfinite(({self.expression})::DOUBLE) THEN ({self.expression})::DOUBLE END"

    @property
    def column(self) -> str:
        return identifier(self.name)


def built_in() -> list[str]:
    return list(dict.fromkeys([*LENCI_BENOTTO, *scripts("measures")]))


@cache
def built_in_measure(name: str) -> Measure:
    return Measure(name, formula("measures", name, "overlap"), scripts("measures")[name].summary)


@cache
def ready_made_sums() -> dict[str, Aggregate]:
    calls = {script.name: (formula("sums", script.name, "shared"), script) for script in scripts("sums").values()}
    return {
        name: Aggregate(name, call, True, call.removeprefix("sum"), script.fields.get("symmetric") == "yes")
        for name, (call, script) in calls.items()
    }


def columns() -> dict[str, str]:
    """What a measure can read from `overlap`, besides the built-in measures."""
    sums = {name: script.summary for name, script in scripts("sums").items()}
    return sums | {f"{role}_{name}": text.format(role) for role in ROLES for name, text in TOTALS.items()}


def aggregates_of(measures: Iterable[Measure]) -> list[Aggregate]:
    """Return the distinct aggregates of some measures, sorted by name."""
    by_name = {one.name: one for measure in measures for one in measure.aggregates}
    return [by_name[name] for name in sorted(by_name)]


def totals_in(sql: str) -> list[str]:
    return [name for name in TOTALS if any(f"{role}_{name}" in names_in(sql) for role in ROLES)]
