"""A file's SHA-256, and a CRC-32 for each part of it, so that a reader on S3 can check the parts that it fetches."""

import hashlib
import zlib

from dsmstore.formats.files.s3 import Location

LEAST_PART_BYTES, MOST_PARTS = 1 << 13, 256
DIGITS = 8  # of a CRC-32, in hex


def part_bytes(size: int) -> int:
    return max(LEAST_PART_BYTES, -(-size // MOST_PARTS))


def crc(part: bytes) -> str:
    return f"{zlib.crc32(part):08x}"


def checksum(path: Location) -> str:
    with path.open("rb", buffering=4 << 20) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[arg-type]


def checksums(path: Location) -> tuple[str, str]:
    """Return a file's SHA-256, and the CRCs of its parts joined into one string."""
    whole, parts, size = hashlib.sha256(), [], part_bytes(path.stat().st_size)
    with path.open("rb", buffering=4 << 20) as file:
        while part := file.read(size):
            whole.update(part)
            parts.append(crc(part))
    return whole.hexdigest(), "".join(parts)
