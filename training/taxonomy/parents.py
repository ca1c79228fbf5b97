"""Fit the three models that score a child with a parent: `draft`, and then `nearest` and `kind`."""

import copy
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from dsmstore.models.ranking.fitting import fit
from dsmstore.models.sparse import at, matrix
from dsmstore.taxonomy.comparison import Comparison
from dsmstore.taxonomy.features import PAIR_FEATURES, PairFeatures
from dsmstore.taxonomy.ranking import FEATURES, Problem, all_columns, second_round
from training.taxonomy.lists import TermTree, from_edges, with_jargon
from training.taxonomy.stores import knowledge_of, stating_store

MOST_CHILDREN = 120  # of one task, so that no list outweighs the others
EASY_SHARE = 0.15  # of the plainly wrong pairs, this share is kept, with a weight that makes up for the rest
TREES = {
    "num_iterations": 250,
    "num_leaves": 24,
    "learning_rate": 0.08,
    "min_data_in_leaf": 60,
    "feature_fraction": 0.3,
    "lambda_l2": 20,
}
WEIGHTS = {"field": 2.0, "catalogue": 2.0}  # of a source's rows: these two are most like what users have
PRIOR_VIEWS = ("sibling", "parent", "ancestor", "synonym")
LEXICON_CUES = ("lexicon", "lexicon_nearness", "lexicon_head", "gloss")
# The cues and views that each way of running lacks.
ABSENT = {
    "prior": (),
    "encoder": LEXICON_CUES,  # for WordNet's own branches, which the lexicon would give away
    "lexicon": (*PRIOR_VIEWS, "meaning", "gloss"),  # --no-prior with a --background thesaurus
    "encoded": (*PRIOR_VIEWS, *LEXICON_CUES),  # --no-prior after `vectors encode`
    "store": (*PRIOR_VIEWS, *LEXICON_CUES, "meaning"),  # --no-prior
}


@dataclass
class Task:
    """One list as one run of `taxonomy` sees it. The matrices have the right edges, and all right ancestors."""

    tree: TermTree
    sources: str
    problem: Problem
    comparison: Comparison
    edges: object
    ancestors: object
    children: np.ndarray  # those that are learned from

    @property
    def name(self):
        job = "extend" if self.problem.known.nnz else "build"
        return self.tree.source, job, "complete" if self.problem.is_complete else "open", self.sources


def tasks_of(tree, rng):
    """Present a list in several ways: whole or in part, with or without a root, the prior and known parents."""
    prior = "encoder" if tree.source == "wordnet" else "prior"
    if tree.source == "field":
        labels, store = [concept.label for concept in tree.concepts], tree.name
        yield from _tasks(tree, store, [(prior, False, 0), (prior, False, 0.3), ("store", False, 0)], rng)
        for share, sources in ((0.7, prior), (0.45, prior), (0.45, "lexicon"), (0.15, prior), (0.15, "store")):
            part = tree.only(rng.sample(labels, int(share * len(labels))))
            yield from _tasks(part, store, [(sources, False, 0)], rng)
        stated = with_jargon(tree.only(rng.sample(labels, 120)), rng)
        store = stating_store(stated, rng)
        yield from _tasks(stated, store, [(prior, False, 0), ("store", False, 0)], rng)
        for size in (5, 8, 12, 20):
            few = stated.only(_related(stated, size, rng))
            yield from _tasks(few, store, [(prior, False, 0), (prior, True, 0), (prior, True, 0.5)], rng)
        yield from _tasks(stated, "farming", [(prior, False, 0.3), (prior, False, 0.7), (prior, True, 0.6)], rng)
        store, whole = tree.name, _under_categories(tree)
        yield from _tasks(whole, store, [(prior, True, 0.6), (prior, True, 0.8), ("store", True, 0.7)], rng)
        for top in (one.label for one in whole.concepts if not one.broader and len(whole.below(one.label)) >= 25):
            yield from _tasks(whole.branch(top), store, [(prior, True, 0)], rng)
    elif tree.source == "catalogue":
        ways = [(prior, True, 0), (prior, True, 0), (prior, True, 0.7), ("store", True, 0), ("encoded", True, 0)]
        yield from _tasks(tree, "farming", ways, rng)
        yield from _tasks(tree, "simplewiki", [(prior, True, 0)], rng)
    else:
        if rng.random() < 0.5:
            tree.concepts = [concept._replace(definition=None) for concept in tree.concepts]
        is_open = tree.source != "physh" and rng.random() < 0.4
        sources = prior if tree.is_new else rng.choice(["store", "store", "encoded"])
        ways = [(sources, True, 0), (sources, False, 0) if is_open else (sources, True, 0.75)]
        ways += [] if tree.is_new else [(sources, True, 0.6)]
        store = "farming" if tree.is_new and rng.random() < 0.7 else "simplewiki"
        yield from _tasks(tree, store, ways, rng)


def fit_parents(tasks):
    random = np.random.default_rng(0)
    first = (
        _rows(task, PairFeatures(task.comparison, task.problem.tops, task.problem.is_complete), random)
        for task in tasks
    )
    columns, is_nearest, _, weights = _joined(first)
    draft = fit(
        PAIR_FEATURES, columns, is_nearest, weights=weights, **TREES | {"num_iterations": 120, "learning_rate": 0.15}
    )
    second = (_rows(task, second_round(task.problem, task.comparison, draft), random) for task in tasks)
    columns, is_nearest, is_kind, weights = _joined(second)
    is_open = columns["is_complete"] == 0
    of_open = {name: values[is_open] for name, values in columns.items()}
    return {
        "draft": draft,
        "nearest": fit(FEATURES, columns, is_nearest, weights=weights, **TREES),
        "kind": fit(FEATURES, of_open, is_kind[is_open], weights=weights[is_open], **TREES | {"num_iterations": 150}),
    }


def report_parents(tasks, models):
    """For each kind of task: the share of first choices that are right, and how well `kind` is calibrated."""
    hits, judged = defaultdict(list), []
    for task in tasks:
        features = second_round(task.problem, task.comparison, models["draft"])
        children, parents = _learned_pairs(task, features)
        columns = all_columns(features, children, parents)
        order = np.lexsort((-models["nearest"].log_odds(columns), children))
        best = order[np.unique(children[order], return_index=True)[1]]
        best = best[task.edges.sum(axis=1)[children[best]] > 0]
        hits[task.name] += list(at(task.edges, children[best], parents[best]) > 0)
        if task.name[::2] == ("field", "open"):
            judged.append([models["kind"].probabilities(columns), at(task.ancestors, children, parents)])
    for name, own in sorted(hits.items()):
        print(*name, len(own), f"{np.mean(own):.3f}", sep="\t")
    print_calibration("kind", *np.hstack(judged))


def print_calibration(name, scores, labels):
    for low in (0.2, 0.4, 0.6, 0.8):
        rows = (scores >= low) & (scores < low + 0.2)
        print(f"{name}: of {rows.sum()} scores from {low} to {low + 0.2:.1f}, {labels[rows].mean():.0%} are right")


def _related(tree, size, rng):
    """A short list, as a person types one to try the program: a few terms, and all that lie above them."""
    terms = rng.sample([concept.label for concept in tree.concepts if concept.broader], size // 2)
    return {label for term in terms for label in (term, *tree.ancestors[term])}


def _under_categories(tree):
    """A field's terms as a finished thesaurus has them, with a top level."""
    edges = [(one.label, up) for one in tree.concepts for up in one.broader or sorted(tree.categories[one.label])[:1]]
    return from_edges(tree.source, tree.name, edges)


def _tasks(tree, store, ways, rng):
    """`ways` are the sources, whether the list is complete, and the share of its terms whose parents are known."""
    size, labels = len(tree.concepts), [concept.label for concept in tree.concepts]
    places, everything = {label: place for place, label in enumerate(labels)}, np.arange(size)
    plain = [concept._replace(broader=()) for concept in tree.concepts]
    whole = Comparison(plain, everything, knowledge_of(store, labels, has_prior=tree.is_new or ways[0][0] != "store"))
    whole.stored = None  # it is large, and only gives evidence

    def as_matrix(pairs):
        return matrix(
            *np.array([[places[label] for label in pair] for pair in pairs], int).reshape(-1, 2).T, (size, size)
        )

    edges = as_matrix((one.label, parent) for one in tree.concepts for parent in one.broader)
    ancestors = as_matrix((label, above) for label in labels for above in tree.ancestors[label])
    for sources, is_complete, known_share in ways:
        comparison = copy.copy(whole)
        comparison.cues = {name: cue for name, cue in whole.cues.items() if name not in ABSENT[sources]}
        comparison.views = {name: view for name, view in whole.views.items() if name not in ABSENT[sources]}
        tops = np.flatnonzero(edges.sum(axis=1) == 0) if is_complete else everything[:0]
        is_known = np.array([rng.random() < known_share for _ in labels])
        if is_complete and known_share:  # the terms that are added to a thesaurus are mostly leaves
            is_known |= edges.sum(axis=0) > 1
        new = np.setdiff1d(everything[~is_known], tops)
        known = edges.multiply(is_known[:, None]).tocsr()
        known.eliminate_zeros()
        problem = Problem(new, known, as_matrix([]), tops, is_complete)
        if len(new):
            children = np.sort(rng.sample(list(new), min(len(new), MOST_CHILDREN * (1 + (tree.source == "field")))))
            yield Task(tree, sources, problem, comparison, edges, ancestors, children)


def _learned_pairs(task, features):
    children, parents = features.candidates()
    kept = np.isin(children, task.children)
    return children[kept], parents[kept]


def _rows(task, features, random):
    children, parents = _learned_pairs(task, features)
    is_nearest, is_kind = (at(cells, children, parents) > 0 for cells in (task.edges, task.ancestors))
    is_hard = (
        is_kind if isinstance(features, PairFeatures) else is_kind | (at(features.draft, children, parents) > 0.02)
    )
    kept = is_hard | (random.random(len(children)) < EASY_SHARE)
    weights = np.where(is_hard, 1, 1 / EASY_SHARE) * WEIGHTS.get(task.tree.source, 1.0)
    return all_columns(features, children[kept], parents[kept]), is_nearest[kept], is_kind[kept], weights[kept]


def _joined(parts):
    columns, *others = zip(*parts, strict=True)
    return {name: np.concatenate([part[name] for part in columns]) for name in columns[0]}, *map(np.concatenate, others)
