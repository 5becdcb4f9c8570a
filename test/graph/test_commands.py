"""`phi-kernels run` and `phi-kernels optimize`."""

import subprocess

import numpy as np
import onnx
import pytest
from onnx_nets import Net, assert_close, reference

OUTPUTS = {
    "dense/Softmax:0": "dense_Softmax_0",
    "dense:Softmax/0": "dense_Softmax_0_2",
    "../up": "_._up",
}


@pytest.fixture
def command(tmp_path):
    def run(line):
        words = ["phi-kernels", *line.split()]
        return subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=False)

    return run


@pytest.fixture
def expected(tmp_path):
    net = Net()
    y = net.conv(net.Transpose(net.input(1, 5, 6, 3), perm=[0, 3, 1, 2]), 3, 4)
    y = net.Transpose(net.Relu(net.Transpose(y, perm=[0, 2, 3, 1])), perm=[0, 3, 1, 2])
    for name, op in zip(OUTPUTS, ["Softmax", "Neg", "Exp"], strict=True):
        net.nodes.append(onnx.helper.make_node(op, [y], [name]))
    onnx.save(net.model(*OUTPUTS), tmp_path / "net.onnx")
    np.save(tmp_path / "x.npy", np.asfortranarray(net.feeds["x"]))
    return reference(net.model(*OUTPUTS), net.feeds)


@pytest.mark.parametrize("options", ["", "--layout NCHW", "--profile"])
def test_run_writes_each_output_under_a_safe_name(command, expected, tmp_path, options):
    done = command(f"run net.onnx --input x=x.npy --output-dir new/out {options}")
    assert (done.returncode, done.stderr) == (0, "")
    assert_close([np.load(tmp_path / f"new/out/{stem}.npy") for stem in OUTPUTS.values()], expected)
    assert ("conv2d" in done.stdout) == (options == "--profile")


def test_optimize_prints_the_counts(command, expected, tmp_path):
    assert command("optimize net.onnx net.onnx").stdout == "Transposes: 3 before, 1 after\n"
    feeds = {"x": np.ascontiguousarray(np.load(tmp_path / "x.npy"))}
    assert_close(reference(onnx.load(tmp_path / "net.onnx"), feeds), expected)


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("run net.onnx --output-dir out", 1, "input 'x' is missing"),
        ("run net.onnx --input y=x.npy --output-dir out", 1, "no input 'y'"),
        ("run net.onnx --input x.npy --output-dir out", 2, "NAME=FILE"),
        ("run x.npy --input x=x.npy --output-dir out", 1, "'x.npy' is not an ONNX model"),
        ("run net.onnx --input x=x.npy --output-dir x.npy/out", 1, "x.npy/out"),
        ("optimize absent.onnx out", 1, "absent.onnx"),
    ],
)
def test_a_failure_is_one_line(command, expected, tmp_path, line, status, cause):
    done = command(line)
    assert (done.returncode, done.stderr.count("\n")) == (status, 1)
    assert cause in done.stderr
    assert not (tmp_path / "out").exists()
