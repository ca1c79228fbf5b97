"""Writing SKOS and OWL. A file that is extended keeps every statement, and a Turtle file keeps its text."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import quote, urljoin

from pyoxigraph import BlankNode, DefaultGraph, Literal, NamedNode, Quad, serialize

from dsmstore.formats.thesauri.concepts import ADDED_NOTE, Concept
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy
from dsmstore.formats.thesauri.identifiers import FULL_IRI, OBO, iris
from dsmstore.formats.thesauri.rdf import DEFINITION, OBO_IN_OWL, primary_tag
from dsmstore.formats.thesauri.triples import (
    OWL,
    RDF,
    RDFS,
    SKOS,
    SKOS_XL,
    STAND_IN,
    STAND_IN_BASE,
    TYPE,
    quads,
    rdf_format,
    relative,
)

DCT = "http://purl.org/dc/terms/"
PREFIXES = {
    "skos": {"rdf": RDF, "skos": SKOS},
    "owl": {"owl": OWL, "rdfs": RDFS, "obo": OBO, "oboInOwl": OBO_IN_OWL, "skos": SKOS},
}
# The classes and predicates that a concept gets, unless the file that it joins uses others.
STYLES = {
    "skos": {
        "type": [f"{SKOS}Concept"],
        "label": [f"{SKOS}prefLabel"],
        "synonym": [f"{SKOS}altLabel"],
        "definition": [f"{SKOS}definition"],
        "broader": [f"{SKOS}broader"],
        "note": [f"{SKOS}editorialNote"],
    },
    "owl": {
        "type": [f"{OWL}Class"],
        "label": [f"{RDFS}label"],
        "synonym": [f"{OBO_IN_OWL}hasExactSynonym"],
        "definition": [DEFINITION],
        "broader": [f"{RDFS}subClassOf"],
        "note": [f"{RDFS}comment"],
    },
}
XSD = "http://www.w3.org/2001/XMLSchema#"
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
NOT_IN_IRI = re.compile(r'[\x00-\x20<>"{}|^`\\]')
# The parser writes language tags in lower case, but people write a region in capitals, as in en-GB.
REGION = re.compile(r'((?:(?<!\\)"@|xml:lang="|"@language": ?")[a-z]{2,3}-)([a-z]{2})\b')

Statement = tuple[str, str, str]  # subject and object as N-Triples writes them, around the predicate's IRI


def rdf_text(hierarchy: Hierarchy, vocabulary: str, syntax: str, base: str, additions: bool) -> Iterator[str]:
    """Yield the extended file with its additions, or the additions alone. `vocabulary` is `skos` or `owl`."""
    source = hierarchy.existing.source
    statements = _Statements(hierarchy, vocabulary, base, syntax)
    described = statements.skos() if vocabulary == "skos" else statements.owl()
    lines = "".join(f"{subject} <{predicate}> {value} .\n" for subject, predicate, value in described)
    added = list(quads(lines.encode(), ".nt"))
    prefixes = PREFIXES[vocabulary] | {name: iri for name, iri in (("skosxl", SKOS_XL), ("dct", DCT)) if iri in lines}
    if source is None or additions:
        yield _serialized(added, syntax, prefixes, base)
    elif source.syntax == syntax == ".ttl":
        yield source.text.decode()
        yield "\n" + _serialized(added, syntax, prefixes, base) if added else ""
    else:
        parser = quads(source.text, source.syntax)
        old = list(_with_numbered_blanks(parser))
        graph = Counter(quad.graph_name for quad in old).most_common(1)[0][0]
        added = [Quad(quad.subject, quad.predicate, quad.object, graph) for quad in added]
        prefixes |= {name: iri for name, iri in parser.prefixes.items() if name}
        yield _serialized(old + added, syntax, prefixes, base)


class _Statements:
    """The RDF statements for a hierarchy's new concepts, in the style of the file that they are added to."""

    def __init__(self, hierarchy: Hierarchy, vocabulary: str, base: str, syntax: str) -> None:
        self.hierarchy, self.syntax, source = hierarchy, syntax, hierarchy.existing.source
        self.is_new, self.base = source is None, _node(base)
        self.ids = iris(hierarchy, base)
        self.nodes = {label: _node(iri) for label, iri in self.ids.items()}
        no_schemes: Mapping[str | None, list[str]] = {None: [base] * self.is_new}
        self.schemes = source.schemes if source and source.vocabulary != "obo" else no_schemes
        own = source.style if source and source.vocabulary == vocabulary else {"narrower": [f"{SKOS}narrower"]}
        self.style = defaultdict(list, STYLES[vocabulary] | {role: names for role, names in own.items() if names})
        self.is_xl = f"{SKOS_XL}prefLabel" in self.style["label"]
        if self.is_xl and not own["synonym"]:
            self.style["synonym"] = [f"{SKOS_XL}altLabel"]
        # Labels in the file's language are tagged as its own are, which may be with a region or not at all.
        tag, asked = hierarchy.existing.language, hierarchy.language
        is_alike = tag is None or (primary_tag(tag) == primary_tag(asked) and not ("-" in tag and "-" in asked))
        self.language = tag if source and source.vocabulary in PREFIXES and is_alike else asked

    def skos(self) -> Iterator[Statement]:
        if self.is_new:
            yield self.base, TYPE, f"<{SKOS}ConceptScheme>"
            yield self.base, f"{SKOS}prefLabel", self._literal(self.hierarchy.root or "Taxonomy")
        downward: list[Statement] = []
        for concept in self.hierarchy.concepts:
            node, edges = self.nodes[concept.label], self.hierarchy.above[concept.label]
            yield from self._concept(concept)
            if concept.id and not FULL_IRI.match(concept.id):
                yield node, f"{SKOS}notation", self._literal(concept.id, "")
            for scheme in self._schemes_of(concept.label):
                yield node, f"{SKOS}inScheme", scheme
                if not edges:
                    yield node, f"{SKOS}topConceptOf", scheme
                    downward.append((scheme, f"{SKOS}hasTopConcept", node))
            downward += [(self.nodes[edge.hypernym], one, node) for edge in edges for one in self.style["narrower"]]
        yield from sorted(downward, key=lambda statement: statement[0])
        yield from self._new_synonyms()
        for edge in self.hierarchy.edges:
            if edge.status != "given":
                yield from self._reified(edge)

    def owl(self) -> Iterator[Statement]:
        if self.is_new:
            yield self.base, TYPE, f"<{OWL}Ontology>"
            yield self.base, f"{RDFS}label", self._literal(self.hierarchy.root or "Taxonomy")
        self.style["broader"], statements = STYLES["owl"]["broader"], list(self._new_synonyms())
        for concept in self.hierarchy.concepts:
            statements += self._concept(concept)
            for edge in self.hierarchy.above[concept.label]:
                statements += self._evidence(self.nodes[concept.label], edge)
        used = {predicate for _, predicate, _ in statements if not predicate.startswith((RDF, RDFS, OWL))}
        yield from ((f"<{name}>", TYPE, f"<{OWL}AnnotationProperty>") for name in sorted(used))
        yield from statements

    def _concept(self, concept: Concept) -> Iterator[Statement]:
        node, tag = self.nodes[concept.label], concept.language
        yield from ((node, TYPE, f"<{kind}>") for kind in self.style["type"])
        yield from self._texts(node, self.style["label"], [concept.name], tag)
        yield from self._texts(
            node, self.style["synonym"], [one for one in concept.synonyms if one != concept.name], tag
        )
        yield from self._texts(node, [f"{SKOS_XL if self.is_xl else SKOS}hiddenLabel"], concept.hidden, tag)
        yield from self._texts(node, self.style["definition"], filter(None, [concept.definition]), tag)
        yield from self._texts(node, [f"{DCT}source"], filter(None, [concept.citation]), "")
        yield from self._texts(node, self.style["note"], [ADDED_NOTE] * concept.is_added, "en")
        if concept.is_obsolete:
            yield node, f"{OWL}deprecated", f'"true"^^<{XSD}boolean>'
        for edge in self.hierarchy.above[concept.label]:
            yield from ((node, predicate, self.nodes[edge.hypernym]) for predicate in self.style["broader"])

    def _texts(self, node: str, predicates: list[str], texts: Iterable[str], tag: str | None) -> Iterator[Statement]:
        """Write labels or definitions as literals, or as nodes that hold the text if the file does so (SKOS-XL)."""
        for literal in (self._literal(text, tag) for text in texts):
            for predicate in predicates:
                holder = _blank("text", node, predicate, literal)
                if predicate.startswith(SKOS_XL):
                    yield from ((node, predicate, holder), (holder, TYPE, f"<{SKOS_XL}Label>"))
                    yield holder, f"{SKOS_XL}literalForm", literal
                elif predicate in self.style["nodes"]:
                    yield from ((node, predicate, holder), (holder, f"{RDF}value", literal))
                else:
                    yield node, predicate, literal

    def _new_synonyms(self) -> Iterator[Statement]:
        for label, synonyms in self.hierarchy.new_synonyms.items():
            yield from self._texts(self.nodes[label], self.style["synonym"], synonyms, None)

    def _schemes_of(self, label: str) -> list[str]:
        """Return the file's only scheme, or else the schemes of the nearest ancestor that is in any."""
        every, ancestors = self.schemes.get(None, []), [label]
        for one in ancestors:
            parents = [edge.hypernym for edge in self.hierarchy.above.get(one, ())]
            ancestors += [up for up in (*parents, *self.hierarchy.by_label[one].broader) if up not in ancestors]
        inherited = (self.schemes[self.ids[one]] for one in ancestors if self.ids.get(one, "_:") in self.schemes)
        return [_node(scheme) for scheme in (every if len(every) == 1 else next(inherited, [])) if scheme[:2] != "_:"]

    def _reified(self, edge: Edge) -> Iterator[Statement]:
        """Write an edge's score and evidence on an rdf:Statement, since a SKOS link cannot have properties."""
        child, parent = self.nodes[edge.hyponym], self.nodes[edge.hypernym]
        link = _blank("edge", child, parent)
        yield link, TYPE, f"<{RDF}Statement>"
        yield link, f"{RDF}subject", child
        yield link, f"{RDF}predicate", f"<{self.style['broader'][0]}>"
        yield link, f"{RDF}object", parent
        yield link, f"{RDF}value", f'"{edge.score:.4f}"^^<{XSD}decimal>'
        yield from self._evidence(link, edge)

    def _evidence(self, node: str, edge: Edge) -> Iterator[Statement]:
        if edge.evidence:
            yield node, f"{SKOS}editorialNote", self._literal(edge.evidence, "en")
        if edge.sentence:
            yield node, f"{SKOS}example", self._literal(edge.sentence, self.hierarchy.by_label[edge.hyponym].language)

    def _literal(self, text: str, tag: str | None = None) -> str:
        """Make an RDF literal in the language `tag`. None means the hierarchy's language, and "" means no language."""
        tag = self.language if tag is None else tag
        literal = Literal(NOT_IN_XML.sub("\ufffd", text) if self.syntax == ".rdf" else text)
        return f"{literal}@{tag}" if tag else str(literal)


def _node(iri: str) -> str:
    absolute = iri if re.match(r"[\w+.-]+:", iri) else urljoin(STAND_IN_BASE, iri)
    return "<" + NOT_IN_IRI.sub(lambda character: f"\\u{ord(character[0]):04X}", absolute) + ">"


def _blank(kind: str, *parts: str) -> str:
    return f"_:{kind}{hashlib.sha256(' '.join(parts).encode()).hexdigest()[:16]}"


def _with_numbered_blanks(parsed: Iterable[Quad]) -> Iterator[Quad]:
    """Number the blank nodes in order. The parser names them at random, and the output should be reproducible."""
    blanks: dict[object, BlankNode] = defaultdict(lambda: BlankNode(f"b{len(blanks)}"))
    for quad in parsed:
        subject = blanks[quad.subject] if isinstance(quad.subject, BlankNode) else quad.subject
        value = blanks[quad.object] if isinstance(quad.object, BlankNode) else quad.object
        yield Quad(subject, quad.predicate, value, quad.graph_name)


def _serialized(statements: list[Quad], syntax: str, prefixes: dict[str, str], base: str) -> str:
    """Write each subject's statements together. Of the syntaxes that are written, only JSON-LD has named graphs."""
    by_subject: dict[object, list[Quad]] = defaultdict(list)
    for quad in dict.fromkeys(statements):
        subject, value = (_encoded(node, syntax) for node in (quad.subject, quad.object))
        graph = quad.graph_name if syntax == ".jsonld" else DefaultGraph()
        by_subject[graph, subject].append(Quad(subject, quad.predicate, value, graph))
    grouped = (quad for own in by_subject.values() for quad in own)
    text = (serialize(grouped, format=rdf_format(syntax), prefixes=prefixes) or b"").decode().rstrip("\n") + "\n"
    text = REGION.sub(lambda tag: tag[1] + tag[2].upper(), text)
    # N-Triples has no relative IRIs, so there they follow the base IRI.
    return STAND_IN.sub(lambda _: base, text) if syntax == ".nt" else relative(text)


def _encoded(node: Any, syntax: str) -> Any:
    """Write a space in an IRI as %20, except in RDF/XML, which can hold it."""
    if syntax != ".rdf" and isinstance(node, NamedNode) and NOT_IN_IRI.search(node.value):
        return NamedNode(NOT_IN_IRI.sub(lambda character: quote(character[0]), node.value))
    return node
