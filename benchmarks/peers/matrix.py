"""What the SciPy peers share: a CSR matrix in an uncompressed .npz."""

import numpy as np
from scipy.sparse import csr_matrix


def load(path):
    saved = np.load(path)
    words = saved["words"]
    matrix = csr_matrix((saved["data"], saved["indices"], saved["indptr"]), shape=saved["shape"])
    return saved, matrix, words, {word: row for row, word in enumerate(words.tolist())}


def norms(matrix):
    return np.sqrt(np.add.reduceat(np.square(matrix.data), matrix.indptr[:-1]))
