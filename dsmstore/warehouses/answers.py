"""Computes hybrid's answers for every word, to export to engines that cannot run hybrid themselves."""

from collections.abc import Iterator
from contextlib import nullcontext

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.discovery.discover import Search, discover, every_term
from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.methods import built_in_methods
from dsmstore.discovery.reader import Reader
from dsmstore.discovery.reasons import with_evidence
from dsmstore.formats.arrays import places_in, to_arrow, to_table
from dsmstore.reporting import showing, task

BLOCK_ROWS = 100_000  # answers that are held in memory at once


def hybrid_words(reader: Reader) -> Iterator[pa.Table]:
    """Return the terms that get exported answers: the store's words, and the terms of accepted pairs."""
    hybrid = reader.evidence(Hybrid)
    stored, more = hybrid.vocabulary.table, every_term(hybrid)[hybrid.vocabulary.stored :]
    ids, keys = np.arange(len(more), dtype=np.int32) + len(stored), pc.replace_substring(pc.utf8_lower(more), "_", " ")
    added = to_table(word_id=ids, word=more, pos=pa.nulls(len(more)), key=keys)
    yield pa.concat_tables([stored, added.cast(stored.schema)])


def best_answers(reader: Reader, k: int, hyponyms: bool) -> Iterator[pa.Table]:
    """Yield blocks of answers, with word_id and the columns of `discover --all --evidence`, and no NULL rows."""
    terms, search = every_term(reader.evidence(Hybrid)), Search(built_in_methods()["hybrid"], k, hyponyms=hyponyms)
    ids = np.arange(len(terms), dtype=np.int32)
    with task("Searching", len(ids)) as advance:
        for block in np.array_split(ids, min(len(ids), 1 + len(ids) * k // BLOCK_ROWS)):
            with showing(lambda *_: nullcontext(lambda _: None)):
                answers = discover(reader, terms.take(to_arrow(block)), search, quiet=True)
                word_ids = block[places_in(answers.table["term"].combine_chunks(), answers.terms)]
                table = with_evidence(answers).add_column(0, "word_id", to_arrow(word_ids))
            yield table.filter(to_arrow(answers.other_ids >= 0))
            advance(len(block))
