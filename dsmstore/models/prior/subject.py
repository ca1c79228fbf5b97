"""What a store's text is about, as far as it helps to choose among the senses of a word."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from dsmstore.formats.arrays import Array
from dsmstore.models.spaces.space import OpenSpace

CONTEXTS = 40  # of each term, the strongest
SHORTEST_WORD = 4  # WordNet has "in" and "or" as nouns, but a text hardly ever means those
BLOCK_TERMS = 2000
NO_CONTEXTS = pl.DataFrame(schema={"term": pl.Int64, "context": pl.String})


@dataclass(frozen=True)
class Subject:
    """What a corpus is about: its best `terms`, and its `space`, in which `word_ids` looks terms up (-1 if absent)."""

    terms: Sequence[str]
    space: OpenSpace | None = None
    word_ids: Callable[[Sequence[str]], Array] | None = None

    def contexts(self, terms: Sequence[str]) -> pl.DataFrame:
        """Return the words that each term is most often used with, in the columns term (its position) and context."""
        if self.space is None or self.word_ids is None or not terms:
            return NO_CONTEXTS
        ids, frames = self.word_ids(terms), [NO_CONTEXTS]
        stored = np.flatnonzero(ids >= 0)
        for start in range(0, len(stored), BLOCK_TERMS):
            block = stored[start : start + BLOCK_TERMS]
            distinct, places = np.unique(ids[block], return_inverse=True)
            rows = self.space.rows.read(distinct)
            owners, ranks = np.nonzero(np.arange(CONTEXTS) < rows.sizes[places, None])
            contexts = self.space.names(rows.features[rows.spans[places[owners], 0] + ranks])["context"]
            without_tags = pl.Series(contexts).cast(pl.String).str.replace("-[nvjr]$", "")
            frames.append(pl.DataFrame({"term": block[owners], "context": without_tags}))
        return pl.concat(frames).filter(pl.col("context").str.len_chars() >= SHORTEST_WORD)
