"""All the evidence on which of some concepts is a kind of which, before any hierarchy is known."""

from collections.abc import Sequence

import numpy as np

from dsmstore.discovery.term_list import TermList
from dsmstore.formats.arrays import Array
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.models.sparse import Matrix, matrix, row_ids, with_values
from dsmstore.taxonomy.knowledge import Knowledge
from dsmstore.taxonomy.similarity import Similarity, tf_idf
from dsmstore.taxonomy.wording import Wording, occurrences

HYPERNYMS = 15  # of each child, that hybrid is asked for
LEAST_HYBRID_SCORE = 0.005
LETTERS = 4  # in each of the runs by which spellings are compared


class Comparison:
    """The evidence about each pair of concepts, which are numbered by position. `children` need a parent.

    `cues` has a matrix of children by parents for each source that suggests pairs, such as a shared head word. `views`
    has a `Similarity` for each respect in which concepts can be alike, such as meaning. A source that is not in use,
    such as the lexicon with --no-prior, has no entry.
    """

    def __init__(self, concepts: Sequence[Concept], children: Array, knowledge: Knowledge) -> None:
        self.concepts, self.children, self.size, self._knowledge = concepts, children, len(concepts), knowledge
        self.cues: dict[str, Matrix] = {}
        self.views: dict[str, Similarity] = {}
        self.frequencies = np.zeros(self.size)
        self.stored: TermList | None = None
        self.wording = Wording(concepts, knowledge.language)
        self.head_words = occurrences([[word] for word in self.wording.head_words])  # concepts by words
        self._read_wording()
        self._read_store()
        self._read_lexicon()
        self._read_encoders()

    def _read_wording(self) -> None:
        wording, cues = self.wording, self.cues
        cues["head"] = wording.heads()
        inner, cues["ending"] = wording.inner_labels(self.children)
        cues["modifier"] = inner - inner.multiply(cues["head"].sign())
        cues["mention"], cues["genus"] = wording.mentions(self.children)
        runs = [
            [f" {key} "[start : start + LETTERS] for start in range(len(key) + 3 - LETTERS)] for key in wording.keys
        ]
        self._add_view("letters", tf_idf(occurrences(runs)))
        self._add_view(
            "words", tf_idf(wording.stems(map(" ".join, zip(wording.keys, wording.definitions, strict=True))))
        )

    def _read_store(self) -> None:
        labels = [(name, *one.synonyms) for name, one in zip(self.wording.names, self.concepts, strict=True)]
        self.stored = stored = self._knowledge.in_store(labels)
        if stored is None:
            return
        scores, stated = stored.hypernyms(self.children, HYPERNYMS), stored.statements()
        if self._knowledge.background is not None:
            other = TermList(self._knowledge.background, labels)
            scores, stated = (
                scores.maximum(other.hypernyms(self.children, HYPERNYMS)),
                stated.maximum(other.statements()),
            )
        self.cues["hybrid"] = _off_diagonal(with_values(scores, scores.data * (scores.data >= LEAST_HYBRID_SCORE)))
        self.cues["stated"] = _off_diagonal(stated)
        self.frequencies = stored.frequencies()
        if (vectors := stored.vectors()) is not None:
            self._add_view("usage", vectors)

    def _read_lexicon(self) -> None:
        wording, children = self.wording, self.children.tolist()
        parents = [[name, *parts] for name, parts in zip(wording.names, wording.parts, strict=True)]
        asked = [*(wording.names[child] for child in children), *map(wording.kind_word, children)]
        if (links := self._knowledge.lexicon_links(asked, parents)) is None:
            return
        rows = matrix(self.children, np.arange(len(children)), (self.size, len(children)))
        own, heads = slice(len(children)), slice(len(children), None)
        self.cues["lexicon"] = _off_diagonal(rows @ links["ancestor"][own])
        self.cues["lexicon_nearness"] = _off_diagonal(rows @ links["nearness"][own])
        self.cues["lexicon_head"] = _off_diagonal(rows @ links["nearness"][heads].maximum(links["synonym"][heads]))
        if (glosses := self._knowledge.gloss_vectors(wording.names)) is not None:
            self._add_view("gloss", glosses)

    def _read_encoders(self) -> None:
        prior = self._knowledge.prior_vectors([concept.name for concept in self.concepts])
        if (encoded := self._knowledge.encoded_vectors(self.concepts)) is not None:
            self._add_view("meaning", encoded)
        elif prior is not None:
            self._add_view("meaning", prior.topic)
        if prior is not None:
            self._add_view("sibling", prior.as_child)
            self._add_view("parent", prior.as_child, prior.as_parent)
            self._add_view("ancestor", prior.as_descendant, prior.as_parent)
            self._add_view("synonym", prior.synonym)

    def _add_view(self, name: str, vectors: Matrix, parent_vectors: Matrix = None) -> None:
        self.views[name] = Similarity(vectors, self.children, self._knowledge.resources, parent_vectors)


def _off_diagonal(cells: Matrix) -> Matrix:
    cells = cells.tocsr().sorted_indices()
    return with_values(cells, cells.data * (row_ids(cells) != cells.indices))
