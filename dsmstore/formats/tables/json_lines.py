"""Reads JSON Lines. Every value becomes a text cell, so that it is checked like a cell of any other table."""

import io
import json

import pyarrow as pa

from dsmstore.formats.tables.chunks import BadRow, Chunk


def keys_of(lines: list[str]) -> list[str]:
    """The keys that the lines use, or none if the first line is not a JSON object."""
    objects = [_parse(line) for line in lines if line.strip()]
    return list({key: None for found in objects for key in found or ()}) if objects and objects[0] else []


def split_objects(block: bytes, keys: list[str]) -> Chunk:
    import polars as pl

    lines = block.count(b"\n")
    try:
        frame = pl.read_ndjson(io.BytesIO(block), schema=dict.fromkeys(keys, pl.String))
        if len(frame) == lines and b"\r" not in block.replace(b"\r\n", b""):
            return Chunk(frame.to_arrow().cast(pa.schema(dict.fromkeys(keys, pa.string()))), lines)
    except pl.exceptions.PolarsError:
        pass
    return _split_line_by_line(block, keys)


def _split_line_by_line(block: bytes, keys: list[str]) -> Chunk:
    """Parse a block in Python, to find its blank or broken lines. polars does not say which they are."""
    lines = [line.decode() for line in block.splitlines()]
    objects = [_parse(line) for line in lines]
    unsplit = [number for number, found in enumerate(objects, 1) if found is None]
    cause, cure = "the line is not a JSON object", "Give one object on each line"
    bad = [BadRow(number, cause, cure, lines[number - 1]) for number in unsplit if lines[number - 1].strip()]
    cells = {key: [_text(found.get(key)) for found in objects if found is not None] for key in keys}
    return Chunk(pa.table(cells, pa.schema(dict.fromkeys(keys, pa.string()))), len(lines), unsplit, bad)


def _parse(line: str) -> dict[str, object] | None:
    try:
        found = json.loads(line)
        json.dumps(found, ensure_ascii=False).encode()  # half of a surrogate pair is not text
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def _text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value)
