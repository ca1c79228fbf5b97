"""Blocks of CoNLL-U as columns."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.corpus.language import matching
from dsmstore.corpus.tokens import SCANNING, joined
from dsmstore.engines.native import kernel
from dsmstore.errors import InputError
from dsmstore.formats.arrays import Array, from_offsets, to_arrow, to_numpy
from dsmstore.formats.documents.corpora import Block
from dsmstore.tuples.order import spread


class Parse(NamedTuple):
    """A token's `entry` is its place in the four columns that follow, which hold each combination once."""

    entry: Array
    forms: pa.Array
    lemmas: pa.Array
    universal_tags: pa.Array
    own_tags: pa.Array
    labels: pa.DictionaryArray
    heads: Array  # places in the block; a root has its own
    begins: Array  # whether each token begins a sentence

    def gaps(self) -> Array:
        """Spaces as they are usually written: none before a clitic or a closing mark, or after an opening one."""
        glued = matching(self.forms, r"^(['’]\pL\pL?|[,.;:!?)\]%-])$").take(self.entry)
        glued[1:] |= matching(self.forms, r"^([(\[$-]|\pL+['’])$").take(self.entry[:-1])
        quotes = np.flatnonzero(matching(self.forms, '^"$').take(self.entry))
        sentence = np.searchsorted(np.flatnonzero(self.begins), quotes, "right")
        opens = (np.arange(len(quotes)) - np.searchsorted(sentence, sentence)) % 2 == 0
        glued[np.minimum(quotes + opens, len(glued) - 1)] = True
        return (~glued).view(np.uint8)


def read_parse(block: Block) -> Parse:
    text = np.frombuffer(block.content + b"\n", np.uint8)
    most = block.content.count(b"\n") + 1
    (words, labels), offsets = np.empty((2, len(text)), np.uint8), np.empty((2, most + 1), np.int32)
    rows, tabs = np.empty((5, most), np.int32), np.empty(11, np.int64)
    count = kernel(SCANNING, "split_conllu")(text, words, offsets[0], labels, offsets[1], rows, tabs)
    heads, begins = _checked_heads(block, *rows[:, :count])
    entries = from_offsets(offsets[0, : count + 1], words).dictionary_encode()
    fields = pc.list_flatten(pc.split_pattern(entries.dictionary, "\t"))
    forms, lemmas, universal, own = (fields.take(to_arrow(np.arange(at, len(fields), 4))) for at in range(4))
    relations = from_offsets(offsets[1, : count + 1], labels).dictionary_encode()
    return Parse(to_numpy(entries.indices), forms, lemmas, universal, own, relations, heads, begins)


def plain_text(block: Block) -> bytes:
    """A block of any kind as text. Each parsed sentence gets a line."""
    if not block.parsed:
        return block.content
    parse = read_parse(block)
    starts = np.append(np.flatnonzero(parse.begins), len(parse.entry))
    return "\n".join(joined(parse.forms.take(to_arrow(parse.entry)), parse.gaps(), starts).to_pylist()).encode()


def _checked_heads(
    block: Block, lines: Array, fields: Array, ids: Array, heads: Array, firsts: Array
) -> tuple[Array, Array]:
    """Where a sentence's ids count from 0, its root is its own head. Where from 1, the root's head is 0."""

    def refuse(bad: Array, cause: str, cure: str) -> None:
        if bad.any():
            at = int(bad.argmax())
            raise InputError(block.file, cause.format(fields[at]), cure, block.lines_before + int(lines[at]))

    cure = "Correct the line or, if this is not CoNLL-U, give --input-format text"
    refuse(fields != 10, "CoNLL-U has 10 fields with tabs between them, and the line has {}", cure)
    refuse(ids < 0, "the ID is not a number", "Correct the line")
    starts, places = np.flatnonzero(firsts), np.arange(len(ids), dtype=np.int32)
    start, base = spread(starts, starts, len(ids)), spread(ids[starts], starts, len(ids))
    cure = "Number a sentence's tokens in order, and leave a blank line between sentences"
    refuse((base > 1) | (ids - base != places - start), "the ID is out of sequence", cure)
    refuse(heads < 0, "the HEAD is not a number", "Parse the text, or give it as plain text")
    size = spread(np.diff(starts, append=len(ids)), starts, len(ids))
    refuse(heads - base >= size, "the HEAD is beyond the end of the sentence", "Correct the line")
    return np.where(heads < base, places, start + heads - base).astype(np.int32), firsts > 0
