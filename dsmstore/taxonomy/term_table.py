"""Read a store's ranked terms, as the user's decisions have changed them."""

import numpy as np
import pyarrow as pa

from dsmstore.discovery.reader import Reader
from dsmstore.errors import StoreError
from dsmstore.reporting import log
from dsmstore.storage.tables import read_table


def ranked_terms(reader: Reader) -> pa.Table:
    """Return every term that was ranked and not dropped, best first, with the columns of `Terminology.terms`."""
    terms, decisions = _found_terms(reader), reader.decisions
    if not decisions.dropped:
        return terms
    from dsmstore.extraction.terms.learning import without_dropped

    # A term is dropped under any of its spellings, such as its abbreviation.
    rows = zip(terms["term"].to_pylist(), terms["variants"].to_pylist(), strict=True)
    labels = [[term, *filter(None, variants.split("|"))] for term, variants in rows]
    starts = np.cumsum([0, *map(len, labels)])[:-1]
    is_dropped = np.array(decisions.are_dropped([label for own in labels for label in own]), bool)
    return without_dropped(terms, np.logical_or.reduceat(is_dropped, starts))


def _found_terms(reader: Reader) -> pa.Table:
    folder, manifest = reader.folder, reader.manifest
    if "terms" in manifest.terms:
        return read_table(reader.locate(manifest.terms["terms"]))
    if not any(source.keeps_text for source in manifest.sources):
        raise StoreError(f"{folder} holds no text to find terms in. Make a store from documents with `dsmstore build`.")
    from dsmstore.ingestion.found_terms import terms_of_text

    log.info(f"The store keeps no terms, so they are found now. To keep them: dsmstore extract {folder} --find-terms")
    return terms_of_text(folder, manifest, reader.session.resources)
