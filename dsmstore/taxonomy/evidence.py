"""Explain each proposed edge to the user: a sentence that gives the reasons for it, and their source."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from dsmstore.formats.arrays import Array
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy, Origin
from dsmstore.models.sparse import at, padded
from dsmstore.taxonomy.comparison import Comparison

LEAST_LEXICON, LEAST_HYBRID = 0.2, 0.2  # a weaker cue is not worth a reader's time
SIBLINGS = 2


def explain(edges: Sequence[Edge], arranged: Hierarchy, comparison: Comparison, in_words: bool) -> list[Edge]:
    """Give each edge its origin and, with `in_words`, its evidence. `arranged` tells which terms share a parent."""
    places = {concept.label: place for place, concept in enumerate(comparison.concepts)}
    size = comparison.size  # stands for a general category, which is no concept of the comparison
    children, parents = (np.array([places.get(edge[:2][side], size) for edge in edges], np.int64) for side in (0, 1))
    cues: dict[str, Array] = defaultdict(lambda: np.zeros(len(edges)))
    cues.update({name: at(padded(cue, (size, size + 1)), children, parents) for name, cue in comparison.cues.items()})
    quotes = _quotes(comparison, children, parents, (cues["stated"] + cues["hybrid"] >= LEAST_HYBRID) & in_words)
    members = defaultdict(set)
    for edge in arranged.whole().edges if in_words else ():
        members[edge.hypernym].add(edge.hyponym)
    explained = []
    for row, (edge, child) in enumerate(zip(edges, children.tolist(), strict=True)):
        concept, head, count = comparison.concepts[child], comparison.wording.kind_word(child), cues["stated"][row]
        times = "once" if count < 1.5 else f"{count:,.0f} times"
        is_head = cues["head"][row] or comparison.wording.head_words[child] == edge.hypernym
        reasons: list[tuple[object, Origin, str]] = [
            (is_head, "spelling", f"Its name says that it is a kind of '{edge.hypernym}'."),
            (count, "text", f"The text says so {times}."),
            (cues["genus"][row], "text", f"Its definition names '{edge.hypernym}'."),
            (cues["lexicon"][row] >= LEAST_LEXICON, "lexicon", f"The lexicon has it as a kind of '{edge.hypernym}'."),
        ]
        found = [reason[1:] for reason in reasons if reason[0]]
        if not found and cues["lexicon_head"][row] >= LEAST_LEXICON:
            linked = "it" if head == concept.name.lower() else f"'{head}', which describes it,"
            found = [("lexicon", f"The lexicon links {linked} to '{edge.hypernym}'.")]
        if not found and cues["hybrid"][row] >= LEAST_HYBRID:
            found = [("text", "The text suggests it by how it uses the two terms.")]
        found = found or [_resemblance(comparison, child, members[edge.hypernym])]
        sentence, document = quotes.get(row, (None, None))
        if not sentence and cues["genus"][row]:
            sentence, document = concept.definition, concept.document
        edge = edge._replace(origin=found[0][0])
        evidence = " ".join(text for _, text in found)
        explained.append(edge._replace(evidence=evidence, sentence=sentence, document=document) if in_words else edge)
    return explained


def _resemblance(comparison: Comparison, child: int, siblings: set[str]) -> tuple[Origin, str]:
    """Name the terms under the same parent that are most like the child."""
    name = next(name for name in ("sibling", "meaning", "usage", "words") if name in comparison.views)
    origin: Origin = {"usage": "text", "words": "spelling"}.get(name, "model")  # type: ignore[assignment]
    neighbours = comparison.views[name].neighbours
    row = slice(*neighbours.indptr[child : child + 2])
    nearest = neighbours.indices[row][np.argsort(-neighbours.data[row], stable=True)].tolist() if siblings else []
    alike = [f"'{label}'" for other in nearest if (label := comparison.concepts[other].label) in siblings][:SIBLINGS]
    if not alike:
        return "model", "The model guesses it from the two names. The text does not say so."
    judge = {"model": "The model finds it like", "text": "The text uses it like", "spelling": "It is worded like"}
    return "text" if origin == "text" else "model", f"{judge[origin]} {' and '.join(alike)}, which went here too."


def _quotes(comparison: Comparison, children: Array, parents: Array, is_wanted: Array) -> dict[int, tuple[str, str]]:
    """For some of the pairs, by their position: a sentence of the text that states the pair, and its document."""
    rows = np.flatnonzero(is_wanted)
    if comparison.stored is None or not len(rows):
        return {}
    found = comparison.stored.evidence(children[rows], parents[rows]).to_pylist()
    return {row: (one["sentence"], one["document"]) for row, one in zip(rows.tolist(), found, strict=True)}
