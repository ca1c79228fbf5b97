"""The probability that a candidate is a term: a network with one hidden layer over its features.

benchmarks/fit_terms.py fits it, and writes weights.tsv.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from dsmstore.extraction.terms.features import Columns, Features
from dsmstore.formats.arrays import Array

WEIGHTS = Path(__file__).with_name("weights.tsv")
ROWS_AT_ONCE = 1 << 11


@dataclass(frozen=True)
class Network:
    names: list[str]
    bounds: Array  # each feature's least and greatest in fitting. A corpus of any size is held to them.
    hidden: Array  # features by units, and a last row of biases
    output: Array  # a weight for each unit, and then the bias

    def probabilities(self, columns: Columns) -> Array:
        inputs = np.stack([columns[name] for name in self.names], dtype=np.float32).T.clip(*self.bounds.T)
        logits = np.maximum(inputs @ self.hidden[:-1] + self.hidden[-1], 0) @ self.output[:-1] + self.output[-1]
        return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))

    def scores(self, features: Features) -> Array:
        """Of every candidate. They are rounded, so that the order of the arithmetic cannot show."""
        rows = np.arange(len(features.counts))
        parts = [self.probabilities(features.of(rows[start:][:ROWS_AT_ONCE])) for start in rows[::ROWS_AT_ONCE]]
        return np.concatenate([np.zeros(0), *parts]).round(4)

    def text(self) -> str:
        rows = [*np.hstack([self.bounds, self.hidden[:-1]]), self.hidden[-1], self.output]
        named = zip([*self.names, "hidden_bias", "output"], rows, strict=True)
        return "".join("\t".join([name, *(f"{value:.4g}" for value in row)]) + "\n" for name, row in named)


@cache
def fitted_network() -> Network:
    lines = [line.split("\t") for line in WEIGHTS.read_text(encoding="utf-8").splitlines()]
    *features, bias, output = (np.array(line[1:], np.float64) for line in lines)
    table = np.array(features)
    return Network([line[0] for line in lines[:-2]], table[:, :2], np.vstack([table[:, 2:], bias]), output)
