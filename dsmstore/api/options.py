"""How a parameter of the Python API appears on the command line, and the parameters that several commands share.

A parameter is on the command line if it is annotated with an `Argument`, an `Option` or a `Flag`. For example,
`top: Annotated[int, Option("N", "How many rows to show.")] = 10` becomes `--top N`. Any other is for Python only.
"""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from dsmstore.arguments import Methods, Pathish


@dataclass(frozen=True)
class Argument:
    """A positional argument. `type` is as for `Option`. A parameter such as `*corpora` takes any number of them."""

    metavar: str
    help: str
    type: Any = None


@dataclass(frozen=True)
class Option:
    """An option that takes a value. It is named after its parameter (`--min-score`, `-k`) unless `names` are given.

    `type` is what the typed text becomes, such as `Path`. A list, such as `list[Path]`, makes the option repeatable.
    By default it is the parameter's own type if that is int, float or a Literal, and otherwise str.
    """

    metavar: str
    help: str
    type: Any = None
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Flag:
    """An option without a value: `--patterns`. Unless its default is False, it also has the form `--no-patterns`."""

    help: str
    names: tuple[str, ...] = ()


LIMITS = ("threads", "memory_limit")


def keywords(function: Callable[..., Any], values: Mapping[str, Any], omit: Collection[str] = LIMITS) -> dict[str, Any]:
    """Pick a function's keyword-only arguments out of `values`, usually `locals()`, to pass them on by name."""
    parameters = inspect.signature(function).parameters.values()
    return {one.name: values[one.name] for one in parameters if one.kind is one.KEYWORD_ONLY and one.name not in omit}


StorePath = Annotated[Pathish, Argument("STORE", "The store's folder or, to read it, its s3:// URL.", Path)]
Threads = Annotated[int | None, Option("N", "Threads to use. By default, all cores.")]
MemoryLimit = Annotated[
    str | None, Option("SIZE", "Memory to use, such as 4GB. By default, up to 80% of the machine's.")
]
Encoding = Annotated[str | None, Option("E", "The text encoding of input files, if not UTF-8.")]

# For commands that read a store.
Space = Annotated[str | None, Option("NAME", "The space to read. By default, the one named default.")]
Embedding = Annotated[
    str | None, Option("NAME", "The vectors to read. By default, those named default, or else the first.")
]
Measures = Annotated[
    Methods | None,
    Option(
        "MEASURE", "A measure's name, or your own: a .sql file or a query. Repeatable.", list[str], ("--measure", "-m")
    ),
]
Background = Annotated[
    Pathish | None, Option("PATH", "Also use a larger store, or use a thesaurus in place of the lexicon.")
]
Prior = Annotated[
    bool,
    Flag(
        "Use the built-in lexicon and model of terms. Without them, answers come from the store alone.",
        ("--prior/--no-prior",),
    ),
]
Evidence = Annotated[bool, Flag("Show what supports each answer: a sentence, neighbours, shared features.")]
Root = Annotated[str | None, Option("TERM", "Put every term somewhere under this one.")]
TermCount = Annotated[int | None, Option("N", "How many of the store's own terms to take.")]
LabelLanguage = Annotated[str | None, Option("TAG", "The labels' language. By default, the store's.")]

# For commands that add to a store.
Weighting = Annotated[str | None, Option("W", "none, lmi, plmi, ppmi or logdice.")]
Language = Annotated[Pathish | None, Option("L", "en (the default), de, es, fr, it, or your own .toml file.")]
CorpusFormat = Annotated[
    str | None, Option("F", "Such as text, html, pdf, conllu, jsonl or csv. By default, it is detected.")
]
TextColumn = Annotated[
    str | Sequence[str] | None, Option("NAME", "A column of a table that holds the text. Repeatable.", list[str])
]
IdColumn = Annotated[str | None, Option("NAME", "The column that identifies a table's rows. By default, id.")]
CorpusTable = Annotated[str | None, Option("NAME", "The table to read from a DuckDB file or a postgresql:// URL.")]
Sync = Annotated[bool, Flag("Make the store equal to a fresh build: replace what has changed, and drop what is gone.")]
KeepCase = Annotated[bool | None, Flag("Do not lower-case words.")]
KeepPlurals = Annotated[bool | None, Flag("Do not turn plurals into singulars.")]
Replace = Annotated[bool, Flag("If a file has changed, replace what the store has from it.")]
Append = Annotated[bool, Flag("Keep files that are gone. Count a changed file, or a copy, beside what the store has.")]
