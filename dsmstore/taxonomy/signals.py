"""What is weighed for a child and a possible parent. docs/reference/taxonomy.md describes the signals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from dsmstore.discovery.hybrid.sparse import Matrix, at, matrix, normalize_rows, row_ids, row_maxima, top_k, with_values
from dsmstore.formats.arrays import Array, to_numpy
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.language.definition import Language
from dsmstore.resources import Resources
from dsmstore.taxonomy.similarity import Similarity, character_ngrams, row_products, tf_idf
from dsmstore.taxonomy.sparse import ranks
from dsmstore.taxonomy.wording import Wording

PER_SOURCE = 6  # the candidates that each kind of evidence puts forward
HUBS = 20  # the concepts with most children, which are candidates for all
MOST_SUPPORT = 0.85  # that a head, a definition or repeated statements give
STATED_SMOOTHING = 1.5
NO_PARENT = -1

Signals = dict[str, Array]


@dataclass(frozen=True)
class Usage:
    """What a store knows of some concepts. Arrays have a row for each concept."""

    hybrid: Matrix  # children by parents: the scores of each child's best hypernyms
    stated: Matrix  # children by parents: how often a pattern states the pair
    frequencies: Array
    definitions: Sequence[str]  # a concept's own, or else a sentence of the text that defines it, or ""
    vectors: Array | None = None  # of the store's embedding
    encoded_labels: Array | None = None
    encoded_definitions: Array | None = None  # of the label, where there is no definition


class Candidates(NamedTuple):
    """Pairs in order of child. Each child's first has NO_PARENT."""

    children: Array
    parents: Array
    signals: Signals


class Comparison:
    """All that can be said of some concepts, the children, before any hierarchy is known."""

    def __init__(
        self, concepts: Sequence[Concept], children: Array, usage: Usage, language: Language, resources: Resources
    ) -> None:
        self.size, self.usage, self.resources = len(concepts), usage, resources
        self.wording = wording = Wording(concepts, usage.definitions, language)
        self.is_defined = np.array([bool(text) for text in usage.definitions])
        self.has_own_definition = np.array([bool(concept.definition) for concept in concepts])
        inner, affixes = wording.inner(children)
        mentions, genera = wording.mentions(children)
        self.label_stems = wording.stems(wording.label_keys)
        # Each cue is a matrix of children by parents.
        self.cues = {
            "head": top_k(wording.heads, 1).sign(),
            "inner": inner,
            "affix": affixes,
            "mention": mentions,
            "genus": genera,
            "hybrid": usage.hybrid,
            "stated": with_values(usage.stated, np.log1p(usage.stated.data) / 2),
        }
        described = pc.binary_join_element_wise(wording.label_keys, wording.definition_keys, " ")
        self.views = {
            "spelling": Similarity(tf_idf(character_ngrams(wording.label_keys)), children, resources),
            "words": Similarity(tf_idf(wording.stems(described)), children, resources),
        }
        if usage.vectors is not None:
            self.views["usage"] = Similarity(usage.vectors, children, resources)
        if usage.encoded_labels is not None:
            self.views["label"] = Similarity(usage.encoded_labels, children, resources)
            self.views["meaning"] = Similarity(usage.encoded_definitions, children, resources)
            self.views["described"] = Similarity(usage.encoded_definitions, children, resources, usage.encoded_labels)

    def candidates(
        self, children: Array, edges: Matrix, tops: Array, chosen: Array, context: dict[str, float]
    ) -> Candidates:
        """`edges` is the hierarchy so far, children by parents: 1 for a known edge, a probability for a drafted one.

        The first of the `tops`, and of the parents that a reviewer has `chosen`, are candidates for every child.
        No signal of a child rests on its own edges, so the known ones can be learned from.
        """
        is_child = np.isin(np.arange(self.size), children)
        cues = {name: with_values(cue, cue.data * is_child[row_ids(cue)]) for name, cue in self.cues.items()}
        votes = {name: self._votes(view, is_child, edges) for name, view in self.views.items()}
        votes["same_head"] = self._head_votes(is_child, edges)
        above = {name: cue @ edges for name, cue in cues.items()}
        sources = [*cues.values(), *votes.values(), *(view.neighbours for view in self.views.values())]
        all_votes = sum(votes.values()) / len(votes)
        votes["branch"] = all_votes @ edges
        sources += [votes["branch"], self.wording.heads, above["head"], above["genus"], cues["head"] @ edges.T]
        pairs = sum(top_k(source, PER_SOURCE) for source in sources) + top_k(cues["hybrid"], 2 * PER_SOURCE)
        rows, parents = self._with_hubs(pairs, children, edges, np.append(tops[:HUBS], chosen[:HUBS]))
        signals = self._cue_signals(rows, parents, cues, above, edges) | self._parent_signals(rows, parents, edges)
        signals |= {f"{name}_votes": np.sqrt(at(cells, rows, parents).clip(0)) for name, cells in votes.items()}
        for name, view in self.views.items():
            signals |= self._view_signals(name, view, rows, parents, edges)
        signals["votes_at_parent"] = np.sqrt(row_products(edges, parents, all_votes, rows).clip(0))
        signals["votes_at_sibling"] = np.sqrt(row_products(edges, parents, votes["branch"], rows).clip(0))
        signals["is_top"] = np.isin(parents, tops)
        # A child's pair with itself stands for having no parent.
        is_real = rows != parents
        signals = {name: values * is_real for name, values in signals.items()} | {"no_parent": ~is_real}
        signals |= {name: values[rows] for name, values in self._child_signals(cues).items()}
        signals |= {name: np.full(len(rows), value) for name, value in context.items()}
        return Candidates(rows, np.where(is_real, parents, NO_PARENT), signals)

    def support(self, children: Array, parents: Array) -> Array:
        """How likely each parent is to be a hypernym at all, by what states it outright."""
        genera = at(self.cues["genus"], children, parents) * self.has_own_definition[children]
        is_head = at(self.wording.heads, children, parents) > 0
        stated = self.usage.stated
        count, against = at(stated, children, parents), at(stated, parents, children)
        hybrid = at(self.usage.hybrid, children, parents) * ~(self.is_modifier(children, parents) & (count == 0))
        # Hybrid doubts a parent that has few hyponyms, even if it is the one that is stated again and again.
        repeated = count / (count + 2 * against + STATED_SMOOTHING) * (count >= row_maxima(stated)[children])
        cues = [hybrid, MOST_SUPPORT * repeated, MOST_SUPPORT * is_head, MOST_SUPPORT * np.sqrt(genera)]
        return np.asarray(np.max(cues, axis=0))

    def is_modifier(self, children: Array, parents: Array) -> Array:
        """As `tower` is in `tower collapse`, which is no tower however alike the two are."""
        is_inner, is_head = (at(cells, children, parents) > 0 for cells in (self.cues["inner"], self.wording.heads))
        return np.asarray(is_inner & ~is_head)

    def _votes(self, view: Similarity, is_child: Array, edges: Matrix) -> Matrix:
        """The parents of each child's neighbours. The nearest count most."""
        rows = row_ids(view.neighbours)
        gaps = (view.neighbours.data - row_maxima(view.neighbours)[rows]) / view.spread[rows]
        return normalize_rows(with_values(view.neighbours, np.exp(gaps) * is_child[rows])) @ edges

    def _head_votes(self, is_child: Array, edges: Matrix) -> Matrix:
        """The parents of the other concepts that have each child's head word."""
        words = self.wording.head_words
        own = with_values(words, is_child.astype(np.float32))
        votes = own @ top_k(words.T.tocsr() @ edges, 4 * PER_SOURCE)
        others = (votes.data - at(edges, row_ids(votes), votes.indices)).clip(0)
        return normalize_rows(with_values(votes, others), 1)

    def _with_hubs(self, pairs: Matrix, children: Array, edges: Matrix, offered: Array) -> tuple[Array, Array]:
        weight = edges.sum(axis=0) + 0.3 * self.usage.hybrid.sum(axis=0) + 0.1 * self.wording.heads.sum(axis=0)
        hubs = np.union1d(np.argsort(-weight, stable=True)[:HUBS], offered).astype(np.int64)
        some = pairs[children].tocoo()
        rows = np.concatenate([children[some.row], np.repeat(children, len(hubs)), children])
        parents = np.concatenate([some.col, np.tile(hubs, len(children)), children])
        rows, parents = matrix(rows, parents, pairs.shape).nonzero()
        order = np.lexsort((rows != parents, rows))
        return rows[order], parents[order]

    def _cue_signals(
        self, rows: Array, parents: Array, cues: dict[str, Matrix], above: dict[str, Matrix], edges: Matrix
    ) -> Signals:
        """A cue may point at the parent itself, at one of its children, or at its own parent."""
        signals: Signals = {}
        for name, cue in cues.items():
            values = at(cue, rows, parents)
            signals |= {
                name: values,
                f"{name}_share": values / (row_maxima(cue)[rows] + 1e-3),
                f"{name}_reversed": at(self.cues[name], parents, rows),
                f"{name}_at_child": np.sqrt(at(above[name], rows, parents).clip(0, 2)),
                f"{name}_at_parent": np.sqrt(row_products(edges, parents, cue, rows).clip(0, 2)),
                f"{name}_total": np.log1p((self.cues[name].sum(axis=0)[parents] - values).clip(0)) / 2,
            }
        stems, words = self.label_stems, self.wording.head_words
        return signals | {
            "any_head": at(self.wording.heads, rows, parents),
            "hybrid_between": np.sqrt(at(cues["hybrid"] @ self.usage.hybrid, rows, parents).clip(0, 2)),
            "hybrid_shared": np.sqrt(row_products(cues["hybrid"], rows, self.usage.hybrid, parents).clip(0, 2)),
            "stems_held": row_products(stems, rows, stems, parents) / np.maximum(stems.sum(axis=1)[parents], 1),
            "same_head": words.indices[rows] == words.indices[parents],
        }

    def _parent_signals(self, rows: Array, parents: Array, edges: Matrix) -> Signals:
        children = edges.sum(axis=0)
        others = (children[parents] - at(edges, rows, parents)).clip(0)
        frequencies, shares = self._frequencies, normalize_rows(edges, 0.01)
        depths = np.zeros(self.size)
        for _ in range(8):
            depths = shares @ (depths + 1)
        return {
            "children": np.log1p(others) / 2,
            "has_children": others.clip(0, 1),
            "depth": depths[parents] / 4,
            "is_below": at(edges, parents, rows),
            "frequency": frequencies[parents],
            "is_unseen": self.usage.frequencies[parents] == 0,
            "commoner": np.tanh(3 * (frequencies[parents] - frequencies[rows])),
            "length": np.log(self.wording.lengths[parents]),
            "letters": np.log1p(to_numpy(pc.utf8_length(self.wording.label_keys))[parents]) - 2,
            "is_defined": self.is_defined[parents],
        }

    def _view_signals(self, name: str, view: Similarity, rows: Array, parents: Array, edges: Matrix) -> Signals:
        cosines = view.cosines(rows, parents) * (rows != parents)
        nearest = with_values(view.neighbours, view.neighbours.data**8)
        best = row_maxima(view.neighbours)[rows]
        signals = {
            name: cosines,
            f"{name}_z": view.standardized(rows, cosines).clip(-4, 8) / 4,
            f"{name}_rank": 1 / (1 + ranks(rows, cosines)) * (cosines > 0),
            f"{name}_gap": best - cosines,
            f"{name}_best_child": at(nearest @ edges, rows, parents).clip(0) ** (1 / 8),
            f"{name}_best_parent": row_products(edges, parents, nearest, rows).clip(0) ** (1 / 8),
        }
        if isinstance(view.vectors, np.ndarray):
            centrality = (view.centrality - view.centrality.mean()) / (2 * view.centrality.std() + 0.02)
            signals[f"{name}_central"] = centrality[parents]
            signals[f"{name}_more_central"] = centrality[parents] - centrality[rows]
        signals[f"{name}_children"] = self._likeness_to_children(view, rows, parents, edges)
        return signals

    def _likeness_to_children(self, view: Similarity, rows: Array, parents: Array, edges: Matrix) -> Array:
        """The mean cosine with the parent's other children."""
        used, places = np.unique(parents, return_inverse=True)
        sums, own = edges.T.tocsr()[used] @ view.parent_vectors, at(edges, rows, parents)
        distinct, repeats = np.unique(rows, return_inverse=True)
        itself = view.cosines(distinct, distinct)[repeats]
        total = row_products(view.vectors, rows, sums, places) - own * itself
        count = (edges.sum(axis=0)[parents] - own).clip(0)
        return np.asarray((total - count * view.mean[rows]) / (count + 0.5) / view.spread[rows] / 3)

    def _child_signals(self, cues: dict[str, Matrix]) -> Signals:
        signals = {f"best_{name}": row_maxima(cue) for name, cue in cues.items()}
        signals |= {f"best_{name}": row_maxima(view.neighbours) for name, view in self.views.items()}
        return signals | {
            "child_frequency": self._frequencies,
            "child_is_unseen": self.usage.frequencies == 0,
            "child_length": np.log(self.wording.lengths),
            "child_is_defined": self.is_defined,
            "child_has_own_definition": self.has_own_definition,
            "child_hybrid_total": np.log1p(self.usage.hybrid.sum(axis=0)) / 2,
            "child_head_total": np.log1p(self.cues["head"].sum(axis=0)) / 2,
            "size": np.full(self.size, np.log(min(self.size, 3000)) / 4 - 1),
        }

    @cached_property
    def _frequencies(self) -> Array:
        """From 0 to 1 within the list, so that a small corpus looks like a large one."""
        logarithms = np.log1p(self.usage.frequencies)
        return np.asarray(logarithms / max(logarithms.max(), 1))
