"""Rewrites an ONNX graph to multiply by its weights in 8-bit integers, which is several times as fast.

ONNX Runtime's own quantizer scales a whole batch alike, so a text's vector would depend on the texts beside it. Here
each token has a scale of its own, and so has each column of a weight matrix.
"""

import numpy as np
import onnx
from onnx import helper, numpy_helper

from dsmstore.formats.arrays import Array

LEVELS = 127
TINY = np.float32(1e-20)


def quantize(model: onnx.ModelProto, weight_levels: int = LEVELS) -> None:
    """Change the model in place. Its weights become integers from -`weight_levels` to `weight_levels`."""
    graph = model.graph
    constants = {tensor.name: tensor for tensor in graph.initializer}
    opset = next(entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx"))
    added: dict[str, Array] = {
        "int8.step": np.array(1 / LEVELS, np.float32),
        "int8.zero": np.array(128, np.uint8),
        "int8.tiny": np.array(TINY),
        "int8.axes": np.array([-1]),
    }
    nodes: list[onnx.NodeProto] = []
    quantized = set()
    for node in graph.node:
        weight = constants.get(node.input[1]) if node.op_type == "MatMul" else None
        if weight is None or len(weight.dims) != 2 or weight.data_type != onnx.TensorProto.FLOAT:
            nodes.append(node)
            continue
        rows, product = node.input[0], node.output[0]
        if rows not in quantized:
            quantized.add(rows)
            nodes += _quantize_rows(rows, opset)
        matrix = numpy_helper.to_array(weight)
        steps = np.maximum(np.abs(matrix).max(axis=0), TINY) / np.float32(weight_levels)
        added |= {f"{product}.weight": np.rint(matrix / steps).astype(np.int8), f"{product}.steps": steps}
        factors = [f"{rows}.int8", f"{product}.weight", "int8.step", f"{product}.steps", "int8.zero"]
        nodes.append(helper.make_node("MatMulIntegerToFloat", factors, [f"{product}.unit"], domain="com.microsoft"))
        nodes.append(helper.make_node("Mul", [f"{product}.unit", f"{rows}.scale"], [product]))

    used = {name for node in nodes for name in node.input}
    replaced = {name for node in graph.node for name in node.input} - used
    for index in reversed(range(len(graph.initializer))):
        if graph.initializer[index].name in replaced:
            del graph.initializer[index]
    graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in added.items())
    graph.ClearField("node")
    graph.node.extend(nodes)
    if all(entry.domain != "com.microsoft" for entry in model.opset_import):
        model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def _quantize_rows(rows: str, opset: int) -> list[onnx.NodeProto]:
    """Return ONNX nodes that quantise each row: `.scale` is from its largest magnitude, and `.int8` the scaled row."""
    if opset >= 18:
        largest = helper.make_node("ReduceMax", [f"{rows}.abs", "int8.axes"], [f"{rows}.max"])
    else:
        largest = helper.make_node("ReduceMax", [f"{rows}.abs"], [f"{rows}.max"], axes=[-1])
    return [
        helper.make_node("Abs", [rows], [f"{rows}.abs"]),
        largest,
        helper.make_node("Max", [f"{rows}.max", "int8.tiny"], [f"{rows}.scale"]),
        helper.make_node("Div", [rows, f"{rows}.scale"], [f"{rows}.scaled"]),
        helper.make_node("QuantizeLinear", [f"{rows}.scaled", "int8.step", "int8.zero"], [f"{rows}.int8"]),
    ]
