"""The store that is shown, at its latest commit."""

import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from dsmstore import Store
from dsmstore.errors import UsageError
from dsmstore.explorer.notes import taking_notes
from dsmstore.formats.files.streams import extension
from dsmstore.formats.pages.tree import tree_data


@dataclass(frozen=True)
class Arrangement:
    """What the Taxonomy screen shows. These are options of `Store.taxonomy`."""

    terms: Path | None = None
    extend: Path | None = None
    root: str | None = None
    k: int | None = None
    language: str | None = None
    encoding: str | None = None

    def files(self) -> list[Path]:
        return [path for path in (self.terms, self.extend) if path]

    def downloads(self) -> dict[str, str]:
        """Titles by extension. SKOS would keep only a part of an OBO file that is extended."""
        is_obo = self.extend is not None and extension(self.extend) == ".obo"
        thesaurus = {"obo": "OBO"} if is_obo else {"ttl": "SKOS"}
        return thesaurus | {"xlsx": "Sheet", "csv": "CSV", "html": "Page"}


@dataclass(frozen=True, eq=False)
class Contents:
    """Of one commit."""

    info: pl.DataFrame
    methods: list[str]

    def names(self, kind: str) -> list[str]:
        return self.info.filter(kind=kind)["name"].to_list()

    @property
    def has_text(self) -> bool:
        return bool(self.names("text"))


class Explored:
    """`path` is the store's as it was typed, for the commands that the screens show."""

    def __init__(self, store: Store, path: str, arrangement: Arrangement) -> None:
        self.store, self.path, self.arrangement = store, path, arrangement
        self._contents: Contents | None = None
        self._taxonomy: tuple[object, dict[str, Any]] | None = None
        self._catching_up, self._arranging, self._deciding = threading.Lock(), threading.Lock(), threading.Lock()

    def catch_up(self) -> Contents:
        """Each request begins here, so that a write from elsewhere shows. What was read is kept until there is one."""
        with self._catching_up:
            if self._contents is None or not self.store.is_current():
                self._contents = None
                self.store.refresh()
                self._contents = Contents(self.store.info(), self.store.methods())
            return self._contents

    def taxonomy(self) -> dict[str, Any]:
        """With the decisions that it obeys. It is built again when the store or one of its files has changed."""
        with self._arranging:
            contents = self.catch_up()
            if not (self.arrangement.terms or contents.has_text):
                raise UsageError("The store has no text to find terms in. Start dsmstore ui again with --terms FILE.")
            version = contents, [path.stat().st_mtime_ns for path in self._local_files()]
            if self._taxonomy is None or self._taxonomy[0] != version:
                decisions = self.store.review().to_dicts()
                with taking_notes() as notes:
                    hierarchy = self.store.hierarchy(**vars(self.arrangement), evidence=True)
                self._taxonomy = version, tree_data(hierarchy) | {"decisions": decisions, "notes": notes}
            return self._taxonomy[1]

    def decide(self, sheet: pl.DataFrame) -> pl.DataFrame:
        with self._deciding:
            decisions = self.store.review(sheet)
            with self._catching_up:
                self._contents = None
            return decisions

    def _local_files(self) -> list[Path]:
        return [path for path in self.arrangement.files() if path.exists()]
