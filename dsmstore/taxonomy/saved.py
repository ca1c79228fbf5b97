"""The saved taxonomy as it stands now, with the decisions applied. The views, the exports and `tag` all read this."""

from collections.abc import Iterable
from dataclasses import replace

from dsmstore.decisions.standing import Decisions, Pair
from dsmstore.discovery.reader import Reader
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy
from dsmstore.formats.thesauri.identifiers import iris
from dsmstore.storage.saved_taxonomy import SavedTaxonomy
from dsmstore.taxonomy.concepts import merged
from dsmstore.taxonomy.graph import Graph
from dsmstore.taxonomy.settling import Names


def saved_hierarchy(reader: Reader) -> Hierarchy | None:
    return None if reader.saved is None else Standing(reader.saved, reader.decisions).hierarchy


class Standing:
    """`hierarchy` is the result. A rejected parent is not replaced by the next best, which no reviewer has seen.

    `concepts` are the saved ones and those that decisions bring in. `targets` says what each of their labels has
    become: another label after a merge or a rename, or None if the concept is dropped.
    """

    def __init__(self, saved: SavedTaxonomy, decisions: Decisions) -> None:
        self._decisions, old = decisions, saved.hierarchy
        self.concepts = {concept.label: concept for concept in old.concepts}
        self._names = Names(old.concepts, decisions, {})
        self._find = self._names.find
        self._bring_in(saved)
        self.targets: dict[str, str | None] = dict.fromkeys(filter(None, map(self._find, decisions.dropped)))
        for key in decisions.names.keys() & decisions.keys(decisions.dropped).values():
            self.targets |= dict.fromkeys(self._names.by_key[key])  # a merged concept goes as a whole
        concepts = self._edited()
        accepted, rejected = self._pairs(decisions.accepted), set(self._pairs(decisions.rejected))
        rejected -= set(accepted)
        now = replace(old.relabelled(self.targets), concepts=concepts)
        decided = set(map(frozenset, [*accepted, *rejected, *self._pairs(decisions.different)]))
        confirmed = [self.targets.get(label or "", label) for label in map(self._find, decisions.added)]
        imported = set(saved.imported)
        self.hierarchy = replace(
            now,
            confirmed=[*filter(None, confirmed), *(one.label for one in concepts if one.id in imported)],
            edges=_edges(now, accepted, rejected),
            ranking={label: [one for one in edges if one[:2] not in rejected] for label, edges in now.ranking.items()},
            synonyms=[pair for pair in now.synonyms if frozenset(pair[:2]) not in decided],
        )

    def _pairs(self, pairs: Iterable[Pair]) -> list[Pair]:
        found = ([self.targets.get(label or "", label) for label in map(self._find, pair)] for pair in pairs)
        return [(one, other) for one, other in found if one and other and one != other]

    def _bring_in(self, saved: SavedTaxonomy) -> None:
        """Add the concepts that were added or placed since the save, and the accepted parents of any concept."""
        waiting = {at: entry for at, entry in self._decisions.holding.items() if entry.decision in ("accept", "add")}
        new = []
        while ready := [at for at, entry in waiting.items() if at >= saved.version or self._find(entry.term)]:
            for label in (label for at in ready for label in waiting.pop(at).labels):
                if not self._find(label):
                    self._names.by_key[self._decisions.keys([label])[label]][label] = None
                    new.append(Concept(label))
        ids = iris(Hierarchy([*self.concepts.values(), *new], []), saved.base_iri) if new else {}
        self.concepts |= {concept.label: concept._replace(id=ids[concept.label]) for concept in new}

    def _edited(self) -> list[Concept]:
        """Merge, rename and define. Of merged concepts, the one that the others were merged into keeps its id."""
        decisions, concepts = self._decisions, dict(self.concepts)
        absorbed = {self._find(entry.term) for entry in decisions.holding.values() if entry.decision == "same"}
        for key in dict.fromkeys([*decisions.names, *decisions.definitions]):
            if not (labels := [label for label in self._names.by_key.get(key, ()) if label not in self.targets]):
                continue
            name = decisions.names.get(key)
            labels.sort(key=lambda label: (label != name, label in absorbed))
            kept = concepts[labels[0]]
            if name:
                members = [concepts.pop(label) if label != kept.label else kept for label in labels]
                kept = merged([kept._replace(label=name, synonyms=()), *members, *map(Concept, decisions.labels[key])])
                self.targets |= dict.fromkeys(labels, name)
            if key in decisions.definitions:
                kept = kept._replace(definition=decisions.definitions[key] or None, document=None, page=None)
            concepts[labels[0]] = kept
        return [concept for label, concept in concepts.items() if self.targets.get(label, label)]


def _edges(hierarchy: Hierarchy, accepted: list[Pair], rejected: set[Pair]) -> list[Edge]:
    """Given edges stay. A new accepted parent replaces the proposed ones. No other edge may close a cycle."""
    saved = {edge[:2]: edge for edge in hierarchy.edges if edge[:2] not in rejected}
    moved = {
        child for child, parent in accepted if (child, parent) not in saved or saved[child, parent].status == "accepted"
    }
    edges = {pair: edge for pair, edge in saved.items() if edge.status == "given"}
    graph = Graph(edges)
    wanted = [
        saved.get(pair, Edge(*pair, 1))._replace(score=1.0, status="accepted", origin="person") for pair in accepted
    ]
    wanted += [edge for edge in saved.values() if edge.status == "proposed" and edge.hyponym not in moved]
    for edge in wanted:
        if edge[:2] not in edges and not graph.cycle(edge.hyponym, edge.hypernym):
            graph.add(edge.hyponym, edge.hypernym)
            edges[edge[:2]] = edge
    return list(edges.values())
