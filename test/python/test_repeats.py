"""A call that keeps coming skips its checks. Whatever then changes must still be noticed."""

import threading
from pathlib import Path

import numpy as np
import phi_kernels as pk
import pytest
from arrays import DTYPES, assert_same, random_array, run_python

CALLS = 8  # Enough for a call to be kept, and then repeated.


def often(call):
    return [call() for _ in range(CALLS)][-1]


@pytest.mark.parametrize("dtype", [*DTYPES, np.dtype("S0")], ids=str)
def test_each_call_has_its_own_values_and_result(dtype):
    inputs = random_array((CALLS, 5, 7), dtype)
    results = [pk.transpose(x) for x in inputs]
    for x, result in zip(inputs, results, strict=True):
        assert_same(result, x.T)


@pytest.mark.parametrize("shape", [(3, 5, 4), (3, 200, 300)])
def test_out_moves_with_each_call(shape):
    calls = [
        lambda x, out: pk.transpose(x, (1, 2, 0), out=out),
        lambda x, out: pk.rearrange(x, "c h w -> h w c", out=out),
        lambda x, out: pk.transform(x, "CHW", "HWC", out=out),
    ]
    inputs = random_array((CALLS, *shape))
    for call in calls:
        outs = np.zeros((CALLS, *shape[1:], shape[0]), "f4")
        for x, out in zip(inputs, outs, strict=True):
            assert call(x, out) is out
        assert_same(outs, inputs.transpose(0, 2, 3, 1))


def test_a_list_that_changes_is_read_again():
    x, perm = random_array((4, 4, 4)), [2, 0, 1]
    often(lambda: pk.transpose(x, perm))
    perm.reverse()
    assert_same(pk.transpose(x, perm), x.transpose(1, 0, 2))
    perm[0] = 0
    with pytest.raises(ValueError, match="0"):
        pk.transpose(x, perm)


def test_coefficients_that_change_are_read_again():
    x = np.ones((2, 3), "f4")
    for alpha in ([1.0, 2.0, 3.0], np.array([1.0, 2.0, 3.0])):
        for scale in range(CALLS):
            alpha[1] = float(scale // 5)
            assert pk.transform(x, "NC", "CN", alpha=alpha)[:, 0].tolist() == list(alpha)


def test_other_strides_shapes_and_dtypes_are_noticed():
    x = random_array((6, 6))
    for other in (x.T, x[::-1], x.reshape(4, 9), x.view("i4"), x.view(">f4"), x.view("u1")[:, :6]):
        often(lambda: pk.transpose(x))
        assert_same(pk.transpose(other), other.T)


def test_an_out_that_overlaps_or_is_read_only_is_noticed():
    x, out = random_array((40, 40)), np.empty((40, 40), "f4")
    often(lambda: pk.transpose(x, out=out))
    assert_same(pk.transpose(out, out=out), x)
    out.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        pk.transpose(x, out=out)


def test_a_subclass_is_noticed():
    x = random_array((3, 4))
    often(lambda: pk.transpose(x))
    with pytest.raises(TypeError, match="asarray"):
        pk.transpose(np.ma.masked_array(x))


@pytest.mark.parametrize("dtype", ["f4", ">f4"])
def test_sums_and_padding_are_repeated(dtype):
    x = np.arange(6, dtype=dtype).reshape(2, 3)
    total = np.zeros((3, 2), "f4")
    assert_same(often(lambda: pk.transform(x, "NC", "CN", beta=1, out=total)), CALLS * x.T)
    padded = often(lambda: pk.transform(x, "NC", "NC4c", dtype="float16"))
    assert padded.tolist() == [[[0, 1, 2, 0]], [[3, 4, 5, 0]]]


def test_threads_share_a_call():
    wrong = []

    def work(value):
        x = np.full((600, 500), value, "f4")
        wrong.extend(value for _ in range(50) if not (pk.transpose(x) == value).all())

    threads = [threading.Thread(target=work, args=(value,)) for value in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert not wrong


def test_a_plugin_takes_over_a_call_that_was_kept():
    plugin = Path(pk.__file__).parents[2] / "lib/libtest_plugin_OVERRIDING.so"
    if not plugin.exists():
        pytest.skip("only a build with the tests has the plug-ins")
    code = f"""
        import numpy as np, phi_kernels as pk
        x = np.ones((2, 3), "i1")
        try:
            for call in range({2 * CALLS}):
                if call == {CALLS}:
                    pk.load_plugin({str(plugin)!r})
                pk.transpose(x)
        except RuntimeError as error:
            print(call, error)
    """
    assert run_python(code).startswith(f"{CALLS} the plug-in was called")
