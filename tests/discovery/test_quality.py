"""Hybrid's figures in docs/quality.md, on their held-out halves. The vectors are the same in every run."""

import os
from collections import Counter

import pytest
from sklearn.metrics import average_precision_score

import dsmstore
from benchmarks.discovery import Data
from dsmstore.errors import ServiceError
from dsmstore.models.embeddings.encoder import load_encoder
from training.hybrid.golds import HELD_OUT_SUBJECTS, WordNet, field_terms, is_for_tuning
from training.hybrid.stores import ENCODED
from training.prior.wordnet import USUAL_FOLDER

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def data(shared, tmp_path_factory):
    return Data(shared, tmp_path_factory.mktemp("stores"))


@pytest.fixture(scope="module")
def everyday(data):
    with dsmstore.open(data.store("everyday")) as store:
        yield store


@pytest.fixture(scope="module")
def wordnet():
    if not (USUAL_FOLDER / "index.sense").exists():
        (pytest.fail if os.environ.get("DSMSTORE_REQUIRE_DATA") else pytest.skip)(f"no WordNet in {USUAL_FOLDER}")
    return WordNet()


@pytest.mark.parametrize("name", HELD_OUT_SUBJECTS)
def test_the_prior_answers_the_terms_of_a_small_corpus(data, wordnet, name):
    gold = {term: above for term, above in field_terms(name, wordnet).items() if above}
    with dsmstore.open(data.store(name)) as store:
        rows = store.discover(list(gold)).drop_nulls().rows()
    assert sum(answer in gold[term] for term, rank, answer, _ in rows if rank == 1) / len(gold) > 0.8
    sure = [answer in gold[term] for term, _, answer, score in rows if 0.7 <= score < 0.9]
    assert 0.7 < sum(sure) / len(sure) < 0.97


@pytest.mark.parametrize(("task", "floor"), [("medical", 48), ("music", 50)])
def test_semeval_with_the_prior(data, task, floor):
    terms, gold = map(list, zip(*(row for row in data.semeval(task) if not is_for_tuning(row[0])), strict=True))
    with dsmstore.open(data.store(task)) as store:
        found = store.discover(terms, k=15, candidates=data.semeval_file(task, "vocabulary"), semeval=True)
    assert dsmstore.evaluate_semeval(gold, found["answers"].to_list())["value"][0] > floor


def test_the_wind_documents_keep_their_own_senses(data):
    """`pitch` is not among them: it is still taken for a throw, as docs/quality.md says."""
    pairs = [("tower", "structure"), ("stall", "malfunction"), ("bat", "mammal")]
    others = [("tower", "boat"), ("stall", "compartment"), ("bat", "club")]
    with dsmstore.open(data.store("wind")) as store:
        own, everyday = (store.score(some, "hybrid")["hybrid"] for some in (pairs, others))
    assert (own > everyday).all()


def test_everyday_nouns(data, everyday):
    gold = data.everyday_nouns()
    rows = everyday.discover(list(gold), prior=False).drop_nulls().rows()
    right = [(rank, score, answer in gold[noun]) for noun, rank, answer, score in rows]
    for k, floor in ((1, 0.45), (3, 0.34)):
        assert sum(is_right for rank, _, is_right in right if rank <= k) / (k * len(gold)) > floor
    assert max(Counter(answer for _, rank, answer, _ in rows if rank == 1).values()) / len(gold) < 0.15
    sure = [is_right for _, score, is_right in right if score >= 0.8]
    assert len(sure) > 100
    assert sum(sure) / len(sure) > 0.78


def test_tuples_alone_give_each_noun_answers_of_its_own(data, wiki):
    gold = {f"{noun}-n": above for noun, above in data.everyday_nouns().items()}
    firsts = wiki.discover(list(gold), k=1, prior=False).drop_nulls()["term", "hypernym"].rows()
    assert sum(answer.removesuffix("-n") in gold[noun] for noun, answer in firsts) / len(firsts) > 0.16
    assert max(Counter(answer for _, answer in firsts).values()) / len(firsts) < 0.15


def test_a_newcomers_first_questions(everyday):
    def answers(term, k, **options):
        return set(everyday.discover(term, k=k, prior=False, **options)[:, 2])

    assert all("instrument" in answer for answer in answers("violin", 2))
    assert answers("anger", 1) <= {"emotion", "feeling"}
    assert {"planet", "metal"} <= answers("mercury", 12)
    assert not any("-" in answer for answer in answers("color", 10, hyponyms=True))
    pairs = [("sea lion", "lion"), ("sea lion", "mammal"), ("hot dog", "dog"), ("electric guitar", "guitar")]
    lion, mammal, dog, guitar = everyday.score(pairs, "hybrid", prior=False)["hybrid"]
    assert lion < mammal
    assert dog < 0.8 and guitar > 0.5


def test_bless(data, everyday, write):
    held_out = write([line for line in data.rows("bless") if not is_for_tuning(line[0])])
    assert everyday.evaluate_bless(held_out, "hybrid").filter(measure="hybrid")["hyper"].item() > 0.84


def test_hypernymysuite(data):
    with dsmstore.open(data.store("hearst")) as store:
        for name, floor in {"bless": 0.83, "eval": 0.5, "leds": 0.9, "shwartz": 0.78, "wbless": 0.97}.items():
            rows = [row for row in data.pairs(f"suite/{name}") if not is_for_tuning(row[0])]
            scores = store.score([row[:2] for row in rows], "hybrid", prior=False)["hybrid"].fill_null(-1)
            assert average_precision_score([row[2] for row in rows], scores) > floor, name


@pytest.mark.parametrize(
    ("ending", "alone", "taught"), [("", 40, 56), pytest.param(ENCODED, 41.5, 56, marks=pytest.mark.thorough)]
)
def test_semeval_medical(data, ending, alone, taught):
    if ending:
        try:
            load_encoder()
        except ServiceError as error:
            pytest.skip(str(error))
    known, asked = ([row for row in data.semeval("medical") if is_for_tuning(row[0]) == half] for half in (True, False))
    (terms, gold), examples = (tuple(map(list, zip(*rows, strict=True))) for rows in (asked, known))
    options = {"k": 15, "candidates": data.semeval_file("medical", "vocabulary"), "semeval": True, "prior": False}
    with dsmstore.open(data.store("medical" + ending)) as store:
        for given, floor in ((None, alone), (examples, taught)):
            answers = store.discover(terms, examples=given, **options)["answers"].to_list()
            assert dsmstore.evaluate_semeval(gold, answers)["value"][0] > floor
