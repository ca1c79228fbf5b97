"""Extraction against its peers, as whole processes.

    python benchmarks/extract.py TEXT CONLLU [--terms FILE] [--rounds 3] [--jobs windows dependencies terms scale]

Each race says how many tuples both sides agree on. dsmstore also weights them and builds a store.
"""

import argparse
import io
import random
import shutil
import string
import tempfile
from pathlib import Path

import polars as pl
import pyarrow as pa
from timing import dsmstore, peer, race, report

from dsmstore import open as open_store

JOBS = ("windows", "dependencies", "terms", "scale")
SCHEMA = {"word": pl.String, "link": pl.String, "context": pl.String, "weight": pl.Float64}
LEAST_SAME = 0.995  # a peer has simpler rules for apostrophes and sentence ends
COPIES, VARIED_LETTERS, MEMORY_LIMIT = 10, 8, "1GB"


class Benchmark:
    def __init__(self, options, work):
        self.options, self.work = options, work

    def windows(self):
        self.against("windows", "`Counter`", "counter_windows.py", self.options.text, "--keep-plurals")

    def dependencies(self):
        self.against("dependencies", "`conllu`", "conllu_dependencies.py", self.options.conllu)

    def terms(self):
        text = self.options.text
        costs = self.race(
            listed=self.extract("listed", text, "--terms", self.options.terms), plain=self.extract("plain", text)
        )
        report("defaults, with `--terms`", costs["listed"], "without", costs["plain"])
        print(f"{self.size('listed'):,} tuples against {self.size('plain'):,}")

    def scale(self):
        limit, copies = ("--memory-limit", MEMORY_LIMIT), varied_copies(self.options.text, self.work / "copies")
        costs = self.race(
            one=self.extract("one", copies / "0.txt.zst", *limit), all=self.extract("all", copies, *limit)
        )
        report(f"defaults, within {MEMORY_LIMIT}", costs["one"], f"{COPIES} copies", costs["all"])
        print(f"{self.size('one'):,} tuples against {self.size('all'):,}")

    def against(self, job, name, script, corpus, *options):
        counts = self.work / "counts.tsv"
        costs = self.race(
            ours=self.extract("ours", corpus, "--no-patterns", *options), peer=peer(script, corpus, counts)
        )
        ours = open_store(self.work / "ours").sql("FROM tuples")
        theirs = pl.read_csv(counts, separator="\t", has_header=False, quote_char=None, schema=SCHEMA)
        report(f"{job}, {len(ours):,} tuples", costs["ours"], name, costs["peer"])
        same = len(ours.join(theirs, list(SCHEMA), how="semi")) / max(len(ours), len(theirs))
        print(f"{same:.1%} of the tuples are the same, with the same count")
        assert same >= LEAST_SAME

    def extract(self, store, *arguments):
        return dsmstore("extract", self.work / store, *arguments)

    def race(self, **commands):
        return race(commands, self.options.rounds, lambda name: shutil.rmtree(self.work / name, True))

    def size(self, store):
        return open_store(self.work / store).sql("SELECT count(*) FROM tuples").item()


def varied_copies(text, folder, copies=COPIES):
    """The text, and copies in which the words that begin with some of the letters are new, as in more real text."""
    folder.mkdir()
    lines = pl.Series(io.TextIOWrapper(pa.input_stream(text), "utf-8").readlines())
    for copy in range(copies):
        letters = "".join(random.Random(copy).sample(string.ascii_lowercase, VARIED_LETTERS))
        varied = lines.str.replace_all(rf"(?i)\b([{letters}])(\w{{4}})", f"${{1}}{copy}${{2}}") if copy else lines
        with pa.output_stream(folder / f"{copy}.txt.zst") as file:
            file.write(varied.str.join().item().encode())
    return folder


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("text", type=Path)
    parser.add_argument("conllu", type=Path)
    parser.add_argument("--terms", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    options = parser.parse_args()
    if "terms" in options.jobs and not options.terms:
        parser.error("the job `terms` needs --terms")
    with tempfile.TemporaryDirectory() as work:
        for job in options.jobs:
            getattr(Benchmark(options, Path(work)), job)()


if __name__ == "__main__":
    main()
