"""gensim's top 10 for each term, from its own memory-mapped format: gensim_search.py VECTORS TERMS OUT"""

import json
import sys
from pathlib import Path

from gensim.models import KeyedVectors

vectors, terms, out = sys.argv[1:]
loaded = KeyedVectors.load(vectors, mmap="r")
found = [loaded.most_similar(term, topn=10) for term in Path(terms).read_text(encoding="utf-8").splitlines()]
Path(out).write_text(json.dumps(found), encoding="utf-8")
