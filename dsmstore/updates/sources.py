"""Adding tuple files to a store, and taking sources out."""

import codecs
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from dsmstore.engines.duck import Session
from dsmstore.errors import EmptyInputError, InputError, StoreError, UsageError, unknown_choice
from dsmstore.formats.files.s3 import Location, location
from dsmstore.formats.inputs.origins import origins
from dsmstore.formats.inputs.tuples import TupleReader
from dsmstore.formats.tables.chunks import BadRow
from dsmstore.formats.tables.snapshots import Snapshot
from dsmstore.reporting import counted, listed, log
from dsmstore.storage.manifest import DEFAULT_SPACE, PATTERNS_ONLY, Recipe, Source
from dsmstore.updates.revision import Revision, revising
from dsmstore.updates.spaces import known_weighting


def ingest(
    folder: Path,
    session: Session,
    inputs: Sequence[Any],
    weighting: str | None = None,
    input_format: str | None = None,
    columns: str | Sequence[str | int] | None = None,
    encoding: str | None = None,
    skip_bad_rows: bool = False,
    table: str | None = None,
    query: str | None = None,
) -> None:
    """Add all the inputs in one commit. Each file, Parquet folder, table or query is a source."""
    weighting = weighting and known_weighting(weighting)
    names = [str(name).strip() for name in (columns.split(",") if isinstance(columns, str) else columns or ())]
    sources = list(origins(inputs, input_format, table, query, session.resources))
    if not sources:
        raise UsageError("Give at least one file or table to ingest.")
    with revising(folder, session, create=True) as revision:
        given, empty = set(), list[EmptyInputError]()
        for origin in sources:
            with origin as source:
                try:
                    reader = TupleReader(source, session.resources, input_format, names or None, encoding)
                    place = {"place": source.place} if isinstance(source, Snapshot) else {}
                    options = {"encoding": codecs.lookup(encoding or "utf-8").name} | place
                    _add(revision, reader, options, skip_bad_rows)
                    given.add(reader.table.digest)
                except EmptyInputError as error:
                    # Spark and Hadoop leave empty parts in a folder. A file that was asked for by name must have rows.
                    if not isinstance(source, Location) or any(_is_named(source, one) for one in inputs):
                        raise
                    empty.append(error)
        if not given:
            raise empty[0]
        if empty:
            log.info(f"Passed over {counted(len(empty), 'empty file')}: {listed([one.file for one in empty])}.")
        recipe = revision.recipes.get(DEFAULT_SPACE, Recipe())
        refuse_mixing(revision.sources, given, recipe.weighting, weighting)
        revision.recipes[DEFAULT_SPACE] = replace(recipe, weighting=weighting or recipe.weighting)
        revision.commit()


def remove(folder: Path, session: Session, *names: str) -> None:
    """Take out the sources that have these paths, file names or ids."""
    with revising(folder, session) as revision:
        chosen = [_named(revision.sources, name) for name in names]
        revision.sources = [source for source in revision.sources if source not in chosen]
        revision.commit()
    log.info(f"Removed {', '.join(source.name for source in chosen)}. `dsmstore vacuum` frees the space.")


def _named(sources: list[Source], name: str) -> Source:
    exact = [source for source in sources if name in (source.name, source.id)]
    matches = exact or [source for source in sources if _same_file(Path(name), Path(source.name))]
    choices = [f"{source.name} (id {source.id})" for source in matches or sources]
    if not matches:
        raise unknown_choice("source", name, choices or ["none yet"])
    if len(matches) > 1:
        raise UsageError(f"Several sources are named {name!r}. Give the id of one: {', '.join(choices)}.")
    return matches[0]


def _is_named(file: Location, given: Any) -> bool:
    return isinstance(given, str | PathLike) and file == location(given)


def _same_file(given: Path, recorded: Path) -> bool:
    return given.name == recorded.name and (len(given.parts) == 1 or given.resolve() == recorded.resolve())


def _add(revision: Revision, reader: TupleReader, options: dict[str, Any], skip_bad_rows: bool) -> None:
    name, path, bad = reader.table.name, revision.transaction.scratch(), 0
    with path.open("w", encoding="utf-8", newline="\n") as saved:

        def skip(row: BadRow) -> None:
            nonlocal bad
            bad += 1
            saved.write("line\tcause\trow\n" * (bad == 1) + f"{row.line}\t{row.cause}\t{row.text}\n")

        tuples = revision.sort(reader.batches(skip if skip_bad_rows else None))
    if not len(tuples):
        cause = f"all of its {counted(bad, 'row')} are bad" if bad else "it holds no tuples"
        raise (InputError if bad else EmptyInputError)(name, cause, "Give rows of word, link, context and weight")
    weights = "counted" if not reader.has_weights else "whole" if tuples.whole else "fractional"
    files = {"skipped": revision.transaction.seal(path, "skipped", bad, "tsv")} if bad else {}
    source = Source(name, reader.table.digest, options | reader.options, tuples.given, weights, files)
    if revision.has(source):
        log.info(f"The store already has {name}: nothing to add.")
        return
    revision.add(source, tuples)
    if bad:
        where = revision.transaction.folder / files["skipped"].path
        log.warning(f"Skipped {counted(bad, 'bad row')} of {name}, saved in {where}")


def refuse_mixing(sources: list[Source], given: set[str], before: str, asked: str | None) -> None:
    """Raw counts and ready-made weights are in different units, so their sum means nothing."""
    sources = [source for source in sources if source.weights != PATTERNS_ONLY]
    old = {source.weights for source in sources if source.digest not in given}
    new = {source.weights for source in sources if source.digest in given}
    if old and asked and (asked == "none") != (before == "none"):
        held, offered = ("ready-made weights", "raw counts")[:: 1 if before == "none" else -1]
        cause = f"The store holds {held} (weighting {before}), and --weighting {asked} adds {offered}"
        cure = f"If both are of one kind, first run: dsmstore space STORE default --weighting {asked}"
    elif before != "none" and not asked and "fractional" in new and old and "fractional" not in old:
        cause = f"The store holds raw counts (weighting {before}), and the new weights are not whole numbers"
        cure = f"If they are counts too, say so with --weighting {before}"
    elif (asked or before) == "none" and {"counted", "fractional"} <= old | new and new != old:
        cause = "Rows without a weight are raw counts, and other rows have ready-made weights"
        cure = "If both are of one kind, give every row a weight"
    else:
        return
    raise StoreError(f"{cause}. The two cannot be added, so nothing was changed: use another store. {cure}")
