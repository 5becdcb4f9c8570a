"""The layers of three networks, with the algorithm that a search finds, beside PyTorch."""

import re
import statistics

import phi_kernels
import torch

from bench.conv_bench import Layer, layers
from bench.gpu.timing import device_seconds, rotation


def time_layer(layer: Layer, dtype: torch.dtype) -> tuple[str, float, float]:
    """Our algorithm, its seconds, and PyTorch's."""
    x, w, bias = (torch.from_numpy(array).to("cuda", dtype) for array in layer.arrays())
    algo = phi_kernels.conv_find_algo(x, w, **layer.options)[0].name
    conv = phi_kernels.Conv(w, bias, algo=algo, **layer.options)
    if layer.channels_last:
        w = w.movedim(1, -1).contiguous().movedim(-1, 1)
    convolve = torch.conv3d if len(layer.image) == 3 else torch.conv2d
    geometry = layer.strides, layer.options["paddings"], 1, layer.groups

    def with_torch(image: torch.Tensor) -> torch.Tensor:
        if layer.channels_last:
            return convolve(image.movedim(-1, 1), w, bias, *geometry).movedim(1, -1)
        return convolve(image, w, bias, *geometry)

    expected = with_torch(x).float()
    if not (conv(x) - expected).norm() <= (1e-4 + 4 * torch.finfo(dtype).eps) * expected.norm():
        raise AssertionError(f"{layer.name} is wrong with {algo}")
    inputs = rotation(x)[:8]
    return algo, device_seconds(conv, inputs), device_seconds(with_torch, inputs)


def report(pattern: str) -> None:
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False  # Both sides then keep all of float32's bits.
    for dtype in ("float32", "float16"):
        speed_ups: list[float] = []
        for layer in layers():
            if not re.search(pattern, name := f"conv/{dtype}/{layer.name}"):
                continue
            if not speed_ups:
                print(f"\n{'convolution':62}{'algorithm':21}{'us':>10}{'PyTorch':>9}")
            algo, ours, peer = time_layer(layer, getattr(torch, dtype))
            speed_ups.append(peer / ours)
            print(f"{name:62}{algo:21}{ours * 1e6:10.1f}{peer / ours:8.2f}x", flush=True)
        if speed_ups:
            print(f"geometric mean {statistics.geometric_mean(speed_ups):.2f}x PyTorch")
