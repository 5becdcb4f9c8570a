"""Builds small ONNX models, and runs them here and in ONNX Runtime."""

import re

import numpy as np
import onnx
import onnxruntime
import phi_kernels as pk
from onnx import helper, numpy_helper

MODES = [{}, {"passes": False}, {"layout": "NCHW"}, {"layout": "NCHW", "passes": False}]


class Net:
    """`net.Conv(x, w, pads=...)` adds a node. Arrays and lists become initialisers."""

    def __init__(self, opset=17, seed=0):
        self.opset = opset
        self.rng = np.random.default_rng(seed)
        self.nodes, self.inputs, self.initializers, self.feeds = [], [], [], {}

    def random(self, *shape, scale=1.0):
        return np.asarray(self.rng.standard_normal(shape) * scale, np.float32)

    def input(self, *shape, declared=None, value=None):
        name = f"x{len(self.inputs) or ''}"
        self.feeds[name] = self.random(*shape) if value is None else value
        dtype = helper.np_dtype_to_tensor_dtype(self.feeds[name].dtype)
        declared = declared or self.feeds[name].shape
        self.inputs.append(helper.make_tensor_value_info(name, dtype, declared))
        return name

    def name(self, value):
        if isinstance(value, str):
            return value
        array = np.asarray(value, np.float32 if isinstance(value, float) else None)
        self.initializers.append(numpy_helper.from_array(array, f"c{len(self.initializers)}"))
        return self.initializers[-1].name

    def __getattr__(self, op):
        def add(*inputs, outputs=1, **attributes):
            names = [f"v{len(self.nodes)}_{index}" for index in range(outputs)]
            self.nodes.append(helper.make_node(op, map(self.name, inputs), names, **attributes))
            return names[0] if outputs == 1 else names

        return add

    def conv(self, x, inputs, outputs, size=3, rank=2, group=1, **attributes):
        shape = (outputs, inputs // group, *[size] * rank)
        weights = self.random(*shape, scale=np.prod(shape[1:]) ** -0.5)
        attributes.setdefault("pads", [size // 2] * 2 * rank)
        return self.Conv(x, weights, self.random(outputs), group=group, **attributes)

    def batch_norm(self, x, channels):
        scale, bias, mean, deviation = self.random(4, channels)
        return self.BatchNormalization(x, scale, bias, mean, deviation**2 + 0.5)

    def model(self, *outputs):
        declared = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self.nodes, "net", self.inputs, declared, self.initializers)
        domains = {node.domain for node in self.nodes} | {""}
        opsets = [helper.make_opsetid(name, 1 if name else self.opset) for name in sorted(domains)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
        return onnx.shape_inference.infer_shapes(model)


def load(model, **options):
    return pk.Model(model.SerializeToString(), **options)


def reference(model, feeds):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds)


def assert_close(actual, expected):
    for got, wanted in zip(actual, expected, strict=True):
        assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype)
        largest = np.abs(wanted).max(initial=1)
        np.testing.assert_allclose(got, wanted, rtol=1e-4, atol=1e-4 * largest)


def check(net, *outputs):
    """Compares every mode with ONNX Runtime, and returns the default mode's model."""
    model = net.model(*outputs)
    expected = reference(model, net.feeds)
    for mode in reversed(MODES):
        loaded = load(model, **mode)
        assert_close(loaded.run(net.feeds), expected)
    return loaded


def kernels(model):
    """The kernel of each step."""
    return [line.split()[1] for line in model.explain().splitlines()[1:-1]]


def transposes_left(model):
    return int(re.search(r"transposes left: (\d+)", model.explain())[1])


def optimized(model, folder):
    """The model without its needless Transposes, and their counts before and after."""
    onnx.save(model, folder / "in.onnx")
    counts = pk.optimize(folder / "in.onnx", folder / "out.onnx")
    result = onnx.load(folder / "out.onnx")
    assert sum(node.op_type == "Transpose" for node in result.graph.node) == counts[1]
    assert result.opset_import == model.opset_import
    assert (result.graph.input, result.graph.output) == (model.graph.input, model.graph.output)
    return result, counts
