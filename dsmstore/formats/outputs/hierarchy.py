"""A hierarchy of terms as a tree for people, as SKOS in Turtle, and as a Graphviz graph."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from dsmstore.errors import UsageError, unknown_choice
from dsmstore.formats.files.destination import check_destination, replacing
from dsmstore.formats.outputs.rows import FORMATS, choose_format
from dsmstore.formats.outputs.terminal import printable

DRAWINGS = ("tree", "skos", "dot")
EXTENSIONS = {".ttl": "skos", ".dot": "dot", ".gv": "dot"}
BASE_IRI = "urn:taxonomy:"
MIN_SCORE = 0.2  # of an edge, by default
PREFIXES = """@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""


class Edge(NamedTuple):
    hyponym: str
    hypernym: str
    score: float
    evidence: str | None = None
    sentence: str | None = None


class Hierarchy(NamedTuple):
    """`terms` has each concept's label, in order, and its other spellings. A term's best edge comes first."""

    terms: dict[str, list[str]]
    edges: list[Edge]
    language: str | None = None


def hierarchy_format(format: str | None, path: Path | None, terminal: bool, base_iri: str) -> str:
    if not re.fullmatch(r'[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>"{}|^`\\]*', base_iri):
        raise UsageError(f"--base-iri takes an IRI such as https://example.org/terms/, not {base_iri!r}.")
    chosen = (format or "").lower() or EXTENSIONS.get(path.suffix.lower() if path else "")
    if chosen and chosen not in (*DRAWINGS, *FORMATS):
        raise unknown_choice("format", chosen, (*DRAWINGS, *FORMATS))
    return chosen or ("tree" if terminal else choose_format(None, path, False))


def drawing_writer(
    output: str | PathLike[str] | None, format: str | None, base_iri: str | None, *inputs: object
) -> Callable[[Hierarchy], None]:
    """Check a file to draw into before any work is done, and give a function that writes it."""
    if output is None:
        return lambda _: None
    path, base = Path(output), base_iri or BASE_IRI
    if (chosen := hierarchy_format(format, path, False, base)) not in DRAWINGS:
        raise UsageError("output takes skos (.ttl), dot or tree. For a table, write the frame that is returned.")
    check_destination(path, inputs)

    def write(hierarchy: Hierarchy) -> None:
        with replacing(path) as draft:
            draft.write_bytes("".join(drawn(hierarchy, chosen, base)).encode())

    return write


def drawn(hierarchy: Hierarchy, format: str, base_iri: str = BASE_IRI) -> Iterator[str]:
    return _skos(hierarchy, base_iri) if format == "skos" else _dot(hierarchy) if format == "dot" else _tree(hierarchy)


def _grouped(edges: list[Edge]) -> tuple[dict[str, list[Edge]], dict[str, list[Edge]]]:
    """The edges that go up from each term, and those that go down."""
    above, below = defaultdict(list), defaultdict(list)
    for edge in edges:
        above[edge.hyponym].append(edge)
        below[edge.hypernym].append(edge)
    return above, below


def _tree(hierarchy: Hierarchy) -> Iterator[str]:
    """A term with several parents shows its own children under the best one only."""
    above, below = _grouped(hierarchy.edges)
    roots = sorted((term for term in hierarchy.terms if not above[term]), key=lambda t: (not below[t], t.casefold(), t))

    def branches(term: str, indent: str) -> list[tuple[Edge, str, bool]]:
        edges = sorted(below[term], key=lambda edge: (edge.hyponym.casefold(), edge.hyponym), reverse=True)
        return [(edge, indent, not place) for place, edge in enumerate(edges)]

    for root in roots:
        yield printable(root) + "\n"
        waiting = branches(root, "")
        while waiting:
            edge, indent, is_last = waiting.pop()
            main, inside = above[edge.hyponym][0], indent + ("    " if is_last else "│   ")
            aside = "" if edge is main else f"  (see under {main.hypernym})"
            yield printable(f"{indent}{'└── ' if is_last else '├── '}{edge.hyponym}  {edge.score:.2f}{aside}") + "\n"
            notes = (edge.evidence, edge.sentence and f"“{edge.sentence}”")
            yield from (printable(f"{inside}  {note}") + "\n" for note in notes if note)
            waiting += branches(edge.hyponym, inside) if edge is main else []


def _skos(hierarchy: Hierarchy, base: str) -> Iterator[str]:
    """SKOS gives a link no properties, so each one's score and evidence are on an rdf:Statement."""
    above, below = _grouped(hierarchy.edges)
    scheme, tag = f"<{base}>", f"@{hierarchy.language}" if hierarchy.language else ""

    def iri(term: str) -> str:
        return f"<{base}{quote(term, safe='').replace('_', '%5F').replace('%20', '_').replace('.', '%2E')}>"

    def described(subject: str, properties: list[tuple[str, str]]) -> str:
        return f"\n{subject} " + " ;\n    ".join(map(" ".join, properties)) + " .\n"

    tops = [("skos:hasTopConcept", iri(term)) for term in hierarchy.terms if not above[term]]
    yield PREFIXES + described(scheme, [("a", "skos:ConceptScheme"), *tops])
    for term, others in hierarchy.terms.items():
        properties = [("a", "skos:Concept"), ("skos:prefLabel", _turtle_text(term) + tag)]
        properties += [("skos:altLabel", _turtle_text(other) + tag) for other in others]
        properties += [("skos:inScheme", scheme), *[("skos:topConceptOf", scheme)] * (not above[term])]
        properties += [("skos:broader", iri(edge.hypernym)) for edge in above[term]]
        yield described(iri(term), properties + [("skos:narrower", iri(edge.hyponym)) for edge in below[term]])
        for edge in above[term]:
            link = [("rdf:subject", iri(term)), ("rdf:predicate", "skos:broader"), ("rdf:object", iri(edge.hypernym))]
            notes = {"skos:editorialNote": edge.evidence, "skos:example": edge.sentence}
            texts = [(name, _turtle_text(note)) for name, note in notes.items() if note]
            yield described("[]", [("a", "rdf:Statement"), *link, ("rdf:value", f"{edge.score:.4f}"), *texts])


def _turtle_text(text: str) -> str:
    escaped = re.sub(r'["\\]', r"\\\g<0>", text)
    return '"' + re.sub("[\x00-\x1f\x7f\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04X}", escaped) + '"'


def _dot(hierarchy: Hierarchy) -> Iterator[str]:
    numbers = {term: number for number, term in enumerate(hierarchy.terms)}
    yield "digraph taxonomy {\n    rankdir=RL;\n    node [shape=box];\n"
    yield from (f"    n{number} [label={_dot_text(term)}];\n" for term, number in numbers.items())
    for edge in hierarchy.edges:
        note = " ".join(filter(None, (edge.evidence, edge.sentence)))
        tooltip = f", tooltip={_dot_text(note)}" if note else ""
        yield f'    n{numbers[edge.hyponym]} -> n{numbers[edge.hypernym]} [label="{edge.score:.2f}"{tooltip}];\n'
    yield "}\n"


def _dot_text(text: str) -> str:
    """Graphviz reads both backslash escapes and HTML entities in a label."""
    return '"' + re.sub(r'["\\]', r"\\\g<0>", printable(text).replace("&", "&amp;")) + '"'
