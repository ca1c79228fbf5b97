"""Fit the weights of `hybrid` on the tuning half of the gold data, and write them into the package.

python benchmarks/fit_hybrid.py DATA STORES
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
from discovery_data import PAIRS, TASKS, Data, is_for_tuning

import dsmstore
from dsmstore.discovery.hybrid.candidates import hypernym_pool
from dsmstore.discovery.hybrid.features import cheap_features, inclusion_features
from dsmstore.discovery.hybrid.indexing import build_index
from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.hybrid.similarity import Similarity
from dsmstore.discovery.hybrid.training import RankingLoss, fit
from dsmstore.discovery.hybrid.votes import Votes
from dsmstore.discovery.hybrid.weights import PROFILES, TABLE
from dsmstore.formats.arrays import to_texts
from dsmstore.words.ranking import Candidates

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
L2_PENALTY = 2e-3


class Sample(NamedTuple):
    """Candidates of the tuning terms of one gold file, in one reading of one store."""

    name: str
    sources: tuple
    weight: float
    features: dict
    rows: np.ndarray
    right: np.ndarray
    sizes: np.ndarray
    profiles: np.ndarray


def with_ids(hybrid, *lists):
    """Hybrid with all the words of some lists, and their ids."""
    encoded = to_texts([word for words in lists for word in words]).dictionary_encode()
    hybrid, lookup = hybrid.find(encoded.dictionary)
    return hybrid, np.split(lookup.ids[encoded.indices.to_numpy()], np.cumsum(list(map(len, lists)))[:-1])


def open_hybrid(store, sources):
    reader = dsmstore.open(store)._reader()
    hybrid, chosen = Hybrid(reader), (reader.space.name, reader.embedding.name)
    index, _ = build_index(reader.session, reader.manifest, reader.locate, *chosen, sources)
    hybrid.similarity = Similarity(reader, index)
    return hybrid


def of_task(data, task, sources, weight):
    terms, gold = zip(*(row for row in data.examples(task) if is_for_tuning(row[0])), strict=True)
    lists = data.file(task, "vocabulary").read_text().splitlines(), terms, [word for line in gold for word in line]
    hybrid, (candidates, terms, answers) = with_ids(open_hybrid(data.store(task), sources), *lists)
    votes, sizes = Votes(hybrid.similarity, terms), np.array(list(map(len, gold)))
    rows, others = hypernym_pool(votes, Candidates(np.unique(candidates[candidates >= 0])), 15)
    right = np.isin(rows.astype(np.int64) << 32 | others, np.repeat(np.arange(len(gold)), sizes) << 32 | answers)
    values = cheap_features(votes, rows, others) | inclusion_features(votes, rows, others)
    return Sample(task, sources, weight * IMPORTANCE[task], values, rows, right, sizes, votes.profiles)


def of_pairs(data, store, sources, weight):
    stored = open_hybrid(data.store(store), sources)
    for name in PAIRS:
        lines = data.pairs(name)
        if name == "bless":
            lines = [(u, v, str(kind == "hyper")) for u, _, kind, v in lines if v.endswith("-n") and v.islower()]
        lines = [line for line in lines if is_for_tuning(line[0])]
        hybrid, (narrow, broad) = with_ids(stored, *([line[side] for line in lines] for side in (0, 1)))
        kept = np.flatnonzero((np.maximum(narrow, broad) < hybrid.index.stored) & (np.minimum(narrow, broad) >= 0))
        kept = kept[np.argsort(narrow[kept], stable=True)]
        terms, rows = np.unique(narrow[kept], return_inverse=True)
        votes, right = Votes(hybrid.similarity, terms), np.array([line[2] == "True" for line in lines])[kept]
        values = cheap_features(votes, rows, broad[kept]) | inclusion_features(votes, rows, broad[kept])
        sizes = np.bincount(rows, right).astype(int)
        yield Sample(name, sources, weight * IMPORTANCE[name], values, rows, right, sizes, votes.profiles)


def gather(data, readings=READINGS):
    for sources, weight in readings.items():
        yield from (of_task(data, task, sources, weight) for task in TASKS if task != "english" or sources in CHEAP)
        if "vector" in sources:
            yield from of_pairs(data, "english", sources, 0.15 * weight)
        else:
            yield from of_pairs(data, "tuples", sources, 1.5 if "space" in sources else weight)


def fit_column(samples, profile, names):
    """A column of the table. Its constant is that of the SemEval tasks, whose candidates are those of a search."""
    losses = []
    for sample in samples:
        kept = sample.profiles[sample.rows] == profile
        if ("isa" in sample.sources) == profile % 2 and sample.right[kept].any():
            table = np.column_stack([sample.features[name][kept] for name in names]).astype(np.float32)
            ranked, weight = sample.name in (*TASKS, "bless"), sample.weight / len(sample.sizes)
            group = 0 if sample.name in TASKS else 1 + list(PAIRS).index(sample.name)
            losses.append(
                RankingLoss(table, sample.rows[kept], sample.right[kept], sample.sizes, weight, ranked, group)
            )
    limits = np.array([LIMITS.get(name, (-np.inf, np.inf)) for name in names])
    weights, constants = fit(losses, np.zeros(len(names)), L2_PENALTY, limits, 80)
    used = np.any([loss.features.any(axis=0) for loss in losses], axis=0)
    return np.append(weights * used, constants[0])


def write(names, columns):
    rows = [[name, *(f"{round(value, 3) + 0:g}" for value in row)] for name, *row in zip(names, *columns, strict=True)]
    TABLE.write_text("".join("\t".join(row) + "\n" for row in [["feature", *PROFILES], *rows]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with corpus/, gold/ and tuples/")
    parser.add_argument("stores", type=Path, help="where the stores are built and kept")
    arguments = parser.parse_args()
    samples = list(gather(Data(arguments.data, arguments.stores)))
    names = [name for name in samples[0].features if name not in ("constant", "chain")]  # `above` covers chains
    write([*names, "constant"], [fit_column(samples, profile, names) for profile in range(len(PROFILES))])


if __name__ == "__main__":
    main()
