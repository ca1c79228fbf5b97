import json

import numpy as np
import pytest

import dsmstore
from dsmstore import UsageError
from dsmstore.models.embeddings import skipgram
from dsmstore.models.embeddings.sentences import END, Sentences

QUICK = {"dimensions": 24, "epochs": 3, "sample": 0}


def cosine(a, b):
    return a @ b / (np.linalg.norm(a) * np.linalg.norm(b))


def recipe(store, name="default"):
    return json.loads((store.path / "manifest.json").read_text())["embeddings"][name]["recipe"]


@pytest.mark.parametrize("threads", [1, 3])
def test_neighbours_share_a_topic(tmp_path, topics, threads, monkeypatch):
    monkeypatch.setattr(skipgram, "LEAST_SHARED_TOKENS", 0)
    store = dsmstore.train(tmp_path / "store", topics, threads=threads, **QUICK)
    found = store.discover(None, "embedding", 11)
    assert len(found) == 96 * 11 and recipe(store)["threads"] == threads
    # Threads vary the cosines, but one within a topic stays near 1, and one between topics under 0.
    assert (found["term"].str.head(2) == found["hypernym"].str.head(2)).all()
    assert store.sql("SELECT sum(frequency) FROM embeddings").item() == 27_000
    assert store.sql("FROM tuples").is_empty()
    store.check()


def test_the_highest_rate_does_not_diverge(tmp_path, topics):
    store = dsmstore.train(tmp_path / "store", topics, learning_rate=1, negatives=20, threads=1, **QUICK)
    found = store.discover(k=5, prior=False)
    assert (found["term"].str.head(2) == found["hypernym"].str.head(2)).all()
    assert store.sql("SELECT max(norm) FROM embeddings").item() < 10


def test_a_small_corpus_and_a_seed_repeat_exactly_on_any_number_of_threads(tmp_path, topics):
    def digest(name, seed, threads):
        store = dsmstore.train(tmp_path / name, topics, threads=threads, seed=seed, **QUICK)
        return next((store.path / "tables").glob("vectors-*")).read_bytes()

    assert digest("a", 5, 1) == digest("b", 5, 4) != digest("c", 6, 1)


def test_batches_do_not_depend_on_the_pieces_that_the_text_came_in(tmp_path):
    tokens = np.tile([0, 1, 2, 3, 4, 5, END], 10_000)
    for pieces in (1, 8, 1000):
        sentences = Sentences(tmp_path / str(pieces))
        for piece in np.split(tokens, pieces):
            sentences.add(piece)
        assert sentences.sizes.tolist() == [19_999, 19_999, 19_999, 10_003]


def test_the_preset_is_the_papers_and_options_override_it(tmp_path, write, cli):
    cli("train", tmp_path / "s", write("a rare word. a word.", "c.txt"), "--preset", "ADAPT", "--epochs", 2)
    store = dsmstore.open(tmp_path / "s")
    expected = {"dimensions": 300, "window": 5, "negatives": 20, "max_words": 100_000, "epochs": 2, "preset": "adapt"}
    assert recipe(store).items() >= expected.items()
    assert store.sql("SELECT word, typeof(vector) FROM embeddings").rows() == [
        (w, "FLOAT[300]") for w in ("a", "rare", "word")
    ]
    assert "3 × 300; method sgns" in cli("info", store.path).stdout


def test_the_vocabulary_is_the_commonest_words(tmp_path, write, vectors_of):
    corpus = write("a b c d. a b c. a b. a. Dogs dog DOG", "c.txt")
    assert list(vectors_of(dsmstore.train(tmp_path / "s", corpus, min_count=3))) == ["a", "b", "dog"]
    assert list(vectors_of(dsmstore.train(tmp_path / "s", corpus, min_count=1, max_words=2))) == ["a", "b"]
    kept = dsmstore.train(tmp_path / "new", corpus, min_count=1, keep_case=True, keep_plurals=True)
    assert {"Dogs", "dog", "DOG"} <= set(vectors_of(kept))


def test_a_window_stays_within_its_sentence(tmp_path, write, vectors_of):
    corpus = write("Some words here. Alone. Other words there.\n" * 200, "c.txt")
    plain = {"preset": "topical", "threads": 1, "sample": 0}
    short, long = (vectors_of(dsmstore.train(tmp_path / "s", corpus, epochs=n, **plain)) for n in (1, 2))
    assert np.array_equal(short["alone"], long["alone"])
    assert not np.array_equal(short["here"], long["here"])


def test_a_term_and_the_words_in_it_get_its_contexts(tmp_path, write, topics):
    text = topics.read_text().replace("t0w0 ", "Heart Attacks ").replace("t1w0 ", "heart attack risk ", 1)
    terms = write("heart attack\nheart attack risk\nnever seen\n", "terms.txt")
    store = dsmstore.train(tmp_path / "s", write(text, "c.txt"), terms=[terms], **QUICK)
    words = set(store.sql("SELECT word FROM embeddings")["word"])
    assert {"heart attack", "heart attack risk"} <= words and not {"never seen", "risk"} & words
    topical = [word for word in words if word.startswith("t")]
    for term in ("heart attack", "heart"):
        assert store.discover(term, "embedding", 5, candidates=topical)["hypernym"].str.starts_with("t0").all()


def test_an_interrupted_run_leaves_the_store_as_it_was(zoo, topics, tmp_path, monkeypatch, cli):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(skipgram.SkipGram, "train", interrupt)
    before = {path: path.read_bytes() for path in zoo.path.rglob("*") if path.is_file()}
    cli("train", zoo.path, topics, code=130)
    cli("train", tmp_path / "new", topics, code=130)
    assert {path: path.read_bytes() for path in zoo.path.rglob("*") if path.is_file()} == before
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dimensions": 0}, "--dimensions must be from 1 to 10,000"),
        ({"epochs": 1.5}, "--epochs must be from 1 to"),
        ({"sample": float("nan")}, "--sample must be"),
        ({"preset": "x"}, "no preset named 'x'"),
        ({"method": "cbow"}, "Choose from: sgns, hypervec, walks"),
        ({"name": "../x"}, "cannot name an embedding"),
        ({"taxonomy": "pairs.tsv"}, "Give --method hypervec"),
        ({"method": "hypervec"}, "no isa tuples"),
        ({"min_count": 10_000}, "Lower --min-count"),
    ],
)
def test_bad_options_are_refused(tmp_path, topics, options, message):
    with pytest.raises(UsageError, match=message):
        dsmstore.train(tmp_path / "s", topics, **options)
    assert not (tmp_path / "s").exists()


def test_a_model_that_cannot_fit_is_refused(tmp_path, write):
    corpus = write(" ".join(f"w{number}" for number in range(2000)), "c.txt")
    with pytest.raises(UsageError, match=r"2,000 words .* of 10,000 dimensions needs 200 MB"):
        dsmstore.train(tmp_path / "s", corpus, dimensions=10_000, min_count=1, memory_limit="100MB")


def test_refining_starts_from_an_embedding_and_keeps_it(tmp_path, topics, vectors_of):
    store = dsmstore.train(tmp_path / "s", topics, **QUICK)
    store.train(topics, init="default", name="again", epochs=1, sample=0, seed=9)
    again = vectors_of(store, "again")
    assert min(cosine(again[word], vector) for word, vector in vectors_of(store).items()) > 0.9
    store.train(topics, preset="topical", **QUICK)
    given = {word.upper(): vector for word, vector in vectors_of(store).items()} | {"other": np.ones(24, np.float32)}
    store.import_vectors({"word": list(given), "vector": list(given.values())}, name="given")
    store.train(topics, init="given", epochs=1, sample=0, seed=9)
    refined = vectors_of(store, "sgns")
    assert len(refined) == 97 and refined["other"].tolist() == [1] * 24
    assert min(cosine(refined[word.lower()], vector) for word, vector in given.items()) > 0.9
    assert recipe(store, "sgns")["init"]["name"] == "given" and len(vectors_of(store, "given")) == 97
    with pytest.raises(UsageError, match="has 24 dimensions"):
        store.train(topics, init="given", dimensions=25)


def test_the_defaults_give_a_small_corpus_more_epochs_and_take_the_mean_direction_out(topics, tmp_path, vectors_of):
    def trained(name, **options):
        store = dsmstore.train(tmp_path / name, topics, threads=1, **options)
        vectors = np.array(list(vectors_of(store).values()))
        shared = np.linalg.norm((vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).mean(axis=0))
        return store.info()["details"][-1], shared

    (default, centred), (topical, plain) = trained("a"), trained("b", preset="topical")
    assert "epochs 15" in default and "epochs 5" in topical and "epochs 2" in trained("c", epochs=2)[0]
    assert centred < 0.02 and plain > 0.2
