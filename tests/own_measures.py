"""Measures of a user's own, each with the same definition in plain Python, for the naive oracle."""

import statistics
from typing import NamedTuple

import numpy as np

from tests.oracle import Oracle


class Feature(NamedTuple):
    u: np.float64
    v: np.float64
    u_rank: int
    v_rank: int
    link: str
    context: str


def best_link(shared):
    return max(sum(f.u for f in shared if f.link == link) for link in {f.link for f in shared}) if shared else None


# Each Python function takes the shared features, in the hyponym's order, and the two words' total weights.
COMPILED = {
    "root": (
        "SELECT sum(sqrt(hyponym_weight * hypernym_weight)) AS score FROM shared",
        lambda shared, *_: sum(np.sqrt(f.u * f.v) for f in shared),
    ),
    "negative": (  # it is 0 for many pairs that share a feature
        "SELECT SUM(hypernym_weight - hyponym_weight) - sum(abs(hyponym_weight - hypernym_weight))"
        " AS score FROM shared",
        lambda shared, *_: sum(f.v - f.u - abs(f.u - f.v) for f in shared),
    ),
    "infinite": (  # a term is infinite where the weights are equal, and NaN where the hypernym's is the smaller
        "SELECT least(7, sum(ln(hypernym_weight - hyponym_weight))) + sum(1 / (hyponym_weight - 2))"
        " AS score FROM shared",
        lambda shared, *_: np.fmin(7, sum(np.log(f.v - f.u) for f in shared)) + sum(1 / (f.u - 2) for f in shared),
    ),
    "mixed": (
        "SELECT (sum(hyponym_weight) FILTER (WHERE hypernym_weight > hyponym_weight) + shared_min) / hyponym_total\n"
        "  + count(*) * weedsprec AS score\nFROM shared",
        lambda shared, total, _: sum(f.u * (f.v > f.u) + min(f.u, f.v) + len(shared) * f.u for f in shared) / total,
    ),
    "ranks": (
        "select sum(case when hypernym_rank between 2 and 30 then shared_rank / hyponym_rank end) as score\n"
        "from shared where hyponym_rank <= 20",
        lambda shared, *_: sum(n / f.u_rank for n, f in enumerate(shared, 1) if 2 <= f.v_rank <= 30 and f.u_rank <= 20),
    ),
}
BY_SQL = {
    "strongest": (
        "SELECT max(least(hyponym_weight, hypernym_weight)) - avg(hypernym_rank) AS score FROM shared",
        lambda shared, *_: shared and max(min(f.u, f.v) for f in shared) - statistics.mean(f.v_rank for f in shared),
    ),
    "kinds": (
        "SELECT count(DISTINCT link) / (1 + count(DISTINCT context)) AS score FROM shared",
        lambda shared, *_: len({f.link for f in shared}) / (1 + len({f.context for f in shared})),
    ),
    "objects": (
        "SELECT sum(CASE WHEN context IN ('p', 'c1', 'sum(x) {{ FROM terms') THEN 2 ELSE -1 END * hyponym_weight)\n"
        "  FILTER (WHERE link LIKE 'obj%') / hypernym_total AS score FROM shared",
        lambda shared, _, total: (
            sum((2 if f.context in ("p", "c1") else -1) * f.u for f in shared if f.link.startswith("obj")) / total
        ),
    ),
    "shares": (
        "SELECT sum(sqrt(hyponym_weight / hyponym_total * hypernym_weight / hypernym_total)) AS score FROM shared",
        lambda shared, u_total, v_total: sum(np.sqrt(f.u / u_total * f.v / v_total) for f in shared),
    ),
}
NESTED = {
    "best_link": (
        "WITH parts AS (SELECT link, sum(hyponym_weight) AS u FROM shared GROUP BY link)\n"
        "SELECT max(u) AS score FROM parts",
        lambda shared, *_: best_link(shared),
    ),
    "two_passes": (
        "SELECT sum(pow(least(hyponym_weight, hypernym_weight) / shared_min, 2)) / hyponym_total AS score FROM shared",
        lambda shared, total, _: sum((min(f.u, f.v) / sum(min(g.u, g.v) for g in shared)) ** 2 for f in shared) / total,
    ),
}
OWN = COMPILED | BY_SQL | NESTED


def query(name):
    """The measure as a string, in which the column gives it its name."""
    return OWN[name][0].replace(" AS score", f" AS {name}").replace(" as score", f" as {name}")


class OwnOracle(Oracle):
    def score(self, measure, hyponym, hypernym):
        if hyponym not in self.space or hypernym not in self.space:
            return None
        narrow, broad = self.space[hyponym], self.space[hypernym]
        ranks = {feature: rank for rank, feature in enumerate(broad, 1)}
        shared = [
            Feature(np.float64(weight), np.float64(broad[feature]), rank, ranks[feature], *feature)
            for rank, (feature, weight) in enumerate(narrow.items(), 1)
            if feature in broad
        ]
        with np.errstate(all="ignore"):
            value = OWN[measure][1](shared, self.total(hyponym), self.total(hypernym))
        return float(value) if np.isscalar(value) and np.isfinite(value) else None
