import itertools
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import phi_kernels as pk
import pytest

LAYOUTS = {3: ("NCW", "NWC"), 4: ("NCHW", "NHWC"), 5: ("NCDHW", "NDHWC")}


def random(*shape, dtype=np.float32):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


def reference(x, w, bias=None, strides=1, paddings=0, dilations=1, groups=1):
    """Channels first, in float64; `paddings` is a number or a pair for each axis."""
    rank = x.ndim - 2
    strides, dilations = np.broadcast_to(strides, rank), np.broadcast_to(dilations, rank)
    pairs = np.broadcast_to(paddings, 2 * rank).reshape(rank, 2)
    x = np.pad(x.astype(np.float64), [(0, 0), (0, 0), *pairs])
    lengths = (np.array(x.shape[2:]) - (np.array(w.shape[2:]) - 1) * dilations - 1) // strides + 1
    out = np.zeros((len(x), groups, len(w) // groups, *lengths))
    for tap in itertools.product(*map(range, w.shape[2:])):
        window = x[(..., *map(slice, tap * dilations, [None] * rank, strides))]
        window = window[(..., *map(slice, lengths))].reshape(len(x), groups, -1, *lengths)
        weights = w[(..., *tap)].astype(np.float64).reshape(groups, -1, w.shape[1])
        out += np.einsum("ngc...,goc->ngo...", window, weights)
    out = out.reshape(len(x), len(w), *lengths)
    return out if bias is None else out + bias.astype(np.float64).reshape(-1, *[1] * rank)


def assert_close(actual, expected, tolerance=2e-5):
    assert actual.shape == expected.shape
    error = np.linalg.norm(np.asarray(actual, np.float64) - expected)
    assert error <= tolerance * np.linalg.norm(expected)


@pytest.mark.parametrize("backend", [None, "cpu", "onednn"])
@pytest.mark.parametrize(
    ("x_shape", "w_shape", "options"),
    [
        ((2, 4, 31), (6, 2, 5), {"strides": 2, "paddings": [3, 1], "groups": 2}),
        ((1, 1, 100, 100), (64, 1, 3, 3), {}),
        ((2, 20, 13, 15), (24, 20, 3, 3), {"paddings": 1}),
        ((1, 18, 12, 9), (18, 1, 5, 3), {"groups": 18, "dilations": (2, 1), "paddings": 2}),
        ((2, 3, 4, 5, 5), (6, 3, 3, 4, 3), {"strides": (1, 1, 2), "paddings": [1, 0, 1, 0, 0, 2]}),
        ((1, 8, 6, 7, 9), (5, 8, 3, 3, 3), {"paddings": 1}),
    ],
)
def test_every_algorithm_matches_the_reference_in_both_layouts(x_shape, w_shape, options, backend):
    x, w, bias = random(*x_shape), random(*w_shape), random(w_shape[0])
    expected = reference(x, w, bias, **options)
    for layout, axis in zip(LAYOUTS[x.ndim], (1, -1), strict=True):
        given, wanted = np.moveaxis(x, 1, axis), np.moveaxis(expected, 1, axis)
        assert pk.conv_output_shape(given.shape, w.shape, layout=layout, **options) == wanted.shape
        common = {"layout": layout, "backend": backend, **options}
        for timing in pk.conv_find_algo(given, w, time_limit=0, **common):
            assert_close(pk.conv(given, w, bias, algo=timing.name, **common), wanted)
            assert_close(pk.Conv(w, bias, algo=timing.name, **common)(given), wanted)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-14), (ml_dtypes.bfloat16, 4e-3)])
def test_keeps_the_dtype(dtype, tolerance):
    x, w = random(1, 40, 9, 9, dtype=dtype), random(8, 40, 3, 3, dtype=dtype)
    out = pk.conv(x, w)
    assert out.dtype == dtype
    assert_close(out, reference(x, w), tolerance)


def test_same_padding_goes_after_and_keeps_the_dilation():
    x, w = random(1, 2, 6, 6), random(3, 2, 3, 3)
    expected = reference(x, w, strides=2, paddings=[0, 1, 0, 1])
    assert_close(pk.conv(x, w, strides=2, paddings="SAME"), expected)
    assert pk.conv_output_shape((1, 2, 22, 27), w.shape, dilations=2, paddings="same")[2:] == (
        22,
        27,
    )
    assert pk.conv_output_shape(x.shape, w.shape, paddings="VALID") == (1, 3, 4, 4)


def test_true_convolution_agrees_with_numpy():
    x, w = random(1, 1, 20), random(1, 1, 4)
    out = pk.conv(x, w, paddings=3, mode="convolution")
    assert_close(out[0, 0], np.convolve(x[0, 0], w[0, 0]))


def test_fuses_a_residual_and_an_activation_into_out():
    x, w, residual = random(1, 6, 8, 8), random(5, 6, 3, 3), random(1, 5, 6, 6)
    expected = np.clip(reference(x, w) + residual, 0, 6)
    assert_close(pk.conv(x, w, residual=residual, activation="relu6"), expected)
    conv = pk.Conv(w, activation="relu6")
    assert_close(conv(x), np.clip(reference(x, w), 0, 6))
    assert conv(x, residual=residual, out=residual) is residual
    assert_close(residual, expected)


def test_conv_sees_new_weights_and_the_class_keeps_its_own():
    x, w = random(1, 16, 10, 10), random(16, 16, 3, 3)
    before, owner = reference(x, w), pk.Conv(w)
    assert_close(pk.conv(x, w), before)
    w *= 2
    assert_close(pk.conv(x, w), 2 * before)
    assert_close(owner(x), before)


def test_one_conv_serves_many_shapes_on_many_threads():
    w = random(8, 4, 3, 3)
    conv = pk.Conv(w)
    inputs = [random(size % 3, 4, size, 30 - size) for size in range(3, 28)]
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(conv, inputs))
    for x, out in zip(inputs, results, strict=True):
        assert out.shape == (len(x), 8, x.shape[2] - 2, x.shape[3] - 2)
        if len(x):
            assert_close(out, reference(x, w))


def test_search_sorts_and_obeys_the_workspace_limit():
    x, w = random(1, 17, 19, 32), random(32, 32, 3, 3)
    found = pk.conv_find_algo(x, w, layout="NHWC", time_limit=0.01)
    assert {"winograd4", "direct"} <= {timing.name for timing in found}
    assert [timing.seconds for timing in found] == sorted(timing.seconds for timing in found)
    limit = max(timing.workspace_bytes for timing in found) - 1
    frugal = pk.conv_find_algo(x, w, layout="NHWC", workspace_limit=limit, time_limit=0)
    assert {t.name for t in frugal} == {t.name for t in found if t.workspace_bytes <= limit}


def test_returns_a_tensor_for_a_tensor():
    torch = pytest.importorskip("torch", reason="PyTorch is optional")
    x, w = torch.from_numpy(random(2, 3, 9, 9)), torch.from_numpy(random(4, 3, 3, 3))
    out = pk.conv(x.to(memory_format=torch.channels_last), w, strides=2, paddings=1)
    torch.testing.assert_close(out, torch.conv2d(x, w, None, 2, 1), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"strides": 0}, ValueError, "strides"),
        ({"strides": (1, 1, 1)}, ValueError, "strides"),
        ({"strides": ()}, ValueError, "strides"),
        ({"strides": 1.5}, TypeError, "strides"),
        ({"dilations": 2, "strides": 2}, ValueError, "does not fit"),
        ({"paddings": [1, 2, 3]}, ValueError, "paddings"),
        ({"paddings": "FULL"}, ValueError, "paddings"),
        ({"groups": 2}, ValueError, "groups"),
        ({"layout": "NDHWC"}, ValueError, "layout"),
        ({"mode": "full"}, ValueError, "mode"),
        ({"activation": "swoosh"}, ValueError, "activation"),
        ({"algo": "winograd4", "strides": 2}, ValueError, "gemm"),
        ({"bias": np.zeros(3, np.float32)}, ValueError, "bias"),
        ({"bias": np.zeros(4)}, TypeError, "bias"),
    ],
)
def test_names_the_argument_that_is_wrong(options, error, cause):
    x, w = random(1, 3, 4, 4), random(4, 3, 3, 3)
    with pytest.raises(error, match=cause):
        pk.conv(x, w, **options)
    with pytest.raises(error, match=cause):
        pk.Conv(w, **options)(x)


def test_a_named_backend_never_falls_back():
    x, w = random(1, 3, 4, 4, dtype=np.float64), random(4, 3, 3, 3, dtype=np.float64)
    with pytest.raises(RuntimeError, match="float64"):
        pk.conv(x, w, backend="onednn")
    with pytest.raises(TypeError, match="float32"):
        pk.conv(x, w.astype(np.float32))
