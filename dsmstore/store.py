"""The Python API. It mirrors the commands and holds no logic.

What a method needs is imported when it is called, so that `import dsmstore` and `--help` stay instant.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, Literal, ParamSpec, Self, TypeVar

if TYPE_CHECKING:
    import duckdb
    import polars as pl

    from dsmstore.discovery.evidence import Reader
    from dsmstore.discovery.methods import Name, Names
    from dsmstore.discovery.quick import Quick
    from dsmstore.engines.duck import Session
    from dsmstore.warehouses.cluster import Cluster

Pathish = str | PathLike[str]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _diagnosed(
    read: Callable[Concatenate[Store, Arguments], Result],
) -> Callable[Concatenate[Store, Arguments], Result]:
    @functools.wraps(read)
    def method(store: Store, /, *arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        from dsmstore.storage.damage import diagnosing

        with diagnosing(store._folder, store._manifest):
            return read(store, *arguments, **options)

    return method


class Store:
    """A store as it was when it was opened or last written to through this object.

    Inputs may be paths, or polars, pandas or Arrow tables. Results are polars frames.
    """

    def __init__(
        self,
        path: Pathish,
        space: str = "default",
        threads: int | None = None,
        memory_limit: str | None = None,
        embedding: str | None = None,
    ) -> None:
        from dsmstore.formats.files.s3 import location

        self.path = location(path)
        self._folder = self.path.absolute() if isinstance(self.path, Path) else Path(path)
        self._space, self._embedding, self._limits = space, embedding, (threads, memory_limit)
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
        if self._embedding is not None:
            self._manifest.embedding(self._embedding)
        self._open: dict[tuple[str, str | None], Reader] = {}
        self._quicks: dict[int, Quick] = {}

    def close(self) -> None:
        self._quicks.clear()
        while self._open:
            self._open.popitem()[1].session.close()

    @property
    def connection(self) -> duckdb.DuckDBPyConnection:
        """A DuckDB connection with the views and macros loaded. `sql` uses the same one."""
        session = self._reader(None).session
        session.create()
        return session.connection

    @_diagnosed
    def score(
        self,
        pairs: Any,
        measures: Names = None,
        *,
        space: str | None = None,
        embedding: str | None = None,
        encoding: str | None = None,
    ) -> pl.DataFrame:
        """Score one (hyponym, hypernym) tuple, a list of them, a table or a file.

        `measures` are names or paths of .sql files, and default to the five of Lenci & Benotto.
        """
        from dsmstore.discovery.score import score

        reader = self._reader(space, embedding)
        quick = self._quick(reader).score(pairs, measures)
        return score(reader, pairs, measures, encoding).frame() if quick is None else quick

    @_diagnosed
    def discover(
        self,
        terms: Any = None,
        method: Name | None = None,
        k: int = 10,
        *,
        candidates: Any = None,
        hyponyms: bool = False,
        any_pos: bool = False,
        semeval: bool = False,
        evidence: bool = False,
        examples: Any = None,
        space: str | None = None,
        embedding: str | None = None,
        encoding: str | None = None,
    ) -> pl.DataFrame:
        """The top k hypernyms of a term, a list, a table or a file (as a `Path`); with None, of every word.

        With `semeval`, each given term has one row, with a list of `answers` that `evaluate_semeval` takes.
        `examples` is a tuple of (terms, gold), or a file, table or list of known pairs.
        """
        from dsmstore.discovery.discover import discover

        reader = self._reader(space, embedding)
        plain = candidates is None and examples is None and not (semeval or evidence)
        if plain and (quick := self._quick(reader).discover(terms, method, k, hyponyms, any_pos)) is not None:
            return quick
        return discover(
            reader, terms, method, k, candidates, hyponyms, any_pos, encoding, semeval, evidence, examples
        ).frame()

    @_diagnosed
    def cross_validate(
        self,
        examples: Any,
        *,
        candidates: Any = None,
        space: str | None = None,
        embedding: str | None = None,
        encoding: str | None = None,
    ) -> pl.DataFrame:
        """How well `discover` answers the examples' own terms, with and without the other examples."""
        from dsmstore.evaluation.cross_validation import cross_validate

        return cross_validate(self._reader(space, embedding), examples, candidates, encoding)

    @_diagnosed
    def explain(
        self,
        hyponym: str,
        hypernym: str,
        measures: Names = None,
        *,
        top: int = 10,
        space: str | None = None,
        embedding: str | None = None,
    ) -> pl.DataFrame:
        """The scores both ways, is-a sentences, the votes for the pair, and the top features of each word and both."""
        from dsmstore.discovery.explain import explain

        return explain(self._reader(space, embedding), hyponym, hypernym, measures, top).frame()

    @_diagnosed
    def taxonomy(
        self,
        terms: Any,
        *,
        min_score: float | None = None,
        parents: int = 1,
        evidence: bool = False,
        examples: Any = None,
        output: Pathish | None = None,
        format: str | None = None,
        base_iri: str | None = None,
        space: str | None = None,
        embedding: str | None = None,
        encoding: str | None = None,
    ) -> pl.DataFrame:
        """The edges of a hierarchy of a list, table or file of terms. `output` gets it as skos, dot or tree."""
        from dsmstore.discovery.taxonomy import taxonomy
        from dsmstore.formats.outputs.hierarchy import drawing_writer

        write = drawing_writer(output, format, base_iri, terms)
        found = taxonomy(self._reader(space, embedding), terms, min_score, parents, evidence, examples, encoding)
        write(found.hierarchy())
        return found.edges.frame()

    @_diagnosed
    def sql(
        self,
        /,
        query: str,
        parameters: Any = None,
        *,
        measures: Names = None,
        space: str | None = None,
        embedding: str | None = None,
        **tables: Any,
    ) -> pl.DataFrame:
        """Run SQL. `measures` are .sql files to use as macros, and other keywords name tables to read."""
        from dsmstore.surface.query import sql_frame

        return sql_frame(self._reader(space, embedding), query, parameters, measures, tables)

    @_diagnosed
    def evaluate_bless(
        self,
        gold: Any,
        measures: Names = None,
        *,
        table: Literal["ap", "differences", "nearest", "tukey"] = "ap",
        plot: Pathish | None = None,
        report: Pathish | None = None,
        space: str | None = None,
        embedding: str | None = None,
        encoding: str | None = None,
    ) -> pl.DataFrame:
        """Repeat Lenci & Benotto's experiment, and give one of its tables."""
        from dsmstore.evaluation.bless import evaluate_bless

        return evaluate_bless(self._reader(space, embedding), gold, measures, table, plot, report, encoding)

    @_diagnosed
    def evaluate_pairs(
        self,
        gold: Any,
        measures: Names = None,
        *,
        table: Literal["metrics", "differences"] = "metrics",
        samples: int = 2000,
        seed: int = 0,
        space: str | None = None,
        embedding: str | None = None,
        encoding: str | None = None,
    ) -> pl.DataFrame:
        """Hold measures against labelled or graded pairs."""
        from dsmstore.evaluation.pairs import evaluate_pairs

        return evaluate_pairs(self._reader(space, embedding), gold, measures, table, samples, seed, encoding)

    def export(
        self,
        destination: Pathish,
        to: str,
        *,
        replace: bool = False,
        schema: str | None = None,
        query: str | None = None,
        table: str | None = None,
        space: str | None = None,
        embedding: str | None = None,
    ) -> None:
        """Write the store for another engine. `to` is parquet, duckdb, postgres, spark or dbt.

        With `query`, only its rows go to PostgreSQL, as `table`.
        """
        from dsmstore.warehouses.exports import export

        chosen = space or self._space, embedding or self._embedding
        export(self._folder, self._manifest, self._session(), destination, to, replace, schema, *chosen, query, table)

    def info(self) -> pl.DataFrame:
        """A row for the store, for each source, for each space and for each embedding."""
        from dsmstore.surface.description import info

        return info(self._session(), str(self.path), self._manifest).frame()

    def spaces(self) -> pl.DataFrame:
        from dsmstore.surface.description import list_spaces

        return list_spaces(self._session(), self._manifest).frame()

    def ingest(self, *sources: Any, **options: Any) -> None:
        """Append tuples. The options are those of `dsmstore.ingest`."""
        ingest(self._folder, *sources, **self._with_limits(options))
        self.refresh()

    def extract(self, *corpora: Any, **options: Any) -> None:
        """Append a corpus's tuples. The options are those of `dsmstore.extract`."""
        extract(self._folder, *corpora, **self._with_limits(options))
        self.refresh()

    def remove(self, source: Pathish, *others: Pathish) -> None:
        """Take out sources, each by its path, file name or id."""
        from dsmstore.updates.sources import remove

        remove(self._folder, self._session(), *map(str, (source, *others)))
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

    def train(self, *corpora: Any, **options: Any) -> None:
        """Train an embedding. The options are those of `dsmstore.train`."""
        train(self._folder, *corpora, **self._with_limits(options))
        self.refresh()

    def import_vectors(self, source: Any, **options: Any) -> None:
        """Add an embedding from a file or table. The options are those of `dsmstore.import_vectors`."""
        import_vectors(self._folder, source, **self._with_limits(options))
        self.refresh()

    @_diagnosed
    def export_vectors(self, path: Pathish, *, name: str | None = None, format: str | None = None) -> None:
        """Write an embedding as word2vec, binary, glove, fasttext or parquet; by default, as the extension says."""
        from dsmstore.surface.vector_export import export_vectors

        export_vectors(self._reader(None, name).embedding, Path(path), format)

    def svd(self, *, name: str = "svd", space: str | None = None, dimensions: int = 300) -> None:
        """Make an embedding from a space."""
        from dsmstore.updates.vectors import svd_vectors

        svd_vectors(self._folder, self._session(), name, space or self._space, dimensions)
        self.refresh()

    def retrofit(
        self, taxonomy: Any = None, *, init: str | None = None, name: str = "retrofit", encoding: str | None = None
    ) -> None:
        """Make an embedding by fitting `init` to a file or table of pairs, or else to the store's isa tuples."""
        from dsmstore.updates.vectors import retrofit_vectors

        retrofit_vectors(self._folder, self._session(), taxonomy, init or self._embedding, name, encoding)
        self.refresh()

    def drop_vectors(self, name: str) -> None:
        from dsmstore.updates.vectors import drop_vectors

        drop_vectors(self._folder, self._session(), name)
        self._embedding = None if self._embedding == name else self._embedding
        self.refresh()

    def check(self, *, rebuild: bool = False) -> None:
        """Raise DamagedStoreError unless every file matches its checksum. `rebuild` first remakes what is derived."""
        if rebuild:
            from dsmstore.updates import repair

            repair.rebuild(self._folder, self._session())
            self.refresh()
        else:
            from dsmstore.storage.damage import check

            check(self._folder)

    def vacuum(self, keep_hours: float = 24) -> None:
        """Delete the files that no commit of the last `keep_hours` has used."""
        from dsmstore.storage.maintenance import vacuum

        vacuum(self._folder, keep_hours)
        self.refresh()

    def _with_limits(self, options: dict[str, Any]) -> dict[str, Any]:
        return dict(zip(("threads", "memory_limit"), self._limits, strict=True)) | options

    def _session(self) -> Session:
        from dsmstore.engines.duck import Session

        return Session(*self._limits)

    def _quick(self, reader: Reader) -> Quick:
        from dsmstore.discovery.quick import Quick

        if id(reader) not in self._quicks:
            self._quicks[id(reader)] = Quick(reader)
        return self._quicks[id(reader)]

    def _reader(self, space: str | None, embedding: str | None = None) -> Reader:
        from dsmstore.surface.catalog import open_reader

        names = space or self._space, embedding or self._embedding
        if names not in self._open:
            self._open[names] = open_reader(self._folder, self._manifest, self._session(), *names)
        return self._open[names]


def open(
    path: Pathish,
    *,
    space: str = "default",
    embedding: str | None = None,
    threads: int | None = None,
    memory_limit: str | None = None,
) -> Store:
    """Open a store. Its methods read `space` and `embedding` unless they are told others."""
    return Store(path, space, threads, memory_limit, embedding)


def ingest(
    path: Pathish,
    *sources: Any,
    weighting: str | None = None,
    input_format: str | None = None,
    columns: str | Sequence[str | int] | None = None,
    encoding: str | None = None,
    skip_bad_rows: bool = False,
    table: str | None = None,
    query: str | None = None,
    threads: int | None = None,
    memory_limit: str | None = None,
) -> Store:
    """Add tuple files or tables to a store, which is made if it does not exist, and open it.

    A source may also be an s3:// URL or, with a `table` or `query`, a DuckDB file or a postgresql:// URL.
    """
    from dsmstore.engines.duck import Session
    from dsmstore.updates.sources import ingest

    session = Session(threads, memory_limit)
    ingest(Path(path), session, sources, weighting, input_format, columns, encoding, skip_bad_rows, table, query)
    return Store(path, threads=threads, memory_limit=memory_limit)


def extract(
    path: Pathish, *corpora: Any, threads: int | None = None, memory_limit: str | None = None, **options: Any
) -> Store:
    """Add the contexts and is-a pairs of corpora to a store, which is made if it does not exist, and open it.

    A corpus is a file, folder, glob or table. `terms` is a file or table, or a list of files, tables and lists of
    strings. The other options are the command's: contexts, window, direction, min_count, skip_function_words, counts,
    patterns, sentences, spacy, language, weighting, keep_case, keep_plurals, input_format, text_column and encoding.
    """
    from dsmstore.engines.duck import Session
    from dsmstore.updates.extraction import Settings, extract

    extract(Path(path), Session(threads, memory_limit), corpora, Settings(**options))
    return Store(path, threads=threads, memory_limit=memory_limit)


def train(
    path: Pathish, *corpora: Any, threads: int | None = None, memory_limit: str | None = None, **options: Any
) -> Store:
    """Train an embedding into a store, which is made if it does not exist, and open it.

    The options are the command's: name, preset, terms, method, taxonomy, init, dimensions, epochs, seed and so on.
    """
    from dsmstore.engines.duck import Session
    from dsmstore.updates.training import train

    train(Path(path), Session(threads, memory_limit), corpora, **options)
    return Store(path, threads=threads, memory_limit=memory_limit)


def import_vectors(
    path: Pathish,
    source: Any,
    *,
    name: str = "default",
    encoding: str | None = None,
    skip_bad_rows: bool = False,
    threads: int | None = None,
    memory_limit: str | None = None,
) -> Store:
    """Add a vector file or table to a store, which is made if it does not exist, and open it."""
    from dsmstore.engines.duck import Session
    from dsmstore.updates.vectors import import_vectors

    import_vectors(Path(path), Session(threads, memory_limit), source, name, encoding, skip_bad_rows)
    return Store(path, threads=threads, memory_limit=memory_limit)


def evaluate_semeval(gold: Any, predictions: Any, *, encoding: str | None = None) -> pl.DataFrame:
    """The metrics of SemEval-2018 Task 9, in percent. Each input is a file, or a list of hypernyms for each term."""
    from dsmstore.evaluation.semeval import evaluate_semeval

    return evaluate_semeval(gold, predictions, encoding)


def spark(
    source: Any,
    *,
    master: str | None = None,
    space: str = "default",
    threads: int | None = None,
    memory_limit: str | None = None,
) -> Cluster:
    """Read a store, a Parquet table of tuples or a Spark frame with Spark, to `weigh`, `score` and `discover` there."""
    from dsmstore.warehouses.cluster import Cluster

    return Cluster(source, master, space, threads, memory_limit)


def measures(*, columns: bool = False) -> pl.DataFrame:
    """The built-in measures or, with `columns`, what a measure of your own can read."""
    from dsmstore.discovery.methods import list_columns, list_measures
    from dsmstore.engines.duck import Session

    return (list_columns if columns else list_measures)(Session()).frame()
