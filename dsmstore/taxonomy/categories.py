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

RIDGE, DRAFT_WEIGHT = 1.0, 0.5
SMOOTHING_TERMS = 20  # the mean of a short list says little about a label, so it is shrunk
# Each of these gives two features: its value, and its margin over the best other category.
EVIDENCE = {
    "lexicon_nearness": "The lexicon has a label or an example of the category above the term.",
    "lexicon_head": "The lexicon has a label or an example at or above the term's head word.",
    "hybrid": "Hybrid's score for the term under a label or an example.",
    "words_best": "The term shares rare words with a label or an example.",
    "usage_mean": "The text uses the term as it uses the labels and examples, on average.",
    "ancestor_centred": "The encoder finds the term a kind of a label, more than it does other terms.",
    "meaning_centred": "The term's subject is nearer to that of a label than other terms' subjects are.",
    "head_ancestor_best": "The encoder finds the term's head word a kind of a label or an example.",
    "head_sibling_best": "The encoder finds the term's head word a sibling of a label or an example.",
    "head_sibling_mean": "The same, on average.",
    "regression": "What a ridge regression from the vectors of the labels and examples to their categories predicts.",
}
VOTES = {
    "draft": "The probability that the first round gave.",
    "share": "The share of all terms that the first round put in the category.",
    "meaning_votes": "Terms on the same subject are in the category.",
    "sibling_votes": "Terms of the same kind are in the category.",
    "gloss_votes": "Terms with similar definitions in the lexicon are in the category.",
    "head_votes": "Terms with the same head word are in the category.",
    "draft_regression": "`regression`, fitted also on where the first round put the other terms.",
    "centre": "The term's subject is near the centre of the terms that the first round put in the category.",
}


def _features(described: dict[str, str]) -> list[Feature]:
    margins = {f"{name}_margin": f"`{name}`, less its value for the best other category." for name in described}
    return [Feature(name, description, 1) for name, description in (described | margins).items()]


FIRST_FEATURES = [
    *_features(EVIDENCE),
    Feature("examples", "The number of the category's examples."),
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
    """The features for sorting terms into categories. Each is a matrix of terms by categories, flattened by rows."""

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
        self._membership = np.repeat(np.eye(len(categories)), list(map(len, self._members)), axis=0)
        examples = [len(members) - len(labels) for members, labels in zip(self._members, self._labels, strict=True)]
        self.first_round = self._columns(self._evidence(knowledge), EVIDENCE) | {
            "examples": np.tile(examples, len(terms)),
            "joined_share": np.full(np.prod(self.shape), np.mean([bool(own) for own in parts])),
        }

    def probabilities(self, model: Model, columns: Columns) -> Array:
        return model.probabilities(columns).reshape(self.shape)

    def second_round(self, draft: Array) -> Columns:
        """Return the first round's features, plus features of where that round (`draft`) put similar terms."""
        comparison, count = self._comparison, self.shape[0]
        placed = np.vstack([draft, self._membership])
        found = {"draft": draft, "share": (draft.sum(axis=0) - draft) / (count + SMOOTHING_TERMS)}
        for name in {"meaning", "sibling", "gloss"} & comparison.views.keys():
            found[f"{name}_votes"] = comparison.views[name].vote_weights()[:count] @ placed
        words = comparison.head_words[:count]
        found["head_votes"] = (words @ (words.T @ draft) - draft) / (words @ words.sum(axis=0))[:, None]
        if "meaning" in comparison.views:
            vectors = comparison.views["meaning"].vectors
            centred, weights = vectors - vectors[:count].mean(axis=0), placed**2
            centres = weights.T @ centred
            own = weights[:count] * np.square(centred[:count]).sum(axis=1, keepdims=True)
            found["centre"] = (centred[:count] @ centres.T - own) / (np.linalg.norm(centres, axis=1) + 1e-6)
        found["draft_regression"] = self._regression(draft)
        return self.first_round | self._columns(found, VOTES)

    def _regression(self, draft: Array) -> Array:
        """Predict each term's category from its vector, by ridge regression on the examples and all the other terms."""
        views, count = self._comparison.views, self.shape[0]
        names: list[str] = [name for name in ("meaning", "sibling", "ancestor", "gloss") if name in views]
        if not (names := names or [name for name in ("usage",) if name in views]):
            return np.full(self.shape, np.nan)
        vectors = np.hstack([views[name].vectors for name in names], dtype=np.float64) / np.sqrt(len(names))
        vectors -= vectors.mean(axis=0)
        targets = np.vstack([draft, self._membership])
        weights = np.append(DRAFT_WEIGHT * draft.max(axis=1), np.ones(len(self._membership)))[:, None]
        solved = np.linalg.solve(
            vectors.T @ (weights * vectors) + RIDGE * np.eye(vectors.shape[1]), vectors[:count].T
        ).T
        centred = targets - np.average(targets, axis=0, weights=weights.ravel())
        leverages = weights[:count] * (solved * vectors[:count]).sum(axis=1, keepdims=True)
        return np.asarray((solved @ (vectors.T @ (weights * centred)) - leverages * centred[:count]) / (1 - leverages))

    def _evidence(self, knowledge: Knowledge) -> dict[str, Array]:
        """Return the first round's features by name, each as a matrix of terms by categories."""
        comparison, count = self._comparison, self.shape[0]
        found = {"regression": self._regression(np.zeros(self.shape))}
        for name in EVIDENCE.keys() & comparison.cues.keys():
            cells = comparison.cues[name][:count].tocsc()
            found[name] = np.column_stack([_dense(cells[:, own]).max(axis=1) for own in self._members])
        sides = {name: (view.vectors[:count], view.parent_vectors) for name, view in comparison.views.items()}
        if heads := knowledge.prior_vectors([comparison.wording.kind_word(term) for term in range(count)]):
            sides["head_ancestor"] = heads.as_descendant, sides["ancestor"][1]
            sides["head_sibling"] = heads.as_child, sides["sibling"][1]
        for name in sides.keys() & {name.rpartition("_")[0] for name in EVIDENCE}:
            (terms, others), summaries = sides[name], []
            for labels, members in zip(self._labels, self._members, strict=True):
                cosines = _dense(terms @ others[members].T)
                summaries.append([cosines[:, : len(labels)].max(axis=1), cosines.max(axis=1), cosines.mean(axis=1)])
            by_label, found[f"{name}_best"], found[f"{name}_mean"] = np.transpose(summaries, (1, 2, 0))
            found[f"{name}_centred"] = by_label - by_label.sum(axis=0) / (count + SMOOTHING_TERMS)
        return found

    def _columns(self, found: dict[str, Array], names: dict[str, str]) -> dict[str, Array]:
        columns: dict[str, Array] = {}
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
