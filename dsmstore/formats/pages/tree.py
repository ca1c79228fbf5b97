"""A hierarchy as the data that static/taxonomy.js reads, and as a page that needs no other file."""

from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

from dsmstore.formats.pages.marking import marked
from dsmstore.formats.pages.rendering import templates
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy


class Row(NamedTuple):
    """All that a page shows of one concept."""

    concept: Concept
    edges: list[Edge]
    is_fixed: bool  # it is the root, or belongs to a thesaurus that is being extended
    is_confirmed: bool  # a reviewer made it, or accepted it with no parent


def concept_rows(hierarchy: Hierarchy) -> dict[str, Row]:
    whole, confirmed, root = hierarchy.whole(), set(hierarchy.confirmed), hierarchy.root
    own = {concept.label for concept in hierarchy.concepts} - {root}
    return {
        one.label: Row(one, whole.above[one.label], one.label not in own, one.label in confirmed)
        for one in whole.concepts
    }


def concept_data(row: Row, hierarchy: Hierarchy) -> dict[str, object]:
    """Return a concept and its edges as JSON. Empty fields are left out, to keep a large page small."""
    concept, edges = row.concept, []
    for edge in row.edges:
        parent = hierarchy.by_label.get(edge.hypernym) or Concept(edge.hypernym)
        fields = {"hypernym": edge.hypernym, "status": edge.status, "evidence": edge.evidence}
        fields["origin"] = edge.origin if edge.status == "proposed" else None
        fields["document"] = edge.document and PureWindowsPath(edge.document).name  # a page may be sent to others
        pieces = edge.sentence and marked(edge.sentence, {"hyponym": concept.labels, "hypernym": parent.labels})
        edges.append(_filled(fields | {"pieces": pieces}) | {"score": round(edge.score, 4)})
    names = {"label": concept.label, "synonyms": concept.synonyms, "translations": concept.translations}
    flags = {"isAdded": concept.is_added, "isFixed": row.is_fixed, "isConfirmed": row.is_confirmed}
    return _filled(names | flags | {"definition": concept.definition, "source": concept.citation, "edges": edges})


def search_rules(language: Any) -> dict[str, object]:
    """Return a language's rules for plurals and spellings, with which a page's search box matches as the store does."""
    return {"plurals": language.plural_endings, "spellings": language.terms["spellings"]}


def tree_page(hierarchy: Hierarchy, title: str = "Taxonomy", language: object = None) -> str:
    concepts = [concept_data(row, hierarchy) for row in concept_rows(hierarchy).values()]
    data = {"concepts": concepts, "rules": search_rules(language) if language else {}}
    return templates().get_template("tree_page.html").render(data=data, language=hierarchy.language, title=title)


def _filled(fields: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value}
