"""Questions with known answers, asked of a store as `discover` and `score` would ask them."""

import logging
import random
from typing import NamedTuple

import numpy as np
import pyarrow as pa

import dsmstore
from dsmstore.discovery.hybrid.building import SOURCES, build_index
from dsmstore.discovery.hybrid.examples import with_examples
from dsmstore.discovery.hybrid.method import Hybrid, Question
from dsmstore.discovery.hybrid.ranker import FIRST_DEPTH, Ranker
from dsmstore.discovery.hybrid.similarity import Similarity
from dsmstore.discovery.hybrid.votes import Votes
from dsmstore.formats.arrays import to_texts
from dsmstore.models.lookup import NOUN, Lookup
from dsmstore.models.ranking.order import Candidates, Ranking
from training.hybrid.golds import is_for_tuning

# The kinds of term that a search is fitted on, and the share of each. See `Asker.wordnet_terms`.
SHARES = {"common": 0.55, "rare": 0.13, "absent": 0.04, "idiom": 0.08, "phrase": 0.1, "stray": 0.06, "other": 0.04}
COMMON = 0.3  # this share of a store's nouns is common
# For `Asker.relatives`: the links that lead from a noun to false hypernyms, and how many of each it gets.
RELATIVES = {"~": 2, "~~": 1, "@~": 3, "%": 2, "#": 1, "!": 1, "": 1}
TRUE_PAIRS, RANDOM_PAIRS = 4, 5


class Pairs(NamedTuple):
    """Pairs of a row of the votes and a word, with the probability that each is right."""

    ranker: Ranker
    votes: Votes
    rows: np.ndarray
    others: np.ndarray
    labels: np.ndarray


class Search:
    """The terms of a gold, looked up. It has each term's hypernyms: a set, or a dictionary of what each is worth."""

    def __init__(self, reader, gold, candidates=None, definitions=None, wanted=()):
        terms, self._gold = to_texts(list(gold)), gold
        defined = None if definitions is None else pa.table({"term": terms, "definition": definitions})
        question = Question(definitions=defined, wanted=to_texts([*gold, *wanted]), seeks_hypernyms=True)
        listed = None if candidates is None else to_texts(candidates).unique()
        hybrid, _, listed, _ = reader.evidence(Hybrid).asked(question).look_up(terms, listed)
        self._offered = (
            hybrid.vocabulary.candidates(NOUN) if listed is None else Candidates(np.setdiff1d(listed.ids, [-1]))
        )
        self._hybrid, words = hybrid, list({*gold, *(word for above in gold.values() for word in above)})
        self._ids = dict(zip(words, hybrid.ids(to_texts(words)).tolist(), strict=True))

    def pairs(self, terms=None, examples=()):
        """The candidates that `discover` would score for some of the terms, given some (term, hypernym, is true)."""
        ranker, terms = self._hybrid.ranker, [term for term in terms or self._gold if self._ids[term] >= 0]
        ids, canonical = np.array([self._ids[term] for term in terms]), np.append(ranker.index.words.canonical, -1)
        if examples:
            hyponyms, hypernyms, are_true = zip(*examples, strict=True)
            given = np.array([[self._ids[word] for word in words] for words in (hyponyms, hypernyms)])
            typed = [Lookup(to_texts(hyponyms), given[0]), Lookup(to_texts(terms), ids)]
            ranker = with_examples(ranker, given, np.array(are_true), self._offered, typed)
        votes = ranker.votes(ids)
        rows, others = ranker.pool(votes, self._offered, FIRST_DEPTH)
        worths = [above if isinstance(above := self._gold[term], dict) else dict.fromkeys(above, 1) for term in terms]
        right = [{canonical[self._ids[word]]: worth for word, worth in above.items()} for above in worths]
        labels = [right[row].get(word, 0) for row, word in zip(rows.tolist(), canonical[others].tolist(), strict=True)]
        return Pairs(ranker, votes, rows, others, np.array(labels, np.float32))

    def review(self, terms, k=3):
        """Mark the best answers to some terms as a reviewer would: (term, hypernym, is true)."""
        terms = [term for term in terms if self._ids[term] >= 0]
        ranker, votes, rows, others, labels = self.pairs(terms)
        best = Ranking(rows, others, ranker.log_odds(votes, rows, others)[0]).ranks() < k
        words = self._hybrid.vocabulary.spell(others[best]).to_pylist()
        self._ids |= zip(words, others[best].tolist(), strict=True)
        return list(zip([terms[row] for row in rows[best]], words, labels[best] > 0, strict=True))


class Asker:
    """A store, with the evidence that is not among `sources` hidden. `half` says which terms may be asked about."""

    def __init__(self, path, wordnet, sources=SOURCES, prior=False, half=is_for_tuning):
        logging.getLogger("dsmstore").setLevel(logging.ERROR)
        self.wordnet, self.half, self.random = wordnet, half, random.Random(f"{path.name} {sources}")
        self._store = dsmstore.open(path, threads=1)
        self.reader = reader = self._store._reader().with_prior(prior)
        index = build_index(
            reader.session, reader.manifest, reader.locate, reader.space.name, reader.embedding.name, sources
        )
        reader.shared("hybrid", lambda: Similarity(reader, index))
        words = index.words
        commonness = np.where(words.space_id >= 0, 10 + words.frequency, np.tanh(words.hypernyms + words.hyponyms))
        order = np.lexsort((words.vector_id < 0, -commonness))
        self.nouns = index.keys.take(order[(words.pos[order] == NOUN) & (words.canonical[order] == order)]).to_pylist()
        self._stated = set(index.keys.take(np.flatnonzero(words.hypernyms + words.hyponyms)).to_pylist())

    def search(self, gold, candidates=None, definitions=None):
        return Search(self.reader, gold, candidates, definitions).pairs()

    def score(self, triples):
        """The given pairs, each with whether it is true."""
        texts = to_texts([triple[side] for side in (0, 1) for triple in triples]).dictionary_encode()
        hybrid, lookup, *_ = self.reader.evidence(Hybrid).look_up(texts.dictionary)
        hyponyms, hypernyms = lookup.ids[texts.indices.to_numpy()].reshape(2, -1)
        kept = np.flatnonzero((np.minimum(hyponyms, hypernyms) >= 0) & (hyponyms != hypernyms))
        kept = kept[np.argsort(hyponyms[kept], stable=True)]
        terms, rows = np.unique(hyponyms[kept], return_inverse=True)
        labels = np.array([triple[2] for triple in triples], np.float32)[kept]
        return Pairs(hybrid.ranker, hybrid.ranker.votes(terms), rows, hypernyms[kept], labels)

    def wordnet_terms(self, size, shares=SHARES):
        """Some terms with their hypernyms in WordNet.

        A two-word phrase that WordNet lacks is taken for a kind of its head. Two kinds of term have no hypernym: a
        stray token with a hyphen or a digit that neither WordNet nor a statement knows, and another part of speech.
        """
        wordnet, stored = self.wordnet, set(self.nouns)
        words = [word for word in self.nouns if self.half(word)]
        nouns = [word for word in words if word in wordnet.senses and " " not in word]
        unlisted, common = [word for word in words if word not in wordnet.senses], int(COMMON * len(nouns))
        kinds = {
            "common": [noun for noun in nouns[:common] if noun not in wordnet.other_words or noun in self._stated],
            "rare": nouns[common:],
            "absent": [
                noun for noun in self.some(list(wordnet.senses), size) if noun not in stored and self.half(noun)
            ],
            "idiom": [word for word in words if word in wordnet.senses and " " in word],
            "phrase": [word for word in unlisted if word.count(" ") == 1 and self._is_plain(word)],
            "stray": [word for word in unlisted if " " not in word and not word.isalpha() and word not in self._stated],
            "other": [word for word in unlisted[: len(unlisted) // 4] if word in wordnet.other_words],
        }
        gold = {}
        for kind, share in shares.items():
            for term in self.some(kinds[kind], int(share * size)):
                head = term.split(" ")[-1]
                gold[term] = {head, *wordnet.hypernyms(head, 2)} if kind == "phrase" else wordnet.hypernyms(term)
        return gold

    def relatives(self, size):
        """Triples of a noun, another and a label: some of its hypernyms, of its other relatives, and of all nouns."""
        wordnet, triples = self.wordnet, []
        nouns = [word for word in self.nouns if word in wordnet.senses]
        common, known = nouns[: len(nouns) // 2], set(nouns)
        for noun in self.some([noun for noun in common if self.half(noun)], size):
            others = self.some(sorted(wordnet.hypernyms(noun, 1) & known), TRUE_PAIRS) + self.some(common, RANDOM_PAIRS)
            for path, most in RELATIVES.items():
                others += self.some(sorted(wordnet.related(noun, path) & known), most)
            above = wordnet.hypernyms(noun)
            triples += [(noun, other, other in above) for other in others if other != noun]
        return triples

    def some(self, items, most):
        return self.random.sample(items, min(most, len(items)))

    def _is_plain(self, phrase):
        """Whether both words are ordinary ones, so that the phrase is probably no name."""
        (modifier, head), wordnet = phrase.split(" "), self.wordnet
        return all(
            word in wordnet.senses and wordnet.synsets[wordnet.senses[word][0]].words[0].islower()
            for word in ([head] if modifier in wordnet.other_words else [modifier, head])
        )
