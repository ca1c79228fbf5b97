"""Times a first `build` and `taxonomy`, with no compiled kernels, and then a second.

Run: python -m benchmarks.first_run DOCUMENTS
After adding a kernel, or changing one's arguments, add --record to update the list that is compiled side by side.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import dsmstore
from dsmstore.engines import native


def usual_kernels(documents: Path, folder: Path) -> dict[str, list[list[object]]]:
    """The kernels that each job loads, in the form of `native.USUAL_KERNELS`."""
    jobs = {"build": lambda: dsmstore.build(folder, documents), "taxonomy": lambda: dsmstore.open(folder).taxonomy()}
    found = {}
    for name, job in jobs.items():
        native._loaded.clear()
        job()
        found[name] = sorted([*one[:3], [[str(kind), axes] for kind, axes in one.signature]] for one in native._loaded)
    return found


def record(documents: Path, folder: Path) -> None:
    jobs = [
        f'"{name}": [\n' + ",\n".join(map(json.dumps, kernels)) + "\n]"
        for name, kernels in usual_kernels(documents, folder / "store").items()
    ]
    native.USUAL_KERNELS.write_text("{\n" + ",\n".join(jobs) + "\n}\n", encoding="utf-8")


def measure(documents: Path, folder: Path) -> None:
    environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")}
    for run in ("first", "second"):
        for command in (["build", folder / run, documents], ["taxonomy", folder / run]):
            start, before = time.perf_counter(), sum(os.times()[2:4])
            subprocess.run(
                [sys.executable, "-m", "dsmstore", *command], env=environment, capture_output=True, check=True
            )
            print(f"{run} {command[0]}: {time.perf_counter() - start:.1f} s, CPU {sum(os.times()[2:4]) - before:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path, help="a folder of documents")
    parser.add_argument("--record", action="store_true", help="write the list of kernels, and time nothing")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (record if arguments.record else measure)(arguments.documents, Path(scratch))
