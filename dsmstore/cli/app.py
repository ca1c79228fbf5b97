"""The `dsmstore` program. Errors become messages here, and nowhere else."""

import functools
import gc
import os
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from dsmstore import __version__
from dsmstore.cli import (
    demo,
    discover,
    evaluate,
    explain,
    export,
    extract,
    ingest,
    maintain,
    score,
    space,
    sql,
    taxonomy,
    terms,
    train,
    ui,
    vectors,
)
from dsmstore.cli.interrupts import as_interrupt, listening
from dsmstore.cli.messages import reporting, say, silence
from dsmstore.errors import DsmError

INTERRUPTED = 130


def _group(help: str, **settings: Any) -> typer.Typer:
    return typer.Typer(
        help=help,
        no_args_is_help=True,
        rich_markup_mode=None,  # plain help starts twice as fast
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        **settings,
    )


def _add(group: typer.Typer, *commands: Callable[..., None]) -> None:
    for command in commands:
        group.command(command.__name__.rstrip("_"))(_guarded(command))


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


app = _group("Find hypernyms from how words are used, and query the evidence in SQL. Start with: dsmstore demo")
evaluations = _group("Hold measures against gold data.")
embeddings = _group("Import, export and derive dense vectors.")
_add(app, demo.demo, terms.build, ingest.ingest, extract.extract, train.train)
_add(
    app,
    terms.terms,
    space.space,
    score.score,
    discover.discover,
    explain.explain,
    taxonomy.taxonomy,
    taxonomy.review,
    ui.ui,
    sql.sql,
    export.export,
)
_add(app, score.measures, maintain.info, ingest.remove, maintain.check, maintain.vacuum)
_add(
    evaluations, evaluate.bless, evaluate.pairs, evaluate.semeval, evaluate.terms, evaluate.taxonomy, evaluate.placement
)
_add(embeddings, vectors.import_, vectors.export, vectors.encode, vectors.svd, vectors.retrofit, vectors.drop)
app.add_typer(embeddings, name="vectors")
app.add_typer(evaluations, name="evaluate")


@app.callback()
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
    try:
        with listening():
            app(prog_name="dsmstore")
    except KeyboardInterrupt:  # just before the command, or just after
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()
