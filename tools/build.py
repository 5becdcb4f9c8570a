"""Configures and builds the presets of CMakePresets.json with the pinned toolchain."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from tools.environment import CACHE, environment, toolchain_program
from tools.onnx_libraries import onnx_prefix
from tools.shell import ROOT, locked, run, say


def with_path(*folders: Path, env: Mapping[str, str] = os.environ) -> dict[str, str]:
    return {**env, "PATH": os.pathsep.join([*map(str, folders), env.get("PATH", os.defpath)])}


def toolchain_env() -> dict[str, str]:
    env = with_path(environment("toolchain") / "bin")
    # The caller's own flags and prefixes belong to another compiler.
    for name in ("CXXFLAGS", "CPPFLAGS", "LDFLAGS", "CMAKE_PREFIX_PATH"):
        env.pop(name, None)
    env.setdefault("CCACHE_DIR", str(CACHE / "ccache"))
    return {**env, "CCACHE_BASEDIR": str(ROOT), "CCACHE_NOHASHDIR": "1"}


def compiler() -> Path:
    return toolchain_program("g++")


def clang_flags() -> list[str]:
    """What makes Clang use the toolchain's headers and libraries."""
    sysroot = subprocess.check_output([compiler(), "-print-sysroot"], text=True).strip()
    return [f"--gcc-toolchain={environment('toolchain')}", f"--sysroot={sysroot}"]


def toolchain_defines() -> dict[str, str | Path]:
    toolchain = environment("toolchain")
    return {
        "CMAKE_CXX_COMPILER": compiler(),
        "CMAKE_CXX_COMPILER_LAUNCHER": toolchain / "bin/ccache",
        "CMAKE_PREFIX_PATH": toolchain,
        "CMAKE_BUILD_RPATH": toolchain / "lib",
        "CMAKE_EXE_LINKER_FLAGS": f"-Wl,-rpath-link,{toolchain}/lib",
    }


def configure(preset: str, defines: Mapping[str, str | Path] | None = None) -> Path:
    """Returns the build folder. Starts afresh only when the settings have changed."""
    settings = {**toolchain_defines(), **(defines or {})}
    if preset == "release":
        settings["Python_EXECUTABLE"] = environment("python") / "bin/python"
    if preset in ("release", "sanitize", "tsan", "fuzz"):
        settings["ONNX_ROOT"] = onnx_prefix()
    arguments = [f"-D{name}={value}" for name, value in settings.items()]
    folder = ROOT / "build" / preset
    record = folder / "dev-settings.txt"
    wanted = "\n".join([str(ROOT), *arguments, (ROOT / "CMakePresets.json").read_text()])
    with locked(folder):
        if not record.exists() or record.read_text() != wanted:
            say(f"configuring build/{preset}")
            command = ["cmake", "--preset", preset, "--fresh", "--log-level=WARNING", *arguments]
            run(command, toolchain_env(), aside=True)
            record.write_text(wanted)
    return folder


def build(
    preset: str, targets: Sequence[str] = (), defines: Mapping[str, str | Path] | None = None
) -> Path:
    """Builds `targets`, or everything, and returns the build folder."""
    folder = configure(preset, defines)
    env = toolchain_env()
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    with locked(folder):
        run(["ninja", "-C", folder, "-j", jobs, *targets], env, aside=True)
    return folder


def product_env(folder: Path) -> dict[str, str]:
    """An environment in which the build's command runs and `phi_kernels` imports."""
    env = with_path(folder / "bin", environment("python") / "bin")
    paths = [str(folder / "python"), *filter(None, [env.get("PYTHONPATH")])]
    return {**env, "PYTHONPATH": os.pathsep.join(paths), "PYTHONNOUSERSITE": "1"}
