"""Turns what a reviewer does on the Taxonomy screen into decisions for `Store.decide`."""

from typing import NamedTuple

from dsmstore.decisions.standing import Decisions
from dsmstore.errors import UsageError, unknown_choice
from dsmstore.formats.thesauri.concepts import one_line
from dsmstore.formats.thesauri.graph import Graph
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy, Queue
from dsmstore.reporting import counted

Statement = tuple[str, str, str]
MIXED_GROUP_SIZE = 12
SENTENCES = {
    "accept": "{} is a kind of {}",
    "reject": "{} is not a kind of {}",
    "same": "{} is the same as {}",
    "different": "{} is not the same as {}",
    "rename": "{} is now called {}",
    "define": "the definition of {} is edited",
    "add": "{} is a concept",
    "drop": "{} is dropped",
}


class Action(NamedTuple):
    name: str  # a key of SENTENCES, or move, branch, group, take back or undo
    term: str = ""
    other: str = ""  # the parent or the synonym that was on the screen
    text: str = ""  # what was typed: a new parent, a synonym, a name or a definition
    number: int = 0  # of the action to undo


def sentence_for(term: str, value: str, decision: str) -> str:
    return SENTENCES[decision].format(term, value)


def find_concept(text: str, hierarchy: Hierarchy, decisions: Decisions) -> str | None:
    """Return the label of the concept that a typed text means: `Rotor-blades` finds `rotor blade`."""
    if text in hierarchy.by_label:
        return text
    concepts = hierarchy.by_label.values()
    named = {name: one.label for one in concepts for name in (*one.synonyms, *one.translations)}
    named = {one.label: one.label for one in concepts} | named
    keys = decisions.keys([text, *named])
    return named.get(text) or next((label for name, label in named.items() if keys[name] == keys[text]), None)


def obvious_groups(queue: Queue) -> dict[str, list[Edge]]:
    """Return the groups of edges that one action accepts, each by the parent of its first edge.

    The edges to one parent are a group. Those that would each be alone are put together in mixed groups.
    """
    groups = {parent: edges for parent, edges in queue.obvious.items() if len(edges) > 1}
    alone = sorted(edges[0] for edges in queue.obvious.values() if len(edges) == 1)
    for start in range(0, len(alone), MIXED_GROUP_SIZE):
        groups[alone[start].hypernym] = alone[start : start + MIXED_GROUP_SIZE]
    return groups


def statements_for(action: Action, hierarchy: Hierarchy, decisions: Decisions) -> tuple[list[Statement], str, str]:
    """Return the decisions to record, the label that the concept has afterwards, and a message for the reviewer."""
    name, term, other, text = action.name, action.term, action.other, one_line(action.text)
    if name == "take back":
        return [(term, other, "undo")], term, "Undone."
    if name in ("branch", "group"):
        edges = obvious_groups(hierarchy.queue()).get(term, []) if name == "group" else _branch(term, hierarchy)
        is_mixed = name == "group" and any(edge.hypernym != term for edge in edges)
        message = f"Saved: accepted {counted(len(edges), 'edge')}" + ("." if is_mixed else f" under {term}.")
        return [(edge[0], edge[1], "accept") for edge in edges], term, message
    found = find_concept(text, hierarchy, decisions) if text and name != "define" else None
    if name == "add" and text:
        if found:
            raise UsageError(f"There is already a concept {found!r}.")
        term = text
    elif term not in hierarchy.above and name not in ("same", "different"):
        raise UsageError(f"{term!r} cannot be changed here, since it is not one of the terms under review.")
    if name == "rename" and found not in (None, term):
        raise UsageError(f"There is already a concept {found!r}. To merge the two, make them synonyms.")
    is_dropped = not found and decisions.are_dropped([text])[0]
    if name == "rename" and is_dropped:
        raise UsageError(f"{text!r} is a dropped term. To give this concept that name, make them synonyms first.")
    if name in ("same", "move") and found == term:
        raise UsageError(f"{text!r} is already a name of this concept. Choose another concept.")
    statements: list[Statement]
    if name == "move":
        statements = _move(term, other, found or text, hierarchy)
    elif name == "same":  # the second label is the one that stays, and a word that was only typed is a synonym
        statements = [(text, term, name) if text and not found else (term, found or other, name)]
    elif name in SENTENCES:
        statements = [(term, text if name in ("rename", "define") else other, name)]
    else:
        raise unknown_choice("action", name, SENTENCES)
    label = statements[0][1] if name in ("same", "rename") else term
    news = "is no longer dropped" if is_dropped else "is a new concept"
    remark = f" “{text}” {news}." if name == "move" and not found else ""  # it may be a typing error
    return statements, label, f"Saved: {sentence_for(*statements[0])}.{remark}"


def _move(term: str, old: str, new: str, hierarchy: Hierarchy) -> list[Statement]:
    """Accept the new parent and reject the old one. If the old one lies above the new one, it is still true."""
    above = Graph(edge[:2] for edge in hierarchy.whole().edges).ancestors(new)
    if term in above:
        raise UsageError(f"That would make a cycle, since {new!r} lies below {term!r}. Move it elsewhere first.")
    status = next((edge.status for edge in hierarchy.above[term] if edge.hypernym == old != new), None)
    if status is None or (old in above and status == "proposed"):
        return [(term, new, "accept")]
    return [(term, new, "accept"), (term, old, "undo" if old in above and status == "accepted" else "reject")]


def _branch(top: str, hierarchy: Hierarchy) -> list[Edge]:
    """Return the proposed edges below a concept, at any depth."""
    below = {top, *Graph((edge.hypernym, edge.hyponym) for edge in hierarchy.whole().edges).ancestors(top)}
    return [edge for edge in hierarchy.edges if edge.status == "proposed" and edge.hypernym in below]
