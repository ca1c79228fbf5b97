"""Fit the weights of `hybrid` on the tuning half of the gold data, and write them into the package.

python benchmarks/fit_hybrid.py DATA STORES
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
from discovery_data import PAIRS, TASKS, Data, is_for_tuning

from dsmstore.discovery.hybrid.learning import Lesson, learn
from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.hybrid.ranker import pool
from dsmstore.discovery.hybrid.signals import inclusion, signals
from dsmstore.discovery.hybrid.votes import Block
from dsmstore.discovery.hybrid.weights import PROFILES, TABLE
from dsmstore.discovery.inputs import load_terms
from dsmstore.engines.duck import Session
from dsmstore.storage.manifest import read_manifest
from dsmstore.surface.catalog import open_reader

EVERYTHING = ("space", "vector", "isa")
# Each store is also read with parts of its evidence hidden. The numbers say how much each reading counts.
READINGS = {
    EVERYTHING: 1,
    ("space", "isa"): 0.3,
    ("isa",): 0.15,
    ("space", "vector"): 1,
    ("vector",): 0.5,
    ("space",): 0.5,
}
CHEAP = (EVERYTHING, ("isa",), ("space", "vector"))  # the readings of the largest store
IMPORTANCE = {"medical": 2, "music": 1, "english": 1, "bless": 1.3, "evalution": 0.3, "weeds": 0.8}
# Evidence for a pair must never count against it. The gold lists leave out many true hypernyms that the
# corpora state, so on their own they would give a statement too little weight.
RISING = "head tail form neighbours voters above far_above narrower kin kin_reversed is_head invcl support"
LIMITS = dict.fromkeys(RISING.split(), (0, np.inf)) | dict.fromkeys(("reversed", "is_narrower"), (-np.inf, 0))
LIMITS |= {"stated": (0.2, np.inf), "count": (0.5, np.inf)}
CAUTION = 2e-3


class Sample(NamedTuple):
    """Candidates of the tuning terms of one gold file, in one reading of one store."""

    name: str
    sources: tuple
    weight: float
    signals: dict
    rows: np.ndarray
    right: np.ndarray
    sizes: np.ndarray
    profiles: np.ndarray


def ids(evidence, terms):
    session = evidence.session
    load_terms(session, "asked", terms)
    evidence.look_up("lookup", "FROM asked")
    found = dict(session.fetch("SELECT term, coalesce(word_id, -1) FROM lookup"))
    return np.array([found.get(term, -1) for term in terms])


def open_evidence(store, sources):
    reader = open_reader(store, read_manifest(store), Session(), "default")
    return Hybrid(reader, reader.session.fork(), sources)


def of_task(data, task, sources, weight):
    evidence = open_evidence(data.store(task), sources)
    terms, gold = zip(*(row for row in data.examples(task) if is_for_tuning(row[0])), strict=True)
    candidates, terms = ids(evidence, data.file(task, "vocabulary").read_text().splitlines()), ids(evidence, terms)
    answers, sizes = ids(evidence, [word for line in gold for word in line]), np.array(list(map(len, gold)))
    block = Block(evidence.knowledge, terms)
    rows, others = pool(block, np.unique(candidates[candidates >= 0]), 15)
    right = np.isin(rows.astype(np.int64) << 32 | others, np.repeat(np.arange(len(gold)), sizes) << 32 | answers)
    values = signals(block, rows, others) | inclusion(block, rows, others)
    return Sample(task, sources, weight * IMPORTANCE[task], values, rows, right, sizes, block.profiles)


def of_pairs(data, store, sources, weight):
    evidence = open_evidence(data.store(store), sources)
    for name in PAIRS:
        lines = data.pairs(name)
        if name == "bless":
            lines = [(u, v, str(kind == "hyper")) for u, _, kind, v in lines if v.endswith("-n") and v.islower()]
        lines = [line for line in lines if is_for_tuning(line[0])]
        narrow, broad = (ids(evidence, [line[side] for line in lines]) for side in (0, 1))
        kept = np.flatnonzero((np.maximum(narrow, broad) < evidence.stored) & (np.minimum(narrow, broad) >= 0))
        kept = kept[np.argsort(narrow[kept], stable=True)]
        terms, rows = np.unique(narrow[kept], return_inverse=True)
        block, right = Block(evidence.knowledge, terms), np.array([line[2] == "True" for line in lines])[kept]
        values = signals(block, rows, broad[kept]) | inclusion(block, rows, broad[kept])
        sizes = np.bincount(rows, right).astype(int)
        yield Sample(name, sources, weight * IMPORTANCE[name], values, rows, right, sizes, block.profiles)


def gather(data, readings=READINGS):
    for sources, weight in readings.items():
        yield from (of_task(data, task, sources, weight) for task in TASKS if task != "english" or sources in CHEAP)
        if "vector" in sources:
            yield from of_pairs(data, "english", sources, 0.15 * weight)
        else:
            yield from of_pairs(data, "tuples", sources, 1.5 if "space" in sources else weight)


def fit(samples, profile, names):
    """A column of the table. Its constant is that of the SemEval tasks, whose candidates are those of a search."""
    lessons = []
    for sample in samples:
        kept = sample.profiles[sample.rows] == profile
        if ("isa" in sample.sources) == profile % 2 and sample.right[kept].any():
            table = np.column_stack([sample.signals[name][kept] for name in names]).astype(np.float32)
            ranked, weight = sample.name in (*TASKS, "bless"), sample.weight / len(sample.sizes)
            group = 0 if sample.name in TASKS else 1 + list(PAIRS).index(sample.name)
            lessons.append(Lesson(table, sample.rows[kept], sample.right[kept], sample.sizes, weight, ranked, group))
    limits = np.array([LIMITS.get(name, (-np.inf, np.inf)) for name in names])
    weights, constants = learn(lessons, np.zeros(len(names)), CAUTION, limits, 80)
    used = np.any([lesson.signals.any(axis=0) for lesson in lessons], axis=0)
    return np.append(weights * used, constants[0])


def write(names, columns):
    rows = [[name, *(f"{round(value, 3) + 0:g}" for value in row)] for name, *row in zip(names, *columns, strict=True)]
    TABLE.write_text("".join("\t".join(row) + "\n" for row in [["signal", *PROFILES], *rows]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with corpus/, gold/ and tuples/")
    parser.add_argument("stores", type=Path, help="where the stores are built and kept")
    arguments = parser.parse_args()
    samples = list(gather(Data(arguments.data, arguments.stores)))
    names = [name for name in samples[0].signals if name not in ("constant", "chain")]  # `above` covers chains
    write([*names, "constant"], [fit(samples, profile, names) for profile in range(len(PROFILES))])


if __name__ == "__main__":
    main()
