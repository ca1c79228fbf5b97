"""The options of `taxonomy`, and the kind of job that they ask for."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from dsmstore.discovery.reader import Reader
from dsmstore.errors import UsageError
from dsmstore.formats.thesauri.concepts import Concept, Thesaurus
from dsmstore.language.definition import Language
from dsmstore.models.prior.lexicon import Lexicon

# The least score of an edge, unless --min-score is given. A term is better in an uncertain category than in none.
LEAST_SCORE, LEAST_GENERAL_SCORE, LEAST_CATEGORY_SCORE = 0.5, 0.4, 0.05
LEAST_FURTHER_SCORE = 0.2  # of a second parent, where a term's scores add up to 1


@dataclass(frozen=True)
class Request:
    """The options of `taxonomy`, with their files read."""

    terms: Sequence[Concept]
    are_listed: bool  # whether the user gave the terms, or they are the store's own
    language: Language
    tag: str  # of the labels
    root: str | None = None
    categories: Sequence[Concept] = ()  # those with a parent are examples
    existing: Thesaurus = field(default_factory=Thesaurus)
    examples: pa.Table | None = None  # hyponym, hypernym, label
    background: Reader | Lexicon | None = None
    prior: bool = True
    min_score: float | None = None
    parents: int = 1
    suggest: int | None = None  # how many parents each term is to have ranked, in place of edges
    evidence: bool = False

    def __post_init__(self) -> None:
        if not 0 <= (self.min_score or 0) <= 1 or self.parents < 1:
            raise UsageError("--min-score must be from 0 to 1, and --parents 1 or more.")
        if self.categories and self.existing.concepts:
            raise UsageError("A thesaurus has its own top level. Leave out --categories or --extend.")

    @property
    def is_complete(self) -> bool:
        """Whether every term should have a parent among the concepts, as with --extend, or --root with a list."""
        return bool(self.existing.concepts or (self.are_listed and self.root and not self.categories))

    @property
    def adds_concepts(self) -> bool:
        """Whether dsmstore may add grouping concepts. Not if the user gave both the terms and their top level."""
        return not self.is_complete and not (self.are_listed and self.categories)

    @property
    def adds_top_level(self) -> bool:
        return self.adds_concepts and self.prior and not self.root and not self.categories

    @property
    def least_scores(self) -> tuple[float, float]:
        """The score that a term's first parent needs, and the score that any other does."""
        usual = LEAST_CATEGORY_SCORE if self.categories else LEAST_GENERAL_SCORE if self.adds_top_level else LEAST_SCORE
        first = (0 if self.is_complete else usual) if self.min_score is None else self.min_score
        return first, max(first, LEAST_FURTHER_SCORE if self.is_complete else LEAST_SCORE)

    def example_pairs(self, are_true: bool) -> list[tuple[str, str]]:
        rows = [] if self.examples is None else self.examples.to_pylist()
        return [(row["hyponym"], row["hypernym"]) for row in rows if bool(row["label"]) == are_true]
