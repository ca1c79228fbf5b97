"""Fit prior.json, which weighs the lexicon and the encoder with the text.

WordNet cannot judge a lexicon that was made from it. So the labels are the model-labelled terms of the small stores,
SemEval's golds, and WordNet only for terms that the encoder was never taught and whose entries are hidden.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from dsmstore.discovery.hybrid.features import text_features, text_model
from dsmstore.discovery.hybrid.lexical import Lexical
from dsmstore.discovery.hybrid.prior import FEATURES, MODEL_FILE, Prior
from dsmstore.discovery.subject import subject_of
from dsmstore.formats.arrays import to_texts
from dsmstore.language.keys import folded_words
from dsmstore.models.prior.lexicon import Lexicon
from dsmstore.models.prior.lexicon import wordnet as shipped_lexicon
from dsmstore.models.ranking.fitting import calibrate
from training.hybrid.golds import FITTED_SUBJECTS, field_terms, is_for_tuning
from training.hybrid.questions import Asker
from training.hybrid.samples import cached, fit_samples, sample
from training.prior.hierarchies import is_held_out

SEMEVAL = {"medical": 0.7, "music": 0.5, "english": 0.15}  # with their weights
# How many terms of each store are asked about with their entries in the lexicon hidden.
UNSEEN = {**dict.fromkeys(FITTED_SUBJECTS, 60), "tenth": 300, "demo": 200, "glossary-100": 20}
RESTATED = 0.5  # the label of a pair that the labels omit and the text states twice or more
MOST_TERMS = 400  # of a SemEval gold
SETTINGS = {"num_iterations": 250, "num_leaves": 16, "learning_rate": 0.07, "feature_fraction": 0.5, "lambda_l2": 20}
SETTINGS |= {"monotone_constraints_method": "intermediate", "min_data_in_leaf": 60}


def use_lexicon(asker, lexicon, uses_encoder=True):
    asker.reader._shared["prior"] = Prior(Lexical(lexicon, subject_of(asker.reader)), uses_encoder)


def without(terms):
    """The shipped lexicon, without its entries for some terms."""
    lexicon = shipped_lexicon("en")
    keys = folded_words(to_texts(list(terms)), lexicon.language).to_pylist()
    return replace(lexicon, labels=lexicon.labels.filter(~pl.col("key").is_in(keys)))


def as_thesaurus(gold):
    """A thesaurus in which each term lies below two of its labelled hypernyms."""
    labels, edges = [], []
    for term, above in gold.items():
        path = [term, *[word for word, worth in above.items() if worth == 1][:2]]
        edges += pairwise(range(len(labels), len(labels) + len(path)))
        labels += path
    named = pl.DataFrame({"synset": range(len(labels)), "label": labels})
    return Lexicon.from_edges(named, pl.DataFrame(edges, ["synset", "parent"], orient="row"))


def prior_sample(gold, pairs, weight):
    text = text_features(pairs.votes, pairs.rows, pairs.others)
    (prior,) = pairs.ranker.stages
    if not gold:  # the labels omit many true hypernyms, and most pairs that a text states repeatedly are true
        pairs = pairs._replace(labels=np.where((pairs.labels == 0) & (text["count"] >= 2), RESTATED, pairs.labels))
    return sample(
        gold, pairs, prior.features(pairs.votes, pairs.rows, pairs.others, text_model().log_odds(text), text), weight
    )


def of_store(stores, wordnet, name):
    asker = Asker(stores.path(name), wordnet, prior=True, half=is_held_out)
    if name in FITTED_SUBJECTS:
        gold = field_terms(name, wordnet)
        # Terms of other fields are mostly not in the store. Only those with no second sense keep their labels here.
        others = [field_terms(other, wordnet) for other in FITTED_SUBJECTS if other != name]
        strange = [one for terms in others for one in terms.items() if len(wordnet.senses.get(one[0], ())) < 2]
        yield prior_sample("", asker.search(gold), 1)  # `fit` expects this sample first
        yield prior_sample("", asker.search(dict(asker.some(strange, 30))), 0.5)
        use_lexicon(asker, without(asker.some(list(gold), len(gold) // 4)), uses_encoder=False)  # as in other languages
        yield prior_sample("", asker.search(gold), 0.5)
        some = dict(asker.some(list(gold.items()), 40))
        use_lexicon(asker, as_thesaurus(dict(list(some.items())[:25])), uses_encoder=asker.random.random() < 0.5)
        yield prior_sample("", asker.search(some), 1)
    terms = [term for term in asker.wordnet_terms(UNSEEN[name]) if term in wordnet.senses]
    gold = {
        term: wordnet.worth({one for sense in wordnet.senses[term][:3] for one in wordnet.ancestors(sense)})
        for term in terms
    }
    use_lexicon(asker, without(terms))
    yield prior_sample("", asker.search(gold), 0.4)
    gold = dict(list(gold.items())[::3])
    yield prior_sample("", asker.search(gold, definitions=list(map(wordnet.gloss, gold))), 0.4)


def of_semeval(stores, golds, wordnet, task):
    gold = {term: set(above) for term, above in golds.semeval(task) if is_for_tuning(term)}
    gold = dict(list(gold.items())[:MOST_TERMS])
    candidates = golds.semeval_file(task, "vocabulary").read_text().splitlines()
    yield prior_sample(task, Asker(stores.path(task), wordnet, prior=True).search(gold, candidates), SEMEVAL[task])


def fit(stores, golds, wordnet):
    samples = {name: cached(f"prior {name}", of_store, stores, wordnet, name) for name in UNSEEN}
    samples |= {task: cached(f"prior {task}", of_semeval, stores, golds, wordnet, task) for task in SEMEVAL}
    model = fit_samples(FEATURES, [part for parts in samples.values() for part in parts], **SETTINGS)
    # Vague and obscure answers counted as partly wrong, which puts plain ones first but lowers all scores.
    # So the scores are raised again, to the share of the fields' pairs that are right at all.
    fields = [samples[name][0] for name in FITTED_SUBJECTS]
    columns = {name: np.concatenate([part.columns[name] for part in fields]) for name in model.names}
    calibrate(model, columns, np.concatenate([part.labels > 0 for part in fields])).save(MODEL_FILE)
