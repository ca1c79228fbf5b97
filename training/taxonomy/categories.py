"""Fit the two models that sort terms into categories: `category_draft`, and then `category`."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.models.ranking.fitting import fit
from dsmstore.taxonomy.additions import general_categories
from dsmstore.taxonomy.categories import FIRST_FEATURES, SECOND_FEATURES, Category, CategoryFeatures
from training.taxonomy.lists import made_up
from training.taxonomy.parents import print_calibration
from training.taxonomy.stores import knowledge_of

TREES = {
    "num_iterations": 200,
    "learning_rate": 0.06,
    "num_leaves": 12,
    "feature_fraction": 0.3,
    "min_data_in_leaf": 80,
}
MOST_TERMS = 250


@dataclass
class Task:
    name: tuple
    features: CategoryFeatures
    is_right: np.ndarray  # terms by categories


def tasks_of_lists(trees, rng):
    """Sort each field and catalogue in several ways, and mixtures of branches into those branches."""
    for tree in trees:
        if tree.source == "field":
            labels, right = list(tree.categories), defaultdict(set, tree.categories)
            nonsense = [made_up(rng) for _ in range(40)]  # which no category suits
            for terms in (labels + nonsense[:15], rng.sample(labels, 40), nonsense[15:] + labels[:5]):
                yield _task(("field", "general"), terms, general_categories("en"), right, tree.name)
            common = Counter(name for names in tree.categories.values() for name in sorted(names)).most_common()
            for size, examples, has_prior in ((6, 0, True), (12, 0, True), (8, 5, True), (8, 5, False)):
                names = [name for name, _ in common[:size]]
                right = {term: own for term, own in tree.categories.items() if own & {*names} or rng.random() < 0.3}
                yield _with_examples("field", names, right, examples, tree.name, has_prior, rng)
        elif tree.source == "catalogue":
            names = [concept.label for concept in tree.concepts if tree.root in concept.broader]
            right = {term: {*above} for term, above in tree.ancestors.items() if len(above) > 1}
            for examples, has_prior in ((0, True), (0, True), (2, True), (5, True), (0, False), (3, False)):
                store = rng.choice(["farming", "engineering", "simplewiki"])
                yield _with_examples("catalogue", names, right, examples, store, has_prior, rng)
    for source in ("catalogue", "dbpedia", "schema-org", "foodon", "physh", "disease-ontology"):
        branches = [tree for tree in trees if tree.source == source and tree.is_new and tree.root]
        for examples in (0, 0, 5) if len(branches) > 2 else ():
            chosen, right = rng.sample(branches, min(8, len(branches))), defaultdict(set)
            for tree in chosen:
                for term in tree.below(tree.root):
                    right[term].add(tree.root)
            yield _with_examples("mixed", [tree.root for tree in chosen], right, examples, "farming", True, rng)


def fit_categories(tasks):
    labels = np.concatenate([task.is_right.ravel() for task in tasks])
    # So that a task with many categories does not outweigh the others.
    weights = np.concatenate([np.full(task.is_right.size, min(1, 25 / task.is_right.shape[1])) for task in tasks])
    draft = fit(
        FIRST_FEATURES, _joined([task.features.first_round for task in tasks]), labels, weights=weights, **TREES
    )
    second = _joined([_second_round(task, draft) for task in tasks])
    return {"category_draft": draft, "category": fit(SECOND_FEATURES, second, labels, weights=weights, **TREES)}


def report_categories(tasks, models):
    hits, judged = defaultdict(list), []
    for task in tasks:
        scores = task.features.probabilities(models["category"], _second_round(task, models["category_draft"]))
        is_right = task.is_right[np.arange(len(scores)), scores.argmax(axis=1)]
        hits[task.name] += list(is_right[task.is_right.any(axis=1)])
        judged.append([scores.max(axis=1), is_right])
    for name, own in sorted(hits.items()):
        print(*name, len(own), f"{np.mean(own):.3f}", sep="\t")
    print_calibration("category", *np.hstack(judged))


def _with_examples(source, names, right, count, store, has_prior, rng):
    """Give each category some of its terms as examples, and sort a sample of the rest."""
    members = {name: [term for term, own in right.items() if name in own and term not in names] for name in names}
    examples = {name: rng.sample(own, min(count, len(own) // 2)) for name, own in members.items()}
    terms = sorted(right.keys() - {*names, *(term for own in examples.values() for term in own)})
    terms = rng.sample(terms, min(MOST_TERMS, int(len(terms) * rng.uniform(0.6, 1))))
    name = source, "examples" if count else "labels", "prior" if has_prior else "store"
    return _task(name, terms, [Category(Concept(one), examples[one]) for one in names], right, store, has_prior)


def _task(name, terms, categories, right, store, has_prior=True):
    features = CategoryFeatures(list(map(Concept, terms)), categories, knowledge_of(store, terms, has_prior))
    return Task(name, features, np.array([[one.concept.label in right[term] for one in categories] for term in terms]))


def _second_round(task, draft):
    return task.features.second_round(task.features.probabilities(draft, task.features.first_round))


def _joined(parts):
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
