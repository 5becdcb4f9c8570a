import resource
from pathlib import Path

import numpy as np
import phi_kernels as pk
import pytest
from arrays import run_python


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


@pytest.mark.parametrize("linking", ["LINKED", "UNLINKED"])
@pytest.mark.parametrize(
    ("intent", "error"), [("OVERRIDING", "the plug-in was called"), ("CLASHING", "AllowOverride")]
)
def test_a_plugin_may_load_before_the_back_end(intent, error, linking):
    plugin = Path(pk.__file__).parents[2] / f"lib/libtest_plugin_{intent}_{linking}.so"
    if not plugin.exists():
        pytest.skip("only a build with the tests has the plug-ins")
    code = f"""
        import numpy as np, phi_kernels as pk
        try:
            pk.load_plugin({str(plugin)!r})
            pk.transpose(np.ones((2, 3), "i1"), backend="onednn")
        except RuntimeError as error:
            print(error)
        print(pk.transpose(np.ones((2, 3), "f4"), backend="onednn").shape)
    """
    refusal, shape = run_python(code).splitlines()
    assert error in refusal and shape == "(3, 2)"
