"""The share of labelled is-a statements that the patterns find.

    dsmstore extract STORE CORPUS --contexts none --sentences 100
    python benchmarks/isa_recall.py STORE CORPUS [--missed]

isa-statements.tsv has the pairs that 500 random sentences of each English corpus state, model-labelled, with each
sentence's place in bytes. A pair is found if its sentence gave the hypernym's last word, with a hyponym that ends in
the labelled one.
"""

import argparse
import csv
import re
from collections import defaultdict
from pathlib import Path

import pyarrow as pa

import dsmstore

LABELS = Path(__file__).with_name("isa-statements.tsv")


def stems(text):
    """Neither punctuation nor number tells two phrases apart."""
    return [re.sub("(ies|y|e?s|e)$", "", word) for word in re.findall(r"\w+", text.lower())]


def is_found(label, sentence, stated):
    hyponym, words = stems(label["hyponym"]), " ".join(stems(sentence))
    found = stated[hyponym[-1], stems(label["hypernym"])[-1]]
    return any(own[-len(hyponym) :] == hyponym and " ".join(stems(quote)) in words for own, quote in found)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("store", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--missed", action="store_true", help="list the statements that were not found")
    options = parser.parse_args()
    text, name = pa.input_stream(options.corpus).read(), options.corpus.name.split(".")[0]
    with LABELS.open(encoding="utf-8") as file:
        labels = [row for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE) if row["corpus"] == name]
    stated = defaultdict(list)
    rows = dsmstore.open(options.store).sql("SELECT hyponym, hypernym, sentence FROM sentences").rows()
    for hyponym, hypernym, quote in rows:
        if (narrow := stems(hyponym)) and (broad := stems(hypernym)):
            stated[narrow[-1], broad[-1]].append((narrow, quote))
    found = 0
    for label in labels:
        sentence = text[int(label["start"]) : int(label["stop"])].decode()
        found += (hit := is_found(label, sentence, stated))
        if options.missed and not hit:
            print(f"{label['hyponym']} → {label['hypernym']}: {sentence}")
    print(f"{name}: {found} of {len(labels)} statements, {found / len(labels):.0%}")


if __name__ == "__main__":
    main()
