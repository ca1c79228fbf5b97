"""Running the skip-gram kernel.

Threads share the two matrices and take no locks, as in word2vec, so their result varies with their timing.
A small corpus gets one thread, and so the same vectors every time.
"""

from collections.abc import Iterator

import numpy as np

from dsmstore.engines.native import kernel
from dsmstore.engines.widths import FLOAT_LANES as LANES
from dsmstore.errors import UsageError
from dsmstore.formats.arrays import Array, aligned_zeros
from dsmstore.models.embeddings.hypervec import FLAT, KnownHypernyms
from dsmstore.models.embeddings.layout import GROUP, TILE
from dsmstore.models.embeddings.sentences import Sentences
from dsmstore.models.embeddings.settings import Settings
from dsmstore.reporting import task
from dsmstore.resources import Resources

KERNELS = "dsmstore.models.embeddings.kernels"
NEGATIVE_POWER = 0.75
LAST_RATE = 1e-4  # as a share of the first
LEAST_SHARED_TOKENS = 1_000_000  # of a corpus that several threads train on


def keep_probabilities(counts: Array, sample: float) -> Array:
    """Return word2vec's probability of keeping each word, times 2³¹. An extra last 0 is for out-of-vocabulary words."""
    ratios = sample * counts.sum() / counts if sample else np.ones(len(counts))
    return np.array(np.append(np.minimum(1, np.sqrt(ratios) + ratios), 0) * 2**31, np.uint32)


def alias_table(counts: Array) -> Array:
    """Build the table of the alias method, from which the kernel draws a negative sample in constant time."""
    weights, aliases = counts**NEGATIVE_POWER, np.empty((len(counts), 2), np.uint32)
    kernel(KERNELS, "build_aliases")(weights / weights.mean(), aliases, np.empty(len(counts), np.int32))
    return aliases


def threads_for(sentences: Sentences, resources: Resources) -> int:
    return resources.threads if sentences.counts.sum() >= LEAST_SHARED_TOKENS else 1


class SkipGram:
    def __init__(self, sentences: Sentences, settings: Settings, resources: Resources, has_bias: bool = False) -> None:
        """With `has_bias`, each word gets an extra coordinate that starts at 1, and is left out of `vectors`."""
        self._sentences, self._settings, self._resources = sentences, settings, resources
        self._random = np.random.default_rng(settings.seed)
        words, dimensions = len(sentences.words), settings.dimensions
        self._width = -(-(dimensions + has_bias) // LANES) * LANES  # the padding has no gradient, so it stays zero
        self._inputs, self._outputs = (aligned_zeros((words, self._width), np.float32) for _ in range(2))
        self._scatter(self._inputs, 1 / dimensions)
        if settings.random_contexts:  # otherwise they start at 0, and no word moves until they have grown
            self._scatter(self._outputs, (3 / dimensions) ** 0.5)
        self._inputs[:, dimensions : dimensions + has_bias] = 1
        self.vectors = self._inputs[:, :dimensions]
        self._keep, self._aliases = keep_probabilities(sentences.counts, settings.sample), alias_table(sentences.counts)

    def fit_contexts(self) -> None:
        """Train only the context vectors, for one epoch. Imported vectors need them before more training."""
        self._run("Fitting contexts", 1, FLAT, input_rate=0)

    def train(self, hierarchy: KnownHypernyms = FLAT) -> None:
        self._run("Training", self._settings.epochs, hierarchy, input_rate=1)
        if not np.isfinite(self._inputs.sum()):
            raise UsageError("Training diverged, so nothing was stored. Lower --learning-rate.")

    def centre(self) -> None:
        """Take out the direction that all vectors share, which makes every two words look alike (Mu et al. 2018)."""
        lengths = np.sqrt(np.einsum("ij,ij->i", self.vectors, self.vectors))[:, None]
        self.vectors /= lengths
        self.vectors -= self.vectors.mean(axis=0, dtype=np.float64)
        self.vectors *= lengths

    def _scatter(self, matrix: Array, bound: float) -> None:
        """Fill a matrix with uniform random numbers between -bound and bound."""
        self._random.random(dtype=np.float32, out=matrix)
        matrix -= 0.5
        matrix *= 2 * bound
        matrix[:, self._settings.dimensions :] = 0

    def _run(self, title: str, epochs: int, hierarchy: KnownHypernyms, input_rate: int) -> None:
        settings, sizes = self._settings, self._sentences.sizes
        train, total = kernel(KERNELS, "train", f"HYPERVEC = {hierarchy is not FLAT}"), epochs * int(sizes.sum())
        matrices = [matrix.reshape(len(matrix), -1, LANES) for matrix in (self._inputs, self._outputs)]
        targets = settings.negatives + 1 + TILE

        def batches() -> Iterator[tuple[int, Array, Array]]:
            done = 0
            for _ in range(epochs):
                for batch in self._random.permutation(len(sizes)).tolist():
                    shares = np.maximum(LAST_RATE, 1 - np.array([done, done + sizes[batch]]) / total)
                    rates = np.array([*settings.learning_rate * shares, input_rate], np.float32)
                    yield batch, rates, self._random.integers(2**64, size=1, dtype=np.uint64)
                    done += sizes[batch]

        def learn(job: tuple[int, Array, Array]) -> int:
            tokens = self._sentences.read(job[0])
            scratch = (
                np.empty((3, len(tokens) + 1), np.int32),
                np.empty((2 * settings.window + 1, settings.negatives), np.int64),
                np.zeros(GROUP, np.int64),
                np.zeros(targets, np.int64),
                aligned_zeros(((GROUP * targets + LANES) * LANES,), np.float32),
                aligned_zeros((GROUP * targets + LANES,), np.float32),
            )
            train(tokens, self._keep, self._aliases, *matrices, settings.window, *job[1:], *scratch, *hierarchy)
            return len(tokens)

        is_shared = threads_for(self._sentences, self._resources) > 1
        with task(title, total) as advance:
            for done in self._resources.map(learn, batches()) if is_shared else map(learn, batches()):
                advance(done)
