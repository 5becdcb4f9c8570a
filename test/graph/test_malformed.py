"""Models that once crashed the loader or the optimiser. The fuzzer found their like."""

import numpy as np
import onnx
import phi_kernels as pk
import pytest
from onnx import helper
from onnx_nets import load, optimized


def parse(graph, opset=20):
    return onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["": {opset}]> net {graph}')


def test_an_unread_input_of_an_unknown_type_is_refused():
    model = parse("(float[2] x, string[2] text) => (y) { y = Relu(x) }")
    with pytest.raises(RuntimeError, match="'text': its type is not supported"):
        load(model)


def test_an_empty_axis_is_cropped_and_resized():
    model = parse("""(float[0, 4] x) => (y)
    <float[4] roi = {0.2, 0, 0.6, 1}, int64[2] sizes = {0, 3}> {
        y = Resize <coordinate_transformation_mode = "tf_crop_and_resize"> (x, roi, "", sizes)
    }""")
    assert load(model).run({"x": np.zeros((0, 4), np.float32)})[0].shape == (0, 3)


def test_an_empty_axis_cannot_be_stretched():
    model = parse('(float[0] x) => (y) <int64[1] sizes = {3}> { y = Resize(x, "", "", sizes) }')
    with pytest.raises(ValueError, match="extent 0 cannot be scaled"):
        load(model).explain()


@pytest.mark.parametrize(
    "nodes",
    [
        'u = Unknown(t) v = RegexFullMatch <pattern = "a"> (u)',
        "v, w = Split <num_outputs = 18014398509481983> (t)",
    ],
)
def test_nodes_that_onnx_cannot_infer_shapes_for_are_kept(nodes, tmp_path):
    model = parse(f"(float[2, 3] x) => (v) {{ s = Transpose(x) t = Transpose(s) {nodes} }}")
    assert optimized(model, tmp_path)[1] == (2, 0)


def test_a_transpose_with_two_outputs_is_kept(tmp_path):
    model = parse("(float[2, 3] x) => (y) { a, b = Transpose(x) y = Relu(b) }")
    assert optimized(model, tmp_path)[0].graph.node == model.graph.node


def test_a_function_may_import_another_opset_where_its_operators_are_the_same():
    def with_function_of(opset):
        model = parse("(float[2] x) => (y) { y = local.F(x) }")
        body, imports = [helper.make_node("Relu", ["x"], ["y"])], [helper.make_opsetid("", opset)]
        model.functions.append(helper.make_function("local", "F", ["x"], ["y"], body, imports))
        model.opset_import.append(helper.make_opsetid("local", 1))
        return pk.Model(model.SerializeToString())

    assert with_function_of(14).run({"x": np.float32([-1, 2])})[0].tolist() == [0, 2]
    with pytest.raises(ValueError, match="Relu in 'F' is of opset 13, and differs"):
        with_function_of(13)
