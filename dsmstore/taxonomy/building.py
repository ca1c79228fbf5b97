"""Building a taxonomy, or extending one."""

from dataclasses import replace
from functools import partial

import numpy as np

from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.reader import Reader
from dsmstore.formats.arrays import Array
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy
from dsmstore.reporting import counted, listed, log
from dsmstore.resources import one_blas_thread
from dsmstore.taxonomy.concepts import Concepts
from dsmstore.taxonomy.definitions import definitions_of
from dsmstore.taxonomy.draft import Draft, Request
from dsmstore.taxonomy.memory import ahead, require_room
from dsmstore.taxonomy.ranking import Ranking, rank_parents, supported
from dsmstore.taxonomy.reasons import reasons
from dsmstore.taxonomy.signals import Comparison
from dsmstore.taxonomy.stored_terms import capitalised_plurals, expansions_of
from dsmstore.taxonomy.usage import look_up
from dsmstore.taxonomy.wording import without_clippings

LEAST_GUESS = 0.1  # the score or support of a parent that is right more often than the root
# In a small corpus a word's neighbours are of its topic, and seldom of its kind.
LEAST_TOPICAL_GUESS, SMALL_CORPUS_TUPLES = 0.3, 1_000_000


def build(reader: Reader, request: Request) -> Hierarchy:
    resources = reader.session.resources
    terms = [*map(Concept, [request.root] if request.root else []), *request.terms]
    require_room(reader, terms, request.existing.concepts)
    hybrid, labels = reader.evidence(Hybrid), [concept.label for concept in terms]
    others = [label for concept in request.existing.concepts for label in concept.labels]
    decided = list(reader.decisions.holding.values())
    labels += [label for decision in decided for label in decision[:2]]
    expansions = capitalised_plurals(hybrid, labels + others) | expansions_of(reader, labels)
    concepts = Concepts(terms, request.existing.concepts, decided, expansions, request.language, request.root)
    named = {request.root, *(parent for concept in request.terms for parent in concept.broader)}
    present = {term: label for term, label in concepts.present.items() if term not in named}
    _note_present(present, request.are_listed)
    draft = Draft(concepts, request, decided)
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
    children, compared = draft.problem.children, list(map(without_clippings, concepts.all))
    undefined = [concepts.all[child] for child in children if not concepts.all[child].definition]
    with ahead(resources, partial(definitions_of, reader, undefined)) as defining:
        words = look_up(hybrid, compared, request.examples)
        scores = words.hybrid_scores(children)
        defined = defining()
    sentences, documents = ({label: found[field] for label, found in defined.items()} for field in (0, 1))
    usage = words.usage(scores, hierarchy.root, sentences)
    with one_blas_thread():  # last digits break ties between neighbours, and learning makes much of those
        comparison = Comparison(compared, children, usage, request.language, resources)
        found = rank_parents(draft.problem, comparison)
    is_small = sum(file.rows for file in reader.manifest.tuple_files()) < SMALL_CORPUS_TUPLES
    found = found if request.is_complete else supported(found, comparison, draft.problem, is_small)
    links, ranked = draft.choose(found, _weak_guesses(found, comparison, is_small))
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


def _weak_guesses(ranking: Ranking, comparison: Comparison, is_small: bool) -> Array:
    """Which parents give way to a root."""
    children, parents, scores = ranking
    least = np.where(is_small & (comparison.usage.frequencies[children] > 0), LEAST_TOPICAL_GUESS, LEAST_GUESS)
    return np.asarray(np.maximum(scores, comparison.support(children, parents.clip(0))) < least)


def _note_present(present: dict[str, str], are_listed: bool) -> None:
    """A user's own terms are all named."""
    if shown := [repr(term) if term == label else f"{term!r} (as {label!r})" for term, label in present.items()]:
        note, names = (log.warning, ", ".join(shown)) if are_listed else (log.info, listed(shown))
        note(f"Already in the thesaurus, so not added: {counted(len(shown), 'term')}: {names}.")


def _note_result(hierarchy: Hierarchy, min_score: float) -> None:
    placed = sum(map(bool, hierarchy.above.values()))
    parents = {edge.hypernym for edge in hierarchy.edges}
    tops = sum(not edges and term in parents for term, edges in hierarchy.above.items() if term != hierarchy.root)
    above = f", and left {tops:,} at the top as parents" if tops else ""
    log.info(f"Placed {placed:,} of {counted(len(hierarchy.above.keys() - {hierarchy.root}), 'concept')}{above}.")
    if alone := [repr(term) for term, edges in hierarchy.above.items() if not edges and term not in parents]:
        log.warning(f"No edge scores {min_score:g} or more for {counted(len(alone), 'term')}: {listed(alone)}.")
    if broad := list({repr(edge.hypernym): None for edge in hierarchy.suggestions}):
        log.info(f"Suggested broad terms that the list lacks: {listed(broad, most=10)}.")
