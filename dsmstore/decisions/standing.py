"""Work out from the log which decisions are in force. Nothing here reads or writes a store."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import product

import pyarrow as pa

from dsmstore.decisions.identity import Spelling, special_spellings, spellings_of, told_apart
from dsmstore.decisions.log import OF_PAIRS, Entry
from dsmstore.language.definition import Language

Pair = tuple[str, str]
COLUMNS = ["hyponym", "hypernym", "decision", "rename", "definition"]


class Decisions:
    """The decisions that hold. Where two disagree about one concept, under any of its labels, the later one holds.

    Labels are as the reviewer wrote them, and lists are in the order of the log. To match your own labels against
    them, compare their `keys`.

    Attributes:
        accepted, rejected: (hyponym, hypernym) pairs. An accepted edge of a dropped concept is left out.
        same, different: pairs of labels that are one concept, or are two. `same` includes (old name, new name).
        dropped, added: labels of concepts that a person threw out, or made.
        names: the preferred label of each concept that was merged or renamed, by its key.
        definitions: typed definitions, by key. An empty one means that the person deleted the definition.
    """

    def __init__(self, log: Sequence[Entry], language: Language) -> None:
        self.log, self.language = log, language
        live = _not_undone(log)
        spellings = spellings_of((label for entry in log for label in entry.labels), language)
        self.apart = told_apart(live.values(), spellings)
        self._special = special_spellings(self.apart, spellings)
        self.terms = {label: self._term(spelling) for label, spelling in spellings.items()}
        self._merged_into: dict[str, str] = {}
        self.names: dict[str, str] = {}
        live = _not_reversed(live, self.terms)
        self._merge(live.values())
        self._keys = {label: self._concept(term) for label, term in self.terms.items()}
        self.holding = self._latest(live)  # by position in the log
        of_kind: dict[str, list[Pair]] = defaultdict(list)
        for entry in self.holding.values():
            of_kind["same" if entry.decision == "rename" else entry.decision].append((entry.term, entry.value))
        self.accepted, self.rejected, self.same = of_kind["accept"], of_kind["reject"], of_kind["same"]
        separate = [(one, other) for one, other in self.apart if self._keys[one] != self._keys[other]]
        self.different = list({frozenset(pair): pair for pair in separate + of_kind["different"]}.values())
        self.dropped, self.added = ([term for term, _ in of_kind[kind]] for kind in ("drop", "add"))
        self.definitions = {self._keys[term]: text for term, text in of_kind["define"]}

    def __bool__(self) -> bool:
        return bool(self.holding)

    @property
    def version(self) -> int:
        """The length of the log. It grows with every decision and every undo."""
        return len(self.log)

    def keys(self, labels: Iterable[str]) -> dict[str, str]:
        """Map any labels to keys. Labels of one concept share a key: its variants, merged synonyms and old names."""
        spellings = spellings_of(labels, self.language)
        return {label: self._concept(self._term(spelling)) for label, spelling in spellings.items()}

    def terms_of(self, labels: Sequence[str]) -> list[str]:
        """Like `keys`, but only the variants of one spelling share a key. Merged synonyms do not."""
        spellings = spellings_of(labels, self.language)
        return [self._term(spellings[label]) for label in labels]

    def are_dropped(self, labels: Sequence[str]) -> list[bool]:
        if not self.dropped:
            return [False] * len(labels)
        keys, dropped = self.keys(labels), {self._keys[label] for label in self.dropped}
        return [keys[label] in dropped for label in labels]

    @cached_property
    def labels(self) -> dict[str, list[str]]:
        """The labels that decisions give each concept, by its key, without new names that were later replaced."""
        labels, typed = {key: {name: None} for key, name in self.names.items()}, set()
        for entry in self.holding.values():
            if entry.decision == "rename":
                typed.add(entry.value)
            for label in (label for label in entry.labels if label not in typed):
                labels.setdefault(self._keys[label], {})[label] = None
        return {key: list(found) for key, found in labels.items()}

    def labelled_pairs(self) -> pa.Table:
        """hyponym, hypernym and label, under all labels of merged concepts. A synonym is not a hypernym."""
        rows: dict[Pair, bool] = {}
        for term, other in self.rejected + self.same:
            rows |= dict.fromkeys(product(self.labels[self._keys[term]], self.labels[self._keys[other]]), False)
        for term, other in self.accepted:
            parent = self.names.get(self._keys[other], other)
            rows |= dict.fromkeys(product(self.labels[self._keys[term]], [parent]), True)
        rows = {pair: is_true for pair, is_true in rows.items() if pair[0] != pair[1]}
        columns = [[hyponym for hyponym, _ in rows], [hypernym for _, hypernym in rows], list(rows.values())]
        return pa.table(
            columns, schema=pa.schema({"hyponym": pa.string(), "hypernym": pa.string(), "label": pa.bool_()})
        )

    def table(self, besides: Sequence[Pair] = ()) -> pa.Table:
        """Return the decisions as a review sheet for another store, without the accepted edges in `besides`."""
        keys = self.keys(label for pair in besides for label in pair)
        omitted = {(keys[child], keys[parent]) for child, parent in besides}
        entries = list(self.holding.values())
        implied = set(map(frozenset, told_apart(entries, spellings_of(self.terms, self.language))))
        apart = [pair for pair in self.apart if pair in self.different and frozenset(pair) not in implied]
        # The rows are sorted, but merges and renames keep their order, since the last one names the concept.
        naming = iter([entry for entry in entries if entry.decision in ("same", "rename")])
        entries = sorted([*(Entry(*pair, "different") for pair in apart), *entries], key=lambda entry: entry[:3])
        entries = [next(naming) if entry.decision in ("same", "rename") else entry for entry in entries]
        places = {"rename": "rename", "define": "definition"}
        rows = [
            {"hyponym": term, "decision": decision, places.get(decision, "hypernym"): value or None}
            for term, value, decision, *_ in entries
            if decision != "accept" or (self._keys[term], self._keys[value]) not in omitted
        ]
        return pa.Table.from_pylist(rows, pa.schema(dict.fromkeys(COLUMNS, pa.string())))

    def _term(self, spelling: Spelling) -> str:
        return f"\t{spelling.exact}" if spelling.exact in self._special else spelling.folded

    def _concept(self, term: str) -> str:
        while term in self._merged_into:
            term = self._merged_into[term]
        return term

    def _merge(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            if entry.decision in ("same", "rename"):
                one, other = (self._concept(self.terms[label]) for label in entry.labels)
                keeps_name = entry.decision == "same" and one != other and other in self.names
                self.names.pop(one, None)
                self.names[other] = self.names[other] if keeps_name else entry.value
                if one != other:
                    self._merged_into[one] = other

    def _latest(self, entries: dict[int, Entry]) -> dict[int, Entry]:
        """Keep the last answer to each question about a concept, or about a pair of concepts."""
        latest: dict[object, int] = {}
        for position, entry in entries.items():
            keys = tuple(map(self._keys.__getitem__, entry.labels))
            if entry.decision in ("accept", "add", "same"):  # using a dropped term brings it back
                for key in keys:
                    latest.pop(("drop", key), None)
            if entry.decision in ("accept", "reject"):
                latest["edge", *keys] = position
            else:
                latest[(entry.decision, *keys) if entry.decision in ("add", "drop", "define") else position] = position

        def is_void(entry: Entry) -> bool:
            keys = [self._keys[label] for label in entry.labels]
            is_dropped = any(("drop", key) in latest for key in keys)
            is_loop = entry.decision in ("accept", "different") and keys[0] == keys[1]
            return is_loop or (is_dropped and entry.decision in ("accept", "add"))

        return {position: entries[position] for position in sorted(latest.values()) if not is_void(entries[position])}


def _not_undone(log: Sequence[Entry]) -> dict[int, Entry]:
    """Return the log's entries that were not undone. It reads backwards, since an undo can itself be undone."""
    undone: set[int] = set()
    for position in reversed(range(len(log))):
        if position not in undone:
            undone.update(log[position].undoes)
    return {at: entry for at, entry in enumerate(log) if at not in undone and entry.decision != "undo"}


def _not_reversed(entries: dict[int, Entry], terms: dict[str, str]) -> dict[int, Entry]:
    """Where `same` and another decision about the same two terms disagree, keep only the later one.

    After `automobile, car, same`, rejecting `car → automobile` reverses nothing: both can be true.
    """
    kept: dict[int, Entry] = {}
    on_pair: dict[frozenset[str], list[int]] = defaultdict(list)
    for position, entry in entries.items():
        if entry.decision in OF_PAIRS:
            earlier = on_pair[frozenset(terms[label] for label in entry.labels)]
            for other in earlier:
                if other in kept and _reverses(entry, kept[other], terms):
                    del kept[other]
            earlier.append(position)
        kept[position] = entry
    return kept


def _reverses(entry: Entry, earlier: Entry, terms: dict[str, str]) -> bool:
    kinds = {entry.decision, earlier.decision}
    if kinds == {"same", "reject"}:
        return terms[entry.term] == terms[earlier.term]
    return "same" in kinds or kinds == {"different"}
