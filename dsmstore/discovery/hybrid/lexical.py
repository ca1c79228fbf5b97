"""What lexicons say about terms, in the senses that a store's subject gives them."""

from functools import cached_property, lru_cache

import numpy as np
import polars as pl
import pyarrow as pa

from dsmstore.formats.arrays import to_texts
from dsmstore.language.heads import heads_of
from dsmstore.models.prior.lexicon import Lexicon, rows_of
from dsmstore.models.prior.subject import Subject

LEAST_PROPOSED = 0.03  # a hypernym that is less probable is not worth scoring


class Lexical:
    """Terms and labels are in lower case, and `term` is a position among the terms."""

    def __init__(self, lexicon: Lexicon, subject: Subject) -> None:
        self.lexicon, self.subject = lexicon, subject
        # The steps of one question ask about the same terms.
        self.senses, self.hypernyms = lru_cache(8)(self._senses), lru_cache(8)(self._hypernyms)

    def best_senses(self, terms: tuple[str, ...]) -> pl.DataFrame:
        """For each term, the features `sense`, `sense_fit` and `everyday_sense`, or nulls."""
        senses = self.senses(terms).filter(~pl.col("is_head"))
        commonest = self.lexicon.senses(terms).unique("term", keep="first").select("term", "synset")
        everyday = senses.join(commonest, on=["term", "synset"]).select("term", everyday_sense="probability")
        best = senses.unique("term", keep="first").join(everyday, on="term")
        every = pl.DataFrame({"term": np.arange(len(terms))}).join(best, on="term", how="left", maintain_order="left")
        return every.select("everyday_sense", sense="probability", sense_fit="fit")

    def spellings(self, labels: pa.Array) -> pa.Array:
        """Give lower-case labels the capitals that the lexicon always writes them with: `dna` becomes `DNA`."""
        return to_texts([self._with_capitals.get(label, label) for label in labels.to_pylist()])

    @cached_property
    def _with_capitals(self) -> dict[str, str]:
        labels = self.lexicon.labels.join(self.lexicon.synsets.filter(pl.col("descendants") > 0), on="synset")
        written = labels.sort("weight", "label").select(pl.col("label").str.to_lowercase().alias("lower"), "label")
        return dict(written.filter(~pl.col("lower").is_in(pl.col("label").implode())).rows())

    def describe(self, labels: list[str]) -> pl.DataFrame:
        """For each label, `label_count` and `label_descendants`, or nulls."""
        senses = self.lexicon.labels.filter(pl.col("label").is_in(labels)).sort("weight", "synset", descending=True)
        senses = senses.with_columns(descendants=self.lexicon.synsets["descendants"].gather(senses["synset"]))
        totals = senses.group_by("label").agg(label_count=pl.sum("count"), label_descendants=pl.first("descendants"))
        return pl.DataFrame({"label": labels}, {"label": pl.String}).join(
            totals, on="label", how="left", maintain_order="left"
        )

    def sense_names(self, synsets: pl.Series) -> pa.Array:
        """Name each sense by its label and its parent's, as in `bat (placental)`."""
        labels = self.lexicon.synsets["label"]
        parents = (
            rows_of(self.lexicon.ancestors, synsets.to_frame("synset"))
            .filter(distance=1)
            .unique("synset", keep="first")
        )
        parent_of = dict(zip(parents["synset"], labels.gather(parents["ancestor"]), strict=True))
        named = zip(labels.gather(synsets), map(parent_of.get, synsets), strict=True)
        return to_texts([f"{label} ({parent})" if parent else label for label, parent in named])

    def hyponyms(self, terms: list[str]) -> pl.DataFrame:
        """term, label and weight: the labels below each term. A common sense of a common word weighs most."""
        senses = self.lexicon.senses(terms, self.subject).filter(pl.col("probability") >= LEAST_PROPOSED)
        below = senses.join(self.lexicon.ancestors, left_on="synset", right_on="ancestor", suffix="_below")
        named = below.join(self.lexicon.labels, left_on="synset_below", right_on="synset")
        weight = pl.col("probability") * (2 + pl.col("count")).log() / (pl.col("rank") * pl.col("distance").sqrt())
        return named.group_by("term", pl.col("label").str.to_lowercase()).agg(weight=weight.max())

    def _senses(self, terms: tuple[str, ...]) -> pl.DataFrame:
        """term, synset, probability, fit, is_head: the senses of each term, and of its longest head that has any."""
        owners, heads = heads_of(to_texts(list(terms)), self.lexicon.language)
        senses = self.lexicon.senses([*terms, *heads.to_pylist()], self.subject).rename({"term": "text"})
        owners = np.append(np.arange(len(terms)), owners)[senses["text"].to_numpy()]
        senses = senses.with_columns(term=owners, is_head=pl.col("text") >= len(terms))
        return senses.filter(pl.col("text") == pl.col("text").min().over("term", "is_head")).drop("text")

    def _hypernyms(self, terms: tuple[str, ...]) -> pl.DataFrame:
        """A row for each term and each label that is on or above one of its senses, or one of its head's.

        `lexicon`, `other_sense`, `head_lexicon` and `lexicon_synonym` are probabilities. The other columns describe
        the label's likeliest sense: distance, descendants, clarity, is_preferred, and `origin`, which leads to it.
        """
        lexicon, senses = self.lexicon, self.senses(terms)
        paths = pl.concat(
            [
                senses.with_columns(ancestor="synset", distance=pl.lit(0, pl.Int16)),
                senses.join(rows_of(lexicon.ancestors, senses), on="synset"),
            ]
        ).rename({"synset": "origin", "ancestor": "synset"})
        labels = rows_of(lexicon.labels, paths)
        uses = (
            lexicon.labels.filter(pl.col("key").is_in(labels["key"].implode()))
            .group_by("key")
            .agg(uses=pl.sum("weight"))
        )
        labels = labels.join(uses, on="key").select(
            "synset",
            pl.col("label").str.to_lowercase(),
            "is_preferred",
            clarity=pl.col("weight") / pl.col("uses"),
            descendants=pl.lit(lexicon.synsets["descendants"]).gather("synset"),
        )
        is_own, is_above, probability = ~pl.col("is_head"), pl.col("distance") > 0, pl.col("probability")
        order = ["term", "is_head", -probability, "distance", "origin", "synset"]
        found = (
            paths.join(labels, on="synset")
            .sort(order)
            .unique(["term", "label", "is_head", "origin"], keep="first", maintain_order=True)
            .group_by("term", "label", maintain_order=True)
            .agg(
                pl.first("origin", "descendants", "clarity", "is_preferred"),
                distance=(pl.col("distance") + pl.col("is_head")).first(),
                lexicon=(probability * (is_own & is_above)).sum(),
                other_sense=(is_own & is_above).any() - (probability * (is_own & is_above)).sum(),
                head_lexicon=(probability * ~is_own).sum(),
                lexicon_synonym=(probability * (is_own & ~is_above)).sum(),
            )
        )
        is_likely = pl.max_horizontal("lexicon", "head_lexicon") >= LEAST_PROPOSED
        return found.with_columns(is_proposed=is_likely & pl.col("is_preferred"))
