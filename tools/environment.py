"""Creates the conda-forge environments that environments/*.txt list."""

from __future__ import annotations

import hashlib
import os
import shutil
import sys
from pathlib import Path

from tools.shell import locked, run, say

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "phi-kernels"


def environment(name: str) -> Path:
    """The environment's prefix, made on first use. A changed list makes a new one."""
    lines = (HERE / "environments" / f"{name}.txt").read_text().splitlines()
    specs = [line for line in lines if line and not line.startswith("#")]
    prefix = CACHE / f"{name}-{hashlib.sha256(repr(specs).encode()).hexdigest()[:10]}"
    finished = prefix / ".finished"
    with locked(prefix):
        if not finished.exists():
            say(f"installing the {name} environment in {prefix}")
            shutil.rmtree(prefix, ignore_errors=True)
            _create(prefix, specs)
            finished.touch()
    return prefix


def _create(prefix: Path, specs: list[str]) -> None:
    client = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
    if client:
        channel = ["--override-channels", "--channel", "conda-forge"]
        run([client, "create", "--yes", "--prefix", prefix, *channel, *specs], aside=True)
        return
    rattler = CACHE / f"rattler-{sys.implementation.cache_tag}"
    if not (rattler / "rattler").exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet"]
        run([*pip, "--target", rattler, "py-rattler"], aside=True)
    env = {**os.environ, "PYTHONPATH": str(rattler)}
    run([sys.executable, HERE / "rattler_create.py", prefix, *specs], env, aside=True)
