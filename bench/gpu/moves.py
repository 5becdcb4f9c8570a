"""Times a table of moves beside a device-to-device copy and PyTorch."""

import re
import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import torch

from bench.gpu.timing import Job, device_seconds, rotation

LARGE_BYTES = 16 << 20
SUMMARIES: dict[str, Callable[[Iterable[float]], float]] = {
    "geometric mean": statistics.geometric_mean,
    "worst": min,
}


@dataclass(frozen=True)
class Move:
    name: str
    make_input: Callable[[], torch.Tensor]
    ours: Job
    pytorch: Job
    view: Job = lambda x: x  # What both are given of the input.
    exact: bool = True


def check(move: Move, x: torch.Tensor, result: torch.Tensor) -> None:
    expected = move.pytorch(x)
    if move.exact:
        result, expected = (y.flatten().view(torch.uint8) for y in (result, expected))
    # A multiplication and an addition may round once or twice.
    slack = 0 if move.exact else 1e-2 if result.is_floating_point() else 1
    torch.testing.assert_close(result, expected, rtol=slack / 100, atol=slack, msg=move.name)


def time_move(move: Move, compiled: bool) -> tuple[int, list[float]]:
    """The mean of the bytes read and written, and seconds for ours, the copy and each peer."""
    inputs = [move.view(x) for x in rotation(move.make_input())]
    nbytes = (inputs[0].nbytes + move.ours(inputs[0]).nbytes) // 2
    plain = rotation(torch.randint(0, 256, (nbytes,), dtype=torch.uint8, device="cuda"))
    seconds = [
        device_seconds(move.ours, inputs, partial(check, move)),
        device_seconds(torch.clone, plain),
    ]
    seconds.append(device_seconds(move.pytorch, inputs))
    if compiled and nbytes >= LARGE_BYTES:
        torch.compiler.reset()
        seconds.append(device_seconds(torch.compile(move.pytorch, dynamic=False), inputs))
    return nbytes, seconds


def report(title: str, moves: Iterable[Move], pattern: str, compiled: bool) -> None:
    chosen = [move for move in moves if re.search(pattern, f"{title}/{move.name}")]
    if not chosen:
        return
    columns = ["of copy", "PyTorch", "compiled"]
    print(f"\n{title:52}{'MiB':>8}{'us':>9}{'GB/s':>6}", *(f"{name:>8}" for name in columns))
    large = {}
    for move in chosen:
        nbytes, (ours, *others) = time_move(move, compiled)
        ratios = [other / ours for other in others]
        figures = f"{nbytes / 2**20:8.2f}{ours * 1e6:9.2f}{nbytes / ours / 1e9:6.0f}"
        print(f"{move.name:52}{figures}", *(f"{ratio:8.2f}" for ratio in ratios), flush=True)
        if nbytes >= LARGE_BYTES:
            large[move.name] = ratios
    for label, summary in SUMMARIES.items():
        values = (f"{summary(column):8.2f}" for column in zip(*large.values(), strict=True))
        print(f"{f'{label} of the {len(large)} from 16 MiB up':75}", *values)
