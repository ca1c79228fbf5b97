"""Reads WordNet 3.0 from the files of Debian's wordnet-base and wordnet-sense-index, or of Princeton's archive."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

USUAL_FOLDER = Path("/usr/share/wordnet")
PARTS_OF_SPEECH = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
HYPERNYM, INSTANCE_OF, ANTONYM, PERTAINS_TO = "@", "@i", "!", "\\"


@dataclass(frozen=True)
class Synset:
    """One meaning. `pointers` are its relations, each as a symbol and the offset of another synset."""

    words: list[str]
    definition: str
    pointers: list[tuple[str, int]]

    def linked(self, *symbols):
        return [offset for symbol, offset in self.pointers if symbol in symbols]


def read_synsets(part_of_speech, folder=USUAL_FOLDER):
    """The synsets of "noun", "verb", "adj" or "adv", by their offsets."""
    synsets = {}
    for line in (folder / f"data.{part_of_speech}").read_text().splitlines():
        if line.startswith(" "):  # the licence
            continue
        head, gloss = line.split(" | ", 1)
        offset, _, _, size, *fields = head.split()
        words_end = 2 * int(size, 16)
        words = [re.sub(r"\(\w+\)$", "", word).replace("_", " ") for word in fields[:words_end:2]]
        pointer_fields = fields[words_end + 1 :][: 4 * int(fields[words_end])]
        pointers = list(zip(pointer_fields[::4], map(int, pointer_fields[1::4]), strict=True))
        synsets[int(offset)] = Synset(words, gloss.split('; "')[0].strip(), pointers)
    return synsets


def read_senses(folder=USUAL_FOLDER):
    """For each part of speech, lower-case word and synset: the sense's number, and its uses in the SemCor corpus."""
    senses = {}
    for line in (folder / "index.sense").read_text().splitlines():
        key, offset, number, count = line.split()
        word, code = key.split("%")
        senses[PARTS_OF_SPEECH[code[0]], word.replace("_", " "), int(offset)] = int(number), int(count)
    return senses


def noun_shares(senses):
    """For each word, the share of its uses in which it is a noun. An unused sense counts as one use."""
    uses, noun_uses = Counter(), Counter()
    for (part_of_speech, word, _), (_, count) in senses.items():
        uses[word] += count + 1
        noun_uses[word] += (count + 1) * (part_of_speech == "noun")
    return {word: noun_uses[word] / uses[word] for word in uses}
