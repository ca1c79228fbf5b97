"""The first step of making a taxonomy: its concepts, their definitions and synonyms, and the edges that were given."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

from dsmstore.decisions.standing import Pair
from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.reader import Reader
from dsmstore.discovery.subject import subject_of
from dsmstore.errors import UsageError
from dsmstore.formats.arrays import to_texts
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.formats.thesauri.graph import Graph
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy, Synonym
from dsmstore.models.prior.lexicon import FIELD_TERMS, Lexicon, wordnet
from dsmstore.reporting import counted, listed, log
from dsmstore.taxonomy.concepts import Concepts
from dsmstore.taxonomy.definitions import definitions_of
from dsmstore.taxonomy.knowledge import Knowledge
from dsmstore.taxonomy.memory import require_room
from dsmstore.taxonomy.request import Request
from dsmstore.taxonomy.settling import Proposal
from dsmstore.taxonomy.stored_terms import expansions_of
from dsmstore.taxonomy.synonyms import synonym_pairs

MOST_COMPARED = 5000  # the largest thesaurus whose concepts are searched for synonyms of the new terms


def gather(reader: Reader, request: Request) -> Proposal:
    """Collect the concepts and the user's own edges into a `Proposal`, in which no parent is ranked yet."""
    terms = [*map(Concept, filter(None, [request.root])), *request.categories, *request.terms]
    existing, decided = request.existing.concepts, list(reader.decisions.terms)
    require_room(reader, terms, existing, request.prior)
    same, proposed = _synonyms(reader, request, terms)
    same += expansions_of(reader, [*(concept.label for concept in terms), *decided]).items()
    same += _capitalised_plurals(reader, [label for concept in (*terms, *existing) for label in concept.labels])
    apart = {frozenset(pair) for pair in reader.decisions.different}
    concepts = Concepts(terms, existing, [pair for pair in same if frozenset(pair) not in apart], request.language)
    root = request.root and concepts.find(request.root)
    categories = [concepts.find(category.label) for category in request.categories if not category.broader]
    new = {concept.label for concept in concepts.new}
    named = {request.root, *(parent for concept in request.terms for parent in concept.broader)}
    present = {term: label for term, label in concepts.present.items() if term not in named}
    _note_present(present, request.are_listed)
    given = [(concept.label, parent) for concept in concepts.new for parent in concept.broader]
    given += [(category, root) for category in categories if category and root]
    hierarchy = Hierarchy(
        _with_definitions(reader, [concept._replace(broader=()) for concept in concepts.new]),
        _given_edges(_found(concepts, given), _found(concepts, request.example_pairs(True)), new - {root or ""}),
        request.tag,
        root,
        existing=request.existing,
        present=present if request.are_listed else {},
        synonyms=[
            Synonym(*pair, *one[2:]) for one in proposed for pair in _found(concepts, [one[:2]]) if new & {*pair}
        ],
        top_level=list(dict.fromkeys(filter(None, [root, *categories]))),
    )
    aliases = {label: found for label in decided if (found := concepts.find(label))}
    refused = _found(concepts, request.example_pairs(False))
    return Proposal(hierarchy, *request.least_scores, request.parents, request.are_listed, aliases, refused)


def knowledge_for(reader: Reader, request: Request, hierarchy: Hierarchy) -> Knowledge:
    """Return the sources of evidence. The store is read without its decisions, which the models learn from instead."""
    background, concepts = request.background, [*hierarchy.concepts, *hierarchy.existing.concepts]
    usual = wordnet(request.language.tag) if request.prior else None
    return Knowledge(
        request.language,
        reader.session.resources,
        replace(subject_of(reader), terms=[concept.name for concept in concepts[:FIELD_TERMS]]),
        reader.without_decisions,
        background if isinstance(background, Reader) else None,
        request.examples,
        background if isinstance(background, Lexicon) else usual,
        request.prior,
    )


def _synonyms(reader: Reader, request: Request, terms: list[Concept]) -> tuple[list[Pair], list[Synonym]]:
    """Return the pairs of labels that are sure to mean the same, and those that a reviewer should judge."""
    existing = request.existing.concepts if len(request.existing.concepts) <= MOST_COMPARED else []
    rows = synonym_pairs(reader, [*existing, *terms], request.language, request.prior).rows(named=True) if terms else []
    old = {concept.label for concept in existing}
    sure = [
        (row["term"], row["synonym"]) for row in rows if row["is_sure"] and not old >= {row["term"], row["synonym"]}
    ]
    return sure, [Synonym(*(row[name] for name in Synonym._fields)) for row in rows if not row["is_sure"]]


def _capitalised_plurals(reader: Reader, labels: list[str]) -> list[Pair]:
    """Pair each capitalised plural, such as `Animals`, with its lower-case form.

    By its spelling it could be a name, as `Windows` is. The store tells them apart, since it keeps a name as a word.
    """
    if not (capitalised := [label for label in labels if label.istitle() and label.isalpha()]):
        return []
    vocabulary = reader.evidence(Hybrid).vocabulary
    ids = vocabulary.find(to_texts(capitalised)).ids
    words = zip(compress(capitalised, ids >= 0), vocabulary.spell(ids[ids >= 0]).to_pylist(), strict=True)
    return [(label, label.lower()) for label, word in words if not word.lower().startswith(label.lower())]


def _with_definitions(reader: Reader, concepts: list[Concept]) -> list[Concept]:
    found = definitions_of(reader, [concept for concept in concepts if not concept.definition])
    return [
        one._replace(definition=own.text, document=own.document, page=own.page)
        if (own := found.get(one.label))
        else one
        for one in concepts
    ]


def _found(concepts: Concepts, pairs: Sequence[Pair]) -> list[Pair]:
    """Look up both labels of each pair, and return the pairs whose labels belong to two different concepts."""
    found = ((concepts.find(one), concepts.find(other)) for one, other in pairs)
    return list({(one, other): None for one, other in found if one and other and one != other})


def _given_edges(stated: list[Pair], examples: list[Pair], children: set[str]) -> list[Edge]:
    """Make edges of the `broader` column and of the true examples. A cycle in that column is an error.

    An example that would close a cycle is left out.
    """
    graph, edges, binding = Graph[str](), [], {*stated}
    for pair in (pair for pair in dict.fromkeys(stated + examples) if pair[0] in children):
        if not (cycle := graph.cycle(*pair)):
            graph.add(*pair)
            edges.append(Edge(*pair, 1.0, "given"))
        elif pair in binding:
            raise UsageError(f"The given parents make a cycle: {' → '.join(cycle)}. Remove one of them.")
    return edges


def _note_present(present: dict[str, str], are_listed: bool) -> None:
    """Log the terms that the thesaurus already has: all of them if the user listed them, or else the first few."""
    if shown := [repr(term) if term == label else f"{term!r} (as {label!r})" for term, label in present.items()]:
        note, names = (log.warning, ", ".join(shown)) if are_listed else (log.info, listed(shown))
        note(f"Already in the thesaurus, so not added: {counted(len(shown), 'term')}: {names}.")
