"""Random transposes, in place or not, and rearrangements."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from random import Random
from typing import Any

import phi_kernels

from bench import rearrange_bench, transpose_bench
from bench.draw import draw_transpose
from bench.race import Job
from bench.sweep.problem import Contestant, Problem, joined, native


@dataclass
class Transpose(Problem):
    perm: tuple[int, ...]

    feature = "transpose"

    @classmethod
    def draw(cls, random: Random, nbytes: float) -> Problem:
        return cls(*draw_transpose(random, nbytes))

    def __str__(self) -> str:
        return f"perm {joined(self.perm)}"

    @property
    def out_shape(self) -> tuple[int, ...]:
        return tuple(self.shape[axis] for axis in self.perm)

    def peers(self) -> Mapping[str, Contestant]:
        peers = {**transpose_bench.PEERS, "eigen": native.eigen, "onednn": native.onednn}
        return {name: partial(peer, self.perm) for name, peer in peers.items()}

    def from_python(self, x: Any, out: Any) -> Job:
        return transpose_bench.ours(self.perm, x, out)

    def from_cxx(self, x: Any, out: Any) -> Any:
        return native.transpose(self.perm, x, out)

    def from_c(self, x: Any, out: Any) -> Any:
        return native.c_transpose(self.perm, x, out)

    def command(self, source: Path, target: Path) -> list[str | Path]:
        return ["transpose", source, target, f"--perm={joined(self.perm)}"]


class InPlace(Transpose):
    """No peer works in place, so NumPy copies into a second buffer that exists already."""

    feature = "inplace"
    interfaces = ("C++", "numpy", "torch")
    conditions = ("offset", "once", "1thread", "avx2", "interleaved")

    def peers(self) -> Mapping[str, Contestant]:
        return {"numpy": super().peers()["numpy"]}

    def from_python(self, x: Any, out: Any) -> Job:
        return partial(phi_kernels.transpose_inplace, x, self.perm)

    def from_cxx(self, x: Any, out: Any) -> Any:
        return native.transpose_inplace(self.perm, x)


@dataclass
class Rearrange(Problem):
    """A transpose of the `parts`, whose neighbours are grouped at random on each side."""

    parts: dict[str, int]
    left: list[str]  # A letter for each part, and a word for each axis.
    right: list[str]

    feature = "rearrange"
    interfaces = ("C++", "numpy", "torch", "command")

    @classmethod
    def draw(cls, random: Random, nbytes: float) -> Problem:
        def grouped(letters: list[str]) -> list[str]:
            return "".join(letter + random.choice(["", " "]) for letter in letters).split()

        dtype, extents, perm = draw_transpose(random, nbytes)
        parts = dict(zip("abcdefgh", extents, strict=False))
        left, right = grouped(list(parts)), grouped([list(parts)[axis] for axis in perm])
        shape = tuple(math.prod(map(parts.__getitem__, word)) for word in left)
        return cls(dtype, shape, parts, left, right)

    def __str__(self) -> str:
        pattern, extents = self.arguments
        return joined([f"'{pattern}'", *(f"{p}={n}" for p, n in extents.items())], " ")

    @cached_property
    def arguments(self) -> tuple[str, dict[str, int]]:
        sides = (
            " ".join(f"({' '.join(word)})" if word[1:] else word for word in side)
            for side in (self.left, self.right)
        )
        return " -> ".join(sides), {p: self.parts[p] for word in self.left for p in word[1:]}

    @property
    def out_shape(self) -> tuple[int, ...]:
        return tuple(math.prod(map(self.parts.__getitem__, word)) for word in self.right)

    def peers(self) -> Mapping[str, Contestant]:
        split = tuple(self.parts.values())
        perm = tuple(map(list(self.parts).index, "".join(self.right)))
        permuted = tuple(split[axis] for axis in perm)

        def plan(library: str, x: Any, out: Any) -> Job | None:
            if out is None:
                return rearrange_bench.with_einops(*self.arguments, x)
            # einops takes no `out`, so its user would write the transpose by hand.
            return transpose_bench.PEERS[library](perm, x.reshape(split), out.reshape(permuted))

        return {library: partial(plan, library) for library in ("numpy", "torch")}

    def from_python(self, x: Any, out: Any) -> Job:
        return rearrange_bench.ours(*self.arguments, x, out)

    def from_cxx(self, x: Any, out: Any) -> Any:
        return native.rearrange(*self.arguments, x, out)

    def command(self, source: Path, target: Path) -> list[str | Path]:
        pattern, extents = self.arguments
        return ["rearrange", source, target, pattern, *(f"{p}={n}" for p, n in extents.items())]
