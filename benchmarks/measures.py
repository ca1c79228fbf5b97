"""Ingest, score and discover against their peers, as whole processes.

    python benchmarks/measures.py TUPLES.tsv [--weighting lmi] [--all] [--rounds 3] [--jobs ingest score ...]

TUPLES.tsv is an uncompressed file of word, link, context and weight. Pairs and terms are read from
TUPLES.pairs.tsv and TUPLES.terms.txt, or else drawn at random. Every job checks that the answers agree.
"""

import argparse
import random
import shutil
import sys
from pathlib import Path

import numpy as np
import polars as pl
from timing import HERE, dsmstore, peer, race, report, run

JOBS = ("ingest", "score", "discover", "own", "single", "help")
FIVE = ["cosine", "weedsprec", "cosweeds", "clarkede", "invcl"]
OWN = {
    "root": "sum(sqrt(hyponym_weight * hypernym_weight)) / hyponym_total",
    "harmonic": "sum(2 * hyponym_weight * hypernym_weight / (hyponym_weight + hypernym_weight)) / hyponym_total",
    "covered": "sum(hyponym_weight) FILTER (WHERE hypernym_weight >= hyponym_weight) / hyponym_total",
    "divergence": "-sum(hyponym_weight * ln(hyponym_weight / hypernym_weight)) / hyponym_total",
    "shares": "sum(least(hyponym_weight / hyponym_total, hypernym_weight / hypernym_total))",
    "ranks": "sum(1 / (hyponym_rank + hypernym_rank))",
}


class Benchmark:
    def __init__(self, tuples, work, weighting, rounds):
        self.tuples, self.work, self.weighting, self.rounds = tuples, work, weighting, rounds
        self.store, self.matrix = work / "store", work / "matrix.npz"
        work.mkdir(parents=True, exist_ok=True)

    def ingest(self):
        commands = {
            "ours": dsmstore("ingest", self.store, self.tuples, "--memory-limit", "4GB"),
            "peer": peer("scipy_ingest.py", self.tuples, self.matrix),
        }
        costs = race(commands, self.rounds, lambda name: name == "ours" and shutil.rmtree(self.store, True))
        assert self.query("SELECT sum(features) FROM words").item() == np.load(self.matrix)["indptr"][-1]
        report("`ingest`", costs["ours"], "pandas, SciPy", costs["peer"])
        stored, given = sum(path.stat().st_size for path in self.store.rglob("*.*")), self.tuples.stat().st_size
        print(f"| size on disk | {stored / 1e6:,.0f} MB | the TSV | {given / 1e6:,.0f} MB | {given / stored:.1f}× |")
        if self.weighting:  # the other jobs read the same weights on both sides
            run(dsmstore("space", self.store, "default", "--weighting", self.weighting))
            self.query("FROM features").write_csv(self.work / "weighted.tsv", separator="\t", include_header=False)
            run(peer("scipy_ingest.py", self.work / "weighted.tsv", self.matrix))
        run(peer("scipy_transpose.py", self.matrix))

    def score(self, pairs=None, job="`score`, {:,} pairs"):
        ours, theirs = self.work / "scores.parquet", self.work / "scores.npy"
        given = pairs.read_text().strip().split("\t") if pairs else ["--pairs", self.inputs()[0]]
        costs = self.race(
            ours=dsmstore("score", self.store, *given, "-o", ours),
            peer=peer("scipy_score.py", self.matrix, pairs or self.inputs()[0], theirs),
        )
        np.testing.assert_allclose(pl.read_parquet(ours)[FIVE].to_numpy(), np.load(theirs), atol=1e-6)
        report(job.format(len(np.load(theirs))), costs["ours"], "SciPy", costs["peer"])

    def discover(self, every_word=False, k=10):
        terms = "all" if every_word else self.inputs()[1]
        given = [*(["--all"] if every_word else ["--terms", terms]), "-k", str(k)]
        peers = {"sparse_dot_topn": "topn", "SciPy": "scipy"}
        costs = self.race(
            **{measure: self.search(given, measure) for measure in ("cosine", "invcl")},
            **{
                name: peer("sparse_topk.py", way, self.matrix, terms, self.work / way, str(k))
                for name, way in peers.items()
            },
        )
        for way in peers.values():
            self.check_search(self.work / f"{way}.npz")
        fastest = min(peers, key=lambda name: costs[name].seconds)
        for measure in ("cosine", "invcl"):
            job = f"`discover`, {'all words' if every_word else '1,000 terms'}, {measure}" + f", k = {k:,}" * (k != 10)
            report(job, costs[measure], f"{fastest}, cosine", costs[fastest])

    def own(self):
        """Sums that a user wrote, beside invcl. It shows CPU times and their ratio, which should be 2 at most."""
        given = ["--terms", self.inputs()[1], "--any-pos", "-o", self.work / "own.parquet"]
        measures = {"invcl": "invcl"} | OWN
        costs = self.race(
            **{name: dsmstore("discover", self.store, *given, "-m", one) for name, one in measures.items()}
        )
        for name in OWN:
            ours, invcl = costs[name].cpu_seconds, costs["invcl"].cpu_seconds
            print(f"| `discover`, 1,000 terms, {name} | {ours:.2f} s | invcl | {invcl:.2f} s | {ours / invcl:.1f}× |")

    def single(self):
        word, other = self.inputs()[0].read_text().splitlines()[0].split("\t")
        (pair := self.work / "pair.tsv").write_text(f"{word}\t{other}\n")
        self.score(pair, "one `score`")
        (term := self.work / "term.txt").write_text(word)
        theirs = peer("sparse_topk.py", "scipy", self.matrix, term, self.work / "one")
        costs = self.race(ours=self.search([word], "cosine"), peer=theirs)
        self.check_search(self.work / "one.npz")
        report("one `discover`", costs["ours"], "SciPy", costs["peer"])
        query = f"SELECT link, context, weight FROM features WHERE word = '{word.replace(chr(39), chr(39) * 2)}'"
        files = [self.work / f"{side}.tsv" for side in ("ours", "theirs")]
        costs = self.race(
            ours=dsmstore("sql", self.store, query, "-o", files[0]),
            peer=peer("scipy_features.py", self.matrix, word, files[1]),
        )
        ours, theirs = ({line.rsplit("\t", 1)[0] for line in file.read_text().splitlines()} for file in files)
        assert ours - {"link\tcontext"} == theirs
        report("one `features` lookup", costs["ours"], "SciPy", costs["peer"])

    def help(self):
        costs = self.race(ours=dsmstore("--help"), peer=[sys.executable, "-c", "import duckdb"])
        report("`--help`", costs["ours"], "`import duckdb`", costs["peer"])

    def race(self, **commands):
        race(commands, 1)  # untimed: it fills the page cache, and compiles the kernels
        return race(commands, self.rounds)

    def search(self, given, measure):
        return dsmstore(
            "discover", self.store, *given, "--any-pos", "-m", measure, "-o", self.work / f"{measure}.parquet"
        )

    def check_search(self, path):
        """The peers add in single precision and break ties their own way, so the ranked scores are compared."""
        theirs = np.load(path)
        ranked = np.sort(theirs["scores"])[:, ::-1]
        ours = pl.read_parquet(self.work / "cosine.parquet")
        row_of = {term: row for row, term in enumerate(theirs["terms"].tolist())}
        scores = np.zeros(ranked.shape)
        scores[ours["term"].replace_strict(row_of), ours["rank"] - 1] = ours["score"]
        np.testing.assert_allclose(scores, ranked, atol=1e-4)

    def query(self, sql):
        run(dsmstore("sql", self.store, sql, "-o", self.work / "query.parquet"))
        return pl.read_parquet(self.work / "query.parquet")

    def common_words(self):
        words = self.query("SELECT word FROM words WHERE features > 0 ORDER BY features DESC, word")["word"].to_list()
        return words[: len(words) // 2]

    def inputs(self):
        """14,600 pairs in the shape of BLESS, and 1,000 terms, among the commoner half of the words."""
        given = self.tuples.with_suffix(".pairs.tsv"), self.tuples.with_suffix(".terms.txt")
        if all(path.exists() for path in given):
            return given
        draw, common = random.Random(1).sample, self.common_words()
        relata, pairs, terms = draw(common, min(4500, len(common))), self.work / "pairs.tsv", self.work / "terms.txt"
        pairs.write_text("".join(f"{u}\t{v}\n" for u in draw(common, 200) for v in draw(relata, 73)))
        terms.write_text("".join(f"{term}\n" for term in draw(common, 1000)))
        return pairs, terms


def main(kind=Benchmark, jobs=JOBS, description=__doc__):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tuples", type=Path, nargs="+")
    parser.add_argument("--work", type=Path, default=HERE / "work", help="where the stores and matrices go")
    parser.add_argument("--weighting", help="the weighting to score and search with; ingest is timed without one")
    parser.add_argument("--all", action="store_true", help="also search with every word as a term")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--jobs", nargs="*", choices=jobs, default=jobs, help="the others need ingest to have run")
    arguments = parser.parse_args()
    for tuples in arguments.tuples:
        benchmark = kind(tuples, arguments.work / tuples.stem, arguments.weighting, arguments.rounds)
        print(f"\n{tuples.name}\n\n| job | dsmstore | peer | its cost | ratio |\n|---|---|---|---|---|")
        for job in arguments.jobs:
            getattr(benchmark, job)()
        if arguments.all:
            benchmark.discover(every_word=True)


if __name__ == "__main__":
    main()
