"""./dev wheel"""

from __future__ import annotations

import platform
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from tools.environment import python_environment
from tools.gpu_build import defines_for
from tools.shell import ROOT, run

OLDEST_PYTHON = (3, 10)
GLIBC = "2_28"  # That of the toolchain's sysroot.


def wheel(args: Namespace) -> None:
    major, minor = sys.version_info[:2]
    if (major, minor) < OLDEST_PYTHON:
        sys.exit("dev: the wheel is for the Python that runs ./dev, which must be 3.10 or later")
    # This Python may lack headers or pip, so a pinned one of the same version builds.
    prefix = python_environment(f"{major}.{minor}", ["nanobind", "scikit-build-core", "numpy"])
    abi = f"cp{major}{minor}"
    defines = defines_for(args.gpu) if args.gpu else {}
    settings = [f"cmake.define.{name}={value}" for name, value in defines.items()]
    settings.append(f"wheel.tags={abi}-{abi}-manylinux_{GLIBC}_{platform.machine()}")
    run([prefix / "bin/python", "-m", "tools.build_backend", ROOT / "dist", *settings], aside=True)


def add_verbs(add_verb: Callable[..., ArgumentParser]) -> None:
    verb = add_verb("wheel", help="build a self-contained wheel in dist/")
    verb.add_argument("--gpu", choices=["amd", "nvidia"], help="add the GPU back end")
    verb.set_defaults(action=wheel)
