"""What the SciPy peers share: a CSR matrix in an uncompressed .npz."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix


def load(path):
    saved = np.load(path)
    words = saved["words"]
    return saved, _matrix(saved), words, {word: row for row, word in enumerate(words.tolist())}


def load_transposed(path):
    return _matrix(np.load(transposed_path(path)))


def transposed_path(path):
    return Path(path).with_suffix(".transposed.npz")


def _matrix(saved):
    return csr_matrix((saved["data"], saved["indices"], saved["indptr"]), shape=saved["shape"])


def norms(matrix):
    return np.sqrt(np.add.reduceat(np.square(matrix.data), matrix.indptr[:-1]))
