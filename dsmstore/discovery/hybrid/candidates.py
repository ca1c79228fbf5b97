"""The pairs of a term and a candidate that are worth scoring."""

import numpy as np

from dsmstore.discovery.hybrid.index import HEAD_STRENGTH, Index
from dsmstore.discovery.hybrid.similarity import Similarity
from dsmstore.discovery.hybrid.sparse import Matrix, at, matrix, row_ids, row_sizes, top_k, with_values
from dsmstore.discovery.hybrid.votes import Votes
from dsmstore.formats.arrays import Array, to_texts
from dsmstore.language.definition import FUNCTION_WORDS
from dsmstore.models.lookup import search_sorted
from dsmstore.models.ranking.order import Candidates

POOL = 80  # how many candidates of a term are scored, unless the search goes deep


def pool_size(depth: int) -> int:
    return max(POOL, 2 * depth)


def hypernym_pool(votes: Votes, candidates: Candidates, depth: int, proposed: Matrix = None) -> tuple[Array, Array]:
    """Rows of `votes` and candidates, in order of row. The `proposed` ones, rows by canonical words, are among them."""
    index, size = votes.index, pool_size(depth)
    offered, answers = candidates.derived("hypernyms", lambda: _plainest(index, _content_words(votes, candidates)))

    def only_offered(cells: Matrix) -> Matrix:
        return with_values(cells, cells.data * (offered[cells.indices] >= 0))

    cells = top_k(only_offered(votes.prescore), size) + only_offered(votes.heads)
    if len(short := np.flatnonzero((row_sizes(cells) < depth) | (row_sizes(votes.neighbours) == 0))):
        more = index.to_canonical(votes.similarity.closest(votes.terms[short], answers, size))
        cells += matrix(short[row_ids(more)], more.indices, cells.shape)
    if proposed is not None:
        cells += only_offered(proposed)
    rows, words = row_ids(cells), cells.indices
    kept = words != votes.canonical[rows]
    return rows[kept], offered[words[kept]]


def hyponym_pool(
    similarity: Similarity, terms: Array, known: Matrix, candidates: Candidates, depth: int, is_open: bool
) -> tuple[Array, Array]:
    """Rows of `terms` and candidates: `known` hyponyms, terms by words, with theirs and the terms' neighbours."""
    index, size = similarity.index, max(POOL, 3 * depth)
    is_offered, answers = candidates.derived("hyponyms", lambda: _without_other_forms(index, candidates.ids))
    broad, votes = (
        index.words.canonical[terms],
        known + 0.3 * top_k(with_values(known, known.data.clip(0, 1)), size) @ index.step_down,
    )
    kept = is_offered[votes.indices]
    if is_open:  # a phrase that turned up once is not listed for its head alone
        rows, words = row_ids(votes), votes.indices
        by_head = HEAD_STRENGTH * at(index.heads, words, broad[rows])
        kept &= index.are_established(words) | (at(known, rows, words) > by_head + 1e-4)
    cells = top_k(with_values(votes, votes.data * kept), size)
    cells += similarity.closest(terms, answers, size // 2, hyponyms=True)
    rows, words = row_ids(cells), cells.indices
    kept = index.words.canonical[words] != index.words.canonical[terms[rows]]
    return rows[kept], words[kept]


def _content_words(votes: Votes, candidates: Candidates) -> Array:
    """Nothing is a kind of `and`. A function word stays if the text gives it kinds, as it may `will` or `mine`."""
    index, lists = votes.index, votes.similarity.reader.language.words
    texts = to_texts([word for name in FUNCTION_WORDS for word in lists[name].split()])
    ids = search_sorted(index.texts[: index.stored], texts)
    is_kept = np.ones(index.size, bool)
    is_kept[ids[ids >= 0]] = index.words.hyponyms[ids[ids >= 0]] > 0
    return np.asarray(candidates.ids[is_kept[candidates.ids]])


def _plainest(index: Index, candidates: Array) -> tuple[Array, Candidates]:
    """For each canonical word, the plainest candidate that is a form of it, or -1. Only those can be answers."""
    canonical, offered = index.words.canonical[candidates], np.full(index.size, -1, np.int32)
    oddness = (2 * (index.words.singular[candidates] != candidates) + (canonical != candidates)).astype(np.int8)
    order = np.argsort(oddness, stable=True)[::-1]
    offered[canonical[order]] = candidates[order]
    return offered, Candidates(np.sort(offered[offered >= 0]))


def _without_other_forms(index: Index, candidates: Array) -> tuple[Array, Candidates]:
    is_offered, canonical = np.zeros(index.size, bool), index.words.canonical
    is_offered[candidates] = True
    is_offered &= ~(is_offered[canonical] & (canonical != np.arange(index.size)))
    return is_offered, Candidates(np.flatnonzero(is_offered))
