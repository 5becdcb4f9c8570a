"""The build back end of pyproject.toml: scikit-build-core, which where the C++ dependencies are
missing gets the toolchain of ./dev, and bundles what the wheel takes from it."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from scikit_build_core import build as scikit
from scikit_build_core.build import (
    build_sdist,
    get_requires_for_build_sdist,
    prepare_metadata_for_build_wheel,
)

from tools.build import toolchain_defines, toolchain_env
from tools.environment import environment
from tools.onnx_libraries import onnx_prefix
from tools.shell import ROOT, say

__all__ = [
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_sdist",
    "prepare_metadata_for_build_wheel",
]

Settings = dict[str, "list[str] | str"]
DEFINE = "cmake.define."


def _defines(settings: Settings) -> dict[str, str]:
    """The caller's CMake settings, such as pip's `-C cmake.define.PHI_WITH_ONNX=OFF`."""
    given = {key: str(value) for key, value in settings.items() if key.startswith(DEFINE)}
    return {"PHI_WITH_ONNX": "ON"} | {key[len(DEFINE) :]: value for key, value in given.items()}


def _system_has_dependencies(defines: Mapping[str, str]) -> bool:
    if not shutil.which("cmake"):
        return False
    with tempfile.TemporaryDirectory() as folder:
        command = [
            "cmake",
            "-S",
            str(ROOT),
            "-B",
            folder,
            *(f"-D{k}={v}" for k, v in defines.items()),
        ]
        return subprocess.run(command, capture_output=True, check=False).returncode == 0


def build_wheel(
    wheel_directory: str,
    config_settings: Settings | None = None,
    metadata_directory: str | None = None,
) -> str:
    settings = config_settings or {}
    if _system_has_dependencies(_defines(settings)):
        return scikit.build_wheel(wheel_directory, settings, metadata_directory)
    say("some C++ dependencies are missing, so the build uses its own toolchain")
    return build_bundled_wheel(wheel_directory, settings, metadata_directory)


def build_bundled_wheel(
    wheel_directory: str, settings: Settings, metadata_directory: str | None = None
) -> str:
    toolchain = environment("toolchain")
    with_onnx = _defines(settings)["PHI_WITH_ONNX"].upper() not in ("OFF", "0", "FALSE", "NO")
    prefixes = [toolchain, *([onnx_prefix()] if with_onnx else [])]
    # The flags and the folder's depth are those of `./dev build`, so ccache serves both.
    defines: dict[str, str | Path] = {
        **toolchain_defines(),
        "CMAKE_CXX_FLAGS_RELEASE": "-O2 -DNDEBUG",
        "ONNX_ROOT": prefixes[-1],
        "PHI_WARNINGS_AS_ERRORS": "ON",
        "PHI_BUNDLE_COMMAND": f"{sys.executable};-m;tools.bundle",
        "PHI_BUNDLE_FROM": ";".join(map(str, prefixes)),
    }
    env = toolchain_env()
    env.setdefault("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))
    env["CMAKE_EXECUTABLE"] = str(toolchain / "bin/cmake")
    os.environ.clear()
    os.environ.update(env)
    shutil.rmtree(ROOT / "build/wheel", ignore_errors=True)
    ours: Settings = {DEFINE + name: str(value) for name, value in defines.items()}
    ours["build-dir"] = "build/wheel"
    return scikit.build_wheel(wheel_directory, ours | settings, metadata_directory)


if __name__ == "__main__":
    build_bundled_wheel(sys.argv[1], {k: v for k, _, v in (w.partition("=") for w in sys.argv[2:])})
