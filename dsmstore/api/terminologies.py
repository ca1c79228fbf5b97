"""The methods of `Store` that read documents and find their terms."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from dsmstore.api.options import (
    LIMITS,
    Append,
    Argument,
    CorpusFormat,
    CorpusTable,
    Encoding,
    Flag,
    IdColumn,
    Language,
    MemoryLimit,
    Option,
    Prior,
    Replace,
    Sync,
    TermCount,
    TextColumn,
    Threads,
    keywords,
)
from dsmstore.api.reviews import Reviews
from dsmstore.arguments import Source, TermLists, Terms
from dsmstore.errors import check_range
from dsmstore.reporting import log

if TYPE_CHECKING:
    import polars as pl


class Terminologies(Reviews):
    def build(
        self,
        *corpora: Annotated[
            Source,
            Argument(
                "CORPUS",
                "Documents or tables: files, folders, globs, a DuckDB file, a postgresql:// URL, or - for a pipe. "
                "By default, those that the store remembers.",
            ),
        ],
        terms: Annotated[
            TermLists | None, Option("FILE", "Your own terms, besides those that are found. Repeatable.", list[Path])
        ] = None,
        language: Language = None,
        encode: Annotated[bool, Flag("Also run `vectors encode`, which downloads a model.")] = False,
        input_format: CorpusFormat = None,
        table: CorpusTable = None,
        id_column: IdColumn = None,
        text_column: TextColumn = None,
        encoding: Encoding = None,
        replace: Replace = False,
        append: Append = False,
        sync: Sync = False,
        threads: Threads = None,
        memory_limit: MemoryLimit = None,
    ) -> None:
        """Make a store from documents, or bring it up to date.

        It finds their terms, contexts, is-a pairs and vectors, and needs no term list, model or download.
        It is `extract --find-terms` and then `train`, in one commit. An option that is left out is as before.

        Examples:
          dsmstore build wind reports/ pages/
          dsmstore build vent rapports/ --language fr
          dsmstore build shop shop.duckdb --table products --id-column sku --text-column name --text-column details
          dsmstore build wind --sync
        """
        from dsmstore.engines.native import expecting
        from dsmstore.ingestion.building import build
        from dsmstore.ingestion.text_options import ExtractOptions

        settings = ExtractOptions(**keywords(self.build, locals(), omit=("encode", *LIMITS)))
        session = self._session(threads, memory_limit)
        with expecting("build", session.resources):
            build(self._folder, session, corpora, settings, encode)
        self.refresh()

    def terms(
        self,
        k: Annotated[int | None, Option("N", "How many terms. By default, as many as are likely to be terms.")] = None,
        exclude: Annotated[
            TermLists | None,
            Option("FILE", "Terms to drop for good, as the decision `drop` does. Repeatable.", list[Path]),
        ] = None,
    ) -> "pl.DataFrame":
        """List the terms of a store's text, best first.

        Each has its score, its count, the number of its documents, its variants (separated by |) and a sentence.
        The output is a valid --terms file. The store remembers what you exclude, and ranks similar terms lower.

        Examples:
          dsmstore terms wind -k 200 -o terms.csv
          dsmstore terms wind --exclude junk.txt
        """
        from dsmstore.catalog.terms import best_terms
        from dsmstore.taxonomy.term_table import ranked_terms

        if k is not None:
            check_range("-k", k, 1, 10**9)
        if exclude is not None:
            self._exclude(exclude)
        with self._reading() as reader:
            return self._result(best_terms(ranked_terms(reader), k))

    def synonyms(
        self,
        terms: Annotated[
            Terms | None, Option("FILE", "The terms to compare. By default, the store's 500 best concepts.", Path)
        ] = None,
        *,
        k: TermCount = None,
        prior: Prior = True,
        encoding: Encoding = None,
    ) -> "pl.DataFrame":
        """Propose pairs of terms that mean the same, best first.

        The score is the probability that a pair is right. `taxonomy` merges the pairs that score 1, such as two
        spellings of one term, and offers the others for review.

        Examples:
          dsmstore synonyms wind
          dsmstore synonyms wind --terms terms.csv
        """
        from dsmstore.taxonomy.synonyms import list_synonyms

        with self._reading() as reader:
            return self._result(list_synonyms(reader, terms, k, prior, encoding))

    def _exclude(self, given: TermLists) -> None:
        from dsmstore.ingestion.term_lists import given_lists

        lists = given_lists(given, self._session().resources).values()
        change = self.decide((term, "", "drop") for term in dict.fromkeys(term for terms in lists for term in terms))
        if change.action:
            log.info(change.summary())
