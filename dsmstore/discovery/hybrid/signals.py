"""What the store says of a block of terms: votes for hypernyms, and from those the signals of any pair."""

from functools import cached_property

import numpy as np
import pyarrow as pa

from dsmstore.corpus.language import load_language
from dsmstore.discovery.evidence import Reader
from dsmstore.discovery.hybrid.graph import Graph
from dsmstore.discovery.hybrid.likeness import Contexts, Vectors, dots, unit
from dsmstore.discovery.hybrid.matrices import (
    Matrix,
    at,
    best,
    by_rank,
    matrix,
    rows_of,
    shares,
    used_columns,
    weighted,
    with_values,
)
from dsmstore.discovery.hybrid.words import Words, recorded_language
from dsmstore.engines.duck import Session
from dsmstore.formats.arrays import Array

NEIGHBOURS = 80
LEADERS = 20
# The first round's weights. They only pick the leading answers, which the second round then builds on.
VOTES = {
    "stated": 1,
    "stated_head": 0.5,
    "head": 1,
    "tail": 0.3,
    "chain": 0.4,
    "form": 0.5,
    "neighbours": 2,
    "near": 0.1,
}
SMALL_VOTE = 0.02


class Knowledge:
    """All that is worked out once for a store."""

    def __init__(self, reader: Reader, session: Session, stored: int) -> None:
        self.words = words = Words(session, load_language(recorded_language(reader) or "en"), stored)
        self.graph = Graph(words)
        self.vectors, self.contexts = Vectors(reader, words), Contexts(reader, words)
        self.resources = reader.session.resources

    def blanks(self) -> Array:
        """The words of which nothing is known: no inner word, no singular, and no ending that a pattern's word has."""
        words = self.words
        new = np.arange(words.stored, words.size)
        new = new[(words.singular[new] == new) & (np.diff((words.heads + words.inner)[new].indptr) == 0)]
        new = new[~words.end_alike(new, self.graph.voters)]
        return np.asarray(new[np.diff(words.tails(new).indptr) == 0])

    def reach_patterns(self, terms: Array) -> Array:
        """Whether is-a pairs can say anything of each term. Those of nouns say nothing of a verb."""
        return (self.words.is_noun[terms] | self.graph.has_pairs[terms]) & bool(len(self.graph.voters))

    def neighbours(self, terms: Array) -> Matrix:
        """By vectors where a term has one. Features add nothing to those, and are slower to search."""
        words, result = self.words, self.vectors.nearest(terms, np.arange(self.words.stored), NEIGHBOURS + 1)
        # Without patterns, a neighbour by features has next to nothing to vote for.
        rest = ~self.vectors.covers[terms] & self.reach_patterns(terms)
        for pos in np.unique(words.pos[terms[rest]]):
            rows = np.flatnonzero(rest & (words.pos[terms] == pos))
            found = self.contexts.nearest(terms[rows], np.flatnonzero(words.pos == pos), NEIGHBOURS)
            result += matrix(rows[rows_of(found)], found.indices, result.shape, found.data)
        rows, plain = rows_of(result), self.graph.plain
        return with_values(result, result.data * (plain[result.indices] != plain[terms[rows]]))

    def closest(self, terms: Array, among: Array, k: int, hyponyms: bool = False) -> Matrix:
        """Candidates for terms that have too few votes: the nearest by vectors, or else the best by invCL."""
        result, rows = self.vectors.nearest(terms, among, k + 1), np.flatnonzero(~self.vectors.covers[terms])
        found = self.contexts.nearest(terms[rows], among, k, "invcl", hyponyms)
        return result + matrix(rows[rows_of(found)], found.indices, result.shape, found.data)


class Block:
    """Some terms. Every matrix has a row for each of them, and a column for each word."""

    def __init__(self, knowledge: Knowledge, terms: Array) -> None:
        words, graph = knowledge.words, knowledge.graph
        self.knowledge, self.terms = knowledge, words.as_term(terms)
        self.plain = graph.plain[self.terms]
        self.neighbours = knowledge.neighbours(self.terms)
        self.heads = words.heads[self.terms]
        # Which column of weights each term takes.
        self.profiles: Array = knowledge.reach_patterns(self.terms) + 2 * knowledge.vectors.covers[self.terms]
        stated, heads = graph.stated[self.plain], weighted(self.heads, words.is_stored * graph.trust)
        tails = weighted(words.tails(self.plain), graph.trust)
        near = self.plainly(self.neighbours)
        self.voters = by_rank(weighted(near, np.diff(graph.up.indptr) > 0), lambda place: 1 / (3 * place + 9))
        self.links = stated + shares(heads, 0.5) + 0.3 * tails
        self.forms = self._forms()
        self.more_routes: dict[str, tuple[Matrix, Matrix, pa.Array]] = {}
        self.votes = {
            "stated": stated,
            "stated_head": stated @ graph.heads,
            "head": heads,
            "tail": tails,
            "chain": self.links @ graph.up,
            "form": self.forms[0] @ self.forms[1],
            "neighbours": self.voters @ graph.up,
            "near": by_rank(near, lambda place: 1 / (3 * place + 9)),
        }
        self.total: Matrix = sum(weight * self.votes[name] for name, weight in VOTES.items())
        self.leaders = best(self.total, LEADERS)
        leaders, columns = used_columns(self.leaders)
        above = self.leaders @ graph.up
        self.votes |= {
            "above": above,
            "far_above": best(above, LEADERS) @ graph.up,
            "narrower": leaders @ best(graph.narrower[columns], 2 * LEADERS),
            "kin": leaders @ graph.kin(columns),
        }

    @cached_property
    def promise(self) -> Matrix:
        """A cheap stand-in for the score, which picks the candidates that are worth scoring."""
        return self.total + self.votes["narrower"] + 0.5 * self.votes["above"] + 0.3 * self.votes["kin"]

    @cached_property
    def vectors(self) -> Array:
        return self.knowledge.vectors.of(self.terms)

    def signals(self, rows: Array, others: Array) -> dict[str, Array]:
        """For each pair of a term's row and a word, all that the ranker weighs."""
        knowledge = self.knowledge
        words, graph, contexts = knowledge.words, knowledge.graph, knowledge.contexts
        u, v = self.plain[rows], graph.plain[others]
        others = words.singular[others]
        result = {name: np.log1p(at(votes, rows, v) / SMALL_VOTE) for name, votes in self.votes.items()}
        is_head = at(self.heads, rows, v)
        top = shares(best(self.leaders, LEADERS // 2))
        distinct, places = np.unique(v, return_inverse=True)
        generality = np.log1p(graph.hyponyms_by_head)
        frequency = np.log1p(1e6 * contexts.frequency / max(contexts.frequency.sum(), 1e-30))
        result |= {
            "total": np.log1p(at(self.total, rows, v) / SMALL_VOTE),
            "count": np.log1p(at(graph.counts, u, v)),
            "reversed": np.log1p(at(graph.counts, v, u)),
            "is_head": is_head,
            "is_modifier": at(words.inner, u, v).clip(0, 1) * (1 - is_head),
            "is_narrower": at(words.heads, v, u),
            "same_head": (graph.heads[u].multiply(words.heads[v]).sum(axis=1) > 0) * (1 - is_head),
            "its_head": np.log1p(at(self.leaders @ words.heads[distinct].T, rows, places) / SMALL_VOTE),
            "sibling": np.sqrt(at(top @ graph.step[distinct].T, rows, places)),
            "is_phrase": words.is_phrase[v],
            "hyponyms": np.log1p(graph.hyponyms[v]),
            "generality": generality[v],
            "less_general": np.maximum(0, generality[u] - generality[v]),
            "term_generality": generality[u],
            "headed": np.log1p(graph.heads.sum(axis=0)[v]),
            "hypernyms": np.log1p(graph.strengths.sum(axis=1)[v]),
            "support": np.log(self.total.sum(axis=1) + 0.1)[rows],
            "frequency": frequency[others],
            "rarer": np.clip(frequency[self.terms[rows]] - frequency[others], 0, 3),
            "entropy": contexts.entropy[others] / max(contexts.entropy.max(), 1e-30),
            "feature_entropy": contexts.feature_entropy[others] / max(contexts.feature_entropy.max(), 1e-30),
            "has_features": contexts.covers[self.terms[rows]] & contexts.covers[others],
        }
        vectors, (each, place) = knowledge.vectors, np.unique(others, return_inverse=True)
        own, members = vectors.of(each), (graph.lifted + 0.2 * graph.heads).T.tocsr()
        leaders, columns = used_columns(top)
        kinds = vectors.means(members[distinct])
        result["embedding"] = dots(self.vectors, rows, own, place)
        result["head_embedding"] = result["embedding"] * is_head
        result["like_hyponyms"] = dots(self.vectors, rows, kinds, places)
        result["like_leaders"] = dots(vectors.means(top), rows, own, place)
        result["like_leaders_hyponyms"] = dots(unit(leaders @ vectors.means(members[columns])), rows, kinds, places)
        result["like_neighbours"] = dots(vectors.means(self.neighbours), rows, own, place)
        general = vectors.means(matrix(np.zeros(words.size), np.arange(words.size), (1, words.size), graph.hyponyms))
        result["like_hypernyms"] = dots(general, 0 * rows, own, place)
        result["has_vector"] = words.vector_id[others] >= 0
        return result

    def inclusion(self, rows: Array, others: Array) -> dict[str, Array]:
        """The signals that need the features of both words, and so cost far more than the rest."""
        measures = self.knowledge.contexts.measures(self.terms[rows], self.knowledge.words.singular[others])
        return {name: np.sqrt(values) for name, values in measures.items()}

    def plainly(self, cells: Matrix) -> Matrix:
        return matrix(rows_of(cells), self.knowledge.graph.plain[cells.indices], cells.shape, cells.data)

    def _forms(self) -> tuple[Matrix, Matrix, pa.Array]:
        """Each ending and inner word votes for the hypernyms of the words that have it. A rare one knows more."""
        graph = self.knowledge.graph
        forms, members, names = self.knowledge.words.forms(self.plain, graph.voters)
        sizes = np.diff(members.indptr)
        rarity = np.log1p(len(graph.voters) / np.maximum(sizes, 1)) ** 2 * (sizes > 0)
        return shares(weighted(forms, rarity), 30), best(shares(members, 2) @ graph.up, LEADERS), names
