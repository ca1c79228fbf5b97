"""What the words of labels and definitions say about parents: heads, inner terms, endings and mentions."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from ahocorasick_rs import AhoCorasick

from dsmstore.discovery.hybrid.pieces import pieces_of
from dsmstore.discovery.hybrid.sparse import Matrix, matrix
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_texts
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.language.definition import FUNCTION_WORDS, Language
from dsmstore.language.plurals import possible_singulars
from dsmstore.models.lookup import places_in
from dsmstore.taxonomy.sparse import strongest

SHORTEST_ENDING = 4  # letters of a label that ends a longer word, as `chemistry` ends `biochemistry`
LEAST_CLIPPED = 3  # letters; fewer may be only a plural's
STEM_LETTERS = 5
LONGEST_SUBJECT = 25  # words of a definition before its verb
LONGEST_DEFINITION = 400  # characters that are read


class Wording:
    """A key is a text in lower case, with singular words and single spaces.

    Each matrix has a row and a column for each concept: the child, and the parent.
    """

    def __init__(self, concepts: Sequence[Concept], definitions: Sequence[str], language: Language) -> None:
        self.size, self.language = len(concepts), language
        labels = pc.utf8_lower(to_texts([label for concept in concepts for label in concept.labels]))
        self.owners = np.repeat(np.arange(self.size), [len(concept.labels) for concept in concepts])
        self._preferred = np.searchsorted(self.owners, np.arange(self.size))
        places, pieces, is_head = pieces_of(labels, language)
        self._headed, heads = places[is_head], pieces.filter(to_arrow(is_head))
        texts = pc.utf8_lower(to_texts([text[:LONGEST_DEFINITION] for text in definitions]))
        keys = _keys(pa.concat_arrays([part.cast(pa.string()) for part in (labels, heads, texts)]), language)
        self.keys, self._heads = keys[: len(labels)], keys[len(labels) : len(labels) + len(heads)]
        self.label_keys, self.definition_keys = self.keys.take(to_arrow(self._preferred)), keys[len(keys) - self.size :]
        # A key stands for the concept that prefers it, if one does.
        self._known = pa.concat_arrays([self.label_keys, self.keys])
        self._known_owners = np.concatenate([np.arange(self.size), self.owners, [-1]])
        self.lengths = to_numpy(pc.count_substring(self.label_keys, " ")) + 1

    @cached_property
    def heads(self) -> Matrix:
        """The listed heads of each concept. A cell is the share of the label's words that the head has."""
        words = to_numpy(pc.count_substring(self._heads, " ")) + 1
        whole = to_numpy(pc.count_substring(self.keys, " "))[self._headed] + 1
        return self._links(self.owners[self._headed], self._find(self._heads), words / whole)

    @cached_property
    def head_words(self) -> Matrix:
        """Concepts by words, with one cell in a row: the word that heads the preferred label."""
        words = self.label_keys.to_pylist()
        for place, head in zip(self._headed.tolist(), self._heads.to_pylist(), strict=True):
            if " " not in head and place == self._preferred[self.owners[place]]:
                words[self.owners[place]] = head
        columns = to_numpy(to_texts(words).dictionary_encode().indices)
        return matrix(np.arange(self.size), columns, (self.size, self.size))

    def inner(self, children: Array) -> tuple[Matrix, Matrix]:
        """The labels inside each child's own: as whole words, and as the end of a word or its start."""
        whole, partial = list[tuple[int, int, float]](), list[tuple[int, int, float]]()
        for child, key in zip(children.tolist(), self.label_keys.take(to_arrow(children)).to_pylist(), strict=True):
            for parent, start, stop in self._matches(key):
                starts, ends = _is_boundary(key, start - 1), _is_boundary(key, stop)
                if starts and ends:
                    whole.append((child, parent, (stop - start) / len(key)))
                elif stop - start >= SHORTEST_ENDING and (starts or ends):
                    partial.append((child, parent, (1 if ends else 0.3) * min(1, (stop - start) / 8)))
        return self._listed_links(whole), self._listed_links(partial)

    def mentions(self, children: Array) -> tuple[Matrix, Matrix]:
        """The labels in each child's definition, and those of them that end a noun phrase. Earlier is larger."""
        every, genera = list[tuple[int, int, float]](), list[tuple[int, int, float]]()
        chosen = (keys.take(to_arrow(children)).to_pylist() for keys in (self.label_keys, self.definition_keys))
        for child, label, definition in zip(children.tolist(), *chosen, strict=True):
            text = self._predicate(definition, label)
            found = [
                (start, -stop, parent)
                for parent, start, stop in self._matches(text)
                if parent != child and _is_boundary(text, start - 1) and _is_boundary(text, stop)
            ]
            reached = order = 0
            for start, negated, parent in sorted(found):
                is_nested, reached = -negated <= reached, max(reached, -negated)
                order += not is_nested
                every.append((child, parent, (0.45 if is_nested else 1) / order))
                if not is_nested and text[reached + 1 :].partition(" ")[0] in self._phrase_ends:
                    genera.append((child, parent, 4 / (4 + text.count(" ", 0, start))))
        return self._listed_links(every), self._listed_links(genera)

    def stems(self, keys: pa.Array) -> Matrix:
        """Texts by the first letters of their words, which `chemical` and `chemistry` share."""
        lists = pc.split_pattern(keys, " ")
        words, rows = lists.flatten(), to_numpy(pc.list_parent_indices(lists))
        kept = ~self.language.listed(words, *FUNCTION_WORDS) & (to_numpy(pc.binary_length(words)) > 0)
        stems = pc.utf8_slice_codeunits(words, 0, STEM_LETTERS).dictionary_encode()
        return strongest(rows[kept], to_numpy(stems.indices)[kept], (len(keys), len(stems.dictionary)))

    def _predicate(self, definition: str, label: str) -> str:
        """`a soup made of…` from `turtle soup is a soup made of…`."""
        words = definition.split(" ", LONGEST_SUBJECT)
        verb = next((place for place, word in enumerate(words) if word in self._word_lists["auxiliaries"]), 0)
        subject = words[:verb]
        is_named = verb <= 3 or any(word[:STEM_LETTERS] in label for word in subject[:3] if len(word) > 3)
        is_subject = verb and is_named and self._word_lists["subordinators"].isdisjoint(subject)
        return " ".join(words[verb + 1 :]) if is_subject else definition

    @cached_property
    def _word_lists(self) -> dict[str, frozenset[str]]:
        return {kind: frozenset(self.language.words[kind].split()) for kind in (*FUNCTION_WORDS, "verbs")}

    @cached_property
    def _phrase_ends(self) -> frozenset[str]:
        return frozenset([""]).union(*self._word_lists.values())

    @cached_property
    def _automaton(self) -> tuple[AhoCorasick, list[int]]:
        keys = pc.unique(self.keys.filter(pc.greater(pc.utf8_length(self.keys), 1)))
        keys = keys.filter(to_arrow(~self.language.listed(keys, *FUNCTION_WORDS)))
        return AhoCorasick(keys.to_pylist()), self._find(keys).tolist()

    def _matches(self, text: str) -> list[tuple[int, int, int]]:
        """The concept, start and stop of each label in a text."""
        automaton, concepts = self._automaton
        found = automaton.find_matches_as_indexes(text, overlapping=True)
        return [(concepts[pattern], start, stop) for pattern, start, stop in found]

    def _find(self, keys: pa.Array) -> Array:
        return np.asarray(self._known_owners[places_in(keys, self._known)])

    def _links(self, children: Array, parents: Array, values: Array) -> Matrix:
        kept = (parents >= 0) & (parents != children)
        return strongest(children[kept], parents[kept], (self.size, self.size), values[kept])

    def _listed_links(self, links: list[tuple[int, int, float]]) -> Matrix:
        return self._links(*np.array(links).reshape(-1, 3).T)


def without_clippings(concept: Concept) -> Concept:
    """A synonym that is one word cut from the label, as `gas` is from `gasoline`, mostly means something else."""
    if not concept.synonyms:
        return concept
    label = concept.name.lower()
    kept = (
        text
        for text in concept.synonyms
        if " " in text or text.isupper() or text.lower() not in label or len(label) - len(text) < LEAST_CLIPPED
    )
    return concept._replace(synonyms=tuple(kept))


def _is_boundary(text: str, place: int) -> bool:
    return not 0 <= place < len(text) or text[place] == " "


def _keys(texts: pa.Array, language: Language) -> pa.Array:
    """A plural is folded only where its singular occurs too, since nothing else could match it."""
    spaced = pc.utf8_trim_whitespace(pc.replace_substring_regex(texts, r"[^\pL\pN\pM+#]+", " "))
    lists = pc.split_pattern(spaced, " ")
    words = lists.flatten().dictionary_encode()
    singulars = np.arange(len(words.dictionary))
    for places, guesses in list(possible_singulars(words.dictionary, language))[::-1]:
        found = places_in(guesses, words.dictionary)
        singulars[places[found >= 0]] = found[found >= 0]
    folded = words.dictionary.take(to_arrow(singulars[to_numpy(words.indices)]))
    return pc.binary_join(pa.ListArray.from_arrays(lists.offsets, folded), " ")
