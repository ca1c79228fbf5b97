"""The state of the Taxonomy screen. The browser has no rules of its own: it draws what this module sends."""

import gc
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from dsmstore.api.drafts import Draft
from dsmstore.decisions.log import OF_PAIRS
from dsmstore.decisions.standing import Decisions
from dsmstore.errors import OutdatedError, UsageError
from dsmstore.explorer.actions import Action, find_concept, obvious_groups, sentence_for, statements_for
from dsmstore.explorer.explored import Explored
from dsmstore.explorer.notes import taking_notes
from dsmstore.extraction.kept_text.concordance import LONGEST_WORD
from dsmstore.formats.pages.tree import concept_data, concept_rows, search_rules
from dsmstore.formats.thesauri.hierarchy import NEXT_BEST, Hierarchy

Json = dict[str, Any]


@dataclass(frozen=True)
class Snapshot:
    """The taxonomy at one moment. A browser names its `version` in each request that depends on what it shows."""

    hierarchy: Hierarchy
    decisions: Decisions
    version: str = field(default_factory=lambda: secrets.token_hex(8))

    @cached_property
    def rows(self) -> dict[str, Any]:
        return concept_rows(self.hierarchy)


class Review:
    """The taxonomy under review, which all tabs share."""

    def __init__(self, explored: Explored) -> None:
        self._explored, self._store, self._lock = explored, explored.store, threading.Lock()
        self._draft: Draft | None = None
        self._snapshots: list[Snapshot] = []  # the last two, so that another tab can be sent just what changed
        self._file_times: list[int] = []
        self._notes: list[str] = []
        self._has_text = False

    def changes(self, since: str, proposes_again: bool = False) -> Json:
        """Return what has changed since a version, or everything if that version is unknown."""
        with self._lock:
            self._current(proposes_again)
            return self._changes(since)

    def decide(self, version: str, action: Action) -> Json:
        """Record an action and return what changed, with a message and the number that undoes the action."""
        with self._lock:
            draft, before = self._seen(version)
            if action.name == "undo":
                change, term = self._store.undo(action.number, version=before.decisions.version), action.term
                message = "Undone." if change.gained or change.lost else "A later decision had replaced that one."
            else:
                statements, term, message = statements_for(action, before.hierarchy, before.decisions)
                change = self._store.decide(statements, version=before.decisions.version)
            self._explored.forget_contents()
            after = self._current()[1]
            if action.name not in ("undo", "take back") and draft is self._draft and _look_alike(before, after):
                if change.action:
                    self._store.undo(change.action)
                self._snapshots = [Snapshot(before.hierarchy, self._store.decisions(), version)]
                raise UsageError("That would change nothing in this taxonomy, so it was not saved.")
            return self._changes(version) | {"message": message, "term": term, "number": change.action}

    def save(self, version: str) -> Json:
        with self._lock:
            draft, now = self._seen(version)
            draft.save(now.hierarchy)
            self._explored.forget_contents()
            self._snapshots = [now, Snapshot(draft.hierarchy(now.decisions), now.decisions)]
            return self._changes(version)

    def writer(self, version: str, format: str | None, accepted_only: bool) -> Callable[[Path], None]:
        """Return a function that writes the taxonomy of this version to a file."""
        with self._lock:
            draft, now = self._seen(version)
        return lambda path: draft.write(now.hierarchy.accepted_only() if accepted_only else now.hierarchy, path, format)

    def details(self, text: str) -> Json:
        """For the concept that a text means: its label, a sentence with it, other likely parents, and decisions."""
        with self._lock:
            now = self._snapshots[-1] if self._snapshots else self._current()[1]
        if (label := find_concept(text, now.hierarchy, now.decisions)) is None:
            return {"label": None}
        keys = now.decisions.keys([label, *now.decisions.terms])
        decided: dict[tuple[str, str], list[str]] = {}
        for entry in now.decisions.holding.values():
            subjects = entry.labels if entry.decision in ("same", "different") else [entry.term]
            if any(keys[subject] == keys[label] for subject in subjects):
                pair = (entry.term, entry.value) if entry.decision in OF_PAIRS else (label, "")
                decided.setdefault(pair, []).append(sentence_for(*entry[:3]))
        others = now.hierarchy.next_best(label)[:NEXT_BEST] if label in now.hierarchy.above else []
        return {
            "label": label,
            "usage": self._store.concordance(label[:LONGEST_WORD], 1).to_dicts() if self._has_text else [],
            "others": [edge._asdict() for edge in others],
            "decided": [
                {"term": one, "other": other, "text": ", ".join(texts)} for (one, other), texts in decided.items()
            ],
        }

    def _seen(self, version: str) -> tuple[Draft, Snapshot]:
        """Return the current taxonomy, or refuse if it is not the version that the reviewer saw."""
        draft, now = self._current()
        if version != now.version:
            raise OutdatedError("Nothing was done, because the taxonomy has changed elsewhere. Look again, and retry.")
        return draft, now

    def _current(self, proposes_again: bool = False) -> tuple[Draft, Snapshot]:
        """Apply the latest decisions. Rank the parents first if asked to, or if the store or an input has changed."""
        self._explored.refresh()
        arrangement, decisions = self._explored.arrangement, self._store.decisions()
        times = [path.stat().st_mtime_ns for path in arrangement.files() if path.exists()]
        if proposes_again or self._draft is None or times != self._file_times or self._draft.is_outdated(decisions):
            self._has_text = self._explored.catch_up().has_text
            if not (arrangement.terms or self._has_text or self._store.has_taxonomy()):
                raise UsageError("The store has no text to find terms in. Start dsmstore ui again with --terms FILE.")
            with taking_notes() as notes:
                self._draft = Draft(self._store, **vars(arrangement))
            self._snapshots, self._file_times, self._notes = [], times, notes
            gc.unfreeze()
            gc.collect()
            gc.freeze()  # otherwise the garbage collector would scan the whole draft during some decisions
        if not self._snapshots or not _have_same_log(self._snapshots[-1].decisions, decisions):
            self._snapshots = [*self._snapshots[-1:], Snapshot(self._draft.hierarchy(decisions), decisions)]
        return self._draft, self._snapshots[-1]

    def _changes(self, since: str) -> Json:
        assert self._draft
        now, old = self._snapshots[-1], next((one.rows for one in self._snapshots if one.version == since), {})
        changed = [row for label, row in now.rows.items() if old.get(label) != row]
        return {
            "version": now.version,
            "isWhole": not old,
            "concepts": [concept_data(row, now.hierarchy) for row in changed],
            "removed": list(old.keys() - now.rows.keys()),
            "queue": self._queue(now.hierarchy),
            "decisions": len(now.decisions.holding),
            "isSaved": self._draft.is_saved,
            "isFresh": _have_same_log(now.decisions, self._draft.decisions),
        } | ({} if old else {"notes": self._notes, "rules": search_rules(now.decisions.language)})

    def _queue(self, hierarchy: Hierarchy) -> list[Json]:
        """List what is left to review: the top level, doubtful edges, synonyms, terms with no parent, obvious edges."""
        queue, settled = hierarchy.queue(), {*hierarchy.confirmed, hierarchy.root}
        tops = [] if self._explored.arrangement.categories else hierarchy.top_level
        items: list[Json] = [
            {"kind": "top", "term": one} for one in tops if one not in settled and hierarchy.above.get(one) == []
        ]
        items += [{"kind": "edge", "term": edge.hyponym, "other": edge.hypernym} for edge in queue.doubtful]
        items += [
            {"kind": "synonym", "term": term, "other": other, "score": score, "evidence": evidence}
            for term, other, score, evidence in queue.synonyms
        ]
        items += [{"kind": "unplaced", "term": label} for label in queue.unplaced if label not in settled]
        for parent, edges in obvious_groups(queue).items():
            group = {"kind": "group", "term": parent, "members": [edge[:2] for edge in edges]}
            items.append(group if len(edges) > 1 else {"kind": "edge", "term": edges[0].hyponym, "other": parent})
        return items


def _have_same_log(one: Decisions, other: Decisions) -> bool:
    return one is other or [entry[:4] for entry in one.log] == [entry[:4] for entry in other.log]


def _look_alike(one: Snapshot, other: Snapshot) -> bool:
    return one.rows == other.rows and one.hierarchy.synonyms == other.hierarchy.synonyms
