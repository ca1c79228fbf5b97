"""The last step of making a taxonomy: apply the reviewer's decisions to a proposal, and choose each concept's parent.

It ranks nothing, so the explorer can repeat it after every decision.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from dsmstore.decisions.standing import Decisions, Pair
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy
from dsmstore.taxonomy.decided import Decided, Names


@dataclass(frozen=True)
class Proposal:
    """A taxonomy before review: `hierarchy.edges` are the user's own, and `hierarchy.ranking` has proposed parents."""

    hierarchy: Hierarchy
    min_score: float
    further_score: float  # what a second parent needs
    parents: int = 1
    are_listed: bool = False  # whether the user listed the terms, so that no other term joins them unasked
    aliases: Mapping[str, str] = field(default_factory=dict)  # the concept of a label that only the store can match
    refused: Collection[Pair] = ()  # false pairs among the user's examples
    taken: int | None = None  # how many of the store's own terms this run and the saved ones took, if this one asked

    def without(self, labels: Collection[str]) -> "Proposal":
        return replace(self, hierarchy=self.hierarchy.relabelled(dict.fromkeys(labels)))

    def completed(self, decisions: Decisions) -> tuple[Hierarchy, Names]:
        """Return the hierarchy plus the concepts that only the decisions name, and a `Names` to look up labels."""
        names = Names(self.hierarchy, decisions, self.aliases)
        added = names.bring_in(self.hierarchy, since=decisions.version if self.are_listed else 0)
        return replace(self.hierarchy, concepts=self.hierarchy.concepts + added), names


def settle(proposal: Proposal, decisions: Decisions, quiet: bool = False) -> Hierarchy:
    """Apply the decisions and choose each concept's parents. Unless `quiet`, warn of decisions that cannot apply.

    Proposed edges are taken from the surest down. If one would close a cycle, its child takes its next best parent.
    """
    decided = Decided(*proposal.completed(decisions), proposal.refused)
    ranking, root, tops = decided.hierarchy.ranking, decided.hierarchy.root, decided.hierarchy.top_level
    waiting = [label for label in decided.chosen if ranking.get(label) and label not in tops]
    for label in sorted(waiting, key=lambda label: -ranking[label][0].score):
        own = decided.chosen[label]
        for edge in ranking[label]:
            if len(own) >= proposal.parents:
                break
            if edge.score >= (proposal.further_score if own else proposal.min_score):
                decided.take(edge)
    for label, own in decided.chosen.items():
        if root and label != root and not own:
            to_root = [edge for edge in ranking.get(label, ()) if edge.hypernym == root]
            any(map(decided.take, [*to_root, Edge(label, root, 0.0, origin="model"), *ranking.get(label, ())]))
    if not quiet:
        decided.warn_of_cycles()
        decided.warn_of_differences()
    return _without_empty_groups(decided.result())


def without_edits(shown: Hierarchy, proposal: Proposal, decisions: Decisions) -> Hierarchy:
    """Return a result of `settle` with its concepts as they were before any merge, new name or typed definition.

    This is what a store saves. Applying the decisions to it gives `shown` again, and an undo gives the earlier state.
    For that, the ranking marks as `fallback` the parents that each concept would have had with no decisions.
    """
    decided = Decided(*proposal.completed(decisions), proposal.refused)
    now, renamed_from = decided.now, {name: label for label, name in decided.renamed.items()}
    concepts = [one for one in decided.unedited.concepts if now(one.label) in shown.above]
    found = {now(one.label) for one in concepts}
    concepts += [one for one in shown.concepts if one.label not in found]
    labels = {one.label for one in concepts}
    # A decision about `WT` must still find `wind turbine`, though the saved taxonomy is read without the store's text.
    plain = Names(decided.unedited, decisions, {})
    hidden: dict[str, list[str]] = defaultdict(list)
    for alias, label in proposal.aliases.items():
        hidden[label] += [alias] if plain.find(alias) is None else []
    concepts = [one._replace(translations=(*one.translations, *hidden[one.label])) for one in concepts]
    # A concept that is not saved was dropped, or was merged into one of the thesaurus, which then takes its children.
    gone = {one: now(one) if now(one) in shown.by_label else None for one in decided.unedited.above.keys() - labels}
    old = decided.unedited.relabelled(gone)
    ranking = {
        label: [edge for edge in edges if edge[:2] not in proposal.refused]
        for label, edges in old.ranking.items()
        if label in labels
    }
    ends = {(now(one[0]), now(one[1])): one[:2] for own in reversed(ranking.values()) for one in reversed(own)}
    edges = [edge for edge in old.edges if edge.hyponym in labels and edge[:2] not in proposal.refused]
    for edge in (edge for edge in shown.edges if edge.status != "given"):
        child, parent = ends.get(edge[:2]) or (renamed_from.get(label, label) for label in edge[:2])
        edges.append(edge._replace(hyponym=child, hypernym=parent))
    unreviewed = {edge[:2] for edge in settle(proposal, Decisions([], decisions.language), quiet=True).edges}
    ranking = {
        label: [edge._replace(status="fallback") if edge[:2] in unreviewed else edge for edge in own]
        for label, own in ranking.items()
    }
    return replace(old, concepts=concepts, edges=edges, ranking=ranking)


def _without_empty_groups(hierarchy: Hierarchy) -> Hierarchy:
    """Remove the added concepts that have lost all their children, unless a reviewer has accepted them."""
    needed = {edge.hypernym for edge in hierarchy.edges} | hierarchy.reviewed
    empty = dict.fromkeys(one.label for one in hierarchy.concepts if one.is_added and one.label not in needed)
    return _without_empty_groups(hierarchy.relabelled(empty)) if empty else hierarchy
