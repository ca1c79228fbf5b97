"""The gold data that hybrid is fitted and measured on, and the rule that splits it in two."""

import hashlib
from collections import Counter
from functools import cache, cached_property
from pathlib import Path

from training.hybrid.stores import MANUALS, SEMEVAL, SUBJECTS
from training.prior import wordnet

PAIRS = {"bless": "BLESS.txt", "evalution": "evalution-val.tsv", "weeds": "weeds-val.tsv"}
SUITE = ("bless", "eval", "leds", "shwartz", "wbless")
FIELD_TERMS = Path(__file__).with_name("field-terms.tsv")
HELD_OUT_SUBJECTS = ("physics", "cooking")  # no model is fitted on these stores
FITTED_SUBJECTS = [name for name in (*SUBJECTS, *MANUALS) if name not in HELD_OUT_SUBJECTS]
PLAIN, OBSCURE, VAGUE = 0.75, 0.35, 0.2  # what a right answer of each kind is worth
VAGUE_DESCENDANTS, VAGUE_DEPTH = 500, 5  # a vague synset has more descendants than this, and is no deeper
TOP_LEVELS = 3  # `entity`, `abstraction` and `object` are no answers
WHOLE = 3553  # nor is this synset, which is above every living or made thing


def is_for_tuning(term):
    """The models are fitted on these terms. The others are held out, for reporting."""
    return hashlib.sha256(f"6:{term.lower().removesuffix('-n')}".encode()).digest()[0] % 2 == 0


class Golds:
    def __init__(self, data):
        self._folder = Path(data) / "gold"

    def semeval_file(self, task, part):
        return self._folder / "semeval" / f"{SEMEVAL[task][0]}.{part}.txt"

    def semeval(self, task):
        """The training split, as pairs of a term and its hypernyms."""
        terms, gold = (
            self.semeval_file(task, f"training.{part}").read_text().splitlines() for part in ("data", "gold")
        )
        return [(term.split("\t")[0], line.strip().split("\t")) for term, line in zip(terms, gold, strict=True)]

    def rows(self, name):
        """The rows of one of PAIRS, as lists of fields."""
        return self._rows(PAIRS[name])

    def pairs(self, name):
        """One of PAIRS, or `suite/` and one of SUITE, as triples of hyponym, hypernym and whether the pair is true."""
        if name == "bless":
            return [(u, v, kind == "hyper") for u, _, kind, v in self.rows(name) if v.endswith("-n") and v.islower()]
        rows = self.rows(name) if name in PAIRS else self._rows(f"hypernymy{name}-val.tsv")[1:]
        return [(u, v, label == "True") for u, v, label, *_ in rows]

    def everyday_nouns(self):
        """The held-out half, each with its hypernyms."""
        return {noun: set(above) for noun, *above in self._rows("everyday-nouns.tsv") if not is_for_tuning(noun)}

    def _rows(self, name):
        return [line.split("\t") for line in (self._folder / name).read_text().splitlines()]


class WordNet:
    """WordNet's nouns, in lower case. `senses` has each one's synsets, with the commonest first."""

    def __init__(self):
        self.synsets, self.senses, self.other_words = wordnet.read_synsets("noun"), {}, set()
        for (part_of_speech, word, offset), _ in sorted(wordnet.read_senses().items(), key=lambda item: item[1][0]):
            if part_of_speech == "noun":
                self.senses.setdefault(word, []).append(offset)
            else:
                self.other_words.add(word)
        self.ancestors, self.depth = cache(self.ancestors), cache(self.depth)

    def labels(self, synsets):
        return {word.lower() for synset in synsets for word in self.synsets[synset].words}

    def hypernyms(self, noun, senses=None):
        """The labels above its first few senses, or above all of them, at any height but the top levels."""
        above = {synset for sense in self.senses.get(noun, ())[:senses] for synset in self.ancestors(sense)}
        return self.labels(synset for synset in above if self.is_informative(synset)) - {noun}

    def worth(self, synsets):
        """For each label of some synsets that are right hypernyms, how good an answer it is."""
        worths = {}
        for synset in filter(self.is_informative, synsets):
            is_vague = self._descendants[synset] > VAGUE_DESCENDANTS and self.depth(synset) <= VAGUE_DEPTH
            for place, label in enumerate(map(str.lower, self.synsets[synset].words)):
                is_plain = synset in self.senses[label][: 2 if place == 0 else 1] and place < 2 and " " not in label
                worth = VAGUE if is_vague else PLAIN if is_plain else OBSCURE
                worths[label] = max(worth, worths.get(label, 0))
        return worths

    @cached_property
    def _descendants(self):
        return Counter(higher for synset in self.synsets for higher in self.ancestors(synset))

    def related(self, noun, path):
        """The labels that links lead to from its first sense: @ hypernym, ~ hyponym, % part, # whole, ! opposite."""
        synsets = self.senses[noun][:1]
        for link in path:
            pointers = [pointer for synset in synsets for pointer in self.synsets[synset].pointers]
            synsets = [target for symbol, target in pointers if symbol[0] == link and target in self.synsets]
        return self.labels(synsets) - {noun}

    def gloss(self, noun):
        return self.synsets[self.senses[noun][0]].definition

    def is_informative(self, synset):
        return synset != WHOLE and self.depth(synset) >= TOP_LEVELS

    def ancestors(self, synset):
        return {higher for parent in self._parents(synset) for higher in (parent, *self.ancestors(parent))}

    def depth(self, synset):
        return min((1 + self.depth(parent) for parent in self._parents(synset)), default=0)

    def _parents(self, synset):
        return self.synsets[synset].linked(wordnet.HYPERNYM, wordnet.INSTANCE_OF)


def field_terms(store, wordnet):
    """For the model-labelled terms of a store: each term's hypernyms, with how good an answer each is, up to 1.

    The labelled hypernyms pick the term's sense in WordNet, whose other hypernyms are then right too. But one that is
    obscure (`placental`) or vague (`instrumentality`) counts for less, so that a plain answer comes first.
    """
    gold = {}
    for name, hypernyms, terms in (line.split("\t") for line in FIELD_TERMS.read_text().splitlines() if line[0] != "#"):
        named = set(filter(None, hypernyms.split(", ")))
        for term in terms.split(", ") if name == store else ():
            senses = _sense_among(term, named, wordnet)
            senses = senses or [one for label in sorted(named) for one in _sense_among(label, named, wordnet)]
            above = {higher for sense in senses for higher in wordnet.ancestors(sense)}
            gold[term] = wordnet.worth(above) | dict.fromkeys(sorted(named), 1.0)
    return gold


def _sense_among(word, labels, wordnet):
    """The sense of a word that lies below most of the labels, as a list of one or none."""
    matches = {
        one: len(labels & wordnet.labels(filter(wordnet.is_informative, wordnet.ancestors(one))))
        for one in wordnet.senses.get(word, ())
    }
    return [max(matches, key=matches.get)] if any(matches.values()) else []
