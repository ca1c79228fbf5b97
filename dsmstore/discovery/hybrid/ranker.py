"""Score pairs, and search for the best hypernyms or hyponyms of terms."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol, TypeVar

import numpy as np

from dsmstore.discovery.hybrid.definitions import Definitions
from dsmstore.discovery.hybrid.features import text_features, text_model
from dsmstore.discovery.hybrid.graph import ONE_STATEMENT
from dsmstore.discovery.hybrid.index import Index
from dsmstore.discovery.hybrid.similarity import Similarity
from dsmstore.discovery.hybrid.votes import Votes
from dsmstore.formats.arrays import Array, to_arrow
from dsmstore.language.definition import matching
from dsmstore.models.ranking.features import Columns
from dsmstore.models.ranking.model import probability
from dsmstore.models.ranking.order import Candidates, Ranking, descending_key, pair_keys
from dsmstore.models.sparse import Matrix, at, matrix, normalize_rows, row_ids, row_sizes, top_k, with_values
from dsmstore.reporting import task

Result = TypeVar("Result")

FIRST_DEPTH, DEEPER = 15, 4  # the first round of a search gives 15 answers, and each later one four times as many
POOL = 4  # this many candidates are scored for each answer
FINALISTS = 10  # the stages after the text judge this many more candidates than there are answers
TELLING_ENDING = 4  # bytes
BLOCK_TERMS, BLOCK_PAIRS = 1024, 1 << 16
BYTES_PER_TERM, BYTES_PER_PAIR, BYTES_PER_WORD = 100_000, 2000, 1000  # of memory. A word is one of the store's


class Stage(Protocol):
    """Knowledge besides the store's text: a background, the prior, or the user's examples."""

    name: str  # for `explain`

    def propose(self, votes: Votes, candidates: Candidates, is_listed: bool) -> Matrix:
        """Return more hypernyms to score: a matrix with the asked terms as rows, and words' main forms as columns."""

    def propose_hyponyms(self, votes: Votes, candidates: Candidates) -> Matrix:
        """Likewise for hyponyms. Where there are too many, those with the largest cells are scored."""

    def adjust(self, votes: Votes, rows: Array, others: Array, log_odds: Array, text: Columns) -> Array:
        """The new log-odds of some pairs, given those of the stage before and the features of the text."""


@dataclass(frozen=True, eq=False)
class Ranker:
    index: Index
    similarity: Similarity
    known: Matrix  # canonical hyponyms by hypernyms: 1 for a pair that a person calls true, and -1 for a false one
    stages: Sequence[Stage] = ()
    definitions: Definitions | None = None
    is_listed: bool = False  # whether the user gave a list of candidates

    def votes(self, terms: Array) -> Votes:
        return Votes(self.index, self.similarity, terms, self.definitions)

    def score(self, hyponyms: Array, hypernyms: Array) -> Array:
        def of_block(votes: Votes, rows: Array, places: Array) -> int:
            step = self.similarity.reader.session.resources.batch(BYTES_PER_PAIR, BLOCK_PAIRS)
            for some in (slice(start, start + step) for start in range(0, len(rows), step)):
                scores[places[some]] = self._scores(votes, rows[some], hypernyms[places[some]])
            return len(places)

        scores, canonical = np.zeros(len(hyponyms)), self.index.words.canonical
        with task("Scoring", len(hyponyms)) as advance:
            for count in self.by_hyponym(hyponyms, of_block):
                advance(count)
        return np.where(canonical[hyponyms] == canonical[hypernyms], 0, scores)

    def search(self, terms: Array, candidates: Candidates, k: int, hyponyms: bool = False) -> Iterator[Ranking]:
        """The k best answers to each of some rising ids, a block of terms at a time."""

        def of_block(some: Array) -> Ranking:
            to_depth = partial(self._hyponyms if hyponyms else self.hypernyms, self.votes(some), candidates)
            rows, others, scores = _in_rounds(to_depth, min(k, self.index.size))
            return Ranking(some[rows], others, scores)

        return self._in_blocks(of_block, terms, POOL * min(DEEPER * k, len(candidates.ids)))

    def hypernyms(self, votes: Votes, candidates: Candidates, depth: int) -> Ranking:
        """Scored candidates for the best `depth` hypernyms of each row."""
        rows, others = self.pool(votes, candidates, depth)
        return Ranking(rows, others, self._scores(votes, rows, others))

    def pool(self, votes: Votes, candidates: Candidates, depth: int) -> tuple[Array, Array]:
        """Choose the candidates to score for each term: the text's likeliest, and those that a stage proposes."""
        answers, words = self._answers(candidates), self.index.words

        def allowed(cells: Matrix) -> Matrix:
            """Nothing is a kind of `and`. A function word is allowed if the text gives it kinds, as it may `mine`."""
            ids = cells.indices
            is_content = ~words.is_function_word[ids] | (words.hyponyms[ids] > 0)
            return with_values(cells, cells.data * ((answers.take(ids, mode="clip") >= 0) & is_content))

        pool = top_k(allowed(votes.total), POOL * depth) + allowed(votes.heads)
        if len(short := np.flatnonzero((row_sizes(pool) < depth) | (votes.nearest == 0))):
            pool += allowed(votes.as_matrix(votes.similar(candidates, POOL * depth, "invcl", short)))
        if self.stages:  # they are slower than the text, so it chooses their finalists
            rows, ids = row_ids(pool), pool.indices
            rough = Ranking(rows, ids, text_model().log_odds(text_features(votes, rows, answers[ids])))
            pool = with_values(pool, rough.ranks() < depth + FINALISTS)
        known = self.known[votes.canonical]
        pool = sum(
            (stage.propose(votes, candidates, self.is_listed) for stage in self.stages),
            pool + with_values(known, known.data > 0),
        )
        rows, others = row_ids(pool), self._as_answers(pool, candidates)
        kept = (others >= 0) & (pool.indices != votes.canonical[rows])
        return rows[kept], others[kept]

    def log_odds(self, votes: Votes, rows: Array, others: Array) -> tuple[Array, Columns]:
        """The log-odds of some pairs after all stages, and their features from the text."""
        text = text_features(votes, rows, others)
        log_odds = text_model().log_odds(text)
        for stage in self.stages:
            log_odds = stage.adjust(votes, rows, others, log_odds, text)
        return log_odds, text

    def are_blank(self, terms: Array) -> Array:
        """Whether spelling and definitions say nothing about each of some words that the store lacks."""
        if not len(terms):
            return np.zeros(0, bool)
        index, keys = self.index, self.index.keys.take(to_arrow(terms))
        cells = index.graph.inner[terms] + index.spelling.heads(keys) + index.spelling.tails(keys)
        cells += self.definitions.mentions[terms] if self.definitions else 0
        endings = self.similarity.by_ending(index.words.ending[terms])
        has_ending = np.isin(np.arange(len(terms)), endings.terms[endings.scores >= TELLING_ENDING])
        return np.asarray((row_sizes(cells) == 0) & ~has_ending)

    def by_hyponym(self, hyponyms: Array, work: Callable[[Votes, Array, Array], Result]) -> Iterator[Result]:
        """Work on pairs, a block of hyponyms at a time. `work` gets their votes, and the pairs' rows and positions."""
        order = np.argsort(hyponyms, stable=True)
        rising = hyponyms[order]

        def of_block(terms: Array) -> Result:
            places = order[rising.searchsorted(terms[0]) : rising.searchsorted(terms[-1], "right")]
            return work(self.votes(terms), terms.searchsorted(hyponyms[places]), places)

        return self._in_blocks(of_block, np.unique(rising))

    def _scores(self, votes: Votes, rows: Array, others: Array) -> Array:
        labels = at(self.known, votes.canonical[rows], self.index.words.canonical[others])
        return np.where(labels == 0, probability(self.log_odds(votes, rows, others)[0]), labels > 0)

    def _hyponyms(self, votes: Votes, candidates: Candidates, depth: int) -> Ranking:
        """Score the words that statements and heads put below each term, their own hyponyms, and similar words."""
        index, words = self.index, self.index.words
        below, headed = self.similarity.stated_hyponyms(index), self._headed(votes, candidates)
        if not self.is_listed:  # a phrase that turned up once is not listed for its head alone
            has_contexts = np.maximum(words.space_id, words.vector_id) >= 0
            is_common = has_contexts | (words.hyponyms > 2 * ONE_STATEMENT) | (not has_contexts.any())
            headed = with_values(headed, is_common[headed.indices])
        direct, known = below[votes.canonical] + ONE_STATEMENT * headed, self.known.T.tocsr()[votes.canonical]
        found = [direct + 0.3 * top_k(direct, POOL * depth).sign() @ normalize_rows(below, 1)]
        found += [votes.as_matrix(votes.similar(candidates, 2 * depth, "invcl", np.arange(votes.shape[0]), True))]
        found += [stage.propose_hyponyms(votes, candidates) for stage in self.stages]
        pool = with_values(known, known.data > 0)
        for cells in found:
            pool += top_k(with_values(cells, cells.data * (self._as_answers(cells, candidates) >= 0)), POOL * depth)
        others = self._as_answers(pool, candidates)
        rows, others = row_ids(pool)[others >= 0], others[others >= 0]
        return Ranking(rows, others, self.score(others, votes.terms[rows]))

    def _headed(self, votes: Votes, candidates: Candidates) -> Matrix:
        """The candidates that each term is a head of."""
        index, ids = self.index, candidates.ids
        headed = index.graph.heads.T.tocsr()[votes.canonical]
        if (is_new := votes.terms >= index.stored).any():  # the graph has only stored heads
            wanted = "|".join(map(re.escape, votes.keys.filter(to_arrow(is_new)).to_pylist()))
            ids = ids[matching(index.keys.take(to_arrow(ids)), wanted)]
            rows, places = index.spelling.heads(index.keys.take(to_arrow(ids))).T.tocsr()[votes.terms].nonzero()
            headed += matrix(rows, ids[places], votes.shape)
        return index.to_canonical(headed).sign()

    def _as_answers(self, cells: Matrix, candidates: Candidates) -> Array:
        """For each cell, the answer that its word stands for, or -1. Without a list, words that the store lacks do."""
        ids, answers = cells.indices, self._answers(candidates)
        is_new: Array = (ids >= self.index.stored) & (not self.is_listed)
        found: Array = np.where(is_new, ids, answers.take(ids, mode="clip"))
        return found

    def _answers(self, candidates: Candidates) -> Array:
        """For each word's main form, the candidate that stands for it, or -1. The last entry is always -1."""

        def make() -> Array:
            canonical = self.index.words.canonical[candidates.ids]
            answers = np.full(canonical.max(initial=-1) + 2, -1, np.int32)
            answers[canonical] = candidates.ids
            is_own = canonical == candidates.ids
            answers[canonical[is_own]] = canonical[is_own]
            return answers

        return candidates.derived("answers", make)

    def _in_blocks(self, work: Callable[[Array], Result], terms: Array, pairs_each: int = 0) -> Iterator[Result]:
        resources = self.similarity.reader.session.resources
        if len(terms) > FIRST_DEPTH:
            resources.require(BYTES_PER_WORD * self.index.stored, "Hybrid, for a question of this size,")
        size = resources.batch(BYTES_PER_TERM + BYTES_PER_PAIR * pairs_each, BLOCK_TERMS)
        return resources.map(work, [terms[start : start + size] for start in range(0, len(terms), size)])


def _in_rounds(to_depth: Callable[[int], Ranking], k: int) -> Ranking:
    """Search ever deeper, until k answers have been asked for.

    A later round may only add answers below those found so far. That way a short list is the start of a long one.
    """
    found, depth = Ranking.join([]), FIRST_DEPTH
    while True:
        more = to_depth(depth)
        more = more.take(more.scores > 0)
        if len(found.terms):
            last = np.maximum(found.terms.searchsorted(more.terms, "right") - 1, 0)
            keys, floors = descending_key(more.scores), descending_key(found.scores[last])
            is_below = (keys > floors) | ((keys == floors) & (more.others > found.others[last]))
            is_new = ~np.isin(pair_keys(*more[:2]), pair_keys(*found[:2]))
            more = more.take((is_below | (found.terms[last] != more.terms)) & is_new)
        found = Ranking.join([found, more]).best(min(k, depth))
        if depth >= k:
            return found
        depth *= DEEPER
