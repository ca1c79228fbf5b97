"""Telling the user what is wrong with a thesaurus that they gave: cycles, repeated labels and orphans."""

from collections import defaultdict

from dsmstore.formats.thesauri.concepts import Concept, Thesaurus
from dsmstore.reporting import counted, listed, log


def report_flaws(thesaurus: Thesaurus) -> None:
    """Log one warning for each kind of flaw. The thesaurus is used as it is, whatever is found."""
    if (source := thesaurus.source) is None:
        return
    concepts = [concept for concept in thesaurus.concepts if not concept.is_obsolete]
    by_name = defaultdict(list)
    for concept in concepts:
        by_name[concept.name].append(concept)
    parents = {parent for concept in concepts for parent in concept.broader}
    linked = parents | {name for name, _ in source.broken_links}
    alone = [concept.label for concept in concepts if not concept.broader and concept.label not in linked]
    flaws = {
        ("cycle", ""): _cycles(concepts) + [name for name, parent in source.broken_links if parent is None],
        ("repeated label", ""): [name for name, own in by_name.items() if len(own) > 1],
        ("orphan", " whose parent is not in the file"): [name for name, parent in source.broken_links if parent],
        ("orphan", " with no parent and no child"): alone if parents else [],  # a flat list has nothing else
    }
    for (noun, detail), names in flaws.items():
        if names:
            log.warning(f"{source.name} has {counted(len(names), noun)}{detail}: {listed(names)}.")


def _cycles(concepts: list[Concept]) -> list[str]:
    """Return the labels of each group of concepts that are all each other's ancestors."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows = {concept.label: row for row, concept in enumerate(concepts)}
    edges = [(rows[concept.label], rows[up]) for concept in concepts for up in concept.broader if up in rows]
    if not edges:
        return []
    graph = coo_array(([1] * len(edges), tuple(zip(*edges, strict=True))), shape=(len(rows), len(rows)))
    groups = defaultdict(list)
    for label, group in zip(rows, connected_components(graph, connection="strong")[1], strict=True):
        groups[group].append(label)
    return [" ↔ ".join(labels) for labels in groups.values() if len(labels) > 1]
