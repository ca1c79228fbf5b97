"""Building a taxonomy, or extending one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
import pyarrow as pa

from dsmstore.corpus.language import Language
from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.hybrid.sparse import Matrix, matrix
from dsmstore.discovery.reader import Reader
from dsmstore.errors import UsageError
from dsmstore.formats.arrays import Array
from dsmstore.formats.thesauri.concepts import Concept, Thesaurus
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy, Status
from dsmstore.reporting import counted, listed, log
from dsmstore.resources import one_blas_thread
from dsmstore.storage.decisions import Decision
from dsmstore.taxonomy.arranging import Link, arrange
from dsmstore.taxonomy.concepts import Concepts
from dsmstore.taxonomy.definitions import defining_sentences
from dsmstore.taxonomy.graph import Graph
from dsmstore.taxonomy.ranking import Problem, Ranking, rank_parents, supported
from dsmstore.taxonomy.reasons import reasons
from dsmstore.taxonomy.signals import NO_PARENT, Comparison
from dsmstore.taxonomy.sparse import ranks
from dsmstore.taxonomy.stored_terms import capitalised_plurals, expansions_of
from dsmstore.taxonomy.usage import look_up

MIN_SCORE = 0.5  # of an edge, where a term need not have a parent
LEAST_GUESS = 0.1  # the score or support of a parent that is right more often than the root
# In a small corpus a word's neighbours are of its topic, and seldom of its kind.
LEAST_TOPICAL_GUESS, SMALL_CORPUS_TUPLES = 0.3, 1_000_000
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


def build(reader: Reader, request: Request) -> Hierarchy:
    terms = [*map(Concept, [request.root] if request.root else []), *request.terms]
    hybrid, labels = reader.evidence(Hybrid), [concept.label for concept in terms]
    others = [label for concept in request.existing.concepts for label in concept.labels]
    labels += [label for decision in reader.decisions for label in decision[:2]]
    expansions = capitalised_plurals(hybrid, labels + others) | expansions_of(reader, labels)
    concepts = Concepts(terms, request.existing.concepts, reader.decisions, expansions, request.language, request.root)
    named = {request.root, *(parent for concept in request.terms for parent in concept.broader)}
    present = {term: label for term, label in concepts.present.items() if term not in named}
    _note_present(present, request.are_listed)
    draft = _Draft(concepts, request, reader.decisions)
    hierarchy = Hierarchy(
        [concept._replace(broader=()) for concept in concepts.new],
        [],
        request.tag,
        None if draft.root is None else concepts.all[draft.root].label,
        existing=request.existing,
        new_synonyms=dict(concepts.new_synonyms),
        present=present if request.are_listed else {},
    )
    if not len(draft.problem.new):
        return hierarchy
    children = draft.problem.children
    words = look_up(hybrid if request.examples is None else hybrid.with_examples(request.examples), concepts.all)
    undefined = [concepts.all[child].label for child in children if not concepts.all[child].definition]
    sentences, documents = defining_sentences(reader, undefined)
    usage = words.usage(children, hierarchy.root, sentences)
    with one_blas_thread():  # last digits break ties between neighbours, and learning makes much of those
        comparison = Comparison(concepts.all, children, usage, request.language, reader.session.resources)
        found = rank_parents(draft.problem, comparison)
    found = found if request.is_complete else supported(found, comparison, draft.problem)
    links, ranked = draft.choose(found, _weak_guesses(found, comparison, reader))
    pairs = list(dict.fromkeys(link[:2] for link in (*links, *ranked)))
    notes = (
        dict(zip(pairs, reasons(concepts.all, pairs, links, comparison, words, documents), strict=True))
        if request.evidence
        else {}
    )

    def edge(child: int, parent: int, score: float) -> Edge:
        status = draft.fixed.get((child, parent), "proposed")
        return Edge(
            concepts.all[child].label, concepts.all[parent].label, score, status, *notes.get((child, parent), ())
        )

    ranking: dict[str, list[Edge]] = {concept.label: [] for concept in concepts.new}
    for link in ranked:
        ranking[concepts.all[link[0]].label].append(edge(*link))
    hierarchy = replace(hierarchy, edges=[edge(*link) for link in links], ranking=ranking)
    if request.root is None and not request.existing.concepts:
        tops = np.setdiff1d(draft.problem.new, [child for child, _, _ in links])
        hierarchy = replace(hierarchy, suggestions=words.broad_terms(tops, request.min_score or 0))
    if request.suggest is None:
        _note_result(hierarchy, draft.min_score)
    return hierarchy


class _Draft:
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


def _weak_guesses(ranking: Ranking, comparison: Comparison, reader: Reader) -> Array:
    """Which parents give way to a root."""
    children, parents, scores = ranking
    is_small = sum(file.rows for file in reader.manifest.tuple_files()) < SMALL_CORPUS_TUPLES
    least = np.where(is_small & (comparison.usage.frequencies[children] > 0), LEAST_TOPICAL_GUESS, LEAST_GUESS)
    return np.asarray(np.maximum(scores, comparison.support(children, parents.clip(0))) < least)


def _as_matrix(pairs: list[Pair], size: int) -> Matrix:
    children, parents = np.array(pairs, np.int64).reshape(-1, 2).T
    return matrix(children, parents, (size, size))


def _in_order(links: Iterable[Link]) -> list[Link]:
    return sorted(links, key=lambda link: (link[0], -link[2], link[1]))


def _note_present(present: dict[str, str], are_listed: bool) -> None:
    """A user's own terms are all named."""
    if shown := [repr(term) if term == label else f"{term!r} (as {label!r})" for term, label in present.items()]:
        note, names = (log.warning, ", ".join(shown)) if are_listed else (log.info, listed(shown))
        note(f"Already in the thesaurus, so not added: {counted(len(shown), 'term')}: {names}.")


def _note_result(hierarchy: Hierarchy, min_score: float) -> None:
    placed = sum(map(bool, hierarchy.above.values()))
    log.info(f"Placed {placed:,} of {counted(len(hierarchy.above.keys() - {hierarchy.root}), 'concept')}.")
    parents = {edge.hypernym for edge in hierarchy.edges}
    if alone := [repr(term) for term, edges in hierarchy.above.items() if not edges and term not in parents]:
        log.warning(f"No edge scores {min_score:g} or more for {counted(len(alone), 'term')}: {listed(alone)}.")
    if broad := list({repr(edge.hypernym): None for edge in hierarchy.suggestions}):
        log.info(f"Suggested broad terms that the list lacks: {listed(broad, most=10)}.")
