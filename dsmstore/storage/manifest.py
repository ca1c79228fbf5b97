"""The manifest: the one file that says what a store holds. docs/reference/format.md describes it."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from dsmstore.errors import DamagedStoreError, StoreError, unknown_choice
from dsmstore.formats.files.s3 import Location, location
from dsmstore.storage.migration import TABLE_UPGRADES, checksummed_fields, upgrade_manifest
from dsmstore.storage.records import load

FORMAT = 3
MANIFEST = "manifest.json"
TABLES = "tables"
TABLE_PATH = re.compile(TABLES + r"/[a-z]+-[0-9a-f]{16}\.(parquet|tsv)")
SCRATCH = ".dsmstore-scratch"
FIRST_COMMIT = f"{SCRATCH}/first-commit"  # marks an unfinished first write, as opposed to a lost manifest
DEFAULT_SPACE = DEFAULT_EMBEDDING = "default"
PRIOR_EMBEDDING = "prior"  # the vectors that the built-in model gives the store's terms
PATTERNS_ONLY = "patterns"  # the `weights` of a source that has only is-a pairs, which can be added to any other


@dataclass(frozen=True)
class File:
    """One table of the store."""

    path: str
    rows: int
    bytes: int
    sha256: str
    parts: str = field(default="", compare=False)  # the CRC-32 of each part, for readers that fetch only some parts
    upgrade: list[str] = field(default_factory=list, compare=False)  # set on an old table; see migration.py

    def __post_init__(self) -> None:
        if not TABLE_PATH.fullmatch(self.path):
            raise ValueError(f"{self.path!r} is not the path of a table inside the store")
        if not (0 <= self.rows < 2**53 and 0 <= self.bytes < 2**53):
            raise ValueError(f"{self.path} cannot have that size")
        if self.upgrade and self.upgrade[0] not in TABLE_UPGRADES:
            raise KeyError(self.upgrade[0])


@dataclass(frozen=True)
class Source:
    """What one command added from one file, folder or table."""

    name: str
    digest: str  # of the content
    options: dict[str, Any]  # how it was read or made
    rows: int  # tuples before repeats were summed, or sentences if the text is kept
    weights: str  # "counted" by dsmstore, or given as "whole" or "fractional" numbers
    files: dict[str, File]
    path: str | None = None  # the absolute path of a single file. Several files are listed in files["files"]
    documents: int = 0
    has_pages: bool = False  # whether it has a PDF, so that its text has the column `page`

    @property
    def id(self) -> str:
        return self.digest[:12]

    @property
    def is_corpus(self) -> bool:
        return "contexts" in self.options

    @property
    def keeps_text(self) -> bool:
        """Whether the store keeps this source's text. If so, its word-link-word counts are in `Manifest.text`."""
        return "text" in self.files


@dataclass(frozen=True)
class Origin:
    """A folder, glob, file or database table that `build` reads again when it is given no corpus."""

    name: str  # as the user first gave it. The names of its documents start with this
    path: str  # absolute, or a URL without its password
    options: dict[str, Any]  # the options that the user gave for it, such as the language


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
    settings: dict[str, Any] = field(default_factory=dict)  # only the options that the user gave, to make it again


@dataclass(frozen=True)
class Manifest:
    generation: int = 0
    tuples: int = 0  # distinct, over all sources
    sources: list[Source] = field(default_factory=list)
    spaces: dict[str, Space] = field(default_factory=dict)
    derived: dict[str, File] = field(default_factory=dict)  # the is-a tables and shared forms, made from all sources
    embeddings: dict[str, Embedding] = field(default_factory=dict)
    text: dict[str, File] = field(default_factory=dict)  # the tuples, sentences and forms of all the kept text
    hybrid: dict[str, File] = field(default_factory=dict)  # hybrid's index of the default space and embedding
    terms: dict[str, File] = field(default_factory=dict)  # the `listed` terms, the found `terms`, their `variants`
    decisions: File | None = None  # the log of reviewers' decisions
    taxonomy: dict[str, File] = field(default_factory=dict)  # the tables of the saved taxonomy
    origins: list[Origin] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)  # hashes of what `remove` took out, so that `build` leaves it out
    home: str = ""  # where the store was when the paths of sources and origins were recorded
    moved_lists: dict[str, str] = field(default_factory=dict)  # a term list's path in terms["listed"] -> its path now
    finds_terms: bool = False  # whether each change to the text also finds its terms
    needs_rebuild: bool = False  # whether an older release made the tables that come from the text
    retired: dict[str, float] = field(default_factory=dict)  # path -> when a commit stopped using it
    format: int = field(default=FORMAT, compare=False)  # the format of the file on disk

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
        for files in (self.text, self.derived, self.hybrid, self.terms, self.taxonomy):
            yield from files.values()
        if self.decisions:
            yield self.decisions

    @property
    def has_pages(self) -> bool:
        return any(source.has_pages for source in self.sources)

    def tuple_files(self) -> list[File]:
        """Return the files that add up to the store's tuples."""
        overlap = [self.derived["shared_forms"]] if "shared_forms" in self.derived else []
        return self._of_role("tuples") + overlap

    def form_files(self) -> list[File]:
        return self._of_role("forms")

    def sentence_files(self) -> list[File]:
        """Return the files of the sentences that state is-a pairs."""
        return self._of_role("sentences")

    def _of_role(self, role: str) -> list[File]:
        owners = [self.text, *(source.files for source in self.sources)]
        return [files[role] for files in owners if role in files]

    def to_json(self) -> bytes:
        # A file's name may not be valid Unicode, which JSON requires.
        fields = json.loads(json.dumps(asdict(self), ensure_ascii=False).encode(errors="replace"))
        del fields["format"]
        whole = {"dsmstore_format": FORMAT, "checksum": _digest(fields, FORMAT), **fields}
        return json.dumps(whole, indent=1, ensure_ascii=False).encode() + b"\n"


def read_manifest(folder: Location) -> Manifest:
    folder = location(folder)
    path = folder / MANIFEST
    if not path.is_file() and not has_lost_manifest(folder):
        raise StoreError(f"{folder} is not a store. Make one with `dsmstore build` or `dsmstore ingest`.")
    try:
        if not path.is_file() or leads_outside(folder, MANIFEST):
            raise ValueError("it is missing, or is a link")
        fields = json.loads(path.read_bytes())
        version, checksum = fields.pop("dsmstore_format"), fields.pop("checksum", None)
        matching = [known for known in range(1, FORMAT + 1) if checksum == _digest(fields, known)]
        if version > FORMAT and not matching:
            raise StoreError(f"{folder} has format {version}, and this release reads up to {FORMAT}. Upgrade dsmstore.")
        if version not in matching:
            raise ValueError("it does not match its checksum")
        upgrade_manifest(fields, version)
        return _complete(load(Manifest, fields | {"format": version}))
    except OSError as error:
        raise StoreError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = f"the entry {error} is missing or unknown" if isinstance(error, KeyError) else error
        cure = f"Restore it from a copy, or ingest {folder / TABLES}/tuples-*.parquet into a new store"
        raise DamagedStoreError(f"{path} is damaged, or is not dsmstore's: {cause}. {cure}.") from None


def removal_mark(name_or_digest: str) -> str:
    """Return what `Manifest.removed` holds for a removed document. It is a hash, so that the name is erased too."""
    return hashlib.sha256(name_or_digest.encode(errors="replace")).hexdigest()[:16]


def has_lost_manifest(folder: Location) -> bool:
    """Say whether a folder has the tables of a finished commit, but no manifest."""
    return (
        isinstance(folder, Path)
        and bool(table_files(folder))
        and not (folder / FIRST_COMMIT).exists()
        and not (folder / MANIFEST).is_file()
    )


def table_files(folder: Path) -> list[str]:
    """Return the tables that dsmstore wrote in a folder, whether or not they are in use."""
    names = (f"{TABLES}/{path.name}" for path in (folder / TABLES).glob("*") if not path.is_dir())
    return [] if leads_outside(folder, TABLES) else list(filter(TABLE_PATH.fullmatch, names))


def leads_outside(folder: Location, name: str) -> bool:
    return isinstance(folder, Path) and not Path(os.path.realpath(folder / name)).is_relative_to(folder.resolve())


def _digest(fields: dict[str, Any], version: int) -> str:
    covered = checksummed_fields(fields, version)
    return hashlib.sha256(json.dumps(covered, separators=(",", ":"), ensure_ascii=False).encode()).hexdigest()


def _complete(manifest: Manifest) -> Manifest:
    """Raise KeyError if a part of the store lacks a file that readers need."""
    needs = [
        (manifest.spaces.keys(), {DEFAULT_SPACE}),
        *((source.files.keys(), {"index" if source.keeps_text else "tuples"}) for source in manifest.sources),
        *((space.files.keys(), {"weights", "words", "links", "contexts"}) for space in manifest.spaces.values()),
        *((embedding.files.keys(), {"vectors"}) for embedding in manifest.embeddings.values()),
        (manifest.derived.keys(), {"isa_words"} if "isa" in manifest.derived else set()),
        (manifest.text.keys(), {"inflections" for source in manifest.sources if source.keeps_text}),
    ]
    for present, needed in needs:
        if missing := needed - present:
            raise KeyError(min(missing))
    return manifest
