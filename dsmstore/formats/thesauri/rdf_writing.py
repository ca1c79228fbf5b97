"""Writing SKOS and OWL. A file that is extended keeps every statement, and in Turtle its very text."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping

from pyoxigraph import BlankNode, Literal, NamedNode, Triple, parse, serialize

from dsmstore.errors import UsageError
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy
from dsmstore.formats.thesauri.identifiers import FULL_IRI, OBO, iris
from dsmstore.formats.thesauri.rdf import DEFINITION, OBO_IN_OWL, OWL, RDF, RDFS, SKOS, SYNTAXES, primary_tag

PREFIXES = {
    "skos": {"rdf": RDF, "skos": SKOS},
    "owl": {"owl": OWL, "rdfs": RDFS, "obo": OBO, "oboInOwl": OBO_IN_OWL, "skos": SKOS},
}
SYNONYM = {"skos": f"{SKOS}altLabel", "owl": f"{OBO_IN_OWL}hasExactSynonym"}
TYPE = f"{RDF}type"
DECIMAL = NamedNode("http://www.w3.org/2001/XMLSchema#decimal")
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

Statement = tuple[NamedNode | BlankNode, str, NamedNode | Literal]


def rdf_text(hierarchy: Hierarchy, vocabulary: str, syntax: str, base: str, additions: bool) -> Iterator[str]:
    """`hierarchy.existing` is RDF in this vocabulary or, unless only `additions` are written, empty."""
    source, prefixes = hierarchy.existing.source, PREFIXES[vocabulary]
    statements = _Statements(hierarchy, base, syntax)
    described = statements.skos() if vocabulary == "skos" else statements.owl()
    added = [Triple(subject, NamedNode(predicate), value) for subject, predicate, value in described]
    if source is None or additions:
        yield _serialized(added, syntax, prefixes)
    elif source.syntax == syntax == ".ttl" and not _has_relative_iris(hierarchy):
        yield source.text.decode()
        yield "\n" + _serialized(added, syntax, prefixes) if added else ""
    else:
        parser = parse(source.text, SYNTAXES[source.syntax], base_iri=source.base_iri)
        old = list(_with_numbered_blanks(quad.triple for quad in parser))
        yield _serialized(old + added, syntax, prefixes | {name: iri for name, iri in parser.prefixes.items() if name})


class _Statements:
    def __init__(self, hierarchy: Hierarchy, base: str, syntax: str) -> None:
        self.hierarchy, self.syntax, source = hierarchy, syntax, hierarchy.existing.source
        self.is_new = source is None
        self.base = _node(base)
        self.nodes = {label: _node(iri) for label, iri in iris(hierarchy, base).items()}
        self.schemes: Mapping[str | None, list[str]] = source.schemes if source else {None: [base]}
        # Labels in the file's language are tagged as its own are, which may be with a region or not at all.
        own, is_rdf = hierarchy.existing.language, source is not None and source.vocabulary in PREFIXES
        is_alike = own is None or primary_tag(own) == primary_tag(hierarchy.language)
        self.language = own if is_rdf and is_alike else hierarchy.language

    def skos(self) -> Iterator[Statement]:
        if self.is_new:
            yield self.base, TYPE, NamedNode(f"{SKOS}ConceptScheme")
            yield self.base, f"{SKOS}prefLabel", self._text(self.hierarchy.root or "Taxonomy")
        downward: list[Statement] = []
        for concept in self.hierarchy.concepts:
            node, edges = self.nodes[concept.label], self.hierarchy.above[concept.label]
            yield node, TYPE, NamedNode(f"{SKOS}Concept")
            yield from self._texts(concept, f"{SKOS}prefLabel", SYNONYM["skos"], f"{SKOS}definition")
            if concept.id and not FULL_IRI.match(concept.id):
                yield node, f"{SKOS}notation", Literal(concept.id)
            for scheme in self._schemes_of(concept.label):
                yield node, f"{SKOS}inScheme", scheme
                if not edges:
                    yield node, f"{SKOS}topConceptOf", scheme
                    downward.append((scheme, f"{SKOS}hasTopConcept", node))
            for edge in edges:
                yield node, f"{SKOS}broader", self.nodes[edge.hypernym]
                downward.append((self.nodes[edge.hypernym], f"{SKOS}narrower", node))
        yield from sorted(downward, key=lambda statement: statement[0].value)
        yield from self._new_synonyms(SYNONYM["skos"])
        for edge in self.hierarchy.edges:
            if edge.status != "given":
                yield from self._reified(edge)

    def owl(self) -> Iterator[Statement]:
        if self.is_new:
            yield self.base, TYPE, NamedNode(f"{OWL}Ontology")
            yield self.base, f"{RDFS}label", self._text(self.hierarchy.root or "Taxonomy")
        statements = list(self._new_synonyms(SYNONYM["owl"]))
        for concept in self.hierarchy.concepts:
            node = self.nodes[concept.label]
            statements += [(node, TYPE, NamedNode(f"{OWL}Class"))]
            statements += self._texts(concept, f"{RDFS}label", SYNONYM["owl"], DEFINITION)
            for edge in self.hierarchy.above[concept.label]:
                statements += [(node, f"{RDFS}subClassOf", self.nodes[edge.hypernym])]
                statements += self._notes(node, edge)
        used = {predicate for _, predicate, _ in statements if not predicate.startswith((RDF, RDFS, OWL))}
        yield from ((NamedNode(name), TYPE, NamedNode(f"{OWL}AnnotationProperty")) for name in sorted(used))
        yield from statements

    def _texts(self, concept: Concept, label: str, synonym: str, definition: str) -> Iterator[Statement]:
        node = self.nodes[concept.label]
        name = concept.name
        yield node, label, self._text(name)
        yield from ((node, synonym, self._text(text)) for text in concept.synonyms if text != name)
        if concept.definition:
            yield node, definition, self._text(concept.definition)
        if concept.is_obsolete:
            yield node, f"{OWL}deprecated", Literal(True)

    def _new_synonyms(self, predicate: str) -> Iterator[Statement]:
        for label, synonyms in self.hierarchy.new_synonyms.items():
            yield from ((self.nodes[label], predicate, self._text(text)) for text in synonyms)

    def _schemes_of(self, label: str) -> list[NamedNode]:
        """The file's one scheme, or else those of the existing concept that this one goes under."""
        every = self.schemes.get(None, [])
        while len(every) != 1 and self.hierarchy.above.get(label):
            label = self.hierarchy.above[label][0].hypernym
        own = every if len(every) == 1 else self.schemes.get(self.nodes[label].value, [])
        return [NamedNode(scheme) for scheme in own if not scheme.startswith("_:")]

    def _reified(self, edge: Edge) -> Iterator[Statement]:
        """SKOS gives a link no properties, so its score and evidence are on an rdf:Statement."""
        child, parent = self.nodes[edge.hyponym], self.nodes[edge.hypernym]
        link = BlankNode("edge" + hashlib.sha256(f"{child} {parent}".encode()).hexdigest()[:16])
        yield link, TYPE, NamedNode(f"{RDF}Statement")
        yield link, f"{RDF}subject", child
        yield link, f"{RDF}predicate", NamedNode(f"{SKOS}broader")
        yield link, f"{RDF}object", parent
        yield link, f"{RDF}value", Literal(f"{edge.score:.4f}", datatype=DECIMAL)
        yield from self._notes(link, edge)

    def _notes(self, node: NamedNode | BlankNode, edge: Edge) -> Iterator[Statement]:
        if edge.evidence:
            yield node, f"{SKOS}editorialNote", self._text(edge.evidence, "en")
        if edge.sentence:
            yield node, f"{SKOS}example", self._text(edge.sentence)

    def _text(self, text: str, language: str | None = None) -> Literal:
        text = NOT_IN_XML.sub("\ufffd", text) if self.syntax == ".rdf" else text
        return Literal(text, language=language or self.language)


def _node(iri: str) -> NamedNode:
    try:
        return NamedNode(iri)
    except ValueError as error:
        raise UsageError(f"{iri!r} is no valid IRI ({error}). Check --base-iri and the ids of the terms.") from None


def _has_relative_iris(hierarchy: Hierarchy) -> bool:
    """They would name other things once the text is in another file."""
    return any((concept.id or "").startswith("file:") for concept in hierarchy.existing.concepts)


def _with_numbered_blanks(triples: Iterable[Triple]) -> Iterator[Triple]:
    """The parser names blank nodes at random, and the output should be the same in every run."""
    blanks: dict[object, BlankNode] = {}
    for triple in triples:
        subject, value = triple.subject, triple.object
        if isinstance(subject, BlankNode):
            subject = blanks.setdefault(subject, BlankNode(f"b{len(blanks)}"))
        if isinstance(value, BlankNode):
            value = blanks.setdefault(value, BlankNode(f"b{len(blanks)}"))
        yield Triple(subject, triple.predicate, value)


def _serialized(triples: list[Triple], syntax: str, prefixes: dict[str, str]) -> str:
    """Each subject's statements stand together."""
    by_subject: dict[object, list[Triple]] = {}
    for triple in dict.fromkeys(triples):
        by_subject.setdefault(triple.subject, []).append(triple)
    grouped = (triple for own in by_subject.values() for triple in own)
    return (serialize(grouped, format=SYNTAXES[syntax], prefixes=prefixes) or b"").decode().rstrip("\n") + "\n"
