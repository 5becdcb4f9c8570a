"""Layout changes that also convert, scale or pad."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import phi_kernels
import torch

from bench.gpu.moves import Move

IMAGES = (32, 3, 720, 1280)
ACTIVATIONS = (64, 256, 56, 56)
ODD_ACTIVATIONS = (32, 85, 101, 99)

# The layouts, the dtypes, the scale (per channel, one, or none), and the NCHW shape.
CASES = [
    ("NHWC", "NCHW", "uint8", "float32", "scales", IMAGES),
    ("NHWC", "NCHW", "uint8", "float16", "scales", IMAGES),
    ("NHWC", "NHWC", "uint8", "bfloat16", "scales", IMAGES),
    ("NCHW", "NHWC", "float32", "uint8", "scale", IMAGES),
    ("NCHW", "NHWC", "float32", "float16", "", ACTIVATIONS),
    ("NCHW", "NHWC", "float32", "bfloat16", "", ODD_ACTIVATIONS),
    ("NHWC", "NCHW", "bfloat16", "float32", "", ACTIVATIONS),
    ("NCHW", "NCHW", "float32", "bfloat16", "", ACTIVATIONS),
    ("NCHW", "NHWC", "float16", "float16", "scale", ACTIVATIONS),
    ("NHWC", "NCHW", "int8", "float32", "scales", ACTIVATIONS),
    ("NCHW", "NCHW4c", "float32", "int8", "scales", ACTIVATIONS),
    ("NCHW", "NCHW32c", "float16", "int8", "scale", ACTIVATIONS),
    ("NCHW", "NCHW4c", "uint8", "uint8", "", IMAGES),
    ("NCHW", "NCHW8c", "float16", "float16", "", ODD_ACTIVATIONS),
]


def random_values(shape: tuple[int, ...], dtype: str) -> torch.Tensor:
    return torch.randint(0, 100, shape, dtype=getattr(torch, dtype), device="cuda")


def with_torch(src: str, dst: str, dtype: torch.dtype, alpha: Any, x: torch.Tensor) -> torch.Tensor:
    x = x.permute([src.index(axis) for axis in "NCHW"])
    if alpha is not None:
        x = x * alpha
        if not dtype.is_floating_point:
            x = x.round().clamp(torch.iinfo(dtype).min, torch.iinfo(dtype).max)
    if block := int(dst[4:-1] or 0):
        if padding := -x.shape[1] % block:
            x = torch.nn.functional.pad(x, (0, 0, 0, 0, 0, padding))
        x = x.unflatten(1, (-1, block)).movedim(2, -1)
    else:
        x = x.permute(["NCHW".index(axis) for axis in dst])
    return x.to(dtype, memory_format=torch.contiguous_format).contiguous()


def transforms() -> Iterator[Move]:
    for src, dst, src_dtype, dst_dtype, scale, nchw in CASES:
        alpha = {"scales": [1 / (c % 3 + 1) for c in range(nchw[1])], "scale": 0.5}.get(scale)
        on_device = torch.tensor(alpha, device="cuda").view(-1, 1, 1) if scale else None
        scaling: dict[str, Any] = {"alpha": alpha} if scale else {}
        shape = tuple(nchw["NCHW".index(axis)] for axis in src)
        yield Move(
            f"{src}:{src_dtype}:{dst}:{dst_dtype}:{scale}:C={nchw[1]}",
            partial(random_values, shape, src_dtype),
            partial(phi_kernels.transform, src=src, dst=dst, dtype=dst_dtype, **scaling),
            partial(with_torch, src, dst, getattr(torch, dst_dtype), on_device),
            exact=not scale,
        )
