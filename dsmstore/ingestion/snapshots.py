"""Ingesting a table, a query or a Parquet folder again. The new reading, or snapshot, replaces the earlier ones."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from dsmstore.errors import InputError
from dsmstore.formats.inputs.tuples import TupleBatch
from dsmstore.ingestion.inventory import Input, Inventory
from dsmstore.ingestion.revision import Revision
from dsmstore.ingestion.source_changes import Fit, Mode, SourceChanges
from dsmstore.reporting import counted, log
from dsmstore.storage.locating import fault
from dsmstore.storage.manifest import File, Source
from dsmstore.storage.sorting.sorting import SortedTuples
from dsmstore.storage.tuple_files import read_tuples


def replace_snapshot(revision: Revision, new: Source, tuples: SortedTuples, files: Sequence[Input], mode: Mode) -> bool:
    """Drop the earlier readings that a snapshot would count twice. Return False if the store has it already.

    `files` are those of a Parquet folder.
    """
    earlier = [old for old in Inventory(revision).sources if old.options.get("place") == new.options["place"]]
    for old in earlier:
        is_same = (old.digest, old.options) == (new.digest, new.options)
        if is_same and not any(fault(revision.transaction.folder, file) for file in old.files.values()):
            log.info(f"The store already has {new.name}: nothing to add.")
            return False
    if mode is Mode.APPEND:
        return True
    for old in earlier:
        if mode is Mode.ADD and old.digest != new.digest and (lost := _lost(revision, old, new, tuples)):
            cause = f"it has lost or lowered {counted(lost, 'tuple')} that the store took from it"
            cure = "Give --replace if its rows take the place of the earlier ones, or --append to count both"
            raise InputError(new.name, cause, cure)
        log.info(f"Replaced the earlier rows of {old.name}.")
        revision.drop(old)
    if files and revision.sources:  # the files may have been added one by one, or as part of another folder
        SourceChanges(revision, files, lambda *_: Fit.OTHER, mode).report(has_added=True)
    return True


def _lost(revision: Revision, old: Source, new: Source, tuples: SortedTuples) -> int:
    """Count the tuples that are gone or have a lower count. The store may hold the only copy of them."""
    if "tuples" not in old.files:  # this command has only just read it
        return 0
    are_counts = "fractional" not in (old.weights, new.weights)

    def signed(file: File, sign: int) -> Iterator[TupleBatch]:
        """Weigh each tuple as 1 plus its count, so that a missing tuple and a lower count both sum to below 0."""
        for batch in read_tuples(revision.transaction, [file], revision.session.resources):
            yield batch._replace(weight=sign * (1 + are_counts * np.maximum(batch.weight, 0)))

    changes = revision.sort(itertools.chain(signed(old.files["tuples"], -1), signed(revision.write(new, tuples), 1)))
    return sum(int((part.rows.read()["weight"] < 0).sum()) for part in changes.parts)
