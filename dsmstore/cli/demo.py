"""The `demo` command."""

import shlex
from pathlib import Path
from typing import Annotated

import dsmstore
from dsmstore.api.options import Argument
from dsmstore.cli.messages import say
from dsmstore.cli.printing import Printer
from dsmstore.errors import StoreError
from dsmstore.reporting import log

DATA = Path(__file__).parent.parent / "data"
CONTEXTS, SENTENCES = DATA / "simplewiki-contexts.tsv.xz", DATA / "simplewiki-sentences.txt.xz"
TERMS = ["dog", "potato", "gold", "paris"]
QUERY = "FROM isa WHERE hypernym = 'fruit' ORDER BY count DESC LIMIT 5"


def build_demo(store: Path) -> "dsmstore.Store":
    dsmstore.extract(store, SENTENCES, contexts="none")
    return dsmstore.ingest(store, CONTEXTS, weighting="plmi")


def demo(store: Annotated[Path, Argument("STORE", "Where to build it.", Path)] = Path("demo-store")) -> None:
    """Build a small store, and show what it can answer.

    Example:
      dsmstore demo
    """
    from dsmstore.storage.manifest import MANIFEST

    sources = dsmstore.open(store).info().filter(kind="source")["name"].to_list() if (store / MANIFEST).exists() else []
    if {Path(name).name for name in sources} - {CONTEXTS.name, SENTENCES.name}:
        raise StoreError(f"{store} is a store of your own. Give the demo another folder.")
    say(f"Building {store} from a sample of Simple English Wikipedia (CC BY-SA).")
    level = log.level
    log.setLevel("WARNING")  # the counts of each step would bury the answers
    try:
        built = build_demo(store)
    finally:
        log.setLevel(level)
    printer, name = Printer("table", None), shlex.quote(str(store))
    printer.text([f"\n$ dsmstore discover {name} {' '.join(TERMS)} -k 2\n"])
    printer.print(built.discover(TERMS, k=2))
    for pair in (("lion", "animal"), ("animal", "lion")):
        printer.text([f"\n$ dsmstore score {name} {' '.join(pair)}\n"])
        printer.print(built.score(pair))
    printer.text([f'\nTry next:\n  dsmstore explain {name} dog animal\n  dsmstore sql {name} "{QUERY}"\n'])
