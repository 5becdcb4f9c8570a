"""What the sweep needs to know of a feature."""

import importlib
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, ClassVar

from bench.draw import WIDTHS
from bench.race import Job

native: Any = importlib.import_module("phi_sweep")  # native.cc

# Takes x and out as its library's own arrays, and plans a call; None if it cannot. Where `out` is
# None, each call makes a new result. A call returns its result, or None for `out`.
Contestant = Callable[[Any, Any], Job | None]

INTERFACES = ("C++", "C", "numpy", "torch", "command")
CONDITIONS = ("allocate", "offset", "sliced", "flipped", "once", "1thread", "avx2", "interleaved")


@dataclass
class Problem(ABC):
    dtype: str
    shape: tuple[int, ...]

    feature: ClassVar[str]
    interfaces: ClassVar[tuple[str, ...]] = INTERFACES
    conditions: ClassVar[tuple[str, ...]] = CONDITIONS
    # Memory limits it, not arithmetic, so it may be huge, and a copy is its yardstick.
    is_move: ClassVar[bool] = True
    # Else they keep one result even where we allocate, which only helps them.
    peers_allocate: ClassVar[bool] = True

    @classmethod
    @abstractmethod
    def draw(cls, random: Random, nbytes: float) -> "Problem":
        """One whose larger tensor has about `nbytes`."""

    @abstractmethod
    def __str__(self) -> str: ...

    @property
    @abstractmethod
    def out_shape(self) -> tuple[int, ...]: ...

    @property
    def out_dtype(self) -> str:
        return self.dtype

    @property
    def tolerance(self) -> float:
        """Between contestants, as a share of the result's largest value."""
        return 0

    @property
    def sizes(self) -> tuple[int, int]:
        """The bytes of x and of the result."""
        return (
            math.prod(self.shape) * WIDTHS[self.dtype],
            math.prod(self.out_shape) * WIDTHS[self.out_dtype],
        )

    def stage(self, folder: Path, own: Callable[[Any], Any]) -> None:  # noqa: B027
        """Makes the other inputs. `own` turns a NumPy array into the contestant's kind."""

    @abstractmethod
    def peers(self) -> Mapping[str, Contestant]: ...

    def in_our_order(self, result: Any) -> Any:
        """A peer's result, with its axes as ours has them."""
        return result

    @abstractmethod
    def from_python(self, x: Any, out: Any) -> Job: ...

    @abstractmethod
    def from_cxx(self, x: Any, out: Any) -> Any: ...

    # These two only where `interfaces` has them.
    def from_c(self, x: Any, out: Any) -> Any:
        raise TypeError(f"the C ABI has no {self.feature}")

    def command(self, source: Path, target: Path) -> list[str | Path]:
        raise TypeError(f"the command has no {self.feature}")


def joined(values: Iterable[object], separator: str = ",") -> str:
    return separator.join(map(str, values))
