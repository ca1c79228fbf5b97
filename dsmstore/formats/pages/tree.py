"""A hierarchy as the data that static/taxonomy.js reads, and as one page that holds all it needs."""

from collections.abc import Mapping
from pathlib import PurePath

from dsmstore.formats.pages.marking import marked
from dsmstore.formats.pages.rendering import templates
from dsmstore.formats.thesauri.hierarchy import NEXT_BEST, Edge, Hierarchy


def tree_data(hierarchy: Hierarchy) -> dict[str, object]:
    """Concepts of a thesaurus that is extended are `isFixed`. `others` are the next best parents of the rest."""
    whole = hierarchy.whole()
    labels = {concept.label: concept.labels for concept in whole.concepts}

    def described(edge: Edge, has_sentence: bool = True) -> dict[str, object]:
        fields = edge._asdict()
        fields["document"] = PurePath(edge.document or "").name  # a page that is sent on names no folder
        sentence, score = fields.pop("sentence"), round(fields.pop("score"), 4)
        if sentence and has_sentence:
            spellings = {role: labels.get(fields[role], [fields[role]]) for role in ("hyponym", "hypernym")}
            fields["pieces"] = marked(sentence, spellings)
        return _filled(fields) | {"score": score}

    concepts = [
        {"label": one.label}
        | _filled({"synonyms": one.synonyms, "definition": one.definition, "isFixed": one.label not in hierarchy.above})
        for one in whole.concepts
    ]
    others = [edge for label in hierarchy.above for edge in hierarchy.next_best(label)[:NEXT_BEST]]
    return {
        "concepts": concepts,
        "edges": [described(edge) for edge in whole.edges],
        "others": [described(edge, False) for edge in others],
        "root": hierarchy.root,
    }


def tree_page(hierarchy: Hierarchy) -> str:
    page, data = templates().get_template("tree_page.html"), tree_data(hierarchy)
    del data["others"]  # which only a review shows
    return page.render(data=data, language=hierarchy.language, title=hierarchy.root or "Taxonomy")


def _filled(fields: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value}
