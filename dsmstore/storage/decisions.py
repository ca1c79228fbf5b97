"""The decisions of reviewers, which a store keeps in one small table."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from dsmstore.formats.files.s3 import Location
from dsmstore.storage.locating import locate
from dsmstore.storage.manifest import Manifest
from dsmstore.storage.parquet import write_table
from dsmstore.storage.tables import read_table
from dsmstore.storage.transaction import Transaction


class Decision(NamedTuple):
    """Terms are spelled as the reviewer spelled them."""

    hyponym: str
    hypernym: str
    decision: str  # accept, reject or same


SCHEMA = pa.schema((name, pa.string()) for name in Decision._fields)


def read_decisions(folder: Location, manifest: Manifest) -> list[Decision]:
    if manifest.decisions is None:
        return []
    table = read_table(locate(folder, manifest.decisions))
    return [Decision(**row) for row in table.to_pylist()]


def decision_table(decisions: Iterable[Decision]) -> pa.Table:
    return pa.Table.from_pylist([decision._asdict() for decision in sorted(decisions)], SCHEMA)


def labelled_pairs(decisions: Sequence[Decision]) -> pa.Table:
    """hyponym, hypernym and label. Neither of two synonyms is a kind of the other."""
    rows = [(hyponym, hypernym, decision == "accept") for hyponym, hypernym, decision in decisions]
    rows += [(hypernym, hyponym, False) for hyponym, hypernym, decision in decisions if decision == "same"]
    return pa.table(list(map(pa.array, zip(*rows, strict=True))), ["hyponym", "hypernym", "label"])


def commit_decisions(transaction: Transaction, decisions: list[Decision]) -> None:
    """Nothing is derived from decisions, so nothing is rebuilt."""
    file = write_table(transaction, "decisions", SCHEMA, [decision_table(decisions)], {}) if decisions else None
    transaction.commit(replace(transaction.manifest, decisions=file))
