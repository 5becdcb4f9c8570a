"""The settings of the two GPU builds, and what their compilers say of the kernels."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tools.environment import environment, toolchain_program
from tools.shell import ROOT

Defines = dict[str, "str | Path"]
KEEP_LOG = f"{sys.executable};{ROOT / 'tools/keep_log.py'}"


def find_nvcc() -> str | None:
    return shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")


def defines_for(vendor: str) -> Defines:
    """CMake settings that add the back end for "amd" or "nvidia" to any build of ./dev's."""
    return _amd_defines() if vendor == "amd" else _nvidia_defines()


def _nvidia_defines() -> Defines:
    nvcc = find_nvcc()
    if nvcc is None:
        sys.exit("dev: nvcc is neither on PATH nor in /usr/local/cuda/bin")
    return {
        "PHI_GPU": "NVIDIA",
        "CMAKE_CUDA_COMPILER": nvcc,
        "CMAKE_CUDA_HOST_COMPILER": toolchain_program("g++", "nvcc-host"),
        "CMAKE_CUDA_COMPILER_LAUNCHER": KEEP_LOG,
        "CMAKE_CUDA_FLAGS": "--resource-usage",
        "CMAKE_CUDA_ARCHITECTURES": os.environ.get("CUDAARCHS", "90"),
    }


def _amd_defines() -> Defines:
    # -v names the target of each pass, which the remarks do not.
    flags = ["-v", "-Rpass-analysis=kernel-resource-usage"]
    defines: Defines = {"PHI_GPU": "AMD", "CMAKE_HIP_COMPILER_LAUNCHER": KEEP_LOG}
    if not shutil.which("hipconfig"):
        rocm = environment("rocm")
        headers = next(rocm.glob("lib/python*/site-packages/triton/backends/amd/include"))
        flags += [
            f"--rocm-path={rocm}",
            f"--rocm-device-lib-path={rocm}/lib/amdgcn/bitcode",
            "--hip-version=6.2.0",
            f"-isystem {headers}",
            f"--gcc-toolchain={environment('toolchain')}",
        ]
        defines["CMAKE_HIP_PLATFORM"] = "amd"
        defines["CMAKE_HIP_COMPILER"] = rocm / "bin/clang++"
        defines["CMAKE_HIP_COMPILER_ROCM_ROOT"] = rocm
        defines["PHI_HIP_INCLUDE_DIR"] = headers
    return {**defines, "CMAKE_HIP_FLAGS": " ".join(flags)}


class Usage(NamedTuple):
    target: str
    kernel: str
    registers: int
    scratch: int
    shared: int


def _number(pattern: str, text: str) -> int:
    return sum(map(int, re.findall(pattern, text)))


def _amd_usage(log: str) -> Iterator[Usage]:
    for section in log.split(" -target-cpu ")[1:]:
        target = section.split()[0]
        for text in section.split("Function Name: ")[1:]:
            (scratch,) = re.findall(r"ScratchSize \[bytes/lane\]: (\d+)", text)
            registers = _number(r" [VA]GPRs: (\d+)", text)
            shared = _number(r"LDS Size \[bytes/block\]: (\d+)", text)
            yield Usage(target, text.split()[0], registers, int(scratch), shared)


def _nvidia_usage(log: str) -> Iterator[Usage]:
    for text in log.split("Compiling entry function ")[1:]:
        kernel, target = re.findall(r"'(.*?)'", text)[:2]
        scratch = int(re.findall(r"(\d+) bytes stack frame", text)[0])
        registers = _number(r"Used (\d+) registers", text)
        yield Usage(target, kernel, registers, scratch, _number(r"(\d+) bytes smem", text))


def resource_usage(vendor: str, folder: Path) -> list[Usage]:
    """Each kernel's use of each target, from the logs in a build folder."""
    parse = _amd_usage if vendor == "amd" else _nvidia_usage
    rows = [row for log in folder.rglob("*.hip.o.log") for row in parse(log.read_text())]
    demangle = toolchain_program("c++filt")
    symbols = "\n".join(row.kernel for row in rows)
    names = subprocess.check_output([demangle, "--no-params"], input=symbols, text=True)
    short = re.sub(r"phi::v1::gpu::|HIP_vector_type<unsigned int, 4u> ?", _shorten, names)
    return sorted(rows[i]._replace(kernel=name) for i, name in enumerate(short.splitlines()))


def _shorten(match: re.Match[str]) -> str:
    return "uint4" if match[0].startswith("HIP") else ""
