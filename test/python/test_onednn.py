import resource
from pathlib import Path

import numpy as np
import phi_kernels as pk


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def test_memory_levels_off_over_ten_thousand_shapes():
    values = np.zeros(1 << 14, np.float32)

    def transpose_shapes(heights):
        for height in heights:
            for width in range(2, 102):
                pk.transpose(values[: height * width].reshape(height, width), backend="onednn")

    transpose_shapes(range(2, 32))
    before = resident_bytes()
    transpose_shapes(range(32, 102))
    assert resident_bytes() - before < 24 << 20
