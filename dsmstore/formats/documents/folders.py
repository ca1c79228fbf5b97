"""The files that an argument stands for: of a folder or a glob, only those that may hold prose."""

import codecs
from collections import Counter
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from dsmstore.errors import InputError
from dsmstore.formats.documents.corpora import CorpusInput, Reading
from dsmstore.formats.documents.readers import BY_EXTENSION
from dsmstore.formats.files.identity import as_unicode
from dsmstore.formats.files.streams import COMPRESSIONS, expand, extension, reading
from dsmstore.formats.tables.reader import EXTENSIONS
from dsmstore.reporting import counted, listed, log
from dsmstore.resources import Resources

# What lies beside documents in a folder, and would give only noise if it were read as text.
NOT_PROSE = """
.7z .bib .bmp .css .db .doc .eml .epub .exe .gif .heic .ico .ini .ipynb .jpeg .jpg .js .key .map .mov .mp3 .mp4 .msg
.odp .ods .odt .otf .pages .png .ppt .pptx .ps .py .pyc .rar .rtf .sh .sqlite .svg .tar .tgz .tif .tiff .toml .ttf .wav
.webp .woff .woff2 .xls .xlsx .xml .yaml .yml .zip
"""


class CorpusArgument(NamedTuple):
    """What one file, folder, glob or table stands for."""

    name: str
    inputs: list[CorpusInput]


def open_corpora(corpora: Sequence[Any], resources: Resources, reading: Reading) -> list[CorpusArgument]:
    def opened(corpus: Any) -> CorpusArgument:
        files = list(expand([corpus])) if isinstance(corpus, str | PathLike) else None
        if files is None or files == [Path(corpus)]:
            only = CorpusInput(corpus if files is None else files[0], resources, reading)
            return CorpusArgument(only.name, [only])
        name = as_unicode(str(corpus))
        if not (files := _outside_stores(files)):
            return CorpusArgument(name, [])
        files = files if reading.format else readable(files, name)
        if not files:
            raise InputError(name, "it holds no text", "Check the path")
        return CorpusArgument(name, _without_data([CorpusInput(file, resources, reading) for file in files], reading))

    arguments = [argument for argument in map(opened, corpora) if argument.inputs]
    if corpora and not arguments:
        raise InputError(str(corpora[0]), "it is a store, and no corpus", "Give the documents themselves")
    return arguments


def _without_data(inputs: list[CorpusInput], reading: Reading) -> list[CorpusInput]:
    """Beside documents, a table with no column of text is their data or their settings."""
    tables = [one for one in inputs if one.is_table()]
    if reading.column or len(tables) == len(inputs):
        return inputs
    if data := [one for one in tables if not one.has_text()]:
        named = listed([one.name for one in data])
        log.warning(f"Passed over {counted(len(data), 'table')} with no column of text: {named}.")
    return [one for one in inputs if one not in data]


def readable(files: Sequence[Path], source: str) -> list[Path]:
    """The files of a folder that may hold prose. It says which kinds it passes over."""
    skipped = {file for file in files if is_not_prose(file)}
    if skipped:
        kinds = Counter(_leftover(file) or extension(file) or "binary" for file in skipped)
        named = ", ".join(counted(count, f"{kind} file") for kind, count in sorted(kinds.items()))
        log.warning(f"Passed over {named} in {source}. To use their text, save it as PDF, .docx, HTML or plain text.")
    return [file for file in files if file not in skipped]


def _outside_stores(files: Sequence[Path]) -> list[Path]:
    """A store may lie in the folder of its documents, and its own tables have sentences too."""
    stores = [file.parent for file in files if file.name == "manifest.json" and b'"dsmstore_format"' in _start(file)]
    for store in stores:
        log.info(f"Passed over the store {store}.")
    own = {store / name for store in stores for name in ("manifest.json", "tables")}
    return [file for file in files if file not in own and file.parent not in own]


def is_not_prose(file: Path) -> bool:
    """A file of no known kind is judged by its first bytes. In UTF-16, text has zero bytes too."""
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
    """What kind of file it is, if an editor left it. A backup would count its document twice."""
    if file.name.endswith(("~", ".bak")):
        return "backup"
    return "Word lock" if file.name.startswith("~$") else None


def _start(file: Path) -> bytes:
    with reading(str(file)), file.open("rb") as opened:
        return opened.read(1024)
