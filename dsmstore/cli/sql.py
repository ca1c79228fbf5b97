import re
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dsmstore.cli.opening import opened
from dsmstore.cli.options import Embedding, Format, MemoryLimit, Output, Space, StorePath, Threads
from dsmstore.cli.printing import Printer
from dsmstore.errors import InputError, UsageError
from dsmstore.formats.files.destination import check_destination


def sql(
    store: StorePath,
    query: Annotated[
        str | None, Argument(metavar="QUERY", help="One or more statements. The last one's rows print.")
    ] = None,
    file: Annotated[
        Path | None, Option("--file", "-f", metavar="FILE", help="Run a file; - is standard input.")
    ] = None,
    measures: Annotated[
        list[str] | None,
        Option("--measure", "-m", metavar="FILE.sql", help="Make your own measure a macro. Repeatable."),
    ] = None,
    space: Space = "default",
    embedding: Embedding = None,
    format: Format = None,
    output: Output = None,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Query a store in SQL. With no query, open a prompt.

    The views are tuples, features, words, links, isa, sentences, embeddings, text, terms and decisions. Every
    method is a macro, and so are score_pairs, shared_features, concordance, hypernyms and hyponyms.
    embedding(word) is a word's vector.

    \b
    Examples:
      dsmstore sql wiki "FROM features WHERE word = 'lion-n' ORDER BY weight DESC LIMIT 10"
      dsmstore sql wiki "SELECT invcl('lion', 'animal')"
    """
    if query is not None and file:
        raise UsageError("Give either a query or -f FILE.")
    printer = Printer(format, output, file, *measures or ())
    with opened(store, space=space, embedding=embedding, threads=threads, memory_limit=memory_limit) as source:
        if query is None and not file and sys.stdin.isatty():
            from dsmstore.cli.prompt import prompt

            source.stream("", measures=measures)
            prompt(source, printer)
            return
        text = _read(file) if query in (None, "-") else query
        if output:
            check_destination(output, re.findall("'([^']+)'", text))  # the files that it may read
        if rows := source.stream(text, measures=measures):
            printer.print(rows)


def _read(file: Path | None) -> str:
    piped = file is None or str(file) == "-"
    try:
        return (file.read_bytes() if file and not piped else sys.stdin.buffer.read()).decode("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(
            "standard input" if piped else str(file), f"cannot be read ({error})", "Give SQL in UTF-8"
        ) from None
