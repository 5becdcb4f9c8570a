"""Writes an ONNX classifier from `x` to `y`, with random weights."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

CLASSES = 10


class Graph:
    def __init__(self) -> None:
        self.nodes: list[tuple[str, tuple[str, ...], dict[str, Any]]] = []
        self.weights: dict[str, Any] = {}
        self.random = np.random.default_rng(0)

    def node(self, op: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append((op, inputs, attributes))
        return f"v{len(self.nodes) - 1}"

    def weight(self, *shape: int) -> str:
        name = f"w{len(self.weights)}"
        self.weights[name] = self.random.standard_normal(shape, "f4") / math.prod(shape[1:]) ** 0.5
        return name

    def conv(self, x: str, inputs: int, outputs: int, kernel: int, **attributes: Any) -> str:
        w = self.weight(outputs, inputs // attributes.get("group", 1), kernel, kernel)
        return self.node("Conv", x, w, self.weight(outputs), pads=[kernel // 2] * 4, **attributes)

    def conv_relu(self, x: str, inputs: int, outputs: int, kernel: int, **attributes: Any) -> str:
        return self.node("Relu", self.conv(x, inputs, outputs, kernel, **attributes))


def residual(graph: Graph, x: str, width: int) -> str:
    y = graph.conv(graph.conv_relu(x, width, width, 3), width, width, 3)
    return graph.node("Relu", graph.node("Add", x, y))


def mobile(graph: Graph, x: str, width: int) -> str:
    wide = 4 * width
    y = graph.conv_relu(graph.conv_relu(x, width, wide, 1), wide, wide, 3, group=wide)
    return graph.node("Add", x, graph.conv(y, wide, width, 1))


def excite(graph: Graph, x: str, width: int) -> str:
    mean = graph.node("GlobalAveragePool", x)
    gate = graph.conv(graph.conv_relu(mean, width, 8, 1), 8, width, 1)
    return graph.node("Mul", x, graph.node("Sigmoid", gate))


def inception(graph: Graph, x: str, width: int) -> str:
    pooled = graph.node("MaxPool", x, kernel_shape=[3, 3], pads=[1] * 4)
    branches = graph.node("Concat", pooled, graph.conv_relu(x, width, width, 3), axis=1)
    return graph.conv_relu(branches, 2 * width, width, 1)


BLOCKS: dict[str, Callable[[Graph, str, int], str]] = {
    block.__name__: block for block in (residual, mobile, excite, inception)
}


def write_network(path: Path, shape: tuple[int, ...], blocks: list[tuple[str, int]]) -> None:
    """Before each block, a strided convolution halves the image and sets the width."""
    from onnx import TensorProto, helper, numpy_helper

    graph, x, inputs = Graph(), "x", shape[1]
    for kind, width in blocks:
        x = BLOCKS[kind](graph, graph.conv_relu(x, inputs, width, 3, strides=[2, 2]), width)
        inputs = width
    features = graph.node("Flatten", graph.node("GlobalAveragePool", x))
    last = graph.node("Gemm", features, graph.weight(CLASSES, inputs), transB=1)

    nodes = [
        helper.make_node(op, inputs, ["y" if f"v{index}" == last else f"v{index}"], **attributes)
        for index, (op, inputs, attributes) in enumerate(graph.nodes)
    ]
    proto = helper.make_graph(
        nodes,
        "network",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, [shape[0], CLASSES])],
        [numpy_helper.from_array(array, name) for name, array in graph.weights.items()],
    )
    model = helper.make_model_gen_version(proto, opset_imports=[helper.make_opsetid("", 17)])
    path.write_bytes(model.SerializeToString())
