"""`optimize`: standard ONNX without the needless Transposes."""

import numpy as np
import onnx
import phi_kernels as pk
import pytest
from onnx import helper
from onnx_nets import Net, assert_close, check, optimized, reference, transposes_left

TO_LAST, TO_FIRST = [0, 2, 3, 1], [0, 3, 1, 2]


def counts_of(model, feeds, folder):
    expected = reference(model, feeds)
    # The checker wants a rank, which the shape inference of old opsets does not always find.
    model.graph.output[0].type.CopyFrom(helper.make_tensor_type_proto(1, [None] * expected[0].ndim))
    result, counts = optimized(model, folder)
    onnx.checker.check_model(result, full_check=True)
    assert_close(reference(result, feeds), expected)
    assert optimized(result, folder)[1] == (counts[1], counts[1])
    return counts


def tensorflow_style(net):
    """Channels last, with Transposes around each layer."""

    def layer(function, x, *arguments, **attributes):
        y = function(net.Transpose(x, perm=TO_FIRST), *arguments, **attributes)
        return net.Transpose(y, perm=TO_LAST)

    x = net.input(2, 8, 10, 3, declared=["n", "h", "w", 3])
    pads = [0, 1, 0, 0, 0, 0, 2, 0]
    x = net.Pad(x, pads) if net.opset >= 11 else net.Pad(x, pads=pads)
    x = net.Relu(net.Add(layer(net.conv, x, 3, 6), net.random(6)))
    y = net.Mul(layer(net.batch_norm, layer(net.conv, x, 6, 6), 6), net.random(1, 1, 1, 6))
    y = net.Concat(net.Add(x, y), net.Sigmoid(x), axis=-1)
    y = layer(net.MaxPool, y, kernel_shape=[2, 2])
    y = (
        net.Slice(y, [0, 1], [9, 5])
        if net.opset >= 10
        else net.Slice(y, starts=[0, 1], ends=[9, 5])
    )
    y = layer(net.conv, y, 12, 4)
    if net.opset >= 18:
        return net.ReduceMean(y, [1, 2], keepdims=0)
    return net.ReduceMean(y, axes=[1, 2], keepdims=0)


@pytest.mark.parametrize("opset", [9, 11, 13, 18])
def test_a_tensorflow_model_keeps_one_transpose(opset, tmp_path):
    net = Net(opset)
    y = tensorflow_style(net)
    assert transposes_left(check(net, y)) == 0
    assert counts_of(net.model(y), net.feeds, tmp_path) == (10, 1)


@pytest.mark.parametrize("ir_version", [3, 8])
def test_initialisers_listed_as_inputs_stay_inputs(ir_version, tmp_path):
    net = Net(9)
    model = net.model(tensorflow_style(net))
    model.ir_version = ir_version
    for tensor in model.graph.initializer:
        model.graph.input.append(helper.make_tensor_value_info(tensor.name, 1, tensor.dims))
    assert counts_of(model, net.feeds, tmp_path) == (10, 1)


def test_an_unknown_operator_is_a_barrier(tmp_path):
    net = Net()
    y = net.Hardmax(net.Transpose(net.input(2, 3, 4, 5), perm=TO_LAST))
    y = net.Transpose(net.Relu(net.Transpose(y, perm=TO_FIRST)), perm=TO_LAST)
    assert counts_of(net.model(y), net.feeds, tmp_path) == (3, 1)


def test_transposes_go_where_shapes_are_unknown(tmp_path):
    net = Net()
    y = net.Mystery(net.input(2, 3, 4, 5), domain="vendor", level=3)
    y = net.Transpose(net.Relu(net.Transpose(y, perm=TO_FIRST)), perm=TO_LAST)
    result, counts = optimized(net.model(y), tmp_path)
    assert counts == (2, 0)
    assert [node.op_type for node in result.graph.node] == ["Mystery", "Relu"]
    assert result.graph.node[0] == net.nodes[0]


def test_what_a_subgraph_reads_keeps_its_name_and_layout(tmp_path):
    net = Net()
    inner = net.Relu(net.Transpose(net.input(4, 4, 4, 4), perm=TO_LAST))
    branches = {
        f"{name}_branch": helper.make_graph(
            [helper.make_node(op, [inner], [name])],
            name,
            [],
            [helper.make_tensor_value_info(name, 1, None)],
        )
        for name, op in [("then", "Neg"), ("else", "Exp")]
    }
    model = net.model(net.Transpose(inner, perm=TO_FIRST), net.If(np.array(True), **branches))
    result, counts = optimized(model, tmp_path)
    assert counts == (2, 1)
    assert_close(reference(result, net.feeds), reference(model, net.feeds))


def test_an_output_that_turns_out_to_be_the_input(tmp_path):
    net = Net()
    y = net.Transpose(net.Transpose(net.input(2, 3)))
    assert counts_of(net.model(y), net.feeds, tmp_path) == (2, 0)


def test_external_data_is_written_into_the_result(tmp_path):
    net = Net()
    model = net.model(tensorflow_style(net))
    expected = reference(model, net.feeds)
    onnx.save(model, tmp_path / "in.onnx", save_as_external_data=True, size_threshold=0)
    pk.optimize(tmp_path / "in.onnx", tmp_path / "out.onnx")
    result = onnx.load(tmp_path / "out.onnx", load_external_data=False)
    assert_close(reference(result, net.feeds), expected)


def test_a_failure_leaves_the_destination(tmp_path):
    (tmp_path / "in.onnx").write_text("not a model")
    (tmp_path / "out.onnx").write_text("precious")
    with pytest.raises(ValueError, match="damaged"):
        pk.optimize(tmp_path / "in.onnx", tmp_path / "out.onnx")
    assert (tmp_path / "out.onnx").read_text() == "precious"
