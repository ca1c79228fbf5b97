"""Following files to their new paths, so that a later change to one is still known as a change."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from dsmstore.engines.duck import read_parquet
from dsmstore.errors import InputError
from dsmstore.formats.files.s3 import scheme
from dsmstore.ingestion.inventory import Input, Inventory, with_entries
from dsmstore.ingestion.revision import Revision
from dsmstore.reporting import counted, listed, log
from dsmstore.storage.manifest import Source
from dsmstore.storage.sorting.sorting import SortedTuples

# Two files that were counted apart hardly share this much: nine in ten of one's tuples, each with the very same weight.
SAME_SHARE, LEAST_TUPLES, SAMPLED_TUPLES = 0.9, 20, 2000


def follow_moves(revision: Revision, inventory: Inventory, given: Sequence[Input]) -> bool:
    """Give the revision's files the paths that they have now, and say whether any has moved."""
    if not (moves := _moves(inventory, given)):
        return False
    for source, entries in zip(inventory.sources, inventory.entries, strict=True):
        if source.path is not None and any(entry.path in moves for entry in entries):
            now = [entry._replace(path=moves.get(entry.path, entry.path)) for entry in entries]
            revision.drop(source, with_entries(revision.transaction, source, now))
    log.info(f"{counted(len(moves), 'file')} of the store {'has' if len(moves) == 1 else 'have'} moved.")
    return True


def follow_edit(revision: Revision, new: Source, tuples: SortedTuples, replace: bool) -> None:
    """A file of tuples that was both renamed and edited is known by its rows."""
    alike = [old for old in revision.sources if _is_gone(old) and _is_mostly_in(revision, old, new, tuples)]
    if not alike:
        return
    names = listed([old.name for old in alike])
    if len(alike) > 1:
        cause = f"it has nearly all the rows of each of {names}, which the store took in and which are gone"
        raise InputError(new.name, cause, "Give --append, and `dsmstore remove` any file whose place it takes")
    if not replace:
        cause = f"it has nearly all the rows of {names}, which the store took in and which is gone"
        raise InputError(new.name, cause, "Give --replace if it takes that file's place, or --append to count both")
    log.info(f"Replaced the earlier rows of {names}.")
    revision.drop(alike[0])


def _is_gone(source: Source) -> bool:
    return bool(source.path and not source.is_corpus and not scheme(source.path) and not os.path.lexists(source.path))


def _is_mostly_in(revision: Revision, old: Source, new: Source, tuples: SortedTuples) -> bool:
    file = old.files.get("tuples")
    if file is None or not LEAST_TUPLES <= file.rows <= len(tuples) / SAME_SHARE:
        return False
    before, now = (read_parquet([path]) for path in revision.transaction.checked([file, revision.write(new, tuples)]))
    step = 1 + file.rows // SAMPLED_TUPLES
    ((sampled, found),) = revision.session.fork().fetch(f"""
        WITH sample AS MATERIALIZED (FROM {before} WHERE hash(word, link, context) % {step:d} = 0)
        SELECT (SELECT count(*) FROM sample), count(*) FROM {now} SEMI JOIN sample USING (word, link, context, weight)
    """)
    return bool(found >= SAME_SHARE * sampled)


def _moves(inventory: Inventory, given: Sequence[Input]) -> dict[str, str]:
    """A file that is gone is the new one of its name or, if it is a document, of its content.

    Counts with equal bytes under another name may be another day's.
    """
    new = [one for one in given if one.path and one.path not in inventory.by_path]
    by_name, by_digest = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for path in inventory.by_path.keys() - {one.path for one in given} if new else ():
        for place, entry in inventory.by_path[path]:
            source = inventory.sources[place]
            if source.path is not None and not scheme(path):
                by_name[entry.name].append(path)
                by_digest[entry.digest] += [path] if source.is_corpus else []
    moves: dict[str, str] = {}

    def follow(one: Input, paths: list[str]) -> bool:
        gone = [path for path in paths if path not in moves and not os.path.lexists(path)]
        if gone:
            moves[min(gone)] = one.path
        return bool(gone)

    def namesakes(one: Input) -> list[str]:
        """A link such as `latest` keeps its name, and leads to another file each day."""
        return [path for path in by_name[one.name] if Path(path).name == Path(one.path).name]

    renamed = [one for one in new if not follow(one, namesakes(one))]
    for one in renamed:
        follow(one, by_digest[one.digest])
    return moves
