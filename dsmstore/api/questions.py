"""The methods that read a store."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from dsmstore.api.exploring import Exploring
from dsmstore.arguments import Examples, Methods, Pairs, Parameters, Pathish, Table, Terms

if TYPE_CHECKING:
    import duckdb
    import polars as pl


class Questions(Exploring):
    def score(
        self,
        pairs: Pairs,
        measures: Methods | None = None,
        *,
        background: Pathish | None = None,
        space: str | None = None,
        embedding: str | None = None,
        encoding: str | None = None,
    ) -> pl.DataFrame:
        """Score one (hyponym, hypernym) tuple, a list of them, a table or a file.

        `measures` are names or paths of .sql files, and default to the five of Lenci & Benotto.
        With `background`, the path of a larger store to lean on, they default to hybrid.
        """
        with self._reading(space, embedding) as reader, self._leaning_on(background) as behind:
            from dsmstore.discovery.score import ask

            return self._result(ask(reader, pairs, measures, behind, encoding))

    def discover(
        self,
        terms: Terms | None = None,
        method: Pathish | None = None,
        k: int = 10,
        *,
        candidates: Terms | None = None,
        hyponyms: bool = False,
        any_pos: bool = False,
        semeval: bool = False,
        evidence: bool = False,
        examples: Examples | None = None,
        background: Pathish | None = None,
        space: str | None = None,
        embedding: str | None = None,
        encoding: str | None = None,
    ) -> pl.DataFrame:
        """The top k hypernyms of a term, a list, a table or a file (as a `Path`); with None, of every word.

        With `semeval`, each given term has one row, with a list of `answers` that `evaluate_semeval` takes.
        `examples` is a tuple of (terms, gold), or a file, table or list of known pairs.
        `background` is the path of a larger store to lean on. A table of terms may have a `definition` column.
        """
        with self._reading(space, embedding) as reader, self._leaning_on(background) as behind:
            from dsmstore.discovery.discover import ask

            rows = ask(
                reader,
                terms,
                method,
                k,
                candidates=candidates,
                hyponyms=hyponyms,
                any_pos=any_pos,
                semeval=semeval,
                evidence=evidence,
                examples=examples,
                background=behind,
                encoding=encoding,
            )
            return self._result(rows)

    def explain(
        self,
        hyponym: str,
        hypernym: str,
        measures: Methods | None = None,
        *,
        top: int = 10,
        background: Pathish | None = None,
        space: str | None = None,
        embedding: str | None = None,
    ) -> pl.DataFrame:
        """The scores both ways, is-a sentences, the votes for the pair, and the top features of each word and both."""
        from dsmstore.discovery.explain import explain
        from dsmstore.formats.pages.notebook import pair_cell

        with self._reading(space, embedding) as reader, self._leaning_on(background) as behind:
            rows = explain(reader, hyponym, hypernym, measures, top, behind)
            return self._result(rows, partial(pair_cell, rows, hyponym, hypernym, self.spellings))

    def sql(
        self,
        /,
        query: str,
        parameters: Parameters | None = None,
        *,
        measures: Methods | None = None,
        space: str | None = None,
        embedding: str | None = None,
        **tables: Table,
    ) -> pl.DataFrame:
        """Run SQL. `measures` are .sql files to use as macros, and other keywords name tables to read."""
        with self._reading(space, embedding) as reader:
            return self._result(self._catalog(reader).table(query, parameters, measures, tables))

    @property
    def connection(self) -> duckdb.DuckDBPyConnection:
        """A DuckDB connection with the views and macros loaded. `sql` uses the same one."""
        session = self._catalog(self._reader()).session
        session.create()
        return session.connection

    def info(self) -> pl.DataFrame:
        """A row for the store, for each source, for each space and for each embedding."""
        from dsmstore.catalog.description import info

        return self._result(info(self._session(), str(self.path), self._manifest))

    def spaces(self) -> pl.DataFrame:
        """A row for each space, with how it was made."""
        from dsmstore.catalog.description import list_spaces

        return self._result(list_spaces(self._session(), self._manifest))

    def export_vectors(self, path: Pathish, *, name: str | None = None, format: str | None = None) -> None:
        """Write an embedding as word2vec, binary, glove, fasttext or parquet; by default, as the extension says."""
        from dsmstore.catalog.vector_export import export_vectors

        with self._reading(embedding=name) as reader:
            export_vectors(reader.embedding, Path(path), format)

    def export(
        self,
        destination: Pathish,
        to: str,
        *,
        replace: bool = False,
        hypernyms: int | None = None,
        hyponyms: int | None = None,
        text: bool = False,
        schema: str | None = None,
        query: str | None = None,
        table: str | None = None,
        space: str | None = None,
        embedding: str | None = None,
    ) -> None:
        """Write the store for another engine. `to` is parquet, duckdb, postgres, spark or dbt.

        `hypernyms` and `hyponyms` say how many of hybrid's answers to write for each word.
        With `text`, the store's text goes too. With `query`, only its rows go to PostgreSQL, as `table`.
        """
        from dsmstore.warehouses.exports import export

        export(
            self._folder,
            self._manifest,
            self._session(),
            destination,
            to,
            replace=replace,
            hypernyms=hypernyms,
            hyponyms=hyponyms,
            text=text,
            schema=schema,
            space=space or self._space,
            embedding=embedding or self._embedding,
            query=query,
            table=table,
        )
