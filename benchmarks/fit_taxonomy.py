"""Fits the ranker of parents, and writes dsmstore/taxonomy/weights.npz. Run it again whenever hybrid changes.

    python benchmarks/fit_taxonomy.py DATA STORE [--wordnet /usr/share/wordnet] [--cache FILE] [--check]

STORE is a store of simplewiki after `vectors encode`. No term that docs/quality.md reports on is in any list.
With --check, a quarter of the lists are left out and reported on, and nothing is written. Choose settings by that.
"""

import argparse
import pickle
import random
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import taxonomy_data as golds
from wordnet_nouns import USUAL_FOLDER

import dsmstore
from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.hybrid.sparse import at, matrix
from dsmstore.language.definition import load_language
from dsmstore.resources import Resources
from dsmstore.taxonomy.definitions import definitions_of
from dsmstore.taxonomy.network import Examples, Network
from dsmstore.taxonomy.ranking import WEIGHTS, Problem, drafted, rank_parents
from dsmstore.taxonomy.signals import NO_PARENT, Comparison
from dsmstore.taxonomy.sparse import ranks
from dsmstore.taxonomy.usage import Words, look_up

MEMBERS, UNITS, EPOCHS, RATE, DECAY = 3, 32, 5, 0.01, 0.4
STEP = 2  # every second list is also seen with a draft of its hierarchy
OPEN = ("topic", "everyday")  # the kinds of list that have no root
PARTS = ("hidden", "biases", "output")
MOST_CHILDREN = 300  # of one list in one guise, so that no field outweighs the others
RESOURCES = Resources(1, 1 << 30)
COMMON = 30  # the frequency of a word that people would list


def hierarchies(data, wordnet, store):
    """Each with the kind of list that it stands for."""
    chance, wordnet = random.Random(0), golds.WordNet(wordnet)
    counts = dict(store.sql("SELECT word, frequency FROM words").iter_rows())
    branches = list(wordnet.branches(120, 900, chance))
    branches = [branch for branch in branches if not branch.root.endswith(("genus", "family"))]
    chance.shuffle(branches)
    found = [("branch", branch) for branch in branches[:38]]
    found += [("common", golds.without(one, lambda c: counts.get(c.label, 0) < COMMON)) for one in branches[38:100]]
    found += [("tree", tree) for tree in chance.sample(list(golds.small_trees(data)), 80)]
    found += [("everyday", wordnet.everyday(str(number), counts, chance)) for number in range(160)]
    seeds = chance.sample(sorted(word for word in wordnet.senses if 500 < counts.get(word, 0) < 20000), 40)
    for (seed,), near in store.discover(seeds, "embedding", 500).group_by("term", maintain_order=True):
        found.append(("topic", wordnet.topic(seed, near["hypernym"].drop_nulls()[: chance.choice((100, 250, 500))])))
    for name in golds.THESAURI:
        found += [(name, branch) for branch in golds.thesaurus_branches(golds.thesaurus(data, name)[0], 60, 600)]
    reported = golds.reported_terms(data)
    for kind, hierarchy in found:
        hierarchy = golds.without(hierarchy, lambda concept: concept.label.lower() in reported)
        senses = (wordnet.senses.get(concept.label, [""])[0] for concept in hierarchy.concepts)
        is_reported = sum(sense in wordnet.reported for sense in senses) > len(hierarchy.concepts) / 4
        if len(hierarchy.concepts) >= 8 and not is_reported and (hierarchy.root or kind in OPEN):
            share = chance.choice((0, 0, 0, 0.5, 1, 1) if kind != "envo" else (0, 1, 1))
            hierarchy.concepts = [worded(concept, share, chance) for concept in hierarchy.concepts]
            yield kind, hierarchy


def worded(concept, share, chance):
    """Some lists have no definitions, and many definitions begin with their term."""
    if not concept.definition or chance.random() >= share:
        return concept._replace(definition=None)
    return concept._replace(definition=f"{concept.label} is {concept.definition}") if chance.random() < 0.4 else concept


class Task:
    """A hierarchy in one guise: to build or to extend, and with or without a root, an encoder and vectors."""

    def __init__(self, kind, hierarchy, usage, is_extended, has_encoder, chance):
        concepts, size = hierarchy.concepts, len(hierarchy.concepts)
        places = {concept.label: place for place, concept in enumerate(concepts)}
        edges = np.array([(places[one.label], places[up]) for one in concepts for up in one.broader]).reshape(-1, 2)
        self.gold = matrix(*edges.T, (size, size))
        is_complete = kind not in OPEN and (is_extended or chance.random() < (0.8 if kind == "branch" else 0.5))
        tops = np.array([places[hierarchy.root]] * is_complete if hierarchy.root else [], int)
        new = np.setdiff1d(np.arange(size), tops)
        if is_extended:  # mostly leaves are new, but after a first review any term may be
            is_new = self.gold.sum(axis=0)[new] == 0 if is_complete and chance.random() < 0.8 else new >= 0
            share = 0.25 if is_complete else 0.6
            new = np.sort(chance.sample(list(new[is_new]), max(1, int(share * is_new.sum()))))
        known = edges[~np.isin(edges, new).any(axis=1)]
        nothing = matrix(*edges[:0].T, (size, size))
        self.problem = Problem(new, matrix(*known.T, (size, size)), nothing, tops, is_complete)
        if not has_encoder:
            usage = replace(usage, encoded_labels=None, encoded_definitions=None)
        if chance.random() < 0.15:
            usage = replace(usage, vectors=None)
        self.comparison = Comparison(concepts, self.problem.children, usage, load_language("en"), RESOURCES)
        children = list(self.problem.children)
        self.children = np.sort(chance.sample(children, min(len(children), MOST_CHILDREN)))
        self.name = kind, "extend" if is_extended else "build", "encoder" if has_encoder else "plain"

    def is_right(self, children, parents):
        return np.where(
            parents == NO_PARENT, self.gold.sum(axis=1)[children] == 0, at(self.gold, children, parents.clip(0)) > 0
        )

    def examples(self, network, edges):
        children, parents, signals = self.problem.candidates(self.comparison, self.children, edges)
        is_right = self.is_right(children, parents)
        # Where the right parent is no candidate, none of them is right.
        is_right |= (parents == NO_PARENT) & ~np.isin(children, children[is_right])
        return network.features(signals).astype(np.float16), parents == NO_PARENT, is_right


def fit(tasks):
    """The mean of several networks, which is one wide network. All but the first also see what that one drafts."""
    fullest = next(task for task in tasks if len(task.comparison.views) == 6)
    names = list(fullest.problem.candidates(fullest.comparison, fullest.children, fullest.problem.known).signals)
    members = [untrained(names, seed) for seed in range(MEMBERS)]
    parts = [task.examples(members[0], task.problem.known) for task in tasks]
    first = members[0].fitted(Examples.joined(parts), EPOCHS, RATE, DECAY)
    for place in range(0, len(tasks), STEP):
        parts[place] = tasks[place].examples(first, drafted(tasks[place].problem, tasks[place].comparison, first))
    examples = Examples.joined(parts)
    members = [first, *(one.fitted(examples, EPOCHS, RATE, DECAY, seed) for seed, one in enumerate(members[1:], 1))]
    hidden, biases, output = (np.hstack([getattr(one, part) for one in members]) for part in PARTS)
    return Network(names, hidden, biases, output / MEMBERS)


def untrained(names, seed):
    normal = np.random.default_rng(seed).normal
    return Network(names, *(normal(0, 0.05, shape).astype(np.float32) for shape in ((len(names), UNITS), UNITS, UNITS)))


def report(tasks, network):
    """Of the terms that have a parent, the share whose first suggestion is right."""
    hits = defaultdict(list)
    for task in tasks:
        children, parents, probabilities = rank_parents(task.problem, task.comparison, network)
        is_best = ranks(children, probabilities - (parents == NO_PARENT)) == 0
        is_best &= task.gold.sum(axis=1)[children] > 0
        hits[task.name] += list(task.is_right(children[is_best], parents[is_best]))
    for name, own in sorted(hits.items()):
        print(*name, len(own), f"{np.mean(own):.3f}", sep="\t")


def tasks_of(lists, seed):
    chance = random.Random(seed)
    for kind, hierarchy, usage in lists:
        yield Task(kind, hierarchy, usage, False, True, chance)
        if chance.random() < 0.6:
            yield Task(kind, hierarchy, usage, False, False, chance)
        if kind not in ("tree", "everyday") or chance.random() < 0.3:
            yield Task(kind, hierarchy, usage, True, chance.random() < 0.65, chance)


def save(network, path):
    np.savez_compressed(path, names=network.names, **{part: getattr(network, part) for part in PARTS})


def read_lists(data, wordnet, store):
    """Each list with what the store says of its terms."""
    found = list(hierarchies(data, wordnet, store))
    with store._reading() as reader:
        defined = definitions_of(reader, [one for _, own in found for one in own.concepts])
        sentences = {label: definition.text for label, definition in defined.items()}
        every, start = look_up(reader.evidence(Hybrid), [one for _, own in found for one in own.concepts]), 0
        for kind, hierarchy in found:
            words = Words(
                every.hybrid, hierarchy.concepts, every.ids[start : (start := start + len(hierarchy.concepts))]
            )
            scores = words.hybrid_scores(np.arange(len(hierarchy.concepts)))
            yield kind, hierarchy, words.usage(scores, hierarchy.root, sentences)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("store")
    parser.add_argument("--wordnet", default=USUAL_FOLDER)
    parser.add_argument("--cache", type=Path, help="keeps what the store says between runs")
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    if options.cache and options.cache.exists():
        lists = pickle.loads(options.cache.read_bytes())
    else:
        lists = list(read_lists(options.data, options.wordnet, dsmstore.open(options.store)))
    if options.cache:
        options.cache.write_bytes(pickle.dumps(lists))
    if options.check:
        network = fit(list(tasks_of([one for place, one in enumerate(lists) if place % 4], 0)))
        report(tasks_of(lists[::4], 1), network)
    else:
        save(fit(list(tasks_of(lists, 0))), WEIGHTS)


if __name__ == "__main__":
    main()
