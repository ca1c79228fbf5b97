"""Reading SKOS concepts and the named classes of OWL. The parser opens no import, context or entity."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote

from pyoxigraph import Literal, NamedNode, RdfFormat, parse

from dsmstore.errors import InputError
from dsmstore.formats.thesauri.concepts import Concept, Source, Thesaurus, linked_by_label, one_line
from dsmstore.formats.thesauri.identifiers import OBO

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
OWL = "http://www.w3.org/2002/07/owl#"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"

SYNTAXES = {
    ".ttl": RdfFormat.TURTLE,
    ".rdf": RdfFormat.RDF_XML,
    ".nt": RdfFormat.N_TRIPLES,
    ".jsonld": RdfFormat.JSON_LD,
}
LABELS = (f"{SKOS}prefLabel", f"{SKOS_XL}prefLabel", f"{RDFS}label")
SYNONYMS = (f"{SKOS}altLabel", f"{SKOS_XL}altLabel", f"{SKOS}hiddenLabel", f"{OBO_IN_OWL}hasExactSynonym")
DEFINITION = f"{OBO}IAO_0000115"
DEFINITIONS = (f"{SKOS}definition", DEFINITION, f"{SKOS}scopeNote", f"{RDFS}comment")
CLASSES = (f"{OWL}Class", f"{RDFS}Class")

Text = tuple[str, str | None]  # and its language tag


class Statements:
    """A file's triples by predicate and then subject. A blank node's name starts with `_:`."""

    def __init__(self, source: Source) -> None:
        self.links: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self.texts: dict[str, dict[str, list[Text]]] = defaultdict(lambda: defaultdict(list))
        with _parsing(source.name):
            for quad in parse(source.text, SYNTAXES[source.syntax], base_iri=source.base_iri):
                subject, value = _name(quad.subject), quad.object
                if isinstance(value, Literal):
                    self.texts[quad.predicate.value][subject].append((value.value, value.language))
                else:
                    self.links[quad.predicate.value][subject].append(_name(value))

    def of_type(self, *types: str) -> list[str]:
        named = ((subject, own) for subject, own in self.links[f"{RDF}type"].items() if not subject.startswith("_:"))
        return [subject for subject, own in named if any(kind in own for kind in types)]

    def texts_of(self, subject: str, predicates: tuple[str, ...]) -> list[Text]:
        """In the order of the predicates. SKOS-XL puts a label's text on a node of its own."""
        found: list[Text] = []
        for predicate in predicates:
            found += sorted(self.texts[predicate].get(subject, ()), key=str)
            for node in self.links[predicate].get(subject, ()):
                found += self.texts[f"{SKOS_XL}literalForm"].get(node, ())
        return [(one_line(text), tag) for text, tag in found if text.strip()]


def read_rdf(name: str, text: bytes, syntax: str, base_iri: str, language: str | None) -> Thesaurus:
    """Labels are those in `language` if the file has any, and else in its commonest language."""
    statements = Statements(Source(name, "skos", syntax, text, base_iri))
    parents = _parents(statements, f"{SKOS}broader", f"{SKOS}narrower")
    # SKOS infers that both ends of a link are concepts, and some files leave it at that.
    linked = {*parents, *(parent for own in parents.values() for parent in own)}
    ids = {*statements.of_type(f"{SKOS}Concept"), *(id for id in linked if statements.texts_of(id, LABELS))}
    classes = set(statements.of_type(*CLASSES)) - {f"{OWL}Thing", f"{OWL}Nothing"}
    is_owl = len(classes) > len(ids) and (not parents or len(statements.links[f"{RDFS}subClassOf"]) > len(parents))
    if is_owl:
        ids, parents = classes, _parents(statements, f"{RDFS}subClassOf", "")
    if not ids:
        raise InputError(name, "it has no skos:Concept and no owl:Class", "Give SKOS or OWL, as Turtle or RDF/XML")
    labels = {id: statements.texts_of(id, LABELS) for id in ids if not id.startswith("_:")}
    tag = _chosen_tag(Counter(tag for own in labels.values() for _, tag in own), language)
    concepts = (_concept(statements, id, own, parents.get(id, []), tag) for id, own in labels.items())
    schemes: dict[str | None, list[str]] = {None: statements.of_type(f"{SKOS}ConceptScheme")}
    for predicate in ("topConceptOf", "inScheme"):
        schemes.update(statements.links[SKOS + predicate].items())
    source = Source(name, "owl" if is_owl else "skos", syntax, text, base_iri, schemes)
    return Thesaurus(linked_by_label(concepts), tag, source)


def _concept(statements: Statements, id: str, preferred: list[Text], parents: list[str], tag: str | None) -> Concept:
    every = preferred + statements.texts_of(id, SYNONYMS)
    label = next(iter(_in_language(preferred, tag) or [text for text, _ in every]), None) or _local_name(id)
    synonyms = dict.fromkeys(text for text in _in_language(every, tag) if text != label)
    translations = dict.fromkeys(text for text, _ in every if text != label and text not in synonyms)
    definition = next(iter(_in_language(statements.texts_of(id, DEFINITIONS), tag)), None)
    is_obsolete = any(text in ("true", "1") for text, _ in statements.texts[f"{OWL}deprecated"].get(id, ()))
    return Concept(
        label, tuple(synonyms), definition, id, tuple(sorted(set(parents))), tuple(translations), is_obsolete
    )


def _parents(statements: Statements, upward: str, downward: str) -> dict[str, list[str]]:
    parents = defaultdict(list, {child: list(own) for child, own in statements.links[upward].items()})
    for parent, children in statements.links[downward].items():
        for child in children:
            parents[child].append(parent)
    return parents


def _chosen_tag(tags: Counter[str | None], language: str | None) -> str | None:
    commonest = sorted(tags, key=lambda tag: (-tags[tag], tag or ""))
    wanted = [tag for tag in commonest if language and primary_tag(tag) == primary_tag(language)]
    return next(iter(wanted + commonest), None)


def _in_language(texts: list[Text], tag: str | None) -> list[str]:
    """Those with the tag, and then those with none or with another region's."""
    near = [text for text, own in texts if own != tag and (own is None or primary_tag(own) == primary_tag(tag or "en"))]
    return [text for text, own in texts if own == tag] + near


def primary_tag(tag: str | None) -> str:
    return (tag or "").lower().partition("-")[0]


def _local_name(iri: str) -> str:
    """`…#WindTurbine` as `Wind Turbine`, for the many ontologies that have no labels."""
    name = unquote(re.split("[#/:]", iri.rstrip("#/"))[-1]).replace("_", " ")
    return one_line(re.sub("(?<=[a-z])(?=[A-Z])", " ", name)) or iri


def _name(node: object) -> str:
    return node.value if isinstance(node, NamedNode) else str(node)


@contextmanager
def _parsing(name: str) -> Iterator[None]:
    try:
        yield
    except SyntaxError as error:
        cause = re.sub(r"^Parser error (at|between) line .*?: ", "", error.msg).rstrip(".")
        cure = "Save it as Turtle or RDF/XML in UTF-8, with all that it needs inside the file"
        raise InputError(name, f"it cannot be read as RDF ({cause})", cure, error.lineno) from None
