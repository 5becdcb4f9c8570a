"""Run by test_paddle.py in a process of its own, since enable() cannot be undone."""

import os
import sys

import numpy as np
import paddle
import phi_kernels
from paddle import inference, static

CASES = [
    ((3, 40), (1, 0), "float64"),
    ((2, 3, 4, 5), (0, -2, -1, 1), "float32"),
    ((2, 3, 2, 3, 2, 4, 3, 3), (6, 1, 3, 5, 0, 2, 4, 7), "float32"),
    ((8, 130, 257), (2, 0, 1), "float32"),
]


def values(shape, dtype="float32"):
    return (np.random.default_rng(0).normal(size=shape) * 50).astype(dtype)


def run_graph(shape, perm, dtype):
    """The result and, for floats, the gradient of half its squared norm."""
    with static.program_guard(static.Program()):
        x = static.data("x", shape, dtype)
        x.stop_gradient = not dtype.startswith("float")
        y = paddle.transpose(x, list(perm))
        fetched = [y] if x.stop_gradient else [y, *static.gradients((y * y).sum() / 2, x)]
        return static.Executor().run(feed={"x": values(shape, dtype)}, fetch_list=fetched)


def save_model(path):
    with static.program_guard(static.Program(), static.Program()):
        x = static.data("x", [2, 16, 6, 10], "float32")
        features = paddle.nn.Conv2D(16, 32, 3, padding=1)(paddle.transpose(x, [0, 1, 3, 2]))
        tokens = paddle.transpose(paddle.nn.functional.relu(features), [0, 2, 3, 1])
        executor = static.Executor()
        executor.run(static.default_startup_program())
        static.save_inference_model(path, [x], [tokens.reshape([2, -1, 32])], executor)


def predict(path):
    predictor = inference.create_predictor(inference.Config(f"{path}.json", f"{path}.pdiparams"))
    predictor.get_input_handle("x").copy_from_cpu(values((2, 16, 6, 10)))
    predictor.run()
    return [predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu()]


def check_eager():
    x = paddle.to_tensor(values((3, 4, 5)))
    result = phi_kernels.transpose(x[:, 1:], (2, 0, 1))
    assert isinstance(result, paddle.Tensor)
    np.testing.assert_array_equal(result.numpy(), x.numpy()[:, 1:].transpose(2, 0, 1))
    x.stop_gradient = False
    with np.testing.assert_raises_regex(ValueError, "(?i)gradient"):
        phi_kernels.transpose(x)


def main(model):
    check_eager()
    paddle.enable_static()
    save_model(model)
    jobs = [(run_graph, case, 2) for case in CASES] + [
        (run_graph, ((4, 5, 6), (2, 1, 0), "int64"), 1),
        (run_graph, ((4, 5, 6), (1, 2, 0), "complex64"), 1),
        (run_graph, ((), (), "float64"), 0),
        (run_graph, ((0, 3), (1, 0), "int32"), 0),
        (predict, (model,), 2),
    ]
    stock = [job(*arguments) for job, arguments, _ in jobs]
    phi_kernels.paddle.enable()
    phi_kernels.paddle.enable()
    for (job, arguments, calls), expected in zip(jobs, stock, strict=True):
        before = phi_kernels.paddle.call_count()
        for ours, theirs in zip(job(*arguments), expected, strict=True):
            np.testing.assert_array_equal(ours, theirs, strict=True)
        served = phi_kernels.paddle.call_count() - before
        assert served == calls, (arguments, served)
    print("all agree", flush=True)
    # On exit, PaddlePaddle's OpenMP runtime can deadlock with conda's, with or without us.
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1])
