"""Fit the ranker of synonyms, and print how it does on each corpus when that is left out of the fitting.

synonyms.tsv has model-labelled pairs of each corpus's best concepts. The likeliest pairs were all labelled, and the
others were sampled, so those have a greater `weight`. The rows of the corpus `written` were made up, since contrasts
such as `inner ring` and `outer ring` are too rare in the others to be learned.
"""

from pathlib import Path

import polars as pl
from polars import col

from dsmstore.extraction.terms.ranking import columns_of
from dsmstore.models.ranking.fitting import fit
from dsmstore.models.ranking.model import Model
from dsmstore.taxonomy.stored_terms import best_concepts
from dsmstore.taxonomy.synonym_features import FEATURES, measure_pairs
from dsmstore.taxonomy.synonyms import LEAST_SCORE, MODEL
from training.terms.corpora import LABELLED, full_store

SETTINGS = {"extra_trees": True, "num_iterations": 400, "learning_rate": 0.07, "num_leaves": 4, "feature_fraction": 0.2}
SETTINGS |= {"min_data_in_leaf": 5, "lambda_l2": 2.0}
ENCODER = ["cosine", "topic_cosine", "margin", "difference_cosine", "direction", "extra_is_implied"]
LEXICON = ["in_lexicon", "difference_in_lexicon", "difference_is_known", "difference_is_siblings"]


def labelled_pairs(name: str) -> pl.DataFrame:
    judged = pl.read_csv(Path(__file__).with_name("synonyms.tsv"), separator="\t", quote_char=None).filter(corpus=name)
    with full_store("en-engines" if name == "written" else name)._reading() as reader:
        best = [concept.label for concept in best_concepts(reader)]
        labels = pl.Series([*best, *judged["term"], *judged["synonym"]]).unique(maintain_order=True)
        pairs = measure_pairs(reader, labels.to_list(), reader.language, prior=True)
    pairs = pairs.with_columns(term=labels.gather(pairs["one"]), synonym=labels.gather(pairs["other"]))
    either_way = pl.concat([judged, judged.with_columns(term="synonym", synonym="term")])
    return pairs.join(either_way, ["term", "synonym"], maintain_order="left")


def fit_pairs(pairs: pl.DataFrame) -> Model:
    """The pairs are also given as they would be found in a language with no encoder, and with --no-prior."""
    by_text = col("same_stems") | (col("same_letters") == 1) | (col("stated") + col("bracketed") > 0)
    by_lexicon = col("in_lexicon") + col("difference_in_lexicon") > 0
    versions = pairs, pairs.filter(by_text | by_lexicon).drop(ENCODER), pairs.filter(by_text).drop(ENCODER + LEXICON)
    rows = pl.concat(versions, how="diagonal")
    labels, weights = rows["is_synonym"].to_numpy(), rows["weight"].to_numpy()
    return fit(FEATURES, columns_of(rows, FEATURES), labels, weights=weights, **SETTINGS)


def main() -> None:
    pairs, scored = pl.concat(map(labelled_pairs, [*LABELLED, "written"])), []
    for name in LABELLED:
        own, model = pairs.filter(corpus=name), fit_pairs(pairs.filter(col("corpus") != name))
        scored.append(own.with_columns(score=model.probabilities(columns_of(own, FEATURES))))
    is_proposed, is_right = col("score") >= LEAST_SCORE, col("is_synonym") == 1
    figures = {
        "proposed": is_proposed.sum(),
        "mean score": col("score").filter(is_proposed).mean(),
        "precision": is_right.filter(is_proposed).mean(),
        "recall": is_proposed.filter(is_right).mean(),
    }
    print(pl.concat(scored).group_by("corpus", maintain_order=True).agg(**figures))
    fit_pairs(pairs).save(MODEL)


if __name__ == "__main__":
    main()
