"""Fit examples.json, on many made-up users: each gives some terms of a gold as examples, and asks about others."""

from dataclasses import replace

import numpy as np

from dsmstore.discovery.hybrid.building import SOURCES
from dsmstore.discovery.hybrid.examples import FEATURES, MODEL_FILE
from dsmstore.models.ranking.model import probability
from training.hybrid.golds import is_for_tuning
from training.hybrid.questions import Asker, Search
from training.hybrid.samples import cached, fit_samples, sample

ASKED = 70  # terms, by each user
# For each store, and whether it has the prior: how many example terms each user gives.
SEMEVAL = {
    ("medical", False): (3, 10, 10, 30, 80, 170, 170),
    ("music", False): (3, 10, 10, 30, 80, 170, 170),
    ("music", True): (10, 170),
}
SMALL = [
    ("demo", SOURCES, False),
    ("tenth", SOURCES, False),
    ("hundredth", ("space",), False),
    ("farming", SOURCES, True),
]
SMALL += [("tenth", ("vector",), False), ("glossary-1000", SOURCES, False)]
CATEGORIES = [
    "animal",
    "plant",
    "food",
    "person",
    "device",
    "structure",
    "substance",
    "location",
    "activity",
    "body part",
]
# For each user with labels of their own: how many categories, and how many examples of each.
OWN_LABELS = [(1, 3), (1, 5), (1, 5), (1, 8), (2, 3), (3, 5), (6, 10)]
SETTINGS = {
    "num_iterations": 200,
    "learning_rate": 0.08,
    "lambda_l2": 10,
    "max_delta_step": 4,
    "monotone_constraints_method": "intermediate",
    "min_data_in_leaf": 50,
}


def user_sample(gold, search, terms, examples, weight=1.0, unrelated=()):
    """The examples say nothing about the `unrelated` terms, so those should keep the scores that they have."""
    pairs = search.pairs(terms, examples)
    *before, stage = pairs.ranker.stages
    log_odds, text = replace(pairs.ranker, stages=before).log_odds(pairs.votes, pairs.rows, pairs.others)
    columns = stage.features(pairs.votes, pairs.rows, pairs.others, log_odds, text)
    is_unrelated = np.isin(pairs.votes.keys.to_pylist(), list(unrelated))[pairs.rows]
    pairs = pairs._replace(labels=np.where(is_unrelated, probability(log_odds), pairs.labels))
    is_easy = (log_odds < -4) & (np.maximum(columns["nearby"], columns["nearby_rejected"]) < 0.02)
    return sample(gold, pairs, columns, weight, is_easy)


def own_label(category):
    return f"label{CATEGORIES.index(category)}"


def reviewers(gold, search, terms):
    """Users who mark hybrid's own answers, and give the false ones, the true ones, or both."""
    marks = search.review(terms[ASKED : ASKED + 100])
    for labels in ((False,), (True,), (False, True)):
        if examples := [mark for mark in marks if mark[2] in labels]:
            yield user_sample(gold, search, terms[:ASKED], examples, 0.5)


def of_semeval(stores, golds, wordnet, task, prior):
    asker = Asker(stores.path(task), wordnet, prior=prior)
    gold = {term: above for term, above in golds.semeval(task) if is_for_tuning(term)}
    candidates = golds.semeval_file(task, "vocabulary").read_text().splitlines()
    search = Search(asker.reader, gold, candidates, wanted=[word for above in gold.values() for word in above])
    for size in SEMEVAL[task, prior]:
        terms = asker.some(list(gold), ASKED + size)
        examples = [(term, word, True) for term in terms[:size] for word in gold[term]]
        yield user_sample(task, search, terms[size:], examples, 2)
    if not prior:
        yield from reviewers(task, search, asker.some(list(gold), len(gold)))


def of_small_store(stores, wordnet, name, sources, prior):
    """Users whose examples are the members of a few categories."""
    asker = Asker(stores.path(name), wordnet, sources, prior)
    usual = asker.wordnet_terms(500, {"common": 0.8, "rare": 0.2})
    members = {one: [term for term in usual if one in wordnet.hypernyms(term, 1)] for one in CATEGORIES}
    yield from reviewers("review", Search(asker.reader, usual), list(usual))
    for count, each in OWN_LABELS:
        if not (chosen := asker.some([one for one in CATEGORIES if len(members[one]) > each + 2], count)):
            continue
        given = {term: one for one in chosen for term in asker.some(members[one], each)}
        inside = {term: one for one in chosen for term in asker.some(members[one], ASKED // 2 // count)} | given
        outside = [term for term in asker.some(list(usual), ASKED) if usual[term].isdisjoint(chosen)]
        asked, gold = [term for term in [*inside, *outside] if term not in given], {term: {} for term in outside}
        if count == 1:  # this user calls the category wrong for its members
            wrong = {term: dict.fromkeys(usual[term], 1) | {one: 0} for term, one in inside.items()}
            examples = [(term, one, False) for term, one in given.items()]
            yield user_sample("", Search(asker.reader, gold | wrong), asked, examples, 2, outside)
        # This user has labels of their own, which no store has, and prefers them to the usual hypernyms.
        own = {term: dict.fromkeys(usual[term], 0.2) | {own_label(one): 1} for term, one in inside.items()}
        search = Search(asker.reader, gold | own, wanted=list(map(own_label, chosen)))
        yield user_sample("", search, asked, [(term, own_label(one), True) for term, one in given.items()], 3, outside)


def collect(stores, golds, wordnet):
    samples = [
        cached(f"examples {task} {prior}", of_semeval, stores, golds, wordnet, task, prior) for task, prior in SEMEVAL
    ]
    samples += [
        cached(f"examples {name} {len(sources)}", of_small_store, stores, wordnet, name, sources, prior)
        for name, sources, prior in SMALL
    ]
    return [part for parts in samples for part in parts]


def fit(stores, golds, wordnet):
    fit_samples(FEATURES, collect(stores, golds, wordnet), base="without", **SETTINGS).save(MODEL_FILE)
