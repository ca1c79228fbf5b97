"""The methods that arrange terms in a hierarchy."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dsmstore.arguments import Examples, Pathish, Terms
from dsmstore.store.handle import Handle

if TYPE_CHECKING:
    import polars as pl


class Taxonomies(Handle):
    def taxonomy(
        self,
        terms: Terms,
        *,
        min_score: float | None = None,
        parents: int = 1,
        evidence: bool = False,
        examples: Examples | None = None,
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
        with self._reading(space, embedding) as reader:
            found = taxonomy(reader, terms, min_score, parents, evidence, examples, encoding)
            write(found.hierarchy())
            return self._result(found.edges)
