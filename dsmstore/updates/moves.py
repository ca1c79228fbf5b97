"""Following files to their new paths, so that a later change to one is still known as a change."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from dsmstore.formats.files.s3 import scheme
from dsmstore.reporting import counted, log
from dsmstore.updates.inventory import Input, Inventory, with_entries
from dsmstore.updates.revision import Revision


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
