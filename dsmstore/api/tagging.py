"""The methods that find the saved taxonomy's concepts in text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

from dsmstore.api.handle import Handle
from dsmstore.api.options import Argument, CorpusFormat, CorpusTable, Encoding, IdColumn, TextColumn, keywords
from dsmstore.arguments import Pathish, Source
from dsmstore.errors import UsageError
from dsmstore.reporting import log

if TYPE_CHECKING:
    import polars as pl

    from dsmstore.engines.duck import Rows


class Tagging(Handle):
    def tag(
        self,
        *corpora: Annotated[
            Source, Argument("CORPUS", "Documents or tables, as for build. By default, the store's own text.")
        ],
        input_format: CorpusFormat = None,
        table: CorpusTable = None,
        id_column: IdColumn = None,
        text_column: TextColumn = None,
        encoding: Encoding = None,
    ) -> "pl.DataFrame":
        """Find the saved taxonomy's concepts in documents or a table.

        It takes the longest label that matches whole words, in any case, singular or plural. The store is not changed.
        A tag is uncertain if its label names several concepts, and the words around it do not show which is meant.

        Examples:
          dsmstore tag wind
          dsmstore tag shop products.csv --id-column sku --text-column name --text-column details -o tags.parquet
          dsmstore tag shop postgresql:// --table products --id-column sku --text-column name --into postgresql://
        """
        return self._result(self._tags(corpora, False, **keywords(self.tag, locals())))

    def write_tags(
        self,
        *corpora: Source,
        into: Pathish,
        into_table: str = "row_tags",
        input_format: str | None = None,
        table: str | None = None,
        id_column: str | None = None,
        text_column: str | Sequence[str] | None = None,
        encoding: str | None = None,
    ) -> None:
        """As `tag`, but write the tags to a table of a DuckDB file or a postgresql:// URL.

        They replace the earlier tags of the same rows, and other rows keep theirs. So a repeat changes nothing.
        A table must have a column of ids: `id_column`, or else `id`.
        """
        from dsmstore.warehouses.tag_tables import tag_writer

        if not corpora:
            raise UsageError("--into needs a CORPUS. To publish the tags of the store's own text, use: export --text")
        write = tag_writer(str(into), into_table)
        log.info(f"Wrote them to {write(self._tags(corpora, True, **keywords(self.tag, locals())))}.")

    def _tags(
        self, corpora: Sequence[Source], with_documents: bool, input_format: Any, text_column: Any, **options: Any
    ) -> "Rows":
        from dsmstore.formats.documents.corpora import Reading
        from dsmstore.tagging.corpora import tag_corpora

        columns = (text_column,) if isinstance(text_column, str) else tuple(text_column or ())
        with self._reading() as reader:
            reading = Reading(input_format and input_format.lower(), columns, language=reader.language.tag, **options)
            return tag_corpora(reader, corpora, reading, with_documents)
