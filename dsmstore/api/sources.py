"""The methods that change what a store is made from, and those that look after it."""

from collections.abc import Sequence

from dsmstore.api.handle import Handle
from dsmstore.arguments import Pathish, Source, TermLists


class Sources(Handle):
    def ingest(
        self,
        *sources: Source,
        weighting: str | None = None,
        input_format: str | None = None,
        columns: str | Sequence[str | int] | None = None,
        encoding: str | None = None,
        skip_bad_rows: bool = False,
        table: str | None = None,
        query: str | None = None,
        replace: bool = False,
        append: bool = False,
        threads: int | None = None,
        memory_limit: str | None = None,
    ) -> None:
        """Add tuple files or tables.

        A source may also be an s3:// URL or, with a `table` or `query`, a DuckDB file or a postgresql:// URL.
        A file that has changed since it was added needs `replace` or `append`.
        """
        from dsmstore.ingestion.sources import Settings, ingest

        settings = Settings(weighting, input_format, columns, encoding, skip_bad_rows, table, query, replace, append)
        ingest(self._folder, self._session(threads, memory_limit), sources, settings)
        self.refresh()

    def extract(
        self,
        *corpora: Source,
        terms: TermLists | None = None,
        find_terms: bool = False,
        contexts: str | None = None,
        window: int | None = None,
        direction: str | None = None,
        min_count: int | None = None,
        skip_function_words: bool = False,
        counts: str | None = None,
        patterns: bool = True,
        sentences: int = 3,
        spacy: Pathish | None = None,
        language: Pathish | None = None,
        weighting: str | None = None,
        keep_case: bool = False,
        keep_plurals: bool = False,
        keep_text: bool = True,
        input_format: str | None = None,
        text_column: str | None = None,
        encoding: str | None = None,
        replace: bool = False,
        append: bool = False,
        threads: int | None = None,
        memory_limit: str | None = None,
    ) -> None:
        """Add the contexts and is-a pairs of corpora, each a file, folder, glob or table.

        `terms` is a file or table, or a list of files, tables and lists of strings. The store keeps the text and the
        terms, so with no corpus the options apply to the text that it has. `language` is English unless it is given.
        `find_terms` makes words of the text's own terms and set phrases, and pools their variants, from then on.
        """
        from dsmstore.ingestion.extraction import extract
        from dsmstore.ingestion.text_options import Settings

        settings = Settings(
            terms=terms,
            find_terms=find_terms,
            contexts=contexts,
            window=window,
            direction=direction,
            min_count=min_count,
            skip_function_words=skip_function_words,
            counts=counts,
            patterns=patterns,
            sentences=sentences,
            spacy=spacy,
            language=language,
            weighting=weighting,
            keep_case=keep_case,
            keep_plurals=keep_plurals,
            input_format=input_format,
            text_column=text_column,
            encoding=encoding,
            keep_text=keep_text,
            replace=replace,
            append=append,
        )
        extract(self._folder, self._session(threads, memory_limit), corpora, settings)
        self.refresh()

    def remove(self, source: Pathish, *others: Pathish) -> None:
        """Take out sources, files, folders, documents or lists of terms, each by its path, name or id."""
        from dsmstore.ingestion.removal import remove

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
        from dsmstore.ingestion.spaces import put_space

        put_space(self._folder, self._session(), name, weighting, links, min_weight, top_features)
        self.refresh()

    def drop_space(self, name: str) -> None:
        """Take a space out."""
        from dsmstore.ingestion.spaces import drop_space

        drop_space(self._folder, self._session(), name)
        self._space = "default" if self._space == name else self._space
        self.refresh()

    def check(self, *, rebuild: bool = False) -> None:
        """Raise DamagedStoreError unless every file matches its checksum. `rebuild` first remakes what is derived."""
        if rebuild:
            from dsmstore.ingestion import repair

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
