"""Random convolutions, and random networks of the blocks that real ones are made of."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, ClassVar

import phi_kernels

from bench import conv_bench, models
from bench.draw import log_uniform
from bench.race import Job
from bench.sweep.onnx_blocks import BLOCKS, CLASSES, write_network
from bench.sweep.problem import Contestant, Problem, joined, native

# Enough to reach the arithmetic peak, in a few hundredths of a second.
MOST_MULTIPLY_ADDS = 4e9


def draw_channels(random: Random, most: float) -> int:
    channels = round(log_uniform(random, 3, max(3, most)))
    return channels if random.random() < 0.2 else 8 * math.ceil(channels / 8)


@dataclass
class Convolution(Problem):
    layer: conv_bench.Layer

    feature = "conv"
    interfaces: ClassVar[tuple[str, ...]] = ("C++", "C", "numpy", "torch")
    conditions = ("allocate", "offset", "sliced", "once", "1thread", "avx2", "interleaved")
    is_move = False
    prepared = False

    @classmethod
    def draw(cls, random: Random, nbytes: float) -> Problem:
        rank = random.choice([2, 2, 2, 2, 3])
        inputs, outputs = (draw_channels(random, min(1024, nbytes / 64)) for _ in range(2))
        kernel = random.choice([1, 1, 3, 3, 3, 5, 7] if rank == 2 else [1, 3])
        groups = random.choice([1, 1, 1, 1, inputs, math.gcd(inputs, outputs, 4)])
        outputs = inputs if groups == inputs else outputs
        work = inputs // groups * outputs * kernel**rank
        pixels = min(nbytes / 4 / max(inputs, outputs), MOST_MULTIPLY_ADDS / work)
        batch = random.choice([n for n in (1, 1, 4, 16) if n == 1 or pixels > 49 * n])
        image = (max(2, round((pixels / batch) ** (1 / rank))),) * rank
        window = (kernel,) * rank, (random.choice([1, 1, 2]),) * rank
        channels_last = random.random() < 0.5
        layer = conv_bench.Layer("", inputs, outputs, groups, image, *window, batch, channels_last)
        return cls("float32", layer.shape, layer)

    def __str__(self) -> str:
        layer = self.layer
        shape = joined(layer.w_shape, "x")
        return f"{layer.layout} w {shape} stride {layer.strides[0]} groups {layer.groups}"

    @property
    def out_shape(self) -> tuple[int, ...]:
        layer = self.layer
        return tuple(phi_kernels.conv_output_shape(self.shape, layer.w_shape, **layer.options))

    @property
    def tolerance(self) -> float:
        return 1e-4

    def stage(self, folder: Path, own: Callable[[Any], Any]) -> None:
        layer = self.layer
        self.arrays = layer.weights(offset=0)  # C++ only borrows them.
        self.weights = [own(array) for array in self.arrays]
        paddings = layer.options["paddings"]
        self.options = native.conv_options(
            layer.strides, paddings, layer.groups, layer.channels_last
        )

    def peers(self) -> Mapping[str, Contestant]:
        return {"torch": lambda x, out: conv_bench.pytorch(self.layer, x, *self.weights)}

    def in_our_order(self, result: Any) -> Any:
        return result.movedim(1, -1) if self.layer.channels_last else result

    def from_python(self, x: Any, out: Any) -> Job:
        if self.prepared:
            return partial(phi_kernels.Conv(*self.weights, **self.layer.options), x, out=out)
        return partial(phi_kernels.conv, x, *self.weights, **self.layer.options, out=out)

    def from_cxx(self, x: Any, out: Any) -> Any:
        return native.conv(self.prepared, self.options, *self.weights, x, out)

    def from_c(self, x: Any, out: Any) -> Any:
        return native.c_conv(self.options, *self.weights, x, out)


class PreparedConvolution(Convolution):
    feature = "Conv"
    interfaces = ("C++", "numpy", "torch")
    prepared = True


@dataclass
class Network(Problem):
    blocks: list[tuple[str, int]]  # Each one's kind and width.

    feature = "model"
    interfaces = ("C++", "numpy", "torch", "command")
    # A model always allocates its results, and nothing holds ONNX Runtime to AVX2.
    conditions = ("offset", "sliced", "once", "1thread", "interleaved")
    is_move = False

    @classmethod
    def draw(cls, random: Random, nbytes: float) -> Problem:
        pixels = min(nbytes, 2 << 20) / 12
        batch = random.choice([n for n in (1, 1, 4) if n == 1 or pixels > 1024 * n])
        side = max(2, round(math.sqrt(pixels / batch)))
        widths = sorted(draw_channels(random, 256) for _ in range(random.randint(2, 4)))
        blocks = [(random.choice(list(BLOCKS)), width) for width in widths]
        return cls("float32", (batch, 3, side, side), blocks)

    def __str__(self) -> str:
        return " ".join(f"{kind}:{width}" for kind, width in self.blocks)

    @property
    def out_shape(self) -> tuple[int, ...]:
        return self.shape[0], CLASSES

    @property
    def tolerance(self) -> float:
        return models.TOLERANCE

    def stage(self, folder: Path, own: Callable[[Any], Any]) -> None:
        self.path = folder / "network.onnx"
        write_network(self.path, self.shape, self.blocks)

    def on(self, engine: Callable[[], models.Loader], x: Any, out: Any) -> Job:
        return partial(engine()(self.path, self.shape), x)

    def peers(self) -> Mapping[str, Contestant]:
        return {"onnxruntime": partial(self.on, models.onnxruntime)}

    def from_python(self, x: Any, out: Any) -> Job:
        return self.on(models.phi, x, out)

    def from_cxx(self, x: Any, out: Any) -> Any:
        return native.model(str(self.path), x)

    def command(self, source: Path, target: Path) -> list[str | Path]:
        return ["run", self.path, f"--input=x={source}", f"--output-dir={target.parent}"]
