"""Fit the three rankers of terms, or measure them with each field left out of the fitting in turn.

python -m training.terms.fit              fit on all fields, and replace dsmstore/extraction/terms/models/
python -m training.terms.fit --measure    print the figures of docs/quality.md, and keep each field's list of concepts
python -m training.terms.fit --ablate     print the F1 without each group of features

A field is left out in both languages, since some of its texts are translations.
"""

import argparse
from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl
from polars import col
from threadpoolctl import threadpool_limits

from dsmstore.extraction.terms.features import FIELD, TEXT
from dsmstore.extraction.terms.field import measure_field
from dsmstore.extraction.terms.ranking import MODELS, Rankers, columns_of, likeliest_first, rank_terms, shortlist_size
from dsmstore.language.definition import load_language
from dsmstore.models.prior.encoder import encode
from dsmstore.models.ranking.features import Feature
from dsmstore.models.ranking.fitting import fit
from dsmstore.models.ranking.model import Model
from dsmstore.taxonomy.stored_terms import choose_concepts
from training.folders import work_folder
from training.terms.corpora import ACTER, EXCERPTS, LABELLED, LARGER, analysed, field_of, gold_terms, labels_of

# With so few fields to learn from, trees with random thresholds and few features each carry over best to a new one.
SETTINGS = {
    "extra_trees": True,
    "num_iterations": 300,
    "learning_rate": 0.08,
    "feature_fraction": 0.3,
    "min_data_in_leaf": 100,
}
FIRST_SETTINGS = SETTINGS | {
    "num_iterations": 60,
    "learning_rate": 0.25,
    "feature_fraction": 0.5,
}  # it scores every candidate
# To offer a name, an adjective or a fragment as a concept is worse than to offer a noun that ACTER did not mark.
WEIGHT_OF_THE_UNSURE, WEIGHT_OF_A_SURE_MISTAKE = 0.7, 2
GROUPS = {
    "counts": "frequency|burstiness|share_of",
    "neighbours": "left_|right_|_phrase|free|nested|as_verb",
    "capitals": "_case|capitals",
    "general frequency": "zipf|keyness|dictionary|letters",
    "word families": "family",
    "lexicon": "lexicon",
    "encoder": "termhood|centrality|density|predicted",
}


class Corpus:
    def __init__(self, name: str, excerpt: tuple[float, int] | None = None) -> None:
        self.name, self.language, analysis = name, load_language(name[:2]), analysed(name, excerpt)
        self.is_measured = excerpt is None and name not in LARGER
        self.words, self.candidates = analysis.words, analysis.candidates.join(labels_of(name, analysis), "key", "left")

    def split(self, first: Model) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Return the shortlist with the features of the field, and the other candidates."""
        candidates, size = likeliest_first(self.candidates, first), shortlist_size(int(self.words["count"].sum()))
        vectors = encode(candidates["word"][:size].to_list()) if self.language.tag == "en" and len(candidates) else None
        return measure_field(candidates[:size], self.words, self.language, vectors), candidates[size:]


def fit_one(frames: Iterable[pl.DataFrame], features: list[Feature], label: str, settings: dict[str, Any]) -> Model:
    judged = pl.concat(frames, how="diagonal_relaxed").drop_nulls(label)
    weights = np.where(judged["is_sure"] | (label == "is_term"), 1, WEIGHT_OF_THE_UNSURE)
    weights = weights * np.where(
        judged["is_sure"] & ~judged[label] & (label == "is_concept"), WEIGHT_OF_A_SURE_MISTAKE, 1
    )
    return fit(features, columns_of(judged, features), judged[label].to_numpy(), weights=weights, **settings)


def fit_rankers(corpora: list[Corpus]) -> Rankers:
    first = fit_one((one.candidates for one in corpora), TEXT, "is_term", FIRST_SETTINGS)
    shortlists = [one.split(first)[0] for one in corpora]
    return Rankers(first, *(fit_one(shortlists, TEXT + FIELD, label, SETTINGS) for label in ("is_term", "is_concept")))


def measure(corpus: Corpus, rankers: Rankers, keeps_list: bool = True) -> dict[str, Any]:
    ranked = rank_terms(*corpus.split(rankers.first), rankers)
    concepts = [concept.label for concept in choose_concepts(ranked, corpus.language)]
    if keeps_list:
        (work_folder("terms") / f"{corpus.name}-concepts.txt").write_text("\n".join(concepts), encoding="utf-8")
    if corpus.name not in ACTER:
        return {}
    terms, gold = (
        ranked.with_columns(col("term", "variants").str.to_lowercase()),
        set(gold_terms(corpus.name)["lowered"]),
    )
    chosen = terms.filter("is_chosen")

    def f1(found: Iterable[str]) -> float:
        return 200 * len((distinct := set(found) - {""}) & gold) / (len(distinct) + len(gold))

    return {
        "language": corpus.language.tag,
        "field": field_of(corpus.name),
        "terms": len(chosen),
        "f1": f1(chosen["term"]),
        "f1 of 1,200": f1(terms["term"][:1200]),
        "f1 with variants": f1([*chosen["term"], *chosen["variants"].str.split("|").explode()]),
        "precision of 200": len(set(terms["term"][:200]) & gold) / 2,
        "concepts": len(concepts),
        "in the gold": 100 * np.mean([label.lower() in gold for label in concepts]),
    }


def cross_validate(corpora: list[Corpus], fields: Iterable[str]) -> pl.DataFrame:
    rows = []
    for field in fields:
        rankers = fit_rankers([one for one in corpora if field_of(one.name) != field])
        rows += [measure(one, rankers) for one in corpora if field_of(one.name) == field and one.is_measured]
    return pl.DataFrame(list(filter(None, rows))).sort("language", "field")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--measure", action="store_true")
    parser.add_argument("--ablate", action="store_true")
    options, corpora = parser.parse_args(), [Corpus(name) for name in ACTER + LARGER + LABELLED]
    corpora += [Corpus(name, excerpt) for name in ACTER for excerpt in EXCERPTS]
    pl.Config(
        float_precision=1, tbl_hide_dataframe_shape=True, tbl_hide_column_data_types=True, tbl_cols=-1, tbl_rows=-1
    )
    if options.measure:
        table = cross_validate(corpora, dict.fromkeys(field_of(one.name) for one in corpora))
        print(table, table.drop("field").group_by("language", maintain_order=True).mean(), sep="\n")
    elif options.ablate:
        ablate(corpora)
    else:
        for name, model in fit_rankers(corpora)._asdict().items():
            model.save(MODELS / f"{name}.json")


def ablate(corpora: list[Corpus]) -> None:
    """Blank each group of features in the second round, and print the mean F1 in each language."""
    rows = []
    for field in dict.fromkeys(map(field_of, ACTER)):
        training = [one for one in corpora if field_of(one.name) != field]
        first = fit_one((one.candidates for one in training), TEXT, "is_term", FIRST_SETTINGS)
        shortlists = [one.split(first)[0] for one in training]
        tested = [one for one in corpora if one.is_measured and field_of(one.name) == field]
        for group, pattern in {"nothing": "no feature", **GROUPS}.items():
            blanked = [one.with_columns(col(f"^.*({pattern}).*$").cast(pl.Float32) * 0) for one in shortlists]
            model = fit_one(blanked, TEXT + FIELD, "is_term", SETTINGS)
            rows += [
                measure(one, Rankers(first, model, model), keeps_list=False) | {"without": group} for one in tested
            ]
    print(pl.DataFrame(rows).pivot("language", index="without", values="f1", aggregate_function="mean"))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
