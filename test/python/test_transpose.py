import itertools

import ml_dtypes
import numpy as np
import phi_kernels
import pytest
from arrays import DTYPES, RECORD, assert_same, random_array

ML_DTYPES = [ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2fnuz, ml_dtypes.int4]


def check(x, perm):
    result = phi_kernels.transpose(x, perm)
    assert type(result) is np.ndarray
    assert result.flags.c_contiguous and result.flags.writeable
    assert not np.may_share_memory(result, x)
    assert_same(result, x.transpose(perm))


@pytest.mark.parametrize("dtype", DTYPES + ML_DTYPES, ids=str)
def test_every_dtype_keeps_its_bits(dtype):
    x = random_array((5, 33, 18), dtype)
    for perm in itertools.permutations(range(3)):
        check(x, perm)
        check(x[::-2, 1:, ::3], perm)
    out = np.empty((18, 33, 5), dtype)
    assert phi_kernels.transpose(x, out=out) is out
    assert_same(out, x.T)


@pytest.mark.parametrize("dtype", ["S0", "U0", "V0", []], ids=str)
def test_items_of_no_size(dtype):
    check(np.ndarray((2, 3), dtype, b""), (1, 0))


@pytest.mark.parametrize("dtype", ["f4", "S3"])
@pytest.mark.parametrize(
    ("shape", "perm"),
    [
        ((), ()),
        ((0, 2048), (1, 0)),
        ((1, 5, 7), (1, 0, 2)),
        ((2, 3, 4), (-1, 0, 1)),
        ((2,) * 12 + (1,) * 51 + (3,), None),
        ((0,) * 64, None),
        ((300, 700), None),
    ],
)
def test_shapes(shape, perm, dtype):
    check(random_array(shape, dtype), perm)


def test_any_strides():
    x = random_array((3, 4))
    check(x[:, ::-1], (1, 0))
    check(np.asfortranarray(x), (0, 1))
    check(np.broadcast_to(x[:, :1], (3, 5)), (1, 0))


def test_unaligned_items_and_odd_strides():
    packed = random_array((9, 21), [("flag", "u1"), ("value", "f8")])
    check(packed["value"], (1, 0))
    shifted = random_array((1 + 8 * 60,), "u1")[1:].view("f8").reshape(6, 10)
    check(shifted, (1, 0))

    flags, x = packed["flag"].copy(), random_array((21, 9), "f8")
    phi_kernels.transpose(x, out=packed["value"])
    assert_same(packed["value"], x.T)
    assert_same(packed["flag"], flags)


@pytest.mark.parametrize("perm", [[2, 0, 1], np.array([2, 0, 1]), (np.int8(2), 0, 1), range(3)])
def test_perm_is_any_sequence_of_integers(perm):
    check(random_array((2, 3, 4)), perm)


def test_out_may_be_a_view_and_the_rest_is_untouched():
    x, canvas = random_array((7, 9)), np.zeros((20, 30), "f4")
    expected = canvas.copy()
    expected[18:0:-2, 3:24:3] = x.T
    phi_kernels.transpose(x, out=canvas[18:0:-2, 3:24:3])
    assert_same(canvas, expected)


@pytest.mark.parametrize("dtype", ["f4", "S5"])
def test_out_may_be_the_input(dtype):
    x = random_array((80000, 5, 5), dtype)
    expected = x.transpose(0, 2, 1).copy()
    assert_same(phi_kernels.transpose(x, (0, 2, 1), out=x), expected)


def test_read_only_arrays_are_read_but_never_written(tmp_path):
    np.save(tmp_path / "x.npy", random_array((4, 4)))
    mapped = np.load(tmp_path / "x.npy", mmap_mode="r")
    check(mapped, (1, 0))
    with pytest.raises(ValueError, match="out is read-only"):
        phi_kernels.transpose(np.ones((4, 4), "f4"), out=mapped)


def test_what_an_array_carries_is_kept():
    records = random_array((2, 3), RECORD).view(np.recarray)
    assert_same(phi_kernels.transpose(records).id, records.id.T)
    tagged = np.zeros((2, 3), np.dtype("f4", metadata={"unit": "m"}))
    assert phi_kernels.transpose(tagged).dtype.metadata == {"unit": "m"}


class Quantity(np.ndarray):
    pass


@pytest.mark.parametrize(
    ("x", "cause"),
    [
        (np.ma.array([[1, 2]], mask=[[0, 1]]), "MaskedArray"),
        (np.zeros((2, 1)).view(Quantity), "Quantity"),
        (np.array([[1, None]]), "holds objects"),
        (np.zeros((1, 2), [("a", "O")]), "holds objects"),
        (np.array([["a", "b"]], np.dtypes.StringDType()), "holds objects"),
        ([[1, 2]], "it is a list"),
    ],
)
def test_what_would_be_lost_is_refused(x, cause):
    with pytest.raises(TypeError, match=cause):
        phi_kernels.transpose(x)
    with pytest.raises(TypeError, match=cause):
        phi_kernels.transpose(np.zeros((2, 1)), out=x)


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"perm": (0, 0, 1)}, ValueError, "axis 0 is repeated"),
        ({"perm": (0, 1, 3)}, ValueError, "axis 3 is out of range"),
        ({"perm": (2, -1, 0)}, ValueError, "axis 2 is repeated"),
        ({"perm": (1, 0)}, ValueError, "2 axes"),
        ({"perm": (0, 1, 2**32 + 2)}, ValueError, "4294967298"),
        ({"perm": (0, 1, 2**70)}, ValueError, "out of range"),
        ({"perm": (0, 1, 2.0)}, TypeError, "perm takes integers"),
        ({"perm": {0, 1, 2}}, TypeError, "perm must be a sequence"),
        ({"out": np.zeros((2, 3, 4), "f4")}, ValueError, r"out has shape \[2, 3, 4\]"),
        ({"out": np.zeros((4, 3, 2), "i4")}, TypeError, "out has dtype int32"),
        ({"out": np.zeros((4, 3, 2), ">f4")}, TypeError, "out has dtype >f4"),
        ({"backend": "tpu"}, ValueError, "unknown backend 'tpu'"),
        ({"backend": 1}, TypeError, "backend must be a str"),
    ],
)
def test_errors_name_the_cause(arguments, error, cause):
    with pytest.raises(error, match=cause):
        phi_kernels.transpose(np.ones((2, 3, 4), "f4"), **arguments)
    assert not np.any(arguments.get("out", 0))


def test_out_must_agree_in_units_and_fields():
    for given, other in [("M8[s]", "M8[ms]"), ("S4", "V4"), ([("a", "i4")], [("b", "i4")])]:
        with pytest.raises(TypeError, match="out has dtype"):
            phi_kernels.transpose(np.zeros((2, 2), given), out=np.zeros((2, 2), other))


def test_out_must_not_overlap_itself():
    out = np.lib.stride_tricks.as_strided(np.zeros(8, "f4"), (3, 3), (4, 4))
    with pytest.raises(ValueError, match="overlap"):
        phi_kernels.transpose(np.ones((3, 3), "f4"), out=out)


def test_exhausted_memory():
    with pytest.raises(MemoryError):
        phi_kernels.transpose(np.broadcast_to(np.float32(0), (2**25, 2**25)))


def test_a_named_backend_never_falls_back():
    x = random_array((5, 6))
    assert_same(phi_kernels.transpose(x, backend="cpu"), x.T)
    if not any(kernel.backend == "gpu" for kernel in phi_kernels.kernels()):
        with pytest.raises(RuntimeError, match="gpu"):
            phi_kernels.transpose(x, backend="gpu")
    with pytest.raises(RuntimeError, match="onednn"):
        phi_kernels.transpose(x.view("c8"), backend="onednn")


@pytest.mark.parametrize("dtype", ["bfloat16", np.float16, ml_dtypes.bfloat16, "S2"])
def test_explain(dtype):
    assert "[30, 20], 1200 bytes" in phi_kernels.explain((20, 30), (1, 0), dtype)


def test_kernels():
    assert ("transpose", "cpu", "ALL_LAYOUT", "float32") in phi_kernels.kernels()
