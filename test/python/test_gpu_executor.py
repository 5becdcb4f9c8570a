"""The Python layer's GPU path, with the CPU executor for a device."""

import textwrap
from pathlib import Path

import pytest
from arrays import run_python
from executor_arrays import EXECUTOR

pytestmark = pytest.mark.skipif(not EXECUTOR.exists(), reason="this build has no GPU executor")

PRELUDE = """
import numpy as np, phi_kernels
from executor_arrays import Array, CupyArray, Stream
stream = Stream()
host = np.arange(1, 1 + 2 * 50 * 60 * 3, dtype="f4").reshape(2, 50, 60, 3) % 251
"""


def run(code):
    return run_python(PRELUDE + textwrap.dedent(code), cwd=Path(__file__).parent)


def test_work_is_queued_on_the_frameworks_stream():
    code = """
        x = CupyArray(host[:, ::-1])
        y = phi_kernels.transpose(x, (0, 3, 1, 2))
        print(type(y).__name__, x.streams == [stream.ptr], y.host.any())
        stream.synchronize()
        print(np.array_equal(y.host, x.host.transpose(0, 3, 1, 2)))
    """
    assert run(code) == "CupyArray True False\nTrue"


def test_an_array_of_an_unknown_framework_is_finished_on_return():
    code = """
        x, out = Array(host), Array(np.zeros(host.T.shape, "f4"))
        phi_kernels.transpose(x, out=out)
        print(x.streams, np.array_equal(out.host, host.T))
    """
    assert run(code) == "[1] True"


def test_transform_rearrange_and_conv_reach_the_gpu():
    code = """
        w = np.arange(9 * 3 * 9, dtype="f4").reshape(9, 3, 3, 3) % 5
        conv = phi_kernels.Conv(CupyArray(w), layout="NHWC")
        calls = [
            lambda a: phi_kernels.transform(a(host), "NHWC", "NCHW4c", alpha=(1, 2, 3), dtype="f2"),
            lambda a: phi_kernels.rearrange(a(host), "n (h p) w c -> n h w (c p)", p=2),
            lambda a: phi_kernels.conv(a(host), a(w), layout="NHWC"),
        ]
        for call in calls:
            y = call(CupyArray)
            stream.synchronize()
            print(np.allclose(y.host, call(np.asarray), rtol=1e-5))
        again = conv(CupyArray(host))
        stream.synchronize()
        print(np.array_equal(again.host, y.host))
    """
    assert run(code).split() == ["True"] * 4
