"""Questions to a store of Simple English Wikipedia with vectors, beside another checkout of dsmstore.

python benchmarks/questions.py STORE OTHER_CHECKOUT OTHER_STORE [--all]

Each checkout reads a store that it wrote, by `extract` and `train` with their defaults.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

from timing import race, report

ROOT = Path(__file__).parent.parent
CALLS = "import json, sys; sys.path.append(sys.argv[1]); from questions import *; print(json.dumps(calls(sys.argv[2])))"
COMMON_WORDS = "SELECT word FROM words WHERE features > 0 ORDER BY frequency DESC, word LIMIT 10000"


def calls(path):
    """The median seconds of each call on an open store, over the later half of its calls, with random common words."""
    import dsmstore

    store, draw = dsmstore.open(path), random.Random(0)
    words = store.sql(COMMON_WORDS)["word"].to_list()
    jobs = {
        "`Store.discover`": (12, lambda u, v: store.discover(u)),
        "`Store.score` by hybrid": (12, lambda u, v: store.score((u, v), "hybrid")),
        "`Store.explain`": (12, store.explain),
        "`Store.score` by the five measures": (1000, lambda u, v: store.score((u, v))),
        "`Store.discover` by invcl": (500, lambda u, v: store.discover(u, "invcl")),
    }
    medians = {}
    for name, (count, job) in jobs.items():
        times = []
        for pair in (draw.sample(words, 2) for _ in range(count)):
            start = time.perf_counter()
            job(*pair)
            times.append(time.perf_counter() - start)
        medians[name] = statistics.median(times[count // 2 :])
    return medians


def in_checkout(checkout, *arguments):
    return ["env", f"PYTHONPATH={checkout.resolve()}", sys.executable, "-P", *arguments]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("store", "other_checkout", "other_store"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--all", action="store_true", help="also answer every word, which takes minutes")
    given = parser.parse_args()
    sides = {"ours": (ROOT, given.store), "other": (given.other_checkout, given.other_store)}
    ours, other = (
        json.loads(subprocess.check_output(in_checkout(checkout, "-c", CALLS, ROOT / "benchmarks", store)))
        for checkout, store in sides.values()
    )
    for job, seconds in ours.items():
        print(
            f"| {job} | {1000 * seconds:.3g} ms | other | {1000 * other[job]:,.4g} ms | {other[job] / seconds:.1f}× |"
        )
    commands = {"discover lion": 5, "score lion animal": 5} | ({"discover --all -k 3": 1} if given.all else {})
    for command, rounds in commands.items():
        name, *options = command.split()
        runs = {
            side: in_checkout(where, "-m", "dsmstore", name, store, *options) for side, (where, store) in sides.items()
        }
        costs = race(runs, rounds)
        report(f"`dsmstore {command}`", costs["ours"], "other", costs["other"])


if __name__ == "__main__":
    main()
