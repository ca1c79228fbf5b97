"""A taxonomy as a value: what was there, what is added, and why."""

from collections.abc import Container
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from dsmstore.formats.thesauri.concepts import Concept, Thesaurus

Status = Literal["proposed", "accepted", "given"]

NEXT_BEST = 4  # other parents that a reviewer is shown


class Edge(NamedTuple):
    """Concepts are named by their labels. `score` is the probability that the hypernym is the nearest parent."""

    hyponym: str
    hypernym: str
    score: float
    status: Status = "proposed"
    evidence: str | None = None
    sentence: str | None = None
    document: str | None = None  # of the sentence


@dataclass(frozen=True)
class Hierarchy:
    """`concepts` are the terms that were arranged, and `edges` lead up from them, each term's best first."""

    concepts: list[Concept]
    edges: list[Edge]
    language: str = "en"
    root: str | None = None
    ranking: dict[str, list[Edge]] = field(default_factory=dict)  # each term's possible parents, best first
    suggestions: list[Edge] = field(default_factory=list)  # to broad terms that the list lacks
    existing: Thesaurus = field(default_factory=Thesaurus)
    new_synonyms: dict[str, list[str]] = field(default_factory=dict)  # of existing concepts
    present: dict[str, str] = field(default_factory=dict)  # listed terms that are labels of existing concepts

    @cached_property
    def by_label(self) -> dict[str, Concept]:
        return {concept.label: concept for concept in (*self.existing.concepts, *self.concepts)}

    @cached_property
    def above(self) -> dict[str, list[Edge]]:
        """The edges of each arranged term."""
        edges: dict[str, list[Edge]] = {concept.label: [] for concept in self.concepts}
        for edge in self.edges:
            edges[edge.hyponym].append(edge)
        return edges

    def next_best(self, label: str) -> list[Edge]:
        chosen = {edge.hypernym for edge in self.above[label]}
        return [edge for edge in self.ranking.get(label, ()) if edge.hypernym not in chosen]

    def only(self, labels: Container[str]) -> "Hierarchy":
        """With some of the arranged terms. Their parents may be among the rest."""
        edges, suggestions = (
            [edge for edge in own if edge.hyponym in labels] for own in (self.edges, self.suggestions)
        )
        concepts = [concept for concept in self.concepts if concept.label in labels]
        return replace(self, concepts=concepts, edges=edges, suggestions=suggestions, present={})

    def whole(self) -> "Hierarchy":
        """With the existing concepts and edges among its own."""
        old = [
            concept._replace(synonyms=(*concept.synonyms, *self.new_synonyms.get(concept.label, ())))
            for concept in self.existing.concepts
        ]
        edges = [Edge(concept.label, parent, 1.0, status="given") for concept in old for parent in concept.broader]
        return replace(
            self, concepts=old + self.concepts, edges=edges + self.edges, existing=Thesaurus(), new_synonyms={}
        )
