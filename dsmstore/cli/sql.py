"""The `sql` command."""

import re
import sys
from pathlib import Path
from typing import Annotated

from dsmstore.api.options import Argument, Option
from dsmstore.cli.call import Call
from dsmstore.cli.prompt import prompt
from dsmstore.errors import InputError, UsageError
from dsmstore.formats.files.destination import check_destination


def sql(
    call: Call,
    query: Annotated[
        str | None, Argument("QUERY", "One or more statements. The last one's rows print. With none, open a prompt.")
    ] = None,
    file: Annotated[Path | None, Option("FILE", "Run a file; - is standard input.", Path, ("--file", "-f"))] = None,
) -> None:
    if query is not None and file:
        raise UsageError("Give either a query or -f FILE.")
    printer, measures = call.printer, call.given.get("measures")
    with call.opened() as store:
        if query is None and not file and sys.stdin.isatty():
            store.stream("", measures=measures)
            prompt(store, printer)
            return
        text = _read(file) if query in (None, "-") else query
        if output := call.given.get("output"):
            check_destination(output, re.findall("'([^']+)'", text))  # the files that the query may read
        if rows := store.stream(text, measures=measures):
            printer.print(rows)


def _read(file: Path | None) -> str:
    piped = file is None or str(file) == "-"
    try:
        return (file.read_bytes() if file and not piped else sys.stdin.buffer.read()).decode("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(
            "standard input" if piped else str(file), f"cannot be read ({error})", "Give SQL in UTF-8"
        ) from None
