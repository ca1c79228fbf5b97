"""What a taxonomy is asked to be, the edges that this settles, and the choice of the rest."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
import pyarrow as pa

from dsmstore.decisions.log import Entry as Decision
from dsmstore.discovery.hybrid.sparse import Matrix, matrix
from dsmstore.errors import UsageError
from dsmstore.formats.arrays import Array
from dsmstore.formats.thesauri.concepts import Concept, Thesaurus
from dsmstore.formats.thesauri.hierarchy import Status
from dsmstore.language.definition import Language
from dsmstore.reporting import counted, listed, log
from dsmstore.taxonomy.arranging import Link, arrange
from dsmstore.taxonomy.concepts import Concepts
from dsmstore.taxonomy.graph import Graph
from dsmstore.taxonomy.ranking import Problem, Ranking
from dsmstore.taxonomy.signals import NO_PARENT
from dsmstore.taxonomy.sparse import ranks

MIN_SCORE = 0.5  # of an edge, where a term need not have a parent
RANKED = 5  # of each term's parents are kept, if no more are asked for

Pair = tuple[int, int]


@dataclass(frozen=True)
class Request:
    terms: Sequence[Concept]
    are_listed: bool  # by the user, who expects each to have a place under a root or in a thesaurus
    language: Language
    tag: str  # of the labels
    root: str | None = None
    existing: Thesaurus = field(default_factory=Thesaurus)
    examples: pa.Table | None = None  # hyponym, hypernym, label
    min_score: float | None = None
    parents: int = 1
    suggest: int | None = None  # how many parents each term is to have ranked, in place of edges
    evidence: bool = False

    def __post_init__(self) -> None:
        if not 0 <= (self.min_score or 0) <= 1 or self.parents < 1:
            raise UsageError("--min-score must be from 0 to 1, and --parents 1 or more.")

    @property
    def ranked(self) -> int:
        return self.suggest or RANKED

    @property
    def is_complete(self) -> bool:
        return self.are_listed and (self.root is not None or bool(self.existing.concepts))


class Draft:
    """The edges that are settled before any is proposed, and then the choice of the rest."""

    def __init__(self, concepts: Concepts, request: Request, decisions: Sequence[Decision]) -> None:
        self.concepts, self.request = concepts, request
        self.root = concepts.find(request.root) if request.root else None
        self.min_score = (0 if request.is_complete else MIN_SCORE) if request.min_score is None else request.min_score
        size, first = len(concepts.all), concepts.first_new
        places = {concept.label: place for place, concept in enumerate(concepts.all[:first])}
        old = [(places[one.label], places[up]) for one in concepts.all[:first] for up in one.broader if up in places]
        self.graph, self.fixed = Graph(old), dict[Pair, Status]()
        rows = [] if request.examples is None else request.examples.to_pylist()
        examples = [Decision(row["hyponym"], row["hypernym"], "accept" if row["label"] else "reject") for row in rows]
        accepted = self._pairs(decisions, "accept")
        self.rejected = {*self._pairs(decisions, "reject"), *self._pairs(examples, "reject")} - {*accepted}
        self._fix(accepted, "accepted", is_binding=True)
        self._fix(concepts.pairs((one.label, up) for one in concepts.new for up in one.broader), "given", True)
        self._fix(self._pairs(examples, "accept"), "given", is_binding=False)
        self._note_overruled({*accepted} - {*old}, {*old})
        nearest = [pair for pair in self.fixed if not self.graph.is_implied(*pair)]
        known, rejected = _as_matrix(old + nearest, size), _as_matrix(sorted(self.rejected - {*old}), size)
        sizes = known.sum(axis=0) * (known.sum(axis=1) == 0) * (np.arange(size) < first)
        tops = [self.root] if self.root is not None else np.argsort(-sizes, stable=True)[: np.count_nonzero(sizes)]
        new = np.array([place for place in range(first, size) if place != self.root], np.int64)
        self.problem = Problem(new, known, rejected, np.array(tops, np.int64), request.is_complete)

    def choose(self, ranking: Ranking, is_weak: Array) -> tuple[list[Link], list[Link]]:
        """The edges of the new concepts, and their best possible parents. Both go by child and falling score."""
        children, parents, scores = ranking
        is_possible = (parents != NO_PARENT) & (scores > 0)
        kept = is_possible & (ranks(children, scores * is_possible) < max(self.request.ranked, RANKED) + 5)
        possible: list[Link] = list(zip(*(column[kept].tolist() for column in ranking), strict=True))
        links = [(*pair, 1.0) for pair in self.fixed]
        is_firm = scores[kept] >= self.min_score
        if self.root is not None and self.request.min_score is None:
            is_firm &= ~is_weak[kept] | (parents[kept] == self.root)
        links += arrange(compress(possible, is_firm), self.graph, self.request.parents)
        if self.root is not None:
            rest = np.bincount(children, scores * (parents == self.root), len(self.concepts.all))
            last = [(child, self.root, float(rest[child])) for child in self.problem.new.tolist()]
            links += arrange((link for link in last if link[:2] not in self.rejected), self.graph, 1)
            links += arrange(possible, self.graph, 1)
        links = [link for link in links if not self.graph.is_implied(*link[:2])]
        possible = [(*link[:2], 1.0) if link[:2] in self.fixed else link for link in possible]
        ranked = _in_order(link for link in possible if link[0] not in self.graph.parents.get(link[1], ()))
        places = ranks(np.array([link[0] for link in ranked], np.int64), np.zeros(len(ranked)))
        return _in_order(links), [
            link for link, place in zip(ranked, places, strict=True) if place < self.request.ranked
        ]

    def _note_overruled(self, accepted: set[Pair], old: set[Pair]) -> None:
        pairs = sorted({pair for pair in accepted if pair[0] < self.concepts.first_new} | (self.rejected & old))
        if shown := [" → ".join(self.concepts.all[place].label for place in pair) for pair in pairs]:
            log.warning(
                f"The thesaurus differs from {counted(len(shown), 'decision')}, and stays as it is: {listed(shown)}."
            )

    def _pairs(self, decisions: Sequence[Decision], kind: str) -> list[Pair]:
        return self.concepts.pairs(decision for decision in decisions if decision.decision == kind)

    def _fix(self, pairs: list[Pair], status: Status, is_binding: bool) -> None:
        """The thesaurus stays as it is, and the root stays at the top."""
        for pair in pairs:
            if pair[0] < self.concepts.first_new or pair[0] == self.root or pair in self.fixed or pair in self.rejected:
                continue
            if not (cycle := self.graph.cycle(*pair)):
                self.graph.add(*pair)
                self.fixed[pair] = status
            elif is_binding:
                shown = " → ".join(self.concepts.all[place].label for place in cycle)
                raise UsageError(f"The given and accepted parents make a cycle: {shown}. Remove or reject one of them.")


def _as_matrix(pairs: list[Pair], size: int) -> Matrix:
    children, parents = np.array(pairs, np.int64).reshape(-1, 2).T
    return matrix(children, parents, (size, size))


def _in_order(links: Iterable[Link]) -> list[Link]:
    return sorted(links, key=lambda link: (link[0], -link[2], link[1]))
