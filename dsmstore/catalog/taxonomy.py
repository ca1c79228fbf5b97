"""The rows behind the views `concepts`, `labels`, `broader`, `ancestors` and `decisions`."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from dsmstore.discovery.reader import Reader
from dsmstore.engines.duck import Session

if TYPE_CHECKING:
    from dsmstore.formats.thesauri.hierarchy import Hierarchy

COLUMNS = {
    "concepts": {"id": "string", "concept": "string", "definition": "string"},
    "labels": {"concept": "string", "label": "string", "is_preferred": "bool"},
    "broader": {"concept": "string", "parent": "string", "score": "double", "status": "string"},
    "ancestors": {"concept": "string", "ancestor": "string", "distance": "int32"},
}
NAMES = (*COLUMNS, "decisions")


def define_taxonomy(reader: Reader, session: Session) -> None:
    """Register the taxonomy's tables. Each is computed when a query first reads it, and is empty if none is saved."""

    @cache
    def hierarchy() -> "Hierarchy":
        from dsmstore.formats.thesauri.hierarchy import Hierarchy
        from dsmstore.taxonomy.saved import saved_hierarchy

        return saved_hierarchy(reader) or Hierarchy([], [])

    def view(name: str) -> str:
        import pyarrow as pa

        if name == "decisions":
            table = reader.decisions.table()
        else:
            columns = list(zip(*ROWS[name](hierarchy()), strict=True)) or [()] * len(COLUMNS[name])
            table = pa.table(columns, schema=pa.schema(COLUMNS[name]))
        own = session.fork()
        own.attach("given", table)
        own.run(f"CREATE TABLE IF NOT EXISTS dsm.held_{name} AS FROM given")
        return f"CREATE VIEW dsm.{name} AS FROM dsm.held_{name}"

    for name in NAMES:
        session.define(f"dsm.{name}", partial(view, name))


def _ancestors(hierarchy: "Hierarchy") -> Iterator[tuple[str, str, int]]:
    """Yield (concept, ancestor, distance). The search is breadth first, so each distance is the shortest."""
    for concept in hierarchy.above:
        distances, waiting = {concept: 0}, [concept]
        for label in waiting:
            yield concept, label, distances[label]
            for edge in hierarchy.above[label]:
                if edge.hypernym not in distances:
                    distances[edge.hypernym] = distances[label] + 1
                    waiting.append(edge.hypernym)


ROWS: dict[str, Callable[["Hierarchy"], Iterable[tuple[Any, ...]]]] = {
    "concepts": lambda tree: ((one.id, one.label, one.definition) for one in tree.concepts),
    "labels": lambda tree: (
        (one.label, label, label == one.name)
        for one in tree.concepts
        for label in dict.fromkeys([one.name, *one.synonyms])
    ),
    "broader": lambda tree: (edge[:4] for edge in tree.edges),
    "ancestors": _ancestors,
}
