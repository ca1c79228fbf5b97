"""The triples of an RDF file, indexed for look-up. The parser opens no import, context or external entity."""

import re
from collections import defaultdict

from pyoxigraph import Literal, NamedNode, QuadParser, RdfFormat, parse

from dsmstore.errors import InputError
from dsmstore.formats.thesauri.concepts import one_line

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
OWL = "http://www.w3.org/2002/07/owl#"
TYPE = f"{RDF}type"

# The parser needs a base for relative IRIs such as <#bird>. The file's own path would leak into the output, so this
# address stands in for it, and `relative` takes it out again.
STAND_IN_BASE = "http://relative.invalid/3/2/1/this-file"
RELATIVE_FORMS = {"/3/2/1/this-file": "", "/3/2/1/": "", "/3/2/": "../", "/3/": "../../", "/": "/"}
STAND_IN = re.compile(rf"http://relative\.invalid({'|'.join(RELATIVE_FORMS)})")

Text = tuple[str, str | None]  # a text and its language tag


def relative(text: str) -> str:
    return STAND_IN.sub(lambda match: RELATIVE_FORMS[match[1]], text)


def rdf_format(syntax: str) -> RdfFormat:
    return RdfFormat.from_extension(syntax[1:]) or RdfFormat.TURTLE


def quads(text: bytes, syntax: str) -> QuadParser:
    """Parse leniently, which accepts the spaces that real files have in IRIs."""
    return parse(text, rdf_format(syntax), base_iri=STAND_IN_BASE, lenient=True)


class Triples:
    """`links` and `texts` give the objects by predicate and then by subject. A blank node's name starts with `_:`."""

    def __init__(self, name: str, text: bytes, syntax: str) -> None:
        self.links: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self.texts: dict[str, dict[str, list[Text]]] = defaultdict(lambda: defaultdict(list))
        try:
            for quad in quads(text, syntax):
                subject, value = _name(quad.subject), quad.object
                if isinstance(value, Literal):
                    self.texts[quad.predicate.value][subject].append((value.value, value.language))
                else:
                    self.links[quad.predicate.value][subject].append(_name(value))
        except SyntaxError as error:
            raise unreadable(name, error) from None

    def objects(self, subject: str, predicate: str) -> list[str]:
        return self.links[predicate].get(subject, [])

    def pairs(self, *predicates: str) -> list[tuple[str, str]]:
        return [(subject, value) for one in predicates for subject, own in self.links[one].items() for value in own]

    def of_type(self, *types: str) -> list[str]:
        return [subject for subject, kind in self.pairs(TYPE) if kind in types and not subject.startswith("_:")]

    def with_subtypes(self, *names: str) -> list[str]:
        """Return the given RDF classes or properties, with all their subclasses or subproperties in the file."""
        found, below = list(names), defaultdict(list)
        for child, parent in self.pairs(f"{RDFS}subPropertyOf", f"{RDFS}subClassOf"):
            below[parent].append(child)
        for name in found:
            found += below.pop(name, [])
        return found

    def members(self, subject: str, predicate: str) -> list[str]:
        """Return the items of an RDF list, such as the classes of an owl:intersectionOf."""
        cells = list(self.objects(subject, predicate))
        for cell in cells:
            cells += [rest for rest in self.objects(cell, f"{RDF}rest") if rest not in cells]
        return [item for cell in cells for item in self.objects(cell, f"{RDF}first")]

    def texts_of(self, subject: str, predicates: tuple[str, ...]) -> list[Text]:
        """Return the texts in the order of the predicates. A SKOS-XL label or a note may be a node that holds one."""
        found: list[Text] = []
        for predicate in predicates:
            found += sorted(self.texts[predicate].get(subject, ()), key=str)
            for node in self.objects(subject, predicate):
                found += self.texts[f"{SKOS_XL}literalForm"].get(node, []) + self.texts[f"{RDF}value"].get(node, [])
        return [(one_line(text), tag) for text, tag in found if text.strip()]


def unreadable(name: str, error: SyntaxError) -> InputError:
    cause = re.sub(r"^Parser error (at|between) line .*?: ", "", error.msg).rstrip(".")
    cure = "Save it as Turtle or RDF/XML, with all that it needs inside the file"
    return InputError(name, f"it cannot be read as RDF ({relative(cause)})", cure, error.lineno)


def _name(node: object) -> str:
    return relative(node.value) if isinstance(node, NamedNode) else str(node)
