"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dsmstore.errors import UsageError

StorePath = Annotated[Path, Argument(metavar="STORE", help="The store's folder or, to read it, its s3:// URL.")]
Space = Annotated[str, Option(metavar="NAME", help="The space to read.")]
Embedding = Annotated[
    str | None, Option(metavar="NAME", help="The vectors to read. By default, those named default, or else the first.")
]
Taxonomy = Annotated[
    str | None,
    Option(
        metavar="FILE", help="Known pairs of hyponym and hypernym. By default, or with isa, the store's isa tuples."
    ),
]
Measures = Annotated[
    list[str] | None,
    Option("--measure", "-m", metavar="MEASURE", help="A measure's name, or your own .sql file. Repeatable."),
]
Examples = Annotated[
    tuple[Path, Path] | None,
    Option(metavar="TERMS GOLD", help="Learn from a list of terms, and a file with a line of hypernyms for each."),
]
ExamplePairs = Annotated[
    Path | None, Option(metavar="FILE", help="Learn from a table of known pairs of hyponym and hypernym.")
]
Background = Annotated[
    str | None, Option(metavar="STORE", help="Lean on a larger store too. The counts of the two are not mixed.")
]
ShowEvidence = Annotated[
    bool, Option("--evidence", help="Show what supports each answer: a sentence, neighbours, shared features.")
]
Weighting = Annotated[str | None, Option(metavar="W", help="none, lmi, plmi, ppmi or logdice.")]
Encoding = Annotated[str | None, Option(metavar="E", help="The text encoding of input files, if not UTF-8.")]
Format = Annotated[
    str | None,
    Option(metavar="F", help="table (on a terminal), tsv (in a pipe), csv, xlsx, jsonl or parquet."),
]
Output = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="Write to a file. Its extension sets the format.")
]
Threads = Annotated[int | None, Option(metavar="N", help="Threads to use. By default, all cores.")]
MemoryLimit = Annotated[
    str | None, Option(metavar="SIZE", help="Memory to use, such as 4GB. By default, up to 80% of the machine's.")
]
Language = Annotated[str | None, Option(metavar="L", help="en (the default), de, es, fr, it, or your own .toml file.")]
CorpusFormat = Annotated[
    str | None, Option(metavar="F", help="Such as text, html, pdf, conllu, jsonl or csv. By default, worked out.")
]
TextColumn = Annotated[str | None, Option(metavar="NAME", help="The column of a table that holds the text.")]
KeepCase = Annotated[bool, Option("--keep-case", help="Do not lower-case words.")]
KeepPlurals = Annotated[bool, Option("--keep-plurals", help="Do not fold plurals onto singulars.")]
Root = Annotated[str | None, Option(metavar="TERM", help="Put every term somewhere under this one.")]
OwnTerms = Annotated[int | None, Option("-k", metavar="N", help="How many of the store's own terms to take.")]
LabelLanguage = Annotated[str | None, Option(metavar="TAG", help="The labels' language. By default, the store's.")]
Replace = Annotated[bool, Option("--replace", help="Let a changed file take the place of what it gave before.")]
Append = Annotated[bool, Option("--append", help="Count a changed file, or a copy, beside what the store has.")]
ReplaceVectors = Annotated[
    bool, Option("--replace", help="Drop an embedding of this name even if the store could not make it again.")
]


def given_examples(examples: tuple[Path, Path] | None, pairs: Path | None) -> tuple[Path, Path] | Path | None:
    if examples and pairs:
        raise UsageError("Give --examples or --example-pairs, not both.")
    return examples or pairs
