"""Conv and conv beside PyTorch in the same layout, and Winograd beside oneDNN's direct kernel."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import phi_kernels

from bench.arrays import as_tensor, filled
from bench.race import Case, Job


@dataclass(frozen=True)
class Layer:
    network: str
    inputs: int
    outputs: int
    groups: int
    image: tuple[int, ...]
    kernel: tuple[int, ...]
    strides: tuple[int, ...]
    batch: int
    channels_last: bool

    @property
    def layout(self) -> str:
        spatial = "DHW"[-len(self.image) :]
        return f"N{spatial}C" if self.channels_last else f"NC{spatial}"

    @property
    def name(self) -> str:
        shape = f"{self.inputs}-{self.outputs}k{self.kernel[-1]}s{self.strides[-1]}"
        return f"{self.network}/b{self.batch}/{self.layout}/{shape}@{self.image[-1]}"

    @property
    def nbytes(self) -> int:
        return 4 * math.prod(self.shape)

    @property
    def shape(self) -> tuple[int, ...]:
        image = (*self.image, self.inputs) if self.channels_last else (self.inputs, *self.image)
        return self.batch, *image

    @property
    def w_shape(self) -> tuple[int, ...]:
        return self.outputs, self.inputs // self.groups, *self.kernel

    @property
    def options(self) -> dict[str, Any]:
        paddings = [extent // 2 for extent in self.kernel]
        return {
            "strides": self.strides,
            "paddings": paddings,
            "groups": self.groups,
            "layout": self.layout,
        }

    @property
    def suits_winograd(self) -> bool:
        dense_3x3 = self.groups == 1 and {*self.kernel} == {3} and {*self.strides} == {1}
        return dense_3x3 and (len(self.image) == 3 or self.image[0] >= 28)

    def arrays(self, offset: int | None = None) -> list[Any]:
        """x, w and the bias."""
        return [filled(self.shape, "float32", offset), *self.weights(offset)]

    def weights(self, offset: int | None = None) -> list[Any]:
        """Centred on zero, so that no error hides in a large sum."""
        arrays = [filled(shape, "float32", offset) for shape in (self.w_shape, (self.outputs,))]
        return [np.subtract(array, 60, out=array) for array in arrays]


def layers() -> Iterator[Layer]:
    lines = Path(__file__).with_name("conv_layers.txt").read_text().splitlines()
    for batch, channels_last, line in itertools.product((1, 16), (False, True), lines):
        if not line.startswith("#"):
            network, *fields = line.split()
            inputs, outputs, groups = map(int, fields[:3])
            image, kernel, strides = (tuple(map(int, text.split(","))) for text in fields[3:])
            yield Layer(
                network, inputs, outputs, groups, image, kernel, strides, batch, channels_last
            )


def prepared(layer: Layer, algo: str | None = None) -> Job:
    x, w, bias = layer.arrays()
    return partial(phi_kernels.Conv(w, bias, algo=algo, **layer.options), x)


def once(layer: Layer) -> Job:
    return partial(phi_kernels.conv, *layer.arrays(), **layer.options)


def pytorch(layer: Layer, x: Any, w: Any, bias: Any) -> Job:
    import torch

    if layer.channels_last:
        x = x.movedim(-1, 1)
        w = w.movedim(1, -1).contiguous().movedim(-1, 1)
    convolve = torch.conv3d if len(layer.image) == 3 else torch.conv2d
    return partial(convolve, x, w, bias, layer.strides, layer.options["paddings"], 1, layer.groups)


def peer(layer: Layer) -> Job:
    # Aligned, as PyTorch's own tensors are.
    return pytorch(layer, *map(as_tensor, layer.arrays(offset=0)))


def cases() -> Iterator[Case]:
    for layer in layers():
        for feature, ours in (("Conv", prepared), ("conv", once)):
            contestants = {"phi": partial(ours, layer), "torch": partial(peer, layer)}
            yield Case(f"{feature}/{layer.name}", layer.nbytes, contestants)
        if layer.suits_winograd and layer.channels_last:
            algorithms = {
                "phi": partial(prepared, layer),
                "direct": partial(prepared, layer, "direct"),
            }
            yield Case(f"winograd/{layer.name}", layer.nbytes, algorithms)
