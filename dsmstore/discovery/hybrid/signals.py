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
    matrix,
    ranks,
    rows_of,
    scaled,
    shares,
    used_columns,
    weighted,
    with_values,
)
from dsmstore.discovery.hybrid.words import Words, recorded_language
from dsmstore.engines.duck import Session
from dsmstore.formats.arrays import Array, to_arrow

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
        self.voters = _say(weighted(near, np.diff(graph.up.indptr) > 0), near)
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
            "near": _say(near, near),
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
        generality = _relative(graph.hyponyms_by_head)
        frequency = contexts.totals["frequency"]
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
            "hyponyms": _relative(graph.hyponyms)[v],
            "generality": generality[v],
            "less_general": np.maximum(0, generality[u] - generality[v]),
            "term_generality": generality[u],
            "headed": _relative(graph.heads.sum(axis=0))[v],
            "hypernyms": np.log1p(graph.strengths.sum(axis=1)[v]),
            "support": np.log(self.total.sum(axis=1) + 0.1)[rows],
            **{name: values[others] for name, values in contexts.totals.items()},
            "rarer": np.clip(frequency[self.terms[rows]] - frequency[others], 0, 3),
            "slqs": np.tanh(
                contexts.totals["feature_entropy"][others] - contexts.totals["feature_entropy"][self.terms[rows]]
            ),
            "entropy_gap": np.tanh(contexts.totals["entropy"][others] - contexts.totals["entropy"][self.terms[rows]]),
            "commoner": np.tanh(frequency[others] - frequency[self.terms[rows]]),
            "is_stated": at(graph.counts, u, v) > 0,
            "trust": graph.trust[v],
            "long_head": is_head * words.is_phrase[v],
            "kin_back": np.sqrt(at(top @ (graph.below[distinct] @ graph.step).T, rows, places)),
            "near_share": np.sqrt(at(self.votes["near"] @ graph.below[distinct].T, rows, places)),
            "voters": np.log1p(at(self.voters.sign() @ graph.lifted.sign(), rows, v)),
            "has_features": contexts.covers[self.terms[rows]] & contexts.covers[others],
        }
        vectors, (each, place) = knowledge.vectors, np.unique(others, return_inverse=True)
        own, members = vectors.of(each), graph.members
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
        knowledge, others = self.knowledge, self.knowledge.words.singular[others]
        leaders = shares(best(weighted(self.leaders, knowledge.contexts.covers), 3))
        leaders = scaled(leaders, ~knowledge.vectors.covers[self.terms])[rows]
        pairs = rows_of(leaders)
        measures = knowledge.contexts.measures(
            np.append(self.terms[rows], leaders.indices), np.append(others, others[pairs])
        )
        result = {name: np.sqrt(values[: len(rows)]) for name, values in measures.items()}
        for name in ("cosine", "lin"):
            alike = np.sqrt(measures[name][len(rows) :]) * (leaders.indices != others[pairs])
            result[f"leaders_{name}"] = np.bincount(pairs, leaders.data * alike, len(rows)) / np.maximum(
                np.bincount(pairs, leaders.data * (leaders.indices != others[pairs]), len(rows)), 1e-9
            )
        return result

    def plainly(self, cells: Matrix) -> Matrix:
        return matrix(rows_of(cells), self.knowledge.graph.plain[cells.indices], cells.shape, cells.data)

    def _forms(self) -> tuple[Matrix, Matrix, pa.Array]:
        """Each ending and inner word of a term votes for the hypernyms of the other words that have it.

        This gives terms by their forms, where a rare form counts more; those forms by hypernyms; and their names.
        """
        graph = self.knowledge.graph
        forms, members, names = self.knowledge.words.forms(self.plain, graph.voters)
        rows, ids = rows_of(forms), forms.indices
        own, cells = at(members, ids, self.plain[rows]), np.arange(len(rows))
        others = members.sum(axis=1)[ids] - own
        votes = best(members @ graph.up, LEADERS)[ids] - scaled(graph.up[self.plain[rows]], own)
        votes = scaled(with_values(votes, votes.data * (votes.data > 1e-4)), 1 / (others + 2))
        rarity = np.log1p(len(graph.voters) / np.maximum(others, 1)) ** 2 * (others > 0)
        return shares(matrix(rows, cells, (len(self.plain), len(cells)), rarity), 30), votes, names.take(to_arrow(ids))


def _say(neighbours: Matrix, among: Matrix) -> Matrix:
    """Each neighbour's say falls with its rank, and with how much further away it is than the nearest of all."""
    rows, nearest = rows_of(neighbours), np.zeros(among.shape[0], np.float32)
    np.maximum.at(nearest, rows_of(among), among.data)
    places = ranks(rows, neighbours.indices, neighbours.data)
    return with_values(neighbours, (neighbours.data / nearest[rows]) ** 2 / (2 * places + 6))


def _relative(counts: Array) -> Array:
    """Logarithms that are 0 for the store's highest count, so that a small store's words look like a large one's."""
    return np.asarray(np.log1p(counts) - np.log1p(counts.max(initial=0)))
