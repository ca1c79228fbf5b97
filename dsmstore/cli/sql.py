"""The `sql` command."""

import re
import sys
from pathlib import Path
from typing import Annotated

from dsmstore.api.options import Argument, Option
from dsmstore.cli.call import Call
from dsmstore.cli.prompt import prompt
from dsmstore.errors import InputError, UsageError


def sql(
    call: Call,
    query: Annotated[
        str | None, Argument("QUERY", "One or more statements. The last one's rows print. With none, open a prompt.")
    ] = None,
    file: Annotated[Path | None, Option("FILE", "Run a file; - is standard input.", Path, ("--file", "-f"))] = None,
) -> None:
    if query is not None and file:
        raise UsageError("Give either a query or -f FILE.")
    is_interactive = query is None and not file and sys.stdin.isatty()
    text = "" if is_interactive else _read(file) if query in (None, "-") else query
    call.given["quoted"] = list(map(Path, re.findall("'([^']+)'", text)))  # --output may not overwrite these
    printer = call.printer
    with call.opened() as store:
        rows = store.stream(text, measures=call.given.get("measures"))
        if is_interactive:
            prompt(store, printer)
        elif rows:
            printer.print(rows)


def _read(file: Path | None) -> str:
    piped = file is None or str(file) == "-"
    try:
        return (file.read_bytes() if file and not piped else sys.stdin.buffer.read()).decode("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(
            "standard input" if piped else str(file), f"cannot be read ({error})", "Give SQL in UTF-8"
        ) from None
