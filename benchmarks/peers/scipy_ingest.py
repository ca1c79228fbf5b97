"""TSV -> .npz: pandas with the pyarrow engine, factorise, SciPy CSR, save."""

import sys

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

names = ["word", "link", "context", "weight"]
table = pd.read_csv(sys.argv[1], sep="\t", header=None, names=names, engine="pyarrow", keep_default_na=False)
(rows, words), (link, links), (context, contexts) = (pd.factorize(table.pop(name)) for name in names[:3])
columns, features = pd.factorize(link * len(contexts) + context)
del link, context
matrix = csr_matrix((table["weight"].to_numpy(np.float32), (rows.astype(np.int32), columns.astype(np.int32))))
texts = {"words": words, "links": links, "contexts": contexts}
arrays = {name: getattr(matrix, name) for name in ("data", "indices", "indptr", "shape")}
np.savez(sys.argv[2], features=features, **arrays, **{name: np.array(text, str) for name, text in texts.items()})
