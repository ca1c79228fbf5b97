"""Writes a tuned network as the files that dsmstore runs: an ONNX graph in small integers, a tokenizer and heads."""

import hashlib
import json

import numpy as np
import onnx
import wordfreq
from onnx import TensorProto, helper, numpy_helper
from safetensors.torch import save_file

from dsmstore.models.embeddings.quantize import quantize
from dsmstore.models.embeddings.transformer import Transformer
from dsmstore.models.prior import FILES
from dsmstore.models.prior.encoder import MOST_TOKENS, encode
from training.prior.encoder import TERMHOOD_SCALE
from training.prior.network import base_folder

# The largest integer in each kind of weight. Fewer levels than a byte has make the wheel smaller.
LAYER_LEVELS, WORD_LEVELS = 63, 23
CLASSES = 3000


def export(network, examples, work):
    weights = network.base_weights()
    save_file({name: value.contiguous() for name, value in weights.items()}, work / "model.safetensors")
    model = Transformer(work / "model.safetensors", json.loads((base_folder() / "config.json").read_text())).graph()
    quantize(model, LAYER_LEVELS)
    _look_up_tokens(model.graph, {name: value.numpy() for name, value in network.fixed.items()})
    onnx.save(model, FILES / "encoder.onnx")

    heads = {name: np.vstack([head.weight.detach().T, head.bias.detach()]) for name, head in network.heads.items()}
    heads["termhood"] *= TERMHOOD_SCALE
    np.savez(FILES / "heads.npz", **{name: head.astype(np.float16) for name, head in heads.items()})

    tokenizer = json.loads((base_folder() / "tokenizer.json").read_text())
    tokenizer["post_processor"]["single"].pop()  # [SEP], which the tuned model does not read
    (FILES / "tokenizer.json").write_text(json.dumps(tokenizer, separators=(",", ":")))
    (FILES / "version.txt").write_text(hashlib.sha256((FILES / "encoder.onnx").read_bytes()).hexdigest()[:16] + "\n")

    labels = _common_classes(examples)
    vectors = encode(labels).vectors
    integers = np.rint(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)
    np.savez_compressed(FILES / "classes.npz", labels=labels, vectors=integers)


def _common_classes(examples):
    """Common words that have many terms below them, and are stated as hypernyms most often."""
    children, descendants = examples.parent.sum(axis=0), examples.ancestor.sum(axis=0)
    stated = np.bincount(examples.stated[:, 1], minlength=len(examples.texts))
    rows = np.flatnonzero((children >= 3) & (examples.termhood > 0.5))
    zipf = np.array(
        [wordfreq.zipf_frequency(examples.texts[row], "en") - 1.5 * examples.texts[row].count(" ") for row in rows]
    )
    merit = np.log1p(descendants[rows]) + 2 * np.log1p(stated[rows]) + 1.5 * np.minimum(zipf, 4.5)
    return [examples.texts[row] for row in rows[np.argsort(-merit, kind="stable")[:CLASSES]]]


def _look_up_tokens(graph, tables):
    """Make the graph take token ids. `Transformer` made one that takes the tokens' vectors, named `embedded`."""
    words = tables["embeddings.word_embeddings.weight"]
    steps = np.abs(words).max(axis=1, keepdims=True) / WORD_LEVELS
    positions = tables["embeddings.position_embeddings.weight"][:MOST_TOKENS]
    constants = {
        "word_integers": np.rint(words / steps).astype(np.int8),
        "word_steps": steps.astype(np.float32),
        "positions": positions + tables["embeddings.token_type_embeddings.weight"][0],
        "zero": np.array([0]),
    }
    nodes = [
        helper.make_node("Gather", ["word_integers", "input_ids"], ["integers"]),
        helper.make_node("Cast", ["integers"], ["floats"], to=TensorProto.FLOAT),
        helper.make_node("Gather", ["word_steps", "input_ids"], ["steps"]),
        helper.make_node("Mul", ["floats", "steps"], ["words"]),
        helper.make_node("Shape", ["input_ids"], ["length"], start=1),
        helper.make_node("Slice", ["positions", "zero", "length"], ["places"]),
        helper.make_node("Add", ["words", "places"], ["embedded"]),
        *graph.node,
    ]
    graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in constants.items())
    graph.ClearField("node")
    graph.node.extend(nodes)
    graph.ClearField("input")
    graph.input.append(helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"]))
