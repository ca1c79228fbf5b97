"""From features to log-odds, by a small neural network. benchmarks/fit_hybrid.py writes its table."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dsmstore.discovery.hybrid.sparse import KERNELS
from dsmstore.discovery.hybrid.votes import Votes
from dsmstore.engines.native import kernel
from dsmstore.engines.widths import FLOAT_LANES
from dsmstore.formats.arrays import Array, aligned_zeros

TABLE = Path(__file__).with_name("weights.tsv")
# In a store of a few dozen words, generality and neighbours are mostly noise, and no such store is fitted on.
# So there the score moves towards these weights, which were set by reasoning.
DIRECT = {
    "constant": -4.0,
    "stated": 0.8,
    "genus": 1.2,
    "count": 1.2,
    "reversed": -1.5,
    "is_head": 5.0,
    "is_narrower": -2.0,
    "tail": 1.0,
    "chain": 0.6,
    "form": 0.5,
    "neighbours": 0.4,
    "invcl": 2.0,
    "embedding": 1.0,
}
HALFWAY = 200  # words with evidence
MOST_COSINE, COSINE_SMOOTHING, NEUTRAL_COSINE = 0.3, 0.01, 0.055  # chosen on the tuning half of the everyday nouns
TILE_PAIRS = 129 * FLOAT_LANES  # their features stay in the cache, where rows of a power of two would collide


class Network(NamedTuple):
    """A multilayer perceptron with rectified units. Each layer is outputs by inputs, and then a column of biases."""

    names: list[str]
    ranges: Array  # the lowest and the highest value of each feature: nothing was learned beyond them
    layers: list[Array]

    def log_odds(self, features: dict[str, Array]) -> Array:
        """A feature that is not given is 0."""
        pairs, (lowest, highest) = len(features["constant"]), self.ranges[:, :, None]
        given = [(place, features[name]) for place, name in enumerate(self.names) if name in features]
        width, log_odds = min(TILE_PAIRS, pairs + -pairs % FLOAT_LANES), np.empty(pairs, np.float32)
        inputs = aligned_zeros((len(self.names), width), np.float32)
        units = [inputs, *(aligned_zeros((len(layer), width), np.float32) for layer in self.layers)]
        for start in range(0, pairs, TILE_PAIRS):
            some, count = slice(start, start + width), min(width, pairs - start)
            for place, values in given:
                inputs[place, :count] = values[some]
            np.minimum(np.maximum(inputs, lowest, out=inputs), highest, out=inputs)
            for layer, before, after in zip(self.layers, units, units[1:], strict=False):
                kernel(KERNELS, "apply_layer")(layer, before, after is not units[-1], after)
            log_odds[some] = units[-1][0, :count]
        return log_odds


@cache
def network() -> Network:
    """The table has a column for each feature, and a line for each unit, which starts with its layer."""
    header, *lines = TABLE.read_text(encoding="utf-8").splitlines()
    rows: dict[str, list[list[str]]] = {}
    for part, *values in (line.split("\t") for line in lines):
        rows.setdefault(part, []).append(values)
    ranges, *layers = (np.array(values, np.float32) for values in rows.values())
    return Network(header.split("\t")[1:-1], ranges, layers)


def weigh(votes: Votes, rows: Array, features: dict[str, Array]) -> Array:
    """Each pair's log-odds."""
    share = fitted_share(votes)[rows]
    return np.asarray(share * network().log_odds(features) + fixed_log_odds(share, features))


def fitted_share(votes: Votes) -> Array:
    """How far the network is trusted for each term."""
    sizes = np.where(votes.index.reach_patterns(votes.terms), votes.index.voters, votes.index.stored).astype(float)
    return np.asarray(sizes**2 / (sizes**2 + HALFWAY**2))


def fixed_log_odds(share: Array, features: dict[str, Array]) -> Array:
    """What is added to the network's `share` of the log-odds."""
    direct = sum(weight * features[name].astype(float) for name, weight in DIRECT.items() if name in features)
    return np.asarray((1 - share) * direct + share * _likeness(features))


def _likeness(features: dict[str, Array]) -> Array | float:
    """Where contexts are all that a term has, the network would give every term the same general words."""
    if "cosine" not in features:
        return 0.0
    has_more = np.logical_or(features["reaches_patterns"], features["reaches_vectors"])
    applies = np.logical_and(features["has_features"], features["term_has_features"]) & ~has_more
    cosine = features["cosine"].astype(float) ** 2  # the feature is its root
    return np.where(applies, np.log((cosine.clip(0, MOST_COSINE) + COSINE_SMOOTHING) / NEUTRAL_COSINE), 0)


def probability(log_odds: Array) -> Array:
    """Never quite 0 or 1, which are kept for pairs that are known. Importing scipy.special outlasts a search."""
    return np.asarray(1 / (1 + np.exp(-log_odds.clip(-30, 30))))
