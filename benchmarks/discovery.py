"""The figures of docs/discovery.md and docs/taxonomy.md, as Markdown tables.

    python benchmarks/discovery.py DATA STORES [--jobs semeval examples few pairs taxonomy speed]

DATA has corpus/, gold/ and tuples/, as docs/discovery.md describes. Stores are built in STORES, and kept.
"""

import argparse
import random
import tempfile
from collections import Counter
from pathlib import Path

import polars as pl
from discovery_data import PAIRS, TASKS, Data, is_for_tuning
from timing import dsmstore as command
from timing import race

import dsmstore

MEASURES = ["hybrid", "invcl"]


def row(*cells):
    print("|", " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def header(*names):
    print()
    row(*names)
    print("|---" * len(names) + "|")


def mean_ap(gold, answers, chosen=None):
    kept = [pair for at, pair in enumerate(zip(gold, answers, strict=True)) if chosen is None or chosen[at]]
    return dsmstore.evaluate_semeval(*map(list, zip(*kept, strict=True)))["value"][0]


def answer(data, task, terms, method=None, **options):
    store, candidates = dsmstore.open(data.store(task)), data.file(task, "vocabulary")
    return store.discover(list(terms), method, 15, candidates=candidates, semeval=True, **options)["answers"].to_list()


def commonest(gold):
    return [word for word, _ in Counter(word for line in gold for word in line).most_common(15)]


def semeval(data):
    header("MAP", "hybrid, held-out half", "hybrid, whole split", "hearst", "embedding", "most frequent hypernyms")
    for task in TASKS:
        terms, gold = zip(*data.examples(task), strict=True)
        hybrid, *others = (answer(data, task, terms, method) for method in ("hybrid", "hearst", "embedding"))
        held_out = mean_ap(gold, hybrid, [not is_for_tuning(term) for term in terms])
        row(task, held_out, *(mean_ap(gold, each) for each in (hybrid, *others, [commonest(gold)] * len(gold))))


def examples(data):
    """Ten folds, scored from the spellings that `discover` gives, so that the halves can be told apart."""
    header("MAP, ten folds", "held-out half", "whole split", "most frequent hypernyms")
    for task in ("medical", "music"):
        rows = data.examples(task)
        random.Random(0).shuffle(rows)
        terms, gold, answers, baseline = [], [], [], []
        for fold in range(10):
            known = tuple(map(list, zip(*(one for at, one in enumerate(rows) if at % 10 != fold), strict=True)))
            asked, right = zip(*rows[fold::10], strict=True)
            terms, gold = [*terms, *asked], [*gold, *right]
            answers += answer(data, task, asked, examples=known)
            baseline += [commonest(known[1])] * len(asked)
        held_out = mean_ap(gold, answers, [not is_for_tuning(term) for term in terms])
        row(task, held_out, mean_ap(gold, answers), mean_ap(gold, baseline))


def few(data):
    """The held-out half, answered with some examples from the other half."""
    header("MAP with examples", "0", "10", "50", "200")
    for task in ("medical", "music"):
        rows = data.examples(task)
        random.Random(0).shuffle(rows)
        known = [one for one in rows if is_for_tuning(one[0])]
        terms, gold = zip(*(one for one in rows if not is_for_tuning(one[0])), strict=True)
        sets = [tuple(map(list, zip(*known[:size], strict=True))) or None for size in (0, 10, 50, 200)]
        row(task, *(mean_ap(gold, answer(data, task, terms, examples=some)) for some in sets))


def pairs(data):
    header("AP", *MEASURES)
    store = dsmstore.open(data.store("tuples"))
    for name in PAIRS:
        lines = data.pairs(name)
        for part, kept in (("held-out half", [one for one in lines if not is_for_tuning(one[0])]), ("whole", lines)):
            with tempfile.TemporaryDirectory() as folder:
                (path := Path(folder, "gold.tsv")).write_text("".join("\t".join(line) + "\n" for line in kept))
                values = [average_precision(store, name, path, measure) for measure in MEASURES]
            row(f"{name}, {part}", *values)


def average_precision(store, name, path, measure):
    if name == "bless":
        return store.evaluate_bless(path, measure).filter(measure=measure)["hyper"].item()
    return store.evaluate_pairs(path, measure, samples=0).filter(measure=measure, metric="ap")["value"].item()


def taxonomy(data):
    """The list is the held-out terms and all their gold hypernyms. Only the terms' own edges can be judged."""
    header("task", "--min-score", "terms with a parent, %", "parent is in the gold, %")
    for task in TASKS:
        gold = {term: set(line) for term, line in data.examples(task) if not is_for_tuning(term)}
        listed = [*sorted(set().union(*gold.values())), *gold]
        for least in (0.2, 0.5):
            edges = dsmstore.open(data.store(task)).taxonomy(listed, min_score=least)
            own = edges.filter(pl.col("hyponym").is_in(gold))["hyponym", "hypernym"].rows()
            row(task, least, 100 * len(own) / len(gold), 100 * sum(v in gold[u] for u, v in own) / len(own))


def speed(data):
    header("500 terms", "embedding", "hybrid", "ratio", "hybrid, 500 examples", "hybrid, one term")
    for task in ("medical", "music"):
        store, terms = data.store(task), data.file(task, "training.data")
        whole = command("discover", store, "--terms", terms, "--candidates", data.file(task, "vocabulary"), "-k", "15")
        costs = race({"embedding": [*whole, "-m", "embedding"], "hybrid": whole}, 5)
        taught = [*whole, "--examples", terms, data.file(task, "training.gold")]
        more = race({"taught": taught, "one": command("discover", store, data.examples(task)[0][0])}, 1)
        row(task, *costs.values(), f"{costs['hybrid'].seconds / costs['embedding'].seconds:.1f}×", *more.values())


def main():
    jobs = {job.__name__: job for job in (semeval, examples, few, pairs, taxonomy, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with corpus/, gold/ and tuples/")
    parser.add_argument("stores", type=Path, help="where the stores are built and kept")
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=jobs)
    arguments = parser.parse_args()
    for name in arguments.jobs:
        jobs[name](Data(arguments.data, arguments.stores))


if __name__ == "__main__":
    main()
