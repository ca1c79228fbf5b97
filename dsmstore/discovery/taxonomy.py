"""A hierarchy of a list of terms, with no cycles and no redundant edges."""

from collections import defaultdict
from collections.abc import Iterable
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dsmstore.discovery.evidence import Reader
from dsmstore.discovery.hybrid.joining import step
from dsmstore.discovery.hybrid.knowledge import Knowledge
from dsmstore.discovery.hybrid.matrices import at
from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.hybrid.ranker import Answers
from dsmstore.discovery.hybrid.support import with_evidence
from dsmstore.discovery.hybrid.words import recorded_language
from dsmstore.discovery.inputs import look_up_terms, note_unknown
from dsmstore.engines.duck import Rows
from dsmstore.errors import UsageError
from dsmstore.formats.arrays import Array, to_table
from dsmstore.formats.outputs.hierarchy import MIN_SCORE, Edge, Hierarchy
from dsmstore.reporting import counted, listed, log

CANDIDATES = 10  # of each term's parents
# The share of its term's best score that an edge needs: less if a pattern states it or the parent is the head.
LEAST_SHARE, LEAST_DIRECT_SHARE = 0.8, 0.5

Link = tuple[int, int, float]  # child, parent, score


class Taxonomy(NamedTuple):
    edges: Rows  # hyponym, hypernym, score, and perhaps evidence and sentence
    terms: dict[str, list[str]]
    language: str | None

    def hierarchy(self) -> Hierarchy:
        edges = [Edge(*row) for row in self.edges.connection.execute(self.edges.query).fetchall()]
        return Hierarchy(self.terms, edges, self.language)


def taxonomy(
    reader: Reader,
    terms: Any,
    min_score: float | None = None,
    parents: int = 1,
    evidence: bool = False,
    examples: Any = None,
    encoding: str | None = None,
) -> Taxonomy:
    min_score = MIN_SCORE if min_score is None else min_score
    if not 0 <= min_score <= 1 or parents < 1:
        raise UsageError("--min-score must be from 0 to 1, and --parents 1 or more.")
    session = reader.session.fork()
    hybrid = Hybrid(reader, session)
    if examples is not None:
        hybrid.read_examples(examples, encoding)
        session.keep("candidates", hybrid.every_word)
    look_up_terms(hybrid, "terms", Path(terms) if isinstance(terms, str) else terms, encoding)
    hybrid.settle("terms")
    note_unknown(hybrid, "FROM terms WHERE word_id IS NULL", "term", "so left at the top")
    hybrid.note_guesses("terms")
    session.attach(
        "plain", to_table(word_id=np.arange(hybrid.knowledge.words.size), plain=hybrid.knowledge.graph.plain)
    )
    session.keep("concepts", step("concepts"))
    ids, links = hybrid.ids("concepts WHERE word_id IS NOT NULL"), list[Link]()
    for answers in hybrid.ranker.hypernyms(ids, ids, max(CANDIDATES, min(parents, len(ids)))):
        kept = (answers.scores >= min_score) & _are_rivals(hybrid.knowledge, answers)
        links += zip(*(column[kept].tolist() for column in answers), strict=True)
    table = np.array(arrange(links, parents)).reshape(-1, 3).T
    session.attach("links", to_table(child=table[0].astype(int), parent=table[1].astype(int), score=table[2]))
    edges = """
        SELECT narrow.labels[1] AS hyponym, broad.labels[1] AS hypernym, score
        FROM links JOIN concepts AS narrow ON narrow.word_id = child JOIN concepts AS broad ON broad.word_id = parent
        ORDER BY narrow.position, score DESC, broad.position
    """
    linked = "coalesce(word_id IN (SELECT unnest([child, parent]) FROM links), false)"
    concepts = session.fetch(f"SELECT labels, {linked} FROM concepts ORDER BY position")
    log.info(
        f"Linked {counted(sum(is_linked for _, is_linked in concepts), 'term')} by {counted(table.shape[1], 'edge')}."
    )
    if alone := [repr(labels[0]) for labels, is_linked in concepts if not is_linked]:
        log.warning(f"No edge scores {min_score:g} or more for {counted(len(alone), 'term')}: {listed(alone)}.")
    rows = session.rows(with_evidence(hybrid, edges, "hyponym", "hypernym") if evidence else edges)
    return Taxonomy(rows, {labels[0]: labels[1:] for labels, _ in concepts}, recorded_language(reader))


def _are_rivals(knowledge: Knowledge, answers: Answers) -> Array:
    """Which answers come near their term's best. A doubtful parent must not take the place of a sure one above it."""
    graph, best = knowledge.graph, np.zeros(knowledge.words.size)
    np.maximum.at(best, answers.terms, answers.scores)
    direct = at(graph.counts + knowledge.words.heads, graph.plain[answers.terms], graph.plain[answers.others]) > 0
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
