"""Questions to a store: single calls and commands, and then hybrid through each interface.

python benchmarks/questions.py STORE [--all]
"""

import argparse
import random
import statistics
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import polars as pl
from timing import dsmstore as command_line
from timing import race

import dsmstore

COMMON_WORDS = "SELECT word FROM words WHERE features > 0 ORDER BY frequency DESC, word LIMIT 10000"


def calls(path):
    """The median seconds of each call on an open store, over the later half of its calls, with random common words."""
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


def through_interfaces(path, folder):
    """Python's calls are on an open store that has had the same question before. Commands are whole processes."""
    store, draw = dsmstore.open(path), random.Random(0)
    words = store.sql(COMMON_WORDS)["word"].to_list()
    print("| job | Python, a frame | a file | SQL, a frame | command | `dsmstore sql` |\n|---|---|---|---|---|---|")
    for name, count in (("score", 10), ("score", 100_000), ("discover", 1), ("discover", 1000)):
        if name == "score":
            frame = pl.DataFrame({role: draw.choices(words, k=count) for role in ("hyponym", "hypernym")})
            query, options = "SELECT *, hybrid(hyponym, hypernym) FROM {}", ["-m", "hybrid", "--pairs"]
        else:
            frame = pl.DataFrame({"term": draw.sample(words, min(count, len(words)))})
            query, options = "SELECT found.* FROM {} AS given, hypernyms(given.term) AS found", ["--terms"]
        frame.write_parquet(file := folder / f"{name}-{count}.parquet")
        ask = getattr(store, name)
        calls = [partial(ask, frame, "hybrid"), partial(ask, file, "hybrid")]
        calls.append(partial(store.sql, query.format("frame"), frame=frame))
        seconds = [min(timeit.repeat(call, number=1, repeat=1 if count > 10 else 5)) for call in calls[:1] + calls][1:]
        commands = {"command": [name, path, *options, file], "sql": ["sql", path, query.format(f"'{file}'")]}
        costs = race({side: command_line(*line) for side, line in commands.items()}, 1)
        seconds += [costs[side].seconds for side in commands]
        print(f"| {name}, {len(frame):,} | {' | '.join(f'{one:.3f} s' for one in seconds)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("--all", action="store_true", help="also answer every word, which takes minutes")
    given = parser.parse_args()
    for job, seconds in calls(given.store).items():
        print(f"| {job} | {1000 * seconds:.3g} ms |", flush=True)
    commands = {"discover lion": 5, "discover lion --no-prior": 5, "score lion animal": 5}
    if given.all:
        commands["discover --all -k 3 --no-prior"] = 1
    for command, rounds in commands.items():
        name, *options = command.split()
        costs = race({command: command_line(name, given.store, *options)}, rounds)
        print(f"| `dsmstore {command}` | {costs[command]} |", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        through_interfaces(given.store, Path(folder))


if __name__ == "__main__":
    main()
