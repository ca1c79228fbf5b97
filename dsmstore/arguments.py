"""The types of what the Python API takes."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Literal, Protocol


class Frame(Protocol):
    """A polars, pandas or Arrow table, or anything else that Arrow can read."""

    def __arrow_c_stream__(self, requested_schema: None = None) -> object: ...


Pathish = str | PathLike[str]
Table = Frame | Mapping[str, Iterable[object]]
Source = Pathish | Table
Pair = tuple[str, str]
Pairs = Source | Pair | Iterable[Sequence[str]]
Terms = Source | Iterable[str]
TermLists = Source | Iterable[Terms]
Lists = Pathish | Iterable[Iterable[str]]
Examples = Source | tuple[Terms, Lists] | list[Pair]
Methods = Pathish | Sequence[Pathish]
Parameters = Sequence[object] | Mapping[str, object]
Edges = Source | Iterable[Sequence[str]]  # a thesaurus, or (hyponym, hypernym) pairs
Sheet = Source | Iterable[Sequence[str]]  # (hyponym, hypernym, decision) rows
BlessTable = Literal["ap", "concepts", "differences", "nearest", "tukey"]
PairsTable = Literal["metrics", "concepts", "differences"]


def is_source(given: object) -> bool:
    """Whether an argument is a file's name or a table, rather than a list of terms or rows."""
    return isinstance(given, str | PathLike | Mapping) or hasattr(given, "__arrow_c_stream__")
