"""Each engine behind the same three questions, asked as a user would ask them.

`features` gives rows of word, link, context and weight. `score` gives rows of hyponym, hypernym, MEASURES and missing.
`discover` gives rows of term, rank, hypernym and score.
"""

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

import dsmstore
from tests.oracle import MEASURES, WEIGHTINGS
from tests.own_measures import OWN, query

ISA_MEASURES = ("hearst", "spmi")


def given(measure):
    return query(measure) if measure in OWN else measure


def pair_table(pairs):
    return pa.table(list(map(list, zip(*pairs, strict=True))), ["hyponym", "hypernym"])


class Macros:
    """An export that has the store's views and macros."""

    def features(self, weighting):
        return self.rows("SELECT * FROM features")

    def score(self, pairs, measures=MEASURES):
        self.put("given", pair_table(pairs))
        calls = ", ".join(f"{name}(hyponym, hypernym)" for name in measures)
        return self.rows(f"SELECT hyponym, hypernym, {calls}, missing FROM score_pairs('given')")


class DuckFile(Macros):
    def __init__(self, request, case):
        case.store.export(case.folder / "all.duckdb", "duckdb", measures=case.own)
        self.connection = duckdb.connect(case.folder / "all.duckdb", read_only=True)
        self.put = self.connection.register

    def rows(self, query, *parameters):
        return self.connection.execute(query, parameters).fetchall()

    def discover(self, terms, measure, k):
        query = "FROM hypernyms($1, k := $2, measure := $3)"
        return [row for term in terms for row in self.rows(query, term, k, measure)]


class Postgres(Macros):
    def __init__(self, request, case):
        database = request.getfixturevalue("new_database")()
        case.store.export(database.url, "postgres", schema="public", measures=case.own)
        self.rows, self.put = database.rows, database.put

    def discover(self, terms, measure, k):
        query = "SELECT found.* FROM unnest($1) AS given, hypernyms(given, $2::int, $3) AS found"
        return self.rows(query, terms, k, measure)


class SparkFiles:
    def __init__(self, request, case):
        self.spark, self.sql = request.getfixturevalue("spark").newSession(), case.folder / "${it's} [1];" / "sql"
        case.store.export(self.sql.parent, "spark", measures=case.own)
        for statement in (self.sql / "tables.sql").read_text().split(";")[:-1]:
            self.spark.sql(statement)

    def features(self, weighting):
        return self.spark.table("features").collect()

    def score(self, pairs, measures=MEASURES):
        self.spark.createDataFrame(pair_table(pairs)).createOrReplaceTempView("my_pairs")
        scores = self.spark.sql((self.sql / ("score_isa.sql" if measures == ISA_MEASURES else "score.sql")).read_text())
        return scores.select("hyponym", "hypernym", *measures, "missing").collect()

    def discover(self, terms, measure, k):
        self.spark.createDataFrame(pa.table({"term": terms})).createOrReplaceTempView("my_terms")
        self.spark.sql(f"SET VARIABLE top_k = {k}")
        return self.spark.sql((self.sql / "discover" / f"{measure}.sql").read_text()).collect()


class SparkOnStore:
    def __init__(self, request, case):
        request.getfixturevalue("spark")
        self.case, self.cluster = case, dsmstore.spark(case.store.path)

    def features(self, weighting):
        return self.cluster.weigh(weighting, **self.case.recipe).collect()

    def score(self, pairs, measures=MEASURES):
        return self.cluster.score(pairs, list(map(given, measures))).collect()

    def discover(self, terms, measure, k):
        return self.cluster.discover(terms, given(measure), k).collect()


class SparkOnParquet(SparkOnStore):
    """Raw tuples, in Hive partitions."""

    def __init__(self, request, case):
        request.getfixturevalue("spark")
        pq.write_to_dataset(case.raw, case.folder / "raw", ["link"])
        self.case, self.cluster = case, dsmstore.spark(case.folder / "raw")


class DbtOnDuckDB:
    """One build answers all the questions, so the case names them beforehand."""

    target, environment = "duckdb", None

    def __init__(self, request, case):
        dbt, self.project = request.getfixturevalue("dbt"), case.folder / self.target
        case.store.export(self.project, "dbt", measures=case.own)
        tables = {"raw": case.raw, "my_pairs": pair_table(case.pairs), "my_terms": pa.table({"term": case.terms})}
        variables = self.load(request, tables) | {"tuples_table": "raw", "pairs": "my_pairs", "terms": "my_terms"}
        features = (self.project / "models/features.sql").read_text()
        for name in WEIGHTINGS:  # as each value of the variable would give, without a run for each
            (self.project / f"models/by_{name}.sql").write_text(features.replace("var('weighting')", repr(name)))
        variables |= {"measure": case.measure, "k": case.k}
        dbt(self.project, "build", "--target", self.target, environment=self.environment, **variables)

    def load(self, request, tables):
        with duckdb.connect(self.project / "hypernyms.duckdb") as connection:
            for name, table in tables.items():
                connection.from_arrow(table).create(name)
        return {"tuples_schema": "main", "tuples_file": ""}

    def rows(self, select, table):
        with duckdb.connect(self.project / "hypernyms.duckdb", read_only=True) as connection:
            return connection.execute(f"{select} FROM {table}").fetchall()

    def features(self, weighting):
        return self.rows("SELECT word, link, context, weight", f"by_{weighting}")

    def score(self, pairs, measures=MEASURES):
        return self.rows(f"SELECT hyponym, hypernym, {', '.join(measures)}, missing", "scores")

    def discover(self, terms, measure, k):
        return self.rows("SELECT *", "hypernyms")


class DbtOnPostgres(DbtOnDuckDB):
    target = "postgres"

    def load(self, request, tables):
        self.database = request.getfixturevalue("new_database")()
        self.environment = self.database.environment
        for name, table in tables.items():
            self.database.put(name, table)
        return {"tuples_schema": "public"}

    def rows(self, select, table):
        return self.database.rows(f"{select} FROM dsmstore_dbt.{table}")
