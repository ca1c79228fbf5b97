"""A graph of children and parents that grows an edge at a time, and tells whether an edge would close a cycle."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

Node = TypeVar("Node", bound=Hashable)


class Groups(Generic[Node]):
    """Disjoint sets (union-find). SciPy has them too, but importing it takes longer than recording a sheet."""

    def __init__(self) -> None:
        self._above: dict[Node, Node] = {}

    def __getitem__(self, member: Node) -> Node:
        """Return the representative member of the group that a member belongs to."""
        above = self._above
        while member in above:
            above[member] = above.get(above[member], above[member])
            member = above[member]
        return member

    def merge(self, one: Node, other: Node) -> None:
        if (one := self[one]) != (other := self[other]):
            self._above[one] = other


class Graph(Generic[Node]):
    def __init__(self, edges: Iterable[tuple[Node, Node]] = ()) -> None:
        self.parents: dict[Node, list[Node]] = defaultdict(list)
        self._components = Groups[Node]()
        for child, parent in edges:
            self.add(child, parent)

    def add(self, child: Node, parent: Node) -> None:
        self.parents[child].append(parent)
        self._components.merge(child, parent)

    def ancestors(self, start: Node) -> dict[Node, Node]:
        """Return everything above a concept, nearest first, each with the child from which the search reached it."""
        reached_from, waiting = dict[Node, Node](), [start]
        for node in waiting:
            for parent in self.parents.get(node, ()):
                if parent not in reached_from and parent != start:
                    reached_from[parent] = node
                    waiting.append(parent)
        return reached_from

    def path(self, start: Node, goal: Node) -> list[Node] | None:
        """Return the shortest way up from one concept to another, with both ends, or None."""
        if start == goal:
            return [start]
        if self._components[start] != self._components[goal]:  # most pairs are in separate trees, and need no search
            return None
        reached_from = self.ancestors(start)
        if goal not in reached_from:
            return None
        way = [goal]
        while way[-1] != start:
            way.append(reached_from[way[-1]])
        return way[::-1]

    def cycle(self, child: Node, parent: Node) -> list[Node] | None:
        """The cycle that this edge would close, from the child round to itself."""
        way = self.path(parent, child)
        return way and [child, *way]

    def is_implied(self, child: Node, parent: Node) -> bool:
        """Whether the parent lies above another parent of the child."""
        return any(other != parent and self.path(other, parent) for other in self.parents.get(child, ()))
