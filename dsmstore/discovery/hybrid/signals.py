"""How much each kind of evidence adds to a pair's log-odds."""

import numpy as np

from dsmstore.discovery.hybrid.features import features_by_kind, inclusion_features
from dsmstore.discovery.hybrid.ranker import Ranker
from dsmstore.discovery.hybrid.sparse import at
from dsmstore.discovery.hybrid.votes import Votes
from dsmstore.discovery.hybrid.weights import weigh
from dsmstore.formats.arrays import Array


def signals(ranker: Ranker, hyponym: Array, hypernym: Array) -> dict[str, float]:
    """For one pair. The parts sum to its log-odds, and one that adds nothing is left out.

    `baseline` is for a candidate of which nothing is known. The network does not add its features up, so a kind's part
    is what the log-odds gain when it joins those before it, averaged over one order of the kinds and its reverse.
    """
    u, v = ranker.index.words.canonical[hyponym], ranker.index.words.canonical[hypernym]
    if u == v or (ranker.known is not None and at(ranker.known, u, v)):  # it is known, and nothing is weighed
        return {}
    (parts,) = ranker.by_hyponym(hyponym, lambda _, votes, row: _parts(ranker, votes, row, hypernym))
    return {kind: float(part) for kind, part in parts.items() if abs(part) > 1e-9}


def _parts(ranker: Ranker, votes: Votes, row: Array, hypernym: Array) -> dict[str, float]:
    kinds = features_by_kind(votes, row, hypernym) | {"inclusion": inclusion_features(votes, row, hypernym)}
    of_term = kinds.pop("term") | {"compared": kinds["inclusion"].pop("compared")}
    # Kinds by steps: whether each has joined. They join one by one, and then afresh in reverse.
    has_joined = np.triu(np.ones((len(kinds), len(kinds) + 1), bool), 1)
    has_joined = np.hstack([has_joined, has_joined[::-1]])
    steps = has_joined.shape[1]
    features = {name: values.repeat(steps) for name, values in of_term.items()}
    for kind, is_in in zip(kinds.values(), has_joined, strict=True):
        features |= {name: values * is_in for name, values in kind.items()}
    forward, backward = weigh(votes, row.repeat(steps), features).reshape(2, -1)
    gains = (np.diff(forward) + np.diff(backward)[::-1]) / 2
    parts, after = {"baseline": forward[0]} | dict(zip(kinds, gains, strict=True)), forward[-1:]
    for adjustment in ranker.adjustments:
        before, after = after, adjustment.adjust(votes, row, hypernym, after)
        parts[adjustment.name] = (after - before)[0]
    return parts
