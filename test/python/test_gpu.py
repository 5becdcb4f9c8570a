"""PyTorch's and CuPy's GPU arrays, on real hardware."""

import numpy as np
import phi_kernels
import pytest

SPIN_CYCLES = 2_000_000_000  # About a second, for which a stream stays busy.


@pytest.fixture
def torch():
    module = pytest.importorskip("torch")
    if not module.cuda.is_available():
        pytest.skip("PyTorch sees no GPU")
    return module


@pytest.fixture
def cupy():
    module = pytest.importorskip("cupy", reason="CuPy is not installed")
    if not module.cuda.is_available():
        pytest.skip("CuPy sees no GPU")
    return module


@pytest.mark.parametrize("dtype", ["uint8", "float16", "bfloat16", "float32", "complex128"])
def test_tensors_stay_on_their_device(torch, dtype):
    for device in range(torch.cuda.device_count()):
        x = torch.randint(0, 100, (5, 131, 67), device=device).to(getattr(torch, dtype))
        for view in (x, x[1:, ::2, 3:], x[0].expand(3, -1, -1)):
            y = phi_kernels.transpose(view, (2, 0, 1))
            assert y.device == x.device and y.is_contiguous()
            assert torch.equal(y, view.permute(2, 0, 1))
    assert torch.cuda.current_device() == 0


def test_work_joins_the_current_stream_and_nothing_waits(torch):
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        x = torch.zeros(512, 384, device="cuda").fill_(1)
        out = phi_kernels.transpose(x)  # Loading a kernel may wait.
        torch.cuda._sleep(SPIN_CYCLES)
        x.fill_(7)
        phi_kernels.transpose(x, out=out)
        assert not stream.query()
    stream.synchronize()
    assert (out == 7).all()


def test_a_captured_graph_replays_on_new_values(torch):
    x = torch.zeros(8, 33, 35, 3, dtype=torch.uint8, device="cuda")

    def normalise():
        return phi_kernels.transform(x, "NHWC", "NCHW", alpha=(1, 2, 4), dtype="float16")

    normalise()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = phi_kernels.transpose(normalise(), (0, 2, 3, 1))
    x.random_(256)
    graph.replay()
    assert torch.equal(y, x.half() * torch.tensor([1, 2, 4], device="cuda"))


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_every_convolution_algorithm_matches_pytorch(torch, dtype):
    x, w, bias = (
        torch.randn(shape, device="cuda").to(getattr(torch, dtype))
        for shape in [(2, 32, 19, 23), (96, 32, 3, 3), (96,)]
    )
    expected = torch.nn.functional.conv2d(x.double(), w.double(), bias.double(), padding=1)
    for algo in phi_kernels.conv_find_algo(x, w, paddings=1):
        error = phi_kernels.conv(x, w, bias, paddings=1, algo=algo.name) - expected
        assert error.norm() / expected.norm() < 1e-5 + torch.finfo(x.dtype).eps, algo.name


def test_host_and_device_arrays_do_not_mix(torch):
    x = torch.zeros(2, 3, device="cuda")
    with pytest.raises(ValueError, match="out is on cpu"):
        phi_kernels.transpose(x, out=torch.zeros(3, 2))
    with pytest.raises(ValueError, match="cpu back end does not run"):
        phi_kernels.transpose(x, backend="cpu")


def test_cupy_arrays_go_in_and_out_on_their_stream(cupy):
    host = np.random.default_rng(0).integers(0, 256, (301, 403, 3), np.uint8)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        y = phi_kernels.transpose(cupy.asarray(host)[::-1, :, ::-1], (2, 0, 1))
        assert isinstance(y, cupy.ndarray)
        assert np.array_equal(y.get(stream), host[::-1, :, ::-1].transpose(2, 0, 1))
