"""A hierarchy of a list of terms, with no cycles and no redundant edges."""

from collections import defaultdict
from collections.abc import Iterable
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dsmstore.arguments import Examples, Terms
from dsmstore.discovery.hybrid.index import Index
from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.hybrid.sparse import at
from dsmstore.discovery.hybrid.support import summarise
from dsmstore.discovery.inputs import given_examples, given_list
from dsmstore.discovery.notes import note_terms
from dsmstore.discovery.reader import Reader, recorded_language
from dsmstore.errors import UsageError
from dsmstore.formats.arrays import Array, to_arrow, to_table
from dsmstore.formats.outputs.hierarchy import MIN_SCORE, Edge, Hierarchy
from dsmstore.reporting import counted, listed, log
from dsmstore.words.ranking import Candidates, Ranking

CANDIDATES = 10  # of each term's parents
# The share of its term's best score that an edge needs: less if a pattern states it or the parent is the head.
LEAST_SHARE, LEAST_DIRECT_SHARE = 0.8, 0.5

Link = tuple[int, int, float]  # child, parent, score


class Taxonomy(NamedTuple):
    edges: pa.Table  # hyponym, hypernym, score, and perhaps evidence and sentence
    terms: dict[str, list[str]]
    language: str | None

    def hierarchy(self) -> Hierarchy:
        edges = [Edge(*row.values()) for row in self.edges.to_pylist()]
        return Hierarchy(self.terms, edges, self.language)


def taxonomy(
    reader: Reader,
    terms: Terms,
    min_score: float | None = None,
    parents: int = 1,
    evidence: bool = False,
    examples: Examples | None = None,
    encoding: str | None = None,
) -> Taxonomy:
    min_score = MIN_SCORE if min_score is None else min_score
    if not 0 <= min_score <= 1 or parents < 1:
        raise UsageError("--min-score must be from 0 to 1, and --parents 1 or more.")
    hybrid, resources = reader.evidence(Hybrid), reader.session.resources
    if examples is not None:
        hybrid = hybrid.with_examples(given_examples(examples, resources, encoding))
    found = hybrid.look_up(given_list(terms, resources, encoding))
    note_terms(found, "term", "so left at the top")
    assert isinstance(found.evidence, Hybrid)
    ranker, ids, labels = found.evidence.ranker, found.terms.ids, found.terms.terms
    # Spellings of one word, such as `Drug` and `drugs`, are one concept. The first gives it its label.
    concepts: dict[int, list[int]] = defaultdict(list)
    for place, word in enumerate(ids.tolist()):
        concepts[ranker.index.words.canonical[word] if word >= 0 else -1 - place].append(place)
    place_of = {ids[first]: first for first, *_ in concepts.values() if ids[first] >= 0}
    known, links = np.array(sorted(place_of), np.int32), list[Link]()
    for answers in ranker.hypernyms(known, Candidates(known), max(CANDIDATES, min(parents, len(known)))):
        kept = (answers.scores >= min_score) & _are_rivals(ranker.index, answers)
        links += zip(*(column[kept].tolist() for column in answers), strict=True)
    rows = sorted((place_of[child], -score, place_of[parent]) for child, parent, score in arrange(links, parents))
    narrow, broad = (np.array([row[side] for row in rows], np.int64) for side in (0, 2))
    columns = {"hyponym": labels.take(to_arrow(narrow)), "hypernym": labels.take(to_arrow(broad))}
    columns["score"] = np.array([-row[1] for row in rows])
    if evidence:
        summary = summarise(ranker, ids[narrow], ids[broad])
        columns |= zip(summary.column_names, summary.columns, strict=True)
    linked, texts = {*narrow.tolist(), *broad.tolist()}, labels.to_pylist()
    log.info(f"Linked {counted(len(linked), 'term')} by {counted(len(rows), 'edge')}.")
    if alone := [repr(texts[first]) for first, *_ in concepts.values() if first not in linked]:
        log.warning(f"No edge scores {min_score:g} or more for {counted(len(alone), 'term')}: {listed(alone)}.")
    names = {texts[first]: [texts[place] for place in rest] for first, *rest in concepts.values()}
    language = recorded_language(reader.manifest)
    return Taxonomy(to_table(**columns), names, language.tag or None if language else None)


def _are_rivals(index: Index, answers: Ranking) -> Array:
    """Which answers come near their term's best. A doubtful parent must not take the place of a sure one above it."""
    canonical, best = index.words.canonical, np.zeros(index.size)
    np.maximum.at(best, answers.terms, answers.scores)
    direct = at(index.graph.counts + index.heads, canonical[answers.terms], canonical[answers.others]) > 0
    return np.asarray(answers.scores >= best[answers.terms] * np.where(direct, LEAST_DIRECT_SHARE, LEAST_SHARE))


def arrange(links: Iterable[Link], most_parents: int) -> list[Link]:
    """The links that make a hierarchy. Of a term's parents, one that lies above another is implied, and goes."""
    choices = _without_cycles(links)
    kept, ancestors = list[Link](), defaultdict[int, set[int]](set)
    for child in TopologicalSorter(choices).static_order():
        scores = choices.get(child, {})
        implied = set[int]().union(*(ancestors[parent] for parent in scores))
        for parent in [parent for parent in scores if parent not in implied][:most_parents]:
            kept.append((child, parent, scores[parent]))
            ancestors[child] |= {parent} | ancestors[parent]
    return kept


def _without_cycles(links: Iterable[Link]) -> dict[int, dict[int, float]]:
    """Each term's possible parents, best first. A link goes if stronger ones already lead the other way."""
    parents: dict[int, dict[int, float]] = defaultdict(dict)
    for child, parent, score in sorted(links, key=lambda link: (-np.float32(link[2]), link)):
        reached = frontier = {parent}
        while frontier and child not in reached:
            frontier = {above for term in frontier for above in parents[term]} - reached
            reached = reached | frontier
        if child not in reached:
            parents[child][parent] = score
    return parents
