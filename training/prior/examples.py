"""All that the encoder is taught, as relations between numbered texts, and the batches that are drawn from it."""

import random
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import wordfreq
from scipy import sparse

from training.prior import phrases
from training.prior.hierarchies import HELD_OUT_SOURCES, held_out_branches, is_held_out, reachable, read_concepts

# How often a concept of each source is drawn. A WordNet concept is drawn more often the commoner its word is.
DRAW_RATES = {
    "wordnet": 1.0,
    "envo": 1.5,
    "physh": 1.5,
    "disease-ontology": 0.5,
    "gene-ontology": 0.6,
    "foodon": 0.4,
    "geonames": 0.5,
    "phrase": 0.6,
}
NAME_RATE = 0.15
STATED_PAIRS, TERMHOOD_TEXTS = 36, 64  # in each batch


@dataclass
class Examples:
    """The rows and columns of each matrix are `texts`, and a cell is the probability that the relation holds."""

    texts: list[str]
    parent: sparse.csr_array
    ancestor: sparse.csr_array
    synonym: sparse.csr_array
    termhood: np.ndarray  # NaN if unknown
    is_taught: np.ndarray  # False for a held-out text, whose rows are used only to measure
    families: list[
        list[list[int]]
    ]  # for a concept: its labels, and those of its parents, ancestors, siblings and rivals
    rates: np.ndarray  # the probability of drawing each family
    stated: np.ndarray  # is-a pairs that a corpus states

    def batch(self, families, generator):
        """The texts of some families. Related texts come together, so that the model must tell them apart."""
        chosen = set()
        for index in generator.choice(len(self.families), families, p=self.rates):
            labels, *relatives = self.families[index]
            chosen.update(generator.permutation(labels)[:2])
            chosen.update(group[generator.integers(len(group))] for group in relatives if group)
        chosen.update(self.stated[generator.integers(len(self.stated), size=STATED_PAIRS)].ravel())
        unlike_terms = np.flatnonzero(self.termhood < 0.9)
        chosen.update(generator.choice(unlike_terms, TERMHOOD_TEXTS))
        return np.array(sorted(chosen))


def make_examples(data, stated_pairs):
    """`stated_pairs` are (hyponym, hypernym) from corpora. They teach the words that people use for kinds of things."""
    random.seed(0)
    concepts = read_concepts(data)
    hidden_keys = [key for below in held_out_branches(concepts).values() for key in below]
    hidden = {label.lower() for key in hidden_keys for label in concepts[key].labels}
    concepts = {key: concept for key, concept in concepts.items() if concept.source not in HELD_OUT_SOURCES}
    kinds = phrases.count_phrases(data)
    made, rivals = phrases.phrase_concepts(kinds, concepts)
    everything = concepts | made
    ancestors = {key: list(reachable(key, lambda one: everything[one].parents)) for key in everything}
    people = {key for key in concepts if concepts[key].is_name and ("wordnet", phrases.PERSON) in ancestors[key]}
    termhood = phrases.termhood_examples(kinds, concepts, people)

    labels = [label.lower() for concept in everything.values() for label in concept.labels]
    texts = list(dict.fromkeys([*labels, *termhood, *(text for pair in stated_pairs for text in pair)]))
    text_ids = {text: number for number, text in enumerate(texts)}
    concept_ids = {key: number for number, key in enumerate(everything)}
    is_taught = np.array([not is_held_out(text) and text not in hidden for text in texts])

    cells = [
        (text_ids[label.lower()], concept_ids[key], share)
        for key, concept in everything.items()
        for label, share in concept.labels.items()
    ]
    meanings = _matrix(cells, (len(texts), len(everything)))

    def between_texts(related):
        links = [(concept_ids[key], concept_ids[other], 1.0) for key in everything for other in related(key)]
        return meanings @ _matrix(links, (len(everything),) * 2) @ meanings.T

    stated = np.array([[text_ids[text] for text in pair] for pair in stated_pairs])
    stated_cells = _matrix([(*pair, 1.0) for pair in stated], (len(texts),) * 2)
    families, rates = _families(everything, ancestors, rivals, text_ids, is_taught)
    return Examples(
        texts,
        parent=(between_texts(lambda key: everything[key].parents) + 0.3 * stated_cells).tocsr(),
        ancestor=(between_texts(ancestors.get) + stated_cells).tocsr(),
        synonym=(meanings @ meanings.T).tocsr(),
        termhood=np.array([termhood.get(text, np.nan) for text in texts], np.float32),
        is_taught=is_taught,
        families=families,
        rates=rates / rates.sum(),
        stated=stated[is_taught[stated[:, 0]]],
    )


def _families(concepts, ancestors, rivals, text_ids, is_taught):
    children, usual = defaultdict(list), {}
    for key, concept in concepts.items():
        # A label stands for a concept unless it nearly always means something else.
        labels = [label for label, share in concept.labels.items() if share >= 0.2] or [concept.label]
        usual[key] = [text_ids[label.lower()] for label in labels]
        for parent in concept.parents:
            if concept.source != "rival":
                children[parent, concept.source].append(key)

    def labels_of(keys):
        """The first label is there twice, since it is the usual name."""
        return [text for key in keys if key in usual for text in (usual[key][0], *usual[key])]

    families, rates = [], []
    for key, concept in concepts.items():
        own = [text for text in usual[key] if is_taught[text]]
        if own and concept.source in DRAW_RATES:
            siblings = [
                other for parent in concept.parents for other in children[parent, concept.source] if other != key
            ]
            siblings = random.sample(siblings, min(8, len(siblings)))
            higher = ancestors[key][len(concept.parents) : -2]
            families.append([own, *map(labels_of, (concept.parents, higher, siblings, rivals.get(key, [])))])
            rates.append(_draw_rate(concept))
    return families, np.array(rates)


def _draw_rate(concept):
    rate = DRAW_RATES[concept.source] * (NAME_RATE if concept.is_name else 1)
    if concept.source != "wordnet":
        return rate
    is_taxon = any(label.startswith(("genus ", "family ", "order ")) for label in concept.labels)
    zipf = max(
        min(wordfreq.zipf_frequency(label, "en"), 4 - (" " in label)) * share**0.3
        for label, share in concept.labels.items()
    )
    return rate * (0.1 if is_taxon else 0.4 + 0.12 * zipf**2)


def _matrix(cells, shape):
    rows, columns, values = zip(*cells, strict=True)
    return sparse.csr_array((np.array(values, np.float32), (rows, columns)), shape)
