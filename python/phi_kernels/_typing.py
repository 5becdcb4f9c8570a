"""The names that the generated stubs use."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, NamedTuple, Protocol, SupportsIndex, TypeVar

__all__ = [
    "Any",
    "Array",
    "ArrayT",
    "BackendName",
    "DType",
    "Ints",
    "Kernel",
    "Mapping",
    "Path",
    "Sequence",
]


class Array(Protocol):
    """A NumPy array, or anything with DLPack."""

    @property
    def shape(self) -> Any: ...


class Kernel(NamedTuple):
    """One entry of the registry."""

    name: str
    backend: str
    layout: str
    dtype: str


ArrayT = TypeVar("ArrayT", bound=Array)
BackendName = Literal["cpu", "onednn", "gpu"]
DType = object  # A name such as "bfloat16", or a dtype of NumPy, PyTorch or PaddlePaddle.
Ints = Sequence[SupportsIndex]
Path = str | bytes | PathLike[str] | PathLike[bytes]
