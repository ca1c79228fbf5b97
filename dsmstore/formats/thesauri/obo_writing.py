"""Writing OBO. A file that is extended keeps its text, and gains the new terms."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from dsmstore.formats.thesauri.concepts import ADDED_NOTE, Concept, one_line
from dsmstore.formats.thesauri.hierarchy import Hierarchy
from dsmstore.formats.thesauri.identifiers import obo_ids

HEADER = "format-version: 1.4\nontology: taxonomy\n"
ID_LINE = re.compile(r"^[ \t]*id:[ \t]*(\S+).*\n", re.MULTILINE)
TYPEDEF = re.compile(r"^\[Typedef\]", re.MULTILINE)


def obo_text(hierarchy: Hierarchy, additions: bool) -> Iterator[str]:
    """Yield the extended OBO file with its new terms and synonyms, or those additions alone."""
    source, ids = hierarchy.existing.source, obo_ids(hierarchy)
    synonyms = {ids[label]: "".join(map(_synonym, texts)) for label, texts in hierarchy.new_synonyms.items()}
    frames = [_frame(hierarchy, concept, ids) for concept in hierarchy.concepts]
    if source is None or additions:
        frames += [f"[Term]\nid: {id}\n{lines}" for id, lines in synonyms.items()]
        yield "\n".join([HEADER, *frames])
        return
    text = source.text.decode()
    newline = "\r\n" if "\r\n" in text else "\n"
    text = ID_LINE.sub(lambda line: line[0] + synonyms.pop(line[1], "").replace("\n", newline), text)
    # By custom, terms come before the definitions of relations.
    if typedef := TYPEDEF.search(text):
        added = "".join(f"{frame}\n" for frame in frames)
        yield text[: typedef.start()] + added.replace("\n", newline) + text[typedef.start() :]
    else:
        yield text + "".join(f"\n{frame}" for frame in frames).replace("\n", newline)


def _frame(hierarchy: Hierarchy, concept: Concept, ids: dict[str, str]) -> str:
    edges, name = hierarchy.above[concept.label], concept.name
    lines = ["[Term]\n", f"id: {ids[concept.label]}\n", f"name: {_unquoted(name)}\n"]
    lines += [f"namespace: {namespace}\n" for namespace in _namespace(hierarchy, concept.label, ids)]
    if concept.definition:
        source = f"document:{quote(concept.citation, safe='')} {_quoted(concept.citation)}" if concept.citation else ""
        lines.append(f"def: {_quoted(concept.definition)} [{source}]\n")
    evidence = [note for edge in edges for note in (edge.evidence, edge.sentence and f"“{edge.sentence}”") if note]
    if notes := [ADDED_NOTE] * concept.is_added + evidence:
        lines.append(f"comment: {_unquoted(' '.join(notes))}\n")
    lines += [_synonym(text) for text in concept.synonyms if text != name]
    lines += [f"is_a: {ids[edge.hypernym]} ! {edge.hypernym}\n" for edge in edges]
    return "".join(lines) + "is_obsolete: true\n" * concept.is_obsolete


def _namespace(hierarchy: Hierarchy, label: str, ids: dict[str, str]) -> list[str]:
    """Return the namespace of the existing term that a new one goes under, if it has one."""
    source = hierarchy.existing.source
    if source is None or source.vocabulary != "obo":
        return []
    while hierarchy.above.get(label):
        label = hierarchy.above[label][0].hypernym
    return source.schemes.get(ids[label], [])[:1]


def _synonym(text: str) -> str:
    return f"synonym: {_quoted(text)} EXACT []\n"


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", one_line(text)) + '"'


def _unquoted(text: str) -> str:
    return re.sub(r"[\\!{}]", r"\\\g<0>", one_line(text))
