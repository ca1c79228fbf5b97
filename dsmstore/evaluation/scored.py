"""Gold pairs with their scores, as every evaluation starts from them."""

from dataclasses import dataclass

import polars as pl

from dsmstore.discovery.evidence import Features, Method, Reader
from dsmstore.discovery.methods import Names, choose
from dsmstore.discovery.score import score_given
from dsmstore.engines.scripts import scripts
from dsmstore.errors import InputError
from dsmstore.spaces.measures import BASELINE


@dataclass(frozen=True)
class Scored:
    """`gold` and `scores` have a row for each pair whose words the store has; `total` counts all pairs."""

    gold: pl.DataFrame
    scores: pl.DataFrame
    total: int

    @property
    def coverage(self) -> str:
        return f"{len(self.gold):,} of {self.total:,} pairs ({len(self.gold) / self.total:.1%})"


def with_baseline(reader: Reader, names: Names) -> list[Method]:
    return list(dict.fromkeys([*choose(reader, names), *choose(reader, BASELINE)]))


def score_gold(reader: Reader, name: str, gold: pl.DataFrame, measures: list[Method], cased: bool = False) -> Scored:
    """Pairs with a word that the store lacks are dropped, for all measures alike.

    With `cased`, capitals mark a word of its own: a store that has only `pole` lacks `Pole`.
    """
    session = reader.session.fork()
    session.attach("given_pairs", gold.select("hyponym", "hypernym").to_arrow())
    scores = score_given(reader, session, measures, quiet=True).frame()
    known = scores["missing"].is_null()
    if cased:
        Features(reader, session).look_up("lookup", scripts("steps")["asked"].body)
        lowered = "SELECT term FROM lookup JOIN dsm.words USING (word_id) WHERE word = lower(word)"
        lacking = [term for (term,) in session.fetch(lowered) if term != term.lower()]
        known &= ~(gold["hyponym"].is_in(lacking) | gold["hypernym"].is_in(lacking))
    if not known.any():
        cure = "Check that the file and the store are in the same language"
        raise InputError(name, f"the space {reader.space.name} has both words of none of its pairs", cure)
    return Scored(gold.filter(known), scores.filter(known).drop("hyponym", "hypernym", "missing"), len(gold))
