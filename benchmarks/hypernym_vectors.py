"""How well each kind of embedding finds hypernyms, on a task of SemEval-2018 Task 9.

    python benchmarks/hypernym_vectors.py CORPUS SEMEVAL/2B.music [--jobs adapt defaults held-out]

adapt and defaults score the training split, and train on no gold: the known pairs are the corpus's own is-a tuples.
held-out gives four fifths of the gold pairs to each method as its taxonomy, and tests on the rest.
Embeddings are kept in --work and used again.
"""

import argparse
from pathlib import Path

import polars as pl
from sklearn.metrics import average_precision_score
from timing import HERE

import dsmstore

HELD_OUT = 0.2


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


class Task:
    def __init__(self, corpus, prefix, work):
        self.corpus, self.name = corpus, prefix.suffix[1:]
        self.terms, self.gold, self.vocabulary = (
            Path(f"{prefix}.{part}.txt") for part in ("training.data", "training.gold", "vocabulary")
        )
        self.listed = [self.terms, self.vocabulary]
        work.mkdir(parents=True, exist_ok=True)
        if not (path := work / self.name).exists():
            dsmstore.extract(path, corpus, terms=self.listed, contexts="none")
        self.store = dsmstore.open(path)

    def trained(self, name, *corpora, **options):
        if self.store.info().filter(kind="embedding", name=name).is_empty():
            self.store.train(*corpora, name=name, **options)
        return name

    def plain(self):
        return self.trained("default", self.corpus, terms=self.listed, preset="topical")

    def report(self, title, embedding, method, **options):
        answers = self.store.discover(self.terms, method, embedding=embedding, semeval=True, **options)["answers"]
        values = dsmstore.evaluate_semeval(self.gold, answers)["value"]
        row(self.name, title, f"`{method}`", *(f"{v:.2f}" for v in values), f"{(answers.list.len() > 0).mean():.0%}")

    def adapt(self):
        for method in ("sgns", "hypervec"):
            self.report(method, self.trained(f"adapt-{method}", self.corpus, preset="adapt", method=method), "adapt")

    def defaults(self):
        self.store.retrofit(init=self.plain())
        for name in ("default", "retrofit"):
            self.report(name, name, "embedding", k=15, candidates=self.vocabulary)

    def pairs(self):
        terms, golds = (path.read_text(encoding="utf-8").lower().splitlines() for path in (self.terms, self.gold))
        pairs = {(t.split("\t")[0], v) for t, gold in zip(terms, golds, strict=True) for v in gold.split("\t")}
        return pl.DataFrame(sorted(pair for pair in pairs if pair[0] != pair[1]), ["hyponym", "hypernym"], orient="row")

    def held_out(self):
        pairs = self.pairs().sample(fraction=1, shuffle=True, seed=0)
        unseen, known = pairs[: int(HELD_OUT * len(pairs))], pairs[int(HELD_OUT * len(pairs)) :]
        given = {"terms": self.listed, "taxonomy": known}
        self.store.retrofit(known, init=self.plain(), name="fitted")
        names = {
            "skip-gram": "default",
            "HyperVec": self.trained("hypervec", self.corpus, method="hypervec", **given),
            "HyperVec, `--init`": self.trained("refined", self.corpus, method="hypervec", init="default", **given),
            "retrofitting": "fitted",
            "walks": self.trained("walks", method="walks", taxonomy=known),
        }
        for name in ("default", "walks"):  # so that every method has a vector for both words
            words = self.store.sql("SELECT word FROM embeddings", embedding=name)["word"].implode()
            unseen = unseen.filter(pl.all_horizontal(pl.all().is_in(words)))
        # The wrong pairs have the same words, so nothing is gained by knowing which hypernyms are common.
        wrong = unseen.with_columns(pl.col("hypernym").shuffle(0)).join(pairs, pairs.columns, "anti")
        print(f"{len(known):,} known pairs, {len(unseen):,} held out, {len(wrong):,} wrong.")
        for title, name in names.items():
            right, other, turned = (
                self.store.score(some.rows(), "embedding,hyperscore", embedding=name)
                for some in (unseen, wrong, unseen.select("hypernym", "hyponym"))
            )
            labels = [True] * len(right) + [False] * len(other)
            precision = average_precision_score(labels, [*right["embedding"], *other["embedding"]])
            row(self.name, title, f"{precision:.3f}", f"{(right['hyperscore'] > turned['hyperscore']).mean():.0%}")


def main():
    jobs = ["adapt", "defaults", "held-out"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("task", type=Path, help="the start of the task's file names")
    parser.add_argument("--work", type=Path, default=HERE / "work" / "hypernym-vectors", help="where the stores go")
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=jobs)
    arguments = parser.parse_args()
    task = Task(arguments.corpus, arguments.task, arguments.work)
    for job in arguments.jobs:
        getattr(task, job.replace("-", "_"))()


if __name__ == "__main__":
    main()
