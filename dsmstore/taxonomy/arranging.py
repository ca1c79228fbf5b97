"""From each term's ranked parents to a hierarchy, with no cycles and no redundant edges."""

from collections.abc import Iterable

from dsmstore.taxonomy.graph import Graph

Link = tuple[int, int, float]  # child, parent, score
LEAST_FURTHER = 0.2  # the score that a second parent needs


def arrange(links: Iterable[Link], graph: Graph, most_parents: int) -> list[Link]:
    """Add links to the graph from the surest down, and give those that were added.

    One that would close a cycle is passed over, so its child takes its next best.
    """
    added = []
    for child, parent, score in sorted(links, key=lambda link: (-link[2], link)):
        own = graph.parents[child]
        has_room = len(own) < most_parents and parent not in own and (not own or score >= LEAST_FURTHER)
        if has_room and not graph.cycle(child, parent):
            graph.add(child, parent)
            added.append((child, parent, score))
    return added
