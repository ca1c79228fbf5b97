"""`vectors encode` against sentence-transformers, on the same model, terms and cores.

    python benchmarks/encoder.py TERMS --peer-python OTHER_ENVIRONMENT/bin/python

The peer needs PyTorch, so it may live in an environment of its own. The model is fetched before anything is timed.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from timing import dsmstore, peer, race, report, run

from dsmstore.models.embeddings.encoder import load_encoder
from dsmstore.models.embeddings.settings import DEFAULT_ENCODER
from dsmstore.resources import Resources

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("terms", type=Path, help="a term on each line")
parser.add_argument("--peer-python", default=sys.executable)
parser.add_argument("--model", default=DEFAULT_ENCODER)
parser.add_argument("--most", type=int, default=20_000, help="terms, taken at even steps")
parser.add_argument("--rounds", type=int, default=1)
given = parser.parse_args()

terms = sorted(set(given.terms.read_text("utf-8").lower().splitlines()) - {""})
terms = terms[:: -(-len(terms) // given.most)]
encoder = load_encoder(given.model)
start = time.perf_counter()
ours = encoder.encode(terms, Resources(len(os.sched_getaffinity(0)), 4 << 30))
seconds = time.perf_counter() - start

with tempfile.TemporaryDirectory() as folder:
    store, listed, tuples, saved = (Path(folder, name) for name in ("store", "terms.txt", "tuples.tsv", "peer.npz"))
    listed.write_text("\n".join(terms), "utf-8")
    tuples.write_text("lion\tobj\tfeed\t1\n")
    run(dsmstore("ingest", store, tuples))
    commands = {
        "ours": dsmstore("vectors", "encode", store, "--model", given.model, "--terms", listed),
        "theirs": [given.peer_python, *peer("sentence_transformers_encode.py", given.model, listed, saved)[1:]],
    }
    costs, theirs = race(commands, given.rounds), dict(np.load(saved))

report(f"`vectors encode`: {len(terms):,} terms", costs["ours"], "sentence-transformers", costs["theirs"])
print(f"Encoding alone: {seconds:.1f} s against {theirs['seconds']:.1f} s, {theirs['seconds'] / seconds:.1f}×.")
cosines = (ours * theirs["vectors"]).sum(axis=1)
print(f"Cosine with the peer's vectors: {cosines.mean():.4f} on average, and {cosines.min():.4f} at the least.")
