"""One word's features, with their names."""

import sys
from pathlib import Path

import numpy as np
from matrix import load

saved, matrix, _, row_of = load(sys.argv[1])
row, contexts = matrix[row_of[sys.argv[2]]], saved["contexts"]
link, context = np.divmod(saved["features"][row.indices], len(contexts))
lines = zip(saved["links"][link], contexts[context], row.data, strict=True)
Path(sys.argv[3]).write_text("".join(f"{link}\t{context}\t{weight}\n" for link, context, weight in lines))
