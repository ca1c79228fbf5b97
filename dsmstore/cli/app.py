"""The `dsmstore` program. Errors become messages here, and nowhere else."""

import functools
import gc
import importlib
import os
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from dsmstore import __version__
from dsmstore.cli.interrupts import as_interrupt, listening
from dsmstore.cli.messages import reporting, say, silence
from dsmstore.errors import DsmError

INTERRUPTED = 130
# Each command, in the order of --help, and the module that has its function.
COMMANDS = {
    "demo": "demo",
    "build": "terms",
    "ingest": "ingest",
    "extract": "extract",
    "train": "train",
    "terms": "terms",
    "space": "space",
    "score": "score",
    "discover": "discover",
    "explain": "explain",
    "taxonomy": "taxonomy",
    "review": "taxonomy",
    "ui": "ui",
    "sql": "sql",
    "export": "export",
    "measures": "score",
    "info": "maintain",
    "remove": "ingest",
    "check": "maintain",
    "vacuum": "maintain",
}
GROUPS = {
    "vectors": ("Import, export and derive dense vectors.", "import_ export encode svd retrofit drop"),
    "evaluate": ("Hold measures against gold data.", "bless pairs semeval terms taxonomy placement"),
}


def program(command: str | None = None) -> typer.Typer:
    """With every command or, since that starts sooner, with only the one that is about to run."""
    app = _group("Find hypernyms from how words are used, and query the evidence in SQL. Start with: dsmstore demo")
    app.callback()(_options)
    for name in [command] if command in COMMANDS or command in GROUPS else [*COMMANDS, *GROUPS]:
        if name in COMMANDS:
            _add(app, COMMANDS[name], name)
        else:
            app.add_typer(group := _group(GROUPS[name][0]), name=name)
            for function in GROUPS[name][1].split():
                _add(group, name, function)
    return app


def _group(help: str) -> typer.Typer:
    return typer.Typer(
        help=help,
        no_args_is_help=True,
        rich_markup_mode=None,  # plain help starts twice as fast
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def _add(group: typer.Typer, module: str, function: str) -> None:
    command = getattr(importlib.import_module(f"dsmstore.cli.{module}"), function)
    group.command(function.rstrip("_"))(_guarded(command))


def _guarded(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        try:
            with as_interrupt(), reporting():
                command(**arguments)
        except BrokenPipeError:
            silence(sys.stdout)  # the reader has all it wants
        except (DsmError, OSError) as error:
            say(f"Error: {error}")
            raise typer.Exit(getattr(error, "exit_code", 1)) from None
        except MemoryError:
            say("Error: Out of memory. Give a lower --memory-limit, so that the work is done in smaller parts.")
            raise typer.Exit(1) from None
        except KeyboardInterrupt:
            say("Interrupted.")
            raise typer.Exit(INTERRUPTED) from None

    return run


def _show_version(asked: bool) -> None:
    if asked:
        print(f"dsmstore {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # Importing the libraries makes many objects and no garbage. Collecting it anyway slows every command.
    gc.set_threshold(200_000)
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own holds on to what has been freed
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")  # or its idle threads spin while the rest starts
    try:
        with listening():
            program(*sys.argv[1:2])(prog_name="dsmstore")
    except KeyboardInterrupt:  # just before the command, or just after
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()
