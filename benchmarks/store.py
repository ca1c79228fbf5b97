"""What the kept text and verification cost, as whole processes.

Run: python benchmarks/store.py WORK_FOLDER CORPUS [--files N]
"""

import argparse
import gzip
import itertools
import shutil
from pathlib import Path

import pyarrow as pa
from timing import dsmstore, race, run


def text(work: Path, corpus: Path) -> None:
    store, more = work / "store", work / "more.txt"
    commands = {"`extract`": dsmstore("extract", store, corpus)}
    for name, cost in race(commands, 3, lambda _: shutil.rmtree(store, ignore_errors=True)).items():
        print(f"| {name} | {cost} |", flush=True)
    sizes = (next(store.glob(f"tables/{role}-*")).stat().st_size / 1e6 for role in ("text", "index"))
    packed = len(gzip.compress(pa.input_stream(corpus).read(), 6)) / 1e6
    print("| the text, and its index | {:.1f} MB and {:.1f} MB; under gzip, {:.1f} MB |".format(*sizes, packed))
    questions = {
        "`concordance('the')` with `LIMIT 5`": dsmstore("sql", store, "FROM concordance('the') LIMIT 5"),
        "`concordance('okapi')`": dsmstore("sql", store, "FROM concordance('okapi')"),
        "`score` of one pair": dsmstore("score", store, "lion", "animal", "-m", "invcl"),
    }
    for name, cost in race(questions, 3).items():
        print(f"| {name} | {cost} |", flush=True)
    shutil.rmtree(work / "copy", ignore_errors=True)
    first = dsmstore("score", shutil.copytree(store, work / "copy"), "lion", "animal", "-m", "invcl")
    print(f"| the same, as the first question to a copy | {run(first)} |", flush=True)
    more.write_text("An okapi is a shy animal.\n")
    print(f"| `extract` of one more file | {run(dsmstore('extract', store, more))} |", flush=True)


def small_files(work: Path, corpus: Path, count: int) -> None:
    lines = itertools.cycle(pa.input_stream(corpus).read(32 << 20).split(b"\n")[:-1])
    for command, extension in (("extract", "txt"), ("ingest", "tsv")):
        folder, store = work / extension, work / f"{extension}-store"
        for old in (folder, store):
            shutil.rmtree(old, ignore_errors=True)
        folder.mkdir()
        for number in range(count):
            content = b"%d. %s\n" % (number, next(lines)) if command == "extract" else b"w%d\tl\tc\t1\n" % number
            (folder / f"{number}.{extension}").write_bytes(content)
        first, again = (run(dsmstore(command, store, folder)) for _ in range(2))
        manifest = (store / "manifest.json").stat().st_size / 1e3
        print(f"| `{command}` of {count:,} small files | {first}; again, {again}; a manifest of {manifest:.0f} kB |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--files", type=int, help="time a folder of this many small files instead")
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    if given.files:
        small_files(given.work, given.corpus, given.files)
    else:
        text(given.work, given.corpus)
