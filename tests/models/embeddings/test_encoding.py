import json
from pathlib import Path

import numpy as np
import pytest

import dsmstore
from dsmstore.errors import UsageError
from dsmstore.ingestion import encoding
from dsmstore.models.embeddings import encoder
from dsmstore.models.embeddings.encoder import load_encoder
from dsmstore.models.embeddings.pretrained import Pretrained
from dsmstore.models.embeddings.settings import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from tests.models.embeddings.models import write_model


@pytest.fixture
def model(tmp_path):
    return write_model(tmp_path / "model")


@pytest.fixture
def asked_for(model, monkeypatch):
    """The names that would have gone to the hub."""
    names = []
    monkeypatch.setattr(encoding, "load_encoder", lambda name: names.append(name) or load_encoder(model))
    return names


def manifest(store):
    return json.loads((store.path / "manifest.json").read_text())


def test_the_stores_words_and_the_given_terms_are_encoded(zoo, model, write, cli, vectors_of):
    cli("vectors", "encode", zoo.path, "--model", model, "--terms", write("Sea_Lion\nLION\n", "terms.txt"))
    vectors = vectors_of(dsmstore.open(zoo.path), "encoded")
    assert list(vectors) == ["Sea_Lion", "animal", "cat", "hungry", "lion", "stone"]
    texts = ["sea lion", *list(vectors)[1:]]
    assert np.array_equal(list(vectors.values()), load_encoder(model).encode(texts))
    assert manifest(zoo)["embeddings"]["encoded"]["recipe"]["model"]["name"] == str(model)


def test_a_taxonomy_encodes_only_the_labels_that_the_embedding_lacks(zoo, model, monkeypatch):
    zoo.encode(model=model)
    texts, encode = set(), encoder.Encoder.encode

    def spying(self, given, *rest):
        texts.update(given)
        return encode(self, given, *rest)

    monkeypatch.setattr(encoder.Encoder, "encode", spying)
    zoo.taxonomy(["Lion", "animal", "Sea lion"], root="animal")
    assert texts == {"sea lion"}


def test_only_the_commonest_words_are_stored_beside_those_of_isa_pairs(store_of, model, monkeypatch, vectors_of):
    monkeypatch.setattr(encoding, "MOST_WORDS", 1)
    rows = [
        (word, "near", context, 1)
        for word, contexts in {"cat": "ab", "dog": "a", "42": "abc"}.items()
        for context in contexts
    ]
    store = store_of([*rows, ("gnu", "isa", "antelope", 1)])
    store.encode(model=model)
    assert list(vectors_of(store)) == ["antelope", "cat", "gnu"]


def test_encoding_again_keeps_the_model_and_mends_what_is_out_of_date(zoo, model, write, vectors_of):
    zoo.encode(model=model)
    zoo.ingest(write([("gnu-n", "sbj", "run-v", 1)]))
    assert "out of date" in zoo.info()["details"][-1]
    zoo.encode()
    assert "out of date" not in zoo.info()["details"][-1] and "gnu" in vectors_of(zoo)


@pytest.mark.parametrize(
    ("language", "text", "word", "expected"),
    [
        ("en", "Animals such as lions run far. The lion is an animal.\n", "lion", DEFAULT_ENCODER),
        ("fr", "Le lion est un animal. Le chat est un animal.\n", "lion", MULTILINGUAL_ENCODER),
    ],
)
def test_build_encodes_with_a_model_for_the_language(
    tmp_path, write, asked_for, vectors_of, language, text, word, expected
):
    store = dsmstore.build(tmp_path / "s", write(text, "a.txt"), language=language, encode=True)
    assert asked_for == [expected] and {word, "animal"} <= set(vectors_of(store, "encoded"))
    assert not any("out of date" in details for details in store.info()["details"])
    assert store.discover(word, k=1)["hypernym"].to_list() == ["animal"]


def test_build_names_the_missing_extra_before_it_starts(tmp_path, monkeypatch):
    monkeypatch.setattr(encoder, "LIBRARIES", ("not_installed",))
    with pytest.raises(UsageError, match=r"dsmstore\[encoder\]"):
        dsmstore.build(tmp_path / "s", tmp_path / "never-read.txt", encode=True)


def test_a_new_term_is_encoded_when_it_is_asked_about(zoo, model):
    zoo.encode(model=model)
    sea_lion, yeti, animal = load_encoder(model).encode(["sea lion", "yeti", "animal"])
    scores = zoo.score([("Sea_Lion", "animal"), ("yeti-n", "sea lion"), ("yeti", "animal")], "embedding")["embedding"]
    assert scores.to_list() == pytest.approx([sea_lion @ animal, yeti @ sea_lion, yeti @ animal], abs=1e-6)
    assert zoo.sql("SELECT embedding('yeti', 'animal')").item() == scores[2]
    found = zoo.discover("yeti", "embedding", candidates=["animal", "sea lion", "yeti"])
    assert sorted(found["hypernym"]) == ["animal", "sea lion"]


def test_a_model_that_has_changed_never_encodes_new_terms(zoo, model, caplog):
    zoo.encode(model=model)
    write_model(model, seed=1)
    scores = zoo.score([("yeti", "animal"), ("lion", "animal")], "embedding")["embedding"]
    assert scores.is_null().to_list() == [True, False] and "New terms cannot be encoded" in caplog.text


def test_encoding_again_asks_the_hub_for_the_recorded_commit(model, monkeypatch):
    asked = []
    record = {"name": "owner/model", "revision": "a" * 40}

    def fetch(name, revision):
        asked.append((name, revision))
        return Pretrained(name, Path(model), revision)

    monkeypatch.setattr(encoder, "fetch_model", fetch)
    assert encoder.reload_encoder(record).record() == record
    assert asked == [("owner/model", "a" * 40)]


def test_a_model_that_has_changed_on_disk_is_used_only_if_it_is_named(zoo, model, cli):
    cli("vectors", "encode", zoo.path, "--model", model)
    write_model(model, seed=1)
    assert "has changed since" in cli("vectors", "encode", zoo.path, code=3).stderr
    cli("vectors", "encode", zoo.path, "--model", model)
