"""Writes a fuzzer's first inputs: write_seeds.py TARGET FOLDER."""

import io
import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import helper

LARGEST_MODEL = 4096


def npy_seeds():
    record = [("a", ">i2", (2, 3)), (("title", "é名"), [("c", "<U2")]), ("t", "M8[ns]")]
    for dtype in ["?", "u1", ">f4", "<c16", "S3", "V0", "m8[s]", record]:
        for shape in [(), (0,), (2, 3)]:
            file = io.BytesIO()
            array = np.zeros(shape, dtype, order="F")
            np.lib.format.write_array(file, array, version=(3, 0) if dtype is record else None)
            yield file.getvalue()
            yield repr(np.lib.format.header_data_from_array_1_0(array)).encode()
    yield b"{u'descr': ('<f8', (2147483648L,)), 'fortran_order': False, 'shape': (4294967296, 0)}"


def layout_seeds():
    for pair in [
        b"NCHW,NHWC",
        b"ndhwc,NCDHW16c",
        b"OIHW,OIHW4i16o4i",
        b"NCHW_VECT_C,NCHWc8",
        b"C65536c,C",
        b"A2aB3b,2bBA3a",
    ]:
        yield pair + b",23451"


def pattern_seeds():
    yield b"b (h p) (w q) c -> b (h w) (p q c),232463"
    yield b"... (p c) -> (c ...) () p,21346"
    yield "p 1 é … -> é (p …) 1,1121345".encode()
    yield b"a b -> b a,1123"


def with_constant_inputs(model, case):
    """Networks have all but the first input as initialisers, and only such a model is planned."""
    for index, port in list(enumerate(model.graph.input))[1:]:
        data = case / f"test_data_set_0/input_{index}.pb"
        if data.exists() and port.type.HasField("tensor_type"):
            model.graph.initializer.append(onnx.load_tensor(data))
            model.graph.initializer[-1].name = port.name
    return model


def as_function(model):
    """The same model, with its nodes in a local function."""
    graph = model.graph
    inputs, outputs = ([port.name for port in ports] for ports in (graph.input, graph.output))
    opsets = list(model.opset_import)
    model.functions.append(helper.make_function("local", "F", inputs, outputs, graph.node, opsets))
    model.opset_import.append(helper.make_opsetid("local", 1))
    graph.ClearField("node")
    graph.node.append(helper.make_node("F", inputs, outputs, domain="local"))
    return model


def between_transposes(model):
    """The same nodes, as an exporter that thinks channels last would write them."""
    graph = model.graph
    source, result = graph.input[0], graph.output[0]
    dims = source.type.tensor_type.shape.dim
    perm = [*range(1, len(dims)), 0]
    first = helper.make_node("Transpose", ["source"], [source.name], perm=np.argsort(perm).tolist())
    extents = [dims[axis].dim_value for axis in perm]
    graph.node.insert(0, first)
    graph.node.append(helper.make_node("Transpose", [result.name], ["result"], perm=perm))
    source.CopyFrom(helper.make_tensor_value_info("source", onnx.TensorProto.FLOAT, extents))
    result.CopyFrom(helper.make_empty_tensor_value_info("result"))
    return model


def onnx_seeds():
    cases = sorted(Path(onnx.__file__).parent.glob("backend/test/data/*/*/model.onnx"))
    for index, path in enumerate(cases):
        model = with_constant_inputs(onnx.load(path), path.parent)
        if model.ByteSize() > LARGEST_MODEL:
            continue
        yield model.SerializeToString()
        inputs = model.graph.input
        if index % 20 == 0:
            yield as_function(model).SerializeToString()
        elif index % 4 == 1 and inputs and inputs[0].type.tensor_type.shape.dim:
            yield between_transposes(model).SerializeToString()


SEEDS = {"npy": npy_seeds, "layout": layout_seeds, "pattern": pattern_seeds, "onnx": onnx_seeds}

if __name__ == "__main__":
    seeds, folder = list(SEEDS[sys.argv[1]]()), Path(sys.argv[2])
    folder.mkdir(parents=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(seed)
