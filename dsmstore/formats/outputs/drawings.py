"""A hierarchy as a tree for people, and as a Graphviz graph."""

import re
from collections import defaultdict
from collections.abc import Iterator

from dsmstore.formats.outputs.terminal import printable
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy

ADDED = "  (added)"


def tree(hierarchy: Hierarchy, evidence: bool = True) -> Iterator[str]:
    """Draw a hierarchy as a text tree. A term with several parents shows its children only under the best parent."""
    edges, main, below = hierarchy.edges, dict[str, Edge](), defaultdict(list)
    for edge in edges:
        main.setdefault(edge.hyponym, edge)
        below[edge.hypernym].append(edge)
    marks = {concept.label: ADDED for concept in hierarchy.concepts if concept.is_added}
    labels = {*hierarchy.above, *below}
    shown: set[str] = set()

    def branches(term: str, indent: str) -> list[tuple[Edge, str, bool]]:
        shown.add(term)
        own = sorted(below[term], key=lambda edge: (edge.hyponym.casefold(), edge.hyponym), reverse=True)
        return [(edge, indent, not place) for place, edge in enumerate(own)]

    # The top level comes first, and then the terms that found no parent. A term with a parent starts a tree only in a
    # cycle, which a thesaurus that was read may have.
    tops = set(hierarchy.top_level)
    for root in sorted(labels, key=lambda one: (one in main, one not in tops, not below[one], one.casefold(), one)):
        if root in shown:
            continue
        yield printable(root) + marks.get(root, "") + "\n"
        waiting = branches(root, "")
        while waiting:
            edge, indent, is_last = waiting.pop()
            best, inside = main[edge.hyponym], indent + ("    " if is_last else "│   ")
            score = "" if edge.status == "given" else f"  {edge.score:.2f}"
            aside = "" if edge is best else f"  (see under {best.hypernym})"
            yield (
                indent
                + printable(f"{'└── ' if is_last else '├── '}{edge.hyponym}{marks.get(edge.hyponym, '')}{score}{aside}")
                + "\n"
            )
            notes = (edge.evidence, edge.sentence and f"“{edge.sentence}”")
            yield from (f"{inside}  {printable(note)}\n" for note in notes if note and evidence)
            waiting += branches(edge.hyponym, inside) if edge is best and edge.hyponym not in shown else []


def dot(hierarchy: Hierarchy) -> Iterator[str]:
    labels = dict.fromkeys([*hierarchy.above, *(edge.hypernym for edge in hierarchy.edges)])
    numbers = {term: number for number, term in enumerate(labels)}
    yield "digraph taxonomy {\n    rankdir=RL;\n    node [shape=box];\n"
    styles = {concept.label: ', style=dashed, tooltip="added"' for concept in hierarchy.concepts if concept.is_added}
    yield from (f"    n{number} [label={_dot_text(term)}{styles.get(term, '')}];\n" for term, number in numbers.items())
    for edge in hierarchy.edges:
        note = " ".join(filter(None, (edge.evidence, edge.sentence)))
        tooltip = f", tooltip={_dot_text(note)}" if note else ""
        yield f'    n{numbers[edge.hyponym]} -> n{numbers[edge.hypernym]} [label="{edge.score:.2f}"{tooltip}];\n'
    yield "}\n"


def _dot_text(text: str) -> str:
    """Escape a label for Graphviz, which reads both backslash escapes and HTML entities in it."""
    return '"' + re.sub(r'["\\]', r"\\\g<0>", printable(text).replace("&", "&amp;")) + '"'
