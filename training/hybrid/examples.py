"""Fit examples.json, on many made-up users: each gives some terms of a gold as examples, and asks about others."""

from dataclasses import replace

import numpy as np

from dsmstore.discovery.hybrid.building import SOURCES
from dsmstore.discovery.hybrid.examples import FEATURES, MODEL_FILE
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
    ("cooking", SOURCES, True),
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
OWN_LABELS = [(1, 5), (3, 5), (4, 2), (6, 12)]  # for each user: how many categories, and how many examples of each
SETTINGS = {
    "num_iterations": 200,
    "learning_rate": 0.08,
    "lambda_l2": 10,
    "max_delta_step": 4,
    "monotone_constraints_method": "intermediate",
    "min_data_in_leaf": 50,
}


def user_sample(gold, search, terms, examples, weight=1.0):
    pairs = search.pairs(terms, examples)
    *before, stage = pairs.ranker.stages
    log_odds, text = replace(pairs.ranker, stages=before).log_odds(*pairs[1:4])
    columns = stage.features(*pairs[1:4], log_odds, text)
    return sample(
        gold,
        pairs,
        columns,
        weight,
        (log_odds < -4) & (np.maximum(columns["nearby"], columns["nearby_rejected"]) < 0.02),
    )


def own_label(category):
    return f"label{CATEGORIES.index(category)}"


def reviewers(gold, search, terms):
    """Users who mark hybrid's own answers, and give the false ones, the true ones, or both."""
    marks = search.review(terms[ASKED : ASKED + 100])
    for labels in ((False,), (True,), (False, True)):
        if examples := [mark for mark in marks if mark[2] in labels]:
            yield user_sample(gold, search, terms[:ASKED], examples, 0.5)


def of_semeval(stores, golds, wordnet, task, prior):
    asker, gold = (
        Asker(stores.path(task), wordnet, prior=prior),
        {term: above for term, above in golds.semeval(task) if is_for_tuning(term)},
    )
    search = Search(asker.reader, gold, golds.semeval_file(task, "vocabulary").read_text().splitlines())
    for size in SEMEVAL[task, prior]:
        terms = asker.some(list(gold), ASKED + size)
        yield user_sample(
            task, search, terms[size:], [(term, word, True) for term in terms[:size] for word in gold[term]], 2
        )
    if not prior:
        yield from reviewers(task, search, asker.some(list(gold), len(gold)))


def of_small_store(stores, wordnet, name, sources, prior):
    asker = Asker(stores.path(name), wordnet, sources, prior)
    usual = asker.wordnet_terms(500, {"common": 0.8, "rare": 0.2})
    members = {one: [term for term in usual if one in wordnet.hypernyms(term, 1)] for one in CATEGORIES}
    yield from reviewers("", Search(asker.reader, usual), list(usual))
    for count, each in OWN_LABELS:
        chosen = asker.some([one for one in CATEGORIES if len(members[one]) > each + 2], count)
        given = [(term, one) for one in chosen for term in asker.some(members[one], each)]
        inside = [term for one in chosen for term in asker.some(members[one], ASKED // count)]
        asked = [
            term for term in dict.fromkeys(inside + asker.some(list(usual), ASKED // 2)) if term not in dict(given)
        ]
        gold = {term: dict.fromkeys(usual[term], 1.0) for term in [*asked, *dict(given)]}
        if not given:
            continue
        if count == 1:  # this user calls the category wrong for its members
            rejecting = {term: {**above, chosen[0]: 0} for term, above in gold.items()}
            yield user_sample(
                "", Search(asker.reader, rejecting), asked, [(term, one, False) for term, one in given], 2
            )
        # This user has labels of their own, which no store has, and prefers them to the usual hypernyms.
        for one in chosen:
            gold |= {
                term: dict.fromkeys(usual[term], 0.2) | {own_label(one): 1.0} for term in gold if term in members[one]
            }
        search = Search(asker.reader, gold, wanted=[own_label(one) for one in chosen])
        yield user_sample("", search, asked, [(term, own_label(one), True) for term, one in given])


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
