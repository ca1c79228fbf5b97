"""One test body for every engine: each must give what the store itself gives, within 1e-6."""

import unicodedata
from dataclasses import replace
from functools import cache

import pyarrow as pa
import pytest

import dsmstore
from dsmstore.storage.parquet import write_table
from dsmstore.storage.transaction import writing
from tests.oracle import MEASURES, WEIGHTINGS
from tests.warehouses import engines
from tests.warehouses.engines import ISA_MEASURES, DbtOnDuckDB, DbtOnPostgres, SparkFiles, SparkOnParquet, SparkOnStore
from tests.warehouses.samples import AWKWARD, awkward_tuples, table

pytestmark = pytest.mark.slow  # these start servers

READ_A_SPACE = [engines.DuckFile, engines.Postgres, SparkFiles, SparkOnStore]
WEIGH = [SparkOnParquet, DbtOnDuckDB, DbtOnPostgres]
RECIPE = {"links": ["[Oo]bj*", "[0-9]0?", "a=b/c d", "é", "!obj-[!2]"], "min_weight": 0.05, "top_features": 110}
# Other spellings of known words, one that two words answer to, words without features, and an unknown one.
SPELLINGS = ["ZEBRA", " Sea_Lion\u00a0", "zebra\u00a0fish", "cafe\u0301", "izmir", "οδοσ", "w1-n", "W2-V"]
SPELLINGS += ["run", "ghost", "emu", "", "zebra  fish", "ze\u00adb\u200bra", "w1’"]
# Plurals, what only looks like one, and variants.
SPELLINGS += ["Zebras", "sea lions", "zebra fishes", "cafés", "ZEBRAS", "zebras-n", "W-one", "w one", "sea-lion"]
SPELLINGS += ["{{ it's }}", "nothing"]
VARIANTS = {"nothing": "null", "w-one": "w1", "{{ it's }}": "w2"}


class Case:
    """A store, and the raw tuples that it was made from: out of order, with repeats, padding and loose accents."""

    measure, k, own = "balapinc", 4, ()

    def __init__(self, folder, suffix, has_variants):
        rows = awkward_tuples(suffix)
        loose = [(unicodedata.normalize("NFD", f" {word}"), *rest) for word, *rest in rows[::3]]
        self.folder, self.recipe, self.raw = folder, RECIPE, table(rows[::-1] + loose)
        self.store = dsmstore.ingest(folder / "store", self.raw)
        self.store.space("given", weighting="none")
        for name in [*WEIGHTINGS, "default"]:
            self.store.space(name, weighting=name.replace("default", "lmi"), **RECIPE)
        if has_variants:
            with writing(self.store.path) as transaction:
                rows = pa.table({"variant": list(VARIANTS), "word": list(VARIANTS.values())})
                terms = {"variants": write_table(transaction, "variants", rows.schema, [rows], {})}
                transaction.commit(replace(transaction.manifest, terms=terms))
            self.store.refresh()
        words = [word + suffix for word in [*AWKWARD, "w0", "w1", "w2", "hermit"]]
        self.terms = [*dict.fromkeys(words + SPELLINGS)]
        self.pairs = [(u, v) for u in self.terms for v in [*words[::3], words[-1], "run", "emu"]]


@pytest.fixture(scope="module")
def ask(request, tmp_path_factory):
    """Gives a case, an engine that has been set up for it, and the space that its scores should be those of."""
    cases = cache(lambda *kind: Case(tmp_path_factory.mktemp("case"), *kind))

    @cache
    def ask(engine):
        case = cases("" if engine in (DbtOnDuckDB, SparkOnParquet) else "-n", engine is not SparkOnParquet)
        return case, engine(request, case), "given" if engine is SparkOnParquet else "default"

    return ask


def test_the_case_has_plurals_and_variants(ask):
    found = ask(engines.DuckFile)[0].store.score([(term, "w0") for term in SPELLINGS[-11:]], "cosine")
    assert found["missing"].drop_nulls().to_list() == ["ZEBRAS", "zebras-n"]


def assert_same(got, expected, keys):
    """Rows are matched by their first columns."""
    got, expected = ({tuple(row[:keys]): tuple(row[keys:]) for row in rows} for rows in (got, expected))
    assert got.keys() == expected.keys() and expected
    for key, row in expected.items():
        close = (pytest.approx(cell, rel=1e-6, abs=1e-6) if isinstance(cell, float) else cell for cell in row)
        assert got[key] == tuple(close), key


@pytest.mark.parametrize(
    ("engine", "weighting"),
    [*((engine, "lmi") for engine in READ_A_SPACE), *((engine, name) for engine in WEIGH for name in WEIGHTINGS)],
)
def test_features(ask, engine, weighting):
    case, asked, _ = ask(engine)
    assert_same(asked.features(weighting), case.store.sql("FROM features", space=weighting).rows(), keys=3)


@pytest.mark.parametrize("engine", READ_A_SPACE + WEIGH)
def test_every_measure(ask, engine):
    case, asked, space = ask(engine)
    expected = case.store.score(case.pairs, MEASURES, space=space)
    assert {None, 0} < set(expected["cosine"]) and expected["missing"].null_count() > 300
    assert_same(asked.score(case.pairs), expected.rows(), keys=2)


@pytest.mark.parametrize(
    "engine", [engines.DuckFile, engines.Postgres, SparkOnStore, pytest.param(SparkFiles, marks=pytest.mark.thorough)]
)
def test_the_measures_of_is_a_pairs(ask, engine):
    case, asked, _ = ask(engine)
    expected = case.store.score(case.pairs, ISA_MEASURES).drop("missing")
    assert_same([row[:-1] for row in asked.score(case.pairs, ISA_MEASURES)], expected.rows(), keys=2)


@pytest.mark.parametrize(
    ("engine", "measure"),
    [
        *((engine, Case.measure) for engine in [SparkFiles, DbtOnDuckDB, DbtOnPostgres]),
        pytest.param(SparkOnParquet, Case.measure, marks=pytest.mark.thorough),
        *((engines.Postgres, measure) for measure in MEASURES + ISA_MEASURES),
        *((engines.DuckFile, measure) for measure in ("invcl", "spmi")),
        *((SparkOnStore, measure) for measure in ("slqs", "hearst")),
    ],
)
def test_top_k(ask, engine, measure):
    case, asked, space = ask(engine)
    terms = case.terms[:: 8 if engine is engines.DuckFile else 1]
    expected = case.store.discover(terms, measure, case.k, space=space)
    assert_same(asked.discover(terms, measure, case.k), expected.rows(), keys=2)
