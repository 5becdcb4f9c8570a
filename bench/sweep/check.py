"""Compares results between contestants, whose processes each hand back a fingerprint."""

import zlib
from pathlib import Path
from typing import Any

import numpy as np

from bench.sweep.problem import Problem

SAMPLES = 4096


def flattened(result: Any, out: Any) -> Any:
    """What a call returned, as a flat NumPy array. `out` has its dtype, and stands for None."""
    if result is None:
        result = out
    elif isinstance(result, Path):
        result = np.load(result)
    elif isinstance(result, memoryview):
        result = np.frombuffer(result, out.dtype)
    elif not isinstance(result, np.ndarray):
        import torch

        bits = result.view(torch.int16) if result.dtype == torch.bfloat16 else result
        result = bits.numpy().view(out.dtype)
    return result.ravel()


def fingerprint(problem: Problem, result: Any, out: Any) -> Any:
    """A checksum where the result must be exact; else a sample of it."""
    values = flattened(result, out)
    if not problem.tolerance:
        return np.array([zlib.crc32(values.view(np.uint8))], np.float64)
    return values[np.random.default_rng(0).integers(values.size, size=SAMPLES)].astype(np.float64)


def agree(problem: Problem, ours: Any, theirs: Any) -> bool:
    return bool(abs(ours - theirs).max() <= problem.tolerance * abs(theirs).max())
