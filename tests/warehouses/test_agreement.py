"""One test body for every engine: each must give what the store itself gives, within 1e-6."""

import unicodedata
from functools import cache

import pytest

import dsmstore
from tests.oracle import MEASURES, WEIGHTINGS
from tests.warehouses import engines
from tests.warehouses.engines import ISA_MEASURES, DbtOnDuckDB, DbtOnPostgres, SparkFiles, SparkOnParquet, SparkOnStore
from tests.warehouses.samples import AWKWARD, awkward_tuples, table

WITH_MACROS = [engines.DuckFile, engines.Postgres]
READ_A_SPACE = [*WITH_MACROS, SparkFiles, SparkOnStore]
WEIGH = [SparkOnParquet, DbtOnDuckDB, DbtOnPostgres]
RECIPES = {
    "none": {},
    "lmi": {},
    "plmi": {"links": ["obj*", "[0-9]0?", "a=b/c d", "!obj-[!2]"], "top_features": 20},
    "ppmi": {"min_weight": 0.3},
    "logdice": {"links": ["!é"]},
}
# Other spellings of known words, one that two words answer to, words without features, and an unknown one.
SPELLINGS = ["ZEBRA", " Sea_Lion\u00a0", "zebra\u00a0fish", "izmir", "οδοσ", "w1-n", "W2-V", "run", "ghost", "emu", ""]


class Case:
    """A store, and the raw tuples that it was made from: out of order, with repeats, padding and loose accents."""

    measure, k = "balapinc", 4

    def __init__(self, folder, weighting, suffix):
        self.folder, self.recipe = folder, {"weighting": weighting} | RECIPES[weighting]
        rows = awkward_tuples(suffix)
        loose = [(unicodedata.normalize("NFD", f" {word}"), *rest) for word, *rest in rows[::3]]
        self.raw = table(rows[::-1] + loose)
        self.store = dsmstore.ingest(folder / "store", self.raw)
        self.store.space("default", **self.recipe)
        words = [word + suffix for word in [*AWKWARD, "w0", "w1", "w2", "hermit"]]
        self.terms = [*words, *SPELLINGS]
        self.pairs = [(u, v) for u in self.terms for v in [*words[::3], words[-1], "run", "emu"]]


@pytest.fixture(scope="module")
def ask(request, tmp_path_factory):
    """Gives a case, and an engine that has been set up for it. The full case of each engine is made only once."""

    @cache
    def ask(engine, weighting=None):
        # Scores after Spark's own weighting take the weights as given, so its frequencies agree only under none.
        full = "none" if engine is SparkOnParquet else "lmi"
        if weighting is None:
            return ask(engine, full)
        case = Case(tmp_path_factory.mktemp("case"), weighting, "-n" * (engine is not DbtOnDuckDB))
        case.is_full = weighting == full
        return case, engine(request, case)

    return ask


def assert_same(got, expected, keys):
    """Rows are matched by their first columns."""
    got, expected = ({tuple(row[:keys]): tuple(row[keys:]) for row in rows} for rows in (got, expected))
    assert got.keys() == expected.keys() and expected
    for key, row in expected.items():
        close = (pytest.approx(cell, rel=1e-6, abs=1e-6) if isinstance(cell, float) else cell for cell in row)
        assert got[key] == tuple(close), key


@pytest.mark.parametrize(
    ("engine", "weighting"),
    [*((engine, None) for engine in READ_A_SPACE), *((engine, name) for engine in WEIGH for name in WEIGHTINGS)],
)
def test_features(ask, engine, weighting):
    case, asked = ask(engine, weighting)
    assert_same(asked.features(), case.store.sql("FROM features").rows(), keys=3)


@pytest.mark.parametrize("engine", READ_A_SPACE + WEIGH)
def test_every_measure(ask, engine):
    case, asked = ask(engine)
    expected = case.store.score(case.pairs, MEASURES)
    assert {None, 0} < set(expected["cosine"]) and expected["missing"].null_count() > 300
    assert_same(asked.score(case.pairs), expected.rows(), keys=2)


@pytest.mark.parametrize("engine", READ_A_SPACE)
def test_the_measures_of_is_a_pairs(ask, engine):
    case, asked = ask(engine)
    expected = case.store.score(case.pairs, ISA_MEASURES).drop("missing")
    assert_same([row[:-1] for row in asked.score(case.pairs, ISA_MEASURES)], expected.rows(), keys=2)


@pytest.mark.parametrize(
    ("engine", "measure"),
    [
        *((engine, Case.measure) for engine in [SparkFiles, *WEIGH]),
        *((engines.Postgres, measure) for measure in MEASURES + ISA_MEASURES),
        *((engines.DuckFile, measure) for measure in ("invcl", "spmi")),
        *((SparkOnStore, measure) for measure in ("invcl", "slqs", "hearst")),
    ],
)
def test_top_k(ask, engine, measure):
    case, asked = ask(engine)
    terms = case.terms[:: 8 if engine is engines.DuckFile else 1]
    assert_same(asked.discover(terms, measure, case.k), case.store.discover(terms, measure, case.k).rows(), keys=2)


@pytest.mark.parametrize("engine", [*WITH_MACROS, SparkOnStore])
def test_a_term_need_not_be_in_nfc(ask, engine):
    case, asked = ask(engine)
    assert asked.discover(["cafe\u0301"], "frequency", 1)[0][2] == case.store.discover("café", "frequency", 1)[0, 2]
