from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dsmstore.cli.options import Encoding, Format, MemoryLimit, Output, Space, StorePath, Threads, read_store
from dsmstore.cli.printing import Printer
from dsmstore.errors import UsageError


def discover(
    store: StorePath,
    words: Annotated[list[str] | None, Argument(metavar="[TERM]...", help="The terms to find hypernyms of.")] = None,
    terms: Annotated[Path | None, Option(metavar="FILE", help="A file of terms; - is standard input.")] = None,
    every_word: Annotated[bool, Option("--all", help="Take every word of the space as a term.")] = False,
    method: Annotated[
        str | None,
        Option("--method", "--measure", "-m", metavar="METHOD", help="A measure's name, or your own .sql file."),
    ] = None,
    k: Annotated[int, Option("-k", metavar="N", help="How many answers to give for each term.")] = 10,
    candidates: Annotated[Path | None, Option(metavar="FILE", help="Answer only with these words.")] = None,
    any_pos: Annotated[bool, Option("--any-pos", help="Answer with any part of speech, not only the term's.")] = False,
    hyponyms: Annotated[bool, Option("--hyponyms", help="Find the kinds of each term instead.")] = False,
    space: Space = "default",
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Find the best hypernyms of terms.

    The search is exact. The default method is invcl.

    \b
    Examples:
      dsmstore discover wiki lion
      dsmstore discover wiki --all -m cosine -k 5 -o neighbours.parquet
    """
    from dsmstore.discovery.discover import discover

    if bool(words) + bool(terms) + every_word != 1:
        raise UsageError("Give one of: some terms, --terms FILE, or --all.")
    printer = Printer(format, output, terms, candidates, method)
    reader = read_store(store, space, threads, memory_limit)
    printer.print(discover(reader, words or terms, method, k, candidates, hyponyms, any_pos, encoding))
