"""Fit the network of `hybrid` on the tuning half of the gold data, and write it into the package.

python benchmarks/fit_hybrid.py DATA STORES [--wordnet FOLDER]
"""

import argparse
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from discovery_data import PAIRS, SUITE, Data
from hybrid_samples import Reading
from scipy.special import expit
from threadpoolctl import threadpool_limits
from wordnet_nouns import USUAL_FOLDER, WordNet

from dsmstore.discovery.hybrid.training import RankingLoss
from dsmstore.discovery.hybrid.weights import TABLE, Network
from dsmstore.models.ranking.order import Ranking

ALL, NO_VECTORS, NO_PATTERNS = ("space", "vector", "isa"), ("space", "isa"), ("space", "vector")
# For each reading of a store, its samples: a method of `Reading`, its argument, and how much each term counts.
PLAN = {
    ("everyday", ALL): [("open", 4000, 1), ("defined", 500, 1), ("relatives", 1000, 1), ("pairs", "bless", 3)],
    ("everyday-encoded", ALL): [("open", 1500, 1), ("defined", 250, 1), ("relatives", 500, 1), ("pairs", "bless", 3)],
    ("everyday", NO_VECTORS): [("open", 600, 1)],
    ("everyday", NO_PATTERNS): [("open", 400, 1), ("relatives", 300, 1)],
    ("tenth", ALL): [("open", 700, 1)],
    ("tenth", ("isa",)): [("open", 300, 1), ("defined", 150, 1)],
    ("tenth", ("vector",)): [("open", 200, 1), ("defined", 100, 1)],
    ("hundredth", ALL): [("open", 500, 1), ("defined", 200, 1), ("relatives", 300, 1)],
    ("hundredth", NO_VECTORS): [("open", 300, 1)],
    ("hundredth-encoded", ALL): [("open", 400, 1)],
    ("hundredth-encoded", ALL, "encoded"): [("open", 300, 1)],
    ("small-music", ALL): [("open", 300, 1), ("phrases", 500, 1)],
    ("small-medical", ALL): [("open", 300, 1), ("phrases", 700, 1)],
    ("demo", NO_VECTORS): [("open", 1500, 2), ("relatives", 300, 1)],
    ("glossary", ALL): [("open", 700, 1)],
    ("hearst", ("isa",)): [("open", 800, 1), ("relatives", 3000, 1), *(("suite", name, 2) for name in SUITE)],
    ("tuples", NO_VECTORS): [("open", 400, 1), ("relatives", 2000, 1), *(("pairs", name, 4) for name in PAIRS)],
    ("tuples", ("space",)): [("open", 200, 1), ("relatives", 1000, 1), *(("pairs", name, 2) for name in PAIRS)],
    ("english", ALL): [("semeval", "english", 1)],
    ("english-encoded", ALL): [("semeval", "english", 1)],
}
PLAN["everyday", ALL].append(("phrases", 1500, 1))
PLAN["everyday-encoded", ALL].append(("phrases", 800, 1))
for task in ("medical", "music"):
    PLAN[task, ALL] = [("semeval", task, 3), ("open", 300, 1)]
    PLAN[f"{task}-encoded", ALL] = [("semeval", task, 3), ("open", 150, 1)]
    PLAN[task, NO_VECTORS] = PLAN[task, NO_PATTERNS] = [("semeval", task, 1)]

SEARCHES = ("open", "phrases", "defined")  # these set the scale of the scores. Each other gold has an offset
UNITS = (64, 32)
EPOCHS, BATCHES, RATE, DECAY = 8, 700, 5e-3, 0.1
RANKING = {"open": 2, "phrases": 2, "defined": 2, "semeval": 20}  # how much a smooth MAP counts beside the log loss
INCLUSION = ("cosine", "invcl", "weedsprec", "clarkede", "top_lin", "compared")
UNCOMPARED = 0.15  # the share of batches without those, since a search's first look goes without them
# An answer that would come first for too many nouns, as `person` would, says little. It is held back by these log-odds.
HELD_BACK, FAIR_SHARE, LEAST_TERMS = 1.5, 0.06, 350


class Part(NamedTuple):
    reading: tuple
    gold: str
    kind: str
    weight: float
    sample: tuple


def gather(data, wordnet, plan=PLAN):
    for reading, jobs in plan.items():
        opened = Reading(data, wordnet, *reading)
        for kind, argument, weight in jobs:
            gold = "" if kind in SEARCHES else kind if kind == "relatives" else f"{kind} {argument}"
            yield Part(reading, gold, kind, weight, getattr(opened, kind)(argument))


class Batch(NamedTuple):
    """The pairs of some terms from every sample, in order of term. Each field but the last has an entry for each."""

    features: np.ndarray
    right: np.ndarray
    weight: np.ndarray
    share: np.ndarray
    direct: np.ndarray
    gold: np.ndarray
    rankings: list  # the places of the pairs of one kind of search, and its loss


def make_batches(parts, names, golds):
    generator, pieces = np.random.default_rng(0), [[] for _ in range(BATCHES)]
    for _, gold, kind, weight, sample in sorted(parts, key=lambda part: part.kind):
        table = np.zeros((len(sample.rows), len(names)), np.float16)
        table[:, [names.index(name) for name in sample.names]] = sample.features
        owners = (generator.permutation(len(sample.sizes)) + generator.integers(BATCHES))[sample.rows] % BATCHES
        order = np.argsort(owners, stable=True)
        for batch, at in zip(pieces, np.split(order, owners[order].searchsorted(range(1, BATCHES))), strict=True):
            ones, (terms, rows) = np.ones(len(at), np.float32), np.unique(sample.rows[at], return_inverse=True)
            fields = table[at], sample.right[at], weight * ones, sample.share[at], sample.direct[at]
            batch.append(((*fields, np.full(len(at), golds.index(gold))), kind, weight, rows, sample.sizes[terms]))
    return list(map(joined, pieces))


def joined(pieces):
    fields = [np.concatenate(field) for field in zip(*(piece[0] for piece in pieces), strict=True)]
    starts, rankings = np.cumsum([0, *(len(piece[3]) for piece in pieces)]), []
    for kind, importance in RANKING.items():
        if its := [place for place, piece in enumerate(pieces) if piece[1] == kind]:
            at, firsts = slice(starts[its[0]], starts[its[-1] + 1]), np.cumsum([0, *(len(pieces[i][4]) for i in its)])
            rows = np.concatenate([pieces[place][3] + first for place, first in zip(its, firsts, strict=False)])
            sizes = np.concatenate([pieces[place][4] for place in its])
            rankings.append((at, RankingLoss(None, rows, fields[1][at], sizes, importance, calibration=0)))
    return Batch(*fields, rankings)


def slopes(layers, offsets, batch, values):
    """Of the loss, for each layer and for each gold's offset, by backpropagation."""
    inputs = [values]
    for layer in layers[:-1]:
        inputs.append(np.maximum(inputs[-1] @ layer[:, :-1].T + layer[:, -1], 0))
    log_odds = batch.share * (inputs[-1] @ layers[-1][0, :-1] + layers[-1][0, -1]) + batch.direct + offsets[batch.gold]
    pull = expit(log_odds) - batch.right
    for at, ranking in batch.rankings:
        pull[at] += ranking.loss(log_odds[at])[1]
    pull *= batch.weight
    found, back = [np.bincount(batch.gold, pull * (batch.gold > 0), len(offsets))], (pull * batch.share)[:, None]
    for layer, below in zip(layers[::-1], inputs[::-1], strict=True):
        back = back.astype(np.float32, copy=False)
        found.append(np.column_stack([back.T @ below, back.sum(axis=0)]))
        if below is not values:
            back = (back @ layer[:, :-1]) * (below > 0)
    return found[::-1]


def fit(parts, epochs):
    """By AdamW, on standardised features. The scaling is then folded into the first layer."""
    names = list(dict.fromkeys(name for part in parts for name in part.sample.names))
    golds, generator = sorted({part.gold for part in parts}), np.random.default_rng(0)
    batches = make_batches(parts, names, golds)
    seen = np.concatenate([batch.features for batch in batches[:40]]).astype(np.float32)
    mean, spread, ranges = seen.mean(axis=0), np.maximum(seen.std(axis=0), 0.15), np.stack([seen.min(0), seen.max(0)])
    tables = [(batch.features.astype(np.float32).clip(*ranges) - mean) / spread for batch in batches]
    sizes, costly = [len(names), *UNITS, 1], [names.index(name) for name in INCLUSION]
    layers = [
        generator.normal(0, below**-0.5, (above, below + 1)).astype(np.float32) for below, above in pairwise(sizes)
    ]
    layers[-1][0, -1], offsets = -3, np.zeros(len(golds))
    moments = [(np.zeros_like(each), np.zeros_like(each)) for each in (*layers, offsets)]
    order = np.concatenate([generator.permutation(BATCHES) for _ in range(epochs)])
    for step, number in enumerate(order, 1):
        values, rate = tables[number], RATE * min(step / 100, 1 - step / len(order))
        if generator.random() < UNCOMPARED:
            values = values.copy()
            values[:, costly] = -mean[costly] / spread[costly]
        found = slopes(layers, offsets, batches[number], values)
        for each, slope, (first, second) in zip((*layers, offsets), found, moments, strict=True):
            first += 0.1 * (slope - first)
            second += max(0.005, 1 / step) * (slope**2 - second)
            each -= rate * (3 if each is offsets else 1) * first / (np.sqrt(second) + 1e-8)
        for layer in layers:
            layer[:, :-1] *= 1 - rate * DECAY
    layers[0][:, :-1] /= spread
    layers[0][:, -1] -= layers[0][:, :-1] @ mean
    return Network(names, ranges, layers)


def hold_back(parts, network):
    """What is added to a pair's log-odds in fitting is what the network learns to leave out of them."""
    extras = {}
    for reading, _, kind, _, sample in parts:
        if kind == "open" and len(sample.sizes) >= LEAST_TERMS:
            log_odds = network.log_odds(dict(zip(sample.names, sample.features.T, strict=True)))
            firsts = Ranking(sample.rows, sample.answers, log_odds).best(1)
            words, counts = np.unique(firsts.others[sample.sizes[firsts.terms] > 0], return_counts=True)
            extras[reading] = words, HELD_BACK * np.clip(counts / counts.sum() / FAIR_SHARE - 1, 0, 1)
    held = []
    for part in parts:
        direct = part.sample.direct.copy()
        for word, extra in zip(*extras.get(part.reading, ((), ())), strict=True):
            if extra:
                direct[part.sample.answers == word] += extra
        held.append(part._replace(sample=part.sample._replace(direct=direct)))
    return held


def write(network):
    lines = [["part", *network.names, "bias"], *(["range", *row] for row in network.ranges)]
    lines += [[f"layer {number}", *row] for number, layer in enumerate(network.layers, 1) for row in layer]
    cells = ([cell if isinstance(cell, str) else f"{round(float(cell), 4) + 0:g}" for cell in line] for line in lines)
    TABLE.write_text("".join("\t".join(line) + "\n" for line in cells))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with corpus/, gold/ and tuples/")
    parser.add_argument("stores", type=Path, help="where the stores are built and kept")
    parser.add_argument("--wordnet", type=Path, default=USUAL_FOLDER, help="the folder with WordNet 3.0's data.noun")
    arguments = parser.parse_args()
    parts = list(gather(Data(arguments.data, arguments.stores), WordNet(arguments.wordnet)))
    with threadpool_limits(1):
        write(fit(hold_back(parts, fit(parts, 2)), EPOCHS))


if __name__ == "__main__":
    main()
