"""`ingest` beside pandas and SciPy, as whole processes.

python benchmarks/ingest.py WORK_FOLDER TUPLES.tsv... [--rounds 3]
"""

import argparse
import shutil
from pathlib import Path

from timing import dsmstore, peer, race, report

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    store = given.work / "ingested"
    for file in given.files:
        commands = {
            "ours": dsmstore("ingest", store, file, "--memory-limit", "4GB"),
            "peer": peer("scipy_ingest.py", file, given.work / "ingested.npz"),
        }
        costs = race(commands, given.rounds, lambda _: shutil.rmtree(store, ignore_errors=True))
        report(file.name, costs["ours"], "SciPy", costs["peer"])
