"""A user's own measures give the naive oracle's answers in every engine."""

import itertools
import random

import polars as pl
import pytest

import dsmstore
from tests.models.spaces.test_agreement import check_scores, check_top
from tests.own_measures import OWN, OwnOracle, query
from tests.warehouses import engines
from tests.warehouses.samples import table

pytestmark = pytest.mark.slow  # these start servers


class Case:
    measure, k, recipe = "objects", 4, {}

    def __init__(self, folder, names):
        draw, self.terms = random.Random(5), [f"w{n}" for n in range(9)]
        choices = self.terms, ["of", "obj", "obj-1"], "pqrst", [1, 1, 2, 3, 0.125, 450.5]
        rows = [tuple(map(draw.choice, choices)) for _ in range(45)]
        self.folder, self.raw, self.oracle, self.own = folder, table(rows), OwnOracle(rows), list(map(query, names))
        self.store = dsmstore.ingest(folder / "store", self.raw)
        self.pairs = list(itertools.product([*self.terms, "unknown"], repeat=2))


@pytest.mark.parametrize(
    ("engine", "searched"),
    [
        (engines.Postgres, list(OWN)),
        pytest.param(engines.SparkFiles, ["objects"], marks=pytest.mark.thorough),
        (engines.SparkOnStore, ["negative"]),
        pytest.param(engines.SparkOnParquet, ["kinds"], marks=pytest.mark.thorough),
        (engines.DbtOnDuckDB, [Case.measure]),
        pytest.param(engines.DbtOnPostgres, [Case.measure], marks=pytest.mark.thorough),
    ],
)
def test_scores_and_searches(request, tmp_path, engine, searched):
    names = [name for name in OWN if name != "two_passes" or "Spark" not in engine.__name__]  # as the manual says
    case = Case(tmp_path, names)
    asked = engine(request, case)
    rows = [tuple(row) for row in asked.score(case.pairs, names)]
    assert len(rows) == len(case.pairs)
    check_scores(pl.DataFrame(rows, ["hyponym", "hypernym", *names, "missing"], orient="row"), case.oracle, names)
    for name in searched:
        rows = sorted(tuple(row) for row in asked.discover(case.terms, name, case.k))
        found = pl.DataFrame(rows, ["term", "rank", "hypernym", "score"], orient="row")
        check_top(found, case.oracle, name, case.terms, case.k)
