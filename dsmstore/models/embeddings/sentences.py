"""The training text as word ids. It is written to disk once, and read back for each epoch.

A sentence is a run of ids that ends in END. A word inside a multiword term follows the term as `nested(id)`, and shares
its position: `wind turbine` may be followed by the nested `wind` and `turbine`.
"""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_table
from dsmstore.models.embeddings.layout import END

BATCH_TOKENS = 20_000


def nested(ids: Array) -> Array:
    """Encode ids as nested, which makes them negative. The same function decodes them."""
    return -2 - ids


def tokens_of(ids: Array, starts: Array, nested_ids: Array, nested_at: Array) -> Array:
    """Merge a batch's ids, its nested ids and its ends of sentences into one array of tokens."""
    before = np.concatenate([nested_at + 1, starts[1:]])
    return np.insert(ids, before, np.concatenate([nested(nested_ids), np.full(len(starts) - 1, END)]))


class Sentences:
    """The training text. Call `add` for all of it, then `choose_words`, and then `read` for each batch."""

    words: pa.Array  # commonest first. The id `len(words)` stands for all that were left out.
    counts: Array

    def __init__(self, path: Path) -> None:
        self._path, self._edges, self._seen = path, [0], np.zeros(0, np.int64)
        path.touch()

    def __len__(self) -> int:
        return len(self._edges) - 1

    @property
    def sizes(self) -> Array:
        return np.diff(self._edges)

    def add(self, tokens: Array) -> None:
        """Append whole sentences. They are regrouped into batches of about 20,000 tokens, which each epoch shuffles."""
        if not len(tokens):
            return
        with self._path.open("ab") as file:
            file.write(tokens.astype(np.int32, copy=False).data)
        stops = self._edges[-1] + np.flatnonzero(tokens == END) + 1
        if len(self) and self._edges[-1] // BATCH_TOKENS == stops[0] // BATCH_TOKENS:  # the last batch has room
            self._edges.pop()
        last_of_batch = np.append(np.diff(stops // BATCH_TOKENS) > 0, True)
        self._edges += stops[last_of_batch].tolist()
        seen = np.bincount(np.maximum(tokens, nested(tokens)) + 1, minlength=len(self._seen) + 1)[1:]
        seen[: len(self._seen)] += self._seen
        self._seen = seen

    def choose_words(self, names: pa.Array, least: Array, most: int) -> None:
        """Choose the vocabulary: the `most` commonest of the words that occur at least `least[id]` times."""
        counts = np.pad(self._seen, (0, len(names) - len(self._seen)))
        enough = np.flatnonzero(counts >= least)
        table = to_table(count=counts[enough], word=names.take(to_arrow(enough)))
        order = to_numpy(pc.sort_indices(table, [("count", "descending"), ("word", "ascending")]))
        chosen = enough[order[: min(most, len(order))]]
        self.words, self.counts = names.take(to_arrow(chosen)), counts[chosen]
        ids = np.full(len(names), len(chosen), np.int32)
        ids[chosen] = np.arange(len(chosen))
        # Negative indices count from the end, so this one table translates all three kinds of token.
        self._final = np.concatenate([ids, nested(ids)[::-1], [END]], dtype=np.int32)

    def read(self, batch: int) -> Array:
        start, stop = self._edges[batch : batch + 2]
        return self._final.take(np.fromfile(self._path, np.int32, stop - start, offset=4 * start))
