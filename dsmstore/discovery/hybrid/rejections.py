"""What false examples teach: a word that is no hypernym of some terms is less likely for the terms like them."""

import numpy as np
from scipy.sparse import csr_array

from dsmstore.discovery.hybrid.kernel_ridge import BYTES_PER_EXAMPLE, MOST_EXAMPLES, KernelRidge
from dsmstore.discovery.hybrid.labelled import Capitals
from dsmstore.discovery.hybrid.lessons import Lesson, Memory
from dsmstore.discovery.hybrid.similarity import Similarity
from dsmstore.discovery.hybrid.sparse import Matrix, row_ids, with_values
from dsmstore.discovery.hybrid.votes import Votes
from dsmstore.formats.arrays import Array
from dsmstore.reporting import counted

PENALTY = 6.0  # in log-odds, for a term that is surely like those. A faint likeness counts for next to nothing


class Rejections:
    """`known` is canonical hyponyms by hypernyms: 1 for a true example, and -1 for a false one.

    The regression also has the terms of which a rejected word is true, so that it can tell where that word belongs.
    """

    name, proposed = "false examples", None

    def __init__(self, similarity: Similarity, known: Matrix, capitals: Capitals, memory: Memory) -> None:
        false = with_values(known, known.data < 0)
        terms = np.unique(row_ids(known)[np.isin(known.indices, false.indices)])
        terms = np.random.default_rng(0).permutation(terms)[:MOST_EXAMPLES]
        labels, taught = false[terms], capitals.in_examples

        def learn() -> Lesson:
            similarity.require(BYTES_PER_EXAMPLE * len(terms), f"Learning from {counted(len(terms), 'example term')}")
            votes = Votes(similarity.without_definitions(), terms)
            return KernelRidge.fit(votes, labels, csr_array(labels.shape), taught).lesson

        lesson = memory(similarity, [terms, labels.indices], np.append(taught[terms], labels.indptr), learn)
        self._ridge = KernelRidge(similarity.index, terms, labels, capitals.anywhere, lesson)

    def adjust(self, votes: Votes, rows: Array, others: Array, log_odds: Array) -> Array:
        mix = self._ridge.mix(self._ridge.similarity(votes))
        rejected = self._ridge.regressed(mix, self._ridge.labels, rows, votes.index.words.canonical[others])
        return np.asarray(log_odds - PENALTY * rejected.clip(0, 1) ** 2)
