"""The pairs that hybrid's network is fitted on: their features, and whether a gold lists them."""

import random
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from discovery_data import is_for_tuning

import dsmstore
from dsmstore.discovery.hybrid.building import build_index
from dsmstore.discovery.hybrid.candidates import hypernym_pool
from dsmstore.discovery.hybrid.definitions import read_definitions
from dsmstore.discovery.hybrid.encoded import open_encoded
from dsmstore.discovery.hybrid.features import cheap_features, inclusion_features
from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.hybrid.similarity import Similarity
from dsmstore.discovery.hybrid.votes import Votes
from dsmstore.discovery.hybrid.weights import fitted_share, fixed_log_odds
from dsmstore.formats.arrays import to_texts
from dsmstore.models.lookup import NOUN
from dsmstore.models.ranking.order import Candidates, pair_keys

# For each noun of a set of WordNet pairs: the links that lead to its false hypernyms, and how many of each it gets.
RELATIVES = {"~": 2, "~~": 1, "@~": 3, "%": 2, "#": 1, "!": 1, "": 1}
TRUE_PAIRS, RANDOM_PAIRS = 4, 5
# The kinds of term that a search is fitted on, and the share of each.
SHARES = {"common": 0.55, "rare": 0.13, "absent": 0.04, "idiom": 0.08, "phrase": 0.1, "stray": 0.06, "other": 0.04}
COMMON = 0.3  # of the nouns that a store has


class Sample(NamedTuple):
    """Pairs in order of `rows`, which are their terms. `sizes` has the number of right answers to each term."""

    names: list
    features: np.ndarray
    rows: np.ndarray
    right: np.ndarray
    sizes: np.ndarray
    share: np.ndarray  # the network's part of the log-odds, and what the fixed weights add to it
    direct: np.ndarray
    answers: np.ndarray


class Reading:
    """A store, with the evidence that is not among `sources` hidden. `half` says which terms are taken."""

    def __init__(self, data, wordnet, store, sources, embedding=None, half=is_for_tuning):
        self._data, self._wordnet, self._half, self._random = data, wordnet, half, random.Random(f"{store} {sources}")
        self._store = dsmstore.open(data.store(store), embedding=embedding)
        reader = self._store._reader()
        chosen, self._hybrid = (reader.space.name, reader.embedding.name), Hybrid(reader)
        index = build_index(reader.session, reader.manifest, reader.locate, *chosen, sources)
        self._hybrid.similarity = Similarity(reader, index, open_encoded(reader, index))
        words, keys = index.words, index.keys.to_pylist()
        weight = np.where(words.space_id >= 0, 10 + words.frequency, np.tanh(words.hypernyms + words.hyponyms))
        order = np.lexsort((words.vector_id < 0, -weight))
        order = order[(words.pos[order] == NOUN) & (words.canonical[order] == order)]
        self._stored = list(dict.fromkeys(keys[word] for word in order))  # the commonest first
        self._stated = {keys[word] for word in np.flatnonzero(words.hypernyms + words.hyponyms)}
        self._names = set()
        if "terms" in reader.manifest.terms:
            self._names = set(self._store._found_terms().filter(pc.field("is_name"))["word"].to_pylist())

    def open(self, size):
        """A search among all words, judged by WordNet."""
        return self.search(self.terms(size))

    def phrases(self, size):
        """The same, for phrases alone: some are a kind of their head, and some are not."""
        return self.search(self.terms(size, {"idiom": 0.5, "phrase": 0.5}))

    def defined(self, size):
        """The same, for nouns that come with their glosses."""
        gold = {term: above for term, above in self.terms(size).items() if term in self._wordnet.senses}
        return self.search(gold, definitions=list(map(self._wordnet.gloss, gold)))

    def semeval(self, task):
        gold = {term: above for term, above in self._data.examples(task) if self._half(term)}
        return self.search(gold, self._data.file(task, "vocabulary").read_text().splitlines())

    def relatives(self, size):
        """Nouns with some of their hypernyms, of their other relatives, and of all nouns."""
        wordnet, pairs = self._wordnet, []
        nouns = [word for word in self._stored if word in wordnet.senses]
        common, known = nouns[: len(nouns) // 2], set(nouns)
        for noun in self._some([noun for noun in common if self._half(noun)], size):
            others = self._some(sorted(wordnet.hypernyms(noun, 1) & known), TRUE_PAIRS) + self._some(
                common, RANDOM_PAIRS
            )
            for path, most in RELATIVES.items():
                others += self._some(sorted(wordnet.related(noun, *path) & known), most)
            pairs += [(noun, other, other in wordnet.hypernyms(noun)) for other in others if other != noun]
        return self._listed(pairs)

    def pairs(self, name):
        lines = self._data.pairs(name)
        if name == "bless":
            lines = [(u, v, str(kind == "hyper")) for u, _, kind, v in lines if v.endswith("-n") and v.islower()]
        return self._listed([(u, v, label == "True") for u, v, label, *_ in lines if self._half(u)])

    def suite(self, name):
        return self._listed([pair for pair in self._data.suite(name) if self._half(pair[0])])

    def terms(self, size, shares=SHARES):
        """Terms with their hypernyms.

        A phrase that WordNet lacks is taken for a kind of its head, unless it is a name. Two kinds have no hypernym:
        a stray token, with a hyphen or a digit, that neither WordNet nor a pattern knows; and another part of speech.
        """
        wordnet, stored = self._wordnet, set(self._stored)
        words = [word for word in self._stored if self._half(word)]
        nouns = [word for word in words if word in wordnet.senses and " " not in word]
        unlisted = [word for word in words if word not in wordnet.senses and word not in self._names]
        common = [
            noun
            for noun in nouns[: int(COMMON * len(nouns))]
            if noun not in wordnet.other_words or noun in self._stated
        ]
        kinds = {
            "common": common,
            "rare": nouns[int(COMMON * len(nouns)) :],
            "absent": [noun for noun in wordnet.senses if noun not in stored and self._half(noun)],
            "idiom": [word for word in words if word in wordnet.senses and " " in word and word not in self._names],
            "phrase": [word for word in unlisted if word.count(" ") == 1 and self._is_plain(word)],
            "stray": [word for word in unlisted if " " not in word and not word.isalpha() and word not in self._stated],
            "other": [word for word in unlisted[: len(unlisted) // 4] if word in wordnet.other_words],
        }
        gold = {}
        for kind, share in shares.items():
            for term in self._some(kinds[kind], int(share * size)):
                head = term.split(" ")[-1]
                gold[term] = {head, *wordnet.hypernyms(head, 2)} if kind == "phrase" else wordnet.hypernyms(term)
        return gold

    def search(self, gold, candidates=(), definitions=None):
        lists = candidates, list(gold), [word for above in gold.values() for word in above]
        hybrid, (offered, terms, answers) = self._with_ids(*lists)
        similarity, sizes = hybrid.similarity, np.array(list(map(len, gold.values())))
        if definitions:
            _, first = np.unique(terms, return_index=True)
            texts = to_texts([definitions[place] for place in first])
            given = read_definitions(hybrid.index, hybrid.reader.language, terms[first], texts)
            similarity = similarity.over(replace(hybrid.index, definitions=given))
        votes, canonical = Votes(similarity, terms), hybrid.index.words.canonical
        among = Candidates(np.unique(offered[offered >= 0])) if candidates else self._hybrid.vocabulary.candidates(NOUN)
        rows, others = hypernym_pool(votes, among, 15)
        true = pair_keys(np.repeat(np.arange(len(gold)), sizes)[answers >= 0], canonical[answers[answers >= 0]])
        return _sample(votes, rows, others, np.isin(pair_keys(rows, canonical[others]), true), sizes)

    def _is_plain(self, phrase):
        modifier, head = phrase.split(" ")
        is_known = modifier in self._wordnet.senses or modifier in self._wordnet.other_words
        return is_known and head in self._wordnet.senses

    def _listed(self, pairs):
        hybrid, (narrow, broad) = self._with_ids(*([pair[side] for pair in pairs] for side in (0, 1)))
        kept = np.flatnonzero((np.minimum(narrow, broad) >= 0) & (narrow != broad))
        kept = kept[~hybrid.index.are_blank(narrow[kept]) | (narrow[kept] < hybrid.index.stored)]
        kept = kept[np.argsort(narrow[kept], stable=True)]
        (terms, rows), right = np.unique(narrow[kept], return_inverse=True), np.array([pair[2] for pair in pairs])[kept]
        return _sample(Votes(hybrid.similarity, terms), rows, broad[kept], right, np.bincount(rows, right).astype(int))

    def _with_ids(self, *lists):
        """Hybrid with all the words of some lists, and their ids."""
        encoded = to_texts([word for words in lists for word in words]).dictionary_encode()
        hybrid, lookup = self._hybrid.find(encoded.dictionary)
        return hybrid, np.split(lookup.ids[encoded.indices.to_numpy()], np.cumsum(list(map(len, lists)))[:-1])

    def _some(self, items, most):
        return self._random.sample(items, min(most, len(items)))


def _sample(votes, rows, others, right, sizes):
    values = cheap_features(votes, rows, others) | inclusion_features(votes, rows, others)
    table, share = np.column_stack([one.astype(np.float16) for one in values.values()]), fitted_share(votes)[rows]
    return Sample(list(values), table, rows, right, sizes, share, fixed_log_odds(share, values), others)
