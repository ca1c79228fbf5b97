"""Tagging beside spaCy's PhraseMatcher and flashtext, as whole processes that read one CSV file and write every tag.

    python -m benchmarks.tagging CORPUS.txt.zst FOLDER [--rows 1000000] [--peer-python PYTHON]

A row is 30 words of the corpus, which is read again and again if it is too short. Concepts are WordNet's nouns.
"""

import argparse
import itertools
import sys
from pathlib import Path

import polars as pl
import pyarrow as pa

import dsmstore
from benchmarks import timing
from dsmstore.models.prior.lexicon import wordnet

WORDS = 30
FEW, MANY = 5_000, 100_000
ON_A_FRAME = "import sys, dsmstore, polars; dsmstore.open(sys.argv[1]).tag(polars.read_csv(sys.argv[2]))"


def make_rows(corpus: Path, rows: int, path: Path) -> None:
    words = pa.input_stream(corpus).read(12 * WORDS * rows).decode(errors="ignore").split()
    texts = (" ".join(words[start : start + WORDS]) for start in range(0, len(words), WORDS))
    pl.DataFrame({"text": list(itertools.islice(itertools.cycle(texts), rows))}).with_row_index("id").write_csv(path)


def make_store(concepts: int, store: Path, real: int) -> None:
    """Only the first `real` labels are nouns. The rest are random pairs of those, which the text hardly ever has."""
    labels = wordnet("en").labels["label"].cast(str).unique().sort()
    labels = labels.filter(labels.str.contains("^[A-Za-z][A-Za-z -]+$")).sample(real, seed=0)
    first, second = (labels.sample(2 * concepts, with_replacement=True, seed=seed) for seed in (1, 2))
    labels = pl.concat([labels, first + " " + second]).unique(maintain_order=True).head(concepts)
    store.with_suffix(".txt").write_text("\n".join(labels))
    tree = store.with_suffix(".csv")
    pl.DataFrame({"term": labels, "broader": [None] * 50 + [labels[at % 50] for at in range(50, concepts)]}).write_csv(
        tree
    )
    dsmstore.build(store, pl.DataFrame({"text": ["A cat is an animal."]})).taxonomy(extend=tree, k=0, save=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--peer-python", default=sys.executable, help="one that has spacy and flashtext")
    options = parser.parse_args()
    folder = options.folder
    folder.mkdir(exist_ok=True)
    if not (rows := folder / f"rows-{options.rows}.csv").exists():
        make_rows(options.corpus, options.rows, rows)
    for name, concepts, real in ((str(FEW), FEW, FEW), (str(MANY), MANY, MANY), ("padded", MANY, FEW)):
        if not (folder / name).exists():
            make_store(concepts, folder / name, real)
    few, out = folder / str(FEW), folder / "tags.parquet"
    peer = [options.peer_python, timing.HERE / "peers" / "phrase_matchers.py"]
    commands = {
        "tag": timing.dsmstore("tag", few, rows, "-o", out),
        "100,000 concepts, as many tags": timing.dsmstore("tag", folder / "padded", rows, "-o", out),
        "100,000 concepts, 20 times the tags": timing.dsmstore("tag", folder / str(MANY), rows, "-o", out),
        "tag() in SQL": timing.dsmstore("sql", few, f"SELECT id, tag(text) FROM '{rows}'", "-o", out),
        "Store.tag": [sys.executable, "-c", ON_A_FRAME, few, rows],
        **{name: [*peer, name, few.with_suffix(".txt"), rows] for name in ("flashtext", "spacy")},
    }
    timing.run(commands["tag"])  # compiles the kernels
    costs = timing.race(commands, options.rounds)
    for name in list(costs)[1:]:
        timing.report("tag", costs["tag"], name, costs[name])


if __name__ == "__main__":
    main()
