"""Gold pairs with their scores, as every evaluation starts from them."""

from dataclasses import dataclass

import polars as pl

from dsmstore.arguments import Methods
from dsmstore.discovery.evidence import Features, Method
from dsmstore.discovery.inputs import as_texts
from dsmstore.discovery.methods import choose
from dsmstore.discovery.reader import Reader
from dsmstore.discovery.score import score
from dsmstore.errors import InputError
from dsmstore.models.spaces.measures import BASELINE


@dataclass(frozen=True)
class Scored:
    """`gold` and `scores` have a row for each pair whose words the store has; `total` counts all pairs."""

    gold: pl.DataFrame
    scores: pl.DataFrame
    total: int

    @property
    def coverage(self) -> str:
        return f"{len(self.gold):,} of {self.total:,} pairs ({len(self.gold) / self.total:.1%})"


def with_baseline(reader: Reader, names: Methods | None) -> list[Method]:
    return list(dict.fromkeys([*choose(reader, names), *choose(reader, BASELINE)]))


def score_gold(reader: Reader, name: str, gold: pl.DataFrame, measures: list[Method], cased: bool = False) -> Scored:
    """Pairs with a word that the store lacks are dropped, for all measures alike.

    With `cased`, capitals mark a word of its own: a store that has only `pole` lacks `Pole`.
    """
    pairs = gold.select("hyponym", "hypernym").to_arrow()
    scores = pl.DataFrame(score(reader.without_decisions, pairs, measures, quiet=True))
    known = scores["missing"].is_null()
    if cased:
        vocabulary = reader.evidence(Features).vocabulary
        terms, ids, _ = vocabulary.find(as_texts(*pairs.columns).unique())
        found = pl.DataFrame({"term": terms, "id": ids}).filter(pl.col("id") >= 0)
        words = pl.Series(vocabulary.spell(found["id"].to_numpy()))
        lacking = (
            found["term"]
            .filter((words == words.str.to_lowercase()) & (found["term"] != found["term"].str.to_lowercase()))
            .to_list()
        )
        known &= ~(gold["hyponym"].is_in(lacking) | gold["hypernym"].is_in(lacking))
    if not known.any():
        cure = "Check that the file and the store are in the same language"
        raise InputError(name, f"the space {reader.space.name} has both words of none of its pairs", cure)
    return Scored(gold.filter(known), scores.filter(known).drop("hyponym", "hypernym", "missing"), len(gold))
