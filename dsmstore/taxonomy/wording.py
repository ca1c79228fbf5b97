"""What the words of labels and definitions say about parents: `rotor blade` names `blade`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile, islice, takewhile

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
LONGEST_SUBJECT = 8  # the words of a definition before its verb
PAUSE = "#"  # stands for punctuation in the key of a definition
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
        self.joined_share = sum(map(bool, self.parts)) / self.size
        lowered = to_texts([name.lower() for name in self.names])
        owners, heads = heads_of(lowered, language)
        labels = [[name, *_whole_synonyms(one)] for name, one in zip(self.names, concepts, strict=True)]
        self.keys, self.head_words, head_keys, self.definitions, function_words, copulas, label_keys = _keys(
            language,
            self.names,
            head_words(lowered, language).to_pylist(),
            heads.to_pylist(),
            [re.sub(r"[,;:.(]( |$)", f" {PAUSE} ", (one.definition or "")[:DEFINITION_LETTERS]) for one in concepts],
            [PAUSE, *(word for kind in (*FUNCTION_WORDS, "verbs") for word in language.words[kind].split())],
            [verb for name in ("singular_verbs", "plural_verbs") for verb in language.words[name].split()],
            [label for own in labels for label in own],
        )
        self._heads, self._function_words = list(zip(owners.tolist(), head_keys, strict=True)), {*function_words}
        self._copulas, self._is_head_first = {*copulas}, language.head == "first"
        self._by_label = defaultdict(list)  # the concepts that have each key
        for concept, key in zip((one for one, own in enumerate(labels) for _ in own), label_keys, strict=True):
            self._by_label[key].append(concept)
        self._searched = [key for key in self._by_label if len(key) > 1 and key not in self._function_words]
        self._automaton = AhoCorasick(self._searched)

    def heads(self) -> Matrix:
        """Match each concept with the labels that are its head, as `blade` is of `rotor blade`.

        A cell is the head's share of the words in the name: 0.5 in this example.
        """
        return self._matrix(
            (child, parent, (key.count(" ") + 1) / (self.keys[child].count(" ") + 1))
            for child, key in self._heads
            for parent in self._by_label.get(key, ())
        )

    def kind_word(self, concept: int) -> str:
        """Return the word that names a concept's kind: its head or, for a single word, its definition's first noun.

        That is `turbine` for `wind turbine`, and `utility` for "pg_dump is a command-line utility for making backups".
        """
        words, head = self.definitions[concept].split(), self.head_words[concept]
        if head != self.keys[concept]:
            return head
        start = next((place + 1 for place, word in enumerate(words[:LONGEST_SUBJECT]) if word in self._copulas), 0)
        is_skipped = self._function_words.__contains__
        phrase = list(takewhile(lambda word: not is_skipped(word), dropwhile(is_skipped, words[start:])))
        return phrase[0 if self._is_head_first else -1] if phrase else head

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
            reached = order = subject_end = 0
            for start, negated_stop, parent in found:
                is_nested, reached = -negated_stop <= reached, max(reached, -negated_stop)
                if parent == child:  # most definitions begin with their term
                    subject_end = subject_end if order else reached
                    continue
                order += not is_nested
                mentions.append((child, parent, (0.45 if is_nested else 1) / max(order, 1)))
                next_word = text[reached + 1 :].partition(" ")[0]
                if not is_nested and (not next_word or next_word in self._function_words):
                    genera.append((child, parent, 4 / (4 + text.count(" ", subject_end, start))))
        return self._matrix(mentions), self._matrix(genera)

    def stems(self, texts: Iterable[str]) -> Matrix:
        """Return a matrix of texts by word stems. A stem is a word's first letters, and function words are skipped."""
        words = ([word for word in text.split() if word not in self._function_words] for text in texts)
        return occurrences([[word[:STEM_LETTERS] for word in own] for own in words])

    def _labels_in(self, text: str) -> Iterator[tuple[int, int, int, bool]]:
        """Yield (concept, start, stop, starts_a_word) for each label in the text that ends where a word ends."""
        for found, start, stop in self._automaton.find_matches_as_indexes(text, overlapping=True):
            if text[stop : stop + 1] in ("", " "):
                starts_a_word = start == 0 or text[start - 1] == " "
                yield from ((one, start, stop, starts_a_word) for one in self._by_label[self._searched[found]])

    def _matrix(self, cells: Cells) -> Matrix:
        """Build a sparse matrix from (child, parent, value), without the diagonal. Repeats keep their maximum."""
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


def occurrences(lists: Sequence[Sequence[str]]) -> Matrix:
    """A matrix with a row for each list, and a column for each distinct item of the lists."""
    columns = to_texts([item for own in lists for item in own]).dictionary_encode()
    rows = np.repeat(np.arange(len(lists)), list(map(len, lists)))
    return matrix(rows, to_numpy(columns.indices), (len(lists), max(1, len(columns.dictionary)))).sign()


def _keys(language: Language, *lists: Sequence[str]) -> list[list[str]]:
    """Turn several lists of texts into keys in one call, since each call takes some milliseconds."""
    spaced = [re.sub(r"[^\w+#]+", " ", text) for texts in lists for text in texts]
    keys = iter(folded_words(to_texts(spaced), language).to_pylist())
    return [list(islice(keys, len(texts))) for texts in lists]


def _whole_synonyms(concept: Concept) -> list[str]:
    """Return a concept's synonyms, except clipped forms such as `gas` for `gasoline`, which are often ambiguous."""
    name = concept.name.lower()
    return [text for text in concept.synonyms if " " in text or text.isupper() or text.lower() not in name[:-2]]
