"""The view `lexicon`: the WordNet that is installed with dsmstore, in the store's language."""

from pathlib import Path

from dsmstore.discovery.reader import Reader
from dsmstore.engines.duck import read_parquet
from dsmstore.engines.scripts import scripts
from dsmstore.models.prior import FILES, wordnet_language


def lexicon_files(reader: Reader) -> dict[str, Path]:
    """The files that the view reads. A language that has no labels gets the English ones."""
    language = wordnet_language(reader.language.tag) or "en"
    names = {"labels": f"labels-{language}", "ancestors": "ancestors", "definitions": "definitions"}
    return {table: FILES / f"{name}.parquet" for table, name in names.items()}


def lexicon_view(reader: Reader) -> str:
    tables = ", ".join(f"{table} AS (FROM {read_parquet([path])})" for table, path in lexicon_files(reader).items())
    return f"CREATE VIEW lexicon AS WITH {tables} FROM ({scripts('prior')['lexicon'].body})"
