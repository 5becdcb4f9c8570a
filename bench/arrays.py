"""The arrays that contestants work on."""

import math
from functools import cache
from typing import Any

import numpy as np
import phi_kernels

CACHE_LINE = 64
PERIOD = 100_003  # A prime, so that no stride lines up with it.


@cache
def _plain_values(dtype: str) -> Any:
    """They fit every dtype. No NaN or denormal slows a peer that does arithmetic."""
    return np.random.default_rng(0).uniform(1, 120, PERIOD).astype(dtype)


def filled(shape: tuple[int, ...], dtype: str, offset: int | None = None) -> Any:
    """Starts `offset` bytes past a cache line, or else wherever NumPy puts it."""
    if dtype == "bfloat16":
        import ml_dtypes  # noqa: F401  It teaches NumPy the name.
    values = _plain_values(dtype)
    nbytes = math.prod(shape) * values.itemsize
    memory = np.empty(nbytes + 2 * CACHE_LINE, np.uint8)
    start = 0 if offset is None else -memory.ctypes.data % CACHE_LINE + offset
    flat = memory[start : start + nbytes].view(dtype)
    for at in range(0, flat.size, PERIOD):
        flat[at : at + PERIOD] = values[: flat.size - at]
    return flat.reshape(shape)


def as_tensor(array: Any) -> Any:
    """The same memory for PyTorch, which may then use as many threads as we do."""
    import torch

    if torch.get_num_threads() != phi_kernels.get_num_threads():
        torch.set_num_threads(phi_kernels.get_num_threads())
    if array.dtype.name == "bfloat16":
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def for_library(library: str, *arrays: Any) -> list[Any]:
    """NumPy's arrays as those that `library` takes."""
    return [as_tensor(array) if library == "torch" else array for array in arrays]
