"""The top K by cosine: sparse_topk.py topn|scipy MATRIX.npz TERMS|all OUT.npz [K]"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from matrix import load, norms

library, path, terms, out, K = *sys.argv[1:5], int([*sys.argv, 10][5])
_, matrix, words, row_of = load(path)
rows = np.arange(len(words)) if terms == "all" else np.array([row_of[t] for t in Path(terms).read_text().splitlines()])
lengths, threads = norms(matrix), os.cpu_count()


def best(scores, own):
    scores[np.arange(len(own)), own] = 0
    top = np.argpartition(scores, -K)[:, -K:]
    return top, np.take_along_axis(scores, top, 1)


if len(rows) == 1:
    found, scores = best((matrix @ matrix[rows].toarray()[0] / (lengths * lengths[rows]))[None], rows)
else:
    matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
    queries = matrix if terms == "all" else matrix[rows]
    if library == "topn":
        from sparse_dot_topn import sp_matmul_topn

        top = sp_matmul_topn(queries, matrix.T.tocsr(), top_n=K + 1, n_threads=threads, sort=True)
        top.data[top.indices == np.repeat(rows, np.diff(top.indptr))] = 0
        top.eliminate_zeros()
        filled = np.arange(K) < np.diff(top.indptr)[:, None]
        places = np.minimum(top.indptr[:-1, None] + np.arange(K), top.nnz - 1)
        found, scores = top.indices[places], top.data[places] * filled
    else:
        # SciPy releases the GIL in a product. For a few terms, only their own rows need transposing.
        with ThreadPoolExecutor(threads) as pool:
            if terms == "all":
                transposed, blocks = matrix.T.tocsr(), np.array_split(rows, len(rows) // 200)
                parts = pool.map(lambda block: best((matrix[block] @ transposed).toarray(), block), blocks)
                found, scores = map(np.vstack, zip(*parts, strict=True))
            else:
                transposed, starts = queries.T.tocsr(), range(0, len(words), 500)
                parts = pool.map(lambda start: (matrix[start : start + 500] @ transposed).toarray(), starts)
                found, scores = best(np.vstack(list(parts)).T.copy(), rows)
np.savez(out, terms=words[rows], found=found, scores=scores)
