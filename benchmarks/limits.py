"""Time and memory at the usual size and at ten times that, for each thing that has a limit.

Run: python benchmarks/limits.py WORK_FOLDER
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import polars as pl
from timing import Command, dsmstore, race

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


if __name__ == "__main__":
    main(Path(sys.argv[1]))
