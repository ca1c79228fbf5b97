"""Makes a Typer command from the signature and docstring of a function of the Python API."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from inspect import Parameter
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

from dsmstore.api.options import Argument, Flag, MemoryLimit, Option, StorePath, Threads
from dsmstore.cli.call import Call, is_method, returns_rows

Format = Annotated[str | None, Option("F", "table (on a terminal), tsv (in a pipe), csv, xlsx, jsonl or parquet.")]
Output = Annotated[
    Path | None, Option("FILE", "Write to a file. Its extension sets the format.", Path, ("--output", "-o"))
]
SHOWN_LAST = ("space", "embedding", "encoding", "format", "output", "engine", "master", "threads", "memory_limit")


@dataclass(frozen=True)
class Command:
    """A command that calls `function`, and prints the frame that it returns, if any.

    A method of `Store` also gets STORE, --threads and --memory-limit, and a function that returns a frame gets
    --format and --output. A `handler` is for a command that does more than that: it is run in place of the function,
    with the `Call` and with any parameters that it declares itself.
    """

    function: Callable[..., Any]
    handler: Callable[..., None] = Call.run

    @property
    def help(self) -> str:
        paragraphs = (inspect.getdoc(self.function) or "").split("\n\n")
        shown = [paragraph for paragraph in paragraphs if not paragraph.startswith("In Python")]
        return "\n\n".join(shown).replace("\nExample", "\n\b\nExample")  # \b stops Typer from rewrapping the lines

    def signature(self) -> inspect.Signature:
        """The command's parameters, declared in the way that Typer reads."""
        parameters = {}
        if is_method(self.function):
            parameters["store"] = Parameter("store", Parameter.KEYWORD_ONLY, annotation=StorePath)
            parameters |= _optional(threads=Threads, memory_limit=MemoryLimit)
        if returns_rows(self.function):
            parameters |= _optional(format=Format, output=Output)
        parameters |= _declared(self.function) | _declared(self.handler)
        names = [name for name in parameters if name not in SHOWN_LAST]
        names += [name for name in SHOWN_LAST if name in parameters]
        return inspect.Signature([_for_typer(parameters[name]) for name in names])

    def run(self, values: dict[str, Any]) -> None:
        given = {name: value for name, value in values.items() if value is not None}
        self.handler(Call(self.function, given), **{name: values[name] for name in _declared(self.handler)})


def _optional(**annotations: object) -> dict[str, Parameter]:
    return {
        name: Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in annotations.items()
    }


def _declared(function: Callable[..., Any]) -> dict[str, Parameter]:
    """The parameters that are annotated with an Argument, an Option or a Flag."""
    parameters = inspect.signature(function).parameters
    return {name: one for name, one in parameters.items() if get_origin(one.annotation) is Annotated}


def _for_typer(parameter: Parameter) -> Parameter:
    python_type, declaration = get_args(parameter.annotation)
    default = None if parameter.default == () else parameter.default
    name = ("-" if len(parameter.name) == 1 else "--") + parameter.name.replace("_", "-")
    if isinstance(declaration, Flag):
        names = declaration.names or [name if default is False else f"{name}/--no-{name[2:]}"]
        parsed_type, info = bool, typer.Option(*names, help=declaration.help)
    else:
        parsed_type = declaration.type or _simple_type(python_type)
        if isinstance(declaration, Argument):
            info = typer.Argument(metavar=declaration.metavar, help=declaration.help)
        else:
            info = typer.Option(*declaration.names or [name], metavar=declaration.metavar, help=declaration.help)
    if parameter.kind is Parameter.VAR_POSITIONAL:
        parsed_type, default = list[parsed_type], None  # type: ignore[valid-type,assignment]
    return Parameter(parameter.name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[parsed_type, info])


def _simple_type(python_type: Any) -> Any:
    """Return the type that Typer should parse: int for `int | None`, and str for anything such as a table or path."""
    choices = get_args(python_type) if isinstance(python_type, UnionType) else [python_type]
    first, *others = [choice for choice in choices if choice is not NoneType]
    return first if not others and (first in (int, float) or get_origin(first) is Literal) else str
