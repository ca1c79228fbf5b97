"""Measure term finding on ACTER, with each field left out of the fitting in turn; or fit the network on all of them.

    python benchmarks/fit_terms.py DATA [--write]

DATA has documents/LANGUAGE-FIELD/*.txt and gold/terms/LANGUAGE-FIELD.tsv. A field is left out in both languages,
since some of their texts are translations. `--write` replaces dsmstore/extraction/terms/weights.tsv.
"""

import argparse
import itertools
import tempfile
import warnings
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from dsmstore.extraction.terms.candidates import count_candidates
from dsmstore.extraction.terms.features import Features
from dsmstore.extraction.terms.finding import find_terms
from dsmstore.extraction.terms.network import WEIGHTS, Network
from dsmstore.extraction.terms.pooling import writings_of
from dsmstore.extraction.terms.words import Words
from dsmstore.extraction.tokenised import Tokenised
from dsmstore.formats.arrays import to_texts
from dsmstore.formats.documents.blocks import MOST_BYTES, Block, Document, gathered
from dsmstore.formats.documents.unwrapping import unwrap
from dsmstore.language.definition import load_language
from dsmstore.resources import Resources

LANGUAGES, FIELDS = ("en", "fr"), ("corp", "equi", "wind")
NETWORKS, UNITS, EPOCHS, L2_PENALTY = 8, 16, 15, 1.0  # the networks' logits are averaged, which makes one wider network
NEGATIVES_KEPT = 1 / 3


def tokenised(files, language, scratch):
    text = Tokenised(load_language(language), scratch, Resources(1, 1 << 30))
    blocks = (
        Block(unwrap(file.read_bytes(), language), False, file.name, 0, [Document(file.name, number)])
        for number, file in enumerate(files)
    )
    text.add("corpus", text.split(gathered(blocks, MOST_BYTES)))
    return text


def examples(text, gold):
    """The features of each candidate, whether the gold has it, and its key."""
    words = Words(text)
    candidates = count_candidates(text, words)
    rows = np.arange(len(candidates.counts))
    writings = writings_of(candidates, words, [], rows)
    is_term = np.isin(rows, writings.id[[text in gold for text in writings.lowered.to_pylist()]])
    return Features(candidates, words).of(rows), is_term, candidates.numbering.keys()


def with_more_text(annotated, text, gold):
    """The annotated candidates as a larger corpus shows them, so that the network meets corpora of that size too."""
    columns, is_term, keys = examples(text, gold)
    judged = np.isin(keys, annotated[2])
    return {name: values[judged] for name, values in columns.items()}, is_term[judged], keys[judged]


def fit(sets):
    names = list(sets[0][0])
    inputs = np.vstack([np.column_stack([columns[name] for name in names]) for columns, _, _ in sets]).astype(
        np.float32
    )
    labels = np.concatenate([is_term for _, is_term, _ in sets])
    mean, scale = inputs.mean(axis=0), inputs.std(axis=0).clip(0.05)
    hidden, output, bias = [], [], np.log(NEGATIVES_KEPT)
    for seed in range(NETWORKS):
        kept = labels | (np.random.default_rng(seed).random(len(labels)) < NEGATIVES_KEPT)
        settings = {"alpha": L2_PENALTY, "max_iter": EPOCHS, "batch_size": 256, "learning_rate_init": 0.002}
        model = MLPClassifier((UNITS,), random_state=seed, **settings).fit((inputs[kept] - mean) / scale, labels[kept])
        weights = model.coefs_[0] / scale[:, None]
        hidden.append(np.vstack([weights, model.intercepts_[0] - mean @ weights]))
        output.append(model.coefs_[1][:, 0] / NETWORKS)
        bias += model.intercepts_[1][0] / NETWORKS
    hidden, output = np.hstack(hidden), np.concatenate(output)
    is_used = np.abs(output) * np.abs(hidden[:-1] * scale[:, None]).sum(axis=0) > 1e-3
    bounds = np.column_stack([inputs.min(axis=0), inputs.max(axis=0)])
    return Network(names, bounds, hidden[:, is_used], np.append(output[is_used], bias))


def measure(text, gold, network):
    terms = pl.DataFrame(find_terms(text, to_texts([]), network=network).terms).with_columns(
        pl.col("term").str.to_lowercase()
    )
    chosen = terms.filter("is_chosen")
    variants = chosen["variants"].str.to_lowercase().str.split("|").explode()

    def f1(found):
        return 200 * len(set(found) & gold) / (len(set(found)) + len(gold))

    return {
        "terms": len(chosen),
        "f1": f1(chosen["term"]),
        "f1 of 1,200": f1(terms["term"][:1200]),
        "f1 with variants": f1([*chosen["term"], *filter(None, variants)]),
        "precision of 200": len(set(terms["term"][:200]) & gold) / 2,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        scratch = (Path(folder, str(number)) for number in itertools.count()).__next__
        texts, golds, sets = {}, {}, {field: [] for field in FIELDS}
        for language, field in itertools.product(LANGUAGES, FIELDS):
            name = f"{language}-{field}"
            files = sorted(arguments.data.glob(f"documents/{name}/*"))
            lines = (arguments.data / f"gold/terms/{name}.tsv").read_text(encoding="utf-8").lower().splitlines()
            texts[name], golds[name] = tokenised(files, language, scratch), {line.split("\t")[0] for line in lines}
            sets[field].append(examples(texts[name], golds[name]))
            if more := sorted(arguments.data.glob(f"documents/{name}-more/*")):
                sets[field].append(
                    with_more_text(sets[field][-1], tokenised(files + more, language, scratch), golds[name])
                )
        if arguments.write:
            WEIGHTS.write_text(fit(list(itertools.chain(*sets.values()))).text(), encoding="utf-8")
            return
        rows = []
        for field in FIELDS:
            network = fit([one for other in FIELDS if other != field for one in sets[other]])
            for language in LANGUAGES:
                name = f"{language}-{field}"
                rows.append({"language": language, "field": field} | measure(texts[name], golds[name], network))
    table = pl.DataFrame(rows).sort("language", "field")
    with pl.Config(float_precision=1, tbl_hide_dataframe_shape=True, tbl_hide_column_data_types=True):
        print(table, table.drop("field").group_by("language", maintain_order=True).mean(), sep="\n")


if __name__ == "__main__":
    main()
