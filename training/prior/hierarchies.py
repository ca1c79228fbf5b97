"""The hierarchies that the encoder learns from, and the parts of them that it never sees.

The rankers are fitted on those held-out parts. On the rest, they would learn to trust the encoder too much.
"""

import csv
import re
import zlib
from collections import defaultdict
from dataclasses import dataclass, field

from dsmstore.formats.thesauri.reading import read_thesaurus_file
from training.prior import wordnet

THESAURI = {"envo": "envo-basic.obo", "physh": "physh.ttl"}
EDGE_FILES = ("disease-ontology", "gene-ontology", "foodon", "geonames", "schema-org", "dbpedia")
HELD_OUT_SOURCES = ("schema-org", "dbpedia")
BRANCH_SIZES = range(25, 401)
# FoodOn copies whole coding schemes, such as "13250 - batavia cinnamon buds (efsa foodex2)". Nobody writes those.
CODED_LABEL = re.compile(r"^\d+ |[():]|^obsolete")
MOST_WORDS = 7


@dataclass
class Concept:
    """`labels` gives each name the probability that it means this concept. `parents` are keys of other concepts."""

    source: str
    labels: dict[str, float]
    parents: list[tuple[str, object]] = field(default_factory=list)
    is_name: bool = False

    @property
    def label(self):
        return next(iter(self.labels))


def is_held_out(label, one_in=10):
    """Whether the encoder is never told this term's parents or synonyms."""
    return zlib.crc32(label.lower().encode()) % one_in == 0


def read_concepts(data):
    """The concepts of all sources, by keys that start with the source's name."""
    concepts = _wordnet_concepts()
    for source, name in THESAURI.items():
        for concept in read_thesaurus_file(data / "thesauri" / name).concepts:
            if not concept.is_obsolete:
                labels = {concept.name: 1.0} | dict.fromkeys(concept.synonyms, 0.5)
                parents = [(source, parent) for parent in concept.broader]
                concepts[source, concept.label] = Concept(source, labels, parents)
    for source in EDGE_FILES:
        with (data / "hierarchies" / f"{source}.tsv").open(encoding="utf-8") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                for label in row.values():
                    concepts.setdefault((source, label), Concept(source, {_as_words(label, source): 1.0}))
                concepts[source, row["hyponym"]].parents.append((source, row["hypernym"]))
    return _without_coded_labels(concepts)


def held_out_branches(concepts):
    """For the root of each branch that the encoder never sees, the keys of all concepts below it."""
    children = defaultdict(list)
    for key, concept in concepts.items():
        for parent in concept.parents:
            if not concept.is_name:
                children[parent].append(key)
    branches = {}
    for root in list(children):
        concept = concepts[root]
        if is_held_out("branch " + concept.label, 37 if concept.source == "wordnet" else 17):
            below = reachable(root, children.__getitem__)
            if len(below) in BRANCH_SIZES:
                branches[root] = below
    return branches


def reachable(start, step):
    """All that can be reached from `start` by repeating `step`, with the least number of steps to each."""
    found, level, distance = {}, [start], 0
    while level := list(dict.fromkeys(one for key in level for one in step(key) if one not in found and one != start)):
        distance += 1
        found |= dict.fromkeys(level, distance)
    return found


def _wordnet_concepts():
    senses, totals = wordnet.read_senses(), defaultdict(float)
    weights = {key[1:]: count + 1 / number for key, (number, count) in senses.items() if key[0] == "noun"}
    for (word, _), weight in weights.items():
        totals[word] += weight
    concepts = {}
    for offset, synset in wordnet.read_synsets("noun").items():
        labels = {word: weights[word.lower(), offset] / totals[word.lower()] for word in synset.words}
        parents = [("wordnet", parent) for parent in synset.linked(wordnet.HYPERNYM, wordnet.INSTANCE_OF)]
        concepts["wordnet", offset] = Concept("wordnet", labels, parents, bool(synset.linked(wordnet.INSTANCE_OF)))
    return concepts


def _as_words(label, source):
    """schema.org writes `MediaObject` for "media object"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).lower() if source == "schema-org" else label


def _without_coded_labels(concepts):
    """A concept whose parent is left out takes its nearest ancestor that stays."""

    def is_kept(key):
        label = concepts[key].label if key in concepts else "()"
        return not CODED_LABEL.search(label) and len(label.split()) <= MOST_WORDS

    def parents_unless_kept(key):
        return [] if is_kept(key) or key not in concepts else concepts[key].parents

    kept = {key: concept for key, concept in concepts.items() if is_kept(key)}
    for concept in kept.values():
        above = [one for parent in concept.parents for one in (parent, *reachable(parent, parents_unless_kept))]
        concept.parents = [key for key in dict.fromkeys(above) if key in kept]
    return kept
