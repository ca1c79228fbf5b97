"""What speaks for an edge, in a form that a person can check."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from dsmstore.discovery.hybrid.sparse import Matrix, at
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.taxonomy.arranging import Link
from dsmstore.taxonomy.signals import Comparison
from dsmstore.taxonomy.usage import Support, Words

SIBLINGS = 2


def reasons(
    concepts: Sequence[Concept],
    pairs: list[tuple[int, int]],
    links: list[Link],
    comparison: Comparison,
    words: Words,
    documents: Mapping[str, str],
) -> list[Support]:
    """For each pair, its evidence and a sentence: hybrid's, and what the labels, definitions and siblings add."""
    children, parents = np.array(pairs, np.int64).reshape(-1, 2).T
    is_head, is_mentioned = (
        at(cue, children, parents) > 0 for cue in (comparison.wording.heads, comparison.cues["mention"])
    )
    above = defaultdict(set, {place: set(concept.broader) for place, concept in enumerate(concepts)})
    for child, parent, _ in links:
        above[child].add(concepts[parent].label)
    neighbours: Matrix = sum(view.neighbours for name, view in comparison.views.items() if name != "described")
    found: list[Support] = []
    for place, (support, sentence, document) in enumerate(words.support(children, parents)):
        (child, parent), notes = pairs[place], []
        if is_head[place] and "head" not in (support or ""):
            notes.append("head")
        if is_mentioned[place]:
            notes.append("named in its definition")
            if not sentence:
                sentence, document = comparison.usage.definitions[child], documents.get(concepts[child].label)
        row = slice(*neighbours.indptr[child : child + 2])
        nearest = neighbours.indices[row][np.argsort(-neighbours.data[row], stable=True)].tolist()
        siblings = [concepts[other].label for other in nearest if concepts[parent].label in above[other]]
        notes += [support] if support else []
        notes += [f"beside {', '.join(siblings[:SIBLINGS])}"] if siblings else []
        found.append(Support("; ".join(notes) or "a guess from similarity", sentence, document))
    return found
