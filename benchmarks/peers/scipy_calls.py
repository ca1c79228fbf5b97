"""A call for each line, from a matrix in memory: scipy_calls.py score|discover MATRIX.npz PAIRS OUT.npy"""

import sys
from pathlib import Path

import numpy as np
from matrix import load, load_transposed, norms

job, path, pairs, out = sys.argv[1:]
_, matrix, _, row_of = load(path)
lengths, totals = norms(matrix), np.add.reduceat(matrix.data, matrix.indptr[:-1])
transposed = load_transposed(path) if job == "discover" else None


def score(u, v):
    (left, narrow), (right, broad) = (
        (matrix.indices[start:stop], matrix.data[start:stop])
        for start, stop in (matrix.indptr[w : w + 2] for w in (u, v))
    )
    _, i, j = np.intersect1d(left, right, assume_unique=True, return_indices=True)
    cosine, weeds = narrow[i] @ broad[j] / (lengths[u] * lengths[v]), narrow[i].sum() / totals[u]
    both = np.minimum(narrow[i], broad[j]).sum()
    return (
        cosine,
        weeds,
        np.sqrt(weeds * cosine),
        both / totals[u],
        np.sqrt(both / totals[u] * max(0, 1 - both / totals[v])),
    )


def discover(u, _):
    scores = (matrix[u] @ transposed).toarray()[0] / lengths[u]
    scores[u] = 0
    return np.sort(scores[np.argpartition(scores, -10)[-10:]])[::-1]


answer = score if job == "score" else discover
np.save(out, [answer(*map(row_of.get, line.split("\t")))[0] for line in Path(pairs).read_text().splitlines()])
