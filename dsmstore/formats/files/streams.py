"""Reads a file or standard input as blocks of whole lines, decompressed and in UTF-8."""

import codecs
import glob
import hashlib
import lzma
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from dsmstore.errors import InputError, UsageError
from dsmstore.formats.arrays import from_offsets
from dsmstore.formats.files.s3 import Location
from dsmstore.reporting import task

STANDARD_INPUT = "-"
COMPRESSIONS = {".gz": "gzip", ".zst": "zstd", ".bz2": "bz2", ".lz4": "lz4", ".xz": "xz"}
LONGEST_LINE = 1 << 20
ONE_BLOCK = 1 << 15  # a file up to this size is one block, so its layout is guessed from all of its lines
# How the files begin that people most often mistake for text.
BINARY_FILES = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): (
        "is a workbook or zip archive",
        "Save it as .xlsx or CSV, or unpack it",
    ),
    (b"PAR1\x15",): ("is Parquet", "Give it as a file whose name ends in .parquet"),
    (b"ARROW1\0",): ("is an Arrow file", "Give it as a file whose name ends in .arrow"),
    (b"%PDF-1", b"%PDF-2"): ("is a PDF", "If it is a corpus, end its name in .pdf"),
    (b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ", b"BZh91AY&SY"): (
        "is compressed",
        "Unpack it, or end its name in .gz, .zst, .bz2 or .xz",
    ),
}
NAME_THE_ENCODING = "Name its encoding with --encoding, such as cp1252, latin-1 or utf-16"


def expand(patterns: Iterable[str | PathLike[str]]) -> Iterator[Path]:
    """Yield the files that some paths, folders and globs name. A name that exists is never read as a glob."""
    for path in map(Path, patterns):
        if str(path) == STANDARD_INPUT or ((path.exists() or path.is_symlink()) and not path.is_dir()):
            yield path
            continue
        # Names that start with . or _ are other tools' bookkeeping, such as Spark's _SUCCESS.
        inside = (child for child in path.iterdir() if child.name[0] not in "._")
        found = sorted(inside if path.is_dir() else map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        if not found:
            cause = "the folder is empty" if path.is_dir() else "there is no such file"
            raise InputError(str(path), cause, "Check the path")
        yield from expand(found)


def extension(path: Location) -> str:
    """The extension that tells the format: `.tsv` for `a.TSV.gz`."""
    name = Path(path.name.lower())
    return (Path(name.stem) if name.suffix in COMPRESSIONS else name).suffix


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn a failure to open, decompress or decode a file into an error that names it."""
    try:
        yield
    except (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError) as error:
        raise InputError(name, f"cannot be opened ({error.strerror})", "Check the path") from None
    except (OSError, EOFError, lzma.LZMAError, pa.ArrowInvalid) as error:
        if "too much memory for decoding" in str(error):
            cause = "is compressed with a window of over 128 MB, as `zstd --long` does"
            raise InputError(name, cause, "Unpack it with `zstd -d --long=31`, to a file or into a pipe") from None
        cause = f"is cut short or damaged ({str(error).strip().rstrip('.')})"
        raise InputError(name, cause, "Get a whole copy of the file") from None


class TextStream:
    """Reads a text file once. Afterwards, `digest` is the SHA-256 of its decompressed content."""

    longest_line = LONGEST_LINE  # bytes

    def __init__(self, path: Location, encoding: str | None = None) -> None:
        self.path = path
        self.name = "standard input" if str(path) == STANDARD_INPUT else str(path)
        try:
            "".encode(encoding or "utf-8")
        except (LookupError, ValueError):
            raise UsageError(f"There is no text encoding named {encoding!r}. {NAME_THE_ENCODING}.") from None
        self.encoding = codecs.lookup(encoding or "utf-8").name
        self._hash = hashlib.sha256()

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()

    def blocks(self, size: int) -> Iterator[bytes]:
        """Yield blocks of about `size` bytes, each ending at the end of a line. Validate them with `check_text`."""
        chunks = self._chunks(size)
        if self.encoding != "utf-8":
            chunks = (text.encode() for text in codecs.iterdecode(chunks, self.encoding))
        rest = b""
        try:
            for number, chunk in enumerate(chunks):
                if number == 0:
                    self._refuse_binary(chunk)
                    chunk = chunk.removeprefix(codecs.BOM_UTF8)
                end = self._end(chunk) if len(rest) + len(chunk) > ONE_BLOCK else 0
                if end:
                    yield _with_line_feeds(b"".join((rest, memoryview(chunk)[:end])))
                    rest = b""
                rest += chunk[end:]
                if len(rest) > self.longest_line:
                    break  # `check_lines` refuses it, and knows which line it is
        except UnicodeError as error:
            raise InputError(self.name, f"is not {self.encoding} text ({error})", NAME_THE_ENCODING) from None
        if rest:
            yield _with_line_feeds(rest).removesuffix(b"\n") + b"\n"

    def content(self) -> bytes:
        """Return the whole file, decompressed but not decoded."""
        return b"".join(self._chunks(LONGEST_LINE))

    def _end(self, chunk: bytes) -> int:
        r"""Return the offset after a chunk's last line end, or 0. A final \r does not count, as \n may follow it."""
        return chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1

    def _chunks(self, size: int) -> Iterator[bytes]:
        with reading(self.name), self._open() as raw:
            compression = COMPRESSIONS.get(self.path.suffix.lower())
            stream = raw
            if compression:
                stream = lzma.open(raw) if compression == "xz" else pa.input_stream(raw, compression)  # noqa: SIM115
            total, done = self.path.stat().st_size if self.path.is_file() else None, 0
            with task(f"Reading {Path(self.name).name}", total) as advance:
                while chunk := stream.read(size):
                    self._hash.update(chunk)
                    position = raw.tell() if total else done + len(chunk)
                    advance(position - done)
                    done = position
                    yield chunk

    @contextmanager
    def _open(self) -> Iterator[Any]:
        if str(self.path) == STANDARD_INPUT:
            yield sys.stdin.buffer
        else:
            with self.path.open("rb") as raw:
                yield raw

    def _refuse_binary(self, start: bytes) -> None:
        for signatures, (cause, cure) in BINARY_FILES.items():
            if start.startswith(signatures):
                raise InputError(self.name, f"{cause}, not text", cure)
        if b"\0" in start[:1024]:
            raise InputError(self.name, "is binary, or text that is not UTF-8", NAME_THE_ENCODING)


def check_utf8(block: bytes, name: str, lines_before: int = 0) -> None:
    try:  # Arrow validates much faster. Python decodes only to find the line of a fault
        from_offsets(np.array([0, len(block)], np.int64), block).validate(full=True)
    except pa.ArrowInvalid:
        try:
            block.decode()
        except UnicodeDecodeError as error:
            line = lines_before + _line(block, error.start)
            raise InputError(name, "the text is not UTF-8", NAME_THE_ENCODING, line) from None


def checked_utf8(blocks: Iterable[bytes], name: str) -> Iterator[bytes]:
    lines = 0
    for block in blocks:
        check_utf8(block, name, lines)
        lines += block.count(b"\n")
        yield block


def check_text(block: bytes, name: str, longest_line: int = LONGEST_LINE) -> None:
    """Refuse a block that is not UTF-8 or has too long a line. The error's line counts within the block."""
    check_utf8(block, name)
    check_lines(block, name, longest_line)


def check_lines(block: bytes, name: str, longest_line: int) -> None:
    start = 0
    while (stop := start + longest_line) < len(block):
        end = block.rfind(b"\n", start, stop) + 1 or block.rfind(b"\r", start, stop) + 1
        if not end:
            cause = f"the line is longer than {longest_line:,} bytes"
            raise InputError(name, cause, "Check that the file has one row on each line", _line(block, start))
        start = end


def _with_line_feeds(block: bytes) -> bytes:
    """Turn carriage returns into line feeds if a block has only those, as in files from Excel for Mac."""
    return block if b"\n" in block else block.replace(b"\r", b"\n")


def _line(block: bytes, position: int) -> int:
    return len(block[: position + 1].splitlines())
