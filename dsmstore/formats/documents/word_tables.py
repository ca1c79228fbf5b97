"""Word lists that other packages install, in a form that opens at once.

Unpacking one takes longer than a small job, and up to 200 MB. So that is done once, and the user's cache folder keeps
the words' hashes in order, each with its value.
"""

import importlib.metadata
import os
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from dsmstore.formats.arrays import to_arrow, to_numpy, to_table
from dsmstore.formats.hashing import hashes_of
from dsmstore.resources import cache_folder

# Gives a language's words, and their values. One more value, the last, is that of any other word.
Unpack = Callable[[str], tuple[pa.Array, pa.Array]]

LAYOUT = 2  # of a kept table. Raise it when that, or what an `Unpack` gives, changes.
CRC_BYTES = 8  # before the Arrow file, which so stays aligned
_unpacking = threading.Lock()


class WordTable:
    def __init__(self, rows: pa.RecordBatch) -> None:
        self._hashes, self._values = to_numpy(rows["hash"]), rows["value"]

    def __len__(self) -> int:
        return len(self._hashes) - 1

    def look_up(self, words: pa.Array) -> pa.Array:
        """Each word's value."""
        hashes, places = hashes_of(words), np.empty(len(words), np.int64)
        order = np.argsort(hashes)  # in order, the search stays in the processor's cache
        places[order] = np.searchsorted(self._hashes, hashes[order])
        return self._values.take(to_arrow(np.where(self._hashes[places] == hashes, places, len(self))))


def word_table(package: str, tag: str, unpack: Unpack) -> WordTable:
    """A package's list for the language with this BCP 47 tag."""
    with _unpacking:
        return WordTable(_rows(package, tag.partition("-")[0].lower(), unpack))


@cache
def _rows(package: str, code: str, unpack: Unpack) -> pa.RecordBatch:
    path = cache_folder() / "words" / f"{package}-{importlib.metadata.version(package)}-{code}-{LAYOUT}.arrow"
    with suppress(OSError, ValueError):
        if _is_sound(path):
            return pa.ipc.open_file(pa.memory_map(str(path)).read_buffer()[CRC_BYTES:]).get_batch(0)
    words, values = unpack(code)
    hashes = np.append(hashes_of(words), np.uint64(2**64 - 1))
    order = np.argsort(hashes)
    (table,) = to_table(hash=hashes[order], value=values.take(to_arrow(order))).to_batches()
    _keep(table, path)
    return table


def _is_sound(path: Path) -> bool:
    """Arrow would not notice damage. The file is read in pieces, since mapped pages count as the process's memory."""
    with path.open("rb") as file:
        recorded, crc = int.from_bytes(file.read(CRC_BYTES)), 0
        while piece := file.read(1 << 18):
            crc = zlib.crc32(piece, crc)
    return crc == recorded


def _keep(table: pa.RecordBatch, path: Path) -> None:
    """It is never written in place, since others may have mapped it. With no cache, the list is unpacked again."""
    partial, sink = path.with_suffix(f".{os.urandom(8).hex()}"), pa.BufferOutputStream()
    with pa.ipc.new_file(sink, table.schema) as writer:
        writer.write(table)
    content = sink.getvalue()
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.writelines([zlib.crc32(content).to_bytes(CRC_BYTES), content])
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
