"""The figures on taxonomies in docs/quality.md and docs/benchmarks.md.

    python benchmarks/taxonomy.py DATA STORE [--jobs build place speed]

STORE is a store of simplewiki. Run it before and after `vectors encode`, for the figures without and with an encoder.
"""

import argparse
import random
import re
import tempfile
from dataclasses import replace
from pathlib import Path

import polars as pl
import taxonomy_data as golds
from discovery import header, row
from timing import dsmstore as command
from timing import race

import dsmstore


def metric(table, name):
    return dict(table.rows())[name]


def edges_of(concepts):
    return [(concept.label, parent) for concept in concepts for parent in concept.broader]


def table_of(concepts):
    rows = [
        (one.label, parent, "|".join(one.synonyms), one.definition)
        for one in concepts
        for parent in one.broader or [""]
    ]
    return pl.DataFrame(rows, dict.fromkeys(("term", "broader", "synonyms", "definition"), pl.String), orient="row")


def head(term, labels):
    """Its longest listed ending, in whole words."""
    words = term.lower().split()
    return next((labels[end] for at in range(1, len(words)) if (end := " ".join(words[at:])) in labels), None)


def first_mention(concept, labels):
    words = re.findall(r"[\w-]+", (concept.definition or "").lower().removeprefix(concept.label.lower()))
    spans = (" ".join(words[at : at + size]) for at in range(len(words)) for size in range(6, 0, -1))
    return next((labels[span] for span in spans if span in labels), None)


def build(data, store):
    header("gold", "heads", "edge F1", "ancestor F1")
    for name in golds.GOLDS:
        gold = golds.gold(data, name)
        labels, right = {one.label.lower(): one.label for one in gold.concepts}, edges_of(gold.concepts)
        heads = dsmstore.evaluate_taxonomy(right, [(term, head(term, labels)) for term in labels.values()])
        ours = dsmstore.evaluate_taxonomy(right, store.taxonomy(labels.values(), root=gold.root))
        row(name, metric(heads, "edge_f1"), metric(ours, "edge_f1"), metric(ours, "ancestor_f1"))


def place(data, store):
    header("thesaurus", "baseline", "accuracy", "MRR", "hit@5")
    for name in ("science", "food"):
        existing, new, gold = (data / f"gold/placement/{name}-{part}.csv" for part in ("existing", "new", "gold"))
        row(name, "", *dsmstore.evaluate_placement(gold, store.taxonomy(new, extend=existing, suggest=5))["value"])
    for name in golds.THESAURI:
        whole, leaves = golds.thesaurus(data, name)
        new = [concept for concept in whole.concepts if concept.label in leaves]
        old = [concept for concept in whole.concepts if concept.label not in leaves]
        labels = {label.lower(): concept.label for concept in old for label in concept.labels}
        guesses = [(one.label, first_mention(one, labels) or head(one.label, labels)) for one in new]
        terms = table_of(replace(concept, synonyms=(), broader=()) for concept in new)
        ours = dsmstore.evaluate_placement(edges_of(new), store.taxonomy(terms, extend=table_of(old), suggest=5))
        row(name, metric(dsmstore.evaluate_placement(edges_of(new), guesses), "accuracy"), *ours["value"])


def speed(data, store):
    """The thesaurus is WordNet's nouns, without their definitions. The new terms are leaves."""
    header("1,000 terms", "time, memory")
    concepts = [
        concept
        for branch in golds.WordNet(golds.WORDNET).branches(1, 10**6, random.Random(0))
        for concept in branch.concepts
    ]
    parents = {parent for concept in concepts for parent in concept.broader}
    new = set(random.Random(0).sample([one.label for one in concepts if one.label not in parents], 1000))
    old = [replace(concept, definition=None) for concept in concepts if concept.label not in new]
    with tempfile.TemporaryDirectory() as folder:
        (terms := Path(folder, "terms.txt")).write_text("\n".join(sorted(new)))
        commands = {"discover": command("discover", store.path, "--terms", terms)}
        for size in (5_000, 50_000):
            kept = {concept.label for concept in old[:size]}
            table_of(
                golds.without(golds.Hierarchy("", old), lambda one, kept=kept: one.label not in kept).concepts
            ).write_csv(path := Path(folder, f"{size}.csv"))
            arguments = "--terms", terms, "--extend", path, "--additions"
            commands[f"placed among {size:,}"] = command("taxonomy", store.path, *arguments)
        for name, cost in race(commands, 1).items():
            row(name, cost)


def main():
    jobs = {job.__name__: job for job in (build, place, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with gold/ and thesauri/")
    parser.add_argument("store", type=Path)
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=jobs)
    arguments = parser.parse_args()
    for name in arguments.jobs:
        jobs[name](arguments.data, dsmstore.open(arguments.store))


if __name__ == "__main__":
    main()
