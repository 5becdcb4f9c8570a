"""phi_kernels.transpose beside NumPy, PyTorch and ONNX Runtime, into a buffer that exists."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import phi_kernels

from bench.arrays import as_tensor, filled, for_library
from bench.race import TRY_ALONE_BYTES, Case, Contestants, Job, alone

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

    @property
    def out_shape(self) -> tuple[int, ...]:
        return tuple(self.shape[axis] for axis in self.perm)

    def arrays(self) -> tuple[Any, Any]:
        return filled(self.shape, self.dtype), np.empty(self.out_shape, self.dtype)


# Where `out` is None, each call makes a new result.
def ours(perm: tuple[int, ...], x: Any, out: Any) -> Job:
    if out is None:
        return lambda: phi_kernels.transpose(x, perm)
    return lambda: phi_kernels.transpose(x, perm, out=out)


def numpy(perm: tuple[int, ...], x: Any, out: Any) -> Job:
    if out is None:
        return lambda: x.transpose(perm).copy()
    return lambda: np.copyto(out, x.transpose(perm))


def pytorch(perm: tuple[int, ...], x: Any, out: Any) -> Job:
    if out is None:
        return lambda: x.permute(perm).contiguous()
    return lambda: out.copy_(x.permute(perm))


def onnx_runtime(perm: tuple[int, ...], x: Any, out: Any) -> Job | None:
    import onnxruntime
    from onnx import helper

    if x.dtype.kind == "c" or not x.flags.c_contiguous:
        return None
    element = helper.np_dtype_to_tensor_dtype(x.dtype)
    graph = helper.make_graph(
        [helper.make_node("Transpose", ["x"], ["out"], perm=perm)],
        "transpose",
        [helper.make_tensor_value_info("x", element, x.shape)],
        [helper.make_tensor_value_info("out", element, x.transpose(perm).shape)],
    )
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = phi_kernels.get_num_threads()
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    if out is None:
        return lambda: session.run(None, {"x": x})[0]
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in (x, out)]
    bound = session.io_binding()
    bound.bind_ortvalue_input("x", values[0])
    bound.bind_ortvalue_output("out", values[1])
    return lambda _alive=values: session.run_with_iobinding(bound)  # type: ignore[misc]


PEERS = {"numpy": numpy, "torch": pytorch, "onnxruntime": onnx_runtime}


def checked(problem: Problem) -> Job:
    x, out = problem.arrays()
    job = ours(problem.perm, x, out)
    job()
    assert np.array_equal(out, x.transpose(problem.perm))
    return job


def peer(library: str, problem: Problem) -> Job | None:
    return PEERS[library](problem.perm, *for_library(library, *problem.arrays()))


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

    into: Contestants = {"phi": partial(checked, problem), "numpy": partial(peer, "numpy", problem)}
    yield Case("call/numpy_with_out", x.nbytes, into)
    arrays = {"phi": partial(ours, perm, x, None), "numpy": partial(numpy, perm, x, None)}
    yield Case("call/numpy_allocating", x.nbytes, arrays)
    tensors = {
        "phi": lambda: ours(perm, as_tensor(x), None),
        "torch": lambda: pytorch(perm, as_tensor(x), None),
    }
    yield Case("call/torch_allocating", x.nbytes, tensors)


def cases() -> Iterator[Case]:
    for name, problem in problems():
        contestants: Contestants = {
            "phi": partial(checked, problem),
            **{library: partial(peer, library, problem) for library in PEERS},
        }
        if problem.nbytes < TRY_ALONE_BYTES:
            for library in ("torch", "onnxruntime"):
                contestants[f"{library}:1"] = partial(alone, contestants[library])
        yield Case(f"transpose/{name}", problem.nbytes, contestants)
    yield from call_overhead()
