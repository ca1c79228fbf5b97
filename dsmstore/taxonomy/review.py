"""Recording the decisions of a sheet."""

from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from dsmstore.discovery.reader import Reader, language_of
from dsmstore.errors import InputError, UsageError
from dsmstore.formats.inputs.sheets import SheetRow, read_sheet
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.language.definition import Language
from dsmstore.reporting import counted, listed, log
from dsmstore.storage.decisions import Decision, commit_decisions, read_decisions
from dsmstore.storage.transaction import writing
from dsmstore.taxonomy.concepts import number_terms
from dsmstore.taxonomy.graph import Graph, Groups

Pair = tuple[int, int]
PAST = {"accept": "accepted", "reject": "rejected", "same": "merged", "undo": "undone"}
LIKELY = 0.5  # hybrid's least score for a corrected parent to count as lying above the new one
SHEETS = (".csv", ".tsv", ".xlsx")


def record(folder: Path, name: str, rows: list[SheetRow], narrowed: Collection[SheetRow]) -> None:
    """All of the sheet or none. The earlier decisions are read under the lock, so no other writer's are lost."""
    with writing(folder) as transaction:
        earlier = read_decisions(folder, transaction.manifest)
        review = Review(name, rows, earlier, language_of(transaction.manifest))
        changes = review.apply(narrowed)
        if changes:
            commit_decisions(transaction, list(review.decisions.values()))
    kinds = ", ".join(f"{changes[kind]:,} {past}" for kind, past in PAST.items() if changes[kind])
    log.info(
        f"Recorded {counted(changes.total(), 'decision')}: {kinds}." if changes else f"{name} has no new decision."
    )


def narrowing(reader: Reader, rows: list[SheetRow]) -> set[SheetRow]:
    """The corrections whose new parent is, by the store's evidence, a kind of the old: mammal for animal."""
    corrected = [row for row in rows if row.hypernym and row.proposed and row.hypernym != row.proposed]
    if not corrected:
        return set()
    from dsmstore.discovery.hybrid.method import Hybrid
    from dsmstore.taxonomy.usage import look_up

    parents = [Concept(label or "") for row in corrected for label in (row.hypernym, row.proposed)]
    words = look_up(reader.evidence(Hybrid), parents)
    new, old = words.ids[::2], words.ids[1::2]
    (known,) = ((new >= 0) & (old >= 0)).nonzero()
    if not len(known):
        return set()
    return {corrected[place] for place in known[words.hybrid.ranker.score(new[known], old[known]) >= LIKELY]}


def refuse_unrecorded(reader: Reader, path: Path, encoding: str | None) -> None:
    """A sheet that is about to be replaced may hold a reviewer's work."""
    if path.suffix.lower() not in SHEETS or not path.is_file():
        return
    try:
        name, rows = read_sheet(path, reader.session.resources, encoding)
        is_recorded = Review(name, rows, reader.decisions, reader.language).is_recorded()
    except InputError as error:
        is_recorded = error.line is None  # a fault in one row does not make it any less a sheet
    if not is_recorded:
        raise UsageError(
            f"{path} may hold decisions that the store lacks. "
            "Record them with dsmstore review, or delete the file, or write to another."
        )


class Review:
    """Decisions by their pair of terms, however those are spelled. A later one takes the place of an earlier."""

    def __init__(self, name: str, rows: list[SheetRow], earlier: list[Decision], language: Language) -> None:
        labels = [label for decision in earlier for label in decision[:2]]
        labels += [label or "" for row in rows for label in (row.hyponym, row.hypernym, row.proposed)]
        self.name, self.rows, self.numbers = name, rows, number_terms(labels, language)
        self.decisions = {self._pair(decision): decision for decision in earlier}
        self._lines: dict[Pair, int] = {}  # of this sheet's decisions

    def is_recorded(self) -> bool:
        held = {pair: decision.decision for pair, decision in self.decisions.items()}
        return all(held.get(self._pair(one), "undo") == one.decision for _, one in self._stated())

    def apply(self, narrowed: Collection[SheetRow]) -> Counter[str]:
        """How many decisions of each kind changed anything."""
        wanted: dict[Pair, Decision] = {}
        for line, decision in self._stated():
            pair = self._pair(decision)
            if wanted.setdefault(pair, decision).decision != decision.decision:
                cause = f"{_shown(decision)} has another decision on line {self._lines[pair]}"
                raise InputError(self.name, cause, "Keep one of the two", line)
            self._lines[pair] = line
        wanted = {self._pair(decision): decision for decision in self._displaced(narrowed)} | wanted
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

    def _stated(self) -> Iterator[tuple[int, Decision]]:
        idle = []
        for row in self.rows:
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

    def _displaced(self, narrowed: Collection[SheetRow]) -> Iterator[Decision]:
        """A correction rejects the old parent, unless that lies above the new one and so is still true."""
        edges = [self._pair(row) for row in self.rows if row.hypernym and row.decision in ("", "accept")]
        graph = Graph([*edges, *(pair for pair, old in self.decisions.items() if old.decision == "accept")])
        for row in self.rows:
            if row.proposed and self._is_corrected(row) and row.decision in ("", "accept"):
                is_above = row in narrowed or graph.path(self.numbers[row.hypernym], self.numbers[row.proposed])
                yield Decision(row.hyponym, row.proposed, "undo" if is_above else "reject")

    def _is_corrected(self, row: SheetRow) -> bool:
        return (
            row.proposed is not None
            and bool(row.hypernym)
            and self.numbers[row.hypernym] != self.numbers.get(row.proposed)
        )

    def _refuse_cycles(self) -> None:
        synonyms, graph = Groups(), Graph()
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
