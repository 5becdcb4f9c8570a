"""phi_kernels.Model beside other engines on torchvision's networks, in float32.

Each measurement has a process of its own, so that its memory and first result are its alone, and
no engine's idle threads spin on another's cores.
"""

# Its peers are in another environment than the type checker.
# mypy: disable-error-code="import-not-found"

import argparse
import re
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import phi_kernels

from bench.race import in_new_process, seconds_per_call

Engine = Callable[[Any], Any]
Loader = Callable[[Path, tuple[int, ...]], Engine]
TOLERANCE = 5e-4


def export(path: Path) -> None:
    """Random weights, with the norms calibrated so that the result depends on every layer."""
    import torch
    import torchvision

    torch.manual_seed(1)
    network = torchvision.models.get_model(path.stem)
    is_video = path.stem in torchvision.models.list_models(torchvision.models.video)
    x = torch.randn(2, 3, *((16, 112, 112) if is_video else (224, 224)))
    with torch.no_grad():
        for layer in network.modules():
            if hasattr(layer, "layer_scale"):
                layer.layer_scale.fill_(0.5)
        torch.optim.swa_utils.update_bn([x], network)
        np.savez(path.with_suffix(".npz"), x=x[:1], y=network.eval()(x[:1]))
    torch.save(network, path.with_suffix(".pt"))
    warnings.simplefilter("ignore")
    axes = {"x": {0: "batch"}}
    torch.onnx.export(network, (x,), path, input_names=["x"], dynamic_axes=axes, dynamo=False)


# Each imports its engine, and returns the function that loads a model, which is what is timed.
def phi() -> Loader:
    model_type = phi_kernels.Model

    def load(path: Path, shape: tuple[int, ...]) -> Engine:
        model = model_type(path)
        return lambda x: model.run({"x": x})[0]

    return load


def onnxruntime() -> Loader:
    from onnxruntime import InferenceSession, SessionOptions

    def load(path: Path, shape: tuple[int, ...]) -> Engine:
        options = SessionOptions()
        options.intra_op_num_threads = phi_kernels.get_num_threads()
        session = InferenceSession(path, options)
        return lambda x: session.run(None, {"x": x})[0]

    return load


def openvino() -> Loader:
    from openvino import Core

    def load(path: Path, shape: tuple[int, ...]) -> Engine:
        core = Core()
        model = core.read_model(path)
        model.reshape(list(shape))  # It is faster for a fixed shape.
        threads = phi_kernels.get_num_threads()
        options = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": threads}
        request = core.compile_model(model, "CPU", options).create_infer_request()
        return lambda x: request.infer([x], share_inputs=True)[0]

    return load


def pytorch() -> Loader:
    import torch

    def load(path: Path, shape: tuple[int, ...]) -> Engine:
        torch.set_num_threads(phi_kernels.get_num_threads())
        torch.set_grad_enabled(False)
        layout = torch.channels_last if len(shape) == 4 else torch.channels_last_3d
        network = torch.load(path.with_suffix(".pt"), weights_only=False).to(memory_format=layout)
        return lambda x: network(torch.from_numpy(x).contiguous(memory_format=layout)).numpy()

    return load


class Result(NamedTuple):
    run_ms: float
    first_ms: float  # From the file to the first result.
    peak_mib: float  # Of the whole process.


def measure(engine: Callable[[], Loader], path: Path, batch: int) -> Result:
    sample = np.load(path.with_suffix(".npz"))
    x = sample["x"].repeat(batch, axis=0)
    load = engine()
    start = time.perf_counter()
    run = load(path, x.shape)
    y = run(x)
    first = time.perf_counter() - start
    error = np.linalg.norm(y[-1] - sample["y"][0]) / np.linalg.norm(sample["y"])
    if not error < TOLERANCE:
        sys.exit(f"{engine.__name__} is {error:.1e} off on {path.stem}")
    seconds = seconds_per_call(lambda: run(x))
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return Result(seconds * 1e3, first * 1e3, int(peak) / 1024)


def report(paths: list[Path], batch: int, engines: list[Callable[[], Loader]]) -> None:
    names = "".join(f"{engine.__name__:>26}" for engine in engines)
    print(f"\n{f'batch {batch}':20}{names}")
    print(f"{'':20}" + f"{'ms':>10}{'first ms':>10}{'MiB':>6}" * len(engines))
    rows = []
    for path in paths:
        rows.append([in_new_process(measure, engine, path, batch) for engine in engines])
        cells = "".join(f"{run:10.2f}{first:10.0f}{peak:6.0f}" for run, first, peak in rows[-1])
        print(f"{path.stem:20}{cells}", flush=True)
    for index, engine in enumerate(engines[1:], 1):
        ratios = [row[index].run_ms / row[0].run_ms for row in rows]
        mean, worst = statistics.geometric_mean(ratios), min(ratios)
        on = paths[ratios.index(worst)].stem
        print(f"against {engine.__name__}: geometric mean {mean:.2f}x; worst {worst:.2f}x, on {on}")


def main() -> None:
    peers = {engine.__name__: engine for engine in (onnxruntime, openvino, pytorch)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", help="any of torchvision's classifiers")
    parser.add_argument("--folder", type=Path, required=True, help="keeps the exported networks")
    parser.add_argument("--batches", type=int, nargs="*", default=[1, 16])
    parser.add_argument("--peers", nargs="*", choices=list(peers), default=list(peers))
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    paths = [args.folder / f"{name}.onnx" for name in args.names]
    for path in paths:
        if not path.exists():
            print(f"exporting {path.stem}", file=sys.stderr)
            in_new_process(export, path)
    for batch in args.batches:
        report(paths, batch, [phi, *(peers[name] for name in args.peers)])


if __name__ == "__main__":
    main()
