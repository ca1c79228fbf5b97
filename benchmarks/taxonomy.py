"""The figures on taxonomies in docs/quality.md and docs/benchmarks.md.

    python benchmarks/taxonomy.py DATA STORE [--jobs build place speed]

STORE is a store of simplewiki. Run it before and after `vectors encode`, for the figures without and with an encoder.
"""

import argparse
import random
import re
import tempfile
from pathlib import Path

import polars as pl
import taxonomy_data as golds
from discovery import header, row
from timing import dsmstore as command
from timing import race
from wordnet_nouns import USUAL_FOLDER

import dsmstore

SIZES = (5_000, 50_000)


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
        terms = table_of(concept._replace(synonyms=(), broader=()) for concept in new)
        ours = dsmstore.evaluate_placement(edges_of(new), store.taxonomy(terms, extend=table_of(old), suggest=5))
        row(name, metric(dsmstore.evaluate_placement(edges_of(new), guesses), "accuracy"), *ours["value"])


def write_large(folder):
    """1,000 leaves of WordNet's nouns, and thesauri of the most general of the rest, without definitions."""
    chance = random.Random(0)
    concepts = next(golds.WordNet(USUAL_FOLDER).branches(1, 10**6, chance)).concepts
    parents = {parent for concept in concepts for parent in concept.broader}
    new = set(chance.sample([concept.label for concept in concepts if concept.label not in parents], 1000))
    (folder / "terms.txt").write_text("\n".join(sorted(new)))
    old = sorted((one for one in concepts if one.label not in new), key=lambda one: one.label not in parents)
    for size in SIZES:
        kept = {concept.label for concept in old[:size]}
        rows = [(one.label, up) for one in old[:size] for up in [up for up in one.broader if up in kept] or [None]]
        pl.DataFrame(rows, ["term", "broader"], orient="row").write_csv(folder / f"{size}.csv")


def speed(data, store):
    header("1,000 terms", "time, memory")
    with tempfile.TemporaryDirectory() as name:
        write_large(folder := Path(name))
        terms = "--terms", folder / "terms.txt"
        commands = {"discover": command("discover", store.path, *terms)}
        for size in SIZES:
            extending = "--extend", folder / f"{size}.csv", "--additions"
            commands[f"placed among {size:,}"] = command("taxonomy", store.path, *terms, *extending)
        for job, cost in race(commands, 1).items():
            row(job, cost)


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
