"""A second, larger store to lean on. It judges each pair by its own counts, and only the two verdicts are combined."""

from typing import TYPE_CHECKING, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.discovery.hybrid.index import Index
from dsmstore.discovery.hybrid.sparse import Matrix, matrix
from dsmstore.discovery.hybrid.votes import Votes
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_table
from dsmstore.models.lookup import NOUN
from dsmstore.models.ranking.order import Candidates, Ranking

if TYPE_CHECKING:
    from dsmstore.discovery.hybrid.method import Hybrid

PROPOSED = 15  # of the background's answers to each term


def proposals(background: "Hybrid", terms: pa.Array, candidates: pa.Array | None, hyponyms: bool) -> pa.Table:
    """term and answer, as texts: the background's best answers."""
    found = background.look_up(terms, candidates)
    hybrid, ids = cast("Hybrid", found.evidence), found.terms.ids
    offered = hybrid.vocabulary.candidates(NOUN)
    if found.candidates is not None:
        offered = Candidates(np.unique(found.candidates.ids[found.candidates.ids >= 0]))
    asked, best = np.unique(ids[ids >= 0]), Ranking.join([])
    if len(asked) and len(offered.ids):
        best = Ranking.join(hybrid.answers(asked, offered, PROPOSED, hyponyms)).best(PROPOSED)
    size = len(hybrid.vocabulary.words)
    places = np.flatnonzero(ids >= 0)
    rows, answers = matrix(best.terms, best.others, (size, size))[ids[places]].nonzero()
    spelled = hybrid.vocabulary.spell(answers)
    if found.candidates is not None:
        listed, first = np.unique(found.candidates.ids, return_index=True)
        spelled = found.candidates.terms.take(to_arrow(first[listed.searchsorted(answers)]))
    return to_table(term=terms.take(to_arrow(places[rows])), answer=spelled)


class Background:
    """A pair is as likely as the surer of the two stores finds it.

    `proposed` is canonical hyponyms by hypernyms, in the words of the store that leans.
    """

    name = "background"

    def __init__(self, hybrid: "Hybrid", proposed: Matrix) -> None:
        self.hybrid, self.proposed = hybrid, proposed

    def adjust(self, votes: Votes, rows: Array, others: Array, log_odds: Array) -> Array:
        hybrid, narrow, broad = self.translate(votes.index, votes.terms[rows], others)
        known, theirs = np.flatnonzero(narrow >= 0), np.full(len(rows), -np.inf)
        scores = hybrid.ranker.score(narrow[known], broad[known]).clip(1e-13, 1 - 1e-13)
        theirs[known] = np.log(scores / (1 - scores))
        return np.asarray(np.maximum(log_odds, theirs))

    def translate(self, index: Index, hyponyms: Array, hypernyms: Array) -> tuple["Hybrid", Array, Array]:
        """Pairs of an index's words as the background's. They are -1 unless it has the hypernym."""
        distinct, places = np.unique(index.words.singular[np.append(hyponyms, hypernyms)], return_inverse=True)
        pos, ids = index.words.pos[distinct], to_arrow(distinct)
        texts = pc.if_else(to_arrow(pos == NOUN), index.keys.take(ids), index.texts.take(ids)).dictionary_encode()
        hybrid, lookup = self.hybrid.find(texts.dictionary)
        theirs = lookup.ids[to_numpy(texts.indices)]
        is_same = np.append(hybrid.index.words.pos, NOUN)[theirs] == pos  # a noun says nothing of a verb
        narrow, broad = np.where(is_same, theirs, -1)[places].reshape(2, -1)
        known = (narrow >= 0) & (broad >= 0) & (broad < hybrid.index.stored)
        return hybrid, np.where(known, narrow, -1), np.where(known, broad, -1)
