import io
import os
import resource
import struct

import numpy as np
import phi_kernels
import pytest
from arrays import DTYPES, assert_same, command, random_array

pytestmark = pytest.mark.filterwarnings("ignore:Stored array in format")

MANY_FIELDS = np.dtype([(f"field_number_{i}", "u1") for i in range(4000)])
ODD_NAMES = np.dtype([("it's", "u1"), ('a "b" \\', "i2"), ("é)]}%s", "f4"), ("'\"\n", "u1", 3)])
NESTED_ARRAYS = np.dtype([("a", (("i2", (2,)), (3,)))])


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(path):
    return np.load(path, max_header_size=1 << 20)


def write(content):
    with open("in.npy", "wb") as file:
        file.write(content)


def saved(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def with_header(descr="'<f4'", order="False", shape="(2, 3)"):
    text = f"{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\x02\x00" + struct.pack("<I", len(text)) + text + bytes(range(24))


@pytest.mark.parametrize(
    "dtype", [*DTYPES, MANY_FIELDS, ODD_NAMES, NESTED_ARRAYS], ids=lambda dtype: str(dtype)[:20]
)
def test_every_dtype_in_both_orders(dtype):
    for x in (random_array((3, 4, 5), dtype), random_array((5, 4, 3), dtype).T):
        np.save("in.npy", x)
        x = load("in.npy")
        assert command("transpose", "in.npy", "out.npy", "--perm", "-1,0,1") == ""
        assert load("out.npy").flags.c_contiguous
        assert_same(load("out.npy"), x.transpose(2, 0, 1))


@pytest.mark.parametrize("shape", [(), (7,), (0, 9), (1,) * 62 + (2, 3), (300, 500)])
@pytest.mark.parametrize("dtype", ["f4", "V0"])
def test_shapes(shape, dtype):
    x = random_array(shape, dtype)
    np.save("in.npy", x)
    command("transpose", "in.npy", "out.npy")
    assert_same(np.load("out.npy"), x.T)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_versions_and_fortran_output(version):
    x = random_array((2, 3, 4))
    with open("in.npy", "wb") as file:
        np.lib.format.write_array(file, x, version)
    command("transpose", "in.npy", "out.npy", "--perm=0,2,1", "--order", "F", "--backend", "onednn")
    assert np.load("out.npy").flags.f_contiguous
    assert_same(np.load("out.npy"), x.transpose(0, 2, 1))


def test_a_header_from_python_2():
    write(with_header(descr="[(u'a', '<f4')]", shape="(2L, 3L)"))
    command("transpose", "in.npy", "out.npy")
    assert np.load("out.npy").shape == (3, 2)


def test_replacing_keeps_links_and_permissions():
    x = random_array((4, 6))
    np.save("a b%s.npy", x)
    os.chmod("a b%s.npy", 0o640)
    os.symlink("a b%s.npy", "[link]")
    command("transpose", "[link]", "[link]")
    assert_same(np.load("a b%s.npy"), x.T)
    assert os.stat("a b%s.npy").st_mode & 0o777 == 0o640
    assert os.path.islink("[link]") and len(os.listdir()) == 2


def fails(*words, status=1, **options):
    """The error, having checked that out.npy and the folder are as they were."""
    with open("out.npy", "w") as file:
        file.write("precious")
    before = sorted(os.listdir())
    error = command(*words, status=status, **options)
    with open("out.npy") as file:
        assert (file.read(), sorted(os.listdir())) == ("precious", before)
    return error


BAD_FILES = {
    "not a .npy": b"",
    "is not a .npy": b"1,2,3\n4,5,6\n",
    ".npz": b"PK\x03\x04" + bytes(30),
    "truncated: it ends": saved(np.zeros((2, 3)))[:40],
    "47 of 48 bytes": saved(np.zeros((2, 3)))[:-1],
    "more than one array": saved(np.zeros((2, 3))) * 2,
    "objects": saved(np.array([None])),
    "holds objects": saved(np.zeros(2, [("a", "O")])),
    "version 4.0": b"\x93NUMPY\x04\x00" + bytes(100),
    "over the limit": b"\x93NUMPY\x02\x00\xff\xff\xff\xff",
    "unknown dtype": with_header(descr="'<x4'"),
    "nesting": with_header(descr="[" * 100000),
    "holds -2": with_header(shape="(-2, 3)"),
    "overflows": with_header(shape=f"({2**40}, {2**40})"),
    "at most 64": with_header(shape=str((1,) * 65)),
    "fortran_order": with_header(order="0"),
    "is truncated": with_header(shape=f"({2**50},)"),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_bad_files(cause):
    write(BAD_FILES[cause])
    error = fails("transpose", "in.npy", "out.npy")
    assert cause in error and "in.npy" in error


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("transpose none.npy out.npy", 1, "none.npy: No such file"),
        ("transpose . out.npy", 1, "Is a directory"),
        ("transpose in.npy .", 1, "Is a directory"),
        ("transpose in.npy none/out.npy", 1, "none/out.npy: No such file"),
        ("transpose in.npy out.npy --perm 0,0", 1, "axis 0 is repeated"),
        ("transpose in.npy out.npy --perm 0", 1, "1 axes"),
        ("transpose in.npy out.npy --backend onednn", 1, "float64"),
        ("transpose in.npy out.npy --plugin none.so", 1, "none.so"),
        ("--plugin none.so kernels", 1, "none.so"),
        ("transpose in.npy out.npy --perm 1,x", 2, "--perm: 'x'"),
        ("transpose in.npy out.npy --perm 1,0,", 2, "--perm"),
        ("transpose in.npy out.npy --order K", 2, "--order"),
        ("transpose in.npy out.npy --backend tpu", 2, "tpu"),
        ("transpose in.npy out.npy extra", 2, "extra"),
        ("transpose in.npy", 2, "OUT"),
        ("explain", 2, "--shape"),
        ("explain --shape 2,3 --dtype real", 2, "real"),
        ("shuffle in.npy out.npy", 2, "no subcommand 'shuffle'"),
        ("", 2, "subcommand"),
    ],
)
def test_bad_jobs_and_wrong_usage(line, status, cause):
    np.save("in.npy", np.zeros((2, 3)))
    assert cause in fails(*line.split(), status=status)


def test_a_write_that_fails_halfway():
    np.save("in.npy", np.zeros((200, 300)))

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10000, 10000))

    assert "File too large" in fails("transpose", "in.npy", "out.npy", preexec_fn=limit)


def test_explain_matches_python():
    expected = phi_kernels.explain((8, 3, 50), (0, 2, 1), "float16").strip()
    np.save("in.npy", np.zeros((8, 3, 50), "f2"))
    for subject in ("in.npy", "--shape 8,3,50 --dtype float16"):
        assert command("explain", *subject.split(), "--perm", "0,2,1").strip() == expected


def test_kernels_version_and_help():
    rows = {tuple(line.split()[:2]) for line in command("kernels").splitlines()}
    assert rows == {kernel[:2] for kernel in phi_kernels.kernels()}
    assert command("--version") == f"phi-kernels {phi_kernels.__version__}\n"
    assert all(name in command("--help") for name in ("transpose", "kernels", "explain", "demo"))
    assert "--perm" in command("transpose", "--help")


@pytest.mark.full
@pytest.mark.integration
def test_demo_checks_every_result():
    assert "All 10 results are exact" in command("demo")
