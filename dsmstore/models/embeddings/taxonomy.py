"""A graph of known (hyponym, hypernym) pairs, and its two uses in training: random walks and retrofitting."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from dsmstore.engines.duck import Session
from dsmstore.engines.scripts import scripts
from dsmstore.errors import InputError, UsageError
from dsmstore.formats.arrays import Array, to_numpy
from dsmstore.formats.inputs.pairs import read_gold
from dsmstore.models.embeddings.layout import END
from dsmstore.models.embeddings.table import look_up, norms
from dsmstore.models.spaces.space import OpenSpace
from dsmstore.reporting import counted, log

CONTINUE_PROBABILITY = 0.85
BATCH_WALKS = 1 << 15
SWEEPS = 10


@dataclass(frozen=True)
class Taxonomy:
    name: str
    nodes: pa.Array
    pairs: Array  # a row of (hyponym, hypernym) for each pair, as positions in `nodes`

    @property
    def record(self) -> dict[str, Any]:
        digest = hashlib.sha256("\n".join(self.nodes.to_pylist()).encode() + self.pairs.tobytes()).hexdigest()
        return {"name": self.name, "digest": digest, "pairs": len(self.pairs)}

    def among(self, session: Session, words: pa.Array) -> Array:
        """Return the pairs whose words are both in `words`, as indices into `words`."""
        pairs: Array = look_up(session, self.nodes, words)[self.pairs]
        pairs = pairs.compress((pairs >= 0).all(axis=1) & (pairs[:, 0] != pairs[:, 1]), axis=0)
        if not len(pairs):
            cause = f"none of its {counted(len(self.pairs), 'pair')} has vectors for both words"
            raise InputError(self.name, cause, "Check the spelling and the language, and give terms with --terms")
        log.info(f"Using {len(pairs):,} of {counted(len(self.pairs), 'known pair')}: both words have vectors.")
        return pairs


def read_taxonomy(session: Session, source: Any, encoding: str | None = None) -> Taxonomy:
    """Read a file or table of pairs. If it has labels or relations, only the true pairs are used."""
    name, table = read_gold(source, session.resources, encoding, labelled=False)
    session = session.fork()
    session.attach("given_pairs", table.filter(table["label"]) if "label" in table.column_names else table)
    taxonomy = _numbered(session, name, "SELECT DISTINCT hyponym, hypernym FROM given_pairs WHERE hyponym <> hypernym")
    if not len(taxonomy.pairs):
        raise InputError(name, "no pair is a hyponym with its hypernym", "Check the labels")
    return taxonomy


def own_taxonomy(space: OpenSpace | None) -> Taxonomy:
    """Return the store's own is-a pairs. `space` is None if the store has no tuples."""
    taxonomy = space and _numbered(space.session.fork(), "the store's isa tuples", scripts("steps")["isa_pairs"].body)
    if not taxonomy or not len(taxonomy.pairs):
        raise UsageError("The store has no isa tuples. Run dsmstore extract first, or give --taxonomy FILE.")
    return taxonomy


def _numbered(session: Session, name: str, pairs: str) -> Taxonomy:
    ends = session.arrow(f"SELECT unnest([hyponym, hypernym]) FROM (FROM ({pairs}) ORDER BY ALL)").column(0)
    encoded = ends.combine_chunks().dictionary_encode()
    return Taxonomy(name, encoded.dictionary, to_numpy(encoded.indices).reshape(-1, 2))


def neighbours(pairs: Array, nodes: int) -> sparse.csr_array:
    """Return the undirected adjacency matrix: 1 where two nodes form a pair, in either order."""
    graph = sparse.csr_array((np.ones(pairs.size, bool), (pairs.ravel(), pairs[:, ::-1].ravel())), (nodes, nodes))
    return graph.astype(np.float32)


def random_walks(pairs: Array, walks: int, seed: int) -> Iterator[Array]:
    """Yield `walks` random walks from each node, as sentences of ids. Each step is the last with probability 0.15."""
    graph, random = neighbours(pairs, pairs.max() + 1), np.random.default_rng([seed, 1])
    degrees = np.diff(graph.indptr)
    origins = random.permutation(np.flatnonzero(degrees))
    for first in range(0, walks * len(origins), BATCH_WALKS):
        nodes = origins.take(np.arange(first, min(first + BATCH_WALKS, walks * len(origins))) % len(origins))
        stops = np.cumsum(random.geometric(1 - CONTINUE_PROBABILITY, len(nodes)) + 1) - 1
        tokens, at = np.full(stops[-1] + 1, END, np.int32), np.append(0, stops[:-1] + 1)
        while len(at):  # a step of all the walks that are still going
            tokens[at] = nodes
            going = at + 1 < stops
            nodes, at, stops = nodes[going], at[going] + 1, stops[going]
            nodes = graph.indices[graph.indptr[nodes] + random.integers(degrees[nodes])]
        yield tokens


def retrofit(matrix: Array, pairs: Array) -> None:
    """Faruqui et al. (2015), in place. A sweep moves all words at once, so their order does not matter.

    As in their program, every vector is first made unit length, so that a long one does not outweigh its neighbours.
    """
    matrix /= np.maximum(norms(matrix), np.finfo(np.float32).tiny)[:, None]
    rows, places = np.unique(pairs, return_inverse=True)
    graph = neighbours(places.reshape(-1, 2), len(rows))
    original, degrees = matrix[rows].astype(np.float64), graph.sum(axis=1)[:, None]
    moved = original
    for _ in range(SWEEPS):
        moved = (degrees * original + graph @ moved) / (2 * degrees)
    matrix[rows] = moved
