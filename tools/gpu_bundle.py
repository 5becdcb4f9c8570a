"""Packs the GPU build, its tests and its benchmark for a machine that has no network."""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tools.build import build
from tools.environment import environment, toolchain_program
from tools.gpu_build import defines_for
from tools.shell import ROOT, run, say

MAX_BYTES = 60 << 20
PYTEST_MODULES = ["pytest", "_pytest", "py.py", "pluggy", "iniconfig", "packaging", "pygments"]
SOURCES = ["bench", "test/python/test_gpu.py", "pyproject.toml", "LICENSE"]

RUN_SCRIPT = """#!/usr/bin/env bash
# ./run [test | huge | bench [FILTER] | python ARGS...]. Alone, it runs the tests and the benchmark.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
export PYTHONPATH=$here/python:$here${PYTHONPATH:+:$PYTHONPATH}
export LD_LIBRARY_PATH=$here/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
python=${PYTHON:-python3}

case ${1:-all} in
  all) "$0" test && "$0" bench ;;
  test)
    "$here/bin/gpu_hardware_test" --gtest_brief=1 --gtest_filter='-Huge*'
    "$python" -m pytest -p no:cacheprovider "$here/test" ;;
  huge) "$here/bin/gpu_hardware_test" --gtest_filter='Huge*' ;;
  bench) "$python" -m bench.gpu "${@:2}" ;;
  python) "$python" "${@:2}" ;;
  *) sed -n '2s/^# /usage: /p' "$0" >&2; exit 2 ;;
esac
"""


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        shutil.copy(source, target)


def toolchain_libraries(binaries: list[Path]) -> dict[str, Path]:
    """What they load from the toolchain. The C library and the GPU's runtime are the machine's."""
    listing = subprocess.check_output(["ldd", *binaries], text=True)
    found = {name: Path(path) for name, path in re.findall(r"(\S+) => (/\S+)", listing)}
    return {name: path for name, path in found.items() if environment("toolchain") in path.parents}


def bundle(vendor: str) -> Path:
    python = environment("bundle")
    settings = {"PHI_WITH_TESTS": "ON", "PHI_WITH_PYTHON": "ON", "PHI_WITH_CLI": "OFF"}
    defines = {**defines_for(vendor), **settings, "Python_EXECUTABLE": python / "bin/python"}
    folder = build(vendor, ["gpu_hardware_test", "_core"], defines)

    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch) / f"phi-kernels-{vendor}"
        binaries = ["bin/gpu_hardware_test", "lib/libphi_kernels.so", "lib/libphi_kernels_gpu.so"]
        for name in [*binaries, "python/phi_kernels"]:
            copy(folder / name, root / name)
        run([toolchain_program("strip"), *(root / name for name in binaries)])
        for name, path in toolchain_libraries([folder / name for name in binaries]).items():
            copy(path, root / "lib" / name)
        for name in PYTEST_MODULES:
            copy(python / "lib/python3.12/site-packages" / name, root / "python" / name)
        for name in SOURCES:
            copy(ROOT / name, root / name)
        (root / "run").write_text(RUN_SCRIPT)
        (root / "run").chmod(0o755)
        archive = Path(
            shutil.make_archive(str(ROOT / "dist" / root.name), "gztar", scratch, root.name)
        )

    size = archive.stat().st_size
    if size > MAX_BYTES:
        sys.exit(f"dev: {archive} has {size >> 20} MiB, over the limit of {MAX_BYTES >> 20}")
    say(f"{size / 2**20:.1f} MiB; on the GPU machine, unpack it and call {root.name}/run")
    return archive
