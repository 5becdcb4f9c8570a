"""Graphs of any size, in the shapes that make a careless pass quadratic.

From test/, `../dev exec python -m stress.large_graphs NODES` prints the time to load and plan each,
and to optimise it, beside that for a tenth of the nodes.
"""

import itertools
import sys
import tempfile
import time
from pathlib import Path

import phi_kernels as pk
from graph.onnx_nets import Net

TO_LAST, TO_FIRST = [0, 2, 3, 1], [0, 3, 1, 2]
PERMS = [list(perm) for perm in itertools.permutations(range(4))]


def chained(layer, nodes_in_layer):
    def grow(net, x, nodes):
        for index in range(nodes // nodes_in_layer):
            x = layer(net, x, index)
        return [x]

    return grow


def fan_out(net, x, nodes):
    return [net.Sum(*(net.Erf(net.Transpose(x, perm=PERMS[i % 24])) for i in range(nodes // 2)))]


def side_outputs(net, x, nodes):
    chain = itertools.accumulate(range(nodes // 2), lambda y, _: net.Erf(y), initial=x)
    return [net.Transpose(y, perm=TO_LAST) for y in chain]


def many_inputs(net, x, nodes):
    return [net.Concat(x, *(net.Erf(net.input(2, 2, 2, 2)) for _ in range(nodes)), axis=1)]


def growing_concat(net, x, nodes):
    pieces = [net.Erf(x)] * nodes
    return [list(itertools.accumulate(pieces, lambda a, b: net.Concat(a, b, axis=1)))[-1]]


def constants(net, x, nodes):
    return [net.Add(x, *GRAPHS["chain"](net, net.random(2), nodes))]


def tensorflow_layer(net, x, index):
    y = net.conv(net.Transpose(x, perm=TO_FIRST), 2, 2, 1)
    return net.Add(net.Relu(net.Transpose(y, perm=TO_LAST)), x)


GRAPHS = {
    "chain": chained(lambda net, x, i: net.Erf(x), 1),
    "transposes": chained(lambda net, x, i: net.Erf(net.Transpose(x, perm=PERMS[i % 24])), 2),
    "turned sums": chained(lambda net, x, i: net.Add(net.Erf(net.Transpose(x)), x), 3),
    "convolutions": chained(tensorflow_layer, 5),
    "batch norms": chained(
        lambda net, x, i: net.BatchNormalization(x, *[net.name(net.random(2) ** 2)] * 4), 1
    ),
    "fan-out": fan_out,
    "side outputs": side_outputs,
    "many inputs": many_inputs,
    "growing concat": growing_concat,
    "constants": constants,
}


def build(name, nodes):
    net = Net()
    return net, GRAPHS[name](net, net.input(2, 2, 2, 2), nodes)


def seconds_for(name, nodes, path):
    net, outputs = build(name, nodes)
    path.write_bytes(net.model(*outputs).SerializeToString())

    def timed(job):
        start = time.process_time()
        job()
        return time.process_time() - start

    jobs = [lambda: pk.Model(path).explain(), lambda: pk.optimize(path, path.with_stem("lean"))]
    return [min(timed(job) for _ in range(2)) for job in jobs]


if __name__ == "__main__":
    nodes = int(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[2:] or GRAPHS:
            small, large = (seconds_for(name, n, Path(folder, "net")) for n in (nodes // 10, nodes))
            cells = (
                f"{a:.3f} s -> {b:.3f} s ({b / a:.0f}x)" for a, b in zip(small, large, strict=True)
            )
            print(f"{name:16} load {next(cells):30} optimize {next(cells)}", flush=True)
