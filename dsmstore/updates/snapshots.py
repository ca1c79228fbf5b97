"""A table, a query or a Parquet folder that is read again holds its earlier rows too, and so takes their place."""

from collections.abc import Sequence
from pathlib import Path

from dsmstore.engines.duck import read_parquet
from dsmstore.errors import InputError
from dsmstore.reporting import log
from dsmstore.storage.manifest import Source, fault
from dsmstore.tuples.files import write_tuples
from dsmstore.tuples.sorting import SortedTuples
from dsmstore.updates.admission import Admission, Fit
from dsmstore.updates.inventory import Input
from dsmstore.updates.revision import Revision

SAMPLED_TUPLES = 1_000_000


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
            if _is_mostly_gone(revision, old, new, tuples):
                raise InputError(new.name, "most of the rows that the store took from it are no longer there", cure)
        log.info(f"Replaced the earlier rows of {old.name}.")
        revision.drop(old)
    if files and not append and revision.sources:  # they may have come one by one, or in another folder
        Admission[Input](revision, lambda *_: Fit.OTHER, replace, append).admit(files)
    return True


def _has_moved(old: Source, new: Source, part: str) -> bool:
    place = old.options.get("place")
    return old.name == new.name and place is not None and not Path(place.removesuffix(part)).exists()


def _is_mostly_gone(revision: Revision, old: Source, new: Source, tuples: SortedTuples) -> bool:
    """Then the table may have been emptied and refilled, and the store's rows may be the only copy."""
    if "tuples" not in old.files:  # this command has only just read it
        return False
    if "tuples" not in new.files:
        new.files["tuples"] = write_tuples(revision.transaction, tuples, revision.session.resources)
    step = 1 + old.files["tuples"].rows // SAMPLED_TUPLES
    before, now = (
        f"(FROM {read_parquet([path])} WHERE hash(word, context) % {step:d} = 0)"
        for path in revision.transaction.checked([old.files["tuples"], new.files["tuples"]])
    )
    joined = f"{before} AS old LEFT JOIN {now} AS new USING (word, link, context)"
    return bool(revision.session.fork().fetch(f"SELECT 2 * count(new.weight) < count(*) FROM {joined}")[0][0])
