"""Apply a reviewer's decisions to a hierarchy. A new proposal and the saved taxonomy both go through this."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from dsmstore.decisions.standing import Decisions, Pair
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.formats.thesauri.graph import Graph
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy
from dsmstore.reporting import counted, listed, log
from dsmstore.taxonomy.concepts import merged


class Names:
    """Finds the concept that a label in a decision means. `aliases` are further labels, each with its concept."""

    def __init__(self, hierarchy: Hierarchy, decisions: Decisions, aliases: Mapping[str, str]) -> None:
        self.decisions = decisions
        concepts = [one for one in hierarchy.by_label.values() if not one.is_obsolete] if decisions else []
        preferred = {one.label: one.label for one in concepts}
        self._spelled = {label: one.label for one in concepts for label in one.translations}
        self._spelled |= {alias: label for alias, label in aliases.items() if label in preferred}
        self._spelled |= {label: one.label for one in concepts for label in one.synonyms} | preferred
        labels = [*preferred, *self._spelled][::-1]  # so that the first preferred label wins
        self._variants = dict(zip(decisions.terms_of(labels), map(self._spelled.__getitem__, labels), strict=True))
        self.keys = decisions.keys(decisions.terms)
        self._merged: dict[str, list[str]] = defaultdict(list)
        for one, other in decisions.same:
            self._merged[self.keys[one]] += [one, other]

    def find(self, label: str) -> str | None:
        """Return the concept with this label, or else with a variant of it, or else one that was merged with it."""
        return self._named(label) or next(iter(self.members(self.keys[label])), None)

    def members(self, key: str) -> list[str]:
        """Return the concepts that a reviewer merged or renamed into one, given that one's key in the decisions."""
        return list(dict.fromkeys(filter(None, map(self._named, self._merged.get(key, ())))))

    def pairs(self, pairs: Iterable[Pair]) -> list[Pair]:
        """Look up both labels of each pair, and return the pairs whose labels belong to two different concepts."""
        found = ((self.find(child), self.find(parent)) for child, parent in pairs)
        return list({(child, parent): None for child, parent in found if child and parent and child != parent})

    def bring_in(self, hierarchy: Hierarchy, since: int) -> list[Concept]:
        """Return the concepts that the decisions mention but the hierarchy lacks, and let `find` find them.

        They are the terms that were added or placed from position `since` of the log on, and any accepted ancestors.
        """
        decisions, new, added = self.decisions, hierarchy.above.keys() - {hierarchy.root}, []
        obsolete = {one.label.casefold() for one in hierarchy.existing.concepts if one.is_obsolete}
        groups = {*decisions.added, *(parent for _, parent in decisions.accepted)}
        wanted = [
            one.term for at, one in decisions.holding.items() if at >= since and one.decision in ("accept", "add")
        ]
        while wanted := wanted + [parent for child, parent in decisions.accepted if self.find(child) in new]:
            new = set()
            for label in wanted:
                if self.find(label) is None and label.casefold() not in obsolete:
                    self._variants[decisions.terms[label]] = label
                    added.append(Concept(label, is_added=label in groups))
                    new.add(label)
            wanted = []
        return added

    def _named(self, label: str) -> str | None:
        return self._spelled.get(label) or self._variants.get(self.decisions.terms[label])


class Decided:
    """A hierarchy with its concepts merged, renamed, defined and dropped, and with its given and accepted edges taken.

    The caller then offers proposed edges to `take`, and reads the `result`.

    Attributes:
        unedited: the hierarchy as it was given.
        hierarchy: with the edited concepts. Its `edges` are not chosen yet.
        targets: what each changed label has become: another label, or None if its concept is dropped.
        renamed: the part of `targets` whose concepts live on, with their ids. The others were merged into these.
        chosen: each concept's edges so far, by parent.
    """

    def __init__(self, unedited: Hierarchy, names: Names, refused: Collection[Pair] = ()) -> None:
        self.unedited, self._names, decisions = unedited, names, names.decisions
        dropped = (one for label in decisions.dropped for one in (names.find(label), *names.members(names.keys[label])))
        self.targets: dict[str, str | None] = {label: None for label in dropped if label and label in unedited.above}
        self.renamed: dict[str, str] = {}
        edited = self._edited()
        self._accepted = self._now(names.pairs(decisions.accepted))
        self._rejected = {*self._now([*names.pairs(decisions.rejected), *refused])} - {*self._accepted}
        apart = set(map(frozenset, [*self._accepted, *self._rejected, *self._now(names.pairs(decisions.different))]))
        ranking = dict(edited.ranking)
        for child in {child for child, _ in self._rejected} & ranking.keys():
            ranking[child] = [edge for edge in ranking[child] if edge[:2] not in self._rejected]
        self.hierarchy = hierarchy = replace(
            edited,
            ranking=ranking,
            synonyms=[pair for pair in edited.synonyms if frozenset(pair[:2]) not in apart],
            confirmed=list(filter(None, map(self.now, [*edited.confirmed, *map(names.find, decisions.added)]))),
        )
        self.chosen: dict[str, dict[str, Edge]] = {label: {} for label in hierarchy.above}
        self._graph = Graph((one.label, parent) for one in hierarchy.existing.concepts for parent in one.broader)
        fixed = [edge for edge in hierarchy.edges if edge.status == "given" and edge[:2] not in self._rejected]
        for child, parent in (pair for pair in self._accepted if pair[0] in self.chosen and pair[0] != hierarchy.root):
            known = (edge for edge in (*hierarchy.above[child], *ranking.get(child, ())) if edge.hypernym == parent)
            fixed.append(next(known, Edge(child, parent, 1))._replace(score=1.0, status="accepted", origin="person"))
        self._cyclic = [edge for edge in fixed if not self.take(edge)]

    def now(self, label: str | None) -> str | None:
        """Return the label that a concept has after the reviewer's merges and renames."""
        return label and self.targets.get(label, label)

    def is_ruled_out(self, edge: Edge) -> bool:
        """Whether a reviewer rejected an edge of the unedited hierarchy, or dropped its parent."""
        child, parent = self.now(edge.hyponym), self.now(edge.hypernym)
        return parent is None or (child, parent) in self._rejected

    def take(self, edge: Edge) -> bool:
        """Add an edge, unless a reviewer rejected it or it would close a cycle. Return whether it is there now."""
        own = self.chosen[edge.hyponym]
        if edge.hypernym not in own and edge[:2] not in self._rejected and not self._graph.cycle(*edge[:2]):
            self._graph.add(*edge[:2])
            own[edge.hypernym] = edge
        return edge.hypernym in own

    def result(self) -> Hierarchy:
        """Return the hierarchy with the chosen edges, except those that others imply and the user did not give."""
        edges = [
            edge
            for own in self.chosen.values()
            for edge in sorted(own.values(), key=lambda edge: -edge.score)
            if len(own) == 1 or edge.status == "given" or not self._graph.is_implied(*edge[:2])
        ]
        return replace(self.hierarchy, edges=edges)

    def warn_of_cycles(self) -> None:
        """Warn of edges left out because they close a cycle. `review` misses these when it never saw the term list."""
        if cycles := [" → ".join(self._graph.cycle(*edge[:2]) or ()) for edge in self._cyclic]:
            log.warning(
                f"Left out {counted(len(cycles), 'edge')} that would make a cycle: {listed(cycles)}. "
                "The first edge of each is left out. Undo it, or reject one of the others."
            )

    def warn_of_differences(self) -> None:
        """Warn of decisions that contradict the thesaurus being extended, whose own edges are never changed."""
        old = {concept.label: concept.broader for concept in self.hierarchy.existing.concepts}
        differing = [(child, parent) for child, parent in self._accepted if child in old and parent not in old[child]]
        differing += [(child, parent) for child, parent in self._rejected if parent in old.get(child, ())]
        if self.hierarchy.existing.source and (shown := [" → ".join(pair) for pair in sorted(differing)]):
            decisions = counted(len(shown), "decision")
            log.warning(f"The thesaurus differs from {decisions}, and stays as it is: {listed(shown)}.")

    def _now(self, pairs: Iterable[Pair]) -> list[Pair]:
        moved = ((self.now(child), self.now(parent)) for child, parent in pairs)
        return [(child, parent) for child, parent in moved if child and parent and child != parent]

    def _edited(self) -> Hierarchy:
        """Apply merges, renames and definitions. A concept merged with one of an extended file becomes its synonym."""
        old, names, decisions = self.unedited, self._names, self._names.decisions
        concepts, new_synonyms = {label: old.by_label[label] for label in old.above if label not in self.targets}, {}
        absorbed = {names.find(entry.term) for entry in decisions.holding.values() if entry.decision == "same"}
        for key, name in decisions.names.items():
            labels = [label for label in names.members(key) if label not in self.targets]
            labels.sort(key=lambda label: (label != name, label in absorbed))
            members = [concepts[label] for label in labels if label in concepts]
            in_file = [old.by_label[label] for label in labels if label not in concepts]
            typed = [Concept(label, is_added=True) for label in decisions.labels[key]]
            if in_file:
                name = in_file[0].label
                new_synonyms[name] = [*merged([in_file[0], *members, *typed]).synonyms[len(in_file[0].synonyms) :]]
            elif members:
                self.renamed[members[0].label] = name
                concepts[members[0].label] = merged([members[0]._replace(label=name, synonyms=()), *members, *typed])
            self.targets |= {member.label: name for member in members}
        kept = {one.label: one for label, one in concepts.items() if label in self.renamed or label not in self.targets}
        for entry in (entry for entry in decisions.holding.values() if entry.decision == "define"):
            if (label := self.now(names.find(entry.term))) and label in kept:
                kept[label] = kept[label]._replace(definition=entry.value or None, document=None, page=None)
        edited = old.relabelled(self.targets) if self.targets else old
        edges = [edge for edge in edited.edges if edge.hyponym in kept]
        return replace(edited, concepts=list(kept.values()), edges=edges, new_synonyms=new_synonyms)
