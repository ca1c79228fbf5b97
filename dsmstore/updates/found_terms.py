"""The terms that a store's text has, and their variants, as two tables for all its languages."""

import itertools
import tempfile
from collections.abc import Sequence
from pathlib import Path

import polars as pl
import pyarrow as pa

from dsmstore.corpus.tokenised import Tokenised
from dsmstore.formats.arrays import to_texts
from dsmstore.formats.documents.blocks import block_bytes
from dsmstore.formats.files.s3 import Location
from dsmstore.reporting import counted, log
from dsmstore.resources import Resources
from dsmstore.storage.manifest import File, Manifest, locate
from dsmstore.storage.parquet import write_table
from dsmstore.storage.transaction import Transaction
from dsmstore.terminology.finding import Terminology, find_terms
from dsmstore.text.sentences import read_text
from dsmstore.updates.text_options import TextOptions


def write_terminology(transaction: Transaction, found: Sequence[Terminology]) -> dict[str, File]:
    terms = _ranked(found)
    variants = pl.concat(one.variants for one in found).sort("variant", "word").unique("variant", keep="first")
    units = counted(sum(len(one.units) for one in found), "phrase")
    log.info(f"Found {counted(int(terms['is_chosen'].sum()), 'term')}, and made words of {units}.")
    files = {}
    for role, frame in (("terms", terms), ("variants", variants.sort("variant"))):
        rows = _arrow(frame)
        files[role] = write_table(transaction, role, rows.schema, [rows], {})
    return files


def terms_of_text(folder: Location, manifest: Manifest, resources: Resources) -> pa.Table:
    """The table of terms that a store would have, had it been asked to find them. The store is only read."""
    with tempfile.TemporaryDirectory() as scratch:
        paths = (Path(scratch, str(number)) for number in itertools.count())
        texts: dict[tuple[str, str | None], Tokenised] = {}
        for source in (source for source in manifest.sources if source.keeps_text):
            options = TextOptions.of(source)
            key = options.language_name, options.language_source
            text = texts.setdefault(key, Tokenised(options.language(), paths.__next__, resources))
            text.add(source.name, text.split(read_text(locate(folder, source.files["text"]), block_bytes(resources))))
        return _arrow(_ranked([find_terms(text, to_texts([])) for text in texts.values()]))


def _ranked(found: Sequence[Terminology]) -> pl.DataFrame:
    terms = pl.concat(one.terms for one in found)
    return terms.sort("is_chosen", "score", "count", "term", descending=[True, True, True, False])


def _arrow(frame: pl.DataFrame) -> pa.Table:
    return frame.to_arrow(compat_level=pl.CompatLevel.oldest())
