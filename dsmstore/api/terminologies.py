"""The methods that go from documents to their terms."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dsmstore.api.handle import Handle
from dsmstore.arguments import Pathish, Source, TermLists
from dsmstore.errors import check_range

if TYPE_CHECKING:
    import polars as pl
    import pyarrow as pa


class Terminologies(Handle):
    def build(
        self,
        *corpora: Source,
        terms: TermLists | None = None,
        language: Pathish | None = None,
        encode: bool = False,
        input_format: str | None = None,
        text_column: str | None = None,
        encoding: str | None = None,
        replace: bool = False,
        append: bool = False,
        threads: int | None = None,
        memory_limit: str | None = None,
    ) -> None:
        """`extract` with `find_terms`, and then `train` on the store's text, in one commit. `encode` adds that step."""
        from dsmstore.ingestion.building import build
        from dsmstore.ingestion.text_options import Settings

        settings = Settings(
            terms=terms,
            language=language,
            input_format=input_format,
            text_column=text_column,
            encoding=encoding,
            replace=replace,
            append=append,
        )
        build(self._folder, self._session(threads, memory_limit), corpora, settings, encode)
        self.refresh()

    def terms(self, k: int | None = None) -> pl.DataFrame:
        """The terms of the store's text, best first: term, score, count, documents, variants and sentence.

        Without `k`, the list stops where more would likely make it worse. `variants` are separated by `|`.
        """
        from dsmstore.catalog.terms import best_terms

        if k is not None:
            check_range("-k", k, 1, 10**9)
        return self._result(best_terms(self._found_terms(), k))

    def _found_terms(self) -> pa.Table:
        """All that were ranked, each also with the store's `word`, `is_name` and `is_chosen`."""
        from dsmstore.taxonomy.stored_terms import ranked_terms

        with self._reading() as reader:
            return ranked_terms(reader)
