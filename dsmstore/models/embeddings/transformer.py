"""The ONNX graph of a BERT or an MPNet, made from its weights, since most models are published without one.

Its texts all have the same number of tokens, so it needs no padding and no mask.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from dsmstore.formats.arrays import Array

# MPNet's names for the parts of a layer, as BERT's.
MPNET_NAMES = {
    "attn.q": "self.query",
    "attn.k": "self.key",
    "attn.v": "self.value",
    "attn.o": "output.dense",
    "attention.LayerNorm": "attention.output.LayerNorm",
}
MPNET_BUCKETS, MPNET_FARTHEST = 32, 128


class Transformer:
    """`graph` takes what `inputs` makes of token ids, and gives a vector for each token."""

    def __init__(self, file: Path, config: dict[str, Any]) -> None:
        self._config, self._weights = config, _read_weights(file)
        self._tokens = self._weights["embeddings.word_embeddings.weight"]
        first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        self._positions = self._weights["embeddings.position_embeddings.weight"][first:]
        self._token_type = self._weights.get("embeddings.token_type_embeddings.weight", np.zeros(1, np.float32))[0]
        self._relative_bias = self._weights.get("encoder.relative_attention_bias.weight")
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def inputs(self, ids: Array) -> dict[str, Array]:
        """Build the graph's inputs from a matrix of token ids, which has a row for each text."""
        length = ids.shape[1]
        inputs = {"embedded": self._tokens[ids] + (self._positions[:length] + self._token_type)}
        if self._relative_bias is not None:
            inputs["attention_bias"] = self._relative_bias[_buckets(length)].transpose(2, 0, 1)[None].copy()
        return inputs

    def graph(self) -> onnx.ModelProto:
        """Build the ONNX graph. Call this only once, since the weights are moved into the graph."""
        hidden = self._normalized("embedded", "embeddings")
        for layer in range(self._config["num_hidden_layers"]):
            hidden = self._layer(hidden, f"encoder.layer.{layer}")
        inputs = [_floats(name) for name in self.inputs(np.zeros((1, 1), int))]
        graph = helper.make_graph(self._nodes, "transformer", inputs, [_floats(hidden)], self._constants)
        self._weights, self._constants = {}, []
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)

    def _layer(self, hidden: str, layer: str) -> str:
        heads = [self._dense(hidden, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        bias = [] if self._relative_bias is None else ["", "", "attention_bias"]
        attended = self._fused("MultiHeadAttention", *heads, *bias, num_heads=self._config["num_attention_heads"])
        hidden = self._residual(attended, hidden, f"{layer}.attention.output")
        inner = self._fused("Gelu", self._dense(hidden, f"{layer}.intermediate.dense"))
        return self._residual(inner, hidden, f"{layer}.output")

    def _residual(self, branch: str, trunk: str, name: str) -> str:
        return self._normalized(self._node("Add", self._dense(branch, f"{name}.dense"), trunk), name)

    def _normalized(self, hidden: str, name: str) -> str:
        affine = self._affine(f"{name}.LayerNorm")
        return self._node("LayerNormalization", hidden, *affine, epsilon=self._config["layer_norm_eps"])

    def _dense(self, hidden: str, name: str) -> str:
        weight, bias = self._affine(name)
        return self._node("Add", self._node("MatMul", hidden, weight), bias)

    def _affine(self, name: str) -> list[str]:
        names = [f"{name}.weight", f"{name}.bias"]
        self._constants += [numpy_helper.from_array(self._weights[each].T, each) for each in names]
        return names

    def _fused(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self._node(operator, *inputs, domain="com.microsoft", **attributes)

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}.{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output


def _floats(name: str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, None)


def _read_weights(file: Path) -> dict[str, Array]:
    weights = {}
    with safe_open(file, "numpy") as tensors:
        for stored in tensors.keys():  # noqa: SIM118 (it is no dict)
            name = stored.split(".", 1)[1] if stored.startswith(("bert.", "roberta.", "mpnet.")) else stored
            for theirs, ours in {**MPNET_NAMES, ".gamma": ".weight", ".beta": ".bias"}.items():
                name = name.replace(theirs, ours)
            weights[name] = tensors.get_tensor(stored).astype(np.float32, copy=False)
    return weights


def _buckets(length: int) -> Array:
    """Return MPNet's relative-position bucket for each pair of tokens. Long distances share wider buckets."""
    offset = np.arange(length) - np.arange(length)[:, None]
    distance, half, exact = np.abs(offset), MPNET_BUCKETS // 2, MPNET_BUCKETS // 4
    growth = np.log2(np.maximum(distance, exact) / exact) / np.log2(MPNET_FARTHEST / exact)
    far = np.minimum(exact + (growth * (half - exact)).astype(int), half - 1)
    buckets: Array = np.where(distance < exact, distance, far) + half * (offset > 0)
    return buckets
