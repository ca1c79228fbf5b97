import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument

from dsmstore.cli.messages import say
from dsmstore.cli.options import new_session, read_store
from dsmstore.cli.printing import Printer
from dsmstore.errors import StoreError
from dsmstore.reporting import log

DATA = Path(__file__).parent.parent / "data"
CONTEXTS, SENTENCES = DATA / "simplewiki-contexts.tsv.xz", DATA / "simplewiki-sentences.txt.xz"
TERMS = ["dog", "potato", "gold", "paris"]
QUERY = "FROM isa WHERE hypernym = 'fruit' ORDER BY count DESC LIMIT 5"


def demo(store: Annotated[Path, Argument(metavar="STORE", help="Where to build it.")] = Path("demo-store")) -> None:
    """Build a small store, and show what it can answer.

    \b
    Example:
      dsmstore demo
    """
    from dsmstore.discovery.discover import discover
    from dsmstore.discovery.score import score
    from dsmstore.storage.manifest import MANIFEST, read_manifest
    from dsmstore.updates.extraction import Settings, extract
    from dsmstore.updates.sources import ingest

    sources = read_manifest(store).sources if (store / MANIFEST).exists() else []
    if {Path(source.name).name for source in sources} - {CONTEXTS.name, SENTENCES.name}:
        raise StoreError(f"{store} is a store of your own. Give the demo another folder.")
    say(f"Building {store} from a sample of Simple English Wikipedia (CC BY-SA).")
    level = log.level
    log.setLevel("WARNING")  # the counts of each step would bury the answers
    try:
        extract(store, new_session(), [SENTENCES], Settings(contexts="none"))
        ingest(store, new_session(), [CONTEXTS], "plmi")
    finally:
        log.setLevel(level)
    reader, printer, name = read_store(store, "default"), Printer("table", None), shlex.quote(str(store))
    printer.text([f"\n$ dsmstore discover {name} {' '.join(TERMS)} -k 2\n"])
    printer.print(discover(reader, TERMS, k=2))
    for pair in (("lion", "animal"), ("animal", "lion")):
        printer.text([f"\n$ dsmstore score {name} {' '.join(pair)}\n"])
        printer.print(score(reader, pair))
    printer.text([f'\nTry next:\n  dsmstore explain {name} dog animal\n  dsmstore sql {name} "{QUERY}"\n'])
