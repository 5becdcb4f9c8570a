import itertools

import numpy as np
import phi_kernels as pk
import pytest
from arrays import DTYPES, assert_same, random_array, raw, run_python


def check(x, perm):
    expected = x.view(f"V{x.itemsize}").transpose(perm).copy().view(x.dtype)
    result = pk.transpose_inplace(x, perm)
    assert result.flags.c_contiguous
    assert result.ctypes.data == x.ctypes.data
    assert_same(result, expected)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_any_dtype(dtype):
    check(random_array((3, 5, 7), dtype), (2, 0, 1))
    check(random_array((1009, 5000 // dtype.itemsize + 1), dtype), None)


@pytest.mark.parametrize("perm", list(itertools.permutations(range(4))), ids=str)
def test_any_permutation_of_prime_extents(perm):
    check(random_array((23, 47, 31, 53)), perm)


def test_any_dense_order():
    check(random_array((301, 211, 7)).T, (0, 1, 2))
    check(random_array((31, 21, 7)).transpose(1, 0, 2), (2, 0, 1))


@pytest.mark.parametrize("shape", [(), (0, 2048), (1,) * 62 + (2, 3)], ids=len)
def test_degenerate_shapes(shape):
    check(random_array(shape), None)


def test_a_mapped_file_is_changed(tmp_path):
    x = random_array((401, 503))
    x.tofile(tmp_path / "x")
    result = pk.transpose_inplace(np.memmap(tmp_path / "x", "f4", "r+", shape=x.shape))
    assert_same(result, x.T.copy())
    assert (tmp_path / "x").read_bytes() == x.T.tobytes()


def test_a_torch_tensor_stays_one():
    torch = pytest.importorskip("torch")
    x = torch.arange(2 * 301 * 401).reshape(2, 301, 401).bfloat16()[1]
    expected = x.T.contiguous()
    result = pk.transpose_inplace(x)
    assert result.data_ptr() == x.data_ptr()
    assert torch.equal(result, expected)
    with pytest.raises(ValueError, match="requires grad"):
        pk.transpose_inplace(torch.ones(2, 3, requires_grad=True))


def test_refusals_change_nothing():
    x = random_array((4, 6))
    before = raw(x)
    for view in (x[:, ::2], x[::-1], x[:, :3]):
        with pytest.raises(ValueError, match="not dense"):
            pk.transpose_inplace(view)
    with pytest.raises(ValueError, match="axis 2"):
        pk.transpose_inplace(x, (0, 2))
    with pytest.raises(TypeError, match="list"):
        pk.transpose_inplace([[1, 2]])
    x.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        pk.transpose_inplace(x)
    assert raw(x) == before


def test_resident_memory_grows_by_less_than_the_bound():
    grown = run_python("""
        import pathlib, numpy as np, phi_kernels as pk
        def peak():
            status = pathlib.Path("/proc/self/status").read_text().split()
            return int(status[status.index("VmHWM:") + 1])
        x = np.ones((5003, 7001), "f4")
        before = peak()
        pk.transpose_inplace(x)
        print(peak() - before)
    """)
    assert int(grown) << 10 <= 5003 * 7001 * 4 // 20 + (4 << 20)
