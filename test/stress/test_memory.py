"""Memory that runs out is an error, and new shapes do not use up more and more."""

import onnx
import pytest
from arrays import run_python
from caps import run_capped
from graph.onnx_nets import Net

# Each needs n times 4 MiB, or more, for an input that takes none.
JOBS = {
    "transpose": "pk.transpose(x, (0, 3, 1, 2))",
    "transform": "pk.transform(x, 'NHWC', 'NCHW', dtype='float64')",
    "rearrange": "pk.rearrange(x, 'n h w c -> n (w h) c')",
    "conv": "pk.conv(x, np.ones((4, 4, 1, 1), 'f4') / 4, layout='NHWC')",
    "model": "model.run({'x': x})[0]",
}


@pytest.fixture
def model_path(tmp_path):
    """It takes any shape, channels last, and turns ones into ones."""
    net = Net()
    x = net.Transpose(net.input(1, 1, 1, 4, declared=["n", "h", "w", 4]), perm=[0, 3, 1, 2])
    y = net.Relu(net.Conv(x, net.random(4, 4, 1, 1) * 0 + 0.25))
    onnx.save(net.model(net.MaxPool(y, kernel_shape=[1, 1])), tmp_path / "net.onnx")
    return tmp_path / "net.onnx"


@pytest.mark.parametrize("name", JOBS)
def test_exhausted_memory_is_an_error_that_passes(name, model_path):
    code = f"""
model = pk.Model('{model_path}')
def job(n):
    x = np.broadcast_to(np.float32(1), (n, 512, 512, 4))
    return {JOBS[name]}
assert job(1).min() == 1
for n in (1000, 1, 1):
    held = []
    try:
        while True: held.append(job(n))
    except MemoryError:
        print(len(held) > 0)
    del held
    assert job(2).min() == 1
"""
    assert run_capped(code, seconds=30).split() == ["False", "True", "True"]


def test_a_model_too_large_for_memory_is_an_error_that_passes(model_path, tmp_path):
    net = Net()
    onnx.save(net.model(net.ConstantOfShape([2**27])), tmp_path / "folded.onnx")
    code = f"""
try: pk.Model('{tmp_path}/folded.onnx')
except MemoryError as error: print(error)
assert pk.Model('{model_path}').run({{'x': np.ones((1, 2, 2, 4), 'f4')}})[0].min() == 1
"""
    assert "out of memory" in run_capped(code)


SHAPE_JOBS = {
    "transpose": (100_000, "pk.transpose(x, (2, 0, 3, 1))"),
    "transform": (100_000, "pk.transform(x, 'NHWC', 'NCHW', alpha=2.0, dtype='float16')"),
    "rearrange": (100_000, "pk.rearrange(x, f'n{at} h w c -> w n{at} (c h)')"),
    "in place": (100_000, "pk.transpose_inplace(x, (2, 0, 3, 1))"),
    "conv": (10_000, "conv(x), pk.conv(x, w, layout='NHWC', algo='direct')"),
    "model": (10_000, "model.run({'x': x})"),
}


@pytest.mark.full
@pytest.mark.parametrize("name", SHAPE_JOBS)
def test_memory_levels_off_over_many_shapes(name, model_path):
    count, job = SHAPE_JOBS[name]
    resident = run_python(f"""
        import random, numpy as np, phi_kernels as pk
        data, w = np.ones(1 << 20, "f4"), np.ones((4, 4, 1, 1), "f4")
        conv, model = pk.Conv(w, layout="NHWC"), pk.Model("{model_path}")
        for at, number in enumerate(random.Random(0).sample(range(50**3), {count}), 1):
            shape = [1 + extent for extent in np.unravel_index(number, (50, 50, 50))]
            x = np.ndarray((*shape, 4), "f4", data)
            {job}
            if at % {count // 4} == 0:
                # Unlike ru_maxrss, this peak does not start at the parent's.
                print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) >> 10)
    """)
    print(name, "peak MiB after each quarter:", *resident.split())
    _, half, _, end = map(int, resident.split())
    assert end - half <= 8
