"""Turn the rows of a review sheet that a person has filled in into decisions."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from dsmstore.decisions.log import OF_PAIRS, Entry
from dsmstore.decisions.recording import Statement
from dsmstore.decisions.standing import Decisions, Pair
from dsmstore.errors import InputError
from dsmstore.formats.inputs.sheets import ReviewSheet, SheetRow
from dsmstore.formats.thesauri.graph import Graph
from dsmstore.reporting import counted, listed, log

# What yes and no mean in a row that proposes a synonym, or a concept for the top level, in place of an edge.
ANSWERS = {"synonym": {"accept": "same", "reject": "different"}, "top": {"accept": "add", "reject": "drop"}}


def corrections(sheet: ReviewSheet) -> list[Pair]:
    """The (new, old) parents of the rows in which a person replaced the parent."""
    return [
        (row.hypernym, row.proposed) for row in sheet.rows if row.proposed and row.hypernym not in ("", row.proposed)
    ]


def given_edges(sheet: ReviewSheet) -> list[Pair]:
    """The edges that came from the user's own list of terms."""
    return [(row.hyponym, row.proposed) for row in sheet.rows if row.proposed and row.status == "given"]


class Review:
    """The decisions in one review sheet. `narrowed` lists the (new, old) corrections to a more specific parent."""

    def __init__(self, sheet: ReviewSheet, decisions: Decisions, narrowed: Collection[Pair]) -> None:
        self.name, self.decisions, self.narrowed = sheet.name, decisions, narrowed
        groups = {row.group for row in sheet.rows if row.decision == "accept group"} - {""}
        self.rows = [
            row._replace(decision="accept")
            if row.decision == "accept group" or (row.group in groups and not row.decision and row.hypernym)
            else row
            for row in sheet.rows
        ]
        named = [label or "" for row in self.rows for label in (row.hyponym, row.hypernym, row.proposed)]
        self.keys = keys = decisions.keys([*named, *decisions.terms])
        edges = [
            row[1:3] for row in self.rows if row.hypernym and row.decision in ("", "accept") and row.status != "synonym"
        ]
        self.graph = Graph((keys[child], keys[parent]) for child, parent in edges + decisions.accepted)
        self.logged = set(map(self._topic, decisions.log))
        self.passed_over: list[str] = []

    def statements(self) -> list[Statement]:
        stated = [statement for row in self.rows for statement in self._of_row(row)]
        if idle := self.passed_over:
            log.warning(
                f"Passed over {counted(len(idle), 'decision')} with no hypernym: {listed(idle)}. "
                "To give a term a parent, write it under hypernym. To throw a term out, write drop."
            )
        return [*self._implied(stated), *stated]

    def _of_row(self, row: SheetRow) -> Iterator[Statement]:
        term, decision = row.hyponym, row.decision
        if row.shown and row.shown == decision and row.hypernym == row.proposed:
            # The sheet only shows this decision. Another store records it, but here it must not overrule a later one.
            if self._topic(Entry(term, row.hypernym, decision)) in self.logged:
                if not row.has_new_text:
                    return
                decision = ""
        elif row.shown and decision:
            yield Statement(term, row.proposed or "", "undo", row.line, undone_kind=row.shown)
            if decision == "undo":
                return
        if row.rename:
            yield Statement(term, row.rename, "rename", row.line)
        if row.definition is not None:
            yield Statement(term, row.definition, "define", row.line)
        if decision == "rename" and not row.rename:
            raise InputError(self.name, f"there is no new name for {term!r}", "Write it under rename", row.line)
        if decision in ("add", "drop"):
            yield Statement(term, "", decision, row.line)
        if decision not in ("drop", "rename", "define"):
            yield from self._of_pair(row, "accept" if decision == "add" and row.hypernym else decision)

    def _of_pair(self, row: SheetRow, decision: str) -> Iterator[Statement]:
        is_corrected = self._is_corrected(row)
        if not decision and row.proposed and not row.hypernym:
            decision = "reject"  # the parent was deleted
        elif not decision and is_corrected:
            decision = "accept"
        if decision == "reject" and row.proposed and is_corrected:
            cause = f"the parent was changed from {row.proposed!r} to {row.hypernym!r}, and is rejected"
            cure = "To make the correction, write accept. To reject the old parent, put it back"
            raise InputError(self.name, cause, cure, row.line)
        other = row.hypernym or (row.proposed if decision in ("reject", "undo") else None) or ""
        if row.status == "synonym" or not other:
            decision = ANSWERS.get(row.status, {}).get(decision, decision)
        if decision in (*OF_PAIRS, "move") and not other:
            self.passed_over.append(repr(row.hyponym))
        elif decision:
            yield Statement(row.hyponym, other, decision, row.line, row.proposed if decision == "accept" else None)

    def _implied(self, stated: list[Statement]) -> Iterator[Statement]:
        """Yield the further decisions that follow when a reviewer replaces a proposed parent with another.

        It takes back an earlier correction of the same row. It also rejects the parent that was proposed, unless that
        lies above the new one and so is still true.
        """
        keys, earlier = self.keys, defaultdict(list)
        for entry in self.decisions.holding.values():
            earlier[keys[entry.term], entry.proposed].append(entry.value)
        decided = {(keys[one.term], keys[one.value]) for one in stated if one.decision in OF_PAIRS}
        for term, parent, _, line, proposed, _ in (one for one in stated if one.proposed is not None):
            for old in earlier[keys[term], proposed]:
                if (keys[term], keys[old]) not in decided:
                    yield Statement(term, old, "undo", line, undone_kind="accept")
            if proposed and (keys[term], keys[proposed]) not in decided:
                is_above = (parent, proposed) in self.narrowed or self.graph.path(keys[parent], keys[proposed])
                yield Statement(term, proposed, "undo" if is_above else "reject", line, undone_kind="accept")

    def _topic(self, entry: Entry) -> tuple[str, str]:
        """Return what a decision is about, so that a later one can replace it: a pair, or a concept and an action."""
        return self.keys[entry.term], self.keys[entry.value] if entry.decision in OF_PAIRS else entry.decision

    def _is_corrected(self, row: SheetRow) -> bool:
        return row.proposed is not None and bool(row.hypernym) and self.keys[row.hypernym] != self.keys[row.proposed]
