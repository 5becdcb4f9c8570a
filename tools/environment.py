"""Creates the conda-forge environments that environments/*.txt list."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from tools.shell import locked, run, say

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "phi-kernels"


def environment(name: str) -> Path:
    """The environment's prefix, made on first use. A changed list makes a new one."""
    return _cached(name, _specs(f"{name}.txt"), _create)


def toolchain_program(name: str, toolchain: str = "toolchain") -> Path:
    """One of a pinned compiler's programs, such as gcc or nm."""
    return next((environment(toolchain) / "bin").glob(f"*-conda-linux-gnu-{name}"))


def python_environment(version: str, packages: Sequence[str]) -> Path:
    """Some `packages` of the `python` environment, for the Python `version`, such as "3.12"."""
    specs = _specs("python.txt")
    if f"python {version}.*" in specs:
        return environment("python")
    # Not every release of a package exists for every Python.
    majors = [re.sub(r"^(numpy \d+)\..*", r"\1.*", spec) for spec in specs]
    wanted = [spec for spec in majors if re.split("[ =]", spec)[0] in ["pip", *packages]]
    return _cached("python", [f"python {version}.*", *wanted], _create)


def foreign_environment(name: str, platform: str) -> Path:
    """Libraries for another machine, such as linux-aarch64, to cross-compile against."""
    return _cached(name, _specs(f"{name}.txt"), partial(_create, platform=platform))


def pip_packages(name: str) -> Path:
    """A folder for sys.path with what NAME.pip.txt adds to the `python` environment."""
    specs, base = _specs(f"{name}.pip.txt"), environment("python")

    def create(prefix: Path, _: list[str]) -> None:
        run([base / "bin/python", "-m", "venv", "--system-site-packages", prefix], aside=True)
        _pip_install(prefix, specs)

    return next(_cached(name, [*specs, base.name], create).glob("lib/python3.*/site-packages"))


def _specs(file_name: str) -> list[str]:
    lines = (HERE / "environments" / file_name).read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def _cached(name: str, specs: list[str], create: Callable[[Path, list[str]], None]) -> Path:
    prefix = CACHE / f"{name}-{hashlib.sha256(repr(specs).encode()).hexdigest()[:10]}"
    finished = prefix / ".finished"
    with locked(prefix):
        if not finished.exists():
            say(f"installing the {name} environment in {prefix}")
            shutil.rmtree(prefix, ignore_errors=True)
            create(prefix, specs)
            finished.touch()
    return prefix


def _create(prefix: Path, specs: list[str], platform: str = "") -> None:
    from_pypi = [spec for spec in specs if "==" in spec]
    _create_with_conda(prefix, [spec for spec in specs if spec not in from_pypi], platform)
    if from_pypi:
        _pip_install(prefix, from_pypi)


def _pip_install(prefix: Path, specs: list[str]) -> None:
    options = ["--quiet", "--no-compile", "--root-user-action=ignore"]
    run([prefix / "bin/python", "-m", "pip", "install", *options, *specs], aside=True)


def _create_with_conda(prefix: Path, specs: list[str], platform: str) -> None:
    env = {**os.environ, **({"CONDA_SUBDIR": platform} if platform else {})}
    client = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
    if client:
        channel = ["--override-channels", "--channel", "conda-forge"]
        run([client, "create", "--yes", "--prefix", prefix, *channel, *specs], env, aside=True)
        return
    rattler = CACHE / f"rattler-{sys.implementation.cache_tag}"
    if not (rattler / "rattler").exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet"]
        run([*pip, "--target", rattler, "py-rattler"], aside=True)
    env["PYTHONPATH"] = str(rattler)
    run([sys.executable, HERE / "rattler_create.py", prefix, *specs], env, aside=True)
