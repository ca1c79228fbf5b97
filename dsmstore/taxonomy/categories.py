"""Sort terms into categories, by each category's label and examples, and by where similar terms go."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import issparse

from dsmstore.formats.arrays import Array
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.models.ranking.features import Columns, Feature
from dsmstore.models.ranking.model import Model
from dsmstore.models.sparse import Matrix
from dsmstore.taxonomy.comparison import Comparison
from dsmstore.taxonomy.knowledge import Knowledge
from dsmstore.taxonomy.ranking import shipped_model
from dsmstore.taxonomy.wording import parts_of

# Each of these gives two features: its value, and its margin over the best other category.
EVIDENCE = {
    "head": "A label or an example of the category is the term's head.",
    "lexicon_nearness": "The lexicon has a label or an example above the term.",
    "lexicon_head": "The lexicon has a label or an example at or above the term's head word.",
    "hybrid": "Hybrid's score for the term under a label or an example.",
    "genus": "The term's definition begins with a label or an example.",
    "ancestor_label": "The encoder finds the term a kind of a label.",
    "meaning_label": "The term's subject is near that of a label.",
    "ancestor_best": "The encoder finds the term a kind of a label or an example.",
    "meaning_best": "The term's subject is near that of a label or an example.",
    "sibling_best": "The encoder finds the term a sibling of a label or an example.",
    "words_best": "The term shares rare words with a label or an example.",
    "usage_mean": "The text uses the term as it uses the labels and examples, on average.",
    "ancestor_mean": "The encoder finds the term a kind of the labels and examples, on average.",
    "meaning_mean": "The term's subject is near that of the labels and examples, on average.",
    "sibling_mean": "The encoder finds the term a sibling of the labels and examples, on average.",
}
VOTES = {
    "draft": "The probability that the first round gave.",
    "meaning_votes": "Terms on the same subject are in the category.",
    "sibling_votes": "Terms of the same kind are in the category.",
    "words_votes": "Terms that share rare words with this one are in the category.",
    "head_votes": "Terms with the same head word are in the category.",
    "centre": "The term's subject is near the centre of the terms that the first round put in the category.",
}


def _features(described: dict[str, str]) -> list[Feature]:
    margins = {f"{name}_margin": f"`{name}`, less its value for the best other category." for name in described}
    return [Feature(name, description, 1) for name, description in (described | margins).items()]


FIRST_FEATURES = [
    *_features(EVIDENCE),
    Feature("examples", "The number of the category's examples."),
    Feature("categories", "The number of categories."),
    Feature("joined_share", "The share of the categories whose label joins names, as those of topics often do."),
]
SECOND_FEATURES = FIRST_FEATURES + _features(VOTES)


class Category(NamedTuple):
    concept: Concept
    examples: Sequence[str] = ()


def sort_terms(terms: Sequence[Concept], categories: Sequence[Category], knowledge: Knowledge) -> Array:
    """Return a matrix of terms by categories: the probability that the term belongs in the category."""
    features = CategoryFeatures(terms, categories, knowledge)
    draft = features.probabilities(shipped_model("category_draft", *FIRST_FEATURES), features.first_round)
    return features.probabilities(shipped_model("category", *SECOND_FEATURES), features.second_round(draft))


class CategoryFeatures:
    """Each column has a value for every term and category: first all categories of the first term, and so on."""

    def __init__(self, terms: Sequence[Concept], categories: Sequence[Category], knowledge: Knowledge) -> None:
        self.shape = len(terms), len(categories)
        parts = [parts_of(one.concept.name, knowledge.language) for one in categories]
        concepts, self._labels, self._members = list(terms), list[range](), list[range]()
        for category, own_parts in zip(categories, parts, strict=True):
            start = len(concepts)
            concepts += map(Concept, [category.concept.name, *category.concept.synonyms, *own_parts])
            self._labels.append(range(start, len(concepts)))
            concepts += map(Concept, [*category.examples, *_phrases(category.concept.definition or "", knowledge)])
            self._members.append(range(start, len(concepts)))
        self._comparison = Comparison(concepts, np.arange(len(terms)), knowledge)
        examples = [len(members) - len(labels) for members, labels in zip(self._members, self._labels, strict=True)]
        self.first_round = self._columns(self._evidence(), EVIDENCE) | {
            "examples": np.tile(examples, len(terms)),
            "categories": np.full(np.prod(self.shape), len(categories)),
            "joined_share": np.full(np.prod(self.shape), np.mean([bool(own) for own in parts])),
        }

    def probabilities(self, model: Model, columns: Columns) -> Array:
        return model.probabilities(columns).reshape(self.shape)

    def second_round(self, draft: Array) -> Columns:
        """Add what the first round's probabilities say of each term's neighbours."""
        comparison, count = self._comparison, self.shape[0]
        placed = np.vstack([draft, np.repeat(np.eye(self.shape[1]), list(map(len, self._members)), axis=0)])
        found = {"draft": draft}
        for name in {"meaning", "sibling", "words"} & comparison.views.keys():
            found[f"{name}_votes"] = comparison.views[name].vote_weights()[:count] @ placed
        words = comparison.head_words[:count]
        found["head_votes"] = (words @ (words.T @ draft) - draft) / (words @ words.sum(axis=0))[:, None]
        if "meaning" in comparison.views:
            vectors = comparison.views["meaning"].vectors
            centred, weights = vectors - vectors[:count].mean(axis=0), placed**2
            centres = weights.T @ centred
            own = weights[:count] * np.square(centred[:count]).sum(axis=1, keepdims=True)
            found["centre"] = (centred[:count] @ centres.T - own) / (np.linalg.norm(centres, axis=1) + 1e-6)
        return self.first_round | self._columns(found, VOTES)

    def _evidence(self) -> dict[str, Array]:
        """Matrices of terms by categories."""
        comparison, count, found = self._comparison, self.shape[0], {}
        for name in EVIDENCE.keys() & comparison.cues.keys():
            cells = comparison.cues[name][:count].tocsc()
            found[name] = np.column_stack([_dense(cells[:, own]).max(axis=1) for own in self._members])
        for name in {"ancestor", "meaning", "sibling", "words", "usage"} & comparison.views.keys():
            view, summaries = comparison.views[name], []
            for labels, members in zip(self._labels, self._members, strict=True):
                cosines = _dense(view.vectors[:count] @ view.parent_vectors[members].T)
                summaries.append([cosines[:, : len(labels)].max(axis=1), cosines.max(axis=1), cosines.mean(axis=1)])
            by_label, best, mean = np.transpose(summaries, (1, 2, 0))
            found |= {f"{name}_label": by_label, f"{name}_best": best, f"{name}_mean": mean}
        return found

    def _columns(self, found: dict[str, Array], names: dict[str, str]) -> dict[str, Array]:
        columns = {}
        for name in names:
            values = found.get(name, np.full(self.shape, np.nan))
            second, best = np.sort(np.pad(values, ((0, 0), (1, 0))), axis=1)[:, -2:].T[:, :, None]
            columns |= {
                name: values.ravel(),
                f"{name}_margin": (values - np.where(values == best, second, best)).ravel(),
            }
        return columns


def _phrases(definition: str, knowledge: Knowledge) -> list[str]:
    """Cut a category's definition into examples: "Tablets, creams and vaccines" gives three."""
    pieces = filter(None, map(str.strip, re.split(r"[,;:.()]", definition)))
    return [part for piece in pieces for part in parts_of(piece, knowledge.language) or [piece]]


def _dense(cells: Matrix) -> Array:
    return np.asarray(cells.toarray() if issparse(cells) else cells)
