"""The lists of terms, each with its right hierarchy, that the models are fitted on.

fields/ has terms as documents give them, and catalogues/ has hierarchies of topics. Both are model-labelled. In those
files, `a: b(c, d), e` puts b and e under a, and c and d under b. A line of fields/ starts with the general categories
that suit its terms. The other lists are branches of public hierarchies. No gold that the docs report on is among them.
"""

import random
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.formats.thesauri.reading import read_thesaurus_file
from training.folders import data_folder
from training.prior import hierarchies, wordnet

HERE = Path(__file__).parent
REPORTED_WORDNET_FIELDS = ("food", "discipline")  # two of the reported golds are these branches of WordNet
REPORTED_LEAVES = 300


@dataclass
class TermTree:
    """Each concept's `broader` has its right parents. `is_new` means that the prior's encoder never learned them."""

    source: str
    name: str
    concepts: list[Concept]
    root: str | None = None
    is_new: bool = True
    categories: dict[str, set[str]] = field(default_factory=dict)  # the general categories that suit each term

    @cached_property
    def ancestors(self):
        parents = {concept.label: concept.broader for concept in self.concepts}
        return {label: hierarchies.reachable(label, parents.__getitem__) for label in parents}

    def only(self, labels, root=None):
        """Keep some concepts. One whose parent goes takes its nearest ancestors that stay."""
        kept, concepts = set(labels), []
        for concept in (concept for concept in self.concepts if concept.label in kept):
            above = [label for label in self.ancestors[concept.label] if label in kept]
            nearest = [label for label in above if not any(label in self.ancestors[other] for other in above)]
            concepts.append(concept._replace(broader=tuple(nearest)))
        return replace(self, concepts=concepts, root=root or (self.root if self.root in kept else None))

    def below(self, label):
        return [other for other, above in self.ancestors.items() if label in above]

    def branch(self, label):
        return self.only([label, *self.below(label)], label)


def from_edges(source, name, edges, root=None, labels=()):
    parents = {label: [] for label in (*labels, *(label for edge in edges for label in edge))}
    for child, parent in edges:
        parents[child] += [parent] * (child != parent and parent not in parents[child])
    return TermTree(source, name, [Concept(label, broader=tuple(parents[label])) for label in sorted(parents)], root)


def fields():
    for path in sorted((HERE / "fields").glob("*.txt")):
        edges, categories = [], defaultdict(set)
        for line in path.read_text(encoding="utf-8").splitlines():
            names, _, terms = line.partition(": ")
            for term, parent in _nested(terms):
                edges += [(term, parent)] * bool(parent)
                categories[term] |= {*names.split(" | ")}
        # A term that is itself a general category, such as `substance`, is a parent of that category's terms.
        edges += [(term, name) for term, names in categories.items() for name in sorted(names) if name in categories]
        tree = from_edges("field", path.stem, edges, labels=categories)
        yield replace(tree.only(categories), categories=dict(categories))


def made_up(rng):
    """A word or an abbreviation that means nothing."""
    word = "".join(rng.choice("bdfgklmnpqrstvxz") + rng.choice([*"aeiouy", ""]) for _ in range(rng.randint(2, 4)))
    return word.upper() if len(word) < 5 and rng.random() < 0.5 else word


def with_jargon(tree, rng):
    """Give a third of the terms made-up names, so that only statements can place them."""
    names = {one.label: made_up(rng) if rng.random() < 1 / 3 else one.label for one in tree.concepts}
    edges = [(names[one.label], names[parent]) for one in tree.concepts for parent in one.broader]
    return from_edges("stated", tree.name, edges, labels=names.values())


def catalogues():
    for path in sorted((HERE / "catalogues").glob("*.txt")):
        root, _, terms = path.read_text(encoding="utf-8").strip().partition(": ")
        yield from_edges("catalogue", path.stem, [(term, parent or root) for term, parent in _nested(terms)], root)


def public_branches(rng):
    """Branches that the encoder never saw, and then larger ones, which suit the models that do without it."""
    concepts, definitions, reported = hierarchies.read_concepts(data_folder()), _definitions(), _reported_leaves()
    children = defaultdict(list)
    for key, concept in concepts.items():
        for parent in concept.parents * (not concept.is_name):
            children[parent].append(key)
    tops = [key for key in children if key[0] == "wordnet" and concepts[key].label in REPORTED_WORDNET_FIELDS]
    left_out = {key for top in tops for key in (top, *hierarchies.reachable(top, children.__getitem__))}

    def tree(root, below, is_new):
        keys, any_label = [root, *below], root[0] == "wordnet" and rng.random() < 0.5
        names = {key: rng.choice([*concepts[key].labels]) if any_label else concepts[key].label for key in keys}
        edges = [(names[key], names[up]) for key in below for up in concepts[key].parents if up in names]
        found, defined = from_edges(root[0], names[root], edges, names[root]), {names[key]: key for key in keys}
        start = rng.choice(["", "{} is "])  # many definitions begin with their term
        texts = {label: start.format(label) + text for label, key in defined.items() if (text := definitions.get(key))}
        found.concepts = [one._replace(definition=texts.get(one.label)) for one in found.concepts]
        return replace(found.only(defined.keys() - reported), is_new=is_new)

    held_out = hierarchies.held_out_branches(concepts)
    yield from (tree(root, below, True) for root, below in held_out.items() if root not in left_out)
    taken = set(left_out)
    for root in rng.sample(list(children), len(children)):
        is_unseen = root[0] in hierarchies.HELD_OUT_SOURCES
        if is_unseen or root[0] in ("wordnet", *hierarchies.THESAURI):
            below = hierarchies.reachable(root, children.__getitem__)
            is_taxon = concepts[root].label.endswith(("genus", "family"))
            if (25 if is_unseen else 100) <= len(below) <= 600 and taken.isdisjoint(below) and not is_taxon:
                taken.update(below)
                yield tree(root, below, is_unseen)


def reported_thesaurus(name):
    """The living concepts of PhySH or ENVO, and the labels of the leaves whose placement the docs report."""
    thesaurus = read_thesaurus_file(data_folder() / "thesauri" / hierarchies.THESAURI[name])
    concepts = [concept for concept in thesaurus.concepts if not concept.is_obsolete]
    parents = {parent for concept in concepts for parent in concept.broader}
    leaves = sorted(concept.label for concept in concepts if concept.broader and concept.label not in parents)
    return concepts, set(random.Random(0).sample(leaves, REPORTED_LEAVES))


def _reported_leaves():
    return {label for name in hierarchies.THESAURI for label in reported_thesaurus(name)[1]}


def _definitions():
    found = {("wordnet", offset): synset.definition for offset, synset in wordnet.read_synsets("noun").items()}
    return found | {
        (name, one.label): one.definition for name in hierarchies.THESAURI for one in reported_thesaurus(name)[0]
    }


def _nested(text):
    """Read `a(b, c), d` as (a, None), (b, a), (c, a), (d, None)."""
    above, term = [None], None
    for token in re.findall(r"[()]|[^(), ][^(),]*", text):
        if token == "(":
            above.append(term)
        elif token == ")":
            above.pop()
        else:
            yield (term := token), above[-1]
