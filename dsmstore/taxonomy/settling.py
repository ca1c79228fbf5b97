"""The last step of making a taxonomy: apply the reviewer's decisions to a proposal, and choose each concept's parent.

It ranks nothing, so the explorer can repeat it after every decision.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from dsmstore.decisions.standing import Decisions
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy
from dsmstore.reporting import counted, listed, log
from dsmstore.taxonomy.concepts import merged
from dsmstore.taxonomy.graph import Graph

Pair = tuple[str, str]


@dataclass(frozen=True)
class Proposal:
    """In `hierarchy`, `edges` are those that the user gave, and `ranking` has the parents in order of preference."""

    hierarchy: Hierarchy
    min_score: float
    further_score: float  # what a second parent needs
    parents: int = 1
    are_listed: bool = False  # whether the user listed the terms, so that no other term joins them unasked
    aliases: Mapping[str, str] = field(default_factory=dict)  # the concept of a label that only the store can match
    refused: Collection[Pair] = ()  # false pairs among the user's examples

    def without(self, labels: Collection[str]) -> "Proposal":
        return replace(self, hierarchy=self.hierarchy.relabelled(dict.fromkeys(labels)))


class Names:
    """Finds the concept that a label in a decision means: by its very spelling if it can, or else by its key."""

    def __init__(self, concepts: Sequence[Concept], decisions: Decisions, aliases: Mapping[str, str]) -> None:
        self._decisions, concepts = decisions, concepts if decisions else []
        self._spelled = {label: one.label for one in concepts for label in one.synonyms}
        self._spelled |= {one.label: one.label for one in concepts}
        self._spelled = {alias: label for alias, label in aliases.items() if label in self._spelled} | self._spelled
        self._keys = decisions.keys([*self._spelled, *labels_in(decisions)])
        self.by_key: dict[str, dict[str, None]] = defaultdict(dict)  # the labels of the concepts, in order
        for label in (*(one.label for one in concepts), *self._spelled):
            self.by_key[self._keys[label]][self._spelled[label]] = None

    def find(self, label: str) -> str | None:
        return self._spelled.get(label) or next(iter(self.by_key.get(self._keys[label], ())), None)

    def pairs(self, pairs: Iterable[Pair]) -> list[Pair]:
        """Those of the pairs whose labels name two different concepts."""
        found = ((self.find(child), self.find(parent)) for child, parent in pairs)
        return list({(child, parent): None for child, parent in found if child and parent and child != parent})

    def add_missing(self, hierarchy: Hierarchy, are_listed: bool) -> list[Concept]:
        """Return the concepts that decisions bring in: accepted parents, their own parents, and so on."""
        decisions, new, added = self._decisions, {one.label for one in hierarchy.concepts} - {hierarchy.root}, []
        obsolete = {one.label.casefold() for one in hierarchy.existing.concepts if one.is_obsolete}
        groups = {*decisions.added, *(parent for _, parent in decisions.accepted)}
        wanted = [] if are_listed else [*decisions.added, *(child for child, _ in decisions.accepted)]
        while True:
            wanted += [parent for child, parent in decisions.accepted if self.find(child) in new]
            new = set()
            for label in wanted:
                if self.find(label) is None and label.casefold() not in obsolete:
                    self.by_key[self._keys[label]][label] = None
                    added.append(Concept(label, is_added=label in groups))
                    new.add(label)
            if not new:
                return added
            wanted = []


def labels_in(decisions: Decisions) -> list[str]:
    pairs = (*decisions.accepted, *decisions.rejected, *decisions.same, *decisions.different)
    return [*(label for pair in pairs for label in pair), *decisions.dropped, *decisions.added]


def settle(proposal: Proposal, decisions: Decisions, quiet: bool = False) -> Hierarchy:
    """Return the taxonomy as it stands after the decisions. Unless `quiet`, warn of those that cannot hold."""
    hierarchy = proposal.hierarchy
    old = [concept for concept in hierarchy.existing.concepts if not concept.is_obsolete]
    names = Names([*old, *hierarchy.concepts], decisions, proposal.aliases)
    hierarchy = replace(hierarchy, concepts=hierarchy.concepts + names.add_missing(hierarchy, proposal.are_listed))
    hierarchy, targets = _with_edited_concepts(hierarchy, names, decisions)
    hierarchy = hierarchy.relabelled(targets) if targets else hierarchy

    def now(pairs: Iterable[Pair]) -> list[Pair]:
        moved = ((targets.get(child, child), targets.get(parent, parent)) for child, parent in pairs)
        return [(child, parent) for child, parent in moved if child and parent and child != parent]

    accepted = now(names.pairs(decisions.accepted))
    rejected = {*now(names.pairs(decisions.rejected)), *now(proposal.refused)} - {*accepted}
    doubted = {child for child, _ in rejected} & hierarchy.ranking.keys()
    ranking = hierarchy.ranking | {
        child: [edge for edge in hierarchy.ranking[child] if edge[:2] not in rejected] for child in doubted
    }
    apart = {frozenset(pair) for pair in (*now(names.pairs(decisions.different)), *rejected, *accepted)}
    synonyms = [pair for pair in hierarchy.synonyms if frozenset(pair[:2]) not in apart]
    hierarchy = replace(hierarchy, ranking=ranking, synonyms=synonyms)
    edges, cyclic = _choose_edges(hierarchy, proposal, accepted, rejected)
    if not quiet:
        _note_overruled(hierarchy, accepted, rejected, cyclic)
    confirmed = [targets.get(label, label) for label in map(names.find, decisions.added) if label]
    return _without_empty_groups(replace(hierarchy, edges=edges, confirmed=list(filter(None, confirmed))))


def _with_edited_concepts(
    hierarchy: Hierarchy, names: Names, decisions: Decisions
) -> tuple[Hierarchy, dict[str, str | None]]:
    """Merge, rename and define concepts. Also return what each changed label becomes, or None if it is dropped."""
    concepts = {concept.label: concept for concept in hierarchy.concepts}
    keys = decisions.keys(decisions.dropped)
    dropped = [
        one
        for label, key in keys.items()
        for one in (names.by_key[key] if key in decisions.names else [names.find(label)])
    ]
    targets: dict[str, str | None] = {label: None for label in dropped if label and label in concepts}
    new_synonyms = {}
    for key in dict.fromkeys([*decisions.names, *decisions.definitions]):
        labels = [label for label in names.by_key.get(key, ()) if label not in targets]
        members, given = [concepts[label] for label in labels if label in concepts], decisions.labels.get(key, [])
        old = next((hierarchy.by_label[label] for label in labels if label not in concepts), None)
        if key in decisions.names and old:
            everything = merged([old, *members, *map(Concept, given)])
            new_synonyms[old.label] = list(everything.synonyms[len(old.synonyms) :])
            targets |= {concepts.pop(member.label).label: old.label for member in members}
        elif key in decisions.names and members:
            first = members[0]._replace(label=decisions.names[key], synonyms=())
            concepts[members[0].label] = merged([first, *members, *map(Concept, given)])
            targets |= {member.label: first.label for member in members}
            for member in members[1:]:
                del concepts[member.label]
        if key in decisions.definitions and members and not old:
            typed = decisions.definitions[key] or None
            concepts[members[0].label] = concepts[members[0].label]._replace(definition=typed, document=None, page=None)
    return replace(hierarchy, concepts=list(concepts.values()), new_synonyms=new_synonyms), targets


def _choose_edges(
    hierarchy: Hierarchy, proposal: Proposal, accepted: list[Pair], rejected: set[Pair]
) -> tuple[list[Edge], list[Pair]]:
    """Take the given edges, the accepted ones, and then the proposed ones from the surest down.

    An edge that would close a cycle is passed over, so its child takes its next best parent. Accepted edges that
    are passed over are returned too.
    """
    chosen: dict[str, dict[str, Edge]] = {concept.label: {} for concept in hierarchy.concepts}
    graph, ranking, root, cyclic = Graph[str](), hierarchy.ranking, hierarchy.root, []

    def take(edge: Edge) -> bool:
        if edge[:2] in rejected or graph.cycle(edge.hyponym, edge.hypernym):
            return False
        graph.add(edge.hyponym, edge.hypernym)
        chosen[edge.hyponym][edge.hypernym] = edge
        return True

    for edge in hierarchy.edges:
        if edge.hyponym in chosen:
            take(edge)
    for child, parent in (pair for pair in accepted if pair[0] in chosen and pair[0] != root):
        ranked = next((edge for edge in ranking.get(child, ()) if edge.hypernym == parent), Edge(child, parent, 1.0))
        if not take(ranked._replace(score=1.0, status="accepted", origin="person")):
            cyclic.append((child, parent))
    waiting = [label for label in chosen if ranking.get(label) and label not in hierarchy.top_level]
    for label in sorted(waiting, key=lambda label: -ranking[label][0].score):
        own = chosen[label]
        for edge in ranking[label]:
            if len(own) >= proposal.parents:
                break
            if edge.score >= (proposal.further_score if own else proposal.min_score) and edge.hypernym not in own:
                take(edge)
    for label, own in chosen.items():
        if root and label != root and not own:
            to_root = [edge for edge in ranking.get(label, ()) if edge.hypernym == root]
            any(map(take, [*to_root, Edge(label, root, 0.0, origin="model"), *ranking.get(label, ())]))
    if any(len(own) > 1 for own in chosen.values()):
        for concept in hierarchy.existing.concepts:
            for parent in concept.broader:
                graph.add(concept.label, parent)
    return [
        edge
        for own in chosen.values()
        for edge in sorted(own.values(), key=lambda edge: -edge.score)
        if len(own) == 1 or not graph.is_implied(edge.hyponym, edge.hypernym)
    ], cyclic


def _without_empty_groups(hierarchy: Hierarchy) -> Hierarchy:
    """Remove the added concepts that have lost all their children, unless a reviewer has accepted them."""
    needed = {edge.hypernym for edge in hierarchy.edges} | hierarchy.reviewed
    empty = dict.fromkeys(one.label for one in hierarchy.concepts if one.is_added and one.label not in needed)
    return _without_empty_groups(hierarchy.relabelled(empty)) if empty else hierarchy


def _note_overruled(hierarchy: Hierarchy, accepted: list[Pair], rejected: set[Pair], cyclic: list[Pair]) -> None:
    """A decision cannot close a cycle with the given edges, or change the edges of a thesaurus that is extended."""
    if shown := [" → ".join(pair) for pair in cyclic]:
        log.warning(f"Passed over {counted(len(shown), 'accepted edge')} that would make a cycle: {listed(shown)}.")
    old = {concept.label: concept.broader for concept in hierarchy.existing.concepts} if accepted or rejected else {}
    differing = [(child, parent) for child, parent in accepted if child in old and parent not in old[child]]
    differing += [(child, parent) for child, parent in rejected if parent in old.get(child, ())]
    if shown := [" → ".join(pair) for pair in sorted(differing)]:
        log.warning(
            f"The thesaurus differs from {counted(len(shown), 'decision')}, and stays as it is: {listed(shown)}."
        )
