"""How much each kind of evidence adds to a pair's log-odds, for `explain`."""

import numpy as np

from dsmstore.discovery.hybrid.features import KINDS, text_features, text_model
from dsmstore.discovery.hybrid.ranker import Ranker
from dsmstore.formats.arrays import Array


def signals(ranker: Ranker, hyponym: Array, hypernym: Array) -> dict[str, float]:
    """The parts of one pair's log-odds, which sum to it. A part that is 0 is left out.

    `baseline` is for a candidate about which nothing is known. Trees do not simply add their features up. So a kind's
    part is what the log-odds gain when it joins the kinds before it, averaged over one order of them and its reverse.
    """
    votes, row = ranker.votes(hyponym), np.zeros(1, int)
    text, kinds = text_features(votes, row, hypernym), [kind for kind in KINDS if kind != "term"]
    # A row for each kind and a column for each step: whether the kind has joined by then.
    has_joined = np.triu(np.ones((len(kinds), len(kinds) + 1), bool), 1)
    has_joined = np.hstack([has_joined, has_joined[::-1]])
    steps = {name: values.repeat(has_joined.shape[1]) for name, values in text.items()}
    for kind, is_in in zip(kinds, has_joined, strict=True):
        steps |= {feature.name: steps[feature.name] * is_in for feature in KINDS[kind]}
    forward, backward = text_model().log_odds(steps).reshape(2, -1)
    gains = (np.diff(forward) + np.diff(backward)[::-1]) / 2
    parts, after = {"baseline": forward[0]} | dict(zip(kinds, gains, strict=True)), forward[-1:]
    for stage in ranker.stages:
        before, after = after, stage.adjust(votes, row, hypernym, after, text)
        parts[stage.name] = (after - before)[0]
    return {kind: float(part) for kind, part in parts.items() if abs(part) > 1e-9}
