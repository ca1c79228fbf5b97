"""Read a block of CoNLL-U into arrays."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.engines.native import kernel
from dsmstore.errors import InputError
from dsmstore.extraction.phrases import ranges
from dsmstore.formats.arrays import Array, from_offsets, to_arrow, to_numpy
from dsmstore.formats.documents.blocks import Block
from dsmstore.language import scanning
from dsmstore.language.definition import matching
from dsmstore.language.tokens import NEW_LINE, SCANNING, joined
from dsmstore.storage.sorting.order import spread

NO_HEAD = -2  # what `scanning.split_conllu` gives for a HEAD of `_`
HIDDEN = -1  # a word that is not written by itself, as `la` in `della`


class Written(NamedTuple):
    """A parse's sentences as they were written: the Italian contraction `della` stays, where the tree has `di la`."""

    tokens: Array  # places in the parse; a contraction has that of its first word
    entry: Array
    gaps: Array
    begins: Array


class Parse(NamedTuple):
    """Parsed sentences. The five text columns hold each distinct row once, and `entry` gives each token's row."""

    entry: Array
    forms: pa.Array
    lemmas: pa.Array
    universal_tags: pa.Array
    own_tags: pa.Array
    features: pa.Array
    labels: pa.DictionaryArray
    heads: Array  # places in the block; a root has its own, and so has each token of a sentence that is only tagged
    begins: Array  # whether each token begins a sentence
    lines: Array  # of each sentence's first token, from 1 in the block
    shown: Array  # each token's entry as written: its own, its contraction's, or HIDDEN
    no_space: Array  # whether MISC says that none follows
    in_range: Array  # whether a token goes on with the written word of the one before
    file: str

    def written(self) -> Written:
        """Restore the text's contractions and spacing. A sentence with no `SpaceAfter=No` gets the usual spacing."""
        sentence = np.cumsum(self.begins) - 1
        says = np.bincount(sentence, self.no_space) > 0
        glued = np.where(says[sentence], np.append(False, self.no_space[:-1]), self._usually_glued()) | self.in_range
        tokens = np.flatnonzero(self.shown != HIDDEN)
        gaps = np.where(self.begins, NEW_LINE, ~glued).astype(np.uint8)
        return Written(tokens, self.shown[tokens], gaps[tokens], self.begins[tokens])

    def _usually_glued(self) -> Array:
        """Guess which tokens have no space before them: clitics, closing marks, and those after an opening mark."""
        glued = matching(self.forms, r"^(['’]\pL\pL?|[,.;:!?)\]%-])$").take(self.entry)
        glued[1:] |= matching(self.forms, r"^([(\[$-]|\pL+['’])$").take(self.entry[:-1])
        quotes = np.flatnonzero(matching(self.forms, '^"$').take(self.entry))
        sentence = np.searchsorted(np.flatnonzero(self.begins), quotes, "right")
        opens = (np.arange(len(quotes)) - np.searchsorted(sentence, sentence)) % 2 == 0
        glued[np.minimum(quotes + opens, len(glued) - 1)] = True
        return glued


def read_parse(block: Block) -> Parse:
    text = np.frombuffer(block.content + b"\n", np.uint8)
    most = block.content.count(b"\n") + 1
    (words, labels), offsets = np.empty((2, len(text)), np.uint8), np.empty((2, most + 1), np.int32)
    rows, tabs = np.empty((len(scanning.CONLLU_ROWS), most), np.int32), np.empty(scanning.CONLLU_FIELDS + 1, np.int64)
    count = kernel(SCANNING, "split_conllu")(text, words, offsets[0], labels, offsets[1], rows, tabs)
    is_range = rows[scanning.RANGE_END, :count] >= 0  # a line such as `3-4 della`, whose words follow it
    tokens, contractions = np.flatnonzero(~is_range), np.flatnonzero(is_range)
    lines, sizes, ids, given_heads, firsts, no_space, _ = rows[:, tokens] if len(contractions) else rows[:, :count]
    heads, begins = _checked_heads(block, lines, sizes, ids, given_heads, firsts)
    entries = from_offsets(offsets[0, : count + 1], words).dictionary_encode()
    fields = pc.list_flatten(pc.split_pattern(entries.dictionary, "\t"))
    forms, lemmas, universal, own, features = (fields.take(to_arrow(np.arange(at, len(fields), 5))) for at in range(5))
    relations = from_offsets(offsets[1, : count + 1], labels).dictionary_encode().take(to_arrow(tokens))
    of_row = to_numpy(entries.indices)
    entry, no_space = of_row[tokens], no_space > 0

    first = np.searchsorted(tokens, contractions)
    stop = first + rows[scanning.RANGE_END, contractions] - rows[scanning.ID, contractions] + 1
    sentence_stops = np.append(np.flatnonzero(begins), len(tokens))
    whole = (first < stop) & (stop <= sentence_stops[np.searchsorted(sentence_stops[:-1], first, "right")])
    first, stop, contractions = first[whole], stop[whole], contractions[whole]
    no_space[stop - 1] = rows[scanning.GLUES, contractions]
    shown, in_range = _as_written(forms, entry, first, stop, of_row[contractions])
    columns = (forms, lemmas, universal, own, features)
    return Parse(entry, *columns, relations, heads, begins, lines[begins], shown, no_space, in_range, block.file)


def _as_written(forms: pa.Array, entry: Array, first: Array, stop: Array, contracted: Array) -> tuple[Array, Array]:
    """Compute `Parse.shown` and `Parse.in_range`, which restore contractions such as `della` for `di la`."""
    inside, owners = ranges(first, stop)
    bounds = np.append(0, np.cumsum(stop - first))
    spelled = joined(forms.take(to_arrow(entry[inside])), np.zeros(len(inside), np.uint8), bounds)
    differs = to_numpy(pc.not_equal(spelled, forms.take(to_arrow(contracted)).cast(spelled.type)))
    shown, in_range = entry.copy(), np.zeros(len(entry), bool)
    shown[inside[differs[owners]]] = HIDDEN
    shown[first[differs]] = contracted[differs]
    in_range[inside] = inside != first[owners]
    return shown, in_range


def plain_text(block: Block) -> bytes:
    """A block of any kind as text. Each parsed sentence gets one line."""
    if not block.parsed:
        return block.content
    parse = read_parse(block)
    written = parse.written()
    forms = pc.replace_substring_regex(parse.forms, r"^[\pZ\p{Cc}]*$", "_")
    forms = pc.replace_substring_regex(forms, r"[\p{Cc}\x{2028}\x{2029}]", " ")
    starts = np.append(np.flatnonzero(written.begins), len(written.entry))
    return "\n".join(joined(forms.take(to_arrow(written.entry)), written.gaps, starts).to_pylist()).encode()


def has_heads(content: bytes) -> bool:
    """Whether some CoNLL-U is parsed, and not only tagged."""
    return re.search(rb"(?m)^\d+(?:\t[^\t\n]*){5}\t\d", content) is not None


def _checked_heads(
    block: Block, lines: Array, fields: Array, ids: Array, heads: Array, firsts: Array
) -> tuple[Array, Array]:
    """Check the ID and HEAD columns. Return each token's head as a position, and which tokens begin sentences."""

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
    size = spread(np.diff(starts, append=len(ids)), starts, len(ids))
    is_blank = heads == NO_HEAD
    only_tagged = spread(np.logical_and.reduceat(is_blank, starts), starts, len(ids)) if is_blank.any() else is_blank
    refuse((heads < 0) & ~only_tagged, "the HEAD is not a number", "Correct the line")
    refuse(heads - base >= size, "the HEAD is beyond the end of the sentence", "Correct the line")
    return np.where(heads < base, places, start + heads - base).astype(np.int32), firsts > 0
