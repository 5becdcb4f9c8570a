"""Random changes of layout and dtype, and images to normalised planes."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import phi_kernels

from bench import image_bench
from bench.draw import WIDTHS, draw_extents, log_uniform
from bench.race import Job
from bench.sweep.problem import Contestant, Problem, joined, native

BLOCKS = {"NCHW4c": 4, "NCHW8c": 8, "NCHW16c": 16}
CASTS = [
    *((dtype, dtype) for dtype in ("float32", "float32", "int8")),
    *(("float32", dtype) for dtype in ("float16", "bfloat16", "int8", "uint8")),
    *((dtype, "float32") for dtype in ("float16", "bfloat16", "int8", "uint8", "int32")),
]


def shape_in(layout: str, dims: tuple[int, ...]) -> tuple[int, ...]:
    n, c, h, w = dims
    if layout in BLOCKS:
        return n, math.ceil(c / BLOCKS[layout]), h, w, BLOCKS[layout]
    return (n, h, w, c) if layout == "NHWC" else dims


@dataclass
class Transform(Problem):
    dims: tuple[int, ...]  # In NCHW order.
    src: str
    dst: str
    to: str
    alpha: list[float]
    shift: list[float] = field(default_factory=lambda: [0.0])
    channel_order: tuple[int, ...] = ()

    feature = "transform"
    peers_allocate = False

    @classmethod
    def draw(cls, random: Random, nbytes: float) -> Problem:
        dtype, to = random.choice(CASTS)
        plain = random.choice(["NCHW", "NHWC"])
        other = random.choice([layout for layout in ("NCHW", "NHWC", *BLOCKS) if layout != plain])
        src, dst = random.sample([plain, other], 2)
        elements = nbytes / max(WIDTHS[dtype], WIDTHS[to])
        channels = round(log_uniform(random, 3, max(3, min(1024, elements / 8))))
        padded = math.prod(shape_in(other, (1, channels, 1, 1)))
        n, *image = sorted(draw_extents(random, 3, elements / padded))
        dims = (n, random.choice([channels, padded]), *image)
        scales = [] if dtype == to == "int8" else [[0.75], np.linspace(0.5, 1, dims[1]).tolist()]
        return cls(dtype, shape_in(src, dims), dims, src, dst, to, random.choice([[1.0], *scales]))

    def __str__(self) -> str:
        scaling = "" if self.alpha == [1] else " alpha for each" if self.alpha[1:] else " alpha"
        return f"{self.src} to {self.to} {self.dst} C={self.dims[1]}{scaling}"

    @property
    def out_shape(self) -> tuple[int, ...]:
        return shape_in(self.dst, self.dims)

    @property
    def out_dtype(self) -> str:
        return self.to

    @property
    def tolerance(self) -> float:
        """Two steps of bfloat16, or one of an integer near 60."""
        return 0 if self.alpha == [1] and self.dtype == self.to else 1 / 60

    @property
    def extents(self) -> dict[str, int]:
        return {"C": self.dims[1]} if self.src in BLOCKS else {}

    def stage(self, folder: Path, own: Callable[[Any], Any]) -> None:
        self.own = own
        self.options = native.transform_options(
            self.src, self.dst, self.alpha, self.shift, self.to, self.channel_order, self.extents
        )

    def pieces(self, x: Any, out: Any) -> Iterator[tuple[Any, Any, Any]]:
        """Views of x and out, as [N, H, W, blocks, channels], and their alpha: first of the whole
        blocks, then of the last, partial one. NumPy and PyTorch share these methods.
        """
        n, c, h, w = self.dims
        block = BLOCKS.get(self.src) or BLOCKS.get(self.dst) or c
        alpha = np.broadcast_to(np.array(self.alpha, np.float32), c)

        def view(array: Any, layout: str, first: int, blocks: int, width: int) -> Any:
            if layout != "NHWC":
                array = array.swapaxes(1, 2).swapaxes(2, 3)
            if layout in BLOCKS:
                return array[..., first // block :, :][..., :blocks, :width]
            return array[..., first : first + blocks * width].reshape(n, h, w, blocks, width)

        for first, blocks, width in (0, c // block, block), (c - c % block, 1, c % block):
            if blocks * width:
                scale = alpha[first:][: blocks * width].reshape(blocks, width).copy()
                yield (
                    view(x, self.src, first, blocks, width),
                    view(out, self.dst, first, blocks, width),
                    self.own(scale) if self.alpha[1:] else np.float32(self.alpha[0]),
                )

    def by_pieces(self, write: Callable[[Any, Any, Any], object], x: Any, out: Any) -> Job:
        pieces = list(self.pieces(x, out))
        used = self.dims[1] % BLOCKS.get(self.dst, 1)
        padding = out[:, -1, :, :, used:] if used else None

        def job() -> None:
            for piece in pieces:
                write(*piece)
            if padding is not None:
                padding[...] = 0

        return job

    def peers(self) -> Mapping[str, Contestant]:
        # Both are spared the saturation, which these values do not need.
        scales, rounds = self.alpha != [1], "int" in self.to and self.dtype != self.to

        def with_numpy(x: Any, out: Any, alpha: Any) -> None:
            if rounds:
                np.rint(x * alpha if scales else x, out=out, casting="unsafe")
            elif scales:
                np.multiply(x, alpha, out=out, dtype=np.float32, casting="unsafe")
            else:
                np.copyto(out, x, casting="unsafe")

        def with_torch(x: Any, out: Any, alpha: Any) -> None:
            if rounds:
                out.copy_((x * alpha).round_() if scales else x.round())
            elif scales:
                out.copy_(x).mul_(alpha)
            else:
                out.copy_(x)

        return {
            "numpy": lambda x, out: self.by_pieces(with_numpy, x, out),
            "torch": lambda x, out: self.by_pieces(with_torch, x, out),
            "onednn": lambda x, out: native.onednn_transform(self.dims, self.options, x, out),
        }

    def from_python(self, x: Any, out: Any) -> Job:
        src, dst, alpha, shift, to = self.src, self.dst, self.alpha, self.shift, self.to
        order, extents = self.channel_order or None, self.extents or None
        return lambda: phi_kernels.transform(
            x,
            src,
            dst,
            alpha=alpha,
            shift=shift,
            dtype=to,
            channel_order=order,
            extents=extents,
            out=out,
        )

    def from_cxx(self, x: Any, out: Any) -> Any:
        return native.transform(self.options, x, out)

    def from_c(self, x: Any, out: Any) -> Any:
        return native.c_transform(self.options, x, out)

    def command(self, source: Path, target: Path) -> list[str | Path]:
        options = {
            "from": self.src,
            "to": self.dst,
            "dtype": self.to,
            "alpha": joined(self.alpha),
            "shift": joined(self.shift),
            "channel-order": joined(self.channel_order),
            "extent": joined(f"{axis}={extent}" for axis, extent in self.extents.items()),
        }
        return ["transform", source, target, *(f"--{k}={v}" for k, v in options.items() if v)]


class Image(Transform):
    feature = "image"

    @classmethod
    def draw(cls, random: Random, nbytes: float) -> Problem:
        to = random.choice(["float32", "float16"])
        pixels = nbytes / 3 / WIDTHS[to]
        n = round(log_uniform(random, max(1, pixels / 2**23), max(1, pixels / 2**15)))
        h = max(2, round(math.sqrt(pixels / n / random.uniform(1, 2))))
        dims = n, 3, h, max(2, round(pixels / n / h))
        alpha, shift = image_bench.ALPHA.tolist(), image_bench.SHIFT.tolist()
        return cls(
            "uint8", shape_in("NHWC", dims), dims, "NHWC", "NCHW", to, alpha, shift, (2, 1, 0)
        )

    def __str__(self) -> str:
        return f"BGR to normalised {self.to} planes"

    def peers(self) -> Mapping[str, Contestant]:
        return image_bench.PEERS
