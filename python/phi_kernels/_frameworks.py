"""What DLPack leaves to each framework: its current stream, and how its arrays are made."""

import sys
from typing import Any

import numpy as np

_CUDA, _ROCM, _CUDA_MANAGED = 2, 10, 13
_CUDA_DEFAULT_STREAM = 1  # DLPack forbids 0 on CUDA, where it is ambiguous.
_IMMUTABLE = {"jax", "jaxlib", "tensorflow"}


def _packages(x: object) -> list[str]:
    return [kind.__module__.partition(".")[0] for kind in type(x).__mro__]


def current_stream(x: object, device: int) -> int | None:
    """The stream on which x's framework queues work; None where it does not tell."""
    packages = _packages(x)
    if "torch" in packages:
        return int(sys.modules["torch"].cuda.current_stream(device).cuda_stream)
    if "cupy" in packages:
        return int(sys.modules["cupy"].cuda.get_current_stream(device).ptr)
    return None


def export(x: Any, name: str) -> tuple[object, int | None, bool]:
    """A DLPack capsule, the stream on which it is ready, and whether x may be written."""
    if not hasattr(x, "__dlpack__"):
        kind = type(x).__name__
        if isinstance(x, np.generic):
            kind += f" scalar: pass numpy.asarray({name})"
        raise TypeError(f"{name} must be a NumPy array or support DLPack, but it is a {kind}")
    device_type, device = x.__dlpack_device__() if hasattr(x, "__dlpack_device__") else (1, 0)
    stream, options = None, {}
    if device_type in (_CUDA, _ROCM, _CUDA_MANAGED):
        stream = current_stream(x, device)
        options["stream"] = stream or (0 if device_type == _ROCM else _CUDA_DEFAULT_STREAM)
    try:
        try:
            capsule = x.__dlpack__(max_version=(1, 1), **options)
        except TypeError:  # Producers before DLPack 1.0 know no max_version.
            capsule = x.__dlpack__(**options)
    except BufferError as error:
        raise ValueError(f"{name} cannot be shared through DLPack: {error}") from error
    return capsule, stream, _IMMUTABLE.isdisjoint(_packages(x))


def empty_like(x: Any, shape: tuple[int, ...], dtype: str | None) -> Any:
    """A dense array from the stream-ordered allocator of x's framework, or None."""
    if "cupy" not in _packages(x):
        return None
    with x.device:
        return sys.modules["cupy"].empty(shape, dtype or x.dtype)


def adopt(like: Any, result: Any) -> Any:
    """The DLPack array `result` as an array of `like`'s framework, else of NumPy, else as it is."""
    if hasattr(like, "__array_namespace__"):
        return like.__array_namespace__().from_dlpack(result)
    for package in _packages(like):
        if package != "__main__" and hasattr(sys.modules.get(package), "from_dlpack"):
            return sys.modules[package].from_dlpack(result)
    try:
        return np.from_dlpack(result)
    except (BufferError, RuntimeError):  # NumPy lacks the device or the dtype.
        return result
