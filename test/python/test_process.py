"""The library as a guest in a process: imports, threads, forks and memory."""

import os
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import phi_kernels
import pytest
from arrays import assert_same, random_array, run_python


def test_import_loads_no_framework_and_starts_no_thread():
    run_python("""
        import os, sys, numpy
        threads = len(os.listdir("/proc/self/task"))
        import phi_kernels
        assert len(os.listdir("/proc/self/task")) == threads
        phi_kernels.transpose(numpy.zeros((3, 4)))
        assert not {"torch", "paddle", "dask", "onnx", "cupy", "ml_dtypes"} & set(sys.modules)
        mapped = open("/proc/self/maps").read()
        assert "libdnnl" not in mapped and "libonnx" not in mapped
    """)


def test_unknown_names_are_attribute_errors():
    assert not hasattr(phi_kernels, "no_such_thing")


@pytest.mark.parametrize("name", ["transpose", "rearrange", "conv", "optimize"])
def test_functions_can_be_sent_to_worker_processes(name):
    function = getattr(phi_kernels, name)
    assert pickle.loads(pickle.dumps(function)) is function


def test_stubs_cover_every_function():
    stubs = Path(phi_kernels._core.__file__).with_name("_core.pyi").read_text()
    for name in dir(phi_kernels._core):
        assert name.startswith("_") or f"def {name}(" in stubs or f"class {name}" in stubs


@pytest.mark.parametrize("modules", ["phi_kernels, torch", "torch, phi_kernels"])
def test_import_order(modules):
    run_python(f"""
        import {modules}
        x = torch.randn(700, 900)
        assert torch.equal(phi_kernels.transpose(x), x.T)
    """)


def test_a_forked_child_finishes_threaded_calls():
    run_python("""
        import os, numpy as np, phi_kernels
        phi_kernels.set_num_threads(3)
        x = np.random.rand(1000, 1500)
        assert (phi_kernels.transpose(x) == x.T).all()
        if (child := os.fork()) == 0:
            os._exit(int((phi_kernels.transpose(x) != x.T).any()))
        assert os.waitpid(child, 0)[1] == 0
        assert (phi_kernels.transpose(x) == x.T).all()
    """)


def test_thread_count():
    code = "import phi_kernels; print(phi_kernels.get_num_threads())"
    assert run_python(code, env={**os.environ, "PHI_NUM_THREADS": "5"}) == "5"
    before, x = phi_kernels.get_num_threads(), random_array((900, 1100))
    try:
        phi_kernels.set_num_threads(7)  # More than will run at once.
        assert phi_kernels.get_num_threads() == 7
        assert_same(phi_kernels.transpose(x), x.T)
        for wrong in (0, -1, 2**40):
            with pytest.raises(ValueError, match="thread"):
                phi_kernels.set_num_threads(wrong)
    finally:
        phi_kernels.set_num_threads(before)


def test_concurrent_callers():
    def work(rank):
        x = random_array((20000 // rank, *range(2, rank + 2)), "u1")
        for _ in range(10):
            assert_same(phi_kernels.transpose(x), x.T)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, [1, 2, 3, 4]))


def test_long_calls_release_the_gil():
    x, out = np.ones((2000, 2000)), np.empty((2000, 2000))
    start, ran = threading.Event(), []
    other = threading.Thread(target=lambda: start.wait() and ran.append(True))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # The other thread now runs only when the GIL is given up.
    try:
        other.start()
        start.set()
        assert any(phi_kernels.transpose(x, out=out) is out and ran for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_memory_levels_off():
    growth = run_python("""
        import numpy as np, phi_kernels
        data = np.zeros(1 << 20, "f4")
        def peak_after(depths):
            for depth, rows, columns in np.ndindex(4, 50, 50):
                shape = (depths + depth, rows + 2, columns + 2)
                for _ in range(2):  # The second call makes a plan.
                    phi_kernels.transpose(np.ndarray(shape, "f4", data))
            return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
        first = peak_after(6)
        print(peak_after(2) - first)
    """)
    assert int(growth) < 4096  # KiB


def test_no_references_leak():
    x, out, perm = np.zeros((3, 4), "S3"), np.zeros((4, 3), "S3"), [1, 0]
    held = (x, out, perm, x.dtype)
    before = [sys.getrefcount(value) for value in held]
    for _ in range(100):
        phi_kernels.transpose(x, perm, out=out)
        phi_kernels.transpose(x, perm)
    assert [sys.getrefcount(value) for value in held] == before


def test_a_missing_plugin_is_an_error(tmp_path):
    with pytest.raises(RuntimeError, match=r"none\.so"):
        phi_kernels.load_plugin(tmp_path / "none.so")
