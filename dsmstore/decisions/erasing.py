"""Erasing decisions for good, as when the document that a term came from must leave no trace."""

from collections.abc import Sequence

from dsmstore.decisions.log import Entry
from dsmstore.decisions.recording import Change
from dsmstore.decisions.standing import Decisions
from dsmstore.errors import UsageError
from dsmstore.reporting import listed


def without_terms(before: Decisions, terms: Sequence[str]) -> Change:
    """Blank each entry that names one of these terms, in any spelling. Positions stay, since undos refer to them."""
    erased = set(before.terms_of(terms))

    def names_one(*labels: str) -> bool:
        return not erased.isdisjoint(before.terms_of(labels))

    log = [
        Entry("", "", "undo", entry.action, entry.time, entry.undoes) if names_one(*entry.labels) else entry
        for entry in before.log
    ]
    log = [entry._replace(proposed=None) if entry.proposed and names_one(entry.proposed) else entry for entry in log]
    if log == before.log:
        raise UsageError(f"No decision names {listed([repr(term) for term in terms])}. `dsmstore review` prints them.")
    # One more entry makes a new version, so that a reviewer who still sees the erased decisions is told.
    return Change(before, Decisions([*log, Entry("", "", "undo", log[-1].action + 1)], before.language))
