"""What a call costs the host: the time until it returns, while the device keeps up."""

import re
import statistics
import time
from collections.abc import Callable
from functools import partial
from random import Random

import phi_kernels
import torch

from bench.draw import draw_transpose, log_uniform
from bench.gpu.transposes import random_bits
from bench.transpose_bench import Problem, ours, pytorch

CALLS = 200


def host_seconds(job: Callable[[], object], calls: int) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(calls):
        job()
    return (time.perf_counter() - start) / calls


def repeated(*jobs: Callable[[], object]) -> list[float]:
    return [min(host_seconds(job, CALLS) for _ in range(10)) for job in jobs]


def transposes(into: bool) -> list[float]:
    x = torch.zeros(64, 48, device="cuda")
    out = x.new_empty(48, 64) if into else None
    return repeated(ours((1, 0), x, out), pytorch((1, 0), x, out))


def transforms() -> list[float]:
    x = torch.zeros(1, 32, 32, 3, dtype=torch.uint8, device="cuda")
    return repeated(
        partial(phi_kernels.transform, x, "NHWC", "NCHW", alpha=1 / 255, dtype="float32"),
        lambda: x.permute(0, 3, 1, 2).contiguous() / 255,
    )


def new_shapes(low: int, high: int) -> list[float]:
    """Until the result is there, since a better plan may repay its planning."""
    source = Random(high)
    samples = []
    for _ in range(CALLS):
        problem = Problem(*draw_transpose(source, log_uniform(source, low, high)))
        x = random_bits(problem)
        out = x.new_empty(problem.out_shape)
        jobs = [call(problem.perm, x, out) for call in (ours, pytorch)]
        samples.append([host_seconds(partial(finished, job), 1) for job in jobs])
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def finished(job: Callable[[], object]) -> None:
    job()
    torch.cuda.synchronize()


CASES: dict[str, Callable[[], list[float]]] = {
    "call/transpose": partial(transposes, into=False),
    "call/transpose_with_out": partial(transposes, into=True),
    "call/transform": transforms,
    "call/new_shape_to_1MiB": partial(new_shapes, 1 << 10, 1 << 20),
    "call/new_shape_to_16MiB": partial(new_shapes, 1 << 20, 16 << 20),
    "call/new_shape_to_256MiB": partial(new_shapes, 16 << 20, 256 << 20),
}


def report(pattern: str) -> None:
    chosen = [name for name in CASES if re.search(pattern, name)]
    if chosen:
        print(f"\n{'on the host':34}{'us':>9}{'PyTorch':>9}")
    for name in chosen:
        seconds, peer = CASES[name]()
        print(f"{name:34}{seconds * 1e6:9.2f}{peer / seconds:9.2f}", flush=True)
