"""A taxonomy in memory: the thesaurus that is extended, the new concepts and edges, and their evidence."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from dsmstore.formats.thesauri.concepts import Concept, Thesaurus

Status = Literal["proposed", "accepted", "given", "fallback"]  # the last occurs only in a saved ranking
Origin = Literal["person", "spelling", "text", "lexicon", "model"]

NEXT_BEST = 4  # other parents that a reviewer is shown
LEAST_OBVIOUS_SCORE = 0.7


class Edge(NamedTuple):
    """A link from a hyponym to its hypernym, both given by label. `score` is the probability that it is right."""

    hyponym: str
    hypernym: str
    score: float
    status: Status = "proposed"
    evidence: str | None = None
    sentence: str | None = None
    document: str | None = None  # of the sentence
    origin: Origin = "person"  # of the strongest evidence

    @property
    def is_obvious(self) -> bool:
        """Whether the spelling makes the edge plain, as it does for "rotor blade" under "blade"."""
        return self.status == "proposed" and self.origin == "spelling" and self.score >= LEAST_OBVIOUS_SCORE


class Synonym(NamedTuple):
    """Two concepts that may be one. The decision `same` merges them, and `synonym` becomes the preferred label."""

    term: str
    synonym: str
    score: float
    evidence: str | None = None


class Queue(NamedTuple):
    """What is left for a reviewer, in the order in which to show it."""

    doubtful: list[Edge]  # proposed edges that need judgement. Those with most concepts below them come first
    synonyms: list[Synonym]
    unplaced: list[str]  # concepts with no parent, other than those of the top level
    obvious: dict[str, list[Edge]]  # by parent, so that each group can be accepted at once


@dataclass(frozen=True)
class Hierarchy:
    """A taxonomy: `concepts` are the terms that were arranged, and `edges` link them to parents, the best first."""

    concepts: list[Concept]
    edges: list[Edge]
    language: str = "en"
    root: str | None = None
    ranking: dict[str, list[Edge]] = field(default_factory=dict)  # each term's possible parents, best first
    existing: Thesaurus = field(default_factory=Thesaurus)
    new_synonyms: dict[str, list[str]] = field(default_factory=dict)  # of existing concepts
    present: dict[str, str] = field(default_factory=dict)  # listed terms that are labels of existing concepts
    synonyms: list[Synonym] = field(default_factory=list)  # proposed, the likeliest first
    top_level: list[str] = field(default_factory=list)  # the root, or the given or proposed categories
    confirmed: list[str] = field(default_factory=list)  # concepts that a reviewer made, or accepted with no parent

    @cached_property
    def by_label(self) -> dict[str, Concept]:
        return {concept.label: concept for concept in (*self.existing.concepts, *self.concepts)}

    @cached_property
    def above(self) -> dict[str, list[Edge]]:
        """Return a dict from each arranged term to the edges that lead to its parents."""
        edges: dict[str, list[Edge]] = {concept.label: [] for concept in self.concepts}
        for edge in self.edges:
            edges[edge.hyponym].append(edge)
        return edges

    @cached_property
    def reviewed(self) -> set[str]:
        """The concepts that a person has vouched for: confirmed ones, and both ends of an accepted or given edge."""
        return {*self.confirmed, *(label for edge in self.edges if edge.status != "proposed" for label in edge[:2])}

    def next_best(self, label: str) -> list[Edge]:
        """Return a term's other possible parents, best first. Their scores are capped at that of the chosen parent."""
        chosen = {edge.hypernym: edge.score for edge in self.above[label]}
        others = [
            edge
            for edge in self.ranking.get(label, ())
            if edge.hypernym not in chosen and all(up.hypernym != label for up in self.above.get(edge.hypernym, ()))
        ]
        most = max(chosen.values(), default=1.0)
        others.sort(key=lambda edge: -edge.score)
        return [edge._replace(score=min(edge.score, most), status="proposed") for edge in others]

    def accepted_only(self) -> "Hierarchy":
        """Return the hierarchy without the edges, synonyms and concepts that nobody has reviewed."""
        edges = [edge for edge in self.edges if edge.status != "proposed"]
        return replace(self, edges=edges, ranking={}, synonyms=[]).only(self.reviewed)

    def queue(self) -> Queue:
        sizes = Counter(edge.hypernym for edge in self.edges)
        proposed = [edge for edge in self.edges if edge.status == "proposed"]
        proposed.sort(key=lambda edge: (-sizes[edge.hyponym], edge.score))
        obvious = defaultdict(list)
        for edge in sorted((edge for edge in proposed if edge.is_obvious), key=lambda edge: -sizes[edge.hypernym]):
            obvious[edge.hypernym].append(edge)
        tops = set(self.top_level)
        unplaced = [label for label, edges in self.above.items() if not edges and label not in tops]
        return Queue([edge for edge in proposed if not edge.is_obvious], self.synonyms, unplaced, dict(obvious))

    def only(self, labels: Container[str]) -> "Hierarchy":
        """Keep only these terms and their edges. An edge may still lead to a parent that is left out."""
        edges = [edge for edge in self.edges if edge.hyponym in labels]
        concepts = [concept for concept in self.concepts if concept.label in labels]
        return replace(self, concepts=concepts, edges=edges, present={})

    def whole(self) -> "Hierarchy":
        """Return one hierarchy that has the extended thesaurus's concepts and edges as well as the new ones."""
        old = [
            concept._replace(synonyms=(*concept.synonyms, *self.new_synonyms.get(concept.label, ())))
            for concept in self.existing.concepts
        ]
        edges = [Edge(concept.label, parent, 1.0, status="given") for concept in old for parent in concept.broader]
        return replace(
            self, concepts=old + self.concepts, edges=edges + self.edges, existing=Thesaurus(), new_synonyms={}
        )

    def relabelled(self, targets: Mapping[str, str | None]) -> "Hierarchy":
        """Rename concepts everywhere by the mapping `targets`. A label mapped to None is removed, with its edges."""

        def moved(links: Iterable[Any]) -> list[Any]:
            found: dict[tuple[str, str], Any] = {}
            for link in links:
                one, other = targets.get(link[0], link[0]), targets.get(link[1], link[1])
                if one and other and one != other:
                    is_same = one is link[0] and other is link[1]
                    found.setdefault((one, other), link if is_same else type(link)(one, other, *link[2:]))
            return list(found.values())

        ranking: dict[str, list[Edge]] = {}
        changed = {*targets, *targets.values()}
        for label, edges in self.ranking.items():
            if label in changed or not changed.isdisjoint(map(itemgetter(1), edges)):  # most lists stay as they are
                label = targets.get(label, label) or label
                earlier = ranking.get(label, [])
                known = {edge.hypernym for edge in earlier}
                edges = earlier + [edge for edge in moved(edges) if edge.hypernym not in known]
            if edges:
                ranking[label] = edges
        concepts = {
            one.label: one if to is one.label else one._replace(label=to)
            for one in self.concepts
            if (to := targets.get(one.label, one.label))
        }
        return replace(
            self,
            concepts=list(concepts.values()),
            edges=moved(sorted(self.edges, key=lambda edge: edge.status == "proposed")),
            ranking=ranking,
            synonyms=moved(self.synonyms),
            root=self.root and targets.get(self.root, self.root),
            top_level=list(dict.fromkeys(filter(None, (targets.get(label, label) for label in self.top_level)))),
        )
