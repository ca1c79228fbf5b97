"""The heads of compounds that are written as one word: a `Windturbine` is a `Turbine`."""

import re

import numpy as np
import pyarrow as pa

from dsmstore.corpus.language import FUNCTION_WORDS, Language
from dsmstore.corpus.lemmas import dictionary
from dsmstore.formats.arrays import Array, to_texts

SHORTEST_PART, LONGEST_HEAD = 3, 40
VOWEL = re.compile("[^b-df-hj-np-tv-xz]")


def compound_heads(words: pa.Array, language: Language) -> tuple[Array, pa.Array]:
    """For each head of each lower-case word: the word's place, and the head. A word's longest head comes first.

    A head is a noun that ends the word, after another word and perhaps a linking element. `offshorewindpark` has
    `windpark` and `park`, and `schwein` has no `wein`. In a phrase, only the word that heads it is split.
    """
    if not language.closes_compounds:
        return np.zeros(0, np.int64), to_texts([])
    texts = words.to_pylist()
    known = dictionary(language) or dict.fromkeys(texts, "")
    links, suffixes = ["", *language.words["linking"].split()], tuple(language.words["suffixes"].split())
    no_nouns = {word for name in (*FUNCTION_WORDS, "suffixes") for word in language.words[name].split()}

    def is_noun(part: str) -> bool:
        return (part.capitalize() if language.capitalises_nouns else part) in known and part not in no_nouns

    def is_word(part: str) -> bool:
        is_spoken = len(part) >= SHORTEST_PART and VOWEL.search(part) is not None  # and so no abbreviation
        return is_spoken and (part in known or part.capitalize() in known)

    def is_modifier(part: str) -> bool:
        """A word, the stem of one (`schul`, `wasch`), or a compound that ends in one."""
        stems = [part.removesuffix(link) for link in links if part.endswith(link)]
        if any(map(is_word, stems)) or any(is_word(part + link) for link in links if len(part) > SHORTEST_PART):
            return True
        return any(is_noun(stem[-size:]) for stem in stems for size in range(4, min(len(stem) - 2, LONGEST_HEAD)))

    prepositions = f"{language.words['of']} {language.words['prepositions']}".split()
    aside = re.compile("|".join([", ", r" \(", *(f" {re.escape(word)} " for word in prepositions)]))
    places, heads = [], []
    for place, text in enumerate(texts):
        word = aside.split(text, maxsplit=1)[0].rsplit(" ", 1)[-1].rsplit("-", 1)[-1]
        end = len(word) - max([SHORTEST_PART - 1, *(len(suffix) for suffix in suffixes if word.endswith(suffix))])
        start = 0
        for cut in range(max(SHORTEST_PART, len(word) - LONGEST_HEAD), end):
            if is_noun(word[cut:]) and is_modifier(word[start:cut]):
                start = cut
                places.append(place)
                heads.append(word[cut:])
    return np.array(places, np.int64), to_texts(heads)
