"""Turning a corpus argument into inputs. A folder or a glob gives only those of its files that may hold prose."""

import codecs
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from dsmstore.errors import InputError, UsageError
from dsmstore.formats.documents.corpora import CorpusInput, Reading
from dsmstore.formats.documents.readers import BY_EXTENSION
from dsmstore.formats.documents.rows import TEXT_COLUMNS, DatabaseTable, database_table
from dsmstore.formats.files.identity import as_unicode
from dsmstore.formats.files.streams import COMPRESSIONS, expand, extension, reading
from dsmstore.formats.files.written import RECORD, is_own_output
from dsmstore.formats.tables.reader import EXTENSIONS
from dsmstore.reporting import counted, listed, log
from dsmstore.resources import Resources

# What lies beside documents in a folder, and would give only noise if it were read as text.
NOT_PROSE = """
.7z .bib .bmp .css .db .doc .eml .exe .gif .heic .ico .ini .ipynb .jpeg .jpg .js .key .map .mov .mp3 .mp4 .msg
.odp .ods .otf .pages .png .ppt .ps .py .pyc .rar .rtf .sh .sqlite .svg .tar .tgz .tif .tiff .toml .ttf .wav
.webp .woff .woff2 .xls .xlsx .xml .yaml .yml .zip
"""


class CorpusArgument(NamedTuple):
    """One file, folder, glob or table, with the inputs that it stands for. An empty folder has none."""

    name: str
    inputs: list[CorpusInput]


def open_corpora(corpora: Sequence[Any], resources: Resources, reading: Reading) -> list[CorpusArgument]:
    return [open_corpus(corpus, resources, reading) for corpus in without_stores(corpora)]


def without_stores(corpora: Sequence[Any]) -> list[Any]:
    """Leave out the arguments that are stores, or files that dsmstore wrote, as in `dsmstore build store *`.

    An output that is the only argument was clearly asked for, and stays.
    """
    paths = [Path(one) for one in corpora if isinstance(one, str | PathLike)]
    own = set(paths) - set(_without_outputs(paths)) if len(corpora) > 1 else set()
    own |= set(filter(_is_store, paths))
    others = [one for one in corpora if not isinstance(one, str | PathLike) or Path(one) not in own]
    if corpora and not others:
        raise InputError(str(corpora[0]), "it is a store or its output, and no corpus", "Give the documents themselves")
    return others


def open_corpus(corpus: Any, resources: Resources, reading: Reading) -> CorpusArgument:
    source = database_table(corpus, reading.table, reading.format) or corpus
    if reading.table and not isinstance(source, DatabaseTable):
        raise UsageError("--table is for a DuckDB file, such as shop.duckdb, or a postgresql:// URL.")
    if isinstance(source, str | PathLike):
        source = Path(source)
        files = list(_files_in(source)) if source.is_dir() else list(expand([source]))
        if files != [source]:
            return CorpusArgument(as_unicode(str(source)), _documents_among(files, source, resources, reading))
    only = CorpusInput(source, resources, reading)
    return CorpusArgument(only.name, [only])


def report_unread(errors: Sequence[InputError], will_retry: bool = True) -> None:
    if errors:
        heading = (
            f"Could not read {counted(len(errors), 'file')}{', which will be tried again next time' * will_retry}:"
        )
        log.warning("\n  ".join([heading, *map(str, errors)]))


def _files_in(folder: Path) -> Iterator[Path]:
    """List the files in a folder, except those whose names start with . or _, such as Spark's _SUCCESS."""
    with reading(str(folder)):
        children = sorted(child for child in folder.iterdir() if child.name[0] not in "._")
    for child in children:
        yield from _files_in(child) if child.is_dir() else [child]


def _documents_among(files: list[Path], given: Path, resources: Resources, reading: Reading) -> list[CorpusInput]:
    files = _without_outputs(_outside_stores(files))
    files = files if reading.format else readable(files, as_unicode(str(given)))
    inputs = [CorpusInput(file, resources, reading) for file in files]
    if given.is_dir():  # a link is known by its own place in the folder, wherever it leads
        folder = str(given.resolve()).rstrip(os.sep)
        for file, one in zip(files, inputs, strict=True):
            one.path = as_unicode(os.sep.join([folder, *file.parts[len(given.parts) :]]))  # noqa: PTH118
    return _without_data(inputs, reading)


def _without_data(inputs: list[CorpusInput], reading: Reading) -> list[CorpusInput]:
    """Leave out the tables with no text column that lie among documents, since they hold data or settings."""
    tables = [one for one in inputs if one.is_table()]
    if reading.text_columns or len(tables) == len(inputs):
        return inputs
    data = [one for one in tables if (keys := one.column_keys()) is not None and keys.isdisjoint(TEXT_COLUMNS)]
    if data:
        named = listed([one.name for one in data])
        log.warning(f"Passed over {counted(len(data), 'table')} with no column of text: {named}.")
    return [one for one in inputs if one not in data]


def readable(files: Sequence[Path], source: str) -> list[Path]:
    """Return the files that may hold prose, and warn about the kinds of file that are passed over."""
    skipped = {file for file in files if is_not_prose(file)}
    if skipped:
        kinds = Counter(_leftover(file) or extension(file) or "binary" for file in skipped)
        named = ", ".join(counted(count, f"{kind} file") for kind, count in sorted(kinds.items()))
        cure = "" if all(map(_leftover, skipped)) else " To use their text, save it as PDF, .docx, HTML or plain text."
        log.warning(f"Passed over {named} in {source}.{cure}")
    return [file for file in files if file not in skipped]


def _outside_stores(files: Sequence[Path]) -> list[Path]:
    """Leave out the files of any store that lies among the documents, since its tables have sentences too."""
    stores = [file.parent for file in files if file.name == "manifest.json" and _is_store(file.parent)]
    for store in stores:
        log.info(f"Passed over the store {store}.")
    own = {store / name for store in stores for name in ("manifest.json", "tables")}
    return [file for file in files if file not in own and file.parent not in own]


def _without_outputs(files: Sequence[Path]) -> list[Path]:
    folders = {folder for folder in {file.parent for file in files} if os.path.lexists(folder / RECORD)}
    if outputs := {file for file in files if file.parent in folders and is_own_output(file)}:
        log.info(f"Passed over what dsmstore itself wrote: {listed(sorted(map(str, outputs)))}.")
    return [file for file in files if file not in outputs]


def _is_store(folder: Path) -> bool:
    return b'"dsmstore_format"' in _start(folder / "manifest.json")


def is_not_prose(file: Path) -> bool:
    """Judge a file by its extension. If that is unknown, zero bytes near its start mark it as binary, unless UTF-16."""
    kind = extension(file)
    if kind in NOT_PROSE.split() or _leftover(file):
        return True
    if (
        kind in (".txt", ".csv", *BY_EXTENSION, *EXTENSIONS)
        or file.suffix.lower() in COMPRESSIONS
        or not file.is_file()
    ):
        return False
    start = _start(file)
    return b"\0\0" in start and not start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def _leftover(file: Path) -> str | None:
    """Name the kind of a file that an editor left behind, or return None. A backup would count its document twice."""
    if file.name.endswith(("~", ".bak")):
        return "backup"
    return "Word lock" if file.name.startswith("~$") else None


def _start(file: Path) -> bytes:
    """Return a file's first bytes, or none if it cannot be opened. That error is reported when the file is read."""
    with suppress(OSError), file.open("rb") as opened:
        return opened.read(1024)
    return b""
