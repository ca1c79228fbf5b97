"""The taxonomy that `taxonomy --save` keeps in a store. Later decisions are applied whenever it is read."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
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


def without_quotations(saved: SavedTaxonomy, is_gone: Callable[[str], bool]) -> SavedTaxonomy:
    """Erase the definitions and the evidence that were taken from documents which the store no longer has."""

    def cites_one(record: Concept | Edge) -> bool:
        return record.document is not None and is_gone(re.sub(r", page \d+$", "", record.document))

    def cleared(edges: list[Edge]) -> list[Edge]:
        return [
            edge._replace(evidence=None, sentence=None, document=None) if cites_one(edge) else edge for edge in edges
        ]

    old = saved.hierarchy
    concepts = [
        one._replace(definition=None, document=None, page=None) if cites_one(one) else one for one in old.concepts
    ]
    ranking = {label: cleared(edges) for label, edges in old.ranking.items()}
    return saved._replace(hierarchy=replace(old, concepts=concepts, edges=cleared(old.edges), ranking=ranking))


def _records(kind: Any, table: pa.Table | None) -> list[Any]:
    """Turn each row into a named tuple of this kind. Reading a column at a time is several times faster."""

    def cells(column: pa.ChunkedArray) -> Iterable[Any]:
        if column.null_count == len(column):
            return [None] * len(column)
        return map(tuple, column.to_pylist()) if pa.types.is_list(column.type) else list(column.to_pylist())

    return (
        [] if table is None else list(map(kind._make, zip(*(cells(table[name]) for name in kind._fields), strict=True)))
    )
