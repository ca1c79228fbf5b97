"""Gather votes: hints that a word is a term's hypernym, such as a sentence that says so, or a shared last word.

The votes choose the candidates that are scored, and most are features of the model too.
"""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from dsmstore.discovery.hybrid.definitions import Definitions
from dsmstore.discovery.hybrid.graph import ONE_STATEMENT, head_trust
from dsmstore.discovery.hybrid.index import Index
from dsmstore.discovery.hybrid.similarity import Similarity
from dsmstore.formats.arrays import Array, to_arrow
from dsmstore.models.lookup import NOUN
from dsmstore.models.ranking.order import Candidates, Ranking
from dsmstore.models.sparse import Matrix, matrix, normalize_rows, row_maxima, top_k, with_values

NEIGHBOURS = 50
LEADING = 10  # how many answers of the first round vote in the second
# The weight of each kind of vote. These only choose the candidates: the model gives the score.
FIRST_ROUND = {"stated": 1, "stated_head": 0.5, "genus": 1.5, "head": 1, "tail": 0.3, "chain": 0.4, "ending": 0.5}
FIRST_ROUND |= {"neighbours": 2, "encoded_neighbours": 1}
SECOND_ROUND = {"compounds": 1, "above": 0.5, "overlaps": 0.3, "mentioned": 0.2, "near": 0.1}


class Votes:
    """Each matrix has a row for each of the `terms`, and a column for the main form of each possible hypernym.

    In the first round, statements, spelling and similar words vote. In the second, the leading answers do.
    """

    def __init__(self, index: Index, similarity: Similarity, terms: Array, definitions: Definitions | None = None):
        self.index, self.similarity, self.terms = index, similarity, terms
        self.canonical, self.keys = index.words.canonical[terms], index.keys.take(to_arrow(terms))
        self.is_noun, self.shape = index.words.pos[terms] == NOUN, (len(terms), index.size)
        graph, nothing = index.graph, csr_array(self.shape, dtype=np.float32)
        self.vectors = {name: one.of(index, terms, encode=True) for name, one in similarity.embeddings.items()}
        # Contexts are slow to compare, and add little to vectors. So they are read only for a term without a vector.
        has_vector = self.vectors["trained"].any(axis=1) if "trained" in self.vectors else False
        self.space_ids = np.where(has_vector, -1, index.words.space_id[terms])

        self.heads = index.to_canonical(index.spelling.heads(self.keys)).sign()
        self.tails = index.to_canonical(index.spelling.tails(self.keys))
        stated = normalize_rows(graph.strengths[self.canonical], ONE_STATEMENT)
        mentioned, genus = (cells[terms] for cells in definitions) if definitions else (nothing, nothing)
        heads = self._trusted(index.only_stored(self.heads))
        tails = self._trusted(with_values(self.tails, np.minimum(1, (self.tails.data - 3) / 4)))
        self.links = stated + genus + normalize_rows(heads, 0.5) + 0.3 * tails  # the first step of each chain

        near, by_encoder = (
            self.similar(similarity.voters, NEIGHBOURS, "lin", np.flatnonzero(self.is_noun)),
            Ranking.join([]),
        )
        if "encoded" in self.vectors:
            by_encoder = similarity.embeddings["encoded"].nearest(
                self.vectors["encoded"], similarity.voters, NEIGHBOURS
            )
        self.nearest = row_maxima(self.as_matrix(near))
        self.neighbours, self.encoded_neighbours = self._by_rank(near), self._by_rank(by_encoder)
        endings = self.as_matrix(similarity.by_ending(index.words.ending[terms]))
        self.same_ending = normalize_rows(with_values(endings, (endings.data - 2) ** 2), 20)
        self.by_kind = {
            "stated": stated,
            "stated_head": stated @ graph.heads,
            "mentioned": mentioned,
            "genus": genus,
            "head": heads,
            "tail": tails,
            "chain": self.links @ graph.parents,
            "ending": self.same_ending @ graph.parents,
            "near": self.neighbours,
            "neighbours": self.neighbours @ graph.parents,
            "encoded_neighbours": self.encoded_neighbours @ graph.parents,
        }
        self.first_round = self._sum(FIRST_ROUND)
        leading = top_k(self.first_round, LEADING)
        self.leading = normalize_rows(leading)
        self.by_kind |= {
            "above": leading @ graph.parents,
            "compounds": leading @ graph.compounds,
            "overlaps": leading @ graph.overlaps,
        }

    @cached_property
    def total(self) -> Matrix:
        return self.first_round + self._sum(SECOND_ROUND)

    def similar(self, among: Candidates, k: int, measure: str, rows: Array, hyponyms: bool = False) -> Ranking:
        """The k words most like the terms in some rows: by vectors, or else by a measure of contexts."""
        found = [self.similarity.by_contexts(self.space_ids[rows], among, k, measure, hyponyms)]
        if "trained" in self.vectors:
            found.append(self.similarity.embeddings["trained"].nearest(self.vectors["trained"][rows], among, k))
        places, words, scores = Ranking.join(found)
        return Ranking(rows[places], words, scores)

    def as_matrix(self, found: Ranking) -> Matrix:
        """Words that were found for each row, as a matrix. A term is not its own neighbour."""
        words = self.index.words.canonical[found.others]
        kept = words != self.canonical[found.terms]
        return matrix(found.terms[kept], words[kept], self.shape, found.scores[kept])

    def _by_rank(self, found: Ranking) -> Matrix:
        """Weigh neighbours: less for a later rank, and less for being further away than the nearest one."""
        cells = self.as_matrix(found).tocoo()
        ranks, best = Ranking(cells.row, cells.col, cells.data).ranks(), row_maxima(cells.tocsr())[cells.row]
        return matrix(cells.row, cells.col, self.shape, (cells.data / best) ** 2 / (2 * ranks + 6))

    def _trusted(self, cells: Matrix) -> Matrix:
        return with_values(cells, cells.data * head_trust(self.index.words.hyponyms_by_head[cells.indices]))

    def _sum(self, weights: dict[str, float]) -> Matrix:
        """Add up the named matrices of votes, each times its weight. Multiplying their stack is the quickest way."""
        stacked = vstack([self.by_kind[name] for name in weights], format="csr")
        factors = np.repeat(list(weights.values()), len(self.terms))
        rows = np.arange(len(factors))
        return matrix(rows % len(self.terms), rows, (len(self.terms), len(rows)), factors) @ stacked
