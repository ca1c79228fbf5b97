"""The corners: a million pairs through each interface, many single calls, a large k, a first run, every measure.

    python benchmarks/width.py TUPLES.tsv [--weighting lmi] [--rounds 3] [--jobs ingest million ...]

It extends measures.py. synthetic.py writes files of other shapes for both.
"""

import os
import random
import sys
import tempfile
from unittest.mock import patch

import numpy as np
import polars as pl
from measures import Benchmark, main
from timing import dsmstore, peer, race, report, run

JOBS = ("ingest", "million", "calls", "large_k", "first_run", "measures", "commands")
CALLS = """
import sys, numpy, dsmstore
job, path, pairs, out = sys.argv[1:]
store = dsmstore.open(path)
def first(u, v):
    found = store.score((u, v))["cosine"] if job == "score" else store.discover(u, "cosine", any_pos=True)["score"]
    return found[0] if len(found) else 0
numpy.save(out, [first(*line.rstrip("\\n").split("\\t")) for line in open(pairs)])
"""


class Width(Benchmark):
    def million(self):
        pairs, out, theirs = self.draw_pairs(1_000_000), self.work / "million.parquet", self.work / "million.npy"
        pl.read_csv(pairs, separator="\t", has_header=False, new_columns=["u", "v"], quote_char=None).write_parquet(
            table := self.work / "pairs.parquet"
        )
        in_python = "import sys, dsmstore; dsmstore.open(sys.argv[1]).score(sys.argv[2]).write_parquet(sys.argv[3])"
        view = f"CREATE VIEW mine AS SELECT u AS hyponym, v AS hypernym FROM '{table}'"
        ways = {
            "`score`": dsmstore("score", self.store, "--pairs", pairs, "-o", out),
            "Python": [sys.executable, "-c", in_python, self.store, pairs, out],
            "`score_pairs()`": dsmstore("sql", self.store, f"{view}; FROM score_pairs('mine')", "-o", out),
            "`invcl()`": dsmstore("sql", self.store, f"SELECT invcl(u, v) AS invcl FROM '{table}'", "-o", out),
        }
        theirs_cost = race({"peer": peer("scipy_score.py", self.matrix, pairs, theirs)}, self.rounds)["peer"]
        for way, command in ways.items():
            out.unlink(missing_ok=True)  # a command refuses to replace what polars wrote
            cost = self.race(ours=command)["ours"]
            np.testing.assert_allclose(pl.read_parquet(out)["invcl"].sort(), np.sort(np.load(theirs)[:, 4]), atol=1e-6)
            report(f"a million pairs, {way}", cost, "SciPy", theirs_cost)

    def calls(self):
        pairs, files = self.draw_pairs(1000), [self.work / f"{side}.npy" for side in ("ours", "theirs")]
        for job in ("score", "discover"):
            costs = self.race(
                ours=[sys.executable, "-c", CALLS, job, self.store, pairs, files[0]],
                peer=peer("scipy_calls.py", job, self.matrix, pairs, files[1]),
            )
            np.testing.assert_allclose(*map(np.load, files), atol=1e-4)
            report(f"1,000 calls of `Store.{job}`", costs["ours"], "SciPy", costs["peer"])

    def large_k(self):
        self.discover(k=1000)

    def first_run(self):
        """With an empty cache of kernels."""
        pairs, terms = self.inputs()
        for job, command in {
            "`score`, 14,600 pairs": dsmstore("score", self.store, "--pairs", pairs),
            "`discover`, 1,000 terms": self.search(["--terms", terms], "invcl"),
        }.items():
            with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, XDG_CACHE_HOME=empty):
                report(f"first {job}", run(command), "the second", run(command))

    def measures(self):
        pairs, terms = self.inputs()
        names = "cosine weedsprec cosweeds clarkede invcl lin apinc balapinc apsyn slqs slqs_sub slqs_row frequency"
        for job, command in {
            "`score`, 14,600 pairs": lambda name: dsmstore("score", self.store, "--pairs", pairs, "-m", name),
            "`discover`, 1,000 terms": lambda name: self.search(["--terms", terms], name),
        }.items():
            costs = self.race(**{name: command(name) for name in names.split()})
            slowest = max(costs, key=lambda name: costs[name].seconds)
            report(f"{job}, slowest of 13 measures: {slowest}", costs[slowest], "our cosine", costs["cosine"])

    def commands(self):
        """The other commands, each beside the least that it has to do."""
        pair = self.inputs()[0].read_text().splitlines()[0].split("\t")
        starting = "`import duckdb`", [sys.executable, "-c", "import duckdb"]
        hashing = "`openssl sha256`", ["openssl", "sha256", *self.store.glob("tables/*")]
        scoring = "our `score` of a pair", dsmstore("score", self.store, *pair)
        for arguments, (name, baseline) in [
            (["info"], starting),
            (["vacuum"], starting),
            (["check"], hashing),
            (["explain", *pair], scoring),
        ]:
            costs = self.race(ours=dsmstore(arguments[0], self.store, *arguments[1:]), peer=baseline)
            report(f"`{arguments[0]}`", costs["ours"], name, costs["peer"])

    def draw_pairs(self, pairs):
        words = random.Random(2).choices(self.common_words(), k=2 * pairs)
        (path := self.work / f"{pairs}.tsv").write_text("".join(map("{}\t{}\n".format, words[::2], words[1::2])))
        return path


if __name__ == "__main__":
    main(Width, JOBS, __doc__)
