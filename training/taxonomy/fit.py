"""Fit the models in dsmstore/taxonomy/models. Run it again whenever the prior or hybrid changes.

python -m training.taxonomy.fit [--check]

With --check, a third of the lists are left out and reported on, and nothing is written. Choose settings by that.
"""

import argparse
import random

from dsmstore.taxonomy.ranking import MODELS
from training.taxonomy import categories, lists, parents

MOST_BRANCHES = {True: 14, False: 8}  # of each source, that are new to the encoder and that are not
MOST_OF_WORDNET = 36


def read_trees():
    rng, trees, counts = random.Random(0), [*lists.fields(), *lists.catalogues()], {}
    branches = list(lists.public_branches(rng))
    for tree in rng.sample(branches, len(branches)):
        counts[tree.source, tree.is_new] = count = counts.get((tree.source, tree.is_new), 0) + 1
        trees += [tree] * (count <= (MOST_OF_WORDNET if tree.source == "wordnet" else MOST_BRANCHES[tree.is_new]))
    return trees


def tasks_of(trees):
    rng = random.Random(0)
    return [task for tree in trees for task in parents.tasks_of(tree, rng)], list(categories.tasks_of_lists(trees, rng))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--check", action="store_true")
    is_check, trees = parser.parse_args().check, read_trees()
    of_parents, of_categories = tasks_of([tree for place, tree in enumerate(trees) if place % 3 or not is_check])
    models = parents.fit_parents(of_parents) | categories.fit_categories(of_categories)
    if is_check:
        of_parents, of_categories = tasks_of(trees[::3])
        parents.report_parents(of_parents, models)
        categories.report_categories(of_categories, models)
        return
    for name, model in models.items():
        model.save(MODELS / f"{name}.json")


if __name__ == "__main__":
    main()
