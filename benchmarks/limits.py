"""Time and memory at the usual size and at ten times that, for each thing that has a limit.

python benchmarks/limits.py WORK_FOLDER
python benchmarks/limits.py WORK_FOLDER TUPLES.tsv [LIMIT...]    # the peaks under --memory-limit instead
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import polars as pl
from timing import Command, dsmstore, race, run

ROWS, WORDS, VECTORS = 500_000, 5_000, 2_000


def tuples(path: Path, letters: int = 10, row_bytes: int = 0) -> Path:
    """Random tuples, with words of this length and, to make up `row_bytes`, a column that is not read."""
    if not path.exists():
        ids = pl.DataFrame(np.random.default_rng(0).integers(WORDS, size=(ROWS, 2)), ["word", "context"])
        rows = ids.select(pl.all().cast(str).str.pad_start(letters, "w"), link=pl.lit("obj"), weight=1)
        note = pl.lit("x" * max(0, row_bytes - 2 * letters - 9))
        (rows.with_columns(note=note) if row_bytes else rows).write_csv(path, separator="\t")
    return path


def vectors(path: Path, width: int) -> Path:
    if not path.exists():
        numbers = pl.DataFrame(np.random.default_rng(0).normal(size=(VECTORS, width)))
        table = numbers.select(pl.format("w{}", pl.int_range(VECTORS)).alias("word"), pl.all())
        table.write_csv(path, separator=" ", include_header=False, float_precision=5)
    return path


def main(work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    new, kept = work / "new", work / "kept"
    race({"store": dsmstore("ingest", kept, tuples(work / "usual.tsv"))}, 1)

    def compare(job: str, usual: Command, large: Command) -> None:
        costs = race({"usual": usual, "large": large}, 3, lambda _: shutil.rmtree(new, ignore_errors=True))
        print(f"| {job} | {costs['usual']} | {costs['large']} |", flush=True)

    compare(
        "`ingest`, words of 10 and 100 characters",
        *(dsmstore("ingest", new, tuples(work / f"words{n}.tsv", letters=n)) for n in (10, 100)),
    )
    compare(
        "`ingest`, rows of 40 and 400 bytes",
        *(dsmstore("ingest", new, tuples(work / f"rows{n}.tsv", row_bytes=n)) for n in (40, 400)),
    )
    compare(
        "`vectors import`, 300 and 3,000 dimensions",
        *(dsmstore("vectors", "import", new, vectors(work / f"vectors{n}.txt", n)) for n in (300, 3000)),
    )
    compare(
        "`discover --all -m invcl`, `-k` of 10 and 100",
        *(dsmstore("discover", kept, "--all", "-m", "invcl", "-k", k) for k in ("10", "100")),
    )


def peaks(work: Path, source: str, *limits: str) -> None:
    """The store gets a second source, so that an export has to sum the two."""
    store, out, more = work / "limited", work / "out", work / "more.tsv"
    for limit in limits or ("200MB", "500MB", "1GB"):
        for folder in (store, out):
            shutil.rmtree(folder, ignore_errors=True)
        out.mkdir(parents=True)
        more.write_text("lion\tobj\tfeed\t1.5\n")
        jobs = [
            ["ingest", store, source, more, "--weighting", "none"],
            ["space", store, "plmi", "--weighting", "plmi"],
            *(["export", store, out / kind, "--to", kind] for kind in ("parquet", "duckdb")),
        ]
        costs = [run(dsmstore(*job, "--memory-limit", limit)) for job in jobs]
        print(f"| {limit} | {' | '.join(f'{cost.megabytes:,.0f} MB' for cost in costs)} |", flush=True)


if __name__ == "__main__":
    (peaks if sys.argv[2:] else main)(Path(sys.argv[1]), *sys.argv[2:])
