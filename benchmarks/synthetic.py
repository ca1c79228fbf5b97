"""Write a synthetic tuple file. The weights mean nothing.

python benchmarks/synthetic.py OUT.tsv [--shape typedm] [--tuples 130e6] [--seed 1]
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl

# The number of words, the power by which their sizes fall, and what pads each word.
SHAPES = {
    "typedm": (30_693, 0.7, ""),
    "rare": (300_000, 0.9, ""),  # most words have a handful of tuples
    "huge": (2_000, 1.6, ""),  # three words have over half of them
    "long": (30_693, 0.7, "a rather long technical term, " * 6),
}
LINKS, CONTEXTS, BATCH = 25_000, 30_000, 5_000_000


def zipf(size, power):
    chances = np.arange(1, size + 1) ** -power
    return chances / chances.sum()


def write(path, shape, tuples, seed):
    """Each word's features are drawn at once, so that repeats can be dropped. All words share one feature."""
    (words, power, padding), random = SHAPES[shape], np.random.default_rng(seed)
    sizes = 2 + random.multinomial(tuples, zipf(words, power))
    with path.open("wb") as file:
        for some in np.array_split(random.permutation(words), 1 + tuples // BATCH):
            word = np.repeat(some, sizes[some])
            link, context = (random.choice(n, len(word), p=zipf(n, s)) for n, s in ((LINKS, 1.2), (CONTEXTS, 0.8)))
            first = np.cumsum(sizes[some]) - sizes[some]
            link[first] = context[first] = 0
            rows = pl.DataFrame({"word": word, "link": link, "context": context}).unique(maintain_order=True)
            rows.select(
                pl.format(f"{padding}w{{}}-n", "word").alias("word"),
                pl.format("l{}", "link").alias("link"),
                pl.format("w{}-n", "context").alias("context"),
                weight=pl.Series(random.lognormal(1, 1.5, len(rows)).round(4) + 1),
            ).sample(fraction=1, shuffle=True, seed=seed).write_csv(
                file, separator="\t", include_header=False, float_precision=4
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--shape", choices=SHAPES, default="typedm")
    parser.add_argument("--tuples", type=float, default=130e6, help="how many to draw; repeats are dropped")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    write(arguments.out, arguments.shape, int(arguments.tuples), arguments.seed)
