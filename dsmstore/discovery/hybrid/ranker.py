"""Scores for pairs, and the search for a term's best hypernyms or hyponyms."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Protocol, TypeVar

import numpy as np

from dsmstore.discovery.hybrid.candidates import hypernym_pool, hyponym_pool, pool_size
from dsmstore.discovery.hybrid.features import cheap_features, inclusion_features
from dsmstore.discovery.hybrid.similarity import Similarity
from dsmstore.discovery.hybrid.sparse import Matrix, at, with_values
from dsmstore.discovery.hybrid.votes import Route, Votes
from dsmstore.discovery.hybrid.weights import probability, weigh
from dsmstore.formats.arrays import Array
from dsmstore.models.ranking.order import Candidates, Ranking, falling, pair_keys
from dsmstore.reporting import task

Result = TypeVar("Result")

FIRST_DEPTH, DEEPER = 15, 4  # how many answers the first round gives, and how many times more each later one does
FINALISTS = 10  # how many more than that are also compared by their contexts
# Twice what they take, since the index and whatever the store keeps share the memory.
BYTES_PER_TERM, BYTES_PER_PAIR = 200_000, 3000
BYTES_PER_GATHERED = 50  # a pair that waits to be scored
BLOCK_PAIRS = 1 << 18
FEW_TERMS = 16
GIVEN = 30  # the weight of a pair that is known to be true, among votes


class Adjustment(Protocol):
    """Something besides the store that bears on a question. It may propose canonical hyponyms by hypernyms."""

    name: str
    proposed: Matrix

    def adjust(self, votes: Votes, rows: Array, others: Array, log_odds: Array) -> Array: ...


class Ranker:
    """`known` is canonical hyponyms by hypernyms: 1 for a pair that is true, and -1 for one that is false."""

    block_terms = 2048

    def __init__(self, similarity: Similarity, known: Matrix = None) -> None:
        self.similarity, self.index, self.known = similarity, similarity.index, known
        self.adjustments: list[Adjustment] = []
        self._latest: Votes | None = None  # the steps of one question ask about the same few terms

    def score(self, hyponyms: Array, hypernyms: Array) -> Array:
        def of_block(places: Array, votes: Votes, rows: Array) -> tuple[Array, Array]:
            pieces = [slice(start, start + step) for start in range(0, len(rows), step)]
            return places, np.concatenate([self._scores(votes, rows[some], hypernyms[places[some]]) for some in pieces])

        step = self.similarity.resources.batch(BYTES_PER_PAIR, BLOCK_PAIRS)
        scores, canonical = np.zeros(len(hyponyms)), self.index.words.canonical
        with task("Scoring", len(hyponyms)) as advance:
            for places, found in self.by_hyponym(hyponyms, of_block):
                scores[places] = found
                advance(len(places))
        return np.where(canonical[hyponyms] == canonical[hypernyms], 0, scores)

    def hypernyms(self, terms: Array, candidates: Candidates, k: int) -> Iterator[Ranking]:
        def of_block(some: Array) -> Ranking:
            to_depth = partial(self.finalists, self._votes(some), candidates)
            rows, others, scores = _in_rounds(to_depth, k, len(candidates.ids))
            return Ranking(some[rows], others, scores)

        pool = min(_largest_pool(k, len(candidates.ids)), len(candidates.ids))
        return self._in_blocks(of_block, terms, pool)

    def hyponyms(self, terms: Array, candidates: Candidates, k: int, is_open: bool = False) -> Iterator[Ranking]:
        """The likely hyponyms are gathered first, so that each one's votes are counted once for as many terms as fit.

        If the candidates are an open vocabulary, one must be worth listing.
        """

        def to_depth(group: Array, depth: int) -> Ranking:
            def of_block(some: Array) -> tuple[Array, Array]:
                known = self.known_hyponyms(self.index.words.canonical[some])
                rows, others = hyponym_pool(self.similarity, some, known, candidates, depth, is_open)
                return some[rows].astype(np.int32), others

            pools = self._in_blocks(of_block, group)
            broad, narrow = map(np.concatenate, zip(*pools, strict=True))
            return Ranking(broad, narrow, self.score(narrow, broad))

        pool = min(2 * _largest_pool(k, len(candidates.ids)), len(candidates.ids))
        size = self.similarity.resources.batch(BYTES_PER_GATHERED * max(1, pool), len(terms))
        for start in range(0, len(terms), size):
            yield _in_rounds(partial(to_depth, terms[start : start + size]), k, len(candidates.ids))

    def by_hyponym(self, hyponyms: Array, work: Callable[[Array, Votes, Array], Result]) -> Iterator[Result]:
        """Work on pairs, a block of hyponyms at a time. It gets their places, the votes, and their rows there."""
        order = np.argsort(hyponyms, stable=True)
        rising = hyponyms[order]

        def of_block(terms: Array) -> Result:
            places = order[rising.searchsorted(terms[0]) : rising.searchsorted(terms[-1], "right")]
            votes = self._latest
            if votes is None or len(terms) > FEW_TERMS or not np.isin(terms, votes.terms).all():
                votes = self._votes(terms)
            return work(places, votes, votes.terms.searchsorted(hyponyms[places]))

        return self._in_blocks(of_block, np.unique(rising))

    def finalists(self, votes: Votes, candidates: Candidates, depth: int) -> Ranking:
        """Scored candidates for the top `depth` of each row. Only the best of the pool are compared by contexts."""
        rows, others = hypernym_pool(votes, candidates, depth, proposed := self.proposed(votes))
        features = cheap_features(votes, rows, others)
        rough = Ranking(rows, others, weigh(votes, rows, features))
        # Where contexts are all that a term has, nothing else can say which candidates are the finalists.
        has_more = self.index.reach_patterns(votes.terms) | self.index.has_vector(votes.terms)
        kept = (rough.ranks() < depth + FINALISTS) | ~has_more[rows]
        if proposed is not None:
            kept |= at(proposed, rows, self.index.words.canonical[others]) > 0
        best = np.flatnonzero(kept)
        rows, others, features = rows[best], others[best], {name: values[best] for name, values in features.items()}
        log_odds = weigh(votes, rows, features | inclusion_features(votes, rows, others))
        return Ranking(rows, others, self._settled(votes, rows, others, log_odds))

    def log_odds(self, votes: Votes, rows: Array, others: Array) -> Array:
        return weigh(votes, rows, cheap_features(votes, rows, others) | inclusion_features(votes, rows, others))

    def given(self, votes: Votes) -> Matrix:
        """Rows by the hypernyms that are known to be theirs, or None."""
        return None if self.known is None else _positive(self.known[votes.canonical])

    def proposed(self, votes: Votes) -> Matrix:
        """Those, and the ones that an adjustment proposes, or None."""
        return None if self._proposed is None else self._proposed[votes.canonical]

    def known_hyponyms(self, hypernyms: Array) -> Matrix:
        """Canonical hypernyms by the words that patterns and heads put under them."""
        direct = self.index.direct_hyponyms[hypernyms]
        return direct if self._proposed is None else direct + GIVEN * self._proposed.T.tocsr()[hypernyms]

    def routes(self, votes: Votes) -> dict[str, Route]:
        """The ways in which votes reach a term's candidates, for showing as evidence."""
        graph, names = self.index.graph, self.index.texts
        return {
            "chain": Route(votes.links - votes.by_kind["genus"], graph.up, names),
            "neighbour": Route(votes.voters, graph.up, names),
            "form": votes.telling_forms(),
            "definition": Route(votes.by_kind["genus"], graph.up, names),
            "answer": Route(votes.first_pass_top, graph.narrower, names),
        }

    @cached_property
    def _proposed(self) -> Matrix:
        parts = [each.proposed for each in self.adjustments if each.proposed is not None]
        parts += [] if self.known is None else [_positive(self.known)]
        return sum(parts) if parts else None

    def _scores(self, votes: Votes, rows: Array, others: Array) -> Array:
        return self._settled(votes, rows, others, self.log_odds(votes, rows, others))

    def _settled(self, votes: Votes, rows: Array, others: Array, log_odds: Array) -> Array:
        """Scores, after the adjustments. That of a known pair is 1 or 0."""
        for adjustment in self.adjustments:
            log_odds = adjustment.adjust(votes, rows, others, log_odds)
        if self.known is None:
            return probability(log_odds)
        labels = at(self.known, votes.canonical[rows], self.index.words.canonical[others])
        return np.where(labels == 0, probability(log_odds), labels > 0)

    def _votes(self, terms: Array) -> Votes:
        votes = Votes(self.similarity, terms)
        if len(terms) <= FEW_TERMS and (terms[1:] > terms[:-1]).all():
            self._latest = votes
        return votes

    def _in_blocks(self, work: Callable[[Array], Result], terms: Array, pairs_each: int = 0) -> Iterator[Result]:
        if len(terms) > FEW_TERMS:
            self.similarity.require(0, "Hybrid, for a question of this size,")
        resources = self.similarity.resources
        size = resources.batch(BYTES_PER_TERM + BYTES_PER_PAIR * pairs_each, self.block_terms)
        return resources.map(work, [terms[start : start + size] for start in range(0, len(terms), size)])


def _in_rounds(to_depth: Callable[[int], Ranking], k: int, candidates: int) -> Ranking:
    """The top k, which for a smaller k are the first of these.

    So no round may depend on k, or change what an earlier one gave: a wider search only adds answers below those.
    """
    found = Ranking.join([])
    for depth in _depths(k, candidates):
        more = to_depth(depth)
        more = more.take(more.scores > 0)
        if len(found.terms):
            last = np.maximum(found.terms.searchsorted(more.terms, "right") - 1, 0)
            keys, floors = falling(more.scores), falling(found.scores[last])
            is_below = (keys > floors) | ((keys == floors) & (more.others > found.others[last]))
            is_new = ~np.isin(pair_keys(*more[:2]), pair_keys(*found[:2]))
            more = more.take((is_below | (found.terms[last] != more.terms)) & is_new)
        found = Ranking.join([found, more]).best(min(k, depth))
    return found


def _depths(k: int, candidates: int) -> list[int]:
    depths = [FIRST_DEPTH]
    while depths[-1] < min(k, candidates):
        depths.append(DEEPER * depths[-1])
    return depths


def _largest_pool(k: int, candidates: int) -> int:
    return pool_size(_depths(k, candidates)[-1])


def _positive(cells: Matrix) -> Matrix:
    return with_values(cells, cells.data > 0)
