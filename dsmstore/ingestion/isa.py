"""Building the is-a tables from the tuples whose link is `isa`, whether they came from text or from a file."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from dsmstore.engines.duck import Session, read_parquet
from dsmstore.engines.scripts import compose
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_table
from dsmstore.models.spaces.marginals import PATTERN_LINK
from dsmstore.reporting import counted, log, task
from dsmstore.resources import one_blas_thread
from dsmstore.storage.manifest import File
from dsmstore.storage.parquet import write_plain
from dsmstore.storage.sorting.sorting import Part, SortedTuples
from dsmstore.storage.sorting.vocabulary import Vocabulary
from dsmstore.storage.transaction import Transaction

RANK = 50
MOST_FOR_DENSE = 500  # with up to this many hypernyms, the eigenvectors come from a dense matrix
GROUP_ROWS = 1 << 13
BYTES_PER_PAIR = 600  # the memory for a pair, its words and their factors


def build_isa(
    transaction: Transaction, session: Session, tuples: SortedTuples, sentences: list[File]
) -> dict[str, File]:
    links = tuples.links.to_pylist()
    if PATTERN_LINK not in links:
        return {}

    def stated(part: Part) -> tuple[Array, Array, Array]:
        rows = part.rows.read()
        kept = (rows["link"] == links.index(PATTERN_LINK)) & (rows["weight"] > 0)
        return part.words()[kept], rows["context"][kept], rows["weight"][kept]

    words, contexts, counts = map(np.concatenate, zip(*session.resources.map(stated, tuples.parts), strict=True))
    if not len(counts):
        return {}
    session.resources.require(len(counts) * BYTES_PER_PAIR, f"A table of {counted(len(counts), 'is-a pair')}")
    names = [tuples.words.take(to_arrow(words)), tuples.contexts.take(to_arrow(contexts))]
    uncertainty, definitions = _of_statements(session, names, transaction.checked(sentences))
    weights = np.maximum(0, counts - uncertainty).astype(np.float32)
    vocabulary = Vocabulary()
    numbers = vocabulary.add(names)
    texts, places = vocabulary.in_order()
    hyponyms, hypernyms = (places[some] for some in numbers)
    with task("Factorising is-a pairs", None):
        as_hyponym, as_hypernym = _factors(hyponyms, hypernyms, counts)
    session = session.fork()
    session.attach("asked", to_table(term=texts))
    keys = session.arrow(compose("SELECT word, pos, key FROM lookup_keys ORDER BY word", asked=""))
    keys = keys.add_column(0, "word_id", to_arrow(np.arange(len(texts), dtype=np.int32)))
    pairs = to_table(hyponym_id=hyponyms, hypernym_id=hypernyms, count=counts, weight=weights, definitions=definitions)
    tables = {
        "isa": ("isa", pairs),
        "isa_words": ("words", keys),
        "hyponym_factors": ("factors", as_hyponym),
        "hypernym_factors": ("factors", as_hypernym),
    }
    log.info(f"The store has {counted(len(counts), 'is-a pair')} of {counted(len(texts), 'word')}.")
    return {role: write_plain(transaction, name, table, GROUP_ROWS) for role, (name, table) in tables.items()}


def _of_statements(session: Session, pairs: list[pa.Array], sentences: list[Path]) -> tuple[Array, Array]:
    """For each pair, return the sum of 1 - confidence over its statements, and how many are definitions.

    A pair that came from a tuple file has no statements, and so loses no weight.
    """
    uncertainty, definitions = np.zeros(len(pairs[0])), np.zeros(len(pairs[0]), np.int64)
    session = session.fork()
    session.attach("pairs", to_table(place=np.arange(len(uncertainty)), hyponym=pairs[0], hypernym=pairs[1]))
    for path in sentences:
        stated = f"{read_parquet([path])} JOIN pairs USING (hyponym, hypernym)"
        query = f"SELECT place, pair_doubt, pair_definitions FROM {stated}"
        places, hundredths, defined = map(to_numpy, session.arrow(query).columns)
        uncertainty[places] += hundredths / 100  # a pair has several rows, and NumPy adds to its place only once
        definitions[places] += defined
    return uncertainty, definitions


def _factors(hyponyms: Array, hypernyms: Array, counts: Array) -> tuple[pa.Table, pa.Table]:
    """Return the rows of U·S and of V in the truncated SVD of the pairs' PPMI matrix. `spmi` is their product."""
    from scipy.sparse import csr_array

    expected = np.bincount(hyponyms, counts)[hyponyms] * (np.bincount(hypernyms, counts)[hypernyms] / counts.sum())
    (rows, row), (columns, column) = (np.unique(ids, return_inverse=True) for ids in (hyponyms, hypernyms))
    ppmi = csr_array((np.maximum(0, np.log(counts / expected)), (row, column)))
    # V is the top eigenvectors of ppmi.T @ ppmi. That matrix is small, since there are few distinct hypernyms.
    if len(columns) <= MOST_FOR_DENSE:
        right = np.linalg.eigh((ppmi.T @ ppmi).toarray())[1][:, -RANK:]
    elif not ppmi.count_nonzero():
        right = np.zeros((len(columns), RANK))
    else:
        from scipy.sparse.linalg import LinearOperator, eigsh

        transposed, shape = ppmi.T.tocsr(), (len(columns),) * 2
        gram = LinearOperator(shape, lambda vector: transposed @ (ppmi @ vector), dtype=np.float64)
        with one_blas_thread():
            right = eigsh(gram, RANK, tol=1e-10, rng=0)[1]

    def table(ids: Array, factors: Array) -> pa.Table:
        values = to_arrow(factors.astype(np.float32, copy=False).ravel())
        return to_table(word_id=ids, factors=pa.FixedSizeListArray.from_arrays(values, factors.shape[1]))

    left = np.empty((len(rows), right.shape[1]), np.float32)
    for start in range(0, len(rows), GROUP_ROWS):  # in pieces, since the float64 product is large
        left[start : start + GROUP_ROWS] = ppmi[start : start + GROUP_ROWS] @ right
    return table(rows, left), table(columns, right)
