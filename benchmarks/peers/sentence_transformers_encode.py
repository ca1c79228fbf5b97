"""MODEL TERMS OUTPUT: encode a term list with sentence-transformers, and save the vectors and the time."""

import sys
import time
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

model, terms = SentenceTransformer(sys.argv[1], device="cpu"), Path(sys.argv[2]).read_text("utf-8").splitlines()
start = time.perf_counter()
vectors = model.encode(terms, batch_size=128, normalize_embeddings=True)
np.savez(sys.argv[3], vectors=vectors, seconds=time.perf_counter() - start)
