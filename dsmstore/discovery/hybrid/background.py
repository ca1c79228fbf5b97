"""A second, larger store as a stage of hybrid. It scores each pair by its own counts, and the higher score wins."""

import numpy as np
import pyarrow.compute as pc

from dsmstore.discovery.evidence import Evidence
from dsmstore.discovery.hybrid.votes import Votes
from dsmstore.formats.arrays import Array, to_arrow, to_numpy
from dsmstore.models.lookup import NOUN
from dsmstore.models.ranking.features import Columns
from dsmstore.models.ranking.order import Candidates
from dsmstore.models.sparse import Matrix


class BackgroundStore:
    """Evidence from a second store. `answers` has its best hypernyms as columns, with a row for each hyponym."""

    name = "background"

    def __init__(self, hybrid: Evidence, answers: Matrix) -> None:
        self._hybrid, self._answers = hybrid, answers

    def propose(self, votes: Votes, candidates: Candidates, is_listed: bool) -> Matrix:
        return self._answers[votes.canonical]

    def propose_hyponyms(self, votes: Votes, candidates: Candidates) -> Matrix:
        return self._answers.T.tocsr()[votes.canonical]

    def adjust(self, votes: Votes, rows: Array, others: Array, log_odds: Array, text: Columns) -> Array:
        hybrid, places, hyponyms, hypernyms = self.translate(votes, rows, others)
        scores, adjusted = hybrid.score(hyponyms, hypernyms, [])[0].clip(1e-9, 1 - 1e-9), log_odds.copy()
        adjusted[places] = np.maximum(log_odds[places], np.log(scores / (1 - scores)))
        return adjusted

    def translate(self, votes: Votes, rows: Array, others: Array) -> tuple[Evidence, Array, Array, Array]:
        """Look up the pairs of nouns whose hypernym the other store has. Returns their positions and their ids."""
        index, words = votes.index, np.append(votes.terms[rows], others)
        texts = pc.dictionary_encode(index.keys.take(to_arrow(index.words.canonical[words])))
        found = self._hybrid.look_up(texts.dictionary)
        ids = np.where(index.words.pos[words] == NOUN, found.terms.ids[to_numpy(texts.indices)], -1).reshape(2, -1)
        places = np.flatnonzero((ids >= 0).all(axis=0) & (ids[1] < found.evidence.vocabulary.stored))
        return found.evidence, places, ids[0, places], ids[1, places]
