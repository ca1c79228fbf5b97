"""The two analyses of Lenci & Benotto (2012): mean AP, and the z-scores of each concept's nearest relata."""

import itertools
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl

from dsmstore.errors import UsageError
from dsmstore.evaluation.bootstrap import ALPHA, Bootstrap
from dsmstore.evaluation.metrics import Ranking, comparable
from dsmstore.evaluation.scored import Scored
from dsmstore.reporting import counted
from dsmstore.resources import Resources

RELATIONS = ("coord", "hyper", "mero", "random_n")
SAMPLES = 2000


@dataclass(frozen=True)
class Bless:
    scored: Scored
    concept_count: int  # in the file

    @property
    def coverage(self) -> str:
        return f"{self.scored.coverage}, and {len(self._concepts)} of {counted(self.concept_count, 'concept')}"

    @cached_property
    def _concepts(self) -> list[tuple[str, Any, Any]]:
        """For each BLESS concept, return its name, a matrix that marks its pairs' relations, and their scores."""
        gold, scores = self.scored.gold, self.scored.scores.to_numpy()
        relations = np.column_stack([(gold["relation"] == relation).to_numpy() for relation in RELATIONS])
        groups = gold.with_row_index().group_by("hyponym").agg("index").sort("hyponym")
        return [(concept, relations[rows], scores[rows]) for concept, rows in groups.iter_rows()]

    @cached_property
    def concepts(self) -> pl.DataFrame:
        """Each concept's average precision for each relation, or NULL if it has no row of that relation."""
        rows = [
            (measure, concept, *(float(ranking.average_precision(positive)) for positive in relations.T))
            for concept, relations, scores in self._concepts
            for measure, ranking in zip(self.scored.scores.columns, map(Ranking, scores.T), strict=True)
        ]
        return pl.DataFrame(rows, ["measure", "concept", *RELATIONS], orient="row").fill_nan(None)

    @cached_property
    def ap(self) -> pl.DataFrame:
        """Table 1. A concept with no row of a relation is left out of that relation's mean."""
        return self.concepts.drop("concept").group_by("measure", maintain_order=True).mean()

    def differences(self, resources: Resources) -> pl.DataFrame:
        """Test which differences between measures in mean AP for hypernyms are significant, by a paired bootstrap."""
        each = self.concepts.drop_nulls("hyper").partition_by("measure", as_dict=True)
        if not each:
            raise UsageError("No pair that the store covers has the relation hyper, so there is nothing to compare.")
        columns = {str(name): rows["hyper"].to_numpy() for (name,), rows in each.items()}
        means = {name: partial(np.inner, column / len(column)) for name, column in columns.items()}
        return Bootstrap(means, len(next(iter(columns.values()))), SAMPLES, 0, resources).differences()

    @cached_property
    def nearest(self) -> pl.DataFrame:
        """Figure 1's data: a concept's best score for each relation, and the four as z-scores.

        A concept needs a score for all four relations, and the four must not be equal.
        """
        gold = self.scored.gold.select(concept="hyponym", relation="relation", relatum="hypernym")
        each = pl.concat(
            gold.select(
                pl.lit(scores.name).alias("measure"), pl.all(), score=scores, rounded=comparable(scores.to_numpy())
            )
            .drop_nulls("score")
            .sort("concept", "relation", -pl.col("rounded"), "relatum")
            .unique(["concept", "relation"], keep="first", maintain_order=True)
            for scores in self.scored.scores
        )
        score, concept = pl.col("rounded").cast(pl.Float64), ("measure", "concept")
        usable = (pl.len() == len(RELATIONS)) & (score.max() > score.min())
        z = (score - score.mean()) / score.std()
        return each.filter(usable.over(concept)).with_columns(z=z.over(concept)).drop("rounded")

    def z_scores(self, measure: str) -> list[Any]:
        """Return a measure's z-scores for the concepts' nearest related words, as one array for each relation."""
        return [self.nearest.filter(measure=measure, relation=relation)["z"].to_numpy() for relation in RELATIONS]

    @cached_property
    def tukey(self) -> pl.DataFrame:
        """Tukey's HSD between the relations' mean z-scores, with 95% intervals."""
        from scipy.stats import tukey_hsd

        rows = []
        for measure in self.scored.scores.columns:
            groups = self.z_scores(measure)
            if len(groups[0]) < 2 or not any(np.ptp(group) for group in groups):
                continue
            test = tukey_hsd(*groups)
            interval = test.confidence_interval(1 - ALPHA)
            for at in itertools.combinations(range(len(RELATIONS)), 2):
                values = (test.statistic[at], interval.low[at], interval.high[at], test.pvalue[at])
                rows.append((measure, RELATIONS[at[0]], RELATIONS[at[1]], *map(float, values)))
        texts, numbers = ("measure", "relation", "other"), ("difference", "low", "high", "p")
        schema = dict.fromkeys(texts, pl.String) | dict.fromkeys(numbers, pl.Float64)
        return pl.DataFrame(rows, schema, orient="row").with_columns(significant=pl.col("p") < ALPHA)
