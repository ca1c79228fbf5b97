"""A table, a query or a Parquet folder that is read again holds its earlier rows too, and so takes their place."""

from collections.abc import Sequence

from dsmstore.reporting import log
from dsmstore.storage.manifest import Source, fault
from dsmstore.updates.admission import Admission, Fit
from dsmstore.updates.inventory import Input
from dsmstore.updates.revision import Revision


def give_way(revision: Revision, new: Source, files: Sequence[Input], replace: bool, append: bool) -> bool:
    """Drop all that a snapshot would count twice, and say whether it is needed. `files` are a folder's."""
    earlier = [old for old in revision.sources if old.options.get("place") == new.options["place"]]
    for old in earlier:
        is_same = (old.digest, old.options) == (new.digest, new.options)
        if is_same and not any(fault(revision.transaction.folder, file) for file in old.files.values()):
            log.info(f"The store already has {new.name}: nothing to add.")
            return False
    for old in [] if append else earlier:
        log.info(f"Replacing the earlier rows of {old.name}.")
        revision.drop(old)
    if files and not append and revision.sources:  # they may have come one by one, or in another folder
        Admission[Input](revision, lambda *_: Fit.OTHER, replace, append).admit(files)
    return True
