"""Training, search and import against gensim, as whole processes.

    python benchmarks/embeddings.py CORPUS [--jobs adapt small search import] [--seeds 1 2 3]

Each side trains once for each seed, and the median time counts. dsmstore starts from the raw corpus. gensim gets
the same tokens ready-made, without the words outside the vocabulary. gensim's runs are slow, so they are kept in
--work and used again. search and import read the vectors that adapt made.
"""

import argparse
import json
import random
import shutil
import tempfile
import uuid
from dataclasses import astuple
from pathlib import Path

import numpy as np
import polars as pl
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from timing import HERE, Cost, dsmstore, peer, race, report, run

import dsmstore as library
from dsmstore.engines.duck import Session
from dsmstore.ingestion.outside_text import read_corpus

SAMPLE, RATE = "0.001", "0.025"  # gensim's defaults
SETTINGS = {"adapt": ("300", "20", "1"), "small": ("100", "5", "3")}  # dimensions, negatives, epochs


def write_tokens(corpus, path):
    """A sentence a line, of only the 100,000 words that `train` keeps."""
    with tempfile.TemporaryDirectory() as folder, path.open("wb") as file:
        read, _ = read_corpus([corpus], lambda: Path(folder, uuid.uuid4().hex), Session().resources)
        words = pl.DataFrame({"word": read.words, "count": read.counts}).with_row_index("id")
        words = words.sort("count", "word", descending=[True, False]).head(100_000)
        for batch in read.batches():
            lines = np.repeat(np.arange(len(batch.starts) - 1), np.diff(batch.starts))
            tokens = pl.DataFrame({"line": lines, "id": batch.ids}).join(words, "id", maintain_order="left")
            text = tokens.group_by("line", maintain_order=True).agg(pl.col("word").str.join(" "))
            text.select("word").write_csv(file, include_header=False, quote_style="never")


def quality(vectors):
    """Spearman's rho on WordSim-353 and SimLex-999, and accuracy on the analogies among the top 30,000 words."""
    pairs = [vectors.evaluate_word_pairs(datapath(name))[1][0] for name in ("wordsim353.tsv", "simlex999.txt")]
    return [*pairs, analogies(vectors, 30_000)]


def analogies(vectors, most):
    """What gensim's evaluate_word_analogies gives, by matrix products."""
    lines = Path(datapath("questions-words.txt")).read_text(encoding="utf-8").lower().splitlines()
    ids = np.array(
        [[vectors.key_to_index.get(word, most) for word in line.split()] for line in lines if line[0] != ":"]
    )
    unit, right = vectors.get_normed_vectors()[:most], []
    for block in np.array_split(ids[(ids < most).all(axis=1)], 16):
        scores = (unit[block[:, 1]] - unit[block[:, 0]] + unit[block[:, 2]]) @ unit.T
        np.put_along_axis(scores, block[:, :3], -np.inf, axis=1)
        right.append(scores.argmax(axis=1) == block[:, 3])
    return np.concatenate(right).mean()


class Benchmark:
    def __init__(self, corpus, work, seeds, rounds):
        self.corpus, self.work, self.seeds, self.rounds = corpus, work, seeds, rounds
        self.tokens, self.store, self.qualities = work / "tokens.txt", work / "adapt", []
        work.mkdir(parents=True, exist_ok=True)
        if not self.tokens.exists():
            write_tokens(corpus, self.tokens)

    def gensim(self, job, seed):
        vectors, cost = self.work / f"{job}-{seed}.kv", self.work / f"{job}-{seed}.json"
        if not cost.exists():
            measured = run(peer("gensim_train.py", self.tokens, vectors, *SETTINGS[job], SAMPLE, str(seed)))
            cost.write_text(json.dumps(astuple(measured)))
        return Cost(*json.loads(cost.read_text())), KeyedVectors.load(str(vectors))

    def ours(self, job, seed):
        shutil.rmtree(store := self.work / job, ignore_errors=True)
        values = zip(
            ("dimensions", "negatives", "epochs", "sample", "seed"), (*SETTINGS[job], SAMPLE, seed), strict=True
        )
        options = [f"--{name}={value}" for name, value in values]
        cost = run(dsmstore("train", store, self.corpus, "--preset=adapt", f"--learning-rate={RATE}", *options))
        library.open(store).export_vectors(path := self.work / "ours.bin")
        return cost, KeyedVectors.load_word2vec_format(path, binary=True)

    def train(self, job):
        median, vocabularies = {}, set()
        for side, train in {"gensim": self.gensim, "dsmstore": self.ours}.items():
            costs, made = zip(*(train(job, seed) for seed in self.seeds), strict=True)
            median[side] = sorted(costs, key=lambda cost: cost.seconds)[len(costs) // 2]
            vocabularies |= {frozenset(vectors.index_to_key) for vectors in made}
            figures = np.array(list(map(quality, made))).T
            self.qualities.append((job, side, *(f"{row.mean():.3f} ± {np.ptp(row) / 2:.3f}" for row in figures)))
        assert len(vocabularies) == 1
        report(f"`train`, {job}", median["dsmstore"], "gensim, `corpus_file`", median["gensim"])

    def text(self):
        if not (path := self.work / "vectors.txt").exists():
            library.open(self.store).export_vectors(path)
        return path

    def import_(self):
        store, theirs = self.work / "imported", self.work / "imported.kv"
        commands = {
            "ours": dsmstore("vectors", "import", store, self.text()),
            "peer": peer("gensim_import.py", self.text(), theirs),
        }
        costs = race(commands, self.rounds, lambda name: name == "ours" and shutil.rmtree(store, True))
        found = library.open(store).sql("SELECT word, vector FROM embeddings")
        assert np.array_equal(found["vector"].to_numpy(), KeyedVectors.load(str(theirs))[found["word"].to_list()])
        report(f"`vectors import`, {len(found):,} × 300", costs["ours"], "`load_word2vec_format`", costs["peer"])

    def search(self):
        if not (vectors := self.work / "imported.kv").exists():
            self.import_()
        terms, ours, theirs = (self.work / name for name in ("terms.txt", "found.parquet", "found.json"))
        words = [word for word in KeyedVectors.load(str(vectors), mmap="r").index_to_key if word.isalpha()]
        terms.write_text("\n".join(random.Random(0).sample(words, 1000)), encoding="utf-8")
        commands = {
            "ours": dsmstore("discover", self.work / "imported", "--terms", terms, "-m", "embedding", "-o", ours),
            "peer": peer("gensim_search.py", vectors, terms, theirs),
        }
        costs = race(commands, self.rounds)
        expected = [score for answers in json.loads(theirs.read_text(encoding="utf-8")) for _, score in answers]
        np.testing.assert_allclose(pl.read_parquet(ours)["score"], expected, atol=1e-5)
        report("`discover`, 1,000 terms", costs["ours"], "`most_similar`", costs["peer"])


def main():
    jobs = [*SETTINGS, "import", "search"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--work", type=Path, default=HERE / "work" / "embeddings", help="where the vectors go")
    parser.add_argument("--jobs", nargs="*", choices=jobs, default=jobs)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--rounds", type=int, default=3, help="of import and search")
    arguments = parser.parse_args()
    benchmark = Benchmark(arguments.corpus, arguments.work, arguments.seeds, arguments.rounds)
    print("| job | dsmstore | peer | its cost | ratio |\n|---|---|---|---|---|")
    for job in arguments.jobs:
        benchmark.train(job) if job in SETTINGS else benchmark.import_() if job == "import" else benchmark.search()
    if benchmark.qualities:
        print("\n| settings | trainer | WordSim-353 | SimLex-999 | analogies |\n|---|---|---|---|---|")
        print(*(f"| {' | '.join(row)} |" for row in benchmark.qualities), sep="\n")


if __name__ == "__main__":
    main()
