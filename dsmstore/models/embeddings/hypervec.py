"""What HyperVec adds to skip-gram: each word's known hypernyms, and the contexts that those are seen with."""

from functools import partial
from typing import NamedTuple

import numpy as np

from dsmstore.formats.arrays import Array
from dsmstore.models.embeddings.layout import END
from dsmstore.models.embeddings.sentences import Sentences, nested
from dsmstore.reporting import task
from dsmstore.resources import Resources

LEAST_MERGED = 1 << 22


class KnownHypernyms(NamedTuple):
    """Two sparse tables, as offsets and sorted values.

    Word w's hypernyms are `hypernyms[hypernym_starts[w] : hypernym_starts[w + 1]]`. In the same way, `seen` lists the
    hypernyms that occur near each context word.
    """

    hypernym_starts: Array
    hypernyms: Array
    seen_starts: Array
    seen: Array


FLAT = KnownHypernyms(*(np.zeros(0, kind) for kind in (np.int64, np.int32, np.int64, np.int32)))


def hierarchy_of(sentences: Sentences, pairs: Array, window: int, resources: Resources) -> KnownHypernyms:
    """Build the tables from the training text. `pairs` has a row of (hyponym, hypernym) ids for each known pair."""
    words = len(sentences.words)
    is_hypernym = np.zeros(words, bool)
    is_hypernym[pairs[:, 1]] = True
    found, waiting = [np.zeros(0, np.int64)], 0
    with task("Finding shared contexts", len(sentences)) as advance:
        for keys in resources.map(partial(_neighbours, sentences, is_hypernym, window), range(len(sentences))):
            found.append(keys)
            waiting += len(keys)
            if waiting > max(LEAST_MERGED, len(found[0])):  # so memory follows the distinct pairs
                found, waiting = [_distinct(found)], 0
            advance(1)
    known = _distinct([pairs[:, 0].astype(np.int64) * words + pairs[:, 1]])
    return KnownHypernyms(*_lists(known, words), *_lists(_distinct(found), words))


def _neighbours(sentences: Sentences, is_hypernym: Array, window: int, batch: int) -> Array:
    """Find the words within the window of a hypernym in one batch. Each is returned as `context × words + hypernym`."""
    tokens, words = sentences.read(batch), len(is_hypernym)
    ids = np.maximum(tokens, nested(tokens)).astype(np.int64)
    # An end of sentence is a gap that no window spans.
    places = np.cumsum(np.where(tokens == END, window + 1, tokens >= 0))
    kept = (tokens != END) & (ids < words)
    ids, places = ids[kept], places[kept]
    at = np.flatnonzero(is_hypernym[ids])
    starts, stops = np.searchsorted(places, places[at] - window), np.searchsorted(places, places[at] + window, "right")
    sizes = stops - starts
    centres = np.repeat(at, sizes)
    others = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
    return _distinct([(ids[others] * words + ids[centres])[places[centres] != places[others]]])


def _distinct(parts: list[Array]) -> Array:
    keys = np.concatenate(parts)
    keys.sort()
    return keys.compress(np.diff(keys, prepend=-1) != 0)


def _lists(keys: Array, words: int) -> tuple[Array, Array]:
    return np.searchsorted(keys, np.arange(words + 1) * words), (keys % words).astype(np.int32)
