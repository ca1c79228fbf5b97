"""The settings and parameters of queries on Spark, and the export that writes those queries as .sql files."""

from math import ceil
from pathlib import Path
from typing import NamedTuple

from dsmstore.discovery.isa import IsA
from dsmstore.engines.dialects import spark_literal
from dsmstore.engines.spark import hadoop_path
from dsmstore.formats.files.folders import filling
from dsmstore.models.spaces.measures import Measure
from dsmstore.warehouses.contents import Contents
from dsmstore.warehouses.files import plain_tables, write_tables
from dsmstore.warehouses.plans import Scorer, Steps, Writer, measures_of_features, name_of, portable, scoring, searching
from dsmstore.warehouses.queries import distinct_pairs, sorted_terms, stored_search, with_scores
from dsmstore.warehouses.searches import HYBRID

SPACE_TABLES = ("words", "weights", "links", "contexts")
ISA_TABLES = ("isa", "isa_words", "hyponym_factors", "hypernym_factors")
HYBRID_TABLES = ("hybrid_words", "hypernyms")
VIEWS = {f"dsm.{name}": f"dsm_{name}" for name in (*SPACE_TABLES, *ISA_TABLES, "variants", *HYBRID_TABLES)}
OPTIMIZER = "org.apache.spark.sql.catalyst.optimizer"
SETTINGS = {
    "spark.sql.requireAllClusterKeysForCoPartition": "false",  # a search joins within the cells of its grid
    "spark.sql.adaptive.forceOptimizeSkewedJoin": "true",  # splits a common link or context over several tasks
    # In Spark 4.3 this rule loses columns of a step that calls reflect() and is read twice, as `spellings` is.
    "spark.sql.optimizer.excludedRules": f"{OPTIMIZER}.PushdownPredicatesAndPruneColumnsForCTEDef",
}
# The most work that one cell of a search's grid should get.
MOST_ROWS, MOST_TERMS, MOST_PAIRS = 16_000_000, 2_000, 4_000_000
CELLS_PER_CORE = 4
USUAL_TERMS, USUAL_CORES = 1000, 2  # an exported search is tuned for this many terms and cores


class Size(NamedTuple):
    words: int
    rows: int


def grid(terms: Size, candidates: Size, cores: int) -> dict[str, str]:
    """Return the parameters of sql/spark/term_features.sql, which splits the join into a grid of cells.

    Spark assigns cells to tasks by hash. There are more tasks than cells, so that two cells rarely share one.
    """
    rows = max(1, ceil(terms.words / MOST_TERMS), ceil(terms.rows / MOST_ROWS))
    pairs = ceil(terms.words / rows) * candidates.words
    columns = max(ceil(CELLS_PER_CORE * cores / rows), ceil(pairs / MOST_PAIRS), ceil(candidates.rows / MOST_ROWS))
    return {"$rows": str(rows), "$columns": str(columns), "$tasks": str(2 * rows * columns)}


def score_query(scorers: list[Scorer]) -> tuple[str, Steps]:
    """Return a SELECT and its steps, which score each distinct pair in the view `my_pairs`."""
    columns = [scorer.column if isinstance(scorer, Measure) else scorer for scorer in scorers]
    return with_scores(columns, "hyponym, hypernym"), scoring(scorers) | {"pairs": distinct_pairs("my_pairs")}


def to_spark(contents: Contents, path: Path, replace: bool) -> None:
    """Write the export: the public tables, the tables of ids that the queries read, and the queries."""
    private = [*SPACE_TABLES, *ISA_TABLES * IsA.is_in(contents.reader), *["variants"] * contents.has_variants]
    private += HYBRID_TABLES * contents.has("hypernyms")
    ids = {f"dsm_{name}": f"FROM dsm.{name}" for name in private}
    ids["dsm_weights"] = "SELECT word_id, feature_id, weight, rank FROM dsm.weights"
    with filling(path, replace) as draft:
        tables = plain_tables(contents) | ids
        write_tables(contents.session, tables, draft)
        (draft / "sql" / "discover").mkdir(parents=True)
        for name, query in ({"tables": _setup(path, list(tables))} | _queries(contents)).items():
            (draft / "sql" / f"{name}.sql").write_text(f"{query};\n", encoding="utf-8")


def _queries(contents: Contents) -> dict[str, str]:
    store = Size(*(contents.reader.space.files[role].rows for role in ("words", "weights")))
    terms = Size(USUAL_TERMS, USUAL_TERMS * store.rows // max(1, store.words))
    writer = Writer("spark", VIEWS | grid(terms, store, USUAL_CORES) | {"$k": "top_k"}, contents.lookup)
    kinds: dict[str, list[Scorer]] = {"score": [*measures_of_features(map(portable, contents.own_measures)).values()]}
    if IsA.is_in(contents.reader):
        kinds["score_isa"] = [*IsA.methods()]
    queries = {}
    for name, scorers in kinds.items():
        summary = "-- Scores for each distinct (hyponym, hypernym) of the table or view my_pairs. Run tables.sql first."
        queries[name] = f"{summary}\n{writer.write(*score_query(scorers))}"
    searches = {name_of(scorer): searching(scorer, hyponyms=False) for scorers in kinds.values() for scorer in scorers}
    if contents.has("hypernyms"):
        searches[HYBRID] = stored_search(hyponyms=False)
    for name, (select, steps) in searches.items():
        query = writer.write(select, steps | {"asked": sorted_terms("my_terms")})
        summary = "-- The top_k hypernyms of each term of the table or view my_terms. Run tables.sql first."
        queries[f"discover/{name}"] = f"{summary}\n{query}"
    return queries


def _setup(folder: Path, tables: list[str]) -> str:
    statements = [f"SET {name} = {value}" for name, value in SETTINGS.items()]
    statements.append("DECLARE OR REPLACE VARIABLE top_k INT DEFAULT 10")
    for name in tables:
        path = spark_literal(hadoop_path(folder / f"{name}.parquet"))
        statements.append(f"CREATE OR REPLACE TEMPORARY VIEW {name} USING parquet OPTIONS (path {path})")
    return ";\n".join(statements)
