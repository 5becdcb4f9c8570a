"""Where new results live."""

import numpy as np
import phi_kernels
from arrays import assert_same, random_array, run_python
from numpy._core.multiarray import get_handler_name


def test_a_pooled_result_is_an_ordinary_array():
    x = random_array((700, 900))
    y = phi_kernels.transpose(x)
    assert y.flags.owndata
    assert y.ctypes.data % 64 == 0
    assert get_handler_name(np.empty(1 << 20)) == "default_allocator"
    y.resize((901, 700), refcheck=False)
    assert_same(y[:900], x.T)
    assert not y[900].any()
    y.resize((2, 700), refcheck=False)
    assert_same(y, x.T[:2])


def test_freed_results_are_reused_and_then_given_back():
    run_python(
        """
        import os, time, numpy as np, phi_kernels
        def resident():
            return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        x = np.ones((4096, 4096), "f4")
        before = resident()
        addresses = {phi_kernels.transpose(x).ctypes.data for _ in range(20)}
        assert len(addresses) < 20
        while resident() > before + x.nbytes // 2:
            time.sleep(0.1)
    """,
        timeout=60,
    )


def test_a_forked_child_keeps_its_parents_results():
    run_python("""
        import os, numpy as np, phi_kernels
        x = np.arange(1 << 20).reshape(1024, 1024)
        kept = phi_kernels.transpose(x)
        phi_kernels.transpose(x)
        if os.fork() == 0:
            os._exit(int((phi_kernels.transpose(kept) != x).any()))
        assert os.wait()[1] == 0
    """)
