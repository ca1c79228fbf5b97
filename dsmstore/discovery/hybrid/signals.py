"""How much each kind of evidence adds to a pair's log-odds."""

import numpy as np

from dsmstore.discovery.hybrid.features import Features, features_by_kind, inclusion_features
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
    votes, row = Votes(ranker.similarity, hyponym), np.zeros(1, np.int32)
    kinds = features_by_kind(votes, row, hypernym) | {"inclusion": inclusion_features(votes, row, hypernym)}
    of_term: Features = kinds.pop("term") | {"compared": kinds["inclusion"]["compared"]}
    parts = {"baseline": weigh(votes, row, of_term)[0]} | dict.fromkeys(kinds, 0.0)
    for order in (list(kinds), list(kinds)[::-1]):
        features, before = of_term, parts["baseline"]
        for kind in order:
            after = weigh(votes, row, features := features | kinds[kind])[0]
            parts[kind], before = parts[kind] + (after - before) / 2, after
    parts["examples"] = (after := ranker.log_odds(votes, row, hypernym)[0]) - before
    for adjustment in ranker.adjustments:
        before, after = after, adjustment.adjust(votes, row, hypernym, np.array([after]))[0]
        parts[adjustment.name] = after - before
    return {kind: float(part) for kind, part in parts.items() if abs(part) > 1e-9}
