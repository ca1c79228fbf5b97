"""Finding the quotations and terms of a removed document that the decisions and the saved taxonomy still hold."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

import polars as pl

from dsmstore.decisions.identity import spellings_of
from dsmstore.decisions.log import read_log
from dsmstore.discovery.reader import language_of
from dsmstore.errors import DamagedStoreError
from dsmstore.ingestion.revision import Revision
from dsmstore.reporting import counted, listed
from dsmstore.storage.manifest import Source, removal_mark
from dsmstore.storage.saved_taxonomy import quotations, read_saved, with_sources, write_saved

NOT_A_WORD = r"[\W_]+"


def mark_lost_terms(revision: Revision) -> None:
    """Erase the saved quotations from replaced documents, and record which reviewed terms only those documents had.

    A later `remove` can then still name those terms.
    """
    with suppress(DamagedStoreError):  # a build may be repairing damaged text, and must not fail on it here
        _update_quotations(revision)
        revision.removed |= set(map(_term_mark, _lost_terms(revision)))


def clear_traces(revision: Revision) -> str | None:
    """Erase the saved taxonomy's quotations from removed documents.

    Only the user may erase a term, so return a message that names the terms which no document has any more.
    """
    transaction, manifest = revision.transaction, revision.transaction.manifest
    _update_quotations(revision)
    if not (terms := _lost_terms(revision)):
        return None
    log = read_log(transaction.folder, manifest) if revision.decisions else []
    shown = [" → ".join(entry.labels) + f" ({entry.decision})" for entry in log if {*entry.labels} & {*terms}]
    keepers = [f"{counted(len(shown), 'decision')}: {listed(shown, most=20)}"] if shown else []
    command = shlex.join(["dsmstore", "review", str(transaction.folder), *(f"--erase={term}" for term in terms)])
    return (
        f"No document has {counted(len(terms), 'term')} any more, but the store still names them in "
        f"{' and in '.join(keepers + ['the saved taxonomy'] * bool(revision.taxonomy))}. To erase them, run: {command}"
    )


def _update_quotations(revision: Revision) -> None:
    """Make the saved taxonomy quote only sentences that the new text has."""
    transaction = revision.transaction
    if revision.taxonomy and (saved := read_saved(transaction.folder, transaction.manifest)) and quotations(saved):
        found = pl.col("sentence").str.extract_many(list(quotations(saved)), overlapping=True)  # one may be cut short
        quoted = _text(revision, revision.sources).with_columns(found).explode("sentence").drop_nulls("sentence")
        places: dict[str, dict[str, int | None]] = defaultdict(dict)
        for document, sentence, page in quoted.collect(engine="streaming").iter_rows():
            places[sentence].setdefault(document, page)
        revision.taxonomy = write_saved(transaction, with_sources(saved, places))


def _lost_terms(revision: Revision) -> list[str]:
    """Return the terms of the decisions and the saved taxonomy that the text once had, and has no longer."""
    folder, manifest = revision.transaction.folder, revision.transaction.manifest
    log = read_log(folder, manifest) if revision.decisions else []
    labels = [label for entry in log for label in entry.labels if label]
    if revision.taxonomy and (saved := read_saved(folder, manifest)):
        labels += [label for one in saved.hierarchy.concepts if one.id not in saved.imported for label in one.labels]
    folded = {label: spelling.folded for label, spelling in spellings_of(labels, language_of(manifest)).items()}
    leaving = [source for source in manifest.sources if source not in revision.sources]
    gone = _occurring(folded, _text(revision, leaving))
    gone |= {label: key for label, key in folded.items() if _term_mark(label) in revision.removed}
    return sorted(gone.keys() - _occurring(gone, _text(revision, revision.sources)).keys())


def _term_mark(label: str) -> str:
    return removal_mark(f"the term {label}")


def _text(revision: Revision, sources: Iterable[Source]) -> pl.LazyFrame:
    schema = pl.Schema({"document": pl.String, "sentence": pl.String, "page": pl.Int64})
    paths = revision.transaction.checked(source.files["text"] for source in sources if source.keeps_text)
    parts = [pl.scan_parquet(path, glob=False) for path in paths]
    return pl.concat([pl.LazyFrame(schema=schema), *parts], how="diagonal_relaxed").select(schema.names())


def _occurring(folded: dict[str, str], text: pl.LazyFrame) -> dict[str, str]:
    """Keep the labels that the text has as whole words, in any case, in the singular or with a plural ending."""
    forms = {
        label: {
            f" {re.sub(NOT_A_WORD, ' ', one.lower()).strip()}{end} " for one in (label, key) for end in ("", "s", "es")
        }
        for label, key in folded.items()
    }
    if not forms:
        return {}
    words = " " + pl.col("sentence").str.to_lowercase().str.replace_all(NOT_A_WORD, " ") + " "
    matches = words.str.extract_many(list(set().union(*forms.values())), overlapping=True).alias("form")
    found = set(text.select(matches).explode("form").unique().collect(engine="streaming")["form"])
    return {label: key for label, key in folded.items() if forms[label] & found}
