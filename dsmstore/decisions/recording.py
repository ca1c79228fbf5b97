"""Adding decisions to the log. All that is recorded together is one action, which is kept or refused as a whole."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

from dsmstore.decisions.log import OF_PAIRS, Entry
from dsmstore.decisions.standing import Decisions, Pair
from dsmstore.errors import InputError, UsageError
from dsmstore.formats.thesauri.graph import Graph
from dsmstore.reporting import counted

PAST = {"accept": "accepted", "reject": "rejected", "same": "merged", "different": "kept apart", "drop": "dropped"}
PAST |= {"add": "added", "rename": "renamed", "define": "defined", "undo": "undone"}


class Statement(NamedTuple):
    """A reviewer's decision before it is written to the log. Unlike a log entry, it may also be a `move`."""

    term: str
    value: str
    decision: str
    line: int | None = None
    proposed: str | None = None
    undone_kind: str | None = None  # an undo takes back only decisions of this kind, if it is given


@dataclass(frozen=True)
class Change:
    """What one action did. `before` and `after` are the decisions that held before it and that hold now."""

    before: Decisions
    after: Decisions

    @property
    def version(self) -> int:
        return self.after.version

    @property
    def action(self) -> int | None:
        """The number to give to `Store.undo`, or None if there was nothing new to record."""
        return self.after.log[-1].action if self.version > self.before.version else None

    @cached_property
    def gained(self) -> list[Entry]:
        """The decisions that hold now, and did not before."""
        return _lacking(self.after, self.before)

    @cached_property
    def lost(self) -> list[Entry]:
        """The decisions that no longer hold."""
        return _lacking(self.before, self.after)

    def summary(self) -> str:
        """For example, "Recorded 3 decisions: 2 accepted, 1 rejected." """
        kinds = Counter(entry.decision for entry in self.gained)
        undone = {position for entry in self.after.log[self.before.version :] for position in entry.undoes}
        replaced = {entry.labels for entry in self.gained}
        kinds["undo"] = sum(
            self.before.holding[at].labels not in replaced for at in undone & self.before.holding.keys()
        )
        parts = ", ".join(f"{kinds[kind]:,} {past}" for kind, past in PAST.items() if kinds[kind])
        lines = [f"Recorded {counted(kinds.total(), 'decision')}: {parts}."]
        for one, other in (pair for pair in self.after.apart if pair not in self.before.apart):
            lines.append(f"{one!r} and {other!r} are now two terms. If they are one, decide that they are the same.")
        return "\n".join(lines)


def checked_statement(row: Sequence[str], line: int) -> Statement:
    if isinstance(row, str) or len(row) != 3 or row[2] not in (*PAST, "move"):
        raise UsageError(f"A decision is (term, other, one of {', '.join(PAST)} or move), not {row!r}.")
    term, value, decision = (" ".join((cell or "").split()) for cell in row)
    if not term or (not value and decision in (*OF_PAIRS, "move", "rename")):
        raise UsageError(f"The decision {tuple(row)!r} lacks a term.")
    return Statement(term, "" if decision in ("add", "drop") else value, decision, line)


def record(before: Decisions, statements: Sequence[Statement], name: str, given: Sequence[Pair] = ()) -> Change:
    """Work out the log with these statements added. `name` is their file, and `given` are the edges that already stand.

    Raise InputError if they contradict each other, or if they would close a cycle.
    """
    statements = list(_without_moves(before, statements, given))
    stamp = {"action": before.log[-1].action + 1 if before.log else 1, "time": datetime.now(UTC).replace(tzinfo=None)}
    undos = list(_undos(before, [one for one in statements if one.decision == "undo"]))
    base = _extended(before, undos, stamp)
    # A term that is dropped stays dropped, even if a later row of the same sheet accepts an edge to it.
    stated = sorted((one for one in statements if one.decision != "undo"), key=lambda one: one.decision == "drop")
    held = {entry[:3] for entry in base.holding.values() if entry.decision not in ("drop", "rename")}
    entries = {one[:3]: Entry(*one[:3], proposed=one.proposed) for one in stated if one[:3] not in held}
    change = Change(before, _extended(base, entries.values(), stamp))
    _refuse_contradictions(change.after, stated, name)
    _refuse_cycles(change, given, stated, name)
    is_new = change.gained or change.lost or (before.names, before.apart) != (change.after.names, change.after.apart)
    return change if is_new else Change(before, before)


def undo_action(before: Decisions, action: int, given: Sequence[Pair] = ()) -> Change:
    positions = [position for position, entry in enumerate(before.log) if entry.action == action]
    if not positions:
        raise UsageError(f"There is no action {action} to undo.")
    undo = Entry("", "", "undo", before.log[-1].action + 1, datetime.now(UTC).replace(tzinfo=None), positions)
    change = Change(before, Decisions([*before.log, undo], before.language))
    _refuse_cycles(change, given, [], f"undoing action {action}")
    return change


def _lacking(decisions: Decisions, others: Decisions) -> list[Entry]:
    held = {entry[:3] for entry in others.holding.values()}
    return [entry for entry in decisions.holding.values() if entry[:3] not in held]


def _extended(decisions: Decisions, entries: Iterable[Entry], stamp: dict[str, object]) -> Decisions:
    new = [entry._replace(**stamp) for entry in entries]  # type: ignore[arg-type]
    return Decisions([*decisions.log, *new], decisions.language) if new else decisions


def _without_moves(before: Decisions, statements: Sequence[Statement], given: Sequence[Pair]) -> Iterator[Statement]:
    """Replace each `move` by plain decisions: accept the new parent, and undo or reject the term's other parents."""
    yield from (one._replace(decision="accept") if one.decision == "move" else one for one in statements)
    if moves := [one for one in statements if one.decision == "move"]:
        keys = before.keys(label for pair in (*(one[:2] for one in moves), *before.accepted, *given) for label in pair)
        moved, kept = {keys[one.term] for one in moves}, {(keys[one.term], keys[one.value]) for one in moves}
        for edges, decision in ((before.accepted, "undo"), (given, "reject")):
            for child, parent in edges:
                if keys[child] in moved and (keys[child], keys[parent]) not in kept:
                    yield Statement(child, parent, decision, undone_kind="accept")


def _undos(before: Decisions, statements: Sequence[Statement]) -> Iterator[Entry]:
    """Find the entries that each undo takes back: all those about its pair of terms.

    If it names only one term, or its term is dropped, it takes back the decisions about that term alone.
    """
    if not statements:
        return
    keys = before.keys([*before.terms, *(label for one in statements for label in one[:2])])
    about: dict[tuple[str, str], list[int]] = defaultdict(list)
    for position, entry in enumerate(before.log):
        if entry.decision != "undo":
            about[keys[entry.term], keys[entry.value] if entry.decision in OF_PAIRS else ""].append(position)
        if entry.decision == "different":
            about[keys[entry.value], keys[entry.term]].append(position)
    dropped = {keys[term] for term in before.dropped}
    for term, value, _, _, _, kind in statements:
        key, other = keys[term], keys[value] if value else ""
        if not kind and key in dropped:
            other, kind = "", "drop"
        positions = about[key, other]
        if key == other:  # within a merged concept, only what was said of these two labels
            pair = {*before.terms_of([term, value])}
            positions = [at for at in positions if {*before.terms_of(before.log[at].labels)} == pair]
        if kind and not any(before.log[at].decision == kind for at in positions if at in before.holding):
            continue
        if positions := [at for at in positions if other or kind in (None, before.log[at].decision)]:
            yield Entry(term, value, "undo", undoes=positions)


def _refuse_contradictions(after: Decisions, stated: Sequence[Statement], name: str) -> None:
    """Raise InputError if one statement cancels another of the same action. Dropping a term is no contradiction."""
    keys = after.keys([*after.terms, *(label for one in stated for label in Entry(*one[:3]).labels)])

    def about(one: Statement | Entry) -> tuple[str, ...]:
        return (keys[one.term], keys[one.value]) if one.decision in OF_PAIRS else (keys[one.term],)

    held = {(entry.decision, *about(entry)) for entry in after.holding.values()}
    held |= {("different", *about(Entry(*pair, "different"))[::step]) for pair in after.different for step in (1, -1)}
    for one in (one for one in stated if one.decision != "rename"):  # of several new names, the last is preferred
        if one.decision == "define":
            holds = after.definitions[keys[one.term]] == one.value
        else:
            holds = (one.decision, *about(one)) in held or any(("drop", key) in held for key in about(one))
        if holds:
            continue
        shown = " → ".join(Entry(*one[:3]).labels)
        if rivals := [other for other in stated if {*about(other)} == {*about(one)} and other[1:3] != one[1:3]]:
            first, last = sorted((one.line or 0, rivals[-1].line or 0))
            raise InputError(name, f"{shown} has another decision on line {first}", "Keep one of the two", last)
        raise InputError(name, f"{shown} joins two names of one concept", "Undo their merge first", one.line)


def _refuse_cycles(change: Change, given: Sequence[Pair], stated: Sequence[Statement], name: str) -> None:
    after = change.after
    changed = [entry for entry in change.gained if entry.decision in ("accept", "same", "rename")]
    changed += [entry for entry in change.lost if entry.decision in ("reject", "drop")]
    if not changed:
        return
    keys = after.keys([*after.terms, *(label for pair in given for label in pair)])
    rejected, dropped = {(keys[u], keys[v]) for u, v in after.rejected}, {keys[term] for term in after.dropped}
    edges = ((keys[child], keys[parent]) for child, parent in (*given, *after.accepted))
    graph = Graph(edge for edge in edges if edge[0] != edge[1] and edge[0] not in dropped and edge not in rejected)
    for entry in reversed(changed):
        cycles = (graph.cycle(keys[entry.term], parent) for parent in graph.parents.get(keys[entry.term], ()))
        if cycle := next(filter(None, cycles), None):
            labels = {key: label for label, key in reversed(keys.items())} | after.names
            line = next((one.line for one in stated if one[:3] == entry[:3]), None)
            cause = f"the edges would make a cycle: {' → '.join(labels[key] for key in cycle)}"
            raise InputError(name, cause, "Reject or undo one of its edges. Nothing was recorded", line)
