"""Taking some files or documents out of a source that has many."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.errors import StoreError
from dsmstore.formats.arrays import Array, to_numpy, to_texts
from dsmstore.ingestion.bundles import bundle_without
from dsmstore.ingestion.inventory import Entry, with_entries
from dsmstore.ingestion.revision import Revision
from dsmstore.storage.manifest import Source


def can_cut(source: Source) -> bool:
    """Say whether a source records what each of its files gave, so that one can be taken out."""
    return source.keeps_text or "rows" in source.files


def relist_source(revision: Revision, source: Source, entries: Sequence[Entry]) -> None:
    """Replace the list of files that a source records, without changing its text or tuples."""
    revision.drop(source, with_entries(revision.transaction, source, entries))


def cut_source(revision: Revision, source: Source, staying: Sequence[Entry], documents: Collection[str] = ()) -> None:
    """Remove from a source all files except `staying`, and also the named `documents`."""
    if not staying:
        revision.drop(source)
        return
    if not can_cut(source):
        cause = f"The store has only the sum of the files of {source.name}, and cannot take one of them out"
        raise StoreError(f"{cause}. Give them all again with --replace, or remove that source (id {source.id}).")
    numbers, transaction = [entry.file for entry in staying], revision.transaction

    def goes(rows: pa.Table) -> Array:
        gone = ~np.isin(to_numpy(rows["file"]), numbers)
        if documents:
            gone |= to_numpy(pc.is_in(rows["document"], to_texts(sorted(documents)).cast(pa.string())))
        return gone

    if source.keeps_text:
        from dsmstore.extraction.kept_text.parses import parses_without
        from dsmstore.extraction.kept_text.sentences import text_without

        files, left = text_without(transaction, transaction.checked([source.files["text"]])[0], source.has_pages, goes)
        if "parse" in source.files:
            files["parse"] = parses_without(transaction, transaction.checked([source.files["parse"]])[0], goes)
        smaller = replace(source, digest="", rows=files["text"].rows, documents=left, files=files)
    else:
        smaller = replace(bundle_without(revision, source, goes), digest="")
    revision.drop(source, with_entries(transaction, smaller, staying) if smaller.rows else None)
