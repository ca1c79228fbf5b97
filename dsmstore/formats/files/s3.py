"""Reads objects on S3 through `pyarrow.fs`. `S3Path` has those methods of `Path` that the readers use."""

import configparser
import io
import os
import re
import shlex
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, Self, cast

from dsmstore.errors import ServiceError, UsageError

URL = re.compile(r"([a-z][a-z0-9+]+):/+(.*)", re.DOTALL)  # a Path leaves only one of the slashes
SCHEMES = ("s3", "s3a")
SETTINGS = "AWS_PROFILE or AWS_ACCESS_KEY_ID, AWS_REGION and AWS_ENDPOINT_URL"


class Status(NamedTuple):
    st_size: int


@dataclass(frozen=True, order=True)
class S3Path:
    """A read-only path on S3. Paths that are derived from one another share a client, and a cache of objects' sizes."""

    key: PurePosixPath  # starts with the bucket
    _bucket: "_Bucket" = field(compare=False, repr=False)

    def __str__(self) -> str:
        return f"s3://{self.key}"

    def __truediv__(self, name: str) -> "S3Path":
        return S3Path(self.key / name, self._bucket)

    @property
    def name(self) -> str:
        return self.key.name

    @property
    def suffix(self) -> str:
        return self.key.suffix

    def resolve(self) -> Self:
        return self

    def is_file(self) -> bool:
        return self._size is not None

    def stat(self) -> Status:
        if self._size is None:
            raise FileNotFoundError(2, "No such object", str(self))
        return Status(self._size)

    def open(self, mode: str = "rb", buffering: int = 0) -> io.RawIOBase | io.BufferedReader:
        self.stat()
        with _asking(self):
            download = _Download(self, self._bucket.client.open_input_file(str(self.key)))
        return io.BufferedReader(download, buffering) if buffering else download

    @property
    def is_verified(self) -> bool:
        return str(self.key) in self._bucket.checks

    def verify_parts(self, size: int, check: Callable[[int, bytes], None]) -> None:
        """From now on, fetch this object in whole parts of `size` bytes, and hand each to `check` with its number."""
        self._bucket.checks[str(self.key)] = size, check

    def read_bytes(self) -> bytes:
        """Download the whole object as it is now, even if its size has changed since `stat` was called."""
        self._bucket.sizes.pop(str(self.key), None)
        with self.open() as file:
            return file.read() or b""

    def objects(self) -> list["S3Path"]:
        """Every object below this prefix."""
        from pyarrow.fs import FileSelector

        with _asking(self):
            listing = self._bucket.client.get_file_info(FileSelector(str(self.key), True, recursive=True))
        sizes = {info.path: info.size for info in listing if info.is_file}
        self._bucket.sizes |= sizes
        return sorted(S3Path(PurePosixPath(key), self._bucket) for key in sizes)

    def sibling(self, url: str) -> "S3Path":
        """Return the path of another URL. It shares this path's client if it is in the same bucket."""
        other = cast(S3Path, location(url))
        return S3Path(other.key, self._bucket) if other._bucket.name == self._bucket.name else other

    @property
    def _size(self) -> int | None:
        sizes, key = self._bucket.sizes, str(self.key)
        if key not in sizes:
            with _asking(self):
                info = self._bucket.client.get_file_info(key)
            if not info.is_file:
                return None
            sizes[key] = info.size
        return sizes[key]


Location = Path | S3Path


def scheme(given: object) -> str | None:
    match = URL.fullmatch(str(given).replace(os.sep, "/"))
    return match[1] if match else None


def location(given: str | PathLike[str] | S3Path) -> Location:
    """Return a `Path` or, for an s3:// URL, an `S3Path`. Other URLs are refused, not taken for folder names."""
    if isinstance(given, S3Path):
        return given
    if not (match := URL.fullmatch(os.fspath(given).replace(os.sep, "/"))):
        return Path(given)
    if match[1] not in SCHEMES:
        raise UsageError(f"A {match[1]}:// URL cannot be used here. Give a path, or an s3:// URL.")
    key = PurePosixPath(match[2])
    if not key.parts or not re.fullmatch(r"[\w.-]+", key.parts[0]):
        raise UsageError(f"Write an S3 URL as s3://BUCKET/PATH. Credentials and the rest come from {SETTINGS}.")
    return S3Path(key, _Bucket(key.parts[0]))


def for_arrow(path: Location) -> Any:
    """Open a file for pyarrow's readers. If they were given its name, they might take that for a URL."""
    import pyarrow as pa

    return pa.OSFile(str(path)) if isinstance(path, Path) else path.open()


class _Bucket:
    def __init__(self, name: str) -> None:
        self.name = name
        self.sizes: dict[str, int] = {}
        self.checks: dict[str, tuple[int, Callable[[int, bytes], None]]] = {}

    @cached_property
    def client(self) -> Any:
        """The pyarrow file system. The AWS SDK finds the credentials, so they never pass through dsmstore."""
        from pyarrow.fs import S3FileSystem, resolve_s3_region

        _refuse_ignored_profile()
        endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
        region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
        if endpoint:
            return S3FileSystem(endpoint_override=endpoint, region=region)
        return S3FileSystem(region=region or resolve_s3_region(self.name))


def _refuse_ignored_profile() -> None:
    """Refuse an AWS profile that has a role. Arrow ignores the role (apache/arrow#41794), and uses another identity."""
    profile = os.environ.get("AWS_PROFILE") or os.environ.get("AWS_DEFAULT_PROFILE") or "default"
    files = configparser.RawConfigParser(strict=False)
    for variable, name in {"AWS_CONFIG_FILE": "config", "AWS_SHARED_CREDENTIALS_FILE": "credentials"}.items():
        with suppress(configparser.Error, UnicodeError):
            files.read(os.path.expanduser(os.environ.get(variable) or f"~/.aws/{name}"), "utf-8")  # noqa: PTH111
    keys = {key for section in (profile, f"profile {profile}") if section in files for key in files[section]}
    if "role_arn" in keys and "web_identity_token_file" not in keys and not os.environ.get("AWS_ACCESS_KEY_ID"):
        cure = f'eval "$(aws configure export-credentials --profile {shlex.quote(profile)} --format env)"'
        raise UsageError(f"The AWS profile {profile} has a role_arn, which dsmstore cannot assume. First run: {cure}")


class _Download(io.RawIOBase):
    """An open S3 object.

    Each read is one request. A failed transfer raises ServiceError, and is not taken for damage.
    """

    def __init__(self, path: S3Path, file: Any) -> None:
        self._path, self._file = path, file
        self._own = threading.local()  # DuckDB's threads seek and read on one file at once

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._own.position = offset + (0, self.tell(), self._file.size())[whence]
        return self.tell()

    def tell(self) -> int:
        return getattr(self._own, "position", 0)

    def read(self, size: int | None = -1) -> bytes:
        left = max(0, self._file.size() - self.tell())
        size = left if size is None or size < 0 else min(size, left)
        data = (self._verified if self._path.is_verified else self._fetch)(self.tell(), size) if size else b""
        self.seek(len(data), os.SEEK_CUR)
        return data

    def _fetch(self, start: int, size: int) -> bytes:
        with _asking(self._path):
            return bytes(self._file.read_at(min(size, self._file.size() - start), start))

    def _verified(self, start: int, size: int) -> bytes:
        """Read a range by fetching and checking the whole parts that it covers. The last is kept for the next read."""
        part, check = self._path._bucket.checks[str(self._path.key)]
        first, stop = start // part, -(-(start + size) // part)
        number, held = getattr(self._own, "last", (-1, b""))
        held = held if number == first else b""
        if (missing := first + bool(held)) < stop:
            fetched = self._fetch(missing * part, (stop - missing) * part)
            for at in range(stop - missing):
                check(missing + at, fetched[at * part : (at + 1) * part])
            held += fetched
        self._own.last = stop - 1, held[(stop - 1 - first) * part :]
        return held[start - first * part :][:size]

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def _asking(path: S3Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).rpartition("AWS Error ")[2].strip().rstrip(".")
        raise ServiceError(f"Cannot read {path}: {cause}. Check the connection, and {SETTINGS}.") from None
