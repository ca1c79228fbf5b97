"""From raw text to a list of terms, against YAKE and pyate, as whole processes.

    python benchmarks/terms.py DATA --python PEERS/bin/python [--rounds 1] [--jobs quality speed scale]

DATA has documents/en-FIELD, gold/terms/en-FIELD.tsv and corpus/medical.txt.zst. The peers run apart:
pip install yake==0.7.3 pyate==0.5.3 'setuptools<80', and spaCy's en_core_web_sm. pyate 0.5.5 lacks one of its files.
dsmstore's time is that of `extract --find-terms --contexts none` and then `terms`, as two commands and as one Python
script. So it also makes a store.
"""

import argparse
import itertools
import shlex
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
from timing import HERE, dsmstore, race, report, run

from dsmstore import evaluate_terms

JOBS, PEERS, FIELDS = ("quality", "speed", "scale"), ("yake", "pyate"), ("corp", "equi", "wind")
TERMS, MEMORY_LIMIT = 1200, "1GB"
SCRIPT = f"""
import sys, dsmstore
dsmstore.extract(*sys.argv[2:], find_terms=True, contexts="none").terms({TERMS}).write_csv(sys.argv[1])
"""


class Benchmark:
    def __init__(self, options, work):
        self.options, self.work, self.documents = options, work, options.data / "documents"

    def quality(self):
        """The peers' F1. training/terms/fit.py gives dsmstore's, since the shipped rankers have seen these fields."""
        for name in PEERS:
            values = []
            for field in FIELDS:
                run(self.peer(name, self.documents / f"en-{field}"))
                gold = self.options.data / f"gold/terms/en-{field}.tsv"
                values.append(evaluate_terms(gold, self.work / "terms.txt")["value"][2])
            print(f"{name}: F1", *(f"{value:.1f}" for value in values), f"mean {statistics.mean(values):.1f}")

    def speed(self):
        wind = [self.documents / "en-wind", self.documents / "en-wind-more"]
        for folders, peers in ((wind[:1], PEERS), (wind, PEERS[:1]), ([self.medical(0.076)], PEERS[:1])):
            ours = {"two commands": self.ours(*folders), "one script": self.script(*folders)}
            costs = self.race(ours | {name: self.peer(name, *folders) for name in peers})
            words = sum(len(file.read_bytes().split()) for folder in folders for file in folder.iterdir())
            for way, name in itertools.product(ours, peers):
                report(f"{words:,} words, {way}", costs[way], name, costs[name])

    def scale(self):
        costs = self.race({share: self.ours(self.medical(share), "--memory-limit", MEMORY_LIMIT) for share in (0.1, 1)})
        report(f"a tenth of the text, within {MEMORY_LIMIT}", costs[0.1], "all of it", costs[1])

    def medical(self, share):
        text = pa.input_stream(self.options.data / "corpus/medical.txt.zst").read()
        (folder := self.work / f"medical-{share}").mkdir(exist_ok=True)
        (folder / "text.txt").write_bytes(text[: text.rfind(b"\n", 0, int(share * len(text))) + 1])
        return folder

    def ours(self, *arguments):
        store = self.work / "store"
        extract = dsmstore("extract", store, *arguments, "--find-terms", "--contexts", "none")
        terms = dsmstore("terms", store, "-k", str(TERMS), "-o", self.work / "terms.csv")
        return ["sh", "-c", " && ".join(shlex.join(map(str, command)) for command in (extract, terms))]

    def script(self, *folders):
        return [sys.executable, "-c", SCRIPT, self.work / "terms.csv", self.work / "store", *folders]

    def peer(self, name, *folders):
        return [self.options.python, HERE / f"peers/{name}_terms.py", self.work / "terms.txt", str(TERMS), *folders]

    def race(self, commands):
        return race(commands, self.options.rounds, lambda _: shutil.rmtree(self.work / "store", ignore_errors=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--python", help="the interpreter that has the peers")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for job in options.jobs:
            getattr(Benchmark(options, Path(folder)), job)()
