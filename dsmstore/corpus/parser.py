"""Parsing plain text with spaCy."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from dsmstore.corpus.conllu import Parse
from dsmstore.errors import UsageError
from dsmstore.formats.arrays import Array, to_arrow, to_texts
from dsmstore.reporting import task
from dsmstore.tuples.order import group_starts, order_by

# A parser's memory grows with its text, so a long line goes to it in pieces that end with sentences.
PIECE = re.compile(r".{1,5000}$|.{1,5000}[.!?] (?=[^a-z])|.{1,5000} |.{1,5000}")
BYTES_PER_PROCESS = 200_000  # less is parsed sooner than another process starts
MEMORY_PER_PROCESS = 500 << 20
TEXTS_PER_PARSE = 5000
ATTRIBUTES = ["ORTH", "LEMMA", "POS", "TAG", "DEP", "HEAD", "SENT_START"]


class Parser:
    def __init__(self, model: str) -> None:
        try:
            import spacy
        except ImportError:
            raise UsageError("--spacy needs spaCy. Install it with: pip install 'dsmstore[spacy]'") from None
        try:
            self._nlp = spacy.load(model, exclude=["ner"])
        except (OSError, ValueError):
            cure = f"Install it with `python -m spacy download {model}`, or give the path of its folder"
            raise UsageError(f"spaCy cannot load the model {model!r}. {cure}.") from None
        if not any("token.dep" in self._nlp.get_pipe_meta(name).assigns for name in self._nlp.pipe_names):
            raise UsageError(f"The spaCy model {model!r} has no parser. Use one that has, such as en_core_web_sm.")
        self.name = "{lang}_{name}-{version}".format(**self._nlp.meta)

    def parses(self, blocks: Iterable[bytes], size: int, threads: int, memory: int) -> Iterator[Parse]:
        """`size` is the number of bytes in all the blocks."""
        lines = (" ".join(line.split()) for block in blocks for line in block.decode().splitlines())
        texts = (piece.strip() for line in lines for piece in PIECE.findall(line))
        processes = max(1, min(threads, size // BYTES_PER_PROCESS, memory // MEMORY_PER_PROCESS))
        with task("Parsing", size) as advance:

            def columns(doc: Any) -> Array:
                advance(doc[-1].idx + 2)
                return np.asarray(doc.to_array(ATTRIBUTES))

            parsed = map(columns, self._nlp.pipe(texts, batch_size=64, n_process=processes))
            while some := list(itertools.islice(parsed, TEXTS_PER_PARSE)):
                yield self._parse(np.concatenate(some))

    def _parse(self, tokens: Array) -> Parse:
        columns = [self._encoded(column) for column in tokens.T[:5]]
        codes = [np.from_dlpack(column.indices) for column in columns[:4]]
        order = order_by(*codes)
        starts = group_starts(*(code[order] for code in codes))
        entry = np.empty(len(order), np.int32)
        entry[order] = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(order)))
        forms, lemmas, universal, own = (
            column.take(to_arrow(order[starts])).cast(pa.string()) for column in columns[:4]
        )
        heads = (np.arange(len(tokens)) + tokens[:, 5].astype(np.int64)).astype(np.int32)
        return Parse(entry, forms, lemmas, universal, own, columns[4], heads, tokens[:, 6] == 1)

    def _encoded(self, hashes: Array) -> pa.DictionaryArray:
        distinct, places = np.unique(hashes, return_inverse=True)
        texts = to_texts([self._nlp.vocab.strings[key] for key in distinct.tolist()])
        return pa.DictionaryArray.from_arrays(to_arrow(places.astype(np.int32)), texts)
