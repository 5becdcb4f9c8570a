"""Times work on the device alone, on buffers that have left the cache."""

import statistics
from collections.abc import Callable

import torch

ROTATED_BYTES = 1 << 30  # Several times the largest last-level cache, the MI300X's 256 MiB.
MAX_BUFFERS = 64
REPLAYS = 5

Job = Callable[[torch.Tensor], torch.Tensor]
Check = Callable[[torch.Tensor, torch.Tensor], None]


def rotation(x: torch.Tensor) -> list[torch.Tensor]:
    """Copies of x to take in turns. Below 16 MiB, they may all stay in the cache."""
    return [x.clone() for _ in range(min(max(ROTATED_BYTES // x.nbytes, 4), MAX_BUFFERS))]


def device_seconds(job: Job, inputs: list[torch.Tensor], check: Check | None = None) -> float:
    """One call's time. The calls are replayed as a graph, so Python's own time does not count.

    `check` then gets an input, and the result that the graph left for it.
    """
    job(inputs[0])  # Plans, searches and loads kernels.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = [job(x) for x in inputs]  # All stay alive, so the outputs rotate too.

    samples = []
    for _ in range(REPLAYS):
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        graph.replay()
        stop.record()
        stop.synchronize()
        samples.append(start.elapsed_time(stop) * 1e-3 / len(inputs))

    if check is not None:
        check(inputs[-1], results[-1])
    return float(statistics.median(samples))
