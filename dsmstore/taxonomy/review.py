"""Recording the decisions of a sheet."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from scipy.cluster.hierarchy import DisjointSet

from dsmstore.discovery.reader import language_of
from dsmstore.errors import InputError
from dsmstore.formats.inputs.sheets import SheetRow
from dsmstore.reporting import counted, listed, log
from dsmstore.storage.decisions import Decision, commit_decisions, read_decisions
from dsmstore.storage.transaction import writing
from dsmstore.taxonomy.concepts import number_terms
from dsmstore.taxonomy.graph import Graph

Pair = tuple[int, int]
PAST = {"accept": "accepted", "reject": "rejected", "same": "merged", "undo": "undone"}


def record(folder: Path, name: str, rows: list[SheetRow]) -> None:
    """All of the sheet or none. The earlier decisions are read under the lock, so no other writer's are lost."""
    with writing(folder) as transaction:
        earlier = read_decisions(folder, transaction.manifest)
        labels = [label for decision in earlier for label in decision[:2]]
        labels += [label or "" for row in rows for label in (row.hyponym, row.hypernym, row.proposed)]
        review = Review(name, number_terms(labels, language_of(transaction.manifest)), earlier)
        changes = review.apply(rows)
        if changes:
            commit_decisions(transaction, list(review.decisions.values()))
    kinds = ", ".join(f"{changes[kind]:,} {past}" for kind, past in PAST.items() if changes[kind])
    log.info(
        f"Recorded {counted(changes.total(), 'decision')}: {kinds}." if changes else f"{name} has no new decision."
    )


class Review:
    """Decisions by their pair of terms, however those are spelled. A later one takes the place of an earlier."""

    def __init__(self, name: str, numbers: dict[str, int], earlier: list[Decision]) -> None:
        self.name, self.numbers = name, numbers
        self.decisions = {self._pair(decision): decision for decision in earlier}
        self._lines: dict[Pair, int] = {}  # of this sheet's decisions

    def apply(self, rows: list[SheetRow]) -> Counter[str]:
        """How many decisions of each kind changed anything."""
        wanted: dict[Pair, Decision] = {}
        for line, decision in self._stated(rows):
            pair = self._pair(decision)
            if wanted.setdefault(pair, decision).decision != decision.decision:
                cause = f"{_shown(decision)} has another decision on line {self._lines[pair]}"
                raise InputError(self.name, cause, "Keep one of the two", line)
            self._lines[pair] = line
        wanted = {self._pair(decision): decision for decision in self._displaced(rows)} | wanted
        changes = Counter[str]()
        for pair, decision in wanted.items():
            before = self._take(pair, decision.decision)
            if decision.decision != "undo":
                self.decisions[pair] = decision
            changes.update([decision.decision] * (before != decision.decision))
        self._refuse_cycles()
        return changes

    def _take(self, pair: Pair, kind: str) -> str:
        """Remove the pair's decision, and say what it was. Being synonyms has no direction."""
        before, mirrored = self.decisions.pop(pair, None), self.decisions.get(pair[::-1])
        if mirrored and (mirrored.decision == "same" or (kind == "same" and mirrored.decision == "accept")):
            before = self.decisions.pop(pair[::-1])
        return before.decision if before else "undo"

    def _stated(self, rows: list[SheetRow]) -> Iterator[tuple[int, Decision]]:
        idle = []
        for row in rows:
            decision = row.decision or ("accept" if self._is_corrected(row) else "")
            hypernym = row.hypernym or (row.proposed if decision in ("reject", "undo") else None)
            if decision == "reject" and row.proposed and self._is_corrected(row):
                cause = f"the parent was changed from {row.proposed!r} to {row.hypernym!r}, and is rejected"
                cure = "To make the correction, write accept. To reject the old parent, put it back"
                raise InputError(self.name, cause, cure, row.line)
            if decision and hypernym:
                yield row.line, Decision(row.hyponym, hypernym, decision)
            elif decision:
                idle.append(repr(row.hyponym))
        if idle:
            rows_without = f"{counted(len(idle), 'decision')} with no hypernym"
            log.warning(
                f"Passed over {rows_without}: {listed(idle)}. To give a term a parent, write it under hypernym."
            )

    def _displaced(self, rows: list[SheetRow]) -> Iterator[Decision]:
        """A correction rejects the old parent, unless that lies above the new one and so is still true."""
        edges = [self._pair(row) for row in rows if row.hypernym and row.decision in ("", "accept")]
        graph = Graph([*edges, *(pair for pair, old in self.decisions.items() if old.decision == "accept")])
        for row in rows:
            if row.proposed and self._is_corrected(row) and row.decision in ("", "accept"):
                is_above = graph.path(self.numbers[row.hypernym], self.numbers[row.proposed])
                yield Decision(row.hyponym, row.proposed, "undo" if is_above else "reject")

    def _is_corrected(self, row: SheetRow) -> bool:
        return (
            row.proposed is not None
            and bool(row.hypernym)
            and self.numbers[row.hypernym] != self.numbers.get(row.proposed)
        )

    def _refuse_cycles(self) -> None:
        synonyms, graph = DisjointSet(self.numbers.values()), Graph()
        for pair, decision in self.decisions.items():
            if decision.decision == "same":
                synonyms.merge(*pair)
        labels: dict[int, dict[int, str]] = {}
        for label, number in self.numbers.items():
            labels.setdefault(synonyms[number], {}).setdefault(number, label)
        for pair, decision in self.decisions.items():
            if decision.decision == "accept":
                child, parent = synonyms[pair[0]], synonyms[pair[1]]
                if cycle := graph.cycle(child, parent):
                    shown = " → ".join(" = ".join(labels[concept].values()) for concept in cycle)
                    cure = "Reject or undo one of its edges. Nothing was recorded"
                    raise InputError(
                        self.name, f"the accepted edges make a cycle: {shown}", cure, self._lines.get(pair)
                    )
                graph.add(child, parent)

    def _pair(self, row: Decision | SheetRow) -> Pair:
        return self.numbers[row.hyponym], self.numbers[row.hypernym]


def _shown(decision: Decision) -> str:
    return f"{decision.hyponym} → {decision.hypernym}"
