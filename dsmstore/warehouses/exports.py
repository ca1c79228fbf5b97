"""The `export` command: checks its options, and calls the writer for the kind of export."""

import re
from contextlib import closing
from os import PathLike, fspath
from pathlib import Path

from dsmstore.arguments import Methods
from dsmstore.catalog.catalog import Catalog, own_macros
from dsmstore.discovery.discover import MOST_ANSWERS
from dsmstore.discovery.reader import Reader
from dsmstore.engines.duck import Session
from dsmstore.errors import UsageError, check_range, unknown_choice
from dsmstore.formats.files.s3 import scheme
from dsmstore.models.spaces.measures import Measure
from dsmstore.reporting import counted, log
from dsmstore.storage.damage import verify
from dsmstore.storage.manifest import Manifest
from dsmstore.warehouses.contents import Contents
from dsmstore.warehouses.dbt import to_dbt
from dsmstore.warehouses.files import to_duckdb, to_parquet
from dsmstore.warehouses.postgres import to_postgres
from dsmstore.warehouses.publishing import publish
from dsmstore.warehouses.searches import summary
from dsmstore.warehouses.spark_sql import to_spark

USUAL_SCHEMA = "dsmstore"
ON_DISK = {"parquet": to_parquet, "duckdb": to_duckdb, "spark": to_spark, "dbt": to_dbt}


def export(
    folder: Path,
    manifest: Manifest,
    session: Session,
    destination: str | PathLike[str],
    to: str,
    *,
    replace: bool = False,
    measures: Methods | None = None,
    schema: str | None = None,
    space: str = "default",
    embedding: str | None = None,
    query: str | None = None,
    table: str | None = None,
    text: bool = False,
    hypernyms: int | None = None,
    hyponyms: int | None = None,
    prior: bool = True,
) -> None:
    """Export a store with one space and one embedding, or one query's rows. If it fails, nothing is written."""
    to, destination = to.lower(), fspath(destination)
    if to not in (kinds := [*ON_DISK, "postgres"]):
        raise unknown_choice("export", to, kinds)
    if to != "postgres" and (schema is not None or scheme(destination)):
        raise UsageError(f"--to {to} writes to a local path, and takes neither a URL nor --schema.")
    if (query is None) != (table is None) or (query is not None and to != "postgres"):
        raise UsageError("--query and --table go together, with --to postgres. For a file, use: dsmstore sql -o FILE")
    depths = {role: k for role, k in (("hypernym", hypernyms), ("hyponym", hyponyms)) if k is not None}
    for role, k in depths.items():
        check_range(f"--{role}s", k, 1, MOST_ANSWERS)
    if query is not None and (text or depths):
        raise UsageError("--query exports only that query's rows. Leave out --text, --hypernyms and --hyponyms.")
    if measures and to == "parquet":
        raise UsageError("--to parquet writes tables and no measures. For Parquet with queries, use --to spark.")
    schema = USUAL_SCHEMA if schema is None else schema
    with closing(session):
        reader = Reader(folder, manifest, session, space, embedding).with_prior(prior)
        if query is not None and table is not None:
            if (rows := Catalog(reader, session.sibling()).rows(query, measures)) is None:
                raise UsageError("--query has to end in a statement that gives rows.")
            log.info(publish(rows, destination, schema, table, replace))
            return
        verify(folder, manifest)
        with closing(Contents(reader, text, depths, _own_measures(reader, measures))) as contents:
            if to == "postgres":
                destination = f"the schema {schema} of {to_postgres(contents, destination, schema, replace)}"
            else:
                ON_DISK[to](contents, Path(destination), replace)
    held = counted(manifest.tuples, "tuple") + ", the text" * text + ", the saved taxonomy" * bool(manifest.taxonomy)
    log.info(f"Exported {held} and the space {space} to {destination}.")
    if to in ("duckdb", "postgres"):
        for role in ("hypernym", "hyponym"):
            log.info(summary(role, depths.get(role)))


def _own_measures(reader: Reader, given: Methods | None) -> list[Measure]:
    """Return the user's measures among those given. Each name must suit a function, a file and a dbt model."""
    own = [method.measure for method in own_macros(reader, given)]
    for measure in own:
        if measure.name == "score" or not re.fullmatch(r"[a-z][a-z0-9_]{0,50}", measure.name):
            cure = "Rename its file, or its query's column, using only a to z, digits and _"
            raise UsageError(f"An export cannot have a measure of your own named {measure.name!r}. {cure}.")
    return own
