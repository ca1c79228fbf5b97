"""Every way in and out of a warehouse, and Spark against one machine, as whole processes and at two sizes.

    python benchmarks/warehouses.py TUPLES.tsv [--work FOLDER] [--rounds 3] [--jobs inputs exports postgres ...]

The smaller size is a tenth of the tuples, by whole words. It starts the same servers as tests/warehouses.
"""

import argparse
import os
import shutil
import sys
from contextlib import chdir, closing, contextmanager
from pathlib import Path

import duckdb
from pyarrow import fs
from timing import HERE, dsmstore, peer, race, run

sys.path.insert(0, str(HERE.parent))
from dsmstore import ingest
from dsmstore.engines.postgres import Postgres
from tests.warehouses import services

JOBS = ("inputs", "exports", "postgres", "dbt", "spark")
SEARCH = ["-m", "invcl", "--terms"]


class Size:
    """Each job yields the name and the cost of each of its paths."""

    def __init__(self, work, rounds, is_small):
        self.work, self.rounds, self.is_small = work, rounds, is_small
        self.store, self.tables, self.out = work / "store", work / "tables", work / "out"

    def prepare(self, tuples):
        store = ingest(self.store, tuples, weighting="lmi")
        store.export(self.tables, "parquet")
        store.export(self.work / "store.duckdb", "duckdb")
        days = f"SELECT *, hash(word) % 30 AS day FROM {str(self.tables / 'tuples.parquet')!r}"
        duckdb.sql(days).write_parquet(str(self.work / "hive"), partition_by=["day"])
        words = store.sql("SELECT word FROM words WHERE features > 0 ORDER BY hash(word) LIMIT 100")
        words.rename({"word": "term"}).write_parquet(self.work / "terms.parquet")
        pairs = store.sql(
            "SELECT u.word AS hyponym, v.word AS hypernym FROM some_words u, some_words v", some_words=words
        )
        pairs.write_parquet(self.work / "pairs.parquet")

    def cost(self, command, before=None):
        def clear(_):
            shutil.rmtree(self.out) if self.out.is_dir() else self.out.unlink(missing_ok=True)
            return before and before()

        cost = race({"": command}, self.rounds, clear)[""]
        print(*command[1:], cost, file=sys.stderr)
        return cost

    def inputs(self):
        yield "`ingest` Hive partitions", self.cost(dsmstore("ingest", self.out, self.work / "hive"))
        yield "`ingest` a DuckDB table", self.cost(dsmstore("ingest", self.out, self.work / "store.duckdb"))
        with services.s3_server() as port:
            endpoint = os.environ["AWS_ENDPOINT_URL"] = f"http://{services.HOST}:{port}"
            s3 = fs.S3FileSystem(endpoint_override=endpoint, region="us-east-1", allow_bucket_creation=True)
            s3.create_dir("bucket")
            for name in ("hive", "store"):
                fs.copy_files(str(self.work / name), f"bucket/{name}", destination_filesystem=s3)
            yield "`ingest` Hive partitions on S3", self.cost(dsmstore("ingest", self.out, "s3://bucket/hive"))
            pair = duckdb.read_parquet(str(self.work / "pairs.parquet")).fetchall()[1]
            with closing(services.Relay(port)) as relay:
                os.environ["AWS_ENDPOINT_URL"] = f"http://{services.HOST}:{relay.port}"
                cost = self.cost(dsmstore("score", "s3://bucket/store", *pair))
            yield "`score` one pair on S3", f"{cost}; fetches {relay.bytes / self.rounds / 1e6:.1f} MB"

    def exports(self):
        for kind in ("parquet", "duckdb", "spark", "dbt"):
            yield f"`export --to {kind}`", self.cost(dsmstore("export", self.store, self.out, "--to", kind))

    def postgres(self):
        with server() as (url, empty):
            for way in ("adbc", "copy", "insert")[: 2 + self.is_small]:
                yield f"pandas `to_sql`, {way}", self.cost(peer("pandas_to_sql.py", way, self.tables, url), empty)
            yield "`export --to postgres`", self.cost(dsmstore("export", self.store, url, "--to", "postgres"), empty)
            yield "`ingest` from PostgreSQL", self.cost(dsmstore("ingest", self.out, url, "--table", "dsmstore.tuples"))

    def dbt(self):
        with server() as (url, _):
            run(dsmstore("export", self.store, url, "--to", "postgres"))
            run(dsmstore("export", self.store, project := self.work / "dbt", "--to", "dbt", "--replace"))
            for target in ("duckdb", "postgres"):
                with chdir(project):
                    cost = self.cost(["dbt", "build", "--target", target, "--vars", "term_count: 1"])
                yield f"`dbt build` on {target}", cost

    def spark(self):
        jobs = {
            "`space`": ["space", self.tables / "tuples.parquet", "--weighting", "lmi"],
            "`score`, 10,000 pairs": ["score", self.store, "--pairs", self.work / "pairs.parquet"],
            "`discover`, 100 terms": ["discover", self.store, *SEARCH, self.work / "terms.parquet"],
        }
        for name, job in jobs.items():
            command = dsmstore(*job, "--format", "parquet", "-o", self.out)
            here = dsmstore("ingest", self.out, *job[1:]) if job[0] == "space" else command
            yield f"{name}, DuckDB", self.cost(here)
            yield f"{name}, Spark", f"{self.cost([*command, '--engine', 'spark']).seconds:.1f} s"


@contextmanager
def server():
    """A server with its usual settings, fsync included. Yields its URL, and what empties it."""

    def empty():
        with closing(Postgres(url)) as connection:
            connection.run("DROP SCHEMA IF EXISTS dsmstore CASCADE; DROP TABLE IF EXISTS tuples, features, words")
            connection.commit()
            connection.run("CHECKPOINT")

    with services.postgres_server(durable=True) as port:
        settings = {"PGHOST": services.HOST, "PGPORT": str(port), "PGUSER": "tester", "PGDATABASE": "postgres"}
        os.environ |= settings | {"PGPASSWORD": services.PASSWORD}
        url = f"postgresql://tester@{services.HOST}:{port}/postgres"
        yield url, empty


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tuples", type=Path)
    parser.add_argument("--work", type=Path, default=HERE / "work" / "warehouses")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--jobs", nargs="*", choices=JOBS, default=JOBS)
    options = parser.parse_args()
    os.environ |= services.OFFLINE
    small, large = (Size(options.work.resolve() / name, options.rounds, name == "small") for name in ("small", "large"))
    if not small.work.exists():
        large.prepare(options.tuples)
        every = duckdb.read_parquet(str(large.tables / "tuples.parquet"))
        small.prepare(every.order("hash(word), link, context").limit(len(every) // 10).to_arrow_table())
    sizes = [f"{len(duckdb.read_parquet(str(size.tables / 'tuples.parquet'))):,} tuples" for size in (small, large)]
    print(f"| path | {' | '.join(sizes)} |\n|---|---|---|")
    for job in options.jobs:
        first, second = (dict(getattr(size, job)()) for size in (small, large))
        for name, cost in first.items():
            print(f"| {name} | {cost} | {second.get(name, '')} |", flush=True)


if __name__ == "__main__":
    main()
