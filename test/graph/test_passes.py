"""What the passes must keep, and what they must remove."""

import numpy as np
import pytest
from onnx_nets import (
    MODES,
    Net,
    assert_close,
    check,
    kernels,
    load,
    optimized,
    reference,
    transposes_left,
)

EQUAL_AND_UNEQUAL = [(1, 4, 4, 4), (2, 3, 5, 7)]
TO_LAST, TO_FIRST = [0, 2, 3, 1], [0, 3, 1, 2]


@pytest.mark.parametrize("shape", EQUAL_AND_UNEQUAL)
@pytest.mark.parametrize("operator", ["Mul", "Add", "Sub", "Div"])
def test_constants_broadcast_as_written(shape, operator):
    _, channels, _, width = shape
    for dims in [(1,), (width,), (channels, 1, 1), (1, 1, channels, 1, 1)]:
        net = Net()
        y = net.conv(net.input(*shape), channels, channels)
        check(net, getattr(net, operator)(y, net.random(*dims) ** 2 + 1))


def test_reshape_and_shape_see_the_models_own_axes():
    net = Net()
    y = net.conv(net.input(1, 3, 20, 20), 3, 20)
    check(net, net.Reshape(y, [1, 800, 10]), net.Shape(net.conv(y, 20, 7)))


@pytest.mark.parametrize("mode", MODES)
def test_softmax_at_opset_12_flattens(mode):
    net = Net(12)
    model = load(net.model(net.Softmax(net.conv(net.input(1, 3, 4, 5), 3, 3), axis=1)), **mode)
    assert model.run(net.feeds)[0].sum() == pytest.approx(1)


def test_transposes_compose(tmp_path):
    net = Net()
    y = net.Transpose(net.Transpose(net.input(2, 3, 4), perm=[1, 0, 2]), perm=[0, 2, 1])
    model = check(net, y)
    assert kernels(model) == ["transpose"]
    assert "by [1, 2, 0]" in model.explain()
    [node] = optimized(net.model(y), tmp_path)[0].graph.node
    assert node.attribute[0].ints == [1, 2, 0]


@pytest.mark.parametrize("shape", EQUAL_AND_UNEQUAL)
def test_a_value_with_users_in_both_layouts_is_also_an_output(shape):
    net = Net()
    y = net.Relu(net.conv(net.input(*shape), shape[1], 4))
    check(net, y, net.conv(y, 4, 4), net.Flatten(y), net.Sigmoid(net.Transpose(y, perm=TO_LAST)))


@pytest.mark.parametrize("mode", MODES)
def test_one_model_takes_several_shapes(mode):
    net = Net()
    y = net.conv(net.input(1, 3, 8, 10, declared=["n", 3, "h", "w"]), 3, 8)
    rows = net.Unsqueeze(net.Mul(net.Gather(net.Shape(y), 2), 4), [0])
    model = net.model(net.Reshape(y, net.Concat([0], rows, [-1], axis=0)))
    loaded = load(model, **mode)
    for shape in [(1, 3, 8, 10), (1, 3, 12, 6), (5, 3, 8, 10), (1, 3, 8, 10)]:
        feeds = {"x": net.random(*shape)}
        assert_close(loaded.run(feeds), reference(model, feeds))


def resnet(net, x, rank=2):
    x = net.Relu(net.batch_norm(net.conv(x, 3, 8, rank=rank), 8))
    x = net.MaxPool(x, kernel_shape=[2] * rank, strides=[2] * rank)
    y = net.conv(net.Relu(net.conv(x, 8, 4, 1, rank)), 4, 16, rank=rank)
    return net.Relu(net.Add(net.batch_norm(y, 16), net.conv(x, 8, 16, 1, rank)))


def mobilenet(net, x):
    x = net.Clip(net.conv(x, 3, 16), 0.0, 6.0)
    y = net.HardSwish(net.conv(net.conv(x, 16, 32, 1), 32, 32, group=32))
    return net.Add(x, net.conv(y, 32, 16, 1))


def convnext(net, x):
    x = net.conv(x, 3, 16)
    y = net.Transpose(net.conv(x, 16, 16, 7, group=16), perm=TO_LAST)
    y = net.LayerNormalization(y, *net.random(2, 16))
    y = net.Add(net.random(64), net.MatMul(y, net.random(16, 64)))
    y = net.Mul(net.Mul(y, net.Add(net.Erf(net.Div(y, 2**0.5)), 1.0)), 0.5)
    y = net.Transpose(net.Add(net.random(16), net.MatMul(y, net.random(64, 16))), perm=TO_FIRST)
    return net.Add(net.Mul(net.random(16, 1, 1), y), x)


@pytest.mark.parametrize("channels_last", [False, True])
@pytest.mark.parametrize(
    ("body", "rank", "others"),
    [
        (resnet, 2, {"max_pool"}),
        (lambda net, x: resnet(net, x, 3), 3, {"max_pool", "conv3d"}),
        (mobilenet, 2, set()),
        (convnext, 2, {"layer_norm"}),
    ],
)
def test_networks_move_only_their_input_and_fuse_the_rest(body, rank, others, channels_last):
    net, extents = Net(), [6, 8, 10][:rank]
    if channels_last:
        x = net.Transpose(net.input(2, *extents, 3), perm=[0, rank + 1, *range(1, rank + 1)])
    else:
        x = net.input(2, 3, *extents)
    pooled = net.Flatten(net.GlobalAveragePool(body(net, x)))
    model = check(net, net.Gemm(pooled, net.random(5, 16), net.random(5), transB=1))
    moves = [] if channels_last else ["transpose"]
    assert transposes_left(model) == len(moves)
    assert kernels(model)[: len(moves)] == moves
    assert set(kernels(model)[len(moves) :]) == {"conv2d", "mean", *others}


def gelu_tanh(net, x):
    inner = net.Mul(net.Add(x, net.Mul(net.Pow(x, 3.0), 0.044715)), (2 / np.pi) ** 0.5)
    return net.Mul(net.Mul(0.5, x), net.Add(1.0, net.Tanh(inner)))


@pytest.mark.parametrize(
    ("spell", "fused"),
    [
        (lambda net, x: net.Mul(net.Sigmoid(x), x), "silu"),
        (lambda net, x: net.Mul(x, net.HardSigmoid(x, alpha=1 / 6)), "hardswish"),
        (lambda net, x: net.Div(net.Mul(x, net.Clip(net.Add(x, 3.0), 0.0, 6.0)), 6.0), "hardswish"),
        (
            lambda net, x: net.Mul(x, net.Mul(0.5, net.Add(1.0, net.Erf(net.Mul(x, 0.5**0.5))))),
            "gelu",
        ),
        (gelu_tanh, "gelu_tanh"),
        (lambda net, x: net.Mul(x, net.HardSigmoid(x)), None),
        (lambda net, x: net.Mul(x, net.Mul(0.5, net.Add(1.0, net.Erf(net.Mul(x, 0.7))))), None),
    ],
)
def test_spelled_out_activations_are_fused_and_near_misses_are_not(spell, fused):
    net = Net()
    model = check(net, spell(net, net.conv(net.input(1, 3, 6, 6), 3, 8)))
    assert (kernels(model) == ["transpose", "conv2d", "transpose"]) == bool(fused)
    assert not fused or f"+ {fused} " in model.explain()


@pytest.mark.parametrize(
    ("split", "perm", "merged"),
    [
        ([1, 2, 4, 5, 6], [0, 2, 1, 3, 4], [1, 8, 5, 6]),
        ([1, 2, 2, 2, 5, 6], [0, 1, 4, 2, 5, 3], [1, 2, 10, 12]),
    ],
)
def test_a_shuffle_between_convolutions_is_one_move(split, perm, merged):
    net = Net()
    y = net.Reshape(net.conv(net.input(1, 3, 5, 6), 3, 8), split)
    y = net.conv(net.Reshape(net.Transpose(y, perm=perm), merged), merged[1], 1)
    assert kernels(check(net, y)) == ["transpose", "conv2d", "transpose", "conv2d"]


def test_the_smaller_side_is_moved():
    net = Net()
    model = check(net, net.conv(net.Slice(net.Erf(net.input(1, 3, 32, 8)), [0], [4], [2]), 3, 1))
    assert "transposes left: 1 (384 bytes)" in model.explain()


def test_a_dense_block_moves_each_piece_once():
    net = Net()
    pieces = [net.conv(net.input(1, 3, 6, 6), 3, 4)]
    for count in range(1, 5):
        joined = net.Relu(net.batch_norm(net.Concat(*pieces, axis=1), 4 * count))
        pieces.append(net.conv(joined, 4 * count, 4))
    model = check(net, net.GlobalAveragePool(net.Concat(*pieces, axis=1)))
    assert kernels(model).count("contiguous") == len(pieces)


def test_nodes_that_share_weights_may_differ_in_all_else():
    net = Net()
    x, weights = net.input(1, 16, 12, 12), net.name(net.random(32, 16, 3, 3))
    grouped = net.Conv(net.Concat(x, x, axis=1), weights, group=2)
    others = [net.Conv(x, weights, **{name: [2, 2]}) for name in ("strides", "dilations")]
    check(net, net.Conv(x, weights), grouped, *others)


def test_shared_weights_survive_folding():
    net = Net()
    x, weights = net.input(1, 3, 6, 6), net.name(net.random(4, 3, 3, 3))
    check(net, net.batch_norm(net.Conv(x, weights), 4), net.Conv(x, weights))


@pytest.mark.parametrize(
    "operator",
    ["Relu", "Sigmoid", "Tanh", "Exp", "Erf", "Gelu", "HardSigmoid", "LeakyRelu", "Sqrt"],
)
def test_functions_hold_at_the_extremes(operator):
    values = np.float32([np.nan, 0, 1e-20, 1e-4, 0.4, 3, 20, 88, 89, 200, 1e30])
    net = Net(20)
    model = net.model(getattr(net, operator)(net.input(value=np.concatenate([values, -values]))))
    [actual], [expected] = load(model).run(net.feeds), reference(model, net.feeds)
    assert np.isnan(actual[0])
    np.testing.assert_allclose(actual[1:11], expected[1:11], rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(actual[12:], expected[12:], rtol=1e-5, atol=1e-6)
