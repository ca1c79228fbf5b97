"""The last column of a review sheet, `row_key`, which says what dsmstore wrote in the row.

A spreadsheet changes text without being asked: `Oct-4` becomes a date, `007` a number, and `é` becomes `Ã©` if the file
is opened in the wrong encoding. It leaves the key alone, so `review` can tell such changes from a person's.
"""

import base64
import json
import re
import zlib
from collections.abc import Mapping
from typing import NamedTuple

COLUMNS = [
    *("hyponym", "hypernym", "score", "decision", "rename", "group", "evidence", "sentence", "document", "next_best"),
    *("status", "added", "synonyms", "definition", "source", "id", "proposed", "row_key"),
]
FOR_READING = [name for name in COLUMNS[5:-1] if name != "definition"]  # the columns that a reviewer does not fill in
MARK = "✓"  # no legacy encoding has it, so it shows whether the file's other non-ASCII text has survived
KEY = re.compile(r"key[A-Z2-7]+")


class RowKey(NamedTuple):
    hyponym: str
    hypernym: str
    decision: str
    rename: str
    status: str
    definition: int  # checksums, which keep the key short
    ascii_definition: int
    other_cells: int

    @classmethod
    def of(cls, row: Mapping[str, object]) -> "RowKey":
        cells = {name: " ".join(str(row.get(name) or "").split()) for name in COLUMNS}
        texts = (
            cells["definition"],
            ascii_part(cells["definition"]),
            ascii_part("|".join(map(cells.__getitem__, FOR_READING))),
        )
        return cls._make([*map(cells.__getitem__, cls._fields[:5]), *(zlib.crc32(text.encode()) for text in texts)])

    @classmethod
    def parse(cls, cell: str) -> "RowKey | None":
        """Return None for a cell that holds no whole key."""
        text = found.group()[3:] if (found := KEY.search(cell)) else ""
        try:
            return cls(*json.loads(zlib.decompress(base64.b32decode(text + "=" * (-len(text) % 8)))))
        except (ValueError, TypeError, zlib.error):
            return None

    def cell(self) -> str:
        packed = zlib.compress(json.dumps(self, separators=(",", ":")).encode())
        return f"{MARK}key{base64.b32encode(packed).decode().rstrip('=')}"


def ascii_part(text: str) -> str:
    """Return the ASCII part of a text, which survives a wrong encoding that turns other letters into question marks."""
    return re.sub(r"[^!->@-~]", "", text)
