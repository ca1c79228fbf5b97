"""The figures of hybrid in docs/quality.md, as Markdown tables, and its reliability plot.

    python -m benchmarks.discovery [--jobs fields everyday aids hyponyms semeval examples few ...]

It reads the data and keeps the stores as `python -m training` does. Unless a table says so, the prior is off.
"""

import argparse
import random
import tempfile
from collections import Counter
from functools import lru_cache
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import average_precision_score

import dsmstore
from training.folders import data_folder, work_folder
from training.hybrid.golds import HELD_OUT_SUBJECTS, PAIRS, SUITE, Golds, WordNet, field_terms, is_for_tuning
from training.hybrid.stores import ENCODED, Stores

opened = lru_cache(1)(dsmstore.open)

TASKS = ("medical", "music")
MEASURES = ["hybrid", "invcl"]
STORES = {
    "everyday": "simplewiki",
    "tenth": "a tenth of it",
    "hundredth": "a hundredth of it",
    "demo": "the demo",
    "tuples": "tuples and patterns, no vectors",
    "tuples-alone": "those tuples alone",
    "hearst": "hearst-counts alone",
    "wind": "wind energy, never fitted on",
}
CATEGORIES = """
    animal bird building cheese city clothing color country disease drink emotion fish flower food fruit furniture game
    insect instrument language metal planet profession religion sport tool tree vegetable vehicle weapon
"""
SURE, LEAST_IN_BIN = 0.8, 20
PLOT = Path(__file__).parents[1] / "docs" / "reliability.png"


class Data(Golds):
    def __init__(self, folder, stores):
        super().__init__(folder)
        self.store = Stores(folder, stores).path


def row(*cells):
    print("|", " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def header(*names):
    print()
    row(*names)
    print("|---" * len(names) + "|")


def mean_ap(gold, answers, chosen=None):
    kept = [pair for at, pair in enumerate(zip(gold, answers, strict=True)) if chosen is None or chosen[at]]
    return dsmstore.evaluate_semeval(*map(list, zip(*kept, strict=True)))["value"][0]


def answer(data, task, terms, method=None, prior=False, **options):
    store, candidates = opened(data.store(task)), data.semeval_file(task.removesuffix(ENCODED), "vocabulary")
    return store.discover(list(terms), method, 15, candidates=candidates, semeval=True, prior=prior, **options)[
        "answers"
    ].to_list()


def commonest(gold):
    return [word for word, _ in Counter(word for line in gold for word in line).most_common(15)]


def judged(store, gold, terms=None, prior=False, **options):
    """The top ten of each term, with `is_right`."""
    found = store.discover(terms or list(gold), prior=prior, **options).drop_nulls()
    return found.with_columns(
        is_right=np.array([v.lower().removesuffix("-n") in gold[u] for u, v in found["term", "hypernym"].rows()])
    )


def precisions(found, terms):
    """P@1 and P@3, the share of first places that the commonest first answer takes, and the sure answers' record."""
    at = [found.filter(pl.col("rank") <= k)["is_right"].sum() / (k * terms) for k in (1, 3)]
    firsts, sure = Counter(found.filter(rank=1)["hypernym"]), found.filter(pl.col("score") >= SURE)["is_right"]
    return *at, max(firsts.values()) / terms, f"{sure.mean() or 0:.2f} of {len(sure)}"


def nouns_of(data, store):
    """The held-out everyday nouns that a store has."""
    gold = data.everyday_nouns()
    found = store.score([(noun, noun) for noun in gold], "hearst" if "hearst" in store.path.name else "cosine")
    return {noun: gold[noun] for noun in found.filter(pl.col("missing").is_null())["hyponym"]}


def everyday(data):
    header("store", "nouns", "P@1", "P@3", "commonest first answer", f"right at {SURE} or more")
    answers = {}
    for name, label in STORES.items():
        store = dsmstore.open(data.store(name))
        answers[label] = judged(store, gold := nouns_of(data, store))
        row(label, len(gold), *precisions(answers[label], len(gold)))
    plot_reliability(answers)


def plot_reliability(answers):
    from matplotlib.figure import Figure

    figure = Figure((6.4, 4.8), layout="constrained")
    axes = figure.add_subplot(xlabel="score", ylabel="share that WordNet lists", xlim=(0, 1), ylim=(0, 1))
    axes.plot([0, 1], [0, 1], color="0.7", linestyle="--")
    for label, found in answers.items():
        bins = found.group_by(bin=(pl.col("score") * 5).floor()).agg(pl.mean("score", "is_right"), pl.len())
        bins = bins.filter(pl.col("len") >= LEAST_IN_BIN).sort("bin")
        axes.plot(bins["score"], bins["is_right"], marker="o", markersize=4, label=label)
    axes.legend(frameon=False, fontsize=9)
    figure.savefig(PLOT, dpi=110)


def aids(data):
    """A small store's nouns, with each thing that a question can bring."""
    header("music, a thirtieth", "P@1", "P@3", "commonest first answer", f"right at {SURE} or more")
    store = dsmstore.open(data.store("small-music"))
    gold = nouns_of(data, store)
    defined = {"term": list(gold), "definition": list(map(WordNet().gloss, gold))}
    ways = {"alone": {}, "--background": {"background": data.store("everyday")}, "definitions": {"terms": defined}}
    for name, options in ways.items():
        row(name, *precisions(judged(store, gold, **options), len(gold)))


def rejections(data):
    """The top three answers to the tuning half are marked by the gold, as a reviewer would, and given as examples."""
    header("MAP, held out", "no examples", "the false ones", "the true ones", "both")
    for task in ("medical", "music"):
        known = {term: line for term, line in data.semeval(task) if is_for_tuning(term)}
        firsts = zip(known, answer(data, task, known), strict=True)
        marked = [(term, word, word in known[term]) for term, words in firsts for word in words[:3]]
        terms, gold = zip(*(one for one in data.semeval(task) if one[0] not in known), strict=True)
        sets = None, [one for one in marked if not one[2]], [one for one in marked if one[2]], marked
        row(task, *(mean_ap(gold, answer(data, task, terms, examples=some)) for some in sets))


def hyponyms(data):
    """The lists are for reading. WordNet lacks most phrases and names, so its share is a floor."""
    header("category", "listed in WordNet", "top ten")
    found, wordnet = (
        dsmstore.open(data.store("everyday")).discover(CATEGORIES.split(), hyponyms=True, prior=False),
        WordNet(),
    )
    for category, words in found.group_by("term", maintain_order=True).agg("hyponym").rows():
        row(category, sum(category in wordnet.hypernyms(word) for word in words), ", ".join(words))


def semeval(data):
    header("MAP", "prior", "held-out half", "whole split", "most frequent hypernyms")
    ways = [*product(TASKS, ("", ENCODED), [False]), *product(TASKS, [""], [True]), ("english", "", False)]
    for task, ending, prior in ways:
        terms, gold = zip(*data.semeval(task), strict=True)
        found = answer(data, task + ending, terms, prior=prior)
        held_out = mean_ap(gold, found, [not is_for_tuning(term) for term in terms])
        row(task + ending, prior, held_out, mean_ap(gold, found), mean_ap(gold, [commonest(gold)] * len(gold)))


def fields(data):
    """The model-labelled terms of the small stores whose labels no model was fitted on."""
    header("store", "prior", "terms", "P@1", "P@3", "commonest first answer", f"right at {SURE} or more")
    wordnet = WordNet()
    for name, prior in product(HELD_OUT_SUBJECTS, (False, True)):
        gold = {term: above for term, above in field_terms(name, wordnet).items() if above}
        row(name, prior, len(gold), *precisions(judged(opened(data.store(name)), gold, prior=prior), len(gold)))


def examples(data):
    """Ten folds, scored from the spellings that `discover` gives, so that the halves can be told apart."""
    header("MAP, ten folds", "held-out half", "whole split", "most frequent hypernyms")
    for task in ("medical", "music"):
        rows = data.semeval(task)
        random.Random(0).shuffle(rows)
        terms, gold, answers, baseline = [], [], [], []
        for fold in range(10):
            known = tuple(map(list, zip(*(one for at, one in enumerate(rows) if at % 10 != fold), strict=True)))
            asked, right = zip(*rows[fold::10], strict=True)
            terms, gold = [*terms, *asked], [*gold, *right]
            answers += answer(data, task + ENCODED, asked, examples=known)
            baseline += [commonest(known[1])] * len(asked)
        held_out = mean_ap(gold, answers, [not is_for_tuning(term) for term in terms])
        row(task + ENCODED, held_out, mean_ap(gold, answers), mean_ap(gold, baseline))


def few(data):
    """The held-out half, answered with some examples from the other half."""
    header("MAP with examples", "0", "10", "50", "200")
    for task in ("medical", "music"):
        rows = data.semeval(task)
        random.Random(0).shuffle(rows)
        known = [one for one in rows if is_for_tuning(one[0])]
        terms, gold = zip(*(one for one in rows if not is_for_tuning(one[0])), strict=True)
        sets = [tuple(map(list, zip(*known[:size], strict=True))) or None for size in (0, 10, 50, 200)]
        row(task, *(mean_ap(gold, answer(data, task, terms, examples=some)) for some in sets))


def pairs(data):
    header("AP", *MEASURES)
    for source, name in [*product(["tuples"], PAIRS), ("everyday", "bless")]:
        store, lines = opened(data.store(source)), data.rows(name)
        for part, kept in (("held-out half", [one for one in lines if not is_for_tuning(one[0])]), ("whole", lines)):
            with tempfile.TemporaryDirectory() as folder:
                (path := Path(folder, "gold.tsv")).write_text("".join("\t".join(line) + "\n" for line in kept))
                values = [average_precision(store, name, path, measure) for measure in MEASURES]
            row(f"{name}, {source}, {part}", *values)


def average_precision(store, name, path, measure):
    if name == "bless":
        return store.evaluate_bless(path, measure).filter(measure=measure)["hyper"].item()
    return store.evaluate_pairs(path, measure, samples=0).filter(measure=measure, metric="ap")["value"].item()


def suite(data):
    """A pair with an unknown word comes last."""
    header("AP from hearst-counts", *SUITE)
    store, parts = dsmstore.open(data.store("hearst")), {"held-out half": [], "whole": []}
    for name in SUITE:
        rows = data.pairs(f"suite/{name}")
        scores = store.score([pair[:2] for pair in rows], "hybrid", prior=False)["hybrid"].fill_null(-1).to_numpy()
        right, held_out = np.array([[is_true, not is_for_tuning(term)] for term, _, is_true in rows]).T
        parts["held-out half"].append(average_precision_score(right[held_out], scores[held_out]))
        parts["whole"].append(average_precision_score(right, scores))
    for part, values in parts.items():
        row(part, *values)


def main():
    every = fields, everyday, aids, hyponyms, semeval, examples, few, rejections, pairs, suite
    jobs = {job.__name__: job for job in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=jobs)
    arguments = parser.parse_args()
    for name in arguments.jobs:
        jobs[name](Data(data_folder(), work_folder("hybrid") / "stores"))


if __name__ == "__main__":
    main()
