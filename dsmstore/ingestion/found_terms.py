"""Writing the terms that were found in a store's text, and their variants, as two tables."""

import itertools
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import polars as pl
import pyarrow as pa

from dsmstore.extraction.terms.finding import Terminology
from dsmstore.extraction.terms.naming import one_word_each
from dsmstore.formats.files.s3 import Location
from dsmstore.ingestion.kept_text import KeptText
from dsmstore.reporting import counted, log
from dsmstore.resources import Resources
from dsmstore.storage.locating import locate
from dsmstore.storage.manifest import File, Manifest
from dsmstore.storage.parquet import write_table
from dsmstore.storage.transaction import Transaction


def write_terminology(transaction: Transaction, found: Sequence[Terminology]) -> dict[str, File]:
    terms, variants = _ranked(found), one_word_each(pl.concat(one.variants for one in found))
    units = counted(sum(len(one.units) for one in found), "phrase")
    log.info(f"Found {counted(terms['is_chosen'].to_pylist().count(True), 'term')}, and made words of {units}.")
    tables = {"terms": terms, "variants": variants.to_arrow(compat_level=pl.CompatLevel.oldest())}
    return {role: write_table(transaction, role, rows.schema, [rows], {}) for role, rows in tables.items()}


def terms_of_text(folder: Location, manifest: Manifest, resources: Resources) -> pa.Table:
    """Find the terms of a store that does not keep them. The store is not changed."""
    with tempfile.TemporaryDirectory() as scratch:
        paths = map(partial(Path, scratch), map(str, itertools.count()))
        text = KeptText(manifest.sources, manifest.terms, partial(locate, folder), paths.__next__, resources)
        return _ranked(text.terminologies())


def _ranked(found: Sequence[Terminology]) -> pa.Table:
    terms = pl.concat(one.terms for one in found).sort("is_chosen", "score", descending=True, maintain_order=True)
    return terms.to_arrow(compat_level=pl.CompatLevel.oldest())
