"""The hierarchies that the ranker of parents is fitted on, and those that docs/quality.md reports on."""

import csv
import random
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import wordnet_nouns

from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.formats.thesauri.reading import read_thesaurus_file

GOLDS = {"science_wordnet": "science", "science_eurovoc": "science", "food_wordnet": "food"}
THESAURI = {"physh": "physh.ttl", "envo": "envo-basic.obo"}
HELD_OUT = 300


@dataclass
class Hierarchy:
    """Each concept's `broader` is its gold."""

    name: str
    concepts: list[Concept]
    root: str | None = None


def rows(path, delimiter=","):
    with Path(path).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def from_edges(name, edges, root):
    parents = defaultdict(list)
    for child, parent in edges:
        parents[child].append(parent)
        parents[parent] += []
    return Hierarchy(name, [Concept(term, broader=tuple(parents[term])) for term in sorted(parents)], root)


def gold(data, name):
    edges = [(row["hyponym"], row["hypernym"]) for row in rows(data / "gold/taxonomies" / f"{name}.tsv", "\t")]
    return from_edges(name, edges, GOLDS[name])


def thesaurus(data, name):
    """Its living concepts, and the labels of 300 leaves to report on."""
    concepts = [one for one in read_thesaurus_file(data / "thesauri" / THESAURI[name]).concepts if not one.is_obsolete]
    parents = {parent for concept in concepts for parent in concept.broader}
    leaves = sorted(concept.label for concept in concepts if concept.broader and concept.label not in parents)
    return Hierarchy(name, concepts), set(random.Random(0).sample(leaves, HELD_OUT))


def reported_terms(data):
    terms = {concept.label for name in GOLDS for concept in gold(data, name).concepts}
    terms |= {label for name in THESAURI for label in thesaurus(data, name)[1]}
    terms |= {row["term"] for path in (data / "gold/placement").glob("*-new.csv") for row in rows(path)}
    return {term.lower() for term in terms}


def without(hierarchy, is_dropped):
    """A concept whose parent goes takes its nearest ancestor that stays."""
    by_label = {concept.label: concept for concept in hierarchy.concepts}

    def nearest(label):
        if label not in by_label:
            return []
        concept = by_label[label]
        return [up for parent in concept.broader for up in nearest(parent)] if is_dropped(concept) else [label]

    kept = [
        concept._replace(broader=tuple(dict.fromkeys(up for parent in concept.broader for up in nearest(parent))))
        for concept in hierarchy.concepts
        if not is_dropped(concept)
    ]
    return Hierarchy(hierarchy.name, kept, hierarchy.root if nearest(hierarchy.root) == [hierarchy.root] else None)


def branches(children, least, most):
    """The largest subtrees of at most `most` nodes, as lists that start with their root. No two share much."""
    below = {}

    def descendants(node):
        if node not in below:
            below[node] = list(dict.fromkeys([node, *(one for child in children[node] for one in descendants(child))]))
        return below[node]

    taken = set()
    for nodes in sorted(map(descendants, list(children)), key=len, reverse=True):
        if least <= len(nodes) <= most and len(taken.intersection(nodes)) < len(nodes) / 10:
            taken.update(nodes)
            yield nodes


def thesaurus_branches(hierarchy, least, most):
    by_label, children = {concept.label: concept for concept in hierarchy.concepts}, defaultdict(list)
    for concept in hierarchy.concepts:
        for parent in concept.broader:
            children[parent].append(concept.label)
    for labels in branches(children, least, most):
        branch = Hierarchy(f"{hierarchy.name}:{labels[0]}", [by_label[label] for label in labels], labels[0])
        yield without(branch, lambda _: False)


def small_trees(data):
    """The WordNet trees of Bansal et al. (2014)."""
    for path in sorted((data / "gold/taxonomies").glob("*.ptb")):
        for line in path.read_text().splitlines():
            edges, above, tokens = [], [], re.findall(r"\(?[^\s()]+|\)", line)
            for token in tokens:
                label = token.lstrip("(").replace("_$_", " ")
                if token == ")":
                    above.pop()
                    continue
                edges += [(label, parent) for parent in above[-1:] if parent != label]
                above += [label] * token.startswith("(")
            yield from_edges(f"tree:{edges[0][1]}", edges, edges[0][1])


class WordNet:
    """WordNet's kinds of things, less the reported fields."""

    def __init__(self, folder):
        nouns = wordnet_nouns.WordNet(Path(folder))
        self.lemmas = {synset: words for synset, words in nouns.words.items() if synset not in nouns.instances}
        self.parents = {synset: nouns.links[synset, "@"] for synset in self.lemmas}
        self.glosses, self.senses = nouns.glosses, nouns.senses
        self.children, self._members = defaultdict(list), defaultdict(list)
        fields = {*self.senses["food"][:2], self.senses["discipline"][0]}
        self.reported = {synset for synset in self.lemmas if fields & {synset, *self.ancestors(synset)}}
        for synset in sorted(self.lemmas.keys() - self.reported):
            for parent in self.parents[synset]:
                self.children[parent].append(synset)

    def ancestors(self, synset):
        """Nearest first."""
        found, level = [], [synset]
        while level := [parent for one in level for parent in self.parents.get(one, ())]:
            found += level
        return found

    def branches(self, least, most, chance):
        """A synset is named by its first lemma or by any, as the published golds name them."""
        for synsets in branches(self.children, least, most):
            is_first = chance.random() < 0.4
            names = {one: self.lemmas[one][0] if is_first else chance.choice(self.lemmas[one]) for one in synsets}
            concepts = {}
            for synset in synsets:
                broader = tuple(
                    {names[up]: 0 for up in self.parents[synset] if names.get(up) not in (None, names[synset])}
                )
                concept = Concept(names[synset], definition=self.glosses[synset], broader=broader)
                concepts.setdefault(concept.label, concept)
            yield Hierarchy(f"wordnet:{names[synsets[0]]}", list(concepts.values()), names[synsets[0]])

    def topic(self, name, words):
        """A list as documents give one: related words of many kinds. Most have no parent in it."""
        words = sorted({word for word in words if word in self.senses and self.senses[word][0] not in self.reported})
        named = defaultdict(list)
        for word in words:
            for synset in self.senses[word][:3]:
                named[synset].append(word)

        def parents(word):
            nearest = (
                next((named[up] for up in self.ancestors(one) if up in named), []) for one in self.senses[word][:3]
            )
            return tuple({parent: 0 for found in nearest for parent in found if parent != word})

        return Hierarchy(f"topic:{name}", [Concept(word, broader=parents(word)) for word in words])

    def everyday(self, name, counts, chance):
        """A list as a person types one: a few kinds, some members of each, and some of the kinds between and above."""

        def word(synset):
            lemmas = [
                one for one in self.lemmas.get(synset, ()) if counts.get(one, 0) >= 20 and self.senses[one][0] == synset
            ]
            return max(lemmas, key=counts.get, default=None)

        if not self._members:
            for synset in filter(word, sorted(self.lemmas.keys() - self.reported)):
                for above in filter(word, self.ancestors(synset)[:7]):
                    self._members[above].append(synset)
        kinds = [kind for kind, members in self._members.items() if len(members) >= 5 and len(self.ancestors(kind)) > 3]
        weights = [(counts[word(kind)] * len(self._members[kind])) ** 0.5 for kind in kinds]
        synsets = []
        for kind in chance.choices(kinds, weights, k=chance.choice((1, 2, 3, 5))):
            members = chance.choices(self._members[kind], k=chance.choice((3, 6, 12, 24)))
            between = [up for one in members for up in self.ancestors(one) if kind in self.ancestors(up) and word(up)]
            synsets += [kind] * (chance.random() < 0.85) + members + [up for up in between if chance.random() < 0.5]
        return self.topic(name, map(word, synsets))
