"""A hierarchy that grows an edge at a time and never holds a cycle of its own making. Its memory is linear."""

from collections import defaultdict
from collections.abc import Iterable


class Groups:
    """Disjoint sets of numbers, each alone at first. Importing SciPy's takes longer than a whole review."""

    def __init__(self) -> None:
        self._above: dict[int, int] = {}

    def __getitem__(self, member: int) -> int:
        """The member that stands for its group."""
        above = self._above
        while member in above:
            above[member] = above.get(above[member], above[member])
            member = above[member]
        return member

    def merge(self, one: int, other: int) -> None:
        if (one := self[one]) != (other := self[other]):
            self._above[one] = other


class Graph:
    def __init__(self, edges: Iterable[tuple[int, int]] = ()) -> None:
        self.parents: dict[int, list[int]] = defaultdict(list)
        self._components = Groups()
        for child, parent in edges:
            self.add(child, parent)

    def add(self, child: int, parent: int) -> None:
        self.parents[child].append(parent)
        self._components.merge(child, parent)

    def path(self, start: int, goal: int) -> list[int] | None:
        """A way up from one concept to another, with both ends. Most pairs are in separate trees, and need no walk."""
        if start == goal:
            return [start]
        if self._components[start] != self._components[goal]:
            return None
        reached_from, waiting = {start: start}, [start]
        while waiting and goal not in reached_from:
            node = waiting.pop()
            for parent in self.parents.get(node, ()):
                if parent not in reached_from:
                    reached_from[parent] = node
                    waiting.append(parent)
        if goal not in reached_from:
            return None
        way = [goal]
        while way[-1] != start:
            way.append(reached_from[way[-1]])
        return way[::-1]

    def cycle(self, child: int, parent: int) -> list[int] | None:
        """The cycle that this edge would close, from the child round to itself."""
        way = self.path(parent, child)
        return way and [child, *way]

    def is_implied(self, child: int, parent: int) -> bool:
        """Whether the parent lies above another parent of the child."""
        return any(other != parent and self.path(other, parent) for other in self.parents.get(child, ()))
