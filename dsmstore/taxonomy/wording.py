"""What the words of labels and definitions say about parents: `rotor blade` names `blade`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
from ahocorasick_rs import AhoCorasick

from dsmstore.formats.arrays import Array, to_numpy, to_texts
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.language.definition import FUNCTION_WORDS, Language
from dsmstore.language.heads import head_words, heads_of
from dsmstore.language.keys import folded_words
from dsmstore.models.sparse import Matrix, matrix

SHORTEST_ENDING = 4  # letters of a label that ends a longer word, as `chemistry` ends `biochemistry`
STEM_LETTERS = 5  # enough to tell most words apart, while `chemical` still matches `chemistry`
DEFINITION_LETTERS = 400  # the start of a definition, which is all that is read
QUALIFIED = re.compile(r"(.+?) \((.+)\)")  # `Cranes (birds)`

Cells = Iterable[tuple[int, int, float]]


class Wording:
    """The labels and definitions of some concepts as *keys*: in lower case, singular, and without punctuation.

    Each matrix that a method returns has a row for each concept as a child, and a column for each as a parent.
    """

    def __init__(self, concepts: Sequence[Concept], language: Language) -> None:
        self.size = len(concepts)
        self.names = [without_qualifier(concept.name) for concept in concepts]
        self.parts = [parts_of(name, language) for name in self.names]
        lowered = to_texts([name.lower() for name in self.names])
        owners, heads = heads_of(lowered, language)
        labels = [[name, *_whole_synonyms(one)] for name, one in zip(self.names, concepts, strict=True)]
        self.keys, self.head_words, head_keys, self.definitions, function_words, label_keys, part_keys = _keys(
            language,
            self.names,
            head_words(lowered, language).to_pylist(),
            heads.to_pylist(),
            [(concept.definition or "")[:DEFINITION_LETTERS] for concept in concepts],
            [word for kind in FUNCTION_WORDS for word in language.words[kind].split()],
            [label for own in labels for label in own],
            [part for own in self.parts for part in own],
        )
        self._heads, self._function_words = list(zip(owners.tolist(), head_keys, strict=True)), {*function_words}
        self._by_label, self._by_part = _index(labels, label_keys), _index(self.parts, part_keys)
        self._searched = [key for key in self._by_label if len(key) > 1 and key not in self._function_words]
        self._automaton = AhoCorasick(self._searched)

    def heads(self) -> tuple[Matrix, Matrix]:
        """The labels that head each concept's name, and the labels of which one part does (`Pumps & Valves`).

        A cell is the share of the name's words that the head has.
        """

        def cells(index: dict[str, list[int]], keys: Iterable[tuple[int, str]]) -> Cells:
            for child, key in keys:
                share = (key.count(" ") + 1) / (self.keys[child].count(" ") + 1)
                yield from ((child, parent, share) for parent in index.get(key, ()))

        with_whole_names = [*self._heads, *enumerate(self.keys)]
        return self._matrix(cells(self._by_label, self._heads)), self._matrix(cells(self._by_part, with_whole_names))

    def inner_labels(self, children: Array) -> tuple[Matrix, Matrix]:
        """The labels inside each child's name: as whole words, and as the end of a longer word."""
        words, endings = [], []
        for child in children.tolist():
            key = self.keys[child]
            for parent, start, stop, starts_a_word in self._labels_in(key):
                if starts_a_word:
                    words.append((child, parent, (stop - start) / len(key)))
                elif stop - start >= SHORTEST_ENDING and stop == len(key):
                    endings.append((child, parent, stop - start))
        return self._matrix(words), self._matrix(endings)

    def mentions(self, children: Array) -> tuple[Matrix, Matrix]:
        """The labels in each child's definition, and those of them that end a noun phrase. An earlier one scores more.

        In "a sweet fruit of the plum tree", `fruit` and `plum tree` end a noun phrase, and `plum` does not.
        """
        mentions, genera = [], []
        for child in children.tolist():
            text = self.definitions[child]
            found = sorted((start, -stop, one) for one, start, stop, is_whole in self._labels_in(text) if is_whole)
            reached = order = 0
            for _, negated_stop, parent in found:
                is_nested, reached = -negated_stop <= reached, max(reached, -negated_stop)
                if parent == child:
                    continue
                order += not is_nested
                mentions.append((child, parent, (0.45 if is_nested else 1) / max(order, 1)))
                next_word = text[reached + 1 :].partition(" ")[0]
                if not is_nested and (not next_word or next_word in self._function_words):
                    genera.append((child, parent, 1 / order))
        return self._matrix(mentions), self._matrix(genera)

    def stems(self, texts: Iterable[str]) -> Matrix:
        """Keys by the stems of their words."""
        words = ([word for word in text.split() if word not in self._function_words] for text in texts)
        return occurrences([{word[:STEM_LETTERS]: 1 for word in own} for own in words])

    def _labels_in(self, text: str) -> Iterator[tuple[int, int, int, bool]]:
        """Each label that ends a word of the text: its concept, start and stop, and whether it starts a word too."""
        for found, start, stop in self._automaton.find_matches_as_indexes(text, overlapping=True):
            if text[stop : stop + 1] in ("", " "):
                starts_a_word = start == 0 or text[start - 1] == " "
                yield from ((one, start, stop, starts_a_word) for one in self._by_label[self._searched[found]])

    def _matrix(self, cells: Cells) -> Matrix:
        """Of a cell that is given twice, the larger value is kept. No concept is its own parent."""
        largest = {(child, parent): value for child, parent, value in sorted(cells) if child != parent}
        children, parents = np.array(list(largest), np.int64).reshape(-1, 2).T
        return matrix(children, parents, (self.size, self.size), np.array(list(largest.values())))


def without_qualifier(label: str) -> str:
    """Turn `Cranes (birds)` into `Cranes`."""
    return match[1] if (match := QUALIFIED.fullmatch(label)) else label


def parts_of(name: str, language: Language) -> list[str]:
    """Split `Pumps, Valves & Pipes` into its three names. A name with no conjunction has no parts."""
    conjunctions = "|".join(["&", *map(re.escape, language.words["conjunctions"].split())])
    parts = re.split(rf",? (?:{conjunctions}) ", name)
    return [piece for part in parts for piece in part.split(", ")] if len(parts) > 1 else []


def occurrences(items: Sequence[Iterable[str]]) -> Matrix:
    """A matrix with a row for each list, and a column for each distinct item of the lists."""
    lists = [list(own) for own in items]
    columns = to_texts([item for own in lists for item in own]).dictionary_encode()
    rows = np.repeat(np.arange(len(lists)), list(map(len, lists)))
    return matrix(rows, to_numpy(columns.indices), (len(lists), max(1, len(columns.dictionary)))).sign()


def _keys(language: Language, *lists: Sequence[str]) -> list[list[str]]:
    """Turn several lists of texts into keys in one call, since each call takes some milliseconds."""
    spaced = [re.sub(r"[^\w+#]+", " ", text) for texts in lists for text in texts]
    keys = iter(folded_words(to_texts(spaced), language).to_pylist())
    return [list(islice(keys, len(texts))) for texts in lists]


def _index(labels: Sequence[Sequence[str]], keys: Sequence[str]) -> dict[str, list[int]]:
    """The concepts that have each key. `labels` has a list for each concept, and `keys` has all their keys in order."""
    index = defaultdict(list)
    for concept, key in zip((concept for concept, own in enumerate(labels) for _ in own), keys, strict=True):
        index[key].append(concept)
    return dict(index)


def _whole_synonyms(concept: Concept) -> list[str]:
    """Leave out a word that is cut from the label, as `gas` is from `gasoline`. It mostly means something else."""
    name = concept.name.lower()
    return [text for text in concept.synonyms if " " in text or text.isupper() or text.lower() not in name[:-2]]
