"""Computes hybrid's answers for every word, to export to engines that cannot run hybrid themselves."""

from collections.abc import Iterator
from contextlib import nullcontext

import numpy as np
import pyarrow as pa

from dsmstore.discovery.discover import Search, discover
from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.hybrid.support import with_evidence
from dsmstore.discovery.methods import built_in_methods
from dsmstore.discovery.reader import Reader
from dsmstore.formats.arrays import to_arrow
from dsmstore.reporting import showing, task

BLOCK_ROWS = 100_000  # answers that are held in memory at once


def hybrid_words(reader: Reader) -> Iterator[pa.Table]:
    """Yield hybrid's vocabulary, in which the exported SQL looks a term up to find its answers."""
    yield reader.evidence(Hybrid).vocabulary.table


def best_answers(reader: Reader, k: int, hyponyms: bool) -> Iterator[pa.Table]:
    """Yield blocks of answers, with word_id and the columns of `discover --all --evidence`, and no NULL rows."""
    vocabulary, search = reader.evidence(Hybrid).vocabulary, Search(built_in_methods()["hybrid"], k, hyponyms=hyponyms)
    ids = vocabulary.candidates().ids
    with task("Searching", len(ids)) as advance:
        for block in np.array_split(ids, min(len(ids), 1 + len(ids) * k // BLOCK_ROWS)):
            with showing(lambda *_: nullcontext(lambda _: None)):
                answers = discover(reader, vocabulary.spell(block), search, quiet=True)
                table = with_evidence(answers).add_column(0, "word_id", to_arrow(answers.term_ids.astype(np.int32)))
            yield table.filter(to_arrow(answers.other_ids >= 0))
            advance(len(block))
