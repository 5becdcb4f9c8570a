"""The real shapes, beside a device-to-device copy and PyTorch's permute().contiguous()."""

import re
import statistics

import phi_kernels
import torch

from bench.gpu.timing import device_seconds, rotation
from bench.transpose_bench import Problem, problems

LARGE_BYTES = 16 << 20


def time_case(problem: Problem) -> tuple[float, float, float]:
    """Seconds for ours, the copy and PyTorch."""
    bits = torch.randint(0, 256, (problem.nbytes,), dtype=torch.uint8, device="cuda")
    inputs = rotation(bits.view(getattr(torch, problem.dtype)).view(problem.shape))

    def with_torch(x: torch.Tensor) -> torch.Tensor:
        return x.permute(problem.perm).contiguous()

    return (
        device_seconds(lambda x: phi_kernels.transpose(x, problem.perm), inputs, with_torch),
        device_seconds(torch.clone, inputs),
        device_seconds(with_torch, inputs),
    )


def report(pattern: str) -> None:
    print(f"\n{'transpose':34}{'MiB':>8}{'us':>10}{'GB/s':>8}{'of copy':>9}{'PyTorch':>9}")
    of_copy, speed_ups = {}, []
    for name, problem in problems():
        if not re.search(pattern, f"transpose/{name}"):
            continue
        ours, copy, peer = time_case(problem)
        size = problem.nbytes
        figures = f"{size / 2**20:8.2f}{ours * 1e6:10.2f}{size / ours / 1e9:8.0f}"
        print(f"{name:34}{figures}{copy / ours:9.0%}{peer / ours:8.2f}x", flush=True)
        if size >= LARGE_BYTES:
            of_copy[name] = copy / ours
            speed_ups.append(peer / ours)
    if of_copy:
        worst = min(of_copy, key=of_copy.__getitem__)
        print("From 16 MiB up:")
        print(f"  geometric mean {statistics.geometric_mean(of_copy.values()):.0%} of a copy (85%)")
        print(f"  worst {of_copy[worst]:.0%} of a copy (50%), on {worst}")
        print(f"  geometric mean {statistics.geometric_mean(speed_ups):.2f}x PyTorch (2x)")
