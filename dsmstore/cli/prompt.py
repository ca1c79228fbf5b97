"""The interactive SQL prompt."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dsmstore.cli.call import CommandStore
from dsmstore.cli.messages import say
from dsmstore.cli.printing import Printer
from dsmstore.engines.scripts import COMMENT, QUOTED
from dsmstore.errors import DsmError

HELP = """End a statement with a semicolon. Leave with .quit or Ctrl-D.
Views:  tuples, features, words, links, isa, sentences, embeddings, text, terms, decisions,
        concepts, labels, broader, ancestors
Macros: hybrid(u, v) and every other method, hypernyms(u, k := 10), hyponyms(u, k := 10),
        shared_features(u, v), score_pairs('a_table'), concordance(u)"""
MOST_ROWS = 100
HISTORY_LINES = 1000


def prompt(store: CommandStore, printer: Printer) -> None:
    say(HELP)
    lines: list[str] = []
    with _history():
        while True:
            try:
                line = input("...> " if lines else "sql> ")
                if not lines and line.strip().rstrip(";") in (".quit", ".exit", "quit", "exit", "\\q"):
                    return None
                if not lines and line.strip().startswith((".", "help")):
                    say(HELP)
                elif line.strip() or lines:
                    lines.append(line)
                if _is_complete(statement := "\n".join(lines)):
                    lines = []
                    _run(store, printer, statement)
            except EOFError:
                return say("")
            except KeyboardInterrupt:
                lines = []
                say("")
            except DsmError as error:
                say(str(error))


def _run(store: CommandStore, printer: Printer, statement: str) -> None:
    rows = store.stream(statement)
    if rows and printer.format == "table":
        store.stream(f"CREATE OR REPLACE TEMP TABLE first_rows AS {rows.query} LIMIT {MOST_ROWS + 1}")
        printer.print(rows._replace(query=f"FROM first_rows LIMIT {MOST_ROWS}"))
        if rows.connection.execute(f"SELECT 1 FROM first_rows OFFSET {MOST_ROWS}").fetchall():
            say(f"These are the first {MOST_ROWS} rows. For all, use COPY, or give the query to dsmstore sql.")
    elif rows:
        printer.print(rows)


def _is_complete(statement: str) -> bool:
    bare = re.sub(f'{QUOTED}|"[^"]*"|{COMMENT}', " ", statement, flags=re.DOTALL)
    return bare.rstrip().endswith(";") and not {"'", '"'} & set(bare)


@contextmanager
def _history() -> Iterator[None]:
    try:
        import readline
    except ImportError:  # Windows, whose console keeps a history of its own
        yield
        return
    path = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "dsmstore" / "history"
    readline.set_history_length(HISTORY_LINES)
    with suppress(OSError):
        readline.read_history_file(path)
    try:
        yield
    finally:
        with suppress(OSError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            readline.write_history_file(path)
