"""gensim's skip-gram by its fastest path: gensim_train.py TOKENS OUT DIMENSIONS NEGATIVES EPOCHS SAMPLE SEED"""

import os
import sys

from gensim.models import Word2Vec

tokens, out, dimensions, negatives, epochs, sample, seed = sys.argv[1:]
model = Word2Vec(
    corpus_file=tokens,
    sg=1,
    vector_size=int(dimensions),
    negative=int(negatives),
    sample=float(sample),
    seed=int(seed),
    window=5,
    min_count=1,  # the file holds only words of the vocabulary
    epochs=int(epochs),
    workers=os.cpu_count(),
)
model.wv.save(out)
