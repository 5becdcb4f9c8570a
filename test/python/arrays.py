"""Arrays for the tests, and the comparison that they share."""

import math
import subprocess
import sys
import textwrap

import numpy as np

RECORD = np.dtype([("id", "<u2"), ("at", ">f4", (2, 3)), ("tag", [("é", "S3"), ("温度", "U2")])])
PADDED = np.dtype([("a", "u1"), (("a title", "b"), "f8")], align=True)
NUMBERS = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]
OTHERS = [">i2", ">f8", ">c8", "g", "G", "S1", "S7", "U3", ">U2", "V5", "V300", "M8[ns]", ">m8[5s]"]
DTYPES = [*map(np.dtype, NUMBERS + OTHERS), RECORD, PADDED]


def random_array(shape, dtype="f4"):
    """Random bits, so NaNs with payloads and denormals are among the values."""
    dtype = np.dtype(dtype)
    size = math.prod(shape) * dtype.itemsize
    data = bytearray(np.random.default_rng(size).bytes(size))
    return np.ndarray(shape, dtype, data)


def raw(array):
    """The items as opaque bytes, which NumPy copies whole, padding included."""
    return array.view(f"V{array.itemsize}").tobytes() if array.itemsize else b""


def assert_same(result, expected):
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    assert raw(result) == raw(expected)


def run_python(code, **options):
    """Runs `code` in a fresh interpreter, and returns what it prints."""
    command = [sys.executable, "-c", textwrap.dedent(code)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def command(*words, status=0, **options):
    """Runs phi-kernels, and returns what it prints: on a failure, its one line of error."""
    done = subprocess.run(
        ["phi-kernels", *map(str, words)], capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == status, done.stderr
    assert done.stderr.count("\n") == (status != 0), done.stderr
    return done.stderr if status else done.stdout
