"""WordNet 3.0's nouns, from the files of Debian's wordnet-base or of Princeton's own archive."""

from collections import defaultdict
from functools import cache
from pathlib import Path

USUAL_FOLDER = Path("/usr/share/wordnet")
TOP_LEVELS = 3  # `entity`, `abstraction` and `object` are no answers
WHOLE = "00003553"  # nor is this synset, which is above every living or made thing


class WordNet:
    """Words are in lower case, with spaces. `words` and `glosses` go by synset, and `links` by synset and symbol."""

    def __init__(self, folder=USUAL_FOLDER):
        self.words, self.links, self.glosses = {}, defaultdict(list), {}
        self.instances = set()
        for line in _lines(folder / "data.noun"):
            head, gloss = line.split(" | ", 1)
            synset, _, _, size, *fields = head.split()
            size = int(size, 16)
            self.words[synset] = [_plain(word) for word in fields[: 2 * size : 2]]
            self.glosses[synset] = gloss.split('; "')[0].strip()
            pointers = fields[2 * size + 1 :]
            if "@i" in pointers:
                self.instances.add(synset)
            for symbol, target, pos in zip(pointers[::4], pointers[1::4], pointers[2::4], strict=False):
                if pos == "n":
                    self.links[synset, symbol[0]].append(target)
        self.senses = {_plain(word): rest[-int(size) :] for word, _, size, *rest in _entries(folder, "noun")}
        self.other_words = {_plain(word) for pos in ("adj", "adv", "verb") for word, *_ in _entries(folder, pos)}
        self._depth, self._above = cache(self._depth), cache(self._above)

    def hypernyms(self, noun, senses=None):
        """Of any of its first senses, or of all, at any height."""
        above = {synset for sense in self.senses.get(noun, ())[:senses] for synset in self._above(sense)} - {WHOLE}
        return {word for synset in above if self._depth(synset) >= TOP_LEVELS for word in self.words[synset]} - {noun}

    def related(self, noun, *path):
        """The words that some links lead to from its first sense: @ hypernym, ~ hyponym, % part, # whole, ! antonym."""
        synsets = self.senses[noun][:1]
        for symbol in path:
            synsets = [target for synset in synsets for target in self.links[synset, symbol]]
        return {word for synset in synsets for word in self.words[synset]} - {noun}

    def gloss(self, noun):
        return self.glosses[self.senses[noun][0]]

    def _above(self, synset):
        return {higher for parent in self.links[synset, "@"] for higher in (parent, *self._above(parent))}

    def _depth(self, synset):
        return min((1 + self._depth(parent) for parent in self.links[synset, "@"]), default=0)


def _lines(path):
    return [line for line in path.read_text().splitlines() if not line.startswith(" ")]


def _entries(folder, pos):
    return map(str.split, _lines(folder / f"index.{pos}"))


def _plain(word):
    return word.lower().replace("_", " ")
