"""Reading the concepts of SKOS and the named classes of OWL."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from urllib.parse import unquote

from dsmstore.errors import InputError
from dsmstore.formats.thesauri.concepts import ADDED_NOTE, Concept, Source, Thesaurus, one_line, thesaurus_of
from dsmstore.formats.thesauri.identifiers import OBO
from dsmstore.formats.thesauri.triples import OWL, RDFS, SKOS, SKOS_XL, TYPE, Text, Triples

OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
ISO_25964 = "http://purl.org/iso25964/skos-thes#"
RELATION_KINDS = ("Generic", "Partitive", "Instantial")  # of broader and narrower, in ISO 25964

LABELS = (f"{SKOS}prefLabel", f"{SKOS_XL}prefLabel", f"{RDFS}label")
SYNONYMS = (f"{SKOS}altLabel", f"{SKOS_XL}altLabel", f"{OBO_IN_OWL}hasExactSynonym")
HIDDEN_LABELS = (f"{SKOS}hiddenLabel", f"{SKOS_XL}hiddenLabel")
DEFINITION = f"{OBO}IAO_0000115"
DEFINITIONS = (f"{SKOS}definition", DEFINITION, f"{SKOS}scopeNote", f"{RDFS}comment")
CLASSES = (f"{OWL}Class", f"{RDFS}Class", f"{OWL}DeprecatedClass")

Parents = dict[str, set[str]]


def read_rdf(name: str, text: bytes, syntax: str, language: str | None) -> Thesaurus:
    """Read a SKOS or OWL file. Labels are taken in `language` if it has any, or else in its commonest language."""
    triples = Triples(name, text, syntax)
    concept_types = triples.with_subtypes(f"{SKOS}Concept")
    broader, narrower = (
        triples.with_subtypes(SKOS + way, *(ISO_25964 + way + kind for kind in RELATION_KINDS))
        for way in ("broader", "narrower")
    )
    parents = _skos_parents(triples, broader, narrower)
    # SKOS infers that both ends of a link are concepts, and some files leave it at that.
    linked = {*parents, *(parent for own in parents.values() for parent in own)}
    ids = {*triples.of_type(*concept_types), *(id for id in linked if triples.texts_of(id, LABELS))}
    superclasses = _owl_parents(triples)
    classes = {*triples.of_type(*CLASSES), *superclasses} - {f"{OWL}Thing", f"{OWL}Nothing", *concept_types}
    is_owl = len(classes) > len(ids) and (not parents or len(superclasses) > len(parents))
    if is_owl:
        ids, parents = classes, superclasses
    if not ids:
        raise InputError(name, "it has no skos:Concept and no owl:Class", "Give SKOS or OWL, as Turtle or RDF/XML")
    labels = {id: triples.texts_of(id, LABELS) for id in ids if not id.startswith("_:")}
    if is_owl and language:  # many ontologies name a class in English by its IRI, and give labels only to translate it
        for id, own in labels.items():
            is_translated = own and not _in_language(own, language) and re.fullmatch(r"\D+", _local_name(id))
            if is_translated and _local_name(id).casefold() not in [text.casefold() for text, _ in own]:
                own.append((_local_name(id), language))
    tag = _chosen_tag(Counter(tag for own in labels.values() for _, tag in own), language)
    obsolete = {id for id, own in triples.texts[f"{OWL}deprecated"].items() if own[0][0] in ("true", "1")}
    obsolete.update(triples.of_type(f"{OWL}DeprecatedClass"))
    concepts = [
        _concept(triples, id, own, tag)._replace(broader=tuple(sorted(parents.get(id, ()))), is_obsolete=id in obsolete)
        for id, own in labels.items()
    ]
    style = {
        "type": _usual(
            Counter(kind for id, kind in triples.pairs(TYPE) if kind in (*concept_types, *CLASSES) and id in ids)
        ),
        "label": _usual_predicates(triples, ids, LABELS),
        "synonym": _usual_predicates(triples, ids, SYNONYMS),
        "definition": _usual_predicates(triples, ids, DEFINITIONS)[:1],
        "broader": _usual_predicates(triples, ids, broader),
        "narrower": _usual_predicates(triples, ids, narrower),
        "nodes": [one for one in DEFINITIONS if len(triples.links[one]) > len(triples.texts[one])],
    }
    source = Source(name, "owl" if is_owl else "skos", syntax, text, schemes=_schemes(triples), style=style)
    return thesaurus_of(concepts, tag, source)


def _concept(triples: Triples, id: str, preferred: list[Text], tag: str | None) -> Concept:
    visible, hidden = preferred + triples.texts_of(id, SYNONYMS), triples.texts_of(id, HIDDEN_LABELS)
    label = next(iter(_in_language(preferred, tag) or [text for text, _ in visible]), None) or _local_name(id)
    synonyms = dict.fromkeys(text for text in _in_language(visible, tag) if text != label)
    others = dict.fromkeys(text for text, _ in visible + hidden if text != label and text not in synonyms)
    definitions = [text for text in _in_language(triples.texts_of(id, DEFINITIONS), tag) if text != ADDED_NOTE]
    own_hidden = tuple(text for text in _in_language(hidden, tag) if text in others)
    return Concept(label, tuple(synonyms), next(iter(definitions), None), id, (), tuple(others), hidden=own_hidden)


def _skos_parents(triples: Triples, broader: list[str], narrower: list[str]) -> Parents:
    """Return each SKOS concept's parents. One with only transitive links goes under the nearest ancestor named."""
    parents = _by_child(triples.pairs(*broader), triples.pairs(*narrower))
    ancestors = _by_child(triples.pairs(f"{SKOS}broaderTransitive"), triples.pairs(f"{SKOS}narrowerTransitive"))
    for child, own in ancestors.items():
        higher = {
            far for near in own - {child} for far in ancestors.get(near, set()) - {near} | parents.get(near, set())
        }
        parents.setdefault(child, own - higher - {child})
    return parents


def _owl_parents(triples: Triples) -> Parents:
    """Return each class's named superclasses. A class that is defined as "a bird that eats prey" is under bird."""
    equivalents = triples.pairs(f"{OWL}equivalentClass")
    equivalents += [(second, first) for first, second in equivalents]
    equivalents += [(id, id) for id in (*triples.links[f"{OWL}intersectionOf"], *triples.links[f"{OWL}unionOf"])]
    upward = triples.pairs(f"{RDFS}subClassOf")
    upward += [(id, part) for id, same in equivalents for part in triples.members(same, f"{OWL}intersectionOf")]
    upward += [(part, id) for id, same in equivalents for part in triples.members(same, f"{OWL}unionOf")]
    seen = set(upward)
    for child, parent in upward:  # an intersection may be a superclass, or hold another intersection
        parts = triples.members(parent, f"{OWL}intersectionOf") if parent.startswith("_:") else []
        upward += [(child, part) for part in parts if (child, part) not in seen]
        seen.update((child, part) for part in parts)
    named = (pair for pair in upward if not (pair[0].startswith("_:") or pair[1].startswith(("_:", f"{OWL}Thing"))))
    return _by_child(named, [])


def _by_child(upward: Iterable[tuple[str, str]], downward: list[tuple[str, str]]) -> Parents:
    parents = defaultdict(set)
    for child, parent in (*upward, *((child, parent) for parent, child in downward)):
        parents[child].add(parent)
    return dict(parents)


def _schemes(triples: Triples) -> dict[str | None, list[str]]:
    schemes: dict[str | None, list[str]] = {None: triples.of_type(f"{SKOS}ConceptScheme")}
    members = _by_child(triples.pairs(f"{SKOS}inScheme", f"{SKOS}topConceptOf"), triples.pairs(f"{SKOS}hasTopConcept"))
    return schemes | {id: sorted(own) for id, own in members.items()}


def _usual_predicates(triples: Triples, ids: set[str], choices: Iterable[str]) -> list[str]:
    return _usual(Counter({one: len(ids & {*triples.texts[one], *triples.links[one]}) for one in choices}))


def _usual(counts: Counter[str]) -> list[str]:
    """Return the commonest value, and any other that is more than half as common."""
    return [name for name, count in counts.most_common() if 2 * count > max(counts.values())]


def _chosen_tag(tags: Counter[str | None], language: str | None) -> str | None:
    """Prefer `language` itself, then another region of it, then the commonest tag."""
    wanted = (language or "?").lower()

    def preference(tag: str | None) -> tuple[bool, bool, int, str]:
        is_same = "-" in wanted and (tag or "").lower() == wanted
        return not is_same, primary_tag(tag) != primary_tag(wanted), -tags[tag], tag or ""

    return min(tags, key=preference, default=None)


def _in_language(texts: list[Text], tag: str | None) -> list[str]:
    """Return the texts with the tag, and then those with none or with another region's."""
    near = [text for text, own in texts if own != tag and (own is None or primary_tag(own) == primary_tag(tag or "en"))]
    return [text for text, own in texts if own == tag] + near


def primary_tag(tag: str | None) -> str:
    return (tag or "").lower().partition("-")[0]


def _local_name(iri: str) -> str:
    """Return `Wind Turbine` for `…#WindTurbine`. Many ontologies have no other labels."""
    name = unquote(re.split("[#/:]", iri.rstrip("#/"))[-1]).replace("_", " ")
    return one_line(re.sub("(?<=[a-z])(?=[A-Z])", " ", name)) or iri
