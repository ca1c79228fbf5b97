"""A term's best candidates so far. They are appended, and cut back to k whenever there is no room left.

Unlike a heap's, these writes stay in order, so a large k costs little more than a small one.
"""
# mypy: ignore-errors

import numpy as np

from dsmstore.models.ranking.order import LARGEST
from dsmstore.models.spaces.layout import SCRAMBLER

u64 = np.uint64


def rounded(score):
    """Round a score to single precision, as `models.ranking.order` does before it compares scores."""
    return np.float32(max(-LARGEST, min(LARGEST, score)))


def append(term, score, word, k, scores, words, counts, floors):
    scores[term, counts[term]], words[term, counts[term]] = score, word
    counts[term] += 1
    if counts[term] == scores.shape[1]:
        cut_back(term, k, scores, words, counts, floors)


def cut_back(term, k, scores, words, counts, floors):
    """Cut a term's shortlist to its k best, and set the score to beat just under the k-th, so that ties still enter."""
    if counts[term] > k:
        select(scores[term], words[term], counts[term], k - 1)
        last = np.float64(rounded(scores[term, k - 1]))
        counts[term], floors[term] = k, last - abs(last) * 1e-6 - 1e-37 if last > rounded(-LARGEST) else -np.inf


def select(scores, words, count, place):
    """Quickselect: put the right candidate at `place`, with the better ones before it."""
    low, high = u64(0), u64(count - 1)
    while low < high:
        swap(scores, words, low + ((low * high + high) * u64(SCRAMBLER) >> u64(32)) % (high - low), high)
        pivot, pivot_word, better = rounded(scores[high]), words[high], low
        for at in range(low, high):
            score, word = rounded(scores[at]), words[at]
            swap(scores, words, at, better)
            better += u64((score > pivot) | ((score == pivot) & (word < pivot_word)))
        swap(scores, words, better, high)
        if better == u64(place):
            break
        low, high = (better + u64(1), high) if better < u64(place) else (low, better - u64(1))


def swap(scores, words, a, b):
    scores[a], scores[b], words[a], words[b] = scores[b], scores[a], words[b], words[a]


def merge(first, last, k, scores, words, counts, floors, their_scores, their_words, their_counts):
    """Add another thread's candidates for these terms, and leave no more than k."""
    for term in range(first, last):
        for at in range(their_counts[term]):
            if their_scores[term, at] > floors[term]:
                append(term, their_scores[term, at], their_words[term, at], k, scores, words, counts, floors)
        cut_back(term, k, scores, words, counts, floors)
    return 0
