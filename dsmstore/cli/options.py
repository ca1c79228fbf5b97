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
    Option("--format", metavar="F", help="table, tsv, csv, jsonl or parquet. A terminal gets table, and a pipe tsv."),
]
Output = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="Write to a file. Its extension sets the format.")
]
Threads = Annotated[int | None, Option(metavar="N", help="Threads to use. By default, all cores.")]
MemoryLimit = Annotated[
    str | None, Option(metavar="SIZE", help="Memory to use, such as 4GB. By default, up to 80% of the machine's.")
]


def given_examples(examples: tuple[Path, Path] | None, pairs: Path | None) -> tuple[Path, Path] | Path | None:
    if examples and pairs:
        raise UsageError("Give --examples or --example-pairs, not both.")
    return examples or pairs


Replace = Annotated[bool, Option("--replace", help="Let a changed file take the place of what it gave before.")]
Append = Annotated[bool, Option("--append", help="Count a changed file, or a copy, beside what the store has.")]
ReplaceVectors = Annotated[
    bool, Option("--replace", help="Drop an embedding of this name even if the store could not make it again.")
]
