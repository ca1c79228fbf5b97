"""The methods that read a store."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from dsmstore.api.exploring import Exploring
from dsmstore.api.options import (
    Argument,
    Background,
    Embedding,
    Encoding,
    Evidence,
    Flag,
    Measures,
    Option,
    Prior,
    Space,
    keywords,
)
from dsmstore.arguments import Examples, Methods, Pairs, Parameters, Pathish, Table, Terms

if TYPE_CHECKING:
    import duckdb
    import polars as pl


class Questions(Exploring):
    def score(
        self,
        pairs: Pairs,
        measures: Measures = None,
        *,
        background: Background = None,
        prior: Prior = True,
        space: Space = None,
        embedding: Embedding = None,
        encoding: Encoding = None,
    ) -> "pl.DataFrame":
        """Score how likely one word is a kind of another.

        The default measures are the five of Lenci & Benotto or, with a background store, hybrid.
        A pair with an unknown word scores NULL.

        In Python, `pairs` is one (hyponym, hypernym) tuple, a list of them, a table or a file.

        Examples:
          dsmstore score wiki lion animal
          dsmstore score wiki --pairs pairs.tsv -m invcl -m balapinc -o scores.parquet
        """
        from dsmstore.discovery.score import ask

        with self._reading(space, embedding, prior) as reader, self._background(background, reader) as behind:
            return self._result(ask(reader, pairs, measures, behind, encoding))

    def discover(
        self,
        terms: Annotated[Terms | None, Option("FILE", "A file of terms; - is standard input.", Path)] = None,
        method: Annotated[
            Pathish | None,
            Option("METHOD", "A measure's name, or your own .sql file.", names=("--method", "--measure", "-m")),
        ] = None,
        k: Annotated[int, Option("N", "How many answers to give for each term.")] = 10,
        *,
        candidates: Annotated[Terms | None, Option("FILE", "Answer only with these words.", Path)] = None,
        hyponyms: Annotated[bool, Flag("Find the kinds of each term instead.")] = False,
        any_pos: Annotated[bool, Flag("Answer with any part of speech, not only the term's.")] = False,
        semeval: bool = False,
        evidence: Evidence = False,
        examples: Examples | None = None,
        background: Background = None,
        prior: Prior = True,
        space: Space = None,
        embedding: Embedding = None,
        encoding: Encoding = None,
    ) -> "pl.DataFrame":
        """Find the best hypernyms of terms.

        The default method, hybrid, weighs what the text states, the term's spelling, the words that are used
        like it, a lexicon and a model of terms. Any other method ranks by one measure, and searches exactly.

        In Python, `terms` is a term, a list, a table or a file (as a `Path`), or None for every word. A table may have
        a `definition` column. `examples` is a tuple of (terms, gold), or a file, table or list of known pairs.
        With `semeval`, each term has one row, with a list of `answers` that `evaluate_semeval` takes.

        Examples:
          dsmstore discover wiki lion --evidence
          dsmstore discover notes rotor --background wiki
          dsmstore discover wiki --terms new.txt --examples terms.txt gold.txt
          dsmstore discover wiki --example-pairs known.csv --cross-validate
          dsmstore discover wiki --all -m cosine -k 5 -o neighbours.parquet
          dsmstore discover wiki --terms data.txt -m adapt --format semeval -o answers.txt
        """
        from dsmstore.discovery.discover import ask

        options = keywords(self.discover, locals(), omit=("space", "embedding", "background", "prior"))
        with self._reading(space, embedding, prior) as reader, self._background(background, reader) as behind:
            return self._result(ask(reader, terms, method, k, background=behind, **options))

    def explain(
        self,
        hyponym: Annotated[str, Argument("HYPONYM", "The narrower word.")],
        hypernym: Annotated[str, Argument("HYPERNYM", "The broader word.")],
        measures: Measures = None,
        *,
        top: Annotated[int, Option("N", "How many rows to show in each section.")] = 10,
        background: Background = None,
        prior: Prior = True,
        space: Space = None,
        embedding: Embedding = None,
    ) -> "pl.DataFrame":
        """Show why a pair scores as it does.

        It gives the scores both ways, any sentences that state the pair, the words that link the two
        (lion, cat, animal), and similar words that have the same hypernym. It also gives the shared
        features that count most, and what each word has that the other lacks.

        Example:
          dsmstore explain wiki lion animal
        """
        from dsmstore.discovery.explain import explain
        from dsmstore.formats.pages.notebook import pair_cell

        with self._reading(space, embedding, prior) as reader, self._background(background, reader) as behind:
            rows = explain(reader, hyponym, hypernym, measures, top, behind)
            return self._result(rows, partial(pair_cell, rows, hyponym, hypernym, self.spellings))

    def sql(
        self,
        /,
        query: str,
        parameters: Parameters | None = None,
        *,
        measures: Annotated[
            Methods | None,
            Option("FILE.sql", "Make your own measure a macro. Repeatable.", list[str], ("--measure", "-m")),
        ] = None,
        prior: Prior = True,
        space: Space = None,
        embedding: Embedding = None,
        **tables: Table,
    ) -> "pl.DataFrame":
        """Query a store in SQL.

        The views are tuples, features, words, links, isa, sentences, embeddings, text, terms and decisions, and
        for the saved taxonomy concepts, labels, broader and ancestors. Every
        method is a macro, and so are score_pairs, shared_features, concordance, hypernyms and hyponyms.
        embedding(word) is a word's vector.

        In Python, any other keyword argument is a table that the query can read by that name.

        Examples:
          dsmstore sql wiki "FROM features WHERE word = 'lion-n' ORDER BY weight DESC LIMIT 10"
          dsmstore sql wiki "SELECT invcl('lion', 'animal')"
        """
        with self._reading(space, embedding, prior) as reader:
            return self._result(self._catalog(reader).table(query, parameters, measures, tables))

    @property
    def connection(self) -> "duckdb.DuckDBPyConnection":
        """A DuckDB connection with the views and macros loaded. `sql` uses the same one."""
        session = self._catalog(self._reader()).session
        session.create()
        return session.connection

    def info(self) -> "pl.DataFrame":
        """Describe a store, its sources, spaces and embeddings.

        Example:
          dsmstore info wiki
        """
        from dsmstore.catalog.description import info

        return self._result(info(self._session(), str(self.path), self._manifest))

    def spaces(self) -> "pl.DataFrame":
        """List the spaces, and how each was made."""
        from dsmstore.catalog.description import list_spaces

        return self._result(list_spaces(self._session(), self._manifest))

    def export(
        self,
        destination: Annotated[Pathish, Argument("DEST", "A folder, a DuckDB file, or a postgresql:// URL.")],
        to: Annotated[str, Option("KIND", "parquet, duckdb, postgres, spark or dbt.")],
        *,
        replace: Annotated[bool, Flag("Replace an earlier export, and nothing else.")] = False,
        measures: Annotated[
            Methods | None,
            Option("FILE.sql", "Also export a measure of your own. Repeatable.", list[str], ("--measure", "-m")),
        ] = None,
        hypernyms: Annotated[
            int | None, Option("K", "Also write each word's K best hypernyms by hybrid, with evidence.")
        ] = None,
        hyponyms: Annotated[int | None, Option("K", "The same for hyponyms, which takes far longer.")] = None,
        text: Annotated[bool, Flag("Also write the store's text, and the terms that quote it.")] = False,
        schema: Annotated[str | None, Option("NAME", "The PostgreSQL schema. By default, dsmstore.")] = None,
        query: Annotated[str | None, Option("SQL", "For PostgreSQL: export only this query's rows.")] = None,
        table: Annotated[str | None, Option("NAME", "The table that takes the rows of --query.")] = None,
        prior: Prior = True,
        space: Space = None,
        embedding: Embedding = None,
    ) -> None:
        """Write a store's tables and measures for another SQL engine.

        Examples:
          dsmstore export wiki wiki.duckdb --to duckdb --hypernyms 5
          dsmstore export wiki postgresql://db.example.com/nlp --to postgres --replace
          dsmstore export wiki postgresql:// --to postgres --query "FROM score_pairs('pairs.csv')" --table scores
        """
        from dsmstore.warehouses.exports import export

        space, embedding = space or self._space, embedding or self._embedding
        export(self._folder, self._manifest, self._session(), destination, to, **keywords(self.export, locals()))
