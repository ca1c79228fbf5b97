"""The figures on taxonomies in docs/quality.md, and the time that placing terms takes.

    DSMSTORE_TEST_DATA=DATA python -m benchmarks.taxonomy STORE [--jobs build sort place speed] [--no-prior]

The docs use a store of the wind documents, and with --no-prior one of simplewiki.
"""

import argparse
import random
import tempfile
import time
from pathlib import Path

import polars as pl

import dsmstore
from dsmstore.models.prior.lexicon import wordnet
from dsmstore.taxonomy.settling import settle
from training.folders import data_folder
from training.taxonomy.lists import reported_thesaurus

GOLDS = ("science_eurovoc", "electronics", "home")
WORDNET_GOLDS = ("science_wordnet", "food_wordnet")  # they say nothing about a program that has WordNet


def read_gold(path):
    return pl.read_csv(path, separator="\t", quote_char=None)


def edge_f1(store, path, prior=True):
    """Arrange a gold's terms under its root. The root is the hypernym that is no hyponym and has most children."""
    gold = read_gold(path)
    root = gold.filter(~pl.col("hypernym").is_in(gold["hyponym"].implode()))["hypernym"].mode()[0]
    edges = store.taxonomy(sorted({*gold["hyponym"], *gold["hypernym"]}), root=root, prior=prior)
    return dict(dsmstore.evaluate_taxonomy(gold, edges).rows())["edge_f1"]


def category_accuracy(store, path, examples=0, prior=True):
    """Give each category some random terms of the gold as examples, and sort the rest."""
    gold = read_gold(path).sample(fraction=1, shuffle=True, seed=0)
    is_example = pl.int_range(pl.len()).over("category") < examples
    given, rest = gold.filter(is_example), gold.filter(~is_example)
    categories = sorted(set(gold["category"]))
    edges = store.taxonomy(rest["term"].to_list(), categories=categories, examples=given.rows() or None, prior=prior)
    return dict(dsmstore.evaluate_categories(rest.rows(), edges).rows())["accuracy"]


def build(store, prior):
    for name in GOLDS if prior else (GOLDS[0], *WORDNET_GOLDS):
        yield f"edge F1, {name}", edge_f1(store, data_folder() / f"gold/taxonomies/{name}.tsv", prior)


def sort(store, prior):
    for examples in (0, 5):
        yield (
            f"shop, {examples} examples",
            category_accuracy(store, data_folder() / "gold/categories/shop.tsv", examples, prior),
        )


def place(store, prior):
    for name in ("science", "food"):
        existing, new, gold = (
            data_folder() / f"gold/placement/{name}-{part}.csv" for part in ("existing", "new", "gold")
        )
        yield (
            name,
            *dsmstore.evaluate_placement(gold, store.taxonomy(new, extend=existing, suggest=5, prior=prior))["value"],
        )
    for name in ("physh", "envo"):
        concepts, leaves = reported_thesaurus(name)
        new, old = ([one for one in concepts if (one.label in leaves) == is_new] for is_new in (True, False))
        terms = _table(concept._replace(synonyms=(), broader=()) for concept in new)
        suggestions = store.taxonomy(terms, extend=_table(old), suggest=5, prior=prior)
        yield (
            name,
            *dsmstore.evaluate_placement([(one.label, up) for one in new for up in one.broader], suggestions)["value"],
        )


def speed(store, prior):
    """Seconds to place 1,000 of WordNet's nouns among others, and to apply a decision to 5,000."""
    lexicon = wordnet("en")
    labels = (
        lexicon.synsets.filter(~pl.col("is_name"))
        .sort("descendants", "synset", descending=True)
        .unique("label", keep="first", maintain_order=True)
    )
    new = random.Random(0).sample(labels["label"][50_000:].to_list(), 5000)
    for size in (5_000, 50_000):
        named = labels.head(size).select("synset", "label")
        edges = lexicon.edges.join(named, on="synset").join(named, left_on="parent", right_on="synset")
        start = time.perf_counter()
        store.taxonomy(new[:1000], extend=edges.select("label", "label_right").rows(), additions=True, prior=prior)
        yield f"1,000 terms among {size:,}", time.perf_counter() - start
    with tempfile.TemporaryDirectory() as folder:
        scratch = dsmstore.ingest(
            Path(folder) / "store", {"word": ["a"], "link": ["b"], "context": ["c"], "weight": [1]}
        )
        proposal = scratch.proposal(new, prior=prior)
        for decision in ((new[0], new[1], "accept"), (new[2], new[3], "reject"), (new[4], new[5], "same")):
            decisions, start = scratch.decide([decision]).after, time.perf_counter()
            settle(proposal, decisions)
            yield f"{decision[2]} among 5,000", time.perf_counter() - start


def _table(concepts):
    rows = [(one.label, up, "|".join(one.synonyms), one.definition) for one in concepts for up in one.broader or [""]]
    return pl.DataFrame(rows, dict.fromkeys(("term", "broader", "synonyms", "definition"), pl.String), orient="row")


def main():
    jobs = {job.__name__: job for job in (build, sort, place, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("store", type=Path)
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=jobs)
    parser.add_argument("--prior", action=argparse.BooleanOptionalAction, default=True)
    options = parser.parse_args()
    store = dsmstore.open(options.store)
    for job in options.jobs:
        for name, *values in jobs[job](store, options.prior):
            print(name, *(f"{value:.3g}" for value in values), sep="\t", flush=True)


if __name__ == "__main__":
    main()
