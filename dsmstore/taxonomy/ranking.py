"""Score each concept's possible parents in two rounds. The second round sees the hierarchy that the first drafted."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dsmstore.formats.arrays import Array
from dsmstore.models.ranking.features import Columns, Feature
from dsmstore.models.ranking.fitting import adapt
from dsmstore.models.ranking.model import Model
from dsmstore.models.sparse import Matrix, at, matrix
from dsmstore.taxonomy.comparison import Comparison
from dsmstore.taxonomy.features import HIERARCHY_FEATURES, PAIR_FEATURES, HierarchyFeatures, PairFeatures

MODELS = Path(__file__).with_name("models")  # written by: python -m training taxonomy
FEATURES = PAIR_FEATURES + HIERARCHY_FEATURES
MOST_EXAMPLES = 1000  # the most children with known parents that the models learn from
TOPICAL_SHARE = 0.03
BLOCK_PAIRS = 1 << 12  # the pairs whose features are held at once
ADAPTING: dict[str, Any] = {"num_iterations": 100, "num_leaves": 12, "lambda_l2": 10.0, "feature_fraction": 0.4}


@dataclass(frozen=True)
class Problem:
    """The input for ranking parents. `known` and `rejected` are edges, as matrices of children by parents."""

    new: Array  # the concepts that need a parent
    known: Matrix
    rejected: Matrix
    tops: Array  # the root, or the top concepts of a thesaurus with the largest first
    is_complete: bool  # whether every term is expected to have a parent among the concepts

    @cached_property
    def examples(self) -> Array:
        """Choose the training examples among concepts with known or rejected edges: new ones first, then leaves."""
        taught = np.flatnonzero(self.known.sum(axis=1) + self.rejected.sum(axis=1))
        taught = np.random.default_rng(0).permutation(taught)
        order = np.lexsort((self.known.sum(axis=0)[taught] > 0, ~np.isin(taught, self.new)))
        return np.sort(taught[order[:MOST_EXAMPLES]])

    @property
    def children(self) -> Array:
        return np.union1d(self.new, self.examples)


class ScoredPairs(NamedTuple):
    children: Array
    parents: Array
    is_nearest: Array  # the probability that the parent is the child's nearest one in the list
    is_kind: Array  # the probability that the child is a kind of the parent at all


def rank_parents(problem: Problem, comparison: Comparison) -> ScoredPairs:
    """Score the candidates of the new concepts, after learning from the known and the rejected edges."""
    features = second_round(problem, comparison, shipped_model("draft", *PAIR_FEATURES))
    children, parents = features.candidates()
    nearest, kind = shipped_model("nearest", *FEATURES), shipped_model("kind", *FEATURES)
    is_known, is_rejected = (at(edges, children, parents) > 0 for edges in (problem.known, problem.rejected))
    # Where a child's parent is known, every other candidate is not its nearest, though it may still be an ancestor.
    if (rows := np.isin(children, children[is_known]) | is_rejected).any():
        columns = all_columns(features, children[rows], parents[rows])
        nearest = adapt(nearest, FEATURES, columns, is_known[rows], **ADAPTING)
        if not problem.is_complete:
            # Those others keep their own probabilities as labels. Reviews are mostly acceptances, and from these alone
            # the trees would learn that every pair is right.
            labels = np.where((is_known | is_rejected)[rows], is_known[rows], kind.probabilities(columns))
            kind = adapt(kind, FEATURES, columns, labels, objective="cross_entropy", **ADAPTING)

    is_new = np.isin(children, problem.new) & (is_known | ~_is_only_modifier(problem, comparison, children, parents))
    children, parents = children[is_new], parents[is_new]
    is_nearest, is_kind = _scores([nearest, kind], features, children, parents)
    return ScoredPairs(children, parents, _shares(children, is_nearest), is_kind)


def second_round(problem: Problem, comparison: Comparison, model: Model) -> HierarchyFeatures:
    """Draft a hierarchy with the first round's model, and return the features that read it."""
    features = PairFeatures(comparison, problem.tops, problem.is_complete)
    children, parents = features.candidates()
    (scores,) = _scores([model], features, children, parents)
    draft = matrix(children, parents, problem.known.shape, _shares(children, scores))
    return HierarchyFeatures(features, problem.known, draft)


@cache
def shipped_model(name: str, *features: Feature) -> Model:
    return Model.load(MODELS / f"{name}.json", features)


def all_columns(features: PairFeatures | HierarchyFeatures, children: Array, parents: Array) -> Columns:
    blocks = list(_blocks(features, children, parents))
    return {name: np.concatenate([block[name] for block in blocks], dtype=np.float32) for name in blocks[0]}


def _is_only_modifier(problem: Problem, comparison: Comparison, children: Array, parents: Array) -> Array:
    """Find the pairs whose parent only modifies the child, as in `valve area`, and that no source states.

    None is found in a hierarchy of topics, where `Camera Lenses` may belong under `Cameras`. Such a hierarchy has
    known edges of that kind, or labels such as `Pumps & Valves`.
    """
    cues, joined_share = comparison.cues, comparison.wording.joined_share
    if (
        problem.known.multiply(cues["modifier"].sign()).sum() > TOPICAL_SHARE * problem.known.sum()
        or joined_share > TOPICAL_SHARE
    ):
        return np.zeros(len(children), bool)
    support = sum(at(cues[name], children, parents) for name in ("stated", "lexicon", "genus") if name in cues)
    return np.asarray((at(cues["modifier"], children, parents) > 0) & (support < 0.5) & ~np.isin(parents, problem.tops))


def _scores(models: list[Model], features: PairFeatures | HierarchyFeatures, children: Array, parents: Array) -> Array:
    """Return each model's probabilities for the (child, parent) pairs, with a row for each model."""
    blocks = ([model.probabilities(block) for model in models] for block in _blocks(features, children, parents))
    return np.hstack([np.zeros((len(models), 0)), *blocks])


def _blocks(features: PairFeatures | HierarchyFeatures, children: Array, parents: Array) -> Iterator[Columns]:
    for start in range(0, len(children), BLOCK_PAIRS):
        yield features.columns(children[start : start + BLOCK_PAIRS], parents[start : start + BLOCK_PAIRS])


def _shares(children: Array, scores: Array) -> Array:
    """Scale down the scores of a child if they add up to more than 1."""
    return np.asarray(scores / np.bincount(children, scores)[children].clip(1))
