import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument

from dsmstore.cli.messages import say
from dsmstore.cli.options import new_session, read_store
from dsmstore.cli.printing import Printer
from dsmstore.errors import StoreError

TUPLES = Path(__file__).parent.parent / "data" / "made-up-tuples.tsv"
QUERY = "FROM shared_features('lion', 'animal')"


def demo(store: Annotated[Path, Argument(metavar="[STORE]", help="Where to build it.")] = Path("demo-store")) -> None:
    """Build a small store, and show what it can answer.

    \b
    Example:
      dsmstore demo
    """
    from dsmstore.discovery.discover import discover
    from dsmstore.discovery.score import score
    from dsmstore.storage.manifest import MANIFEST, read_manifest
    from dsmstore.updates.sources import ingest

    if (store / MANIFEST).exists() and {Path(source.name).name for source in read_manifest(store).sources} != {
        TUPLES.name
    }:
        raise StoreError(f"{store} is a store of your own. Give the demo another folder.")
    say(f"Building {store} from a small file of made-up counts.")
    ingest(store, new_session(), [TUPLES], "plmi")
    reader, printer, name = read_store(store, "default"), Printer("table", None), shlex.quote(str(store))
    for pair in (("lion", "animal"), ("animal", "lion")):
        printer.text([f"\n$ dsmstore score {name} {' '.join(pair)}\n"])
        printer.print(score(reader, pair))
    printer.text([f"\n$ dsmstore discover {name} lion apple truck -k 2\n"])
    printer.print(discover(reader, ["lion", "apple", "truck"], k=2))
    printer.text([f'\nTry next:\n  dsmstore sql {name} "{QUERY}"\n'])
