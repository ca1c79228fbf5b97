"""The store that the explorer shows, kept at its latest commit."""

import threading
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from dsmstore import Store
from dsmstore.formats.files.streams import extension


@dataclass(frozen=True)
class Arrangement:
    """The options of `Store.taxonomy` that say what the Taxonomy screen shows."""

    terms: Path | None = None
    extend: Path | None = None
    root: str | None = None
    k: int | None = None
    language: str | None = None
    encoding: str | None = None
    categories: Path | None = None
    base_iri: str | None = None

    def files(self) -> list[Path]:
        return [path for path in (self.terms, self.extend, self.categories) if path]

    def downloads(self) -> dict[str, str]:
        """Return the title of each download by its extension. An OBO or OWL file that is extended keeps its format."""
        own = extension(self.extend).removeprefix(".") if self.extend else ""
        thesaurus = {own: own.upper()} if own in ("obo", "owl") else {"ttl": "SKOS"}
        return thesaurus | {"xlsx": "Sheet", "csv": "CSV", "html": "Page"}


@dataclass(frozen=True, eq=False)
class Contents:
    """What one commit of the store holds."""

    info: pl.DataFrame
    methods: list[str]

    def names(self, kind: str) -> list[str]:
        return self.info.filter(kind=kind)["name"].to_list()

    @property
    def has_text(self) -> bool:
        return bool(self.names("text"))


class Explored:
    """The store that the explorer shows. `path` is as the user typed it, for the commands that the screens display."""

    def __init__(self, store: Store, path: str, arrangement: Arrangement) -> None:
        self.store, self.path, self.arrangement = store, path, arrangement
        self._contents: Contents | None = None
        self._lock = threading.RLock()

    def refresh(self) -> None:
        """Move to the latest commit. Each request begins here, so that a write from the command line shows."""
        with self._lock:
            if not self.store.is_current():
                self._contents = None
                self.store.refresh()

    def catch_up(self) -> Contents:
        """Refresh, and return what the store holds."""
        with self._lock:
            self.refresh()
            self._contents = self._contents or Contents(self.store.info(), self.store.methods())
            return self._contents

    def forget_contents(self) -> None:
        """Call this after a write by the explorer itself, which `refresh` does not notice."""
        with self._lock:
            self._contents = None
