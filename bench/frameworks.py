"""Times PaddlePaddle's static graph and Dask, each with our kernel and with its own."""

import os
import statistics
import sys
import tempfile
from typing import Any

import numpy as np
import phi_kernels

from bench.race import seconds_per_call
from bench.transpose_bench import Problem, problems
from tools.environment import pip_packages

PADDLE_MAX_RANK = 9


def time_paddle_graph(problem: Problem) -> float | None:
    """The input and the result stay in the scope, so that no feed or fetch is timed."""
    import paddle
    from paddle import static

    if len(problem.shape) > PADDLE_MAX_RANK:
        return None
    with static.program_guard(static.Program()), static.scope_guard(static.Scope()):
        x = static.data("x", problem.shape, problem.dtype)
        paddle._C_ops.set_persistable_value(paddle.transpose(x, list(problem.perm)), "out")
        tensor = paddle.base.core.DenseTensor()
        tensor.set(problem.arrays()[0], paddle.CPUPlace())
        executor = static.Executor()
        try:
            return seconds_per_call(lambda: executor.run(feed={"x": tensor}))
        except (RuntimeError, TypeError):  # It has no kernel for the dtype.
            return None


def time_paddle() -> None:
    import paddle

    paddle.enable_static()
    phi_kernels.set_num_threads(1)  # Its own CPU transpose has one thread.
    chosen = {name: problem for name, problem in problems() if problem.nbytes > 1 << 20}
    stock = {name: time_paddle_graph(problem) for name, problem in chosen.items()}
    phi_kernels.paddle.enable()
    speed_ups = []
    for name, theirs in stock.items():
        before = phi_kernels.paddle.call_count()
        if theirs and (ours := time_paddle_graph(chosen[name])):
            assert phi_kernels.paddle.call_count() > before
            speed_ups.append(theirs / ours)
            print(f"{name:34}{theirs * 1e3:9.2f} ms stock{ours * 1e3:9.2f} ms{theirs / ours:7.2f}x")
    print(f"PaddlePaddle, one thread: geometric mean {statistics.geometric_mean(speed_ups):.2f}x")


def time_dask() -> None:
    import dask.array as da
    from distributed import Client

    images = np.random.default_rng(0).integers(0, 256, (1024, 224, 224, 3), np.uint8)
    raw = {"compressors": None}
    with (
        tempfile.TemporaryDirectory() as folder,
        Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None),
    ):
        da.from_array(images, (128, -1, -1, -1), name=False).to_zarr(f"{folder}/in", **raw)

        def seconds(transpose: Any) -> float:
            result = transpose(da.from_zarr(f"{folder}/in"), (0, 3, 1, 2))
            return seconds_per_call(lambda: result.to_zarr(tempfile.mkdtemp(dir=folder), **raw))

        theirs, ours = seconds(da.transpose), seconds(phi_kernels.transpose)
    print(f"Dask, Zarr to Zarr: {theirs:.2f} s stock, {ours:.2f} s ours, {theirs / ours:.2f}x")


if __name__ == "__main__":
    sys.path.append(str(pip_packages("frameworks")))
    for part in sys.argv[1:] or ["dask", "paddle"]:
        {"dask": time_dask, "paddle": time_paddle}[part]()
    sys.stdout.flush()
    os._exit(0)  # On exit, PaddlePaddle's OpenMP runtime can deadlock with conda's.
