"""Runs what needs real networks, in an environment that nothing else has to install."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from tools.build import build, product_env
from tools.environment import CACHE, environment
from tools.shell import ROOT, run

# From PyPI, where its makers publish it; without its telemetry package, which it does not need.
OPENVINO = "openvino==2026.5.*"


def networks_python() -> Path:
    prefix = environment("models")
    python = prefix / "bin/python"
    if not any(prefix.glob("lib/python*/site-packages/openvino-*.dist-info")):
        run(
            [
                python,
                "-m",
                "pip",
                "install",
                "--quiet",
                "--root-user-action=ignore",
                "--no-deps",
                OPENVINO,
            ],
            aside=True,
        )
    return python


def run_with_networks(arguments: Sequence[str | Path]) -> None:
    run([networks_python(), *arguments], product_env(build("release", ["product"])))


def bench_models(pattern: str) -> None:
    """Times the networks whose `models/NAME` the pattern finds."""
    names = (ROOT / "bench/models.txt").read_text().split()
    chosen = [name for name in names if re.search(pattern, f"models/{name}")]
    if chosen:
        run_with_networks(["-m", "bench.models", "--folder", CACHE / "networks", *chosen])
