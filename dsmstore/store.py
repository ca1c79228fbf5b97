"""The Python API. It mirrors the commands and holds no logic.

What a method needs is imported when it is called, so that `import dsmstore` and `--help` stay instant.
"""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

if TYPE_CHECKING:
    import duckdb
    import polars as pl

    from dsmstore.discovery.evidence import Reader
    from dsmstore.discovery.methods import Name, Names
    from dsmstore.engines.duck import Session

Pathish = str | PathLike[str]


class Store:
    """A store as it was when it was opened or last written to through this object.

    Inputs may be paths, or polars, pandas or Arrow tables. Results are polars frames.
    """

    def __init__(
        self, path: Pathish, space: str = "default", threads: int | None = None, memory_limit: str | None = None
    ) -> None:
        self.path = Path(path)
        self._folder, self._space, self._limits = self.path.absolute(), space, (threads, memory_limit)
        self.refresh()

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r}, space={self._space!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def refresh(self) -> None:
        """Move to the store's latest commit. `connection` is a new one from then on."""
        from dsmstore.storage.manifest import read_manifest

        self._manifest = read_manifest(self._folder)
        self._manifest.space(self._space)
        self._open: dict[str, Reader] = {}

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].session.close()

    @property
    def connection(self) -> duckdb.DuckDBPyConnection:
        """A DuckDB connection with the views and macros loaded. `sql` uses the same one."""
        session = self._reader(None).session
        session.create()
        return session.connection

    def score(
        self, pairs: Any, measures: Names = None, *, space: str | None = None, encoding: str | None = None
    ) -> pl.DataFrame:
        """Score one (hyponym, hypernym) tuple, a list of them, a table or a file.

        `measures` are names or paths of .sql files, and default to the five of Lenci & Benotto.
        """
        from dsmstore.discovery.score import score

        return score(self._reader(space), pairs, measures, encoding).frame()

    def discover(
        self,
        terms: Any = None,
        method: Name | None = None,
        k: int = 10,
        *,
        candidates: Any = None,
        hyponyms: bool = False,
        any_pos: bool = False,
        space: str | None = None,
        encoding: str | None = None,
    ) -> pl.DataFrame:
        """The top k hypernyms of a term, a list, a table or a file (as a `Path`); with None, of every word."""
        from dsmstore.discovery.discover import discover

        return discover(self._reader(space), terms, method, k, candidates, hyponyms, any_pos, encoding).frame()

    def explain(
        self, hyponym: str, hypernym: str, measures: Names = None, *, top: int = 10, space: str | None = None
    ) -> pl.DataFrame:
        """The scores both ways, and the top features that the words share and that only one has."""
        from dsmstore.discovery.explain import explain

        return explain(self._reader(space), hyponym, hypernym, measures, top).frame()

    def sql(
        self, query: str, parameters: Any = None, *, measures: Names = None, space: str | None = None, **tables: Any
    ) -> pl.DataFrame:
        """Run SQL. `measures` are .sql files to use as macros, and other keywords name tables to read."""
        from dsmstore.surface.query import sql_frame

        return sql_frame(self._reader(space), query, parameters, measures, tables)

    def evaluate_bless(
        self,
        gold: Any,
        measures: Names = None,
        *,
        table: Literal["ap", "nearest", "tukey"] = "ap",
        plot: Pathish | None = None,
        report: Pathish | None = None,
        space: str | None = None,
        encoding: str | None = None,
    ) -> pl.DataFrame:
        """Repeat Lenci & Benotto's experiment, and give one of its tables."""
        from dsmstore.evaluation.bless import evaluate_bless

        return evaluate_bless(self._reader(space), gold, measures, table, plot, report, encoding)

    def evaluate_pairs(
        self,
        gold: Any,
        measures: Names = None,
        *,
        table: Literal["metrics", "differences"] = "metrics",
        samples: int = 2000,
        seed: int = 0,
        space: str | None = None,
        encoding: str | None = None,
    ) -> pl.DataFrame:
        """Hold measures against labelled or graded pairs."""
        from dsmstore.evaluation.pairs import evaluate_pairs

        return evaluate_pairs(self._reader(space), gold, measures, table, samples, seed, encoding)

    def info(self) -> pl.DataFrame:
        """A row for the store, for each source and for each space."""
        from dsmstore.surface.description import info

        return info(self._session(), str(self.path), self._manifest).frame()

    def spaces(self) -> pl.DataFrame:
        from dsmstore.surface.description import list_spaces

        return list_spaces(self._session(), self._manifest).frame()

    def ingest(self, *sources: Any, **options: Any) -> None:
        """Append tuples. The options are those of `dsmstore.ingest`."""
        options = dict(zip(("threads", "memory_limit"), self._limits, strict=True)) | options
        ingest(self._folder, *sources, **options)
        self.refresh()

    def extract(self, *corpora: Any, **options: Any) -> None:
        """Append a corpus's tuples. The options are those of `dsmstore.extract`."""
        options = dict(zip(("threads", "memory_limit"), self._limits, strict=True)) | options
        extract(self._folder, *corpora, **options)
        self.refresh()

    def remove(self, source: Pathish) -> None:
        """Take out a source, by its path, file name or id."""
        from dsmstore.updates.sources import remove

        remove(self._folder, self._session(), str(source))
        self.refresh()

    def space(
        self,
        name: str,
        *,
        weighting: str | None = None,
        links: str | Sequence[str] = (),
        min_weight: float | None = None,
        top_features: int | None = None,
    ) -> None:
        """Build a named space, or replace it."""
        from dsmstore.updates.spaces import put_space

        put_space(self._folder, self._session(), name, weighting, links, min_weight, top_features)
        self.refresh()

    def drop_space(self, name: str) -> None:
        from dsmstore.updates.spaces import drop_space

        drop_space(self._folder, self._session(), name)
        self._space = "default" if self._space == name else self._space
        self.refresh()

    def check(self) -> None:
        """Raise DamagedStoreError unless every file matches its checksum."""
        from dsmstore.storage.maintenance import check

        check(self._folder)

    def vacuum(self, keep_hours: float = 24) -> None:
        """Delete the files that no commit of the last `keep_hours` has used."""
        from dsmstore.storage.maintenance import vacuum

        vacuum(self._folder, keep_hours)
        self.refresh()

    def _session(self) -> Session:
        from dsmstore.engines.duck import Session

        return Session(*self._limits)

    def _reader(self, space: str | None) -> Reader:
        from dsmstore.surface.catalog import open_reader

        name = space or self._space
        if name not in self._open:
            self._open[name] = open_reader(self._folder, self._manifest, self._session(), name)
        return self._open[name]


def open(
    path: Pathish, *, space: str = "default", threads: int | None = None, memory_limit: str | None = None
) -> Store:
    """Open a store. `space` is the one that its methods read unless they are told another."""
    return Store(path, space, threads, memory_limit)


def ingest(
    path: Pathish,
    *sources: Any,
    weighting: str | None = None,
    input_format: str | None = None,
    columns: str | Sequence[str | int] | None = None,
    encoding: str | None = None,
    skip_bad_rows: bool = False,
    threads: int | None = None,
    memory_limit: str | None = None,
) -> Store:
    """Add tuple files or tables to a store, which is made if it does not exist, and open it."""
    from dsmstore.engines.duck import Session
    from dsmstore.updates.sources import ingest

    ingest(
        Path(path), Session(threads, memory_limit), sources, weighting, input_format, columns, encoding, skip_bad_rows
    )
    return Store(path, threads=threads, memory_limit=memory_limit)


def extract(
    path: Pathish, *corpora: Any, threads: int | None = None, memory_limit: str | None = None, **options: Any
) -> Store:
    """Add the contexts and is-a pairs of corpora to a store, which is made if it does not exist, and open it.

    A corpus is a file, folder, glob or table. `terms` is a file or table, or a list of files, tables and lists of
    strings. The other options are the command's: contexts, window, direction, min_count, skip_function_words, counts,
    patterns, spacy, language, weighting, keep_case, keep_plurals, input_format, text_column and encoding.
    """
    from dsmstore.engines.duck import Session
    from dsmstore.updates.extraction import Settings, extract

    extract(Path(path), Session(threads, memory_limit), corpora, Settings(**options))
    return Store(path, threads=threads, memory_limit=memory_limit)


def measures(*, columns: bool = False) -> pl.DataFrame:
    """The built-in measures or, with `columns`, what a measure of your own can read."""
    from dsmstore.discovery.methods import list_columns, list_measures
    from dsmstore.engines.duck import Session

    return (list_columns if columns else list_measures)(Session()).frame()
