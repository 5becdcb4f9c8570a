import ml_dtypes
import numpy as np
import phi_kernels as pk
import pytest
import torch
from arrays import DTYPES, assert_same, random_array

BACKENDS = sorted({kernel.backend for kernel in pk.kernels()} - {"gpu"})
NUMBERS = [np.uint8, np.int8, np.int32, np.float16, ml_dtypes.bfloat16, np.float32, np.float64]


def blocked(x, block):
    """NCHW to NCHW<block>c, as NumPy would do it."""
    n, c, h, w = x.shape
    items = x.view(f"V{x.itemsize}")
    padded = np.zeros((n, -(-c // block) * block, h, w), items.dtype)
    padded[:, :c] = items
    return padded.reshape(n, -1, block, h, w).transpose(0, 1, 3, 4, 2).view(x.dtype)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_blocks_and_unblocks_every_dtype_bit_for_bit(dtype):
    x = random_array((2, 7, 3, 5), dtype)
    packed = pk.transform(x, "nchw", "NCHW_VECT_C")
    assert_same(packed, blocked(x, 4))
    assert_same(pk.transform(packed, "NCHWc4", "NCHW", extents={"C": 7}), x)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_normalises_bgr_images(backend, dtype):
    bgr = random_array((2, 37, 53, 3), "u1")
    mean, std = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
    rgb = pk.transform(
        bgr,
        "NHWC",
        "NCHW",
        alpha=1 / (255 * std),
        shift=-mean / std,
        dtype=dtype,
        channel_order=(2, 1, 0),
        backend=backend,
    )
    expected = ((bgr[..., ::-1] / 255 - mean) / std).transpose(0, 3, 1, 2)
    assert rgb.dtype == dtype
    assert rgb.flags.c_contiguous
    np.testing.assert_allclose(rgb, expected, rtol=np.finfo(dtype).eps, atol=1e-6)


@pytest.mark.parametrize("src", NUMBERS)
@pytest.mark.parametrize("dst", NUMBERS)
def test_casts_round_to_even_and_saturate(src, dst):
    x = np.arange(120).reshape(3, 40).astype(src)
    expected = x.astype("f8").T * [0.5, -2, 3] + 1
    if np.issubdtype(dst, np.integer):
        expected = np.rint(expected).clip(np.iinfo(dst).min, np.iinfo(dst).max)
    result = pk.transform(x, "CW", "WC", alpha=[0.5, -2, 3], shift=1, dtype=dst)
    assert_same(result, expected.astype(dst))


def test_adds_to_a_view_and_leaves_the_rest():
    x = np.arange(12, dtype="u1").reshape(3, 4)
    whole = np.ones((4, 8), "f4")
    out = whole[::-1, 1:7:2]
    assert pk.transform(x, "CW", "WC", alpha=2, beta=3, out=out) is out
    np.testing.assert_array_equal(out, 2 * x.T + 3)
    assert whole.sum() == out.sum() + 20


def test_takes_the_input_as_the_output():
    x = np.arange(900, dtype="f4").reshape(30, 30)
    expected = x.T + x
    pk.transform(x, "HW", "WH", beta=1, out=x)
    assert_same(x, expected)


def test_scales_big_endian_and_unaligned_input():
    expected = np.arange(6, dtype="f4").reshape(2, 3)
    unaligned = np.ndarray((2, 3), "f4", bytearray(25), offset=1)
    unaligned[...] = expected
    for x in (expected.astype(">f4"), unaligned):
        assert_same(pk.transform(x, "HW", "WH", alpha=2), 2 * expected.T)


def test_gives_a_tensor_for_a_tensor():
    x = torch.arange(24, dtype=torch.uint8).reshape(2, 4, 3)
    alpha = torch.tensor([1.0, 2.0, 4.0])
    result = pk.transform(x, "HWC", "CHW", alpha=alpha, dtype=torch.bfloat16)
    assert result.dtype == torch.bfloat16
    assert torch.equal(result.float(), (x * alpha).permute(2, 0, 1))


def test_reorders_more_channels_than_a_tensor_has_axes():
    x = random_array((5, 300))
    order = np.random.default_rng(0).permutation(300)
    assert_same(pk.transform(x, "NC", "CN", channel_order=order), x[:, order].T)


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"dst": "NCHD"}, ValueError, "only 'NCHD' has D"),
        ({"src": "NCW", "dst": "NWC"}, ValueError, "has 3 axes, but x has 4"),
        ({"dst": "NCHW4"}, ValueError, "column 5"),
        ({"dst": "NC\0W"}, ValueError, "column 3"),
        ({"dst": None}, TypeError, "dst must be a str"),
        ({"alpha": [1, 2]}, ValueError, "alpha has 2 values, but there are 3 channels"),
        ({"shift": ()}, ValueError, "shift has 0 values"),
        ({"alpha": "2"}, TypeError, "alpha takes real numbers"),
        ({"alpha": np.ones((3, 1, 1))}, TypeError, "alpha takes real numbers"),
        ({"alpha": 10**400}, ValueError, "alpha is out of range"),
        ({"beta": 1j}, TypeError, "beta takes real numbers"),
        ({"channel_order": (0, 0, 1)}, ValueError, "repeats 0"),
        ({"channel_order": (0, 1, 2**40)}, ValueError, "out of range"),
        ({"channel_order": ()}, ValueError, "0 values"),
        ({"channel_order": 2}, TypeError, "channel_order"),
        ({"extents": {"C": 2}}, ValueError, "C=2"),
        ({"extents": [3]}, TypeError, "extents must be a dict"),
        ({"dtype": "f2"}, TypeError, "out has dtype float32"),
        ({"dtype": "i8", "out": None}, TypeError, "cannot cast or scale int64"),
        ({"alpha": 2, "out": None}, ValueError, "needs the result's dtype"),
        ({"beta": 1, "dtype": "f4", "out": None}, ValueError, "needs an out"),
        ({"dst": "NWHC"}, ValueError, "out has shape"),
    ],
)
def test_names_the_cause_and_writes_nothing(arguments, error, cause):
    out = np.full((2, 4, 5, 3), 7, "f4")
    with pytest.raises(error, match=cause):
        pk.transform(
            np.zeros((2, 3, 4, 5), "u1"), **{"src": "NCHW", "dst": "NHWC", "out": out, **arguments}
        )
    assert (out == 7).all()
