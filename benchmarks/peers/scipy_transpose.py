"""Save the normalised matrix by feature, which the searches get ready-made: scipy_transpose.py MATRIX.npz"""

import sys

import numpy as np
from matrix import load, norms, transposed_path

_, matrix, _, _ = load(sys.argv[1])
matrix.data /= np.repeat(norms(matrix), np.diff(matrix.indptr))
transposed = matrix.T.tocsr()
arrays = {name: getattr(transposed, name) for name in ("data", "indices", "indptr", "shape")}
np.savez(transposed_path(sys.argv[1]), **arrays)
