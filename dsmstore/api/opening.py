"""`Store`, and the functions that open or make one."""

import inspect
from collections.abc import Callable
from typing import Concatenate, ParamSpec

from dsmstore.api.embeddings import Embeddings
from dsmstore.api.evaluations import Evaluations
from dsmstore.api.options import StorePath
from dsmstore.api.questions import Questions
from dsmstore.api.sources import Sources
from dsmstore.api.tagging import Tagging
from dsmstore.api.taxonomies import Taxonomies
from dsmstore.api.terminologies import Terminologies
from dsmstore.arguments import Pathish

Options = ParamSpec("Options")


class Store(Questions, Taxonomies, Evaluations, Sources, Terminologies, Embeddings, Tagging):
    """A store as it was when it was opened or last written to through this object. Threads may share it.

    Inputs may be paths, or polars, pandas or Arrow tables. Results are polars frames.
    """


def open(
    path: Pathish,
    *,
    space: str = "default",
    embedding: str | None = None,
    threads: int | None = None,
    memory_limit: str | None = None,
) -> Store:
    """Open a store. Its methods read `space` and `embedding` unless they are told others."""
    return Store(path, space, threads, memory_limit, embedding)


def _making(write: Callable[Concatenate[Store, Options], None]) -> Callable[Concatenate[Pathish, Options], Store]:
    """Turn a method of `Store` into a function that takes a path, creates the store if need be, and returns it."""

    def function(path: Pathish, *inputs: Options.args, **options: Options.kwargs) -> Store:
        store = Store.__new__(Store)
        store._point_at(path, "default", options.get("threads"), options.get("memory_limit"), None)  # type: ignore[arg-type]
        write(store, *inputs, **options)
        return store

    first, *rest = inspect.signature(write).parameters.values()
    signature = inspect.Signature([first.replace(name="path", annotation=StorePath), *rest], return_annotation=Store)
    function.__signature__ = signature  # type: ignore[attr-defined]
    function.__name__ = function.__qualname__ = write.__name__
    function.__doc__ = write.__doc__
    return function  # type: ignore[return-value]


build = _making(Store.build)
ingest = _making(Store.ingest)
extract = _making(Store.extract)
train = _making(Store.train)
import_vectors = _making(Store.import_vectors)
