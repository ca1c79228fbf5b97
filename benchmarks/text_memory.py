"""Whether the commands that read text keep to --memory-limit, on one copy of a text and on several with new words.

    python benchmarks/text_memory.py TEXT [--copies 4] [--limits 200 500] [--commands extract build terms concordance]

A command that is refused is run again with the limit that it names.
"""

import argparse
import re
import shutil
import tempfile
from pathlib import Path

from extract import varied_copies
from timing import dsmstore, run

from dsmstore.resources import OVERHEAD

COMMANDS = ("extract", "build", "terms", "concordance")


def within(limit, name, command):
    try:
        cost = run([*command, "--memory-limit", f"{limit}MB"])
    except SystemExit as failure:
        if not (named := re.search(r"--memory-limit\s+(\d+)MB", str(failure).partition("failed:")[2])):
            raise
        print(f"| {name} | {limit} MB | refused: it needs {named[1]} MB | |", flush=True)
        within(int(named[1]), name, command)
    else:
        verdict = "kept" if cost.megabytes <= limit + OVERHEAD / 1e6 else "BROKEN"
        print(f"| {name} | {limit} MB | {cost} | {verdict} |", flush=True)


def measure(corpus, label, work, options):
    plain, built = work / "plain", work / "built"
    commands = {
        "extract": dsmstore("extract", plain, corpus),
        "build": dsmstore("build", built, corpus),
        "terms": dsmstore("terms", plain),  # a store that has yet to find them
        "concordance": dsmstore("sql", plain, "SELECT count(*) FROM concordance('in')"),
    }
    for limit in options.limits:
        for store in (plain, built):
            shutil.rmtree(store, ignore_errors=True)
        for name in options.commands:
            within(limit, f"`{name}`, {label}", commands[name])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("text", type=Path)
    parser.add_argument("--copies", type=int, default=4)
    parser.add_argument("--limits", type=int, nargs="+", default=[200, 500], help="in MB")
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=COMMANDS, help="the last two need extract")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        copies = varied_copies(given.text, Path(folder, "copies"), given.copies)
        measure(copies / "0.txt.zst", "one copy", Path(folder), given)
        if given.copies > 1:
            measure(copies, f"{given.copies} copies", Path(folder), given)
