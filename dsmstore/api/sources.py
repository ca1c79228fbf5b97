"""The methods that add and remove a store's sources, build its spaces, and maintain its files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from dsmstore.api.handle import Handle
from dsmstore.api.options import (
    Append,
    Argument,
    CorpusFormat,
    CorpusTable,
    Encoding,
    Flag,
    IdColumn,
    KeepCase,
    KeepPlurals,
    Language,
    MemoryLimit,
    Option,
    Replace,
    Sync,
    TextColumn,
    Threads,
    Weighting,
    keywords,
)
from dsmstore.arguments import Pathish, Source, TermLists
from dsmstore.errors import UsageError


class Sources(Handle):
    def ingest(
        self,
        *sources: Annotated[
            Source,
            Argument(
                "FILE",
                "Tuple files, folders, globs, DuckDB files, or s3:// or postgresql:// URLs; - is standard input.",
            ),
        ],
        weighting: Weighting = None,
        input_format: Annotated[
            str | None, Option("F", "tsv, csv, space, jsonl, parquet or arrow. By default, it is detected.")
        ] = None,
        columns: Annotated[
            str | Sequence[str | int] | None,
            Option("A,B,C,D", "The columns of word,[link,]context[,weight], by name or number."),
        ] = None,
        encoding: Encoding = None,
        skip_bad_rows: Annotated[bool, Flag("Count and save bad rows, and go on.")] = False,
        table: Annotated[str | None, Option("NAME", "The database's table to read. By default, tuples.")] = None,
        query: Annotated[str | None, Option("SQL", "A query to run on the database instead.")] = None,
        replace: Replace = False,
        append: Append = False,
        sync: Sync = False,
        threads: Threads = None,
        memory_limit: MemoryLimit = None,
    ) -> None:
        """Add word-link-word tuples to a new or existing store.

        Give a weighting if the weights are raw counts. Without one, a new store takes them as they are, and
        an existing store keeps its weighting. A table, query or Parquet folder that is read again replaces its
        earlier rows.

        Examples:
          dsmstore ingest wiki counts.tsv.zst --weighting lmi
          dsmstore ingest wiki postgresql://db.example.com/nlp --table counts
        """
        from dsmstore.ingestion.sources import IngestOptions, ingest

        settings = IngestOptions(**keywords(self.ingest, locals()))
        ingest(self._folder, self._session(threads, memory_limit), sources, settings)
        self.refresh()

    def extract(
        self,
        *corpora: Annotated[
            Source,
            Argument(
                "CORPUS",
                "Documents, CoNLL-U or tables: files, folders, globs, or - for standard input. By default, the "
                "store's own text.",
            ),
        ],
        terms: Annotated[
            TermLists | None,
            Option("FILE", "Terms to treat as single words, one on each line. Repeatable.", list[Path]),
        ] = None,
        find_terms: Annotated[
            bool, Flag("Also treat the text's own terms as single words, and merge their variants.")
        ] = False,
        contexts: Annotated[
            str | None, Option("KIND", "window, dependency or none. By default, dependency where there is a parse.")
        ] = None,
        window: Annotated[int | None, Option("N", "How many words on each side are contexts. By default, 2.")] = None,
        direction: Annotated[
            str | None, Option("D", "both (the default), left, right, or split to keep the two sides apart.")
        ] = None,
        min_count: Annotated[int | None, Option("N", "Leave rarer words out of the windows.")] = None,
        skip_function_words: Annotated[
            bool | None, Flag("Leave words such as 'the' and 'of' out of the windows.")
        ] = None,
        counts: Annotated[
            str | None, Option("KIND", "For dependencies: types (the default, as in TypeDM) or tokens.")
        ] = None,
        patterns: Annotated[bool | None, Flag("Find is-a pairs, as it does by default.")] = None,
        sentences: Annotated[
            int | None, Option("N", "How many sentences to keep for each is-a pair. By default, 3.")
        ] = None,
        spacy: Annotated[Pathish | None, Option("MODEL", "Parse plain text with this spaCy model.")] = None,
        language: Language = None,
        weighting: Weighting = None,
        keep_case: KeepCase = None,
        keep_plurals: KeepPlurals = None,
        keep_text: Annotated[bool | None, Flag("Keep the text in the store, as it does by default.")] = None,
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
        """Add a corpus's contexts and is-a pairs to a store, or make one.

        Plain text gives windows, and needs no model. CoNLL-U, or text with a spaCy model, gives dependencies. Both
        give is-a pairs from patterns such as "animals such as dogs". A new store is weighted with plmi.
        With no corpus, the options apply to the text that the store has kept. An option that is left out is as before.

        In Python, `terms` is a file or table, or a list of files, tables and lists of strings.

        Examples:
          dsmstore extract wiki articles.txt.zst --terms glossary.txt
          dsmstore extract wiki --terms more.txt
          dsmstore extract typedm parsed.conllu --weighting lmi
        """
        from dsmstore.ingestion.extraction import extract
        from dsmstore.ingestion.text_options import ExtractOptions

        settings = ExtractOptions(**keywords(self.extract, locals()))
        extract(self._folder, self._session(threads, memory_limit), corpora, settings)
        self.refresh()

    def remove(
        self,
        source: Annotated[
            Pathish, Argument("SOURCE", "A source's id, or the path or name of a file, folder, document or term list.")
        ],
        *others: Annotated[Pathish, Argument("SOURCE", "More of them.")],
    ) -> None:
        """Take sources, files or documents out of a store.

        Example:
          dsmstore remove wiki monday.tsv
        """
        from dsmstore.ingestion.removal import remove

        remove(self._folder, self._session(), *map(str, (source, *others)))
        self.refresh()

    def space(
        self,
        name: str,
        *,
        weighting: Weighting = None,
        links: Annotated[
            str | Sequence[str],
            Option("GLOB", "Keep only these links, or with a leading !, all others. Repeatable.", list[str]),
        ] = (),
        min_weight: Annotated[float | None, Option("X", "Drop features that weigh less.")] = None,
        top_features: Annotated[int | None, Option("N", "Keep each word's N heaviest features.")] = None,
    ) -> None:
        """Build, replace, list or drop named spaces.

        A space is a weighting of the tuples. If no weighting is given, it keeps its own, or takes the default space's.

        In Python, this method builds or replaces a space. `spaces` lists them, and `drop_space` drops one.

        Examples:
          dsmstore space wiki verbs --weighting ppmi --links 'sbj*' --links 'obj*'
          dsmstore space wiki
          dsmstore space wiki verbs --drop
          dsmstore space counts.parquet --engine spark --weighting lmi -o weighted.parquet
        """
        from dsmstore.ingestion.spaces import put_space

        put_space(self._folder, self._session(), name, weighting, links, min_weight, top_features)
        self.refresh()

    def drop_space(self, name: str) -> None:
        """Take a space out of the store."""
        from dsmstore.ingestion.spaces import drop_space

        drop_space(self._folder, self._session(), name)
        self._space = "default" if self._space == name else self._space
        self.refresh()

    def check(
        self,
        *,
        rebuild: Annotated[bool, Flag("First make the spaces and the is-a tables again, from the tuples.")] = False,
    ) -> None:
        """Compare every file of a store with its checksum.

        In Python, it raises DamagedStoreError if one differs.

        Examples:
          dsmstore check wiki
          dsmstore check wiki --rebuild
        """
        if rebuild:
            from dsmstore.ingestion import repair

            repair.rebuild(self._folder, self._session())
            self.refresh()
        else:
            from dsmstore.storage.damage import check

            check(self._folder)

    def vacuum(
        self,
        keep_hours: Annotated[float, Option("H", "Keep files that were in use this recently, for open readers.")] = 24,
    ) -> None:
        """Delete the files that a store no longer needs.

        Example:
          dsmstore vacuum wiki --keep-hours 0
        """
        from dsmstore.storage.maintenance import vacuum

        if not keep_hours >= 0:
            raise UsageError(f"--keep-hours must be 0 or more, not {keep_hours!r}.")
        vacuum(self._folder, keep_hours)
        self.refresh()
