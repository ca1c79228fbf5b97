"""A table, a query or a Parquet folder that is read again holds its earlier rows too, and so takes their place."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from dsmstore.errors import InputError
from dsmstore.formats.inputs.tuples import TupleBatch
from dsmstore.ingestion.admission import Admission, Fit
from dsmstore.ingestion.inventory import Input
from dsmstore.ingestion.revision import Revision
from dsmstore.reporting import counted, log
from dsmstore.storage.locating import fault
from dsmstore.storage.manifest import File, Source
from dsmstore.storage.sorting.sorting import SortedTuples
from dsmstore.storage.tuple_files import read_tuples


def give_way(
    revision: Revision,
    new: Source,
    tuples: SortedTuples,
    files: Sequence[Input],
    part: str,
    replace: bool,
    append: bool,
) -> bool:
    """Drop all that a snapshot would count twice, and say whether it is needed.

    `files` are a folder's, and `part` names a table or query of a database file.
    """
    moved = [old for old in revision.sources if part and _has_moved(old, new, part)]
    earlier = moved + [old for old in revision.sources if old.options.get("place") == new.options["place"]]
    for old in earlier:
        is_same = (old.digest, old.options) == (new.digest, new.options)
        if is_same and not any(fault(revision.transaction.folder, file) for file in old.files.values()):
            log.info(f"The store already has {new.name}: nothing to add.")
            return False
    for old in [] if append else earlier:
        if not replace and old.digest != new.digest:
            cure = "Give --replace if its rows take the place of the earlier ones, or --append to count both"
            if old in moved:
                raise InputError(new.name, "the store has other rows by this name, from a file that is gone", cure)
            if lost := _lost(revision, old, new, tuples):
                cause = f"it has lost or lowered {counted(lost, 'tuple')} that the store took from it"
                raise InputError(new.name, cause, cure)
        log.info(f"Replaced the earlier rows of {old.name}.")
        revision.drop(old)
    if files and not append and revision.sources:  # they may have come one by one, or in another folder
        Admission[Input](revision, lambda *_: Fit.OTHER, replace, append).admit(files)
    return True


def _has_moved(old: Source, new: Source, part: str) -> bool:
    place = old.options.get("place")
    return old.name == new.name and place is not None and not Path(place.removesuffix(part)).exists()


def _lost(revision: Revision, old: Source, new: Source, tuples: SortedTuples) -> int:
    """How many tuples are gone, or have a lower count. The store's may be the only copy of them."""
    if "tuples" not in old.files:  # this command has only just read it
        return 0
    are_counts = "fractional" not in (old.weights, new.weights)

    def signed(file: File, sign: int) -> Iterator[TupleBatch]:
        """A tuple weighs 1 for being there, and its count besides."""
        for batch in read_tuples(revision.transaction, [file], revision.session.resources):
            yield batch._replace(weight=sign * (1 + are_counts * np.maximum(batch.weight, 0)))

    changes = revision.sort(itertools.chain(signed(old.files["tuples"], -1), signed(revision.write(new, tuples), 1)))
    return sum(int((part.rows.read()["weight"] < 0).sum()) for part in changes.parts)
