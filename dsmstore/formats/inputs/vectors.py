"""Reading vector files: word2vec text and binary, GloVe, fastText's .vec, and tables with an array column."""

import codecs
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.errors import InputError
from dsmstore.formats.arrays import Array, to_arrow, to_numpy
from dsmstore.formats.files.streams import NAME_THE_ENCODING, TextStream, check_lines, extension
from dsmstore.formats.tables import cells
from dsmstore.formats.tables.chunks import BadRow, Chunk
from dsmstore.formats.tables.columnar import ArrowTable
from dsmstore.formats.tables.notation import PLAIN
from dsmstore.formats.tables.reader import EXTENSIONS, Table
from dsmstore.reporting import counted, log
from dsmstore.resources import Resources

BLOCK_BYTES = 2 << 20
MOST_DIMENSIONS = 100_000  # of a DuckDB array
FASTTEXT_MAGIC = b"\xba\x16\x4f\x2f"
HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d{1,12})[ \t]+([1-9]\d{0,5})[ \t]*\r?\n")
NUMBER = re.compile(rb"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|nan|inf)", re.IGNORECASE)
WORD_COLUMNS = ("word", "term", "token", "key")
CUT_SHORT = "Get a whole copy of the file"


class VectorBatch(NamedTuple):
    words: pa.Array
    matrix: Array


def open_vectors(source: Any, resources: Resources, encoding: str | None = None) -> "VectorFile | VectorTable":
    """Open a path, `-` for standard input, or a polars, pandas or Arrow table."""
    if not isinstance(source, str | PathLike):
        return VectorTable(source, None, resources)
    format = EXTENSIONS.get(extension(Path(source)))
    if format in ("parquet", "arrow"):
        return VectorTable(Path(source), format, resources)
    return VectorFile(Path(source), resources, encoding)


class _Stream(TextStream):
    """A stream whose first bytes can be looked at before it is read, to tell a text file from a binary one."""

    longest_line = 40 * MOST_DIMENSIONS

    def start(self) -> bytes:
        rest = super()._chunks(BLOCK_BYTES)
        first = next(rest, b"")
        self.chunks = itertools.chain([first], rest)
        return first

    def _chunks(self, size: int) -> Iterator[bytes]:
        return self.chunks


class VectorFile(Table):
    """A file of vectors, read as a table in which each row has a word and a list of numbers."""

    def __init__(self, path: Path, resources: Resources, encoding: str | None) -> None:
        self._stream = _Stream(path, encoding)
        super().__init__(self._stream.name, resources)
        start = self._stream.start()
        if start.startswith(FASTTEXT_MAGIC):
            cause = "is fastText's own binary model, which holds no plain word vectors"
            raise InputError(self.name, cause, "Import the .vec file that fastText writes beside it")
        header = HEADER.match(start)
        self._binary = bool(header and _is_binary(start[header.end() :], int(header[1]), int(header[2])))
        self._blocks = self._stream.chunks if self._binary else self._stream.blocks(BLOCK_BYTES)
        first = next(self._blocks, b"")
        header = HEADER.match(first)
        self.skip, self._promised = header[0].count(b"\n") if header else 0, int(header[1]) if header else None
        self._first = first[header.end() :] if header else first
        self.width = int(header[2]) if header else 0
        if not self._binary:
            check_lines(first, self.name, self._stream.longest_line)
            self._measure(self._first.splitlines()[:20])
        _check_width(self.name, self.width)

    @property
    def digest(self) -> str:
        return self._stream.digest

    def batches(self, skipped: Callable[[BadRow], None] | None = None) -> Iterator[VectorBatch]:
        def convert(chunk: Chunk) -> tuple[VectorBatch, int, int]:
            batch, bad = _batch(chunk, 0, 1, self.width), len(chunk.bad)
            # Published files have vectors for a no-break space and its like, which no query could name.
            chunk.bad = [row for row in chunk.bad if row.cause != "the word is empty"]
            return batch, bad, bad - len(chunk.bad)

        rows = spaces = 0
        for batch, bad, blank in self.map(convert, skipped):
            rows, spaces = rows + len(batch.words) + bad, spaces + blank
            yield batch
        if spaces:
            log.warning(f"Left out {counted(spaces, 'vector')} whose word is only white space.")
        if self._promised is not None and rows != self._promised:
            cause = f"the header promises {self._promised:,} vectors, and there are {rows:,}"
            if rows < self._promised:
                raise InputError(self.name, f"the file is cut short: {cause}", CUT_SHORT)
            raise InputError(self.name, cause, "Correct the header, or remove it")

    def _measure(self, lines: list[bytes]) -> None:
        """Set the number of dimensions to what most lines have.

        One line can mislead: the word `web 2.0` ends in a number.
        """
        sizes = Counter(_trailing_numbers(line) for line in lines if line.strip())
        if not sizes and not self.skip:
            raise InputError(self.name, "the file is empty", "Check that it was written in full")
        if self.skip and sizes.total() > 1 and min(sizes) > self.width:
            cause = f"the header says {self.width} dimensions, and the rows have {min(sizes)}"
            raise InputError(self.name, cause, "Correct the header, or remove it", 1)
        self.width = self.width or max(sorted(sizes), key=sizes.__getitem__)
        if not self.width:
            cure = "Give word2vec, GloVe or fastText vectors: a word and then its numbers on each line"
            raise InputError(self.name, "the lines do not end in numbers", cure)

    def _pieces(self) -> Iterator[Any]:
        blocks = filter(None, itertools.chain([self._first], self._blocks))
        return self._records(blocks) if self._binary else blocks

    def _records(self, blocks: Iterator[bytes]) -> Iterator[list[tuple[bytes, bytes, bytes]]]:
        """Split word2vec's binary format into records, each of which is a word, a space and the floats."""
        pattern, rest = re.compile(rb"([^ ]*+) (.{%d})|(.+)" % (4 * self.width), re.DOTALL), b""
        for block in blocks:
            records = pattern.findall(rest + block)
            rest = records.pop()[2] if records[-1][2] else b""
            if len(rest) > self._stream.longest_line:
                raise InputError(self.name, "a word is not followed by a vector", "Give word2vec's binary format")
            if records:
                yield records
        if rest.strip():
            raise InputError(self.name, "the file is cut short inside a vector", CUT_SHORT)

    def _chunk(self, piece: Any) -> Chunk:
        if not self._binary:
            check_lines(piece, self.name, self._stream.longest_line)
            return _split_lines(piece, self.width)
        words, numbers, _ = zip(*piece, strict=True)
        vectors = pa.FixedSizeListArray.from_arrays(to_arrow(np.frombuffer(b"".join(numbers), "<f4")), self.width)
        return _decoded(pa.array(words, pa.binary()), vectors, self._stream.encoding)


class VectorTable(ArrowTable):
    """A table with a column of words and a column of arrays."""

    def batches(self, skipped: Callable[[BadRow], None] | None = None) -> Iterator[VectorBatch]:
        first = next(self._batches, None)
        if first is None or not len(first):
            return
        self._batches = itertools.chain([first], self._batches)
        kinds = list(enumerate(first.schema.types))
        arrays = [
            at for at, kind in kinds if pa.types.is_nested(kind) and _is_number(getattr(kind, "value_type", kind))
        ]
        texts = [at for at, kind in kinds if "string" in str(kind) and not pa.types.is_nested(kind)]
        named = [at for at, name in enumerate(first.schema.names) if name.lower() in WORD_COLUMNS]
        if len(arrays) != 1 or not named + texts:
            cure = "Give a column of words, and one column of arrays of numbers"
            raise InputError(self.name, f"the columns are {', '.join(first.schema.names)}", cure)
        lengths = pc.drop_null(pc.list_value_length(first.column(arrays[0])))
        width = max(1, pc.mode(lengths)[0]["mode"].as_py() if len(lengths) else 0)
        _check_width(self.name, width)
        yield from self.map(lambda chunk: _batch(chunk, (named + texts)[0], arrays[0], width), skipped)


def _check_width(name: str, width: int) -> None:
    if width > MOST_DIMENSIONS:
        raise InputError(name, f"the vectors have {width:,} numbers", f"Give {MOST_DIMENSIONS:,} at most")


def _is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_decimal(kind))


def _trailing_numbers(line: bytes) -> int:
    return len(list(itertools.takewhile(NUMBER.fullmatch, line.split()[:0:-1])))


def _is_binary(rows: bytes, count: int, dimensions: int) -> bool:
    """Guess whether the rows are binary: they hold control characters or invalid UTF-8, or four bytes per number."""
    if _trailing_numbers(rows.split(b"\n", 1)[0]) >= dimensions:
        return False
    numbers = rows.partition(b" ")[2][: 4 * dimensions]
    if re.search("[\0-\10\16-\37\ufffd]", codecs.utf_8_decode(numbers, "replace")[0]):
        return True
    if any(_trailing_numbers(line) >= min(2, dimensions) for line in rows.split(b"\n", 20)[:20]):
        return False
    records = re.match(rb"(?s)(?:\n?[^ \n]++ .{%d}){%d}" % (4 * dimensions, min(count, 20)), rows)
    return records is not None and (count > 20 or not rows[records.end() :].strip())


def _split_lines(block: bytes, dimensions: int) -> Chunk:
    """The last `dimensions` fields of a line are its vector, and all before them is its word."""
    if b"\t" in block or b"  " in block:
        block = re.sub(rb"[ \t]{2,}|\t", b" ", block)
    ends = pa.py_buffer(np.array([0, len(block) - 1], np.int32))
    text = pa.Array.from_buffers(pa.string(), 1, [None, ends, pa.py_buffer(block)])
    fields = pc.split_pattern(pc.ascii_trim_whitespace(pc.split_pattern(text, "\n").values), " ")
    if (to_numpy(pc.list_value_length(fields)) > dimensions + 1).any():
        fields = pc.split_pattern(pc.binary_join(fields, " "), " ", max_splits=dimensions, reverse=True)
    starts = to_numpy(fields.offsets)
    is_number = np.ones(len(fields.values), bool)
    is_number[starts[:-1]] = False
    texts = fields.values.filter(to_arrow(is_number))
    try:
        numbers = texts.cast(pa.float32())
    except (pa.ArrowInvalid, UnicodeError):
        readable = pc.match_substring_regex(texts.view(pa.binary()), PLAIN)
        numbers = pc.if_else(readable, texts, "nan").cast(pa.float32())
    vectors = pa.ListArray.from_arrays(to_arrow(starts - np.arange(len(starts), dtype=np.int32)), numbers)
    return _decoded(fields.values.take(to_arrow(starts[:-1])).view(pa.binary()), vectors, "utf-8")


def _decoded(words: pa.Array, vectors: pa.Array, encoding: str) -> Chunk:
    """Decode the words, and reject those that are invalid. word2vec may cut a long word inside a character."""
    if encoding == "utf-8":
        try:
            return Chunk(pa.Table.from_arrays([words.cast(pa.string()), vectors], ["word", "vector"]), len(words))
        except pa.ArrowInvalid:
            pass
    texts = pa.array([word.decode(encoding, "replace") for word in words.to_pylist()], pa.string())
    chunk = Chunk(pa.Table.from_arrays([texts, vectors], ["word", "vector"]), len(words))
    cure = f"Give --skip-bad-rows to load the rest. If the whole file is affected: {NAME_THE_ENCODING}"
    chunk.reject(to_numpy(pc.match_substring(texts, "\ufffd")), 0, f"the word {{}} is not {encoding} text", cure)
    return chunk


def _batch(chunk: Chunk, word: int, vector: int, dimensions: int) -> VectorBatch:
    vectors = chunk.table.column(vector).combine_chunks()
    lengths = pc.list_value_length(vectors)
    sizes = to_numpy(lengths.fill_null(0) if lengths.null_count else lengths)
    values = vectors.flatten().cast(pa.float32(), safe=False)
    numbers = to_numpy(values.fill_null(np.nan) if values.null_count else values)
    # A bad row is shown by its word. One with neither a word nor a number is blank, and so is not bad.
    names = chunk.table.column(word)
    chunk.table = pa.Table.from_arrays(
        [names, pc.binary_repeat(to_arrow(sizes).cast(pa.string()), to_arrow(np.sign(sizes)))], ["word", "size"]
    )
    cure = "Correct the row, or give --skip-bad-rows"
    if not (whole := sizes == dimensions).all():
        chunk.reject(~whole, 0, f"the vector of {{}} does not have {dimensions} numbers", cure)
        numbers = numbers[np.repeat(whole, sizes)]
    matrix, finite = numbers.reshape(-1, dimensions), np.ones(len(sizes), bool)
    finite[whole] = np.isfinite(matrix).all(axis=1)
    if not finite.all():
        chunk.reject(~finite, 0, "the vector of {} holds something that is not a finite number", cure)
    words = chunk.kept(cells.words(chunk, 0, "word")).cast(pa.string())
    if len(words) < len(matrix):
        matrix = matrix[to_numpy(chunk.kept(to_arrow(np.cumsum(whole) - 1)))]
    return VectorBatch(words, matrix)
