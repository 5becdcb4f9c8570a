"""Input past the limits of docs/limits.md is refused at once, under a cap on memory and time."""

import struct

import numpy as np
import onnx
import pytest
from caps import refusal, run_capped
from graph.onnx_nets import Net
from onnx import helper


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("pk.rearrange(np.zeros(1), '(' * 10**7)", "at most 4096 bytes"),
        ("pk.rearrange(np.zeros(1), 'a -> a' + ' 1' * 64)", "at most 64 axes"),
        ("pk.transform(np.zeros(1), 'C', 'C' + '1c' * 10**7)", "at most 256 characters"),
        ("pk.transform(np.zeros(1), 'C', 'C65536c65536c')", "hold over 65536"),
    ],
)
def test_strings(call, cause):
    assert cause in refusal(call)


def npy_file(descr="'u1'", shape="()", length=None):
    text = f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}".encode()
    return b"\x93NUMPY\2\0" + struct.pack("<I", length or len(text)) + text + bytes(64)


NPY_FILES = {
    "over the limit of 4194304": npy_file(length=2**32 - 1),
    "truncated: it ends before": npy_file(length=2**22),
    "holds 64 of 1099511627776 bytes": npy_file(shape=(2**20, 2**20)),
    "holds 64 of 2199023255552 bytes": npy_file(descr=f"'V{2**41}'"),
    "overflows": npy_file(shape=(2**32, 2**32)),
    "at most 64 axes": npy_file(shape=(1,) * 500_000),
    "less nesting": npy_file(descr="[" * 10**6),
}


@pytest.mark.parametrize("cause", NPY_FILES)
def test_npy_files(cause, tmp_path):
    path = tmp_path / "in.npy"
    path.write_bytes(NPY_FILES[cause])
    assert cause in refusal(f"pk.transpose_file('{path}', '{path}')")


def bare_model(nodes, inputs=(), initializers=(), functions=()):
    """Its output is `y`. ONNX's shape inference would not survive some of these."""
    outputs = [helper.make_empty_tensor_value_info("y")]
    graph = helper.make_graph(nodes, "net", inputs, outputs, initializers)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("local", 1)]
    return helper.make_model(graph, opset_imports=opsets, functions=functions)


def call(level, source="x", result="y", **attributes):
    return helper.make_node(f"F{level}", [source], [result], domain="local", **attributes)


def nested_functions(levels, body, innermost=None, first_call=None):
    """Function i has the nodes body(i + 1)."""
    opsets = bare_model([]).opset_import
    bodies = [body(level + 1) for level in range(levels)]
    bodies.append(innermost or [helper.make_node("Relu", ["x"], ["y"])])
    functions = [
        helper.make_function("local", f"F{level}", ["x"], ["y"], nodes, opsets, ["a"])
        for level, nodes in enumerate(bodies)
    ]
    first_call = first_call or call(0)
    x = helper.make_tensor_value_info(first_call.input[0], 1, [2])
    return bare_model([first_call], [x], functions=functions)


def twice(level):
    return [call(level, result="t"), call(level, source="t")]


def referring(node, name, kind):
    node.attribute.append(onnx.AttributeProto(name=name, ref_attr_name="a", type=kind))
    return node


def one_tensor_many_times():
    constants = [helper.make_node("Constant", [], [f"c{at}"]) for at in range(2000)]
    body = [referring(node, "value", onnx.AttributeProto.TENSOR) for node in constants]
    tensor = onnx.numpy_helper.from_array(np.zeros(2**20, np.uint8))
    return nested_functions(0, None, body, call(0, a=tensor))


def doubling_graph_argument(level):
    branches = helper.make_node("If", ["x"], ["y"])
    for name in ("then_branch", "else_branch"):
        referring(branches, name, onnx.AttributeProto.GRAPH)
    return [call(level, a=helper.make_graph([branches], "argument", [], []))]


def claimed_tensor():
    return bare_model([], initializers=[onnx.TensorProto(name="y", data_type=1, dims=[2**40])])


def many_attributes():
    return bare_model([helper.make_node("Relu", [], ["y"], **{f"a{i}": i for i in range(257)})])


def nested_graphs():
    model = bare_model([])
    graph = model.graph
    for _ in range(40):
        graph = graph.node.add(op_type="If").attribute.add(name="then_branch").g
    graph.name = "innermost"
    return model


ONNX_FILES = {
    "exponential calls": (lambda: nested_functions(60, twice), "expand to over 1024 MiB"),
    "repeated attribute": (one_tensor_many_times, "expand to over 1024 MiB"),
    "repeated name": (
        lambda: nested_functions(11, twice, first_call=call(0, source="x" * 2**20)),
        "expand to over 1024 MiB",
    ),
    "doubling argument": (lambda: nested_functions(40, doubling_graph_argument), "passed as 'a'"),
    "deep calls": (lambda: nested_functions(9000, lambda i: [call(i)]), "more than 64 deep"),
    "deep graphs": (nested_graphs, "damaged"),
    "missing data": (claimed_tensor, "0 bytes do not fill shape [1099511627776]"),
    "attributes": (many_attributes, "257 attributes, over the limit of 256"),
    "rank": (
        lambda: bare_model([], [helper.make_tensor_value_info("y", 1, [1] * 65)]),
        "'y' has 65 axes",
    ),
}


def assert_refused_by_both(path, cause, **caps):
    assert cause in refusal(f"pk.Model('{path}')", **caps)
    assert cause in refusal(f"pk.optimize('{path}', '{path}')", **caps)


@pytest.mark.parametrize("name", ONNX_FILES)
def test_onnx_files(name, tmp_path):
    make, cause = ONNX_FILES[name]
    (tmp_path / "net.onnx").write_bytes(make().SerializeToString())
    assert_refused_by_both(tmp_path / "net.onnx", cause)


def test_functions_within_the_limits_are_inlined(tmp_path):
    path = tmp_path / "net.onnx"
    for model in [nested_functions(10, twice), nested_functions(63, lambda i: [call(i)])]:
        onnx.save(model, path)
        assert (
            run_capped(f"print(*pk.Model('{path}').run({{'x': np.float32([-1, 2])}}))") == "[0. 2.]"
        )


def test_too_many_nodes(tmp_path):
    # Protobuf merges messages that follow each other.
    more = onnx.ModelProto(graph=onnx.GraphProto(node=[onnx.NodeProto()] * 1001))
    data = bare_model([]).SerializeToString() + more.SerializeToString() * 1000
    (tmp_path / "net.onnx").write_bytes(data)
    assert_refused_by_both(tmp_path / "net.onnx", "at most 1000000 nodes", megabytes=512)


def test_a_file_too_large_or_shorter_than_it_claims(tmp_path):
    path = tmp_path / "net.onnx"
    path.write_bytes(b"\x12\xf0\xff\xff\xff\x07a name of 2 GiB")
    assert_refused_by_both(path, "damaged")
    with path.open("wb") as file:
        file.truncate(2**31)
    assert_refused_by_both(path, "under 2 GiB")


@pytest.mark.parametrize(
    ("file_bytes", "tensors", "tensor_bytes", "length", "cause"),
    [
        (16, 1, 2**40, 2**40, "cut short"),
        (2**32, 1, 16, None, "4294967296 bytes do not fill shape [16]"),
        (2**20, 10_000, 2**20, 2**20, "claim over 4 times"),
    ],
)
def test_external_data(file_bytes, tensors, tensor_bytes, length, cause, tmp_path):
    with (tmp_path / "net.data").open("wb") as file:
        file.truncate(file_bytes)
    model = bare_model([])
    for number in range(tensors):
        tensor = model.graph.initializer.add(name=f"w{number}", data_type=2, dims=[tensor_bytes])
        tensor.data_location = onnx.TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="net.data")
        if length:
            tensor.external_data.add(key="length", value=str(length))
    (tmp_path / "net.onnx").write_bytes(model.SerializeToString())
    assert_refused_by_both(tmp_path / "net.onnx", cause)


def zeros(net, *shape):
    return net.ConstantOfShape(list(shape))


HUGE_CONSTANTS = {
    "fill": lambda net: zeros(net, 2**20, 2**20),
    "range": lambda net: net.Range(0, 2**40, 1),
    "broadcast": lambda net: net.Add(zeros(net, 2**20, 1), zeros(net, 2**20)),
    "pad": lambda net: net.Pad(net.input(2), [0, 2**40], mode="edge"),
    "resize": lambda net: net.Resize(net.input(2), "", "", [2**40]),
    "product": lambda net: net.MatMul(*[zeros(net, 2900, 2900)] * 2),
    "convolution": lambda net: net.Conv(zeros(net, 1, 1, 2**21), zeros(net, 1, 1, 2**20)),
    "pool": lambda net: net.MaxPool(zeros(net, 1, 1, 2**21), kernel_shape=[2**20]),
    "from a shape": lambda net: net.ConstantOfShape(net.Mul(net.Shape(net.input(2)), 2**40)),
}


@pytest.mark.parametrize("name", HUGE_CONSTANTS)
def test_a_small_file_cannot_fold_huge_constants(name, tmp_path):
    net = Net()
    onnx.save(net.model(HUGE_CONSTANTS[name](net)), tmp_path / "net.onnx")
    message = refusal(f"pk.Model('{tmp_path}/net.onnx').explain()")
    assert message.startswith("MemoryError") and "constants takes over 1024 MiB" in message


def test_a_list_of_extents_is_no_longer_than_a_rank(tmp_path):
    nodes = [
        helper.make_node("Range", ["zero", "many", "one"], ["axes"]),
        helper.make_node("Unsqueeze", ["one", "axes"], ["y"]),
    ]
    numbers = {"zero": 0, "one": 1, "many": 10**6}
    constants = [helper.make_tensor(name, 7, [], [value]) for name, value in numbers.items()]
    onnx.save(bare_model(nodes, initializers=constants), tmp_path / "net.onnx")
    assert "'axes' has 1000000 values" in refusal(f"pk.Model('{tmp_path}/net.onnx')")
