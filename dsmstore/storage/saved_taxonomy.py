"""The taxonomy that `taxonomy --save` keeps in a store. Later decisions are applied whenever it is read."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import pyarrow as pa

from dsmstore.formats.files.s3 import Location
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy, Synonym
from dsmstore.formats.thesauri.identifiers import BASE_IRI
from dsmstore.storage.locating import locate
from dsmstore.storage.manifest import File, Manifest
from dsmstore.storage.parquet import write_table
from dsmstore.storage.tables import read_table
from dsmstore.storage.transaction import Transaction


class SavedTaxonomy(NamedTuple):
    hierarchy: Hierarchy  # each concept has an id, and nothing is in `existing`
    version: int = 0  # the length of the log of decisions when it was saved
    base_iri: str = BASE_IRI
    text: str = ""  # a digest of the store's text when it last took the store's own terms
    taken: int = 0  # how many terms it has taken from that text
    imported: Collection[str] = ()  # the ids of the concepts that came from the file of --extend


def read_saved(folder: Location, manifest: Manifest) -> SavedTaxonomy | None:
    if not manifest.taxonomy:
        return None
    tables = {role: read_table(locate(folder, file)) for role, file in manifest.taxonomy.items()}
    ranking, (settings,) = defaultdict(list), tables["settings"].to_pylist()
    for edge in _records(Edge, tables.get("ranking")):
        ranking[edge.hyponym].append(edge)
    fields = {name: settings.pop(name) for name in ("language", "root", "top_level")}
    concepts, edges = _records(Concept, tables.get("concepts")), _records(Edge, tables.get("edges"))
    synonyms = _records(Synonym, tables.get("synonyms"))
    return SavedTaxonomy(Hierarchy(concepts, edges, ranking=dict(ranking), synonyms=synonyms, **fields), **settings)


def write_saved(transaction: Transaction, saved: SavedTaxonomy) -> dict[str, File]:
    """Return the files for `Manifest.taxonomy`."""
    hierarchy, settings = saved.hierarchy, saved._asdict() | {"imported": sorted(saved.imported)}
    del settings["hierarchy"]
    records = {"concepts": hierarchy.concepts, "edges": hierarchy.edges, "synonyms": hierarchy.synonyms}
    records["ranking"] = [edge for edges in hierarchy.ranking.values() for edge in edges]
    rows = {role: [record._asdict() for record in some] for role, some in records.items() if some}  # type: ignore[attr-defined]
    rows["settings"] = [settings | {name: getattr(hierarchy, name) for name in ("language", "root", "top_level")}]
    tables = {role: pa.Table.from_pylist(some) for role, some in rows.items()}
    return {role: write_table(transaction, role, table.schema, [table], {}) for role, table in tables.items()}


def quotations(saved: SavedTaxonomy) -> set[str]:
    """Return the sentences of the store's text that serve as definitions or as evidence."""
    hierarchy = saved.hierarchy
    edges = (edge for some in (hierarchy.edges, *hierarchy.ranking.values()) for edge in some if edge.document)
    definitions = (concept.definition for concept in hierarchy.concepts if concept.document)
    return set(filter(None, (*definitions, *(edge.sentence for edge in edges))))


def with_sources(saved: SavedTaxonomy, places: Mapping[str, Mapping[str, int | None]]) -> SavedTaxonomy:
    """Erase the quotations that the text has no more, and cite another document for those that have moved.

    `places` has, for each quotation that is still in the text, its documents and its page in each.
    """

    def place(sentence: str | None, document: str) -> tuple[str | None, int | None]:
        found = places.get(sentence or "", {})
        return min(found.items(), key=lambda one: (one[0] != document, one[0]), default=(None, None))

    def cited(edge: Edge) -> Edge:
        if edge.document is None:
            return edge
        document, page = place(edge.sentence, re.sub(r", page \d+$", "", edge.document))
        if document is None:
            return edge._replace(evidence=None, sentence=None, document=None)
        return edge._replace(document=f"{document}, page {page}" if page else document)

    def defined(concept: Concept) -> Concept:
        if concept.document is None:
            return concept
        document, page = place(concept.definition, concept.document)
        return concept._replace(definition=document and concept.definition, document=document, page=page)

    old = saved.hierarchy
    ranking = {label: list(map(cited, edges)) for label, edges in old.ranking.items()}
    new = replace(old, concepts=list(map(defined, old.concepts)), edges=list(map(cited, old.edges)), ranking=ranking)
    return saved._replace(hierarchy=new)


def _records(kind: Any, table: pa.Table | None) -> list[Any]:
    """Turn each row into a named tuple of this kind. Reading a column at a time is several times faster."""

    def cells(column: pa.ChunkedArray) -> Iterable[Any]:
        if column.null_count == len(column):
            return [None] * len(column)
        return map(tuple, column.to_pylist()) if pa.types.is_list(column.type) else list(column.to_pylist())

    return (
        [] if table is None else list(map(kind._make, zip(*(cells(table[name]) for name in kind._fields), strict=True)))
    )
