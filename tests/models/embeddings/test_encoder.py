import json
import shutil

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from dsmstore.errors import InputError, ServiceError, UsageError
from dsmstore.models.embeddings import encoder
from dsmstore.models.embeddings.encoder import load_encoder, recorded_encoder
from dsmstore.resources import Resources
from tests.models.embeddings.models import MOST_TOKENS, VOCABULARY, token_vectors, write_model


@pytest.fixture
def model(tmp_path):
    return write_model(tmp_path / "model")


def unit(vector):
    return vector / np.linalg.norm(vector)


def test_a_vector_is_the_mean_of_the_textbook_transformers_tokens(model):
    texts = {"Sea lion": ["sea", "lion"], "cats": ["cat", "##s"], "animal": ["animal"], "a " * 99: ["a"] * MOST_TOKENS}
    for vector, tokens in zip(load_encoder(model).encode(list(texts)), texts.values(), strict=True):
        assert vector == pytest.approx(unit(token_vectors(model, tokens).mean(0)), abs=0.015)


def test_a_model_may_pool_by_its_first_token(model, write):
    write(
        json.dumps({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}), "model/1_Pooling/config.json"
    )
    expected = unit(token_vectors(model, ["sea", "lion"])[0])
    assert load_encoder(model).encode(["sea lion"])[0] == pytest.approx(expected, abs=0.015)


def test_a_vector_does_not_depend_on_the_other_texts(model):
    random, loaded = np.random.default_rng(0), load_encoder(model)
    texts = ["".join(random.choice(list("abcde "), size)) + "z" for size in random.integers(1, 9, 500)]
    together = loaded.encode(texts, Resources(2, 1 << 30))
    assert np.array_equal(together[::25], np.vstack([loaded.encode([text]) for text in texts[::25]]))
    assert loaded.encode([]).shape == (0, 32)


@pytest.mark.parametrize("opset", [11, 18])
def test_any_architecture_runs_from_an_onnx_file(model, opset):
    random = np.random.default_rng(0)
    table, dense = (random.normal(size=shape).astype(np.float32) for shape in [(len(VOCABULARY), 16), (16, 8)])
    nodes = [helper.make_node("Gather", ["table", "input_ids"], ["x"]), helper.make_node("MatMul", ["x", "w"], ["y"])]
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, None) for name in ("input_ids", "attention_mask")]
    constants = [numpy_helper.from_array(table, "table"), numpy_helper.from_array(dense, "w")]
    graph = helper.make_graph(nodes, "bag", inputs, [helper.make_tensor_value_info("y", 1, None)], constants)
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=8), model / "model.onnx"
    )
    (model / "config.json").write_text('{"model_type": "bag"}')
    assert load_encoder(model).encode(["sea lion"])[0] == pytest.approx(unit((table[1] + table[2]) @ dense), abs=0.01)


def test_a_record_finds_only_the_very_same_model(model):
    record = load_encoder(model).model.record()
    assert recorded_encoder(record).dimensions == 32
    tokenizer = (model / "tokenizer.json").read_text()
    (model / "tokenizer.json").write_text(tokenizer.replace("lion", "puma"))
    assert recorded_encoder(record) is None
    write_model(model, seed=1)
    assert recorded_encoder(record) is None
    shutil.rmtree(model)
    assert recorded_encoder(record) is None
    assert recorded_encoder({"name": "nobody/nothing", "revision": "0" * 40}) is None


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", "cut", "cannot be run"),
        ("tokenizer.json", "{", "cannot be run"),
        ("config.json", "{", "not JSON"),
        ("config.json", '{"model_type": "t5"}', "model.onnx"),
        ("modules.json", '[{"type": "sentence_transformers.models.Dense"}]', "Dense"),
        ("1_Pooling/config.json", '{"pooling_mode_max_tokens": true}', "max_tokens"),
    ],
)
def test_a_model_that_cannot_be_run_is_refused(model, write, file, content, message):
    write(content, f"model/{file}")
    with pytest.raises(InputError, match=message):
        load_encoder(model)


def test_a_mistyped_folder_is_not_looked_for_on_the_hub(tmp_path):
    for typed in (str(tmp_path / "nowhere"), "./nowhere", "nowhere"):
        with pytest.raises(UsageError, match="is no folder"):
            load_encoder(typed)


def test_the_missing_extra_is_named(model, monkeypatch):
    monkeypatch.setattr(encoder, "LIBRARIES", ("not_installed",))
    with pytest.raises(UsageError, match=r"dsmstore\[encoder\]"):
        load_encoder(model)


def test_the_default_model_agrees_with_its_published_onnx_graph(shared):
    try:
        ours, published = load_encoder(), load_encoder("Xenova/all-MiniLM-L6-v2")
    except ServiceError as error:
        pytest.skip(str(error))
    texts = ["violin", "bowed string instrument", "a tax on the sale of goods"]
    vectors = recorded_encoder(ours.model.record()).encode(texts)
    assert (vectors * published.encode(texts)).sum(axis=1).min() > 0.99
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3
