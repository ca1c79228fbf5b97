from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dsmstore.cli.opening import opened
from dsmstore.cli.options import Background, Embedding, Format, Measures, MemoryLimit, Output, Space, StorePath, Threads
from dsmstore.cli.printing import Printer, as_rows
from dsmstore.formats.outputs.terminal import printable, table_blocks

if TYPE_CHECKING:
    from dsmstore.engines.duck import Rows


def explain(
    store: StorePath,
    hyponym: Annotated[str, Argument(metavar="HYPONYM", help="The narrower word.")],
    hypernym: Annotated[str, Argument(metavar="HYPERNYM", help="The broader word.")],
    measures: Measures = None,
    top: Annotated[int, Option(metavar="N", help="How many rows to show in each section.")] = 10,
    background: Background = None,
    space: Space = "default",
    embedding: Embedding = None,
    format: Format = None,
    output: Output = None,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Show why a pair scores as it does.

    It gives the scores both ways, any sentences that state the pair, the chains and neighbours that
    vote for it, the shared features that count most, and what each word has that the other lacks.

    \b
    Example:
      dsmstore explain wiki lion animal
    """
    printer = Printer(format, output, *measures or ())
    with opened(store, space=space, embedding=embedding, threads=threads, memory_limit=memory_limit) as source:
        rows = as_rows(source.explain(hyponym, hypernym, measures, top=top, background=background))
        if printer.format == "table":
            printer.text(_sections(rows, hyponym, hypernym))
        else:
            printer.print(rows)


def _sections(rows: "Rows", hyponym: str, hypernym: str) -> Iterator[str]:
    from dsmstore.discovery.explain import SECTIONS

    filled = {section for (section,) in rows.connection.execute(f"SELECT section FROM ({rows.query})").fetchall()}
    for number, section in enumerate(filter(filled.__contains__, SECTIONS)):
        title, columns = SECTIONS[section]
        yield "\n" * bool(number) + printable(title.format(hyponym, hypernym)) + "\n\n"
        yield from table_blocks(rows.connection, f"SELECT {columns} FROM ({rows.query}) WHERE section = '{section}'")
