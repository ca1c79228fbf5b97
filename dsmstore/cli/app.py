"""The `dsmstore` program. Errors become messages here, and nowhere else."""

import gc
import os
import sys
from collections import Counter
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from dsmstore import __version__
from dsmstore.cli.commands import COMMANDS, GROUPS
from dsmstore.cli.deriving import Command
from dsmstore.cli.interrupts import as_interrupt, listening
from dsmstore.cli.messages import reporting, say, silence
from dsmstore.errors import DsmError

INTERRUPTED = 130


class _RefusingRepeats(TyperCommand):
    """Refuses `--space a --space b`, where Typer would silently take the last value."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not (option.multiple or getattr(option, "is_flag", False) or ctx.resilient_parsing):
                ctx.fail(f"{option.opts[0]} takes one value, but was given {times} times. Give it once.")
        return super().parse_args(ctx, args)


def program(first_word: str | None = None) -> typer.Typer:
    """Build the program. If `first_word` names a command or a group, only that is built, which is quicker."""
    app = _group("Find hypernyms from how words are used, and query the evidence in SQL. Start with: dsmstore demo")
    app.callback()(_options)
    groups = {name: _group(help) for name, help in GROUPS.items()}
    for name, group in groups.items():
        app.add_typer(group, name=name)
    for full_name in [name for name in COMMANDS if name.split()[0] == first_word] or COMMANDS:
        group_name, _, name = full_name.rpartition(" ")
        command = COMMANDS[full_name]
        groups.get(group_name, app).command(name, cls=_RefusingRepeats, help=command.help)(_guarded(command))
    return app


def _group(help: str) -> typer.Typer:
    return typer.Typer(
        help=help,
        no_args_is_help=True,
        rich_markup_mode=None,  # plain help starts twice as fast
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def _guarded(command: Command) -> Callable[..., None]:
    """The function that Typer calls: it runs the command, and turns its errors into a message and an exit code."""

    def run(**values: Any) -> None:
        try:
            with as_interrupt(), reporting():
                command.run(values)
        except BrokenPipeError:
            silence(sys.stdout)  # the reader of the pipe has stopped, as `head` does
        except (DsmError, OSError) as error:
            say(f"Error: {error}")
            raise typer.Exit(getattr(error, "exit_code", 1)) from None
        except MemoryError:
            say("Error: Out of memory. Give a lower --memory-limit, so that the work is done in smaller parts.")
            raise typer.Exit(1) from None
        except KeyboardInterrupt:
            say("Interrupted.")
            raise typer.Exit(INTERRUPTED) from None

    run.__signature__ = command.signature()  # type: ignore[attr-defined]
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
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own allocator keeps freed memory
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")  # or its idle threads would use up CPU time
    try:
        with listening():
            program(*sys.argv[1:2])(prog_name="dsmstore")
    except KeyboardInterrupt:  # just before the command, or just after
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()
