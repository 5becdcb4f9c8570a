"""phi_kernels.rearrange beside einops on NumPy and on PyTorch. Each makes a new dense result."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import phi_kernels

from bench.arrays import filled, for_library
from bench.race import Case, Job

PROBLEMS = {
    "vit_patches": ((8, 3, 224, 224), "b c (h p) (w q) -> b (h w) (p q c)", {"p": 16, "q": 16}),
    "split_heads": ((4, 512, 768), "b t (h d) -> b h t d", {"h": 12}),
    "pixel_shuffle": ((1, 12, 270, 480), "b (c p q) h w -> b c (h p) (w q)", {"p": 2, "q": 2}),
    "tiny": ((2, 8, 16), "b (h p) w -> b h (w p)", {"p": 2}),
}


def ours(pattern: str, extents: dict[str, int], x: Any, out: Any) -> Job:
    return lambda: phi_kernels.rearrange(x, pattern, out=out, **extents)


def with_einops(pattern: str, extents: dict[str, int], x: Any) -> Job:
    import einops

    if isinstance(x, np.ndarray):
        return lambda: np.ascontiguousarray(einops.rearrange(x, pattern, **extents))
    return lambda: einops.rearrange(x, pattern, **extents).contiguous()


def contestant(who: str, problem: str) -> Job:
    shape, pattern, extents = PROBLEMS[problem]
    (x,) = for_library(who, filled(shape, "float32"))
    return ours(pattern, extents, x, None) if who == "phi" else with_einops(pattern, extents, x)


def cases() -> Iterator[Case]:
    for name, (shape, _, _) in PROBLEMS.items():
        contestants = {who: partial(contestant, who, name) for who in ("phi", "numpy", "torch")}
        yield Case(f"rearrange/{name}", 4 * math.prod(shape), contestants)
