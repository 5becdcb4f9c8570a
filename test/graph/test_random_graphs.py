"""Seeded random graphs: every mode, and what `optimize` writes, agree with ONNX Runtime."""

import math
import random

import numpy as np
import onnx
import pytest
from onnx_nets import Net, assert_close, check, optimized, reference


class RandomNet:
    """Each `grow_` method takes a value and its shape, and returns another, or None."""

    def __init__(self, seed):
        self.dice = random.Random(seed)
        self.net = Net(self.dice.choice([13, 17, 18, 20]), seed)
        rank = self.dice.choice([3, 4, 4, 4, 5])
        # Equal extents hide a wrong order from every shape check.
        shape = [4] * rank if seed % 3 == 0 else self.dice.choices([1, 2, 3, 4, 6, 8], k=rank)
        self.values = [(self.net.input(*shape), shape)]
        moves = [name for name in dir(self) if name.startswith("grow_")]
        moves += ["grow_conv", "grow_transpose", "grow_sum", "grow_activation"] * 3
        while len(self.values) < 16:
            x, shape = (
                self.values[-1] if self.dice.random() < 0.8 else self.dice.choice(self.values)
            )
            grown = getattr(self, self.dice.choice(moves))(x, list(shape))
            if grown and math.prod(grown[1]) < 20_000:
                self.values.append(grown)
        self.outputs = sorted(
            {name for name, _ in [self.values[-1], *self.dice.sample(self.values[1:], 2)]}
        )

    def grow_conv(self, x, shape):
        group = self.dice.choice([1, 1, shape[1]])
        outputs = self.dice.choice([shape[1], 2 * group])
        size = self.dice.choice([1, 3])
        y = self.net.conv(x, shape[1], outputs, size, len(shape) - 2, group)
        return y, [shape[0], outputs, *shape[2:]]

    def grow_conv_transpose(self, x, shape):
        rank, group = len(shape) - 2, self.dice.choice([1, shape[1]])
        weights = self.net.random(shape[1], 2, *[3] * rank, scale=0.3)
        options = {"strides": [2] * rank, "pads": [1] * 2 * rank, "group": group}
        y = self.net.ConvTranspose(x, weights, self.net.random(2 * group), **options)
        return y, [shape[0], 2 * group, *(2 * extent - 1 for extent in shape[2:])]

    def grow_pool(self, x, shape):
        rank = len(shape) - 2
        pool = self.dice.choice([self.net.MaxPool, self.net.AveragePool])
        y = pool(x, kernel_shape=[3] * rank, pads=[1] * 2 * rank, strides=[2] * rank)
        return y, [*shape[:2], *((extent + 1) // 2 for extent in shape[2:])]

    def grow_transpose(self, x, shape):
        last = len(shape) - 1
        perms = [[0, *range(2, last + 1), 1], [0, last, *range(1, last)]]
        perm = self.dice.choice([*perms, self.dice.sample(range(last + 1), last + 1)])
        return self.net.Transpose(x, perm=perm), [shape[axis] for axis in perm]

    def grow_activation(self, x, shape):
        net = self.net
        plain = [net.Relu, net.Sigmoid, net.Tanh, net.LeakyRelu, net.HardSigmoid, net.Neg, net.Erf]
        spelled = [
            lambda x: net.Clip(x, -0.5, 1.0),
            lambda x: net.Mul(x, net.Sigmoid(x)),
            lambda x: net.Mul(net.Mul(x, net.Add(net.Erf(net.Div(x, 2**0.5)), 1.0)), 0.5),
        ]
        return self.dice.choice(plain + spelled)(x), shape

    def grow_broadcast(self, x, shape):
        dims = [self.dice.choice([1, 1, extent]) for extent in shape]
        dims = dims[self.dice.randrange(len(shape) + 1) :]
        other = self.net.random(*dims) if self.dice.random() < 0.8 else self.net.input(*dims)
        operator = self.dice.choice([self.net.Add, self.net.Sub, self.net.Mul])
        return operator(*self.dice.sample([x, self.net.name(other)], 2)), shape

    def grow_sum(self, x, shape):
        other = self.dice.choice([name for name, dims in self.values if dims == shape])
        return self.dice.choice([self.net.Add, self.net.Sum])(x, other), shape

    def grow_norm(self, x, shape):
        return self.net.batch_norm(x, shape[1]), shape

    def grow_standardize(self, x, shape):
        if self.dice.random() < 0.5 or self.net.opset < 17:
            return self.net.InstanceNormalization(
                x, *self.net.random(2, shape[1]), epsilon=0.1
            ), shape
        return self.net.LayerNormalization(x, *self.net.random(2, shape[-1]), epsilon=0.1), shape

    def grow_softmax(self, x, shape):
        return self.net.Softmax(x, axis=self.dice.randrange(-len(shape), len(shape))), shape

    def grow_mean(self, x, shape):
        axes = self.dice.sample(range(len(shape)), self.dice.randint(1, 2))
        keep = len(shape) - len(axes) < 3 or self.dice.random() < 0.5
        if self.net.opset >= 18:
            y = self.net.ReduceMean(x, axes, keepdims=keep)
        else:
            y = self.net.ReduceMean(x, axes=axes, keepdims=keep)
        return y, [
            1 if axis in axes else n for axis, n in enumerate(shape) if keep or axis not in axes
        ]

    def grow_gate(self, x, shape):
        return self.net.Mul(x, self.net.Sigmoid(self.net.GlobalAveragePool(x))), shape

    def grow_matmul(self, x, shape):
        width = self.dice.choice([shape[-1], 5])
        weights = self.net.random(shape[-1], width, scale=0.5)
        y = self.net.MatMul(
            x, weights if self.dice.random() < 0.7 else self.net.input(value=weights)
        )
        return self.net.Add(y, self.net.random(width)), [*shape[:-1], width]

    def grow_concat(self, x, shape):
        axis = self.dice.randrange(len(shape))
        other = self.dice.choice([name for name, dims in self.values if dims == shape])
        y = self.net.Concat(x, other, axis=axis)
        shape[axis] *= 2
        if self.dice.random() < 0.5:
            return y, shape
        return self.net.Concat(y, self.net.Relu(y), axis=axis), [
            2 * n if at == axis else n for at, n in enumerate(shape)
        ]

    def grow_slice(self, x, shape):
        axis = self.dice.randrange(len(shape))
        start, end, step = self.dice.choice([(0, 99, 2), (-1, -99, -1), (shape[axis] // 2, 99, 1)])
        shape[axis] = len(range(shape[axis])[start:end:step])
        return self.net.Slice(x, [start], [end], [axis], [step]), shape

    def grow_split(self, x, shape):
        axis = self.dice.randrange(len(shape))
        if shape[axis] % 2:
            return None
        shape[axis] //= 2
        return self.net.Sub(*self.net.Split(x, [shape[axis]] * 2, axis=axis, outputs=2)), shape

    def grow_gather(self, x, shape):
        axis = self.dice.randrange(len(shape))
        indices = self.dice.choices(range(-shape[axis], shape[axis]), k=self.dice.randint(1, 3))
        shape[axis] = len(indices)
        return self.net.Gather(x, indices, axis=axis), shape

    def grow_pad(self, x, shape):
        pads = [self.dice.choice([0, min(extent - 1, 1)]) for extent in shape * 2]
        y = self.net.Pad(x, pads, mode=self.dice.choice(["constant", "edge", "reflect"]))
        return y, [n + pads[axis] + pads[len(shape) + axis] for axis, n in enumerate(shape)]

    def grow_resize(self, x, shape):
        if len(shape) == 3:
            return None
        scales = np.float32([1, 1, *[2] * (len(shape) - 2)])
        y = self.net.Resize(x, "", scales, mode=self.dice.choice(["nearest", "linear"]))
        return y, [*shape[:2], *(2 * extent for extent in shape[2:])]

    def grow_shuffle(self, x, shape):
        if shape[1] % 2:
            return None
        split = self.net.Reshape(x, [shape[0], 2, -1, *shape[2:]])
        turned = self.net.Transpose(split, perm=[0, 2, 1, *range(3, len(shape) + 1)])
        return self.net.Reshape(turned, self.net.Shape(x)), shape

    def grow_depth_to_space(self, x, shape):
        if len(shape) != 4 or shape[1] % 4:
            return None
        y = self.net.DepthToSpace(x, blocksize=2, mode=self.dice.choice(["DCR", "CRD"]))
        return y, [shape[0], shape[1] // 4, shape[2] * 2, shape[3] * 2]

    def grow_reshape(self, x, shape):
        if len(shape) > 3 and self.dice.random() < 0.5:
            axis = self.dice.randrange(len(shape) - 1)
            shape[axis : axis + 2] = [shape[axis] * shape[axis + 1]]
        elif len(shape) < 5 and self.dice.random() < 0.5:
            shape.insert(self.dice.randrange(len(shape)), 1)
        else:
            self.dice.shuffle(shape)
        return self.net.Reshape(x, shape), shape


def check_seeds(seeds, folder):
    for seed in seeds:
        print("seed", seed)
        grown = RandomNet(seed)
        check(grown.net, *grown.outputs)
        model = grown.net.model(*grown.outputs)
        result, _ = optimized(model, folder)
        if all(output.type.tensor_type.HasField("shape") for output in model.graph.output):
            onnx.checker.check_model(result, full_check=True)
        assert_close(reference(result, grown.net.feeds), reference(model, grown.net.feeds))


def test_random_graphs(tmp_path):
    check_seeds(range(100), tmp_path)


@pytest.mark.full
def test_many_random_graphs(tmp_path):
    check_seeds(range(100, 2000), tmp_path)
