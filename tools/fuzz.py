"""Builds and runs the libFuzzer targets of test/fuzz."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path

from tools.build import build, clang_flags
from tools.environment import environment
from tools.shell import ROOT, run, say

TARGETS = sorted(
    path.name.removesuffix("_fuzzer.cc") for path in ROOT.glob("test/fuzz/*_fuzzer.cc")
)


def build_fuzzer(target: str) -> Path:
    # Abseil was built by GCC, and Clang 18 changed how such templates are mangled.
    flags = [*clang_flags(), "-fclang-abi-compat=17"]
    defines: dict[str, str | Path] = {
        "CMAKE_CXX_COMPILER": environment("fuzz") / "bin/clang++",
        "CMAKE_CXX_FLAGS": " ".join(flags),
    }
    return build("fuzz", [f"{target}_fuzzer"], defines) / f"bin/{target}_fuzzer"


def fuzz_one(target: str, seconds: int, timeout: int) -> None:
    fuzzer = build_fuzzer(target)
    folder = ROOT / "build/fuzzing" / target
    corpus = folder / "corpus"
    if not corpus.exists():
        run([environment("python") / "bin/python", "test/fuzz/write_seeds.py", target, corpus])
    env = {
        **os.environ,
        "ASAN_SYMBOLIZER_PATH": str(environment("fuzz") / "bin/llvm-symbolizer"),
        # Protobuf's library is not instrumented, and leaves its containers' annotations stale.
        "ASAN_OPTIONS": "detect_container_overflow=0",
        "UBSAN_OPTIONS": "print_stacktrace=1",
        "PHI_NUM_THREADS": "1",
    }
    say(f"fuzzing {target}; a failing input is kept in {folder}")
    limits = [f"-max_total_time={seconds}", f"-timeout={timeout}", "-malloc_limit_mb=256"]
    # Leaks are still looked for at exit. Before that, each new entry of a cache would start a scan.
    reports = ["-detect_leaks=0", "-print_funcs=0", "-print_final_stats=1"]
    run([fuzzer, *limits, *reports, f"-artifact_prefix={folder}/", corpus], env)


def fuzz(args: argparse.Namespace) -> None:
    if args.seconds < 1:
        sys.exit("dev: --seconds must be at least 1")
    for target in [args.target] if args.target else TARGETS:
        fuzz_one(target, args.seconds, args.timeout)


def add_verbs(add_parser: Callable[..., argparse.ArgumentParser]) -> None:
    verb = add_parser("fuzz", help="fuzz the parsers and the ONNX importer, under ASan and UBSan")
    verb.add_argument("target", nargs="?", choices=TARGETS, help="default: each in turn")
    verb.add_argument("--seconds", type=int, default=600, help="for each target (default: 600)")
    verb.add_argument("--timeout", type=int, default=30, help="seconds that count as a hang")
    verb.set_defaults(action=fuzz)
