"""Fit text.json, which scores a pair from the store alone."""

from collections import Counter

import numpy as np

from dsmstore.discovery.hybrid.building import SOURCES
from dsmstore.discovery.hybrid.features import FEATURES, MODEL_FILE, text_features
from dsmstore.models.ranking.order import Ranking
from training.hybrid.golds import FITTED_SUBJECTS, PAIRS, SUITE
from training.hybrid.questions import Asker
from training.hybrid.samples import cached, fit_samples, sample

NO_VECTORS, NO_PATTERNS = ("space", "isa"), ("space", "vector")
# For each store, and the evidence of it that is used: a kind of question, its size or its gold, and its weight.
PLAN = {
    **{(name, SOURCES): [("open", 500, 1), ("phrases", 150, 1), ("defined", 80, 1)] for name in FITTED_SUBJECTS},
    ("everyday", SOURCES): [
        ("open", 3500, 1),
        ("phrases", 800, 1),
        ("defined", 300, 1),
        ("relatives", 700, 1),
        ("pairs", "bless", 3),
    ],
    ("tenth", SOURCES): [("open", 1000, 1)],
    ("tenth", NO_PATTERNS): [("open", 400, 1), ("relatives", 200, 1)],
    ("tenth", ("isa",)): [("open", 300, 1), ("defined", 150, 1)],
    ("hundredth", SOURCES): [("open", 500, 1), ("defined", 200, 1), ("relatives", 300, 1)],
    ("hundredth", NO_VECTORS): [("open", 300, 1)],
    ("hundredth-encoded", SOURCES): [("open", 500, 1)],
    ("hundredth", ("space",)): [("open", 300, 1)],
    ("glossary-1000", ("space",)): [("open", 300, 1)],
    ("glossary-100", NO_VECTORS): [("open", 200, 1)],
    ("thousandth", SOURCES): [("open", 300, 1), ("defined", 100, 1)],
    ("small-music", SOURCES): [("open", 300, 1), ("phrases", 300, 1), ("defined", 200, 1)],
    ("small-medical", SOURCES): [("open", 300, 1), ("phrases", 300, 1)],
    ("demo", NO_VECTORS): [("open", 1500, 2), ("relatives", 300, 1)],
    ("glossary", SOURCES): [("open", 600, 1)],
    ("glossary-1000", SOURCES): [("open", 400, 1), ("defined", 100, 1)],
    ("glossary-100", SOURCES): [("open", 200, 1), ("defined", 100, 1)],
    ("hearst", ("isa",)): [
        ("open", 800, 1),
        ("relatives", 2500, 1),
        *(("pairs", f"suite/{name}", 20) for name in SUITE),
    ],
    ("tuples", NO_VECTORS): [("open", 600, 1), ("relatives", 1500, 1), *(("pairs", name, 16) for name in PAIRS)],
    ("tuples", ("space",)): [("open", 600, 1), ("relatives", 700, 1), *(("pairs", name, 2) for name in PAIRS)],
    ("english", SOURCES): [("semeval", "english", 3)],
    **{
        (task + ending, SOURCES): [("semeval", task, 8), ("open", 250, 1)]
        for task in ("medical", "music")
        for ending in ("", "-encoded")
    },
}
SETTINGS = {"num_iterations": 200, "num_leaves": 32, "learning_rate": 0.15, "feature_fraction": 0.5, "lambda_l2": 30}
SETTINGS |= {"min_data_in_leaf": 100, "monotone_constraints_method": "intermediate"}
HARD = 12  # the wrong candidates with the most votes are all kept
# An answer that is right for very many terms, as `person` is, says little. Beyond this share of them, it counts less.
FAIR_SHARE = 0.07
USUAL_STATEMENT = 0.7  # the least label of a pair that makes up much of what the text states about a term


def ask(asker, golds, kind, argument):
    """Return the name of the gold, and the pairs."""
    if kind == "relatives":
        return kind, asker.score(asker.relatives(argument))
    if kind == "pairs":
        return argument, asker.score([triple for triple in golds.pairs(argument) if asker.half(triple[0])])
    if kind == "semeval":
        gold = {term: set(above) for term, above in golds.semeval(argument) if asker.half(term)}
        return argument, asker.search(gold, golds.semeval_file(argument, "vocabulary").read_text().splitlines())
    gold = (
        asker.wordnet_terms(argument, {"idiom": 0.4, "phrase": 0.6})
        if kind == "phrases"
        else asker.wordnet_terms(argument)
    )
    if kind == "defined":
        gold = {term: above for term, above in gold.items() if term in asker.wordnet.senses}
    counts, fair = Counter(word for above in gold.values() for word in above), FAIR_SHARE * max(len(gold), 200)
    gold = {term: {word: min(1, fair / counts[word]) ** 0.5 for word in above} for term, above in gold.items()}
    return "", asker.search(gold, definitions=list(map(asker.wordnet.gloss, gold)) if kind == "defined" else None)


def collect(stores, golds, wordnet):
    def of_store(name, sources, questions):
        asker = Asker(stores.path(name), wordnet, sources)
        for kind, argument, weight in questions:
            gold, pairs = ask(asker, golds, kind, argument)
            columns = text_features(pairs.votes, pairs.rows, pairs.others)
            ranks = Ranking(pairs.rows, pairs.others, columns["votes"] + np.nan_to_num(columns["invcl"])).ranks()
            yield sample(
                gold, pairs, columns, weight, None if kind in ("pairs", "relatives", "semeval") else ranks >= HARD
            )

    return [
        part
        for (name, sources), questions in PLAN.items()
        for part in cached(f"text {name} {' '.join(sources)}", of_store, name, sources, questions)
    ]


def trusting_the_text(part):
    """WordNet omits many true pairs, such as `fever → symptom`. So what a text mostly says of a term counts too."""
    is_usual = (part.columns["count"] >= 3) & (part.columns["stated"] >= 0.3)
    return part if part.gold else part._replace(labels=np.maximum(part.labels, USUAL_STATEMENT * is_usual))


def fit(stores, golds, wordnet):
    fit_samples(FEATURES, list(map(trusting_the_text, collect(stores, golds, wordnet))), **SETTINGS).save(MODEL_FILE)
