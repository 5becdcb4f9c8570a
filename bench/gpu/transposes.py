"""Transposes of real shapes, of random ones, and of views."""

from collections.abc import Iterator
from functools import partial
from random import Random

import phi_kernels
import torch

from bench.draw import draw_transpose, log_uniform
from bench.gpu.moves import LARGE_BYTES, Move
from bench.gpu.timing import Job
from bench.transpose_bench import Problem, problems

RANDOM_CASES = 100


def random_bits(problem: Problem) -> torch.Tensor:
    bits = torch.randint(0, 256, (problem.nbytes,), dtype=torch.uint8, device="cuda")
    return bits.view(getattr(torch, problem.dtype)).view(problem.shape)


def transpose(name: str, problem: Problem, view: Job = lambda x: x) -> Move:
    return Move(
        name,
        partial(random_bits, problem),
        lambda x: phi_kernels.transpose(x, problem.perm),
        lambda x: x.permute(problem.perm).contiguous(),
        view,
    )


def real() -> Iterator[Move]:
    return (transpose(name, problem) for name, problem in problems())


def random(seed: int) -> Iterator[Move]:
    source = Random(seed)
    for _ in range(RANDOM_CASES):
        dtype, shape, perm = draw_transpose(source, log_uniform(source, LARGE_BYTES, 256 << 20))
        name = f"{dtype}:{'x'.join(map(str, shape))}:{''.join(map(str, perm))}"
        yield transpose(name, Problem(dtype, shape, perm))


def views() -> Iterator[Move]:
    for dtype in ("uint8", "float16", "float32"):
        matrix = Problem(dtype, (8192, 8192), (1, 0))
        yield transpose(f"{dtype}:misaligned", matrix, lambda x: x[1:, 1:])
        crop = Problem(dtype, (32, 3, 1024, 1024), (0, 1, 2, 3))
        yield transpose(f"{dtype}:crop", crop, lambda x: x[..., 5:-6, 5:-6])
        rgba = Problem(dtype, (8, 1080, 1920, 4), (0, 3, 1, 2))
        yield transpose(f"{dtype}:rgb_of_rgba", rgba, lambda x: x[..., :3])
        fused = Problem(dtype, (8, 2048, 3, 32, 64), (0, 2, 3, 1))
        yield transpose(f"{dtype}:k_of_qkv", fused, lambda x: x[:, :, 1])
