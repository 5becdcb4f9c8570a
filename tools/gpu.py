"""./dev gpu-check and ./dev gpu-bundle"""

from __future__ import annotations

import subprocess
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from tools.build import build
from tools.gpu_build import defines_for, find_nvcc, resource_usage
from tools.gpu_bundle import bundle
from tools.shell import run, say

VENDORS = ["amd", "nvidia"]
QUICK_TESTS = ["--gtest_brief=1", "--gtest_filter=-Huge*"]


def check_vendor(vendor: str) -> None:
    defines = {**defines_for(vendor), "PHI_WITH_TESTS": "ON"}
    folder = build(vendor, ["gpu_hardware_test"], defines)
    rows = resource_usage(vendor, folder)
    print(f"\n{'target':9}{'kernel':46}registers  scratch  static shared")
    for row in rows:
        print(f"{row.target:9}{row.kernel:46}{row.registers:9}{row.scratch:9}{row.shared:15}")
    print(flush=True)
    if not rows or any(row.scratch for row in rows):
        sys.exit(f"dev: {vendor}: " + ("a kernel uses scratch" if rows else "no kernel was listed"))
    say(f"running the {vendor} build's tests; those that need a GPU are skipped without one")
    command: list[str | Path] = [folder / "bin/gpu_hardware_test", *QUICK_TESTS]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    lines = done.stdout.splitlines()
    # Every skipped test gives the same reason.
    print(*(lines if done.returncode else dict.fromkeys(lines)), sep="\n", flush=True)
    if done.returncode:
        sys.exit(f"dev: the {vendor} build's tests failed")


def check(args: Namespace) -> None:
    for vendor in [args.vendor] if args.vendor else VENDORS:
        if vendor == "nvidia" and not args.vendor and find_nvcc() is None:
            say("there is no nvcc, so the NVIDIA build is left out")
        else:
            check_vendor(vendor)
    if not args.vendor:
        say("running the kernels' tests and the access model on the CPU executor")
        run([build("release", ["gpu_test"]) / "bin/gpu_test", *QUICK_TESTS])


def add_verbs(add_verb: Callable[..., ArgumentParser]) -> None:
    verb = add_verb("gpu-check", help="compile the GPU back end and run its kernels' tests")
    verb.add_argument("vendor", nargs="?", choices=VENDORS, help="this build alone")
    verb.set_defaults(action=check)

    verb = add_verb("gpu-bundle", help="pack the GPU build, its tests and benchmark into dist/")
    verb.add_argument("vendor", choices=VENDORS)
    verb.set_defaults(action=lambda args: print(bundle(args.vendor)))
