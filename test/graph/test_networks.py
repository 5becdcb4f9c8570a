"""Whole networks, which need the `models` environment."""

import subprocess
import sys
from pathlib import Path

import phi_kernels as pk
import pytest
from onnx_nets import kernels, transposes_left

pytestmark = pytest.mark.full


def run_with_networks(*arguments):
    script = f"from tools.models import run_with_networks; run_with_networks({arguments})"
    root = Path(__file__).parents[2]
    return subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True)


def test_the_example_sees_a_cat_as_pytorch_does():
    lines = run_with_networks("examples/classify_image.py").splitlines()
    assert "cat" in lines[0]
    assert lines[3].startswith("transposes left: 0")


@pytest.mark.parametrize("name", ["resnet50", "mobilenet_v2", "convnext_tiny", "r3d_18"])
def test_networks_agree_with_pytorch_and_move_only_their_input(name, tmp_path):
    # The benchmark checks each result before it times anything.
    run_with_networks("-m", "bench.models", name, f"--folder={tmp_path}", "--batches=1", "--peers")
    model = pk.Model(tmp_path / f"{name}.onnx")
    assert (transposes_left(model), kernels(model)[0]) == (1, "transpose")
