"""The definitions, written naively over dictionaries. It shares no code with dsmstore."""

import math
import statistics
from collections import Counter, defaultdict

import numpy as np

WEIGHTINGS = ("none", "lmi", "plmi", "ppmi", "logdice")
MEASURES = (
    *("cosine", "weedsprec", "cosweeds", "clarkede", "invcl", "frequency", "lin"),
    *("apinc", "balapinc", "apsyn", "slqs", "slqs_sub", "slqs_row"),
)
# Each measure compiles kernels of its own for each direction of a search. Without --thorough, two stand for these.
THOROUGH_MEASURES = set(MEASURES) - {"invcl", "balapinc"}


def entropy(values):
    return -sum(value / sum(values) * math.log2(value / sum(values)) for value in values)


class Oracle:
    def __init__(self, rows, weighting="none", keeps_link=lambda link: True, min_weight=0, top=None):
        summed = Counter()
        for word, link, context, weight in rows:
            summed[word, link, context] += weight
        counts = {key: o for key, o in summed.items() if o > 0 and key[1] != "isa" and keeps_link(key[1])}
        n, totals = sum(counts.values()), Counter()
        self.rows, self.columns = defaultdict(list), defaultdict(list)
        for (word, link, context), o in counts.items():
            for key in (("w", word), ("l", link), ("c", context), ("f", link, context), ("wl", word, link)):
                totals[key] += o
            self.rows[word].append(o)
            self.columns[link, context].append(o)
        weighted = defaultdict(dict)
        for (word, link, context), o in counts.items():
            pmi = math.log(o * n / (totals["w", word] * totals["f", link, context]))
            weight = {
                "none": o,
                "lmi": o * math.log(o * n * n / (totals["w", word] * totals["l", link] * totals["c", context])),
                "plmi": o * pmi,
                "ppmi": pmi,
                "logdice": 14 + math.log2(2 * o / (totals["wl", word, link] + totals["c", context])),
            }[weighting]
            if weight > 1e-11 and weight >= min_weight:
                weighted[word][link, context] = float(np.float32(weight))
        self.space = {
            word: dict(sorted(features.items(), key=lambda item: (-item[1], item[0]))[:top])
            for word, features in weighted.items()
        }

    def score(self, measure, hyponym, hypernym):
        if hyponym not in self.space or hypernym not in self.space:
            return None
        return getattr(self, measure)(hyponym, hypernym)

    def top(self, measure, term, k, candidates=None, hyponyms=False):
        """The k best scores. A candidate that shares nothing is left out where overlap is measured."""
        scores = {}
        for other in set(candidates or self.space) & self.space.keys() - {term}:
            overlaps = self.apsyn(term, other) if measure == "apsyn" else self.shared(term, other)
            score = self.score(measure, *((other, term) if hyponyms else (term, other)))
            if score is not None and (overlaps or measure.startswith(("slqs", "frequency"))):
                scores[other] = score
        return sorted(scores.items(), key=lambda item: (-np.float32(item[1]), item[0]))[:k]

    def shared(self, u, v):
        return [(weight, self.space[v][f]) for f, weight in self.space[u].items() if f in self.space[v]]

    def total(self, word):
        return sum(self.space[word].values())

    def cosine(self, u, v):
        lengths = math.hypot(*self.space[u].values()) * math.hypot(*self.space[v].values())
        return sum(a * b for a, b in self.shared(u, v)) / lengths

    def weedsprec(self, u, v):
        return sum(a for a, _ in self.shared(u, v)) / self.total(u)

    def cosweeds(self, u, v):
        return math.sqrt(self.weedsprec(u, v) * self.cosine(u, v))

    def clarkede(self, u, v):
        return sum(map(min, self.shared(u, v))) / self.total(u)

    def invcl(self, u, v):
        return math.sqrt(self.clarkede(u, v) * max(0, 1 - self.clarkede(v, u)))

    def frequency(self, u, v):
        return sum(self.rows[v])

    def lin(self, u, v):
        return sum(map(sum, self.shared(u, v))) / (self.total(u) + self.total(v))

    def apinc(self, u, v):
        broad, found, area = {f: rank for rank, f in enumerate(self.space[v], 1)}, 0, 0
        for rank, feature in enumerate(self.space[u], 1):
            if feature in broad:
                found += 1
                area += found / rank * (1 - broad[feature] / (len(broad) + 1))
        return area / len(self.space[u])

    def balapinc(self, u, v):
        return math.sqrt(self.lin(u, v) * self.apinc(u, v))

    def apsyn(self, u, v):
        narrow, broad = list(self.space[u])[:100], list(self.space[v])[:100]
        return sum(2 / (narrow.index(f) + broad.index(f) + 2) for f in narrow if f in broad)

    def generality(self, word):
        return statistics.median(entropy(self.columns[f]) for f in list(self.space[word])[:50])

    def slqs(self, u, v):
        return 1 - self.generality(u) / self.generality(v) if self.generality(v) else None

    def slqs_sub(self, u, v):
        return self.generality(v) - self.generality(u)

    def slqs_row(self, u, v):
        return 1 - entropy(self.rows[u]) / entropy(self.rows[v]) if entropy(self.rows[v]) else None
