"""The five measures for a file of pairs. Each hyponym is spread out once, and its partners gather from it."""

import sys
from pathlib import Path

import numpy as np
from matrix import load

_, matrix, _, row_of = load(sys.argv[1])
pairs = np.array([[row_of[word] for word in line.split("\t")] for line in Path(sys.argv[2]).read_text().splitlines()])
used, inverse = np.unique(pairs, return_inverse=True)
spans = [slice(matrix.indptr[row], matrix.indptr[row + 1]) for row in used]
rows = [(matrix.indices[span], matrix.data[span]) for span in spans]
totals = np.array([weights.sum(dtype=float) for _, weights in rows])
norms = np.sqrt([np.square(weights, dtype=float).sum() for _, weights in rows])

u, v = inverse.reshape(-1, 2).T
spread, sums = np.zeros(matrix.shape[1], np.float32), np.zeros((3, len(pairs)))
order = np.argsort(u)
for its_pairs in np.split(order, np.flatnonzero(np.diff(u[order])) + 1):
    columns, weights = rows[u[its_pairs[0]]]
    spread[columns] = weights
    for pair in its_pairs:
        narrow = spread.take(rows[v[pair]][0])
        shared = np.flatnonzero(narrow != 0)
        narrow, broad = narrow[shared].astype(float), rows[v[pair]][1][shared].astype(float)
        sums[:, pair] = narrow @ broad, narrow.sum(), np.minimum(narrow, broad).sum()
    spread[columns] = 0

cosine, weeds, clarke = sums[0] / (norms[u] * norms[v]), sums[1] / totals[u], sums[2] / totals[u]
invcl = np.sqrt(clarke * np.maximum(0, 1 - sums[2] / totals[v]))
np.save(sys.argv[3], np.column_stack([cosine, weeds, np.sqrt(weeds * cosine), clarke, invcl]))
