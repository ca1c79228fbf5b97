"""Make a taxonomy, or extend one. docs/how-it-works/taxonomy.md describes the steps."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from dsmstore.decisions.standing import Decisions, Pair
from dsmstore.discovery.reader import Reader
from dsmstore.formats.arrays import Array
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.formats.thesauri.graph import Graph
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy
from dsmstore.models.sparse import Matrix, at, matrix
from dsmstore.reporting import counted, listed, log
from dsmstore.resources import one_blas_thread
from dsmstore.taxonomy import additions
from dsmstore.taxonomy.categories import Category, sort_terms
from dsmstore.taxonomy.comparison import Comparison
from dsmstore.taxonomy.evidence import explain
from dsmstore.taxonomy.gathering import gather, knowledge_for
from dsmstore.taxonomy.knowledge import Knowledge
from dsmstore.taxonomy.ranking import Problem, ScoredPairs, rank_parents
from dsmstore.taxonomy.request import Request
from dsmstore.taxonomy.settling import Proposal, settle

AGREEING_SHARE = 0.8  # a category suits a term if it has at least this share of the score of the term's best one
FIRM_SCORE = 0.7  # a listed parent with this score is preferred to a category, even to a surer one
FIRM_HEAD_SCORE = 0.5  # a head needs less, since a reviewer accepts or rejects a whole group of those at once
RANKED = 10  # the parents that are kept for each concept, unless more are asked for


def propose(reader: Reader, request: Request) -> Proposal:
    """Find the concepts, add some to group them, and rank each one's parents. `settle` then chooses among those."""
    proposal, decisions = gather(reader, request), reader.decisions
    hierarchy = proposal.hierarchy
    if {concept.label for concept in hierarchy.concepts} <= {*hierarchy.top_level}:
        return proposal
    knowledge = knowledge_for(reader, request, hierarchy)
    old = [concept for concept in hierarchy.existing.concepts if not concept.is_obsolete]
    hierarchy, names = proposal.completed(decisions)
    middle = additions.middle_candidates(hierarchy.concepts, knowledge) if request.adds_concepts else []
    new = hierarchy.concepts + middle
    hierarchy = replace(hierarchy, concepts=new)
    known = [*(edge[:2] for edge in hierarchy.edges), *names.pairs(decisions.accepted)]
    rejected = [*proposal.refused, *names.pairs(decisions.rejected)]
    problem = _problem(old, hierarchy, known, rejected, request.is_complete)
    with one_blas_thread():  # the last digits of a cosine break ties, and must not depend on the number of threads
        comparison = Comparison([*old, *new], problem.children, knowledge)
        pairs = _labelled(rank_parents(problem, comparison), comparison)
        examples = _examples([*known, *decisions.accepted, *request.example_pairs(True)])
        categories, sorting = _sort(hierarchy, request, examples, knowledge, decisions)

    def arranged(categories: Sequence[Concept]) -> Proposal:
        tops = [concept.label for concept in categories]
        ranking = _ranking(pairs, sorting.filter(pl.col("parent").is_in(tops)), request, hierarchy.root)
        concepts = new + [concept for concept in categories if concept.label not in hierarchy.above]
        tops = list(dict.fromkeys(hierarchy.top_level + tops))
        ranked = replace(hierarchy, concepts=concepts, ranking=ranking, top_level=tops)
        return _without_small_groups(replace(proposal, hierarchy=ranked), decisions)

    if categories and not request.categories:
        categories = _fitting_categories(categories, sorting, settle(arranged([]), decisions, quiet=True), decisions)
    proposal = arranged(categories)
    if request.adds_concepts and not (request.categories or request.root):
        proposal = _with_groups_on_top(proposal, decisions)
    return _explained(proposal, decisions, comparison, request.evidence)


def _problem(old: list[Concept], new: Hierarchy, known: list[Pair], rejected: list[Pair], is_complete: bool) -> Problem:
    places = {concept.label: place for place, concept in enumerate([*old, *new.concepts])}
    old_edges = [(concept.label, parent) for concept in old for parent in concept.broader if parent in places]
    known = [pair for pair in dict.fromkeys(known) if pair[0] in new.above]
    graph = Graph(old_edges + known if known else ())

    def as_matrix(pairs: Sequence[Pair]) -> Matrix:
        children, parents = np.array([[places[label] for label in pair] for pair in pairs], np.int64).reshape(-1, 2).T
        return matrix(children, parents, (len(places), len(places))).sign()

    nearest = {*old_edges, *(pair for pair in known if not graph.is_implied(*pair))}
    edges = as_matrix(sorted(nearest))
    sizes = (edges.sum(axis=0) * (edges.sum(axis=1) == 0))[: len(old)]
    tops = [places[new.root]] if new.root else np.argsort(-sizes, stable=True)[: np.count_nonzero(sizes)]
    unplaced = [places[label] for label in new.above if label not in new.top_level]
    refused = as_matrix(sorted({*rejected} - nearest))
    return Problem(np.array(unplaced, np.int64), edges, refused, np.array(tops, np.int64), is_complete)


def _labelled(scored: ScoredPairs, comparison: Comparison) -> pl.DataFrame:
    labels = pl.Series([concept.label for concept in comparison.concepts])
    columns = {"child": labels.gather(scored.children), "parent": labels.gather(scored.parents)}
    is_head = at(comparison.cues["head"], scored.children, scored.parents) > 0
    is_firm = scored.is_kind >= np.where(is_head, FIRM_HEAD_SCORE, FIRM_SCORE)
    return pl.DataFrame(columns | {"nearest": scored.is_nearest, "score": scored.is_kind, "is_firm": is_firm})


def _examples(edges: Sequence[Pair]) -> dict[str, list[str]]:
    """Return a dict from each label to all the terms that these edges put below it, at any depth."""
    graph, below = Graph(edges), defaultdict(list)
    for child in list(graph.parents):
        for ancestor in graph.ancestors(child):
            below[ancestor].append(child)
    return below


def _sort(
    hierarchy: Hierarchy, request: Request, examples: dict[str, list[str]], knowledge: Knowledge, decisions: Decisions
) -> tuple[list[Concept], pl.DataFrame]:
    """Sort the concepts into the user's categories, or else the general ones. Return those and a table of scores."""
    terms = [concept for concept in hierarchy.concepts if concept.label not in hierarchy.top_level]
    categories: list[Concept] = []
    scores: Array | None = None
    if request.categories:
        categories = [hierarchy.by_label[label] for label in hierarchy.top_level if label != hierarchy.root]
        scores = sort_terms(terms, [Category(one, examples.get(one.label, ())) for one in categories], knowledge)
    elif request.adds_top_level and (scores := additions.sort_generally(terms, examples, knowledge)) is not None:
        general = [category.concept for category in additions.general_categories(knowledge.language.tag)]
        keys = decisions.keys(concept.label for concept in (*terms, *general))
        listed_terms = {keys[concept.label]: concept for concept in terms}
        categories = [listed_terms.get(keys[concept.label], concept) for concept in general]
    children, parents = (pl.Series([one.label for one in some], dtype=pl.String) for some in (terms, categories))
    table = pl.DataFrame({"child": children}).join(pl.DataFrame({"parent": parents}), how="cross")
    return categories, table.with_columns(score=np.zeros(0) if scores is None else scores.ravel())


def _fitting_categories(
    categories: list[Concept], sorting: pl.DataFrame, hierarchy: Hierarchy, decisions: Decisions
) -> list[Concept]:
    """Choose the general categories that best fit the concepts which have no high-scoring parent yet.

    A category that a reviewer has confirmed, or has put a term under, is always chosen. One that a reviewer has
    dropped, or has put under a parent, never is.
    """
    firm = [edge for edge in hierarchy.edges if edge.score >= FIRM_SCORE]
    sizes = Counter(edge.hypernym for edge in firm)
    loose = sorting.filter(~pl.col("child").is_in([edge.hyponym for edge in firm]))
    weights = np.sqrt([1 + sizes[label] for label in loose["child"]])  # a concept brings its children along
    scores = (loose["score"].to_numpy() * weights).reshape(-1, len(categories))
    keys = decisions.keys([*(concept.label for concept in categories), *decisions.terms])
    barred = {keys[label] for label in (*decisions.dropped, *(child for child, _ in decisions.accepted))}
    used = {keys[label] for label in (*decisions.added, *(parent for _, parent in decisions.accepted))} - barred
    kept = [column for column, concept in enumerate(categories) if keys[concept.label] in used]
    scores = scores * [keys[concept.label] not in barred for concept in categories]
    return [categories[column] for column in additions.choose_top_level(scores, kept)]


def _ranking(pairs: pl.DataFrame, sorting: pl.DataFrame, request: Request, root: str | None) -> dict[str, list[Edge]]:
    """Return each concept's possible parents, best first.

    If every term is known to have a parent in the list, they are sorted by their probability of being the direct
    parent. Otherwise the most direct of the high-scoring parents comes first, then the rest and the categories by
    score. A parent from a category that does not suit the child is moved down, unless it is probably the direct parent
    (and, with --categories, scores more than the child's best category).
    """
    score, nearest, tops = pl.col("score"), pl.col("nearest"), sorting["parent"].unique().implode()
    if request.is_complete:
        table = pairs.with_columns(score="nearest", order="nearest")
    else:
        best = sorting.sort("score", descending=True, maintain_order=True).unique("child", keep="first")
        table = (
            pairs.filter(
                ~pl.col("parent").is_in(tops), pl.col("parent").ne_missing(pl.lit(root if request.categories else None))
            )
            .join(best.select("child", best="score"), on="child", how="left")
            .join(best.select(parent="child", category="parent"), on="parent", how="left")
            .join(sorting.select("child", category="parent", shared="score"), on=["child", "category"], how="left")
        )
        agrees = (pl.col("shared") >= AGREEING_SHARE * pl.col("best")).fill_null(True)
        outweighs = (nearest >= 0.5) & ((score > pl.col("best")) | (not request.categories))
        order = pl.when(~agrees & ~outweighs).then(score * nearest).when("is_firm").then(1 + nearest)
        table = table.with_columns(order=order.otherwise(score))
        table = pl.concat([table, sorting.with_columns(order=score)], how="diagonal")
    table = table.filter(~pl.col("child").is_in(tops)).sort("order", "parent", descending=[True, False])
    is_kept = pl.int_range(pl.len()).over("child") < max(RANKED, (request.suggest or 0) + RANKED // 2)
    ranking = defaultdict(list)
    table = table.filter(is_kept | (pl.col("parent") == (root or "")))
    for row in table["child", "parent", "score"].iter_rows():
        ranking[row[0]].append(Edge(*row))
    return dict(ranking)


def _without_small_groups(proposal: Proposal, decisions: Decisions) -> Proposal:
    """Remove the added concepts that group too few others, whose children then take their next best parents."""
    while True:
        hierarchy = settle(proposal, decisions, quiet=True)
        sizes = Counter(edge.hypernym for edge in hierarchy.edges)
        added = {one.label for one in proposal.hierarchy.concepts if one.is_added} & hierarchy.above.keys()
        least = dict.fromkeys(hierarchy.top_level, 2) if len(hierarchy.above) < additions.SHORT_LIST else {}
        small = [one for one in added - hierarchy.reviewed if sizes[one] < least.get(one, additions.LEAST_CHILDREN)]
        if not small:
            return proposal
        proposal = proposal.without(small)


def _with_groups_on_top(proposal: Proposal, decisions: Decisions) -> Proposal:
    """Add to the top level each concept that has no parent and groups several others."""
    hierarchy = settle(proposal, decisions, quiet=True)
    sizes = Counter(edge.hypernym for edge in hierarchy.edges)
    groups = [one for one in hierarchy.queue().unplaced if sizes[one] >= additions.LEAST_CHILDREN]
    tops = proposal.hierarchy.top_level + [one for one in groups if one in proposal.hierarchy.above]
    return replace(proposal, hierarchy=replace(proposal.hierarchy, top_level=tops))


def _explained(proposal: Proposal, decisions: Decisions, comparison: Comparison, in_words: bool) -> Proposal:
    edges = [edge for own in proposal.hierarchy.ranking.values() for edge in own]
    ranking = defaultdict(list)
    for edge in explain(edges, settle(proposal, decisions, quiet=True), comparison, in_words):
        ranking[edge.hyponym].append(edge)
    return replace(proposal, hierarchy=replace(proposal.hierarchy, ranking=dict(ranking)))


def note_result(hierarchy: Hierarchy) -> None:
    """Log a summary. Every concept is counted once: as placed, as part of the top level, or as having no parent."""
    if not (labels := [label for label in hierarchy.above if label != hierarchy.root]):
        log.info("There are no new terms, so nothing was added.")
        return
    if added := sum(concept.is_added for concept in hierarchy.concepts):
        log.info(f"Added {counted(added, 'concept')} to group the {counted(len(labels) - added, 'term')}.")
    placed, unplaced = sum(bool(hierarchy.above[label]) for label in labels), hierarchy.queue().unplaced
    tops = len(labels) - placed - len(unplaced)
    top_level = f", and the top level has {tops:,}" if tops else ""
    log.info(f"Placed {placed:,} of {counted(len(labels), 'concept')}{top_level}.")
    if unplaced:
        log.warning(f"Found no parent for {counted(len(unplaced), 'concept')}: {listed(list(map(repr, unplaced)))}.")
