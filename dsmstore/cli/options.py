"""The arguments and options that several commands share."""

from contextlib import ExitStack
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dsmstore.errors import UsageError

if TYPE_CHECKING:
    from dsmstore.discovery.evidence import Reader
    from dsmstore.engines.duck import Session

command_scope: ContextVar[ExitStack] = ContextVar("command_scope")  # closed when the command ends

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


def new_session(threads: int | None = None, memory_limit: str | None = None) -> "Session":
    from dsmstore.engines.duck import Session

    return Session(threads, memory_limit)


def read_store(
    store: Path, space: str, threads: int | None = None, memory_limit: str | None = None, embedding: str | None = None
) -> "Reader":
    from dsmstore.storage.damage import diagnosing
    from dsmstore.storage.manifest import read_manifest
    from dsmstore.surface.catalog import open_reader

    manifest = read_manifest(store)
    command_scope.get().enter_context(diagnosing(store, manifest))
    return open_reader(store, manifest, new_session(threads, memory_limit), space, embedding)
