"""The possible parents of each concept, and the features by which the models judge a child with a parent."""

from collections.abc import Iterable
from functools import reduce

import numpy as np

from dsmstore.formats.arrays import Array
from dsmstore.models.ranking.features import Columns, Feature
from dsmstore.models.sparse import Matrix, at, matrix, normalize_rows, row_maxima, row_products, top_k, with_values
from dsmstore.taxonomy.comparison import Comparison

PER_SOURCE = 5  # the candidates that each kind of evidence puts forward
HUBS = 15  # the concepts with most children are candidates for every child
KNOWN_WEIGHT = 10  # in that count, a known child weighs as much as this many drafted ones
VOTING_VIEWS = ("letters", "words", "usage", "meaning", "sibling")
INDIRECT_CUES = ("head", "genus")

PAIR_FEATURES = [
    Feature("head", "The share of the child's words that the parent has, if it is the child's head.", 1),
    Feature("head_gap", "How much longer the child's longest listed head is."),
    Feature("modifier", "The share of the child's name that the parent fills, if it is not the head."),
    Feature("ending", "The letters of the parent, if it ends the child's last word.", 1),
    Feature("reversed_head", "The child is the head of the parent.", -1),
    Feature("words_held", "The share of the parent's words that the child has too."),
    Feature("mention", "How early the child's definition names the parent.", 1),
    Feature("genus", "The same, where the parent ends a noun phrase.", 1),
    Feature("stated", "How often the text says that the child is a kind of the parent.", 1),
    Feature("hybrid", "Hybrid's score for the pair, from the store alone.", 1),
    Feature("hybrid_gap", "How much higher hybrid scores another parent.", -1),
    Feature("reversed_hybrid", "Hybrid's score for the pair the other way round.", -1),
    Feature("lexicon", "The probability that the lexicon has the parent above the child.", 1),
    Feature("lexicon_nearness", "The same, divided by the number of steps between them.", 1),
    Feature("lexicon_nearness_gap", "How much nearer the lexicon has another parent.", -1),
    Feature("lexicon_head", "The nearness of the parent to the child's head word.", 1),
    Feature("between", "The text, a head or the lexicon puts another concept between the two.", -1),
    Feature("letters", "How alike the two are spelled."),
    Feature("words", "How many rare words their labels and definitions share."),
    Feature("usage", "How alike the store's text uses them, as a z-score."),
    Feature("meaning", "How near their subjects are for an encoder, as a z-score."),
    Feature("gloss", "How near their subjects are by the definitions in the lexicon."),
    Feature("sibling", "How likely the encoder finds it that they have the same parent."),
    Feature("synonym", "How likely the encoder finds it that they mean the same."),
    Feature("parent", "How likely the encoder finds the parent as the child's nearest.", 1),
    Feature("parent_gap", "How much likelier it finds another parent.", -1),
    Feature("ancestor", "How likely the encoder finds the parent at any height above the child.", 1),
    Feature("direction", "How much likelier it finds the pair this way round than reversed.", 1),
    Feature("parent_generality", "For how many children the encoder has the parent among the best."),
    Feature("commoner", "How much more often the text has the parent than the child, as a logarithm."),
    Feature("parent_length", "The number of words in the parent's name."),
    Feature("parent_heads", "The number of concepts whose head is the parent."),
    Feature("is_top", "The parent is the root, or a top concept of the thesaurus."),
    Feature("is_complete", "Every term is expected to have a parent in the list."),
    Feature("joined_share", "The share of the list's labels that join names. It is high in a catalogue of topics."),
]
HIERARCHY_FEATURES = [
    Feature("draft", "The pair's probability in the first round.", 1),
    Feature("draft_gap", "How much likelier the first round found another parent.", -1),
    Feature("narrower", "The child's likely parents lie directly below this parent."),
    Feature("broader", "The child's likely parents lie directly above this parent."),
    *(Feature(f"{cue}_narrower", f"`{cue}` points at a child of the parent.") for cue in INDIRECT_CUES),
    *(Feature(f"{cue}_broader", f"`{cue}` points at the parent's own parent.") for cue in INDIRECT_CUES),
    Feature("is_below", "The parent is itself a child of the child.", -1),
    Feature("children", "The number of the parent's other children."),
    Feature("known_children", "The number of those that are known, and not only drafted."),
    Feature("known_votes", "The child's neighbours are known to be the parent's children.", 1),
    Feature("child_children", "The number of the child's own children."),
    Feature("depth", "The number of steps from the parent up to the top."),
    Feature("known_share", "The share of the concepts whose parents are known."),
    *(
        Feature(f"{view}_votes", f"The child's neighbours by `{view}` are the parent's children.", 1)
        for view in VOTING_VIEWS
    ),
    Feature("nearest_child", "How like the child the most similar child of the parent is spelled.", 1),
    Feature("head_votes", "Other concepts with the child's head word are the parent's children.", 1),
    Feature("votes_below", "The child's neighbours are the parent's grandchildren."),
    Feature("votes_above", "The child's neighbours are the parent's siblings."),
]


class PairFeatures:
    """The first round's features of (child, parent) pairs. `tops` are the root, or a thesaurus's top concepts."""

    def __init__(self, comparison: Comparison, tops: Array, is_complete: bool) -> None:
        self.comparison, self.tops, self._is_complete = comparison, tops, is_complete
        wording, views = comparison.wording, comparison.views
        self._best = {name: row_maxima(cue) for name, cue in comparison.cues.items()}
        self._best |= {name: view.best for name, view in views.items()}
        self._stems = wording.stems(wording.keys)
        self._lengths = np.array([key.count(" ") + 1 for key in wording.keys])
        self._headed = comparison.cues["head"].sign().sum(axis=0)
        direct = [comparison.cues[name].minimum(1) for name in ("head", "stated", "lexicon") if name in comparison.cues]
        self._direct = top_k(reduce(lambda one, other: one.maximum(other), direct).tocsr(), PER_SOURCE)
        self._direct_below = self._direct.T.tocsr()
        self._generality = np.full(comparison.size, np.nan)
        if "ancestor" in views:
            self._generality = top_k(views["ancestor"].neighbours, 3).sign().sum(axis=0)

    def candidates(self) -> tuple[Array, Array]:
        comparison = self.comparison
        sources = [*comparison.cues.values(), *(view.neighbours for view in comparison.views.values())]
        popularity = np.sum([top_k(source, 1).sign().sum(axis=0) for source in sources], axis=0)
        return _pairs(comparison, [top_k(source, PER_SOURCE) for source in sources], self.tops, popularity)

    def columns(self, children: Array, parents: Array) -> Columns:
        cues, views, missing = self.comparison.cues, self.comparison.views, np.full(len(children), np.nan)
        found = {name: at(cue, children, parents) for name, cue in cues.items()}
        found |= {name: view.cosines(children, parents) for name, view in views.items()}
        found |= {f"{name}_gap": self._best[name][children] - values for name, values in found.items()}
        found |= {name: views[name].z_scores(children, found[name]) for name in ("usage", "meaning") if name in views}
        found |= {f"reversed_{name}": at(cues[name], parents, children) for name in ("head", "hybrid") if name in cues}
        if "ancestor" in views:
            found["direction"] = found["ancestor"] - views["ancestor"].cosines(parents, children)
        frequencies, stems = self.comparison.frequencies, self._stems
        are_stored = (frequencies[children] > 0) & (frequencies[parents] > 0)
        found |= {
            "between": row_products(self._direct_below, parents, self._direct, children),
            "words_held": row_products(stems, children, stems, parents) / stems.sum(axis=1)[parents].clip(1),
            "usage": np.where(are_stored, found.get("usage", missing), np.nan),
            "commoner": np.where(are_stored, np.log1p(frequencies[parents]) - np.log1p(frequencies[children]), np.nan),
            "parent_generality": self._generality[parents],
            "parent_length": self._lengths[parents],
            "parent_heads": self._headed[parents],
            "is_top": np.isin(parents, self.tops),
            "is_complete": np.full(len(children), self._is_complete),
            "joined_share": np.full(len(children), self.comparison.wording.joined_share),
        }
        return {feature.name: found.get(feature.name, missing) for feature in PAIR_FEATURES}


class HierarchyFeatures:
    """The second round's features, which also read the `known` edges and the first round's `draft` hierarchy.

    Both are matrices of children by parents. No feature of a child reads that child's known edges, so the models can
    learn from them.
    """

    def __init__(self, pairs: PairFeatures, known: Matrix, draft: Matrix) -> None:
        self._pairs, self.draft, comparison = pairs, draft, pairs.comparison
        self._best_draft, is_known = row_maxima(draft), known.sum(axis=1) > 0
        self._known, self._known_share = known, is_known.mean()
        self._is_child = np.isin(np.arange(comparison.size), comparison.children)[:, None]
        likeliest = top_k(draft, 3)
        self._edges = edges = known + likeliest.multiply(~is_known[:, None]).tocsr()
        views = {name: comparison.views[name] for name in VOTING_VIEWS if name in comparison.views}
        voters = {name: view.vote_weights() for name, view in views.items()}
        self._votes = {f"{name}_votes": weights @ edges for name, weights in voters.items()}
        self._votes["head_votes"] = self._head_votes()
        self._all_votes = sum(self._votes.values()) / len(self._votes)
        self._votes |= {"votes_below": self._all_votes @ edges, "narrower": likeliest @ edges}
        self._votes["known_votes"] = sum(voters.values()) / len(voters) @ known
        for name in INDIRECT_CUES:
            cue = comparison.cues[name].multiply(self._is_child).tocsr()
            self._votes |= {f"{name}_narrower": cue @ edges, f"{name}_broader": top_k(cue, 2) @ edges.T}
        alike = views["letters"].neighbours
        self._votes["nearest_child"] = with_values(alike, alike.data**8) @ edges  # a soft maximum
        self._depths, steps = np.zeros(comparison.size), normalize_rows(edges, 0.01)
        for _ in range(8):
            self._depths = steps @ (self._depths + 1)

    def candidates(self) -> tuple[Array, Array]:
        count = PER_SOURCE * (2 if self._known_share > 0.5 else 1)  # known edges are worth more than drafted ones
        sources = [top_k(self.draft, 3 * PER_SOURCE), *(top_k(votes, count) for votes in self._votes.values())]
        return _pairs(
            self._pairs.comparison, sources, self._pairs.tops, (self._edges + KNOWN_WEIGHT * self._known).sum(axis=0)
        )

    def columns(self, children: Array, parents: Array) -> Columns:
        edges, draft, sizes = self._edges, at(self.draft, children, parents), self._edges.sum(axis=0)
        found = {name: at(votes, children, parents) for name, votes in self._votes.items()} | {
            "draft": draft,
            "draft_gap": self._best_draft[children] - draft,
            "broader": row_products(self.draft, children, edges, parents),
            "votes_above": row_products(self._all_votes, children, edges, parents),
            "is_below": at(edges, parents, children),
            "children": np.round(sizes[parents] - at(edges, children, parents), 3),
            "known_children": self._known.sum(axis=0)[parents] - at(self._known, children, parents),
            "child_children": sizes[children],
            "depth": self._depths[parents],
            "known_share": np.full(len(children), self._known_share),
        }
        missing = np.full(len(children), np.nan)
        own = {feature.name: found.get(feature.name, missing) for feature in HIERARCHY_FEATURES}
        return {**self._pairs.columns(children, parents), **own}

    def _head_votes(self) -> Matrix:
        """For each child, the share of the other concepts with its head word that lie under each parent."""
        comparison, edges = self._pairs.comparison, self._edges
        by_word = top_k(comparison.head_words.T.tocsr() @ edges, 4 * PER_SOURCE)
        votes = (comparison.head_words.multiply(self._is_child).tocsr() @ by_word - edges).tocsr()
        return normalize_rows(with_values(votes, votes.data * (votes.data > 1e-3)), 1)


def _pairs(comparison: Comparison, sources: Iterable[Matrix], tops: Array, popularity: Array) -> tuple[Array, Array]:
    """Pair each child with the parents that any source proposes, the top concepts, and the most popular parents."""
    children, shape = comparison.children, (comparison.size, comparison.size)
    hubs = np.union1d(np.argsort(-popularity, stable=True)[:HUBS], tops[:HUBS]).astype(np.int64)
    cells: Matrix = sum(sources, matrix(np.repeat(children, len(hubs)), np.tile(hubs, len(children)), shape))
    rows, parents = cells[children].sorted_indices().nonzero()
    is_pair = children[rows] != parents
    return children[rows[is_pair]], parents[is_pair]
