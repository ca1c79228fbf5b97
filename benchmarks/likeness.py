"""How well trained vectors tell like words, by SimLex-999 and WordSim-353 as gensim's test data has them.

    python benchmarks/likeness.py simplewiki.txt.zst

The defaults were chosen on the first, third, fifth... pairs that have vectors. The other half is held out.
"""

import sys
import tempfile
from pathlib import Path

from gensim.test.utils import datapath
from scipy.stats import spearmanr

import dsmstore

print("| vectors | set | held-out half | all pairs |\n|---|---|---|---|")
for preset in (None, "topical"):
    with tempfile.TemporaryDirectory() as folder:
        store = dsmstore.train(Path(folder, "store"), sys.argv[1], preset=preset, threads=1)
        known = set(store.sql("SELECT word FROM embeddings")["word"])
        for name in ("simlex999.txt", "wordsim353.tsv"):
            lines = Path(datapath(name)).read_text().lower().splitlines()
            rows = [row for line in lines if line[0] != "#" and set((row := line.split("\t"))[:2]) <= known]
            ours = store.score([row[:2] for row in rows], "embedding")["embedding"].to_list()
            gold = [float(row[2]) for row in rows]
            held_out, whole = spearmanr(ours[1::2], gold[1::2])[0], spearmanr(ours, gold)[0]
            print(f"| {preset or 'default'} | {name} | {held_out:.3f} | {whole:.3f} |")
