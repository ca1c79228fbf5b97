"""The top K by cosine: sparse_topk.py topn|scipy MATRIX.npz TERMS|all OUT.npz [K]

MATRIX.transposed.npz has the normalised matrix by feature, ready-made by scipy_transpose.py.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from matrix import load, load_transposed, norms

library, path, terms, out, K = *sys.argv[1:5], int([*sys.argv, 10][5])
_, matrix, words, row_of = load(path)
rows = np.arange(len(words)) if terms == "all" else np.array([row_of[t] for t in Path(terms).read_text().splitlines()])
threads = os.cpu_count()


def best(scores, own):
    scores[np.arange(len(own)), own] = 0
    top = np.argpartition(scores, -K)[:, -K:]
    return top, np.take_along_axis(scores, top, 1)


if len(rows) == 1:
    lengths = norms(matrix)
    found, scores = best((matrix @ matrix[rows].toarray()[0] / (lengths * lengths[rows]))[None], rows)
else:
    queries = matrix if terms == "all" else matrix[rows]
    queries.data /= np.repeat(norms(queries), np.diff(queries.indptr))
    transposed = load_transposed(path)
    if library == "topn":
        from sparse_dot_topn import sp_matmul_topn

        top = sp_matmul_topn(queries, transposed, top_n=K + 1, n_threads=threads, sort=True)
        top.data[top.indices == np.repeat(rows, np.diff(top.indptr))] = 0
        top.eliminate_zeros()
        filled = np.arange(K) < np.diff(top.indptr)[:, None]
        places = np.minimum(top.indptr[:-1, None] + np.arange(K), top.nnz - 1)
        found, scores = top.indices[places], top.data[places] * filled
    else:
        with ThreadPoolExecutor(threads) as pool:  # SciPy releases the GIL in a product
            blocks = np.array_split(np.arange(len(rows)), max(threads, len(rows) // 100))
            parts = pool.map(lambda block: best((queries[block] @ transposed).toarray(), rows[block]), blocks)
            found, scores = map(np.vstack, zip(*parts, strict=True))
np.savez(out, terms=words[rows], found=found, scores=scores)
