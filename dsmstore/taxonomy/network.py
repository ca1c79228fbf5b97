"""A perceptron with one hidden layer, which scores candidates, and a softmax over each child's candidates."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dsmstore.formats.arrays import Array

BATCH_CHILDREN = 64


class Examples(NamedTuple):
    """Rows are candidates, in groups by child. The loss is the log of the probability of a group's right rows."""

    features: Array
    starts: Array  # of the groups
    is_right: Array

    @classmethod
    def joined(cls, parts: Iterable[tuple[Array, Array, Array]]) -> "Examples":
        """Each part has features, whether each row starts a group, and whether it is right."""
        features, is_first, is_right = map(np.concatenate, zip(*parts, strict=True))
        return cls(features, np.flatnonzero(is_first), is_right)


@dataclass(frozen=True)
class Network:
    names: Sequence[str]  # of the signals
    hidden: Array  # signals by units
    biases: Array
    output: Array

    def features(self, signals: Mapping[str, Array]) -> Array:
        """Candidates by signals. One that the store cannot give, as without an encoder, is 0."""
        columns = np.zeros((len(self.names), len(signals["no_parent"])), np.float32)
        for column, name in zip(columns, self.names, strict=True):
            column[:] = signals.get(name, 0)
        return columns.T

    def logits(self, features: Array) -> Array:
        return np.asarray(np.maximum(features @ self.hidden + self.biases, 0) @ self.output)

    def fitted(self, examples: Examples, epochs: int, rate: float, pull: float, seed: int = 0) -> "Network":
        """By Adam with a falling rate. Each step also moves the weights back towards these, by `pull` of the rate."""
        start = [self.hidden, self.biases, self.output]
        weights = [array.copy() for array in start]
        means, squares = ([np.zeros_like(array) for array in start] for _ in range(2))
        random, groups = np.random.default_rng(seed), len(examples.starts)
        batches = [
            batch
            for _ in range(epochs)
            for batch in np.array_split(random.permutation(groups), -(-groups // BATCH_CHILDREN))
        ]
        sizes = np.diff(examples.starts, append=len(examples.is_right))
        for step, batch in enumerate(batches, 1):
            starts = np.cumsum(sizes[batch]) - sizes[batch]
            rows = np.repeat(examples.starts[batch] - starts, sizes[batch]) + np.arange(sizes[batch].sum())
            some = Examples(examples.features[rows].astype(np.float32), starts, examples.is_right[rows])
            size = rate * (1 - (step - 1) / len(batches))
            for array, origin, mean, square, gradient in zip(
                weights, start, means, squares, _gradients(weights, some), strict=True
            ):
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient**2 - square)
                move = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-4)
                array -= size * (move + pull * (array - origin))
        return Network(self.names, *weights)


def softmax(logits: Array, starts: Array) -> Array:
    """Within each group."""
    sizes = np.diff(starts, append=len(logits))
    odds = np.exp(logits - np.repeat(np.maximum.reduceat(logits, starts), sizes))
    return np.asarray(odds / np.repeat(np.add.reduceat(odds, starts), sizes))


def _gradients(weights: list[Array], examples: Examples) -> list[Array]:
    hidden, biases, output = weights
    units = np.maximum(examples.features @ hidden + biases, 0)
    logits = units @ output
    wanted = softmax(np.where(examples.is_right, logits, np.float32(-1e9)), examples.starts)
    errors = (softmax(logits, examples.starts) - wanted) / BATCH_CHILDREN
    at_units = errors[:, None] * output * (units > 0)
    return [examples.features.T @ at_units, at_units.sum(axis=0), errors @ units]
