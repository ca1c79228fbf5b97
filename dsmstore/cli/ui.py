"""The `ui` command."""

import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import dsmstore
from dsmstore.api.options import Encoding, Flag, LabelLanguage, MemoryLimit, Option, Root, StorePath, TermCount, Threads
from dsmstore.cli.messages import say
from dsmstore.errors import InputError, check_range, missing_extra


def ui(
    store: StorePath,
    terms: Annotated[
        Path | None, Option("FILE", "The terms of the taxonomy. By default, the store's best.", Path)
    ] = None,
    extend: Annotated[Path | None, Option("FILE", "A thesaurus to add the terms to.", Path)] = None,
    root: Root = None,
    categories: Annotated[Path | None, Option("FILE", "Your own top concepts, to sort the terms under.", Path)] = None,
    k: TermCount = None,
    language: LabelLanguage = None,
    base_iri: Annotated[str | None, Option("IRI", "What the IRIs of new concepts start with.")] = None,
    port: Annotated[int | None, Option("N", "By default 8712 or, if that is taken, any.")] = None,
    no_browser: Annotated[bool, Flag("Only print the address.")] = False,
    encoding: Encoding = None,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Explore a store, and review its taxonomy, in a browser.

    It prints an address that only this machine can open, with a token that lasts until Ctrl-C.

    Examples:
      dsmstore ui wind
      dsmstore ui physics --terms new.csv --extend physh.ttl
    """
    from dsmstore.explorer.explored import Arrangement, Explored

    try:
        from dsmstore.explorer.server import Server
    except ModuleNotFoundError as error:
        if str(error.name).partition(".")[0] in ("starlette", "uvicorn"):
            raise missing_extra("dsmstore ui", "ui") from None
        raise
    check_range("--port", port or 0, 0, 65535)
    arrangement = Arrangement(terms, extend, root, k, language, encoding, categories, base_iri)
    for path in arrangement.files():
        if not (path.is_file() or path.is_dir() or ":/" in path.as_posix()):
            raise InputError(str(path), "there is no such file", "Give one that can be read again, and not a pipe")
    explored = Explored(dsmstore.open(store, threads=threads, memory_limit=memory_limit), str(store), arrangement)
    explored.catch_up()
    server = Server(explored, port)
    print(server.address, flush=True)
    say("Whoever has this address can read the store and record decisions. Ctrl-C stops it.")
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=(server.address,), daemon=True).start()
    server.run()
