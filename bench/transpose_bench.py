"""phi_kernels.transpose beside NumPy, PyTorch and ONNX Runtime, into a buffer that exists."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import phi_kernels

from bench.race import Case, Job

# Not every peer has these dtypes, and a transpose sees only the width.
SAME_WIDTH = {"bfloat16": "float16", "float8_e4m3fn": "uint8"}


@dataclass(frozen=True)
class Problem:
    dtype: str
    shape: tuple[int, ...]
    perm: tuple[int, ...]

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * np.dtype(self.dtype).itemsize

    def arrays(self) -> tuple[Any, Any]:
        """As NumPy allocates them. No NaN or denormal slows a peer that does arithmetic."""
        values = np.random.default_rng(0).integers(1, 60, min(self.nbytes, 1_000_003), np.uint8)
        x = np.resize(values, self.nbytes).view(self.dtype).reshape(self.shape)
        return x, np.empty(x.transpose(self.perm).shape, self.dtype)


def ours(problem: Problem) -> Job:
    (x, out), perm = problem.arrays(), problem.perm
    assert np.array_equal(phi_kernels.transpose(x, perm, out=out), x.transpose(perm))
    return lambda: phi_kernels.transpose(x, perm, out=out)


def numpy(problem: Problem) -> Job:
    (x, out), perm = problem.arrays(), problem.perm
    return lambda: np.copyto(out, x.transpose(perm))


def pytorch(problem: Problem, threads: int) -> Job:
    import torch

    torch.set_num_threads(threads)
    (x, out), perm = map(torch.from_numpy, problem.arrays()), problem.perm
    return lambda: out.copy_(x.permute(perm))


def onnx_runtime(problem: Problem, threads: int) -> Job | None:
    import onnxruntime
    from onnx import helper

    if problem.dtype.startswith("complex"):
        return None
    x, out = map(onnxruntime.OrtValue.ortvalue_from_numpy, problem.arrays())
    element = helper.np_dtype_to_tensor_dtype(np.dtype(problem.dtype))
    graph = helper.make_graph(
        [helper.make_node("Transpose", ["x"], ["out"], perm=problem.perm)],
        "transpose",
        [helper.make_tensor_value_info("x", element, x.shape())],
        [helper.make_tensor_value_info("out", element, out.shape())],
    )
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    bound = session.io_binding()
    bound.bind_ortvalue_input("x", x)
    bound.bind_ortvalue_output("out", out)
    return lambda _alive=(x, out): session.run_with_iobinding(bound)  # type: ignore[misc]


def problems() -> Iterator[tuple[str, Problem]]:
    for line in Path(__file__).with_name("transposes.txt").read_text().splitlines():
        if not line.startswith("#"):
            name, dtype, *lists = line.split()
            shape, perm = (tuple(map(int, values.split(","))) for values in lists)
            yield name, Problem(SAME_WIDTH.get(dtype, dtype), shape, perm)


def call_overhead() -> Iterator[Case]:
    """1 KiB, where the call is the cost."""
    problem = Problem("float32", (16, 16), (1, 0))
    x, perm = problem.arrays()[0], problem.perm

    def on_tensors(*, with_ours: bool) -> Job:
        import torch

        tensor = torch.from_numpy(x)
        if with_ours:
            return lambda: phi_kernels.transpose(tensor, perm)
        return lambda: tensor.permute(perm).contiguous()

    into = {"phi": partial(ours, problem), "numpy": partial(numpy, problem)}
    yield Case("call/numpy_with_out", x.nbytes, into)
    allocating = {
        "phi": lambda: lambda: phi_kernels.transpose(x, perm),
        "numpy": lambda: lambda: x.transpose(perm).copy(),
    }
    yield Case("call/numpy_allocating", x.nbytes, allocating)
    tensors = {who: partial(on_tensors, with_ours=who == "phi") for who in ("phi", "torch")}
    yield Case("call/torch_allocating", x.nbytes, tensors)


def cases() -> Iterator[Case]:
    threads = phi_kernels.get_num_threads()
    for name, problem in problems():
        contestants: dict[str, Callable[[], Job | None]] = {
            "phi": partial(ours, problem),
            "numpy": partial(numpy, problem),
            "torch": partial(pytorch, problem, threads),
            "onnxruntime": partial(onnx_runtime, problem, threads),
        }
        if problem.nbytes < 1 << 20:  # On a small tensor a peer may do better alone.
            contestants["torch:1"] = partial(pytorch, problem, 1)
            contestants["onnxruntime:1"] = partial(onnx_runtime, problem, 1)
        yield Case(f"transpose/{name}", problem.nbytes, contestants)
    yield from call_overhead()
