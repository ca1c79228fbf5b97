"""The manifest: the one file that says what a store holds. docs/store.md describes it."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from dsmstore.errors import DamagedStoreError, StoreError, unknown_choice
from dsmstore.formats.s3 import Location, location

FORMAT = 1
MANIFEST = "manifest.json"
TABLES = "tables"
TABLE_PATH = re.compile(TABLES + r"/[a-z]+-[0-9a-f]{16}\.(parquet|tsv)")
DEFAULT_SPACE = DEFAULT_EMBEDDING = "default"
PATTERNS_ONLY = "patterns"  # the `weights` of a source that has only is-a pairs, and so goes with any other


@dataclass(frozen=True)
class File:
    path: str
    rows: int
    bytes: int
    sha256: str

    def __post_init__(self) -> None:
        if not TABLE_PATH.fullmatch(self.path):
            raise ValueError(f"{self.path!r} is not the path of a table inside the store")


@dataclass(frozen=True)
class Source:
    name: str
    digest: str  # of the content
    options: dict[str, Any]  # how it was read or made
    rows: int  # before repeats were summed
    weights: str  # "counted" by dsmstore, or given as "whole" or "fractional" numbers
    files: dict[str, File]

    @property
    def id(self) -> str:
        return self.digest[:12]

    def supersedes(self, other: "Source") -> bool:
        """A table that is read again holds its earlier rows too, so adding the two would count those twice."""
        place = self.options.get("place")
        return self.digest == other.digest or (place is not None and place == other.options.get("place"))


@dataclass(frozen=True)
class Recipe:
    """How a space is made from the tuples."""

    weighting: str = "none"
    links: list[str] = field(default_factory=list)
    min_weight: float | None = None
    top_features: int | None = None


@dataclass(frozen=True)
class Space:
    recipe: Recipe
    files: dict[str, File]


@dataclass(frozen=True)
class Embedding:
    dimensions: int
    recipe: dict[str, Any]  # how it was made: the method, its settings, and the name and digest of each input
    files: dict[str, File]


@dataclass(frozen=True)
class Manifest:
    generation: int = 0
    tuples: int = 0  # distinct, over all sources
    sources: list[Source] = field(default_factory=list)
    spaces: dict[str, Space] = field(default_factory=dict)
    derived: dict[str, File] = field(default_factory=dict)  # from all sources: the is-a tables, and shared forms
    embeddings: dict[str, Embedding] = field(default_factory=dict)
    retired: dict[str, float] = field(default_factory=dict)  # path -> when a commit stopped using it

    def space(self, name: str) -> Space:
        if name not in self.spaces:
            raise unknown_choice("space", name, self.spaces)
        return self.spaces[name]

    def embedding(self, name: str) -> Embedding:
        if name not in self.embeddings:
            raise unknown_choice("embedding", name, self.embeddings or ["none yet"])
        return self.embeddings[name]

    def files(self) -> Iterator[File]:
        for source in self.sources:
            yield from source.files.values()
        for space in self.spaces.values():
            yield from space.files.values()
        for embedding in self.embeddings.values():
            yield from embedding.files.values()
        yield from self.derived.values()

    def tuple_files(self) -> list[File]:
        """The files whose sum is the store's tuples."""
        overlap = [self.derived["shared_forms"]] if "shared_forms" in self.derived else []
        return [source.files["tuples"] for source in self.sources] + overlap

    def to_json(self) -> str:
        return json.dumps({"dsmstore_format": FORMAT, **asdict(self)}, indent=1) + "\n"


def read_manifest(folder: Location) -> Manifest:
    folder = location(folder)
    path = folder / MANIFEST
    try:
        fields = json.loads(path.read_bytes())
        if (version := fields.pop("dsmstore_format")) > FORMAT:
            raise StoreError(f"{folder} has format {version}, and this release reads up to {FORMAT}. Upgrade dsmstore.")
        fields["sources"] = [Source(**_with_files(source)) for source in fields["sources"]]
        fields["spaces"] = {
            name: Space(**{**_with_files(space), "recipe": Recipe(**space["recipe"])})
            for name, space in fields["spaces"].items()
        }
        fields["derived"] = {role: File(**file) for role, file in fields.get("derived", {}).items()}
        embeddings = fields.get("embeddings", {})
        fields["embeddings"] = {name: Embedding(**_with_files(one)) for name, one in embeddings.items()}
        return Manifest(**fields)
    except (FileNotFoundError, NotADirectoryError):
        raise StoreError(f"{folder} is not a store. Make one with: dsmstore ingest STORE FILE") from None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise DamagedStoreError(
            f"{path} is damaged, or is not dsmstore's ({error!r}). Restore it from a copy."
        ) from None


def locate(folder: Location, file: File) -> Location:
    """The absolute path of a file, if it is there and has the size that it was written with."""
    path = folder.resolve() / file.path
    if not path.is_file() or path.stat().st_size != file.bytes:
        raise DamagedStoreError(f"{path} is missing or cut short. Run: dsmstore check {folder}")
    return path


def _with_files(fields: dict[str, Any]) -> dict[str, Any]:
    return {**fields, "files": {role: File(**file) for role, file in fields["files"].items()}}
